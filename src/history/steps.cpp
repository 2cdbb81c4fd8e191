#include "history/steps.hpp"

#include <algorithm>
#include <cmath>

#include "stats/change_points.hpp"
#include "util/lists.hpp"

namespace perfgate::history {
namespace {

std::vector<ChangePoint> steps_in(const std::vector<double>& values, bool is_exact) {
  std::vector<ChangePoint> steps;
  if (is_exact) {
    for (std::size_t i = 1; i < values.size(); ++i) {
      // A stored report has 15 digits.
      if (std::abs(values[i] - values[i - 1]) > 1e-13 * std::abs(values[i]))
        steps.push_back({i, values[i - 1], values[i]});
    }
    return steps;
  }
  std::vector<std::size_t> bounds = stats::find_steps(values);
  bounds.insert(bounds.begin(), 0);
  bounds.push_back(values.size());
  const auto level = [&](std::size_t i) {
    return stats::median(stats::Values(values).subspan(bounds[i], bounds[i + 1] - bounds[i]));
  };
  for (std::size_t i = 1; i + 1 < bounds.size(); ++i)
    steps.push_back({bounds[i], level(i - 1), level(i), false});
  return steps;
}

// The latest between those two. Null if there is none.
const Link* link_between(const ByCommit<Link>& links, std::size_t base, std::size_t head) {
  const auto runs = links.find(head);
  if (runs == links.end()) return nullptr;
  const auto found = std::find_if(runs->second.rbegin(), runs->second.rend(),
                                  [&](const Link& link) { return link.base == base; });
  return found == runs->second.rend() ? nullptr : &*found;
}

// A commit is the cause if it has half of the step. Noise can put the step two commits from there.
// `places` has each point's commit. Returns false if no commit near it can be the cause.
bool hold_against(const ByCommit<Link>& links, const std::vector<std::size_t>& places,
                  bool is_exact, ChangePoint& step) {
  const auto size = step.size();
  if (!size) return true;
  const std::size_t index = step.index;
  bool may_be_a_commit = false;
  for (const std::size_t point :
       is_exact ? std::vector{index}
                : std::vector{index, index - 1, index + 1, index - 2, index + 2}) {
    if (point == 0 || point >= places.size()) continue;
    const Link* const link = link_between(links, places[point - 1], places[point]);
    if (link == nullptr) {
      step.untested.push_back(point);
      may_be_a_commit = true;
      continue;
    }
    if (link->proven() > 0 && link->change / *size >= 0.5) {
      step.index = point;
      step.is_confirmed = true;
      return true;
    }
    may_be_a_commit =
        may_be_a_commit || std::max(link->interval.low / *size, link->interval.high / *size) >= 0.5;
  }
  step.is_confirmed = step.is_confirmed && may_be_a_commit;
  return may_be_a_commit;
}

// Far beyond the usual size of a link, if there are enough to tell.
double outstanding_change(const ByCommit<Link>& links) {
  std::vector<double> sizes;
  for (const auto& [commit, runs] : links) sizes.push_back(std::abs(runs.back().change));
  return sizes.size() < 10 ? HUGE_VAL : std::max(8 * stats::median(sizes), 0.002);
}

}  // namespace

void fill_from_links(Trend& trend, const ByCommit<Link>& links, bool is_exact,
                     const Commits& commits) {
  const double outstanding = outstanding_change(links);
  std::map<std::size_t, double> levels{{links.begin()->second.front().base, 1.0}};
  trend.points.push_back({commits[levels.begin()->first], 1.0});
  for (const auto& [commit, runs] : links) {
    const double before = trend.points.back().value;
    std::vector<double> reached;
    bool is_joined = false;
    bool is_step = true;
    for (const Link& link : runs) {
      auto from = levels.upper_bound(link.base);
      if (from != levels.begin()) --from;
      is_joined = is_joined || from->first == link.base;
      // Its base may lie before or after a step that the chain has made since.
      const bool is_ambiguous =
          from->first != link.base && std::abs(before / from->second - 1) > link.threshold / 2;
      reached.push_back(is_ambiguous ? before : from->second * (1 + link.change));
      is_step =
          is_step && (link.proven() > link.threshold / 2 ||
                      (link.proven() > 0 && (is_exact || std::abs(link.change) > outstanding)));
    }
    const double level = levels[commit] = stats::median(reached);
    trend.gaps += is_joined ? 0 : 1;
    // A link from further back may only repeat a step that the chain has made.
    if (is_step && std::abs(level / before - 1) > std::abs(runs.back().change) / 2)
      trend.change_points.push_back({trend.points.size(), before, level});
    trend.points.push_back({commits[commit], level});
  }
}

void fill_from_levels(Trend& trend, const ByCommit<Level>& levels, bool is_exact,
                      const ByCommit<Link>& links, const Commits& commits) {
  std::vector<double> values;
  std::vector<std::size_t> places;
  for (const auto& [commit, runs] : levels) {
    const std::vector<double> own = transformed(runs, &Level::value);
    trend.machine = *runs.back().machine;
    trend.points.push_back(
        {commits[commit], values.emplace_back(stats::median(own)), runs.back().machine->os});
    places.push_back(commit);
  }
  for (ChangePoint& step : steps_in(values, is_exact))
    (hold_against(links, places, is_exact, step) ? trend.change_points : trend.refuted)
        .push_back(step);
  if (const auto index = is_exact ? std::nullopt : stats::find_recent_step(values)) {
    const stats::Values all = values;
    ChangePoint step{*index, stats::median(all.first(*index).last(3)),
                     stats::median(all.subspan(*index)), false};
    if (hold_against(links, places, false, step)) trend.recent.push_back(step);
  }
}

}  // namespace perfgate::history
