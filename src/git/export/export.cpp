#include "git/export/export.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <git2/sys/repository.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <future>
#include <set>
#include <thread>
#include <vector>

#include "git/export/filters.hpp"
#include "git/export/lfs.hpp"
#include "git/remote/remote.hpp"
#include "os/signals.hpp"
#include "util/error.hpp"
#include "util/lists.hpp"
#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::git {
namespace {

using Entry = Snapshot::value_type;
using Entries = std::vector<const Entry*>;

bool is_attributes_file(const std::string& path) {
  return path == ".gitattributes" || path.ends_with("/.gitattributes");
}

// Writes files of one snapshot. Each thread has its own.
class Writer {
 public:
  // With `convert`, content goes through the eol and ident attributes that are in `tree`.
  Writer(fs::path folder, fs::path tree, bool convert)
      : folder_(std::move(folder)), tree_(std::move(tree)), convert_(convert) {}

  Entries missing_from_lfs;  // Not written.

  void write(const Entry& entry) {
    const auto& [path, file] = entry;
    const fs::path target = folder_ / path;
    if (!file.on_disk.empty()) {
      const bool small =
          file.kind != FileKind::link && fs::file_size(file.on_disk) <= max_lfs_pointer_bytes;
      if (small && write_if_in_lfs(entry, read_file(file.on_disk))) return;
      return copy(file.on_disk, file.id, file.kind, target);
    }

    git_repository* const repository = private_handle(*file.store);
    const BlobHandle blob = read_blob(repository, file, path);
    const std::string_view content = content_of(blob.get());
    const char* const own_path = path.c_str() + file.store->prefix.size();
    if (file.kind == FileKind::link) return link(std::string(content), target);
    if (write_if_in_lfs(entry, content)) return;
    if (!convert_) return store(content, file.kind, target);

    git_blob_filter_options options{.version = GIT_BLOB_FILTER_OPTIONS_VERSION,
                                    .flags = GIT_BLOB_FILTER_NO_SYSTEM_ATTRIBUTES};
    git_buf converted{};
    const Owned<git_buf, git_buf_dispose> disposal(&converted);
    check(git_blob_filter(&converted, blob.get(), own_path, &options), "convert " + quote(path));
    store({converted.ptr, converted.size}, file.kind, target);
  }

  // Takes those that only git can convert out of `entries`.
  std::map<const Store*, Snapshot> take_filtered(Entries& entries) {
    std::map<const Store*, Snapshot> taken;
    std::map<const Store*, RepositoryHandle> configured;
    std::erase_if(entries, [&](const Entry* entry) {
      const Store* const from = entry->second.store.get();
      if (!configured[from]) configured[from] = open_store(*from);
      return entry->second.on_disk.empty() &&
             needs_filtering(private_handle(*from), configured[from].get(),
                             &entry->first[from->prefix.size()]) &&
             taken[from].insert(*entry).second;
    });
    return taken;
  }

  void write_through_git(const Snapshot& files) const {
    const TemporaryFolder converted;
    write_filtered(files, tree_, converted.path());
    for (const auto& [path, file] : files) {
      const fs::path source = converted.path() / path;
      copy(source, hash_file(source, file.kind), file.kind, folder_ / path);
    }
  }

 private:
  // A handle that takes attributes from the export alone: no index, no configuration.
  git_repository* private_handle(const Store& store) {
    RepositoryHandle& repository = handles_[&store];
    if (repository) return repository.get();
    const std::string doing = "open " + quote(store.git_folder);
    repository = open_store(store);
    Owned<git_config, git_config_free> config;
    IndexHandle index;
    check(git_config_new(Out(config)), doing);
    check(git_index_new(Out(index)), doing);
    check(git_repository_set_workdir(repository.get(), (tree_ / store.prefix).c_str(), 0), doing);
    check(git_repository_set_config(repository.get(), config.get()), doing);
    check(git_repository_set_index(repository.get(), index.get()), doing);
    return repository.get();
  }

