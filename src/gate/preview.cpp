#include "gate/preview.hpp"

#include "gate/gate_changes.hpp"
#include "gate/revisions.hpp"
#include "gate/setup.hpp"

namespace perfgate::gate {

namespace {

Preview preview_of(const Setup& setup, const Request& request) {
  Preview preview{.policy = setup.policy.name, .build = setup.plan.build.command.text()};
  for (const config::Benchmark& benchmark : setup.plan.benchmarks) {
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
  }
  return preview;
}

}  // namespace

Preview preview_benchmarks(const Request& request) {
  return preview_of(load_setup_to_run(request), request);
}

Preview preview_comparison(const Request& request, Progress& progress) {
  const git::Repository repository(fs::current_path(), request.access(), progress);
  Setup setup = load_setup_to_run(request);
  const Revisions revisions = choose_revisions(repository, request);
  Comparison remarks;
  review_gate_changes(committed_configs(revisions.contents, repository.root(), request, setup.plan),
                      request, setup, remarks);

  Preview preview = preview_of(setup, request);
  preview.sources = revisions.sources;
  preview.choice = revisions.reason;
  preview.remarks = remarks.warnings;
  preview.remarks.insert(preview.remarks.end(), remarks.notices.begin(), remarks.notices.end());
  return preview;
}

}  // namespace perfgate::gate
