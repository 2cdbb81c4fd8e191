#include "formats/log/signs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <deque>
#include <map>
#include <set>

#include "formats/expression.hpp"
#include "formats/log/streams.hpp"
#include "util/lists.hpp"
#include "util/secrets.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

constexpr std::size_t most_sightings = 10'000;
constexpr const char* save_it_alone =
    "save the harness's own output, with no prefix on its lines and nothing printed into them";
constexpr const char* convert_it = "have a script write its results in perfgate's csv";

constexpr const char* harness_keys =
    R"x("(?:primaryMetric|OriginalValues|exit_codes|time_wall_clock|median\(elapsed\)|measured_values|metrics_summary)" ?:)x";

// A log may use any one of these keys too.
constexpr const char* plain_keys_together =
    R"x(^[^{\n]*"(?:cpu_time|fullname|sampleCount|samplesCount)" ?:|"real_time":.*"cpu_time":)x"
    R"x(|"fullname":.*"stats":|"mean":.*"samples?Count":|"samples?Count":.*"mean":)x"
    R"x(|"command":.*"times":|"latency": ?\{ ?"value":|"runs":.*"values":)x"
    R"x(|\{ ?"name":.*(?:"unit":.*"value":|"value":.*"unit":).*\}[,\]])x";

struct Sign {
  const char* what;
  const char* fix;
  const char* restates;
  std::string pattern;  // A group is the benchmark's name, or the end of it.
  bool is_a_row =
      false;  // It counts only below the heading of its table, which is the sign before.
};

