#pragma once

#include <span>

#include "schedule/pairs/solo_signs.hpp"

namespace perfgate::schedule {

struct AuditTerms {
  double threshold = 0;
  bool insisted = false;  // Doubts that only make lockstep a poor bargain are ignored.
  double free_memory = 0;
  std::size_t lanes = 1;  // The most pairs that may run at once, each on a core of its own.
};

// Decides whether lockstep tells the truth about one benchmark, by one principle: solo pairs are
// the truth, and lockstep may only sharpen what they say. They must pin all that it cannot see to
// within `solo_resolution`, and what they do find must not be able to change its verdict.
//
// It cannot see time off the core, nor how much the copies crowd each other. Whatever else it
// misses shows as a gap between its change and theirs. docs/lockstep.md has the rest.
class LockstepAudit {
 public:
  explicit LockstepAudit(const AuditTerms& terms);

  // Cores differ in speed, so it is compared with this lane of the last round, if there was one.
  void add_solo(const Usages& pair, std::size_t lane = 0);
  // Pairs that ran at once.
  void add_round(std::span<const Usages> pairs);
  // For good. `reason` completes "Interleaved, as ...".
  void rule_out(std::string reason);

  // Whether it is ruled out because its pairs are known to mislead.
  [[nodiscard]] bool is_refuted() const { return refuted_; }

  // Why lockstep must not be used just now. More solo pairs may clear a doubt.
  [[nodiscard]] const std::optional<std::string>& doubt() const { return doubt_; }
  [[nodiscard]] bool is_confirmed() const { return !doubt_ && confirmed_; }
  // Whether it has lockstep pairs enough to be confirmed or refuted by solo pairs.
  [[nodiscard]] bool awaits_solo_pairs() const;
  // Whether the next pair should be a solo one, even if lockstep has more to find out.
  [[nodiscard]] bool solo_is_due() const;
  // Whether crowding leaves its change too near the threshold, which more of its pairs may mend.
  [[nodiscard]] bool is_too_close() const { return is_too_close_; }

  [[nodiscard]] const std::vector<Usages>& lockstep_pairs() const { return lockstep_; }
  // Lockstep takes short turns and several lanes, until crowding is in the way of
  // a verdict.
  [[nodiscard]] bool is_hasty() const { return is_hasty_; }
  [[nodiscard]] std::size_t lanes() const { return is_hasty_ ? lanes_ : 1; }
  // How many times as much a side costs in lockstep as solo; 1 if solo pairs cannot resolve that.
  [[nodiscard]] double crowding() const { return crowding_; }

 private:
  void review();
  void refute(std::string reason);
  // Crowding adds to the time of both sides, and spares neither the misses that head alone would
  // have. So it can shrink a loss twice over.
  [[nodiscard]] double shrinkage() const { return crowding_ * crowding_; }
  [[nodiscard]] std::optional<std::string> doubt_from_solo_runs() const;
  // Each returns whether it is satisfied, and acts if it is sure of the opposite.
  bool check_crowding();
  bool check_agreement();
  [[nodiscard]] bool is_crowding_in_the_way() const;

  AuditTerms terms_;
  double tolerance_;  // Of an error in the change.
  std::size_t lanes_;
  std::vector<Usages> solo_;
  std::vector<Usages> lockstep_;
  Sides<std::vector<double>> inflation_;  // Log of CPU time in lockstep over the next solo run's.
  double crowding_ = 1;
  std::size_t last_round_ = 0;  // Where it starts in `lockstep_`.
  std::size_t rounds_since_solo_ = 0;
  bool is_hasty_ = true;
  bool ruled_out_ = false;
  bool refuted_ = false;
  bool confirmed_ = false;
  bool is_too_close_ = false;
  std::optional<std::string> doubt_;
};

}  // namespace perfgate::schedule
