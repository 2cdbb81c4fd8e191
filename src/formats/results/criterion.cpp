#include "formats/results/cargo_target.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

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

}  // namespace perfgate::formats
