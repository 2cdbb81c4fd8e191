#include "execute/executor.hpp"
#include "schedule/suite.hpp"

namespace perfgate::execute {
namespace {

class Local final : public Executor {
 public:
  Local(Assignment assignment, std::vector<std::string> rank_launcher)
      : assignment_(std::move(assignment)), rank_launcher_(std::move(rank_launcher)) {}

  void start(const workspace::Workspaces& workspaces) override {
    context_.emplace(workload::Context{
        assignment_.host, assignment_.progress, workspaces, assignment_.options.selection,
        assignment_.policy, assignment_.options.jobs != 1, rank_launcher_, assignment_.deal});
    items_ = workload::items_of(assignment_.benchmarks, *context_);
  }

  Measurements run() override {
    return schedule::measure(items_, assignment_.has_base, assignment_.policy, assignment_.options,
                             assignment_.host, assignment_.progress);
  }

  workload::Recording profile(const Measured& measured) override {
    for (const auto& [heading, workload, id] : items_) {
      if (workload && heading.name == measured.name &&
          heading.main.benchmark == measured.main.benchmark)
        return workload->profile(id, measured.conduct);
    }
    return {};
  }

 private:
  Assignment assignment_;
  std::vector<std::string> rank_launcher_;
  std::optional<workload::Context> context_;
  std::vector<workload::Item> items_;
};

}  // namespace

std::unique_ptr<Executor> local_executor(Assignment assignment,
                                         std::vector<std::string> rank_launcher) {
  return std::make_unique<Local>(std::move(assignment), std::move(rank_launcher));
}

}  // namespace perfgate::execute
