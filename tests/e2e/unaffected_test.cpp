#include <fmt/format.h>

#include <csignal>

#include "model/side.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// Commits `config` and what is written already, and then what `change`, a script, does to it.
void commit_by_script(const Sandbox& box, const std::string& config, const std::string& change) {
  box.write("perfgate.toml", config);
  box.write("data/same", "1\n");
  box.commit();
  box.sh(change);
  box.commit();
}

bool is_spared(const Ran& ran, const std::string& benchmark = "b",
               const std::string& metric = "score") {
  return ran.result(benchmark, metric)["method"] == "unaffected";
}

const std::string readme_only = "echo news >> README";

}  // namespace

TEST_CASE("a benchmark is unaffected if only debug information and its tree's path differ") {
  const Sandbox box;
  box.write("lib.c", "const char* where(void) { return __FILE__; }\n");
  box.write("main.c", "const char* where(void);\nint main(void) { return where()[0] != '/'; }\n");
  commit_by_script(box,
                   "[build]\ncommand = '''cc -g -shared -fPIC $PWD/lib.c -o libx.so && "
                   "cc -g main.c -L. -lx -Wl,-rpath,$PWD -o app'''\n"
                   "[[benchmark]]\nname = 'b'\ncommand = 'echo >> $OUT/log; ./app < data/same'\n",
                   "sed -i '1i // A comment moves every line.' lib.c main.c");
  const Ran ran = box.gate();
  CHECK(ran.status == 0);
  for (const char* const metric : {"wall_time", "cpu_time", "peak_rss"}) {
    CHECK(ran.verdict("b", metric) == "ok");
    CHECK(is_spared(ran, "b", metric));
    CHECK(ran.result("b", metric)["head"]["n"] == 0);
  }
  CHECK(box.lines_in(box.outside() / "log") == 3);
  CHECK_THAT(ran.out, has("1 benchmark is unaffected") && has("(1 unaffected)"));
}

TEST_CASE("a benchmark that picks from a folder is affected by all that it might pick") {
  const auto [pattern, changed, is_unaffected] = GENERATE(table<std::string, std::string, bool>({
      {"in/*.txt", "in/b.txt", false},
      {"in/*/data", "in/d/data", false},
      {"in/*/data", "in/d/notes", true},
      {"in/*.txt", "data/same", true},
  }));
  const Sandbox box;
  for (const char* const file : {"a.txt", "b.txt", "c/data", "d/data", "d/notes"})
    box.write(fs::path("in") / file, "1\n");
  box.write("pick", "#!/bin/sh\nset -- " + pattern + "\ncat $1\n");
  commit_by_script(box, scored_benchmark("b", "./pick"), "echo 2 >" + changed);
  CHECK(is_spared(box.gate()) == is_unaffected);
}

TEST_CASE("a Python benchmark is unaffected by a module that it does not import") {
  const Sandbox box;
  box.write("used.py", "score = 1\n");
  box.write("other.py", "");
  box.write("run.py", "import used\nprint(used.score)\n");
  commit_by_script(box, scored_benchmark("b", "test -e ../../package.json; python3 run.py"),
                   "echo x = 1 > other.py");
  CHECK(is_spared(box.gate()));
  box.sh("echo score = 9 > used.py");
  box.commit();
  CHECK(box.gate().status == 1);
}

TEST_CASE("a benchmark is unaffected by the folders that it makes and leaves") {
  const Sandbox box;
  commit_by_script(box, scored_benchmark("b", "cp data/same $(mktemp -d)/copy; cat data/same"),
                   readme_only);
  CHECK(is_spared(box.gate()));
}

