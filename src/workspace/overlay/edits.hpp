#pragma once

#include "git/snapshot.hpp"

namespace perfgate::workspace {

// What a change does to a file.
enum class Edit {
  adds,            // All that base has is still there.
  rewrites,        // Some is not.
  changes_numbers  // A number is among what is gone, so the amount of work may differ.
};

// A file that a side lacks counts as empty there.
Edit edit_of(const git::Snapshot& base, const git::Snapshot& head, const std::string& path);

}  // namespace perfgate::workspace
