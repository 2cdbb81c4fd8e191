// Walks random histories of small projects, and holds each incremental build against the plain way.

#include <fmt/format.h>

#include <algorithm>
#include <csignal>
#include <map>
#include <random>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// Each of these numbers goes into the sum that the project's program prints.
struct Version {
  int source = 1;
  int header = 1;
  int table = 1;
  int option = 0;
  int flag = 1;
  int dependency = 1;
  std::vector<int> extras{1};
};

// In its texts, @name stands for that number of a Version. Each has the habits by which such a
// system misses a change.
struct BuildSystem {
  std::string tool;
  std::string build;
  std::string run;
  std::map<std::string, std::string> files;
  std::pair<std::string, std::string> extra;  // One for each of `extras`, with @n.
  std::string make_dependency;                // A script, for version $v.
};

BuildSystem c_project(BuildSystem system) {
  system.files["main.c"] =
      "#include <stdio.h>\n#include \"header.h\"\nlong total;\nint dependency(void);\n"
      "int main(void) { printf(\"%ld\\n\", total + @source + HEADER + OPTION * 1000 + FLAG + "
      "dependency()); }\n";
  system.files["header.h"] = "#define HEADER @header\n";
  system.extra = {"extra@n.c",
                  "#include \"header.h\"\nextern long total;\n"
                  "__attribute__((constructor)) static void add(void) { total += @n + HEADER; }\n"};
  system.make_dependency = R"(echo "int dependency(void) { return ${v}00000; }" >dep$v.c)";
  return system;
}

