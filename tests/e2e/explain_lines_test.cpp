#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

constexpr const char* two_runs =
    "\n[policy]\nruns = 2\nmethod = 'threshold'\nthreshold = '50%'\nlayout = 'as-built'\n";

constexpr const char* library_source = R"(#include <string.h>
volatile long sink;
char from[1 << 16], to[1 << 16];

__attribute__((noipa)) void spin(long rounds) {
  // How much there is to do:
  long limit = rounds * SPIN;
  for (long i = 0; i < limit; i++) sink += i;
}

__attribute__((noipa)) void copy(size_t size) {
  for (int i = 0; i < COPIES; i++) { memcpy(to, from, size); sink++; }
}
)";

constexpr const char* main_source = R"(void spin(long), copy(unsigned long);
__attribute__((noipa)) void outer(void) { spin(ROUNDS); copy(1 << 16); __asm__(""); }
int main(void) { outer(); return 0; }
)";

// Head has a large figure in the place of the one word.
void commit_c_change(const Sandbox& box, const std::string& word, const std::string& flags) {
  box.write("sub/perfgate.toml",
            "[build]\ncommand = 'cc -O2 " + flags +
                " lib/*.c main.c -o app'\n[[benchmark]]\nname = 'b'\ncommand = ['./app']" +
                two_runs);
  for (const bool is_head : {false, true}) {
    for (std::string path : {"sub/lib/work.c", "sub/main.c"}) {
      std::string text = path == "sub/main.c" ? main_source : library_source;
      for (const std::string each : {"SPIN", "COPIES", "ROUNDS"})
        text = replace_all(text, each, is_head && each == word ? "30000" : "1500");
      box.write(path, text);
    }
    box.commit();
  }
}

bool has_perf(const Sandbox& box) {
  if (box.try_sh("perf record -e cpu-clock -o $OUT/data true").status == 0) return true;
  skip("it needs perf");
  return false;
}

}  // namespace

TEST_CASE("a cause has its file and line, and its annotation lands on the changed one") {
  const auto [word, flags, place, annotated] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"SPIN", "-g", "at sub/lib/work.c:7, which this change touched",
           "file=sub/lib/work.c,line=7,"},
          {"ROUNDS", "-g -no-pie", "at sub/lib/work.c:8, which this change did not touch",
           "file=sub/lib/work.c,line=8,"},
          {"COPIES", "-g", "at sub/lib/work.c:12, which this change touched",
           "file=sub/lib/work.c,line=12,"},
          {"SPIN", "", "spin", "::error title="},
      }));
  Sandbox box;
  if (!has_perf(box)) return;
  commit_c_change(box, word, flags);
  box.environment["GITHUB_ACTIONS"] = "true";
  const Ran ran = box.gate("compare HEAD~1 HEAD --explain --config sub/perfgate.toml");
  CHECK_THAT(ran.out, has(place) && has("Call path: ") && has("main > outer > "));
  CHECK_THAT(ran.out, !has("same program") && !has("did not grow"));
  CHECK_THAT(ran.err, has(annotated));
}

TEST_CASE("without perf, callgrind gives the line") {
  const Sandbox box;
  box.write(box.outside() / "bin/perf", "#!/bin/sh\nexit 1\n");
  commit_c_change(box, "SPIN", "-g");
  CHECK_THAT(
      box.gate("compare HEAD~1 HEAD --explain --config sub/perfgate.toml").out,
      has("These are instructions") && has("at sub/lib/work.c:7, which this change touched"));
}

TEST_CASE("a Python cause has its line, and a script that changed is not called identical") {
  const Sandbox box;
  box.write("run", "#!/bin/sh\nexec python3 app.py\n");
  box.write("perfgate.toml",
            std::string("[[benchmark]]\nname = 'b'\ncommand = './run app.py'") + two_runs);
  const std::string source =
      "import json\n\ndef work():\n    count = COUNT\n    for i in range(count):\n        "
      "json.dumps([i])\n\nwork()\n";
  box.commit_change("app.py", replace_all(source, "COUNT", "10000"),
                    replace_all(source, "COUNT", "200000"));
  CHECK_THAT(box.gate("compare HEAD~1 HEAD --explain --verbose").out,
             has("at app.py:4, which this change touched") && !has("byte-identical"));
}

TEST_CASE("a function that gives way to a like one is one replacement") {
  const Sandbox box;
  box.write("a", "main;app::sort<int>(int*) 100\nmain;load 100\nmain;idle 500\n");
  box.write("b", "main;app::sort_stable<long>(long*) 160\nmain;index 130\nmain;idle 500\n");
  const Ran ran = box.gate("explain a b");
  const Json::Value& replacement = ran.report["slower"][1];
  CHECK((replacement["replaces"] == "app::sort<int>(int*)" && replacement["delta"] == 60.0));
  CHECK(ran.report["slower"][0]["only_on"] == "head");
  CHECK(ran.report["faster"].size() == 1);
  CHECK(ran.report["removed"].size() == 2);
  CHECK_THAT(ran.out, has("replaces 'app::sort<int>(int*)'") && has("Only base has 'load'."));
}

TEST_CASE("a function replaces the one most like it, and none of another class") {
  const Sandbox box;
  box.write("a",
            "m;parse_slow 300\nm;parse_header 500\nm;Job::run() 200\nm;V::operator[](int) 200\n");
  box.write("b",
            "m;parse_fast 100\nm;parse_header_v2 900\nm;read_header 950\nm;Logger::run() "
            "400\nm;V::operator*(int) 400\n");
  const Ran ran = box.gate("explain a b");
  std::vector<std::string> replaced;
  for (const Json::Value& region : ran.report["slower"]) {
    if (!region["replaces"].asString().empty())
      replaced.push_back(region["replaces"].asString() + " by " + region["name"].asString());
  }
  CHECK(replaced == std::vector<std::string>{"parse_header by parse_header_v2"});
}

TEST_CASE("a line that was commented out counts as an edit of its function") {
  const Sandbox box;
  if (!has_perf(box)) return;
  box.write("perfgate.toml", std::string("[build]\ncommand = 'cc -O2 -g m.c -o "
                                         "app'\n[[benchmark]]\nname = 'b'\ncommand = ['./app']") +
                                 two_runs);
  const std::string source = R"(volatile long sink;
int main(void) {
  volatile long rounds = 200000000;
  if (rounds > 30000) rounds = 30000;
  for (long i = 0; i < rounds; i++) sink += i;
}
)";
  box.commit_change("m.c", source, replace_all(source, "  if", "  // if"));
  CHECK_THAT(box.gate("compare HEAD~1 HEAD --explain").out,
             has("at m.c:4, which this change touched"));
}

}  // namespace perfgate::testing
