#pragma once

#include <map>
#include <set>

#include "formats/results.hpp"

namespace perfgate::workload {

// Finds the series whose two sides have one name, and may still not be the same quantity.
class Pairing {
 public:
  void note(Side side, const Reading& reading);
  void note(Side side, const formats::Absence& absence);

  // Gives each such series a fault, or leaves it uncompared with a note.
  void review(std::vector<Series>& all) const;

 private:
  using Key = std::pair<Identity, std::string>;

  void note_namesake(Side side, const Identity& identity, std::size_t ordinal);
  void review_namesakes(std::vector<Series>& all) const;
  void review_bounds(Series& series) const;
  void review_notation(Series& series) const;

  std::map<Identity, Identity> first_of_;  // For the second benchmark of a name, and later ones.
  std::map<Identity, Sides<std::size_t>> namesakes_;  // How many, by the first of them.
  Sides<std::set<Identity>> absent_;
  Sides<std::set<Key>> bounded_;
  std::map<Key, std::set<Notation>> notations_;
};

}  // namespace perfgate::workload
