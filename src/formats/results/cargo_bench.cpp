#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

// What cargo bench prints: Criterion's lines, and those of libtest, Rust's own harness. Criterion
// prints the second kind under --output-format bencher.
namespace perfgate::formats {
namespace {

// If `line` is cargo's announcement of a program, sets `target` to its name, without the hash.
void note_cargo_target(std::string_view line, std::string& target) {
  static const Expression running(R"( +Running .*[/\\]([^/\\]+)-[0-9a-f]{16}(?:\.exe)?\)?\s*)");
  if (line.starts_with(' ') && trim(line).starts_with("Running ")) running.matches(line, &target);
}

class CriterionReader {
 public:
  explicit CriterionReader(Collector& out) : out_(out) {}

  void read(std::string_view line) {
    static const Expression labelled(R"((?:(.*?)\s+)??(time|thrpt): +\[(.*))");
    static const Expression started(R"(Benchmarking (.+): Warming up for .*)");
    static const Expression panicked(R"(thread '.*panicked at .*|error: bench failed.*)");
    note_cargo_target(line, target_);
    std::string name;
    std::string label;
    std::string figures;
    if (line.find('[') != std::string_view::npos &&
        labelled.matches(line, &name, &label, &figures)) {
      if (figures.find('%') != std::string::npos) return;  // Against an earlier run.
      label == "time" ? add_time(name, figures) : add_throughput(figures);
    } else if (line.starts_with("Benchmarking ") && started.matches(line, &name)) {
      running_ = name;
    } else if ((line.starts_with("thread '") || line.starts_with("error: ")) &&
               panicked.matches(line)) {
      failure_ = failure_.empty() ? line : failure_;
      if (line.starts_with("error")) end_unfinished();
    } else if (!running_.empty() && line.starts_with("test ") &&
               line.find(" ... ") != std::string_view::npos) {
      running_.clear();  // Its result is in libtest's form.
    }
    if (!trim(line).empty()) previous_ = trim(line);
  }

  // A panic between benchmarks ends the program all the same.
  void end_unfinished() {
    if (!failure_.empty()) {
      const std::string name = running_.empty() ? "cargo bench" : running_;
      out_.add_absence(Absence::Kind::failed, out_.identify_new(name, target_), time_metric(),
                       failure_);
    } else if (!running_.empty()) {
      out_.fail("the output ends before " + quote(running_) + " has its result");
    }
    running_.clear();
    failure_.clear();
  }

 private:
  // The middle of three, each with its own unit. The other two bound its confidence interval.
  [[nodiscard]] Quantity estimate(std::string_view figures) const {
    const auto end = figures.find(']');
    const auto words = words_of(figures.substr(0, end));
    if (end == std::string_view::npos || words.size() != 6) {
      out_.fail("the line should have three figures with their units, in brackets");
    }
    if (printable(words[3]) != words[3])
      out_.fail("the unit is not UTF-8", "save the file as UTF-8");
    const Quantity unit = parse_unit(words[3]);
    return {out_.number(words[2]) * unit.value, unit.unit};
  }

  // A long name stands alone on the line before.
  void add_time(const std::string& name, std::string_view figures) {
    const Quantity time = estimate(figures);
    last_ = out_.identify_new(trim(name).empty() ? std::string(previous_) : std::string(trim(name)),
                              target_);
    out_.add(*last_, make_metric("time", time.unit, Direction::lower), time.value);
    running_.clear();
    failure_.clear();
  }

  void add_throughput(std::string_view figures) {
    const Quantity rate = estimate(figures);
    if (!last_) out_.fail("a throughput comes before any time");
    out_.add(*last_, ungated(make_metric("throughput", rate.unit), "restates the time"),
             rate.value);
  }

  Collector& out_;
  std::string_view previous_;
  std::string target_;
  std::string running_;
  std::string failure_;
  std::optional<Identity> last_;
};

void add_bench(const Identity& identity, std::string_view figures, Collector& out) {
  static const Expression form(
      R"(\s*([\d,]+(?:\.\d+)?) (\S+?)(?:/iter)? \(\+/- [\d,.]+\)(?: = (\d+) MB/s)?\s*)");
  std::string digits;
  std::string unit_name;
  std::string megabytes;
  if (!form.matches(figures, &digits, &unit_name, &megabytes)) {
    out.fail("the line should end as in 'bench: 1,234 ns/iter (+/- 56)'");
  }
  std::erase(digits, ',');  // Whatever the locale, these group thousands.
  const Quantity unit = parse_unit(unit_name);
  const bool is_rate = unit.unit.ends_with("/s");
  out.add(identity,
          is_rate ? make_metric("throughput", unit.unit)
                  : make_metric("time", unit.unit, Direction::lower),
          out.number(digits) * unit.value);
  if (!megabytes.empty()) {
    out.add(identity, ungated(make_metric("throughput", "B/s"), "restates the time"),
            out.number(megabytes) * 1e6);
  }
}

}  // namespace

bool is_criterion(std::string_view text) {
  static const Expression line(
      R"((^|[ \t])time: +\[-?\d[\d.]* \S+ -?\d|^Benchmarking .*: Warming up for )");
  return line.is_in(text);
}

void read_criterion(Collector& out) {
  CriterionReader reader(out);
  out.each_line([&](std::string_view line) { reader.read(line); });
  reader.end_unfinished();
}

bool is_libtest(std::string_view text) {
  static const Expression line(
      R"(^(test .* \.\.\. (bench:|FAILED|ignored)|bench: +\d|running \d+ tests?$))");
  return line.is_in(text);
}

void read_libtest(Collector& out) {
  static const Expression test(R"(test (.+?) +\.\.\. ?(.*))");
  static const Expression opening(R"(running \d+ tests?\s*)");
  std::string running;  // The program's own output can part a name from its outcome.
  std::string target;
  bool in_a_run = false;
  out.each_line([&](std::string_view line) {
    note_cargo_target(line, target);
    if (line.starts_with("running ") && opening.matches(line)) in_a_run = true;
    if (line.starts_with("test result:")) in_a_run = false;
    std::string outcome(line);
    if (line.starts_with("test ")) test.matches(line, &running, &outcome);
    if (running.empty()) return;

    if (const auto at = outcome.find("bench:"); at != std::string::npos) {
      add_bench(out.identify_new(running, target), std::string_view(outcome).substr(at + 6), out);
    } else if (outcome.starts_with("FAILED")) {
      out.add_absence(Absence::Kind::failed, out.identify_new(running, target), time_metric(), "");
    } else if (outcome.starts_with("ignored")) {
      // Not numbered, as it must not change the name of a benchmark that ran.
      out.add_absence(Absence::Kind::ignored, {running, target}, time_metric(), outcome);
    } else if (trim(outcome) != "ok") {
      return;
    }
    running.clear();
  });
  if (in_a_run || !running.empty()) out.fail("the output ends in the middle of a run");
}

}  // namespace perfgate::formats
