#pragma once

#include <set>
#include <string>
#include <vector>

#include "model/series.hpp"

namespace perfgate::policy {

// The benchmarks that --filter picks, or with no globs all, less those that are excluded.
struct Selection {
  std::vector<std::string> globs;
  std::vector<std::string> excluded;
  std::set<std::string> done;  // Whole names that are left out, as they are measured elsewhere.

  [[nodiscard]] bool picks_all() const { return globs.empty() && excluded.empty() && done.empty(); }
  [[nodiscard]] bool picks(const Subject& subject) const;
  [[nodiscard]] bool excludes(const Subject& subject) const;

  // Each is about the names that start with `group` and a slash.
  [[nodiscard]] bool may_pick_under(const std::string& group) const;
  [[nodiscard]] bool excludes_all_under(const std::string& group) const;

  // Throws Error for a glob that picks none of `subjects`, or if all are excluded. Benchmarks in
  // `open_groups` may yet report any name under their own.
  void check_every_glob_picks(const std::vector<Subject>& subjects,
                              const std::vector<std::string>& open_groups) const;
};

}  // namespace perfgate::policy
