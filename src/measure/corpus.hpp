#pragma once

#include <optional>
#include <vector>

#include "measure/member.hpp"

namespace perfgate::measure {

// The members that one `for_each` made. They go on together until their geometric means are
// settled too.
class Corpus {
 public:
  explicit Corpus(const config::Benchmark& first);

  void add(Member& member) { members_.push_back(&member); }
  // How many it adds to the suite's family.
  [[nodiscard]] std::size_t metrics() const {
    return std::max(means_, members_.front()->metrics());
  }

  // For when every member has stopped. False unless it gave some of them more to do.
  bool extend(const policy::Policy& policy, const Selection& selection, std::size_t family);

  // The means, from the outcomes of the suite's members.
  [[nodiscard]] Measured outcome(const std::vector<Measured>& all) const;

 private:
  config::Benchmark mean_;
  std::vector<Member*> members_;
  std::size_t means_ = 0;
  std::optional<double> seconds_for_files_;  // What the members took for their own verdicts.
};

}  // namespace perfgate::measure
