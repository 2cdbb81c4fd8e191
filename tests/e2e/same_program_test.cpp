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

void check_is_refused(const Ran& ran, const std::string& kind, const std::string& cause) {
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has(cause) && has("allow = [\"" + kind + "\"]"));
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
            "[project]\nname = 'speedy'\nversion = '1'\nscripts.speedy = 'speedy:main'\n");
  box.write("bench/run.py", "import speedy\nprint(speedy.COST)\n");
  const std::string main = "def main(): print(COST)\n";
  box.commit_change("src/speedy/__init__.py", main + "COST = 10\n", main + "COST = 20\n");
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
  box.commit_change("main.c", "fast", "slow");
  const Ran ran = box.gate("compare HEAD~1 HEAD --junit $OUT/r.xml");
  const std::string warning = "uses nothing from its own tree";
  CHECK_THAT(ran.out, has(warning) && has("read the warning"));
  CHECK_THAT(ran.warnings(), has(warning));
  CHECK_THAT(ran.result("a", "score")["notes"][0].asString(), has(warning));
  CHECK_THAT(box.read(box.outside() / "r.xml"), has(warning) && has("[installed-program]"));
  CHECK_THAT(ran.out, has("[installed-program]"));
  CHECK(ran.report["warning_kinds"][0] == "installed-program");
}

TEST_CASE("allow silences a warning for one benchmark and on_warning makes the rest fatal") {
  const auto [other, status] = GENERATE(table<std::string, int>(
      {{"allow = ['installed-program']", 0}, {"allow = ['checkout']", 2}, {"", 2}}));
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "echo 1", "allow = ['installed-program']") +
                                 scored_benchmark("b", "echo 1", other) +
                                 "[policy]\non_warning = 'fail'");
  box.commit_change("n", "1", "2");
  const Ran ran = box.gate();
  CHECK(ran.status == status);
  CHECK_THAT(ran.text(), !has("'a' uses nothing"));
  if (status != 0) CHECK_THAT(ran.out, has("'b' uses nothing") && has("ERROR: there is a warning"));
}

TEST_CASE("on_warning covers the warnings of a whole run") {
  const auto [allow, status] =
      GENERATE(table<std::string, int>({{"", 2}, {"allow = ['overlay']", 0}}));
  const Sandbox box;
  box.write("perfgate.toml", "[build]\noverlay = ['n']\n" + scored_benchmark("a", "cat n", allow) +
                                 "[policy]\non_warning = 'fail'");
  box.commit_change("n", "1", "2");
  CHECK(box.gate().status == status);
  box.write("a.csv", "benchmark,metric,value,unit\na,t,1,s\na,t,1,s\na,t,1,s\n");
  CHECK_THAT(box.gate("judge a.csv a.csv").out,
             has("ERROR: there is a warning of the kind 'same-file'"));
}

TEST_CASE("a misspelt kind is refused") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "echo 1", "allow = ['instaled-program']"));
  CHECK_THAT(box.perfgate("list").err, has("'installed-program'"));
}

TEST_CASE("an installed copy of a changed tool is an error though it reads the tree's data") {
  const auto [name, text] = GENERATE(table<std::string, std::string>(
      {{"tool", "#!/bin/sh\ncat $1\n"}, {"renamed", "#!/bin/sh\necho 10\n"}}));
  const Sandbox box;
  box.write(box.outside() / "bin" / name, text);
  box.write("data", "10\n");
  box.write("perfgate.toml", scored_benchmark("a", name + " data"));
  commit_tool(box);
  check_is_refused(box.gate("compare HEAD~1 HEAD --accept '*'"), "installed-program",
                   "not the tree's own 'bin/tool'");

  box.write("perfgate.toml",
            scored_benchmark("a", name + " data", "allow = ['installed-program']"));
  const Ran allowed = box.gate();
  CHECK(allowed.status == 0);
  CHECK(allowed.warnings().empty());
}

