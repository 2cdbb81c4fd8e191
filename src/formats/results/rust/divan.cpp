#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

// Divan draws a tree of modules, functions and arguments, with a table beside it.
namespace perfgate::formats {
namespace {

const std::string divan_bar = "\u2502";

const Expression& divan_heading() {
  static const Expression heading(R"(^(\S+)  +fastest +)" + divan_bar + " slowest +" + divan_bar +
                                  " median");
  return heading;
}

class DivanReader {
 public:
  explicit DivanReader(Collector& out) : out_(out) {}

  void read(std::string_view line) {
    static const Expression branch("((?:" + divan_bar + "  |   )*)(?:\u251c|\u2570)\u2500 (.*)");
    std::string indent;
    std::string rest;
    if (divan_heading().is_in(line, &rest)) {
      end_benchmark();
      path_ = {rest};
    } else if (!path_.empty() && branch.matches(line, &indent, &rest)) {
      end_benchmark();
      read_branch(1 + replace_all(indent, divan_bar, " ").size() / 3, rest);
    } else if (is_running_) {
      // What a benchmark prints comes between its name and its figures.
      if (line.find("panicked at") != std::string_view::npos) panic_ = line;
      read_times(line);
    } else if (last_) {
      read_counter(line);
    }
  }

  void end_benchmark() {
    last_.reset();
    if (!std::exchange(is_running_, false)) return;
    out_.add_absence(Absence::Kind::failed, out_.identify_new(join(path_, "::")), time_metric(),
                     panic_.empty() ? "it has no figures" : std::exchange(panic_, {}));
  }

 private:
  void read_branch(std::size_t depth, const std::string& rest) {
    static const Expression whole_row(R"((.*?)  +(?:[\d.]+ \S+ +|\(ignored\) +)?)" + divan_bar +
                                      ".*");
    static const Expression parent(R"(.*?  +)" + divan_bar + "(?: +" + divan_bar + R"(){4}\s*)");
    std::string name;
    if (!whole_row.matches(rest, &name)) name = trim(rest.substr(0, rest.find("  ")));
    if (depth > path_.size()) out_.fail("the row has no parent in the tree");
    path_.resize(depth);
    path_.push_back(name);
    if (rest.find("  (ignored)") != std::string::npos) {
      out_.add_absence(Absence::Kind::ignored, {join(path_, "::")}, time_metric(), "ignored");
    } else if (!parent.matches(rest)) {
      is_running_ = true;
      read_times(rest);
    }
  }

  // Counted from the right, as the benchmark's own output may run into the first.
  void read_times(std::string_view line) {
    static const Expression figures(divan_bar + R"( ([\d.]+ \S+) +)" + divan_bar +
                                    R"( [\d.]+ \S+ +)" + divan_bar + R"( \d+ +)" + divan_bar +
                                    R"( \d+\s*$)");
    std::string median;
    if (!figures.is_in(line, &median)) return;
    is_running_ = false;
    const auto time = parse_quantity(median);
    if (!time || time->unit != "s") out_.fail(quote(median) + " should be a time, such as 1.25 ms");
    last_ = out_.identify_new(join(path_, "::"));
    counter_.clear();
    out_.add(*last_, net_time_metric(), time->value);
  }

  // Rows of throughput restate the time. Those of allocations have a label, a count and a size.
  void read_counter(std::string_view line) {
    static const Expression label(R"(([a-z][a-z ]*): +)" + divan_bar);
    static const Expression figures(R"([\d.]+(?: \S*B)? +)" + divan_bar + R"( [\d.]+(?: \S*B)? +)" +
                                    divan_bar + R"( ([\d.]+(?: \S*B)?) +)" + divan_bar);
    std::string median;
    if (label.is_in(line, &counter_) || counter_ != "alloc" || !figures.is_in(line, &median))
      return;
    if (const auto amount = parse_quantity(median)) {
      const Metric metric = make_metric(amount->unit == "B" ? "allocated" : "allocs", amount->unit);
      out_.add(*last_, warning_only(metric), amount->value);
    }
  }

  Collector& out_;
  std::vector<std::string> path_;
  bool is_running_ = false;
  std::string panic_;
  std::optional<Identity> last_;
  std::string counter_;
};

}  // namespace

bool is_divan(std::string_view text) {
  return divan_heading().is_in(text);
}

void read_divan(Collector& out) {
  DivanReader reader(out);
  out.each_line([&](std::string_view line) { reader.read(line); });
  reader.end_benchmark();
}

}  // namespace perfgate::formats
