#include "gate/preview.hpp"

#include "gate/gate_changes.hpp"
#include "gate/pipeline.hpp"
#include "gate/revisions.hpp"
#include "gate/setup.hpp"
#include "slurm/script.hpp"

namespace perfgate::gate {

namespace {

Preview preview_of(const Setup& setup, const Request& request) {
  Preview preview{.policy = setup.policy.name, .build = setup.plan.build.command.text()};
  if (!setup.plan.variants.empty()) preview.build.clear();
  for (const config::Build& build : setup.plan.variants)
    preview.build +=
        (preview.build.empty() ? "" : "; ") + build.variant + ": " + build.command.text();
  preview.remarks = setup.notices();
  const auto& benchmarks = setup.expanded.benchmarks;
  for (const config::Benchmark& benchmark : benchmarks) {
    if (!request.measuring.selection.may_pick(benchmark)) continue;
    auto subjects = benchmark.subjects();
    if (!benchmark.format.empty()) {
      subjects.push_back({benchmark.name + "/*", benchmark.name, {.name = "*"}});
      // Its names are not known yet, so each rule that may pick some of them stands for those.
      for (const policy::Layer& layer : setup.policy.layers) {
        const bool whole = layer.match == "*" || layer.match == benchmark.name ||
                           layer.match == benchmark.name + "/*";
        if (!layer.own || (whole && layer.metric == "*") ||
            !may_name_a_member(layer.match, benchmark.name))
          continue;
        subjects.push_back(
            {whole ? benchmark.name + "/*" : layer.match, benchmark.name, {.name = layer.metric}});
      }
    }
    const std::string command =
        benchmark.size.empty() ? benchmark.command.text() : "size of " + benchmark.size.string();
    for (const Subject& subject : subjects) {
      preview.items.push_back({subject, setup.policy.rule_for(subject), command});
    }
    const bool ends_a_corpus = benchmark.is_in_corpus && (&benchmark == &benchmarks.back() ||
                                                          (&benchmark)[1].entry != benchmark.entry);
    for (const Subject& subject : ends_a_corpus ? subjects : std::vector<Subject>()) {
      const Subject mean = benchmark.geomean_subject(subject);
      preview.items.push_back({mean, setup.policy.rule_for(mean), command});
    }
  }
  return preview;
}

}  // namespace

Preview preview_benchmarks(const Request& request) {
  Setup setup = load_setup_to_run(request);
  setup.expand(request.measuring.selection);
  return preview_of(setup, request);
}

Preview preview_comparison(const Request& request, Progress& progress) {
  const git::Repository repository(fs::current_path(), request.access(), progress);
  Setup setup = load_setup_to_run(request);
  const Revisions revisions = choose_revisions(repository, request);
  Report remarks;
  review_gate_changes(committed_configs(revisions.contents, repository.root(), request, setup.plan),
                      request, setup, remarks);

  const workspace::Project project = project_of(setup.plan, repository.root(), request, progress);
  setup.expand(request.measuring.selection, &project, &revisions.contents);
  Preview preview = preview_of(setup, request);
  for (const config::Benchmark& benchmark : setup.expanded.benchmarks) {
    if (benchmark.allocation && request.measuring.selection.may_pick(benchmark))
      preview.batch_scripts.emplace_back(benchmark.name,
                                         slurm::batch_script(benchmark, setup.plan.slurm));
  }
  preview.sources = revisions.sources;
  preview.choice = revisions.reason;
  preview.remarks.insert(preview.remarks.end(), remarks.remarks.warnings.begin(),
                         remarks.remarks.warnings.end());
  preview.remarks.insert(preview.remarks.end(), remarks.remarks.notices.begin(),
                         remarks.remarks.notices.end());
  return preview;
}

}  // namespace perfgate::gate
