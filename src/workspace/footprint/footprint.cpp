#include "workspace/footprint/footprint.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/regex.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workspace {
namespace {

// A cache that finds its files by their content serves every commit rightly. Logs, locks and the
// machine's own settings come and go, and end up in no program.
bool is_safely_shared(const std::string& file, const Environment& environment) {
  static const ByteRegex place(
      R"(/(\.git|go-build|pkg/mod|pkg/sumdb|go/telemetry|\.?s?ccache|ccache-tmp|\.cargo/(registry|git)|)"
      R"(_cacache|\.npm|\.cache/(pip|uv|yarn|zig)|pnpm/store|\.gradle/(caches|daemon))/|)"
      R"(^/(dev|run|var/(run|log|lock))/|)"
      R"(^/etc/(ld\.so\.cache|hosts|hostname|resolv\.conf|passwd|group|machine-id)$)");
  static const ByteRegex name(
      R"(.*\.(log|lock|lck|pid|tmp|temp)(\.\d+)?|\.?(git)?lock|\.gitconfig|)"
      R"(\.(package-cache.*|global-cache.*)|(.*[^0-9a-z])?[0-9a-f]{32,}([^0-9a-z].*)?|[0-9a-v]{29,}[MR])");
  static constexpr std::array variables{"CCACHE_DIR",   "CCACHE_TEMPDIR",  "SCCACHE_DIR",
                                        "GOCACHE",      "GOMODCACHE",      "PIP_CACHE_DIR",
                                        "UV_CACHE_DIR", "npm_config_cache"};
  return RE2::PartialMatch(file, place) ||
         RE2::FullMatch(fs::path(file).filename().string(), name) ||
         std::ranges::any_of(variables, [&](const char* variable) {
           const fs::path folder = value_at(environment, variable);
           return folder.is_absolute() && path_within(file, folder);
         });
}

// These hand their work to a process that the watch may not cover.
bool is_a_client(const fs::path& program) {
  static const RE2 clients(
      "docker|podman|sccache|distcc|icecc|bazel(isk)?|buck2?|gradlew?|mvnd|nix(-.*)?|ssh|srun");
  return RE2::FullMatch(program.filename().string(), clients);
}

}  // namespace

Mark Mark::of(const fs::path& file) {
  Mark mark{size_and_date_of(file)};
  std::error_code missing;
  if (mark.size_and_date.empty() || belongs_to_the_system(file) ||
      fs::file_size(file, missing) > 16 * mebibyte) {
    return mark;
  }
  try {
    const git::ObjectId id = git::hash_file(file, git::FileKind::plain);
    mark.hash = fmt::format("{:02x}", fmt::join(id, ""));
  } catch (const Error&) {
    // Its size and date stand for a file that cannot be read.
  }
  return mark;
}

bool Mark::matches(const Mark& other) const {
  return hash.empty() || other.hash.empty() ? size_and_date == other.size_and_date
                                            : hash == other.hash;
}

bool Mark::still_fits(const fs::path& file) const {
  return size_and_date == size_and_date_of(file) || matches(of(file));
}

void Footprint::take(const std::optional<os::FileUse>& use, const git::Snapshot& files,
                     const Site& site, const Environment& environment) {
  const auto mark = [&](const fs::path& file, Marks& marks) {
    if (path_within(file, site.entry) || is_safely_shared(file, environment)) return;
    if (Mark made = Mark::of(file); !made.size_and_date.empty()) marks[file] = std::move(made);
  };
  is_complete = use.has_value();
  if (use) {
    for (const auto& [file, how] : use->files) {
      if (how == os::Use::executed && is_a_client(file)) is_complete = false;
      const auto inside = path_within(file, site.tree);
      if (inside && files.contains(*inside)) sources[*inside] = value_at(use->readers, file);
      if (!use->written.contains(file) && !use->overwritten.contains(file)) mark(file, read);
    }
    for (const fs::path& file : use->written) mark(file, written);
  }
  if (is_complete) return;
  for (const auto& [path, file] : files) sources[path] = {};
}

std::optional<std::string> Footprint::changed_input() const {
  for (const auto& [file, mark] : read) {
    if (!mark.still_fits(file)) return file;
  }
  return std::nullopt;
}

}  // namespace perfgate::workspace
