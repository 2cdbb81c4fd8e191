#include <algorithm>
#include <cctype>
#include <span>

#include "formats/expression.hpp"
#include "formats/results/go/go_settings.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

struct GoMetric {
  Metric metric;
  double scale = 1;
};

// A value's unit is also its name.
GoMetric go_metric(const std::string& written) {
  static const Expression suffixed(R"(.+[-_]([num]s|[num]?sec|\xc2\xb5s|[KM]?i?B|bytes)(/.*)?)");
  if (written == "allocs/op") return {make_metric(written, "count", Direction::lower)};
  std::string suffix;
  std::string per;
  const Quantity unit =
      parse_unit(suffixed.matches(written, &suffix, &per) ? suffix + per : written);
  return {make_metric(written, unit), unit.value};
}

bool is_iteration_count(std::string_view word) {
  return word.find_first_not_of("0123456789") == std::string_view::npos;
}

// "-8", which is GOMAXPROCS unless it is a part of the name.
std::string_view processor_suffix(std::string_view name) {
  const auto dash = name.rfind('-');
  const bool numbered = dash != std::string_view::npos && dash + 1 < name.size() &&
                        is_iteration_count(name.substr(dash + 1));
  return numbered ? name.substr(dash) : "";
}

class GoReader {
 public:
  explicit GoReader(Collector& out)
      : out_(out),
        first_reading_(out.results.readings.size()),
        first_absence_(out.results.absences.size()),
        placed_(first_absence_) {}

  void read(std::string_view line) {
    const bool named = take_name(line);
    const auto words = words_of(line);
    if (words.empty() ||
        (!running_.empty() && may_be_a_result(line, named) && read_result(words, named)))
      return;
    const std::string_view first = words.front();
    if (const auto at = line.find("--- "); at != std::string_view::npos) {
      read_outcome(line.substr(at));
    } else if (line.starts_with("panic: ") || line.starts_with("fatal error: ")) {
      if (!running_.empty()) add_absence(Absence::Kind::failed, std::string(running_), line);
    } else if (named) {
      if (first.ends_with(':')) read_setting(first, "");
    } else if (first == "ok" || first == "FAIL" || first == "PASS") {
      read_ending(line, words);
    } else if (first == "Unit" && words.size() > 2) {
      auto& facts = declared_[words[1] == "ns/op" ? "time" : std::string(words[1])];
      facts.insert(facts.end(), words.begin() + 2, words.end());
    } else if (first.ends_with(':') && line.starts_with(first)) {
      read_setting(first, trim(line.substr(first.size())));
    }
  }

  void finish() {
    // A test binary has no line that names its package.
    if (has_failed_ && !failure_explained_)
      add_absence(Absence::Kind::failed, std::string(running_.empty() ? "go test" : running_),
                  "FAIL");
    if (!running_.empty() && (result_is_due_ || !ended_)) {
      out_.fail("the output ends before " + quote(running_) + " has its result");
    }
    Results& results = out_.results;
    results.has_ending = ended_;
    const auto readings = std::span(results.readings).subspan(first_reading_);
    if (!readings.empty()) results.name_suffix = processor_suffix(readings[0].identity.name);
    settings_.amend(readings);
    for (Reading& reading : readings) {
      if (processor_suffix(reading.identity.name) != results.name_suffix)
        results.name_suffix.clear();
      for (const std::string& fact : declared_[reading.metric.name]) {
        if (fact == "assume=exact") reading.metric.exact = true;
        if (fact.starts_with("better=")) reading.metric.better = named<Direction>(fact.substr(7));
      }
    }
    // A failure in the first iteration is reported without the suffix.
    for (Absence& absence : std::span(results.absences).subspan(first_absence_)) {
      if (!absence.identity.name.ends_with(results.name_suffix) &&
          absence.identity.name.starts_with("Benchmark")) {
        absence.identity.name += results.name_suffix;
      }
    }
  }

