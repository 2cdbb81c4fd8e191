#include "support/catch.hpp"
#include "support/forge.hpp"

namespace perfgate::testing {
namespace {

// Each side's figure is the number in its file `n`.
void commit_numbers(const Sandbox& box, const std::vector<int>& numbers) {
  box.write("perfgate.toml", scored_benchmark("a", "cat n"));
  for (const int number : numbers) {
    box.write("n", std::to_string(number) + "\n");
    box.commit();
  }
}

std::string compared(const Sandbox& box, const std::string& arguments) {
  return figures_of(box.gate("compare " + arguments));
}

}  // namespace

TEST_CASE("any revision names a side") {
  const Sandbox box;
  commit_numbers(box, {10, 20, 30});
  box.sh("git tag -a v1 -m v1 HEAD~2; git branch old HEAD~1");
  CHECK(compared(box, "v1 old") == "10 -> 20");
  CHECK(compared(box, "$(git rev-parse --short HEAD) @~2") == "30 -> 10");
  CHECK(compared(box, "v1..") == "10 -> 30");
  const Ran ran = box.gate("compare v1 HEAD");
  CHECK(ran.report["base"]["commit"] == box.sh("git rev-parse HEAD~2"));
  CHECK(ran.report["head"]["commit"] == box.sh("git rev-parse HEAD"));
}

TEST_CASE("three dots compare with the merge base") {
  const Sandbox box;
  commit_numbers(box, {10, 20});
  box.sh("git checkout -q -b topic HEAD~1");
  commit_numbers(box, {30});
  CHECK(compared(box, "main...topic") == "10 -> 30");
  CHECK(compared(box, "main..topic") == "20 -> 30");
}

TEST_CASE("with no revisions the base is HEAD only if tracked files have edits") {
  const Sandbox box;
  commit_numbers(box, {10, 20});
  box.write("untracked", "x");
  CHECK(compared(box, "") == "10 -> 20");
  box.write("n", "30\n");
  CHECK(compared(box, "") == "20 -> 30");
  CHECK(compared(box, "HEAD~1") == "10 -> 30");
  CHECK(compared(box, "HEAD~1 HEAD") == "10 -> 20");
}

TEST_CASE("the working tree has edits and untracked files but not deleted or ignored ones") {
  const Sandbox box;
  box.write(".gitignore", "*.log\n");
  box.write("deleted", "");
  box.write(
      "perfgate.toml",
      scored_benchmark("a", "cat n; find . -type f ! -path './.git/*' | sort >$OUT/$(cat n)"));
  box.write("n", "10\n");
  box.commit();
  box.sh("rm deleted; mkdir new; touch new/untracked a.log forced.log; git add -f forced.log");
  box.sh("git init -q nested; echo 20 >n; git add n; echo 30 >n");
  CHECK(compared(box, "HEAD") == "10 -> 30");
  CHECK(box.read(box.outside() / "30") ==
        "./.gitignore\n./forced.log\n./n\n./new/untracked\n./perfgate.toml\n");
}

TEST_CASE("an edit that git is told to overlook is still measured") {
  const Sandbox box;
  commit_numbers(box, {10, 20});
  box.sh(std::string("git update-index ") + GENERATE("--assume-unchanged", "--skip-worktree") +
         " n; echo 30 >n");
  CHECK(compared(box, "") == "20 -> 30");
}

TEST_CASE("the user's files and index and HEAD and refs and objects are never touched") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[build]\ncommand = 'echo 1 >built; git add -A; rm -f doomed; true'\n" +
                scored_benchmark("a", "cat n; touch scribble"));
  box.write("doomed", "");
  box.commit_change("n", "10\n", "20\n");
  box.sh("echo 30 >n; git add n; echo 40 >n; touch untracked .git/index.lock");
  // git renews the date of an object that it would otherwise write, also in a borrowed store.
  const std::string survey =
      "find . -path './.git/objects/*' -type f -o -printf '%p %m %s %T@\\n' | sort; find . -type f "
      "| sort | xargs sha1sum";
  const std::string before = box.sh(survey);

  CHECK(box.gate().status == 1);
  // As in a git hook.
  CHECK(box.try_sh("GIT_DIR=$PWD/.git GIT_INDEX_FILE=$PWD/.git/other $PERFGATE compare").status ==
        1);
  CHECK(box.sh(survey) == before);
}

