#include "workload/harness/case_group.hpp"

#include <algorithm>

namespace perfgate::workload {
namespace {

// That is less than Catch2 takes to start, so no case loses half of its time to the others.
constexpr double most_seconds_together = 0.5;

// Where their times are not known. By then the start is a small part of a launch.
constexpr double most_cases_together = 16;

// How much of a launch it fills. Empty if it runs alone.
std::optional<double> room_for(const PairedCase& each) {
  if (!each.file.empty()) return 1 / most_cases_together;
  if (!each.seconds || *each.seconds > most_seconds_together / 2) return std::nullopt;
  return *each.seconds / most_seconds_together;
}

bool fits(const CaseGroup::Pair& pair, const CaseGroup::Seat& seat, CaseGroup::Kind kind) {
  return std::ranges::count(pair.names, seat.name) > 0 &&
         pair.is_watched == (kind == CaseGroup::Kind::watched) &&
         (kind == CaseGroup::Kind::in_any_way || !pair.runs.head.turns);
}

bool look_alike(const std::set<Steering>& one, const std::set<Steering>& other) {
  return std::ranges::includes(one, other, std::less()) && one.size() == other.size();
}

}  // namespace

CaseGroup::Seat& CaseGroup::add(const PairedCase& added) {
  // One that shares its first pair gets its length from that.
  return seats_.emplace_back(Seat{added.names.head, added.file, added.file.empty()});
}

std::vector<const CaseGroup::Seat*> CaseGroup::company_of(const Seat& seat, Kind kind) const {
  std::vector<const Seat*> company;
  for (const Seat& each : seats_) {
    const bool comes_along = kind == Kind::watched
                                 ? each.file == seat.file
                                 : each.is_wanted && look_alike(each.steering, seat.steering);
    if (&each == &seat || (comes_along && !each.has_left)) company.push_back(&each);
  }
  return company;
}

bool CaseGroup::has_a_pair_for(const Seat& seat, Kind kind) const {
  Seat ahead = seat;
  return read_next(ahead, kind) != nullptr;
}

const CaseGroup::Pair* CaseGroup::read_next(Seat& seat, Kind kind) const {
  std::size_t& seen = kind == Kind::watched ? seat.seen_of_the_watched : seat.seen;
  while (seen < pairs_.size()) {
    if (const Pair& pair = pairs_[seen++]; fits(pair, seat, kind)) return &pair;
  }
  return nullptr;
}

std::map<std::string, Seating> group_cases(const std::vector<PairedCase>& cases) {
  std::map<std::string, Seating> seatings;
  std::shared_ptr<CaseGroup> group;
  double filled = 0;
  for (const PairedCase& each : cases) {
    const auto room = room_for(each);
    if (!room) continue;
    if (!group || filled + *room > 1) {
      group = std::make_shared<CaseGroup>();
      filled = 0;
    }
    filled += *room;
    seatings[each.names.head] = {group, &group->add(each)};
  }
  std::erase_if(seatings, [](const auto& each) { return each.second.group->size() == 1; });
  return seatings;
}

}  // namespace perfgate::workload
