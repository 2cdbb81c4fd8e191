#include "app/pair/locations.hpp"

#include <algorithm>
#include <set>

#include "git/changed_lines.hpp"
#include "model/profile.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

class SourceFile {
 public:
  SourceFile(const BothSnapshots& files, const std::string& path) {
    if (files.head == nullptr) return;
    const std::string before = git::read(*files.base, path).value_or("");
    const std::string after = git::read(*files.head, path).value_or("");
    lines_ = {split(before, '\n'), split(after, '\n')};
    for (const auto& hunk : git::changed_lines(before, after)) {
      is_changed_ = true;
      const std::set<std::size_t> added = code_in(Side::head, hunk.head);
      changed_.insert(added.begin(), added.end());
      if (added.empty() && !code_in(Side::base, hunk.base).empty())
        changed_.insert(std::max<std::size_t>(hunk.head.first, 1));
    }
  }

  // What stands for a line on either side, wherever it has moved.
  [[nodiscard]] std::string key_of(Side side, std::size_t line) const {
    return line <= lines_[side].size() ? std::string(trim(lines_[side][line - 1]))
                                       : std::to_string(line);
  }

  [[nodiscard]] bool is_changed() const { return is_changed_; }

  // The nearest in the function around `line`, which is found by its indentation.
  [[nodiscard]] std::optional<std::size_t> changed_line_near(std::size_t line,
                                                             const std::string& function) const {
    if (line > lines_.head.size()) return std::nullopt;
    std::size_t first = line;
    for (std::size_t above = line - 1; above > 0 && !opens(first, function); --above) {
      if (indent_of(above) < indent_of(first)) first = above;
    }
    std::size_t last = line;
    while (last < lines_.head.size() && indent_of(last + 1) > indent_of(first)) ++last;

    std::optional<std::size_t> nearest;
    const auto distance = [&](std::size_t other) {
      return std::max(other, line) - std::min(other, line);
    };
    for (auto each = changed_.lower_bound(first); each != changed_.end() && *each <= last; ++each) {
      if (!nearest || distance(*each) < distance(*nearest)) nearest = *each;
    }
    return nearest;
  }

 private:
  [[nodiscard]] bool is_empty(Side side, std::size_t line) const {
    static const ByteRegex no_code(R"(\s*(//.*|/\*.*|\*( .*|/)?|# .*)?\s*)");
    return RE2::FullMatch(lines_[side][line - 1], no_code);
  }

  [[nodiscard]] std::set<std::size_t> code_in(Side side, git::LineRange range) const {
    std::set<std::size_t> code;
    for (std::size_t line = range.first; line < range.first + range.count; ++line) {
      if (!is_empty(side, line)) code.insert(line);
    }
    return code;
  }

  // A label, a directive or a lone brace says nothing of the depth.
  [[nodiscard]] std::size_t indent_of(std::size_t line) const {
    static const ByteRegex says_nothing(R"(\s*\{\s*|#.*|\w+:\s*)");
    const std::string& text = lines_.head[line - 1];
    return is_empty(Side::head, line) || RE2::FullMatch(text, says_nothing)
               ? std::string::npos
               : text.find_first_not_of(" \t");
  }

  [[nodiscard]] bool opens(std::size_t line, const std::string& function) const {
    const std::string& text = lines_.head[line - 1];
    return indent_of(line) == 0 || (!trim(text).ends_with(';') && !contains(text, "return") &&
                                    text.find(function + "(") != std::string::npos);
  }

  Sides<std::vector<std::string>> lines_;
  std::set<std::size_t> changed_;  // Head's lines of new code, and its places of removed code.
  bool is_changed_ = false;
};

class Locator {
 public:
  Locator(const Profiles& profiles, const BothSnapshots& files)
      : profiles_(profiles), files_(files) {}

  std::optional<SourcePlace> locate(const RegionChange& change) {
    const std::vector<SourceLine> lines = by_growth(change);
    if (lines.empty()) return std::nullopt;
    for (const auto& [path, line] : lines) {
      if (const auto changed = file(path).changed_line_near(line, own_name(change.name)))
        return SourcePlace{path, *changed, Touch::line};
    }
    SourcePlace top{lines.front().first, lines.front().second};
    if (files_.head != nullptr) top.touch = file(top.file).is_changed() ? Touch::file : Touch::none;
    return top;
  }

 private:
  const SourceFile& file(const std::string& path) {
    return read_.try_emplace(path, files_, path).first->second;
  }

  // Head's lines of the region. A generated file has none in the repository.
  std::vector<SourceLine> by_growth(const RegionChange& change) {
    std::map<std::pair<std::string, std::string>, double> growth;
    std::vector<SourceLine> lines;
    for (const Side side : both_sides) {
      const std::string& name =
          side == Side::base && !change.replaces.empty() ? change.replaces : change.name;
      for (const Region& region : profiles_[side].regions) {
        if (region.name != name) continue;
        for (const auto& [line, cost] : region.lines) {
          if (files_.head != nullptr && !files_[side]->contains(line.first)) continue;
          growth[{line.first, file(line.first).key_of(side, line.second)}] +=
              side == Side::head ? cost : -cost;
          if (side == Side::head) lines.push_back(line);
        }
      }
    }
    std::ranges::stable_sort(lines, std::greater(), [&](const SourceLine& line) {
      return growth.at({line.first, file(line.first).key_of(Side::head, line.second)});
    });
    return lines;
  }

  const Profiles& profiles_;
  const BothSnapshots& files_;
  std::map<std::string, SourceFile> read_;
};

}  // namespace

void add_locations(Explanation& explanation, const Profiles& profiles, const BothSnapshots& files) {
  Locator locator(profiles, files);
  for (RegionChange& region : explanation.slower) region.location = locator.locate(region);
}

}  // namespace perfgate::app
