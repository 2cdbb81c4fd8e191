#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/forge.hpp"

namespace perfgate::testing {
namespace {

std::string push_event(const std::string& before, const std::string& after, bool forced) {
  return fmt::format(
      R"({{"before": "{}", "after": "{}", "forced": {}, "repository": {{"default_branch": "main"}}}})",
      before, after, forced);
}

void on_jenkins(Forge& forge) {
  forge.environment.insert({{"JENKINS_URL", "http://jenkins.invalid/"},
                            {"BRANCH_NAME", "PR-1"},
                            {"CHANGE_ID", "1"},
                            {"CHANGE_TARGET", "main"},
                            {"WORKSPACE", forge.checkout()}});
}

constexpr const char* merge_as_jenkins_does =
    "git fetch -q origin +main:refs/remotes/origin/main; git merge -q --no-edit origin/main";

}  // namespace

TEST_CASE(
    "a pull request's test merge is compared with its first parent and not the event's base") {
  Forge forge;
  forge.check_out("refs/pull/1/merge",
                  GENERATE("--depth=1", "--depth=2", "", "--filter=blob:none"));
  forge.on_github("pull_request", forge.pull_request_event(), forge.id("refs/pull/1/merge"));
  const std::string refs = forge.in_checkout("git for-each-ref; git status --short");
  const Ran ran = forge.gate_checkout();
  CHECK(ran.status == 1);
  CHECK(figures_of(ran) == "12 -> 22");
  CHECK_THAT(ran.err, has(forge.id("main")) && has(forge.id("refs/pull/1/merge")));
  CHECK_THAT(ran.out, has("first parent"));
  CHECK(forge.in_checkout("git for-each-ref; git status --short") == refs);
}

TEST_CASE("a passing run in a shallow checkout fetches one commit and no more") {
  Forge forge;
  forge.check_out("refs/pull/1/merge");
  forge.on_github("pull_request", forge.pull_request_event(), forge.id("refs/pull/1/merge"));
  CHECK(forge.gate_checkout("compare --threshold 500%").status == 0);
  CHECK(forge.in_checkout("git cat-file --batch-all-objects --batch-check | grep -c commit") ==
        "2");
}

TEST_CASE("a pull request's own head is compared with the merge base") {
  Forge forge;
  const std::string event = GENERATE("pull_request", "pull_request_target");
  forge.check_out("topic");
  forge.on_github(event, forge.pull_request_event(), forge.id("refs/pull/1/merge"));
  CHECK(figures_of(forge.gate_checkout()) == "10 -> 20");

  // The author has merged main in, which must not pass for a test merge.
  forge.sh("git checkout -q topic; git merge -q --no-edit main~1");
  forge.check_out("topic");
  forge.on_github(event, forge.pull_request_event(), forge.id("refs/pull/1/merge"));
  CHECK(figures_of(forge.gate_checkout()) == "11 -> 21");
}

TEST_CASE("a checkout that lacks the pull request is refused") {
  Forge forge;
  forge.sh("git checkout -qb other main; echo 3 >trunk; git commit -qam other");
  const std::string ref = GENERATE("main", "other");
  forge.check_out(ref);
  const bool on_target = GENERATE(true, false);
  forge.on_github(on_target ? "pull_request_target" : "pull_request", forge.pull_request_event(),
                  forge.id(on_target ? ref : "refs/pull/1/merge"));
  const Ran ran = forge.gate_checkout();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("does not hold the change"));
}

TEST_CASE("a merge queue's entry is compared with the queue's base") {
  Forge forge;
  forge.check_out("topic");
  forge.on_github("merge_group",
                  fmt::format(R"({{"merge_group": {{"base_sha": "{}", "head_sha": "{}"}}}})",
                              forge.id("fork"), forge.id("topic")),
                  forge.id("topic"));
  CHECK(figures_of(forge.gate_checkout()) == "10 -> 20");
}

TEST_CASE("a push is compared with where its commits began") {
  Forge forge;
  // An earlier try of the branch, as slow as the one that replaces it.
  const std::string overwritten = forge.sh("git commit-tree topic~1^{tree} -p fork -m earlier");
  const std::string zeros(40, '0');
  const auto pushed = [&](const std::string& branch, const std::string& before, bool forced) {
    forge.check_out(branch);
    forge.on_github("push", push_event(before, forge.id(branch), forced), forge.id(branch));
    forge.environment["GITHUB_REF_NAME"] = branch;
    return figures_of(forge.gate_checkout());
  };
  CHECK(pushed("main", forge.id("fork"), false) == "10 -> 12");
  CHECK(pushed("topic", zeros, false) == "10 -> 20");
  CHECK(pushed("topic", overwritten, true) == "10 -> 20");
  CHECK(pushed("topic", std::string(40, 'e'), true) == "10 -> 20");
  CHECK(pushed("main", overwritten, true) == "10 -> 12");
  CHECK(pushed("main", std::string(40, 'e'), true) == "11 -> 12");
  CHECK(pushed("main", zeros, false) == "11 -> 12");
}