TEST_CASE("an installed program that nothing builds is warned of though it reads the tree's data") {
  const auto [command, source, is_warned_of] = GENERATE(table<std::string, std::string, bool>(
      {{"tool data", "main.c", true}, {"cat data", "cat.c", true}, {"cat data", "main.c", false}}));
  const Sandbox box;
  box.write(box.outside() / "bin/tool", "#!/bin/sh\ncat $1\n");
  box.write("data", "10\n");
  box.write("perfgate.toml", scored_benchmark("a", command));
  box.commit_change(source, "fast", "slow");
  CHECK(box.gate().warnings().empty() != is_warned_of);
}

TEST_CASE("a driver script does not vouch for a program whose source has changed") {
  const auto [call, kind] = GENERATE(table<std::string, std::string>(
      {{"app", "installed-program"}, {"$PERFGATE_SOURCE/build/app", "checkout"}}));
  const Sandbox box;
  box.write(".gitignore", "build\n");
  for (const fs::path& app : {box.outside() / "bin/app", box.repository() / "build/app"})
    box.write(app, "#!/bin/sh\necho 1\n");
  box.write("run", "#!/bin/sh\n" + call);
  box.write("perfgate.toml", scored_benchmark("a", "./run"));
  box.commit_change(GENERATE("app.c", "cmd/app/main.go"), "fast", "slow");
  check_is_refused(box.gate(), kind, "/app'");
}

TEST_CASE("an older version of a changed script is an error though other changed code ran") {
  const Sandbox box;
  const std::string shared = "first_setting=1\nsecond_setting=2\n";
  box.write(box.outside() / "helper.sh", shared + "third=0\n");
  box.write("perfgate.toml", scored_benchmark("a", ". $OUT/helper.sh; bin/tool"));
  box.write("helper.sh", shared + "third=10\n");
  box.write("bin/tool", "#!/bin/sh\necho 10\n");
  box.commit();
  box.write("helper.sh", shared + "third=20\n");
  box.write("bin/tool", "#!/bin/sh\necho 20\n");
  box.commit();
  check_is_refused(box.gate(), "installed-program", "not the tree's own 'helper.sh'");
}

TEST_CASE("a script that has the name of a system tool is not taken for it") {
  const Sandbox box;
  box.write("n", "1\n");
  box.write("perfgate.toml", scored_benchmark("a", "sort n"));
  box.commit_change("tools/sort", "#!/bin/sh\n", "#!/bin/sh\n# changed\n");
  CHECK(box.gate().status == 0);
}

TEST_CASE("an installed Python package gives way whatever part of it has changed") {
  Sandbox box;
  if (box.try_sh("python3 --version").status != 0) return skip("it needs python3");
  box.environment["PYTHONPATH"] = box.outside() / "site";
  const bool is_in_data = GENERATE(true, false);
  for (const fs::path& package : {box.outside() / "site/speedy", box.repository() / "src/speedy"}) {
    box.write(package / "cost.py", "print(10)\n");
    box.write(package / "cost.txt", "10");
    if (is_in_data)
      box.write(package / "__init__.py", "print(open(__path__[0] + '/cost.txt').read())\n");
  }
  box.write("bench.py", is_in_data ? "import speedy" : "import speedy.cost");
  box.write("perfgate.toml", scored_benchmark("a", "python3 bench.py") + "[policy]\nruns = 3");
  box.commit_change(is_in_data ? "src/speedy/cost.txt" : "src/speedy/cost.py",
                    is_in_data ? "10" : "print(10)\n", is_in_data ? "20" : "print(20)\n");
  check_each_side_ran_its_own(box.gate());
}

