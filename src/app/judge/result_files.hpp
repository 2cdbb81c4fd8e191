#pragma once

#include <string>
#include <vector>

#include "formats/profiles/profile_results.hpp"
#include "model/remarks.hpp"
#include "util/files.hpp"
#include "workload/readings/renames.hpp"

namespace perfgate::app {

using Runs = std::vector<formats::Results>;

// A file, or the files of a folder.
Runs read_side(const fs::path& side, const std::string& format, const formats::MainLoop& loop,
               const std::vector<int>& good_statuses);

// Warns of what makes the two sides' files unfit to compare, and of what was not read in them.
void check_alike(const Sides<Runs>& runs, Remarks& remarks);

// Gives base's results the names that head has for them.
void match_names(Sides<Runs>& runs, const config::Renames& renames, Remarks& remarks);

}  // namespace perfgate::app
