// The gate runs as one made-up user, and its child becomes another, as it would under sudo.

#include <unistd.h>

#include <csignal>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// With an argument, it and a child note their ids and hang. With "daemon", only the child does.
constexpr const char* becomes_another_user = R"(
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
int main(int count, char** words) {
  if (setresuid(61002, 61002, 61002) != 0) return 9;
  if (count == 1 || (fork() != 0 && words[1][0] == 'd')) return 0;
  FILE* pids = fopen(getenv("PIDS"), "a");
  fprintf(pids, "%d\n", getpid());
  fclose(pids);
  sleep(900);
})";

class TwoUsers : public Sandbox {
 public:
  TwoUsers() { environment["PIDS"] = pids(); }
  ~TwoUsers() {
    for (const std::string& pid : left()) kill(std::stoi(pid), SIGKILL);
  }

  // Call it after the last commit. If it cannot be done, the test is marked as skipped.
  [[nodiscard]] bool set_up() {
    write(outside() / "other.c", becomes_another_user);
    write(
        outside() / "gate",
        "#!/bin/sh\nexec setpriv --reuid 61001 --regid 61001 --clear-groups $OUT/perfgate \"$@\"");
    const bool works = geteuid() == 0 && try_sh(R"(set -e; cd $OUT; cp $PERFGATE perfgate
        cc other.c -o bin/other; touch $PIDS; chown -R 61001 $HOME; chmod 755 $HOME
        chown 61002:61001 bin/other $PIDS; chmod 4750 bin/other
        setpriv --reuid 61001 --regid 61001 --clear-groups sh -c 'other && ./perfgate --version')")
                                                 .status == 0;
    environment["PERFGATE"] = outside() / "gate";
    if (!works) skip("it needs root, and a temporary folder that allows set-user-id programs");
    return works;
  }

  [[nodiscard]] fs::path pids() const { return outside() / "pids"; }
  [[nodiscard]] std::vector<std::string> left() const {
    const std::string all(fs::exists(pids()) ? trim(read(pids())) : "");
    return all.empty() ? std::vector<std::string>() : split(all, '\n');
  }
};

// Only a gate that has given up on a process can end while that still runs.
void check_that_it_names_what_is_left(const TwoUsers& box, const std::string& message) {
  REQUIRE_FALSE(box.left().empty());
  for (const std::string& pid : box.left()) {
    CHECK(kill(std::stoi(pid), 0) == 0);
    CHECK_THAT(message, has("process " + pid + " ('other "));
  }
}

}  // namespace

TEST_CASE("a timeout ends the run if its program cannot be killed") {
  TwoUsers box;
  const auto benchmark = [](const std::string& name, const std::string& command) {
    return scored_benchmark(name, command, "timeout = '3s'");
  };
  box.write(
      "perfgate.toml",
      GENERATE_REF(benchmark("a", "exec other hang") + benchmark("b", "exec other hang"),
                   benchmark("a", "other hang; echo 1"),
                   "[build]\ncommand = 'other hang'\ntimeout = '3s'\n" + benchmark("a", "echo 1")));
  box.commit_change("n", "1", "2");
  if (!box.set_up()) return;
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK(ran.report["verdict"] == "error");
  CHECK(box.left().size() == 2);
  CHECK_THAT(ran.err, has("timed out after 3") && has("sudo kill"));
  check_that_it_names_what_is_left(box, ran.err);
}

TEST_CASE("a signal ends the run though its program cannot be killed") {
  const int signal = GENERATE(SIGINT, SIGTERM);
  TwoUsers box;
  box.write("perfgate.toml", scored_benchmark("a", "exec other hang", "setup = 'other daemon'"));
  box.commit_change("n", "1", "2");
  if (!box.set_up()) return;
  const pid_t gate = box.start_gate("compare HEAD~1 HEAD", "gate");
  // Each side's daemon, and then the benchmark and its child.
  for (int tries = 0; tries < 6000 && box.left().size() < 4; ++tries) usleep(10'000);
  kill(gate, signal);
  const Ran ran = box.finish(gate, "gate");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("interrupted by SIG"));
  check_that_it_names_what_is_left(box, ran.err);
}

TEST_CASE("a daemon that cannot be killed is named, and the run goes on") {
  TwoUsers box;
  box.write("perfgate.toml",
            GENERATE(scored_benchmark("a", "cat n", "setup = 'other daemon'"),
                     "[build]\ncommand = 'other daemon'\n" + scored_benchmark("a", "cat n")));
  box.commit_change("n", "1\n", "2\n");
  if (!box.set_up()) return;
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  check_that_it_names_what_is_left(box, ran.warnings());
}

}  // namespace perfgate::testing
