#include "schedule/corpus.hpp"

#include <algorithm>

#include "schedule/geomean.hpp"

namespace perfgate::schedule {

bool Corpus::extend(double share) {
  std::vector<const Series*> parts;
  double seconds = 0;
  for (const Member* const member : members_) {
    if (!member->is_sound()) continue;
    seconds += member->trial()->spent().seconds;
    for (const Series& series : member->trial()->series()) parts.push_back(&series);
  }
  seconds_for_files_ = seconds_for_files_.value_or(seconds);

  std::vector<Series> means = geometric_means(lineage(), parts, has_base_);
  std::deque<policy::Rule> rules;
  std::vector<RuledSeries> picked;
  for (Series& mean : means) {
    mean.is_overtime = is_overtime_;
    if (options_.selection.picks(mean.subject))
      picked.push_back({&mean, &rules.emplace_back(policy_.rule_for(mean.subject))});
  }
  means_ = policy::count_tests(picked);
  const std::size_t launches = launches_for_means(picked, seconds - *seconds_for_files_, share);

  bool extended = false;
  for (Member* const member : members_) {
    if (!member->is_sound() ||
        std::max(member->trial()->spent().pairs, member->least_pairs) >= launches)
      continue;
    member->least_pairs = launches;
    extended = true;
  }
  is_overtime_ =
      is_overtime_ || (extended && seconds - *seconds_for_files_ >= Terms(picked).time_limit);
  return extended;
}

Measured Corpus::measured(const std::vector<Measured>& all) const {
  const Subject main = lineage().mean_of(members_.front()->heading().main);
  Measured result{.name = main.benchmark, .lineage = lineage(), .main = main};
  std::vector<const Series*> parts;
  std::size_t failed = 0;
  for (const Measured& each : all) {
    if (each.lineage.entry != lineage().entry) continue;
    failed += each.fault ? 1U : 0U;
    for (const Series& series : each.series) {
      if (!each.fault) parts.push_back(&series);
    }
  }
  // With nothing to pair it with, a mean of fewer files would look like a step in a trend.
  if (!has_base_ && (failed > 0 || std::any_of(parts.begin(), parts.end(), [](const Series* part) {
                       return part->fault.has_value();
                     })))
    return result;

  result.series = geometric_means(lineage(), parts, has_base_);
  for (Series& mean : result.series) {
    mean.is_overtime = is_overtime_;
    mean.is_picked = options_.selection.picks(mean.subject);
    if (failed > 0)
      mean.notes.push_back("The mean leaves out " + count_of(failed, "file") +
                           " that a side could not run.");
  }
  return result;
}

}  // namespace perfgate::schedule
