#pragma once

#include <vector>

#include "model/fault.hpp"
#include "model/remarks.hpp"
#include "workspace/footprint/footprint.hpp"

// What the footprints of two builds say of whether each side got its own program.
namespace perfgate::workspace {

struct Builds {
  Sides<const Footprint*> footprints{};  // Null for a side that was not built.
  Sides<Site> sites;
  Paths differing;  // The files that differ between the sides.
};

// Whether a file is code, and does not lie where package managers put dependencies.
bool may_be_the_program(const fs::path& file);

std::vector<Doubt> doubts_about(const Builds& builds);

// The files outside the trees that the builds wrote, and that may hold one side's code. A download
// or a dependency does not, and nor does what both wrote alike.
Paths shared_outputs_of(const Builds& builds);

}  // namespace perfgate::workspace