const std::vector<Sign>& signs() {
  static const std::string time = R"([\d.]+ (?:[pnum]|\xc2\xb5|\xce\xbc)?s)";
  static const std::string bar = R"( +\xe2\x94\x82 )";
  static const char* const google_fix =
      "have it write JSON, with --benchmark_out=FILE --benchmark_out_format=json";
  static const char* const jmh_fix = "have it write JSON, with -rf json -rff FILE";
  static const char* const dotnet_fix = "have it write JSON, with --exporters json";
  static const char* const pytest_fix = "have it write JSON, with --benchmark-json=FILE";
  static const std::vector<Sign> all{
      {"a result of Go", save_it_alone, "",
       R"(Benchmark\S*[ \t]+\d+[ \t]+[\d.]+ \S+/op|\d(?:\t|\\t|  ) *[\d.]+ ns/op)"},
      {"a result of Criterion", save_it_alone, "", R"(time: +\[[\d.,]+ \S+ [\d.,]+ \S+ )"},
      {"a result of libtest", save_it_alone, "", R"(bench: +[\d,.]+ \S+/iter)"},
      {"a result of Divan", save_it_alone, "", time + bar + time + bar},
      {"a result of Gungraun or Iai", save_it_alone, "",
       R"(  Instructions: {4,}\d+(?:\|| \(| *$))"},
      {"a result of Catch2", save_it_alone, "",
       R"(<BenchmarkResults |benchmark name +samples +iter)"},
      {"a result of nanobench", save_it_alone, "", R"(\| +[\d.]+% \|.*\| (?::\w+: )?`.*`)"},
      {"the report of a load generator", "have wrk make the load, and save its whole report", "",
       R"(Requests/sec:\s+\d)"},
      {"a result of GraalWasm", save_it_alone, "", R"(: iteration\[\d+\]: )"},
      {"a benchview row", save_it_alone, "", R"(\sdefault,[\w-]+,[^,\n]+,[\d.]+ *$)"},
      {"the header of results", save_it_alone, "",
       R"((?i:benchmark[,;\t]metric[,;\t]value)|#[,\t]TEST[,\t]SAMPLES)"},
      {"a TinyProfiler report", "give it a file of its own", "", "TinyProfiler total time across"},
      {"mitata's output, which perfgate does not read", convert_it, "",
       R"("alias":.*"runs":|^[^{\n]*"alias": ?"|^benchmark +(?:time \(avg\)|avg \(min ))"},
      {"a harness's JSON, in a place or a shape that perfgate does not know", save_it_alone, "",
       fmt::format("{}|{}", harness_keys, plain_keys_together)},
      {"one of Criterion's own files", "give the whole folder target/criterion", "criterion",
       R"("point_estimate":|"directory_name":|"sampling_mode":)"},
      {"Google Benchmark's console output", google_fix, "google-benchmark",
       R"(^(\S.*?)(?:_(?:mean|median|stddev))? +)" + time + " +" + time + R"( +\d+(?: |$))"},
      {"Google Benchmark's CSV", google_fix, "google-benchmark", "^name,iterations,real_time"},
      {"JMH's table", jmh_fix, "jmh", R"(^Benchmark +(?:\(\S+\) +)*Mode +Cnt +Score)"},
      {"a row of JMH's table", jmh_fix, "jmh",
       R"(^(?:[\w.]*\.)?(\w+\.\w+)\S* .* (?:thrpt|avgt|ss|sample) .*\d.* \S+/\S+ *$)", true},
      {"BenchmarkDotNet's table", dotnet_fix, "benchmarkdotnet", R"(^\| *Method +\|.* Mean +\|)"},
      {"a row of BenchmarkDotNet's table", dotnet_fix, "benchmarkdotnet",
       R"(^\| *\**(\w+)\** +\|.*)" + time, true},
      {"pytest-benchmark's table", pytest_fix, "pytest-benchmark", R"(^Name \(time in \w+\) )"},
      {"a row of pytest-benchmark's table", pytest_fix, "pytest-benchmark",
       R"(^(test\w+).*  [\d,]+\.\d{4} )", true},
      {"hyperfine's console output", "have it write JSON, with --export-json FILE", "hyperfine",
       R"(^Benchmark #?\d+: (.+)\n  Time \(|^  Time \((?:mean|abs) )"},
      {"pyperf's console output", "have it write JSON, with -o FILE", "pyperf",
       R"(^(?:(.+): )?Mean \+- std dev: \d)"},
      {"Vitest's table",
       "have it write JSON, with --outputJson FILE, or from Vitest 5 on with --reporter=json",
       "vitest", R"( name +hz +min +max +mean )"},
      {"the output of Benchmark.js, which perfgate does not read", convert_it, "",
       R"( x [\d,.]+ ops/sec )"},
      {"UTF-16, or binary, and not UTF-8 text", "save it as UTF-8", "",
       fmt::format("(?:[ -~]{}){{12}}", in_place_of_nul)}};
  return all;
}

std::string_view line_at(std::string_view text, std::size_t offset) {
  return first_line(text.substr(offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1));
}

std::string excerpt_of(std::string_view line) {
  constexpr std::size_t longest = 100;
  const std::vector<std::string_view> words = words_of(line.substr(0, 10 * longest));
  const std::string excerpt = masked_output(join({words.begin(), words.end()}, " "));
  return quote(shortened(excerpt, longest));
}

void add_known_signs(std::string_view text, std::map<std::size_t, Sighting>& sightings) {
  static const auto expressions = [] {
    std::deque<Expression> each;
    std::vector<std::string> patterns;
    for (const Sign& sign : signs()) {
      each.emplace_back(sign.pattern + "()");
      patterns.push_back("(?:" + sign.pattern + ")");
    }
    each.emplace_back(join(patterns, "|"));
    return each;
  }();
  const Expression& any = expressions.back();
  std::set<std::size_t> seen;
  for (auto at = any.find(text);
       at != std::string_view::npos && sightings.size() < most_sightings;) {
    const std::string_view line = line_at(text, at);
    const auto start = static_cast<std::size_t>(line.data() - text.data());
    // A sign may go on in the next line.
    const std::size_t length =
        line.starts_with("Benchmark ") ? line.size() + std::strlen("\n  Time (") : line.size();
    for (std::size_t i = 0; i < signs().size(); ++i) {
      const auto& [what, fix, restates, pattern, is_a_row] = signs()[i];
      std::string name;
      if ((is_a_row && !seen.contains(i - 1)) ||
          !expressions[i].is_in(text.substr(start, length), &name))
        continue;
      seen.insert(i);
      sightings[start] = {
          start, {{fmt::format("{} looks like {}", excerpt_of(line), what), fix}, restates, name}};
      break;
    }
    at = any.find(text, std::min(start + line.size() + 1, text.size()));
  }
}

// A target of cargo bench that printed times, of which no reader took a line.
void add_unknown_targets(std::string_view text, std::map<std::size_t, Sighting>& sightings) {
  static const Expression target(R"(^ +Running (?:benches|bench)[/\\](\S+) \()");
  static const Expression next(R"(^ +(?:Running|Doc-tests) )");
  static const Expression timed(R"(\d ?([pnum]|\xc2\xb5|\xce\xbc)s\b)");
  for (auto at = target.find(text); at != std::string_view::npos; at = target.find(text, at + 1)) {
    const std::size_t end = std::min(next.find(text, at + 1), text.size());
    const std::string_view part = text.substr(at, end - at);
    const auto sighted = sightings.lower_bound(at);
    const std::size_t time = timed.find(part);
    if (contains(part, taken_line) || time == std::string_view::npos ||
        (sighted != sightings.end() && sighted->first < end))
      continue;
    std::string name;
    target.is_in(part, &name);
    sightings[at] = {
        at + time,
        {{fmt::format("the target {} printed {}, in a form that perfgate does not know",
                      quote(name), excerpt_of(line_at(part, time))),
          "name the other targets with --bench, or write its results in perfgate's csv"}}};
  }
}

}  // namespace