 private:
  // Takes a benchmark's name off the line. The program's own output can come before and after it.
  bool take_name(std::string_view& line) {
    const auto start = line.find("Benchmark");
    if (start == std::string_view::npos) return false;
    const auto end = std::min(line.find_first_of(" \t", start), line.size());
    const std::string_view name = line.substr(start, end - start);
    const auto next = std::min(line.find_first_not_of(' ', end), line.size());
    const bool tabbed = line.substr(next).starts_with('\t');
    const auto rest = words_of(line.substr(end));
    const bool counted =
        !rest.empty() && is_iteration_count(rest[0]) &&
        (rest.size() < 2 || !std::isalpha(static_cast<unsigned char>(rest[1][0])) ||
         rest[1] == "NaN");
    const bool announced = rest.empty() && name != "Benchmark";  // By -v.
    if (name == "Benchmarking" || name.ends_with(':') ||
        !(tabbed || (start == 0 && (counted || announced))))
      return false;
    if (result_is_due_ && !tabbed && !counted) return false;
    if (result_is_due_) out_.report(quote(running_) + " has no result before this line");
    if (rest.empty() && !tabbed) out_.results.started.emplace(name);
    running_ = name;
    result_is_due_ = tabbed;
    line.remove_prefix(std::min(next + (tabbed ? 1 : 0), line.size()));
    return true;
  }

  // Go sets its figures apart with tabs, and a benchmark's own output seldom does.
  [[nodiscard]] bool may_be_a_result(std::string_view line, bool after_name) const {
    return (after_name && !result_is_due_) || out_.is_unterminated() ||
           line.find('\t') != std::string_view::npos ||
           line.find("ns/op") != std::string_view::npos;
  }

  // Where the iterations stand, with pairs of a value and its unit from there to the end.
  static std::optional<std::size_t> find_result(const std::vector<std::string_view>& words,
                                                bool after_name) {
    const auto is_value = [](std::string_view word) {
      return word == "NaN" || word.ends_with("Inf") ||
             word.find_first_not_of("0123456789.,+-eE") == std::string_view::npos;
    };
    std::size_t count = words.size() - 1;
    bool has_usual_unit = false;
    for (; count >= 2 && is_value(words[count - 1]) && !is_value(words[count]); count -= 2) {
      has_usual_unit = has_usual_unit || words[count].find('/') != std::string_view::npos;
    }
    const bool found = count + 1 < words.size() &&
                       std::isdigit(static_cast<unsigned char>(words[count].back())) != 0;
    return found && (has_usual_unit || (after_name && count == 0)) ? std::optional(count)
                                                                   : std::nullopt;
  }

  bool read_result(const std::vector<std::string_view>& words, bool after_name) {
    const auto count = find_result(words, after_name);
    if (!count) {
      const bool begun = is_iteration_count(words[0]) &&
                         (out_.is_unterminated() || (after_name && !result_is_due_));
      if (!begun) return false;
      running_ = {};
      out_.fail("the line is cut off: it should have pairs of a value and a unit");
    }
    if (out_.is_unterminated()) refuse_half_a_unit(words.back());
    ended_ = result_is_due_ = false;
    const Identity identity = out_.identify(std::string(std::exchange(running_, {})), package_);
    settings_.apply_to(identity, out_);
    const std::string_view digits =
        words[*count].substr(words[*count].find_last_not_of("0123456789") + 1);
    out_.iterations = out_.number(digits);
    const bool has_time = std::find(words.begin(), words.end(), "ns/op") != words.end();
    const auto allocations = std::find(words.begin(), words.end(), "allocs/op");
    const bool allocates =
        allocations > words.begin() && allocations != words.end() && allocations[-1] != "0";
    constexpr double smallest_object = 8;
    for (std::size_t i = *count + 1; i < words.size(); i += 2) {
      auto known = metrics_.find(words[i + 1]);
      if (known == metrics_.end())
        known = metrics_.emplace(words[i + 1], go_metric(std::string(words[i + 1]))).first;
      auto [metric, scale] = known->second;
      // Other tools write the time in other units, always first.
      if (words[i + 1] == "ns/op" ||
          (!has_time && i == *count + 1 && metric.unit == "s" && metric.name.ends_with("/op"))) {
        metric.name = time_metric().name;
      }
      if (has_time && metric.name == "MB/s") metric = ungated(metric, "restates the time");
      // It is cut to a whole number. With no allocation to go with it, it is set-up that was spread
      // over the iterations.
      if (metric.name == "B/op") metric.usual.min_change = allocates ? 2 : smallest_object;
      out_.add(identity, metric, out_.figure(words[i], metric) * scale);
    }
    return true;
  }

