#include "schedule/pairs/overlap_choice.hpp"

#include <fmt/format.h>

#include <limits>

#include "policy/evidence/evidence.hpp"
#include "policy/evidence/looks.hpp"
#include "stats/descriptive.hpp"

namespace perfgate::schedule {
namespace {

// With fewer, the solo pairs that lockstep needs would be most of the runs anyway.
constexpr std::size_t fewest_runs_for_lockstep = 50;
// Lockstep needs about this many pairs of both kinds to reach its first verdict.
constexpr double pairs_for_lockstep = 15;
// Seconds. A shorter run is hardly two turns, and much of it is the start of a process.
constexpr double shortest_timed_run = 0.01;
// Seconds. A longer run gains more from being free to leave a busy core.
constexpr double longest_on_one_core = 1;
// Solo pairs have the machine to themselves, so more lanes than this gain little.
constexpr std::size_t most_lanes_unasked = 4;
// A round's pairs share one copy of the program, so no verdict may rest on fewer rounds.
constexpr std::size_t fewest_rounds_for_a_look = 4;
// Of a slice's length. More could slow the other side's slice, or is work put off until then.
constexpr double most_background = 0.5;
// Seconds. Lockstep is sharper than longer turns.
constexpr double longest_sharp_turn = 0.02;
// A JIT compiler spoils a pair now and then.
constexpr std::size_t fewest_flaws_to_give_up = 3;

constexpr const char* shares_a_file =
    "it writes to a file outside its tree, which two copies would share";

// What the config has against any overlap.
std::optional<std::string> obstacle_in(const workload::Traits& traits, Way way,
                                       const Terms& terms) {
  if (terms.ask_for(policy::Schedule::interleaved) || (way.is_whole && traits.is_interleaved))
    return "the policy says so";
  if (traits.needs_whole_allocation) return "each side needs the whole allocation";
  if (traits.has_a_service) return "its service and its load need cores of their own";
  return std::nullopt;
}

std::optional<std::string> obstacle_to_lockstep(const workload::Traits& traits,
                                                const Terms& terms) {
  using policy::Rule;
  const auto any_rule = [&](auto test) {
    return std::ranges::any_of(terms.all,
                               [&](const RuledSeries& each) { return test(*each.rule); });
  };
  if (any_rule([](const Rule& r) { return r.method != policy::Method::paired; }))
    return "lockstep needs the paired method";
  if (terms.ask_for(policy::Schedule::lockstep)) return std::nullopt;
  if (any_rule([](const Rule& r) { return r.max_runs < fewest_runs_for_lockstep || r.runs; }))
    return "the number of runs is fixed or small";
  if (any_rule([](const Rule& r) { return r.finds_warm_up; }))
    return "the end of its warm-up has to be found";
  if (traits.prepares_each_launch)
    return "its 'prepare' may set up something that both sides share";
  return std::nullopt;
}

// The most pairs that the next round may have, after `had` of them.
std::size_t room_in_a_round(const Terms& terms, std::size_t had) {
  std::size_t room = std::numeric_limits<std::size_t>::max();
  for (const auto& [series, rule] : terms.all) {
    const std::size_t look = policy::next_look(*rule, rule->drop_first + had) - rule->drop_first;
    if (look > had) room = std::min({room, look - had, look / fewest_rounds_for_a_look});
  }
  return std::max<std::size_t>(room, 1);
}

// A wait that strikes only some runs may miss every solo pair, and CPU time would not show it. A
// timed part may also lag by the luck of the turns, but then the whole launch does not.
bool shows_head_waiting(const Usages& cost, const Usages& whole) {
  constexpr double a_few_turns = 0.004;
  const auto lag = [](const Usages& pair) {
    return pair.head.wall_seconds - pair.base.wall_seconds -
           std::max(pair.head.cpu_seconds - pair.base.cpu_seconds, 0.0);
  };
  return cost.head.blocks > cost.base.blocks && lag(cost) > cost.base.cpu_seconds / 2 &&
         lag(whole) > a_few_turns;
}

std::optional<Times> first_times_of(const Pair& pair) {
  const auto& base = pair.runs.base.figures.results.readings;
  const auto& head = pair.runs.head.figures.results.readings;
  if (base.empty() || head.empty()) return std::nullopt;
  return Times{stats::median(base.front().values), stats::median(head.front().values)};
}

}  // namespace

void OverlapChoice::begin(const Pair& first, const Terms& terms, bool has_both_sides) {
  has_begun_ = true;
  const workload::Traits& traits = workload_.traits();
  const workload::Findings findings = workload_.findings();
  const auto& [base, head] = first.runs;
  is_insisted_ = terms.ask_for(policy::Schedule::lockstep);
  works_alone_ =
      findings.works_alone || (traits.is_harness && base.file_use && head.file_use &&
                               !base.file_use->had_company && !head.file_use->had_company);
  auto obstacle = obstacle_in(traits, way_, terms);
  const bool has_long_turns =
      traits.has_whole_turns && works_alone_ && case_seconds_ > longest_sharp_turn;

  if (!obstacle && has_both_sides && traits.takes_turns && !traits.prepares_each_launch &&
      !(traits.has_a_cpu_clock && (is_insisted_ || has_long_turns))) {
    if (against_slices_.empty())
      slices_.emplace(AuditTerms{terms.threshold, 1 / 1.5, 2, false, true});
    if (findings.writes_a_shared_file) rule_out(shares_a_file);
    if (workload::pairs_that_fit({base.usage.peak_bytes, head.usage.peak_bytes},
                                 host_.free_memory()) < 1)
      rule_out("two copies would take too much memory");
    return;
  }

  meter_ = traits.reports_figures ? CostMeter::by_own_clocks(head)
                                  : CostMeter::from_outside(findings.iterations.value_or(1));
  if (!obstacle && !meter_.read(head))
    obstacle = "it reports its own figures, which sharing a core would distort";
  if (!obstacle && !has_both_sides) obstacle = "there is one side";
  if (!obstacle) obstacle = obstacle_to_lockstep(traits, terms);
  is_expected_ = !obstacle || is_insisted_;

  const std::size_t cores = host_.cores().size();
  const double lanes = std::min(
      static_cast<double>(std::min(jobs_.value_or(most_lanes_unasked), cores)), host_.core_quota());
  const bool has_lanes = findings.leaves_files_alone && !traits.prepares_each_launch && lanes > 1;
  Lockstep& lockstep =
      lockstep_.emplace(LockstepTerms{terms.threshold, is_insisted_, host_.free_memory(),
                                      has_lanes ? static_cast<std::size_t>(lanes) : 1});
  if (obstacle) return lockstep.rule_out(*obstacle);
  if (cores == 0) lockstep.rule_out("no core can be chosen");
  const double seconds = std::min(base.usage.wall_seconds + head.usage.wall_seconds, first.seconds);
  if (!is_insisted_ && seconds * pairs_for_lockstep > terms.time_limit)
    lockstep.rule_out("the time limit has no room for both kinds of run");
  if (traits.reports_figures && !works_alone_)
    lockstep.rule_out(
        "it may use another thread, a process or a socket, which its own CPU clock would not "
        "count");
  if (findings.writes_a_shared_file) lockstep.rule_out(shares_a_file);
}

Request OverlapChoice::next(const Terms& terms, bool evidence_wanted) const {
  Request request{.kind = {way_},
                  .holds_to_one_core = core_choice_.holds_to_one(),
                  .usual_seconds = longest_launches_};
  if (slices_ && !slices_->wants_a_plain_pair(!evidence_wanted))
    request.kind.overlap = Overlap::slices;
  if (const Lockstep* const own = lockstep();
      own != nullptr && (evidence_wanted || own->audit().is_too_close()) && !own->solo_is_due()) {
    request.kind.overlap = Overlap::one_core;
    request.kind.is_hasty = own->is_hasty();
    request.lanes = std::min(own->lanes(), room_in_a_round(terms, own->pairs().size()));
  }
  return request;
}

void OverlapChoice::add_solo(const Pair& pair, const Terms& terms, bool has_both_sides,
                             bool is_a_warm_up) {
  const auto& [base, head] = pair.runs;
  longest_launches_ = std::max(longest_launches_, pair.launch_seconds);
  const bool is_first = !has_begun_;
  if (is_first) begin(pair, terms, has_both_sides);
  if (!has_both_sides) {
    slices_.reset();
    if (lockstep_) lockstep_->rule_out("a side failed");
  }
  const workload::Traits& traits = workload_.traits();
  if (!head.file_use && (!is_first || traits.is_harness) &&
      (traits.is_brief || head.usage.wall_seconds < longest_on_one_core))
    core_choice_.learn_from({base.usage, head.usage});
  if (const auto times = first_times_of(pair); times && slices_) slices_->add_plain(*times);
  review_slices();
  if (lockstep_ && has_both_sides && !is_a_warm_up) audit_lockstep(pair, terms);
}

void OverlapChoice::audit_lockstep(const Pair& solo, const Terms& terms) {
  if (!lockstep_) return;
  const auto base = meter_.read(solo.runs.base);
  const auto head = meter_.read(solo.runs.head);
  if (!base || !head) return lockstep_->rule_out("a run gave no CPU time");
  lockstep_->add_solo({*base, *head});
  if (!is_insisted_ && !workload_.traits().reports_figures &&
      std::max(base->wall_seconds, head->wall_seconds) < shortest_timed_run)
    lockstep_->rule_out("its runs are too short to take turns");
  for (const auto& [series, rule] : terms.all) {
    const Metric& metric = series->subject.metric;
    if (!meter_.gives(metric) && rule->better && rule->action != Action::ignore &&
        !policy::Evidence(*series, *rule, 1).is_exact())
      lockstep_->rule_out("only solo runs can give its " + quote(metric.name));
  }
}

void OverlapChoice::add_round(std::span<const Pair> pairs) {
  if (!lockstep_) return;
  most_at_once_ = std::max(lockstep_->pairs().empty() ? 0 : most_at_once_, pairs.size());
  std::vector<Usages> costs;
  for (const Pair& pair : pairs) {
    const auto& [base, head] = pair.runs;
    const Sides<std::optional<os::Usage>> cost{meter_.read(base), meter_.read(head)};
    if (!cost.base || !cost.head) return lockstep_->rule_out("a run gave no CPU time");
    if (shows_head_waiting(costs.emplace_back(Usages{*cost.base, *cost.head}),
                           {base.usage, head.usage}))
      lockstep_->rule_out("head sometimes waits");
  }
  lockstep_->add_round(costs);
}

bool OverlapChoice::add_sliced(const Pair& pair) {
  std::string flaw;
  for (const Side side : both_sides) {
    const os::TurnsTaken& turns = pair.runs[side].turns;
    if (turns.background > most_background)
      flaw = name_of(side) + " goes on working between its turns";
    if (turns.benchmarks == 0) flaw = "its harness does not wait for them";
  }
  if (!flaw.empty()) {
    if (++flawed_slices_ >= std::max(fewest_flaws_to_give_up, good_slices_)) {
      rule_out(flaw);
      are_slices_refuted_ = true;
    }
    return false;
  }
  ++good_slices_;
  if (const auto times = first_times_of(pair); times && slices_) slices_->add_quick({&*times, 1});
  review_slices();
  return true;
}

void OverlapChoice::review_slices() {
  if (!slices_ || slices_->standing() != Audit::Standing::refuted) return;
  rule_out(slices_->flaw() == Audit::Flaw::level ? "it takes quite another time without them"
                                                 : "pairs without them show another change");
  are_slices_refuted_ = true;
}

void OverlapChoice::rule_out(const std::string& reason) {
  has_clashed_ = true;
  if (lockstep_) lockstep_->rule_out(reason);
  if (slices_) against_slices_ = reason;
  slices_.reset();
}

Sides<std::vector<double>> OverlapChoice::values_of(const Metric& metric) const {
  Sides<std::vector<double>> values;
  if (lockstep() == nullptr || !meter_.gives(metric)) return values;
  for (const Usages& pair : lockstep()->pairs()) {
    for (const Side side : both_sides) values[side].push_back(meter_.value_of(metric, pair[side]));
  }
  return values;
}

OverlapChoice::Account OverlapChoice::account() const {
  if (!against_slices_.empty()) return {"the sides cannot take turns: " + against_slices_, true};
  if (good_slices_ > 0)
    return {"the sides can run at once and measure in short turns", true, works_alone_};
  Account account;
  if (lockstep_) {
    account = {lockstep_->doubt().value_or("too few solo runs fitted in to confirm lockstep"),
               is_expected_, !has_clashed_ && (!lockstep_->doubt() || !lockstep_->pairs().empty())};
  }
  if (lockstep() != nullptr && lockstep()->is_confirmed()) {
    account.reason = "solo runs agree with it, and show no waiting or parallelism";
    if (most_at_once_ > 1)
      account.reason += fmt::format("; up to {} pairs ran at once", most_at_once_);
    if (const double crowding = lockstep()->audit().inflation(); crowding > 1) {
      account.reason +=
          fmt::format("; the two copies slow each other by {:.0f}%, as by sharing a cache",
                      100 * (crowding - 1));
    }
  } else if (core_choice_.holds_to_one()) {
    account.reason += account.reason.empty() ? "" : "; ";
    account.reason += "each pair ran on one core, as it waits for no other thread";
  }
  return account;
}

}  // namespace perfgate::schedule
