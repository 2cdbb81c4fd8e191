#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

constexpr std::size_t shortest_rule = 20;
constexpr std::string_view test_case_failed = "the test case failed";

bool is_rule_of(char sign, std::string_view line) {
  line = trim(line);
  return line.size() >= shortest_rule && line.find_first_not_of(sign) == std::string_view::npos;
}

// A test case's name stands between two rules, and so do the column headings. Then each benchmark
// has three rows: its name and plan, its mean, and its standard deviation.
class Catch2ConsoleReader {
 public:
  explicit Catch2ConsoleReader(Collector& out) : out_(out) {}

  void read(std::string_view line) {
    if (is_rule_of('-', line)) return read_rule();
    if (is_rule_of('=', line)) return end_table(State::outside);
    if (state_ == State::title) return read_title(line);
    if (line.starts_with("benchmark name") && line.find("samples") != std::string_view::npos) {
      name_width_ = line.find("samples") - 2;
      has_analysis_ = !trim(line).ends_with("mean");
      state_ = State::headings;
    } else if (const auto at = line.find("Benchmark failed"); at != std::string_view::npos) {
      if (!trim(line.substr(0, at)).empty()) wrapped_.push_back(trim(line.substr(0, at)));
      fail_current(line.substr(at));
    } else if (trim(line).ends_with(": FAILED:") && !failed_) {
      fail_current(test_case_failed);
    } else if (trim(line).ends_with(": SKIPPED:")) {
      out_.add_absence(Absence::Kind::skipped, {test_case_, test_case_}, time_metric(), "");
    } else if (state_ == State::rows) {
      read_row(line);
    }
  }

  void finish() { end_table(State::outside); }

 private:
  enum class State { outside, title, headings, rows };

  void read_rule() {
    if (state_ == State::headings) {
      state_ = State::rows;
    } else if (state_ == State::title) {
      state_ = State::outside;
    } else {
      end_table(State::title);
      test_case_.clear();
      place_.clear();
      failed_ = false;
    }
  }

  // Sections are indented by two. Any other further line continues a long name.
  void read_title(std::string_view line) {
    const bool is_section = line.find_first_not_of(' ') == 2;
    const bool in_first = place_.size() == test_case_.size() && !is_section;
    if (!place_.empty()) place_ += is_section ? '/' : ' ';
    place_ += trim(line);
    if (in_first) test_case_.append(place_, test_case_.size());
  }

  void end_table(State next) {
    if (awaited_) out_.fail(quote(awaited_->name) + " has no row for its mean");
    wrapped_.clear();
    state_ = next;
  }

  void fail_current(std::string_view message) {
    if (!awaited_ && !wrapped_.empty())
      awaited_ = out_.identify_new(name_ending_in(std::string(wrapped_.back()), 1), place_);
    out_.add_absence(Absence::Kind::failed, awaited_.value_or(Identity{test_case_, test_case_}),
                     time_metric(), message);
    awaited_.reset();
    wrapped_.clear();
    failed_ = true;
  }

  void read_row(std::string_view line) {
    static const Expression plan(R"((.*?)\s+\d+\s+\d+\s+([\d.e+]+) (ns|us|ms|s|m)\s*)");
    static const Expression figures(
        R"((?:.*?\s)??(-?[\d.e+-]+) (ns|us|ms|s|m)(?:\s+[\d.e+-]+ (?:ns|us|ms|s|m)){2}\s*)");
    std::string name;
    std::string value;
    std::string unit;
    if (figures.matches(line, &value, &unit)) {
      if (awaited_) add_mean(value, unit);
      wrapped_.clear();
    } else if (plan.matches(line, &name, &value, &unit)) {
      const std::string whole_name = name_ending_in(name, 0);
      end_table(State::rows);
      awaited_ = out_.identify_new(whole_name, place_);
      if (!has_analysis_) add_mean(value, unit);
    } else if (trim(line).empty()) {
      wrapped_.clear();
    } else {
      wrapped_.push_back(trim(line));
    }
  }

  // A long name wraps. A line above is a part of it, and not the program's own output, only if it
  // fits the column and the next word would not have.
  [[nodiscard]] std::string name_ending_in(const std::string& last, std::size_t skip) const {
    std::vector<std::string> pieces{std::string(trim(last))};
    for (auto piece = wrapped_.rbegin() + static_cast<std::ptrdiff_t>(skip);
         piece != wrapped_.rend(); ++piece) {
      const std::size_t next_word = std::min(pieces.back().find(' '), pieces.back().size());
      if (piece->size() > name_width_ || piece->size() + 1 + next_word < name_width_) break;
      pieces.emplace_back(*piece);
    }
    return join({pieces.rbegin(), pieces.rend()}, " ");
  }

  void add_mean(const std::string& value, const std::string& unit) {
    out_.add(awaited_.value_or(Identity{}), time_metric(),
             out_.number(value) * parse_unit(unit).value);
    awaited_.reset();
  }

  Collector& out_;
  State state_ = State::outside;
  std::string test_case_;
  std::string place_;
  std::size_t name_width_ = 0;
  bool has_analysis_ = true;
  bool failed_ = false;
  std::vector<std::string_view> wrapped_;
  std::optional<Identity> awaited_;
};

}  // namespace

bool is_catch2_console(std::string_view text) {
  static const Expression line(
      R"(^benchmark name +samples +iterations| is a Catch2? v[\d.]+.* host application)");
  return line.is_in(text);
}

void read_catch2_console(Collector& out) {
  Catch2ConsoleReader reader(out);
  out.each_line([&](std::string_view line) { reader.read(line); });
  reader.finish();
  // An excerpt has neither the opening nor the summary.
  static const Expression opening(R"( host application\.|^Randomness seeded to)");
  static const Expression summary(R"(^(test cases: |All tests passed|No tests ran))");
  const std::string_view text = out.text();
  if (opening.is_in(text) && !summary.is_in(text))
    out.fail("the output ends before Catch2's summary");
  // A test case that is tagged as allowed to fail prints the same as any other.
  static const Expression excused(R"(^test cases: .* failed as expected)");
  static const Expression failed(R"(^test cases: .* failed *(\||$))");
  if (excused.is_in(text) && !failed.is_in(text)) {
    std::erase_if(out.results.absences,
                  [](const Absence& each) { return each.message == test_case_failed; });
  }
}

}  // namespace perfgate::formats
