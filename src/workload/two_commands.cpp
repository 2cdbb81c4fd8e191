#include "workload/two_commands.hpp"

#include "workload/command.hpp"

namespace perfgate::workload {
namespace {

// With no trees, no file is a side's own, and none may be replaced.
class TwoCommandsWorkload final : public ProgramWorkload {
 public:
  using ProgramWorkload::ProgramWorkload;

  bool proves_unaffected(CaseId /*id*/) override { return false; }
  Layouts* layouts(const LayoutRequest& /*request*/) override { return nullptr; }

 private:
  [[nodiscard]] Provenance provenance_of(Side /*side*/, const Run& /*run*/) const override {
    return {};
  }
};

class TwoCommandsKind final : public CommandKind {
 public:
  std::unique_ptr<Workload> start(const config::Benchmark& benchmark, Context& context,
                                  Measured& /*measured*/) const override {
    return std::make_unique<TwoCommandsWorkload>(Task{benchmark, program, output, context});
  }
};

}  // namespace

config::AnyKind two_commands(const Sides<Command>& commands, const Command& prepare,
                             const std::string& format) {
  TwoCommandsKind kind;
  kind.program = {.command = commands.head, .base_command = commands.base, .prepare = prepare};
  kind.output = {.timed = format.empty(), .format = format};
  return kind;
}

}  // namespace perfgate::workload
