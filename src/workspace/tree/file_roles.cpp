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
      R"((.*/)?(CMakeLists\.txt|CMake\w*Presets\.json|(GNU)?[Mm]akefile[^/]*|meson[._][^/]*|configure[^/]*|)"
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

}  // namespace perfgate::workspace
