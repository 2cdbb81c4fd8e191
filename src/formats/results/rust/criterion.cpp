#include <fmt/format.h>

#include <algorithm>

#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

// Criterion's console output, the messages of cargo-criterion, and its saved baselines.
namespace perfgate::formats {
namespace {

// Bytes. A longer name stands alone, on the line before its time.
constexpr std::size_t longest_beside = 23;

class CriterionReader {
 public:
  explicit CriterionReader(Collector& out) : out_(out) {}

  void read(std::string_view line) {
    static const Expression labelled(R"((?:(.*?)\s+)??(time|thrpt): +\[(.*))");
    note_cargo_target(line, target_);
    std::string name;
    std::string label;
    std::string figures;
    if (line.find('[') != std::string_view::npos &&
        labelled.matches(line, &name, &label, &figures)) {
      if (figures.find('%') != std::string::npos) return;  // Against an earlier run.
      if (label == "time") refuse_a_prefix(std::string(trim(name)), line);
      label == "time" ? add_time(std::string(trim(name)), figures) : add_throughput(figures);
    } else if (!read_news(line) && !trim(line).empty()) {
      other_lines_.push_back(trim(line));
    }
  }

  // A panic between benchmarks ends the program all the same.
  void end_program() {
    if (!panic_.empty()) {
      add_failure(started_.empty() ? "cargo bench" : started_.back(), std::exchange(panic_, {}));
    } else if (!started_.empty() && !out_.json_gave("criterion", started_.back()) &&
               error_.empty()) {
      out_.fail("the output ends before " + quote(started_.back()) + " has its result");
    }
    for (const std::string& name : std::exchange(started_, {})) {
      if (!out_.json_gave("criterion", name))
        add_failure(name, error_.empty() ? "it was started, and has no result" : error_);
    }
  }

 private:
  bool read_news(std::string_view line) {
    static const Expression start(R"(Benchmarking (.+): Warming up for .*)");
    static const Expression zero(R"(.* of benchmark (.+) took zero time per iteration.*)");
    static const Expression panic(R"(thread '.*panicked at .*|error: bench failed.*)");
    static const Expression as_libtest(R"(test (.+?) +\.\.\. .*)");
    static const Expression chatter(
        R"(Benchmarking .*|Warning: Unable to complete .*|Found \d+ outliers .*|Gnuplot not found.*|WARNING: HTML .*|This feature is being moved .*|test result: .*|  +(\d+ \(.*|change:.*|No change .*|Change within .*|Performance has .*|(Running|Compiling|Finished) .*))");
    std::string name;
    if (line.starts_with("Benchmarking ") && start.matches(line, &name)) {
      started_.push_back(name);
      out_.take_line();
    } else if (line.find("Criterion.rs ERROR") != std::string_view::npos) {
      error_ = line;
      if (zero.matches(line, &name)) add_failure(name, std::exchange(error_, {}));
    } else if ((line.starts_with("thread '") || line.starts_with("error: ")) &&
               panic.matches(line)) {
      panic_ = panic_.empty() ? line : panic_;
      if (line.starts_with("error")) end_program();
    } else if (line.starts_with("test ") && as_libtest.matches(line, &name)) {
      std::erase(started_, name);
    } else {
      return chatter.matches(line);
    }
    return true;
  }

  void add_failure(std::string name, std::string_view message) {
    std::erase(started_, name);
    out_.add_absence(Absence::Kind::failed, out_.identify_new(std::move(name), target_),
                     time_metric(), message);
  }

  // The middle of three, each with its own unit. The other two bound its confidence interval.
  [[nodiscard]] Quantity estimate(std::string_view figures) const {
    const auto end = figures.find(']');
    const auto words = words_of(figures.substr(0, end));
    if (end == std::string_view::npos || words.size() != 6) {
      out_.fail("the line should have three figures with their units, in brackets");
    }
    if (clean_text(words[3]) != words[3])
      out_.fail("the unit is not UTF-8", "save the file as UTF-8");
    const Quantity unit = parse_unit(words[3]);
    return {out_.number(words[2]) * unit.value, unit.unit};
  }

  // One that could not be learnt would stand in for every long name.
  void refuse_a_prefix(const std::string& beside, std::string_view line) {
    static const Expression indented(R"( {25}time:|[|:>\]]  +time:)");
    if (beside.empty() || other_lines_.empty() || !indented.is_in(line) ||
        (!other_lines_.back().starts_with(beside + " ") &&
         line.find(std::string(25, ' ')) == std::string_view::npos))
      return;
    last_.reset();
    out_.fail("the line has the prefix " + quote(beside) + ", which hides its name",
              "save the harness's own output, with no prefix on its lines");
  }

