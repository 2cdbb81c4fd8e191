#include "workspace/footprint/doubts.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "util/regex.hpp"
#include "util/text.hpp"

namespace perfgate::workspace {
namespace {

constexpr const char* keep_it_inside =
    "have the build write inside its own tree, by a relative path";

bool is_compiled(const fs::path& file) {
  static const std::set<fs::path> extensions{".o",     ".obj", ".lo", ".rlib",
                                             ".class", ".jar", ".dll"};
  return extensions.contains(file.extension()) || library_kind(file) != Library::none;
}

bool holds_code(const fs::path& file) {
  static const std::set<fs::path> extensions{".py", ".js",  ".mjs", ".cjs", ".rb",
                                             ".pl", ".lua", ".php", ".sh"};
  // An editable install only points at a tree, and benchmarks are steered to their own.
  if (file.filename().string().starts_with("__editable__")) return false;
  return is_compiled(file) || extensions.contains(file.extension()) || is_program(file);
}

bool is_among_dependencies(const std::string& file) {
  static const ByteRegex place(
      R"(/((site|dist)-packages|node_modules|gems|\.(cache|m2|gradle|rustup|cargo|conan2?|nuget)|vcpkg)/)");
  // Beside its packages, a virtualenv has their scripts.
  return RE2::PartialMatch(file, place) ||
         fs::exists(fs::path(file).parent_path() / "../pyvenv.cfg");
}

bool is_a_source(const std::string& file) {
  static const ByteRegex source(R"(\.(c|cc|cpp|cxx|cu|h|hpp|[fF]\d*|[sS]|m|go|rs)$)");
  return RE2::PartialMatch(file, source) && !is_among_dependencies(file);
}

// A file that differs between the sides, and that the other side's build opened but `side`'s did
// not.
std::optional<std::string> skipped_source(const Builds& builds, Side side) {
  const Footprint* const own = builds.footprints[side];
  const Footprint* const theirs = builds.footprints[other(side)];
  if (own == nullptr || theirs == nullptr || !theirs->is_complete) return std::nullopt;
  for (const std::string& path : builds.differing) {
    if (theirs->sources.contains(path) && !own->sources.contains(path) &&
        fs::exists(builds.sites[side].tree / path))
      return path;
  }
  return std::nullopt;
}

// Whether `file` is named for a source that differs, as foo.o and foo.c.o are for foo.c, and the
// build left that source alone.
bool stands_in_for_a_source(const fs::path& file, const Builds& builds, Side side) {
  return file.extension() == ".o" &&
         std::ranges::any_of(builds.differing, [&](const std::string& path) {
           return (file.stem() == fs::path(path).stem() ||
                   file.stem() == fs::path(path).filename()) &&
                  is_a_source(path) && !builds.footprints[side]->sources.contains(path) &&
                  fs::exists(builds.sites[side].tree / path);
         });
}

// The tree's own header or archive that differs between the sides, if `file` is an installed one.
std::optional<fs::path> shadowed_by(const fs::path& file, const Mark& mark, const Builds& builds,
                                    Side side) {
  const bool is_installed = !belongs_to_the_system(file) && !is_among_dependencies(file);
  const auto differs = [&](const fs::path& path) {
    return !Mark::of(builds.sites.base.tree / path)
                .matches(Mark::of(builds.sites.head.tree / path));
  };
  if (builds.differing.empty() || builds.footprints[side]->written.contains(file))
    return std::nullopt;
  if (is_installed && library_kind(file) == Library::archive) {
    std::error_code error;
    for (fs::recursive_directory_iterator item(builds.sites[side].tree, error), end; item != end;
         item.increment(error)) {
      const fs::path path = item->path().lexically_relative(builds.sites[side].tree);
      if (path.filename() == file.filename() && differs(path)) return path;
    }
  }
  // The checkout's sources have a check of their own.
  if (path_within(file, builds.sites[side].checkout)) return std::nullopt;
  for (const fs::path path : builds.differing) {
    if (path.filename() != file.filename() || !is_a_source(file) ||
        builds.footprints[side]->sources.contains(path))
      continue;
    const bool is_a_copy = std::ranges::any_of(both_sides, [&](Side each) {
      return mark.matches(Mark::of(builds.sites[each].tree / path));
    });
    if (is_a_copy ||
        (is_installed && path.parent_path().filename() == file.parent_path().filename()))
      return path;
  }
  return std::nullopt;
}

std::optional<Doubt> doubt_about_input(const std::string& file, const Mark& mark,
                                       const Builds& builds, Side side) {
  const Site& site = builds.sites[side];
  const auto doubt = [&](WarningKind kind, const std::string& why, const char* fix) {
    return Doubt{
        kind,
        true,
        {fmt::format("the build of {} used {}, {}", name_of(side), quote(file), why), fix}};
  };
  const auto is_another_version = [&](const std::optional<fs::path>& path) {
    return path && builds.differing.contains(*path) && !mark.matches(Mark::of(site.tree / *path));
  };
  if (is_another_version(path_within(file, site.checkout))) {
    return doubt(
        WarningKind::checkout, "from your checkout, though that file differs between the sides",
        "name it by a relative path; to give both sides head's copy, list it in [build] overlay");
  }
  const fs::path cache = site.entry.parent_path();
  if (const auto cached = path_within(file, cache);
      cached &&
      (is_compiled(file) ||
       is_another_version(path_within(file, cache / *cached->begin() / site.tree.filename())))) {
    return doubt(WarningKind::shared_build_output, "which belongs to another commit",
                 "a folder that the builds share remembers the tree that was built first; keep it "
                 "inside the tree");
  }
  const Footprint* const theirs = builds.footprints[other(side)];
  if (theirs != nullptr && theirs->written.contains(file) &&
      (may_be_the_program(file) || is_a_source(file))) {
    if (const auto skipped = skipped_source(builds, side)) {
      return doubt(WarningKind::shared_build_output,
                   fmt::format("which the build of {} wrote, and never opened its own {}",
                               name_of(other(side)), quote(*skipped)),
                   keep_it_inside);
    }
  }
  if (stands_in_for_a_source(file, builds, side)) {
    return doubt(WarningKind::shared_build_output,
                 "which lies outside its tree, in place of its own source", keep_it_inside);
  }
  if (const auto own = shadowed_by(file, mark, builds, side)) {
    return doubt(
        WarningKind::installed_program,
        "in place of its own " + quote(own->string()) + ", which differs between the sides",
        "put the tree's own folder first on the search path, or remove the installed copy");
  }
  return std::nullopt;
}

std::optional<Doubt> doubt_about_outputs(const Footprint& base, const Footprint& head) {
  for (const auto& [file, mark] : head.written) {
    const fs::path folder = fs::path(file).parent_path();
    // A benchmark that imports an installed module is steered to its side's own.
    if (file.ends_with(".py") && is_among_dependencies(file)) continue;
    const auto twin = base.written.find(file);
    if (twin == base.written.end() || twin->second.matches(mark) || !holds_code(file) ||
        folder == "/tmp" || folder == "/var/tmp")
      continue;
    return Doubt{
        WarningKind::shared_build_output,
        true,
        {fmt::format("both builds wrote {}, each its own version, so only the last is there",
                     quote(file)),
         keep_it_inside}};
  }
  return std::nullopt;
}

void add_doubts_about_steps(const Builds& builds, Side side, std::vector<Doubt>& doubts) {
  const Footprint& own = *builds.footprints[side];
  const Footprint* const theirs = builds.footprints[other(side)];
  const std::string log = "\n  whole log: " + (builds.sites[side].entry / "build.log").string();
  const auto add = [&](bool is_in_both, const Problem& problem) {
    if (is_in_both && side == Side::base) return;
    const std::string where = is_in_both ? "both builds" : "the build of " + name_of(side);
    doubts.push_back({WarningKind::build_step_failed,
                      side == Side::head && theirs != nullptr && !is_in_both,
                      problem.after("in " + where + ", ")});
  };
  if (own.missing_program) {
    const std::string name =
        own.missing_program->empty() ? "a program" : quote(*own.missing_program);
    // Base may lack a script that the change adds.
    doubts.push_back(
        {WarningKind::missing_program,
         side == Side::head,
         {fmt::format("the build of {} could not find or use {}, and went on without it",
                      name_of(side), name),
          "provide it, or end that step with '|| true' if the build can do without", log}});
  }
  for (const auto& [step, how] : own.failures) {
    if (own.guarded_failures.contains(step)) continue;
    add(theirs != nullptr && theirs->failures.contains(step),
        {how + ", and the build went on",
         "repair that step, or end it with '|| true' if it may fail", log});
  }
  if (!own.failed_generation.empty()) {
    add(theirs != nullptr && !theirs->failed_generation.empty(),
        {"make could not generate a committed file again, so the file was used as it is",
         "install or repair its generator, as the file may be out of date", own.failed_generation});
  }
}

// The files of a tree, to tell whether one outside it was installed from there.
class Originals {
 public:
  explicit Originals(const fs::path& tree) {
    std::error_code error;
    for (fs::recursive_directory_iterator item(tree, error), end; !error && item != end;
         item.increment(error)) {
      std::error_code odd;
      if (item->is_regular_file(odd)) by_size_.emplace(item->file_size(odd), item->path());
    }
  }

