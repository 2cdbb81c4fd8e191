#include "schedule/pairs/core_choice.hpp"
#include "schedule/pairs/schedule.hpp"
#include "schedule/pairs/turns/turn_taking.hpp"

namespace perfgate::schedule {
namespace {

constexpr std::string_view interleaved_name = "interleaved";

// Seconds. A longer run gains more from being free to leave a busy core.
constexpr double longest_on_one_core = 1;

// One side and then the other, each alone: by whole launches, or by turns within them.
class Interleaved final : public Schedule {
 public:
  explicit Interleaved(Bench& bench) : bench_(bench), turns_(bench) {
    if (bench.asked_for == interleaved_name) bench.workload.forgo_turns("");
  }

  [[nodiscard]] bool takes_next_pair(bool /*evidence_wanted*/) const override { return true; }

  std::vector<Pair> next(const Terms& terms) override {
    workload::Workload& workload = bench_.workload;
    const workload::Order order = bench_.solo_order.next(terms.warm_up);
    bench_.move_files(order, terms);
    bench_.vary();
    if (++pairs_ == 1) {
      std::vector<Pair> first{{order, workload.run_first_pair(order), true}};
      turns_.learn_from_the_first(first.front().runs);
      return first;
    }

    auto in_turns = turns_.run_pair(order, terms);
    const int core = !in_turns && core_choice_.holds_to_one() ? bench_.host.quiet_core() : -1;
    std::vector<Pair> pairs{
        {order,
         in_turns ? std::move(*in_turns) : workload.run_each(order, core, os::Watching::nothing),
         true, core}};
    const Pair& pair = pairs.front();
    if (pairs_ == 2) workload.review_second_pair(order, pair.runs);
    if (workload.outline().is_brief || pair.runs.head.usage.wall_seconds < longest_on_one_core)
      core_choice_.learn_from({pair.runs.base.usage, pair.runs.head.usage});
    return pairs;
  }

  void observe(const Pair& solo, const Terms& /*terms*/) override { turns_.observe(solo.runs); }

  [[nodiscard]] Trust trust() const override { return Trust::full; }
  [[nodiscard]] Standing standing() const override {
    Standing standing = turns_.standing();
    if (standing.reason.empty() && core_choice_.holds_to_one())
      standing.reason = "each pair ran on one core, as it waits for no other thread";
    return standing;
  }
  [[nodiscard]] std::string announce(const std::string& reason) const override {
    return "Interleaved, as " + reason + ".";
  }

 private:
  Bench& bench_;
  TurnTaking turns_;
  CoreChoice core_choice_;
  std::size_t pairs_ = 0;
};

}  // namespace

extern const ScheduleKind interleaved_schedule{
    interleaved_name,
    [](Bench& bench) -> std::unique_ptr<Schedule> { return std::make_unique<Interleaved>(bench); }};

}  // namespace perfgate::schedule
