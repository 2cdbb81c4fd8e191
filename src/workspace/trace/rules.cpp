// The rules that a trace is held to. docs/right-program.md gives them in words.

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "util/regex.hpp"
#include "workspace/trace/trace.hpp"
#include "workspace/tree/file_roles.hpp"

namespace perfgate::workspace {
namespace {

using os::Use;

enum class Evidence {
  hint,         // A warning.
  resemblance,  // A warning, unless the trace also shows that no changed code was used.
  exact,        // An error.
};

struct Sign {
  Evidence evidence;
  std::string why;  // Follows the file's name.
  const char* fix;
  fs::path own;  // As in Finding.
};

constexpr const char* by_relative_path =
    "build the program under [build], and name it by a relative path, such as ./build/app";

// Each rule looks at one file that the trace used outside its side's folder.
class Inspection {
 public:
  Inspection(const Trace& trace, const Workspace& workspace, const ChangedFiles& changed)
      : trace_(trace),
        workspace_(workspace),
        site_(workspace.tree(trace.side).site),
        changed_(changed) {}

  [[nodiscard]] bool uses_a_change(bool in_code) const {
    return std::ranges::any_of(trace_.own, [&](const auto& each) {
      return (!in_code || is_code(each.first, each.second)) && changed_.contains(each.first);
    });
  }

  [[nodiscard]] std::optional<Sign> of_another_commit(const fs::path& file, Use /*use*/) const {
    const fs::path& cache = workspace_.cache_folder;
    const auto in_cache = path_within(file, cache);
    const auto inside = in_cache
                            ? path_within(file, cache / *in_cache->begin() / site_.tree.filename())
                            : std::nullopt;
    if (trace_.is_a_build()
            ? !in_cache || !(is_compiled(file) || (inside && is_another_version(file, *inside)))
            : !inside)
      return {};
    return Sign{Evidence::exact, ", which belongs to another commit",
                "a shared place remembers the tree that was built first; have the build write and "
                "install inside its own tree",
                inside.value_or("")};
  }

  // The first build may only have downloaded it, unless the second then left a source alone.
  [[nodiscard]] std::optional<Sign> of_the_other_build(const fs::path& file, Use /*use*/) const {
    if (trace_.other_build == nullptr || !trace_.other_build->written.contains(file) ||
        !(holds_code(file) || is_compiled_source(file)) || is_a_dependency(file))
      return {};
    const auto skipped = trace_.skipped_source(workspace_);
    if (!skipped) return {};
    return Sign{Evidence::exact,
                fmt::format(", which the build of {} wrote, and never opened its own {}",
                            name_of(other(trace_.side)), quote(*skipped)),
                keep_it_inside};
  }

  [[nodiscard]] std::optional<Sign> of_a_shared_object(const fs::path& file, Use /*use*/) const {
    if (file.extension() != ".o" ||
        std::ranges::none_of(changed_.sources_of(file),
                             [&](const auto& each) { return is_skipped(each); }))
      return {};
    return Sign{Evidence::exact, ", which lies outside its tree, in place of its own source",
                keep_it_inside};
  }

  [[nodiscard]] std::optional<Sign> of_a_shared_output(const fs::path& file, Use use) const {
    // These only point at a package or describe it, and the imports that follow show whose it is.
    static const ByteRegex pointer(R"(\.pth$|/__editable__[^/]*$|\.(?:dist|egg)-info/)");
    if (RE2::PartialMatch(file.string(), pointer)) return {};
    const auto saw_it = [&](const Period& period) { return period.saw_change_to(file); };
    if (workspace_.shared_outputs.contains(file) ||
        (std::ranges::any_of(workspace_.unwatched_builds, saw_it) && may_be_the_program(file) &&
         !belongs_to_the_system(file)))
      return Sign{Evidence::exact,
                  ", which was written during a build and lies outside the trees: both sides get "
                  "the copy built last",
                  keep_it_inside};
    if (!is_code(file, use) || !saw_it(trace_.setups.both)) return {};
    // What only the first `setup` installed is most likely a dependency.
    return Sign{saw_it(trace_.setups.last) ? Evidence::exact : Evidence::hint,
                ", which 'setup' wrote outside the trees: both sides get the copy written last",
                "have it write inside its tree, or to $TMPDIR"};
  }

