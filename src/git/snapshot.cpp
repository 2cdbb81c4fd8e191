#include "git/snapshot.hpp"

#include "git/libgit2.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/text.hpp"

namespace perfgate::git {
namespace {

git_oid hash_blob(std::string_view content) {
  start_library();
  git_oid oid{};
  check(git_odb_hash(&oid, content.data(), content.size(), GIT_OBJECT_BLOB), "compute a hash");
  return oid;
}

std::string stored_content(const std::string& path, const File& file) {
  if (!file.on_disk.empty()) {
    return file.kind == FileKind::link ? fs::read_symlink(file.on_disk).string()
                                       : read_file(file.on_disk);
  }
  const RepositoryHandle repository = open_store(*file.store);
  return std::string(content_of(read_blob(repository.get(), file, path).get()));
}

}  // namespace

std::vector<Store> stores_of(const Snapshot& snapshot) {
  std::map<std::string_view, const Store*> by_prefix;
  for (const auto& [path, file] : snapshot) by_prefix.emplace(file.store->prefix, file.store.get());
  return transformed(by_prefix, [](const auto& each) { return *each.second; });
}

std::string digest(const Snapshot& snapshot) {
  std::string listing;
  for (const auto& [path, file] : snapshot) {
    listing += path;
    listing += '\0';
    listing += static_cast<char>(file.kind);
    listing.append(file.id.begin(), file.id.end());
  }
  return hash_text(listing);
}

std::string hash_text(std::string_view text) {
  const git_oid oid = hash_blob(text);
  return git_oid_tostr_s(&oid);
}

ObjectId hash_file(const fs::path& path, FileKind kind) {
  if (kind == FileKind::link) return to_id(hash_blob(fs::read_symlink(path).string()));
  start_library();
  git_oid oid{};
  if (git_odb_hashfile(&oid, path.c_str(), GIT_OBJECT_BLOB) < 0) {
    throw Error("cannot read " + quote(path) + ": " + last_error(),
                "make it readable, or list it in .gitignore");
  }
  return to_id(oid);
}

std::map<std::string, fs::path> link_targets(const Snapshot& snapshot) {
  std::map<const Store*, RepositoryHandle> opened;
  std::map<std::string, fs::path> targets;
  for (const auto& [path, file] : snapshot) {
    if (file.kind != FileKind::link) continue;
    RepositoryHandle& repository = opened[file.store.get()];
    if (!repository) repository = open_store(*file.store);
    targets[path] = file.on_disk.empty() ? content_of(read_blob(repository.get(), file, path).get())
                                         : fs::read_symlink(file.on_disk);
  }
  return targets;
}

Snapshot files_behind(const Snapshot& snapshot, const std::string& path) {
  constexpr int most_links = 16;
  Snapshot found;
  fs::path wanted = fs::path(path).lexically_normal();
  for (int links = 0; links < most_links; ++links) {
    // The file itself, or a link that stands for one of its folders.
    fs::path place = wanted;
    while (place.has_relative_path() && !snapshot.contains(place)) place = place.parent_path();
    if (!place.has_relative_path()) break;
    const File& file = snapshot.at(place);
    if (file.kind == FileKind::link || place == wanted) found.emplace(place, file);
    if (file.kind != FileKind::link) break;
    const fs::path target = place.parent_path() / stored_content(place, file);
    wanted =
        (place == wanted ? target : target / wanted.lexically_relative(place)).lexically_normal();
  }
  return found;
}

std::optional<std::string> read(const Snapshot& snapshot, const std::string& path) {
  for (const auto& [place, file] : files_behind(snapshot, path)) {
    if (file.kind != FileKind::link) return stored_content(place, file);
  }
  return std::nullopt;
}

}  // namespace perfgate::git
