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

  [[nodiscard]] std::size_t tests_of_members() const;

  // For when every member has stopped. False unless it gave some of them more to do.
  bool extend(double share);

  // The means, from what the suite's members gave.
  [[nodiscard]] Measured measured(const std::vector<Measured>& all) const;

 private:
  // The means of one kind of trial.
  struct Effort {
    bool is_overtime = false;
    std::optional<double> seconds_for_files;  // What the members took for their own verdicts.

    // How many pairs each member should have next, after `seconds` in all.
    Quota next_pairs(const std::vector<RuledSeries>& means, double seconds, double share);
  };

  [[nodiscard]] std::vector<Member*> sound_members() const;
  bool measure_the_spared();
  bool extend_as_built(double share);
  bool extend_over_layouts(double share);
  // Whether every member can be relinked, as far as is known, and some member has a reason to be.
  [[nodiscard]] bool can_relink() const;
  // Of the metrics in question.
  [[nodiscard]] std::vector<Series> relinked_means() const;
  void add_relinked(std::vector<Series>& means) const;

  [[nodiscard]] const Lineage& lineage() const { return members_.front()->heading().lineage; }

  const policy::Policy& policy_;
  const Options& options_;
  bool has_base_;
  std::vector<Member*> members_;
  std::size_t means_ = 0;
  Effort as_built_;
  Effort relinked_;
  std::map<std::string, policy::LayoutQuestion> questions_;  // By metric.
};

}  // namespace perfgate::schedule
