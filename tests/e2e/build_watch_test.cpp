// What the watch on the builds finds, and what it must let be.

#include <fmt/format.h>
#include <unistd.h>

#include "support/catch.hpp"
#include "support/forge.hpp"

namespace perfgate::testing {
namespace {

std::string building_with(const std::string& build, const std::string& run = "./app",
                          const std::string& build_keys = "", const std::string& keys = "") {
  return fmt::format("[build]\ncommand = '''{} '''\n{}\n{}", build, build_keys,
                     scored_benchmark("a", run, keys));
}

std::string c_that_prints(int number) {
  return fmt::format("#include <stdio.h>\nint main(void) {{ puts(\"{}\"); }}\n", number);
}

void commit_c_program(const Sandbox& box) {
  box.commit_change("main.c", c_that_prints(10), c_that_prints(20));
}

// Twice, as the second run has both builds from the cache.
void check_is_refused(const Sandbox& box, const std::string& cause, const std::string& kind) {
  for (int run = 0; run < 2; ++run) {
    const Ran ran = box.gate();
    CHECK(ran.status == 2);
    CHECK_THAT(ran.err, has(cause) && has(kind));
  }
}

void check_is_trusted(const Sandbox& box, const std::string& figures = "10 -> 20") {
  const Ran ran = box.gate();
  CHECK(figures_of(ran) == figures);
  CHECK(ran.warnings().empty());
}

}  // namespace

TEST_CASE("base may not link head's objects from a shared folder") {
  const Sandbox box;
  box.write("perfgate.toml", building_with("make -s"));
  box.write("Makefile", "app: $(OUT)/x.o\n\tcc $< -o app\n$(OUT)/x.o: main.c\n\tcc -c $< -o $@\n");
  commit_c_program(box);
  check_is_refused(box, "never opened its own 'main.c'", "shared-build-output");
}

TEST_CASE("an object from before the run may not stand in for a source that differs") {
  const Sandbox box;
  box.write(
      "perfgate.toml",
      building_with("test -e $OUT/main.o || cc -c main.c -o $OUT/main.o; cc $OUT/main.o -o app"));
  commit_c_program(box);
  box.sh("cc -c main.c -o $OUT/main.o");
  check_is_refused(box, "in place of its own source", "shared-build-output");
}

TEST_CASE("an installed header may not stand in for one that head adds or that has a namesake") {
  const Sandbox box;
  box.write(box.outside() / "include/cost.h", "#define COST \"10\"\n");
  box.write("main.c",
            "#include <stdio.h>\n#include <cost.h>\n#include \"t/include/cost.h\"\nint main(void) "
            "{ puts(COST); }\n");
  box.write("t/include/cost.h", "// old\n");
  if (GENERATE(true, false)) box.write("include/cost.h", "#define COST \"10\"\n");
  box.write("perfgate.toml", building_with("cc -I$OUT/include -Iinclude main.c -o app"));
  box.commit();
  box.write("t/include/cost.h", "// new\n");
  box.write("include/cost.h", "#define COST \"20\"\n");
  box.commit();
  check_is_refused(box, "not the tree's own 'include/cost.h'", "installed-program");
}

TEST_CASE("a header that the build makes has no stand-in") {
  const Sandbox box;
  box.write(box.outside() / "include/version.h", "");
  box.write(
      "perfgate.toml",
      building_with("mkdir include; cksum main.c | sed 's,^,//,' >include/version.h; "
                    "cc -include $OUT/include/version.h -include include/version.h main.c -o app"));
  commit_c_program(box);
  check_is_trusted(box);
}

TEST_CASE("a build may not read from the checkout a file that differs") {
  const Sandbox box;
  box.write("perfgate.toml", building_with("cc $PERFGATE_SOURCE/main.c -o app"));
  commit_c_program(box);
  check_is_refused(box, "from your checkout", "\"checkout\"");

  box.write("perfgate.toml", building_with("cc $PERFGATE_SOURCE/main.c -o app", "./app", "",
                                           "allow = ['checkout']"));
  check_is_trusted(box, "20 -> 20");
}

TEST_CASE("two builds may not write their programs to one place") {
  const Sandbox box;
  box.write("perfgate.toml",
            building_with("cc main.c -o app; cp app $OUT/new; mv $OUT/new $OUT/installed"));
  commit_c_program(box);
  check_is_refused(box, "both builds wrote", "shared-build-output");
}

TEST_CASE("a benchmark is told of what these two builds wrote and of nothing else") {
  const Sandbox box;
  box.write("data", "");
  box.write("perfgate.toml", building_with("cp n $OUT/n.sh", "cat data $OUT/n.sh"));
  box.commit_change("n", "10\n", "20\n");
  for (int run = 0; run < 2; ++run) CHECK_THAT(box.gate().text(), has("/out/n.sh'"));

  // To other builds in the same cache it is only data.
  box.write("perfgate.toml", building_with("cp n built", "cat $OUT/n.sh >/dev/null; cat built"));
  check_is_trusted(box);
}

TEST_CASE("downloads and logs and locks and what both builds write alike are shared freely") {
  const Sandbox box;
  box.write("common.h", "");
  box.write("perfgate.toml", building_with(R"(
      test -e $OUT/libdep.a || { cc -c -x c /dev/null -o dep.o; ar rc $OUT/libdep.a dep.o; }
      test -e $OUT/download || seq 5 >$OUT/download
      cp /bin/true $OUT/helper
      echo $$ | tee $OUT/build.log $OUT/lock >$OUT/last
      cc -c main.c -o $OUT/temporary.o; mv $OUT/temporary.o .
      cc -include $PERFGATE_SOURCE/common.h main.c $OUT/libdep.a -o app)",
                                           "$OUT/helper && ./app <$OUT/download"));
  commit_c_program(box);
  check_is_trusted(box);
  check_is_trusted(box);
}

