#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/profiles.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Only huge effects are planted, so a few runs and a wide threshold do.
const std::string rough_policy =
    "\n[policy]\nmethod = 'threshold'\nstatistic = 'min'\nruns = 3\nthreshold = '400%'\n";

}  // namespace

TEST_CASE("functions are timed and each kind of failure is its own error") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'f'\nfunctions = ['bench/*.c', 'bench/*.cpp']\nflags = "
            "'-Iinclude -Wall -Werror'" +
                rough_policy);
  box.write("bench/broken.cpp", "int bench_broken() { return undeclared; }");
  box.write("bench/plain.c", R"(#include <stdio.h>
      #include <stdlib.h>
      #include "size.h"
      unsigned seed = 1;
      static unsigned bench_pure(void) { unsigned x = seed; for (int i = 0; i < SIZE; ++i) x = x * x + 1; return x; }
      void bench_crash(void) { fputs("last words", stderr); abort(); }
      int main(void) { return (int)bench_pure(); })");
  const std::string cpp = R"(#include <size.h>
      unsigned seed = 1;
      namespace n { [[nodiscard]] unsigned bench_pure() { unsigned x = seed; for (int i = 0; i < SIZE; ++i) x = x * x + 1; return x; } }
      void bench_empty() {}
      unsigned bench_old() { return n::bench_pure(); })";
  box.write("bench/a b.cpp", cpp);
  box.write("include/size.h", "#define SIZE 200");
  box.commit();
  box.write("bench/a b.cpp", replaced(cpp, "bench_old", "bench_new"));
  box.write("include/size.h", "#define SIZE 20000");
  box.commit();

  const Ran ran = box.gate("compare HEAD~1 HEAD --verbose");
  CHECK(ran.status == 1);
  for (const char* const name : {"f/plain.c/bench_pure", "f/a b.cpp/n::bench_pure"}) {
    const Json::Value result = ran.result(name, "time");
    CHECK(result["verdict"] == "regressed");
    CHECK(result["iterations"].asUInt64() > 1);
    CHECK(result["base"]["min"].asDouble() > 20e-9);  // 200 dependent multiplications.
  }
  CHECK(ran.verdict("f/a b.cpp/bench_new", "time") == "added");
  CHECK(ran.verdict("f/a b.cpp/bench_old", "time") == "removed");
  CHECK(ran.result("f/broken.cpp/bench_broken", "time")["error"]["kind"] == "build_failed");
  CHECK(ran.result("f/plain.c/bench_crash", "time")["error"]["kind"] == "run_failed");
  CHECK(ran.result("f/a b.cpp/bench_empty", "time")["error"]["kind"] == "unmeasurable");
  CHECK_THAT(ran.err, has("undeclared") && has("last words"));
  CHECK_THAT(ran.out, has("stddev") && has("stderr") && has("95% interval of the mean"));
  CHECK(ran.report["warning_kinds"].size() == 1);
  CHECK(ran.report["warning_kinds"][0] == "removed-benchmark");
}

TEST_CASE("only a function that works alone may run in lockstep") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'f'\nfunctions = 'a.cpp'\nflags = '-pthread'\n"
            "[policy]\nschedule = 'lockstep'\nruns = 5\nthreshold = '9000%'");
  box.write("a.cpp", R"(#include <sys/socket.h>
      #include <unistd.h>
      #include <thread>
      volatile int sink;
      void bench_alone() { for (int i = 0; i < 100000; ++i) sink = i; }
      void bench_thread() { bench_alone(); std::thread([] {}).detach(); }
      void bench_socket() { bench_alone(); close(socket(AF_UNIX, SOCK_STREAM, 0)); })");
  box.commit_change("n", "1", "2");
  const Ran ran = box.gate("compare HEAD~1 HEAD --measure-all");
  const auto reason = [&](const std::string& name) {
    return ran.result("f/a.cpp/bench_" + name, "time")["schedule_reason"].asString();
  };
  CHECK_THAT(reason("alone"), !has("its own") && !has("no CPU time"));
  CHECK_THAT(reason("thread"), has("another thread"));
  CHECK_THAT(reason("socket"), has("a socket"));
}

