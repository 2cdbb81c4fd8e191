#include "app/list.hpp"

#include <map>

namespace perfgate::app {
namespace {

// The names are not known yet, so each rule that may pick some of them stands for those.
void add_open_subjects(const config::Benchmark& benchmark, const policy::Policy& policy,
                       std::vector<Subject>& subjects) {
  const std::string all = benchmark.name + "/*";
  subjects.push_back({all, benchmark.name, {.name = "*"}});
  for (const policy::Layer& layer : policy.layers) {
    const bool whole = layer.match == "*" || layer.match == benchmark.name || layer.match == all;
    if (layer.own && !(whole && layer.metric == "*") &&
        may_name_a_member(layer.match, benchmark.name))
      subjects.push_back({whole ? all : layer.match, benchmark.name, {.name = layer.metric}});
  }
}

}  // namespace

report::Listing listing_of(const Setup& setup) {
  report::Listing listing{.remarks = setup.notices(), .policy = setup.policy.name};
  std::vector<std::string> builds;
  for (const config::Build& build : setup.plan.variants)
    builds.push_back(build.variant + ": " + build.command.text());
  listing.build = builds.empty() ? setup.plan.build.command.text() : join(builds, "; ");

  std::map<std::string, const config::Benchmark*> last_of_entry;
  for (const config::Benchmark& benchmark : setup.expanded.benchmarks)
    last_of_entry[benchmark.lineage.entry] = &benchmark;
  const Share share = setup.share();
  listing.config = setup.plan.file;
  for (const std::string& name : setup.untouched)
    listing.remarks.push_back(quote(name) +
                              " is left out, as the change touches none of its 'paths'.");
  for (const config::Benchmark* const benchmark : share.benchmarks) {
    auto subjects = benchmark->subjects();
    if (benchmark->is_open()) add_open_subjects(*benchmark, setup.policy, subjects);
    const bool ends_a_corpus =
        benchmark->lineage.is_in_corpus && last_of_entry[benchmark->lineage.entry] == benchmark;
    for (std::size_t i = 0, own = subjects.size(); ends_a_corpus && i < own; ++i)
      subjects.push_back(benchmark->lineage.mean_of(subjects[i]));
    auto& listed = listing.benchmarks.emplace_back(report::Listing::Benchmark{*benchmark});
    for (const Subject& subject : subjects)
      listed.items.push_back({subject, setup.policy.rule_for(subject)});
  }
  return listing;
}

Answer run(const ListRequest& request, Session& session) {
  Setup setup = load_setup_to_run({request.rules});
  setup.shard = request.shard;
  setup.expand();
  const report::Listing listing = listing_of(setup);
  for (const auto& [format, path] : session.destinations) {
    if (path == report::standard_output) return report::to_json(listing);
    publish_file(path, report::to_json(listing));
  }
  return report::to_terminal(listing);
}

}  // namespace perfgate::app
