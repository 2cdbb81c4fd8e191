#include <fmt/format.h>

#include <csignal>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// A project whose build copies `n` to `built`, which its benchmark prints. Each build is logged.
struct Project : Sandbox {
  explicit Project(const std::string& build_keys = "", const std::string& build = "cp n built") {
    configure(build_keys, build);
    commit_change("n", "10\n", "20\n");
  }

  void configure(const std::string& build_keys, const std::string& build = "cp n built",
                 const std::string& run = "cat built") const {
    write("perfgate.toml", fmt::format("[build]\ncommand = '''echo >>$OUT/builds; {} '''\n{}\n{}",
                                       build, build_keys, scored_benchmark("a", run)));
  }

  // Runs the gate, which must find the regression, and returns how many builds that took.
  [[nodiscard]] std::size_t builds_for(const std::string& arguments = "HEAD~1 HEAD") const {
    const std::size_t before = lines_in(outside() / "builds");
    CHECK(gate("compare " + arguments).status == 1);
    return lines_in(outside() / "builds") - before;
  }

  [[nodiscard]] std::size_t entries() const {
    return static_cast<std::size_t>(std::distance(fs::directory_iterator(cache()), {}));
  }
};

}  // namespace

TEST_CASE("a second run on the same commits rebuilds nothing") {
  Project box(GENERATE("", "incremental = true"));
  CHECK(box.builds_for() == 2);
  box.environment["GITHUB_RUN_ID"] = "2";
  CHECK(box.builds_for() == 0);
  CHECK(box.builds_for("HEAD~1 --junit report.xml") == 0);
  CHECK(box.builds_for("HEAD~1 --junit report.xml") == 0);
  box.sh("rm report.xml; echo 30 >n");
  CHECK(box.builds_for("") == 1);
  box.commit();
  CHECK(box.builds_for() == 0);
}

TEST_CASE("whatever could change a build makes it stale") {
  Project box(GENERATE("", "incremental = true"));
  box.write(box.outside() / "bin/mycc", "#!/bin/sh\n");
  box.write(box.outside() / "elsewhere/cc", "#!/bin/sh\n");
  box.environment["CC"] = box.outside() / "elsewhere/cc";
  CHECK(box.builds_for() == 2);

  box.environment["MY_FLAGS"] = "-O3";
  CHECK(box.builds_for() == 2);
  box.write(box.outside() / "bin/mycc", "#!/bin/sh\n# version 2\n");
  CHECK(box.builds_for() == 2);
  box.write(box.outside() / "elsewhere/cc", "#!/bin/sh\n# version 2\n");
  CHECK(box.builds_for() == 2);
  box.configure("", "cat n >built");
  CHECK(box.builds_for() == 2);
}

TEST_CASE("a build's env and inputs are part of its key") {
  const Project box("env = { FACTOR = '1' }\ninputs = ['../out/data']");
  box.write(box.outside() / "data", "1");
  CHECK(box.builds_for() == 2);
  box.write(box.outside() / "data", "2");
  CHECK(box.builds_for() == 2);
  box.configure("env = { FACTOR = '2' }\ninputs = ['../out/data']");
  CHECK(box.builds_for() == 2);
}

TEST_CASE("inputs are followed through links and cycles") {
  const Project box("inputs = ['../out/data']");
  box.sh(
      "cd $OUT; mkdir data real; echo 1 >real/x; ln -s ../real data/sub; ln -s ../data real/back; "
      "ln -s .. data/up; ln -s nowhere data/broken");
  CHECK(box.builds_for() == 2);
  CHECK(box.builds_for() == 0);
  box.write(box.outside() / "real/x", "2");
  CHECK(box.builds_for() == 2);
}

TEST_CASE("a variable that names the job counts only for a build that names it") {
  Project box(GENERATE("", "incremental = true"), "sh steps");
  box.write("steps", "cp n built$CI_COMMIT_TAG; cp n built");
  box.write("unread", "$PR_NUMBER");
  box.commit_change("n", "10\n", "20\n");
  CHECK(box.builds_for() == 2);
  box.environment["PR_NUMBER"] = box.environment["CI_JOB_ID"] = "7";
  CHECK(box.builds_for() == 0);
  box.environment["CI_COMMIT_TAG"] = "v1";
  CHECK(box.builds_for() == 2);
  CHECK(box.builds_for() == 0);
  box.environment["CI_BUILD_TYPE"] = "Debug";
  CHECK(box.builds_for() == 2);
}

TEST_CASE("a new program rebuilds only what may use it") {
  const Project box(GENERATE("", "incremental = true"),
                    "command -v optional-tool || true; cp n built");
  CHECK(box.builds_for() == 2);
  box.write(box.outside() / "bin/unrelated", "#!/bin/sh\n");
  CHECK(box.builds_for() == 0);
  box.write(box.outside() / "bin/optional-tool", "#!/bin/sh\n");
  CHECK(box.builds_for() == 2);
}

