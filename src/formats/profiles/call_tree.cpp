#include "formats/profiles/call_tree.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace perfgate::formats {
namespace {

constexpr std::size_t most_links = 50'000;
constexpr std::size_t deepest_stack = 64;
constexpr std::size_t deepest_unfolding = 256;
constexpr int half_key_bits = 32;

std::uint64_t link_key(std::size_t from, std::size_t to) {
  return (std::uint64_t{from} << half_key_bits) | to;
}

template <class Links, class CostOf>
double middle_cost(const Links& links, CostOf cost_of) {
  std::vector<double> costs(links.size());
  std::transform(links.begin(), links.end(), costs.begin(), cost_of);
  const auto middle = costs.begin() + std::ssize(costs) / 2;
  std::nth_element(costs.begin(), middle, costs.end());
  return *middle;
}

using Callees = std::vector<std::pair<std::size_t, double>>;

bool is_on_stack(const std::vector<StackFrame>& frames, std::size_t frame, std::size_t region) {
  for (std::size_t depth = 0; frame != 0; frame = frames[frame].parent) {
    if (frames[frame].region == region || ++depth == deepest_unfolding) return true;
  }
  return false;
}

}  // namespace

std::size_t CallTree::child(std::size_t parent, std::size_t region) {
  const auto [place, is_new] = children_.try_emplace(link_key(parent, region), frames_.size());
  if (is_new) frames_.push_back({parent, region});
  return place->second;
}

void CallTree::make_room() {
  if (frames_.size() < most_links) return;
  forgotten_up_to_ = middle_cost(frames_, [](const StackFrame& frame) { return frame.inclusive; });

  const std::vector<StackFrame> old = std::exchange(frames_, {frames_.front()});
  children_.clear();
  std::vector<std::size_t> moved_to(old.size());
  for (std::size_t i = 1; i < old.size(); ++i) {
    if (old[i].inclusive <= forgotten_up_to_) continue;  // So are all its children.
    moved_to[i] = child(moved_to[old[i].parent], old[i].region);
    frames_[moved_to[i]].inclusive = old[i].inclusive;
  }
}

void CallTree::add(std::span<const std::size_t> regions, double cost) {
  make_room();
  frames_.front().inclusive += cost;
  const std::size_t known = frames_.size();
  std::size_t frame = 0;
  // Of a deeper stack both ends are kept, as its cost is spent at the inner one.
  constexpr std::size_t middle = deepest_stack / 2;
  const std::size_t excess = regions.size() - std::min(regions.size(), deepest_stack);
  for (std::size_t depth = 0; depth + excess < regions.size(); ++depth) {
    std::size_t region = regions[depth < middle ? depth : depth + excess];
    if (depth == middle && excess > 0) region = StackFrame::left_out;
    frame = child(frame, region);
    frames_[frame].inclusive += cost;
    // A light stack grows by a frame each time that it is seen, as most are soon forgotten again.
    if (frame >= known && cost <= forgotten_up_to_) break;
  }
}

void CallTree::add(const std::vector<StackFrame>& other,
                   const std::vector<std::size_t>& renumbered) {
  make_room();
  std::vector<std::size_t> own(other.size());
  for (std::size_t i = 0; i < other.size(); ++i) {
    const std::size_t region = other[i].region;
    if (i > 0)
      own[i] =
          child(own[other[i].parent], region == StackFrame::left_out ? region : renumbered[region]);
    frames_[own[i]].inclusive += other[i].inclusive;
  }
}

std::vector<StackFrame> CallTree::take() {
  return frames_.size() > 1 ? std::move(frames_) : std::vector<StackFrame>();
}

void CallGraph::add(std::size_t caller, std::size_t callee, double inclusive) {
  if (caller == callee || inclusive <= 0) return;
  calls_[link_key(caller, callee)] += inclusive;
  if (calls_.size() < most_links) return;
  const double middle = middle_cost(calls_, [](const auto& call) { return call.second; });
  std::erase_if(calls_, [&](const auto& call) { return call.second <= middle; });
}

std::vector<StackFrame> CallGraph::unfold(const Profile& profile) const {
  if (calls_.empty()) return {};
  const auto inclusive = [&](std::size_t region) {
    return profile.regions[region].costs.front().inclusive;
  };
  std::vector<Callees> callees(profile.regions.size());
  std::vector<double> called_for(profile.regions.size());
  for (const auto& [key, cost] : calls_) {
    const std::size_t callee = key & std::numeric_limits<std::uint32_t>::max();
    callees[key >> half_key_bits].emplace_back(callee, cost);
    called_for[callee] += cost;
  }
  Callees roots;
  for (std::size_t region = 0; region < called_for.size(); ++region)
    roots.emplace_back(region, std::max(inclusive(region) - called_for[region], 0.0));

  const double total = profile.counters.front().total;
  std::vector<StackFrame> frames{{.inclusive = total}};
  for (std::size_t i = 0; i < frames.size() && frames.size() < most_links; ++i) {
    const StackFrame frame = frames[i];
    const Callees& below = i == 0 ? roots : callees[frame.region];
    double sum = 0;
    for (const auto& [region, cost] : below) sum += cost;
    // Recursion counts a cost more than once.
    const double whole = std::max(sum, i == 0 ? total : inclusive(frame.region));
    for (const auto& [region, cost] : below) {
      const double share = cost / whole * frame.inclusive;
      if (share > total / 1000 && !is_on_stack(frames, i, region))
        frames.push_back({i, region, share});
    }
  }
  return frames;
}

}  // namespace perfgate::formats
