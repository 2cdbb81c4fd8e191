#include <algorithm>

#include "formats/formats.hpp"
#include "formats/profiles/profiles.hpp"
#include "stats/descriptive.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/results_text.hpp"
#include "util/text.hpp"

namespace perfgate::testing {

TEST_CASE("each format is recognised and read with its traps") {
  const auto [file, expected] = GENERATE(table<std::string, std::string>({
      {"google-benchmark.json", R"(google-benchmark
BM_a/8 | real_time s lower | 1e-06 3e-06
BM_a/8 | cpu_time s lower | 2e-06 4e-06
BM_a/8 | bytes_per_second B/s higher ignore | 8e+06 9e+06
BM_a/8 | hits count ? | 3 3
BM_a/8 [#2] | real_time s lower | 7
BM_a/8 [#2] | cpu_time s lower | 7
BM_find_mean | real_time s lower | 5e-09
BM_find_mean | cpu_time s lower | 5e-09
BM_old/manual_time | real_time s lower | 1e-08
BM_old/manual_time | cpu_time s lower warn | 1e-08
BM_a/8 | ratio not finite
BM_a/8 | ratio not finite
BM_bad | real_time failed
BM_gpu | real_time skipped
)"},
      {"catch2.xml", R"(catch2
a < b [Sort/small] | time s lower | 1.5e-06
a < b [Sort/large] | time s lower | 2e-08
throws [Sort] | time failed
Broken [Broken] | time failed
)"},
      {"catch2.txt", R"(catch2
a name that is long enough to wrap at size 20 [Sort/small] | time s lower | 1.5e-06
slow 1 2 [Sort/small] | time s lower | 120
throws [Sort/small] | time failed
)"},
      {"go.txt", R"(go
BenchmarkA/n=1-8 [x/one] | time s lower | 1.05e-08 1.15e-08
BenchmarkA/n=1-8 [x/one] | MB/s B/s higher ignore | 2e+06 2e+06
BenchmarkA/n=1-8 [x/one] | B/op B lower | 16 16
BenchmarkA/n=1-8 [x/one] | allocs/op count lower | 1 1
BenchmarkA/n=1-8 [x/one] | hits/op hits/op higher | 3 3
BenchmarkA/n=1-8 [x/two] | time s lower | 2e-08
BenchmarkA/n=1-8 [x/two] | p99-ns s lower | 7e-09
BenchmarkBad/x-8 [x/one] | time failed
BenchmarkGPU-8 [x/one] | time skipped
x/three [x/three] | time failed
)"},
      {"criterion.txt", R"(criterion
fib 20 | time s lower | 1.001e-06
group/a name: too long [to fit] | time s lower | 0.002
group/a name: too long [to fit] | throughput B/s higher ignore | 2.09715e+06
bench_a | time s lower | 1.2345e-06
bench_a | throughput B/s higher ignore | 8.8e+07
bad | time failed
tests::unit | time ignored
bench_b | time failed
)"},
      {"jmh.json", R"(jmh
p.B.f/kind=a,b/size=1 [thrpt, threads=1] | throughput 1/s higher | 1000 2000 3000
p.B.f/kind=a,b/size=1 [thrpt, threads=1] | gc.alloc.rate.norm B lower | 8
p.B.f/kind=a,b/size=1 [thrpt, threads=1] | gc.alloc.rate B/s ? ignore | 5e+06
p.B.f [sample, threads=4] | time s lower | 2e-06
p.B.f/kind=a,b/size=1 [thrpt, threads=1] | stack not finite
)"},
      {"benchmarkdotnet.json", R"(benchmarkdotnet
N.T.M(n: 1) [Job(Runtime=.NET 8.0)] | time s lower | 1e-09 2e-09
N.T.M(n: 1) [Job(Runtime=.NET 8.0)] | allocated B lower | 0
N.T.M(n: 1) [Job(Runtime=.NET 9.0)] | time s lower | 3e-09
T.Bad(n=2) | time failed
)"},
      {"pytest-benchmark.json", R"(pytest-benchmark
a.py::test_f[1] | time s lower | 1 3
a.py::test_f[1] | ops 1/s higher ignore | 0.5
b.py::test_f[1] | time s lower | 5
b.py::test_f[1] | extra_info.rows count ? | 7
)"},
      {"hyperfine.json", R"(hyperfine
a [n=1] | wall_time s lower | 1 2
a [n=1] | user_time s lower ignore | 0.5
a [n=2] | wall_time s lower | 3
a [n=2] | peak_rss B lower | 4096
b | wall_time failed
)"},
      {"hyperfine-2.json",
       "hyperfine\na | wall_time s lower | 1\na | cpu_time s lower warn | 2\n"
       "a | instructions count lower | 7\n"},
      {"bencher.json",
       "bencher\na | latency s lower | 5e-09\na | Blocks count ? | 0\n"
       "b/n=16 | Throughput p50 1/s higher | 7\n"},
      {"gha-custom.json", "gha-custom\nRate | value 1/s higher | 70\nFree | value B ? | 1.5e+06\n"},
      {"swift.txt", R"(swift
Array.append.Int? | time s lower | 7e-06 9e-06
Array.append.Int? | peak_rss B lower | 4096
2Sum | time s lower | 1.2e-05
2Sum | peak_rss B lower | 4096
Objc | time skipped
)"},
      {"swift-totals.txt", "swift\nAckermann | time s lower | 5e-07 4e-07\n"},
      {"swift-lines.txt",
       "swift\nAckermann | time s lower | 1.5e-06 2e-06\nSum | time s lower | 3e-06\n"},
      {"benchview.csv",
       "benchview\nSystem.Xml [coreclr-crossgen-tp] | time s lower | 0.9 0.1005 0.1015\n"},
      {"graalwasm-memory.txt",
       "graalwasm-memory\ngo-hello | memory B lower | 1.6902e+07 -500000\n"},
      {"wrk.txt", R"(wrk
index [-t2 -c10] | throughput 1/s higher | 1990
index [-t2 -c10] | latency_mean s lower warn | 0.000635
index [-t2 -c10] | latency_max s lower ignore | 90
index [-t2 -c10] | latency_p50 s lower | 0.00025
index [-t2 -c10] | latency_p75 s lower warn | 0.0009
index [-t2 -c10] | latency_p90 s lower warn | 0.02
index [-t2 -c10] | latency_p99 s lower warn | 1.25
index [-t2 -c10] | failed_requests % lower | 0.5
index [-t2 -c10] | transfer B/s higher ignore | 2.09715e+06
users?id=1 [-t1 -c1] | throughput failed
)"},
      {"vitest.json",
       "vitest\nsort.bench.ts > sort > short | time s lower | 0.00025\n"
       "sort.bench.ts > sort > long | time s lower | 0.005\n"},
      {"divan.txt", R"(divan
tree::plain | time s lower | 1.005e-07
tree::prints | time s lower | 0.002
tree::parse::a b | time s lower | 4e-06
tree::parse::a b | allocs count lower warn | 3
tree::parse::a b | allocated B lower warn | 1500
tree::inner::plain | time s lower | 2e-09
tree::slow | time ignored
tree::inner::dies | time failed
)"},
      {"gungraun.txt", R"(gungraun
counts::group::decode small | instructions count lower | 1000
counts::group::decode small | l1_hits count ? ignore | 1500
counts::group::decode small | estimated_cycles count lower warn | 1900
counts::group::decode small | dhat.total_bytes B lower | 64
counts::group::encode | instructions count lower | 7
short | instructions count lower | 59
short | estimated_cycles count lower warn | 194
)"},
      {"gungraun.json", R"(gungraun
counts::group::decode small | instructions count lower | 1000
counts::group::decode small | estimated_cycles count lower warn | 1900
)"},
      {"nanobench.txt", R"(nanobench
a `b` | c | time s lower | 8e-09
slow | time s lower | 0.4
h [hash things, complexityN=10] | time s lower | 7.69231e-08
gone | time failed
)"},
      {"nanobench.json",
       "nanobench\nh [hash things, complexityN=10] | time s lower | 7e-08 9e-08\n"},
      {"pyperf.json", "pyperf\nsort | time s lower | 2 5\nload | memory B lower | 4096 8192\n"},
      {"vitest-5.json", R"(vitest
a.bench.ts > sort > short > now | time s lower | 0.00025
a.bench.ts > bad | time failed
a.bench.ts > later | time ignored
z.bench.ts | time failed
)"},
      {"criterion-messages.txt", "criterion\nfib 20 | time s lower | 1e-08 1.1e-08\n"},
      {"go-events.txt", R"(go
BenchmarkA-2 [x/one] | time s lower | 5e-09
BenchmarkA-2 [x/two] | time s lower | 7e-09
BenchmarkB-2 [x/one] | time failed
x/three [x/three] | time failed
)"},
      {"csv.csv", "csv\na, b | hits ratio higher | 1.5\n"},
  }));
  const std::string text = read_file(PERFGATE_SOURCE_DIR "/tests/samples/" + file);
  const std::string format(first_line(expected));
  CHECK(results_in(text) == expected);
  for (const std::string& name : formats::format_names()) {
    INFO(file << " as " << name);
    if (name == format) {
      CHECK(results_in(text, name) == expected);
    } else {
      CHECK_THAT(error_of([&] { results_in(text, name); }),
                 has("f:1: this is not") && has("looks like " + format));
    }
  }
}

TEST_CASE("a program's own output and its failures leave every result in place") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"dots... BenchmarkA-2 \tdots... dots...100\t 2 ns/op\n",
       "go\nBenchmarkA-2 | time s lower | 2e-09\n"},
      {"BenchmarkA \t100\n100 items loaded\nBenchmark started\n 100\t 2 ns/op\t 3 ms/op\n",
       "go\nBenchmarkA | time s lower | 2e-09\nBenchmarkA | ms/op s lower | 0.003\n"},
      {"BenchmarkA-2 \t--- FAIL: BenchmarkA-2\nFAIL\n", "go\nBenchmarkA-2 | time failed\n"},
      {"goarch: amd64\nBenchmarkA-2 \tpanic: oops\n", "go\nBenchmarkA-2 | time failed\n"},
      {"a time:   [1 s 1 s 1 s]\nthread 'main' panicked at b.rs:1\n",
       "criterion\na | time s lower | 1\ncargo bench | time failed\n"},
      {"  Running benches/b.rs (target/release/deps/b-0123456789abcdef)\ntest a ... bench: 2 "
       "ns/iter (+/- 0)\n",
       "criterion\na [b] | time s lower | 2e-09\n"},
  }));
  CHECK(results_in(text) == expected);
}

