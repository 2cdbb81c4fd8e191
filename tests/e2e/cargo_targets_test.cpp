#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// Criterion takes a minute to compile, so only the Rust example uses the real one.
constexpr const char* like_criterion = R"rs(fn main() {
    let number = |name| std::env::var(name).unwrap().parse::<u32>().unwrap();
    let time = number("FROM_COMMAND") * number("FROM_CONFIG");
    if std::env::args().any(|each| each == "--list") { println!("Criterion Benchmark\nwork: benchmark"); }
    else { println!("work time: [{time} ms {time} ms {time} ms]"); }
})rs";

}  // namespace

TEST_CASE("each bench target of a workspace runs with the variables that cargo would give it") {
  Sandbox box;
  box.use_callers_tools();
  if (box.try_sh("cargo --version").status != 0) return skip("it needs cargo");
  box.write("Cargo.toml", "[workspace]\nmembers = ['lib']\n");
  box.write(
      "lib/Cargo.toml",
      "[package]\nname = 'lib'\nversion = '1.0.0'\nedition = '2021'\n"
      "[[bench]]\nname = 'one'\nharness = false\n[[bench]]\nname = 'other'\nharness = false\n");
  box.write("lib/src/lib.rs", "");
  box.write("lib/benches/one.rs", like_criterion);
  box.write("lib/benches/other.rs", "fn main() { panic!() }");
  box.write(
      "perfgate.toml",
      "[[benchmark]]\nname = 'r'\nharness = 'criterion'\ncommand = 'FROM_COMMAND=3 cargo bench'\n"
      "[policy]\nruns = 2\nmethod = 'threshold'\nlayout = 'as-built'\n");
  box.commit_change(".cargo/config.toml", "env.FROM_CONFIG = '1'", "env.FROM_CONFIG = '2'");
  box.write("../.cargo/config.toml",
            "build.build-dir = '" + (box.outside() / "compiled").string() + "'\n");
  const Ran ran = box.gate();
  INFO(ran.text());
  CHECK(ran.status == 1);
  CHECK_THAT(ran.result("r/lib/one/work", "time")["head"]["median"].asDouble(), near(0.006));
  CHECK_THAT(ran.text(), has("'lib/other' does not take Criterion's options"));

  box.sh("sed -i 's/FROM_COMMAND=3/taskset 1/' perfgate.toml");
  CHECK_THAT(box.perfgate("list").err, has("start the command with cargo"));
}

}  // namespace perfgate::testing
