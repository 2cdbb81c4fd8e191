#include <unistd.h>

#include "support/catch.hpp"
#include "support/forge.hpp"

namespace perfgate::testing {
namespace {

// Base and head differ in a submodule that lies inside another, each with a relative address.
void add_nested_submodules(const Forge& forge) {
  forge.write("perfgate.toml", scored_benchmark("a", "cat lib/inner/n"));
  forge.sh(R"(
    save() { git add -A; git commit -qm "$1"; }
    git init -q ../inner; (cd ../inner; echo 10 >n; save one)
    git init -q ../outer; (cd ../outer; git submodule -q add ../inner inner; save one)
    git submodule -q add --name library ../outer lib; save base
    (cd ../inner; echo 20 >n; save two)
    (cd ../outer/inner; git pull -q; cd ..; save two)
    git -C lib pull -q; save head)");
}

}  // namespace

TEST_CASE("outside CI a shallow clone gets the command that fetches what it lacks") {
  const Forge forge;
  forge.check_out("main");
  const Ran ran = forge.gate_checkout();
  CHECK(ran.status == 2);
  const std::string command = "git fetch --no-tags --depth=1 origin " + forge.id("main~1");
  REQUIRE_THAT(ran.err, has("shallow") && has(command));
  forge.in_checkout(command);
  CHECK(figures_of(forge.gate_checkout()) == "11 -> 12");
}

TEST_CASE("a partial or sparse clone gives whole trees") {
  const Forge forge;
  forge.write("perfgate.toml", scored_benchmark("a", "echo $(($(cat far/n) + $(cat trunk)))"));
  forge.write(".gitattributes", "far export-ignore\n");
  forge.commit_change("far/n", "10\n", "20\n");
  const std::string options =
      GENERATE("--filter=blob:none", "--filter=tree:0", "--filter=blob:none --sparse");
  forge.sh("git clone -q " + options + " file://$PWD $OUT/ci");
  CHECK(figures_of(forge.gate_checkout()) == "12 -> 22");
  forge.in_checkout("echo 5 >trunk");
  CHECK(figures_of(forge.gate_checkout()) == "22 -> 25");
}

TEST_CASE("edits are found in an index that libgit2 cannot read") {
  const Forge forge;
  forge.write("perfgate.toml", scored_benchmark("a", "echo $(($(cat far/n) + $(cat trunk)))"));
  forge.write("far/n", "10\n");
  forge.commit();
  forge.sh(
      GENERATE("git update-index --split-index", "git sparse-checkout set --sparse-index near"));
  forge.write("trunk", "5\n");
  const std::string before = forge.sh("sha1sum .git/*index*");
  CHECK(figures_of(forge.gate("compare")) == "12 -> 15");
  CHECK(forge.sh("sha1sum .git/*index*") == before);
}

TEST_CASE("a linked worktree is gated from any of its folders") {
  const Forge forge;
  forge.sh("git worktree add -q $OUT/ci topic; mkdir $OUT/ci/sub");
  CHECK(figures_of(forge.try_sh(
            "cd $OUT/ci/sub; $PERFGATE compare main...HEAD --json $HOME/job.json")) == "10 -> 20");
}

TEST_CASE("in CI submodules are fetched at each side's commit") {
  Forge forge;
  add_nested_submodules(forge);
  forge.check_out("main");
  const bool initialised = GENERATE(false, true);
  if (initialised) forge.in_checkout("git submodule -q update --init --recursive --depth 1");
  const std::string state = "git status --short; git submodule status --recursive; cat .git/config";
  const std::string before = forge.in_checkout(state);

  const Ran at_home = forge.gate_checkout("compare HEAD HEAD");
  CHECK(at_home.status == (initialised ? 0 : 2));
  forge.environment["CI"] = "true";
  CHECK(figures_of(forge.gate_checkout("compare HEAD~1 HEAD")) == "10 -> 20");
  CHECK(forge.in_checkout(state) == before);
}

TEST_CASE("LFS files are fetched and a touched one is no edit") {
  const Forge forge;
  if (forge.try_sh("git lfs version").status != 0) return skip("it needs git-lfs");
  forge.sh("git lfs install --skip-repo; git lfs track n");
  forge.write("perfgate.toml", scored_benchmark("a", "cat n"));
  forge.commit_change("n", "10\n", "20\n");
  forge.sh(std::string(GENERATE("", "GIT_LFS_SKIP_SMUDGE=1 ")) +
           "git clone -q file://$PWD $OUT/ci");
  forge.in_checkout("touch -d '1 hour' n");
  CHECK(figures_of(forge.gate_checkout()) == "10 -> 20");
}

TEST_CASE("another user's checkout opens if git trusts it or it is the CI workspace") {
  if (geteuid() != 0) return skip("it needs root, to give files away");
  Forge forge;
  forge.check_out("main", "--depth=2");
  forge.in_checkout("chown -R nobody .");
  const Ran refused = forge.gate_checkout();
  CHECK(refused.status == 2);
  CHECK_THAT(refused.err, has("safe.directory " + forge.checkout().string()));

  if (GENERATE(true, false)) {
    forge.sh("git config --global safe.directory '*'");
    CHECK(figures_of(forge.gate_checkout()) == "11 -> 12");
  } else {
    forge.on_github("push", R"({"before": ")" + forge.id("fork") + "\"}", forge.id("main"));
    CHECK(figures_of(forge.gate_checkout()) == "10 -> 12");
    CHECK(forge.in_checkout("find . -user root").empty());
  }
}

