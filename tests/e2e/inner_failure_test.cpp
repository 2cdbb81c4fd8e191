#include "support/catch.hpp"
#include "support/sandbox.hpp"

// A shell's status is that of its last command. What fails before it must not read as a gain.
namespace perfgate::testing {
namespace {

// The figure is the same whatever `command` does.
Ran gate(const Sandbox& box, const std::string& command, const std::string& base,
         const std::string& head, const std::string& more_keys = "") {
  box.write(
      "perfgate.toml",
      "[[benchmark]]\nname = 'a'\ncommand = '''" + command +
          "\necho score 1'''\nmetric = [{ name = 's', pattern = '^score (.)', unit = 's' }]\n" +
          more_keys + "\n[policy]\nmethod = 'threshold'\nruns = 6");
  box.commit_change("app", "#!/bin/sh\n" + base, "#!/bin/sh\n# head\n" + head);
  return box.gate();
}

}  // namespace

TEST_CASE("a failure that only head has is an error wherever the shell hides it") {
  const std::string command =
      GENERATE("./app | tail -1", "for i in 1 2; do ./app; done", "x=$(./app)", "./app",
               "./app 2>/dev/null || true", "env bash -c './app | cat'",
               "timeout 60 sh -c '(./app) | cat'", "./app & wait", "if ./app; then :; fi",
               "find app -exec ./app {} \\;", "printf 'x:\\n\\t./app | cat' | make -sf -");
  const auto [head, how] = GENERATE(
      table<std::string, std::string>({{"kill -SEGV $$", "SIGSEGV"}, {"exit 3", "status 3"}}));
  CAPTURE(command, head);
  const Sandbox box;
  const Ran ran = gate(box, command, "echo work", head);
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("on head, inside 'a'") && has("./app") && has(how));
}

TEST_CASE("a failure that starts in a later launch is an error") {
  const std::string ending = GENERATE("kill -SEGV $$", "exit 1");
  const Sandbox box;
  const Ran ran =
      gate(box, "./app | cat", "", "echo >>count; [ $(wc -l <count) -lt 3 ] || " + ending);
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("on head, inside 'a'"));
}

TEST_CASE("timed launches are not traced, and a crash in just one of them still shows") {
  const Sandbox box;
  const std::string note = "grep TracerPid /proc/$$/status >>$OUT/tracers\n";
  const Ran ran =
      gate(box, "./app | cat", "", note + "[ $(wc -l <$OUT/tracers) != 4 ] || kill -SEGV $$");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("on head, inside 'a'") && has("SIGSEGV"));
  CHECK(box.sh("sed 1d $OUT/tracers | cut -f2 | xargs") == "0 0 0");
}

TEST_CASE("a probe that only head's script makes is no failure") {
  const std::string probe =
      GENERATE("if ls /absent; then :; fi", "ls /absent || true", "which absent");
  const Sandbox box;
  const Ran ran = gate(box, "./app", "", probe + "\ntrue");
  CHECK(ran.status == 0);
  CHECK(ran.warnings().empty());
}

TEST_CASE("a failure on one input of a loop is an error") {
  const Sandbox box;
  CHECK(gate(box, "for i in 1 0; do echo $i | ./app; done", "read i", "read i; exit $i").status ==
        2);
}

TEST_CASE("a crash that only base has is base's failure") {
  const Sandbox box;
  CHECK_THAT(gate(box, "./app | cat", "kill -ABRT $$", "").err, has("on base") && has("SIGABRT"));
  CHECK(box.gate("compare HEAD~1 HEAD --accept a").status == 0);
}

TEST_CASE("a missing program is an error though both sides lack it") {
  const std::string command =
      GENERATE("cat app | build/app | wc -l", "./app; no-such-program",
               "./app | build/app 2>/dev/null | wc -l", "./app | no-such-program 2>&1 | wc -l",
               "./app | timeout 60 no-such-program | cat", "./app | ./perfgate.toml | cat",
               "./bench; ./microbench || ./app", "./bench 'a || b'; ./app",
               "./bench | grep -c x || ./app", "./app <ignored.txt | cat", "cd absent; ./app");
  CAPTURE(command);
  const Sandbox box;
  const Ran ran = gate(box, command, "", "");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("missing or cannot be used") && has("missing-program"));
}

TEST_CASE("commands that expect a failure pass without a warning") {
  const std::string command = GENERATE(
      "yes | ./app | head -1", "./app </dev/null | grep nothing | wc -l",
      "rm absent; mkdir .; ./app </dev/null", "no-such-program || ./app </dev/null",
      "if build/fast; then :; else ./app </dev/null; fi",
      "f() { absent || return 1; }; f || ./app </dev/null",
      "x=$(command -v absent); ./app </dev/null", "sleep 600 & ./app </dev/null; kill $!; wait",
      "(trap '' PIPE; yes) | ./app | head -1");
  CAPTURE(command);
  const Sandbox box;
  const Ran ran = gate(box, command, "cat", "cat");
  CHECK(ran.status == 0);
  CHECK(ran.warnings().empty());
}

TEST_CASE("a failure that head has by chance or tries again after is none") {
  const auto [command, head] = GENERATE(table<std::string, std::string>(
      {{"./app", "[ -e once ] || { : >once; exit 1; }"},
       {"rm -f once; until ./app; do :; done", "[ -e once ] || { : >once; exit 1; }"}}));
  const Sandbox box;
  CHECK(gate(box, command, "", head).status == 0);
}

TEST_CASE("a program that fails on both sides is warned of unless that is intended") {
  const std::string keys = GENERATE("", "exit_status = [0, 3]", "allow = ['inner-failure']");
  const Sandbox box;
  const Ran ran = gate(box, "./app | cat", "exit 3", "exit 3", keys);
  CHECK(ran.status == 0);
  CHECK(ran.warnings().empty() == !keys.empty());
}

TEST_CASE("a program that needs ptrace still runs") {
  const Sandbox box;
  box.write(
      "traced.c",
      "#include <sys/ptrace.h>\nint main(void) { return ptrace(PTRACE_TRACEME, 0, 0, 0) != 0; }");
  box.sh("cc traced.c -o traced");
  CHECK(gate(box, "./traced || exit 1", "", "").status == 0);
}

}  // namespace perfgate::testing
