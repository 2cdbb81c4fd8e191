#include <fmt/format.h>

#include <csignal>

#include "support/catch.hpp"
#include "support/cluster.hpp"
#include "support/profiles.hpp"

namespace perfgate::testing {
namespace {

std::string on_slurm(const std::string& name, const std::string& command,
                     const std::string& keys = "") {
  return scored_benchmark(name, command, "runner = 'slurm'\n" + keys);
}

// `app` prints 1 on base and 2 on head. `app wait` first waits for the file $OUT/go.
void commit_cluster_project(const Sandbox& box, const std::string& config) {
  box.write("perfgate.toml", config + "\n[policy]\nmethod = 'threshold'\nruns = 2\n");
  const std::string app = R"(#!/bin/sh
      echo $SLURM_JOB_ID $SLURMD_NODENAME $OMP_NUM_THREADS $SLURM_CPUS_PER_TASK SCORE "$@" >>$OUT/log
      if [ "$1" = wait ]; then echo >$OUT/waiting; until [ -e $OUT/go ]; do sleep 0.1; done; fi
      echo )";
  box.commit_change("app", replaced(app, "SCORE", "base") + "1",
                    replaced(app, "SCORE", "head") + "2");
}

std::string job_error(const Ran& ran, const std::string& benchmark) {
  return ran.result(benchmark, "score")["error"]["message"].asString();
}

}  // namespace

TEST_CASE("on Slurm the sides take turns in one allocation and the problem grows", "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  commit_cluster_project(
      box, "[slurm]\nsetup = ['echo $SLURM_JOB_PARTITION >>$OUT/setups']\n" +
               on_slurm("s", "./app {cells}",
                        "nodes = [1, 2]\nthreads = 2\nweak_scaling = { cells = [64, 32, 16] }"));
  const Ran ran = box.gate("compare HEAD~1 HEAD --html $OUT/r.html --markdown $OUT/r.md");
  CHECK(ran.status == 1);
  CHECK_THAT(ran.warnings(), has("'s/nodes=2' prints 2 figures") && !has("nodes=1"));
  // The log then calls the jobs 1 and 2.
  box.sh(fmt::format("sed -i 's/^{} /1 /; t; s/^{} /2 /' $OUT/log", cluster.id(1), cluster.id(2)));
  CHECK(box.sh("grep ^2 $OUT/log | sort -u") ==
        "2 n1 2 2 base 128 32 16\n2 n1 2 2 head 128 32 16\n2 n2 2 2 base 128 32 16\n2 n2 2 2 head "
        "128 32 16");
  CHECK(box.sh("grep ^1 $OUT/log | cut -d' ' -f6- | sort -u") == "64 32 16");
  CHECK(std::stoi(box.sh("grep ^1 $OUT/log | uniq | wc -l")) > 2);
  CHECK(box.sh("cat $OUT/setups") == "debug\ndebug");
  CHECK(ran.result("s/nodes=2", "score")["job"]["nodes"] == "n[1-2]");
  CHECK(ran.report["scaling"][0]["points"][1]["head"]["efficiency"].asDouble() == 1);
  for (const std::string& text :
       {ran.out, box.read(box.outside() / "r.html"), box.read(box.outside() / "r.md")})
    CHECK_THAT(text, has("Weak scaling of") && has("head efficiency"));
}

TEST_CASE("the time of srun is not the program's", "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  box.write(box.outside() / "bin/srun", "#!/bin/sh\nsleep 2; exec /usr/bin/srun \"$@\"");
  commit_cluster_project(box,
                         "[[benchmark]]\nname = 't'\nrunner = 'slurm'\nnodes = 2\ncommand = "
                         "'./app; test $SLURM_PROCID = 0 || sleep 0.2'");
  const Json::Value time = box.gate().result("t", "wall_time");
  CHECK(time["head"]["min"].asDouble() >= 0.2);
  CHECK(time["head"]["min"].asDouble() < 2);
}

TEST_CASE("the Slurm example fails on two nodes alone and names the region", "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  box.sh("cp -r " + shell_quote(PERFGATE_SOURCE_DIR) + "/examples/slurm/project/. .");
  const std::string config =
      replaced(replaced(box.read("perfgate.toml"), "} 200", "} 5"), "= 200", "= 5");
  box.write("perfgate.toml", replaced(config, "25%", "400%") +
                                 "method = 'threshold'\nstatistic = 'min'\nruns = 3\n");
  // A huge effect: half a second a step, where there is a neighbour.
  const std::string source = "#include <unistd.h>\n" + box.read("heat.cpp");
  box.commit_change("heat.cpp", source,
                    replaced(source, "  shift(1,", "  usleep(500000);\n  shift(1,"));
  const Ran ran = box.gate();
  CHECK(ran.verdict("heat/nodes=1/total", "time") == "ok");
  CHECK(ran.result("heat/nodes=2/total", "time")["explanation"]["slower"][0]["name"] ==
        "FillBoundary()");

  box.write("perfgate.toml", replaced(config, "max_jobs", "srun_args = ['--mpi=none']\nmax_jobs"));
  CHECK_THAT(box.gate("compare HEAD~1 HEAD --filter heat/nodes=2").err, has("--mpi=pmi2"));
}

