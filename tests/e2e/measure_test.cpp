#include <fmt/format.h>

#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// Prints the next line of the side's file `values`, going round at its end.
constexpr const char* next_value = R"sh(#!/bin/sh
echo >>"$TMPDIR/count$1"
sed -n "$((($(wc -l <"$TMPDIR/count$1") - 1) % $(wc -l <values) + 1))p" values
)sh";

}  // namespace

TEST_CASE("the example's planted regression fails the gate") {
  const Ran ran = Sandbox().try_sh(shell_quote(PERFGATE_SOURCE_DIR "/examples/quickstart/run"));
  CHECK(ran.status == 0);
  CHECK_THAT(ran.out, has("FAIL: 'distinct' regressed"));
}

TEST_CASE("build and run flags need no config and the launcher reads a program's own figures") {
  const Sandbox box;
  box.commit_change("app.c", "int main(void) { return 0; }", R"(
    #include <stdlib.h>
    #include <string.h>
    #include <unistd.h>
    int main(void) { memset(malloc(64 << 20), 1, 64 << 20); return usleep(300000); })");
  box.write(box.outside() / "p.toml",
            "[policy]\nmethod = 'threshold'\nstatistic = 'min'\nruns = 3");
  const Ran ran =
      box.gate("compare HEAD~1 HEAD --build 'cc -o app app.c' --run ./app --policy $OUT/p.toml");
  CHECK(ran.status == 1);
  CHECK(ran.warnings().empty());
  const auto least = [&](const char* metric, const char* side) {
    return ran.result("./app", metric)[side]["min"].asDouble();
  };
  CHECK(least("peak_rss", "base") > 0.2 * mebibyte);
  CHECK(least("peak_rss", "base") < 2.5 * mebibyte);
  CHECK(least("peak_rss", "head") > 63 * mebibyte);
  CHECK(least("cpu_time", "head") > 0);
  CHECK(least("wall_time", "head") - least("cpu_time", "head") > 0.29);
  CHECK(ran.verdict("./app", "wall_time") == "regressed");
}

TEST_CASE("the sides take turns in a seeded and balanced order") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat side >>$OUT/order; echo 1") +
                                 "[policy]\nruns = 20\ndrop_first = 0");
  box.commit_change("side", "b", "h");
  const auto order = [&](int seed) {
    fs::remove(box.outside() / "order");
    CHECK(box.gate(fmt::format("compare HEAD~1 HEAD --seed {}", seed)).report["seed"] == seed);
    return box.read(box.outside() / "order");
  };
  const std::string first = order(1);
  REQUIRE(first.size() == 42);  // The last pair is only checked.
  for (std::size_t i = 0; i < 40; i += 4) {
    CHECK((first.substr(i, 4) == "bhhb" || first.substr(i, 4) == "hbbh"));
  }
  CHECK(order(1) == first);
  CHECK(order(2) != first);
}

