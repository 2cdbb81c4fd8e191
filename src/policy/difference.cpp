#include "policy/difference.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/text.hpp"

namespace perfgate::policy {
namespace {

struct Line {
  std::string key;
  std::string scope;
  std::string unit;
  std::string value;

  [[nodiscard]] bool sets_the_same(const Line& other) const {
    return key == other.key && scope == other.scope && unit == other.unit;
  }
  bool operator==(const Line&) const = default;
};

std::string scope_of(const Layer& layer) {
  std::string scope;
  if (layer.metric != "*") scope += " for " + quote(layer.metric);
  if (layer.match != "*") scope += (scope.empty() ? " for " : " of ") + quote(layer.match);
  return layer.unit ? scope + " in " + quote(*layer.unit) : scope;
}

// The settings that still count, weakest first. One for every metric overrides all before it.
std::vector<Line> lines_of(const Policy& policy) {
  std::vector<Line> lines;
  for (const Layer& layer : policy.layers) {
    for (const Setting& setting : layer.settings) {
      const Line line{setting.key, scope_of(layer), setting.unit.value_or(""), setting.value};
      std::erase_if(lines, [&](const Line& earlier) {
        return earlier.key == line.key && earlier.unit == line.unit &&
               (line.scope.empty() || earlier.scope == line.scope);
      });
      lines.push_back(line);
    }
  }
  // Order matters only among settings of one key, and among the three keys that count runs.
  const auto family = [](const Line& line) {
    return line.key.ends_with("runs") ? "runs" : line.key;
  };
  std::stable_sort(lines.begin(), lines.end(),
                   [&](const Line& a, const Line& b) { return family(a) < family(b); });
  return lines;
}

const Line* find_counterpart(const std::vector<Line>& lines, const Line& line) {
  const auto found = std::find_if(lines.begin(), lines.end(),
                                  [&](const Line& each) { return each.sets_the_same(line); });
  return found == lines.end() ? nullptr : &*found;
}

}  // namespace

std::vector<std::string> differences(const Policy& before, const Policy& now) {
  const auto old_lines = lines_of(before);
  const auto new_lines = lines_of(now);
  std::vector<std::string> found;
  for (const Line& line : new_lines) {
    const Line* const old = find_counterpart(old_lines, line);
    if (old != nullptr && old->value == line.value) continue;
    found.push_back(fmt::format("{}{} is {}, was {}", line.key, line.scope, line.value,
                                old != nullptr ? old->value : "not set"));
  }
  for (const Line& line : old_lines) {
    if (find_counterpart(new_lines, line) != nullptr) continue;
    found.push_back(fmt::format("{}{} is not set, was {}", line.key, line.scope, line.value));
  }
  if (found.empty() && old_lines != new_lines) found.emplace_back("its rules are in another order");
  return found;
}

}  // namespace perfgate::policy
