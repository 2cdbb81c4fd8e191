#include "workspace/tree/builder.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/stat.h>

#include <algorithm>
#include <random>

#include "git/export/export.hpp"
#include "os/open_watch.hpp"
#include "util/regex.hpp"
#include "util/stopwatch.hpp"
#include "util/text.hpp"
#include "workspace/footprint/toolchain.hpp"
#include "workspace/footprint/variables.hpp"
#include "workspace/linking/link.hpp"
#include "workspace/tree/incremental.hpp"
#include "workspace/tree/sharing.hpp"
#include "workspace/venv_tool.hpp"

namespace perfgate::workspace {
namespace {

void remove_files_no_longer_in(const git::Snapshot& files, const Stamp& stamp,
                               const fs::path& tree) {
  for (const auto& [path, item] : stamp.items) {
    if (!item.is_exported() || files.contains(path)) continue;
    remove_tree(tree / path);
    std::error_code not_empty;
    for (fs::path above = fs::path(path).parent_path();
         !above.empty() && fs::remove(tree / above, not_empty);) {
      above = above.parent_path();
    }
  }
}

std::string hash_of(const Paths& paths) {
  return git::hash_text(fmt::format("{}", fmt::join(paths, "\n")));
}

// A hash that stands for the dependencies which a build has put in its tree, and is equal in two
// trees that got the same. Empty if there are none.
std::string hash_of_dependencies(const Stamp& built, const Site& site) {
  static const ByteRegex record(
      R"((.*/)?(node_modules/.*/package\.json|[^/]*\.dist-info/METADATA|pyvenv\.cfg|perfgate-outer\.pth|)"
      R"((Cargo|yarn|uv|poetry|pdm|Gemfile|conan)\.lock|package-lock\.json|pnpm-lock\.yaml|go\.sum|)"
      R"((_deps/[^/]*-src|subprojects)/.*))");
  std::string hashes;
  for (const auto& [path, item] : built.items) {
    if (item.is_exported() || !RE2::FullMatch(path, record)) continue;
    const fs::path file = site.tree / path;
    // Python records a package that it has installed from a folder, such as the project itself.
    if (contains(text_of(file.parent_path() / "direct_url.json"), "dir_info")) continue;
    hashes += git::hash_text(path + replace_all(text_of(file), site.entry.native(), ""));
  }
  return hashes.empty() ? "" : git::hash_text(hashes);
}

// The exported files of `after` that were written, or were not, since `before`.
Paths exported_files(const Stamp& before, const Stamp& after, bool written) {
  Paths paths;
  for (const auto& [path, item] : after.items) {
    const auto old = before.items.find(path);
    const bool is_same = old != before.items.end() && old->second.modified == item.modified &&
                         old->second.size == item.size;
    if (item.is_exported() && !S_ISLNK(item.mode) && is_same != written) paths.insert(path);
  }
  return paths;
}

// Whether make gave up on a target that is a committed file.
bool failed_to_generate(const BuildResult& result, const git::Snapshot& files) {
  static const RE2 complaint(R"(\*\*\* \[(?:[^\]\n]*: )?(?:\.\.?/)*([^\]\n]+)\])");
  if (!result.fault && result.footprint.failures.empty()) return false;
  for (const std::string& target : captures(result.finished.tail, complaint)) {
    const auto is_it = [&](const auto& file) {
      return ("/" + file.first).ends_with("/" + target) || target.ends_with("/tree/" + file.first);
    };
    if (std::ranges::any_of(files, is_it)) return true;
  }
  return false;
}

}  // namespace

const std::string& this_run() {
  static const std::string id = fmt::format("{:x}", std::random_device()());
  return id;
}

Builder::Builder(Workshop& shop, Side side, const Entry& entry, const Contents& contents,
                 std::string key, Links links)
    : shop_(shop),
      side_(side),
      entry_(entry),
      contents_(contents),
      key_(std::move(key)),
      links_(std::move(links)),
      stamp_(Stamp::load(entry.stamp())) {
  const Project& project = shop.project;
  const fs::path tree = entry.tree();
  tree_.site = {project.checkout, entry.root(), tree,
                project.folder.empty() ? tree : tree / project.folder, entry.tmp()};
  shop.progress.detail(fmt::format("{} is in {}", name_of(side), tree.string()));
  if (!stamp_) return;
  if (stamp_->footprint.was_hindered) shop.watch = Watch::nothing;

  if (!project.resumes || stamp_->key != key_) {
    const auto file = stamp_->restore(tree);
    if (const auto changed = file ? quote(*file) : outside_change()) {
      discard(*changed + " has changed since", true);
      return;
    }
  }
  if (stamp_->key != key_) return;
  metadata_ = git::write_metadata(contents.stores, contents.files, tree);
  if (stamp_->git_digest.empty() || stamp_->git_digest == metadata_.digest) {
    adopt(*stamp_);
  } else {
    discard("it asked git, and the commit or the tags differ", false);
  }
}

std::optional<std::string> Builder::outside_change() const {
  const Project& project = shop_.project;
  if (project.build.command.empty()) return std::nullopt;
  const Footprint& last = stamp_->footprint;
  auto changed = changed_variable(last, project.environment);
  if (!changed) changed = last.changed_input();
  if (changed) return quote(*changed);
  if (!last.is_complete && last.toolchain != shop_.toolchain) return "what is installed";
  changed = changed_tool(last, shop_.toolchain, project.build, entry_.tree());
  return changed ? std::optional(quote(*changed)) : std::nullopt;
}

const Footprint* Builder::footprint() const {
  return is_built_ && stamp_ ? &stamp_->footprint : nullptr;
}

std::optional<Period> Builder::unwatched_period() const {
  return is_built_ && stamp_ && !stamp_->footprint.is_complete ? std::optional(stamp_->built)
                                                               : std::nullopt;
}

bool Builder::was_dated_for_this_pair() const {
  return shop_.differing.empty() || (stamp_ && stamp_->footprint.dates == hash_of(shop_.differing));
}

void Builder::discard(const std::string& reason, bool starts_clean) {
  if (!shop_.project.build.command.empty())
    shop_.progress.step(
        fmt::format("{}: not using the cached build, as {}", name_of(side_), reason));
  is_built_ = false;
  if (starts_clean) stamp_.reset();
}

void Builder::prepare(const Paths& generated) {
  const Project& project = shop_.project;
  dates_ = {shop_.differing, generated};
  // With nothing built, a tree that has the right files needs only new dates.
  if (project.build.command.empty() && stamp_ && stamp_->key == key_) {
    fs::remove(entry_.stamp());
    stamp_.reset();
    date_files(contents_.files, entry_.tree(), dates_, std::nullopt);
    metadata_ = git::write_metadata(contents_.stores, contents_.files, entry_.tree());
    return;
  }
  // What a build has made of a file in the checkout would outlive the mistake.
  const auto is_from_the_checkout = [&](const auto& file) {
    const auto inside = path_within(file.first, project.checkout);
    return inside && shop_.differing.contains(*inside);
  };
  if (!project.build.incremental ||
      (stamp_ && std::ranges::any_of(stamp_->footprint.read, is_from_the_checkout)))
    stamp_.reset();
  if (const auto reason = stamp_ ? change_beyond_sources(*stamp_, contents_.files) : std::nullopt) {
    if (!project.build.command.empty())
      shop_.progress.step(fmt::format("{}: building from clean, as {}", name_of(side_), *reason));
    stamp_.reset();
  }
  export_tree();
}

void Builder::export_tree() {
  const git::Snapshot& files = contents_.files;
  const fs::path tree = entry_.tree();
  shop_.progress.status(name_of(side_) + ": exporting", std::nullopt);
  const Stopwatch watch;
  fs::remove(entry_.stamp());
  if (stamp_) {
    remove_files_no_longer_in(files, *stamp_, tree);
  } else {
    remove_tree(tree);
    remove_tree(links_folder(entry_.root()));
  }
  git::export_files(files, tree, shop_.progress);
  steer_links(links_, files, shop_.project.checkout, tree);

  std::optional<Paths> kept;
  if (stamp_) {
    kept = exported_files(*stamp_, Stamp::of(tree, files), false);
    // What was built from a file's former content must not look up to date.
    std::erase_if(dates_.older, [&](const std::string& path) { return !kept->contains(path); });
  }
  date_files(files, tree, dates_, kept);
  metadata_ = git::write_metadata(contents_.stores, files, tree);
  fs::create_directories(tree_.site.folder);
  if (!shop_.project.build.command.empty()) exported_ = Stamp::of(tree, files);
  shop_.progress.detail(fmt::format("{}: exported {} in {:.3f} s", name_of(side_),
                                    count_of(files.size(), "file"), watch.seconds()));
}

BuildResult Builder::attempt() {
  const Project& project = shop_.project;
  if (project.build.command.empty()) return {};
  Environment inherited = project.environment;
  inherited.merge(ccache_settings(contents_.files, entry_.tree()));
  Isolation isolation(tree_.site, {entry_.tree()}, std::move(inherited), project.build.env);
  offer_venv_tool(project.build.command, entry_.tmp(), isolation);
  const os::OpenWatch watch(metadata_.heads);
  BuildResult result =
      run_build(project.build, {side_, entry_.log(), shop_.last_build_seconds, shop_.watch},
                isolation, shop_.host, shop_.progress);
  asked_git_ = watch.may_have_been_opened();
  shop_.last_build_seconds = result.seconds;
  for (const auto& note : isolation.notes()) add_once(shop_.notes, "In the build, " + note);
  return result;
}

std::optional<std::string> Builder::reason_to_try_again(const BuildResult& result) {
  const auto& use = result.finished.file_use;
  if (result.gentler) {
    shop_.watch = *result.gentler;
    was_hindered_ = use && use->was_hindered;
    return "watching it may have got in its way";
  }
  if (!(dates_.newer.empty() && dates_.older.empty()) &&
      failed_to_generate(result, contents_.files)) {
    dates_ = {};
    failed_generation_ = result.last_lines();
    return "make could not generate a committed file again";
  }
  if (!stamp_ || result.finished.timed_out) return std::nullopt;
  if (result.fault) return "what an earlier build left may have made it fail";
  const auto is_new = [&](const auto& failure) {
    return !stamp_->footprint.failures.contains(failure.first);
  };
  if (std::ranges::any_of(result.footprint.failures, is_new))
    return "a step failed, and may have left an earlier build's program in place";
  return use ? edit_not_followed(*stamp_, contents_.files, *use, entry_.tree()) : std::nullopt;
}

Footprint Builder::footprint_of(const BuildResult& result, const Stamp& built) const {
  const Project& project = shop_.project;
  Footprint made = result.footprint;
  made.dates = hash_of(shop_.differing);
  if (project.build.command.empty()) return made;

  made.was_hindered = was_hindered_;
  made.older = dates_.older;
  made.failed_generation = failed_generation_;
  made.rewritten = exported_files(exported_, built, true);
  made.toolchain = shop_.toolchain;
  made.take(result.finished.file_use, contents_.files, tree_.site, project.environment);
  note_variables(made, project.build, entry_.tree(), project.environment);
  made.read.insert(borrowed_inputs_.begin(), borrowed_inputs_.end());
  made.dependencies = hash_of_dependencies(built, tree_.site);
  made.installed_by = this_run();
  if (!stamp_) return made;

  // The tree still holds what earlier builds made.
  Footprint last = stamp_->footprint;
  made.is_complete = made.is_complete && last.is_complete;
  std::erase_if(last.read, [&](const auto& file) { return made.written.contains(file.first); });
  made.read.merge(last.read);
  made.variables.merge(last.variables);
  for (auto& [path, readers] : last.sources) made.sources[path].merge(readers);
  if (made.dependencies == last.dependencies) made.installed_by = last.installed_by;
  return made;
}

void Builder::borrow_from(const Builder& lender) {
  const Footprint* const theirs = lender.footprint();
  if (stamp_ || theirs == nullptr) return;
  const std::size_t crates = copy_cargo_dependencies(contents_.files, shop_.differing,
                                                     lender.entry_.tree(), entry_.tree());
  if (crates == 0) return;
  borrowed_inputs_ = theirs->read;
  shop_.progress.step(fmt::format("{}: taking {} from the other side's build", name_of(side_),
                                  count_of(crates, "compiled crate")));
}

void Builder::build(const Builder* lender) {
  if (lender != nullptr) borrow_from(*lender);
  BuildResult result = attempt();
  while (const auto reason = reason_to_try_again(result)) {
    shop_.progress.step(
        fmt::format("{}: building again from clean, as {}", name_of(side_), *reason));
    stamp_.reset();
    export_tree();
    result = attempt();
  }
  tree_.fault = result.fault;
  // It gets no stamp, as it may have left half a file that looks up to date.
  if (result.fault) return;
  steer_links(links_, contents_.files, shop_.project.checkout, entry_.tree());
  Stamp stamp = Stamp::of(entry_.tree(), contents_.files);
  stamp.key = key_;
  stamp.built = result.period;
  if (asked_git_) stamp.git_digest = metadata_.digest;
  stamp.footprint = footprint_of(result, stamp);
  stamp.save(entry_.stamp());
  adopt(std::move(stamp));
}

void Builder::adopt(Stamp stamp) {
  tree_.key = stamp.key;
  tree_.programs.clear();
  for (const auto& [path, item] : stamp.items) {
    if (S_ISREG(item.mode) && (item.mode & S_IXUSR) != 0)
      tree_.programs.emplace(fs::path(path).filename(), path);
  }
  is_built_ = true;
  stamp_ = std::move(stamp);
}

}  // namespace perfgate::workspace
