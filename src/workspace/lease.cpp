#include "workspace/lease.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "git/export/filters.hpp"
#include "util/text.hpp"
#include "workspace/footprint/toolchain.hpp"
#include "workspace/recipe.hpp"
#include "workspace/trace/builds.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workspace {
namespace {

// Change this when an entry of an earlier release must no longer be reused.
constexpr std::string_view cache_format = "7";

// A version that is not locked is the newest on the day that it is installed.
bool may_have_older_dependencies(const Footprint& mine, const Footprint& theirs) {
  return !mine.dependencies.empty() && !theirs.dependencies.empty() &&
         mine.dependencies != theirs.dependencies && mine.installed_by != theirs.installed_by &&
         mine.installed_by != this_run();
}

}  // namespace

Lease::Lease(const Cache& cache, const Project& project, const Sides<Contents>& contents,
             os::Host& host, Progress& progress)
    : cache_(cache), project_(project), shop_{project, host, progress} {
  // Builds bake their own path into programs, so an entry is good only where it was made.
  std::string recipe =
      fmt::format("{}\n{}\n{}", cache_format, cache.builds().string(), project.build.variant);
  for (const auto& [part, hash] :
       build_recipe(project.build, project.checkout / project.folder, project.environment)) {
    progress.detail(fmt::format("build key, {}: {:.12}", part, hash));
    recipe += hash;
  }
  if (project.has_base) shop_.differing = differences(contents.base.files, contents.head.files);

  Sides<std::string> keys;
  Sides<Links> links;
  for (const Side side : both_sides) {
    for (const auto& [path, file] : contents[side].files) {
      if (is_manifest(path) && !is_vendored(path)) manifests_.insert(path);
    }
    links[side] = links_to_steer(contents[side].files, shop_.differing, project.checkout);
    std::string tree =
        git::digest(contents[side].files) + git::filter_settings(contents[side].stores);
    for (const auto& [path, link] : links[side])
      tree += fmt::format("{} {} {}\n", path, link.target.string(),
                          link.is_shared ? project.checkout.string() : "");
    keys[side] = git::hash_text(recipe + tree);
  }
  acquire_entries(keys, recipe);

  if (!project.build.command.empty()) {
    Environment environment = project.build.env;
    environment.insert(project.environment.begin(), project.environment.end());
    shop_.toolchain = survey_toolchain(environment);
  }
  for (const Side side : {Side::head, Side::base}) {
    if (side == Side::head || project.has_base)
      builders_.emplace_back(shop_, side, entries_.at(entry_of_[side]), contents[side], keys[side],
                             links[side]);
  }
  build_both();
}

// A cached build may have been dated for another pair of commits. It serves as long as one side is
// dated for this pair, and shows what has to be generated again.
void Lease::build_both() {
  const bool has_command = !project_.build.command.empty();
  const auto is_dated = [](const Builder& each) {
    return !each.is_built() || each.was_dated_for_this_pair();
  };
  for (Builder& each : builders_) {
    // With no build, the benchmark itself may run make.
    if (!is_dated(each) && (!has_command || !each.footprint()->failed_generation.empty() ||
                            std::ranges::none_of(builders_, is_dated)))
      each.discard("other files differ between the sides this time", false);
  }
  Sides<bool> is_cached{};
  // Export both before the first build, while the working tree is still as it was read.
  for (const Side side : sides_of(project_.has_base)) {
    is_cached[side] = builder(side).is_built();
    if (!is_cached[side]) {
      builder(side).prepare(generated_for(side));
    } else if (has_command) {
      shop_.progress.step(name_of(side) + ": using the cached build");
    }
  }
  for (Builder& each : builders_) {
    const Builder& lender = &each == &builders_.front() ? builders_.back() : builders_.front();
    if (!each.is_built() && !builder(Side::head).tree().fault) each.build(&lender);
  }
  if (!project_.has_base || (project_.resumes && is_cached.base && is_cached.head)) return;
  for (const Side side : {Side::head, Side::base}) catch_up(side);
}

