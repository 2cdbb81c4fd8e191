#include "workspace/overlay/edits.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

using Tokens = std::vector<std::string>;

std::multiset<Tokens> lines_of_tokens(const git::Snapshot& files, const std::string& path) {
  static const RE2 token(R"((\w+))", RE2::Latin1);
  std::multiset<Tokens> lines;
  for (const std::string& line : split(git::read(files, path).value_or(""), '\n')) {
    Tokens tokens;
    re2::StringPiece rest(line);
    for (std::string each; RE2::FindAndConsume(&rest, token, &each);) tokens.push_back(each);
    if (!tokens.empty()) lines.insert(std::move(tokens));
  }
  return lines;
}

bool is_subsequence(const Tokens& part, const Tokens& whole) {
  auto next = part.begin();
  for (const std::string& token : whole) {
    if (next != part.end() && *next == token) ++next;
  }
  return next == part.end();
}

Tokens numbers_among(Tokens tokens) {
  std::erase_if(tokens, [](const std::string& each) { return each[0] < '0' || each[0] > '9'; });
  return tokens;
}

}  // namespace

// A line may grow, as a list of imports does when a benchmark is added.
Edit edit_of(const git::Snapshot& base, const git::Snapshot& head, const std::string& path) {
  constexpr std::size_t most_comparisons = 1'000'000;
  const auto before = lines_of_tokens(base, path);
  const auto after = lines_of_tokens(head, path);
  std::vector<Tokens> gone;
  std::vector<Tokens> added;
  std::ranges::set_difference(before, after, std::back_inserter(gone));
  std::ranges::set_difference(after, before, std::back_inserter(added));
  if (gone.size() * added.size() > most_comparisons) return Edit::changes_numbers;

  const auto lives_on = [&](const Tokens& part) {
    return part.empty() || std::ranges::any_of(added, [&](const Tokens& line) {
             return is_subsequence(part, line);
           });
  };
  std::erase_if(gone, lives_on);
  if (gone.empty()) return Edit::adds;
  // A new benchmark may repeat the number that an old one has lost, so the line's shape counts too.
  const auto has_other_numbers = [&](const Tokens& old) {
    return !lives_on(numbers_among(old)) || std::ranges::any_of(added, [&](const Tokens& line) {
      return numbers_among(old) != numbers_among(line) &&
             std::ranges::equal(old, line, [](const std::string& one, const std::string& two) {
               return one == two || numbers_among({one, two}).size() == 2;
             });
    });
  };
  return std::ranges::any_of(gone, has_other_numbers) ? Edit::changes_numbers : Edit::rewrites;
}

}  // namespace perfgate::workspace
