#include "workspace/tree/dates.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <thread>

#include "util/regex.hpp"
#include "workspace/stamp.hpp"

namespace perfgate::workspace {
namespace {

constexpr std::int64_t second = 1'000'000'000;

void set_date(const fs::path& file, std::int64_t nanoseconds) {
  const timespec time{.tv_sec = nanoseconds / second, .tv_nsec = nanoseconds % second};
  utimensat(AT_FDCWD, file.c_str(), std::array{time, time}.data(), AT_SYMLINK_NOFOLLOW);
}

std::int64_t next_tick(const fs::path& folder, std::int64_t after) {
  for (int tries = 0; tries < 3000; ++tries) {  // The coarsest clocks tick every two seconds.
    if (const std::int64_t now = file_system_time(folder); now > after) return now;
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return after + 1;
}

// autoreconf brings all of these up to date at once, though only some of them change.
bool is_made_by_autoreconf(const std::string& path) {
  static const ByteRegex made(
      R"((.*/)?(configure|aclocal\.m4|(GNU)?[Mm]akefile\.in|config\.h\.?in))");
  return RE2::FullMatch(path, made);
}

}  // namespace

Paths differences(const git::Snapshot& base, const git::Snapshot& head) {
  Paths paths;
  for (const auto& [path, file] : base) {
    if (!head.contains(path) || head.at(path) != file) paths.insert(path);
  }
  for (const auto& [path, file] : head) {
    if (!base.contains(path)) paths.insert(path);
  }
  return paths;
}

void date_files(const git::Snapshot& files, const fs::path& tree, const Dates& dates,
                const std::optional<Paths>& kept) {
  const std::int64_t now = file_system_time(tree.parent_path());
  // Where there is room they lie seconds apart, as some tools see no fractions.
  const std::int64_t usual = kept ? next_tick(tree.parent_path(), now) : now - 4 * second;
  const std::int64_t newer = kept ? next_tick(tree.parent_path(), usual) : now - 2 * second;
  const std::int64_t older = kept ? second : now - 6 * second;

  const auto is_written = [&](const std::string& path) { return !kept || !kept->contains(path); };
  const bool ran_autoreconf = std::ranges::any_of(dates.newer, is_made_by_autoreconf);
  const bool moved_past_autoreconf =
      kept && std::ranges::any_of(files, [&](const auto& file) {
        return is_written(file.first) && is_made_by_autoreconf(file.first);
      });
  for (const auto& [path, file] : files) {
    if (file.untracked) continue;
    const auto goes_along = [&, &name = path](bool ran) {
      return ran && is_made_by_autoreconf(name);
    };
    // make looks through a link, and git takes a steered one for edited while it is new.
    if (dates.older.contains(path) || file.kind == git::FileKind::link) {
      set_date(tree / path, older);
    } else if (dates.newer.contains(path) || goes_along(ran_autoreconf)) {
      set_date(tree / path, newer);
    } else if (is_written(path) || goes_along(moved_past_autoreconf)) {
      set_date(tree / path, usual);
    }
  }
}

}  // namespace perfgate::workspace
