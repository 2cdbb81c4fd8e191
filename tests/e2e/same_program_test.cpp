// The ways in which both sides can silently run one program.

#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// bin/tool prints 10 on base and 20 on head.
void commit_tool(const Sandbox& box) {
  box.commit_change("bin/tool", "#!/bin/sh\necho 10\n", "#!/bin/sh\necho 20\n");
}

void check_each_side_ran_its_own(const Ran& ran) {
  CHECK(ran.status == 1);
  CHECK(ran.result("a", "score")["base"]["median"] == 10.0);
  CHECK(ran.result("a", "score")["head"]["median"] == 20.0);
  CHECK(ran.warnings().empty());
}

bool make_virtualenv(Sandbox& box) {
  if (box.try_sh("python3 -m venv --without-pip --system-site-packages $OUT/venv && "
                 "$OUT/venv/bin/python -c 'import setuptools, wheel, pip'")
          .status != 0) {
    skip("it needs python3 with pip, setuptools and wheel");
    return false;
  }
  box.environment["PATH"].insert(0, (box.outside() / "venv/bin").string() + ":");
  box.write(".gitignore", "*.egg-info\n__pycache__\n");
  box.write("pyproject.toml",
            "[build-system]\nrequires = ['setuptools']\n"
            "build-backend = 'setuptools.build_meta'\n"
            "[project]\nname = 'speedy'\nversion = '1'\n");
  box.write("bench/run.py", "import speedy\nprint(speedy.COST)\n");
  box.commit_change("src/speedy/__init__.py", "COST = 10\n", "COST = 20\n");
  return true;
}

std::string pip_install(const std::string& what) {
  return "python -m pip install -q --no-index --no-build-isolation --disable-pip-version-check " +
         what;
}

}  // namespace

TEST_CASE("a tool on PATH is warned of in every report") {
  const Sandbox box;
  box.write(box.outside() / "bin/tool", "#!/bin/sh\necho 10\n");
  box.write("perfgate.toml", scored_benchmark("a", "tool >scratch; cat scratch"));
  box.commit_change("tool.c", "fast", "slow");
  const Ran ran = box.gate("compare HEAD~1 HEAD --junit $OUT/r.xml");
  const std::string warning = "uses nothing from its own tree";
  CHECK_THAT(ran.out, has(warning) && has("read the warning"));
  CHECK_THAT(ran.warnings(), has(warning));
  CHECK_THAT(ran.result("a", "score")["notes"][0].asString(), has(warning));
  CHECK_THAT(box.read(box.outside() / "r.xml"), has(warning));
}

TEST_CASE("an installed copy of the tree's tool is warned of though it reads the tree's data") {
  const Sandbox box;
  box.write(box.outside() / "bin/tool", "#!/bin/sh\ncat $1\n");
  box.write("data", "10\n");
  box.write("perfgate.toml", scored_benchmark("a", "tool data"));
  commit_tool(box);
  CHECK_THAT(box.gate().warnings(), has("not the tree's own 'bin/tool'"));
}

TEST_CASE("a PATH that leads into the checkout leads into each side's tree") {
  Sandbox box;
  box.environment["PATH"].insert(0, (box.repository() / "bin").string() + ":");
  box.write("perfgate.toml", scored_benchmark("a", "tool"));
  commit_tool(box);
  check_each_side_ran_its_own(box.gate());
}

TEST_CASE("an absolute path into the checkout becomes each side's own") {
  const Sandbox box(GENERATE("repo", "my repo"));
  const std::string form =
      GENERATE("['{}/bin/tool']", R"('exec "{}/bin/tool"')", R"('cd "{}" && bin/tool')");
  const std::string command = fmt::format(fmt::runtime(form), box.repository().string());
  box.write("perfgate.toml", fmt::format("[[benchmark]]\nname = 'a'\ncommand = {}\nmetric = "
                                         "[{{ name = 'score', pattern = '(.+)', unit = 's' }}]",
                                         command));
  commit_tool(box);
  const Ran ran = box.gate();
  check_each_side_ran_its_own(ran);
  CHECK_THAT(ran.out, has("each side's own copy was used"));
}

TEST_CASE("a build that names the checkout builds its own tree") {
  const Sandbox box;
  box.write("perfgate.toml",
            fmt::format("[build]\ncommand = 'cp {}/bin/tool app'\n{}", box.repository().string(),
                        scored_benchmark("a", "./app")));
  commit_tool(box);
  check_each_side_ran_its_own(box.gate());
}

