#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/side.hpp"
#include "os/process/run.hpp"

namespace perfgate::schedule {

using Usages = Sides<os::Usage>;

// Decides whether lockstep tells the truth about one benchmark.
//
// In lockstep both sides run at once on one core, so that they take turns every few milliseconds
// and meet the same machine. Their CPU times then differ far less by chance than solo times do.
// But CPU time on one core is blind to waiting and to parallelism, and the two copies share a
// cache, so solo pairs must keep showing that none of this matters. docs/lockstep.md has the rest.
class LockstepAudit {
 public:
  // With `insisted`, doubts that only make lockstep a poor bargain are ignored.
  LockstepAudit(double threshold, bool insisted, double free_memory);

  void add_solo(const Usages& pair);
  void add_lockstep(const Usages& pair);
  // For good. `reason` completes "Interleaved, as ...".
  void rule_out(std::string reason);

  // Whether it is ruled out because its pairs are known to mislead.
  [[nodiscard]] bool is_refuted() const { return refuted_; }

  // Why lockstep must not be used just now. More solo pairs may clear a doubt.
  [[nodiscard]] const std::optional<std::string>& doubt() const { return doubt_; }
  // Whether solo pairs are enough to exclude a gross disagreement.
  [[nodiscard]] bool is_confirmed() const { return !doubt_ && confirmed_; }
  // Whether more solo pairs are all that it would take to confirm or refute it.
  [[nodiscard]] bool awaits_solo_pairs() const;
  // Whether the next pair should be a solo one, even if lockstep has more to find out.
  [[nodiscard]] bool solo_is_due() const;

  [[nodiscard]] const std::vector<Usages>& lockstep_pairs() const { return lockstep_; }
  [[nodiscard]] double turn_seconds() const { return turn_seconds_; }

 private:
  void review();
  void refute(std::string reason);
  [[nodiscard]] std::optional<std::string> doubt_from_solo_runs() const;
  // Each returns whether it is satisfied, and rules lockstep out if it is sure of the opposite.
  bool check_costs();
  bool check_agreement();

  double threshold_;  // As a log ratio.
  double tolerance_;
  bool insisted_;
  double free_memory_;
  std::vector<Usages> solo_;
  std::vector<Usages> lockstep_;
  Sides<std::vector<double>>
      inflation_;  // Log of lockstep CPU time over that of the next solo run.
  std::size_t since_solo_ = 0;
  double turn_seconds_ = 0;
  bool ruled_out_ = false;
  bool refuted_ = false;
  bool confirmed_ = false;
  std::optional<std::string> doubt_;
};

}  // namespace perfgate::schedule