BuildSystem build_system(const std::string& name) {
  if (name == "Make") {
    return c_project(
        {"make",
         "make -s",
         "./app",
         {{"Makefile",
           "CFLAGS = -DOPTION=@option -DFLAG=@flag\n"
           "app: dep.o $(patsubst %.c,%.o,$(wildcard *.c))\n\tcc -o app $^\n"
           "main.o: header.h\ndep.o:\n\tcc -c -o dep.o $(OUT)/dep$$(cat dep.lock).c\n"},
          {"dep.lock", "@dependency"}}});
  }
  if (name == "CMake") {
    return c_project({"cmake",
                      "cmake -B build -G Ninja && cmake --build build",
                      "build/app",
                      {{"CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.16)
project(p C)
option(EXTRA "" @option)
set(FLAG @flag CACHE STRING "")
set(DEPENDENCY @dependency CACHE STRING "")
file(GLOB sources *.c)
add_executable(app ${sources} $ENV{OUT}/dep${DEPENDENCY}.c)
target_compile_definitions(app PRIVATE OPTION=$<BOOL:${EXTRA}> FLAG=${FLAG})
)"}}});
  }
  if (name == "Meson") {
    return c_project(
        {"meson",
         "meson setup build && ninja -C build",
         "build/app",
         {{"meson_options.txt", "option('extra', type: 'integer', value: @option)\n"},
          {"dep.lock", "@dependency"},
          {"meson.build", R"(project('p', 'c', default_options: ['c_args=-DFLAG=@flag'])
sources = run_command('sh', '-c', 'ls *.c $OUT/dep$(cat dep.lock).c', check: true).stdout().split()
executable('app', sources, c_args: '-DOPTION=' + get_option('extra').to_string())
)"}}});
  }
  if (name == "Cargo") {
    return {"cargo",
            "cargo build --offline",
            "target/debug/app",
            {{"Cargo.toml",
              "[package]\nname = 'app'\nversion = '1.0.0'\nedition = '2021'\n"
              "[features]\ndefault = ['o@option']\no0 = []\no1 = []\n"
              "[dependencies]\ndep = { path = '@out/dep@dependency' }\n"},
             {".cargo/config.toml", "env.FLAG = '@flag'\n"},
             {"build.rs", R"rs(fn main() {
    let extras = std::fs::read_dir("src").unwrap().count();
    println!("cargo:rerun-if-changed=build.rs\ncargo:rustc-env=EXTRAS={extras}");
    println!("cargo:rustc-env=SETTING={}", std::env::var("FLAG").unwrap());
})rs"},
             {"src/header.rs", "pub const HEADER: i32 = @header;"},
             {"src/main.rs", R"rs(mod header;
fn main() {
    let number = |text: &str| text.parse::<i32>().unwrap();
    let option = if cfg!(feature = "o1") { 1000 } else { 0 };
    println!("{}", @source + header::HEADER + option + dep::N + number(env!("EXTRAS")) + number(env!("SETTING")));
})rs"}},
            {"src/extra@n.rs", ""},
            R"(mkdir -p dep$v/src; echo "pub const N: i32 = ${v}00000;" >dep$v/src/lib.rs
               printf "[package]\nname = 'dep'\nversion = '$v.0.0'\n" >dep$v/Cargo.toml)"};
  }
  return {"npm",
          "npm install --no-save --no-audit --no-fund --offline",
          "node main.js",
          {{"package.json", R"({"dependencies": {"dep": "file:@out/dep@dependency.tgz"},
            "scripts": {"postinstall": "test -e all.js || { cat *.part; echo '+ @option * 1000 + @flag'; } >all.js"}})"},
           {"0.part", "module.exports = @header\n"},
           {"main.js", "console.log(@source + require('./all') + require('dep') + '')\n"}},
          {"@n.part", "+ @n\n"},
          R"(mkdir -p package; echo "module.exports = ${v}00000" >package/index.js
             echo '{"name": "dep", "version": "'$v'.0.0"}' >package/package.json; tar czf dep$v.tgz package)"};
}

// The step before the build system's is one that $OUT/fault can leave half done.
constexpr const char* before_each_build = R"(if mkdir begun 2>/dev/null; then echo >>$OUT/clean; fi
if [ ! -e table ] || [ table.s -nt table ]; then
  echo 0 >table
  if [ -e $OUT/fault ]; then . $OUT/fault; fi
  cat table.s >table
fi
)";

enum class Move { source, header, option, flag, add, remove, bump, revert, fail, kill };

class Walk {
 public:
  Walk(const std::string& name, unsigned seed) : system_(build_system(name)), random_(seed) {
    box_.use_callers_tools();
    box_.sh("cd $OUT; for v in 1 2; do " + system_.make_dependency + "; done");
    box_.write("build.sh", before_each_build + system_.build);
    box_.write("run.sh", "echo $(($(" + system_.run + ") + $(cat table)))");
    box_.write("perfgate.toml",
               "[build]\ncommand = 'sh build.sh'\nincremental = true\n" +
                   scored_benchmark("a", "sh run.sh") +
                   "[policy]\nruns = 1\ndrop_first = 0\nmethod = 'threshold'\naction = 'warn'\n");
    commit({});
  }

  [[nodiscard]] bool has_its_tool() const {
    return box_.try_sh(system_.tool + " --version").status == 0;
  }

  // Each move comes once in each round, in random order.
  void go(int rounds, bool with_cold_caches) {
    std::vector<Move> moves;
    moves.reserve(std::size_t{10} * static_cast<std::size_t>(rounds));
    for (int i = 0; i < 10 * rounds; ++i) moves.push_back(static_cast<Move>(i % 10));
    for (std::size_t i = 1; i < moves.size(); ++i) std::swap(moves[i], moves[draw(i + 1)]);
    for (const Move move : moves) {
      make(move);
      const std::size_t head = history_.size() - 1;
      const std::size_t base = move >= Move::fail || draw(3) > 0 ? head - 1 : draw(head);
      CAPTURE(static_cast<int>(move), base, head);
      check(base, head, "");
      if (with_cold_caches) check(base, head, fmt::format("--cache-dir $OUT/cold{}", head));
    }
  }

  // Once both folders hold the latest build files, an edit to a source starts no clean build.
  void check_the_quick_loop() {
    std::size_t clean_builds = 0;
    for (int edits = 0; edits < 2; ++edits) {
      make(Move::source);
      clean_builds = box_.lines_in(box_.outside() / "clean");
      CHECK(box_.gate().status == 0);
    }
    CHECK(box_.lines_in(box_.outside() / "clean") == clean_builds);
  }

 private:
  struct Commit {
    Version version;
    std::string id;
    double plain_result = 0;  // Once it is known.
  };

  std::size_t draw(std::size_t count) { return random_() % count; }

  void commit(const Version& version) {
    const auto write = [&](const std::string& path, std::string text, int extra) {
      for (const auto& [name, number] :
           std::map<std::string, int>{{"@source", version.source},
                                      {"@header", version.header},
                                      {"@option", version.option},
                                      {"@flag", version.flag},
                                      {"@dependency", version.dependency},
                                      {"@n", extra}})
        text = replace_all(text, name, std::to_string(number));
      box_.write(replace_all(path, "@n", std::to_string(extra)),
                 replace_all(text, "@out", box_.outside().string()));
    };
    box_.sh("rm -f " + replace_all(system_.extra.first, "@n", "*"));
    for (const auto& [path, text] : system_.files) write(path, text, 0);
    for (const int extra : version.extras) write(system_.extra.first, system_.extra.second, extra);
    box_.write("table.s", fmt::format("{}\n", version.table));
    box_.write("README", std::to_string(history_.size()));
    box_.commit();
    history_.push_back({version, box_.sh("git rev-parse HEAD")});
  }

  void make(Move move) {
    Version next = history_.back().version;
    const int fresh = 2 + static_cast<int>(history_.size());
    if (move == Move::source) next.source = fresh;
    if (move == Move::header) next.header = fresh;
    if (move == Move::option) next.option = 1 - next.option;
    if (move == Move::flag) next.flag = fresh;
    if (move == Move::add) next.extras.push_back(fresh);
    if (move == Move::remove && !next.extras.empty()) next.extras.erase(next.extras.begin());
    if (move == Move::bump) next.dependency = 3 - next.dependency;
    if (move == Move::revert) next = history_[draw(history_.size())].version;
    if (move >= Move::fail) {
      next.table = fresh;
      commit(next);
      next.source = fresh;
    }
    commit(next);
    if (move >= Move::fail) spoil_a_build(move == Move::kill);
  }

  void spoil_a_build(bool kills) {
    box_.write(box_.outside() / "fault", kills ? "echo >$OUT/started; sleep 600" : "exit 1");
    const pid_t gate = box_.start_gate("compare HEAD~1 HEAD", "spoilt");
    if (kills) {
      REQUIRE(wait_for_line(box_.outside() / "started"));
      kill(gate, SIGKILL);
    }
    CHECK(box_.finish(gate, "spoilt").status == (kills ? -SIGKILL : 2));
    box_.sh("rm -f $OUT/fault $OUT/started");
  }

  double plain_result_of(Commit& commit) const {
    if (commit.plain_result == 0) {
      commit.plain_result = std::stod(
          box_.sh("rm -rf $OUT/plain; git clone -q . $OUT/plain; cd $OUT/plain; git checkout -q " +
                  commit.id + " && sh build.sh >&2 && sh run.sh"));
    }
    return commit.plain_result;
  }

  void check(std::size_t base, std::size_t head, const std::string& flags) {
    const Ran ran = box_.gate(
        fmt::format("compare {} {} --measure-all {}", history_[base].id, history_[head].id, flags));
    INFO(ran.text());
    const Json::Value result = ran.result("a", "score");
    CHECK(result["base"]["median"].asDouble() == plain_result_of(history_[base]));
    CHECK(result["head"]["median"].asDouble() == plain_result_of(history_[head]));
  }

  Sandbox box_;
  BuildSystem system_;
  std::mt19937 random_;
  std::vector<Commit> history_;
};

void walk_briefly(const std::string& name, unsigned seed) {
  Walk walk(name, seed);
  if (!walk.has_its_tool()) return skip("it needs " + name);
  walk.go(1, false);
  walk.check_the_quick_loop();
}

}  // namespace

TEST_CASE("a warm cache gives the plain way's programs with Make") {
  walk_briefly("Make", 1);
}
TEST_CASE("a warm cache gives the plain way's programs with CMake") {
  walk_briefly("CMake", 2);
}
TEST_CASE("a warm cache gives the plain way's programs with Meson") {
  walk_briefly("Meson", 3);
}
TEST_CASE("a warm cache gives the plain way's programs with Cargo") {
  walk_briefly("Cargo", 4);
}
TEST_CASE("a warm cache gives the plain way's programs with npm") {
  walk_briefly("npm", 5);
}

TEST_CASE("warm and cold caches give the plain way's programs over long histories",
          "[.][histories]") {
  const std::string name = GENERATE("Make", "CMake", "Meson", "Cargo", "npm");
  const unsigned seed = GENERATE(11U, 12U);
  CAPTURE(name, seed);
  Walk(name, seed).go(3, true);
}

}  // namespace perfgate::testing
