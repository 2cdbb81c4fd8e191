#include "support/catch.hpp"
#include "support/sandbox.hpp"

// JMH has no package to install, so these use a stand-in. The Java example uses the real one.
namespace perfgate::testing {
namespace {

Ran gate_jmh(const Sandbox& box, const std::string& base, const std::string& head) {
  box.write("jmh", read_file(PERFGATE_SOURCE_DIR "/tests/support/jmh_stand_in.py"));
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'j'\nharness = 'jmh'\ncommand = './jmh'\n"
            "[policy]\nruns = 2\nmethod = 'threshold'\n");
  box.commit_change("benchmarks.json", base, head);
  return box.gate();
}

}  // namespace

TEST_CASE("each JMH benchmark is measured by its parameters, once it is warm") {
  const Sandbox box;
  const Ran ran = gate_jmh(box, R"({"p.B.sort": {"1": 10, "a, b": 20}, "p.B.sortAll": {"1": 5}})",
                           R"({"p.B.sort": {"1": 10, "a, b": 40}, "p.B.sortAll": {"1": 5}})");
  INFO(ran.text());
  CHECK(ran.status == 1);
  CHECK(ran.verdict("j/p.B.sortAll/size=1", "time") == "ok");
  CHECK_THAT(ran.result("j/p.B.sort/size=1", "time")["head"]["median"].asDouble(),
             near(1e-8, 1e-12));
  CHECK_THAT(ran.result("j/p.B.sort/size=a, b", "time")["change"].asDouble(), near(1, 1e-6));
}

TEST_CASE("a single shot of JMH is not warmed up") {
  const Sandbox box;
  const Ran ran = gate_jmh(box, R"({"p.B.loadOnce": {"1": 10}})", R"({"p.B.loadOnce": {"1": 20}})");
  CHECK_THAT(ran.result("j/p.B.loadOnce/size=1", "time")["head"]["median"].asDouble(),
             near(50 * 20e-9, 1e-12));
}

TEST_CASE("a JMH benchmark that head breaks is an error, and not a removed one") {
  const Sandbox box;
  const Ran ran = gate_jmh(box, R"({"p.B.sort": {"1": 10, "2": 20}, "p.B.find": {"1": 5}})",
                           R"({"p.B.sort": {"1": 10, "2": null}, "p.B.find": {"1": 5}})");
  CHECK(ran.status == 2);
  CHECK(ran.verdict("j/p.B.sort/size=2", "time") == "error");
  CHECK(ran.verdict("j/p.B.find/size=1", "time") == "ok");
  CHECK_THAT(ran.text(), has("a wrong answer"));
}

}  // namespace perfgate::testing
