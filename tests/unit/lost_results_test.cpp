#include <fmt/format.h>

#include "model/metric.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/results_text.hpp"

namespace perfgate::testing {
namespace {

const std::string go_result = "BenchmarkA 10 2 ns/op\n";
const std::string cargo_target =
    "     Running benches/b.rs (target/release/deps/b-0123456789abcdef)\n";

std::string catch2_table(bool has_analysis, const std::string& rows) {
  return fmt::format("{:<37}{}\n{}\n{}{}\n", "benchmark name",
                     has_analysis ? "samples       iterations    est run time"
                                  : "     samples    iterations          mean",
                     std::string(79, '-'), rows, std::string(79, '='));
}

}  // namespace

TEST_CASE("what looks like a result and is not read is reported with its line") {
  const auto [text, format, message] = GENERATE(table<std::string, std::string, std::string>({
      {go_result + "a time:   [1 s 1 s 1 s]\n", "go",
       "f:2: there are criterion results too, such as 'a'"},
      {go_result + " 10\t 3 ns/op\n", "", "f:2: '10 3 ns/op' looks like a result of Go"},
      {go_result + "BM_a   10 ns   10 ns   500\n", "", "--benchmark_out"},
      {go_result + "fib x 1,234 ops/sec ±0.7% (9 runs sampled)\n", "", "Benchmark.js"},
      {go_result + cargo_target + "walk [ 12 ms ... 13 ms ]\n", "",
       "f:3: the target 'b.rs' printed"},
      {go_result + R"(LOG [{"primaryMetric": {"score": 1}}])"
                   "\n",
       "", "f:2: "},
      {go_result + std::string("B\0e\0n\0c\0h\0m\0a\0r\0k\0B\0 \0"
                               "1\0"
                               "0\0",
                               26),
       "", "UTF-16"},
      {R"({"benchmarks": [{"alias": "a", "runs": []}], "context": {}})", "", "mitata"},
      {R"([{"benchmark": "a.B.f", "primaryMetric": {"scoreUnit": "s/op", "score": 1}}])"
       "\nBenchmark  Mode  Cnt  Score  Units\nB.f  avgt  5  1.0  s/op\nB.g  avgt  5  1.0  s/op\n",
       "", "f:4: 'B.g avgt"},
      {R"({"mean": {"point_estimate": 1}})", "", "target/criterion"},
      {"{\"context\": {\"num_cpus\": 2},\n\"benchmarks\": [\nready\n]}\n", "", "--benchmark_out"},
      {"{\"context\": {\"num_cpus\": 2,\n\"mhz_per_cpu\": 3,000,\n\"a\": 1}}\n", "", "LC_ALL=C"},
      {"{\"context\": {\"num_cpus\": 2,\n\"a\": -nan\n}}\n", "",
       "f:2: '\"a\": -nan' has a bare inf or nan"},
  }));
  CHECK_THAT(complaints_about(text, format), has(message));
}

TEST_CASE("one bad row or an ungated figure does not cost the others") {
  const auto [text, expected] = GENERATE(table<std::string, std::string>({
      {"benchmark,metric,value,unit\na,t,fast,s\nb,t,2,s\nb,t,nan,s\nb,hits,many,\nDone, all "
       "well\n",
       "csv\nb | t s lower | 2\nb | t not finite\nb | hits not finite\nunread: f:2: 'fast' should "
       "be a number\n"},
      {"benchmark,metric,value,unit\na,t,1,s\nunit;value;metric;benchmark\ns;1.234,5;t;a\n",
       "csv\na | t s lower | 1 1234.5\n"},
      {"benchmark,metric,value,unit\n\"Starting\nUsing gcc, clang, icc, and msvc\na,t,1,s\n",
       "csv\na | t s lower | 1\n"},
      {R"({"name": "cache", "value": 3, "unit": "MB", "cpu_time": 1, "alias": "db"})"
       "\nBenchmarkA \tdid 32 12 items/s\n 1\t 2 ns/op\n",
       "go\nBenchmarkA | time s lower | 2e-09\n"},
      {"BenchmarkA 1 2 ns/op 1,5 rows\n",
       "go\nBenchmarkA | time s lower | 2e-09\nBenchmarkA | rows not finite\n"},
      {R"({"results": [{"command": "a", "times": ["x"]}, {"command": "b", "times": [1]}]})",
       "hyperfine\nb | wall_time s lower | 1\nunread: f:1: 'times' should be a number\n"},
      {"a time:   [1 s 1 s 1 s]\n thrpt:  [1 elem/s 2 elem/s 3 elem/s]\n thrpt:  [1 B/s 4 B/s 9 "
       "B/s]\n",
       "criterion\na | time s lower | 1\na | throughput 1/s higher ignore | 2\na | throughput_2 "
       "B/s higher ignore | 4\n"},
      {R"([{"name": "a\u0001", "unit": "ms", "value": 1}, {"name": "a\u0002", "unit": "ms", "value": null}])",
       "gha-custom\na\\x01 | value s lower | 0.001\na\\x02 | value not finite\n"},
  }));
  CHECK(results_in(text) == expected);
}

TEST_CASE("each result keeps its own name, whatever is printed around it") {
  const std::string wrapped = "\n                        time:   [1 s 2 s 3 s]\n";
  const std::string rows = "      4 us   4 us   4 us\n      1 ns   1 ns   1 ns\n\n";
  const auto [text, expected] = GENERATE_COPY(table<std::string, std::string>({
      {catch2_table(true, fmt::format("{:<37}open\n   100   46   331 us open\n\n{}", "load", rows)),
       "catch2\nload | time s lower | 4e-06\n"},
      {catch2_table(true, fmt::format("{:<37}...   100   46   331 us ...\n{}", "load", rows)),
       "catch2\nload | time s lower | 4e-06\n"},
      {catch2_table(false,
                    fmt::format("{:<37}open\n   100    9 open\n  5 ms\n        4 us \n", "load")),
       "catch2\nload | time s lower | 4e-06\n"},
      {std::string(79, '-') + "\n" +
           catch2_table(true, fmt::format("{:<37}open\n{}\n{}\n   100   46   331 us\n{}", "load",
                                          std::string(79, '-'), std::string(79, '='), rows)),
       "catch2\nload | time s lower | 4e-06\n"},
      {catch2_table(false, "deque of short strings, 1000 of\nthem      100     9     4 us\n"),
       "catch2\ndeque of short strings, 1000 of them | time s lower | 4e-06\n"},
      {"Benchmarking long: Warming up for 3 s\nlong\na logger's line" + wrapped,
       "criterion\nlong | time s lower | 2\n"},
      {"Benchmarking a: Warming up for 3 s\nBenchmarking b: Warming up for 3 s\nb" + wrapped +
           "Criterion.rs ERROR: no\n",
       "criterion\nb | time s lower | 2\na | time failed\n"},
      {"1: small                time:   [1 s 1 s 1 s]\n2: small                time:   [2 s 2 s 2 "
       "s]\n",
       "criterion\n1: small | time s lower | 1\n2: small | time s lower | 2\n"},
      {"2: running 0 tests\n1: one\n2: test result: ok\n2: two\n1: " + wrapped.substr(1) +
           "2: " + wrapped.substr(1) + "1: \n",
       "criterion\none | time s lower | 2\ntwo | time s lower | 2\n"},
      {R"({"results": [{"command": "a", "times": [1]}]}{"results": [{"command": "b", "times": [2]}]})",
       "hyperfine\na | wall_time s lower | 1\nb | wall_time s lower | 2\n"},
      {"a 10 ns 10 ns 500\n"
       R"({"context": {}, "benchmarks": [{"name": "a", "real_time": 1, "cpu_time": 1}]})",
       "google-benchmark\na | real_time s lower | 1e-09\na | cpu_time s lower | 1e-09\n"},
  }));
  CHECK(results_in(text) == expected);
}

TEST_CASE("a rate is a throughput unless it counts a cost") {
  const auto [name, unit, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"value", "errors/s", "1 1/s lower"},
      {"errorRate", "req/s", "1 1/s lower"},
      {"value", "gc/s", "1 1/s ?"},
      {"alloc_rate", "MB/s", "1e+06 B/s ?"},
      {"error_path_ops", "1/s", "1 1/s higher"},
      {"with_retry", "req/s", "1 1/s higher"},
      {"value", "widgets/s", "1 1/s higher"},
      {"value", "kIOPS", "1000 1/s higher"},
      {"value", "QPS", "1 1/s higher"},
      {"value", "Gbps", "1e+09 1/s higher"},
      {"value", "MBps", "1e+06 B/s higher"},
      {"value", "rows per second", "1 1/s higher"},
      {"value", "msecs", "0.001 s lower"},
      {"value", "Megabytes", "1e+06 B lower"},
      {"value", "M", "1 M ?"},
      {"value", "cpu-ms/s", "1 1/s ?"},
      {"reconnects", "1/s", "1 1/s lower"},
  }));
  const Quantity quantity = parse_unit(unit);
  const Metric metric = make_metric(name, quantity);
  CAPTURE(name, unit);
  CHECK(fmt::format("{:g} {} {}", quantity.value, metric.unit,
                    metric.better ? name_of(*metric.better) : "?") == expected);
}

}  // namespace perfgate::testing
