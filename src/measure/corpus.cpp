#include "measure/corpus.hpp"

#include "measure/geomean.hpp"
#include "util/text.hpp"

namespace perfgate::measure {

Corpus::Corpus(const config::Benchmark& first) : mean_(first) {
  mean_.name = first.geomean_subject({}).benchmark;
}

bool Corpus::extend(const policy::Policy& policy, const Selection& selection, std::size_t family) {
  std::vector<const Series*> parts;
  double seconds = 0;
  for (const Member* const member : members_) {
    if (!member->trial || member->trial->fault()) continue;
    seconds += member->trial->spent().seconds;
    for (const Series& series : member->trial->series()) parts.push_back(&series);
  }
  seconds_for_files_ = seconds_for_files_.value_or(seconds);
  const std::vector<Series> means = geometric_means(mean_, parts);
  std::deque<policy::Rule> rules;
  std::vector<RuledSeries> picked;
  for (const Series& mean : means) {
    if (selection.picks(mean.subject))
      picked.push_back({&mean, &rules.emplace_back(policy.rule_for(mean.subject))});
  }
  means_ = picked.size();
  const std::size_t launches = launches_for_means(picked, seconds - *seconds_for_files_, family);

  bool extended = false;
  for (Member* const member : members_) {
    if (!member->trial || member->trial->fault() ||
        std::max(member->trial->spent().pairs, member->least_pairs) >= launches)
      continue;
    member->least_pairs = launches;
    extended = true;
  }
  return extended;
}

Measured Corpus::outcome(const std::vector<Measured>& all) const {
  Measured result{.benchmark = &mean_};
  std::vector<const Series*> parts;
  std::size_t failed = 0;
  for (const Measured& each : all) {
    if (each.benchmark->entry != mean_.entry || each.benchmark == &mean_) continue;
    failed += each.fault ? 1U : 0U;
    for (const Series& series : each.series) {
      if (!each.fault) parts.push_back(&series);
    }
    if (result.record || !each.record || each.fault) continue;
    result.record = [record = each.record, name = each.benchmark->name] {
      Recording recording = record();
      recording.notes.push_back("Of the corpus, " + quote(name) + " was profiled.");
      return recording;
    };
  }
  result.series = geometric_means(mean_, parts);
  for (Series& mean : result.series) {
    if (failed > 0)
      mean.notes.push_back("The mean leaves out " + count_of(failed, "file") +
                           " that a side could not run.");
  }
  return result;
}

}  // namespace perfgate::measure
