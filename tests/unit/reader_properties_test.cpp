#include <fmt/format.h>
#include <re2/re2.h>

#include <map>
#include <random>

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
      {"csv", "benchmark,metric,value,unit\n", "{},t,{},min", "\n", "\n", 60}};
  return all;
}

}  // namespace

TEST_CASE("whatever is written in a format is read back under its own name in base units") {
  std::mt19937_64 random(1);
  for (const Layout& layout : layouts()) {
    for (int round = 0; round < 20; ++round) {
      std::map<std::string, double> written;
      std::vector<std::string> entries;
      for (std::size_t count = 1 + random() % 12; entries.size() < count;) {
        const std::string name = fmt::format("Benchmark{}_{}", entries.size(), random() % 1000);
        const double value = static_cast<double>(random() % 100'000'000) / 1000;
        written[name] = value * layout.unit;
        entries.push_back(
            fmt::format(fmt::runtime(layout.entry), name, fmt::format("{:.3f}", value)));
      }
      const std::string text = layout.opening + join(entries, layout.separator) + layout.closing;
      INFO(text);
      const auto results = formats::read("", {text, "f"});
      REQUIRE(results.format == layout.format);
      for (const Reading& reading : results.readings) {
        if (reading.metric.name == "cpu_time") continue;
        REQUIRE(reading.values.size() == 1);
        REQUIRE_THAT(reading.values[0], near(written.at(reading.identity.name)));
        written.erase(reading.identity.name);
      }
      REQUIRE(written.empty());
    }
  }
}

TEST_CASE("a file as people save it reads like a clean one") {
  const auto each_line = [](const std::string& text, const std::string& ending) {
    return join(split(text, '\n'), ending);
  };
  for (const auto& [name, text] : files_in("tests/samples")) {
    const std::string log =
        "[INFO] 3 of 4 done\n{\"level\": \"info\"}\n[ 50%] Built target bench\n";
    const std::string after = name == "csv.csv" ? "Finished\n" : log;
    for (const std::string& saved :
         {each_line(text, "\r\n"), each_line(text, "\r"), "\xef\xbb\xbf" + text,
          each_line(text, "\x1b[0m\n\x1b[1;32m"), each_line(text, " \n"),
          fmt::format("{}{}{}", log, text, after), std::string(trim(text))}) {
      INFO(name << " as:\n" << saved);
      CHECK(results_in(saved) == results_in(text));
    }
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
