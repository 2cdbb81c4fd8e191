#pragma once

#include <optional>
#include <string_view>

#include "formats/profiles/profile_builder.hpp"
#include "util/files.hpp"

// The reader of each profile format. Each takes the lines that are left. Private to this folder.
namespace perfgate::formats {

bool opens_tau(std::string_view line);
Profile read_tau(Lines& lines);
// Empty unless the folder has profile.N.C.T files, or MULTI__ folders.
std::optional<Profile> read_tau_trial(const fs::path& folder);

bool opens_callgrind(std::string_view line);
Profile read_callgrind(Lines& lines, bool keeps_source_lines = false);

bool opens_tinyprofiler(std::string_view line);
// The present line is the one that opens the report.
Profile read_tinyprofiler(Lines& lines);

bool is_blank_or_comment(std::string_view line);
// Folded stacks, or a log with a TinyProfiler report. Empty if it is neither.
std::optional<Profile> read_log_or_stacks(const std::string& format, Lines& lines);

}  // namespace perfgate::formats
