// Each line of the file `plan` is a benchmark: milliseconds or an action, then its name.
// So is each row of behaviours.tsv.
#include <benchmark/benchmark.h>

#include <cstdlib>
#include <fstream>
#include <iostream>
#include <string>
#include <thread>

#include "behaviours.hpp"

namespace {

void run_as_planned(benchmark::State& state, const std::string& action, const std::string& name) {
  if (name == "threaded") {
    std::thread([] { std::this_thread::sleep_for(std::chrono::milliseconds(5)); }).join();
  }
  if (action == "crash") std::abort();
  if (action == "fail") return state.SkipWithError("no such device");
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(std::stod(action) / 1000);
  state.SetBytesProcessed(state.iterations());
  std::ofstream(std::string(std::getenv("OUT")) + "/ran", std::ios::app)
      << state.iterations() << ' ' << name << '\n';
}

void behave(benchmark::State& state, Behaviour* own) {
  if (own->fails()) return state.SkipWithError("a wrong answer");
  own->set_up();
  for ([[maybe_unused]] auto iteration : state) state.SetIterationTime(own->call());
}

}  // namespace

int main(int argc, char** argv) {
  std::cout << "A banner that is no benchmark's name\n";
  std::ifstream plan("plan");
  for (std::string action, name; plan >> action && std::getline(plan.ignore(), name);) {
    benchmark::RegisterBenchmark(name.c_str(), run_as_planned, action, name)->UseManualTime();
  }
  for (Behaviour& each : behaviours()) {
    auto* const added = benchmark::RegisterBenchmark(each.name.c_str(), behave, &each);
    each.is_real() ? added->UseRealTime() : added->UseManualTime();
    if (each.action == "fixed") added->Iterations(20);
  }
  benchmark::Initialize(&argc, argv);
  benchmark::RunSpecifiedBenchmarks();
}
