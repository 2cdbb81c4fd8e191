#include "policy/verdict/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/units.hpp"

namespace perfgate::policy {
namespace {

bool is_rate(const std::string& unit) {
  return dimension_of(unit) == Dimension::rate;
}

// CPU time is summed over the ranks, and says nothing of how well they scale.
bool can_scale(const Result& result) {
  const auto is_positive = [&](Side side) {
    return !result.sides[side].samples.empty() && result.sides[side].get(result.statistic) > 0;
  };
  return (dimension_of(result.unit) == Dimension::time || is_rate(result.unit)) &&
         result.metric != "cpu_time" && result.action != Action::ignore &&
         is_positive(Side::base) && is_positive(Side::head);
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

void add_to_its_curve(const Result& result, const Measured& measured,
                      std::vector<ScalingCurve>& curves) {
  const Lineage& lineage = measured.lineage;
  std::string name = lineage.table;
  std::size_t nodes = 0;
  for (const auto& [axis, value] : lineage.parameters) {
    if (axis == lineage.nodes_axis) {
      nodes = std::stoul(value);
    } else {
      name += fmt::format("/{}={}", axis, value);
    }
  }
  name += result.benchmark.substr(std::min(measured.entry_name().size(), result.benchmark.size()));
  auto curve = std::find_if(curves.begin(), curves.end(), [&](const ScalingCurve& each) {
    return each.benchmark == name && each.metric == result.metric;
  });
  if (curve == curves.end())
    curve = curves.insert(curve, {name, result.metric, result.unit, lineage.scales_weakly});
  curve->points.push_back(
      {nodes, {result.sides.base.get(result.statistic), result.sides.head.get(result.statistic)}});
}

}  // namespace

std::vector<ScalingCurve> scaling_curves(const std::vector<SeriesToJudge>& suite,
                                         const std::vector<Result>& results) {
  std::vector<ScalingCurve> curves;
  for (std::size_t i = 0; i < suite.size(); ++i) {
    if (!suite[i].measured->lineage.nodes_axis.empty() && can_scale(results[i]))
      add_to_its_curve(results[i], *suite[i].measured, curves);
  }
  std::erase_if(curves, [](const ScalingCurve& curve) { return curve.points.size() < 2; });
  for (ScalingCurve& curve : curves) rate_efficiency(curve);
  return curves;
}

}  // namespace perfgate::policy
