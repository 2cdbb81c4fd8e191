#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/profiles.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

std::vector<std::string> region_names(const Json::Value& regions) {
  std::vector<std::string> names;
  for (const Json::Value& region : regions) names.push_back(region["name"].asString());
  return names;
}

using RegionNames = std::vector<std::string>;

}  // namespace

TEST_CASE("explain ranks what moved and matches regions whose lines moved") {
  const Sandbox box;
  box.write("a", tau_file("GET_TIME_OF_DAY", {{"f [{a.c} {10,1}-{20,1}]", 400e3, 10},
                                              {"loop [{a.c} {30,1}-{31,1}]", 100e3},
                                              {"loop [{a.c} {40,1}-{41,1}]", 300e3},
                                              {"gone", 50e3},
                                              {"g", 140e3},
                                              {"tiny", 10e3}}));
  box.write("b", tau_file("P_WALL_CLOCK_TIME", {{"f [{a.c} {15,1}-{25,1}]", 800e3, 20},
                                                {"loop [{a.c} {40,1}-{41,1}]", 100e3},
                                                {"loop [{a.c} {100,1}-{101,1}]", 330e3},
                                                {"fresh", 60e3},
                                                {"g", 40e3},
                                                {"tiny", 19e3},
                                                {"speck", 1e3}}));
  const Ran ran = box.gate("explain a b");
  CHECK(ran.status == 0);
  CHECK(ran.out.starts_with("Total P_WALL_CLOCK_TIME: 1.000 s on base, 1.350 s on head, +35.0%\n"));
  CHECK(
      ran.out.ends_with("'f' grew by more than the total did; it is called more often (calls "
                        "+100.0%), so look at its callers.\n"));
  CHECK_THAT(ran.out, has("Only head has 'fresh', 'speck'") && !has("main regions"));
  CHECK_THAT(ran.report["total"]["change"].asDouble(), near(0.35));
  CHECK(region_names(ran.report["slower"]) == RegionNames{"f", "fresh", "loop [a.c:100]"});
  CHECK(region_names(ran.report["faster"]) == RegionNames{"g", "gone"});
  CHECK_THAT(ran.report["slower"][0]["delta"].asDouble(), near(0.4));
  CHECK(ran.report["faster"][1]["only_on"] == "base");

  CHECK(box.gate("explain a b --top 1").report["slower"].size() == 1);
  CHECK(box.gate("explain a b --min-share 0.5%").report["slower"].size() == 4);
  CHECK(box.perfgate("explain a b --json saved.json").status == 0);
  CHECK(box.perfgate("report saved.json").out == ran.out);
  CHECK(box.perfgate("report saved.json --junit j.xml").status == 2);
  CHECK_THAT(box.perfgate("explain a b --markdown -").out,
             has("| fresh<br><sub>calls 1</sub> | - | 60.00 ms | +60.00 ms | new |"));

  box.write("c", replaced(box.read("a"), "\"main\"", "\"other\""));
  CHECK_THAT(box.perfgate("explain a c").out,
             has("The main regions differ: 'main' on base and 'other' on head"));
}

TEST_CASE("explain takes the mean over ranks and shows every other counter") {
  const Sandbox box;
  const auto write_trial = [&](const std::string& trial, double slow_rank, double operations,
                               double misses) {
    for (const int rank : {0, 1}) {
      const auto write = [&](const std::string& counter, double value) {
        box.write(fmt::format("{}/MULTI__{}/profile.{}.0.0", trial, counter, rank),
                  tau_file(counter, {{"f", value}}));
      };
      write("LINUX_TIMERS", rank == 0 ? 1e6 : slow_rank);
      write("PAPI_FP_OPS", operations);
      write("PAPI_L2_DCM", misses);
    }
  };
  write_trial("a", 1e6, 4e9, 5);
  write_trial("uneven", 3e6, 4e9, 50);
  write_trial("busy", 3e6, 8e9, 5);
  write_trial("missing", 3e6, 4e9, 1e8);
  const Ran ran = box.gate("explain a uneven");
  const Json::Value& counters = ran.report["slower"][0]["counters"];
  CHECK(ran.report["total"]["head"].asDouble() == 2);
  CHECK(counters["GFLOP/s"]["base"].asDouble() == 4);
  CHECK(counters["GFLOP/s"]["head"].asDouble() == 2);
  CHECK(counters["PAPI_L2_DCM"]["head"].asDouble() == 50);
  CHECK(counters["imbalance"]["head"].asDouble() == 1.5);
  // 45 more misses cannot cost a second.
  CHECK_THAT(ran.out, has("uneven load"));
  CHECK_THAT(box.perfgate("explain a busy").out, has("does more work"));
  CHECK_THAT(box.perfgate("explain a missing").out, has("waits more for memory"));

  box.sh(
      "rm busy/MULTI__PAPI_FP_OPS/profile.1.0.0; sed -i 4d "
      "uneven/MULTI__PAPI_L2_DCM/profile.1.0.0");
  CHECK_THAT(box.perfgate("explain a busy").err, has("some metrics have more files"));
  const Ran damaged = box.perfgate("explain a uneven");
  CHECK(damaged.status == 2);
  CHECK_THAT(damaged.err, has("uneven/MULTI__PAPI_L2_DCM/profile.1.0.0:4:"));
  CHECK_THAT(box.perfgate("explain a/MULTI__PAPI_FP_OPS a/MULTI__PAPI_L2_DCM").err,
             has("no metric in common"));
}

TEST_CASE("a row that was folded into Other is not removed") {
  const Sandbox box;
  const std::string log = sample_profile("tinyprofiler");
  box.write("a", log);
  box.write("b", replaced(log, "Fill()", "Sync()"));
  const Ran ran = box.gate("explain a b");
  CHECK(ran.report["faster"][0]["folded_on"] == "head");
  CHECK(ran.report["removed"].empty());
  CHECK_THAT(ran.out, has("< 90.00 ms") && !has("removed") && !has("Only base"));
}

TEST_CASE("a folder of runs is their mean and what they cannot tell apart is marked") {
  const Sandbox box;
  for (int run = 0; run < 6; ++run) {
    box.write(fmt::format("a/{}", run),
              fmt::format("m;steady {}\nm;wild {}\n", 100 + run, run % 2 * 100));
    box.write(fmt::format("b/{}", run),
              fmt::format("m;steady {}\nm;wild {}\n", 130 + run, run % 2 * 180));
  }
  const Ran ran = box.gate("explain a b");
  CHECK(ran.report["total"]["base"].asDouble() == 152.5);
  CHECK(ran.report["slower"][0]["within_noise"] == true);
  CHECK(ran.report["slower"][1]["within_noise"].isNull());
  CHECK_THAT(ran.report["suggestion"].asString(), has("'steady'"));

  box.write("b/7", sample_profile("tau"));
  CHECK_THAT(box.perfgate("explain a b").err, has("b/7:1: this is tau"));
  CHECK_THAT(box.perfgate("explain a b/7").err, has("cannot be compared"));
  CHECK_THAT(box.perfgate("explain a b/7 --json b/7").err, has("would be overwritten"));
}

}  // namespace perfgate::testing
