#include "model/measurements.hpp"

namespace perfgate {

Measurements merge(std::vector<Measurements> parts) {
  Measurements whole;
  for (Measurements& part : parts) {
    whole.has_base = whole.has_base && part.has_base;
    for (Measured& measured : part.benchmarks) whole.benchmarks.push_back(std::move(measured));
    whole.remarks.add(part.remarks);
    if (!whole.interruption) whole.interruption = part.interruption;
  }
  return whole;
}

}  // namespace perfgate
