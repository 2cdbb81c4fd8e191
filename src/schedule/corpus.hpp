#pragma once

#include "schedule/member.hpp"

namespace perfgate::schedule {

// The members that one `for_each` made. They go on together until their geometric means are
// settled too.
class Corpus {
 public:
  // Both must outlive this.
  Corpus(const policy::Policy& policy, const Options& options, bool has_base)
      : policy_(policy), options_(options), has_base_(has_base) {}

  void add(Member& member) { members_.push_back(&member); }

  // As Member::tests.
  [[nodiscard]] std::size_t tests() const { return std::max(means_, members_.front()->tests()); }

  // For when every member has stopped. False unless it gave some of them more to do.
  bool extend(double share);

  // The means, from what the suite's members gave.
  [[nodiscard]] Measured measured(const std::vector<Measured>& all) const;

 private:
  [[nodiscard]] const Lineage& lineage() const { return members_.front()->heading().lineage; }

  const policy::Policy& policy_;
  const Options& options_;
  bool has_base_;
  std::vector<Member*> members_;
  std::size_t means_ = 0;
  bool is_overtime_ = false;
  std::optional<double> seconds_for_files_;  // What the members took for their own verdicts.
};

}  // namespace perfgate::schedule