TEST_CASE("a compiler's cache is shared freely") {
  Sandbox box;
  const std::string tool = GENERATE("ccache", "go");
  if (box.try_sh("command -v " + tool).status != 0) return skip("it needs " + tool);
  const auto commit_number = [&](int number) {
    box.write("main.c", c_that_prints(number));
    box.write(
        "app.go/main.go",
        fmt::format(
            "package main\nimport \"os\"\nfunc main() {{ os.Stdout.WriteString(\"{}\\n\") }}\n",
            number));
    box.commit();
  };
  box.write("go.mod", "module app\ngo 1.18\n");
  box.write("perfgate.toml",
            tool == "go" ? building_with("go build -trimpath -buildvcs=false -o app ./app.go/")
                         : building_with("ccache cc -c main.c && cc main.o -o app"));
  commit_number(10);
  commit_number(20);
  check_is_trusted(box);
  commit_number(10);
  const Ran ran = box.gate();
  CHECK(figures_of(ran) == "20 -> 10");
  CHECK(ran.warnings().empty());
  CHECK_THAT(ran.err, has("base: using the cached build"));
}

TEST_CASE("a build that needs a setuid program is built without the watch") {
  if (geteuid() != 0) return skip("only root can make a program run as another user");
  const Sandbox box;
  box.sh("cp /usr/bin/id $OUT/id; chown 4242 $OUT/id; chmod u+s $OUT/id");
  if (box.try_sh("$OUT/id -u").out != "4242\n") return skip("the file system ignores setuid");
  box.write(
      "perfgate.toml",
      building_with(GENERATE("test $($OUT/id -u) = 4242 && cp n built",
                             "echo 1 >built; if test $($OUT/id -u) = 4242; then cp n built; fi"),
                    "cat built"));
  box.commit_change("n", "10\n", "20\n");
  check_is_trusted(box);
}

