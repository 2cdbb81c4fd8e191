#include <fmt/format.h>
#include <re2/re2.h>

#include "app/ci/event.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

using git::Commit;
using git::Repository;

constexpr const char* name_both = "name the two commits, as in 'compare BASE HEAD'";

// An id stands for itself, even if the clone lacks that commit.
std::string id_of(const Repository& repository, const std::string& revision) {
  const auto commit = revision.empty() ? std::nullopt : repository.find(revision);
  return commit ? commit->id : revision;
}

// GitHub and GitLab merge the change into the target. Jenkins merges the target into the change.
std::optional<CiCommits> if_test_merge(const ChangeEvent& event, const Repository& repository,
                                       const Commit& head) {
  const auto parents = repository.parent_ids(head);
  const std::string tip = id_of(repository, event.tip);
  if (parents.size() != 2 || head.id == tip) return std::nullopt;
  const bool reversed = parents[0] == tip;
  if (!reversed && parents[1] != tip && head.id != id_of(repository, event.test_merge)) {
    return std::nullopt;
  }
  const std::string name = reversed ? "HEAD^2" : "HEAD^1";
  return CiCommits{
      {repository.resolve(name), head},
      name,
      fmt::format("{}: the test merge against its {} parent, which is the target branch",
                  event.title, reversed ? "second" : "first")};
}

struct Tip {
  Commit commit;
  std::string caveat;
};

std::optional<Tip> tip_of(const Repository& repository, const std::string& branch) {
  if (branch.empty()) return std::nullopt;
  if (auto commit = repository.remote_tip(branch)) return Tip{*commit};
  if (auto commit = repository.last_seen_tip(branch)) {
    return Tip{*commit, " (as this clone last saw it; the remote did not give it)"};
  }
  return std::nullopt;
}

// Empty unless the clone is of the change's fork, whose branch of that name is not the target.
std::optional<Commit> target_beside_a_fork(const ChangeEvent& event, const Repository& repository) {
  static const RE2 parts(R"((.*[/:])([^/:]+/[^/]+?)((?:\.git)?/?))");
  std::string server;
  std::string project;
  std::string ending;
  if (event.fork.empty() ||
      !RE2::FullMatch(repository.remote_address(), parts, &server, &project, &ending))
    return std::nullopt;
  const bool is_the_fork = event.target_project.empty()
                               ? lower_case(project + "/").starts_with(lower_case(event.fork + "/"))
                               : lower_case(project) != lower_case(event.target_project);
  if (!is_the_fork) return std::nullopt;
  if (!event.target_project.empty()) {
    if (auto tip = repository.remote_tip(event.target, server + event.target_project + ending))
      return tip;
  }
  throw Error(
      fmt::format("{}: this clone is of the fork, and the target's own {} could not be fetched",
                  event.title, quote(event.target)),
      "build pull requests by the merge strategy, or give this step git's credentials for the "
      "target");
}

Tip target_of(const ChangeEvent& event, const Repository& repository) {
  if (auto commit = event.target_ref.empty() ? std::nullopt : repository.find(event.target_ref)) {
    return {*commit};
  }
  if (auto commit = target_beside_a_fork(event, repository)) return {*commit};
  if (auto tip = tip_of(repository, event.target)) return *tip;
  if (!event.target_commit.empty()) return {repository.resolve(event.target_commit)};
  throw Error(fmt::format("{}: the target branch {} is not in this clone, and could not be fetched",
                          event.title, quote(event.target)),
              "give this step git's credentials, or have the checkout fetch that branch");
}

CiCommits choose(const ChangeEvent& event, const Repository& repository) {
  const Commit head = repository.resolve("HEAD");
  if (auto chosen = if_test_merge(event, repository, head)) return *chosen;

  const Tip target =
      event.base.empty() ? target_of(event, repository) : Tip{repository.resolve(event.base)};
  const auto base = event.base.empty() ? repository.merge_base(target.commit, head) : target.commit;
  if (!base) {
    throw Error(fmt::format("{}: HEAD shares no history with {}", event.title, quote(event.target)),
                name_both);
  }
  const auto holds_the_change = [&] {
    return event.tip.empty() || head.id == event.tip ||
           head.id == id_of(repository, event.test_merge) ||
           contains(repository.commits_between(*base, head), event.tip);
  };
  if (base->id == head.id || (event.checkout_may_differ && !holds_the_change())) {
    throw Error(
        fmt::format("{}: the checkout, {:.10}, does not hold the change, or {} has it already",
                    event.title, head.id, quote(event.target)),
        "check out the change itself (on GitHub, run on 'pull_request' and give the "
        "checkout no 'ref'), or name the two commits");
  }
  return {{*base, head},
          "merge base",
          fmt::format("{}: HEAD against the last commit that it shares with {}{}", event.title,
                      quote(event.target), target.caveat)};
}

CiCommits choose(const QueueEvent& event, const Repository& repository) {
  return {{repository.resolve(event.base), repository.resolve(event.head)},
          "queue's base",
          event.title + ": the queued merge against the commit that it was made on"};
}

// Where HEAD and the branch's old commit part. Empty if that commit is gone.
std::optional<Commit> common_with_before(const BranchEvent& event, const Repository& repository,
                                         const Commit& head) {
  if (event.after == head.id) return repository.resolve(event.before);
  std::optional<Commit> before;
  try {
    before = repository.resolve(event.before);
  } catch (const Error&) {
    if (repository.history_is_out_of_reach()) throw;
    return std::nullopt;  // A force push can leave it unreachable.
  }
  return repository.merge_base(*before, head);
}

CiCommits choose(const BranchEvent& event, const Repository& repository) {
  const Commit head = repository.resolve("HEAD");
  const bool has_before = !event.before.empty() && event.before != head.id;
  const auto common = has_before ? common_with_before(event, repository, head) : std::nullopt;
  if (common && common->id == event.before) {
    return {{*common, head}, "before", event.title + ": HEAD against where the branch was before"};
  }

  // A commit that was overwritten may have had the same regression, so it is never the base.
  const std::string title = event.title + (has_before ? ", history rewritten" : "");
  const auto trunk = tip_of(repository, event.default_branch);
  if (const auto fork = trunk ? repository.merge_base(trunk->commit, head) : std::nullopt;
      fork && fork->id != head.id) {
    return {{*fork, head},
            "merge base",
            fmt::format("{}: HEAD against the last commit that it shares with {}{}", title,
                        quote(event.default_branch), trunk->caveat)};
  }
  if (common && common->id != head.id) {
    return {{*common, head}, "merge base", title + ": HEAD against the last commit that was kept"};
  }
  if (repository.parent_ids(head).empty()) {
    throw Error(title + ": HEAD is the first commit, so there is nothing to compare it with",
                "run the gate from the next commit on");
  }
  std::string doubt;
  if (has_before && !common) {
    doubt = fmt::format(
        "The branch's earlier commit, {:.10}, is gone, so only the last commit was measured.",
        event.before);
  } else if (!trunk && !event.default_branch.empty() && event.branch != event.default_branch) {
    doubt = fmt::format(
        "The default branch {} could not be fetched, so only the last commit was measured.",
        quote(event.default_branch));
  }
  return {{repository.resolve("HEAD^1"), head},
          "HEAD^1",
          title + ": HEAD against its first parent, as no earlier state of the branch is known",
          doubt};
}

}  // namespace

CiCommits commits_for(const CiEvent& event, const git::Repository& repository) {
  return std::visit([&](const auto& each) { return choose(each, repository); }, event);
}

}  // namespace perfgate::app
