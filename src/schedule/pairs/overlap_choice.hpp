#pragma once

#include "schedule/audits/cost_meter.hpp"
#include "schedule/audits/lockstep.hpp"
#include "schedule/pairs/core_choice.hpp"
#include "schedule/pairs/request.hpp"

namespace perfgate::schedule {

// How the two sides of a trial's pairs overlap, and how far such pairs are believed. It settles on
// slices, on lockstep or on neither once it has seen a solo pair.
class OverlapChoice {
 public:
  // Why it ran as it did.
  struct Account {
    std::string reason;            // Completes ", as ...".
    bool is_worth_saying = false;  // The reader may have expected otherwise.
    bool can_share_a_core = false;
  };

  // `case_seconds` is about what the case adds to a launch, and `jobs` is as in Options.
  OverlapChoice(const workload::Workload& workload, const os::Host& host, Way way,
                double case_seconds, std::optional<std::size_t> jobs)
      : workload_(workload), host_(host), way_(way), case_seconds_(case_seconds), jobs_(jobs) {}

  // Slices that an earlier trial gave up stay given up.
  void follow(const OverlapChoice& earlier) { against_slices_ = earlier.against_slices_; }
  // Without `evidence_wanted`, only solo runs are lacking.
  [[nodiscard]] Request next(const Terms& terms, bool evidence_wanted) const;
  [[nodiscard]] bool has_begun() const { return has_begun_; }

  // A pair that did not overlap. A warm-up may be watched or cold, and is not audited.
  void add_solo(const Pair& pair, const Terms& terms, bool has_both_sides, bool is_a_warm_up);
  // False if the pair must not count.
  bool add_sliced(const Pair& pair);
  // In lockstep, at once.
  void add_round(std::span<const Pair> pairs);
  // For good. `reason` is a clause.
  void rule_out(const std::string& reason);
  // For good, and without a word.
  void forgo_lockstep() { is_lockstep_forgone_ = true; }

  // Null unless its pairs may count, now or after more solo pairs.
  [[nodiscard]] const Lockstep* lockstep() const {
    return lockstep_ && !lockstep_->is_refuted() && !is_lockstep_forgone_ ? &*lockstep_ : nullptr;
  }
  // What those say of a metric, if they can give it.
  [[nodiscard]] Sides<std::vector<double>> values_of(const Metric& metric) const;
  [[nodiscard]] bool are_slices_refuted() const { return are_slices_refuted_; }
  [[nodiscard]] bool are_slices_in_doubt() const {
    return slices_ && slices_->standing() == Audit::Standing::open;
  }
  [[nodiscard]] Account account() const;

 private:
  void begin(const Pair& first, const Terms& terms, bool has_both_sides);
  void audit_lockstep(const Pair& solo, const Terms& terms);
  void review_slices();

  const workload::Workload& workload_;
  const os::Host& host_;
  Way way_;
  double case_seconds_;
  std::optional<std::size_t> jobs_;
  bool has_begun_ = false;
  bool is_insisted_ = false;
  bool is_expected_ = false;
  bool has_clashed_ = false;
  bool works_alone_ = false;  // As in Findings.
  double longest_launches_ = 0;
  CoreChoice core_choice_;

  std::optional<Lockstep> lockstep_;
  bool is_lockstep_forgone_ = false;
  CostMeter meter_;
  std::size_t most_at_once_ = 0;  // Of its pairs.

  std::optional<Audit> slices_;  // While they may be used.
  std::string against_slices_;
  bool are_slices_refuted_ = false;
  std::size_t good_slices_ = 0;  // Pairs, like the next.
  std::size_t flawed_slices_ = 0;
};

}  // namespace perfgate::schedule
