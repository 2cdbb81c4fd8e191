#include "workspace/tree/file_roles.hpp"

#include "util/regex.hpp"

namespace perfgate::workspace {

bool is_prose(const std::string& path) {
  static const ByteRegex prose(
      R"((.*/)?(\.(github|circleci|buildkite)/.*\.ya?ml|\.gitlab-ci\.yml|Jenkinsfile|perfgate\.toml|)"
      R"((README|LICEN[CS]E|COPYING|NEWS|AUTHORS|CHANGE(S|LOG))(\.txt)?)|.*\.(md|rst|adoc))");
  return RE2::FullMatch(path, prose);
}

bool is_manifest(const std::string& path) {
  static const ByteRegex manifest(
      R"((.*/)?([^/]*(requirements|constraints)([^/]*|/[^/]*)\.(txt|in)|pyproject\.toml|setup\.(py|cfg)|)"
      R"(Pipfile|pylock[^/]*\.toml|environment[^/]*\.ya?ml|package(-lock)?\.json|npm-shrinkwrap\.json|)"
      R"(pnpm-[a-z]+\.yaml|Cargo\.toml|go\.(mod|sum|work)|pom\.xml|conanfile\.(txt|py)|vcpkg\.json|)"
      R"([^/]*\.(lock|wrap)))");
  return RE2::FullMatch(path, manifest);
}

bool is_build_file(const std::string& path) {
  static const ByteRegex script(
      R"((.*/)?(CMakeLists\.txt|CMake\w*Presets\.json|(GNU)?[Mm]akefile([.-][^/]*)?|meson[._][^/]*|configure(\.(ac|in|sh|py))?|)"
      R"((BUILD|WORKSPACE|MODULE)(\.bazel)?|SCons\w+|build\.(rs|zig|sh|py)|Dockerfile|tsconfig[^/]*\.json|)"
      R"([^/]*\.(cmake|mk|bzl|gyp|gradle(\.kts)?|config\.[cm]?[jt]s)))");
  return is_manifest(path) || RE2::FullMatch(path, script);
}

bool is_compiled_source(const std::string& path) {
  static const ByteRegex source(
      R"(\.([ch](c|h|pp|xx|\+\+)?|C|[it]pp|inl|tcc|cuh?|mm?|[sS]|asm|[fF](\d\d)?|go|rs|zig|)"
      R"(java|kt|scala|cs|swift|[cm]?tsx?|pyx|px[di]|hs|mli?|ad[bs]|yy?|ll?|proto)$)");
  return RE2::PartialMatch(path, source) && !is_build_file(path);
}

bool is_source(const std::string& path) {
  static const ByteRegex script(R"(\.(py|[cm]?jsx?|rb|pl|lua|php)$)");
  return is_compiled_source(path) || (RE2::PartialMatch(path, script) && !is_build_file(path));
}

bool is_vendored(const std::string& path) {
  static const ByteRegex folder(
      R"((?i)(^|/)(vendor|node_modules|site-packages|_?deps|third[_-]?party|3rdparty|extern(al)?|subprojects)/)");
  return RE2::PartialMatch(path, folder);
}

bool is_code(const fs::path& file, os::Use use) {
  static const std::set<fs::path> extensions{".py",  ".sh",   ".bash",  ".js",   ".mjs", ".cjs",
                                             ".ts",  ".node", ".wasm",  ".rb",   ".pl",  ".pm",
                                             ".lua", ".jar",  ".class", ".php",  ".dll", ".awk",
                                             ".tcl", ".R",    ".jl",    ".beam", ".h",   ".hpp"};
  return use == os::Use::executed || extensions.contains(file.extension()) ||
         library_kind(file) != Library::none;
}

bool is_compiled(const fs::path& file) {
  static const std::set<fs::path> extensions{".o", ".obj", ".lo", ".class", ".jar", ".dll"};
  return extensions.contains(file.extension()) || library_kind(file) != Library::none;
}

bool holds_code(const fs::path& file) {
  // An editable install only points at a tree, and benchmarks are steered to their own.
  if (file.filename().string().starts_with("__editable__")) return false;
  return is_compiled(file) || is_program(file) ||
         (is_code(file, os::Use::read) && !is_compiled_source(file));
}

bool belongs_to_the_system(const fs::path& file) {
  static const ByteRegex folders("/(usr/)?(s?bin|lib[^/]*|include|share)/.*");
  return RE2::FullMatch(file.string(), folders);
}

bool is_a_dependency(const fs::path& file) {
  static const ByteRegex place(
      R"(/((site|dist)-packages|node_modules|gems|\.(cache|m2|gradle|rustup|cargo|conan2?|nuget)|vcpkg)/)");
  // Beside its packages, a virtualenv has their scripts.
  return RE2::PartialMatch(file.string(), place) ||
         fs::exists(file.parent_path() / "../pyvenv.cfg");
}

bool may_be_the_program(const fs::path& file) {
  return holds_code(file) && !is_a_dependency(file);
}

fs::path source_of(const fs::path& file) {
  if (!is_in_pythons_cache(file)) return file;
  const std::string name = file.filename().string();
  return file.parent_path().parent_path() / (name.substr(0, name.find('.')) + ".py");
}

fs::path import_root_of(const fs::path& module) {
  fs::path root = module.parent_path();
  while (root.has_relative_path() && fs::exists(root / "__init__.py")) root = root.parent_path();
  return root;
}

bool is_pythons_own(const fs::path& file) {
  return file.extension() == ".py" && fs::exists(import_root_of(file) / "os.py");
}

}  // namespace perfgate::workspace