TEST_CASE("an export follows the commit and not the user's settings") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "./link; cp dos.bat 'sub dir/kept' $OUT"));
  box.write("run", "#!/bin/sh\ncat n\n");
  box.write(".gitattributes", "*.bat eol=crlf\nkept export-ignore\n");
  box.write("dos.bat", "a\n");
  box.write("sub dir/kept", "b\n");
  box.sh("ln -s run link");
  box.commit_change("n", "10\n", "20\n");
  box.sh("git config core.autocrlf true; git config core.symlinks false");
  box.sh("echo '* eol=crlf' >.gitattributes; git update-index --split-index");
  CHECK(compared(box, "HEAD~1 HEAD") == "10 -> 20");
  CHECK(box.read(box.outside() / "dos.bat") == "a\r\n");
  CHECK(box.read(box.outside() / "kept") == "b\n");
}

TEST_CASE("a submodule is at each side's own commit and is never empty") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat lib/n"));
  box.sh(R"(git init -q $OUT/lib; (cd $OUT/lib; echo 10 >n; git add n; git commit -qm one)
            git submodule -q add $OUT/lib lib; git add -A; git commit -qm base
            (cd lib; echo 20 >n; git commit -qam two); git commit -qam head; echo 30 >lib/n)");
  CHECK(compared(box, "HEAD~1 HEAD") == "10 -> 20");
  CHECK(compared(box, "") == "20 -> 30");

  const Ran bare = box.try_sh("git clone -q . $OUT/clone; cd $OUT/clone; $PERFGATE compare");
  CHECK(bare.status == 2);
  CHECK_THAT(bare.err, has("submodule 'lib'") && has("git submodule update"));
}

TEST_CASE("an LFS pointer is replaced by its content or refused") {
  const Sandbox box;
  const std::string id = box.sh("echo 20 | sha256sum | cut -c1-64");
  box.write("perfgate.toml", scored_benchmark("a", "cat n"));
  box.write(".gitattributes", "n filter=lfs -text\n");
  box.commit_change("n", "10\n",
                    "version https://git-lfs.github.com/spec/v1\noid sha256:" + id + "\nsize 3\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("git lfs fetch"));
  box.write(fs::path(".git/lfs/objects") / id.substr(0, 2) / id.substr(2, 2) / id, "20\n");
  CHECK(compared(box, "HEAD~1 HEAD") == "10 -> 20");
}

TEST_CASE("identical trees pass with a notice") {
  const Sandbox box;
  commit_numbers(box, {10, 10});
  const Ran ran = box.gate();
  CHECK(ran.status == 0);
  CHECK(ran.report["identical"] == true);
  CHECK_THAT(ran.out, has("identical"));
}

TEST_CASE("what git cannot give is exit 2 with a fix") {
  const Sandbox box;
  commit_numbers(box, {10, 20});
  const auto [script, message] = GENERATE(table<std::string, std::string>({
      {"$PERFGATE compare nonesuch HEAD", "cannot find revision 'nonesuch'"},
      {"$PERFGATE compare HEAD:n HEAD", "is not a commit"},
      {"$PERFGATE compare '' HEAD", "empty"},
      {"$PERFGATE compare HEAD~1...HEAD HEAD", "both sides"},
      {"cd $OUT; $PERFGATE compare --run true", "not in a git repository"},
      {"git clone -q --depth 1 file://$PWD $OUT/c; cd $OUT/c; $PERFGATE compare", "shallow"},
      {"git checkout -q --orphan o; git commit -qm o; $PERFGATE compare main...o", "no history"},
      {"$PERFGATE compare --cache-dir here", "inside the repository"},
  }));
  const Ran ran = box.try_sh(script);
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has(message) && has("fix: "));
}

TEST_CASE("a worktree that is linked by relative paths is opened") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat n"));
  box.commit_change("n", "10\n", "10\n\n");
  // As `git worktree add --relative-paths` leaves it, from git 2.48 on.
  box.sh(R"(git worktree add -q --detach ../linked; echo 20 >../linked/n
            echo 'gitdir: ../repo/.git/worktrees/linked' >../linked/.git
            echo ../../../../linked/.git >.git/worktrees/linked/gitdir
            git config core.repositoryFormatVersion 1; git config extensions.relativeWorktrees true)");
  const Ran ran = box.try_sh("cd ../linked; $PERFGATE compare");
  INFO(ran.text());
  CHECK(ran.status == 1);
}

}  // namespace perfgate::testing
