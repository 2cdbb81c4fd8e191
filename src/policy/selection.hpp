#pragma once

#include <string>
#include <vector>

#include "model/series.hpp"

namespace perfgate::policy {

// The benchmarks that --filter picks. With no globs it picks all.
struct Selection {
  std::vector<std::string> globs;

  [[nodiscard]] bool picks(const Subject& subject) const;

  // Throws Error for a glob that picks none of `subjects`. Benchmarks in `open_groups` may yet
  // report any name under their own.
  void check_every_glob_picks(const std::vector<Subject>& subjects,
                              const std::vector<std::string>& open_groups) const;
};

}  // namespace perfgate::policy
