#pragma once

#include <cstdint>
#include <istream>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/profile.hpp"
#include "util/files.hpp"
#include "util/names.hpp"

// Reads profiles as a stream. An empty `format` is whichever the content shows. All throw Error,
// with the file and line.
namespace perfgate::formats {

// Those that can be gated: folded stacks have no unit, so their totals cannot be compared.
inline constexpr auto gated_profile_formats = spelled("callgrind", "tau", "tinyprofiler");
bool is_profile_format(const std::string& format);

// Whether this is TAU's or callgrind's, by its start. The second looks into a folder's first item.
bool starts_like_a_profile(std::string_view text);
bool holds_profiles(const fs::path& path);

Profile read_profile(const std::string& format, std::istream& source, const std::string& name);

// The runs at `path`: a file, a TAU trial, or a folder of either. Callgrind's files of different
// programs or threads are parts of one run.
std::vector<Profile> read_profile_runs(const std::string& format, const fs::path& path);

// With `as_runs` their mean, and otherwise their sum. There must be one at least.
Profile combine(std::vector<Profile> profiles, bool as_runs);

// `profile` with the stacks of another profile of the same program.
Profile with_stacks_of(Profile profile, const Profile& other);

// As read_profile_runs, and with each region's `lines`.
std::vector<Profile> read_callgrind_with_lines(const fs::path& folder);

// An instruction, by its offset in a program's or a library's file.
using CodePlace = std::pair<std::string, std::uint64_t>;
// For each region by name: the innermost frames of its samples, and what those cost.
using SampledPlaces = std::map<std::string, std::map<std::vector<CodePlace>, double>>;

// The output of `perf script -F ip,sym,dso`, for samples of `seconds` each. Empty if there are
// none. It adds to `places`.
std::optional<Profile> read_perf_script(const fs::path& file, double seconds,
                                        SampledPlaces& places);

}  // namespace perfgate::formats