  [[nodiscard]] bool include(const fs::path& file, const Mark& mark) const {
    std::error_code missing;
    const std::uintmax_t size = fs::file_size(file, missing);
    const auto [first, last] = by_size_.equal_range(size);
    return size > 0 && std::any_of(first, last, [&](const auto& each) {
             return mark.hash.empty() ? each.second.filename() == file.filename()
                                      : mark.matches(Mark::of(each.second));
           });
  }

 private:
  std::multimap<std::uintmax_t, fs::path> by_size_;
};

}  // namespace

bool may_be_the_program(const fs::path& file) {
  return holds_code(file) && !is_among_dependencies(file);
}

std::vector<Doubt> doubts_about(const Builds& builds) {
  std::vector<Doubt> doubts;
  for (const Side side : {Side::head, Side::base}) {
    if (builds.footprints[side] == nullptr) continue;
    add_doubts_about_steps(builds, side, doubts);
    std::set<WarningKind> kinds;  // One of each is enough to act on.
    for (const auto& [file, mark] : builds.footprints[side]->read) {
      const auto doubt = doubt_about_input(file, mark, builds, side);
      if (doubt && kinds.insert(doubt->kind).second) doubts.push_back(*doubt);
    }
  }
  const auto [base, head] = builds.footprints;
  if (base == nullptr || head == nullptr) return doubts;
  if (const auto doubt = doubt_about_outputs(*base, *head)) doubts.push_back(*doubt);
  return doubts;
}

Paths shared_outputs_of(const Builds& builds) {
  Paths outputs;
  for (const Side side : both_sides) {
    const Footprint* const own = builds.footprints[side];
    const Footprint* const theirs = builds.footprints[other(side)];
    if (own == nullptr || own->written.empty()) continue;
    const Originals originals(builds.sites[side].tree);
    const bool other_skipped = skipped_source(builds, other(side)).has_value();
    for (const auto& [file, mark] : own->written) {
      if (file.ends_with(".pyc")) continue;
      const bool is_its_own =
          theirs == nullptr || theirs->written.contains(file)
              ? !mark.still_fits(file)
              : originals.include(file, mark) ||
                    (!is_among_dependencies(file) && (other_skipped || holds_code(file)));
      if (is_its_own) outputs.insert(file);
    }
  }
  return outputs;
}

}  // namespace perfgate::workspace
