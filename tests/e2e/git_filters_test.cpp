#include "support/catch.hpp"
#include "support/forge.hpp"

namespace perfgate::testing {
namespace {

// `n` is stored with letters for digits, and its driver is a script of the repository's.
void commit_scrambled_numbers(const Sandbox& box, const std::string& benchmark) {
  box.write("perfgate.toml", benchmark);
  box.write(".gitattributes", "n filter=scramble\n");
  box.write("unscramble", "#!/bin/sh\ntr a-j 0-9\n");
  box.sh(
      "git config filter.scramble.clean 'tr 0-9 a-j'\n"
      "git config filter.scramble.smudge ./unscramble");
  box.commit_change("n", "10\n", "20\n");
}

}  // namespace

TEST_CASE("an export goes through the filter drivers that are configured") {
  const Sandbox box;
  commit_scrambled_numbers(box, scored_benchmark("a", "cat n"));
  REQUIRE(box.sh("git show HEAD:n") == "ca");
  CHECK(figures_of(box.gate()) == "10 -> 20");

  // A new date is no edit, so base is still the parent.
  box.sh("touch -d tomorrow n");
  CHECK(figures_of(box.gate("compare")) == "10 -> 20");
  box.write("n", "30\n");
  CHECK(figures_of(box.gate("compare")) == "20 -> 30");

  box.sh("git config filter.scramble.smudge 'tr a-j 1-9'");
  CHECK(figures_of(box.gate()) == "21 -> 31");
}

TEST_CASE("inputs that the sides share go through their filter too") {
  const Sandbox box;
  commit_scrambled_numbers(box, scored_benchmark("a", "cat {file}", "for_each = 'n'"));
  const Ran ran = box.gate();
  CHECK(ran.status == 0);
  CHECK(ran.report["results"][0]["base"]["median"].asDouble() >= 10);
}

TEST_CASE("a filter that is not configured changes nothing and one that fails is refused") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat n"));
  box.write(".gitattributes", "n filter=crypt\n");
  box.commit_change("n", "10\n", "20\n");
  CHECK(figures_of(box.gate()) == "10 -> 20");

  box.sh("git config filter.crypt.smudge false");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("cannot apply the 'filter'") && has("crypt") && has("fix: "));
}

TEST_CASE("an export has each file in its working-tree-encoding") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "wc -c <text"));
  box.write(".gitattributes", "text working-tree-encoding=UTF-16LE\n");
  box.commit_change("text", std::string("a\0", 2), std::string("a\0b\0", 4));
  CHECK(figures_of(box.gate()) == "2 -> 4");

  box.sh("echo 'text working-tree-encoding=nonesuch' >.gitattributes; git add .gitattributes");
  box.sh("git update-ref HEAD $(git commit-tree -p HEAD -m typo $(git write-tree))");
  CHECK_THAT(box.gate().err, has("cannot apply") && has("nonesuch"));
}

}  // namespace perfgate::testing
