#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>

#include "formats/expression.hpp"
#include "formats/profiles/profile_readers.hpp"
#include "formats/profiles/symbols.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

// "(12) name" gives the name an id, and "(12)" uses it.
class CompressedNames {
 public:
  // An id that has no name yet gives `unknown`, or with none is an error.
  std::string expand(std::string_view text, const Lines& lines,
                     const std::optional<std::string>& unknown = {}) {
    const std::size_t close = text.find_first_not_of("0123456789", 1);
    if (!text.starts_with('(') || close == 1 || close == std::string_view::npos ||
        text[close] != ')')
      return std::string(text);
    const std::string_view id = text.substr(0, close + 1);
    if (const auto name = trim(text.substr(close + 1)); !name.empty())
      return names_[std::string(id)] = name;
    const auto known = names_.find(id);
    if (known != names_.end()) return known->second;
    if (!unknown) lines.fail(fmt::format("the name {} was never defined", id));
    return *unknown;
  }

 private:
  TextMap<std::string> names_;
};

struct Function {
  std::size_t region = 0;
  bool has_name = true;
  bool is_reentered = false;  // As "name'2", whose cost lies within that of "name".
};

class CallgrindReader {
 public:
  CallgrindReader(Lines& lines, bool keeps_source_lines)
      : lines_(lines), keeps_source_lines_(keeps_source_lines) {
    out_.profile.counts_calls = true;
  }

  Profile read() {
    while (lines_.next()) {
      const std::string_view line = trim(lines_.text());
      if (line.empty() || line.front() == '#') continue;
      if (std::isalpha(static_cast<unsigned char>(line.front())) == 0) {
        read_costs(line);
        continue;
      }
      if (calls_) lines_.fail("'calls=' should be followed by the cost of those calls");
      const std::size_t mark = line.find_first_of("=:");
      if (mark == std::string_view::npos) lines_.fail(quote(line) + " is no line of callgrind's");
      const std::string_view key = line.substr(0, mark);
      const std::string_view value = trim(line.substr(mark + 1));
      line[mark] == '=' ? read_position(key, value) : read_header(key, value);
    }
    return finish();
  }

 private:
  void read_header(std::string_view key, std::string_view value) {
    const auto words = words_of(value);
    if (key == "events") {
      // Instructions come first, as they stand best for time.
      if (std::find(words.begin(), words.end(), "Ir") != words.end()) out_.counter("Ir", "count");
      columns_.clear();
      for (const std::string_view word : words) {
        columns_.push_back(out_.counter(word, "count"));
        out_.check_limits(lines_);
      }
    } else if (key == "positions") {
      positions_ = std::max<std::size_t>(words.size(), 1);
    } else if (key == "summary" && !words.empty()) {
      promised_ = 0;
      for (const std::string_view word : words) promised_ += lines_.number(word);
    } else if (key == "totals") {
      check_totals(words);
    } else if ((key == "cmd" || key == "thread" || key == "part") && !words.empty()) {
      out_.profile.part += fs::path(words.front()).filename().string() + " ";
    }
  }

  void check_totals(const std::vector<std::string_view>& words) {
    part_sums_.resize(columns_.size());
    for (std::size_t i = 0; i < columns_.size(); ++i) {
      const double stated = i < words.size() ? lines_.number(words[i]) : 0;
      if (std::abs(stated - part_sums_[i]) <= 1e-9 * std::abs(stated)) continue;
      lines_.fail(fmt::format("the total of {} is {:.0f}, but the costs above add up to {:.0f}",
                              out_.profile.counters[columns_[i]].name, stated, part_sums_[i]));
    }
    part_sums_.clear();
    promised_ = 0;
  }

  void read_position(std::string_view key, std::string_view value) {
    if (key == "fn") {
      function_ = find_function(functions_.expand(value, lines_), object_);
      place_.first = function_file_;
      callee_object_.reset();
    } else if (key == "cfn") {
      callee_ = find_function(functions_.expand(value, lines_), callee_object_.value_or(object_));
      callee_object_.reset();
    } else if (key == "ob") {
      object_ = objects_.expand(value, lines_, "???");
    } else if (key == "cob") {
      // Old versions of callgrind use an object's id before they name it.
      callee_object_ = objects_.expand(value, lines_, "???");
    } else if (keeps_source_lines_ && (key == "fl" || key == "fi" || key == "fe")) {
      place_.first = files_.expand(value, lines_, "");
      if (key == "fl") function_file_ = place_.first;
    } else if (keeps_source_lines_ && (key == "cfi" || key == "cfl")) {
      files_.expand(value, lines_, "");
    } else if (key == "jfn") {
      functions_.expand(value, lines_);
    } else if (key == "calls") {
      if (!callee_) lines_.fail("'calls=' comes before any 'cfn='");
      calls_ = lines_.number(value.substr(0, value.find(' ')));
    } else {
      static const Expression unused("f[lie]|[cj]f[il]|jump|jcnd|frfn|rec");
      if (!unused.matches(key)) lines_.fail(quote(key) + " is no key of callgrind's");
    }
  }

