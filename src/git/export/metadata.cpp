#include "git/export/metadata.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "git/libgit2.hpp"
#include "git/refs.hpp"

namespace perfgate::git {
namespace {

constexpr const char* writing_metadata = "write the export's git folder";

std::string packed_tags_of(git_repository* repository) {
  std::string lines;
  for (const auto& [name, id] : tags_of(repository)) lines += fmt::format("{} {}\n", id, name);
  return lines;
}

// With the file's date and size, git sees that it is unchanged without reading it.
git_index_entry entry_for(const fs::path& path, const File& file) {
  struct stat status {};
  lstat(path.c_str(), &status);
  constexpr std::array modes{GIT_FILEMODE_BLOB, GIT_FILEMODE_BLOB_EXECUTABLE, GIT_FILEMODE_LINK};
  const auto time = [](timespec at) {
    return git_index_time{static_cast<std::int32_t>(at.tv_sec),
                          static_cast<std::uint32_t>(at.tv_nsec)};
  };
  return {.ctime = time(status.st_ctim),
          .mtime = time(status.st_mtim),
          .ino = static_cast<std::uint32_t>(status.st_ino),
          .mode = modes.at(static_cast<std::size_t>(file.kind)),
          .uid = status.st_uid,
          .gid = status.st_gid,
          .file_size = static_cast<std::uint32_t>(status.st_size),
          .id = to_oid(file.id)};
}

// The store whose folder most nearly holds `inner`'s.
const Store* parent_of(const Store& inner, const std::vector<Store>& stores) {
  const auto found = std::find_if(stores.rbegin(), stores.rend(), [&](const Store& outer) {
    return outer.prefix != inner.prefix && inner.prefix.starts_with(outer.prefix);
  });
  return found == stores.rend() ? nullptr : &*found;
}

void write_index(const Store& store, const std::vector<Store>& stores, const Snapshot& files,
                 const fs::path& tree) {
  const fs::path folder = tree / store.prefix / ".git";
  IndexHandle index;
  check(git_index_open(Out(index), (folder / "index").c_str()), writing_metadata);
  RepositoryHandle own;
  for (const auto& [path, file] : files) {
    if (file.store->prefix != store.prefix || file.untracked) continue;
    git_index_entry entry = entry_for(tree / path, file);
    entry.path = path.c_str() + store.prefix.size();
    if (!file.on_disk.empty()) {  // The user's repository has no object for an edit.
      if (!own) own = open_store({.git_folder = folder});
      check(git_blob_create_from_disk(&entry.id, own.get(), file.on_disk.c_str()),
            writing_metadata);
    }
    check(git_index_add(index.get(), &entry), writing_metadata);
  }
  for (const Store& inner : stores) {
    if (parent_of(inner, stores) != &store || inner.commit.empty()) continue;
    const std::string path = fs::path(inner.prefix.substr(store.prefix.size())).parent_path();
    git_index_entry entry{.mode = GIT_FILEMODE_COMMIT, .path = path.c_str()};
    check(git_oid_fromstr(&entry.id, inner.commit.c_str()), writing_metadata);
    check(git_index_add(index.get(), &entry), writing_metadata);
  }
  check(git_index_write(index.get()), writing_metadata);
}

// A build may have left the folder above it read-only, and so it stays.
void make_afresh(const fs::path& folder) {
  const fs::path above = folder.parent_path();
  fs::create_directories(above);
  const fs::perms allowed = fs::status(above).permissions();
  fs::permissions(above, allowed | fs::perms::owner_write);
  remove_tree(folder);
  fs::create_directory(folder);
  fs::permissions(above, allowed);
}

}  // namespace

Metadata write_metadata(const std::vector<Store>& stores, const Snapshot& files,
                        const fs::path& tree) {
  Metadata metadata;
  std::string facts;
  for (const Store& store : stores) {
    if (store.commit.empty()) continue;
    const RepositoryHandle source = open_store(store);
    const fs::path common = git_repository_commondir(source.get());
    const fs::path folder = tree / store.prefix / ".git";
    make_afresh(folder);
    fs::create_directory(folder / "refs");
    const auto write = [&](const char* name, const std::string& text) {
      publish_file(folder / name, text);
      facts += text;
    };
    write("HEAD", store.commit + "\n");
    write("packed-refs", packed_tags_of(source.get()));
    if (fs::exists(common / "shallow")) write("shallow", read_file(common / "shallow"));
    publish_file(folder / "config",
                 "[core]\nrepositoryformatversion = 0\nbare = false\n"
                 "autocrlf = false\n[gc]\nauto = 0\n");
    publish_file(folder / "objects/info/alternates", (common / "objects").string() + "\n");
    write_index(store, stores, files, tree);
    metadata.heads.push_back(folder / "HEAD");
  }
  metadata.digest = hash_text(facts);
  return metadata;
}

bool is_metadata(const fs::path& path) {
  return std::find(path.begin(), path.end(), ".git") != path.end();
}

}  // namespace perfgate::git
