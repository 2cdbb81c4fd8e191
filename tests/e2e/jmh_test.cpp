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

TEST_CASE("JMH's forks take turns") {
  const Sandbox box;
  box.write("jmh", read_file(PERFGATE_SOURCE_DIR "/tests/support/jmh_stand_in.py"));
  box.write("perfgate.toml",
            "[[benchmark]]\nname = 'j'\nharness = 'jmh'\ncommand = './jmh'\n"
            "[policy]\nruns = 8\n");
  box.commit_change("benchmarks.json", R"({"p.B.sort": {"1": 10}})", R"({"p.B.sort": {"1": 20}})");
  const Json::Value result = box.gate().result("j/p.B.sort/size=1", "time");
  CHECK_THAT(result["change"].asDouble(), near(1, 1e-6));
  CHECK(result["head"]["n"] == 8);
  CHECK_THAT(result["schedule_reason"].asString(), has("short turns"));
}

TEST_CASE("JMH's executor asks for a turn for each iteration after the warm-up") {
  const Sandbox box;
  if (box.try_sh("javac -version").status != 0) return skip("it needs a JDK");
  box.write("PerfgateTurns.java", read_file(PERFGATE_SOURCE_DIR "/templates/PerfgateTurns.java"));
  box.write("Main.java", R"java(public class Main {
  public static void main(String[] threads) throws Exception {
    java.util.concurrent.ExecutorService pool = new PerfgateTurns(Integer.parseInt(threads[0]), "b");
    for (int i = 0; i < 5; ++i) pool.submit(() -> {}).get();
    pool.shutdown();
    pool.shutdown();
  }
})java");
  box.sh("javac *.java; echo >go");
  const auto requests = [&](const std::string& threads) {
    return box.sh(": >ask; PERFGATE_TURNS=. java -Dperfgate.warmups=3 Main " + threads +
                  "; tr -d 0-9 <ask");
  };
  CHECK(requests("1") == "turn /task/\nturn /task/\ndone");
  CHECK(requests("2").empty());
}

TEST_CASE("a single shot of JMH is not warmed up") {
  const Sandbox box;
  const Ran ran = gate_jmh(box, R"({"p.B.loadOnce": {"1": 10}})", R"({"p.B.loadOnce": {"1": 20}})");
  CHECK_THAT(ran.result("j/p.B.loadOnce/size=1", "time")["head"]["median"].asDouble(),
             near(50 * 20e-9, 1e-12));
}

TEST_CASE("a JMH benchmark that head breaks is an error, and not a removed one") {
  const Sandbox box;
  const Ran ran = gate_jmh(box, R"({"p.B.sort": {"1": 10, "2": 20}, "p.B.find": {"{output}": 5}})",
                           R"({"p.B.sort": {"1": 10, "2": null}, "p.B.find": {"{output}": 5}})");
  CHECK(ran.status == 2);
  CHECK(ran.verdict("j/p.B.sort/size=2", "time") == "error");
  CHECK(ran.verdict("j/p.B.find/size={output}", "time") == "ok");
  CHECK_THAT(ran.text(), has("a wrong answer"));
}

}  // namespace perfgate::testing
