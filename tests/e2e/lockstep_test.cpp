// Whether `auto` ends in lockstep depends on the machine's noise, so that is scripted in
// scripted/schedules_test.cpp. These check what holds on any machine.

#include <fmt/format.h>
#include <sched.h>

#include <csignal>
#include <thread>

#include "os/process/run.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// `work UNITS` computes in one process that never blocks. If a second copy is running, it creates
// $OUT/met, and then does as $CLASH says.
constexpr const char* work_source = R"(
  #include <fcntl.h>
  #include <stdio.h>
  #include <stdlib.h>
  #include <sys/file.h>
  #include <sys/stat.h>
  #include <unistd.h>
  int main(void) {
    if (chdir(getenv("OUT")) != 0) return 2;
    const char* clash = getenv("CLASH");
    if (flock(open(".", O_RDONLY), LOCK_EX | LOCK_NB) != 0) {
      mkdir("met", 0777);
      if (clash && *clash == 'f') return 1;
      if (clash && *clash == 'q') return 0;
      if (clash && *clash == 'h') {
        dprintf(open("pid", O_WRONLY | O_CREAT, 0666), "%d\n", getpid());
        pause();
      }
    }
    volatile unsigned long state = 1;
    for (long i = 0; i < UNITS * 10000000L; ++i) state = state * 3 + 1;
    return SLEEP ? usleep(SLEEP * 1000) : 0;
  })";

void commit_work(const Sandbox& box, const std::string& head_flags, const std::string& policy) {
  box.write("work.c", work_source);
  box.write("perfgate.toml",
            "[build]\ncommand = 'cc -O1 -o work work.c $(cat flags)'\n"
            "[[benchmark]]\nname = 'a'\ncommand = ['./work']\n[policy]\n" +
                policy);
  box.commit_change("flags", "-DUNITS=2 -DSLEEP=0", head_flags + "\n");
}

// Runs two copies of the script at once. One has "a" for $0, and the other "b".
std::vector<os::Finished> run_twice_on(int core, const std::string& script) {
  const Sandbox box;
  const os::Launch launch{.arguments = {"sh", "-c", script, "a"},
                          .directory = box.outside(),
                          .environment = box.environment,
                          .core = core};
  std::vector launches{launch, launch};
  launches[1].arguments.back() = "b";
  return os::run_together(launches);
}

}  // namespace

TEST_CASE("in lockstep whole process trees share one core") {
  const int core = sched_getcpu();
  const char* const script =
      "touch $0; until test -e a -a -e b; do sleep 0.01; done; "
      "setsid -w grep Cpus_allowed_list /proc/self/status";
  for (const os::Finished& finished : run_twice_on(core, script)) {
    CHECK(finished.tail == fmt::format("Cpus_allowed_list:\t{}\n", core));
  }
}

TEST_CASE("time without a core is told from time asleep") {
  if (!fs::exists("/proc/self/schedstat")) return skip("this kernel does not count it");
  const char* const script =
      "touch $0; until test -e a -a -e b; do :; done; i=0; "
      "while test $i -lt 50000; do i=$((i + 1)); done; sleep 0.2";
  for (const os::Finished& finished : run_twice_on(sched_getcpu(), script)) {
    CHECK(finished.usage.queued_seconds > 0);
    CHECK(finished.usage.running_seconds > 0);
    CHECK(finished.usage.wall_seconds - finished.usage.queued_seconds > 0.2);
  }
}

TEST_CASE("the watch tells threads from processes, and lets a program try itself out once") {
  struct Company {
    const char* code;
    bool is_any, has_peers;
  };
  const Company company =
      GENERATE(Company{"run([sys.executable, '-V'])", false, false},
               Company{"[run([sys.executable, '-V']) for _ in 'ab']", true, false},
               Company{"run(['/bin/true'])", true, false},
               Company{"threading.Thread().start()", true, true});
  const Sandbox box;
  os::Launch launch{
      .arguments = {"/usr/bin/python3", "-I", "-c",
                    std::string("import sys, threading; from subprocess import run; ") +
                        company.code},
      .directory = box.outside(),
      .environment = box.environment};
  launch.watching = os::Watching::files_and_company;
  const os::FileUse use = os::run_together({&launch, 1}).front().file_use.value_or(os::FileUse());
  CHECK(use.had_company == company.is_any);
  CHECK(use.had_peers == company.has_peers);
}

TEST_CASE("a lockstep run gives its schedule and its reason and solo times") {
  const Sandbox box;
  commit_work(box, "-DUNITS=8 -DSLEEP=0", "schedule = 'lockstep'");
  const Ran ran = box.gate("compare HEAD~1 HEAD --verbose");
  const Json::Value result = ran.result("a", "wall_time");
  CHECK(result["verdict"] == "regressed");
  CHECK(fs::exists(box.outside() / "met"));
  CHECK(result["head"]["n"].asInt() >= 5);
  CHECK(result["head"].isMember("lockstep") == (result["schedule"] == "lockstep"));
  CHECK_THAT(ran.out, has(", as " + result["schedule_reason"].asString()));
}

