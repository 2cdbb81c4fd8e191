#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/forge.hpp"

namespace perfgate::testing {
namespace {

// Runs the action under act, on a checkout of the forge's test merge.
class ActionRun {
 public:
  Forge forge;

  ActionRun() {
    forge.use_callers_tools();
    forge.environment["SOURCE"] = PERFGATE_SOURCE_DIR;
    forge.write(forge.outside() / "event.json", forge.pull_request_event());
    forge.write(forge.outside() / "comments.json", "[]");
    forge.sh(
        R"(mkdir $OUT/action; cd "$SOURCE"; cp -r action.yml ci cmake CMakeLists.txt policies src templates $OUT/action)");
    forge.check_out("refs/pull/1/merge");
  }

  // If not, the test is marked as skipped.
  [[nodiscard]] bool is_possible() const {
    // act reaches outward whenever it starts, so even this does not start it.
    if (forge.try_sh("command -v act && unshare -rn ip link set lo up").status == 0) return true;
    skip("it needs act, and a network namespace");
    return false;
  }

  // `inputs` are lines of YAML. A later step keeps the outputs in $OUT/outputs.
  Ran run(const std::string& inputs, const std::string& token = "writer",
          const std::string& flags = "") const {
    forge.write(forge.outside() / "workflow.yml", fmt::format(R"(
on: pull_request
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: local/perfgate@v1
        id: gate
        with: {{ {} }}
      - if: always()
        run: echo $VERDICT $REGRESSIONS $(cat "$JSON" "$JUNIT" "$MARKDOWN" | grep -c REGRESSED) >{}/outputs
        env:
          VERDICT: ${{{{ steps.gate.outputs.verdict }}}}
          REGRESSIONS: ${{{{ steps.gate.outputs.regressions }}}}
          JSON: ${{{{ steps.gate.outputs.json }}}}
          JUNIT: ${{{{ steps.gate.outputs.junit }}}}
          MARKDOWN: ${{{{ steps.gate.outputs.markdown }}}}
)",
                                                              inputs, forge.outside().string()));
    forge.write(forge.outside() / "act", fmt::format(R"(#!/bin/sh
ACT_DISABLE_VERSION_CHECK=1 exec act pull_request -e $OUT/event.json -W $OUT/workflow.yml \
  -P ubuntu-latest=-self-hosted --no-cache-server --cache-server-addr 127.0.0.1 \
  --artifact-server-addr 127.0.0.1 --action-offline-mode --container-daemon-socket - \
  --local-repository local/perfgate@v1=$OUT/action --env GITHUB_API_URL=$API_URL \
  --env GITHUB_REPOSITORY=owner/project -s GITHUB_TOKEN={} {}
)",
                                                     token, flags));
    Ran ran = forge.try_sh(R"(cd $OUT/ci; unshare -rn sh -c 'ip link set lo up &&
        python3 "$SOURCE/tests/support/comment_api.py" $OUT/comments.json $OUT/act')");
    UNSCOPED_INFO(ran.text());
    return ran;
  }

  [[nodiscard]] std::string outputs() const { return forge.sh("cat $OUT/outputs"); }
  [[nodiscard]] std::string comments(const std::string& query) const {
    return forge.sh("jq -r " + shell_quote(query) + " $OUT/comments.json");
  }
};

constexpr const char* with_binary = "binary: '" PERFGATE_PROGRAM "'";

}  // namespace

