#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "formats/formats.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/results_text.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

std::map<std::string, std::string> files_in(const char* folder) {
  std::map<std::string, std::string> files;
  for (const auto& file : fs::directory_iterator(fs::path(PERFGATE_SOURCE_DIR) / folder)) {
    files[file.path().filename()] = read_file(file);
  }
  REQUIRE_FALSE(files.empty());
  return files;
}

// A reader may refuse a document, with a line that it has, but must not fail in any other way.
void check_read_or_refused(const std::string& text) {
  const std::string message = error_of([&] { results_in(text); });
  std::size_t line = 0;
  if (message == "no error") return;
  if (!RE2::PartialMatch(message, R"(^f:(\d+): )", &line) || line > split(text, '\n').size())
    FAIL(message << "\nfor:\n" << text);
}

// How a format writes one value of one benchmark, and what goes around and between those.
struct Layout {
  std::string format;
  std::string opening;
  std::string entry;  // With {0} for the name and {1} for the value.
  std::string separator;
  std::string closing;
  double unit;
};

const std::vector<Layout>& layouts() {
  static const std::vector<Layout> all{
      {"google-benchmark", R"({"context": {}, "benchmarks": [)",
       R"({{"name": "{}", "real_time": {}, "cpu_time": 1, "time_unit": "ms"}})", ",\n", "]}", 1e-3},
      {"catch2", "<Catch2TestRun><TestCase name='t'>",
       "<BenchmarkResults name='{}'><mean value='{}'/></BenchmarkResults>", "\n",
       "</TestCase></Catch2TestRun>", 1e-9},
      {"go", "", "{}\t10\t{} ns/op", "\n", "\n", 1e-9},
      {"criterion", "", "{0} time:   [{1} ps {1} us {1} s]", "\n", "\n", 1e-6},
      {"criterion", "", "test {} ... bench: {} ns/iter (+/- 1)", "\n", "\n", 1e-9},
      {"jmh", "[",
       R"({{"benchmark": "{}", "primaryMetric": {{"scoreUnit": "ops/us", "rawData": [[{}]]}}}})",
       ",\n", "]", 1e6},
      {"benchmarkdotnet", R"({"Benchmarks": [)",
       R"({{"FullName": "{}", "Statistics": {{"OriginalValues": [{}]}}}})", ",\n", "]}", 1e-9},
      {"pytest-benchmark", R"({"benchmarks": [)",
       R"({{"fullname": "{}", "stats": {{"median": {}}}}})", ",\n", "]}", 1},
      {"hyperfine", R"({"results": [)", R"({{"command": "{}", "times": [{}]}})", ",\n", "]}", 1},
      {"bencher", "{", R"("{}": {{"latency": {{"value": {}}}}})", ",\n", "}", 1e-9},
      {"gha-custom", "[", R"({{"name": "{}", "unit": "KiB", "value": {}}})", ",\n", "]", 1024},
      {"swift", "", "{},4,{}", "\n", "\n", 0.25e-9},
      {"swift", "#\tTEST\tSAMPLES\tMIN(ms)\tMEDIAN(ms)\n", "1\t{}\t3\t0\t{}", "\n", "\n", 1e-3},
      {"benchview", "", "default,tp,{},{}", "\n", "\n", 1e-3},
      {"graalwasm-memory", "", "{}: iteration[0]: {} MB", "\n", "\n", 1e6},
      {"catch2",
       "benchmark name                       samples       iterations    est run time\n" +
           std::string(79, '-') + "\n",
       "{:<37}       100             2      1.2 ms\n {:>49} us  1 us  9 us\n  1 ns  1 ns  1 ns\n",
       "\n", "\n" + std::string(79, '=') + "\n", 1e-6},
      {"criterion", "",
       "a group with a long name/{0}\n                        time:   [1 ps {1} us 9 s]", "\n",
       "\n", 1e-6},
      {"criterion", "",
       R"({{"reason":"benchmark-complete","id":"{}","iteration_count":[2],"measured_values":[{}],"unit":"ns"}})",
       "\n", "\n", 0.5e-9},
      {"go", "", R"({{"Action":"output","Package":"p","Output":"{}\t10\t{} ns/op\n"}})", "\n", "\n",
       1e-9},
      {"divan", "",
       "{}  fastest │ slowest │ median │ mean │ samples │ iters\n╰─ f  1 ns │ 9 s │ {} ms │ 1 s │ "
       "9 │ 9",
       "\n", "\n", 1e-3},
      {"gungraun", "", "{}::f\n  Instructions:     {}|N/A  (*********)", "\n", "\n", 1},
      {"nanobench", "|  s/op |  op/s |  err% | benchmark\n|------:|------:|------:|:---\n",
       "| {1} | 0.00 | 1.0% | `{0}`", "\n", "\n", 1},
      {"nanobench", R"({"results": [)", R"x({{"name": "{}", "median(elapsed)": {}}})x", ",\n", "]}",
       1},
      {"pyperf", R"({"benchmarks": [)",
       R"({{"metadata": {{"name": "{}"}}, "runs": [{{"values": [{}]}}]}})", ",\n",
       R"(], "version": "1.0"})", 1},
      {"vitest", R"({"files": [{"groups": [{"benchmarks": [)",
       R"({{"name": "{}", "mean": {}, "sampleCount": 9}})", ",\n", "]}]}]}", 1e-3},
      {"wrk", "",
       "Running 1s test @ http://a/{}\n  9 requests in 1s\nRequests/sec: {}\nTransfer/sec: 1B",
       "\n", "\n", 1},
      {"csv", "benchmark,metric,value,unit\n", "{},t,{},min", "\n", "\n", 60}};
  return all;
}