  // If `content` is an LFS pointer, writes what it stands for, or notes that as missing.
  bool write_if_in_lfs(const Entry& entry, std::string_view content) {
    const auto object = lfs_object(content);
    if (!object) return false;
    const auto& [path, file] = entry;
    const char* const own_path = path.c_str() + file.store->prefix.size();
    const bool declared = attribute(private_handle(*file.store), own_path, "filter") == "lfs";
    const fs::path source = file.store->lfs_folder / *object;
    if (fs::exists(source)) {
      copy(source, hash_file(source, file.kind), file.kind, folder_ / path);
      return true;
    }
    // Otherwise it only looks like a pointer, as test data may.
    if (declared) missing_from_lfs.push_back(&entry);
    return declared;
  }

  static bool has_kind(const fs::path& path, FileKind kind) {
    const auto status = fs::symlink_status(path);
    if (kind == FileKind::link) return fs::is_symlink(status);
    const bool executable = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    return fs::is_regular_file(status) && executable == (kind == FileKind::executable);
  }

  static mode_t mode_of(FileKind kind) { return kind == FileKind::executable ? 0755 : 0644; }

  static void store(std::string_view content, FileKind kind, const fs::path& target) {
    const auto create = [&] {
      return Descriptor(
          open(target.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode_of(kind)));
    };
    Descriptor file = create();
    if (!file && errno == EEXIST) {
      if (has_kind(target, kind) && fs::file_size(target) == content.size() &&
          read_file(target, content.size()) == content) {
        return;
      }
      remove_tree(target);
      file = create();
    }
    if (!file || !write_all(file.get(), content)) {
      throw Error(fmt::format("cannot write {}: {}", quote(target), system_error_text()),
                  "free some space, or give --cache-dir another folder");
    }
  }

  static void link(const fs::path& destination, const fs::path& target) {
    if (has_kind(target, FileKind::link) && fs::read_symlink(target) == destination) return;
    if (fs::is_directory(fs::symlink_status(target))) remove_tree(target);
    fs::remove(target);
    fs::create_symlink(destination, target);
  }

  static void copy(const fs::path& source, const ObjectId& id, FileKind kind,
                   const fs::path& target) {
    const auto is_right = [&] { return has_kind(target, kind) && hash_file(target, kind) == id; };
    if (is_right()) return;
    remove_tree(target);
    std::error_code error;
    fs::copy(source, target, fs::copy_options::copy_symlinks, error);
    if (!error && kind != FileKind::link) chmod(target.c_str(), mode_of(kind));
    // The build is cached under the content that was hashed, so it must be built from that.
    if (error || !is_right()) {
      throw Error(fmt::format("cannot copy {}: {}", quote(source),
                              error ? error.message() : "it changed while perfgate read it"),
                  "run again; if another program keeps writing to it, list it in .gitignore");
    }
  }

