#pragma once

#include <deque>

#include "workload/harness/listed_program.hpp"

namespace perfgate::workload {

// Cases of a harness that is slow to start, which run in the same launches. Whichever first needs a
// pair runs it, and the others read their parts of it.
class CaseGroup {
 public:
  // One case's place in it.
  struct Seat {
    std::string name;
    std::string file;  // If it has one, its watched pairs are those of all the cases of that file.
    bool is_wanted = false;  // In later pairs.
    bool has_left = false;
    bool works_alone = false;  // As in Findings.
    std::uint64_t iterations = 0;
    std::set<Steering> steering;  // Only cases that look for code in the same places run together.
    double first_seconds = 0;     // Its part of its first pair.
    // How many of the group's pairs it has read or passed over, in looking for each kind.
    std::size_t seen = 0;
    std::size_t seen_of_the_watched = 0;
  };

  struct Pair {
    std::vector<std::string> names;
    Order order{};
    bool is_watched = false;
    double seconds = 0;
    Sides<Run> runs;

    [[nodiscard]] double seconds_of_each() const {
      return seconds / static_cast<double>(names.size());
    }
  };

  enum class Kind { watched, one_after_the_other, in_any_way };

  // It stays where it is.
  Seat& add(const PairedCase& added);
  [[nodiscard]] std::size_t size() const { return seats_.size(); }

  // Those that the next launch by `seat` runs, with itself.
  [[nodiscard]] std::vector<const Seat*> company_of(const Seat& seat, Kind kind) const;
  void keep(Pair pair) { pairs_.push_back(std::move(pair)); }

  [[nodiscard]] bool has_a_pair_for(const Seat& seat, Kind kind) const;
  // Null if there is none to read yet.
  const Pair* read_next(Seat& seat, Kind kind) const;

  std::optional<std::string> failure;  // A notice. The group then runs no more.
  std::optional<std::string> obstacle_to_turns;

 private:
  std::deque<Seat> seats_;
  std::deque<Pair> pairs_;
};

// Where a case runs. Both are null if it runs alone.
struct Seating {
  std::shared_ptr<CaseGroup> group;
  CaseGroup::Seat* seat = nullptr;
};

// By head's name, for each case that can share its launches with some other.
std::map<std::string, Seating> group_cases(const std::vector<PairedCase>& cases);

}  // namespace perfgate::workload
