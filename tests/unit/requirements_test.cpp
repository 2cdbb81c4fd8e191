#include "workload/inspect/requirements.hpp"

#include "support/catch.hpp"
#include "util/text.hpp"

namespace perfgate::testing {

TEST_CASE("a package's version is read from each kind of manifest and lock file") {
  const auto [path, text, expected] = GENERATE(table<std::string, std::string, std::string>({
      {"requirements.txt", "other==3\r\nTiny_Dep[fast] == 1.5 ; os_name == 'posix'\r\n", "1.5"},
      {"requirements.txt", "tiny-dep==1.5 \\\n    --hash=sha256:0\n", "1.5"},
      {"requirements.txt", "\xEF\xBB\xBFtiny-dep==1.5\n", "1.5"},
      {"requirements.txt", std::string("\xFF\xFEt\0i\0n\0y\0-\0d\0e\0p\0=\0=\0002\0", 24), "2"},
      {"requirements.lock", "tiny-dep==1.5\n", "1.5"},
      {"uv.lock", "name = \"tiny-dep\"\nversion = \"1\"\nsource = { git = \"a#b\" }", "1, a#b"},
      {"requirements.txt", "tiny-dep\n", "any version"},
      {"requirements.txt", "not-tiny-dep==1\ntiny-dep-extra==2  # via tiny-dep\n", "none"},
      {"requirements.txt", "tiny-dep @ git+https://example.invalid/t@abc\n",
       "git+https://example.invalid/t@abc"},
      {"pyproject.toml", R"(dependencies = ["a", "tiny.dep>=1.2,<2"])", ">=1.2, <2"},
      {"pyproject.toml", "tiny-dep = \"^1.2\"\n", ">=1.2, ^1"},
      {"pyproject.toml", "tiny-dep = { optional = true, version = \"1.5\" }\n", "1.5"},
      {"setup.py", "install_requires=['tiny-dep (~=1.4.2)']", ">=1.4.2, ~=1.4"},
      {"environment.yml", "dependencies:\n  - tiny-dep=1.5\n", "1.5"},
      {"uv.lock", "[[package]]\nname = \"tiny-dep\"\nversion = \"1.5.0\"\n", "1.5"},
      {"Pipfile.lock", "\"tiny-dep\": {\n\"hashes\": [\"a\"],\n\"version\": \"==1.5\"}", "1.5"},
      {"package.json", R"({"dependencies": {"tiny-dep": "^0.2.1"}})", ">=0.2.1, ^0.2"},
      {"package-lock.json",
       "\"tiny-dep\": \"^1\",\n\"node_modules/tiny-dep\": {\n \"version\": \"1.5.1\"", "1.5.1"},
      {"yarn.lock", "tiny-dep@^1.0.0:\n  version \"1.5.1\"\n", "1.5.1"},
      {"yarn.lock", "\"tiny-dep@npm:^1.0.0\":\n  version: 1.5.1\n", "1.5.1"},
      {"pnpm-lock.yaml", "packages:\n  tiny-dep@1.5.1:\n    resolution: {}\n", "1.5.1"},
  }));
  CAPTURE(path, text);
  workload::Requirement requirement;
  requirement.read("tiny-dep", path, text);
  CHECK(requirement.text() == expected);
}

TEST_CASE("one installed version serves both sides only if each would have got it") {
  const auto [base, head, installed, serves] =
      GENERATE(table<std::string, std::string, std::string, bool>({
          {"==1.0", "==2.0", "2.0", false},
          {"==1.0", "==2.0", "1.0", false},
          {"==1.0", "==1.0", "2.0", true},
          {">=1.0", ">=1.5", "1.10", true},
          {">=1.0", ">=1.5", "1.2", false},
          {"<2", "", "1.0", false},
          {"", "==1.0", "1.0", false},
      }));
  CAPTURE(base, head, installed);
  workload::Requirement of_base;
  workload::Requirement of_head;
  of_base.read("dep", "requirements.txt", "dep" + base);
  of_head.read("dep", "requirements.txt", "dep" + head);
  CHECK((of_base.accepts({installed}, of_head) && of_head.accepts({installed}, of_base)) == serves);
}

}  // namespace perfgate::testing
