#include "gate/preview.hpp"

#include "gate/revisions.hpp"
#include "gate/setup.hpp"

namespace perfgate::gate {

Preview preview_benchmarks(const Request& request) {
  const Setup setup = load_setup_to_run(request);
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

Preview preview_comparison(const Request& request) {
  const git::Repository repository(fs::current_path());
  Preview preview = preview_benchmarks(request);
  preview.sources = choose_revisions(repository, request).sources;
  return preview;
}

}  // namespace perfgate::gate
