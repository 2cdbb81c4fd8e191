#include "report/text/noise.hpp"

#include <fmt/format.h>

#include "util/glob.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::report {
namespace {

// A TOML string for a glob that matches this name alone.
std::string literal_glob(const std::string& name) {
  return in_double_quotes(glob_for(printable_line(name)));
}

}  // namespace

const Result* noisiest(const Report& report) {
  const Result* worst = nullptr;
  const auto rank = [](const Result& result) {
    return std::pair(dimension_of(result.unit) != Dimension::size, result.noise->detectable);
  };
  for (const Result& result : report.results) {
    if (result.noise && (worst == nullptr || rank(result) > rank(*worst))) worst = &result;
  }
  return worst;
}

std::string rules_to_paste(const Report& report) {
  std::string text;
  for (const Result& result : report.results) {
    if (!result.noise || result.method == "exact") continue;
    text += fmt::format("[[policy.rule]]\nmatch = {}\nmetric = {}\nthreshold = \"{}\"\n",
                        literal_glob(result.benchmark), literal_glob(result.metric),
                        format_percentage(result.noise->threshold));
  }
  return text;
}

}  // namespace perfgate::report