TEST_CASE("a program that hides one that the build used makes it stale") {
  const Project box("", "printf 'c%s n built' p | sh");
  CHECK(box.builds_for() == 2);
  box.write(box.outside() / "bin/cp", "#!/bin/sh\ncat $1 >$2\n");
  CHECK(box.builds_for() == 2);
}

TEST_CASE("a file outside the tree that a build read makes it stale when its content changes") {
  const Project box(GENERATE("", "incremental = true"), "cat $OUT/header; cp n built");
  box.write(box.outside() / "header", "1");
  CHECK(box.builds_for() == 2);
  box.sh("touch -d yesterday $OUT/header");
  CHECK(box.builds_for() == 0);
  box.write(box.outside() / "header", "2");
  CHECK(box.builds_for() == 2);
}

TEST_CASE("a stamp that cannot be read costs only a build") {
  const Project box(GENERATE("", "incremental = true"));
  CHECK(box.builds_for() == 2);
  box.sh("sed -i 2d $HOME/.cache/perfgate/builds/*/stamp");
  CHECK(box.builds_for() == 2);
}

TEST_CASE("what a benchmark did to its tree is never measured again") {
  const Project box;
  box.configure("", "cp n built", "test ! -e $OUT/second -o ! -e litter && cat built");
  CHECK(box.builds_for() == 2);
  box.sh("for tree in $HOME/.cache/perfgate/builds/*/tree; do touch $tree/litter; done");
  box.sh("touch $OUT/second");
  CHECK(box.builds_for() == 0);
  box.sh("for tree in $HOME/.cache/perfgate/builds/*/tree; do echo 99 >$tree/built; done");
  CHECK(box.builds_for() == 2);
}

TEST_CASE("a build that was killed half-way is not trusted") {
  const Project box(GENERATE("", "incremental = true"),
                    "test -e built && exit; echo 10 >built; if mkdir $OUT/once; then "
                    "echo >$OUT/started; sleep 600; fi; cp n built");
  const pid_t gate = box.start_gate("compare HEAD~1 HEAD", "first");
  REQUIRE(wait_for_line(box.outside() / "started"));
  kill(gate, SIGKILL);
  CHECK(box.finish(gate, "first").status == -SIGKILL);
  CHECK(box.builds_for() == 2);
}

TEST_CASE("an incremental build keeps its products and follows the commit exactly") {
  const Project box("incremental = true", "make -s; LC_ALL=C ls >$OUT/files");
  box.write("Makefile",
            "all: built lib\nbuilt: n.c\n\tcp n.c built\nlib: libsrc\n\ttouch lib; "
            "echo >>$$OUT/libs\n");
  box.write("libsrc", "");
  box.write("old/notes.md", "");
  box.commit_change("n.c", "10\n", "20\n");
  CHECK(box.builds_for() == 2);

  box.sh("rm -r old; touch NEWS; echo 30 >n.c");
  box.commit();
  CHECK(box.builds_for() == 1);
  CHECK(box.lines_in(box.outside() / "libs") == 2);
  CHECK(box.read(box.outside() / "files") ==
        "Makefile\nNEWS\nbuilt\nlib\nlibsrc\nn\nn.c\nperfgate.toml\n");
  CHECK(box.gate().result("a", "score")["head"]["median"] == 30.0);
}

TEST_CASE("an edit to a header reaches a source that has come to include it") {
  const Project box("incremental = true", "make -s; ./app >built");
  box.write("Makefile", "app: main.o work.o\n\tcc -o app $^\nmain.o: cost.h\n");
  box.write("main.c",
            "#include <stdio.h>\n#include \"cost.h\"\nint work(void);\nint main(void) { "
            "printf(\"%d\\n\", work()); }");
  box.write("cost.h", "#define COST 20\n");
  box.commit_change("work.c", "int work(void) { return 5; }", "int work(void) { return 10; }");
  CHECK(box.builds_for() == 2);
  for (const char* const factor : {"1", "2"}) {
    box.write("work.c",
              fmt::format("#include \"cost.h\"\nint work(void) {{ return {} * COST; }}", factor));
    box.commit();
    CHECK(box.builds_for() == 1);
  }
  box.write("cost.h", "#define COST 90\n");
  box.commit();
  CHECK(box.gate().result("a", "score")["head"]["median"] == 180.0);
}

