#pragma once

#include <algorithm>
#include <map>

#include "policy/evidence/layout.hpp"
#include "schedule/trial.hpp"

namespace perfgate::schedule {

// A benchmark's second trial, with a fresh layout of both sides' programs for each pair. It decides
// the series that are handed to it, unless it has to be given up.
class LayoutTrial {
 public:
  // The case has had its survey. `layouts` must outlive this. `number` is as for a Trial.
  LayoutTrial(const Bench& bench, workload::Layouts& layouts, Way way, std::uint64_t number);

  std::size_t least_pairs = 0;  // For the sake of its corpus.

  [[nodiscard]] bool moves_anything() const { return layouts_.move_anything(); }
  [[nodiscard]] const Trial& trial() const { return trial_; }
  // The series that were handed over.
  [[nodiscard]] const std::vector<RuledSeries>& picked() const { return picked_; }
  // The note for a result that stays as built, once this has been given up.
  [[nodiscard]] const std::optional<std::string>& obstacle() const { return obstacle_; }

  // Until the first layout has run, an empty question takes the series back.
  void ask(const Series& as_built, const std::optional<policy::LayoutQuestion>& question);
  [[nodiscard]] bool decides(const Subject& subject) const;
  // Whether it has been handed a series that can fail the run.
  [[nodiscard]] bool decides_a_gate() const;

  [[nodiscard]] Wants wants(double share) const;
  void run_pair(bool evidence_wanted, const os::Timer& clock);

  // Gives each series that was handed over its relinked one, or the note on why it has none.
  void add_to(std::vector<Series>& as_built) const;

 private:
  using Key = std::pair<Identity, std::string>;

  static Key key_of(const Subject& subject) { return {subject.identity(), subject.metric.name}; }
  void update_rules();
  // How the relinked programs have shown themselves not to be the built ones.
  [[nodiscard]] std::optional<std::string> misbehaviour() const;

  const Bench& bench_;
  workload::Layouts& layouts_;
  workload::Case case_;  // That a relinked program fails is no fault of a side's.
  Trial trial_;
  std::map<Key, policy::Rule> rules_;  // Of the series that were handed over.
  std::map<Key, std::ranges::minmax_result<double>> levels_;  // Base's values as built.
  std::vector<RuledSeries> picked_;
  std::optional<std::string> obstacle_;
};

}  // namespace perfgate::schedule
