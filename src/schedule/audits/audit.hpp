#pragma once

#include <span>
#include <vector>

#include "model/side.hpp"
#include "stats/intervals.hpp"

namespace perfgate::schedule {

using Times = Sides<double>;

// The most that plain pairs are asked to resolve, as a share of a run's time. Each halving of it
// would take four times as many of them.
inline constexpr double plain_resolution = 0.12;

struct AuditTerms {
  double threshold = 0;
  // The range of a side's time under the shortcut, as a multiple of its plain time.
  double least_level = 0;
  double most_level = 0;
  // Plain pairs must rule out a gap of `plain_resolution`. If not, as they cost far more than the
  // shortcut's pairs, it is enough that they show none.
  bool needs_proof = false;
  bool is_repeated = false;  // A plain pair is taken now and then, even once it is confirmed.
  // They are long, and so are often disturbed. A gap counts only if their lucky runs show it too.
  bool spares_plain_pairs = false;
  bool is_repeated_in_noise = false;  // Until its plain pairs are enough to show a gap.
};

// Holds the quick pairs that a shortcut gave against plain pairs, which went without it. Plain
// pairs are the truth, and a shortcut may only sharpen what they say.
class Audit {
 public:
  enum class Standing { open, confirmed, refuted };  // The last is for good.
  enum class Flaw { level, change };

  explicit Audit(const AuditTerms& terms);

  void add_plain(Times pair);
  // Pairs that ran at once.
  void add_quick(std::span<const Times> pairs);
  void forget_the_quick();

  [[nodiscard]] Standing standing() const { return standing_; }
  [[nodiscard]] Flaw flaw() const { return flaw_; }  // That refuted it.
  // Whether there are quick pairs enough for plain ones to confirm or refute them.
  [[nodiscard]] bool awaits_plain_pairs() const;
  // A slight gap may close by itself, unless no more quick pairs are to come.
  [[nodiscard]] bool wants_a_plain_pair(bool is_ending) const;
  // Whether it is open, and its plain pairs are far from the quick ones.
  [[nodiscard]] bool has_a_wide_gap() const { return standing_ == Standing::open && is_wide_; }
  // How many times as much a side costs under the shortcut; 1 if plain pairs cannot resolve that.
  [[nodiscard]] double inflation() const { return inflation_; }
  // That adds to the time of both sides, and spares neither the cache misses that head alone would
  // have. So it can shrink a loss twice over.
  [[nodiscard]] double shrinkage() const { return inflation_ * inflation_; }
  // Whether that leaves the change too near the threshold, which more quick pairs may mend.
  [[nodiscard]] bool is_too_close() const { return is_too_close_; }
  // The log of head over base, in the quick pairs.
  [[nodiscard]] const stats::Estimate& change() const { return change_; }

 private:
  void review();
  [[nodiscard]] stats::Estimate level_gap(Side side);
  [[nodiscard]] bool is_proven(const stats::Estimate& plain, const stats::Estimate& gap);
  // Whether the gap may be between the two. Refutes the shortcut if it surely is not.
  bool allows(const stats::Estimate& gap, double low, double high, Flaw flaw);

  AuditTerms terms_;
  std::vector<Times> plain_;
  std::vector<Times> quick_;
  std::vector<std::size_t> quick_before_;  // How many there were, for each plain pair.
  std::size_t rounds_since_plain_ = 0;
  std::size_t plain_in_vain_ = 0;  // Taken while it was open.
  Standing standing_;
  Flaw flaw_ = Flaw::change;
  stats::Estimate change_;
  double inflation_ = 1;
  bool is_gross_ = false;  // Every plain pair is very far from the quick ones.
  bool is_wide_ = false;
  bool is_too_close_ = false;
  bool is_blunt_ = false;  // On so noisy a machine, its plain pairs are too few to show a gap.
};

inline constexpr std::size_t fewest_to_compare = 3;  // Pairs.
// Finite even for a time of zero.
double log_ratio(double value, double to);
// Whether it is not zero, with this two-sided alpha.
bool is_not_zero(const stats::Estimate& estimate, double alpha);
// To believe a shortcut.
inline constexpr double sure_enough = 0.1;

}  // namespace perfgate::schedule
