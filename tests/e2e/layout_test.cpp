#include <fmt/format.h>

#include <set>

#include "model/side.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

// The programs here print a score that follows from where their code lies, so no clock is involved.
namespace perfgate::testing {
namespace {

// Code that never runs, and lies just before `work` as built.
std::string cold_code(int bytes) {
  return fmt::format(
      R"(__asm__(".text\n.p2align 4\n.globl cold\n.type cold,@function\ncold: .skip {0}\n.size cold,{0}");)"
      "\n",
      bytes);
}

// 10% slower at every other step of 16 bytes from `cold`.
std::string hot_code(double work) {
  return fmt::format(
      "void cold(void);\n__attribute__((aligned(16))) double work(void) {{\n"
      "  return {} * (((unsigned long)work - (unsigned long)cold) & 16 ? 1.1 : 1.0); }}\n",
      work);
}

const std::string main_code =
    "#include <stdio.h>\nvoid cold(void);\nvoid (*volatile kept)(void) = cold;\ndouble "
    "work(void);\nint main(void) { printf(\"%f\\n\", work()); }\n";
const std::string one_line = "cc -O2 -g main.c cold.c hot.c -o app";
const std::string compare = "compare HEAD~1 HEAD --seed 1";
const std::string for_slow_links = "[policy]\ntime_limit = '9m'\n";  // As under QEMU.

struct Change {
  Sides<int> cold_bytes{32, 48};
  double work = 1;  // Head's.
};

void commit_program(const Sandbox& box, const std::string& build, const Change& change = {},
                    const std::string& more_config = "", const std::string& command = "./app") {
  box.write("perfgate.toml", fmt::format("[build]\ncommand = '''{}'''\n{}{}", build,
                                         scored_benchmark("b", command), more_config));
  box.write("main.c", main_code);
  for (const Side side : both_sides) {
    box.write("cold.c", cold_code(change.cold_bytes[side]));
    box.write("hot.c", hot_code(side == Side::base ? 1 : change.work));
    box.commit();
  }
}

std::string notes_of(const Json::Value& result) {
  std::string all;
  for (const Json::Value& note : result["notes"]) all += note.asString() + "\n";
  return all;
}

void check_the_code_only_moved(const Ran& ran, const std::string& benchmark = "b",
                               const std::string& metric = "score") {
  const Json::Value result = ran.result(benchmark, metric);
  CHECK(ran.status == 0);
  CHECK(result["verdict"] == "ok");
  CHECK_THAT(result["layouts"]["as_built"].asDouble(), near(0.1, 0.01));
  CHECK(result["layouts"]["n"].asUInt() == result["layouts"]["head"].size());
  CHECK(result["layouts"]["n"].asUInt() >= 16);
  CHECK_THAT(notes_of(result), has("+10.0% as built") && has("the code only moved"));
}

void check_it_stays_as_built(const Ran& ran, const std::string& reason) {
  const Json::Value result = ran.result("b", "score");
  CHECK(ran.status == 1);
  CHECK(!result.isMember("layouts"));
  CHECK_THAT(notes_of(result), has("measured only as built") && has(reason));
}

}  // namespace

TEST_CASE("code that only moved is no regression, however the program is built") {
  const std::string archive = "cc -O2 -fPIC -c main.c cold.c hot.c && ar ";
  const std::string build = GENERATE_COPY(
      as<std::string>(), one_line, one_line + " -static",
      "clang -O2 main.c cold.c hot.c -o app -fuse-ld=lld",
      one_line + " -s -ffunction-sections -Wl,--gc-sections,-Map=app.map,--fatal-warnings",
      "cc -O2 main.c cold.c hot.c -o 'a b' && strip 'a b' && cp 'a b' app && rm 'a b'",
      archive + "rc libx.a cold.o hot.o && cc main.o -L. -lx -o app && rm *.o *.a",
      archive + "rcT libx.a cold.o hot.o && cc -fuse-ld=lld main.o libx.a -o app",
      archive + "rcT libx.a cold.o hot.o && echo main.o libx.a > list && cc @list -o app",
      "cc -O2 -shared -fPIC cold.c hot.c -o libx.so && cc main.c -L. -lx -Wl,-rpath,$PWD -o app",
      "make app", "cmake -B b -DCMAKE_BUILD_TYPE=Release && cmake --build b && cp b/app .",
      "meson setup b --buildtype=release && ninja -C b && ln -s b/app .");
  INFO(build);
  const Sandbox box;
  box.write("Makefile", "CFLAGS = -O2\napp: main.o cold.o hot.o\n\t$(CC) $^ -o $@\n");
  box.write("CMakeLists.txt",
            "cmake_minimum_required(VERSION 3.13)\nproject(p C)\nadd_library(x cold.c hot.c)\n"
            "add_executable(app main.c)\ntarget_link_libraries(app x)\n");
  box.write("meson.build",
            "project('p', 'c')\nexecutable('app', 'main.c', link_with: shared_library('x', "
            "'cold.c', 'hot.c'))\n");
  commit_program(box, build, {}, for_slow_links);
  check_the_code_only_moved(box.gate(compare));
}

TEST_CASE("a program with link-time optimisation is relinked from the code that was built") {
  const std::string compiler =
      GENERATE("gcc -flto", "gcc -g -flto=2 -flto-partition=max -ffat-lto-objects", "clang -flto",
               "clang -flto -fuse-ld=lld", "clang -g -flto=thin -fuse-ld=lld");
  const std::string inputs = GENERATE("main.c cold.o hot.c", "main.c cold.o libhot.a");
  CAPTURE(compiler, inputs);
  const Sandbox box;
  if (box.try_sh("echo 'int main() {}' | " + compiler + " -xc - -o $OUT/app").status != 0)
    return skip("it needs " + compiler);
  commit_program(box,
                 fmt::format("cc -c cold.c && {0} -O2 -c hot.c && ar rc libhot.a hot.o && "
                             "{0} -O2 {1} -o app",
                             compiler, inputs),
                 {}, for_slow_links + "layout = 'always'");
  const Ran ran = box.gate(compare);
  const Json::Value result = ran.result("b", "score");
  CHECK(ran.status == 0);
  CHECK_THAT(notes_of(result), !has("only as built"));
  CHECK(std::set<Json::Value>(result["layouts"]["head"].begin(), result["layouts"]["head"].end())
            .size() == 2);
}

TEST_CASE("the functions that GCC optimised together move apart") {
  const Sandbox box;
  box.write("main.c", R"(#include <stdio.h>
__attribute__((noipa)) int one(int n) { return n + 1; }
__attribute__((noipa)) int two(int n) { return n * MORE; }
int main(void) { printf("%d\n", one(two(0)) + (int)(((char*)one - (char*)two) >> 4 & 1)); })");
  box.write("perfgate.toml", "[build]\ncommand = 'gcc -O2 -flto -DMORE=$(cat n) main.c -o app'\n" +
                                 scored_benchmark("b", "./app") + for_slow_links +
                                 "layout = 'always'");
  box.commit_change("n", "3", "5");
  const Json::Value scores = box.gate(compare).result("b", "score")["layouts"]["head"];
  CHECK(std::set<Json::Value>(scores.begin(), scores.end()).size() == 2);
}

TEST_CASE("a layout that does not link is skipped") {
  const Sandbox box;
  box.write(box.outside() / "bin/ld",
            "#!/bin/sh\ncase $* in *layout.ld*) echo >>$OUT/links; "
            "[ $(wc -l <$OUT/links) -gt 2 ] || exit 1;; esac\nexec $OUT/linker \"$@\"\n");
  fs::create_symlink("/usr/bin/ld", box.outside() / "linker");
  commit_program(box, one_line + " -B$OUT/bin", {}, for_slow_links);
  check_the_code_only_moved(box.gate(compare));
  CHECK(box.lines_in(box.outside() / "links") > 32);
}

TEST_CASE("a metric that only warns starts no relinking") {
  const Sandbox box;
  commit_program(box, one_line, {}, "[policy]\naction = 'warn'\n");
  const Ran ran = box.gate(compare);
  CHECK(ran.status == 0);
  CHECK(!ran.result("b", "score").isMember("layouts"));
}

TEST_CASE("relinking leaves the cache and sizes as the build made them") {
  const Sandbox box;
  commit_program(box, one_line + " && cksum app > sum", {},
                 "[[benchmark]]\nname = 'size'\nsize = 'app'\n");
  const Ran first = box.gate(compare);
  check_the_code_only_moved(first);
  box.sh(
      fmt::format("for t in {}/*/tree; do cd $t; cksum app | cmp - sum; test ! -e ../layouts; done",
                  box.cache().string()));

  const Ran again = box.gate(compare);
  CHECK_THAT(again.err, has("base: using the cached") && has("head: using the cached"));
  check_the_code_only_moved(again);
  CHECK(again.result("size", "file_size")["head"] == first.result("size", "file_size")["head"]);

  box.write("report.json", again.report.toStyledString());
  CHECK_THAT(box.perfgate("report report.json").out, has("layouts  ok"));
}

TEST_CASE("the layout key chooses when programs are relinked") {
  const Sandbox box;
  SECTION("as-built fails code that only moved") {
    commit_program(box, one_line, {}, "[policy]\nlayout = 'as-built'\n");
    const Ran ran = box.gate(compare);
    CHECK(ran.status == 1);
    CHECK(!ran.result("b", "score").isMember("layouts"));
  }
  SECTION("a real loss holds over layouts") {
    commit_program(box, one_line, {.work = 1.3});
    const Ran ran = box.gate(compare);
    CHECK(ran.status == 1);
    CHECK_THAT(ran.result("b", "score")["change"].asDouble(), near(0.3, 0.35));
    CHECK_THAT(ran.out, has("+43.0% as built") && has("holds when the code is moved"));
  }
  SECTION("a loss that no layout could explain is not relinked") {
    commit_program(box, one_line, {.work = 5});
    const Ran ran = box.gate(compare);
    CHECK(ran.status == 1);
    CHECK(!ran.result("b", "score").isMember("layouts"));
  }
  SECTION("a lucky gain is no improvement") {
    commit_program(box, one_line, {.cold_bytes = {48, 32}});
    CHECK(box.gate(compare).verdict("b", "score") == "ok");
  }
  SECTION("only always finds a loss that luck hides") {
    commit_program(box, one_line, {{48, 32}, 1.12});
    CHECK(box.gate(compare).status == 0);
    box.write("always.toml", "[policy]\nlayout = 'always'\n");
    CHECK(box.gate(compare + " --policy always.toml").status == 1);
  }
  SECTION("a fixed count of runs, or another method, does not limit the layouts") {
    const std::string key = GENERATE("runs = 5", "method = 'threshold'", "method = 'ci-overlap'");
    commit_program(box, one_line, {}, "[policy]\n" + key);
    check_the_code_only_moved(box.gate(compare));
  }
  SECTION("a limit is on the program as built") {
    commit_program(box, one_line, {}, "[policy]\nmax = '1.05s'\n");
    const Ran ran = box.gate(compare);
    CHECK(ran.status == 1);
    CHECK(ran.result("b", "score")["broken_limit"].isString());
  }
}

TEST_CASE("a program that cannot safely be relinked keeps its verdict as built, and says why") {
  const Sandbox box;
  std::string build = one_line;
  std::string command = "./app";
  std::string reason = "a step after the link changes 'app'";
  SECTION("data is appended") {
    build += " && echo payload >> app";
  }
  SECTION("a section is added") {
    build += " && objcopy --add-section .conf=main.c app";
  }
  SECTION("another linker") {
    build += " -fuse-ld=gold";
    reason = "linked by gold";
  }
  SECTION("an order of its own") {
    build += " -Wl,--sort-section=name";
    reason = "an order of its own";
  }
  SECTION("it reads its own file") {
    command = "cksum app >/dev/null; ./app";
    reason = "it reads the file of a program that it runs";
  }
  SECTION("it fails") {
    build += " && stat -c %s app > size";
    command = "stat -c %s app | cmp -s - size && ./app";
    reason = "it fails when it is relinked";
  }
  SECTION("it does other work") {
    build += " && stat -c %s app > size";
    command = "test $(stat -c %s app) = $(cat size) && ./app || echo 20";
    reason = "by more than a layout could";
  }
  SECTION("its launch puts the built file back") {
    build += " -o built && ln built app";
    command = "ln -f built app; ./app";
    reason = "its launch replaces 'app'";
  }
  commit_program(box, build, {}, "", command);
  check_it_stays_as_built(box.gate(compare), reason);
}

TEST_CASE("relinking keeps the order of static initialisers") {
  const std::string linker = GENERATE("bfd", "lld");
  const Sandbox box;
  box.write("order.c",
            "#include <stdlib.h>\nint step;\n"
            "__attribute__((destructor)) static void end(void) { if (step != 6) abort(); }\n");
  std::string files;
  for (int step = 0; step < 6; ++step) {
    box.write(fmt::format("i{}.c", step),
              fmt::format("extern int step;\n__attribute__((constructor)) static void at{0}(void) "
                          "{{ if (step == {0}) ++step; }}\n",
                          step));
    files += fmt::format(" i{}.c", step);
  }
  commit_program(box, one_line + " order.c -fuse-ld=" + linker + files, {}, for_slow_links);
  check_the_code_only_moved(box.gate(compare));
}

TEST_CASE("bisect, the anchor and the history go by the verdict over layouts") {
  const Sandbox box;
  commit_program(box, one_line);
  box.write("README", "later");
  box.commit();
  CHECK(box.gate("bisect HEAD~2 HEAD --seed 1").status == 0);
  check_the_code_only_moved(box.gate(compare + " --anchor HEAD~2"), "b [anchor]");

  const Ran stored = box.gate("compare HEAD~2 HEAD~1 --seed 1 --history $OUT/h.db --type rolling");
  const auto change = parse_number(box.sh("sqlite3 $OUT/h.db 'select change from results'"));
  check_the_code_only_moved(stored);
  CHECK(std::abs(change.value_or(1) - stored.result("b", "score")["change"].asDouble()) < 1e-9);
}

TEST_CASE("a corpus's mean is judged over layouts too") {
  const Sandbox box;
  for (const char* const name : {"a", "b"}) box.write(fs::path("inputs") / name, name);
  commit_program(box, one_line, {},
                 "[[benchmark]]\nname = 'c'\nfor_each = 'inputs/*'\ncommand = './app {file}'\n"
                 "metric = [{ name = 'score', pattern = '(.+)', unit = 's' }]\n"
                 "[policy]\nthreshold = '25%'\n");
  const Ran ran = box.gate(compare + " --filter 'c/*'");
  check_the_code_only_moved(ran, "c/geomean");
  CHECK(!ran.result("c/inputs/a", "score").isMember("layouts"));
}

TEST_CASE("noise says how far layout alone moves a benchmark") {
  const Sandbox box;
  commit_program(box, one_line, {}, "[policy]\nruns = 30\ntime_limit = '5s'\n");
  const Ran ran = box.gate("noise --seed 1");
  CHECK_THAT(ran.result("b", "score")["noise"]["layout"].asDouble(), near(0.1, 0.01));
  CHECK_THAT(ran.out, has("layout") && has("10.0%"));
}

TEST_CASE("a driven harness is relinked") {
  const Sandbox box;
  if (box.try_sh("echo '#include <benchmark/benchmark.h>' | c++ -E -xc++ -").status != 0)
    return skip("Google Benchmark is not installed");
  box.write("bench.cpp", R"(#include <benchmark/benchmark.h>
extern "C" double work();
void run(benchmark::State& state) { for (auto _ : state) state.SetIterationTime(work()); }
BENCHMARK(run)->UseManualTime();
BENCHMARK_MAIN();)");
  commit_program(box, "cc -O2 -c cold.c hot.c && c++ bench.cpp cold.o hot.o -lbenchmark -o bench",
                 {},
                 "[[benchmark]]\nname = 'g'\nharness = 'bench'\n" + for_slow_links +
                     "[[policy.rule]]\nmetric = 'cpu_time'\naction = 'ignore'\n");
  check_the_code_only_moved(box.gate(compare + " --filter 'g/*'"), "g/run/manual_time",
                            "real_time");
}

TEST_CASE("functions are relinked") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'f'\nfunctions = 'f.c'\n[policy]\nlayout = 'always'\n"
            "threshold = '1000%'\n");
  const std::string loop = "void bench_a(void) { for (volatile int i = 0; i < 1000; ++i) {} }\n";
  box.commit_change("f.c", loop, loop + "int unused(int x) { return x * 3; }\n");
  const Ran ran = box.gate(compare);
  CHECK(ran.status == 0);
  CHECK(ran.report["results"][0]["layouts"]["n"].asUInt() >= 16);
}