  // Other output may come before a name on its line, or after it, so one that was announced is
  // surer.
  std::string name_for(const std::string& beside) {
    const auto lines = std::exchange(other_lines_, {});
    const auto is_meant = [&](const std::string& name) {
      if (!beside.empty())
        return beside.size() > longest_beside ? beside.ends_with(name) : beside == name;
      return std::ranges::any_of(lines, [&](auto line) { return line.ends_with(name); });
    };
    if (const auto found = std::ranges::find_if(started_, is_meant); found != started_.end()) {
      std::string name = std::move(*found);
      started_.erase(found);
      return name;
    }
    if (beside.empty() && lines.empty()) out_.fail("a time has no name before it");
    return beside.empty() ? name_among(lines) : beside;
  }

  std::string name_among(const std::vector<std::string_view>& lines) {
    static const Expression logged(R"(^[\[{]|\d\d:\d\d:\d\d|\b(INFO|WARN|DEBUG|TRACE)\b)");
    std::vector<std::string_view> names;
    std::ranges::copy_if(lines, std::back_inserter(names), [](std::string_view line) {
      return line.size() > longest_beside && !logged.is_in(line);
    });
    if (names.empty()) return std::string(lines.back());
    if ((names.size() > 1 || names.back() != lines.back()) && !std::exchange(has_guessed_, true)) {
      out_.results.notices.push_back(
          fmt::format("{} has its name among other output, and was taken for {}. Save standard "
                      "error too, on which Criterion announces each name.",
                      out_.place(), quote(names.back())));
    }
    return std::string(names.back());
  }

  void add_time(const std::string& beside, std::string_view figures) {
    last_.reset();
    const std::string name = name_for(beside);
    const Quantity time = estimate(figures);
    last_ = out_.identify_new(name, target_);
    out_.add(*last_, make_metric("time", time.unit, Direction::lower), time.value);
    throughputs_ = 0;
    panic_.clear();
  }

  // There may be one of elements and one of bytes.
  void add_throughput(std::string_view figures) {
    out_.take_line();
    if (!last_) return;
    const Quantity rate = estimate(figures);
    const std::string number = ++throughputs_ == 1 ? "" : "_" + std::to_string(throughputs_);
    out_.add(*last_, ungated(make_metric("throughput" + number, rate.unit), "restates the time"),
             rate.value);
  }

  Collector& out_;
  std::vector<std::string_view> other_lines_;  // Since the last time.
  std::string target_;
  std::vector<std::string> started_;  // And not yet ended.
  std::string panic_;
  std::string error_;
  std::optional<Identity> last_;
  std::size_t throughputs_ = 0;
  bool has_guessed_ = false;
};

// Each sample is the time of its own number of iterations.
void add_criterion_samples(const std::string& name, const JsonField& iterations,
                           const JsonField& totals, const Quantity& unit, Collector& out) {
  const std::vector<double> counts = iterations.numbers();
  const std::vector<double> times = totals.numbers();
  totals.require(!times.empty() && times.size() == counts.size(), "a time for each sample");
  const Identity identity = out.identify_new(name);
  const Metric metric = make_metric("time", unit.unit, Direction::lower);
  for (std::size_t i = 0; i < times.size(); ++i)
    out.add(identity, metric, times[i] / counts[i] * unit.value);
}

}  // namespace

bool is_criterion(std::string_view text) {
  static const Expression line(
      R"((^|[ \t])time: +\[-?\d[\d.]* \S+ -?\d|^Benchmarking .*: Warming up for |^Criterion\.rs ERROR)");
  return line.is_in(text);
}

void read_criterion(Collector& out) {
  CriterionReader reader(out);
  out.each_line([&](std::string_view line) { reader.read(line); });
  reader.end_program();
}

bool is_criterion_message(const JsonField& root) {
  return root.has("reason") && root["reason"].spelling() == "benchmark-complete";
}

void read_criterion_message(const JsonField& root, Collector& out) {
  out.each_entry({root}, [&](const JsonField& message) {
    const Quantity unit = parse_unit(message["unit"].text());
    if (message["measured_values"]) {
      return add_criterion_samples(message["id"].text(), message["iteration_count"],
                                   message["measured_values"], unit, out);
    }
    const JsonField typical = message["typical"];
    const Quantity own = typical["unit"] ? parse_unit(typical["unit"].text()) : unit;
    out.add(out.identify_new(message["id"].text()), make_metric("time", own.unit, Direction::lower),
            typical["estimate"].number() * own.value);
  });
}

// A list of a baseline's benchmark.json, and its sample.json or estimates.json.
bool is_criterion_baseline(const JsonField& root) {
  return first_item_has(root, "full_id") && root.items().size() == 2;
}

// These files name no unit. Nanoseconds are that of Criterion's own clock.
void read_criterion_baseline(const JsonField& root, Collector& out) {
  const std::string name = root.items()[0]["full_id"].text();
  const JsonField figures = root.items()[1];
  const Quantity unit = parse_unit("ns");
  if (figures["times"])
    return add_criterion_samples(name, figures["iters"], figures["times"], unit, out);
  const JsonField estimate = figures[figures["slope"] ? "slope" : "mean"]["point_estimate"];
  out.add(out.identify_new(name), time_metric(), estimate.number() * unit.value);
}

}  // namespace perfgate::formats
