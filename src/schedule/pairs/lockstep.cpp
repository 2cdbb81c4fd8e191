#include <fmt/format.h>

#include <algorithm>

#include "policy/evidence/evidence.hpp"
#include "schedule/pairs/lockstep_audit.hpp"
#include "schedule/pairs/round.hpp"

namespace perfgate::schedule {
namespace {

constexpr std::string_view lockstep_name = "lockstep";

// With fewer, the solo pairs that lockstep needs would be most of the runs anyway.
constexpr std::size_t fewest_runs_for_lockstep = 50;

// Lockstep needs about this many pairs of both kinds to reach its first verdict.
constexpr double pairs_for_lockstep = 15;

// A shorter run is hardly two turns, and much of it is the start of a process.
constexpr double shortest_timed_run = 0.01;

template <class Test>
bool any_rule(const Terms& terms, Test test) {
  return std::any_of(terms.all.begin(), terms.all.end(),
                     [&](const RuledSeries& each) { return test(*each.rule); });
}

// What the config and the rules have against it, before anything is measured.
std::optional<std::string> obstacle_in(const workload::Outline& outline, const Terms& terms,
                                       bool has_a_cpu_clock, bool insisted) {
  using policy::Rule;
  if (any_rule(terms, [](const Rule& r) {
        return r.schedule != policy::any_schedule && r.schedule != lockstep_name;
      }))
    return "the policy says so";
  if (outline.needs_whole_allocation) return "each side needs the whole allocation";
  if (outline.has_a_service) return "its service and its load need cores of their own";
  if (!has_a_cpu_clock) return "it reports its own figures, which sharing a core would distort";
  if (!outline.is_on.base) return "there is one side";
  if (any_rule(terms, [](const Rule& r) { return r.method != policy::Method::paired; }))
    return "lockstep needs the paired method";
  if (insisted) return std::nullopt;
  if (any_rule(terms,
               [](const Rule& r) { return r.max_runs < fewest_runs_for_lockstep || r.runs; }))
    return "the number of runs is fixed or small";
  if (any_rule(terms, [](const Rule& r) { return r.finds_warm_up; }))
    return "the end of its warm-up has to be found";
  if (outline.prepares_each_launch)
    return "its 'prepare' may set up something that both sides share";
  return std::nullopt;
}

// Both sides at once on one core, for as long as the audit allows.
class Lockstep final : public Schedule {
 public:
  explicit Lockstep(Bench& bench) : bench_(bench) {
    if (bench.asked_for != lockstep_name || !bench.workload.outline().has_a_cpu_clock) return;
    bench.workload.stop_sharing();
    bench.workload.forgo_turns("");
  }

  [[nodiscard]] bool takes_next_pair(bool evidence_wanted) const override {
    return audit_ && (evidence_wanted || audit_->is_too_close()) && !audit_->solo_is_due();
  }

  std::vector<Pair> next(const Terms& terms) override {
    const std::size_t had = audit_->lockstep_pairs().size();
    std::vector<workload::Order> orders(std::min(audit_->lanes(), room_in_a_round(terms, had)));
    std::vector<Pair> pairs(orders.size());
    for (std::size_t lane = 0; lane < orders.size(); ++lane)
      pairs[lane].order = orders[lane] = bench_.accidents.next(0);
    most_at_once_ = std::max(had == 0 ? 0 : most_at_once_, orders.size());

    const Round round = run(terms, orders);
    if (!round.mishaps.base && !round.mishaps.head) {
      if (round.head_waited) audit_->rule_out("head sometimes waits");
      audit_->add_round(round.costs);
      last_cores_ = round.cores;
      return pairs;
    }
    audit_->rule_out("it fails when two copies run at once");
    note_ = look_into_failure(round, orders, terms);
    return pairs;
  }

  void observe(const Pair& solo, const Terms& terms) override {
    longest_solo_pair_ = std::max(longest_solo_pair_, solo.seconds);
    // A harness's metrics, and so its rules, are not known until its first pair has been read.
    if (++solo_pairs_ == 1 || (solo_pairs_ == 2 && bench_.workload.outline().is_one_case))
      begin_audit(solo, terms);
    if (bench_.workload.fault()) return audit_->rule_out("a side failed");
    // Being watched, the first pair blocks too often to be audited.
    if (solo_pairs_ > std::max<std::size_t>(terms.warm_up, 1) &&
        bench_.workload.can_run(Side::base))
      audit_solo_pair(solo, terms);
  }

  [[nodiscard]] Trust trust() const override {
    if (!audit_ || audit_->doubt())
      return audit_ && audit_->is_refuted() ? Trust::refuted : Trust::none;
    if (audit_->is_confirmed()) return Trust::full;
    return audit_->awaits_solo_pairs() ? Trust::awaits_solo_pairs : Trust::untested;
  }

  [[nodiscard]] Standing standing() const override {
    return {audit_->is_confirmed()
                ? grounds()
                : audit_->doubt().value_or("too few solo runs fitted in to confirm lockstep"),
            is_expected_, !note_ && (!audit_->doubt() || !audit_->lockstep_pairs().empty()), note_};
  }

  [[nodiscard]] std::string announce(const std::string& reason) const override {
    return "In lockstep, as " + reason + ". The times shown are solo times.";
  }

