#include "support/catch.hpp"
#include "support/forge.hpp"

namespace perfgate::testing {

TEST_CASE("base's policy is the default where CI judges a proposed change") {
  const auto [variables, flags, status] = GENERATE(table<Environment, std::string, int>({
      {{{"GITHUB_ACTIONS", "true"}, {"GITHUB_EVENT_NAME", "pull_request"}}, "", 1},
      {{{"GITHUB_ACTIONS", "true"}, {"GITHUB_EVENT_NAME", "merge_group"}}, "", 1},
      {{{"GITHUB_ACTIONS", "true"}, {"GITHUB_EVENT_NAME", "pull_request"}},
       "--policy-from head",
       0},
      {{{"GITHUB_ACTIONS", "true"}, {"GITHUB_EVENT_NAME", "push"}}, "", 0},
      {{{"CHANGE_ID", "1"}, {"CHANGE_TARGET", "main"}}, "", 1},
      {{{"CI", "true"}, {"BUILDKITE_PULL_REQUEST", "false"}}, "", 0},
  }));
  Sandbox box;
  box.environment.insert(variables.begin(), variables.end());
  box.write("n", "10\n");
  box.commit();
  box.write("perfgate.toml", scored_benchmark("a", "cat n"));
  box.commit();
  box.sh(R"(echo 20 >n; printf '[policy]\nthreshold = "500%%"\n' >>perfgate.toml)");
  box.commit();
  CHECK(box.gate("compare HEAD~1 HEAD " + flags).status == status);
  CHECK(box.gate("compare HEAD~2 HEAD " + flags).status == 0);  // That base has no config.
}

TEST_CASE("a change to the policy is reported and base's can be enforced") {
  const auto [script, difference] = GENERATE(table<std::string, std::string>({
      {R"(echo 'threshold = "500%"' >>perfgate.toml)", "threshold is 500%, was 5%"},
      {R"(echo 'threshold = "500%"' >>shared.toml)", "threshold is 500%, was 5%"},
      {R"(printf '[[policy.rule]]\nmatch = "a"\naction = "warn"\n' >>perfgate.toml)",
       "action for 'a' is warn, was not set"},
      {R"(sed -i "s/^unit.*/&\nbetter = 'higher'/" perfgate.toml)", "is no longer lower"},
  }));
  const Sandbox box;
  box.write("shared.toml", "[policy]\n");
  box.write("perfgate.toml",
            scored_benchmark("a", "cat n") + "[policy]\nextends = 'here/shared.toml'\n");
  box.sh("ln -s . here");
  box.write("n", "10\n");
  box.commit();
  box.sh("echo 20 >n; " + script);
  box.commit();

  const Ran loosened = box.gate();
  CHECK(loosened.status == 0);
  CHECK_THAT(loosened.warnings(), has("policy differs") && has(difference));
  const Ran enforced = box.gate("compare HEAD~1 HEAD --policy-from base");
  CHECK(enforced.status == 1);
  CHECK_THAT(enforced.out, has(difference));
  // With base checked out, its policy is in force, and head's change is still shown.
  box.sh("git checkout -q HEAD~1");
  CHECK(box.gate("compare HEAD main").status == 1);
}

TEST_CASE("a new overlay gets a warning") {
  const Sandbox box;
  box.write("n", "10\n");
  box.commit_change("perfgate.toml", scored_benchmark("a", "cat n"),
                    "[build]\noverlay = ['n']\n" + scored_benchmark("a", "cat n"));
  CHECK_THAT(box.gate().warnings(), has("overlay 'n' is new"));
}

TEST_CASE("a policy that is only written differently is not reported") {
  const Sandbox box;
  const std::string benchmark = scored_benchmark("a", "cat n");
  box.write("n", "10\n");
  box.commit_change(
      "perfgate.toml", benchmark + "[policy]\nthreshold = '3%'\nmin_runs = 6\n",
      "# Ours\n" + benchmark + "[policy]\nextends = 'default'\nmin_runs=6\nthreshold=\"3%\"\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, !has("differ"));
}

TEST_CASE("a redefined benchmark is reported and base's rules may name one that is gone") {
  const Sandbox box;
  box.write("n", "10\n");
  box.commit_change("perfgate.toml",
                    scored_benchmark("a", "cat n") + scored_benchmark("b", "cat n") +
                        "[[policy.rule]]\nmatch = 'b'\non_removed = 'fail'\n",
                    scored_benchmark("a", "cat n >/dev/null; echo 1"));
  CHECK(box.gate().status == 0);
  const Ran ran = box.gate("compare HEAD~1 HEAD --policy-from base");
  CHECK(ran.status == 1);
  CHECK_THAT(ran.out, has("defines 'a' differently") && has("'b' went missing"));
}

TEST_CASE("a trailer in any commit of the change accepts a slowdown and an older one does not") {
  const auto [message, verdict, remark] = GENERATE(table<std::string, std::string, std::string>({
      {"Slow down\n\nFor safety.\n\nperfgate-accept: a*\nRefs: 7", "accepted", "Accepted by"},
      {"Slow down\r\n\r\nPerfgate-Accept: a\r\n", "accepted", "Accepted by"},
      {"Slow down", "regressed", "FAIL"},
      {"Slow down\n\nPerfgate-Accept: b", "regressed", "matches no benchmark"},
      {"Slow down\n\nPerfgate-Accept: a\n\nFor safety.", "regressed", "is no trailer"},
  }));
  Forge forge(message);
  CHECK(forge.gate("compare main...topic").verdict("a", "score") == verdict);

  forge.check_out("refs/pull/1/merge");
  forge.on_github("pull_request", forge.pull_request_event(), forge.id("refs/pull/1/merge"));
  const Ran ran = forge.gate_checkout();
  CHECK(ran.verdict("a", "score") == verdict);
  CHECK(ran.status == (verdict == "accepted" ? 0 : 1));
  CHECK_THAT(ran.out, has(remark));
}

TEST_CASE("where history is cut off an old trailer is not taken for the change's") {
  const Forge forge;
  forge.check_out("topic", "");
  forge.in_checkout("git fetch -q --depth=1 origin main:refs/remotes/origin/main");
  const Ran ran = forge.gate_checkout("compare origin/main HEAD");
  CHECK(ran.status == 1);
  CHECK_THAT(ran.out, has("Not every commit could be searched"));
}

}  // namespace perfgate::testing