TEST_CASE("a build that reaches the checkout by a variable or a link builds its own tree") {
  Sandbox box;
  box.environment["GITHUB_WORKSPACE"] = box.repository();
  fs::create_directory_symlink(box.repository(), box.outside() / "link");
  const std::string checkout =
      GENERATE(true, false) ? "$GITHUB_WORKSPACE" : (box.outside() / "link").string();
  box.write("perfgate.toml", fmt::format("[build]\ncommand = 'cp {}/bin/tool app'\n{}", checkout,
                                         scored_benchmark("a", "./app")));
  commit_tool(box);
  check_each_side_ran_its_own(box.gate());
}

TEST_CASE("what setup leaves outside the tree does not pass for the side's own code") {
  const Sandbox box;
  box.write("data", "");
  box.write("perfgate.toml",
            scored_benchmark("installed", "$OUT/tool <data", "setup = 'cp bin/tool $OUT'") +
                scored_benchmark("generated", "cat $TMPDIR/in", "setup = 'echo 1 >$TMPDIR/in'"));
  commit_tool(box);
  CHECK_THAT(box.gate().warnings(),
             has("which 'setup' wrote") && has("'generated' uses nothing from its own tree"));
}

TEST_CASE("an absolute path that cannot be redirected is warned of") {
  const Sandbox box;
  box.write("wrapper", fmt::format("#!/bin/sh\n{}/bin/tool\n", box.repository().string()));
  box.write("perfgate.toml", "[build]\ncommand = 'cp bin/tool $OUT/installed'\n" +
                                 scored_benchmark("wrapped", "./wrapper") +
                                 scored_benchmark("installed", "$OUT/installed <wrapper") +
                                 "[[benchmark]]\nname = 'size'\nsize = '/bin/sh'\n");
  commit_tool(box);
  CHECK_THAT(box.gate().warnings(), has("bin/tool' from your checkout") &&
                                        has("installed', which was written during a build") &&
                                        has("'size' uses nothing from its own tree"));
}

TEST_CASE("untracked data in the checkout is shared without a warning") {
  const Sandbox box;
  box.write(".gitignore", "data\n");
  box.write("data", "");
  box.write("perfgate.toml",
            scored_benchmark("a", fmt::format("cat $PERFGATE_SOURCE/data {}/data && bin/tool",
                                              box.repository().string())));
  commit_tool(box);
  check_each_side_ran_its_own(box.gate());
}

TEST_CASE("a side that reaches the other side's tree is an error") {
  const Sandbox box;
  box.write("perfgate.toml", "[build]\ncommand = 'ln -sf $PWD/bin/tool $OUT/link'\n" +
                                 scored_benchmark("a", "$OUT/link"));
  commit_tool(box);
  const Ran ran = box.gate("compare HEAD~1 HEAD --accept '*'");
  CHECK(ran.status == 2);
  CHECK(ran.result("a", "score")["error"]["kind"] == "unmeasurable");
  CHECK_THAT(ran.err, has("belongs to another commit"));
}

TEST_CASE("after pip install -e each side imports its own code") {
  Sandbox box;
  if (!make_virtualenv(box)) return;
  std::string build;
  SECTION("of the checkout") {
    box.sh(pip_install("-e ."));
  }
  SECTION("in the build") {
    build = "[build]\ncommand = '" + pip_install("-e .") + "'\n";
  }
  box.write("perfgate.toml",
            build + scored_benchmark("a", "python bench/run.py") + "[policy]\nruns = 3");
  check_each_side_ran_its_own(box.gate());
  check_each_side_ran_its_own(box.gate());
}

TEST_CASE("pip install into a shared environment is warned of") {
  Sandbox box;
  if (!make_virtualenv(box)) return;
  box.write("perfgate.toml", "[build]\ncommand = '" + pip_install(".") + "'\n" +
                                 scored_benchmark("a", "python bench/run.py") +
                                 "[policy]\nruns = 3");
  CHECK_THAT(box.gate().warnings(), has("speedy") && has("written during a build"));
}

TEST_CASE("a shared CARGO_TARGET_DIR becomes one for each side") {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh("cargo --version").status != 0) return skip("it needs cargo");

  const fs::path shared = box.outside() / "target";
  box.environment["CARGO_TARGET_DIR"] = shared;
  const std::string command =
      (GENERATE(true, false) ? shared.string() : "$CARGO_TARGET_DIR") + "/debug/app";
  box.write("perfgate.toml",
            "[build]\ncommand = 'cargo build --offline'\n" + scored_benchmark("a", command));
  box.write("Cargo.toml", "[package]\nname = 'app'\nversion = '1.0.0'\nedition = '2021'\n");
  box.commit_change("src/main.rs", R"(fn main() { println!("10"); })",
                    R"(fn main() { println!("20"); })");
  check_each_side_ran_its_own(box.gate());
  CHECK_FALSE(fs::exists(shared));
}

}  // namespace perfgate::testing
