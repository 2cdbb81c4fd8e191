#include "app/pair/run_facts.hpp"

#include "app/ci/environment.hpp"
#include "util/error.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

std::string branch_of(const git::Repository& repository, const StoringRequest& request,
                      const Source& head) {
  if (!request.branch.empty()) return request.branch;

  std::string name = head.name.substr(0, head.name.find_first_of("~^"));
  if (repository.find("refs/heads/" + name) || repository.find("refs/remotes/" + name)) return name;
  const auto checked_out = repository.find("HEAD");
  return name == "HEAD" || name == "@" || (checked_out && checked_out->id == head.commit)
             ? repository.branch()
             : "";
}

std::string commit_of_other(const std::string& name, const config::Plan& plan) {
  const fs::path folder = plan.file.parent_path() / name;
  if (!fs::exists(folder / ".git")) {
    throw Error("[history] names the repository " + quote(name) + ", and there is none there",
                "give the top of a checkout, from the folder of perfgate.toml");
  }
  Progress silent;
  return git::Repository(folder, git_access(), silent).resolve("HEAD").id;
}

}  // namespace

RunFacts facts_of_commit(const git::Repository& repository, const StoringRequest& request,
                         const config::Plan& plan, const Source& head,
                         const workspace::Contents& contents) {
  RunFacts facts{request.run_type.value_or(RunType::rolling),
                 {{}, repository.facts_of(head.commit)},
                 branch_of(repository, request, head),
                 request.pool,
                 request.labels};
  for (const git::Store& store : contents.stores) {
    if (!store.prefix.empty())
      facts.repositories[store.prefix.substr(0, store.prefix.size() - 1)] = store.commit;
  }
  for (const std::string& name : plan.repositories)
    facts.repositories.try_emplace(name, commit_of_other(name, plan));
  return facts;
}

RunFacts facts_of_comparison(const git::Repository& repository, StoringRequest request,
                             const std::optional<CiEvent>& event, const config::Plan& plan,
                             const Revisions& revisions) {
  const Source& head = revisions.sources.head;
  const BranchEvent* const push = event ? std::get_if<BranchEvent>(&*event) : nullptr;
  if (push != nullptr && request.branch.empty()) request.branch = push->branch;
  RunFacts facts = facts_of_commit(repository, request, plan, head, revisions.contents.head);
  facts.commits.base = repository.facts_of(revisions.sources.base.commit);

  const bool is_main_line = push != nullptr && !push->branch.empty() &&
                            push->branch == push->default_branch && !head.edited;
  facts.type = request.run_type.value_or(is_main_line ? RunType::rolling : RunType::under_review);
  if (head.edited && facts.type == RunType::rolling) {
    throw Error("a rolling run is of a commit, and the working tree has edits",
                "name the commits, as in 'compare HEAD~1 HEAD', or use --type private");
  }
  return facts;
}

}  // namespace perfgate::app