TEST_CASE("measuring stops when the verdict is known and otherwise at its limits") {
  const Sandbox box;
  box.write("next", next_value);
  box.write("perfgate.toml", scored_benchmark("steady", "cat values >/dev/null; echo 5") +
                                 scored_benchmark("noisy", "./next 1") +
                                 scored_benchmark("hurried", "./next 2") +
                                 "[policy]\nmax_runs = 30\n"
                                 "[[policy.rule]]\nmatch = 'hurried'\ntime_limit = '1us'");
  box.commit_change("values", "100\n60\n140\n", "140\n60\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 0);
  CHECK(ran.result("steady", "score")["head"]["n"] == 16);
  CHECK(ran.result("noisy", "score")["head"]["n"] == 30);
  CHECK(ran.result("hurried", "score")["head"]["n"] == 5);
  CHECK(ran.verdict("noisy", "score") == "inconclusive");
  CHECK_THAT(ran.out, has("PASS: no regression proven in 3 benchmarks (2 inconclusive)."));
}

TEST_CASE("the first value is dropped by default and kept in the report") {
  const Sandbox box;
  box.write("next", next_value);
  box.write("perfgate.toml", scored_benchmark("a", "./next") +
                                 "[policy]\nmethod = 'threshold'\nstatistic = 'mean'\nruns = 3");
  box.commit_change("values", "5\n5\n5\n5\n", "900\n5\n5\n5\n");
  const Json::Value result = box.gate().result("a", "score");
  CHECK(result["verdict"] == "ok");
  CHECK(result["head"]["dropped"][0] == 900.0);
  CHECK(result["head"]["n"] == 3);
}

TEST_CASE("drop_first auto measures until the warm-up has ended") {
  const Sandbox box;
  box.write("next", next_value);
  box.write("perfgate.toml", scored_benchmark("a", "./next") + "[policy]\ndrop_first = 'auto'");
  const std::string warm_up = "900\n800\n700\n600\n500\n400\n300\n200\n";
  box.commit_change("values", warm_up + box.sh("yes 100 | head -99") + "\n",
                    warm_up + box.sh("yes 120 | head -99") + "\n");
  const Json::Value result = box.gate().result("a", "score");
  CHECK(result["verdict"] == "regressed");
  CHECK(result["head"]["dropped"].size() == 8);
  CHECK(result["head"]["max"] == 120.0);
}

TEST_CASE("a budget that is too small for any run is an error and not a pass") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a", "cat n") + scored_benchmark("b", "cat n"));
  box.commit_change("n", "10\n", "10.0\n");
  const Ran ran = box.gate("compare HEAD~1 HEAD --budget 1us");
  CHECK(ran.status == 2);
  CHECK(ran.result("b", "score")["error"]["kind"] == "unmeasurable");
  CHECK_THAT(ran.err, has("raise --budget"));
}

TEST_CASE("patterns convert their units and reduce repetitions to their median") {
  const Sandbox box;
  box.write("perfgate.toml", R"toml(
    [[benchmark]]
    name = "server"
    command = ["sh", "load"]
    [[benchmark.metric]]
    name = "throughput"
    pattern = 'requests/sec: ([0-9.]+)'
    unit = "1/s"
    [[benchmark.metric]]
    name = "latency"
    pattern = 'latency ([0-9.]+) ms'
    unit = "ms")toml");
  const std::string latencies = "; printf 'latency %s ms\\n' 1 900 2 >&2";
  box.commit_change("load", "echo requests/sec: 1000" + latencies,
                    "echo requests/sec: 800" + latencies);
  const Ran ran = box.gate();
  CHECK(ran.report["results"].size() == 2);
  CHECK(ran.verdict("server", "throughput") == "regressed");
  CHECK_THAT(ran.result("server", "throughput")["change"].asDouble(), near(-0.2));
  CHECK(ran.result("server", "latency")["head"]["max"] == 0.002);
}

TEST_CASE("csv is read from the output file or from standard output") {
  Sandbox box("a repo's name");
  box.environment["XDG_CACHE_HOME"] = box.outside() / "a cache's $name";
  box.write("perfgate.toml",
            fmt::format("[[benchmark]]\nname = 'micro'\nformat = 'csv'\ncommand = {}\n"
                        "[[policy.rule]]\nmatch = 'micro/lax'\nthreshold = '200%'",
                        GENERATE("'cat r.csv'", "'echo noise; cp r.csv {output}'",
                                 "['cp', 'r.csv', '{output}']")));
  const std::string header = "benchmark,metric,value,unit\n";
  box.commit_change("r.csv", header + "sort,time,1,ms\nlax,time,1,ms\nold,time,1,ms\n",
                    header + "sort,time,2000,us\nlax,time,2,ms\nnew,time,1,ms\n");
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  CHECK_THAT(ran.result("micro/sort", "time")["change"].asDouble(), near(1));
  CHECK(ran.verdict("micro/lax", "time") == "ok");
  CHECK(ran.verdict("micro/old", "time") == "removed");
  CHECK(ran.verdict("micro/new", "time") == "added");

  const Ran filtered = box.gate("compare HEAD~1 HEAD --filter '*/la?'");
  CHECK(filtered.status == 0);
  CHECK(filtered.report["results"].size() == 1);
  const Ran misspelt = box.gate("compare HEAD~1 HEAD --filter micro/srot");
  CHECK(misspelt.status == 2);
  CHECK_THAT(misspelt.err, has("did you mean 'micro/sort'?"));
}

