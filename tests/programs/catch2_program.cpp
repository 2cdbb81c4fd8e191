// One benchmark sleeps for the milliseconds in the file `n`.
#if PERFGATE_CATCH_VERSION >= 3
#include <catch2/benchmark/catch_benchmark.hpp>
#include <catch2/catch_session.hpp>
#include <catch2/catch_test_macros.hpp>
#else
#define CATCH_CONFIG_RUNNER
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include <chrono>
#include <fstream>
#include <thread>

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
  return Catch::Session().run(argc, argv);
}
