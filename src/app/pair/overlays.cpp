#include "app/pair/overlays.hpp"

#include <algorithm>

#include "workspace/overlay/benchmark_sources.hpp"
#include "workspace/overlay/edits.hpp"
#include "workspace/overlay/overlay.hpp"

namespace perfgate::app {
namespace {

using workspace::apply_overlay;
using workspace::Paths;

workspace::BenchmarkSources sources_of(const config::Plan& plan, const git::Snapshot& base,
                                       const git::Snapshot& head, const fs::path& folder) {
  std::vector<config::SourceSign> signs;
  std::set<std::string> corpora;
  for (const config::Benchmark& benchmark : plan.benchmarks) {
    for (const config::SourceSign& sign : benchmark.kind->source_signs()) {
      if (std::ranges::count(signs, sign) == 0) signs.push_back(sign);
    }
    if (benchmark.files && benchmark.files->inputs_from)
      corpora.insert(benchmark.files->globs.begin(), benchmark.files->globs.end());
  }
  auto sources = workspace::find_benchmark_sources(base, head, signs, folder);
  // A corpus has its own rule for whose files both sides get.
  for (const std::string& glob : corpora)
    std::erase_if(sources.own,
                  [&](const auto& path) { return path_matches(glob_under(folder, glob), path); });
  return sources;
}

workspace::Edit edit_of(const git::Snapshot& base, const std::string& path,
                        const git::Snapshot& head, const std::string& in_head) {
  return workspace::edit_between(git::read(base, path).value_or(""),
                                 git::read(head, in_head).value_or(""));
}

// Where head has a file that base has at `path`: there, or in the new file that has most of it.
// Empty if it is gone.
std::string path_in_head(const std::string& path, const Paths& shared, const git::Snapshot& base,
                         const git::Snapshot& head) {
  if (head.contains(path)) return path;
  std::pair<std::size_t, std::string> best;
  for (const fs::path other : shared) {
    if (!base.contains(other) && other.extension() == fs::path(path).extension())
      best = std::max(best, {edit_of(base, path, head, other).lines_kept, other});
  }
  return best.second;
}

}  // namespace

Overlays::Overlays(const Pair& pair, const workspace::Project& project)
    : pair_(pair), is_default_(!project.build.overlay) {
  const git::Snapshot& base = pair.contents.base.files;
  git::Snapshot head = pair.contents.head.files;
  const auto covered = [&](const git::Snapshot& files, const git::Snapshot& from) {
    return is_default_ ? sources_of(pair.setup.plan, files, from, project.folder)
                       : workspace::BenchmarkSources{
                             workspace::overlaid_files(files, from, project.build, project.folder)};
  };
  const auto overlaid = [&](const git::Snapshot& files, const git::Snapshot& from) {
    return apply_overlay(files, from, covered(files, from).own);
  };
  if (pair.overlay != nullptr && !is_default_) head = overlaid(head, *pair.overlay);
  if (pair.overlay != nullptr && is_default_ && pair.is_a_probe)
    add_step(overlaid(base, *pair.overlay), overlaid(head, *pair.overlay));

  const workspace::BenchmarkSources sources = covered(base, head);
  mixed_ = sources.mixed;
  Paths shared;
  std::ranges::set_intersection(sources.own, workspace::differences(base, head),
                                std::inserter(shared, shared.end()));
  for (const std::string& path : shared) {
    if (!base.contains(path)) continue;
    may_hide_a_benchmark_ = is_default_ && !pair.is_a_probe;
    if (std::string own = path_in_head(path, shared, base, head); !own.empty())
      replaced_[path] = std::move(own);
  }
  add_step(apply_overlay(base, head, shared), head);
  if (!is_default_ && !shared.empty() && steps_.back().contents.base.files == head) {
    steps_.back().remarks.warn(
        {WarningKind::overlay,
         "The overlay covers every file that differs, so both sides are head's code."});
  }
  add_partial_steps(base, head);
  add_step(base, head);
}

// What a change adds is the most likely to need code that base lacks, and its numbers the least.
void Overlays::add_partial_steps(const git::Snapshot& base, const git::Snapshot& head) {
  git::Snapshot with_rewrites = base;
  git::Snapshot with_numbers = base;
  for (const auto& [path, in_head] : replaced_) {
    if (base.at(path).kind == git::FileKind::link) continue;
    const workspace::Edit edit = edit_of(base, path, head, in_head);
    if (edit.changes_numbers) {
      if (!merged_) merged_.emplace();
      git::File& file = with_numbers[path];
      file.on_disk = merged_->path() / path;
      publish_file(file.on_disk, edit.with_heads_numbers);
      file.id = git::hash_file(file.on_disk, git::FileKind::plain);
    }
    with_rewrites[path] = edit.rewrites ? head.at(in_head) : with_numbers[path];
  }
  add_step(std::move(with_rewrites), head);
  add_step(std::move(with_numbers), head);
  steps_.back().may_add_benchmarks = false;
}

void Overlays::add_step(git::Snapshot base, git::Snapshot head) {
  if (!steps_.empty() && steps_.back().contents.base.files == base &&
      steps_.back().contents.head.files == head)
    return;
  Remarks remarks = remarks_on(base, head);
  steps_.push_back({{{std::move(base), pair_.contents.base.stores},
                     {std::move(head), pair_.contents.head.stores}},
                    std::move(remarks)});
}

Remarks Overlays::remarks_on(const git::Snapshot& base, const git::Snapshot& head) const {
  Paths taken;
  Paths renumbered;
  Paths kept;
  for (const auto& [path, in_head] : replaced_) {
    const bool is_heads = !base.contains(path) || base.at(path) == head.at(in_head);
    (is_heads                                              ? taken
     : base.at(path) == pair_.contents.base.files.at(path) ? kept
                                                           : renumbered)
        .insert(is_heads ? in_head : path);
  }
  Remarks remarks;
  const auto say = [&](const Paths& paths, const std::string& before, const char* after) {
    if (!paths.empty()) remarks.notices.push_back(before + first_few(quote_each(paths)) + after);
  };
  const std::string cannot =
      "Base cannot run all of head's benchmarks, so some were compared on each side's own ";
  if (is_default_) say(taken, "Both sides ran head's ", ", so that they do the same work.");
  say(renumbered, cannot, ". Base's copy got the numbers that the change edits.");
  say(kept, cannot, ".");
  say(mixed_, "Each side ran its own ",
      ", which may hold the code under test. If it belongs to the benchmarks alone, list it in "
      "[build] overlay.");
  return remarks;
}

}  // namespace perfgate::app