  fs::path folder_;
  fs::path tree_;
  bool convert_;
  std::map<const Store*, RepositoryHandle> handles_;
};

void make_folders(const Snapshot& snapshot, const fs::path& root) {
  std::set<std::string_view> folders;
  for (const auto& [path, file] : snapshot) {
    for (auto slash = path.rfind('/');
         slash != std::string::npos && slash > 0 && folders.emplace(path.data(), slash).second;) {
      slash = path.rfind('/', slash - 1);
    }
  }
  fs::create_directories(root);
  for (const auto folder : folders) {  // A parent sorts before its children.
    const fs::path path = root / folder;
    if (fs::is_directory(fs::symlink_status(path))) continue;
    fs::remove(path);
    fs::create_directory(path);
  }
}

// Returns those whose LFS content is not here.
Entries write_in_parallel(const Entries& entries, const fs::path& folder, const fs::path& tree,
                          bool convert) {
  constexpr std::size_t batch = 128;  // Neighbours share a folder, and delta bases in a pack.
  constexpr std::size_t most_threads = 8;
  std::atomic<std::size_t> next = 0;
  const auto work = [&] {
    Writer writer(folder, tree, convert);
    for (std::size_t first = 0; (first = next.fetch_add(batch)) < entries.size();) {
      for (std::size_t i = first; i < std::min(first + batch, entries.size()); ++i) {
        os::throw_if_interrupted();
        writer.write(*entries[i]);
      }
    }
    return writer.missing_from_lfs;
  };
  const std::size_t threads = std::min<std::size_t>(
      {std::thread::hardware_concurrency(), most_threads, entries.size() / batch});
  std::vector<std::future<Entries>> helpers;
  for (std::size_t i = 1; i < threads; ++i) helpers.push_back(std::async(std::launch::async, work));
  Entries missing = work();
  for (auto& helper : helpers) append(missing, helper.get());
  return missing;
}

// What the user's own build left, if it is not ignored, must not look up to date to make. In a
// reused folder an untracked source has to look new, so there only compiled files count.
bool may_be_a_stale_product(const Entry& entry, bool fresh_folder) {
  const auto& [path, file] = entry;
  return file.untracked &&
         (fresh_folder || file.kind == FileKind::executable || path.ends_with(".o"));
}

void fetch_from_lfs(const Entries& missing, const fs::path& folder, const fs::path& tree,
                    Progress& progress) {
  std::map<const Store*, std::optional<std::string>> failures;
  for (const Entry* entry : missing) {
    const Store& store = *entry->second.store;
    if (failures.contains(&store)) continue;
    failures[&store] =
        Remote(open_store(store).get(), {.progress = &progress}).fetch_large_files(store.commit);
  }
  const Entries still_missing = write_in_parallel(missing, folder, tree, false);
  if (still_missing.empty()) return;
  const auto& [path, file] = *still_missing.front();
  throw Error(
      fmt::format("the content of the LFS file {} is not in this clone: {}", quote(path),
                  failures[file.store.get()].value_or("the remote did not send it")),
      fmt::format("install git-lfs, and run 'git lfs fetch origin {}'{}", file.store->commit,
                  file.store->prefix.empty() ? "" : " in " + quote(file.store->prefix)));
}

}  // namespace

void export_files(const Snapshot& snapshot, const fs::path& folder, Progress& progress,
                  const fs::path& whole) {
  const fs::path& tree = whole.empty() ? folder : whole;
  const bool fresh = !fs::exists(folder);
  make_folders(snapshot, folder);

  // Attributes go first, as they govern the rest. Links go last, so nothing is written through one.
  Entries files;
  Entries links;
  bool convert = !whole.empty();
  bool may_filter = !whole.empty();
  Writer writer(folder, tree, false);
  for (const Entry& entry : snapshot) {
    if (entry.second.kind == FileKind::link) {
      links.push_back(&entry);
    } else if (is_attributes_file(entry.first)) {
      writer.write(entry);
      // Looking attributes up is slow, and on Linux only these change what is written.
      const std::string attributes = read_file(folder / entry.first);
      convert = convert || contains(attributes, "crlf") || contains(attributes, "ident");
      static const ByteRegex for_git("filter=|working-tree-encoding=");
      may_filter =
          may_filter || RE2::PartialMatch(replace_all(attributes, "filter=lfs", ""), for_git);
    } else {
      files.push_back(&entry);
    }
  }
  std::map<const Store*, Snapshot> filtered;
  if (may_filter) filtered = Writer(folder, tree, false).take_filtered(files);
  fetch_from_lfs(write_in_parallel(files, folder, tree, convert), folder, tree, progress);
  // After the rest, as a driver may be a script among them.
  for (const auto& [store, some] : filtered) writer.write_through_git(some);
  const auto long_ago = fs::file_time_type::clock::now() - std::chrono::days(365);
  for (const Entry* entry : files) {
    if (may_be_a_stale_product(*entry, fresh)) fs::last_write_time(folder / entry->first, long_ago);
  }
  for (const Entry* entry : links) writer.write(*entry);
}

}  // namespace perfgate::git
