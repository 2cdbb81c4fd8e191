#pragma once

#include "workload/harness/case_group.hpp"

namespace perfgate::workload {

// One case's dealings with its group, if it has one.
class SharedLaunches {
 public:
  // What the case does for it.
  struct Hands {
    // Runs these cases on both sides. That usually takes so many seconds.
    std::function<Sides<Run>(const std::vector<std::string>& names,
                             const std::map<std::string, std::uint64_t>& iterations,
                             double usual_seconds)>
        launch;
    // Keeps only the case's own results. False if there are none.
    std::function<bool(Side, formats::Results&)> claim;
  };

  SharedLaunches(Seating seating, const os::Host& host)
      : group_(std::move(seating.group)), seat_(seating.seat), host_(host) {}

  // These are as in Workload.
  [[nodiscard]] Sharing sharing() const;
  void stop_sharing();
  void keep_apart(bool is_apart) { is_apart_ = is_apart; }
  void want_more_pairs(bool are_wanted);
  [[nodiscard]] bool has_a_pair_waiting() const;
  void forgo_turns(const std::string& reason);
  Share take_share() { return std::exchange(share_, {}); }

  // The reason that it gave, or any other case of its launches.
  [[nodiscard]] std::optional<std::string> obstacle_to_turns() const;

  // How many cases its launches may run.
  [[nodiscard]] std::size_t size() const { return sharing() == Sharing::none ? 1 : group_->size(); }

  // Empty if the case has to run this pair alone.
  std::optional<Sides<Run>> next_pair(Order order, CaseGroup::Kind kind, const Hands& hands);

  // The last pair was the case's first. It took `seconds`, and showed the rest.
  void note_the_first_pair(double seconds, std::uint64_t iterations, std::set<Steering> steering,
                           bool works_alone);
  // Whether the last pair ran every case that the first did.
  [[nodiscard]] bool last_pair_covers_the_first() const;

  // Whether its next launch may be held to one core, if that suits the case itself.
  [[nodiscard]] bool suits_one_core() const;

  // On a benchmark of this name.
  [[nodiscard]] Remarks remarks(const std::string& benchmark) const;

 private:
  std::optional<Sides<Run>> next_of_the_group(Order order, CaseGroup::Kind kind,
                                              const Hands& hands);
  [[nodiscard]] CaseGroup::Pair launch(Order order, CaseGroup::Kind kind, const Hands& hands) const;
  std::optional<Sides<Run>> after_a_failure(CaseGroup::Pair pair, const Hands& hands);

  std::shared_ptr<CaseGroup> group_;
  CaseGroup::Seat* seat_;
  const os::Host& host_;
  bool is_apart_ = false;
  bool has_begun_ = false;
  bool has_shared_ = false;
  // The cases that its first pair ran, and its last. Empty where it ran alone.
  std::set<std::string> first_company_;
  std::set<std::string> last_company_;
  Share share_;
  std::optional<std::string> obstacle_to_turns_;
};

}  // namespace perfgate::workload