Paths Lease::generated_for(Side side) {
  const Footprint* const theirs = project_.has_base ? builder(other(side)).footprint() : nullptr;
  Paths generated = theirs != nullptr ? theirs->rewritten : Paths();
  std::erase_if(generated, [&](const std::string& path) { return shop_.differing.contains(path); });
  return generated;
}

// Builds a side again if the other's build shows it to be behind.
void Lease::catch_up(Side side) {
  Builder& own = builder(side);
  const Footprint* const mine = own.footprint();
  const Footprint* const theirs = builder(other(side)).footprint();
  if (mine == nullptr || theirs == nullptr) return;

  Paths generated = generated_for(side);
  const auto stale = std::ranges::find_if(generated, [&](const std::string& path) {
    return !mine->rewritten.contains(path) && !mine->older.contains(path);
  });
  generated.insert(mine->rewritten.begin(), mine->rewritten.end());
  if (mine->toolchain != shop_.toolchain && theirs->toolchain == shop_.toolchain &&
      used_more_of_the_system(*theirs, *mine)) {
    own.discard("the other side's build uses more of what is installed now", true);
  } else if (may_have_older_dependencies(*mine, *theirs)) {
    own.discard("the other side installed its dependencies at another time, and got others", true);
  } else if (!theirs->failed_generation.empty() && !own.was_dated_for_this_pair()) {
    own.discard("other files differ between the sides this time", false);
  } else if (stale != generated.end() && mine->failed_generation.empty()) {
    own.discard(fmt::format("the other side's build generated {} again", quote(*stale)),
                !mine->rewritten.empty());
  } else {
    return;
  }
  own.prepare(generated);
  own.build();
}

// A clean build's folder is named for all that goes into it. Incremental builds share two folders,
// and a side takes the one that holds its build already, if either does. A base with an overlay has
// a third, so that trying one costs base's own build nothing.
void Lease::acquire_entries(const Sides<std::string>& keys, const std::string& recipe) {
  const auto folder = [&](const char* use, int copy) {
    return Cache::entry_name(git::hash_text(use + recipe + project_.checkout.string()), copy);
  };
  Sides<std::string> names{
      Cache::entry_name(keys.base, 0),
      Cache::entry_name(keys.head, project_.has_base && keys.base == keys.head ? 1 : 0)};
  if (project_.build.incremental) names = {folder("incremental", 0), folder("incremental", 1)};
  std::set<std::string> wanted{names.head};
  if (project_.has_base || project_.build.incremental) wanted.insert(names.base);
  const bool takes_the_third = project_.build.incremental && project_.base_is_overlaid;
  if (takes_the_third) wanted.insert(folder("overlaid", 0));
  for (const std::string& name : wanted)
    entries_.emplace(name, cache_.acquire(name, shop_.progress));

  const auto holds = [&](const std::string& name, Side side) {
    return Stamp::key_in(entries_.at(name).stamp()) == keys[side];
  };
  if (project_.build.incremental && !holds(names.head, Side::head) &&
      (holds(names.base, Side::head) || holds(names.head, Side::base)))
    std::swap(names.base, names.head);
  if (takes_the_third) names.base = folder("overlaid", 0);
  entry_of_ = names;
}

Workspace Lease::workspace() const {
  Workspace built{project_.has_base, {}, project_.build, project_.environment, cache_.builds()};
  Sides<const Footprint*> footprints{};
  for (const Builder& each : builders_) {
    const Side side = &each == &builders_.front() ? Side::head : Side::base;
    built.trees[side] = each.tree();
    footprints[side] = each.footprint();
    if (const auto period = each.unwatched_period()) built.unwatched_builds.push_back(*period);
  }
  built.is_a_trial = project_.is_a_trial;
  built.base_may_fail = project_.base_may_fail;
  built.base_may_hang = project_.base_may_hang;
  built.differing = shop_.differing;
  built.manifests = manifests_;
  review_builds(footprints, built);
  return built;
}

void Lease::finish() const {
  for (const auto& [name, entry] : entries_) entry.finish_use();
  cache_.trim();
}

}  // namespace perfgate::workspace
