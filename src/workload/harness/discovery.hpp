// Finds out which cases a harness's program has, and the pace of each.
//
// A glance runs every case for as little as the harness allows, under a watch. The survey then runs
// them as a plain run would, up to the horizon.
#pragma once

#include "workload/harness/case_names.hpp"
#include "workload/harness/pace.hpp"
#include "workload/harness/survey.hpp"

namespace perfgate::workload {

// A case that the survey found, and that is not left out.
struct Found {
  Sides<std::optional<CaseRun>> sides;
  std::vector<Subject> subjects;
  Pace pace;
  std::vector<std::string> notes;
};

class Discovery {
 public:
  // Launches each side that has a request: at once, if both have.
  using Launch = std::function<Sides<Run>(const Sides<const Request*>&)>;

  // All must outlive this. Both sides have been listed.
  Discovery(const Task& task, HarnessProgram& program, const Sides<Runner>& runners, Launch launch);

  // Returns its launches as one. A later glance replaces it.
  Run glance(Side side);
  // After both glances: settles which cases the survey is to run.
  void choose(double start_up_seconds, double glance_seconds, bool will_survey);
  // Of those, as the glances show them.
  [[nodiscard]] const std::vector<Subject>& subjects() const { return subjects_; }
  // What a side's survey runs, if it is one launch.
  [[nodiscard]] Request request(Side side) const;

  // Each fills `found`. The first returns the faults that are no one case's.
  Faults survey(bool sides_run_at_once, bool may_clash);
  // Head's launch of request() stands for both sides. False if it gave other cases than the
  // glances.
  bool take_for_both(Run launch);
  void take_the_glances();

  [[nodiscard]] const Pacer& pacer() const { return *pacer_; }
  // Whether a side's launch of all its chosen cases is the whole program.
  [[nodiscard]] bool runs_all(Side side) const { return runs_all_[side]; }
  // In order, with any that have no benchmark.
  [[nodiscard]] const std::vector<CaseName>& names(Side side) const { return names_[side]; }

  std::vector<Found> found;

 private:
  enum class Flaw { none, skip, failure };

  [[nodiscard]] Survey survey_of(Side side, std::vector<CaseRun>& cases) const;
  [[nodiscard]] bool may_hold_a_pick(const std::string& name, Side side) const;
  [[nodiscard]] bool is_wanted(const PairedCase& each) const;
  [[nodiscard]] bool can_run_at_once(const Request& request) const;
  [[nodiscard]] Flaw flaw_in(Run launch, const Request& request, Side side) const;
  // Empty if the sides must run one after the other.
  [[nodiscard]] std::optional<Sides<Run>> run_at_once(const Sides<Request>& requests,
                                                      bool may_clash) const;
  void find_hidden_cases(Side side);
  Run run_by_kin(Side side, const Request& request, std::vector<CaseRun>& cases) const;
  void finish(Sides<std::vector<CaseRun>> cases, const std::set<std::string>& surveyed_again);

  const Task& task_;
  HarnessProgram& program_;
  const Sides<Runner>& runners_;
  Launch launch_;
  policy::Selection selection_;  // With those that an earlier attempt has measured.
  Sides<std::vector<CaseRun>> glanced_;
  Sides<std::vector<CaseRun>> failed_;  // In a glance.
  Sides<std::vector<CaseName>> names_;
  Sides<bool> runs_all_;
  std::vector<Subject> subjects_;
  std::optional<Pacer> pacer_;
};

}  // namespace perfgate::workload
