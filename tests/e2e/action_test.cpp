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
on: [pull_request, push, workflow_run]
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
ACT_DISABLE_VERSION_CHECK=1 exec env -u EVENT -u API_URL act ${{EVENT:-pull_request}} -e $OUT/event.json -W $OUT/workflow.yml \
  -P ubuntu-latest=-self-hosted --no-cache-server --cache-server-addr 127.0.0.1 \
  --artifact-server-addr 127.0.0.1 --action-offline-mode --container-daemon-socket - \
  --local-repository local/perfgate@v1=$OUT/action --env GITHUB_API_URL=$API_URL \
  --env GITHUB_SERVER_URL=$API_URL --env GITHUB_REPOSITORY=owner/project -s GITHUB_TOKEN={} {}
)",
                                                     token, flags));
    Ran ran = forge.try_sh(R"(cd $OUT/ci; unshare -rn sh -c 'ip link set lo up &&
        python3 "$SOURCE/tests/support/github_stand_in.py" $OUT $OUT/act')");
    UNSCOPED_INFO(ran.text());
    return ran;
  }

  // Stands in for GitHub's cache, in $OUT/saved. Returns the flags for that.
  [[nodiscard]] std::string offer_cache() const {
    const std::string inputs = R"(inputs: {key: {}, path: {}, restore-keys: {}}
outputs: {cache-matched-key: {value: '${{ steps.work.outputs.found }}'}}
runs:
  using: composite
  steps:
    - id: work
      shell: bash
      env: {KEY: '${{ inputs.key }}', FILE: '${{ inputs.path }}', START: '${{ inputs.restore-keys }}'}
      run: |
        mkdir -p $OUT/saved; cd $OUT/saved
        )";
    forge.write(forge.outside() / "cache/save/action.yml", inputs + R"(cp -rT "$FILE" "$KEY")");
    forge.write(
        forge.outside() / "cache/restore/action.yml",
        inputs +
            R"(for found in "$KEY" ${START:+"$START"*}; do [ ! -e "$found" ] || )"
            R"({ mkdir -p "${FILE%/*}"; cp -rT "$found" "$FILE"; echo "found=$found" >>$GITHUB_OUTPUT; break; }; done)");
    return "--local-repository actions/cache@" +
           forge.sh(
               R"(grep -om1 '@[0-9a-f]\{40\}' "$SOURCE/ci/action/cache/action.yml" | cut -c2-)") +
           "=$OUT/cache";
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

TEST_CASE("a comment is tried again while GitHub is busy, and a refusal gives its own reason") {
  const ActionRun action;
  if (!action.is_possible()) return;
  CHECK_THAT(action.run(with_binary, "locked").out,
             has("Validation Failed") && !has("pull-requests: write"));
  CHECK_THAT(action.run(with_binary, "unlucky").out,
             has("HTTP 429") && has("HTTP 502") && !has("No comment"));
  CHECK(action.comments("length") == "1");
}

TEST_CASE("the action takes its release, unless that is damaged or of other sources") {
  const ActionRun action;
  if (!action.is_possible() || !pack_release(action.forge)) return;
  const Forge& forge = action.forge;
  forge.write(forge.outside() / "action/ci/action/install",
              "#!/bin/sh\necho It would be built; exit 1\n");
  CHECK_THAT(action.run("").out, has("Took release") && !has("would be built"));
  CHECK(action.outputs() == "fail 1 2");
  CHECK_THAT(action.run("").out, !has("Took release") && !has("would be built"));

  forge.sh("echo >>$OUT/action/src/cli/main.cpp");
  CHECK_THAT(action.run("").out, has("has changes that release") && has("would be built"));
  forge.sh("echo | tee -a $OUT/release/*.tar.gz");
  CHECK_THAT(action.run("").out, has("does not match its checksum") && !has("would be built"));
  forge.sh("rm -r $OUT/release");
  CHECK_THAT(action.run("").out, has("would be built"));
}

TEST_CASE("a pull request takes base's build from the push that made it") {
  ActionRun action;
  if (!action.is_possible()) return;
  Forge& forge = action.forge;
  const std::string flags = action.offer_cache();
  // Unlike GitHub, act gives each job's workspace a new path.
  const std::string inputs = fmt::format(
      "{}, github-cache: true, working-directory: '{}', build: 'echo >>$OUT/builds; date >built'",
      with_binary, forge.checkout().string());
  forge.environment["EVENT"] = "push";
  forge.write(forge.outside() / "event.json", fmt::format(R"({{"before": "{}", "after": "{}"}})",
                                                          forge.id("main~1"), forge.id("main")));
  forge.check_out("main", "");
  action.run(inputs, "writer", flags);
  CHECK(forge.lines_in(forge.outside() / "builds") == 2);

  forge.sh("rm -r $HOME/.cache/perfgate");
  forge.environment.erase("EVENT");
  forge.write(forge.outside() / "event.json", forge.pull_request_event());
  forge.check_out("refs/pull/1/merge");
  CHECK_THAT(action.run(inputs, "writer", flags).out, has("base: using the cached build"));
  CHECK(forge.lines_in(forge.outside() / "builds") == 3);
}

TEST_CASE("shards leave no comment, and the step that merges them leaves one") {
  const ActionRun action;
  if (!action.is_possible()) return;
  const std::string out = action.forge.outside();
  const std::string merging =
      fmt::format("{}, accept-label: ok, reports: '{}/shard-*'", with_binary, out);
  for (const int shard : {1, 2}) {
    action.run(fmt::format("{0}, shard: {1}/2, json: '{2}/shard-{1}'", with_binary, shard, out));
    CHECK(action.comments("length") == (shard == 1 ? "0" : "1"));
    CHECK(action.run(merging).status != 0);
    CHECK(action.outputs() == (shard == 1 ? "error 0 0" : "fail 1 2"));
  }
  action.forge.sh(
      R"(cd $OUT; jq '.pull_request.labels = [{name: "ok"}]' event.json >new; mv new event.json)");
  CHECK(action.run(merging).status == 0);
  CHECK(action.comments("length") == "1");
  CHECK_THAT(action.comments(".[0].body"), has("PASS") && has("the label 'ok'"));
}

TEST_CASE("a fork's report is put on the pull request that GitHub has for that commit") {
  ActionRun action;
  if (!action.is_possible()) return;
  Forge& forge = action.forge;
  forge.sh("$PERFGATE compare main...topic --json $OUT/fork.json || true");
  forge.environment["EVENT"] = "workflow_run";
  forge.write(forge.outside() / "pulls.json",
              R"x([{"number": 7, "head": {"label": "guest:a&b$(c)", "sha": "old"}},
                                                  {"number": 1, "head": {"label": "guest:a&b$(c)", "sha": "new"}}])x");
  for (const std::string commit : {"gone", "new"}) {
    forge.write(
        forge.outside() / "event.json",
        R"x({"workflow_run": {"head_branch": "a&b$(c)", "head_repository": {"owner": {"login": "guest"}}, "head_sha": ")x" +
            commit + "\"}}");
    action.run(fmt::format("{}, reports: '{}/fork.json'", with_binary, forge.outside().string()));
    CHECK(action.comments("length") == (commit == "new" ? "1" : "0"));
  }
  CHECK_THAT(action.comments(".[0].body"), has("FAIL") && has("could have altered it"));
}

TEST_CASE("a cancel that signals only the step's shell still leaves a report") {
  Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "echo >$OUT/begun; sleep 600"));
  box.commit_change("n", "1", "2");
  box.environment["GITHUB_ACTION_PATH"] = PERFGATE_SOURCE_DIR;
  const Ran ran = box.try_sh(R"sh(
      sed -n "s/^ *run: '\(.*action\/compare.\)'/\1/p" "$GITHUB_ACTION_PATH/action.yml" >$OUT/step
      INPUT_PROGRAM=$PERFGATE INPUT_BASE=HEAD~1 INPUT_HEAD=HEAD INPUT_JSON=$OUT/r.json RUNNER_TEMP=$OUT bash -e $OUT/step &
      until [ -e $OUT/begun ] || ! kill -0 $!; do sleep 0.05; done
      kill -TERM $!; wait $!)sh");
  CHECK(ran.status == 2);
  CHECK(box.sh("jq -r .verdict $OUT/r.json") == "error");
}

// Hidden, as it builds perfgate: run it with perfgate_tests '[release]'.
TEST_CASE("the action builds perfgate once from a clone and then takes it from a cache",
          "[.release]") {
  const ActionRun action;
  if (!action.is_possible()) return;
  const Forge& forge = action.forge;
  forge.sh(R"(rm -rf $OUT/action; git clone -q "file://$SOURCE" $OUT/action)");
  const std::string flags = action.offer_cache();
  CHECK_THAT(action.run("github-cache: true", "writer", flags).out, has("Building CXX"));
  CHECK(action.outputs() == "fail 1 2");
  forge.sh("rm -r $HOME/.cache/act/tool_cache/perfgate $OUT/outputs");
  CHECK_THAT(action.run("github-cache: true", "writer", flags).out, !has("Building CXX"));
  CHECK(action.outputs() == "fail 1 2");

  forge.sh("rm $OUT/outputs");
  CHECK_THAT(action.run("").out, !has("Building CXX"));
  CHECK(action.outputs() == "fail 1 2");

  forge.sh("rm -rf $OUT/action $HOME/.cache");
  CHECK(forge.try_sh("$OUT/saved/perfgate-*/bin/perfgate compare main...topic --policy strict")
            .status == 1);
}

TEST_CASE("the workflows pass actionlint") {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh("command -v actionlint").status != 0) return skip("it needs actionlint");
  // Calling the action by a local path has actionlint read its inputs too.
  box.environment["SOURCE"] = PERFGATE_SOURCE_DIR;
  box.sh(
      R"(mkdir -p .github/workflows; cp "$SOURCE/action.yml" .; cp "$SOURCE"/ci/workflows/* "$SOURCE"/.github/workflows/* .github/workflows
            cd .github/workflows; for name in *; do sed 's|OWNER/perfgate@COMMIT|./|' "$name" >"local-$name"; done)");
  const Ran ran = box.try_sh("actionlint");
  CHECK(ran.text().empty());
  CHECK(ran.status == 0);
}

}  // namespace perfgate::testing