TEST_CASE("a GitLab merge request is compared with the base of its kind of pipeline") {
  Forge forge;
  forge.environment.insert({{"GITLAB_CI", "true"},
                            {"CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "main"},
                            {"CI_MERGE_REQUEST_DIFF_BASE_SHA", forge.id("fork")}});
  forge.check_out("topic");
  CHECK(figures_of(forge.gate_checkout()) == "10 -> 20");

  forge.environment.insert({{"CI_MERGE_REQUEST_EVENT_TYPE", "merged_result"},
                            {"CI_MERGE_REQUEST_TARGET_BRANCH_SHA", forge.id("main")},
                            {"CI_MERGE_REQUEST_SOURCE_BRANCH_SHA", forge.id("topic")}});
  forge.check_out("refs/pull/1/merge");
  CHECK(figures_of(forge.gate_checkout()) == "12 -> 22");
}

TEST_CASE("Jenkins merges the target into the change and the base is still the target") {
  Forge forge;
  on_jenkins(forge);
  forge.check_out("topic", "");
  forge.in_checkout(std::string(merge_as_jenkins_does) + "; git remote set-url origin $OUT/gone");
  CHECK(figures_of(forge.gate_checkout()) == "12 -> 22");

  // A change that is up to date gets no merge commit.
  forge.sh("git checkout -q topic; git rebase -q main");
  forge.check_out("topic", "");
  forge.in_checkout(std::string(merge_as_jenkins_does) + "; git remote set-url origin $OUT/gone");
  CHECK(figures_of(forge.gate_checkout()) == "12 -> 22");
}

TEST_CASE("under Jenkins's head strategy the target is fetched and a stale copy is not believed") {
  Forge forge;
  on_jenkins(forge);
  forge.check_out("topic", GENERATE("", "--depth=1"));
  CHECK(figures_of(forge.gate_checkout()) == "10 -> 20");

  forge.sh("git checkout -q topic; git rebase -q main");
  forge.check_out("topic", "");
  forge.in_checkout("git update-ref refs/remotes/origin/main " + forge.id("fork"));
  CHECK(figures_of(forge.gate_checkout()) == "12 -> 22");

  forge.check_out("topic", "");
  forge.in_checkout("git remote set-url origin $OUT/gone");
  const Ran ran = forge.gate_checkout();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("target branch 'main'") && has("credentials"));
}

