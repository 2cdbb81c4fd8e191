#pragma once

#include "workload/harness/discovery.hpp"
#include "workload/program/program_workload.hpp"

namespace perfgate::workload {

// One program of a harness, whose launches run the cases that they are asked for.
class HarnessWorkload final : public ProgramWorkload {
 public:
  // `task` is that of the benchmark, which may have several programs.
  HarnessWorkload(const Task& task, std::unique_ptr<HarnessProgram> program);

  // Runs `setup` and the survey. Returns what that found, in which the n-th is case n.
  const std::vector<Found>& discover();

  [[nodiscard]] const HarnessProgram& program() const { return *program_; }
  // Those that are no one case's.
  [[nodiscard]] const Faults& faults() const { return whole_.faults; }

  double get_ready(Order /*order*/) override { return 0; }
  Sides<Run> survey(const PairSpec& spec) override;
  // It measures afresh in every launch.
  void review_second_pair(Order /*order*/, const Sides<Run>& /*runs*/) override {}
  bool proves_unaffected(CaseId id) override;
  Recording profile(CaseId id, const Conduct& conduct) override;

 private:
  os::Launch launch(Side side, const PairSpec& spec) override;
  std::vector<Run> read(Side side, const PairSpec& spec, os::Finished finished) override;
  Sides<Run> run_watched(const PairSpec& spec) override;

  void list();
  void survey_all(const Sides<Run>& glances);
  void add_case(const Found& found);
  [[nodiscard]] Request request_for(Side side, const PairSpec& spec) const;
  void aim(Side side, const Request& request);
  Run adopt(CaseRun own, CaseId id) const;
  void spare_what_is_unaffected();
  [[nodiscard]] bool survey_bears_out(const CaseRun& apart, CaseId id) const;

  std::unique_ptr<HarnessProgram> program_;
  Discovery discovery_;
  PairSpec of_discovery_;                     // For its launches, which name no case.
  Sides<Request> requests_;                   // Of the launches that are under way.
  Sides<std::map<std::string, CaseId>> ids_;  // By the names that each side's harness takes.
  double glance_seconds_ = 0;
  bool is_unaffected_ = false;
  std::optional<std::set<CaseId>> spared_;
};

}  // namespace perfgate::workload
