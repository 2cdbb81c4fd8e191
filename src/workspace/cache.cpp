#include "workspace/cache.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <thread>

#include "os/signals.hpp"
#include "util/error.hpp"
#include "util/shell/command.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

constexpr const char* choose_a_folder =
    "give --cache-dir a folder that you can write to, outside the repository";

fs::path size_file(const fs::path& root) {
  return root / "size";
}
fs::path lock_file(const fs::path& root) {
  return root.string() + ".lock";
}

std::uint64_t disk_usage(const fs::path& root) {
  constexpr std::uint64_t block_bytes = 512;
  std::uint64_t bytes = 0;
  std::error_code error;  // Another gate may be changing it.
  fs::recursive_directory_iterator item(root, fs::directory_options::skip_permission_denied, error);
  for (; !error && item != fs::recursive_directory_iterator(); item.increment(error)) {
    struct stat status {};
    if (lstat(item->path().c_str(), &status) == 0) {
      bytes += static_cast<std::uint64_t>(status.st_blocks) * block_bytes;
    }
  }
  return bytes;
}

struct Usage {
  fs::file_time_type last_used;
  std::uint64_t bytes = 0;
  fs::path root;
};

// An entry with no record is in use, or was left by a gate that was killed. It counts as oldest.
Usage usage_of(const fs::path& root) {
  std::error_code missing;
  Usage usage{.last_used = fs::last_write_time(size_file(root), missing), .root = root};
  if (!(std::ifstream(size_file(root)) >> usage.bytes)) usage.bytes = disk_usage(root);
  return usage;
}

}  // namespace

Entry::Entry(fs::path root, os::FileLock lock) : root_(std::move(root)), lock_(std::move(lock)) {
  fs::remove(size_file(root_));
  remove_tree(tmp());
  remove_tree(layouts_of(root_));
  fs::create_directories(tmp());
}

void Entry::finish_use() const {
  remove_tree(tmp());
  remove_tree(layouts_of(root_));
  std::ofstream(size_file(root_)) << disk_usage(root_) << '\n';
}

Cache::Cache(const fs::path& folder, std::uint64_t max_bytes, const fs::path& checkout)
    : max_bytes_(max_bytes) {
  std::error_code error;
  builds_ = fs::weakly_canonical(fs::absolute(folder) / "builds", error);
  // Build tools search parent folders, and would find the checkout's own files there.
  if (path_within(builds_, checkout)) {
    throw Error(fmt::format("the cache {} is inside the repository", quote(folder)),
                choose_a_folder);
  }
  if (!error) fs::create_directories(builds_, error);
  if (error) {
    throw Error(fmt::format("cannot use the cache {}: {}", quote(folder), error.message()),
                choose_a_folder);
  }
}

fs::path Cache::usual_folder() {
  if (const fs::path top = variable("XDG_CACHE_HOME"); top.is_absolute()) return top / "perfgate";
  if (const fs::path home = variable("HOME"); home.is_absolute()) return home / ".cache/perfgate";
  throw Error("HOME is not set, so there is no usual place for the cache", choose_a_folder);
}

std::string Cache::entry_name(const std::string& hash, int copy) {
  return fmt::format("{:.16}-{}", hash, copy);
}

Entry Cache::acquire(const std::string& name, Progress& progress) const {
  const fs::path root = builds_ / name;
  for (bool said = false;; said = true) {
    if (auto lock = os::FileLock::try_acquire(lock_file(root))) {
      return {root, std::move(*lock)};
    }
    if (!said) progress.step("waiting for another perfgate that is using " + root.string());
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    os::throw_if_interrupted();
  }
}

void Cache::trim() const {
  static const RE2 ours("[0-9a-f]{16}-[01]");  // Whatever else is there is not ours to remove.
  std::vector<Usage> entries;
  std::uint64_t total = 0;
  for (const fs::path& root : fs::directory_iterator(builds_)) {
    if (RE2::FullMatch(root.filename().string(), ours))
      total += entries.emplace_back(usage_of(root)).bytes;
  }
  std::ranges::sort(entries, {}, &Usage::last_used);
  for (const Usage& entry : entries) {
    if (total <= max_bytes_ || os::interrupted()) return;
    const auto lock = os::FileLock::try_acquire(lock_file(entry.root));
    if (!lock) continue;
    fs::remove(Entry::stamp_of(entry.root));  // First, so that half an entry is never trusted.
    remove_tree(entry.root);
    total -= entry.bytes;
  }
}

}  // namespace perfgate::workspace