TEST_CASE("a job that is rejected or can never start is an error with the reason", "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  const auto error_with = [&](const std::string& settings) {
    commit_cluster_project(box, fmt::format("[slurm]\n{}\n{}", settings, on_slurm("s", "./app")));
    const Ran ran = box.gate("compare HEAD~1 HEAD --accept s");
    CHECK(ran.status == 2);
    return job_error(ran, "s");
  };
  CHECK_THAT(error_with("partition = 'none'"), has("rejected") && has("Invalid partition"));
  CHECK_THAT(error_with("time = '1h'"), has("can never start (Partition"));
  CHECK_THAT(error_with("sbatch_args = ['--hold']\nqueue_timeout = '1s'"), has("JobHeldUser"));
  CHECK_THAT(error_with("setup = 'no-such-module'"), has("FAILED") && has("no-such-module"));
  cluster.await("CANCELLED CANCELLED FAILED");
}

TEST_CASE("a job that is cancelled or loses its node is an error and the others count",
          "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  cluster.use_spare_nodes();
  const std::string all = "nodes = 2\nthreads = 2";
  commit_cluster_project(
      box, on_slurm("running", "./app wait", all) + on_slurm("pending", "./app", all) +
               on_slurm("lost", "./app wait", all) + on_slurm("fine", "./app", "threads = 2"));
  const pid_t gate = box.start_gate("compare HEAD~1 HEAD", "gate");
  cluster.await("RUNNING PENDING PENDING PENDING");
  box.sh(fmt::format("scancel {}; scancel {}", cluster.id(2), cluster.id(1)));
  cluster.await("CANCELLED CANCELLED RUNNING PENDING");
  box.sh("scontrol update nodename=spare2 state=down reason=test");
  const Ran ran = box.finish(gate, "gate");
  CHECK_THAT(job_error(ran, "running"), has("CANCELLED"));
  CHECK_THAT(job_error(ran, "pending"), has("CANCELLED"));
  CHECK_THAT(job_error(ran, "lost"), has("NODE_FAIL"));
  CHECK(ran.verdict("fine", "score") == "regressed");
}

TEST_CASE("on Slurm a timeout ends a rank's children and a cancelled step is not base's fault",
          "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  const std::string command = "compare HEAD~1 HEAD --accept s --cache-dir $OUT/%j";
  commit_cluster_project(
      box, on_slurm("s", "./app wait --launcher srun -x; true", "timeout = '1s'\nnodes = 2"));
  CHECK(box.gate(command).result("s", "score")["error"]["kind"] == "timeout");
  CHECK(box.sh("cut -d' ' -f2 $OUT/log | sort -u | xargs; rm $OUT/waiting") == "n1 n2");

  commit_cluster_project(box, on_slurm("s", "./app $(grep -q base app && echo wait)"));
  const pid_t gate = box.start_gate(command, "gate");
  REQUIRE(wait_for_line(box.outside() / "waiting"));
  box.sh(fmt::format("scancel $(squeue --steps --jobs={} --noheader --format=%i | grep -v batch)",
                     cluster.id(2)));
  const Ran ran = box.finish(gate, "gate");
  CHECK(ran.status == 2);
  CHECK_THAT(job_error(ran, "s"), has("Slurm did not run 's' to its end"));
}

TEST_CASE("a job that runs out of time is an error", "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  commit_cluster_project(box, on_slurm("s", "./app wait"));
  const pid_t gate = box.start_gate("compare HEAD~1 HEAD", "gate");
  REQUIRE(wait_for_line(box.outside() / "waiting"));
  box.sh(fmt::format("scontrol update jobid={} endtime=now+1", cluster.id(1)));
  const Ran ran = box.finish(gate, "gate");
  CHECK(ran.status == 2);
  CHECK(ran.result("s", "score")["error"]["kind"] == "timeout");
  CHECK_THAT(job_error(ran, "s"), has("TIMEOUT") && has("raise 'time'"));
}

TEST_CASE("jobs are bounded and an interrupt cancels them", "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  commit_cluster_project(
      box, "[slurm]\nmax_jobs = 2\n" + on_slurm("s", "./app wait", "matrix = { n = [1, 2, 3] }"));
  const pid_t gate = box.start_gate("compare HEAD~1 HEAD", "gate");
  cluster.await("RUNNING RUNNING");
  kill(gate, SIGINT);
  CHECK(box.finish(gate, "gate").status == 2);
  cluster.await("CANCELLED CANCELLED");
}

