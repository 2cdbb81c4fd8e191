#include "app/init/products.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "util/glob.hpp"
#include "util/text.hpp"

namespace perfgate::app {
namespace {

// A jar holds the names of its files as plain text.
bool is_a_jmh_jar(const fs::path& jar) {
  const std::string bytes = read_file(jar, 4096 * mebibyte);
  return contains(bytes, "META-INF/BenchmarkList") && contains(bytes, "org/openjdk/jmh/Main.class");
}

}  // namespace

Products find_products(const Starter::Part& part, const workspace::Site& site,
                       const git::Snapshot& sources) {
  // An export dates untracked files far back, so a recent one has been made again.
  const auto built = fs::file_time_type::clock::now() - std::chrono::days(300);
  // Build tools leave programs of their own, from their tests of the compiler.
  static const RE2 scaffolding(R"((^|/)(CMakeFiles|_deps|meson-private|subprojects|\.[^/]*)/)");
  Products products;
  const fs::path folder = site.folder / part.folder;
  for (const auto& item : fs::recursive_directory_iterator(folder)) {
    const fs::path path = item.path().lexically_relative(folder);
    const auto is_in = [&](const std::string& glob) {
      return path_matches(glob, path) && (glob == "**" || !path_matches(glob, path.parent_path()));
    };
    const auto source = sources.find(item.path().lexically_relative(site.tree));
    // libz.so keeps its name from one version to the next, and libz.so.1.3 does not.
    const Library library = library_kind(path);
    const bool stable_name =
        library == Library::shared ? path.extension() == ".so" : !item.is_symlink();
    if (!stable_name || !item.is_regular_file() || RE2::PartialMatch(path.string(), scaffolding) ||
        (source != sources.end() &&
         !(source->second.untracked && item.last_write_time() >= built)) ||
        std::ranges::none_of(part.products, is_in)) {
      continue;
    }
    if (path.extension() == ".jar") {
      if (is_a_jmh_jar(item.path())) products.jmh_jars.push_back(path);
    } else if (library != Library::none) {
      products.libraries.push_back(path);
    } else if (is_program(item)) {
      products.programs.push_back(path);
    }
  }
  std::ranges::sort(products.programs);
  std::ranges::sort(products.libraries);
  std::ranges::sort(products.jmh_jars);
  return products;
}

std::vector<fs::path> modules_with_jmh_classes(const fs::path& top) {
  static const RE2 list(R"((?:(.*)/)?target/(?:test-)?classes/META-INF/BenchmarkList)");
  std::set<fs::path> modules;
  std::string module;
  for (const auto& item : fs::recursive_directory_iterator(top)) {
    if (RE2::FullMatch(item.path().lexically_relative(top).string(), list, &module) &&
        item.file_size() > 0)
      modules.insert(module);
  }
  return {modules.begin(), modules.end()};
}

std::vector<fs::path> worth_running(std::vector<fs::path> programs) {
  const auto named = [](const fs::path& path, const char* pattern) {
    return RE2::PartialMatch(lower_case(path.string()), pattern);
  };
  std::vector<fs::path> benchmarks;
  std::ranges::copy_if(programs, std::back_inserter(benchmarks),
                       [&](const fs::path& path) { return named(path, "bench|perf"); });
  if (!benchmarks.empty()) return benchmarks;
  if (programs.size() > 1)
    std::erase_if(programs, [&](const fs::path& path) { return named(path, "test"); });
  if (programs.size() > 1) programs.clear();
  return programs;
}

}  // namespace perfgate::app
