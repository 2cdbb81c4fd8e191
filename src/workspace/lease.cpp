#include "workspace/lease.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "git/export/export.hpp"
#include "os/open_watch.hpp"
#include "util/stopwatch.hpp"
#include "util/text.hpp"
#include "workspace/build.hpp"
#include "workspace/recipe.hpp"

namespace perfgate::workspace {
namespace {

// Change this when an entry of an earlier release must no longer be reused.
constexpr std::string_view cache_format = "2";

void remove_files_no_longer_in(const git::Snapshot& files, const Stamp& stamp,
                               const fs::path& tree) {
  for (const auto& [path, item] : stamp.items) {
    if (!item.exported || files.contains(path)) continue;
    remove_tree(tree / path);
    std::error_code not_empty;
    for (fs::path above = fs::path(path).parent_path();
         !above.empty() && fs::remove(tree / above, not_empty);) {
      above = above.parent_path();
    }
  }
}

}  // namespace

Lease::Lease(const Cache& cache, const Project& project, const Sides<Contents>& contents,
             os::Host& host, Progress& progress)
    : cache_(cache), project_(project), host_(host), progress_(progress) {
  // Builds bake their own path into programs, so an entry is good only where it was made.
  std::string recipe =
      fmt::format("{}\n{}\n{}", cache_format, cache.builds().string(), project.build.variant);
  for (const auto& [part, hash] :
       build_recipe(project.build, project.checkout / project.folder, project.environment)) {
    progress.detail(fmt::format("build key, {}: {:.12}", part, hash));
    recipe += hash;
  }
  const Sides<std::string> keys{git::hash_text(recipe + git::digest(contents.base.files)),
                                git::hash_text(recipe + git::digest(contents.head.files))};
  acquire_entries(keys, recipe);

  // Export both before the first build, while the working tree is still as it was read.
  Sides<bool> built{true, true};
  for (const Side side : sides_of(project.has_base)) {
    const fs::path tree = entry(side).tree();
    trees_[side].site = {project.checkout, entry(side).root(), tree,
                         project.folder.empty() ? tree : tree / project.folder, entry(side).tmp()};
    progress.detail(fmt::format("{} is in {}", name_of(side), tree.string()));
    built[side] = reuse_or_export(side, keys[side], contents[side]);
  }

  for (const Side side : {Side::head, Side::base}) {
    if (!built[side] && !trees_.head.fault) build_side(side, keys[side], contents[side].files);
  }
}

// A clean build's folder is named for all that goes into it. Incremental builds share two folders,
// and a side takes the one that holds its build already, if either does.
void Lease::acquire_entries(const Sides<std::string>& keys, const std::string& recipe) {
  Sides<std::string> names{
      Cache::entry_name(keys.base, 0),
      Cache::entry_name(keys.head, project_.has_base && keys.base == keys.head ? 1 : 0)};
  if (project_.build.incremental) {
    const std::string hash = git::hash_text("incremental" + recipe + project_.checkout.string());
    names = {Cache::entry_name(hash, 0), Cache::entry_name(hash, 1)};
  } else if (!project_.has_base) {
    entries_.push_back(cache_.acquire(names.head, progress_));
    entry_of_.head = 0;
    return;
  }
  entries_.push_back(cache_.acquire(std::min(names.base, names.head), progress_));
  entries_.push_back(cache_.acquire(std::max(names.base, names.head), progress_));

  bool swap = names.head < names.base;
  if (project_.build.incremental) {
    const auto holds = [&](std::size_t index, Side side) {
      const auto stamp = Stamp::load_heading(entries_[index].stamp());
      return stamp && stamp->key == keys[side];
    };
    swap = holds(0, Side::head) || holds(1, Side::base);
  }
  if (swap) entry_of_ = {1, 0};
}

bool Lease::reuse_or_export(Side side, const std::string& key, const Contents& contents) {
  const git::Snapshot& files = contents.files;
  const fs::path tree = entry(side).tree();
  auto stamp = Stamp::load(entry(side).stamp());
  const bool is_in_use = project_.resumes && stamp && stamp->key == key;
  if (const auto changed = stamp && !is_in_use ? stamp->restore(tree) : std::nullopt) {
    progress_.step(fmt::format("{}: not using the cached build, as {} has changed since",
                               name_of(side), quote(*changed)));
    stamp.reset();
  }
  if (stamp && stamp->key == key) {
    metadata_[side] = git::write_metadata(contents.stores, files, tree);
    if (stamp->git_digest.empty() || stamp->git_digest == metadata_[side].digest) {
      if (!project_.build.command.empty())
        progress_.step(name_of(side) + ": using the cached build");
      adopt(side, *stamp);
      return true;
    }
    progress_.step(
        name_of(side) +
        ": not using the cached build, as it asked git, and the commit or the tags differ");
  }

  progress_.status(name_of(side) + ": exporting", std::nullopt);
  const Stopwatch watch;
  fs::remove(entry(side).stamp());
  if (stamp && project_.build.incremental) {
    remove_files_no_longer_in(files, *stamp, tree);
  } else {
    remove_tree(tree);
  }
  git::export_files(files, tree, progress_);
  metadata_[side] = git::write_metadata(contents.stores, files, tree);
  fs::create_directories(trees_[side].site.folder);
  progress_.detail(fmt::format("{}: exported {} in {:.3f} s", name_of(side),
                               count_of(files.size(), "file"), watch.seconds()));
  return false;
}

void Lease::build_side(Side side, const std::string& key, const git::Snapshot& files) {
  BuildResult result;
  bool asked_git = false;
  if (!project_.build.command.empty()) {
    Isolation isolation(trees_[side].site, {entry(side).tree()}, project_.environment,
                        project_.build.env);
    const os::OpenWatch watch(metadata_[side].heads);
    result = run_build(project_.build, {side, entry(side).log(), last_build_seconds_}, isolation,
                       host_, progress_);
    asked_git = watch.may_have_been_opened();
    last_build_seconds_ = result.seconds;
    for (const auto& note : isolation.notes()) add_once(notes_, "In the build, " + note);
  }
  trees_[side].fault = result.fault;
  // A build that was cut short may have left half a file that looks up to date.
  if (result.cut_short) return;

  Stamp stamp = Stamp::of(entry(side).tree(), files);
  stamp.key = result.fault ? "" : key;
  stamp.built = result.period;
  if (asked_git) stamp.git_digest = metadata_[side].digest;
  stamp.save(entry(side).stamp());
  adopt(side, stamp);
}

void Lease::adopt(Side side, const Stamp& stamp) {
  trees_[side].key = stamp.key;
  for (const auto& [path, item] : stamp.items) {
    if (S_ISREG(item.mode) && (item.mode & S_IXUSR) != 0) {
      trees_[side].programs.emplace(fs::path(path).filename(), path);
    }
  }
}

Workspace Lease::workspace() const {
  Workspace built{project_.has_base, trees_, project_.build, project_.environment, cache_.builds()};
  for (const fs::path& root : cache_.entry_roots()) {
    if (const auto stamp = Stamp::load_heading(Entry::stamp_of(root)))
      built.builds.push_back(stamp->built);
  }
  return built;
}

void Lease::finish() const {
  for (const Entry& each : entries_) each.finish_use();
  cache_.trim();
}

}  // namespace perfgate::workspace
