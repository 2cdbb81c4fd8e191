#pragma once

#include <array>
#include <string>
#include <vector>

#include "config/expand/placeholders.hpp"

// Private to this folder.
namespace perfgate::config {

// Each is a key of a [[benchmark]], where a list makes an axis, or else an axis of its `matrix`.
inline constexpr std::array allocation_keys{"nodes", "ranks_per_node", "threads"};

// A [[benchmark]]'s `runner`, the size of its allocation, and its `weak_scaling`.
class Scaling {
 public:
  Scaling(const Table& benchmark, const std::vector<std::string>& axes);

  // The placeholders that it defines, beside the axes.
  [[nodiscard]] std::vector<std::string> names() const;

  // For one combination of the matrix. Adds its placeholders to `values`, which has the axes.
  void apply(Benchmark& benchmark, Placeholders& values) const;

 private:
  // The axis that a key of `allocation_keys` follows. Empty if it is fixed.
  [[nodiscard]] std::string axis_for(const std::string& name) const;
  [[nodiscard]] std::size_t count_for(const std::string& name, const Placeholders& values) const;
  void check_keys() const;

  Table table_;
  std::vector<std::string> axes_;
  bool on_slurm_ = false;
  std::optional<Value> weak_scaling_;
};

}  // namespace perfgate::config
