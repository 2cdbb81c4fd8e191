#include "support/catch.hpp"
#include "support/forge.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// Puts a git that knows reftables first on PATH, and has it make every new repository with one.
// If there is none, the test is marked as skipped.
bool default_to_reftable(Sandbox& box) {
  box.use_callers_tools();
  const Ran found = box.try_sh(R"(IFS=:; for folder in $PATH; do
      $folder/git init -q --ref-format=reftable $OUT/probe && ln -s $folder/git $OUT/bin && exit
    done; exit 1)");
  box.environment["GIT_DEFAULT_REF_FORMAT"] = "reftable";
  if (found.status != 0) skip("it needs git 2.45 or later");
  return found.status == 0;
}

// What a comparison took its sides to be.
std::string sides_in(const Ran& ran) {
  const Json::Value& report = ran.report;
  return std::to_string(ran.status) + report["base"].toStyledString() +
         report["head"].toStyledString() + (ran.status == 2 ? "" : figures_of(ran));
}

}  // namespace

TEST_CASE("a reftable clone gives the same sides as a clone with files") {
  Forge forge;
  if (!default_to_reftable(forge)) return;
  forge.sh("git tag -a v1 -m v1 main~1");
  const std::vector<std::string> comparisons{"HEAD~1 HEAD",
                                             "@~2 @^",
                                             "fork origin/topic",
                                             "v1 main",
                                             "'v1^{commit}' main^0",
                                             "'main@{1}' @",
                                             "'@{-1}' @",
                                             "':/Fork' main",
                                             "@{u}~1 @",
                                             "main...origin/topic",
                                             "ORIG_HEAD @",
                                             "HEAD~9 HEAD",
                                             "nonesuch HEAD",
                                             "@:trunk @",
                                             forge.id("fork").substr(0, 8) + " @",
                                             "",
                                             "main"};
  std::map<std::string, std::vector<std::string>> by_format;
  for (const std::string format : {"files", "reftable"}) {
    forge.sh("rm -rf $OUT/ci; git clone -q --ref-format=" + format + " . $OUT/ci");
    REQUIRE(forge.in_checkout("git rev-parse --show-ref-format") == format);
    forge.in_checkout(R"(git checkout -q topic; git checkout -q main
                         git reset -q --hard fork; git merge -q origin/main; echo 30 >change)");
    for (const std::string& arguments : comparisons)
      by_format[format].push_back(sides_in(forge.gate_checkout("compare " + arguments)));
  }
  for (std::size_t i = 0; i < comparisons.size(); ++i) {
    INFO(comparisons[i]);
    CHECK(by_format["reftable"][i] == by_format["files"][i]);
  }
  CHECK_THAT(by_format["reftable"].front(), has(forge.id("main~1")) && has("11 -> 12"));
  CHECK_THAT(by_format["reftable"].back(), has("12 -> 32"));
}

TEST_CASE("a pull request is gated in a shallow reftable checkout") {
  Forge forge;
  if (!default_to_reftable(forge)) return;
  forge.check_out("refs/pull/1/merge");
  REQUIRE(forge.in_checkout("git rev-parse --show-ref-format") == "reftable");
  forge.on_github("pull_request", forge.pull_request_event(), forge.id("refs/pull/1/merge"));
  const std::string refs = forge.in_checkout("git show-ref --head");
  const Ran ran = forge.gate_checkout();
  CHECK(ran.status == 1);
  CHECK(figures_of(ran) == "12 -> 22");
  CHECK(forge.in_checkout("git show-ref --head") == refs);
}

TEST_CASE("a reftable's tags, branch, worktrees and submodules are all read") {
  Sandbox box;
  if (!default_to_reftable(box)) return;
  box.write("perfgate.toml", "[build]\ncommand = 'git describe >>$OUT/described'\n" +
                                 scored_benchmark("a", "cat lib/n"));
  box.sh(R"(save() { git add -A; git commit -qm "$1"; }
            rm -rf .git; git init -q; git init -q ../lib; (cd ../lib; echo 10 >n; save one)
            git submodule -q add ../lib lib; save base; git tag -a v1 -m v1
            git worktree add -q -b topic $OUT/ci; cd $OUT/ci; git submodule -q update --init
            (cd lib; echo 20 >n; save two); save head; git tag -a v2 -m v2)");
  REQUIRE(box.sh("git -C $OUT/ci/lib rev-parse --show-ref-format") == "reftable");
  const auto gate = [&](const std::string& arguments) {
    return box.try_sh("cd $OUT/ci; $PERFGATE compare --json $HOME/job.json " + arguments);
  };
  CHECK(figures_of(gate("main topic --history $OUT/h.db")) == "10 -> 20");
  CHECK(box.sh("sort -u $OUT/described") == "v1\nv2");
  CHECK(box.sh("sqlite3 $OUT/h.db 'SELECT branch FROM runs'") == "topic");
  box.sh("echo 30 >$OUT/ci/lib/n");
  CHECK(figures_of(gate("")) == "20 -> 30");
}

TEST_CASE("a reftable that the git program cannot read is an error that says so") {
  Forge forge;
  if (!default_to_reftable(forge)) return;
  forge.check_out("main", "");
  forge.sh("rm $OUT/bin/git");
  forge.write(forge.outside() / "bin/git", "#!/bin/sh\necho unknown extension >&2; exit 128");
  const Ran ran = forge.gate_checkout();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err,
             has("kept as 'reftable'") && has("unknown extension") && has("git 2.45 or later"));
}

TEST_CASE("an extension that changes nothing for perfgate is no obstacle") {
  const Forge forge;
  const std::string extension = GENERATE("preciousObjects true", "submodulePathConfig true",
                                         "objectFormat sha1", "refStorage files", "noop-v1 true");
  forge.sh("git config core.repositoryformatversion 1; git config extensions." + extension);
  CHECK(figures_of(forge.gate()) == "11 -> 12");
}

TEST_CASE("a submodule is found in the folder that submodulePathConfig gives it") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat lib/n"));
  box.sh(R"(save() { git add -A; git commit -qm "$1"; }
            git init -q ../lib; (cd ../lib; echo 10 >n; save one)
            git submodule -q add ../lib lib; save base; (cd lib; echo 20 >n; save two); save head
            git submodule -q deinit lib; mv .git/modules/lib .git/modules/elsewhere
            git config submodule.lib.gitdir .git/modules/elsewhere)");
  CHECK(figures_of(box.gate()) == "10 -> 20");
}

TEST_CASE("a SHA-256 repository, or an unknown extension, is refused by name") {
  const Forge forge;
  forge.sh("git init -q --object-format=sha256 $OUT/ci");
  const Ran sha256 = forge.gate_checkout();
  CHECK(sha256.status == 2);
  CHECK_THAT(sha256.err, has("SHA-256"));
  forge.sh("git config core.repositoryformatversion 1; git config extensions.nonesuch true");
  const Ran unknown = forge.gate();
  CHECK(unknown.status == 2);
  CHECK_THAT(unknown.err, has("extensions.nonesuch"));
}

}  // namespace perfgate::testing
