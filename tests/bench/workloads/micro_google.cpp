// The cases of micro_work.hpp, as Google benchmarks.
#include <benchmark/benchmark.h>

#include "micro_work.hpp"

namespace {

void repeat(benchmark::State& state, const micro::Case& given) {
  const micro::Iteration iterate(given);
  for ([[maybe_unused]] auto iteration : state) iterate();
}

}  // namespace

int main(int argc, char** argv) {
  for (const micro::Case& each : micro::cases())
    // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): the library keeps it.
    benchmark::RegisterBenchmark(each.name.c_str(), repeat, each);
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
