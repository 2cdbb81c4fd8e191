#include "policy/evidence/looks.hpp"

#include <algorithm>

namespace perfgate::policy {
namespace {

// A warm-up and eight pairs. With fewer, Student's t is too wide to settle much.
constexpr std::size_t first_look = 9;

// About a third more each time, in twos, which keeps the order balanced at every look.
constexpr std::size_t look_after(std::size_t look) {
  return look + 2 * ((look + 4) / 6);
}

std::size_t most_launches(const Rule& rule) {
  return rule.drop_first + rule.max_runs;
}

std::size_t early_look_count(const Rule& rule) {
  std::size_t count = 0;
  for (auto look = next_look(rule, 0); look < most_launches(rule); look = look_after(look)) ++count;
  return count;
}

}  // namespace

std::size_t next_look(const Rule& rule, std::size_t launches) {
  std::size_t look = first_look;
  while (look <= launches || look < rule.drop_first + rule.min_runs) look = look_after(look);
  return std::min(look, most_launches(rule));
}

bool is_early_look(const Rule& rule, std::size_t launches) {
  return launches > 0 && launches < most_launches(rule) &&
         next_look(rule, launches - 1) == launches;
}

double early_look_share(const Rule& rule) {
  return 0.5 / static_cast<double>(early_look_count(rule) + 1);
}

double last_look_share(const Rule& rule) {
  return rule.min_runs == rule.max_runs ? 1 : 0.5;
}

}  // namespace perfgate::policy
