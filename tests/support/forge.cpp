#include "support/forge.hpp"

#include <fmt/format.h>

#include "support/catch.hpp"

namespace perfgate::testing {

Forge::Forge(const std::string& topic_message) {
  write("perfgate.toml", scored_benchmark("a", "echo $(($(cat change) + $(cat trunk)))"));
  sh("message=" + shell_quote(topic_message) + R"sh(
     save() { echo $2 >$1; git add -A; git commit -qm "$3"; }
     echo 0 >trunk; save change 100 "$(printf 'Old\n\nPerfgate-Accept: *')"
     save change 10 Fork; git tag fork; git checkout -qb topic
     save change 20 "$message"; save notes 1 'Add notes'
     git checkout -q main; save trunk 1 One; save trunk 2 Two
     git checkout -q --detach; git merge -q --no-ff topic -m 'Test merge'
     git update-ref refs/pull/1/merge HEAD; git checkout -q main
     git config uploadpack.allowFilter true)sh");
}

std::string Forge::id(const std::string& revision) const {
  return sh("git rev-parse " + shell_quote(revision));
}

void Forge::check_out(const std::string& ref, const std::string& fetch_options) const {
  sh(fmt::format(R"(origin=file://$PWD; rm -rf $OUT/ci; git init -q $OUT/ci; cd $OUT/ci
                    git remote add origin $origin
                    git fetch -q --no-tags {} origin +{}:refs/remotes/origin/PR-1
                    git checkout -q --detach origin/PR-1)",
                 fetch_options, ref));
}

std::string Forge::in_checkout(const std::string& script) const {
  return sh("cd $OUT/ci\n" + script);
}

Ran Forge::gate_checkout(const std::string& arguments) const {
  Ran ran = try_sh("cd $OUT/ci; exec $PERFGATE " + arguments + " --json $HOME/job.json");
  UNSCOPED_INFO(ran.text());
  return ran;
}

void Forge::on_github(const std::string& name, const std::string& event, const std::string& sha) {
  write(outside() / "event.json", event);
  environment["GITHUB_ACTIONS"] = "true";
  environment["GITHUB_EVENT_NAME"] = name;
  environment["GITHUB_EVENT_PATH"] = outside() / "event.json";
  environment["GITHUB_SHA"] = sha;
  environment["GITHUB_WORKSPACE"] = checkout();
}

std::string Forge::pull_request_event() const {
  return fmt::format(R"({{"number": 1, "pull_request": {{"number": 1,
                          "base": {{"ref": "main", "sha": "{}"}},
                          "head": {{"ref": "topic", "sha": "{}"}}}}}})",
                     id("main~1"), id("topic"));
}

bool pack_release(const Sandbox& box) {
  if (!fs::exists(PERFGATE_BUILD_DIR "/portable/perfgate")) {
    skip("it needs a build with -DPERFGATE_PORTABLE=ON");
    return false;
  }
  box.sh(shell_quote(PERFGATE_SOURCE_DIR "/ci/pack-release") + " " +
         shell_quote(PERFGATE_BUILD_DIR) + " $OUT/release");
  return true;
}

std::string figures_of(const Ran& ran) {
  const Json::Value result = ran.result("a", "score");
  return fmt::format("{} -> {}", result["base"]["median"].asInt(),
                     result["head"]["median"].asInt());
}

}  // namespace perfgate::testing
