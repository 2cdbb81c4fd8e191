#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/profiles.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Head spends twenty times as long in ns::planted, and the same in steady.
void commit_planted_function(const Sandbox& box, const std::string& benchmark_keys, int scale) {
  box.write("perfgate.toml",
            "[build]\ncommand = 'c++ -O1 -o app app.cpp'\n[[benchmark]]\nname = 'app'\n" +
                benchmark_keys);
  const std::string source = R"(
    volatile long sink;
    namespace ns { [[gnu::noinline]] void planted(int n) { for (int i = 0; i < n; ++i) sink = sink + i; } }
    [[gnu::noinline]] void steady(int n) { for (int i = 0; i < n; ++i) sink = sink ^ i; }
    int main() { steady(2 * SCALE); ns::planted(ROUNDS * SCALE); })";
  const std::string scaled = replaced(source, "SCALE", std::to_string(scale));
  box.commit_change("app.cpp", replaced(scaled, "ROUNDS", "1"), replaced(scaled, "ROUNDS", "20"));
}

void break_tools(Sandbox& box, const std::vector<std::string>& tools) {
  for (const std::string& tool : tools)
    box.write(box.outside() / "bin" / tool, "#!/bin/sh\necho refused >&2; exit 1\n");
  box.environment["PATH"].insert(0, (box.outside() / "bin").string() + ":");
}

}  // namespace

TEST_CASE("a TAU profile's total is gated and a rule gates a region") {
  const Sandbox box;
  const std::string config =
      "[[benchmark]]\nname = 'sim'\nformat = 'tau'\ncommand = 'cp tau $PROFILEDIR/profile.0.0.0'\n";
  box.write("perfgate.toml", config);
  box.commit_change(
      "tau", tau_file("TIME", {{"big", 990e3}, {"io [{a.c} {1,1}-{2,1}]", 10e3}, {"old", 1}}),
      tau_file("TIME", {{"big", 990e3}, {"io [{a.c} {5,1}-{6,1}]", 20e3}}));
  const Ran plain = box.gate();
  CHECK(plain.status == 0);
  CHECK(plain.report["results"].size() == 1);
  CHECK_THAT(plain.result("sim/total", "time")["change"].asDouble(), near(0.01, 1e-3));

  box.write("perfgate.toml",
            config +
                "[[policy.rule]]\nmatch = 'sim/*o'\n[[policy.rule]]\nmatch = 'sim/old'\n"
                "[[policy.rule]]\nmatch = 'sim/main'\nmetric = 'inclusive_time'\n");
  const Ran ruled = box.gate();
  CHECK(ruled.status == 1);
  CHECK(ruled.verdict("sim/io", "time") == "regressed");
  CHECK(ruled.verdict("sim/old", "time") == "removed");
  CHECK(ruled.verdict("sim/main", "inclusive_time") == "ok");

  box.write("perfgate.toml", config + "[[policy.rule]]\nmatch = 'sim/typo'\n");
  CHECK(box.gate().status == 2);
  box.write("perfgate.toml", replaced(config, "cp tau", "true"));
  CHECK(box.gate().result("sim", "all")["error"]["kind"] == "unreadable");
}

TEST_CASE("judge takes a TAU trial as one run") {
  const Sandbox box;
  for (int run = 0; run < 6; ++run) {
    for (const int rank : {0, 1}) {
      box.write(fmt::format("a/run{}/profile.{}.0.0", run, rank),
                tau_file("TIME", {{"f", 1000.0 + run}}));
      box.write(fmt::format("b/run{}/profile.{}.0.0", run, rank),
                tau_file("TIME", {{"f", 2000.0 + run}}));
    }
  }
  const Ran ran = box.gate("judge a b");
  CHECK(ran.status == 1);
  CHECK(ran.result("total", "time")["head"]["n"] == 6);
  CHECK(ran.result("total", "time")["explanation"]["slower"][0]["name"] == "f");
  CHECK(box.gate("judge a/run0 b/run0").status == 3);
}

TEST_CASE("a thread that idles does not hide a slowdown from the TAU gate") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[policy]\nextends = 'threshold-only'\n[[policy.rule]]\nmatch = 'f'\n");
  box.write("a/profile.0.0.0", tau_file("TIME", {{"f", 1e6}}));
  box.write("b/profile.0.0.0", tau_file("TIME", {{"f", 1.5e6}}));
  box.write("b/profile.0.0.1", tau_file("TIME", {{"idle", 1e3}}));
  const Ran ran = box.gate("judge a b");
  CHECK_THAT(ran.result("total", "time")["change"].asDouble(), near(0.5));
  CHECK_THAT(ran.result("f", "time")["change"].asDouble(), near(0.5));
  CHECK_THAT(ran.out, has("unlike sets of threads"));
}

TEST_CASE("callgrind's files are grouped into runs") {
  const Sandbox box;
  const auto write = [&](const std::string& path, const std::string& program) {
    box.write(path, "cmd: " + program + "\nevents: Ir\nfn=f\n0 100\n");
  };
  for (const char* const path :
       {"flat/2", "flat/3", "flat/5", "flat/6", "forks/run/1", "forks/run/2", "forks/run/3-01"})
    write(path, "app");
  for (const char* const path : {"flat/1", "flat/4"}) write(path, "sh");
  box.write("forks/run/3", "");
  const Json::Value result = box.gate("judge flat forks").result("total", "instructions");
  CHECK(result["base"]["n"] == 2);
  CHECK(result["base"]["median"].asDouble() == 300);
  CHECK(result["head"]["median"].asDouble() == 300);
}

