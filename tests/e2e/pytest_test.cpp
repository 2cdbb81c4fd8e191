#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Its benchmarks go by a clock that only `work` moves.
constexpr const char* scripted_tests = R"py(import os, pytest, lib
now = [0.0]
def clock():
    now[0] += 1e-12
    return now[0]
def work(cost): now[0] += cost / 1000
pytestmark = pytest.mark.benchmark(timer=clock)
@pytest.mark.parametrize("case", ["same", os.getcwd() + "/slow 'er[1] {output} %41"])
def test_work(benchmark, case):
    benchmark(work, 1 if case == "same" else lib.COST)
    benchmark.extra_info["iterations"] = benchmark.stats.iterations
def test_pedantic(benchmark): benchmark.pedantic(work, (lib.COST,), rounds=3)
def test_breaks(benchmark): assert benchmark(work, 1) is None and lib.COST == 1, "a wrong answer"
def test_skips(benchmark): pytest.skip("no GPU")
def test_by_name(request): request.getfixturevalue("benchmark")(work, lib.COST)
def test_renames_itself(benchmark):
    benchmark.name = benchmark.fullname = "short"
    benchmark(work, lib.COST)
@pytest.mark.parametrize("text", ["ab" * 100_000])
def test_huge(benchmark, text): benchmark(work, lib.COST)
def test_plain(): open(os.environ["OUT"] + "/plain", "w")
)py";

bool begin_a_python_project(const Sandbox& box, const std::string& command,
                            const std::string& keys = "") {
  if (box.try_sh("python3 -c 'import pytest_benchmark'").status != 0) {
    skip("it needs pytest-benchmark");
    return false;
  }
  box.write("tests/test_all.py", scripted_tests);
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'py'\nharness = 'pytest-benchmark'\ncommand = '" + command +
                "'\n" + keys + "\n[policy]\nruns = 2\nmethod = 'threshold'\n");
  return true;
}

}  // namespace

TEST_CASE("each pytest benchmark runs with one number of iterations on both sides") {
  const Sandbox box;
  if (!begin_a_python_project(box, "python3 -m pytest tests")) return;
  box.write("pytest.ini", "[pytest]\naddopts = --benchmark-disable --benchmark-autosave\n");
  box.commit_change("src/lib.py", "COST = 1", "COST = 2");
  const Ran ran = box.gate();
  const auto result = [&](const std::string& name, const char* metric = "time") {
    return ran.result("py/tests/test_all.py::test_" + name, metric);
  };
  CHECK(result("work[same]")["verdict"] == "ok");
  CHECK_THAT(result("work[slow 'er[1] {output} %41]")["change"].asDouble(), near(1, 1e-6));
  CHECK_THAT(result("pedantic")["change"].asDouble(), near(1, 1e-6));
  CHECK(result("by_name")["verdict"] == "regressed");
  CHECK(result("renames_itself")["verdict"] == "regressed");
  CHECK(std::ranges::any_of(ran.report["results"], [](const Json::Value& each) {
    const std::string name = each["benchmark"].asString();
    return name.find("test_huge[abab") != std::string::npos && name.size() < 500 &&
           each["verdict"] == "regressed";
  }));
  CHECK(result("breaks")["verdict"] == "error");
  CHECK(result("skips")["skipped"] == true);
  const Json::Value iterations = result("work[slow 'er[1] {output} %41]", "extra_info.iterations");
  CHECK(iterations["base"]["min"].asInt() > 1);
  CHECK(iterations["base"]["min"] == iterations["head"]["max"]);
  CHECK_THAT(ran.text(), has("a wrong answer") && has("no GPU") && !has("test_plain"));
  CHECK(ran.warnings().empty());
  CHECK_FALSE(fs::exists(box.outside() / "plain"));
}

TEST_CASE("each side of a pytest benchmark imports its own code, whatever is installed") {
  const std::string installed = GENERATE("COST = 1", "raise ImportError");
  Sandbox box;
  if (!begin_a_python_project(box, "python3 -m pytest -k pedantic")) return;
  box.write(box.outside() / "site/lib/__init__.py", installed);
  box.environment["PYTHONPATH"] = box.outside() / "site";
  box.commit_change("src/lib/__init__.py", "COST = 1", "COST = 2");
  CHECK(box.gate().verdict("py/tests/test_all.py::test_pedantic", "time") == "regressed");
}

