#include "support/catch.hpp"
#include "support/sandbox.hpp"

namespace perfgate::testing {
namespace {

// They go by a clock that only `work` moves.
constexpr const char* scripted_benches = R"js(import { bench, describe } from "vitest";
import { COST } from "./lib";
let time = 0;
const options = { now: () => time };
describe("odd (1) {output}", () => bench("work", () => { time += COST; }, options));
let calls = 0;
describe("same", () => {
  bench("work", () => { time += ++calls < 5 ? 9 * COST : 1; }, options);
  bench("work more", () => { time += 1; }, options);
});
bench("breaks", () => { time += 1; if (COST > 1) throw new Error("a wrong answer"); }, options);
bench.skip("skips", () => {});
)js";

}  // namespace

TEST_CASE("Vitest runs under Yarn, which makes no node_modules") {
  Sandbox box;
  const fs::path tools = PERFGATE_SOURCE_DIR "/build/node";
  if (!box.offer_vitest() || !fs::exists(tools / "pnp"))
    return skip("it needs ci/install-node-tools");
  box.environment["PATH"] =
      (tools / "yarn/node_modules/.bin").string() + ":" + box.environment["PATH"];
  box.environment["YARN_GLOBAL_FOLDER"] = tools / "yarn/global";
  box.environment["YARN_ENABLE_NETWORK"] = box.environment["YARN_ENABLE_TELEMETRY"] = "0";
  for (const char* const file : {"package.json", "yarn.lock"})
    box.write(file, read_file(tools / "pnp" / file));
  box.write("src/all.bench.ts", scripted_benches);
  box.write("src/lib.ts", "export const COST: number = 1;");
  CHECK_THAT(box.perfgate("init").text(),
             has("Found 4 benchmarks") && has("yarn run vitest bench"));
}

TEST_CASE("init sets Vitest up, and each of its benchmarks gets its own verdict") {
  Sandbox box;
  if (!box.offer_vitest()) return skip("it needs ci/install-node-tools");
  box.write("package.json", read_file(PERFGATE_SOURCE_DIR "/examples/node/project/package.json"));
  box.write("src/all.bench.ts", scripted_benches);
  box.write("src/lib.ts", "export const COST: number = 1;");
  box.commit();
  CHECK_THAT(box.perfgate("init").out, has("Found 4 benchmarks") && has("commands worked"));
  box.sh("printf 'runs = 2\nmethod = \"threshold\"\n' >>perfgate.toml");
  box.commit();
  box.write("src/lib.ts", "export const COST: number = 2;");
  box.write("src/new.bench.ts", "import './missing';");
  box.sh("git add -A");
  const Ran ran = box.gate("compare");
  INFO(ran.text());
  const auto result = [&](const std::string& name) {
    return ran.result("js/src/all.bench.ts > " + name, "time");
  };
  CHECK_THAT(result("odd (1) {output} > work")["change"].asDouble(), near(1, 1e-6));
  CHECK(result("same > work")["verdict"] == "ok");
  CHECK(result("breaks")["verdict"] == "error");
  CHECK(ran.verdict("js/src/new.bench.ts", "time") == "error");
  CHECK(result("skips")["skipped"] == true);
  CHECK_THAT(ran.text(), has("a wrong answer"));
  CHECK(ran.warnings().empty());
}

TEST_CASE(
    "Vitest's benchmarks share launches and take turns, whatever their names and environment") {
  Sandbox box;
  if (!box.offer_vitest()) return skip("it needs ci/install-node-tools");
  box.sh("cp " PERFGATE_SOURCE_DIR "/examples/node/project/p* .");
  box.sh("printf '[policy]\nruns = 4\nmethod = \"threshold\"\n' >>perfgate.toml");
  // Vite loads files for it as for a DOM.
  box.write("web.mjs",
            "export default { name: 'web', viteEnvironment: 'client', setup: () => ({ teardown() "
            "{} }) };");
  box.write("vitest.config.mjs", "export default { test: { environment: './web.mjs' } };");
  box.write("all.bench.mjs", R"js(import { bench, describe } from "vitest";
import { COST } from "./lib.mjs";
let time = 0;
const options = { now: () => time };
describe("a", () => bench("work", () => { time += COST; }, options));
describe("b", () => bench("work", () => { time += 3; }, options));
bench("waits", async () => { time += await Promise.resolve(5); }, options);
)js");
  box.commit_change("lib.mjs", "export const COST = 1;", "export const COST = 2;");
  const Ran ran = box.gate();
  const auto result = [&](const std::string& name) {
    return ran.result("js/all.bench.mjs > " + name, "time");
  };
  CHECK(ran.status == 1);
  CHECK_THAT(result("a > work")["change"].asDouble(), near(1, 1e-6));
  CHECK_THAT(result("b > work")["head"]["median"].asDouble(), near(0.003, 1e-9));
  CHECK_THAT(result("waits")["head"]["median"].asDouble(), near(0.005, 1e-9));
  CHECK_THAT(result("waits")["schedule_reason"].asString(), !has("does not wait"));
}

TEST_CASE("Vitest's benchmarks are unaffected by a module that they do not import") {
  Sandbox box;
  if (!box.offer_vitest()) return skip("it needs ci/install-node-tools");
  box.sh("cp -r " PERFGATE_SOURCE_DIR "/examples/node/project/. .");
  box.write("other.mjs", "");
  box.commit();
  box.write("other.mjs", "export const x = 1;");
  box.commit();
  CHECK(box.gate().result("js/tally.bench.mjs > hasRepeats", "time")["method"] == "unaffected");
}

}  // namespace perfgate::testing