TEST_CASE("an edit to a header reaches both programs that one source is compiled into") {
  const Project box("incremental = true", "make -s; ./bench >built");
  box.write("Makefile", "all: app bench\napp bench: main.c\n\tcc -o $@ main.c\napp: cost.h\n");
  box.write("main.c",
            "#include <stdio.h>\n#include \"cost.h\"\nint main(void) { printf(\"%d\\n\", COST); }");
  box.commit_change("cost.h", "#define COST 10\n", "#define COST 20\n");
  CHECK(box.builds_for() == 2);
  box.write("cost.h", "#define COST 90\n");
  box.commit();
  CHECK(box.gate().result("a", "score")["head"]["median"] == 90.0);
}

TEST_CASE("an incremental build that fails is tried from clean") {
  const Project box("incremental = true", "mkdir once && cp n.c built");
  box.commit_change("n.c", "10\n", "20\n");
  CHECK(box.builds_for() == 2);
  box.write("n.c", "30\n");
  box.commit();
  CHECK(box.builds_for() == 2);
}

TEST_CASE("the user's own build folder is not part of head") {
  const Sandbox box;
  box.write("CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.16)\nproject(p NONE)\nconfigure_file(n n)\n");
  box.write("perfgate.toml",
            "[build]\ncommand = 'cmake -B build'\n" + scored_benchmark("a", "cat build/n"));
  box.write("n", "10\n");
  box.commit();
  box.sh("cmake -B build; echo 20 >n");
  CHECK(box.gate("compare").status == 1);
}

TEST_CASE("the overlay gives base exactly head's copy") {
  const Sandbox box;
  box.write("perfgate.toml", "[build]\noverlay = ['bench/**']\n" +
                                 scored_benchmark("a", "test ! -e bench/old && sh bench/run"));
  box.write("bench/old", "");
  box.write("n", "10\n");
  box.commit();
  box.sh("rm bench/old; echo 11 >n; echo 'echo $(($(cat n) * 2))' >bench/run");
  box.commit();
  CHECK(box.gate().result("a", "score")["base"]["median"] == 20.0);

  box.write("bench/run", "echo $(($(cat n) * 3))");
  CHECK(box.gate("compare HEAD~1").result("a", "score")["base"]["median"] == 30.0);
  CHECK_THAT(box.gate("compare HEAD").warnings(), has("overlay covers every file"));

  box.write("perfgate.toml", "[build]\noverlay = ['bnech/**']\n" + scored_benchmark("a", "true"));
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("perfgate.toml:2") && has("matches no file"));
}

TEST_CASE("a failed build gives its side and the end of its log") {
  const auto [side, number] = GENERATE(table<std::string, int>({{"base", 10}, {"head", 20}}));
  const Project box("", fmt::format("seq 1000; ! grep {} n || exit 7; cp n built", number));
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK(ran.report["verdict"] == "error");
  const Json::Value error = ran.result("a", "score")["error"];
  CHECK(error["kind"] == "build_failed");
  CHECK(error["side"] == side);
  CHECK_THAT(ran.err, has("build of " + side + " exited with status 7") && has("| 1000") &&
                          !has("| 500") && has("build.log"));
  CHECK(box.gate("compare HEAD~1 HEAD --accept '*'").status == (side == "base" ? 0 : 2));
  CHECK(box.gate().status == 2);
}

TEST_CASE("a build that hangs times out") {
  const Ran ran = Project("timeout = '200ms'", "sleep 600").gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("timed out") && has("raise 'timeout'"));
}

TEST_CASE("gates that run at once share the cache and build each side once") {
  const Project box("", "echo 1 >built; sleep 0.2; cp n built");
  const std::array<std::string, 4> arguments{"HEAD~1 HEAD", "HEAD HEAD~1", "HEAD~1 HEAD",
                                             "HEAD HEAD~1"};
  std::vector<pid_t> gates;
  gates.reserve(arguments.size());
  for (const auto& each : arguments) {
    gates.push_back(box.start_gate("compare " + each, std::to_string(gates.size())));
  }
  for (std::size_t i = 0; i < gates.size(); ++i) {
    const Ran ran = box.finish(gates[i], std::to_string(i));
    CHECK_THAT(ran.result("a", "score")["change"].asDouble(), near(i % 2 == 0 ? 1 : -0.5));
  }
  CHECK(box.lines_in(box.outside() / "builds") == 2);
}

TEST_CASE("the cache drops its least recently used builds to stay in bounds") {
  Project box("", "cp n built; head -c 1000000 /dev/urandom >ballast; chmod a-w .");
  box.environment["PERFGATE_CACHE_SIZE"] = "3.5MB";
  box.write(box.cache() / "not-ours", "");
  CHECK(box.builds_for() == 2);
  for (const char* const number : {"30\n", "40\n", "50\n"}) {
    box.write("n", number);
    CHECK(box.builds_for("HEAD~1") == 1);
    CHECK(box.entries() == 3 + 1);
  }
  CHECK(box.builds_for() == 1);
  CHECK(fs::exists(box.cache() / "not-ours"));
}

}  // namespace perfgate::testing
