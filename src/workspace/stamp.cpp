#include "workspace/stamp.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <fstream>

#include "util/error.hpp"
#include "util/json/codec.hpp"

namespace perfgate {

PERFGATE_JSON_KEYS(workspace::Mark, size_and_date, hash)
PERFGATE_JSON_KEYS(workspace::Toolchain, programs, libraries, packages)
PERFGATE_JSON_KEYS(workspace::Footprint, is_complete, was_hindered, sources, read, written,
                   toolchain, variables, dependencies, installed_by, rewritten, dates, older,
                   failed_generation, failures, guarded_failures, missing_program)

}  // namespace perfgate

namespace perfgate::workspace {
namespace {

constexpr std::string_view no_digest = "-";

std::int64_t nanoseconds(timespec time) {
  return time.tv_sec * 1'000'000'000LL + time.tv_nsec;
}

std::map<std::string, Stamp::Item> list(const fs::path& tree) {
  std::map<std::string, Stamp::Item> items;
  if (!fs::is_directory(tree)) return items;
  for (fs::recursive_directory_iterator walk(tree, fs::directory_options::skip_permission_denied),
       end;
       walk != end; ++walk) {
    const fs::directory_entry& entry = *walk;
    if (entry.path().filename() == ".git") {
      walk.disable_recursion_pending();
      continue;
    }
    struct stat status {};
    if (lstat(entry.path().c_str(), &status) != 0) continue;
    Stamp::Item& item = items[entry.path().string().substr(tree.string().size() + 1)];
    item.mode = status.st_mode;
    if (S_ISDIR(status.st_mode)) continue;
    item.size = status.st_size;
    item.modified = nanoseconds(status.st_mtim);
  }
  return items;
}

// Unlike the modification time, no installer can set this back. 0 if the file is missing.
std::int64_t change_time(const fs::path& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? nanoseconds(status.st_ctim) : 0;
}

}  // namespace

bool Period::saw_change_to(const fs::path& file) const {
  const std::int64_t time = change_time(file);
  return time > 0 && start <= time && time <= end;
}

std::int64_t file_system_time(const fs::path& folder) {
  publish_file(folder / "clock", "");
  return change_time(folder / "clock");
}

std::string Stamp::version_of(const git::File& file) {
  return fmt::format("{}{:02x}", static_cast<int>(file.kind), fmt::join(file.id, ""));
}

Stamp Stamp::of(const fs::path& tree, const git::Snapshot& exported) {
  Stamp stamp{.items = list(tree)};
  for (auto& [path, item] : stamp.items) {
    if (const auto file = exported.find(path); file != exported.end())
      item.version = version_of(file->second);
  }
  return stamp;
}

bool Stamp::holds(const std::string& path, const git::Snapshot& files) const {
  return items.contains(path) && files.contains(path) &&
         items.at(path).version == version_of(files.at(path));
}

std::string Stamp::key_in(const fs::path& file) {
  std::string key;
  std::ifstream(file) >> key;
  return key;
}

std::optional<Stamp> Stamp::load(const fs::path& file) {
  std::ifstream in(file);
  Stamp stamp;
  std::size_t count = 0;
  std::string json;
  in >> stamp.key >> stamp.built.start >> stamp.built.end >> stamp.git_digest >> count;
  if (!std::getline(in.ignore(), json)) return std::nullopt;
  try {
    stamp.footprint = load_json<Footprint>(JsonDocument(json, file, "").root());
  } catch (const Error&) {
    return std::nullopt;
  }
  if (stamp.git_digest == no_digest) stamp.git_digest.clear();
  Item item;
  for (std::string path; in >> item.mode >> item.size >> item.modified >> item.version &&
                         std::getline(in.ignore(), path, '\0');) {
    stamp.items.emplace(path, item);
  }
  return stamp.items.size() == count ? std::optional(std::move(stamp)) : std::nullopt;
}

void Stamp::save(const fs::path& file) const {
  std::string text = fmt::format("{} {} {} {} {}\n", key, built.start, built.end,
                                 git_digest.empty() ? no_digest : git_digest, items.size());
  text += save_json(footprint).exactly() + '\n';
  for (const auto& [path, item] : items) {
    text += fmt::format("{} {} {} {} {}", item.mode, item.size, item.modified, item.version, path);
    text += '\0';
  }
  publish_file(file, text);
}

std::optional<std::string> Stamp::restore(const fs::path& tree) const {
  const auto present = list(tree);
  for (const auto& [path, item] : items) {
    const auto found = present.find(path);
    if (found == present.end() || found->second.mode != item.mode ||
        found->second.size != item.size || found->second.modified != item.modified) {
      return path;
    }
  }
  for (const auto& [path, item] : present) {
    if (!items.contains(path)) remove_tree(tree / path);
  }
  return std::nullopt;
}

}  // namespace perfgate::workspace
