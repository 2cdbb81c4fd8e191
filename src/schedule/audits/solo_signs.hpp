#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/side.hpp"
#include "os/process/run.hpp"

// What a solo run shows of itself, with no lockstep pair to compare it with.
namespace perfgate::schedule {

using Usages = Sides<os::Usage>;

template <class Read>
std::vector<double> each_run(const std::vector<Usages>& pairs, Side side, Read read) {
  std::vector<double> values(pairs.size());
  std::ranges::transform(pairs, values.begin(),
                         [&](const Usages& pair) { return std::invoke(read, pair[side]); });
  return values;
}

// Why CPU time on one core cannot stand for wall time. The sides' shares of waiting may differ by
// `tolerance`. This and the next complete "Interleaved, as ...".
std::optional<std::string> time_off_the_core(const std::vector<Usages>& solo, double tolerance);

// Why a shared cache could treat the sides differently.
std::optional<std::string> unequal_memory(const std::vector<Usages>& solo);

Sides<double> memory_of(const std::vector<Usages>& solo);

}  // namespace perfgate::schedule
