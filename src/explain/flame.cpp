#include <algorithm>

#include "explain/steps.hpp"

namespace perfgate::explain {
namespace {

struct Box {
  Sides<double> cost;
  std::map<std::string_view, std::size_t> callees;
};

std::vector<StackFrame> one_level(const Profile& profile) {
  std::vector<StackFrame> frames(1);
  for (std::size_t i = 0; i < profile.regions.size(); ++i)
    frames.push_back({0, i, profile.regions[i].costs.front().exclusive});
  return frames;
}

}  // namespace

std::vector<FlameFrame> merge_stacks(const Profiles& profiles, const Sides<double>& totals) {
  const bool flat = profiles.base.stacks.empty() || profiles.head.stacks.empty();
  std::vector<Box> boxes{{totals}};
  for (const Side side : both_sides) {
    const Profile& profile = profiles[side];
    const double own_total = profile.counters.front().total;
    const auto frames = flat ? one_level(profile) : profile.stacks;
    std::vector<std::size_t> box_of(frames.size());
    for (std::size_t i = 1; i < frames.size() && own_total > 0; ++i) {
      const auto [place, is_new] = boxes[box_of[frames[i].parent]].callees.try_emplace(
          profile.regions[frames[i].region].name, boxes.size());
      box_of[i] = place->second;
      if (is_new) boxes.emplace_back();
      boxes[box_of[i]].cost[side] += frames[i].inclusive / own_total * totals[side];
    }
  }

  constexpr std::size_t most_boxes = 500;
  const auto width = [](const Box& box) { return std::max(box.cost.base, box.cost.head); };
  double narrowest = width(boxes.front()) / 500;
  const auto is_shown = [&](const Box& box) { return width(box) > narrowest; };
  while (narrowest > 0 &&
         std::count_if(boxes.begin(), boxes.end(), is_shown) > std::ptrdiff_t{most_boxes})
    narrowest *= 1.5;

  std::vector<FlameFrame> flame;
  std::vector<std::pair<std::size_t, FlameFrame>> waiting{{0, {"all", 0, totals}}};
  while (!waiting.empty()) {
    const Box& box = boxes[waiting.back().first];
    const std::size_t depth = flame.emplace_back(std::move(waiting.back().second)).depth + 1;
    waiting.pop_back();
    const auto others = static_cast<std::ptrdiff_t>(waiting.size());
    for (const auto& [name, number] : box.callees) {
      if (is_shown(boxes[number]))
        waiting.push_back({number, {std::string(name), depth, boxes[number].cost}});
    }
    std::reverse(waiting.begin() + others, waiting.end());
  }
  return flame;
}

}  // namespace perfgate::explain
