#pragma once

#include <array>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "util/files.hpp"

namespace perfgate::git {

using ObjectId = std::array<unsigned char, 20>;

enum class Untracked { included, left_out };

enum class FileKind { plain, executable, link };

// A repository that holds some of a snapshot's files: the user's, or a submodule.
struct Store {
  fs::path git_folder;
  fs::path lfs_folder;
  std::string prefix;  // Its place in the snapshot: empty, or ending in '/'.
  std::string commit;  // The side's commit in it; for a working tree, its HEAD, if any.
};

struct File {
  FileKind kind = FileKind::plain;
  ObjectId id{};
  std::shared_ptr<const Store> store;
  std::string on_disk;  // Where the content is, if it is an edit that git does not hold.
  bool untracked = false;

  // Equal in kind and content, wherever that is kept.
  bool operator==(const File& other) const { return kind == other.kind && id == other.id; }
};

// Every file of one side, by its path from the top of the repository. Submodules are filled in.
using Snapshot = std::map<std::string, File>;

// The repositories that a snapshot's files came from, outermost first.
std::vector<Store> stores_of(const Snapshot& snapshot);

// Equal for equal snapshots.
std::string digest(const Snapshot& snapshot);

// Forty hex digits.
std::string hash_text(std::string_view text);

// The id that git would give the file or link at `path`.
ObjectId hash_file(const fs::path& path, FileKind kind);

// Where each link leads, as it is written.
std::map<std::string, fs::path> link_targets(const Snapshot& snapshot);

// The file at `path`, if there is one, and the links that lead to it.
Snapshot files_behind(const Snapshot& snapshot, const std::string& path);

// The bytes of the file at `path`, through any links. Empty if the snapshot has no such file.
std::optional<std::string> read(const Snapshot& snapshot, const std::string& path);

}  // namespace perfgate::git
