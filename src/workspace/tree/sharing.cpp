#include "workspace/tree/sharing.hpp"

#include <algorithm>

#include "util/regex.hpp"
#include "util/text.hpp"
#include "workspace/footprint/footprint.hpp"

namespace perfgate::workspace {
namespace {

// Beside __LINE__, __FILE__ is for a message.
bool may_find_files_by_name(std::string_view source) {
  constexpr std::size_t nearby = 200;
  for (auto at = source.find("__FILE__"); at != std::string_view::npos;
       at = source.find("__FILE__", at + 1)) {
    if (!contains(source.substr(at - std::min(at, nearby), 2 * nearby), "__LINE__")) return true;
  }
  return false;
}

// Those in Cargo.lock that come from a registry or from git, and have no namesake in the project.
std::set<std::string> foreign_crates(const std::string& lock) {
  static const RE2 package(R"re((?m)^name = "(.+)"\r?\nversion = .*\n(source = )?)re");
  std::set<std::string> foreign;
  std::set<std::string> own;
  re2::StringPiece rest(lock);
  for (std::string name, source; RE2::FindAndConsume(&rest, package, &name, &source);)
    (source.empty() ? own : foreign).insert(name);
  std::erase_if(foreign, [&](const std::string& name) { return own.contains(name); });
  return foreign;
}

// The files and folders of each crate in a folder such as target/release. A crate's units are
// named for it and a hash, and what a unit has made bears the same hash.
std::map<std::string, std::vector<fs::path>> products_by_crate(const fs::path& profile) {
  static const RE2 hashed(R"((.+)-([0-9a-f]{16})(?:\.\w+)?)");
  std::map<std::string, std::string> crate_of;
  std::map<std::string, std::vector<fs::path>> products;
  for (const char* const part : {".fingerprint", "build", "deps"}) {
    std::error_code missing;
    for (const fs::path& item : fs::directory_iterator(profile / part, missing)) {
      std::string name;
      std::string hash;
      if (RE2::FullMatch(item.filename().string(), hashed, &name, &hash))
        products[crate_of.try_emplace(hash, name).first->second].push_back(item);
    }
  }
  return products;
}

// By rustc's list of its sources, or by what its build script printed. A vendored crate does.
bool draws_on_the_tree(const fs::path& product, const fs::path& tree, const fs::path& target) {
  if (fs::is_directory(product)) {
    return std::ranges::any_of(visible_items(product), [&](const fs::path& item) {
      return !fs::is_directory(item) && draws_on_the_tree(item, tree, target);
    });
  }
  if (product.extension() != ".d" && product.filename() != "output") return false;
  const std::string text = replace_all(read_file(product), "\\ ", " ");
  return contains(replace_all(text, target.string(), ""), tree.string());
}

// cargo tells by the dates whether a crate is older than one that it uses.
void copy_with_dates(const fs::path& from, const fs::path& to) {
  if (fs::is_symlink(from)) return fs::copy_symlink(from, to);
  if (fs::is_directory(from)) {
    fs::create_directories(to);
    for (const fs::path& item : fs::directory_iterator(from))
      copy_with_dates(item, to / item.filename());
  } else {
    fs::create_directories(to.parent_path());
    fs::copy_file(from, to);
  }
  fs::last_write_time(to, fs::last_write_time(from));
}

std::size_t copy_crates(const fs::path& project, const fs::path& from, const fs::path& to,
                        bool trusts_build_scripts) {
  const fs::path target = from / project / "target";
  if (!fs::is_directory(fs::symlink_status(target)) || fs::exists(to / project / "target"))
    return 0;
  const std::set<std::string> foreign = foreign_crates(text_of(from / project / "Cargo.lock"));
  std::size_t count = 0;
  for (const fs::path& profile : visible_items(target)) {
    for (const auto& [crate, products] : products_by_crate(profile)) {
      if (!foreign.contains(crate) || std::ranges::any_of(products, [&](const fs::path& each) {
            return (!trusts_build_scripts && each.parent_path().filename() == "build") ||
                   draws_on_the_tree(each, from, target);
          }))
        continue;
      for (const fs::path& each : products)
        copy_with_dates(each, to / each.lexically_relative(from));
      ++count;
    }
  }
  return count;
}

}  // namespace

Environment ccache_settings(const git::Snapshot& files, const fs::path& tree) {
  static const ByteRegex source(R"(\.(c|cc|cpp|cxx|h|hh|hpp)$)");
  if (std::ranges::any_of(files, [&](const auto& file) {
        return RE2::PartialMatch(file.first, source) &&
               may_find_files_by_name(text_of(tree / file.first));
      }))
    return {};
  return {{"CCACHE_BASEDIR", tree}, {"CCACHE_NOHASHDIR", "1"}};
}

std::size_t copy_cargo_dependencies(const git::Snapshot& files, const Paths& differing,
                                    const fs::path& from, const fs::path& to) {
  // A build script may read any file of the project, such as a header of settings, and not say so.
  static const ByteRegex is_not_for_scripts(R"(\.(rs|md)$|(^|/)Cargo\.(toml|lock)$)");
  const bool trusts_build_scripts = std::ranges::all_of(differing, [](const std::string& path) {
    return RE2::PartialMatch(path, is_not_for_scripts);
  });
  std::size_t count = 0;
  for (const auto& [path, file] : files) {
    if (fs::path(path).filename() == "Cargo.toml")
      count += copy_crates(fs::path(path).parent_path(), from, to, trusts_build_scripts);
  }
  return count;
}

}  // namespace perfgate::workspace