  // A benchmark may mean to share data. Whatever a build reads may end up in the program.
  [[nodiscard]] std::optional<Sign> of_the_checkout(const fs::path& file, Use use) const {
    static const ByteRegex local_tool(R"((?:^|/)(?:\.[^/]+|v?env|vendor)/)");
    const auto inside = path_within(file, site_.checkout);
    if (!inside || (trace_.is_a_build() ? !is_another_version(file, *inside)
                                        : !is_code(file, use) || is_used(*inside)))
      return {};
    if (trace_.is_a_build() || fs::exists(site_.tree / *inside))
      return Sign{
          changed_.contains(*inside) ? Evidence::exact : Evidence::hint,
          " from your checkout, not each side's own copy",
          "name it by a relative path; to give both sides head's copy, list it in [build] overlay",
          *inside};
    if (RE2::PartialMatch(inside->string(), local_tool) || is_a_dependency("/" / *inside) ||
        uses_a_change(true))
      return {};
    // Beside code of the tree's own, it may be a tool.
    const bool is_all_that_ran =
        workspace_.has_base && !trace_.runs_own_code && !uses_a_change(false);
    return Sign{is_all_that_ran || !changed_.sources_of(file).empty() ? Evidence::resemblance
                                                                      : Evidence::hint,
                " from your checkout, which is the same for both sides", by_relative_path};
  }

  // A change may lie in a package's data, in its extension's source, or in a module that is new.
  [[nodiscard]] std::optional<Sign> of_an_installed_package(const fs::path& file,
                                                            Use /*use*/) const {
    const fs::path package = file.parent_path();
    if (file.filename() != "__init__.py" || import_root_of(file) != package.parent_path() ||
        is_pythons_own(file))
      return {};
    for (const char* const root : {"src", "", "lib", "python"}) {
      const fs::path own = (site_.folder / root / package.filename() / file.filename())
                               .lexically_relative(site_.tree);
      if (fs::exists(site_.tree / own) && !is_used(own) && file != site_.checkout / own)
        return Sign{Evidence::hint, ", not the tree's own package",
                    "have the build install it inside the tree", own};
    }
    return {};
  }

  [[nodiscard]] std::optional<Sign> of_an_installed_input(const fs::path& file, Use use) const {
    // The checkout's sources have a rule of their own.
    const bool is_an_input = library_kind(file) == Library::archive ||
                             (is_compiled_source(file) && !path_within(file, site_.checkout));
    if (!is_an_input || belongs_to_the_system(file) || is_a_dependency(file) ||
        trace_.build->written.contains(file))
      return {};
    for (const fs::path& own : changed_.originals_of(file, use)) {
      if (is_skipped(own)) return in_place_of(own, Evidence::exact);
    }
    return {};
  }

  [[nodiscard]] std::optional<Sign> of_an_installed_copy(const fs::path& file, Use use) const {
    const auto in_checkout = path_within(file, site_.checkout);
    if ((in_checkout && fs::exists(site_.tree / *in_checkout)) || only_calls_own_package(file, use))
      return {};
    const auto originals = changed_.originals_of(file, use);
    if (originals.empty())
      return use == Use::executed ? of_an_installed_program(file) : std::nullopt;
    // A benchmark may well compare its own copy with an installed one.
    if (std::ranges::any_of(originals, [&](const auto& each) { return is_used(each); })) return {};
    if (!is_code(file, use)) return in_place_of(originals.front(), Evidence::hint);
    // The tools around a benchmark may need what the system has of the same project.
    return in_place_of(originals.front(),
                       belongs_to_the_system(file) ? Evidence::resemblance : Evidence::exact);
  }

 private:
  static constexpr const char* use_the_trees =
      "name the tree's copy by a relative path or put it first on the search path, or have the "
      "build install it inside the tree";

  [[nodiscard]] bool is_used(const fs::path& own) const { return trace_.own.contains(own); }

  [[nodiscard]] bool is_skipped(const fs::path& own) const {
    return !is_used(own) && fs::exists(site_.tree / own);
  }

  static Sign in_place_of(const fs::path& own, Evidence evidence) {
    return {evidence,
            fmt::format(", not the tree's own {}, which differs between the sides", quote(own)),
            use_the_trees, own};
  }

