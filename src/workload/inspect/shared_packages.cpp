#include "workload/inspect/shared_packages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "util/lists.hpp"
#include "util/regex.hpp"
#include "workspace/tree/file_roles.hpp"
#include "workspace/venv_tool.hpp"

namespace perfgate::workload {
namespace {

using Package = SharedPackages::Package;

std::set<std::string> all_matches(const std::string& text, const RE2& pattern) {
  const std::vector<std::string> all = captures(text, pattern);
  return {all.begin(), all.end()};
}

std::string python_name(const std::string& name) {
  return replace_all(replace_all(lower_case(name), "_", "-"), ".", "-");
}

std::map<std::string, Package> python_packages_in(const fs::path& folder) {
  static const ByteRegex record(R"(([^-]+)-([^-]+)(?:-.*)?\.(?:dist|egg)-info)");
  static const ByteRegex module(R"((?m)^(\w+))");
  static const ByteRegex need(
      R"((?m)^Requires-Dist: *([\w.-]+)[^;\n]*(?:; *(?:python|sys|platform|os|impl).*)?$)");
  std::map<std::string, Package> packages;
  for (const fs::path& item : visible_items(folder)) {
    std::string name;
    std::string version;
    if (!RE2::FullMatch(item.filename().string(), record, &name, &version)) continue;
    Package& package = packages[python_name(name)];
    package.name = python_name(name);
    package.folder = folder;
    package.is_local = contains(text_of(item / "direct_url.json"), "dir_info");
    package.versions.insert(version);
    package.modules.merge(all_matches(
        name + "\n" + text_of(item / "top_level.txt") + "\n" + text_of(item / "RECORD"), module));
    for (const std::string& each : all_matches(text_of(item / "METADATA"), need))
      package.needs.insert(python_name(each));
    package.is_a_harness = package.name == "pytest" || package.name == "setuptools" ||
                           contains(text_of(item / "entry_points.txt"), "[pytest11]");
  }
  return packages;
}

Package node_package_in(const fs::path& folder, const std::string& name) {
  static const ByteRegex version(R"re("version"\s*:\s*"([^"]+)")re");
  static const ByteRegex needs(R"re("(?:d|optionalD)ependencies"\s*:\s*\{([^}]*))re");
  static const ByteRegex key(R"re("([^"]+)"\s*:)re");
  const std::string about = text_of(folder / name / "package.json");
  Package package{name, folder, all_matches(about, version), {name}, {}, name == "vitest"};
  for (const std::string& table : all_matches(about, needs))
    package.needs.merge(all_matches(table, key));
  return package;
}

// The names of those that `is_a_root`, and of all that they need.
template <class Packages, class IsARoot>
std::set<std::string> closure_of(const Packages& packages, IsARoot is_a_root) {
  std::set<std::string> names;
  std::vector<std::string> pending;
  for (const auto& [name, package] : packages) {
    if (is_a_root(*package)) pending.push_back(name);
  }
  while (!pending.empty()) {
    const std::string name = std::move(pending.back());
    pending.pop_back();
    if (packages.contains(name) && names.insert(name).second)
      append(pending, packages.at(name)->needs);
  }
  return names;
}

// What a launch's own sources say.
struct OwnCode {
  std::set<std::string> imports;
  std::set<std::string> optional_imports;  // The code goes on without them.
  std::set<fs::path> folders;              // Theirs, and all above them, from the top of the tree.

  OwnCode(const fs::path& tree, const os::FileUse& use) {
    static const std::string import =
        R"((?:\b(?:import|from) +["']?|\b(?:require|import|import_module|importorskip)\(["'])((?:@[\w.-]+/)?[\w-]+))";
    static const ByteRegex any(import);
    static const ByteRegex optional(R"(\btry\s*[:{]\s*.*?)" + import);
    for (const auto& [file, how] : use.files) {
      const auto inside = path_within(workspace::source_of(file), tree);
      if (!inside || !workspace::is_source(*inside) || workspace::is_vendored(*inside)) continue;
      const std::string text = text_of(workspace::source_of(file));
      imports.merge(all_matches(text, any));
      optional_imports.merge(all_matches(text, optional));
      for (fs::path folder = *inside; !folder.empty();)
        folders.insert(folder = folder.parent_path());
    }
  }

  [[nodiscard]] bool is_described_by(const fs::path& manifest) const {
    const fs::path folder = manifest.parent_path();
    return folder.empty() ||
           folders.contains(folder.filename() == "requirements" ? folder.parent_path() : folder);
  }
};

bool is_among(const std::set<std::string>& imports, const Package& package) {
  return std::ranges::any_of(package.modules,
                             [&](const auto& module) { return imports.contains(module); });
}

std::string fix_for(const Package& package, const workspace::Site& site) {
  if (package.folder.filename() == "node_modules")
    return R"(give each side its own packages: under [build], use command = "npm install --no-save", and use the tree's node_modules)";
  if (!fs::exists(site.folder / ".venv")) return std::string(workspace::how_to_use_the_venv_tool);
  return R"(have the build install it in the side's .venv, as with command = "perfgate-venv -r FILE", and run .venv/bin/python; )"
         "if a side must do without it, remove it from your own Python";
}

}  // namespace

SharedPackages::SharedPackages(const workspace::Workspace& workspace) : workspace_(workspace) {
  static const ByteRegex of_something_else(
      R"((?i)(\b|_)(docs?|lint\w*|examples?|fixtures?|testdata|min(imum)?|oldest|lowest)(\b|_))");
  for (const std::string& path : workspace.manifests) {
    if (!RE2::PartialMatch(path, of_something_else)) manifests_.push_back(path);
  }
  if (std::ranges::none_of(manifests_,
                           [&](const auto& path) { return workspace.differing.contains(path); }))
    manifests_.clear();
}

SharedPackages::Packages SharedPackages::used_by(const os::FileUse& use, const fs::path& tree) {
  static const ByteRegex of_node(R"((.*/node_modules)/((?:@[^/]+/)?[^./][^/]*)/.*)");
  static const ByteRegex of_python(R"((.*/(?:site|dist)-packages)/.*)");
  Packages used;
  for (const auto& [opened, how] : use.files) {
    const fs::path file = workspace::source_of(opened);
    if (!workspace::is_code(file, how)) continue;
    std::string folder;
    std::string name;
    if (RE2::FullMatch(file.string(), of_node, &folder, &name)) {
      if (!installed_[folder].contains(name))
        installed_[folder][name] = node_package_in(folder, name);
      used[name] = &installed_[folder][name];
      continue;
    }
    if (!RE2::FullMatch(file.string(), of_python, &folder)) {
      if (file.extension() != ".py" || path_within(file, tree.parent_path()) ||
          workspace::is_pythons_own(file))
        continue;
      folder = workspace::import_root_of(file);
    }
    if (!installed_.contains(folder)) installed_[folder] = python_packages_in(folder);
    name = file.lexically_relative(folder).begin()->string();
    name.erase(std::min(name.find('.'), name.size()));
    auto& packages = installed_[folder];
    const auto has_it = [&](const auto& each) { return each.second.modules.contains(name); };
    if (std::ranges::none_of(packages, has_it))
      packages.emplace(python_name(name), Package{python_name(name), folder, {}, {name}});
    for (const auto& each : packages) {
      if (has_it(each)) used[each.first] = &each.second;
    }
  }
  return used;
}

const Sides<Requirement>& SharedPackages::requirements_of(
    const std::string& package, const std::vector<std::string>& manifests) {
  const auto [known, is_new] = requirements_.try_emplace({package, manifests});
  for (const std::string& path : is_new ? manifests : std::vector<std::string>()) {
    for (const Side side : both_sides) {
      const fs::path file = workspace_.tree(side).site.tree / path;
      if (fs::is_regular_file(file)) known->second[side].read(package, path, read_file(file));
    }
  }
  return known->second;
}

Package SharedPackages::installed_at(const fs::path& folder, const std::string& name) {
  if (folder.filename() == "node_modules") return node_package_in(folder, name);
  if (!installed_.contains(folder)) installed_[folder] = python_packages_in(folder);
  return value_at(installed_[folder], name);
}

std::optional<Doubt> SharedPackages::doubt_about(const os::FileUse& use, Side side) {
  if (manifests_.empty()) return std::nullopt;
  const workspace::Site& site = workspace_.tree(side).site;
  const Packages used = used_by(use, site.tree);
  const OwnCode own(site.tree, use);
  std::vector<std::string> manifests = manifests_;
  std::erase_if(manifests, [&](const std::string& path) { return !own.is_described_by(path); });
  const auto of_the_harness =
      closure_of(used, [](const Package& each) { return each.is_a_harness; });
  const auto of_the_project = closure_of(used, [&](const Package& each) {
    return !each.name.starts_with("pytest") && each.name != "vitest" && is_among(own.imports, each);
  });

  const auto is_wrong = [&](const Package& package, const Sides<Requirement>& asked) {
    const Requirement& mine = asked[side];
    const Requirement& theirs = asked[other(side)];
    // The build has installed it, but perhaps not from the file that has changed.
    if (const auto inside = path_within(package.folder, site.entry)) {
      const auto meets = [&](const Requirement& one) {
        return Requirement{.pins = one.pins}.accepts(package.versions, {});
      };
      return !mine.pins.empty() && !theirs.pins.empty() && !meets(mine) && meets(theirs) &&
             !package.is_local &&
             installed_at(workspace_.tree(other(side)).site.entry / *inside, package.name)
                     .versions == package.versions;
    }
    const bool is_on_loan = !mine.is_declared && theirs.is_declared &&
                            (side == Side::head || is_among(own.optional_imports, package)) &&
                            std::ranges::none_of(used, [&](const auto& each) {
                              return each.second->needs.contains(package.name);
                            });
    return is_on_loan || !mine.accepts(package.versions, theirs);
  };
  for (const auto& [name, package] : used) {
    if (of_the_harness.contains(name) && !of_the_project.contains(name)) continue;
    const Sides<Requirement>& asked = requirements_of(name, manifests);
    if (!is_wrong(*package, asked)) continue;
    return Doubt{
        WarningKind::shared_dependency,
        true,
        {fmt::format("takes {} from {} on {}, though base asks for {} and head for {}",
                     quote(trim(fmt::format("{} {}", name, fmt::join(package->versions, " or ")))),
                     quote(package->folder), name_of(side), asked.base.text(), asked.head.text()),
         fix_for(*package, site)}};
  }
  return std::nullopt;
}

}  // namespace perfgate::workload