  void refuse_half_a_unit(std::string_view unit) const {
    for (const std::string_view whole : {"ns/op", "B/op", "allocs/op", "MB/s"}) {
      if (whole != unit && whole.starts_with(unit)) out_.fail("the line is cut off");
    }
  }

  void read_outcome(std::string_view text) {
    static const Expression outcome(R"(--- (FAIL|SKIP): (Benchmark\S*).*)");
    std::string kind;
    std::string name;
    if (!outcome.matches(text, &kind, &name)) return;
    // A parent fails after its sub-benchmark has.
    const auto& known = out_.results.absences;
    if (kind == "FAIL" && !known.empty() && known.back().kind == Absence::Kind::failed &&
        known.back().identity.name.starts_with(name + "/")) {
      return;
    }
    add_absence(kind == "FAIL" ? Absence::Kind::failed : Absence::Kind::skipped, name, "");
  }

  void add_absence(Absence::Kind kind, const std::string& name, std::string_view message) {
    out_.add_absence(kind, {name, package_}, time_metric(), message);
    failure_explained_ = failure_explained_ || kind == Absence::Kind::failed;
    running_ = {};
    result_is_due_ = false;
  }

  // "pkg:" comes only before a package's first result, which a failure may precede.
  void name_package(std::string_view package) {
    package_ = package;
    auto& absences = out_.results.absences;
    for (; placed_ < absences.size(); ++placed_) {
      if (absences[placed_].identity.context.empty()) absences[placed_].identity.context = package_;
    }
  }

  void read_ending(std::string_view line, const std::vector<std::string_view>& words) {
    const bool names_package = words.size() > 2 && line.find('\t') != std::string_view::npos;
    if (words.size() > 1 && !names_package) return;
    ended_ = true;
    settings_.end_package();
    if (!names_package) {
      has_failed_ = words[0] == "FAIL";
      return;
    }
    has_failed_ = false;
    name_package(words[1]);
    if (words[0] == "FAIL" && !failure_explained_) {
      add_absence(Absence::Kind::failed, std::string(running_.empty() ? words[1] : running_), line);
    }
    name_package("");
    if (!result_is_due_) running_ = {};
    failure_explained_ = false;
  }

  void read_setting(std::string_view key, std::string_view value) {
    if (key == "pkg:") name_package(value);
    if (key == "goos:") out_.describe_machine("OS", value);
    if (key == "goarch:") out_.describe_machine("architecture", value);
    if (key == "cpu:") out_.describe_machine("CPU", value);
    settings_.read(key.substr(0, key.size() - 1), value, !running_.empty());
  }

  Collector& out_;
  std::size_t first_reading_;
  std::size_t first_absence_;
  std::size_t placed_;  // Absences before this one have their package.
  GoSettings settings_;
  std::string package_;
  std::string_view running_;
  bool result_is_due_ = false;
  bool ended_ = false;
  bool has_failed_ = false;
  bool failure_explained_ = false;
  std::map<std::string, GoMetric, std::less<>> metrics_;
  std::map<std::string, std::vector<std::string>> declared_;
};

}  // namespace

bool is_go(std::string_view text) {
  static const Expression line(
      R"(^(Benchmark\S*[ \t]+\d+[ \t]+[-+]?[\d.]|goarch: |FAIL\t\S+)|\d\t *[\d.]+ ns/op|--- (FAIL|SKIP): Benchmark)");
  return line.is_in(text);
}

void read_go(Collector& out) {
  GoReader reader(out);
  out.each_line([&](std::string_view line) { reader.read(line); });
  reader.finish();
}

}  // namespace perfgate::formats
