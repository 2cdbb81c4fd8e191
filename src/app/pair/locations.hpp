#pragma once

#include "git/snapshot.hpp"
#include "model/explanation.hpp"
#include "model/profile.hpp"

namespace perfgate::app {

// Null where the sides are no commits.
using BothSnapshots = Sides<const git::Snapshot*>;

// Gives each slower region that has lines one to look at: the change's own, if it edits the
// function that grew, and else the line that grew most.
void add_locations(Explanation& explanation, const Profiles& profiles, const BothSnapshots& files);

}  // namespace perfgate::app
