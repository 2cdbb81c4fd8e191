#include "workspace/overlay/edits.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/side.hpp"
#include "util/files.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

using Words = std::vector<std::string>;

// A line that has code. Lines of the same words have the same shape, whatever their numbers.
struct SourceLine {
  std::size_t place = 0;  // Among all lines.
  Words words;
  std::string numbers;
};
using SourceLines = std::vector<SourceLine>;

SourceLines code_in(const std::vector<std::string>& lines) {
  static const ByteRegex comment(R"((^|\s)(# |// *[A-Za-z]|/\*).*)");
  static const ByteRegex token(R"((\d[\w.']*|\w+))");
  SourceLines code;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    std::string text = lines[i];
    RE2::Replace(&text, comment, "");
    SourceLine line{i, captures(text, token)};
    const auto is_a_number = [](const std::string& each) {
      return each[0] >= '0' && each[0] <= '9';
    };
    for (const std::string& each : line.words) line.numbers += is_a_number(each) ? each + " " : "";
    if (line.words.empty()) continue;
    std::erase_if(line.words, is_a_number);
    code.push_back(std::move(line));
  }
  return code;
}

// What each line of base may have become. A line whose shape each side has just once, such as the
// name of a benchmark, is an anchor, and the like lines that run on from it belong together.
std::vector<std::set<const SourceLine*>> partners_of(const SourceLines& base,
                                                     const SourceLines& head) {
  std::map<Words, Sides<std::vector<std::size_t>>> places;
  for (std::size_t i = 0; i < base.size(); ++i) places[base[i].words].base.push_back(i);
  for (std::size_t i = 0; i < head.size(); ++i) places[head[i].words].head.push_back(i);
  const auto is_an_anchor = [&](const Words& words) {
    return places[words].base.size() == 1 && places[words].head.size() == 1;
  };
  std::vector<std::set<const SourceLine*>> partners(base.size());
  for (const auto& [words, where] : places) {
    if (!is_an_anchor(words)) continue;
    // The second step wraps round, and so goes upward.
    for (const std::size_t step : {std::size_t{1}, ~std::size_t{0}}) {
      std::size_t i = where.base.front();
      std::size_t j = where.head.front();
      do {
        partners[i].insert(&head[j]);
        i += step;
        j += step;
      } while (i < base.size() && j < head.size() && base[i].words == head[j].words &&
               !is_an_anchor(base[i].words));
    }
  }
  return partners;
}

// As a list of imports does when a benchmark is added.
bool has_grown_into(const SourceLine& line, const SourceLine& longer) {
  auto next = line.words.begin();
  for (const std::string& word : longer.words) {
    if (next != line.words.end() && *next == word) ++next;
  }
  return next == line.words.end() && longer.numbers.starts_with(line.numbers);
}

}  // namespace

Edit edit_between(const std::string& base, const std::string& head) {
  if (base.size() + head.size() > mebibyte || base.find('\0') != std::string::npos)
    return {.with_heads_numbers = base, .rewrites = true};
  std::vector<std::string> lines = split(base, '\n');
  const std::vector<std::string> of_head = split(head, '\n');
  const SourceLines before = code_in(lines);
  const SourceLines after = code_in(of_head);
  const auto partners = partners_of(before, after);
  Edit edit;
  for (std::size_t i = 0; i < before.size(); ++i) {
    const auto is_as_it_was = [&](const SourceLine* line) {
      return line->numbers == before[i].numbers;
    };
    if (partners[i].empty()) {
      edit.rewrites = edit.rewrites || std::ranges::none_of(after, [&](const SourceLine& line) {
                        return has_grown_into(before[i], line);
                      });
      continue;
    }
    ++edit.lines_kept;
    if (std::ranges::any_of(partners[i], is_as_it_was)) continue;
    lines[before[i].place] = of_head[(*partners[i].begin())->place];
    edit.changes_numbers = true;
  }
  edit.with_heads_numbers = join(lines, "\n");
  return edit;
}

}  // namespace perfgate::workspace
