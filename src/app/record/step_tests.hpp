#pragma once

#include "app/record/recorder.hpp"

namespace perfgate::app {

// Tests by paired runs the steps that this machine's trends have in `line`, after its first commit.
// Returns a sentence on how they stand, after a space, or nothing if there are none.
std::string test_steps_in(const std::vector<git::Commit>& line, const git::Repository& repository,
                          const RecordRequest& request, const history::Store& store,
                          Recorder& recorder, Report& report);

}  // namespace perfgate::app
