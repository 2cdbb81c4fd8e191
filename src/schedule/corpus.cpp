#include "schedule/corpus.hpp"

#include <algorithm>

#include "schedule/geomean.hpp"

namespace perfgate::schedule {

Quota Corpus::Effort::next_pairs(const std::vector<RuledSeries>& means, double seconds,
                                 double share) {
  seconds_for_files = seconds_for_files.value_or(seconds);
  const double own = seconds - *seconds_for_files;
  const Quota pairs = launches_for_means(means, own, share);
  is_overtime = is_overtime || (pairs.any() && own >= Terms(means).time_limit);
  return pairs;
}

std::size_t Corpus::tests_of_members() const {
  std::size_t tests = 0;
  for (const Member* const member : members_) tests += member->tests();
  return tests;
}

std::vector<Member*> Corpus::sound_members() const {
  std::vector<Member*> sound = members_;
  std::erase_if(sound,
                [](const Member* member) { return !member->is_sound() || member->is_starved(); });
  return sound;
}

bool Corpus::extend(double share) {
  if (std::ranges::all_of(members_, &Member::is_unaffected)) return false;
  return measure_the_spared() || extend_as_built(share) || extend_over_layouts(share) ||
         // If relinking was given up, the means as built have to be settled after all.
         extend_as_built(share);
}

// A mean of some of the files would be another figure.
bool Corpus::measure_the_spared() {
  const bool any = std::ranges::any_of(members_, &Member::is_unaffected);
  for (Member* const member : members_) member->measure_after_all();
  return any;
}

bool Corpus::can_relink() const {
  bool moves_anything = false;
  for (const Member* const member : sound_members()) {
    const LayoutTrial* const layouts = member->layout_trial();
    if (layouts == nullptr || layouts->obstacle()) return false;
    moves_anything = moves_anything || layouts->moves_anything();
  }
  return moves_anything;
}

bool Corpus::extend_as_built(double share) {
  std::vector<const Series*> parts;
  double seconds = 0;
  for (const Member* const member : sound_members()) {
    seconds += member->trial()->spent().seconds;
    for (const Series& series : member->trial()->series()) parts.push_back(&series);
  }
  std::vector<Series> means = geometric_means(lineage(), parts, policy_, has_base_);
  std::deque<policy::Rule> rules;
  std::vector<RuledSeries> picked;
  for (Series& mean : means) {
    mean.is_overtime = as_built_.is_overtime;
    if (options_.selection.picks(mean.subject))
      picked.push_back({&mean, &rules.emplace_back(policy_.rule_for(mean.subject))});
  }
  means_ = policy::count_tests(picked);

  const double own_seconds = seconds - as_built_.seconds_for_files.value_or(seconds);
  const bool has_ended = !launches_for_means(picked, own_seconds, share).any();
  std::erase_if(picked, [&](const RuledSeries& each) {
    const std::string& metric = each.series->subject.metric.name;
    const bool is_last = has_ended || own_seconds >= each.rule->time_limit;
    if (const auto question =
            policy::layout_question(*each.series, *each.rule, share, is_last, !questions_.empty()))
      questions_.emplace(metric, *question);
    return questions_.contains(metric) && can_relink();
  });
  const Quota wanted = as_built_.next_pairs(picked, seconds, share);

  bool extended = false;
  for (Member* const member : sound_members()) {
    Quota& least = member->least;
    if (!member->lacks(wanted) || (least.solo >= wanted.solo && least.compared >= wanted.compared))
      continue;
    least = {std::max(least.solo, wanted.solo), std::max(least.compared, wanted.compared)};
    extended = true;
  }
  return extended;
}

// Every member's n-th pair has the n-th layout, so a pair of means is one layout too.
std::vector<Series> Corpus::relinked_means() const {
  std::vector<const Series*> parts;
  for (const Member* const member : sound_members()) {
    if (member->layout_trial() == nullptr || member->layout_trial()->trial().spent().pairs == 0)
      return {};
    for (const Series& series : member->layout_trial()->trial().series()) {
      if (questions_.contains(series.subject.metric.name)) parts.push_back(&series);
    }
  }
  std::vector<Series> means = geometric_means(lineage(), parts, policy_, has_base_);
  for (Series& mean : means) {
    mean.is_overtime = relinked_.is_overtime;
    mean.change_as_built = questions_.at(mean.subject.metric.name).change_as_built;
  }
  return means;
}

bool Corpus::extend_over_layouts(double share) {
  if (questions_.empty() || !can_relink()) return false;
  double seconds = 0;
  for (const Member* const member : sound_members())
    seconds += member->layout_trial()->trial().spent().seconds;
  const std::vector<Series> means = relinked_means();
  std::deque<policy::Rule> rules;
  std::vector<RuledSeries> picked;
  picked.reserve(means.size());
  for (const Series& mean : means)
    picked.push_back(
        {&mean, &rules.emplace_back(policy::over_layouts(policy_.rule_for(mean.subject)))});
  const std::size_t pairs =
      std::max<std::size_t>(relinked_.next_pairs(picked, seconds, share).solo, 1);

  bool extended = false;
  for (const Member* const member : sound_members()) {
    LayoutTrial& layouts = *member->layout_trial();
    if (std::max(layouts.trial().spent().pairs, layouts.least_pairs) >= pairs) continue;
    layouts.least_pairs = pairs;
    extended = true;
  }
  return extended;
}

void Corpus::add_relinked(std::vector<Series>& means) const {
  std::optional<std::string> obstacle;
  bool moves_anything = false;
  for (const Member* const member : sound_members()) {
    const LayoutTrial* const layouts = member->layout_trial();
    if (layouts != nullptr && layouts->obstacle()) obstacle = layouts->obstacle();
    if (layouts == nullptr && !obstacle) return;
    moves_anything = moves_anything || (layouts != nullptr && layouts->moves_anything());
  }
  const std::vector<Series> relinked = obstacle ? std::vector<Series>() : relinked_means();
  for (Series& mean : means) {
    const auto question = questions_.find(mean.subject.metric.name);
    if (question == questions_.end() || !moves_anything) continue;
    if (obstacle) {
      mean.notes.push_back(*obstacle);
      continue;
    }
    mean.relinked = {
        {.subject = mean.subject, .change_as_built = question->second.change_as_built}};
    for (const Series& each : relinked) {
      if (each.subject.metric.name == question->first) mean.relinked = {each};
    }
  }
}

Measured Corpus::measured(const std::vector<Measured>& all) const {
  const Subject main = lineage().mean_of(members_.front()->heading().main);
  Measured result{.name = main.benchmark, .lineage = lineage(), .main = main};
  if (std::ranges::all_of(members_, &Member::is_unaffected)) {
    for (Series mean : members_.front()->measured().series) {
      mean.subject = lineage().mean_of(mean.subject);
      mean.is_picked = options_.selection.picks(mean.subject);
      if (!mean.subject.metric.usual.is_detail) result.series.push_back(std::move(mean));
    }
    std::set<std::string> metrics;
    std::erase_if(result.series, [&](const Series& mean) {
      return !metrics.insert(mean.subject.metric.name).second;
    });
    return result;
  }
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

  result.series = geometric_means(lineage(), parts, policy_, has_base_);
  for (Series& mean : result.series) {
    mean.is_overtime = as_built_.is_overtime;
    mean.is_picked = options_.selection.picks(mean.subject);
    if (failed > 0)
      mean.notes.push_back("The mean leaves out " + count_of(failed, "file") +
                           " that a side could not run.");
  }
  add_relinked(result.series);
  return result;
}

}  // namespace perfgate::schedule