  [[nodiscard]] bool is_another_version(const fs::path& file, const fs::path& of) const {
    return changed_.contains(of) && !same_bytes(file, site_.tree / of);
  }

  // An installer writes such a script only to call a function of a Python package.
  [[nodiscard]] bool only_calls_own_package(const fs::path& file, Use use) const {
    static const ByteRegex console_script(
        R"((?s)^#!.{0,800}?\nfrom (\w+)\S* import .*sys\.exit\()");
    std::string package;
    return use == Use::executed && RE2::PartialMatch(text_of(file), console_script, &package) &&
           std::ranges::any_of(trace_.own, [&](const auto& each) {
             return each.first.extension() == ".py" &&
                    (each.first.stem() == package ||
                     each.first.parent_path().filename() == package);
           });
  }

  // For one that is no version of a changed file.
  [[nodiscard]] std::optional<Sign> of_an_installed_program(const fs::path& file) const {
    const auto& programs = workspace_.tree(trace_.side).programs;
    if (const auto namesake = programs.find(file.filename()); namesake != programs.end()) {
      if (is_used(namesake->second)) return {};
      return Sign{Evidence::hint, ", not the tree's own " + quote(namesake->second), use_the_trees};
    }
    const bool is_installed = !belongs_to_the_system(file);
    if (!changed_.sources_of(file).empty() && !uses_a_change(true))
      return Sign{is_installed ? Evidence::resemblance : Evidence::hint,
                  " on both sides, though the change seems to touch its source", by_relative_path};
    if (!is_installed || trace_.own.empty() || trace_.runs_own_code || !workspace_.has_base ||
        path_within(file, site_.checkout) || uses_a_change(false))
      return {};
    return Sign{Evidence::hint, " on both sides, and no code from its own tree", by_relative_path};
  }

  const Trace& trace_;
  const Workspace& workspace_;
  const Site& site_;
  const ChangedFiles& changed_;
};

struct TraceRule {
  std::optional<Sign> (Inspection::*sign)(const fs::path& file, Use use) const;
  WarningKind kind;
  bool is_for_builds;
  bool is_for_launches;
  bool says_it_all = false;  // A file that breaks it is held to no further rule, as in any build.
};

constexpr std::array<TraceRule, 8> trace_rules{{
    {&Inspection::of_another_commit, WarningKind::shared_build_output, true, true, true},
    {&Inspection::of_the_other_build, WarningKind::shared_build_output, true, false},
    {&Inspection::of_a_shared_object, WarningKind::shared_build_output, true, false},
    {&Inspection::of_a_shared_output, WarningKind::shared_build_output, false, true},
    {&Inspection::of_the_checkout, WarningKind::checkout, true, true},
    {&Inspection::of_an_installed_package, WarningKind::installed_program, false, true},
    {&Inspection::of_an_installed_input, WarningKind::installed_program, true, false},
    {&Inspection::of_an_installed_copy, WarningKind::installed_program, false, true},
}};

}  // namespace

std::vector<Finding> findings_in(const Trace& trace, const Workspace& workspace,
                                 const ChangedFiles& changed) {
  const Inspection inspection(trace, workspace, changed);
  std::vector<Finding> found;
  for (const auto& [file, use] : trace.outside) {
    for (const TraceRule& rule : trace_rules) {
      if (!(trace.is_a_build() ? rule.is_for_builds : rule.is_for_launches)) continue;
      const std::optional<Sign> sign = (inspection.*rule.sign)(file, use);
      if (!sign) continue;
      const bool is_firm =
          sign->evidence == Evidence::exact ||
          (sign->evidence == Evidence::resemblance && !inspection.uses_a_change(true));
      const std::string cause = fmt::format("{} uses {}{}", trace.subject, quote(file), sign->why);
      found.push_back({{rule.kind, is_firm, {cause, sign->fix}}, file, sign->own});
      if (rule.says_it_all || trace.is_a_build()) break;
    }
  }
  if (!trace.is_a_build() && trace.own.empty() && !trace.runs_own_code) {
    found.push_back(
        {{WarningKind::installed_program,
          false,
          {trace.subject +
               " uses nothing from its own tree, so both sides may be running the same program",
           by_relative_path}}});
  }
  return found;
}

}  // namespace perfgate::workspace
