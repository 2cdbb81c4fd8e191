#include "formats/formats.hpp"

#include <fmt/format.h>

#include "formats/pattern.hpp"
#include "support/catch.hpp"
#include "support/helpers.hpp"
#include "support/results_text.hpp"

namespace perfgate::testing {
namespace {

std::string read_as_text(const std::string& csv) {
  std::string text;
  for (const Reading& reading : formats::read("csv", {csv, "f.csv"}).readings) {
    text +=
        fmt::format("{}|{}|{}", reading.identity.name, reading.metric.name, reading.metric.unit);
    for (const double value : reading.values) text += fmt::format(" {:.6g}", value);
    text += ";";
  }
  return text;
}

std::vector<double> scan(const std::string& pattern, const std::string& output) {
  formats::PatternScanner scanner{formats::Pattern(pattern)};
  for (std::size_t at = 0; at < output.size(); at += 4093) scanner.feed(output.substr(at, 4093));
  std::vector<double> values;
  for (const formats::Figure& figure : scanner.finish()) values.push_back(figure.value);
  return values;
}

}  // namespace

TEST_CASE("a pattern reads the unit that is printed") {
  const auto [unit, output, figure] = GENERATE(table<std::string, std::string, double>({
      {"us", "took 900.00us", 900},  {"us", "took 2.70ms.", 2700},
      {"us", "took 2 s\n", 2e6},     {"ms", "took 5\u00b5s", 0.005},
      {"s", "took 1.5m", 90},        {"KiB", "took 2 MiB", 2048},
      {"kB/s", "took 2MB/s", 2000},  {"ms", "took 12 min 10 max 14", 12},
      {"ms", "took 12 s=3", 12},     {"ms", "took 12 MiB", 12},
      {"", "took 12 ms", 12},        {"s", "took 1m59.5s", 119.5},
      {"s", "took 1h2m3s", 3723},    {"s", "took 3 min\n", 180},
      {"us", "took 2.7 [ms]", 2700}, {"ops/s", "took 90 kops/s", 90e3},
      {"1/s", "took 1.2M\n", 1.2e6}, {"MiB", "took 2G\n", 2048},
      {"MB", "took 2G\n", 2000},
  }));
  CAPTURE(unit, output);
  std::vector<formats::Figure> figures;
  formats::Pattern("took ([0-9.]+)", parse_unit(unit)).find(output, figures);
  CHECK_THAT(figures.at(0).value, near(figure));
}

TEST_CASE("csv as people save it reads like a clean file") {
  const std::string csv = GENERATE(
      "benchmark,metric,value,unit\na,t,1.5,ms\nb,t,2,B\na,t,0.002,s\n",
      "\xef\xbb\xbf\"benchmark\",metric,value,unit\r\na,t,1.5,ms\r\nb,t,2,B\r\na,t,2,ms",
      "benchmark,metric,value,unit\ra,t,1.5,ms\rb,t,2,B\ra,t,2,ms\r",
      "Benchmark;Metric;VALUE;Unit\na;t;1,5;ms\nb;t;2;B\na;t;2;ms\n",
      "unit\tvalue\tmetric\tbenchmark\nms\t1.5\tt\ta\nB\t2\tt\tb\nms\t2\tt\ta\n",
      "My \"benchmark\" results\n\nbenchmark, metric, value, unit,\n,,,,\na, t, 1.5, ms,\n\n"
      "b,t,2,B,\na,t,2,ms,\n",
      "benchmark,metric,value,unit,better\n\x1b[1ma\x1b[0m,t,15e-1,ms\nb,t,2,B,\n"
      "benchmark,metric,value,unit,better\na,t,2,ms,lower\n");
  CHECK(read_as_text(csv) == "a|t|s 0.0015 0.002;b|t|B 2;");
}

TEST_CASE("csv names may hold commas and quotes") {
  CHECK(read_as_text("benchmark,metric,value,unit\n\"f(a, \"\"b\"\")\",t,1,s\n") ==
        "f(a, \"b\")|t|s 1;");
}

TEST_CASE("bad csv is refused or reported with its line") {
  const std::string header = "benchmark,metric,value,unit\n";
  const auto [text, message] = GENERATE_COPY(table<std::string, std::string>({
      {"", "f:1: it is empty"},
      {"{\"benchmarks\": []}", "f:1: this is not perfgate's csv"},
      {"benchmark,metric,value\n", "f:1: the header has no 'unit'"},
      {header, "f:1: there are no rows"},
      {header + "a,t,1,s\na,t,1", "f:3: the row has 3 fields"},
      {header + "a,t,1,234,s\n", "f:2: the row has 5 fields"},
      {header + "a,t,\"1,234\",s\n", "f:2: '1,234' should be a number"},
      {header + "a,t,,s\n", "f:2: '' should be a number"},
      {header + "a,t,1e300,s\n", "f:2: a value is beyond"},
      {header + ",t,1,s\n", "f:2: the benchmark has no name"},
      {header + "\"a,t,1,s\n", "f:2: a quote"},
      {header + "a,t,1,s\na,t,1,B\n", "f:3: 't' of 'a' is in 'B', and earlier in 's'"},
      {header + "caf\xe9,t,1,s\n", "not UTF-8"},
      {"benchmark;metric;value;unit\na;t;1,5;s\na;t;1.25;s\n", "f:3: '1.25' does not fit"},
      {std::string("b\0e\0", 4), "UTF-16"},
  }));
  CHECK_THAT(complaints_about(text, "csv"), has(message));
}

TEST_CASE("a pattern finds each figure") {
  using Figures = std::vector<double>;
  CHECK(scan("took ([0-9.]+)", "took 1.5 s\ntook 2.\n") == Figures{1.5, 2});
  CHECK(scan("^(\\d+)$", "a1\r\n\x1b[32m7\x1b[0m\r\n") == Figures{7});
  CHECK(scan("Total\\n +(\\d+)", "Total\n  9\n") == Figures{9});
  CHECK(scan("^sort,(\\d+),", "sort,12,34\n") == Figures{12});
  CHECK(scan("took (\\d+)", "nothing\n").empty());
}

TEST_CASE("a pattern finds figures throughout a long stream") {
  std::string output;
  for (int i = 0; i < 3000; ++i) output += std::string(1000, 'x') + " took 123456\n";
  CHECK(scan("took (\\d+)", output) == std::vector<double>(3000, 123456));
}

TEST_CASE("a pattern reads thousands separators where they cannot be a decimal mark") {
  CHECK(scan("x ([0-9.,]+) ops", "x 29,336,174 ops/sec\nx 1,234.5 ops/sec") ==
        std::vector<double>{29336174, 1234.5});
  std::vector<formats::Figure> rates;
  formats::Pattern("x ([0-9,]+) ", parse_unit("1/s")).find("x 29,336 ops/sec", rates);
  CHECK(rates.at(0).value == 29336);
}

TEST_CASE("a pattern never takes part of a number") {
  const auto [expression, text] = GENERATE(table<std::string, std::string>({
      {"rate: ([0-9.]+)", "rate: 1,234"},
      {"([0-9.]+) req/s", "1,234 req/s"},
      {"rate: ([0-9.,]+)", "rate: 1,234"},
      {"took ([0-9.]+)", "took 1.5e-3"},
      {"([0-9.]+) s", "1.5e-3 s"},
      {"took (\\d+)", "took 1.5"},
      {"([0-9]+) B", "delta -15 B"},
      {"took (\\S+)", "took nan"},
  }));
  const std::string& pattern = expression;
  const std::string& output = text;
  CHECK_THAT(error_of([&] { scan(pattern, output); }), has("the pattern captured") && has(output));
}

}  // namespace perfgate::testing
