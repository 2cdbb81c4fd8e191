#include "gate/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace perfgate::gate {
namespace {

bool is_rate(const std::string& unit) {
  return unit.ends_with("/s");
}

// CPU time is summed over the ranks, and says nothing of how well they scale.
bool can_scale(const Result& result) {
  const auto is_positive = [&](Side side) {
    return !result.sides[side].samples.empty() && result.sides[side].get(result.statistic) > 0;
  };
  return (result.unit == "s" || is_rate(result.unit)) && result.metric != "cpu_time" &&
         result.action != Action::ignore && is_positive(Side::base) && is_positive(Side::head);
}

// A time should stay level as the problem grows, or else fall with the nodes. A rate is taken as
// the whole job's, and should grow with them.
void rate_efficiency(ScalingCurve& curve) {
  std::sort(curve.points.begin(), curve.points.end(),
            [](const ScalingPoint& a, const ScalingPoint& b) { return a.nodes < b.nodes; });
  const ScalingPoint first = curve.points.front();
  for (ScalingPoint& point : curve.points) {
    const double growth = static_cast<double>(point.nodes) / static_cast<double>(first.nodes);
    for (const Side side : both_sides) {
      const double ratio = point.value[side] / first.value[side];
      point.efficiency[side] =
          is_rate(curve.unit) ? ratio / growth : 1 / (ratio * (curve.weak ? 1 : growth));
    }
  }
}

void add_to_its_curve(const Result& result, const config::Benchmark& benchmark,
                      std::vector<ScalingCurve>& curves) {
  std::string name = benchmark.table;
  std::size_t nodes = 0;
  for (const auto& [axis, value] : benchmark.parameters) {
    if (axis == benchmark.nodes_axis) {
      nodes = std::stoul(value);
    } else {
      name += fmt::format("/{}={}", axis, value);
    }
  }
  name += result.benchmark.substr(std::min(benchmark.entry_name().size(), result.benchmark.size()));
  auto curve = std::find_if(curves.begin(), curves.end(), [&](const ScalingCurve& each) {
    return each.benchmark == name && each.metric == result.metric;
  });
  if (curve == curves.end())
    curve = curves.insert(curve, {name, result.metric, result.unit, benchmark.scales_weakly});
  curve->points.push_back(
      {nodes, {result.sides.base.get(result.statistic), result.sides.head.get(result.statistic)}});
}

}  // namespace

void place_results(const std::vector<measure::Measured>& all, const std::vector<Series>& suite,
                   Report& report) {
  std::map<std::string_view, const measure::Measured*> by_name;
  for (const measure::Measured& measured : all) {
    by_name.emplace(measured.benchmark->name, &measured);
    for (const Series& series : measured.series)
      by_name.emplace(series.subject.benchmark, &measured);
  }
  for (std::size_t i = 0; i < suite.size(); ++i) {
    const auto found = by_name.find(suite[i].subject.benchmark);
    if (found == by_name.end()) continue;
    const config::Benchmark& benchmark = *found->second->benchmark;
    Result& result = report.results[i];
    result.parameters = benchmark.parameters;
    result.job = found->second->job;
    if (!benchmark.nodes_axis.empty() && can_scale(result))
      add_to_its_curve(result, benchmark, report.scaling);
  }
  std::erase_if(report.scaling, [](const ScalingCurve& curve) { return curve.points.size() < 2; });
  for (ScalingCurve& curve : report.scaling) rate_efficiency(curve);
}

}  // namespace perfgate::gate
