#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "util/text.hpp"

namespace perfgate::testing {
namespace {

// `source` has TIMES for the amount of work in its function `planted`.
void check_planted_is_named(const std::string& needs, const std::string& file,
                            const std::string& source, const std::string& config,
                            const std::string& name) {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh(needs).status != 0) return skip("it needs: " + needs);
  box.write(
      "perfgate.toml",
      config +
          "\n[policy]\nruns = 2\nmethod = 'threshold'\nthreshold = '50%'\nlayout = 'as-built'\n");
  box.commit_change(file, replace_all(source, "TIMES", "1"), replace_all(source, "TIMES", "20"));
  const Ran ran = box.gate("compare HEAD~1 HEAD --explain");
  INFO(ran.text());
  CHECK(ran.result("b", "cpu_time")["explanation"]["slower"][0]["name"] == name);
}

constexpr const char* perf_works = "perf record -e cpu-clock -o $OUT/data true";

}  // namespace

TEST_CASE("a profile names a Python function, and not what it calls in the standard library") {
  check_planted_is_named("python3 -V", "app.py",
                         "import json\n"
                         "def planted(): return [json.dumps([i]) for i in range(TIMES * 10000)]\n"
                         "def steady(): return sum(range(1000000))\n"
                         "planted(), steady()\n",
                         "[[benchmark]]\nname = 'b'\ncommand = 'python3 app.py'",
                         "planted (app.py)");
}

TEST_CASE("a profile names a JavaScript function, and not what it calls in Node.js") {
  check_planted_is_named(std::string("node -v && ") + perf_works, "app.js",
                         "function planted(i) { let n = 0; for (let k = 0; k < TIMES * 50; k++) n "
                         "+= JSON.stringify([i, k]).length; return n; }\n"
                         "for (let i = 0; i < 3000; i++) planted(i);\n",
                         "[[benchmark]]\nname = 'b'\ncommand = 'node app.js'", "planted (app.js)");
}

TEST_CASE("a profile names a Java method, and not what it calls in the JDK") {
  check_planted_is_named(
      std::string("javac -version && ") + perf_works, "App.java",
      "class App { static int total;\n"
      "static void planted(int i) { for (int k = 0; k < TIMES * 100; k++) total += "
      "Integer.toString(i * k).hashCode() % (k + 1) + i / (k + 3); }\n"
      "public static void main(String[] all) { for (int i = 0; i < 10000; i++) planted(i); } }\n",
      "[build]\ncommand = 'javac App.java'\n[[benchmark]]\nname = 'b'\ncommand = 'java App'",
      "App.planted");
}

}  // namespace perfgate::testing
