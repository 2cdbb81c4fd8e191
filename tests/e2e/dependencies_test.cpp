#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// A Python package whose benchmark takes tinydep's COST times its extension's, by a scripted clock.
struct PythonPackage : Sandbox {
  explicit PythonPackage(bool with_uv = false) {
    if (with_uv) use_callers_tools();
    for (const std::string installer : {"PIP", "UV"})
      environment[installer + "_FIND_LINKS"] = outside();
    environment["PIP_NO_INDEX"] = environment["UV_OFFLINE"] = "1";
    write(".gitignore", "*.so\n");
    write("README.md", "Words.\n");
    write("pyproject.toml",
          "[project]\nname = 'app'\nversion = '1'\nreadme = 'README.md'\ndependencies = "
          "['tinydep==1']\n"
          "[tool.linter]\nwidth = 80\n");
    write("setup.py",
          "from setuptools import Extension, setup\n"
          "setup(packages=['app'], ext_modules=[Extension('app.fast', ['app/fast.c'])])\n");
    write("app/fast.c", R"(#include <Python.h>
static struct PyModuleDef about = {PyModuleDef_HEAD_INIT, "fast", 0, -1};
PyMODINIT_FUNC PyInit_fast(void) {
  PyObject* module = PyModule_Create(&about);
  PyModule_AddIntConstant(module, "COST", 10);
  return module;
})");
    write("app/__init__.py",
          "import tinydep\ntry:\n    from .fast import COST\nexcept ImportError:\n    COST = 99\n"
          "COST *= tinydep.COST\n");
    write("tests/test_speed.py", R"(import app, pytest
now = [0.0]
def clock():
    now[0] += 1e-12
    return now[0]
def work(): now[0] += app.COST / 1000
@pytest.mark.benchmark(timer=clock)
def test_work(benchmark): benchmark(work)
)");
  }

  [[nodiscard]] bool has_its_tools() const {
    return try_sh(
               "python3 -c 'import pytest_benchmark, setuptools, pip, wheel' && python3-config "
               "--includes")
               .status == 0;
  }
  void publish(const std::string& version) const {
    sh("python3 " PERFGATE_SOURCE_DIR "/tests/support/make_wheel.py $OUT " + version);
  }
  void init() const {
    const Ran ran = perfgate("init");
    INFO(ran.text());
    REQUIRE(ran.status == 0);
    sh("printf 'runs = 2\nmethod = \"threshold\"\nlayout = \"as-built\"\n' >>perfgate.toml");
    commit();
  }
  // Gates the edits that the script makes, and undoes them.
  [[nodiscard]] Ran gate_edit(const std::string& script) const {
    sh(script);
    Ran ran = gate("compare HEAD");
    sh("git checkout -q .; git clean -fdq");
    return ran;
  }
  static Json::Value work_in(const Ran& ran) {
    return ran.result("py/tests/test_speed.py::test_work", "time");
  }
};

void check_own_environments(bool with_uv) {
  const PythonPackage box(with_uv);
  if (!box.has_its_tools() || (with_uv && box.try_sh("uv --version").status != 0))
    return skip("it needs pytest-benchmark, pip, Python's headers, and uv for one of its two runs");
  box.publish("1");
  box.publish("3");
  box.init();
  CHECK_THAT(box.read("perfgate.toml"), has(R"("perfgate-venv")") && has("-m pytest tests\""));
  CHECK(PythonPackage::work_in(box.gate_edit("echo More. >>README.md; echo >NEWS"))["method"] ==
        "unaffected");
  CHECK_THAT(
      PythonPackage::work_in(box.gate_edit("sed -i s/10/20/ app/fast.c"))["change"].asDouble(),
      near(1, 1e-6));
  CHECK_THAT(PythonPackage::work_in(box.gate_edit("sed -i s/==1/==3/ pyproject.toml"))["change"]
                 .asDouble(),
             near(2, 1e-6));
}

}  // namespace

TEST_CASE("init gives each side its own packages and extensions, with pip") {
  check_own_environments(false);
}
TEST_CASE("init gives each side its own packages and extensions, with uv") {
  check_own_environments(true);
}

TEST_CASE("a lock file decides each side's versions, and the checkout's .venv gives the rest") {
  const PythonPackage box;
  if (!box.has_its_tools()) return skip("it needs pytest-benchmark and pip");
  for (const char* const version : {"1", "2", "3"}) box.publish(version);
  box.sh(
      "rm setup.py pyproject.toml app/fast.c; echo tinydep >requirements.txt; echo .venv "
      ">>.gitignore;"
      "echo 'import only_here' >>app/__init__.py; python3 -m venv --without-pip "
      "--system-site-packages .venv;"
      "cd .venv/lib/*/site-packages; touch only_here.py");
  box.write("poetry.lock",
            "[[package]]\nname = \"tinydep\"\nversion = \"1\"\n[[package]]\nname = "
            "\"tinydep\"\nversion = \"3\"\npython-versions = \">=9\"\n");
  box.init();
  const Ran ran = box.gate_edit(
      "sed -i s/1/2/ poetry.lock; sed s/test_work/test_new/ tests/test_speed.py "
      ">tests/test_new.py");
  CHECK_THAT(PythonPackage::work_in(ran)["change"].asDouble(), near(1, 1e-6));
  CHECK(ran.verdict("py/tests/test_new.py::test_new", "time") == "regressed");
}