TEST_CASE("pytest's sides take turns, in which a sleep counts") {
  const Sandbox box;
  if (!begin_a_python_project(box, "python3 -m pytest")) return;
  box.write("tests/test_all.py", R"py(import time, lib
def test_sleeps(benchmark): benchmark(time.sleep, lib.SECONDS)
)py");
  box.commit_change("src/lib.py", "SECONDS = 0.002", "SECONDS = 0.2");
  const Json::Value result = box.gate().result("py/tests/test_all.py::test_sleeps", "time");
  CHECK(result["verdict"] == "regressed");
  CHECK_THAT(result["schedule_reason"].asString(), has("short turns"));
}

TEST_CASE("a pytest benchmark that is far slower alone still gets short launches") {
  const Sandbox box;
  if (!begin_a_python_project(box, "python3 -m pytest tests/test_cache.py")) return;
  box.write("tests/test_cache.py", R"py(import lib
from test_all import pytestmark, work
cache = []
def test_fills(benchmark): benchmark(work, 1); cache.append(1)
def test_uses(benchmark):
    benchmark(work, 0.001 if cache else lib.COST)
    assert cache or benchmark.stats.iterations < 100
)py");
  box.commit_change("src/lib.py", "COST = 1", "COST = 1.0");
  CHECK(box.gate().status == 0);
}

TEST_CASE("a file that uses what a changed file left behind is not unaffected") {
  const Sandbox box;
  if (!begin_a_python_project(box, "python3 -m pytest tests/test_a.py tests/test_b.py")) return;
  box.write("tests/clock.py",
            "import pytest\nnow = [0.0]\ndata = []\ndef work(cost): now[0] += cost / 1000\n"
            "pytestmark = pytest.mark.benchmark(timer=lambda: now[0])\n");
  box.write("tests/test_a.py",
            "from clock import *\nimport lib\ndef test_a(benchmark): benchmark(work, 1); "
            "data.append(lib.COST)\n");
  box.write("tests/test_b.py",
            "from clock import *\ndef test_b(benchmark): benchmark(work, sum(data) or 0.01)\n");
  box.commit_change("src/lib.py", "COST = 1", "COST = 1.4");
  const Json::Value result = box.gate().result("py/tests/test_b.py::test_b", "time");
  CHECK(result["verdict"] == "regressed");
  CHECK(result["reproduce"].asString().ends_with("--filter py"));
}

TEST_CASE("a lock that pytest's two sides both need does not fail the gate") {
  const Sandbox box;
  if (!begin_a_python_project(box, "python3 -m pytest tests/test_lock.py")) return;
  box.write("tests/test_lock.py", R"py(import fcntl, os, lib
from test_all import pytestmark, work
def test_locked(benchmark):
    with open(os.environ["OUT"] + "/lock", "a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        benchmark(work, lib.COST)
)py");
  box.commit_change("src/lib.py", "COST = 1", "COST = 1.0");
  const Ran ran = box.gate();
  CHECK(ran.status == 0);
  CHECK_THAT(ran.result("py/tests/test_lock.py::test_locked", "time")["schedule_reason"].asString(),
             has("fails when two copies run at once"));
}

TEST_CASE("the shell that starts a harness does not keep it out of lockstep") {
  const Sandbox box;
  if (!begin_a_python_project(box, "python3 -m pytest")) return;
  box.sh("echo \"schedule = 'lockstep'\" >>perfgate.toml");
  box.write("tests/test_all.py",
            "import os\ndef test_alone(benchmark): benchmark(sum, range(999))\n"
            "def test_forks(benchmark): os.system('true'); benchmark(sum, range(999))\n");
  box.sh("sed -i s/threshold/paired/ perfgate.toml");
  box.commit_change("n", "1", "2");
  const Ran ran = box.gate("compare HEAD~1 HEAD --measure-all");
  const auto reason = [&](const std::string& name) {
    return ran.result("py/tests/test_all.py::test_" + name, "time")["schedule_reason"].asString();
  };
  CHECK_THAT(reason("alone"), !has("its own"));
  CHECK_THAT(reason("forks"), has("a process"));
}

TEST_CASE("a pytest command that cannot give benchmarks is an error that says why") {
  const auto [command, cause] = GENERATE(table<std::string, std::string>({
      {"python3 -m pytest -k plain", "it has none"},
      {"PYTHONPATH=src python3 -m pytest", "replaces PYTHONPATH"},
      {"python3 -m pytest missing", "not found: missing"},
  }));
  const Sandbox box;
  if (!begin_a_python_project(box, command)) return;
  box.commit_change("src/lib.py", "COST = 1", "COST = 2");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has(cause));
}

}  // namespace perfgate::testing
