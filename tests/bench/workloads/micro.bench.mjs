// Fifty small benchmarks, like those of micro_work.hpp.
import { readFileSync } from "node:fs";
import { bench } from "vitest";

/** @type {Record<string, (keys: number[]) => unknown>} */
const kinds = {
  format: (keys) => keys.join(""),
  hash: (keys) => keys.reduce((hash, key) => Math.imul(hash ^ key, 16777619), 1),
  map: (keys) => new Set(keys),
  sort: (keys) => [...keys].sort((first, second) => first - second),
  sum: (keys) => keys.reduce((sum, key) => (sum + key) | 0, 0),
};
const [planted, percent] = readFileSync("planted", "utf8").split(" ");
const results = [];

for (const [kind, work] of Object.entries(kinds)) {
  for (let size = 100; size <= 1000; size += 100) {
    const name = `${kind}/${size}`;
    let state = 1;
    // Without `| 0`, the arrays would hold doubles from whenever V8 compiled this.
    const keys = Array.from({ length: size }, () => (state = ((state * 48271) % 1073741789) | 0));
    const more = keys.slice(0, name === planted ? (size * Number(percent)) / 10 : 0);
    bench(name, () => {
      for (let i = 0; i < 10; ++i) results[0] = work(keys);
      if (more.length > 0) results[0] = work(more);
    });
  }
}
