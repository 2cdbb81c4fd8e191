#include "workload/readings/series_table.hpp"

#include <fmt/format.h>

#include <set>

#include "stats/descriptive.hpp"
#include "util/text.hpp"

namespace perfgate::workload {

using Lack = formats::Absence::Kind;

Fault failure_in(const formats::Absence& absence, Side side) {
  return {FaultKind::run_failed, side,
          Problem::of(fmt::format("on {}, the harness says that {} failed{}", name_of(side),
                                  quote(absence.identity.name),
                                  absence.message.empty() ? "" : ": " + absence.message),
                      absence.fix.empty() ? "run it there, and repair it" : absence.fix)};
}

Series& SeriesTable::at(const Identity& identity, const Metric& metric) {
  const auto [place, is_new] = index_.try_emplace({identity, metric.name}, series_.size());
  if (is_new)
    series_.push_back(
        {.subject = {identity.name, group_, metric, origin_, identity.context, table_}});
  return series_[place->second];
}

Series* SeriesTable::agreeing_series(Side side, const Reading& reading) {
  Series& series = at(reading.identity, reading.metric);
  pairing_.note(side, reading);
  Metric& known = series.subject.metric;
  const Metric& given = reading.metric;
  const auto describe = [](const Metric& metric) {
    return quote(metric.unit) +
           (metric.better ? " (" + name_of(*metric.better) + " is better)" : "");
  };
  if (known.unit == given.unit &&
      (!known.better || !given.better || known.better == given.better)) {
    if (given.better) known.better = given.better;
    if (!reading.note.empty()) add_once(series.notes, reading.note);
    return &series;
  }
  // Always head's fault: excusing a broken base must not excuse a change of meaning.
  series.fault = {FaultKind::unmeasurable,
                  Side::head,
                  {fmt::format("{} reports {} of {} in {}, and an earlier result is in {}",
                               name_of(side), quote(given.name), quote(reading.identity.name),
                               describe(given), describe(known)),
                   "report it in one kind of unit, or give the new quantity a new name"}};
  return nullptr;
}

void SeriesTable::add_run(Side side, const Reading& reading) {
  if (reading.may_mix_loads && reading.values.size() > 1) {
    for (std::size_t i = 0; i < reading.values.size(); ++i) {
      Reading one = reading;
      one.values = {reading.values[i]};
      if (i > 0) one.identity.context += fmt::format(" report {}", i + 1);
      add_run(side, one);
    }
    return;
  }
  Series* const series = agreeing_series(side, reading);
  if (series == nullptr) return;
  // The warm-up is inside each run, so no whole run is one.
  series->subject.metric.usual.drop_first = 0;
  const std::size_t warm_up = std::min(reading.metric.usual.drop_first, reading.values.size() - 1);
  series->values[side].push_back(stats::median(stats::Values(reading.values).subspan(warm_up)));
}

void SeriesTable::add_repetitions(Side side, const Reading& reading) {
  if (Series* const series = agreeing_series(side, reading)) {
    auto& values = series->values[side];
    values.insert(values.end(), reading.values.begin(), reading.values.end());
  }
}

void SeriesTable::drop_pair(std::size_t place) {
  for (Series& series : series_) {
    for (const Side side : both_sides) {
      std::vector<double>& values = series.values[side];
      if (place < values.size()) values.erase(values.begin() + static_cast<std::ptrdiff_t>(place));
    }
  }
}

void SeriesTable::blame(Series& series, const Fault& fault) {
  if (!series.fault || (series.fault->side == Side::base && fault.side == Side::head))
    series.fault = fault;
}

void SeriesTable::add_absence(Side side, const formats::Absence& absence) {
  const auto& [kind, identity, metric, message, fix, ordinal] = absence;
  pairing_.note(side, absence);
  if (kind == Lack::ignored || kind == Lack::skipped) skipped_[side].emplace(identity, message);
  if (kind == Lack::ignored) return;
  Series& series = at(identity, metric);
  if (kind == Lack::not_finite) not_finite_[side].emplace(Key{identity, metric.name}, message);
  if (kind != Lack::failed) return;
  failed_[side].emplace(identity, metric.name);
  blame(series, failure_in(absence, side));
}

void SeriesTable::check_for_gaps(Side side, std::size_t runs) {
  for (Series& series : series_) {
    const std::size_t count = series.values[side].size();
    if (count == 0 || count == runs) continue;
    const Subject& subject = series.subject;
    const Key key{subject.identity(), subject.metric.name};
    const policy::Rule rule = policy_.rule_for(subject);
    if (rule.action != Action::fail || (!rule.better && not_finite_[side].contains(key))) {
      broken_off_.emplace(key, fmt::format("Only some of {}'s runs give it, so it is not compared.",
                                           name_of(side)));
      series.values = {};
      continue;
    }
    blame(series,
          {FaultKind::unreadable,
           side,
           {fmt::format("on {}, {} of {} is in some runs' results and not in others", name_of(side),
                        quote(subject.metric.name), quote(subject.benchmark)),
            "have every run report the same names"}});
  }
}

void SeriesTable::explain_absences(Series& series) const {
  const Metric& metric = series.subject.metric;
  const Key key{series.subject.identity(), metric.name};
  if (const auto broken = broken_off_.find(key); broken != broken_off_.end()) {
    series.values = {};
    series.skipped = true;
    return series.notes.push_back(broken->second);
  }
  for (const Side side : both_sides) {
    const bool lacks_values = series.values[side].empty();
    if (const auto skip = skipped_[side].find(key.first);
        skip != skipped_[side].end() && lacks_values) {
      series.skipped = true;
      series.notes.push_back(fmt::format("It was skipped on {}{}.", name_of(side),
                                         skip->second.empty() ? "" : ": " + skip->second));
    }
    const auto not_finite = not_finite_[side].find(key);
    if (not_finite == not_finite_[side].end()) continue;
    const std::string& value = not_finite->second;
    series.notes.push_back(lacks_values ? fmt::format("On {} it is {}.", name_of(side), value)
                                        : fmt::format("Values that are {} on {} were left out.",
                                                      value, name_of(side)));
    series.skipped = series.skipped || lacks_values;
    const policy::Rule rule = policy_.rule_for(series.subject);
    if (lacks_values && side == Side::head && !series.values.base.empty() && rule.better &&
        rule.action == Action::fail) {
      blame(series, {FaultKind::unmeasurable,
                     side,
                     {fmt::format("on head, {} of {} is {}", quote(metric.name),
                                  quote(key.first.name), value),
                      "have the benchmark report a number"}});
    }
  }
}

std::vector<Series> SeriesTable::finished() && {
  std::erase_if(series_, [&](const Series& series) {
    return std::ranges::any_of(both_sides, [&](Side side) {
      const auto failure = failed_[side].find(series.subject.identity());
      return failure != failed_[side].end() && failure->second != series.subject.metric.name;
    });
  });
  for (Series& series : series_) explain_absences(series);
  pairing_.review(series_);
  return std::move(series_);
}

std::string SeriesTable::notice() const {
  constexpr std::size_t most_named = 5;
  std::set<Identity> never_ran;
  for (const Side side : both_sides) {
    for (const auto& [identity, message] : skipped_[side]) never_ran.insert(identity);
  }
  for (const Series& series : series_) never_ran.erase(series.subject.identity());
  std::set<std::string> names;
  for (const Identity& identity : never_ran) names.insert(identity.name);
  if (names.empty()) return "";
  return fmt::format("The harness skipped {} or benchmark{}: {}.", count_of(names.size(), "test"),
                     names.size() == 1 ? "" : "s", first_few(quote_each(names), most_named));
}

}  // namespace perfgate::workload
