#pragma once

#include <map>
#include <set>

#include "config/plan.hpp"
#include "formats/results.hpp"

namespace perfgate::workload {

using Renamed = std::map<Identity, Identity>;

// Which of base's benchmarks go by another name in head. An entry counts only where the old one is
// in base alone and the new one in head alone, so it can stay in the config, and can hide nothing.
Renamed renames_between(const Sides<std::set<Identity>>& names, const config::Renames& renames);

void add_identities(const formats::Results& results, std::set<Identity>& identities);

// Gives base's results their new names, each with a note.
void apply_renames(const Renamed& renamed, formats::Results& base);

// All three, for one pair of runs.
void rename(const config::Renames& renames, formats::Results& base, const formats::Results& head);

}  // namespace perfgate::workload