TEST_CASE("benchview's rows survive a spreadsheet") {
  CHECK(results_in("Default;tp;A;1,5;\n\"default\"\ttp\t A\t2\n") ==
        results_in("default,tp,A,1.5\ndefault,tp,A,2\n"));
}

TEST_CASE("what is cut off or wrong is refused or reported with its line") {
  const auto [text, message] = GENERATE(table<std::string, std::string>({
      {"\n \n", "f:1: it is empty"},
      {"some words\n", "f:1: this is in no format"},
      {"log\n{\"benchmarks\": [\n{\"name\": \"a\",", "f:3: this is not valid JSON, or is cut off"},
      {"{\"context\": {},\n\"benchmarks\": []}", "f:2: this google-benchmark output ends with no"},
      {"{\"context\": {}, \"benchmarks\": [\n{\"name\": \"a\",\n\"real_time\": \"1\"}]}",
       "f:3: 'real_time' should be a number"},
      {"[{\"name\": \"a\", \"value\": 1},\n{\"name\": \"b\", \"unit\": \"s\", \"value\": "
       "\"1,234\"}]",
       "f:2: '1,234' should be a number"},
      {R"([{"name": "a", "unit": "s", "value": 1e200}])", "f:1: a value is beyond"},
      {"[{\"name\": \"caf\xe9\", \"value\": 1}]", "not UTF-8"},
      {R"({"schema_version": 3, "results": [{"command": "a"}]})", "should be 2 or less"},
      {"{\"a\": " + std::string(100'000, '['), "nested more than 64 deep"},
      {"<Catch2TestRun>\n<TestCase name='a'>\n<Bench", "f:3: this is not valid XML"},
      {"BenchmarkA 1 2 ns/op\nBenchmarkA 1 2", "f:2: the line is cut off"},
      {"BenchmarkA 1 2 ns/op\nBenchmarkA 1 2 ns", "f:2: the line is cut off"},
      {"BenchmarkA 1 2 ns/op\nBenchmarkB-8 \t", "f:2: the output ends before 'BenchmarkB-8'"},
      {"BenchmarkA 1 2 ns/op\nBenchmarkA 1 1,234 ns/op\n", "f:2: '1,234' should be a number"},
      {"a time:   [1 ns 2 ns 3 ns]\nb time:   [1 ns 2 n",
       "f:2: the line should have three figures"},
      {"a time:   [1 ns 2 ns 3 ns]\nBenchmarking b: Warming up for 3 s\n",
       "f:2: the output ends before 'b'"},
      {"running 2 tests\ntest a ... bench: 1 ns/iter (+/- 0)\n",
       "f:2: the output ends in the middle"},
      {"#,TEST,SAMPLES,MIN(us),MEDIAN(us)\n1,A,1,5", "f:2: the row has 4 fields"},
      {"Running 1s test @ http://a/\n  9 requests in 1.00s, 9.00B read\nRequests/sec: 9",
       "f:3: wrk's report ends before"},
      {"A,0,100\n", "f:1: 'A' ran 0 iterations"},
      {"default,tp,A,1\ndefault,tp,A\n", "f:2: the row has 3 fields"},
      {"a: iteration[0]: 1.000 MB\na: iteration[1]: 1.0", "f:2: the line should end in a size"},
      {"benchmark,metric,value,unit\na,t,1,ms\na,t,1,m", "f:3: the file ends in the unit 'm'"},
  }));
  CHECK_THAT(complaints_about(text), has(message));
}

TEST_CASE("XML past the limit of nesting is refused") {
  std::string text = "<Catch>";
  for (const char* const tag : {"<a>", "</a>"}) {
    for (int i = 0; i < 100'000; ++i) text += tag;
  }
  CHECK_THAT(error_of([&] { results_in(text + "</Catch>"); }), has("nested more than 64 deep"));
}

TEST_CASE("real harnesses' files give the values that were worked out for them") {
  const auto folder = reference_folder("formats");
  if (!folder) return;
  const auto names = formats::format_names();
  std::size_t checked = 0;
  for (const std::string& line : split(read_file(*folder / "expected.tsv"), '\n')) {
    const auto row = split(line, '\t');  // File, format, benchmark, metric, value.
    if (row.size() < 5 || std::count(names.begin(), names.end(), row[1]) == 0 ||
        formats::is_profile_format(row[1]))
      continue;
    INFO(line);
    const auto results = formats::read("", {read_file(*folder / row[0]), row[0]});
    CHECK(results.format == row[1]);
    CHECK(
        std::any_of(results.readings.begin(), results.readings.end(), [&](const Reading& reading) {
          return reading.identity.name.starts_with(row[2]) &&
                 near(std::stod(row[4]), 1e-6).match(stats::median(reading.values));
        }));
    ++checked;
  }
  CHECK(checked > 50);
}

}  // namespace perfgate::testing
