#include "schedule/pairs/schedule.hpp"

#include <algorithm>
#include <array>

namespace perfgate::schedule {

extern const ScheduleKind lockstep_schedule, interleaved_schedule;

std::span<const ScheduleKind> schedules() {
  static const std::array all{
      lockstep_schedule,
      interleaved_schedule,
  };
  return all;
}

void check_schedule_names(const policy::Policy& policy) {
  std::vector<std::string> names{std::string(policy::any_schedule)};
  for (const ScheduleKind& kind : schedules()) names.emplace(names.begin() + 1, kind.name);
  for (const policy::Layer& layer : policy.layers) {
    for (const policy::Setting& setting : layer.settings) {
      policy::Rule rule{.schedule = names.front()};
      setting.apply(rule);
      if (std::count(names.begin(), names.end(), rule.schedule) > 0) continue;
      throw Error(setting.where + ": 'schedule' cannot be " + quote(rule.schedule),
                  suggest(rule.schedule, names));
    }
  }
}

Terms::Terms(const std::vector<RuledSeries>& picked) : all(picked) {
  for (const auto& [series, rule] : all) {
    warm_up = std::max(warm_up, rule->drop_first);
    time_limit = std::max(time_limit, rule->time_limit);
    if (rule->action != Action::ignore) threshold = std::min(threshold, rule->threshold);
  }
}

void Bench::move_files(workload::Order order, const Terms& terms) {
  // From here on, a file's place in memory is too small an effect to pass the threshold.
  constexpr double threshold_above_placement = 0.05;
  workload.move_files(order, terms.threshold < threshold_above_placement);
}

void Bench::vary() {
  constexpr std::size_t page_bytes = 4096;
  // Every seed has nine digits, so that only the padding changes the environment's length.
  constexpr std::size_t least_seed = 100'000'000;
  const std::size_t number = accidents.draw(page_bytes * 9 * least_seed);
  workload.vary({number % page_bytes, std::to_string(least_seed + number / page_bytes)});
}

}  // namespace perfgate::schedule
