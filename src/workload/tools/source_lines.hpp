#pragma once

#include "formats/profiles/profiles.hpp"
#include "workload/program/runner.hpp"

// From what a profiler saw to lines of the project's own files.
namespace perfgate::workload {

// Keeps those of each region's lines that are in the side's tree, by their path from its top.
void keep_own_lines(Profile& profile, const Runner& runner);

// Gives lines to the costliest regions that have none, from debug information, where there is that
// and addr2line. A sample counts for its innermost line that is the project's, in its first
// `frames` frames.
void look_up_lines(Profile& profile, const formats::SampledPlaces& places, std::size_t frames,
                   Runner& runner);

}  // namespace perfgate::workload
