#include "workload/readings/pairing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "stats/descriptive.hpp"
#include "util/text.hpp"

namespace perfgate::workload {
namespace {

void leave_uncompared(Series& series, std::string note) {
  series.values = series.sharp = series.unconfirmed = {};
  series.skipped = true;
  series.notes.push_back(std::move(note));
}

// A metric that cannot fail a run should not stop one either.
void refuse(Series& series, Side side, Problem problem) {
  const Metric& metric = series.subject.metric;
  if (series.fault) return;
  if (metric.usual.action != Action::fail)
    return leave_uncompared(series, "It is not compared: " + problem.cause + ".");
  series.fault = {FaultKind::unmeasurable, side, std::move(problem)};
}

}  // namespace

void Pairing::note_namesake(Side side, const Identity& identity, std::size_t ordinal) {
  if (ordinal == 1) return;
  const Identity& first = first_of_[identity] = formats::without_number(identity, ordinal);
  namesakes_[first][side] = std::max(namesakes_[first][side], ordinal);
}

void Pairing::note(Side side, const Reading& reading) {
  note_namesake(side, reading.identity, reading.ordinal);
  if (reading.is_upper_bound) bounded_[side].emplace(reading.identity, reading.metric.name);
  for (const Notation& notation : reading.notations)
    notations_[{reading.identity, reading.metric.name}].insert(notation);
}

void Pairing::note(Side side, const formats::Absence& absence) {
  note_namesake(side, absence.identity, absence.ordinal);
  if (absence.kind != formats::Absence::Kind::ignored) absent_[side].insert(absence.identity);
}

void Pairing::review(std::vector<Series>& all) const {
  if (!namesakes_.empty()) review_namesakes(all);
  for (Series& series : all) {
    if (!bounded_.base.empty() || !bounded_.head.empty()) review_bounds(series);
    if (!notations_.empty()) review_notation(series);
  }
}

// The fault is base's, so that the change which adds or removes one can be accepted.
void Pairing::review_namesakes(std::vector<Series>& all) const {
  auto counts = namesakes_;
  for (const Series& series : all) {
    const Identity identity = series.subject.identity();
    const auto found = counts.find(identity);
    for (const Side side : both_sides) {
      if (found != counts.end() &&
          (!series.values[side].empty() || absent_[side].contains(identity)))
        found->second[side] = std::max<std::size_t>(found->second[side], 1);
    }
  }
  for (Series& series : all) {
    const auto later = first_of_.find(series.subject.identity());
    const auto found =
        counts.find(later == first_of_.end() ? series.subject.identity() : later->second);
    if (found == counts.end() || found->second.base == 0 || found->second.head == 0) continue;
    const auto [base, head] = found->second;
    if (base == head) {
      series.notes.emplace_back(
          "Several benchmarks have this name. They were paired in their order.");
      continue;
    }
    refuse(series, Side::base,
           {fmt::format(
                "{} is the name of {} on base and {} on head, so it is not known which to compare",
                quote(series.subject.benchmark), count_of(base, "benchmark"), head),
            "give each a name of its own; to let this change through, give --accept"});
  }
}

// A bound on base still shows a loss, though not all of it.
void Pairing::review_bounds(Series& series) const {
  const Key key{series.subject.identity(), series.subject.metric.name};
  const auto& [base, head] = series.values;
  if (!bounded_.base.contains(key) && !bounded_.head.contains(key)) return;
  if (!bounded_.head.contains(key) && !base.empty() && !head.empty() &&
      stats::median(head) > stats::median(base)) {
    series.notes.emplace_back(
        "On base an earlier command used this much, so the true change may be larger.");
    return;
  }
  leave_uncompared(
      series,
      "It is not compared: the harness gives the most that any command so far has used, "
      "and an earlier one used more. Give each command a run of its own.");
}

// A guess is safe as long as every value would be wrong by the same factor, or others confirm it.
void Pairing::review_notation(Series& series) const {
  const auto found = notations_.find({series.subject.identity(), series.subject.metric.name});
  if (found == notations_.end()) return;
  const std::set<Notation>& all = found->second;
  const auto guess = std::ranges::find_if(all, &Notation::is_a_guess);
  if (guess == all.end() || all.size() == 1 || all.contains({guess->decimal_mark})) return;
  refuse(series, Side::head,
         {fmt::format("values of {} are written like 9{}900, and its other values do not show that "
                      "this is 9.9 and not 9900",
                      quote(series.subject.benchmark), guess->decimal_mark),
          "write every number as 1234.5, with no thousands separator, and separate with commas"});
}

}  // namespace perfgate::workload
