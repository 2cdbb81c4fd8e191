#pragma once

#include "workload/harness/listed_program.hpp"
#include "workload/harness/vouching.hpp"

namespace perfgate::workload {

// Quick cases of a harness that is slow to start, which run in the same launches. Whichever first
// needs a pair runs it, and the others read their part of it later.
struct CaseGroup {
  std::vector<std::string> names;
  std::vector<Sides<Run>> pairs;
  std::optional<std::string> failure;  // A notice. The group then runs no more.
};

struct CaseSetting {
  std::shared_ptr<const HarnessProgram> program;
  std::shared_ptr<Vouching> vouching;
  std::shared_ptr<CaseGroup> group;  // Null for a case that runs alone.
};

// Has both sides run one case of a harness, at one length. A side that lacks it has no name.
std::unique_ptr<Workload> make_case(const Task& task, const Measured& heading, CaseSetting setting,
                                    Sides<std::string> names);

}  // namespace perfgate::workload