TEST_CASE("a change that a benchmark meets in any way is measured") {
  struct Case {
    std::string command, change, keys;
  };
  const Case each = GENERATE(
      Case{"cat data/n", "echo 9 > data/n"}, Case{"cat", "echo 9 > data/n", "stdin = 'data/n'"},
      Case{"ls data | wc -l", "cd data; touch a b c d e f g h i"},
      Case{"stat -c %s data/n", "seq 9 > data/n"},
      Case{"test -e data/flag && echo 9 || echo 1", "touch data/flag"},
      Case{"test -x data/n && echo 9 || echo 1", "chmod +x data/n"},
      Case{"cat data/n >/dev/null; test -e data/gone && echo 1 || echo 9", "rm data/gone"},
      Case{"cat data/link", "ln -sf nine data/link"},
      Case{"readlink data/link | wc -c", "ln -sf ./././././n data/link"},
      Case{"cat /proc/self/cwd/data/n", "echo 9 > data/n"},
      Case{"ln data/n copy; stat -c %s copy; rm copy", "seq 9 > data/n"},
      Case{"d=$(mktemp -d); test -e $d/n || cp data/n $d; cat $d/n", "echo 9 > data/n"},
      Case{"./script", "sed -i s/1/9/ interpreter"},
      Case{"cat $OUT/input", "echo 9 > data/n", "prepare = 'cp data/n $OUT/input'"},
      Case{"cat $TMPDIR/input", "echo 9 > data/n", "setup = 'cp data/n $TMPDIR/input'"});
  INFO(each.command);
  const Sandbox box;
  box.write("interpreter", "#!/bin/sh\nexec echo 1\n");
  box.write("script", "#!./interpreter\n");
  box.sh("mkdir data; cd data; echo 1 > n; echo 9 > nine; touch gone; ln -s n link");
  commit_by_script(box, scored_benchmark("b", ": < data/same; " + each.command, each.keys),
                   each.change);
  CHECK(box.gate().status == 1);
}

TEST_CASE("a change in what the build leaves is measured, if the benchmark could notice") {
  struct Case {
    std::string command;
    Sides<std::string> builds;
  };
  const std::string library =
      "cc -shared -fPIC m.c -o libx.so -s; cc m.c -Wl,--no-as-needed ./libx.so -o app";
  const Case each = GENERATE_COPY(
      Case{"./app; stat -c %s app", {"cc m.c -o app -s", "cc m.c -o app -g3"}},
      Case{"./app; cat libx.so | wc -c", {library, replace_all(library, " -s;", " -g3;")}},
      Case{"test stamp -nt m.c && echo 1 || echo 9",
           {"touch -d tomorrow stamp", "touch -d 1980-01-01 stamp"}},
      Case{"python3 -B -c 'import m, os; print(1)'", {"python3 -m compileall m.py", "true"}});
  INFO(each.command);
  const Sandbox box;
  box.write("m.c", "#include <stdlib.h>\nint main(void) { return 0; }\n");
  box.write("m.py", "");
  box.write("perfgate.toml",
            "[build]\ncommand = 'sh build'\n" + scored_benchmark("b", ": < m.c; " + each.command));
  box.commit_change("build", each.builds.base, each.builds.head);
  CHECK(!is_spared(box.gate()));
}

TEST_CASE("work that a daemon does is measured") {
  const std::string channel = GENERATE("socket", "spool", "mailbox");
  const Sandbox box;
  box.write(box.outside() / "daemon.py", R"(import os, socket, sys, time
os.chdir(os.environ["OUT"])
server = socket.socket(socket.AF_UNIX)
server.bind("socket")
server.listen()
open("ready", "w").write("\n")
while sys.argv[1] == "socket":
    with server.accept()[0] as client:
        client.send(open(client.recv(999), "rb").read())
while True:
    if os.path.exists("request"):
        answer = open(open("request").read().strip()).read()
        os.remove("request")
        open("draft", "w").write(answer)
        os.rename("draft", "answer")
    time.sleep(0.001)
)");
  box.write("socket", R"(#!/usr/bin/python3 -I
import os, socket
client = socket.socket(socket.AF_UNIX)
client.connect(os.environ["OUT"] + "/socket")
client.send(os.getcwdb() + b"/n")
print(client.recv(99).decode())
)");
  box.write("spool",
            "#!/bin/sh\necho $PWD/n > $OUT/next; cd $OUT; mv next request\n"
            "until test -e answer; do sleep 0.01; done; cat answer; rm answer\n");
  box.write("mailbox",
            "#!/bin/sh\n: > $OUT/answer; echo $PWD/n > $OUT/next; cd $OUT; mv next request\n"
            "until test -s answer; do sleep 0.01; done; cat answer\n");
  box.write("n", "1\n");
  commit_by_script(box, scored_benchmark("b", "./" + channel), "echo 9 > n");
  const pid_t daemon =
      std::stoi(box.sh("python3 $OUT/daemon.py " + channel + " >/dev/null 2>&1 & echo $!"));
  const bool is_ready = wait_for_line(box.outside() / "ready");
  const int status = is_ready ? box.gate().status : -1;
  kill(daemon, SIGKILL);
  CHECK(status == 1);
}

