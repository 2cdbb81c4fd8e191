#pragma once

#include <deque>
#include <string>
#include <vector>

#include "workspace/tree/builder.hpp"

namespace perfgate::workspace {

// Exports and builds the sides. No other gate can touch them for as long as this lives.
class Lease {
 public:
  // A failed build is a fault of its tree, not an exception. Base is not built if head fails.
  Lease(const Cache& cache, const Project& project, const Sides<Contents>& contents, os::Host& host,
        Progress& progress);

  [[nodiscard]] Workspace workspace() const;
  [[nodiscard]] const std::vector<std::string>& notes() const { return shop_.notes; }

  // Records the use, and brings the cache back within its size.
  void finish() const;

 private:
  void acquire_entries(const Sides<std::string>& keys, const std::string& recipe);
  [[nodiscard]] Builder& builder(Side side) { return builders_[side == Side::head ? 0 : 1]; }
  void build_both();
  // The committed files that the other side's build generated again, and that `side` has alike.
  Paths generated_for(Side side);
  void catch_up(Side side);

  const Cache& cache_;
  const Project& project_;
  Workshop shop_;
  Paths manifests_;
  std::map<std::string, Entry> entries_;  // By name.
  Sides<std::string> entry_of_;
  std::deque<Builder> builders_;  // Head's, then base's if there is a base.
};

}  // namespace perfgate::workspace