  [[nodiscard]] Sides<std::vector<double>> values_of(const Metric& metric) const override {
    Sides<std::vector<double>> values;
    if (!audit_ || !meter_.gives(metric)) return values;
    for (const Usages& pair : audit_->lockstep_pairs()) {
      for (const Side side : both_sides)
        values[side].push_back(meter_.value_of(metric, pair[side]));
    }
    return values;
  }

 private:
  Round run(const Terms& terms, const std::vector<workload::Order>& orders) {
    return run_round(bench_, terms, meter_,
                     {orders, cores_, 10 * longest_solo_pair_ + 1, audit_->is_hasty()});
  }

  // As look_into.
  std::optional<std::string> look_into_failure(const Round& round,
                                               const std::vector<workload::Order>& orders,
                                               const Terms& terms) {
    auto seen = round.mishaps;
    if (orders.size() > 1 && seen.head && !seen.base) {
      const auto head_fails = [&](const std::vector<workload::Order>& lanes) {
        const auto [base, head] = run(terms, lanes).mishaps;
        if (base) seen.base = base;
        return head.has_value();
      };
      if (auto note = note_on_clashing_lanes(
              *seen.head, [&] { return head_fails(orders); },
              [&] { return head_fails({bench_.accidents.next(0)}); }))
        return note;
    }
    const auto run_again = [&](workload::Order order) {
      return run(terms, std::vector(orders.size(), order)).mishaps;
    };
    return look_into(seen, orders.front(), bench_.workload, {"in lockstep", run_again},
                     terms.time_limit / longest_solo_pair_);
  }

  void begin_audit(const Pair& first, const Terms& terms) {
    const bool insisted =
        any_rule(terms, [](const policy::Rule& r) { return r.schedule == lockstep_name; });
    const workload::Outline& outline = bench_.workload.outline();
    const workload::Findings findings = bench_.workload.findings();
    meter_ = outline.reports_figures ? CostMeter::by_own_clocks(first.runs.head)
                                     : CostMeter::from_outside(findings.iterations.value_or(1));
    auto obstacle = obstacle_in(outline, terms, meter_.read(first.runs.head).has_value(), insisted);
    // Turns are as sharp, and need no audit.
    if (bench_.workload.takes_turns()) obstacle = "";
    if (!obstacle && bench_.workload.sharing() != workload::Sharing::none)
      obstacle = "it shares its launches";
    is_expected_ = !obstacle || insisted;
    is_insisted_ = insisted;
    cores_ = bench_.host.cores();
    LockstepAudit& audit = audit_.emplace(AuditTerms{
        terms.threshold, insisted, bench_.host.free_memory(), lanes_for(bench_, cores_.size())});
    if (obstacle) return audit.rule_out(*obstacle);
    if (cores_.empty()) audit.rule_out("no core can be chosen");

    const double seconds = first.runs.base.usage.wall_seconds + first.runs.head.usage.wall_seconds;
    if (!insisted && seconds * pairs_for_lockstep > terms.time_limit)
      audit.rule_out("the time limit has no room for both kinds of run");
    if (outline.reports_figures && !findings.works_alone)
      audit.rule_out(
          "it may use another thread, a process or a socket, which its own CPU clock would not "
          "count");
    if (findings.writes_a_shared_file)
      audit.rule_out("it writes to a file outside its tree, which two copies would share");
  }

  void audit_solo_pair(const Pair& solo, const Terms& terms) {
    const auto base = meter_.read(solo.runs.base);
    const auto head = meter_.read(solo.runs.head);
    if (!base || !head) return audit_->rule_out("a run gave no CPU time");
    const auto lane = std::ranges::find(last_cores_, solo.core);
    audit_->add_solo({*base, *head}, lane == last_cores_.end() ? 0 : lane - last_cores_.begin());
    if (!is_insisted_ && !bench_.workload.outline().reports_figures &&
        std::max(base->wall_seconds, head->wall_seconds) < shortest_timed_run)
      audit_->rule_out("its runs are too short to take turns");
    for (const auto& [series, rule] : terms.all) {
      const Metric& metric = series->subject.metric;
      if (!meter_.gives(metric) && rule->better && rule->action != Action::ignore &&
          !policy::Evidence(*series, *rule, 1).is_exact())
        audit_->rule_out("only solo runs can give its " + quote(metric.name));
    }
  }

  [[nodiscard]] std::string grounds() const {
    std::string text = "solo runs agree with it, and show no waiting or parallelism";
    if (most_at_once_ > 1) text += fmt::format("; up to {} pairs ran at once", most_at_once_);
    if (audit_->crowding() > 1) {
      text += fmt::format("; the two copies slow each other by {:.0f}%, as by sharing a cache",
                          100 * (audit_->crowding() - 1));
    }
    return text;
  }

  Bench& bench_;
  CostMeter meter_;
  std::optional<LockstepAudit> audit_;  // From the first pair on.
  std::vector<int> cores_;
  std::vector<int> last_cores_;  // Of the last round's lanes.
  bool is_insisted_ = false;
  bool is_expected_ = false;
  std::size_t most_at_once_ = 0;     // Of the pairs that the audit has.
  std::optional<std::string> note_;  // On a failure that was excused.
  std::size_t solo_pairs_ = 0;
  double longest_solo_pair_ = 0;
};

}  // namespace

extern const ScheduleKind lockstep_schedule{
    lockstep_name,
    [](Bench& bench) -> std::unique_ptr<Schedule> { return std::make_unique<Lockstep>(bench); }};

}  // namespace perfgate::schedule
