#include "app/ci/environment.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "util/json/read.hpp"
#include "util/shell/command.hpp"

namespace perfgate::app {
namespace {

bool on_gitlab() {
  return !variable("GITLAB_CI").empty();
}

// JENKINS_URL alone is also set on laptops, for Jenkins's command line.
bool on_jenkins() {
  const auto any_of = [](std::initializer_list<const char*> names) {
    return std::ranges::any_of(names, [](const char* name) { return !variable(name).empty(); });
  };
  return (any_of({"JENKINS_URL", "JENKINS_HOME"}) &&
          any_of({"BUILD_NUMBER", "BRANCH_NAME", "WORKSPACE", "CHANGE_TARGET"})) ||
         (any_of({"CHANGE_ID"}) && any_of({"CHANGE_TARGET"}));
}

// An id of zeros means that there was no commit.
std::string unless_zeros(const std::string& id) {
  return id.find_first_not_of('0') == std::string::npos ? "" : id;
}

std::string first_of(const std::string& one, const std::string& two) {
  return one.empty() ? two : one;
}

template <class Read>
auto read_github_event(Read read) {
  const std::string file = variable("GITHUB_EVENT_PATH");
  const std::string text = file.empty() ? "{}" : read_file(file);
  JsonDocument document(text, file,
                        "GITHUB_EVENT_PATH should name GitHub's event; or name the two commits");
  return read(document.root());
}

CiEvent github_event(const JsonField& event) {
  const std::string name = variable("GITHUB_EVENT_NAME");
  const std::string title = "GitHub " + name;

  if (name.starts_with("pull_request")) {
    const JsonField request = event["pull_request"];
    // That one runs on the target or the default branch, which may end in a merge of its own.
    const bool on_target = name == "pull_request_target";
    return ChangeEvent{
        .title = title,
        .target = first_of(request["base"]["ref"].text(), variable("GITHUB_BASE_REF")),
        .target_commit = request["base"]["sha"].text(),
        .tip = request["head"]["sha"].text(),
        .test_merge = on_target ? "" : first_of(variable("GITHUB_SHA"), "HEAD"),
        .checkout_may_differ = true};
  }
  if (name == "merge_group") {
    const JsonField group = event["merge_group"];
    group["base_sha"].require(!group["base_sha"].text().empty(), "a commit id");
    return QueueEvent{title, group["base_sha"].text(), first_of(group["head_sha"].text(), "HEAD")};
  }
  const bool pushed = name == "push";
  const bool in_a_line = pushed && event["forced"] && !event["forced"].flag();
  return BranchEvent{.title = title,
                     .before = pushed ? unless_zeros(event["before"].text()) : "",
                     .after = in_a_line ? event["after"].text() : "",
                     .branch = variable("GITHUB_REF_NAME"),
                     .default_branch = event["repository"]["default_branch"].text()};
}

CiEvent gitlab_event() {
  const std::string target = variable("CI_MERGE_REQUEST_TARGET_BRANCH_NAME");
  // The first is set only for merged results and merge trains, where the second is too old.
  const std::string base = first_of(variable("CI_MERGE_REQUEST_TARGET_BRANCH_SHA"),
                                    variable("CI_MERGE_REQUEST_DIFF_BASE_SHA"));
  if (!target.empty() || !base.empty()) {
    const std::string kind = variable("CI_MERGE_REQUEST_EVENT_TYPE");
    const bool merged = kind == "merged_result" || kind == "merge_train";
    return ChangeEvent{.title = "GitLab merge request",
                       .target = target,
                       .tip = variable("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA"),
                       .test_merge = merged ? first_of(variable("CI_COMMIT_SHA"), "HEAD") : "",
                       .base = base};
  }
  return BranchEvent{.title = "GitLab pipeline",
                     .before = unless_zeros(variable("CI_COMMIT_BEFORE_SHA")),
                     .branch = variable("CI_COMMIT_BRANCH"),
                     .default_branch = variable("CI_DEFAULT_BRANCH")};
}

CiEvent jenkins_event() {
  const std::string branch = variable("BRANCH_NAME");
  if (const std::string target = variable("CHANGE_TARGET"); !target.empty()) {
    const std::string fork = variable("CHANGE_FORK");
    static const RE2 on_bitbucket_cloud(R"(^https?://[^/]+/([^/]+/[^/]+)/pull-requests/\d)");
    std::string project;
    RE2::PartialMatch(variable("CHANGE_URL"), on_bitbucket_cloud, &project);
    // Where "origin" is the fork, the merge strategy fetches the target as "upstream".
    return ChangeEvent{.title = "Jenkins change request",
                       .target = target,
                       .target_ref = fork.empty() ? "" : "refs/remotes/upstream/" + target,
                       .tip = "refs/remotes/origin/" + branch,
                       .fork = fork,
                       .target_project = project};
  }
  // Against the last build that passed, so that running a failed one again cannot clear it.
  return BranchEvent{.title = "Jenkins build",
                     .before = variable("GIT_PREVIOUS_SUCCESSFUL_COMMIT"),
                     .branch = branch,
                     .default_branch = variable("BRANCH_IS_PRIMARY") == "true" ? branch : ""};
}

}  // namespace

bool on_github() {
  return variable("GITHUB_ACTIONS") == "true";
}

bool in_ci() {
  const std::string flag = variable("CI");
  return on_github() || on_gitlab() || on_jenkins() ||
         (!flag.empty() && flag != "false" && flag != "0");
}

bool judges_a_proposed_change() {
  const std::string event = on_github() ? variable("GITHUB_EVENT_NAME") : "";
  const auto is_set = [](const char* name) {
    return !variable(name).empty() && variable(name) != "false";
  };
  static constexpr std::array of_a_change{"CI_MERGE_REQUEST_TARGET_BRANCH_NAME",
                                          "CI_MERGE_REQUEST_DIFF_BASE_SHA",
                                          "CI_MERGE_REQUEST_TARGET_BRANCH_SHA",
                                          "CI_EXTERNAL_PULL_REQUEST_IID",
                                          "CHANGE_TARGET",
                                          "ghprbPullId",
                                          "gitlabMergeRequestIid",
                                          "GERRIT_CHANGE_NUMBER",
                                          "BUILDKITE_PULL_REQUEST",
                                          "CIRCLE_PULL_REQUEST",
                                          "TRAVIS_PULL_REQUEST",
                                          "BITBUCKET_PR_ID",
                                          "DRONE_PULL_REQUEST",
                                          "CI_COMMIT_PULL_REQUEST"};
  // Azure Pipelines does not set CI.
  return event.starts_with("pull_request") || event == "merge_group" ||
         is_set("SYSTEM_PULLREQUEST_TARGETBRANCH") ||
         (in_ci() && std::ranges::any_of(of_a_change, is_set));
}

std::optional<CiEvent> read_ci_event() {
  if (on_github()) return read_github_event(github_event);
  if (on_gitlab()) return gitlab_event();
  if (on_jenkins()) return jenkins_event();
  return std::nullopt;
}

std::vector<std::string> labels_of_the_change() {
  if (on_gitlab()) return split(variable("CI_MERGE_REQUEST_LABELS"), ',');
  if (!on_github()) return {};
  return read_github_event([](const JsonField& event) {
    return event["pull_request"]["labels"].each(
        [](const JsonField& label) { return label["name"].text(); });
  });
}

fs::path ci_workspace() {
  if (on_github()) return variable("GITHUB_WORKSPACE");
  if (on_gitlab()) return variable("CI_PROJECT_DIR");
  return on_jenkins() ? variable("WORKSPACE") : "";
}

git::Access git_access() {
  return {in_ci(), ci_workspace()};
}

}  // namespace perfgate::app
