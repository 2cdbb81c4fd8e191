#pragma once

#include "workload/harness/case_group.hpp"
#include "workload/harness/vouching.hpp"

namespace perfgate::workload {

struct CaseSetting {
  std::shared_ptr<const HarnessProgram> program;
  std::shared_ptr<Vouching> vouching;
  Seating seating;
};

// Has both sides run one case of a harness, at one length. A side that lacks it has no name.
std::unique_ptr<Workload> make_case(const Task& task, const Measured& heading, CaseSetting setting,
                                    Sides<std::string> names);

}  // namespace perfgate::workload