TEST_CASE("the Jenkinsfile's shell step fails on a regression and leaves what it publishes") {
  Forge forge;
  on_jenkins(forge);
  forge.check_out("topic", "");
  if (GENERATE(true, false)) forge.in_checkout(merge_as_jenkins_does);
  forge.environment["JENKINSFILE"] = PERFGATE_SOURCE_DIR "/ci/Jenkinsfile";
  forge.sh(
      R"(ln -s $PERFGATE $OUT/bin; sed -n "/sh '''/,/^ *'''/{/'''/!p}" "$JENKINSFILE" >$OUT/step)");
  CHECK(forge.try_sh("cd $OUT/ci; sh -xe $OUT/step").status == 1);
  CHECK(
      forge.in_checkout(
          R"x(xmllint --xpath 'count(//failure)' $(sed -n "s/^ *junit '\(.*\)'/\1/p" "$JENKINSFILE"))x") ==
      "1");
  CHECK_THAT(forge.in_checkout(R"x(ls $(sed -n "s/.*artifacts: '\(.*\)'/\1/p" "$JENKINSFILE"))x"),
             has("report.json") && has("report.md"));

  forge.in_checkout(
      "echo 10 >change; git commit -qam faster; echo 1 >more; git add more; git commit -qm more");
  CHECK(forge.try_sh("cd $OUT/ci; sh -xe $OUT/step").status == 0);
}

TEST_CASE("in CI named revisions are fetched and the job's edits are a part of head") {
  Forge forge;
  forge.environment["CI"] = "true";
  forge.check_out("topic");
  CHECK(figures_of(forge.gate_checkout("compare HEAD~3 HEAD")) == "100 -> 20");
  forge.check_out("topic");
  CHECK(figures_of(forge.gate_checkout("compare origin/main...HEAD")) == "10 -> 20");
  CHECK(figures_of(forge.gate_checkout("compare fork main")) == "10 -> 12");

  forge.on_github("pull_request", forge.pull_request_event(), forge.id("refs/pull/1/merge"));
  forge.in_checkout("echo 30 >change");
  const Ran ran = forge.gate_checkout();
  CHECK(figures_of(ran) == "10 -> 30");
  CHECK_THAT(ran.out, has("the job's edits"));
}

TEST_CASE("a shallow clone finds where a change left a branch that the target has since merged") {
  Forge forge("Slow down\n\nPerfgate-Accept: a");
  forge.sh(R"(git checkout -qb stacked topic~1; echo 40 >change; git commit -qam slower
              git checkout -q topic; for i in 1 2 3 4 5 6 7 8; do git commit -q --allow-empty -m $i; done
              git checkout -q main; git merge -q --no-edit --no-ff topic)");
  on_jenkins(forge);
  forge.check_out("stacked");
  const Ran ran = forge.gate_checkout();
  CHECK(figures_of(ran) == "20 -> 40");
  CHECK(ran.status == 1);
}

TEST_CASE("a base that cannot be fetched is never replaced in silence") {
  Forge forge;
  forge.check_out("topic", "--depth=2");
  forge.in_checkout("git remote set-url origin $OUT/gone");
  forge.on_github("push", push_event(std::string(40, '0'), forge.id("topic"), false),
                  forge.id("topic"));
  CHECK_THAT(forge.gate_checkout().warnings(), has("only the last commit"));
  forge.on_github("push", push_event(forge.id("fork"), forge.id("topic"), true), forge.id("topic"));
  CHECK(forge.gate_checkout().status == 2);
}

TEST_CASE("any other event compares a branch with the default one") {
  Forge forge;
  forge.check_out("topic");
  forge.on_github("issue_comment", R"({"repository": {"default_branch": "main"}})",
                  forge.id("main"));
  forge.environment["GITHUB_REF_NAME"] = "main";
  CHECK(figures_of(forge.gate_checkout()) == "10 -> 20");
}

TEST_CASE("Jenkins's primary branch makes the trend, and its build serves a change request") {
  Forge forge;
  forge.environment.insert({{"JENKINS_URL", "x"},
                            {"BRANCH_NAME", "main"},
                            {"BRANCH_IS_PRIMARY", "true"},
                            {"BUILD_NUMBER", "1"}});
  const std::string gate = "compare --build true --history $OUT/h.db";
  forge.check_out("main", "");
  CHECK(forge.gate_checkout(gate).status == 1);
  CHECK(forge.gate("history --history $OUT/h.db").report["runs"][0]["type"] == "rolling");

  forge.environment.erase("BRANCH_IS_PRIMARY");
  forge.environment.insert({{"CHANGE_ID", "1"}, {"CHANGE_TARGET", "main"}});
  forge.environment["BRANCH_NAME"] = "PR-1";
  forge.check_out("topic", "");
  forge.in_checkout(merge_as_jenkins_does);
  CHECK_THAT(forge.gate_checkout(gate).err, has("base: using the cached build"));
  CHECK(forge.gate("history --history $OUT/h.db").report["runs"][1]["type"] == "private");
}

TEST_CASE("a fork's own branch is not taken for the target, as Bitbucket Cloud clones the fork") {
  Forge forge;
  on_jenkins(forge);
  forge.environment["CHANGE_FORK"] = "guest";
  forge.environment["CHANGE_URL"] = "https://bitbucket.invalid/team/app/pull-requests/1";
  // The fork's main has the slowdown already.
  forge.sh(R"(git clone -q --bare . $OUT/team/app.git; git clone -q --bare . $OUT/guest/app.git
              git -C $OUT/guest/app.git update-ref refs/heads/main topic~1)");
  forge.check_out("topic", "");
  forge.in_checkout("git remote set-url origin file://$OUT/guest/app.git");
  CHECK(figures_of(forge.gate_checkout()) == "10 -> 20");

  forge.sh("rm -rf $OUT/team");
  CHECK_THAT(forge.gate_checkout().err, has("this clone is of the fork"));
  forge.environment.erase("CHANGE_URL");
  CHECK(forge.gate_checkout().status == 2);
}

TEST_CASE("the GitLab job takes base's build from the default branch's cache") {
  Forge forge;
  forge.sh(
      "printf '[build]\\ncommand = \"echo >>$OUT/builds\"\\n' >>perfgate.toml; git commit -qam "
      "Build; "
      "git checkout -q topic; git rebase -q main; ln -s $PERFGATE $OUT/bin");
  forge.environment.insert({{"GITLAB_CI", "true"},
                            {"CI_DEFAULT_BRANCH", "main"},
                            {"PERFGATE_CACHE_SIZE", "1B"},
                            {"PERFGATE_CACHE_DIR", forge.outside() / "cache"},
                            {"JOB", PERFGATE_SOURCE_DIR "/ci/gitlab-ci.yml"}});
  const std::string job =
      R"(sed -n '/^  script:/,/^  artifacts:/s/^    - //p' "$JOB" >$OUT/job; sh $OUT/job)";
  forge.check_out("main", "");
  forge.in_checkout("export CI_COMMIT_BRANCH=main CI_JOB_ID=1;" + job +
                    "; mv *.tar $OUT; rm -r $OUT/cache $OUT/builds");
  forge.check_out("topic", "");
  forge.in_checkout("cp $OUT/*.tar .; export CI_JOB_ID=2 CI_MERGE_REQUEST_DIFF_BASE_SHA=" +
                    forge.id("main") + ";" + job);
  CHECK(forge.lines_in(forge.outside() / "builds") == 1);
  CHECK(forge.in_checkout("xmllint --xpath 'count(//failure)' perf.xml") == "1");
}

}  // namespace perfgate::testing
