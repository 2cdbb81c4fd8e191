#include <algorithm>
#include <utility>

#include "explain/steps.hpp"

namespace perfgate::explain {
namespace {

struct Box {
  Sides<double> cost;
  std::size_t caller = 0;
  std::string_view name;
  std::map<std::string_view, std::size_t> callees;
  double of_the_grown = 0;  // Head's cost in it of the regions that grew most.

  [[nodiscard]] double width() const { return std::max(cost.base, cost.head); }
};

// The first stands above all, and callers come before their callees.
using Boxes = std::vector<Box>;

// For a stack's outermost frame: the callers that it lacks, outermost first.
using LostCallers = std::map<std::string_view, std::vector<std::string_view>>;

std::vector<StackFrame> one_level(const Profile& profile) {
  std::vector<StackFrame> frames(1);
  for (std::size_t i = 0; i < profile.regions.size(); ++i)
    frames.push_back({0, i, profile.regions[i].costs.front().exclusive});
  return frames;
}

Boxes boxes_of(const Profiles& profiles, const Sides<double>& totals, const LostCallers& lost) {
  const bool flat = profiles.base.stacks.empty() || profiles.head.stacks.empty();
  Boxes boxes{{totals}};
  for (const Side side : both_sides) {
    const Profile& profile = profiles[side];
    const double own_total = profile.counters.front().total;
    const auto frames = flat ? one_level(profile) : profile.stacks;
    std::vector<std::size_t> box_of(frames.size());
    for (std::size_t i = 1; i < frames.size() && own_total > 0; ++i) {
      std::size_t& box = box_of[i] = box_of[frames[i].parent];
      const auto enter = [&](std::string_view name) {
        const auto [place, is_new] = boxes[box].callees.try_emplace(name, boxes.size());
        const std::size_t caller = std::exchange(box, place->second);
        if (is_new) boxes.push_back({.caller = caller, .name = name});
        boxes[box].cost[side] += frames[i].inclusive / own_total * totals[side];
      };
      const std::size_t region = frames[i].region;
      const std::string_view name = region == StackFrame::left_out
                                        ? std::string_view("[frames left out]")
                                        : profile.regions[region].name;
      if (const auto callers = lost.find(name); box == 0 && callers != lost.end())
        std::ranges::for_each(callers->second, enter);
      enter(name);
    }
  }
  return boxes;
}

// perf sees only so much of a stack, and more on one side than on the other. Where other stacks
// agree on who calls the last frame that it saw, that is taken for the rest.
LostCallers lost_callers(const Boxes& boxes) {
  constexpr double agreement = 0.8;
  std::map<std::string_view, std::pair<double, std::size_t>> called;  // In all, and its widest box.
  for (std::size_t i = 1; i < boxes.size(); ++i) {
    if (boxes[i].caller == 0) continue;
    auto& [sum, widest] = called.try_emplace(boxes[i].name, 0, i).first->second;
    sum += boxes[i].width();
    if (boxes[i].width() > boxes[widest].width()) widest = i;
  }
  LostCallers lost;
  for (const auto& [name, number] : boxes.front().callees) {
    std::vector<std::string_view> callers;
    for (auto known = called.find(name); known != called.end();
         known = called.find(callers.front())) {
      const auto [sum, widest] = known->second;
      std::vector<std::string_view> more;
      for (std::size_t box = boxes[widest].caller; box != 0; box = boxes[box].caller)
        more.insert(more.begin(), boxes[box].name);
      if (boxes[widest].width() < agreement * sum || more.front() == name ||
          std::ranges::count(callers, more.front()) > 0)
        break;
      callers.insert(callers.begin(), more.begin(), more.end());
    }
    lost[name] = callers;
  }
  return lost;
}

}  // namespace

std::vector<FlameFrame> merge_stacks(const Profiles& profiles, const Sides<double>& totals,
                                     const std::set<std::string_view>& grown) {
  Boxes boxes = boxes_of(profiles, totals, {});
  if (profiles.head.format == "perf") boxes = boxes_of(profiles, totals, lost_callers(boxes));
  for (std::size_t i = boxes.size(); i-- > 1;) {
    if (grown.contains(boxes[i].name)) boxes[i].of_the_grown = boxes[i].cost.head;
    boxes[boxes[i].caller].of_the_grown += boxes[i].of_the_grown;
  }

  constexpr std::size_t most_boxes = 1000;
  // A function that grew may be spread over many narrow boxes.
  constexpr double weight_of_the_grown = 10;
  double narrowest = boxes.front().width() / 500;
  const auto is_shown = [&](const Box& box) {
    return std::max(box.width(), weight_of_the_grown * box.of_the_grown) > narrowest;
  };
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
