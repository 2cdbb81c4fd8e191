#include "report/text/scaling.hpp"

#include <fmt/format.h>

#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {

std::string efficiency_text(double fraction) {
  return fmt::format("{:.0f}%", 100 * fraction);
}

std::string scaling_title(const ScalingCurve& curve) {
  return printable_line(fmt::format("{} scaling of {}: {}", curve.weak ? "Weak" : "Strong",
                                    quote(curve.benchmark), curve.metric));
}

std::vector<Cells> scaling_rows(const ScalingCurve& curve) {
  std::vector<Cells> rows{{"nodes", "base", "head", "base efficiency", "head efficiency"}};
  for (const ScalingPoint& point : curve.points) {
    const auto value = [&](Side side) {
      return printable_line(
          format_value(point.value[side], curve.unit, curve.points.front().value.base));
    };
    rows.push_back({std::to_string(point.nodes), value(Side::base), value(Side::head),
                    efficiency_text(point.efficiency.base),
                    efficiency_text(point.efficiency.head)});
  }
  return rows;
}

}  // namespace perfgate::report