TEST_CASE("a build that takes an installed header or archive for its own is an error") {
  const auto [flags, file] = GENERATE(table<std::string, std::string>(
      {{"-I$OUT -Iinclude -L.", "cost.h"}, {"-Iinclude -L$OUT -L.", "libcost.a"}}));
  const Sandbox box;
  box.write("cost.c", "#include \"include/cost.h\"\nint cost(void) { return COST; }");
  box.write("app.c", "#include <cost.h>\nint cost(void);\nint main(void) { return cost() < 0; }");
  box.write("include/cost.h", "#define COST 10\n");
  box.sh("cp include/cost.h $OUT; cc -c cost.c -o $OUT/cost.o; ar rc $OUT/libcost.a $OUT/cost.o");
  const std::string library = file == "cost.h"
                                  ? "echo \"int cost(void) { return 1; }\" | cc -xc -c - -o cost.o"
                                  : "cc -c cost.c";
  box.write(
      "perfgate.toml",
      fmt::format(
          "[build]\ncommand = '{} && ar rc libcost.a cost.o && cc app.c {} -lcost -o app'\n{}",
          library, flags, scored_benchmark("a", "./app; echo 1")));
  box.commit_change("include/cost.h", "#define COST 10\n", "#define COST 20\n");
  check_is_refused(box.gate(), "installed-program", file + "', not the tree's own");
}

TEST_CASE("an installed tool that is compared with the tree's own is no mistake") {
  const Sandbox box;
  box.write(box.outside() / "bin/tool", "#!/bin/sh\n");
  box.write("perfgate.toml", scored_benchmark("a", "tool; bin/tool"));
  commit_tool(box);
  check_each_side_ran_its_own(box.gate());
}

TEST_CASE("a program in the checkout is an error whether or not the trees have it") {
  const Sandbox box;
  box.write(".gitignore", "build\n");
  box.write("build/app", "#!/bin/sh\ncat $1\n");
  box.write("data", "10\n");
  const std::string build =
      GENERATE("", "[build]\ncommand = 'mkdir build; cp bin/tool build/app'\n");
  box.write("perfgate.toml", build + scored_benchmark("a", "$PERFGATE_SOURCE/build/app data"));
  commit_tool(box);
  check_is_refused(box.gate(), "checkout", "build/app' from your checkout");
}

TEST_CASE("an old library on LD_LIBRARY_PATH gives way to each side's own") {
  Sandbox box;
  box.write("app.c",
            "#include <stdio.h>\nint cost(void);\nint main(void) { printf(\"%d\\n\", cost()); }");
  box.sh("echo 'int cost(void) { return 5; }' | cc -shared -fPIC -xc - -o $OUT/libcost.so");
  box.environment["LD_LIBRARY_PATH"] = box.outside();
  const bool can_steer = GENERATE(true, false);
  box.write("perfgate.toml",
            fmt::format("[build]\ncommand = 'mkdir lib; cc -shared -fPIC cost.c -o lib/libcost.so "
                        "&& cc app.c -Llib -lcost -o app {}'\n{}",
                        can_steer ? "" : "-Wl,--disable-new-dtags,-rpath,$OUT",
                        scored_benchmark("a", "./app")));
  box.commit_change("cost.c", "int cost(void) { return 10; }", "int cost(void) { return 20; }");
  if (can_steer) return check_each_side_ran_its_own(box.gate());
  check_is_refused(box.gate(), "installed-program", "not the tree's own 'lib/libcost.so'");
}

TEST_CASE("a copy of the package in a shared node_modules is an error and a stranger's is not") {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh("node --version").status != 0) return skip("it needs node");
  const std::string installed = GENERATE("speedy", "stranger");
  box.write(box.outside() / "modules" / installed / "package.json",
            "{\"name\": \"" + installed + "\"}");
  box.write(box.outside() / "modules" / installed / "index.js", "exports.cost = 5");
  fs::create_directory_symlink(box.outside() / "modules", box.repository() / "node_modules");
  box.write("package.json", R"({"name": "speedy"})");
  box.write("bench.js", "console.log(require('" + installed + "').cost)");
  box.write("perfgate.toml",
            scored_benchmark("a", "node bench.js") + "[policy]\nmethod = 'threshold'\nruns = 1");
  box.commit_change("index.js", "exports.cost = 10", "exports.cost = 20");
  const Ran ran = box.gate();
  if (installed == "speedy") return check_is_refused(ran, "installed-program", "own 'index.js'");
  CHECK(ran.status == 0);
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
  const Ran ran = box.gate();
  CHECK(ran.verdict("installed", "score") == "error");
  CHECK_THAT(ran.warnings(), has("'generated' uses nothing from its own tree"));
}

