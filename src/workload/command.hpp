#pragma once

#include "workload/program/program_workload.hpp"

namespace perfgate::workload {

// Any program: timed from outside, or read by patterns or a format.
class CommandKind : public ProgramKind {
 public:
  bool counts_instructions = false;

  [[nodiscard]] std::vector<Subject> subjects() const override;
  void take(const config::Overrides& overrides) override;
  std::unique_ptr<Workload> start(const config::Benchmark& benchmark, Context& context,
                                  Measured& measured) const override;
};

// The kind of benchmark that --run gives. With no `format`, it is timed from outside.
config::AnyKind plain_command(Command command, const std::string& format);

}  // namespace perfgate::workload
