#pragma once

#include <string>
#include <vector>

#include "model/suite.hpp"

namespace perfgate::policy {

// Deals a suite out to its shards. Jobs that offer the same lots in the same order agree on who has
// each, with no word between them.
class Deal {
 public:
  explicit Deal(Shard shard = {}) : shard_(shard), loads_(shard.count) {}

  // A lot is the names of benchmarks that must be measured together. It goes to the shard that has
  // the fewest so far. Returns whether that is this one.
  bool takes(const std::vector<std::string>& lot);

  // What needs no measuring, such as a removed benchmark, is reported by one shard alone.
  [[nodiscard]] bool reports_the_unmeasured() const { return shard_.number == 1; }
  bool takes_the_unmeasured(const std::vector<std::string>& lot);

  [[nodiscard]] const Shard& shard() const { return shard_; }
  // Equal in jobs that were offered the same.
  [[nodiscard]] const std::string& record() const { return record_; }
  [[nodiscard]] const std::vector<std::string>& names_elsewhere() const { return elsewhere_; }

 private:
  Shard shard_;
  std::vector<std::size_t> loads_;
  std::string record_;
  std::vector<std::string> elsewhere_;
};

}  // namespace perfgate::policy
