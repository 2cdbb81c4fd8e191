#include "util/shell/script.hpp"

#include "os/process/inner_commands.hpp"
#include "support/catch.hpp"

namespace perfgate::testing {

TEST_CASE("a script says which of its commands may fail") {
  using enum Script::Guard;
  const auto [text, guard] = GENERATE(table<std::string, Script::Guard>({
      {"./app x", none},
      {"./app x || true", fallback},
      {"./app x; ./myapp x || true", none},
      {"./app x\nother || true", none},
      {"./app x & other || true", none},
      {"./app x 2>&1 | tail && other ||\n :", distant},
      {"./app x &&\n other || :", fallback},
      {"./app x || return 1", fallback},
      {"other | ./app x || true", fallback},
      {"./app x 'a || b'", none},
      {"./app x \"it's; fine\" || true", fallback},
      {"./app x # || true", none},
      {"./app \\\n x || true", fallback},
      {"{ ./app x; other; } || true", distant},
      {"(./app x\nother) || true", distant},
      {"for i in 1 2; do ./app x; done || true", distant},
      {"for i in 1 2; do ./app x; other || true; done", none},
      {"v=\"$(./app x)\" || true", fallback},
      {"v=`./app x || true`", fallback},
      {"bash -ec './app x || true'", fallback},
      {"bash -ec './app x; other || true'", none},
      {"cat <<END\nthe END\nit's\nEND\n./app x || true", fallback},
      {"if ./app x; then :; fi", test},
      {"if other; then ./app x; fi", none},
      {"echo if; ./app x", none},
      {"while other && ./app $1; do :; done", test},
      {"! ./app x", test},
      {"ls app; ./app $1 || true", fallback},
  }));
  CAPTURE(text);
  const Script script(text);
  const Script::Step* const step = script.step_of("./app x");
  REQUIRE(step != nullptr);
  CHECK(step->guard == guard);
}

TEST_CASE("a fallback that only fails gives up") {
  CHECK(Script("a || exit 1").steps().front().gives_up);
  CHECK_FALSE(Script("a || exit 0").steps().front().gives_up);
  CHECK_FALSE(Script("a || b || exit 1").steps().front().gives_up);
}

TEST_CASE("a script's steps come from recipes and npm scripts, and not from other languages") {
  Script script;
  script.add_file("Makefile", "# it's\nall: a\n\t-first 1 # why\n\t@second 2\n");
  script.add_file("package.json", R"({"scripts": {"x": "third \"3\" || true"}})");
  script.add_file("run", "#!/usr/bin/python3\nfourth 4\n");
  REQUIRE(script.step_of("first 1") != nullptr);
  CHECK(script.step_of("first 1")->guard == Script::Guard::fallback);
  REQUIRE(script.step_of("second 2") != nullptr);
  CHECK(script.step_of("second 2")->guard == Script::Guard::none);
  REQUIRE(script.step_of("third 3") != nullptr);
  CHECK(script.step_of("third 3")->guard == Script::Guard::fallback);
  CHECK(script.step_of("fourth 4") == nullptr);
}

TEST_CASE("a script that is cut off or endlessly nested is read as far as it goes") {
  const std::string end = GENERATE(as<std::string>(), "'a", "\"a", "`a", "$(a", "a\\", "cat <<END",
                                   "cat <<END\na", ") fi }", "\f\v", std::string(1'000'000, '('));
  CHECK(Script("first\n" + end).step_of("first") != nullptr);
}

TEST_CASE("a shell's report of a crash is told from other words") {
  CHECK(os::crash_told_in("log\nSegmentation fault\n"));
  CHECK(os::crash_told_in("Aborted (core dumped)\n"));
  CHECK(os::crash_told_in("./run: line 3: 4242 Floating point exception(core dumped) ./app\n"));
  CHECK(os::crash_told_in("./run: line 3:   42 Bus error               ./app | cat\n"));
  CHECK_FALSE(os::crash_told_in("Aborted 3 transactions\nNo Segmentation fault\nTerminated\n"));
}

}  // namespace perfgate::testing
