// Committed files that the build generates, and committed links that leave the tree.

#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/forge.hpp"

namespace perfgate::testing {
namespace {

// `table` is generated from `source`, and `built` from `table`. Both commits have the table of 10.
void commit_stale_table(const Sandbox& box, const std::string& config,
                        const std::string& generator = "cp") {
  box.write("perfgate.toml", config);
  box.write(
      "Makefile",
      fmt::format("built: table\n\tcp table built\ntable: source\n\t{} source table\n", generator));
  box.write("table", "10\n");
  box.commit_change("source", "10\n", "20\n");
}

std::string make_and_print(const std::string& build_keys = "") {
  return fmt::format("[build]\ncommand = 'make -s'\n{}\n{}", build_keys,
                     scored_benchmark("a", "cat built"));
}

}  // namespace

TEST_CASE("a committed file is generated again when its source changes") {
  const Sandbox box;
  commit_stale_table(box, make_and_print(GENERATE("", "incremental = true")));
  CHECK(figures_of(box.gate()) == "10 -> 20");
  box.write("source", "30\n");
  box.commit();
  CHECK(figures_of(box.gate()) == "20 -> 30");

  // The cached side has generated it, so the other must too.
  for (const char* const text : {"one", "two", "three"}) {
    box.write("README", text);
    box.commit();
    CHECK(figures_of(box.gate("compare HEAD~1 HEAD --measure-all")) == "30 -> 30");
  }
}

TEST_CASE("a cached build with a stale generated file is not measured against a fresh one") {
  const Sandbox box;
  commit_stale_table(box, make_and_print(GENERATE("", "incremental = true")));
  box.write("README", "");
  box.commit();
  REQUIRE(figures_of(box.gate("compare HEAD~1 HEAD --measure-all")) == "10 -> 10");

  SECTION("as base") {
    box.write("source", "30\n");
    CHECK(figures_of(box.gate("compare HEAD")) == "20 -> 30");
  }
  SECTION("as head") {
    CHECK(figures_of(box.gate("compare HEAD~2 HEAD")) == "10 -> 20");
  }
}

TEST_CASE("a benchmark's own make generates a committed file again") {
  const Sandbox box;
  commit_stale_table(box, scored_benchmark("a", "cat built", "setup = 'make -s'"));
  CHECK(box.gate("compare HEAD HEAD --run true").status != 2);
  CHECK(figures_of(box.gate()) == "10 -> 20");
}

TEST_CASE("a generated file that changed with its source is left as it is") {
  const Sandbox box;
  commit_stale_table(box, make_and_print(GENERATE("", "incremental = true")), "false");
  box.sh("cp source table; git commit -qa --amend -m both");
  const Ran ran = box.gate();
  CHECK(figures_of(ran) == "10 -> 20");
  CHECK(ran.warnings().empty());
}

TEST_CASE("what autoreconf left unchanged is not generated again") {
  const Sandbox box;
  box.write("perfgate.toml", make_and_print(GENERATE("", "incremental = true")));
  box.write("Makefile",
            "built: configure\n\tcp configure built\nconfigure: configure.ac "
            "aclocal.m4\n\tfalse\naclocal.m4: configure.ac\n\tfalse\n");
  box.write("aclocal.m4", "");
  for (const char* const number : {"10", "20", "30"}) {
    box.sh(fmt::format("echo {} | tee configure >configure.ac", number));
    box.commit();
  }
  CHECK(figures_of(box.gate("compare HEAD~2 HEAD~1")) == "10 -> 20");
  CHECK(figures_of(box.gate()) == "20 -> 30");
}

TEST_CASE("without its generator a committed file is used with a warning") {
  const Sandbox box;
  commit_stale_table(box, make_and_print(), GENERATE("no-such-generator", "false"));
  const Ran ran = box.gate();
  CHECK(ran.status == 0);
  CHECK_THAT(ran.warnings(), has("could not generate a committed file"));
}

TEST_CASE("a source from which only head cannot generate its file is an error") {
  const Sandbox box;
  commit_stale_table(box, make_and_print(), "grep 10 source && cp");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err,
             has("in the build of head, make could not generate") && has("table] Error 1"));
}

TEST_CASE("a committed link into the checkout leads to each side's own copy") {
  const Sandbox box;
  const auto [target, file] =
      GENERATE(table<std::string, std::string>({{"$PWD/src/n", "link"},
                                                {"$PWD/src", "link/n"},
                                                {"$PWD", "link/src/n"},
                                                {"../repo/src/n", "link"},
                                                {"$OUT/alias/src/n", "link"},
                                                {"$PWD/built", "link"}}));
  box.write("perfgate.toml",
            fmt::format("[build]\ncommand = 'cp src/n built; git diff --quiet HEAD link'\n{}\n{}",
                        GENERATE("", "incremental = true"), scored_benchmark("a", "cat " + file)));
  box.write(".gitignore", "built\n");
  box.write("built", "99\n");
  box.sh(fmt::format("ln -s $PWD $OUT/alias; ln -s {} link", target));
  box.commit_change("src/n", "10\n", "20\n");
  CHECK(figures_of(box.gate()) == "10 -> 20");
  box.write("src/n", "30\n");
  CHECK(figures_of(box.gate("compare HEAD")) == "20 -> 30");
}

TEST_CASE("a committed link to data that git lacks still finds it") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat link/big n"));
  box.write(".gitignore", "big\n");
  box.write("data/README", "");
  box.write("data/big", "");
  box.write(box.outside() / "big", "");
  box.sh(fmt::format("ln -s {} link", GENERATE("$PWD/data", "../repo/data", "../out")));
  box.commit_change("n", "10\n", "20\n");
  CHECK(figures_of(box.gate()) == "10 -> 20");
}

}  // namespace perfgate::testing
