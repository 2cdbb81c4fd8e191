#pragma once

#include "workload/harness/harness_program.hpp"

namespace perfgate::workload {

// Whether the names fit in one argument, and in a regular expression of any harness.
bool fits_a_launch(const Request& request, const Harness& harness);

// Runs some of one side's cases, in one launch if all goes well. If not, it finds those that fail,
// and the others still get their results.
class Survey {
 public:
  using Launch = std::function<Run(const Request&)>;

  // All must outlive this. What is found goes into `cases`, in place of any of the same name.
  Survey(const HarnessProgram& program, const Runner& runner, Launch launch,
         std::vector<CaseRun>& cases);

  // Each returns whether anything failed.
  bool run(const Request& request);
  bool take(const Request& request, Run launch);

  // All its launches as one, with any fault that is no one case's.
  Run whole;

 private:
  bool run_in_parts(const Request& request, std::size_t size);
  // False if the failure does not come again.
  bool blame_a_case(const Request& request, Run failed);
  void keep(CaseRun found);

  const HarnessProgram& program_;
  const Runner& runner_;
  Launch launch_;
  std::vector<CaseRun>& cases_;
  std::map<std::string, std::size_t> places_;
  bool has_launched_ = false;
};

}  // namespace perfgate::workload
