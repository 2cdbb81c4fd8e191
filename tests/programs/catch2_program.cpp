// One benchmark sleeps for the milliseconds in the file `n`. Each row of behaviours.tsv is another.
#if PERFGATE_CATCH_VERSION >= 3
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_RUNNER
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include <algorithm>
#include <chrono>
#include <fstream>
#include <thread>

#include "behaviours.hpp"

namespace {

struct ScriptedClock {
  using duration = std::chrono::nanoseconds;
  using rep = duration::rep;
  using period = duration::period;
  using time_point = std::chrono::time_point<ScriptedClock>;
  [[maybe_unused]] static constexpr bool is_steady = true;
  inline static duration time;

  static time_point now() { return time_point(time += std::chrono::microseconds(10)); }
};

// A real time is added to the scripted one, as Catch2 takes seconds to study a real clock.
void behave() {
  const std::string name = Catch::getResultCapture().getCurrentTestName();
  Behaviour& own = *std::ranges::find(behaviours(), name, &Behaviour::name);
  REQUIRE_FALSE(own.fails());
  own.set_up();
  Catch::Benchmark::Benchmark(std::string(name), [&] {
    const auto start = std::chrono::steady_clock::now();
    const std::chrono::duration<double> seconds(own.call());
    ScriptedClock::time += own.is_real() ? std::chrono::steady_clock::now() - start
                                         : std::chrono::round<ScriptedClock::duration>(seconds);
  }).run<ScriptedClock>();
}

}  // namespace

TEST_CASE("Sleep, \"quoted\" ~ a*b", "[!benchmark]") {
  int milliseconds = 0;
  std::ifstream("n") >> milliseconds;
  REQUIRE(milliseconds > 0);
  SECTION("inner") {
    BENCHMARK("a name <with> markup that is long enough to wrap on the console") {
      std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
    };
  }
}

TEST_CASE("a benchmark on head alone") {
  if (!std::ifstream("more")) return;
  BENCHMARK("more") {
    return std::chrono::steady_clock::now();
  };
}

TEST_CASE("a test without benchmarks") {
  CHECK(std::ifstream("n").good());
}

TEST_CASE("a hidden test that does harm", "[.]") {
  std::ofstream(std::string(std::getenv("OUT")) + "/harm") << "done";
}

int main(int argc, char** argv) {
  for (const Behaviour& each : behaviours()) {
    REGISTER_TEST_CASE(behave, each.name, "[behaviour]");
  }
  return Catch::Session().run(argc, argv);
}