TEST_CASE("a build's git sees its own side's commit") {
  const Forge forge;
  add_nested_submodules(forge);
  forge.write("perfgate.toml",
              "[build]\ncommand = '''git diff-index --quiet HEAD || echo dirty >version\n"
              "git submodule -q update --init; git describe --dirty >>version\n"
              "git rev-parse HEAD >>version; git -C lib/inner rev-parse HEAD >>version'''\n" +
                  scored_benchmark("a", "cp version $OUT/$(cat trunk); cat trunk"));
  forge.sh("git submodule -q update --init --recursive");
  forge.commit_change("trunk", "10\n", "20\n");
  forge.sh("git tag -a v1 -m v1 HEAD~1");
  const auto seen_by = [&](const char* figure) {
    return forge.sh(std::string("cat $OUT/") + figure);
  };
  const auto expected = [&](const std::string& revision) {
    return forge.sh("git describe " + revision + "; git rev-parse " + revision +
                    "; git -C lib/inner rev-parse HEAD");
  };
  CHECK(figures_of(forge.gate()) == "10 -> 20");
  CHECK(seen_by("10") == expected("HEAD~1"));
  CHECK(seen_by("20") == expected("HEAD"));

  // The same files under another commit need another build, since this one asked.
  forge.sh("git commit -q --amend -m reworded");
  CHECK_THAT(forge.gate().err, has("base: using the cached build") && has("head: building"));
  CHECK(seen_by("20") == expected("HEAD"));

  forge.write("trunk", "30\n");
  CHECK(figures_of(forge.gate("compare")) == "20 -> 30");
  CHECK_THAT(seen_by("30"), has("-dirty\n" + forge.id("HEAD")));
}

TEST_CASE("an export's git folder is no part of its size") {
  const Sandbox box;
  box.write("perfgate.toml", "[[benchmark]]\nname = 'all'\nsize = '.'\n");
  box.commit_change("n", "", "1");
  CHECK(box.gate().result("all", "file_size")["base"]["median"].asUInt() ==
        box.read("perfgate.toml").size());
}

TEST_CASE("what the user's own build left is made again") {
  const Sandbox box;
  box.write("perfgate.toml", "[build]\ncommand = 'make'\n" + scored_benchmark("a", "cat out"));
  box.write("Makefile", "out: n\n\tcp n out\n");
  box.write("n", "10\n");
  box.commit();
  box.sh("make; echo 20 >n");
  CHECK(figures_of(box.gate("compare")) == "10 -> 20");
}

TEST_CASE("a build that never asks git is reused for the same files under another commit") {
  const Forge forge;
  forge.write("perfgate.toml", "[build]\ncommand = 'true'\n" + scored_benchmark("a", "cat trunk"));
  forge.commit_change("trunk", "10\n", "20\n");
  CHECK(forge.gate().status == 1);
  forge.sh("git commit -q --amend -m reworded");
  CHECK_THAT(forge.gate().err, has("head: using the cached build"));
}

}  // namespace perfgate::testing
