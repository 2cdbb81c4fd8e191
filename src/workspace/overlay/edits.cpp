#include "workspace/overlay/edits.hpp"

#include <algorithm>
#include <cstdint>
#include <map>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

struct SourceLine {
  std::string text;
  std::vector<std::string> words;
  std::string numbers;
  std::size_t shape = 0;  // Equal for lines of the same words.
};

std::vector<SourceLine> source_lines(const std::string& text,
                                     std::map<std::vector<std::string>, std::size_t>& shapes) {
  static const ByteRegex token(R"((\d[\w.']*)|(\w+))");
  std::vector<SourceLine> lines;
  for (std::string& each : split(text, '\n')) {
    SourceLine& line = lines.emplace_back(SourceLine{std::move(each)});
    re2::StringPiece rest(line.text);
    for (std::string number, word; RE2::FindAndConsume(&rest, token, &number, &word);) {
      if (word.empty()) {
        line.numbers += number + " ";
      } else {
        line.words.push_back(word);
      }
    }
    // Blank lines and brackets must not stand for a row of numbers.
    const bool is_bare = line.words.empty() && line.numbers.empty();
    line.shape = is_bare ? 0 : shapes.try_emplace(line.words, shapes.size() + 1).first->second;
  }
  return lines;
}

// For each line of base, its partner in a longest common subsequence of shapes, or null. The
// earliest partner is taken, as a new benchmark is often a copy that follows an old one.
std::vector<const SourceLine*> partners_of(const std::vector<SourceLine>& base,
                                           const std::vector<SourceLine>& head) {
  std::vector<std::vector<std::uint16_t>> longest(base.size() + 1,
                                                  std::vector<std::uint16_t>(head.size() + 1));
  for (std::size_t i = base.size(); i-- > 0;) {
    for (std::size_t j = head.size(); j-- > 0;) {
      longest[i][j] = base[i].shape == head[j].shape
                          ? static_cast<std::uint16_t>(longest[i + 1][j + 1] + 1)
                          : std::max(longest[i + 1][j], longest[i][j + 1]);
    }
  }
  std::vector<const SourceLine*> partners(base.size());
  for (std::size_t i = 0, j = 0; i < base.size() && j < head.size();) {
    if (base[i].shape == head[j].shape) {
      partners[i++] = &head[j++];
    } else {
      ++(longest[i + 1][j] > longest[i][j + 1] ? i : j);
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
  constexpr std::size_t most_pairs_of_lines = 25'000'000;
  std::map<std::vector<std::string>, std::size_t> shapes;
  const auto before = source_lines(base, shapes);
  const auto after = source_lines(head, shapes);
  if (before.size() * after.size() > most_pairs_of_lines || base.find('\0') != std::string::npos)
    return {.with_heads_numbers = base, .rewrites = true};

  Edit edit;
  const auto partners = partners_of(before, after);
  for (std::size_t i = 0; i < before.size(); ++i) {
    const bool takes_heads = partners[i] != nullptr && partners[i]->numbers != before[i].numbers;
    edit.with_heads_numbers += (i > 0 ? "\n" : "") + (takes_heads ? *partners[i] : before[i]).text;
    edit.changes_numbers = edit.changes_numbers || takes_heads;
    edit.rewrites = edit.rewrites || (partners[i] == nullptr &&
                                      std::ranges::none_of(after, [&](const SourceLine& line) {
                                        return has_grown_into(before[i], line);
                                      }));
  }
  return edit;
}

}  // namespace perfgate::workspace