TEST_CASE("a step that fails only in head's build is an error") {
  const Sandbox box;
  const std::string steps = "cp old app\ncc main.c -o app\necho done\n";
  box.write("old", "#!/bin/sh\necho 10\n");
  box.write("build.sh", steps);
  box.write("perfgate.toml",
            building_with(GENERATE(true, false) ? steps : "sh build.sh; echo built"));
  box.commit_change("main.c", c_that_prints(10), "syntax error");
  check_is_refused(box, "'cc main.c -o app' exited with status 1", "build-step-failed");
}

TEST_CASE("an incremental build never measures the program from before a failed step") {
  const Sandbox box;
  box.write("perfgate.toml",
            building_with(GENERATE("cc main.c -o app\necho done", "cc main.c -o app || true"),
                          "./app", "incremental = true"));
  commit_c_program(box);
  check_is_trusted(box);
  for (const char* const text : {"syntax error", "another one"}) {
    box.write("main.c", text);
    box.commit();
    CHECK(box.gate().status == 2);
  }
}

TEST_CASE("a build that goes on without a program is an error") {
  const Sandbox box;
  const std::string program = GENERATE("no-such-optimiser", "tools/no-such-optimiser");
  box.write("perfgate.toml",
            building_with("cp n built\n" + program + " built\necho done", "cat built"));
  box.commit_change("n", "10\n", "20\n");
  check_is_refused(box, "no-such-optimiser", "missing-program");
}

TEST_CASE("a step that fails in both builds is a warning") {
  const Sandbox box;
  box.write("perfgate.toml", building_with("cp absent here\ncp n built", "cat built"));
  box.commit_change("n", "10\n", "20\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  CHECK_THAT(ran.warnings(), has("In both builds, 'cp absent here' exited with status 1"));
}

TEST_CASE("a step that fails in both builds is a warning though its words differ") {
  const Sandbox box;
  box.write("perfgate.toml",
            building_with("CP=cp; eval '$CP $PWD/absent here'\ncp n built", "cat built"));
  box.commit_change("n", "10\n", "20\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  CHECK_THAT(ran.warnings(), has("In both builds"));
}

TEST_CASE("steps that sound builds expect to fail draw no warning and cost no clean build") {
  const Sandbox box;
  box.write("configure",
            "#!/bin/sh\ncc -no-such-flag\nno-such-probe\n/no/such/probe\ncat $(cat n.c)\nexit 0\n");
  box.write("Makefile", "X := $(shell no-such-helper)\nbuilt: n.c\n\t-false\n\tcp n.c built\n");
  box.write("perfgate.toml", building_with(R"sh(
      mkdir build && echo >>$OUT/clean
      rm absent
      grep 10 n.c
      no-such-program || true
      cat absent || true
      { cat gone; cat away; } || echo never mind
      if cat missing; then :; fi
      version=$(git describe)
      make -s -f Makefile
      ./configure)sh",
                                           "cat built", "incremental = true"));
  box.commit_change("n.c", "10\n", "20\n");
  check_is_trusted(box);
  box.write("n.c", "30\n");
  box.commit();
  check_is_trusted(box, "20 -> 30");
  CHECK(box.lines_in(box.outside() / "clean") == 2);
}

TEST_CASE("a makefile that goes on after a failure leaves no older program to measure") {
  const Sandbox box;
  box.write("Makefile", "all:\n\tfor d in s; do $(MAKE) -C $$d; done; echo done\n");
  box.write("s/Makefile", "app: app.c\n\tcc app.c -o app\n");
  box.write("perfgate.toml", "[build]\ncommand = 'make'\nincremental = true\n" +
                                 scored_benchmark("a", "s/app && echo 1"));
  box.commit_change("s/app.c", "int main(void) {}", "int main(void) { return 0; }");
  CHECK(box.gate().status == 0);
  box.write("s/app.c", "syntax error");
  box.commit();
  CHECK(box.gate().status == 2);
}

}  // namespace perfgate::testing
