#include "workload/kind.hpp"

namespace perfgate::workload {

config::KindReader size_reader(), functions_reader(), harness_reader(), command_reader();

const config::KindReaders& kinds() {
  static const config::KindReaders all{
      size_reader(),
      functions_reader(),
      harness_reader(),
      command_reader(),
  };
  return all;
}

Measured heading_of(const config::Benchmark& benchmark) {
  return {.name = benchmark.name,
          .lineage = benchmark.lineage,
          .main = benchmark.main_subject(),
          .allowed = benchmark.allowed};
}

std::optional<Fault> raise(const Doubt& doubt, const Measured& heading, Remarks& remarks) {
  if (heading.allows(doubt.kind)) return std::nullopt;
  if (doubt.is_firm) return Fault{FaultKind::unmeasurable, Side::head, doubt.as_error()};
  remarks.warn(doubt.as_warning());
  return std::nullopt;
}

std::vector<Item> items_of(const std::vector<const config::Benchmark*>& benchmarks,
                           Context& context) {
  const auto kind_of = [](const config::Benchmark& benchmark) -> const Kind& {
    return dynamic_cast<const Kind&>(*benchmark.kind);
  };
  std::vector<Item> items;
  for (const config::Benchmark* const benchmark : benchmarks) {
    Item& item = items.emplace_back(Item{heading_of(*benchmark)});
    const workspace::Workspace& workspace = context.workspace_of(*benchmark);
    item.measured.fault = workspace.tree(Side::head).fault;
    for (const Doubt& doubt : workspace.doubts) {
      if (!item.measured.fault)
        item.measured.fault = raise(doubt, item.measured, item.measured.remarks);
    }
    if (!item.measured.fault)
      item.workload = kind_of(*benchmark).start(*benchmark, context, item.measured);
  }
  for (std::size_t i = 0; i < benchmarks.size(); ++i) {
    if (items[i].measured.fault) continue;
    for (Item& item : kind_of(*benchmarks[i]).list(*benchmarks[i], context, items[i].measured))
      items.push_back(std::move(item));
  }
  // A later attempt measures what base cannot run, so head need not run alone in this one.
  for (auto& [measured, workload, id] : items) {
    if (workload && context.workspaces.at(measured.lineage.variant).base_may_fail &&
        !workload->case_at(id).can_run(Side::base) && !workload->case_at(id).faults.head)
      workload.reset();
  }
  return items;
}

}  // namespace perfgate::workload