TEST_CASE("the heap that one call leaves may be zero or negative") {
  const Sandbox box;
  box.write("perfgate.toml", "[[benchmark]]\nname = 'h'\nfunctions = '*.c*'\nmeasure = 'heap'\n");
  box.write("a.c",
            "#include <stdlib.h>\nvoid bench_grow(void) { static void* p; static size_t n; p = "
            "realloc(p, n += 7); }");
  const std::string source = R"(#include <list>
      #include <vector>
      struct alignas(256) Wide { char c[512]; };
      void bench_leak() { new char[BYTES]; }
      std::vector<Wide> bench_tidy() { static std::vector<char> cache(99); return std::vector<Wide>(2); }
      void bench_release() { static std::list<std::vector<char>> all(10, std::vector<char>(1000)); all.pop_back(); })";
  box.commit_change("b.cpp", replaced(source, "BYTES", "100"), replaced(source, "BYTES", "1001"));
  const Ran ran = box.gate("compare HEAD~1 HEAD --measure-all");
  const auto figures = [&](const std::string& name) {
    const auto head = [&](const char* metric) {
      return ran.result("h/" + name, metric)["head"]["median"].asDouble();
    };
    return fmt::format("{} {} {} {}", head("retained"), head("allocations"), head("peak"),
                       ran.verdict("h/" + name, "retained"));
  };
  CHECK(figures("b.cpp/bench_leak") == "1001 1 1001 regressed");
  CHECK(figures("b.cpp/bench_tidy") == "0 1 1024 ok");
  CHECK(figures("b.cpp/bench_release") == "-1040 0 0 ok");
  CHECK_THAT(figures("a.c/bench_grow"), has("7 1 "));
}

TEST_CASE("any command with iterations is calibrated to one count for both sides") {
  const Sandbox box;
  box.write("perfgate.toml", R"([[benchmark]]
      name = "swift"
      command = "./app {iterations}"
      format = "swift"
      min_sample_time = "1s"
      [[benchmark]]
      name = "still"
      command = "cat app >/dev/null; echo Still,{iterations},0"
      format = "swift")" + rough_policy);
  const std::string app = "#!/bin/sh\necho $1 >>$OUT/counts; echo Sum,$1,$(($1 * COST))\n";
  box.commit_change("app", replaced(app, "COST", "1000"), replaced(app, "COST", "8000"));
  const Ran ran = box.gate();
  const Json::Value swift = ran.result("swift/Sum", "time");
  CHECK_THAT(swift["head"]["median"].asDouble(), near(8e-6));
  CHECK_THAT(swift["iterations"].asDouble(), near(1e6, 1e-5));
  CHECK(box.sh("tail -8 $OUT/counts | uniq") == swift["iterations"].asString());
  CHECK(box.sh("uniq $OUT/counts | head -3 | xargs") == "1 2 4");
  CHECK(ran.result("still", "all")["error"]["kind"] == "unmeasurable");
}

TEST_CASE("work that the optimiser drops gets a warning and a function can be excluded") {
  const Sandbox box;
  box.write(
      "perfgate.toml",
      "[[benchmark]]\nname = 'f'\nfunctions = '*.c'\nexclude = 'bench_windows'" + rough_policy);
  const std::string source = R"(volatile int sink;
      void bench_sum(void) { int sum = 0; for (int i = 0; i < 999; ++i) sink = i; for (int i = 0; i < 10; ++i) sum += i; }
      #ifdef _WIN32
      void bench_windows(void) {}
      #endif)";
  box.commit_change("a.c", source, replaced(source, "< 10", "< 10000"));
  const Ran ran = box.gate();
  CHECK(ran.report["results"].size() == 1);
  CHECK_THAT(ran.warnings(), has("'a.c' changed, and its compiled code did not"));
}

TEST_CASE("the example's template runs Rust functions") {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh("rustc --version").status != 0) return skip("it needs rustc");
  box.sh("cp -r " + shell_quote(PERFGATE_SOURCE_DIR) + "/examples/functions/project/. .");
  const std::string source = box.read("bench/primes.rs");
  box.commit_change("bench/primes.rs", source, replaced(source, "2000_", "100000_"));
  CHECK(box.gate("compare HEAD~1 HEAD --filter rust")
            .verdict("rust/primes.rs/bench_count_primes", "time") == "regressed");
}

}  // namespace perfgate::testing
