// Which case is which, from one process to the next and from side to side.
#pragma once

#include "workload/harness/harness_program.hpp"

namespace perfgate::workload {

// Without the path of the side's tree, and cut short if it is huge.
std::string shown_name(std::string name, const workspace::Site& site);

// Gives the case's results the identities that they have in reports.
void name_results(CaseRun& own, const std::string& shown, const HarnessProgram& program);

// Whether `name` is `parent`, or a case within it.
bool is_within(const std::string& name, const std::string& parent);

// Tells `later` what an earlier process gave. A case that kept its place and not its name gets a
// name with * for what varies. One that is gone is added, with a fault.
void match_cases(const std::vector<CaseRun>& earlier, std::vector<CaseRun>& later, Side side);

Fault no_result_of(const std::string& name, Side side);

struct PairedCase {
  Sides<CaseRun*> sides;          // Null for a side that lacks it.
  std::vector<Subject> subjects;  // The main metric of each benchmark that it reports.
};

// Head's in their order, then those that only base has.
std::vector<PairedCase> pair_cases(Sides<std::vector<CaseRun>>& cases,
                                   const HarnessProgram& program,
                                   const config::Benchmark& benchmark);

// Of the case or the benchmark that is shown by this name.
Subject subject_of(const std::string& shown, const HarnessProgram& program,
                   const config::Benchmark& benchmark);

}  // namespace perfgate::workload