  Function find_function(const std::string& symbol, const std::string& object) {
    const auto [known, is_new] = known_.try_emplace(symbol + "\n" + object);
    Function& function = known->second;
    if (!is_new) return function;
    static const Expression recursion(R"((.*)'\d+)");
    std::string name = symbol;
    function.is_reentered = recursion.matches(symbol, &name);
    const std::string library = unnamed_code_in(object);
    function.has_name = !is_address(name) && !name.starts_with("??");
    function.region = function.has_name
                          ? out_.region(function_name(name), library.substr(1, library.size() - 2))
                          : out_.region(library);
    out_.check_limits(lines_);
    return function;
  }

  void read_costs(std::string_view line) {
    if (std::string_view("0123456789+-*").find(line.front()) == std::string_view::npos)
      lines_.fail(quote(line) + " is no line of callgrind's");
    if (columns_.empty() || !function_) lines_.fail("a cost comes before 'events:' or any 'fn='");
    part_sums_.resize(columns_.size());
    for (std::size_t word = 0; !line.empty(); ++word) {
      const auto length = static_cast<std::size_t>(
          std::find_if(line.begin(), line.end(), [](char c) { return c == ' ' || c == '\t'; }) -
          line.begin());
      if (word >= positions_ + columns_.size()) lines_.fail("there are more costs than events");
      if (keeps_source_lines_ && word + 1 == positions_) move_to(line.substr(0, length));
      if (word >= positions_) add_cost(*function_, word - positions_, line.substr(0, length));
      line = trim(line.substr(length));
    }
    if (calls_ && callee_ && callee_->has_name)
      out_.profile.regions[callee_->region].calls += *calls_;
    calls_.reset();
  }

  // The last position is the source line: a number, a step from the one before, or * for the same.
  void move_to(std::string_view position) {
    if (position == "*") return;
    const bool is_a_step = position.front() == '+' || position.front() == '-';
    const auto number = static_cast<std::size_t>(lines_.number(position.substr(is_a_step ? 1 : 0)));
    std::size_t& line = place_.second;
    line = is_a_step ? line : 0;
    line = position.front() == '-' ? line - number : line + number;
  }

  // The line after "calls=" has the callee's inclusive cost.
  void add_cost(Function function, std::size_t column, std::string_view text) {
    const double value = text == "." ? 0 : lines_.number(text);
    const std::size_t counter = columns_[column];
    Cost& cost = out_.cost(function.region, counter);
    if (calls_ && callee_) {
      if (counter == 0) graph_.add(function.region, callee_->region, value);
      if (callee_->region == function.region && !callee_->is_reentered) return;
    } else {
      cost.exclusive += value;
      if (keeps_source_lines_ && counter == 0)
        out_.profile.regions[function.region].lines[place_] += value;
      part_sums_[column] += value;
      out_.profile.counters[counter].total += value;
    }
    if (!function.is_reentered) cost.inclusive += value;
  }

  Profile finish() {
    // 'summary:' may be a few instructions off.
    if (calls_ ||
        promised_ > 1.0001 * std::accumulate(part_sums_.begin(), part_sums_.end(), 0.0) + 10)
      lines_.fail("the file is cut off: its costs fall short of its 'summary:' or last 'calls='");
    if (columns_.empty() || out_.profile.counters.front().total <= 0)
      lines_.fail("the profile ends with no costs", "check that collection was switched on");
    Profile profile = out_.finish();
    for (Region& region : profile.regions) {
      for (std::size_t i = 0; i < region.costs.size(); ++i)
        region.costs[i].inclusive = std::min(region.costs[i].inclusive, profile.counters[i].total);
    }
    profile.stacks = graph_.unfold(profile);
    return profile;
  }

  Lines& lines_;
  bool keeps_source_lines_;
  CompressedNames files_;
  std::string function_file_;
  SourceLine place_;
  ProfileBuilder out_{"callgrind"};
  CallGraph graph_;
  CompressedNames functions_;
  CompressedNames objects_;
  TextMap<Function> known_;
  std::vector<std::size_t> columns_;  // The counter of each.
  std::size_t positions_ = 1;
  std::vector<double> part_sums_;  // By column, since the last "totals:".
  double promised_ = 0;
  std::string object_;
  std::optional<std::string> callee_object_;
  std::optional<Function> function_;
  std::optional<Function> callee_;
  std::optional<double> calls_;
};

}  // namespace

bool opens_callgrind(std::string_view line) {
  static const Expression opening(
      R"(# callgrind format\s*|version: *[01](?:\.\d+)*\s*|(?:creator|events|positions|desc|cmd|pid):.*)");
  return opening.matches(line);
}

Profile read_callgrind(Lines& lines, bool keeps_source_lines) {
  return CallgrindReader(lines, keeps_source_lines).read();
}

}  // namespace perfgate::formats
