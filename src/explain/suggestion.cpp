#include <fmt/format.h>

#include <algorithm>

#include "explain/steps.hpp"
#include "formats/expression.hpp"
#include "util/text.hpp"
#include "util/units.hpp"

namespace perfgate::explain {
namespace {

const CounterChange* counter_like(const RegionChange& region, const std::string& pattern) {
  const formats::Expression name(pattern);
  const CounterChange* most_grown = nullptr;
  for (const CounterChange& counter : region.counters) {
    if (name.matches(counter.name) &&
        (most_grown == nullptr ||
         change_between(counter.values) > change_between(most_grown->values)))
      most_grown = &counter;
  }
  return most_grown;
}

double growth_of(const CounterChange* counter) {
  return counter == nullptr ? 0 : change_between(counter->values).value_or(0);
}

// A counter is offered as the cause only if it grew by most of what the cost did.
std::string cause_in(const RegionChange& region, bool is_time) {
  if (region.only_on) return ", and is new";
  if (!region.replaces.empty()) return ", net of " + quote(region.replaces) + ", which it replaces";
  const auto growth = change_between(region.cost);
  if (!growth || region.folded_on) return "";
  const auto keeps_up = [&](const CounterChange* counter) {
    return counter != nullptr && growth_of(counter) >= 0.7 * *growth;
  };
  const auto moved = [](const CounterChange* counter) {
    return fmt::format("{} {}", counter->name, format_change(growth_of(counter)));
  };
  const CounterChange* const calls = counter_like(region, "calls");
  const CounterChange* const imbalance = counter_like(region, "imbalance");
  const CounterChange* const work = counter_like(region, "PAPI_(?:[FSD]P_OPS|FP_INS|TOT_INS)");
  const CounterChange* const misses =
      counter_like(region, "PAPI_(?:L[123]_[DTI]CM|L[123]_LDM|TLB_[DIT][ML])");

  if (keeps_up(calls))
    return fmt::format("; it is called more often ({}), so look at its callers", moved(calls));
  if (keeps_up(work)) return fmt::format("; {} suggests that it does more work", moved(work));
  constexpr double seconds_for_a_miss = 200e-9;  // At the most.
  if (is_time && keeps_up(misses) &&
      (misses->values.head - misses->values.base) * seconds_for_a_miss >= region.delta() / 2) {
    return fmt::format("; {} suggests that it waits more for memory", moved(misses));
  }
  if (imbalance != nullptr && growth_of(imbalance) >= std::max(0.1, *growth / 2)) {
    return fmt::format(
        "; its busiest rank went from {:.2f} to {:.2f} times the mean, which suggests "
        "uneven load",
        imbalance->values.base, imbalance->values.head);
  }
  if (calls == nullptr) return "";
  return is_time ? "; each call takes longer, and these counters do not say why"
                 : "; each call costs more";
}

// Whether regions that hold most of the cost all grew by about the same factor.
bool is_uniform(const Explanation& explanation) {
  const double whole = change_between(explanation.total).value_or(0);
  double alike = 0;
  std::size_t count = 0;
  for (const RegionChange& region : explanation.slower) {
    if (std::abs(change_between(region.cost).value_or(0) - whole) > whole / 4) continue;
    alike += region.cost.base;
    ++count;
  }
  return count >= 3 && alike >= 0.7 * explanation.total.base;
}

}  // namespace

std::string suggest_a_cause(const Explanation& explanation, bool total_moved, const Terms& terms) {
  const double increase = explanation.total.head - explanation.total.base;
  const auto is_clear = [](const RegionChange& region) { return !region.within_noise; };
  const auto worst = std::find_if(explanation.slower.begin(), explanation.slower.end(), is_clear);
  const auto best = std::find_if(explanation.faster.begin(), explanation.faster.end(), is_clear);
  if (total_moved && increase < 0 && best != explanation.faster.end())
    return fmt::format("The total fell, and {} saved the most.", quote(best->name));
  if (worst == explanation.slower.end()) {
    const std::string bar =
        fmt::format("by more than {} of the total{}", format_percentage(terms.min_share),
                    terms.paired || !explanation.slower.empty() ? " and more than the noise" : "");
    return total_moved && increase > 0
               ? fmt::format("The total grew, but no single region did {}.", bar)
               : fmt::format("No region grew {}.", bar);
  }
  const std::string name = quote(worst->name);
  const std::string cause = cause_in(*worst, explanation.unit == "s");
  if (explanation.is_within_noise && increase > 0)
    return fmt::format("The total varies much from run to run, but {} clearly grew{}.", name,
                       cause);
  if (increase <= 0) return fmt::format("The total did not grow, though {} did{}.", name, cause);
  if (!total_moved)
    return fmt::format("The total grew only a little, but {} clearly grew{}.", name, cause);
  if (is_uniform(explanation)) {
    return "The large regions all grew by about the same factor, which suggests a common cause, "
           "such as the input, the build or the machine, and no one function.";
  }
  const double share = worst->delta() / increase;
  if (share > 1.05) return fmt::format("{} grew by more than the total did{}.", name, cause);
  return fmt::format("{} accounts for {:.0f}% of the increase{}.", name, 100 * std::min(share, 1.0),
                     cause);
}

}  // namespace perfgate::explain
