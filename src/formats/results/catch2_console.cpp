#include "formats/expression.hpp"
#include "formats/results/readers.hpp"

namespace perfgate::formats {
namespace {

constexpr std::size_t shortest_rule = 20;
constexpr std::string_view test_case_failed = "the test case failed";
constexpr const char* to_a_file =
    "have Catch2 write its report apart from the program's output, with --reporter xml --out FILE";

bool is_rule_of(char sign, std::string_view line) {
  line = trim(line);
  return line.size() >= shortest_rule && line.find_first_not_of(sign) == std::string_view::npos;
}

// A test case's name stands between two rules, and so do the column headings. Then each benchmark
// has three rows: its name and plan, its mean, and its standard deviation. Catch2 writes each cell
// as soon as it can, so what a benchmark prints lands after its name and after its plan.
class Catch2ConsoleReader {
 public:
  explicit Catch2ConsoleReader(Collector& out) : out_(out) {}

  void read(std::string_view line) {
    if (is_rule_of('-', line)) return read_rule(line);
    if (is_rule_of('=', line)) return read_double_rule(line);
    if (state_ == State::title) return read_title(line);
    if (line.starts_with("benchmark name") && line.find("samples") != std::string_view::npos) {
      has_analysis_ = !trim(line).ends_with("mean");
      // With no analysis, the headings stand at the right of their columns.
      name_column_ = line.find("samples") - (has_analysis_ ? 0 : 5);
      out_.take_line();
      state_ = State::headings;
    } else if (const auto at = line.find("Benchmark failed"); at != std::string_view::npos) {
      if (!awaited_ && begun_.empty() && !trim(line.substr(0, at)).empty())
        begun_ = name_ending_in(line.substr(0, at));
      fail_current(line.substr(at));
    } else if (trim(line).ends_with(": FAILED:") && !failed_) {
      fail_current(test_case_failed);
    } else if (trim(line).ends_with(": SKIPPED:")) {
      out_.add_absence(Absence::Kind::skipped, {test_case_, test_case_}, time_metric(), "");
    } else if (state_ == State::rows) {
      read_row(line);
    } else if (static const Expression row(R"( {30,}([\d.]+ [num]?s +){2}[\d.]+ [num]?s *)");
               row.matches(line)) {
      out_.fail("a row of times stands outside any table", to_a_file);
    }
  }

  void finish() const {
    if (awaited_) out_.fail(quote(awaited_->name) + " has no row for its mean");
  }

 private:
  enum class State { outside, title, headings, rows };

  [[nodiscard]] std::string_view text_after(std::string_view line) const {
    constexpr std::size_t ahead = 8192;
    return out_.text().substr(static_cast<std::size_t>(line.end() - out_.text().begin()), ahead);
  }

  // The program may print rules too, so each of Catch2's is known by what follows it.
  void read_double_rule(std::string_view line) {
    static const Expression summary(R"(\A\s*(test cases: |All tests passed|No tests ran))");
    if (summary.is_in(text_after(line)) ||
        (trim(line).size() == table_width_ && !awaited_ && begun_.empty()))
      end_table(State::outside);
  }

