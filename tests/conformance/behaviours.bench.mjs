// Each row of behaviours.tsv is a benchmark. tests/e2e/conformance_test.cpp describes them.
import { pbkdf2 } from "node:crypto";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { bench } from "vitest";

const sleep = (seconds) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, seconds * 1000);
let time = 0;
let isFilled = false;

for (const line of readFileSync("behaviours.tsv", "utf8").trim().split("\n")) {
  const [name, action, ...numbers] = line.split("\t");
  const [cost, first, period] = numbers.map(Number);
  let calls = 0;
  const call = () => {
    if (action === (isFilled ? "clash" : "need")) throw new Error("a wrong answer");
    isFilled ||= action === "fill";
    ++calls;
    if ((action === "use" && !isFilled) || (action === "fixed" && calls > 25)) {
      time += 0.001;
      return;
    }
    time += 1000 * (cost + (calls === 1 && !action ? first : 0) + (calls % period === 0 ? 7 * cost * period : 0));
  };
  const setup = () => {
    if (action === "set-up") sleep(first);
    if (action === "chatter") process.stdout.write("{\"files\": [");
  };
  const fixed = action === "fixed" && { iterations: 20, time: 0, warmupIterations: 0, warmupTime: 0 };

  if (action === "skip") bench.skip(name, call);
  else if (action === "sleep") bench(name, () => void sleep(cost));
  else if (action === "thread") bench(name, () => promisify(pbkdf2)("a", "b", Math.round(cost * 3e6), 8, "sha1"));
  else bench(name, call, { now: () => time, setup, ...fixed });
}
