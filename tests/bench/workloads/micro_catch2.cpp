// The cases of micro_work.hpp, each as a Catch2 test case with one benchmark.
#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
#else
#define CATCH_CONFIG_MAIN
#define CATCH_CONFIG_ENABLE_BENCHMARKING
#include <catch2/catch.hpp>
#endif

#include "micro_work.hpp"

namespace {

void run_case() {
  const std::string name = Catch::getResultCapture().getCurrentTestName();
  const std::vector<micro::Case> all = micro::cases();
  const micro::Iteration iterate(*std::find_if(
      all.begin(), all.end(), [&](const micro::Case& each) { return each.name == name; }));
  BENCHMARK(std::string(name)) {
    iterate();
  };
}

[[maybe_unused]] const bool registered = [] {
  static const std::vector<micro::Case> all = micro::cases();
  for (const micro::Case& each : all) {
    REGISTER_TEST_CASE(run_case, each.name);
  }
  return true;
}();

}  // namespace
