#include "workspace/trace/builds.hpp"

#include <fmt/format.h>

#include "util/lists.hpp"
#include "workspace/trace/trace.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workspace {
namespace {

std::optional<Doubt> doubt_about_outputs(const Footprint& base, const Footprint& head) {
  for (const auto& [file, mark] : head.written) {
    const fs::path folder = fs::path(file).parent_path();
    // A benchmark that imports an installed module is steered to its side's own.
    if (file.ends_with(".py") && is_a_dependency(file)) continue;
    const auto twin = base.written.find(file);
    if (twin == base.written.end() || twin->second.matches(mark) || !holds_code(file) ||
        folder == "/tmp" || folder == "/var/tmp")
      continue;
    return Doubt{
        WarningKind::shared_build_output,
        true,
        {fmt::format("both builds wrote {}, each its own version, so only the last is there",
                     quote(file)),
         keep_it_inside}};
  }
  return std::nullopt;
}

void add_doubts_about_steps(const Trace& trace, Workspace& workspace) {
  const Footprint& own = *trace.build;
  const Side side = trace.side;
  const Footprint* const theirs = trace.other_build;
  std::vector<Doubt>& doubts = workspace.doubts;
  const std::string log =
      "\n  whole log: " + (workspace.tree(side).site.entry / "build.log").string();
  const auto add = [&](bool is_in_both, const Problem& problem) {
    if (is_in_both && side == Side::base) return;
    const std::string where = is_in_both ? "both builds" : trace.subject;
    doubts.push_back({WarningKind::build_step_failed,
                      side == Side::head && theirs != nullptr && !is_in_both,
                      problem.after("in " + where + ", ")});
  };
  if (own.missing_program) {
    const std::string name =
        own.missing_program->empty() ? "a program" : quote(*own.missing_program);
    // Base may lack a script that the change adds.
    doubts.push_back(
        {WarningKind::missing_program,
         side == Side::head,
         {fmt::format("{} could not find or use {}, and went on without it", trace.subject, name),
          "provide it, or end that step with '|| true' if the build can do without", log}});
  }
  for (const auto& [step, how] : own.failures) {
    if (own.guarded_failures.contains(step)) continue;
    add(theirs != nullptr && theirs->failures.contains(step),
        {how + ", and the build went on",
         "repair that step, or end it with '|| true' if it may fail", log});
  }
  if (!own.failed_generation.empty()) {
    add(theirs != nullptr && !theirs->failed_generation.empty(),
        {"make could not generate a committed file again, so the file was used as it is",
         "install or repair its generator, as the file may be out of date", own.failed_generation});
  }
}

}  // namespace

void review_builds(const Sides<const Footprint*>& footprints, Workspace& workspace) {
  const ChangedFiles changed(workspace, ChangedFiles::Scope::exported);
  Sides<Trace> traces;
  for (const Side side : both_sides) {
    if (footprints[side] != nullptr)
      traces[side] = Trace::of_a_build(side, *footprints[side], footprints[other(side)]);
  }
  for (const Side side : {Side::head, Side::base}) {
    if (footprints[side] == nullptr) continue;
    const Footprint& own = *footprints[side];
    const Footprint* const theirs = footprints[other(side)];
    const Trace& trace = traces[side];
    add_doubts_about_steps(trace, workspace);
    append(workspace.doubts, doubts_of(findings_in(trace, workspace, changed)));

    // A download or a dependency is not one side's code, and nor is what both wrote alike.
    const bool other_skipped = traces[other(side)].skipped_source(workspace).has_value();
    for (const auto& [file, mark] : own.written) {
      if (is_in_pythons_cache(file)) continue;
      if (theirs == nullptr || theirs->written.contains(file)
              ? !mark.still_fits(file)
              : !changed.copies_of(file, side).empty() ||
                    (!is_a_dependency(file) && (other_skipped || holds_code(file))))
        workspace.shared_outputs.insert(file);
    }
  }
  const auto [base, head] = footprints;
  if (base == nullptr || head == nullptr) return;
  if (const auto doubt = doubt_about_outputs(*base, *head)) workspace.doubts.push_back(*doubt);
}

}  // namespace perfgate::workspace