// In base units, by names that no other is a part of.
using Planted = std::map<std::string, double>;

std::string plant_results(const Layout& layout, std::mt19937_64& random, Planted& planted) {
  std::vector<std::string> entries(1 + random() % 6);
  for (std::string& entry : entries) {
    const std::string name = fmt::format("Benchmark{}_{}x", planted.size(), random() % 1000);
    const double value = static_cast<double>(1 + random() % 100'000'000) / 1000;
    planted[name] = value * layout.unit;
    entry = fmt::format(fmt::runtime(layout.entry), name, fmt::format("{:.3f}", value));
  }
  return layout.opening + join(entries, layout.separator) + layout.closing;
}

// Checks the value of each that was read, and returns the others.
Planted not_read_in(const formats::Results& results, Planted planted) {
  static const RE2 own_name(R"((Benchmark\d+_\d+x))");
  std::set<std::string> seen;
  for (const Reading& reading : results.readings) {
    std::string name;
    if (!RE2::PartialMatch(reading.identity.name, own_name, &name) || !seen.insert(name).second)
      continue;
    INFO(name);
    REQUIRE(reading.values.size() == 1);
    REQUIRE_THAT(reading.values[0], near(planted.at(name)));
    planted.erase(name);
  }
  return planted;
}

std::string with_log_lines(const std::string& text, std::size_t per_hundred,
                           std::mt19937_64& random) {
  static const std::vector<std::string> log{"",
                                            "Done, all well",
                                            "[INFO] 3 of 4 done",
                                            R"({"level": "info"})",
                                            "{\"cut\": oops",
                                            "note: seed 12",
                                            "loaded \"a.txt\" in 5 ms",
                                            std::string("key \0\1", 6),
                                            "\x1b[32mok\x1b(B\x1b[m",
                                            "Benchmarking",
                                            "caf\xe9"};
  std::string mixed;
  for (const std::string& line : split(text, '\n')) {
    if (random() % 100 < per_hundred) mixed += log[random() % log.size()] + "\n";
    mixed += line + "\n";
  }
  return mixed;
}

std::string with_a_prefix(const std::string& text, std::mt19937_64& random) {
  static const std::vector<std::string> prefixes{"2026-01-02T03:04:{:02}.1234567Z ",
                                                 "[2026-01-02T03:04:{:02}.123Z] ",
                                                 "12:00:{:02}  ",
                                                 "7: ",
                                                 "bench-1  | ",
                                                 "#8 {}.25 ",
                                                 "[info] ",
                                                 "job\tRun it\t2026-01-02T03:04:{:02}.1Z ",
                                                 "app:bench: ",
                                                 "~~ ",
                                                 "runner "};
  const std::string& prefix = prefixes[random() % prefixes.size()];
  std::string marked;
  for (const std::string& line : split(text, '\n'))
    marked += fmt::format(fmt::runtime(prefix), marked.size() % 60) + line + "\n";
  return marked;
}

// The output of several programs, one after the other.
struct Mixture {
  struct Program {
    std::string format;
    std::size_t first_line;
    std::size_t last_line;
  };

  std::string text;
  Planted planted;
  std::map<std::string, Program> sources;

  // A message stands for the program that its line is in, or for all of a format that it names.
  [[nodiscard]] bool is_about(const std::string& message, const std::string& name) const {
    const auto& [format, first, last] = sources.at(name);
    std::size_t line = 0;
    REQUIRE(RE2::PartialMatch(message, R"(^f:(\d+))", &line));
    return (first <= line && line <= last) ||
           message.find("are " + format + " results") != std::string::npos;
  }
};

Mixture mix_programs(std::size_t log_lines_per_hundred, std::mt19937_64& random) {
  Mixture all;
  const auto lines = [&] { return static_cast<std::size_t>(std::ranges::count(all.text, '\n')); };
  for (std::size_t count = 1 + random() % 3; count > 0; --count) {
    const Layout& layout = layouts()[random() % layouts().size()];
    const std::size_t first = lines() + 1;
    all.text +=
        with_log_lines(plant_results(layout, random, all.planted), log_lines_per_hundred, random);
    for (const auto& [name, value] : all.planted)
      all.sources.try_emplace(name, Mixture::Program{layout.format, first, lines()});
  }
  return all;
}

}  // namespace