TEST_CASE("an unaffected benchmark is still measured for a doubt, a limit, the history or a flag") {
  const Sandbox box;
  std::string config = scored_benchmark("b", "cat data/same");
  std::string flags;
  bool is_expected = false;
  SECTION("none of them") {
    is_expected = true;
  }
  SECTION("a limit") {
    config += "[policy]\nmax = '5s'\n";
  }
  SECTION("the history") {
    flags = " --history $OUT/h.db";
  }
  SECTION("the flag") {
    flags = " --measure-all";
  }
  SECTION("a warning") {
    config = scored_benchmark("b", "echo 1");
  }
  SECTION("one that is allowed") {
    config = scored_benchmark("b", "echo 1", "allow = ['installed-program']");
  }
  SECTION("a launch that cannot be watched") {
    config = scored_benchmark(
        "b", "python3 -c 'import ctypes; ctypes.CDLL(None).ptrace(0,0,0,0)'; cat data/same");
  }
  commit_by_script(box, config, readme_only);
  const Ran ran = box.gate("compare HEAD~1 HEAD" + flags);
  CHECK(ran.status == 0);
  CHECK(is_spared(ran) == is_expected);
  CHECK((ran.result("b", "score")["head"]["n"] == 0) == is_expected);
}

TEST_CASE("a corpus is spared whole or not at all") {
  const Sandbox box;
  box.write("scripts/a.sh", "echo 1\n");
  box.write("scripts/b.sh", ". ./lib.sh\n");
  box.write("lib.sh", "echo 1\n");
  box.write("run", "#!/bin/sh\n. \"$1\"\n");
  commit_by_script(box, scored_benchmark("c", "./run {file}", "for_each = 'scripts/*'"),
                   readme_only);
  CHECK(is_spared(box.gate(), "c/geomean"));

  box.sh("echo echo 4 > lib.sh");
  box.commit();
  const Ran ran = box.gate();
  CHECK(!is_spared(ran, "c/scripts/a.sh"));
  CHECK_THAT(ran.result("c/geomean", "score")["change"].asDouble(), near(1));
}

TEST_CASE("a harness's cases are spared together, unless one reads what changed") {
  const Sandbox box;
  if (box.try_sh("echo '#include <benchmark/benchmark.h>' | c++ -E -xc++ -").status != 0)
    return skip("Google Benchmark is not installed");
  box.write("bench.cpp", R"(#include <benchmark/benchmark.h>
#include <cstdio>
#include <cstdlib>
void run(benchmark::State& state) {
  double seconds = 1;
  if (state.range(0) == 20) fscanf(fopen("n", "r"), "%lf", &seconds);
  for (auto _ : state) state.SetIterationTime(seconds);
}
BENCHMARK(run)->UseManualTime()->DenseRange(1, 20);
BENCHMARK_MAIN();)");
  box.write("n", "1\n");
  commit_by_script(box,
                   "[build]\ncommand = 'c++ -g bench.cpp -lbenchmark -o bench'\n"
                   "[[benchmark]]\nname = 'g'\nharness = 'google-benchmark'\n"
                   "command = 'echo >> $OUT/log; ./bench'\n"
                   "[[policy.rule]]\nmetric = 'cpu_time'\naction = 'ignore'\n",
                   readme_only);
  const Ran spared = box.gate();
  CHECK_THAT(spared.out, has("20 benchmarks are unaffected"));
  CHECK(box.lines_in(box.outside() / "log") < 20);

  box.sh("echo 9 > n");
  box.commit();
  const Ran ran = box.gate();
  CHECK(ran.verdict("g/run/20/manual_time", "real_time") == "regressed");
  CHECK(is_spared(ran, "g/run/19/manual_time", "real_time"));
}

}  // namespace perfgate::testing