TEST_CASE("a main loop gives initialisation time and time per step") {
  const Sandbox box;
  const std::string config = R"toml([[benchmark]]
name = "sim"
command = "cat log"
format = "tinyprofiler"
main_loop = "Evolve()"
steps = { file = "inputs", pattern = 'max_step *= *(\d+)' }
)toml";
  const std::string log = sample_profile("tinyprofiler");
  box.write("perfgate.toml", config);
  box.write("inputs", "max_step = 5\r\nmax_step = 10 # as ever\r\n# max_step = 1000\r\n");
  box.commit_change("log", log,
                    replaced(replaced(replaced(log, "... 10", "... 12"), " 8  80", "10  80"),
                             " 6  60", " 8  60"));
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  const auto medians = [&](const std::string& name, const std::string& metric) {
    const Json::Value result = ran.result("sim/" + name, metric);
    return fmt::format("{:g} {:g} {}", result["base"]["median"].asDouble(),
                       result["head"]["median"].asDouble(), result["outcome"].asString());
  };
  CHECK(medians("total", "time_per_step") == "0.8 1 fail");
  CHECK(medians("total", "init_time") == "2 2 pass");
  CHECK(medians("Push<a, b> (x)", "time_per_step") == "0.6 0.8 pass");
  CHECK(medians("Fill()", "time_per_step") == "0.2 0.2 pass");
  CHECK(medians("Fill()", "init_time") == "1 1 pass");
  CHECK_THAT(ran.out, has("'Push<a, b> (x)' accounts for 100% of the increase"));
  CHECK(box.gate("judge log log --main-loop 'Evolve()' --steps 4")
            .result("total", "time_per_step")["head"]["median"] == 2.5);

  box.write("perfgate.toml", replaced(config, "Evolve()", "Evolve"));
  CHECK_THAT(box.gate().err, has("no region 'Evolve'"));
  box.write("perfgate.toml", replaced(config, "max_step", "nsteps"));
  CHECK_THAT(box.gate().err, has("finds no number of steps in 'inputs'"));
  box.write("perfgate.toml", replaced(config, "tinyprofiler", "tau"));
  CHECK_THAT(box.gate().err, has("perfgate.toml:5: 'main_loop' needs a TinyProfiler report"));
}

TEST_CASE("a gated region that is folded into Other fails only if it grows past that") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[policy]\nextends = 'threshold-only'\non_removed = 'fail'\n[[policy.rule]]\nmatch = "
            "'Small'\n");
  const std::string log = sample_profile("tinyprofiler");
  box.write("folded", log);
  box.write("small", replaced(log, "REG::Evolve()          1       0.01", "Small 1 0.01"));
  box.write("large", replaced(log, "Fill()", "Small"));
  CHECK(box.gate("judge small folded").verdict("Small", "time") == "ok");
  CHECK(box.gate("judge folded large").verdict("Small", "time") == "regressed");
}

TEST_CASE("callgrind's instructions are gated") {
  const Sandbox box;
  commit_planted_function(box,
                          "format = 'callgrind'\ncommand = 'valgrind -q --tool=callgrind "
                          "--callgrind-out-file={output} ./app'\n[policy]\nruns = 2\n",
                          100'000);
  const Json::Value result = box.gate().result("app/total", "instructions");
  CHECK(result["verdict"] == "regressed");
  CHECK(result["explanation"]["slower"][0]["name"] == "ns::planted(int)");
}

TEST_CASE("compare --explain names the planted function with perf in every report") {
  const Sandbox box;
  if (box.try_sh("perf record -N -B --no-bpf-event -e cpu-clock -o $OUT/data true").status != 0)
    return skip("it needs perf");
  commit_planted_function(box, "command = './app'\n", 5'000'000);
  const Ran ran = box.gate(
      "compare HEAD~1 HEAD --explain --junit $OUT/j.xml --markdown $OUT/m.md --html $OUT/h.html");
  CHECK(ran.status == 1);
  const Json::Value explanation = ran.result("app", "wall_time")["explanation"];
  CHECK(explanation["source"] == "perf");
  CHECK_THAT(explanation["slower"][0]["name"].asString(), has("ns::planted"));
  for (const std::string& text : {ran.out, box.sh("xmllint --xpath '//failure/text()' $OUT/j.xml"),
                                  box.sh("cat $OUT/m.md"), box.sh("cat $OUT/h.html")})
    CHECK_THAT(text, has("ns::planted") && has("Total cpu_time"));
}

TEST_CASE("compare --explain falls back to callgrind and then to a note") {
  Sandbox box;
  commit_planted_function(box,
                          "command = './app; echo took $(cat size)'\n[[benchmark.metric]]\nname = "
                          "'t'\nunit = 's'\npattern = 'took (.+)'\n",
                          100'000);
  box.sh(
      "git checkout -q HEAD~1; echo 1 >size; git add size; git commit -qm a; git checkout -q @{-1} "
      "-- app.cpp; echo 2 >size; git commit -qam b");
  break_tools(box, {"perf"});
  const Ran counted = box.perfgate("compare HEAD~1 HEAD --explain --json $OUT/r.json");
  CHECK_THAT(counted.out,
             has("ns::planted(int)") && !has("steady") && has("These are instructions"));
  CHECK(box.perfgate("report $OUT/r.json").out == counted.out);

  break_tools(box, {"valgrind"});
  const Ran bare = box.gate("compare HEAD~1 HEAD --explain");
  CHECK(bare.status == 1);
  CHECK_THAT(bare.out, has("Install perf") && has("refused"));
  CHECK_THAT(box.gate().out, !has("Install perf"));
}

}  // namespace perfgate::testing