TEST_CASE("a pin that the build does not install from is no pass") {
  const PythonPackage box;
  if (!box.has_its_tools()) return skip("it needs pytest-benchmark and pip");
  box.publish("3");
  box.sh(
      "rm setup.py pyproject.toml app/fast.c; echo tinydep >requirements.txt; echo tinydep==1 "
      ">requirements-server.txt");
  box.init();
  const Ran ran = box.gate_edit("echo tinydep==3 >requirements-server.txt");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.text(), has("takes 'tinydep 3'") && has("perfgate-venv -r FILE"));
}

TEST_CASE("a release that came out between the two builds is on both sides") {
  const PythonPackage box;
  if (!box.has_its_tools()) return skip("it needs pytest-benchmark and pip");
  box.publish("1");
  box.sh("rm setup.py pyproject.toml app/fast.c; echo tinydep >requirements.txt");
  box.init();
  CHECK(PythonPackage::work_in(box.gate_edit("echo More. >>README.md"))["method"] == "unaffected");
  box.publish("3");
  const Ran ran = box.gate_edit("echo '# A comment.' >>requirements.txt");
  INFO(ran.text());
  CHECK(ran.status == 0);
  CHECK_THAT(ran.err, has("installed its dependencies at another time"));
}

TEST_CASE("a change that a shared environment cannot show is no pass") {
  PythonPackage box;
  if (!box.has_its_tools()) return skip("it needs pytest-benchmark");
  box.publish("3");
  box.sh("python3 -m zipfile -e $OUT/*.whl $OUT/site-packages; echo pytest==1 >requirements.txt");
  box.environment["PYTHONPATH"] = box.outside() / "site-packages";
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'py'\nharness = 'pytest-benchmark'\ncommand = 'python3 -m "
            "pytest tests'\n"
            "[policy]\nruns = 2\nmethod = 'threshold'\n");
  box.commit();

  const Ran pinned = box.gate_edit("sed -i s/==1/==3/ pyproject.toml");
  CHECK(pinned.status == 2);
  CHECK_THAT(pinned.text(),
             has("base asks for 1 and head for 3") && has(R"(command = "perfgate-venv")"));
  const Ran compiled = box.gate_edit("sed -i s/10/20/ app/fast.c");
  CHECK(compiled.status == 2);
  CHECK_THAT(compiled.text(),
             has("change to 'app/fast.c' cannot show") && has("unbuilt-extension"));
  CHECK(box.gate_edit(
               "sed -i \"s/'1'/'2'/; s/80/100/\" pyproject.toml; echo pytest==2 >requirements.txt;"
               "echo '# A comment.' >>setup.py; echo 'int main;' >tests/smoke.c")
            .status == 0);
}

TEST_CASE("a pin of a Node.js package that both sides share is no pass") {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh("node --version").status != 0) return skip("it needs Node.js");
  box.write(box.outside() / "node_modules/dep/index.js", "module.exports = '10'");
  box.write(box.outside() / "node_modules/dep/package.json", R"({"version": "2.0.0"})");
  box.environment["NODE_PATH"] = box.outside() / "node_modules";
  box.write("bench.js", "console.log(require('dep'))");
  box.write("perfgate.toml", scored_benchmark("a", "node bench.js"));
  box.commit_change("package.json", R"({"dependencies": {"dep": "^1.0.0"}})",
                    R"({"dependencies": {"dep": "^2.0.0"}})");
  const Ran ran = box.gate();
  CHECK(ran.status == 2);
  CHECK_THAT(ran.text(), has("takes 'dep 2.0.0'") && has("npm install"));
}

TEST_CASE("init does not vouch for a package that imports only from the checkout") {
  PythonPackage box;
  if (!box.has_its_tools()) return skip("it needs pytest-benchmark");
  box.sh(
      "rm setup.py pyproject.toml; mkdir src; mv app src; echo _version.py >>.gitignore; touch "
      "src/app/_version.py;"
      "echo 'from . import _version; COST = 1' >src/app/__init__.py");
  box.environment["PYTHONPATH"] = box.repository() / "src";
  const Ran ran = box.perfgate("init");
  CHECK(ran.status == 2);
  CHECK_THAT(ran.err, has("_version"));
}

}  // namespace perfgate::testing