// On a busy machine, one run's solo pairs may rightly leave it unconfirmed.
TEST_CASE("a plain command gets its verdict in lockstep by default") {
  const Sandbox box;
  commit_work(box, "-DUNITS=2 -DSLEEP=0 -g", "layout = 'as-built'\ntime_limit = '15s'");
  Json::Value result;
  for (int tries = 0; tries < 10 && result["schedule"] != "lockstep"; ++tries)
    result =
        box.gate("compare HEAD~1 HEAD --measure-all --threshold 100%").result("a", "wall_time");
  CHECK(result["schedule"] == "lockstep");
  CHECK(fs::exists(box.outside() / "met"));
}

TEST_CASE("an added sleep fails under every schedule") {
  const Sandbox box;
  commit_work(box, "-DUNITS=2 -DSLEEP=150",
              fmt::format("schedule = '{}'", GENERATE("auto", "lockstep")));
  const Json::Value result = box.gate().result("a", "wall_time");
  CHECK(result["verdict"] == "regressed");
  CHECK(result["schedule"] == "interleaved");
  CHECK_FALSE(fs::exists(box.outside() / "met"));
}

TEST_CASE("a benchmark that cannot run twice at once still gets its verdict") {
  Sandbox box;
  box.environment["CLASH"] = GENERATE("fail", "quit", "hang");
  commit_work(box, "-DUNITS=8 -DSLEEP=0", "schedule = 'lockstep'");
  const Ran ran = box.gate();
  CHECK(fs::exists(box.outside() / "met"));
  CHECK(ran.status == 1);
  CHECK(ran.result("a", "wall_time")["schedule"] == "interleaved");
}

TEST_CASE("no child is left when the gate is killed in lockstep") {
  Sandbox box;
  box.environment["CLASH"] = "hang";
  commit_work(box, "-DUNITS=8 -DSLEEP=0", "schedule = 'lockstep'");
  const pid_t gate = box.start_gate("compare HEAD~1 HEAD", "gate");
  REQUIRE(wait_for_line(box.outside() / "pid"));
  kill(gate, SIGKILL);
  CHECK(box.finish(gate, "gate").status == -SIGKILL);
  const pid_t child = std::stoi(box.read(box.outside() / "pid"));
  for (int tries = 0; tries < 6000 && kill(child, 0) == 0; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  CHECK(kill(child, 0) != 0);
}

TEST_CASE("what is known to rule lockstep out is given as the reason") {
  const auto [keys, reason] = GENERATE(table<std::string, std::string>({
      {"command = './run >$OUT/shared'\n[policy]", "writes to a file outside its tree"},
      {"command = './run'\nprepare = 'true'\n[policy]", "'prepare'"},
      {"command = './run'\n[policy]\nruns = 5", "number of runs is fixed"},
      {"command = './run'\n[policy]\nschedule = 'interleaved'", "the policy says so"},
      {"command = './run'\nmetric = [{ name = 'wall_time', pattern = '(1)', unit = 's' }]\n"
       "[policy]\nschedule = 'lockstep'",
       "reports its own figures"},
  }));
  const Sandbox box;
  box.write("perfgate.toml", "[[benchmark]]\nname = 'a'\n" + keys + "\nthreshold = '9000%'");
  box.commit_change("run", "#!/bin/sh\necho 1", "#!/bin/sh\necho  1");
  const Json::Value result = box.gate().result("a", "wall_time");
  CHECK(result["schedule"] == "interleaved");
  CHECK_THAT(result["schedule_reason"].asString(), has(reason));
}

TEST_CASE("every pair gets fresh copies and another size of environment") {
  const Sandbox box;
  // Keeping a link to each copy stops its inode from being used again.
  box.write("run",
            "#!/bin/sh\nln run $OUT/link$$; ls -i run >>$OUT/inodes\n"
            "env | wc -c >>$OUT/sizes; echo 1\n");
  box.write("perfgate.toml", "build.command = 'echo >>$OUT/builds'\n" +
                                 scored_benchmark("a", "./run") + "[policy]\nruns = 5");
  box.commit_change("n", "1", "2");
  const Ran ran = box.gate("compare HEAD~1 HEAD --seed 1 --measure-all --verbose");
  CHECK(box.sh("sort -u $OUT/inodes | wc -l") == "12");
  CHECK(box.sh("head -n 12 $OUT/sizes | uniq -c | grep -c '^ *2 '") == "6");
  CHECK_THAT(ran.out, has("byte-identical on both sides"));
  CHECK(box.gate().status == 0);
  CHECK(box.lines_in(box.outside() / "builds") == 2);
}

TEST_CASE("an identical program changes no verdict and is not mentioned beside a regression") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "./run"));
  box.write("run", "#!/bin/sh\ncat n\n");
  box.commit_change("n", "1\n", "2\n");
  const Ran same = box.gate("compare HEAD~1 HEAD --verbose");
  CHECK(same.status == 1);
  CHECK_THAT(same.out, !has("byte-identical"));
  box.write("run", "#!/bin/sh\ncat  n\n");
  CHECK_THAT(box.gate("compare --verbose").out, !has("byte-identical"));
}

}  // namespace perfgate::testing
