#pragma once

#include "schedule/audits/audit.hpp"
#include "schedule/audits/solo_signs.hpp"

namespace perfgate::schedule {

struct LockstepTerms {
  double threshold = 0;
  bool insisted = false;  // Doubts that only make lockstep a poor bargain are ignored.
  double free_memory = 0;
  std::size_t lanes = 1;  // The most pairs that may run at once, each on a core of its own.
};

// One case's pairs in lockstep, and whether they may be believed. They cannot see time off the
// core, for which solo runs are searched. Whatever else they miss is for their audit to find.
class Lockstep {
 public:
  explicit Lockstep(const LockstepTerms& terms);

  void add_solo(const Usages& pair);
  // Pairs that ran at once.
  void add_round(std::span<const Usages> pairs);
  // For good. `reason` completes "Interleaved, as ...".
  void rule_out(std::string reason);

  [[nodiscard]] const Audit& audit() const { return audit_; }
  // Whether it is ruled out because its pairs are known to mislead.
  [[nodiscard]] bool is_refuted() const { return refuted_; }
  // Why lockstep must not be used just now. More solo pairs may clear a doubt.
  [[nodiscard]] const std::optional<std::string>& doubt() const { return doubt_; }
  [[nodiscard]] bool is_confirmed() const {
    return !doubt_ && audit_.standing() == Audit::Standing::confirmed;
  }
  [[nodiscard]] bool awaits_solo_pairs() const { return !doubt_ && audit_.awaits_plain_pairs(); }
  // Whether the next pair should be a solo one, even if lockstep has more to find out.
  [[nodiscard]] bool solo_is_due() const;
  [[nodiscard]] const std::vector<Usages>& pairs() const { return lockstep_; }
  // It takes short turns and several lanes, until the copies crowd each other too much for a
  // verdict.
  [[nodiscard]] bool is_hasty() const { return is_hasty_; }
  [[nodiscard]] std::size_t lanes() const { return is_hasty_ ? terms_.lanes : 1; }

 private:
  void review();
  void refute(std::string reason);
  [[nodiscard]] bool is_crowding_in_the_way() const;

  LockstepTerms terms_;
  Audit audit_;
  std::vector<Usages> solo_;
  std::vector<Usages> lockstep_;
  bool is_hasty_ = true;
  bool ruled_out_ = false;
  bool refuted_ = false;
  std::optional<std::string> doubt_;
};

}  // namespace perfgate::schedule
