#pragma once

#include <string>
#include <vector>

#include "config/plan.hpp"
#include "config/table.hpp"

namespace perfgate::config {

// A [[benchmark]]'s axes: the build variants that it uses, its `matrix` as written, then its lists
// of nodes, ranks and threads. Private to this folder.
class Matrix {
 public:
  Matrix(const Table& benchmark, const std::vector<Build>& variants);

  [[nodiscard]] std::vector<std::string> names() const;

  // Those that are not excluded; with no axes, one that is empty. Fails if there are none, or if
  // there are more than `most`.
  [[nodiscard]] std::vector<Parameters> combinations(std::size_t most) const;

 private:
  struct Axis {
    std::string name;
    std::vector<std::string> values;
  };
  // For some axes, by number: whether each value is covered.
  using Exclusion = std::vector<std::pair<std::size_t, std::vector<bool>>>;

  void add_variants(const std::vector<Build>& variants);
  void add_axes(const Value& matrix);
  void add_exclusion(const Value& value);

  Table table_;
  std::vector<Axis> axes_;
  std::vector<Exclusion> exclusions_;
};

}  // namespace perfgate::config
