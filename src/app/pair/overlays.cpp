#include "app/pair/overlays.hpp"

#include <fmt/format.h>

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

// Such as "'a', 'b', 'c' and 2 more".
std::string few_of(const Paths& paths) {
  constexpr std::size_t most = 3;
  std::vector<std::string> names;
  for (auto path = paths.begin(); path != paths.end() && names.size() < most; ++path)
    names.push_back(quote(*path));
  return join(names, ", ") +
         (paths.size() > most ? fmt::format(" and {} more", paths.size() - most) : "");
}

}  // namespace

Overlays::Overlays(const Pair& pair, const workspace::Project& project)
    : is_default_(!project.build.overlay), is_reviewed_(pair.accept && !pair.accept->empty()) {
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
    add_step(overlaid(base, *pair.overlay), overlaid(head, *pair.overlay), pair);

  const workspace::BenchmarkSources sources = covered(base, head);
  mixed_ = sources.mixed;
  std::ranges::set_intersection(sources.own, workspace::differences(base, head),
                                std::inserter(shared_, shared_.end()));
  add_step(apply_overlay(base, head, shared_), head, pair);

  // What is only added is the most likely to need code that base lacks.
  Paths rewritten;
  for (const std::string& path : shared_) {
    if (!base.contains(path)) continue;
    may_hide_a_benchmark_ = is_default_ && !pair.is_a_probe;
    if (head.contains(path) && workspace::edit_of(base, head, path) != workspace::Edit::adds)
      rewritten.insert(path);
  }
  add_step(apply_overlay(base, head, rewritten), head, pair);
  add_step(base, head, pair);
}

void Overlays::add_step(git::Snapshot base, git::Snapshot head, const Pair& pair) {
  if (!steps_.empty() && steps_.back().base.files == base && steps_.back().head.files == head)
    return;
  steps_.push_back(
      {{std::move(base), pair.contents.base.stores}, {std::move(head), pair.contents.head.stores}});
}

Remarks Overlays::remarks_on(const Sides<workspace::Contents>& step) const {
  const git::Snapshot& base = step.base.files;
  const git::Snapshot& head = step.head.files;
  Paths taken;
  Paths kept;
  Paths resized;
  for (const std::string& path : shared_) {
    if (!base.contains(path) || !head.contains(path)) continue;
    (base.at(path) == head.at(path) ? taken : kept).insert(path);
    if (kept.contains(path) &&
        workspace::edit_of(base, head, path) == workspace::Edit::changes_numbers)
      resized.insert(path);
  }
  Remarks remarks;
  const auto say = [&](const Paths& paths, const std::string& before, const char* after) {
    if (!paths.empty()) remarks.notices.push_back(before + few_of(paths) + after);
  };
  if (is_default_) say(taken, "Both sides ran head's ", ", so that they do the same work.");
  say(kept, "Base cannot run all of head's benchmarks, so some were compared on each side's own ",
      ".");
  say(mixed_, "Each side ran its own ",
      ", which may hold the code under test as well as benchmarks. If it holds only benchmarks, "
      "list it in [build] overlay.");
  if (!resized.empty() && !is_reviewed_) {
    remarks.warn(
        {WarningKind::workload_changed,
         fmt::format("The sides may not have done the same work: numbers differ in {}, and "
                     "base cannot run head's copy. Make that edit in a change of its own.",
                     few_of(resized))});
  }
  if (!is_default_ && base == head && !shared_.empty()) {
    remarks.warn({WarningKind::overlay,
                  "The overlay covers every file that differs, so both sides are head's code."});
  }
  return remarks;
}

}  // namespace perfgate::app