TEST_CASE("the action fails on a regression and keeps one comment up to date") {
  const ActionRun action;
  if (!action.is_possible()) return;
  CHECK(action.run(with_binary).status != 0);
  CHECK(action.outputs() == "fail 1 2");
  CHECK_THAT(action.comments(".[0].body"), has("FAIL") && has("| a | score |"));

  // A person's copy of it, and a page of other comments, now come first.
  action.forge.sh(
      R"(cd $OUT; jq '[(.[0] | .user = {type: "User", login: "x"}), (range(120) | {body: "hi"}), .[0]]
                     | to_entries | map(.value + {id: .key})' comments.json >new; mv new comments.json)");
  CHECK(action.run(std::string(with_binary) + ", accept: \"b\\na\"").status == 0);
  CHECK(action.outputs() == "pass 0 0");
  CHECK(action.comments("length") == "122");
  CHECK_THAT(action.comments(".[0].body"), has("FAIL"));
  CHECK_THAT(action.comments(".[121].body"), has("PASS") && has("accepted"));
}

TEST_CASE("a read-only token never changes the action's verdict") {
  const ActionRun action;
  if (!action.is_possible()) return;
  const Ran passed = action.run(std::string(with_binary) + ", threshold: 500%", "reader");
  CHECK(passed.status == 0);
  CHECK_THAT(passed.out, has("HTTP 403") && has("### perfgate"));
  CHECK(action.run(with_binary, "reader").status != 0);
  CHECK(action.outputs() == "fail 1 2");
  CHECK(action.comments("length") == "0");
}

TEST_CASE("the action's inputs stay text and its token stays out of the build") {
  const ActionRun action;
  if (!action.is_possible()) return;
  const Ran ran = action.run(
      std::string(with_binary) +
      R"x(, build: 'env >$OUT/seen', accept: '"; touch $OUT/run; $(touch $OUT/run) "')x");
  CHECK(action.outputs() == "fail 1 2");
  CHECK_FALSE(fs::exists(action.forge.outside() / "run"));
  CHECK_THAT(action.forge.read(action.forge.outside() / "seen"),
             has("GITHUB_ACTIONS") && !has("writer"));

  CHECK(action.run(std::string(with_binary) + ", base: fork, head: main, threshold: 50%").status ==
        0);
  CHECK_THAT(action.run("binary: nonesuch").out, has("names no executable file"));
}

// Hidden, as it builds perfgate: run it with perfgate_tests '[release]'.
TEST_CASE("the action builds perfgate once from a clone and then takes it from a cache",
          "[.release]") {
  const ActionRun action;
  if (!action.is_possible()) return;
  const Forge& forge = action.forge;
  forge.sh(R"(rm -rf $OUT/action; git clone -q "file://$SOURCE" $OUT/action)");
  // Stand-ins for GitHub's cache. As on its runners, the tool cache does not outlast a job.
  for (const auto& [operation, script] : std::map<std::string, std::string>{
           {"restore",
            R"(test ! -d "$OUT/$KEY" || { mkdir -p "$FOLDER"; cp -rT "$OUT/$KEY" "$FOLDER"; })"},
           {"save", R"(cp -rT "$FOLDER" "$OUT/$KEY")"}}) {
    forge.write(
        forge.outside() / "cache" / operation / "action.yml",
        "inputs: {key: {}, path: {}}\nruns:\n  using: composite\n  steps:\n    - shell: bash\n"
        "      env: {KEY: '${{ inputs.key }}', FOLDER: '${{ inputs.path }}'}\n      run: " +
            script + "\n");
  }
  const std::string flags = "--local-repository actions/cache@v4=$OUT/cache";
  CHECK_THAT(action.run("github-cache: true", "writer", flags).out, has("Building CXX"));
  CHECK(action.outputs() == "fail 1 2");
  forge.sh("rm -r $HOME/.cache/act/tool_cache/perfgate $OUT/outputs");
  CHECK_THAT(action.run("github-cache: true", "writer", flags).out, !has("Building CXX"));
  CHECK(action.outputs() == "fail 1 2");

  forge.sh("rm $OUT/outputs");
  CHECK_THAT(action.run("").out, !has("Building CXX"));
  CHECK(action.outputs() == "fail 1 2");

  forge.sh("rm -rf $OUT/action $HOME/.cache");
  CHECK(forge.try_sh("$OUT/perfgate-*/bin/perfgate compare main...topic --policy strict").status ==
        1);
}

TEST_CASE("the workflows pass actionlint") {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh("command -v actionlint").status != 0) return skip("it needs actionlint");
  // Calling the action by a local path has actionlint read its inputs too.
  box.environment["SOURCE"] = PERFGATE_SOURCE_DIR;
  box.sh(
      R"(mkdir -p .github/workflows; cp "$SOURCE/action.yml" .; cp "$SOURCE"/ci/workflows/* .github/workflows
            cd .github/workflows; for name in *; do sed 's|OWNER/perfgate@COMMIT|./|' "$name" >"local-$name"; done)");
  const Ran ran = box.try_sh("actionlint");
  CHECK(ran.text().empty());
  CHECK(ran.status == 0);
}

}  // namespace perfgate::testing
