#include "app/init/trial.hpp"

#include "app/pair/pipeline.hpp"
#include "config/load_plan.hpp"
#include "config/policy/load_policy.hpp"
#include "policy/verdict/judge.hpp"
#include "workspace/tree/leftovers.hpp"

namespace perfgate::app {
namespace {

config::Plan plan_of(const std::vector<Starter::Part>& parts) {
  config::Plan plan =
      config::parse_plan(to_toml(Starter{parts}), config::config_name, workload::kinds());
  plan.file = fs::current_path() / config::config_name;
  return plan;
}

}  // namespace

Trial::Trial(const MeasuringRequest& request, Session& session)
    : request_(request), session_(session) {
  const git::Repository repository = session.repository();
  root_ = repository.root();
  git::Snapshot files = repository.working_files();
  workspace::drop_leftovers(files);
  contents_.base = contents_.head = {files, git::stores_of(files)};
}

void Trial::build(const Starter::Part& part,
                  const std::function<void(const workspace::Workspace&)>& use) {
  workspace::Project project =
      project_of(plan_of({part}), root_, request_.pass_env, session_.progress);
  project.has_base = false;
  const workspace::Cache cache = cache_of(request_, root_);
  const workspace::Lease lease(cache, project, contents_, session_.host, session_.progress);
  use(lease.workspace());
  lease.finish();
}

Report Trial::run(const std::vector<Starter::Part>& parts) {
  Setup setup = setup_of(plan_of(parts), {});
  setup.policy.layers.push_back(
      {.settings = {config::make_setting("drop_first", "0"), config::make_setting("runs", "1")}});
  // Only a second launch shows a command that keeps its result.
  for (const config::Benchmark& benchmark : setup.plan.benchmarks) {
    if (!benchmark.kind->is_listed())
      setup.policy.layers.push_back(
          {.match = benchmark.name, .settings = {config::make_setting("runs", "2")}});
  }
  workspace::Project project = project_of(setup.plan, root_, request_.pass_env, session_.progress);
  project.has_base = false;
  project.is_a_trial = true;
  setup.expand(&project, &contents_);
  const Measurements measurements =
      Pipeline(request_, setup, project, contents_, session_).measure();
  throw_if_cut_short(measurements);
  return policy::judge(measurements, setup.policy);
}

}  // namespace perfgate::app
