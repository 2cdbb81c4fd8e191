#pragma once

#include <filesystem>
#include <string>

namespace perfgate {

// For benchmark and metric names: `*` crosses `/`. A name also matches its own spelling, so
// `test[1]` needs no escapes, and the spelling that a report gives it if it holds a secret.
bool name_matches(const std::string& glob, const std::string& name);

// Whether `glob` is the group's name or its start, or could match a name of the form GROUP/...
bool may_name_a_member(const std::string& glob, const std::string& group);

// For files: `*` stays inside one folder and `**` crosses any number. A glob that matches a
// folder matches all that is in it.
bool path_matches(const std::string& glob, const std::string& path);

// A glob on files that was written in `folder`, as one from the top.
std::string glob_under(const std::filesystem::path& folder, const std::string& glob);

// A glob that matches this name alone.
std::string glob_for(const std::string& name);

}  // namespace perfgate
