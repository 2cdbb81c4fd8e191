#include "formats/profiles/profiles.hpp"

#include <fmt/format.h>

#include <fstream>
#include <numeric>

#include "formats/profiles/profile_readers.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::formats {
namespace {

constexpr std::size_t telling_bytes = 16'384;

Error no_profile(const std::string& format, const Lines& lines) {
  if (format == "tinyprofiler") {
    return lines.error("the log ends with no TinyProfiler report",
                       "build with TINY_PROFILE=TRUE, and check that the run came to its end");
  }
  if (!format.empty()) {
    return {fmt::format("{}:1: this is not a {} profile", lines.name(), format),
            "check that the profiler ran, and wrote this format"};
  }
  return {
      lines.name() + ":1: this is no profile that perfgate knows",
      "give a TAU or callgrind profile, folded stacks, or a whole log with a TinyProfiler report"};
}

Profile read_any_profile(const std::string& format, Lines& lines) {
  do {
    if (!lines.next()) lines.fail("it is empty", "check that the profiler ran, and wrote here");
  } while (is_blank_or_comment(lines.text()));
  lines.put_back();
  const auto may_be = [&](std::string_view name) { return format.empty() || format == name; };
  if (may_be("tau") && opens_tau(lines.text())) return read_tau(lines);
  if (may_be("callgrind") && opens_callgrind(lines.text())) return read_callgrind(lines);
  if (may_be("folded") || may_be("tinyprofiler")) {
    if (auto profile = read_log_or_stacks(format, lines)) return std::move(*profile);
  }
  throw no_profile(format, lines);
}

std::optional<Profile> read_one_run(const std::string& format, const fs::path& path) {
  std::error_code unknown;
  if (fs::is_directory(path, unknown))
    return format.empty() || format == "tau" ? read_tau_trial(path) : std::nullopt;
  Lines lines(path);
  return read_any_profile(format, lines);
}

// There are as many runs as can each have the same number of every part's files.
std::vector<Profile> join_parts(std::map<std::string, std::vector<Profile>> parts) {
  if (parts.size() == 1) return std::move(parts.begin()->second);
  std::size_t count = 0;
  for (const auto& [name, files] : parts) count = std::gcd(count, files.size());
  std::vector<ProfileBuilder> sums(count);
  for (const auto& [name, files] : parts) {
    for (std::size_t i = 0; i < files.size(); ++i)
      sums[i * count / files.size()].add(files[i], false);
  }
  return transformed(sums, &ProfileBuilder::finish);
}

// With --separate-threads, callgrind leaves an empty NAME beside NAME-01.
std::vector<fs::path> profile_items(const fs::path& folder) {
  std::vector<fs::path> items = visible_items(folder);
  std::erase_if(items, [](const fs::path& item) {
    return fs::exists(item.string() + "-01") && fs::is_empty(item);
  });
  return items;
}

// A folder within a folder of runs holds all the processes of one.
std::optional<Profile> read_item(const std::string& format, const fs::path& item) {
  if (auto run = read_one_run(format, item)) return run;
  std::vector<Profile> processes;
  for (const fs::path& file : profile_items(item)) {
    if (!fs::is_directory(file) && holds_profiles(file))
      processes.push_back(read_one_run(format, file).value());
  }
  if (processes.empty()) return std::nullopt;
  Profile sum = combine(std::move(processes), false);
  sum.part.clear();
  return sum;
}

}  // namespace

bool is_profile_format(const std::string& format) {
  return contains(gated_profile_formats, format);
}

bool holds_profiles(const fs::path& path) {
  std::error_code unknown;
  if (fs::is_directory(path, unknown)) {
    const auto items = profile_items(path);
    const auto is_of_a_trial = [](const fs::path& item) {
      return item.filename() == "profile.0.0.0" || item.filename().string().starts_with("MULTI__");
    };
    return std::ranges::any_of(items, is_of_a_trial) ||
           (!items.empty() && holds_profiles(items.front()));
  }
  std::string start(telling_bytes, '\0');
  // Looking into a pipe would use it up.
  if (fs::is_regular_file(path, unknown)) std::ifstream(path).read(start.data(), telling_bytes);
  return starts_like_a_profile(start);
}

bool starts_like_a_profile(std::string_view text) {
  const std::string_view start = trim(without_byte_order_mark(text.substr(0, telling_bytes)));
  const std::string_view line = start.substr(0, start.find_first_of("\r\n"));
  return opens_tau(line) || (opens_callgrind(line) && contains(start, "events:"));
}

Profile read_profile(const std::string& format, std::istream& source, const std::string& name) {
  Lines lines(source, name);
  return read_any_profile(format, lines);
}

std::vector<Profile> read_profile_runs(const std::string& format, const fs::path& path) {
  if (auto run = read_one_run(format, path)) return {std::move(*run)};
  std::map<std::string, std::vector<Profile>> parts;
  std::string first_kind;
  for (const fs::path& item : profile_items(path)) {
    auto run = read_item(format, item);
    if (!run) continue;
    const std::string kind = fmt::format("{} ({})", run->format, run->counters.front().name);
    if (parts.empty()) first_kind = kind;
    if (kind != first_kind) {
      throw Error(fmt::format("{}:1: this is {}, and the files before it are {}", item.string(),
                              kind, first_kind),
                  "keep only runs of one kind in the folder");
    }
    parts[run->part].push_back(std::move(*run));
  }
  if (parts.empty()) {
    throw Error(fmt::format("the folder {} has no profiles", quote(path)),
                "check that the profiler ran, and wrote there");
  }
  return join_parts(std::move(parts));
}

Profile combine(std::vector<Profile> profiles, bool as_runs) {
  if (profiles.size() == 1) return std::move(profiles.front());
  ProfileBuilder all;
  for (const Profile& profile : profiles) all.add(profile, as_runs);
  return all.finish();
}

Profile with_stacks_of(Profile profile, const Profile& other) {
  std::map<std::string, std::size_t> numbers;
  for (std::size_t i = 0; i < profile.regions.size(); ++i)
    numbers.emplace(profile.regions[i].name, i);
  profile.stacks = other.stacks;
  for (StackFrame& frame : profile.stacks) {
    frame.inclusive *= profile.counters.front().total / other.counters.front().total;
    if (frame.region == StackFrame::left_out) continue;
    const std::string& name = other.regions[frame.region].name;
    const auto [place, is_new] = numbers.try_emplace(name, profile.regions.size());
    if (is_new) {
      profile.regions.push_back({.name = name,
                                 .costs = std::vector<Cost>(profile.counters.size()),
                                 .by_run = std::vector<double>(profile.totals_by_run.size())});
    }
    frame.region = place->second;
  }
  return profile;
}

std::vector<Profile> read_callgrind_with_lines(const fs::path& folder) {
  std::vector<Profile> processes;
  for (const fs::path& file : profile_items(folder)) {
    Lines lines(file);
    processes.push_back(read_callgrind(lines, true));
  }
  if (processes.empty()) throw Error("callgrind left no profile", "");
  return processes;
}

}  // namespace perfgate::formats
