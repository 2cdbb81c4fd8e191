#include <unistd.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// `listen` installs a seccomp listener, as a container's runtime may, and then runs its arguments.
bool make_listener(const Sandbox& box) {
  box.write(box.outside() / "listen.c", R"(#include <fcntl.h>
      #include <linux/filter.h>
      #include <linux/seccomp.h>
      #include <sys/syscall.h>
      #include <sys/wait.h>
      #include <unistd.h>
      int main(int count, char** words) {
        struct sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
        struct sock_fprog program = {1, &allow};
        int status = 0;
        if (syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program) < 0) return 99;
        if (fork() == 0) execvp(words[1], words + 1);
        wait(&status);
        return WEXITSTATUS(status);
      })");
  if (box.try_sh("cc $OUT/listen.c -o $OUT/listen && $OUT/listen true").status == 0) return true;
  skip("it needs the right to install a seccomp filter");
  return false;
}

}  // namespace

TEST_CASE("a program that needs a seccomp listener of its own is run unwatched") {
  const Sandbox box;
  if (!make_listener(box)) return;
  box.write("perfgate.toml", "[build]\ncommand = '$OUT/listen cp n built'\n" +
                                 scored_benchmark("a", "$OUT/listen cat built"));
  box.commit_change("n", "10\n", "20\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  CHECK_THAT(ran.warnings(), has("could not be watched"));
}

TEST_CASE("under another listener programs run unwatched, and may still gain privileges") {
  const Sandbox box;
  if (!make_listener(box)) return;
  box.write("perfgate.toml",
            scored_benchmark("a", "grep -q 'NoNewPrivs:.0' /proc/self/status && cat n"));
  box.commit_change("n", "10\n", "20\n");
  const Ran ran = box.try_sh("$OUT/listen $PERFGATE compare HEAD~1 HEAD");
  CHECK(ran.status == 1);
  CHECK_THAT(ran.out, has("could not be watched"));
}

TEST_CASE("a watch that may not read a program's memory trusts nothing that it saw") {
  const Sandbox box;
  // It hides from its parents as every program does under Yama, and prints a file.
  box.write(box.outside() / "hide.c", R"(#include <stdio.h>
      #include <sys/prctl.h>
      int main(int count, char** words) {
        prctl(PR_SET_DUMPABLE, 0);
        FILE* file = fopen(words[1], "r");
        for (int letter; (letter = getc(file)) != EOF;) putchar(letter);
      })");
  box.sh("cc $OUT/hide.c -o $OUT/hide");
  const std::string gate =
      std::string(geteuid() == 0
                      ? "setpriv --bounding-set -sys_ptrace,-dac_override,-dac_read_search "
                      : "") +
      "$PERFGATE compare HEAD~1 HEAD";
  box.write("perfgate.toml", "[build]\ncommand = '$OUT/hide n >built'\nincremental = true\n" +
                                 scored_benchmark("a", "cat same; $OUT/hide built"));
  box.write("same", "");
  box.commit_change("n", "10\n", "20\n");
  const Ran ran = box.try_sh(gate);
  CHECK(ran.status == 1);
  CHECK_THAT(ran.out, has("could not be watched"));
}

TEST_CASE("what a 32-bit program runs is seen") {
  const Sandbox box;
  // It executes its first argument.
  box.write(box.outside() / "run32.s", R"(.globl _start
      _start: movl 8(%esp), %ebx; leal 8(%esp), %ecx; xorl %edx, %edx; movl $11, %eax; int $0x80
              movl $1, %ebx; movl $1, %eax; int $0x80
)");
  if (box.try_sh("cc -m32 -nostdlib -static $OUT/run32.s -o $OUT/run32 && $OUT/run32 /bin/true")
          .status != 0)
    return skip("it needs a kernel that runs 32-bit x86 programs");
  box.write("perfgate.toml", "[build]\ncommand = 'cc -static app.c -o app'\n" +
                                 scored_benchmark("a", "$OUT/run32 $PERFGATE_SOURCE/app"));
  box.write(".gitignore", "app\n");
  box.commit_change("app.c", "int puts(const char*); int main() { puts(\"1\"); }",
                    "int puts(const char*); int main() { puts(\"2\"); }");
  box.sh("cc -static app.c -o app");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("checkout"));
}

}  // namespace perfgate::testing
