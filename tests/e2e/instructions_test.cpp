#include <linux/perf_event.h>

#include "os/event_counter.hpp"
#include "os/process/run.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

void commit_loops(const Sandbox& box, const std::string& command) {
  box.write("loop.c", "int main(void) { for (volatile int i = 0; i < N; ++i) {} }");
  box.write("perfgate.toml",
            "build.command = 'cc -O1 -static -DN=$(cat n) -o loop loop.c'\n"
            "[[benchmark]]\nname = 'a'\ninstructions = true\ncommand = " +
                command +
                "\n[policy]\nruns = 3\naction = 'ignore'\n"
                "[[policy.rule]]\nmetric = 'instructions'\naction = 'fail'\nthreshold = '1%'");
  box.commit_change("n", "10000000", "10200000");
}

}  // namespace

TEST_CASE("instructions show 2% in a program or its children") {
  const Sandbox box;
  if (box.try_sh("command -v valgrind").status != 0) return skip("it needs valgrind");
  commit_loops(box, GENERATE("['./loop']", "'./loop; ./loop; true'"));
  const Ran ran = box.gate();
  const Json::Value result = ran.result("a", "instructions");
  CHECK(ran.status == 1);
  CHECK(result["unit"] == "count");
  CHECK_THAT(result["change"].asDouble(), near(0.02, 0.05));
}

TEST_CASE("instructions with neither counters nor Valgrind is a clear error") {
  if (os::EventCounter::of_instructions()) return skip("this machine has counters");
  Sandbox box;
  commit_loops(box, "['./loop']");
  box.sh("for tool in sh cc cat as ld; do ln -s $(command -v $tool) $OUT/bin; done");
  box.environment["PATH"] = box.outside() / "bin";
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK(ran.result("a", "wall_time")["head"]["n"] == 3);
  CHECK_THAT(ran.err, has("no hardware counters") && has("install valgrind"));
}

// Page faults stand in for instructions, which many virtual machines cannot count.
TEST_CASE("an event counter covers a program's children and not the gate") {
  const auto counter = os::EventCounter::of(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
  if (!counter) return skip("perf_event_open is not allowed here");
  const std::string ours(64 * mebibyte, 'x');
  CHECK(ours.back() == 'x');
  CHECK_FALSE(counter->total());

  const auto total_after = [](const std::string& script) {
    const auto fresh = os::EventCounter::of(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS);
    CHECK_FALSE(os::run({.arguments = {"sh", "-c", script}, .directory = "/"}).failure);
    return fresh->total().value_or(0);
  };
  const double alone = total_after("true");
  CHECK(alone > 0);
  CHECK(total_after("for i in $(seq 50); do /bin/true; done") > 10 * alone);
}

TEST_CASE("an instruction that Valgrind cannot run is named as the cause") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[build]\ncommand = 'cc app.c -o app'\n[policy]\nruns = 3\n"
            "[[benchmark]]\nname = 'a'\ncommand = ['./app']\ninstructions = true\n");
  // Only under Valgrind does it reach the AVX-512 instruction, so any x86 processor will do.
  box.write("app.c", R"(#include <valgrind/valgrind.h>
      int main(void) { if (RUNNING_ON_VALGRIND) __asm__("vpxord %zmm0, %zmm0, %zmm0"); })");
  box.commit_change("n", "1", "2");
  if (box.try_sh("cc app.c -o $OUT/app").status != 0) return skip("it needs x86 and Valgrind");
  const Ran ran = box.gate("compare HEAD~1 HEAD --measure-all");
  if (ran.verdict("a", "instructions") != "error")
    return skip("this machine counts instructions without Valgrind");
  CHECK_THAT(ran.err, has("AVX-512") && has("-march=native"));
}

}  // namespace perfgate::testing