TEST_CASE("resuming after a kill keeps finished results and takes over running jobs", "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  commit_cluster_project(box, "[slurm]\nmax_jobs = 1\n" + on_slurm("done", "./app") +
                                  on_slurm("running", "./app wait") + on_slurm("later", "./app"));
  const pid_t first = box.start_gate("compare HEAD~1 HEAD", "first");
  cluster.await("COMPLETED RUNNING");
  kill(first, SIGKILL);
  CHECK(box.finish(first, "first").status == -SIGKILL);

  const pid_t second = box.start_gate("compare HEAD~1 HEAD --resume", "second");
  box.sh(fmt::format(
      "timeout 60 sh -c 'until grep -qw \"took over job {}\" ~/second.err; do sleep 0.1; done'; "
      "touch $OUT/go",
      cluster.id(2)));
  const Ran ran = box.finish(second, "second");
  for (const char* const name : {"done", "running", "later"})
    CHECK(ran.verdict(name, "score") == "regressed");
  cluster.await("COMPLETED COMPLETED COMPLETED");

  // Results for other code are not taken.
  box.commit_change("app", "#!/bin/sh\necho 5", "#!/bin/sh\necho 5.0");
  CHECK(box.gate("compare HEAD~1 HEAD --resume --filter done").verdict("done", "score") == "ok");
}

// Its nodes have a mount of their own, so it does not share the cluster.
TEST_CASE("a cache folder that the nodes cannot see is refused") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  if (box.try_sh("unshare --mount true").status != 0) return skip("it needs a mount namespace");
  fs::create_directory(box.environment["UNSHARED"] = box.outside() / "local");
  const Cluster cluster(box);
  commit_cluster_project(box, on_slurm("s", "./app"));
  const Ran ran = box.gate("compare HEAD~1 HEAD --cache-dir $OUT/local");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("cannot see the cache folder") && has("--cache-dir"));
}

TEST_CASE("without Slurm a dry run prints the scripts and a real run says what is missing") {
  Sandbox box;
  commit_cluster_project(box,
                         "[build]\ncommand = ': >$OUT/built'\n"
                         "[slurm]\naccount = 'a b'\nqos = 'q'\nconstraint = 'x|y'\ntime = "
                         "'90m'\nsetup = ['module load mpi']\n"
                         "sbatch_args = ['--exclusive']\n" +
                             on_slurm("s", "./app {cells}",
                                      "nodes = [1, 8]\nranks_per_node = 4\nthreads = "
                                      "3\nweak_scaling = { cells = [64, 32, 16] }"));
  box.environment["PATH"] = box.outside() / "bin";
  box.write(box.outside() / "bin/sh", "#!/bin/sh\nexec /bin/sh \"$@\"");
  const Ran dry = box.perfgate("compare HEAD~1 HEAD --dry-run");
  CHECK(dry.status == 0);
  for (const char* const text :
       {"#SBATCH --nodes=8\n", "#SBATCH --cpus-per-task=3\n", "--account=\"a b\"", "--qos=q",
        "--constraint=x|y", "--time=01:30:00", "#SBATCH --exclusive", "\nmodule load mpi\n",
        "OMP_NUM_THREADS=3", "--ntasks=32", "--cpu-bind=cores", "./app 128 64 32"})
    CHECK_THAT(dry.out, has(text));
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("sbatch is not on PATH"));
  CHECK_FALSE(fs::exists(box.outside() / "built"));
}

TEST_CASE("weak scaling works without Slurm and needs powers of two") {
  const Sandbox box;
  const std::string config = scored_benchmark("s", "echo $(($(./app) * {n}))",
                                              "nodes = [1, 4]\nweak_scaling = { n = [10] }");
  commit_cluster_project(box, config);
  const Json::Value point = box.finish(box.start_gate("compare HEAD~1 HEAD", "saved"), "saved")
                                .report["scaling"][0]["points"][1];
  CHECK(point["head"]["value"].asDouble() == 80);
  CHECK(point["head"]["efficiency"].asDouble() == 0.25);
  CHECK_THAT(box.perfgate("report ~/saved.json").out, has("25%"));

  box.write("perfgate.toml", replaced(config, "4]", "6]"));
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("6 is no power of two") && has("use 4 or 8 nodes"));
}

TEST_CASE("a job is waited for through a passing InvalidAccount, and on another cluster",
          "[cluster]") {
  if (!Cluster::is_installed()) return;
  Sandbox box;
  const Cluster cluster(box);
  commit_cluster_project(box, on_slurm("s", "./app wait"));
  // This Slurm has neither a federation nor that fault, so squeue's answers are altered.
  box.write(box.outside() / "bin/squeue", R"(#!/bin/sh
      echo "$SLURM_CLUSTERS" >>$OUT/asked
      unset SLURM_CLUSTERS
      case $(wc -l <$OUT/asked) in
        [1-5]) state='PENDING|InvalidAccount' ;;
        [6-7]) state='REVOKED|None' ;;
        *) state='REVOKED|None'; : >$OUT/go ;;
      esac
      /usr/bin/squeue "$@" | sed -E "s/^([0-9]+)\|\w+\|[^|]*/\1|$state/")");
  box.write(box.outside() / "bin/sbatch",
            "#!/bin/sh\nunset SLURM_CLUSTERS SBATCH_CLUSTERS\nexec /usr/bin/sbatch \"$@\"\n");
  const Ran ran =
      box.try_sh("PATH=$OUT/bin:$PATH SBATCH_CLUSTERS=far $PERFGATE compare HEAD~1 HEAD");
  INFO(ran.text());
  CHECK(ran.status == 1);
  CHECK(box.sh("sort -u $OUT/asked") == "far");
}

}  // namespace perfgate::testing