TEST_CASE("whatever is written in a format is read back under its own name in base units") {
  std::mt19937_64 random(1);
  for (const Layout& layout : layouts()) {
    for (int round = 0; round < 20; ++round) {
      Planted planted;
      const std::string text = plant_results(layout, random, planted);
      INFO(text);
      const auto results = formats::read("", {text, "f"});
      REQUIRE(results.format == layout.format);
      REQUIRE(results.unread.empty());
      REQUIRE(not_read_in(results, planted).empty());
    }
  }
}

TEST_CASE("among log lines, prefixes and other results, each result is read or mentioned") {
  std::mt19937_64 random(3);
  constexpr int rounds = 3000;
  int read_whole = 0;
  for (int round = 0; round < rounds; ++round) {
    Mixture mixture = mix_programs(round % 2 == 0 ? 20 : 0, random);
    if (round % 3 == 0) mixture.text = with_a_prefix(mixture.text, random);
    INFO(mixture.text);
    formats::Results results;
    if (error_of([&] { results = formats::read("", {mixture.text, "f"}); }) != "no error") continue;

    std::vector<std::string> messages = results.notices;
    for (const Problem& problem : results.unread) messages.push_back(problem.cause);
    Planted lost = not_read_in(results, mixture.planted);
    read_whole += lost.empty() && results.unread.empty() ? 1 : 0;
    for (const std::string& message : messages)
      std::erase_if(lost, [&](const auto& each) { return mixture.is_about(message, each.first); });
    INFO(join(messages, "\n"));
    if (!lost.empty()) FAIL_CHECK(lost.begin()->first << " vanished");
  }
  // Refusing everything would keep the promise too.
  CHECK(read_whole > rounds * 6 / 10);
}

TEST_CASE("a file as people save it reads like a clean one") {
  const auto each_line = [](const std::string& text, const std::string& ending) {
    return join(split(text, '\n'), ending);
  };
  for (const auto& [name, text] : files_in("tests/samples")) {
    const std::string log =
        "[INFO] 3 of 4 done\n{\"level\": \"info\"}\n[ 50%] Built target bench\n";
    for (const std::string& saved :
         {each_line(text, "\r\n"), each_line(text, "\r"), "\xef\xbb\xbf" + text,
          each_line(text, "\x1b[0m\n\x1b[1;32m"), each_line(text, " \n"),
          fmt::format("{}{}{}", log, text, log), std::string(trim(text))}) {
      INFO(name << " as:\n" << saved);
      CHECK(results_in(saved) == results_in(text));
    }
  }
}

TEST_CASE("a log's prefix on every line makes no difference") {
  const std::string prefix =
      GENERATE("2026-01-02T03:04:05.1234567Z ", "12: ", "bench-1  | ", "[INFO] ");
  for (const char* const name :
       {"catch2.txt", "catch2.xml", "criterion.txt", "csv.csv", "divan.txt", "go.txt",
        "go-events.txt", "google-benchmark.json", "gungraun.txt", "hyperfine.json", "nanobench.txt",
        "swift.txt", "wrk.txt"}) {
    const std::string text = files_in("tests/samples").at(name);
    INFO(name << " after " << prefix);
    CHECK(results_in(fmt::format("{}{}\n", prefix,
                                 replace_all(text, "\n", fmt::format("\n{}", prefix)))) ==
          results_in(text));
  }
}

TEST_CASE(
    "a file cut anywhere is read or refused with a line and JSON and XML are always refused") {
  for (const auto& [name, text] : files_in("tests/samples")) {
    for (std::size_t size = 0; size < trim(text).size(); ++size) {
      const std::string cut = text.substr(0, size);
      check_read_or_refused(cut);
      if (!name.ends_with(".json") && !name.ends_with(".xml")) continue;
      REQUIRE_THROWS_AS(results_in(cut), Error);
    }
  }
}

TEST_CASE("a damaged file is read or refused with a line") {
  std::mt19937_64 random(2);
  const std::vector<std::string> pieces{"",  "\n", " ",     ",",    "\"",  "[", "{", "null",
                                        "-", "0",  "1e999", "\xff", "NaN", "<", ":"};
  for (const auto& [name, text] : files_in("tests/samples")) {
    for (int round = 0; round < 1000; ++round) {
      std::string damaged = text;
      for (std::size_t edits = 1 + random() % 3; edits > 0; --edits) {
        const std::size_t at = random() % damaged.size();
        const std::size_t length = random() % 6;
        damaged.replace(at, length, pieces[random() % pieces.size()]);
      }
      check_read_or_refused(damaged);
    }
  }
}

}  // namespace perfgate::testing
