#include "workload/harness/shared_launches.hpp"

#include <algorithm>

namespace perfgate::workload {

Sharing SharedLaunches::sharing() const {
  if (seat_ == nullptr || seat_->has_left || (group_->failure && !has_shared_))
    return Sharing::none;
  return seat_->file.empty() ? Sharing::after_the_first_pair : Sharing::every_pair;
}

void SharedLaunches::stop_sharing() {
  if (seat_ != nullptr) seat_->has_left = true;
}

void SharedLaunches::want_more_pairs(bool are_wanted) {
  if (seat_ != nullptr) seat_->is_wanted = are_wanted;
}

bool SharedLaunches::has_a_pair_waiting() const {
  return sharing() != Sharing::none &&
         group_->has_a_pair_for(
             *seat_, has_begun_ ? CaseGroup::Kind::in_any_way : CaseGroup::Kind::watched);
}

std::optional<std::string> SharedLaunches::obstacle_to_turns() const {
  return obstacle_to_turns_ || sharing() == Sharing::none ? obstacle_to_turns_
                                                          : group_->obstacle_to_turns;
}

void SharedLaunches::forgo_turns(const std::string& reason) {
  obstacle_to_turns_ = reason;
  if (sharing() != Sharing::none) group_->obstacle_to_turns = reason;
}

std::optional<Sides<Run>> SharedLaunches::next_pair(Order order, CaseGroup::Kind kind,
                                                    const Hands& hands) {
  const Sharing least =
      kind == CaseGroup::Kind::watched ? Sharing::every_pair : Sharing::after_the_first_pair;
  auto runs =
      sharing() >= least && !is_apart_ ? next_of_the_group(order, kind, hands) : std::nullopt;
  if (!runs) {
    last_company_.clear();
    share_.order.reset();
  }
  return runs;
}

std::optional<Sides<Run>> SharedLaunches::next_of_the_group(Order order, CaseGroup::Kind kind,
                                                            const Hands& hands) {
  const CaseGroup::Pair* pair = group_->read_next(*seat_, kind);
  if (pair == nullptr) {
    if (group_->failure) return std::nullopt;
    CaseGroup::Pair made = launch(order, kind, hands);
    if (made.runs.base.fault || made.runs.head.fault)
      return after_a_failure(std::move(made), hands);
    share_.seconds -= made.seconds;
    group_->keep(std::move(made));
    pair = group_->read_next(*seat_, kind);
  }
  has_shared_ = true;
  share_ = {share_.seconds + pair->seconds_of_each(), pair->order};
  last_company_ = {pair->names.begin(), pair->names.end()};
  Sides<Run> runs = pair->runs;
  for (const Side side : both_sides) {
    if (!hands.claim(side, runs[side].figures.results)) return std::nullopt;
  }
  return runs;
}

CaseGroup::Pair SharedLaunches::launch(Order order, CaseGroup::Kind kind,
                                       const Hands& hands) const {
  CaseGroup::Pair pair{.order = order, .is_watched = kind == CaseGroup::Kind::watched};
  std::map<std::string, std::uint64_t> iterations;
  double usual_seconds = 0;
  for (const CaseGroup::Seat* const seat : group_->company_of(*seat_, kind)) {
    pair.names.push_back(seat->name);
    iterations[seat->name] = seat->iterations;
    usual_seconds += seat->first_seconds;
  }
  const os::Timer timer(host_);
  pair.runs = hands.launch(pair.names, iterations, usual_seconds);
  pair.seconds = timer.seconds();
  return pair;
}

// Cases need not work in this company or this order. But a crash of head alone may never come
// again, and must not be lost.
std::optional<Sides<Run>> SharedLaunches::after_a_failure(CaseGroup::Pair pair,
                                                          const Hands& hands) {
  const std::string launch = "one launch of the test cases " + join(pair.names, ", ");
  group_->failure = "They ran alone after a failure in " + launch + ".";
  auto& [base, head] = pair.runs;
  if (base.fault || !head.fault || !head.crashed) return std::nullopt;
  hands.claim(Side::base, base.figures.results);
  head.fault->problem.cause += ", in " + launch;
  return std::move(pair.runs);
}

void SharedLaunches::note_the_first_pair(double seconds, std::uint64_t iterations,
                                         std::set<Steering> steering, bool works_alone) {
  has_begun_ = true;
  first_company_ = last_company_;
  if (seat_ == nullptr) return;
  seat_->first_seconds = seconds / std::max(static_cast<double>(first_company_.size()), 1.0);
  seat_->iterations = iterations;
  seat_->works_alone = works_alone;
  seat_->steering = std::move(steering);
}

bool SharedLaunches::last_pair_covers_the_first() const {
  return std::ranges::includes(last_company_, first_company_);
}

// A case that had its first pair alone has learnt its choice from launches of the whole group.
bool SharedLaunches::suits_one_core() const {
  return sharing() != Sharing::every_pair || is_apart_ ||
         std::ranges::all_of(group_->company_of(*seat_, CaseGroup::Kind::one_after_the_other),
                             &CaseGroup::Seat::works_alone);
}

Remarks SharedLaunches::remarks(const std::string& benchmark) const {
  if (seat_ == nullptr || seat_->has_left) return {};
  if (group_->failure) return {.notices = {benchmark + ": " + *group_->failure}};
  if (!has_shared_) return {};
  const std::string notice =
      benchmark + ": Its benchmarks shared their launches. Any that looked worse then ran alone.";
  return {.notices = {notice}, .asides = {notice}};
}

}  // namespace perfgate::workload