  void read_rule(std::string_view line) {
    static const std::string text = R"((?:\r\n)*(?: *[^-\s].*|-{1,19}[^-\n].*)\n)";
    static const Expression title(R"(\A\n(?:)" + text + R"()+(?:\r\n)*-{20,} *\n(?:)" + text +
                                  R"(|\s*\n){0,4}(?:\.{20}|benchmark name ))");
    if (state_ == State::headings) {
      table_width_ = trim(line).size();
      state_ = State::rows;
    } else if (state_ == State::title) {
      state_ = State::outside;
    } else if (title.is_in(text_after(line))) {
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
    if (awaited_) out_.report(quote(awaited_->name) + " has no row for its mean", to_a_file);
    forget_benchmark();
    state_ = next;
  }

  void forget_benchmark() {
    awaited_.reset();
    begun_.clear();
    wrapped_.clear();
  }

  void fail_current(std::string_view message) {
    if (!awaited_ && !begun_.empty()) awaited_ = out_.identify_new(begun_, place_);
    out_.add_absence(Absence::Kind::failed, awaited_.value_or(Identity{test_case_, test_case_}),
                     time_metric(), message);
    forget_benchmark();
    failed_ = true;
  }

  void read_row(std::string_view line) {
    static const std::string time = R"((-?[\d.e+-]+|-?nan|inf) (ns|us|ms|s|m))";
    static const Expression figures(R"((?:.*?\s)??)" + time +
                                    R"((?:\s+\S+ (?:ns|us|ms|s|m)){2}\s*)");
    static const Expression plan(R"((.*?)\s+\d+\s+\d+\s+)" + time + R"(\s*)");
    static const Expression plan_and_output(R"((.*?)  +\d+  +\d+ +)" + time + "(?: .*)?");
    static const Expression counts(R"((.*?)  +\d+  +\d+(?: .*)?)");
    static const Expression last_cell(R"((?:.*\S)?( +)" + time + R"()\s*)");
    constexpr std::size_t cell_width = 12;
    std::string name;
    std::string value;
    std::string unit;
    if (has_analysis_ && figures.matches(line, &value, &unit)) return read_figures(value, unit);
    if (!awaited_ && begun_.empty() && has_a_whole_name_cell(line))
      begun_ = name_ending_in(line.substr(0, name_column_));

    if (plan.matches(line, &name, &value, &unit) && (!awaited_ || !trim(name).empty())) {
      begin_benchmark(name);
      if (!has_analysis_) add_mean(value, unit);
      return;
    }
    if (!awaited_ &&
        (has_analysis_ ? plan_and_output.matches(line, &name)
                       : (!begun_.empty() || has_a_name_cell(line)) && counts.matches(line, &name)))
      begin_benchmark(name);
    if (!awaited_) {
      trim(line).empty() ? wrapped_.clear() : wrapped_.push_back(line);
    } else if (!has_analysis_ && last_cell.matches(line, &name, &value, &unit) &&
               name.size() >= cell_width) {
      add_mean(value, unit);
    }
  }

  void read_figures(const std::string& value, const std::string& unit) {
    const bool is_the_deviation = std::exchange(awaits_deviation_, awaited_.has_value());
    if (awaited_) return add_mean(value, unit);
    forget_benchmark();
    if (!is_the_deviation) out_.fail("a row of times has no benchmark's name before it", to_a_file);
  }

  [[nodiscard]] bool has_a_name_cell(std::string_view line) const {
    return line.size() >= name_column_ && !line.starts_with(' ') &&
           line.substr(name_column_ - 2).starts_with("  ");
  }

  // A name, padded to its column, and then the program's own output or the end of the line.
  [[nodiscard]] bool has_a_whole_name_cell(std::string_view line) const {
    return has_a_name_cell(line) && !line.substr(name_column_).starts_with(' ');
  }

  // `before` is what stands before the plan on its line.
  void begin_benchmark(std::string_view before) {
    std::string name = begun_;
    if (name.empty() && !trim(before).empty()) {
      name = name_ending_in(has_a_name_cell(before) ? before.substr(0, name_column_) : before);
    } else if (name.empty() && !wrapped_.empty()) {
      // The output began with a space, or the file has lost the spaces that end its lines.
      const auto cell = std::find_if(wrapped_.rbegin(), wrapped_.rend(),
                                     [&](std::string_view line) { return has_a_name_cell(line); });
      if (cell != wrapped_.rend()) {
        const std::string_view last = cell->substr(0, name_column_);
        wrapped_.erase(std::prev(cell.base()), wrapped_.end());
        name = name_ending_in(last);
      }
    }
    end_table(State::rows);
    awaits_deviation_ = false;
    if (name.empty())
      out_.fail("a benchmark's name cannot be told from what it printed", to_a_file);
    awaited_ = out_.identify_new(name, place_);
    out_.take_line();
  }

  // A long name wraps. A line above is a part of it, and not the program's own output, only if it
  // fits the column, and either has a row's padding or had no room for the next word.
  [[nodiscard]] std::string name_ending_in(std::string_view last) const {
    const std::size_t width = name_column_ - 2;
    std::vector<std::string> pieces{std::string(trim(last))};
    for (std::size_t left = wrapped_.size(); left > 0; --left) {
      const std::string_view line = wrapped_[left - 1];
      const std::string_view piece = trim(line);
      const std::size_t next_word = std::min(pieces.back().find(' '), pieces.back().size());
      const bool is_padded = line.size() > name_column_ + shortest_rule;
      if (piece.size() > width || (!is_padded && piece.size() + 1 + next_word < width)) break;
      pieces.emplace_back(piece);
    }
    return join({pieces.rbegin(), pieces.rend()}, " ");
  }

  // Older versions print whole nanoseconds.
  void add_mean(const std::string& value, const std::string& unit) {
    const Identity identity = awaited_.value_or(Identity{});
    forget_benchmark();
    const bool is_whole = unit == "ns" && value.find('.') == std::string::npos;
    out_.add(identity, is_whole ? in_steps_of(1e-9, time_metric()) : time_metric(),
             out_.figure(value, time_metric()) * parse_unit(unit).value);
  }

  Collector& out_;
  State state_ = State::outside;
  std::string test_case_;
  std::string place_;
  std::size_t name_column_ = 2;  // Its width, with the gap after it.
  std::size_t table_width_ = 0;
  bool has_analysis_ = true;
  bool failed_ = false;
  bool awaits_deviation_ = false;
  std::vector<std::string_view> wrapped_;
  std::string begun_;                // It has a name, and no plan yet.
  std::optional<Identity> awaited_;  // It has a plan, and no mean yet.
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