TEST_CASE("a program that both sides' setups compile to one place is an error") {
  const Sandbox box;
  box.write("perfgate.toml",
            scored_benchmark("a", "$OUT/app; echo 1", "setup = 'sleep 0.1; cc app.c -o $OUT/app'"));
  box.commit_change("app.c", "int main(void) {}", "int main(void) { return 0; }");
  check_is_refused(box.gate(), "shared-build-output", "which 'setup' wrote");
}

TEST_CASE("an absolute path that cannot be redirected is an error or a warning") {
  const Sandbox box;
  box.write("wrapper", fmt::format("#!/bin/sh\n{}/bin/$1\n", box.repository().string()));
  box.write("bin/unchanged", "#!/bin/sh\necho 1\n");
  box.write("perfgate.toml", scored_benchmark("changed", "./wrapper tool") +
                                 scored_benchmark("unchanged", "./wrapper unchanged") +
                                 "[[benchmark]]\nname = 'size'\nsize = '/bin/sh'\n");
  commit_tool(box);
  const Ran ran = box.gate();
  check_is_refused(ran, "checkout", "bin/tool' from your checkout");
  CHECK_THAT(ran.warnings(), has("bin/unchanged' from your checkout") &&
                                 has("'size' uses nothing from its own tree"));
}

TEST_CASE("a program that both builds install in one place is an error") {
  const Sandbox box;
  box.write("perfgate.toml", "[build]\ncommand = 'cp bin/tool $OUT/installed'\n" +
                                 scored_benchmark("a", "$OUT/installed"));
  commit_tool(box);
  check_is_refused(box.gate(), "shared-build-output", "installed'");
}

TEST_CASE("data that both builds make in one place is an error") {
  const Sandbox box;
  box.write("perfgate.toml", "[build]\ncommand = 'bin/tool >$OUT/table'\n" +
                                 scored_benchmark("a", "cat $OUT/table"));
  commit_tool(box);
  check_is_refused(box.gate(), "shared-build-output", "table', which was written during a build");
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

TEST_CASE("after pip install each side imports its own code") {
  Sandbox box;
  if (!make_virtualenv(box)) return;
  std::string build;
  SECTION("of the checkout") {
    box.sh(pip_install("-e ."));
  }
  SECTION("of a copy of an older version") {
    box.sh("echo COST = 5 >src/speedy/__init__.py; " + pip_install(".") + "; git checkout -q src");
  }
  SECTION("in the build") {
    build = "[build]\ncommand = '" + pip_install("-e .") + "'\n";
  }
  box.write("perfgate.toml",
            build + scored_benchmark("a", "python bench/run.py") + "[policy]\nruns = 3");
  check_each_side_ran_its_own(box.gate());
  check_each_side_ran_its_own(box.gate());
}

TEST_CASE("after pip install into a shared environment each side imports its own code") {
  Sandbox box;
  if (!make_virtualenv(box)) return;
  box.write("perfgate.toml", "[build]\ncommand = '" + pip_install(".") + "'\n" +
                                 scored_benchmark("a", "python bench/run.py") +
                                 "[policy]\nruns = 3");
  check_each_side_ran_its_own(box.gate());
}

TEST_CASE("an installed console script that calls each side's own package is no mistake") {
  Sandbox box;
  if (!make_virtualenv(box)) return;
  box.sh(pip_install("-e ."));
  box.write("perfgate.toml", "[build]\ncommand = 'perfgate-venv --reuse --no-test-deps'\n" +
                                 scored_benchmark("a", "speedy") + "[policy]\nruns = 3");
  check_each_side_ran_its_own(box.gate());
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