TEST_CASE("size is exact and takes a file or a folder") {
  const Sandbox box;
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'file'\nsize = 'out/app'\n"
            "[[benchmark]]\nname = 'folder'\nsize = 'out'\n");
  box.write("out/data", std::string(900, 'x'));
  box.commit_change("out/app", std::string(100, 'x'), std::string(110, 'x'));
  const Ran ran = box.gate();
  CHECK(ran.status == 1);
  CHECK(ran.result("file", "file_size")["head"]["samples"][0] == 110.0);
  CHECK(ran.result("folder", "file_size")["head"]["samples"][0] == 1010.0);
  CHECK(ran.verdict("folder", "file_size") == "ok");
}

TEST_CASE("commands run in the config's folder with env and cwd and stdin and setup and prepare") {
  const Sandbox box;
  box.write("sub/perfgate.toml",
            scored_benchmark("a", "rm fresh && test -e ready && echo $(($(cat) * FACTOR))", R"(
              cwd = "work"
              stdin = "n"
              env = { FACTOR = 3 }
              setup = "touch ready; echo >>$OUT/setups"
              prepare = ["touch", "fresh"])"));
  box.write("sub/work/deeper/keep", "");
  box.commit_change("sub/n", "10\n", "20\n");
  const Ran ran = box.try_sh("cd sub/work/deeper; $PERFGATE compare --json $HOME/job.json");
  CHECK(ran.result("a", "score")["head"]["median"] == 60.0);
  CHECK(box.lines_in(box.outside() / "setups") == 2);
}

TEST_CASE("a direct command's arguments arrive untouched") {
  const Sandbox box;
  box.write("perfgate.toml", R"([[benchmark]]
    name = "a"
    command = ["./show", "", "a b", '"quoted"', '$HOME', "*"]
    [policy]
    runs = 1)");
  box.write("show", "#!/bin/sh\nprintf '<%s>' \"$@\" >$OUT/arguments\n");
  box.commit_change("n", "1", "2");
  CHECK(box.gate("compare HEAD~1 HEAD --measure-all").status == 3);
  CHECK(box.read(box.outside() / "arguments") == R"(<><a b><"quoted"><$HOME><*>)");
}

TEST_CASE("the sides' environments differ in no length and each has its own TMPDIR") {
  const Sandbox box;
  box.write("perfgate.toml", scored_benchmark("a",
                                              "env | sort >$OUT/$(cat side); pwd "
                                              ">>$OUT/$(cat side); touch $TMPDIR/x && echo 1"));
  box.commit_change("side", "base", "head");
  CHECK(box.gate().status == 0);
  const auto base = split(box.read(box.outside() / "base"), '\n');
  const auto head = split(box.read(box.outside() / "head"), '\n');
  REQUIRE(base.size() == head.size());
  for (std::size_t i = 0; i < base.size(); ++i) {
    CHECK(base[i].size() == head[i].size());
    if (base[i].starts_with("TMPDIR=")) CHECK(base[i] != head[i]);
  }
  CHECK_THAT(join(head, "\n"),
             has("PERFGATE_SOURCE=" + box.repository().string()) && has("TMPDIR="));
}

TEST_CASE("both sides of a pair get one seed unless the user has chosen it") {
  const Sandbox box;
  box.write("perfgate.toml",
            scored_benchmark(
                "a", "echo $PERFGATE_SEED $PYTHONHASHSEED $PERL_HASH_SEED >>$OUT/seeds; cat n",
                "env = { PERL_HASH_SEED = '7' }") +
                "[policy]\nruns = 5\n");
  box.commit_change("n", "1\n", "1.0\n");
  CHECK(box.gate("compare HEAD~1 HEAD --seed 1").status == 0);
  CHECK(box.sh("awk '$1 == $2 && $3 == 7' $OUT/seeds | uniq -c | awk '{print $1}' | xargs") ==
        "2 2 2 2 2 2 2");
}

}  // namespace perfgate::testing