void NamesRead::add(const Results& results) {
  formats_ += results.format + "\n";
  for (const Reading& reading : results.readings) names_ += reading.identity.name + "\n";
  for (const Absence& absence : results.absences) names_ += absence.identity.name + "\n";
}

bool NamesRead::covers(const LookAlike& look_alike) const {
  const auto& [problem, format, name] = look_alike;
  if (format.empty() || !contains(formats_, format)) return false;
  const auto is_in_a_word = [&](std::size_t at) {
    return at < names_.size() &&
           (std::isalnum(static_cast<unsigned char>(names_[at])) != 0 || names_[at] == '_');
  };
  for (auto at = names_.find(name); at != std::string::npos; at = names_.find(name, at + 1)) {
    if (name.empty() || (!is_in_a_word(at - 1) && !is_in_a_word(at + name.size()))) return true;
  }
  return false;
}

std::vector<Sighting> results_left_in(std::string_view text) {
  std::map<std::size_t, Sighting> sightings;
  add_known_signs(text, sightings);
  add_unknown_targets(text, sightings);
  return values_in_order(std::move(sightings));
}

bool has_a_harness_key(std::string_view json) {
  static const Expression key(
      std::string(harness_keys) +
      R"x(|"(cpu_time|fullname|sampleCount|num_cpus|machine_info|HostEnvironmentInfo|jmhVersion|perf_version|benchmark_exe)" ?:|"value" ?: ?\d)x"
      R"x(|"([Bb]enchmarks|results|testResults|groups|samples)" ?: ?\[)x");
  return key.is_in(json);
}

std::optional<Problem> diagnose_json(std::string_view text, std::size_t offset) {
  static const Expression not_finite(R"(": *-?(inf|nan)\b)");
  static const Expression in_a_locale(
      R"(": *-?\d+(\.\d{3})*([,'.]|\xc2\xa0|\xe2\x80\xaf| )\d+[\d,.e+-]*\s*$)");
  static const Expression of_json(R"(\A[\s\[\]{},]*("|[-\d]|$))");
  const std::string_view line = line_at(text, std::min(offset, text.size()));
  const bool is_googles = contains(text, "\"num_cpus\"");
  if (not_finite.is_in(line)) {
    return Problem{
        fmt::format("{} has a bare inf or nan, which JSON does not allow", excerpt_of(line)),
        is_googles
            ? "keep that counter finite, or use a later Google Benchmark, which spells them out"
            : "keep that figure finite, or write it as NaN or Infinity"};
  }
  if (in_a_locale.is_in(line) && offset < trim(text).size()) {
    return Problem{fmt::format("{} has a number in the program's locale, which JSON does not allow",
                               excerpt_of(line)),
                   "run the program with LC_ALL=C, or keep it from setting a global locale"};
  }
  if (!of_json.is_in(line) || (is_googles && offset + line.size() < text.size())) {
    return Problem{
        fmt::format("something was printed inside the JSON: {}", excerpt_of(line)),
        is_googles
            ? "have it write to a file, with --benchmark_out=FILE --benchmark_out_format=json"
            : "have the harness write its JSON to a file of its own"};
  }
  return std::nullopt;
}

bool is_a_run_of_nothing(std::string_view text) {
  static const Expression ending(
      R"(^(ok +\t|PASS *$|\? +\t\S+\t\[no test files\]|test result: ok\.|All tests passed))");
  return ending.is_in(text);
}

}  // namespace perfgate::formats
