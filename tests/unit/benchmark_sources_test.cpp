#include "workspace/overlay/benchmark_sources.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "support/catch.hpp"
#include "util/text.hpp"
#include "workload/harness/harness.hpp"
#include "workspace/overlay/edits.hpp"
#include "workspace/tree/leftovers.hpp"

namespace perfgate::testing {
namespace {

using FileTexts = std::map<std::string, std::string>;

git::Snapshot snapshot_in(const fs::path& folder, const FileTexts& texts,
                          const std::string& ending = "") {
  git::Snapshot files;
  for (const auto& [path, text] : texts) {
    publish_file(folder / path, text + ending);
    files[path] = {git::FileKind::plain, git::hash_file(folder / path, git::FileKind::plain),
                   std::make_shared<const git::Store>(), folder / path};
  }
  return files;
}

}  // namespace

TEST_CASE("the default overlay has the benchmarks' sources, and no library code") {
  const std::string google = "#include <benchmark/benchmark.h>\nBENCHMARK(BM_Sort);\n";
  const std::string of_lib = "#include \"lib.h\"\n" + google;
  const std::string pytest = "import app\ndef test_go(benchmark): pass\n";
  const std::string vitest = "import { bench } from 'vitest'; import { f } from './lib.js';\n";
  // Every file is edited.
  const auto [files, own, mixed] = GENERATE_COPY(table<FileTexts, std::string, std::string>({
      {{{"lib.h", ""}, {"lib.cc", ""}, {"sort_bench.cc", of_lib}}, "sort_bench.cc", ""},
      {{{"lib.c", ""}, {"bench.cc", "long work(long);\n" + google}}, "bench.cc", ""},
      {{{"other.h", ""}, {"bench.cc", google}}, "", "bench.cc"},
      {{{"lib.h", ""}, {"src/perfect_hash.cc", of_lib}}, "", "src/perfect_hash.cc"},
      {{{"lib.h", ""},
        {"bench/a.cc", of_lib},
        {"bench/sizes.h", ""},
        {"bench/in.json", ""},
        {"bench/kernel.cc", ""},
        {"bench/CMakeLists.txt", ""},
        {"bench/lib/x.cc", ""}},
       "bench/a.cc bench/in.json bench/sizes.h",
       "bench/kernel.cc"},
      {{{"app/__init__.py", ""},
        {"app/benchmark/utils.py", ""},
        {"app/benchmark/test_go.py", pytest}},
       "app/benchmark/test_go.py",
       ""},
      {{{"app.py", ""},
        {"tests/helpers.py", ""},
        {"tests/utils.py", ""},
        {"tests/test_go.py", "import helpers\n" + pytest}},
       "tests/helpers.py tests/test_go.py",
       ""},
      {{{"bench/lib.h", ""}, {"bench/a.cc", of_lib}}, "bench/a.cc", ""},
      {{{"lib.h", ""}, {"third_party/benchmark/a.cc", of_lib}}, "", ""},
      {{{"app/__init__.py", ""},
        {"app/test_go.py", pytest},
        {"app/latest.py", pytest},
        {"conftest.py", ""}},
       "app/test_go.py conftest.py",
       "app/latest.py"},
      {{{"app.py", ""}, {"benchmarks/test_go.py", pytest}, {"benchmarks/requirements.txt", ""}},
       "benchmarks/test_go.py",
       ""},
      {{{"bench/a.go", "*testing.B"},
        {"bench/a_test.go", "*testing.B"},
        {"bench/testdata/in", ""},
        {"b/b_test.go", ""}},
       "bench/a_test.go bench/testdata/in",
       ""},
      {{{"lib.h", ""},
        {"src/test/utils.cc", ""},
        {"src/test/utils_bench.cc", "#include \"utils.h\"\n" + of_lib}},
       "src/test/utils_bench.cc",
       ""},
      {{{"src/lib.ts", ""}, {"src/lib.bench.ts", vitest}}, "src/lib.bench.ts", ""},
      {{{"src/lib.rs", ""}, {"benches/a.rs", "criterion_main!(a);"}, {"Cargo.toml", ""}},
       "benches/a.rs",
       ""},
      {{{"src/p/Lib.java", ""}, {"src/p/LibBenchmarks.java", "@Benchmark"}},
       "src/p/LibBenchmarks.java",
       ""},
  }));
  const TemporaryFolder folder;
  std::vector<config::SourceSign> signs;
  for (const std::string& name : workload::harness_names())
    signs.push_back(workload::harness_named(name)->sources);
  const auto found = workspace::find_benchmark_sources(
      snapshot_in(folder.path() / "base", files, "\n1"),
      snapshot_in(folder.path() / "head", files, "\n2"), signs, "");
  CHECK(fmt::format("{}", fmt::join(found.own, " ")) == own);
  CHECK(fmt::format("{}", fmt::join(found.mixed, " ")) == mixed);
}

TEST_CASE("base's source can take head's numbers without the rest of an edit") {
  const auto benchmark = [](const std::string& name, const std::string& size,
                            const std::string& function) {
    return fmt::format("@size({})\ndef {}(n):\n  {}(n)\n", size, name, function);
  };
  const std::string base = "import go\n" + benchmark("a", "100", "go");
  const auto [head, size, rewrites] = GENERATE_COPY(table<std::string, std::string, bool>({
      {"import go, new\r\n\n" + benchmark("a", " 100 ", "go") + benchmark("b", "5", "new"), "100",
       false},
      {"import go\n" + benchmark("b", "5", "new") + benchmark("a", "100", "go"), "100", false},
      {"import go\n" + benchmark("a", "10", "go") + benchmark("b", "100", "new"), "10", false},
      {"import go\n" + benchmark("a", "100 // 10", "go"), "100 // 10", false},
      {"import go\n" + benchmark("a", "10)  # quick (enough", "go"), "10)  # quick (enough", false},
      {"import walk\n" + benchmark("a", "10", "walk"), "10", true},
  }));
  CAPTURE(head);
  const workspace::Edit edit = workspace::edit_between(base, head);
  CHECK(edit.with_heads_numbers == replace_all(base, "100", size));
  CHECK(edit.changes_numbers == (size != "100"));
  CHECK(edit.rewrites == rewrites);
}

TEST_CASE("what the user's builds left is dropped from the working tree, and new sources are not") {
  git::Snapshot files;
  for (const char* const path : {"main.c", "tools/build/run.c", "out/.gitkeep"}) files[path] = {};
  for (const char* const path :
       {"CMakeCache.txt", "CMakeFiles/a.o", "b2/CMakeCache.txt", "b2/Makefile", "out/a.o",
        "out/app", "env/pyvenv.cfg", "env/bin/python", "node_modules/a/index.js",
        "src/app.egg-info/PKG-INFO", "build/lib.linux-x86_64/app/a.py", "new/new.c", "new/new.o",
        "cmd/build/main.go", "builder/a.c", "builder/a.o", "tools/build/run.o"})
    files[path] = {.untracked = true};
  workspace::drop_leftovers(files);
  std::string kept;
  for (const auto& [path, file] : files) kept += path + " ";
  CHECK(kept ==
        "builder/a.c builder/a.o cmd/build/main.go main.c new/new.c new/new.o out/.gitkeep "
        "tools/build/run.c tools/build/run.o ");
}

}  // namespace perfgate::testing