TEST_CASE("Cargo's and Go's programs are relinked") {
  Sandbox box;
  box.use_callers_tools();
  std::string build;
  std::string file;
  std::string code;
  SECTION("Cargo") {
    if (box.try_sh("cargo --version").status != 0) return skip("cargo is not installed");
    box.write("Cargo.toml", "[package]\nname = 'app'\nversion = '0.1.0'\nedition = '2021'\n");
    build = "cargo build --release --offline && ln -s target/release/app .";
    file = "src/main.rs";
    code = R"(fn main() { println!("{}", WORK + (main as usize % 4096) as f64 * 1e-6); })";
  }
  SECTION("Go") {
    const std::string go = box.sh(
        "for d in $(echo $PATH | tr : ' '); do $d/go tool link 2>&1 | grep -q randlayout && "
        "echo $d/go && break; done; true");
    if (go.empty()) return skip("no Go of version 1.23 or later is on PATH");
    box.write("go.mod", "module app\n");
    build = "CGO_ENABLED=0 " + go + " build";
    file = "main.go";
    code =
        "package main\nimport \"reflect\"\nimport \"fmt\"\n"
        "func main() { fmt.Println(WORK + float64(reflect.ValueOf(main).Pointer()%4096)*1e-6) }";
  }
  box.write("perfgate.toml",
            "[build]\ncommand = '" + build + "'\n" + scored_benchmark("b", "./app"));
  box.commit_change(file, replace_all(code, "WORK", "1.0"), replace_all(code, "WORK", "1.5"));
  const Ran ran = box.gate(compare);
  CHECK(ran.status == 1);
  const Json::Value scores = ran.result("b", "score")["layouts"]["head"];
  CHECK(std::set<Json::Value>(scores.begin(), scores.end()).size() >= 4);
}

}  // namespace perfgate::testing
