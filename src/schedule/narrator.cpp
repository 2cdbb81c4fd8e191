#include "schedule/narrator.hpp"

#include <fmt/format.h>

#include "policy/verdict/judge.hpp"
#include "util/units.hpp"

namespace perfgate::schedule {

std::string Narrator::label_of(const Member& member) const {
  const auto known = numbers_.find(&member);
  return fmt::format("[{}/{}] {}", known == numbers_.end() ? numbers_.size() + 1 : known->second,
                     benchmarks_, printable_line(member.heading().main.benchmark));
}

// Benchmarks that are still to come are taken to be as long as the average so far.
void Narrator::show_status(const Member& member, double share, double budget) {
  constexpr double seconds_between_estimates = 0.5;
  if (!progress_.shows_status()) return;
  const auto [pairs, seconds] = member.spent();
  const double now = clock_.seconds();
  if (estimate_ && estimate_->member != &member) estimate_.reset();
  if (pairs > 0 && (!estimate_ || now >= estimate_->made + seconds_between_estimates)) {
    const double this_one = member.seconds_to_go(share);
    const std::size_t begun = std::min(numbers_.size() + 1, benchmarks_);
    const double average =
        (seconds_of_the_numbered_ + seconds + this_one) / static_cast<double>(begun);
    estimate_ = {
        &member, now,
        now + std::min(this_one + average * static_cast<double>(benchmarks_ - begun), budget)};
  }
  progress_.status(fmt::format("{}: run {}", label_of(member), pairs + 1),
                   estimate_ ? std::optional(estimate_->end - now) : std::nullopt);
}

std::string Narrator::regression_in(const Member& member, double share) const {
  if (!member.finished || member.apparent_loss() <= 1) return "";
  Measurements alone{.benchmarks = {member.measured()}};
  policy::record_stops(alone, policy_, share * static_cast<double>(member.tests()));
  const Report report = policy::judge(alone, policy_);
  const Result* worst = nullptr;
  for (const Result& result : report.results) {
    if (result.verdict != Verdict::regressed || result.outcome != Outcome::fail || !result.change)
      continue;
    if (worst == nullptr || std::abs(*result.change) > std::abs(worst->change.value_or(0)))
      worst = &result;
  }
  if (worst == nullptr) return "";
  const bool is_its_own = worst->benchmark == member.heading().main.benchmark;
  return printable_line(fmt::format("; {}{} regressed, {}", worst->metric,
                                    is_its_own ? "" : " of " + worst->benchmark,
                                    format_change(worst->change.value_or(0))));
}

void Narrator::say_how_it_went(const Member& member, double share) {
  const auto [pairs, seconds] = member.spent();
  if (numbers_.try_emplace(&member, numbers_.size() + 1).second)
    seconds_of_the_numbered_ += seconds;
  if (member.is_unaffected()) return step(label_of(member) + ": unaffected");
  if (!member.is_sound())
    return step(fmt::format("{}: failed in {}", label_of(member), format_duration(seconds)));
  const std::size_t as_built = member.trial()->spent().pairs;
  std::string runs = count_of(as_built, "run") + (has_base_ ? " a side" : "");
  if (pairs > as_built) runs += " and " + count_of(pairs - as_built, "layout");
  step(fmt::format("{}: {} in {}{}", label_of(member), runs, format_duration(seconds),
                   regression_in(member, share)));
}

}  // namespace perfgate::schedule
