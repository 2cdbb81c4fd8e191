// Lists and runs Vitest's benchmarks for perfgate. Vitest loads this file twice: as a reporter,
// which chooses what runs and writes the results, and in each worker, where it sets the pace.
import { existsSync, openSync, readdirSync, readFileSync, readlinkSync, readSync, realpathSync,
  writeFileSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/**
 * @typedef {object} Request
 * @property {string[]} cases Empty to list them all.
 * @property {number} seconds To measure each for.
 * @property {number[]} iterations For each case. If not 0, they replace `seconds`.
 * @property {string} turns The folder of the pipes, if the sides take turns.
 * @property {string} output
 * @property {string} tinybench The copy that Vitest uses.
 */
/** @typedef {{count: number, time: number}} Length Of a sample: calls, or if 0, milliseconds. */
/** @typedef {{name: string, mean?: number, sampleCount?: number, skipped?: string}} Result */

const SEPARATOR = " > ";
// tinybench keeps and sorts the time of every call.
const MOST_ITERATIONS = 200_000;
const MOST_ITERATIONS_A_SECOND = 1_000_000;
// Of a sample. Each is a turn, and the warm-up goes in steps of the same size.
const PARTS = 8;
// Milliseconds, as in tinybench.
const LEAST_WARM_UP = 100;
// Milliseconds. A benchmark that asks for more than any version's default keeps it.
const USUAL_WARM_UP = 250;

// A benchmark may replace the global one.
const now = performance.now.bind(performance);

/** @param {string} name */
function option(name) {
  const start = `--perfgate-${name}=`;
  return process.argv
    .filter((each) => each.startsWith(start))
    .map((each) => decodeURIComponent(each.slice(start.length)));
}

function findTinybench() {
  const vitest = realpathSync(process.argv[1]);
  const require = createRequire(vitest);
  // Yarn's Plug'n'Play makes no node_modules, and has to be asked.
  const top = process.versions.pnp
    ? require("pnpapi").resolveToUnqualified("tinybench", vitest)
    : (require.resolve.paths("tinybench") ?? [])
      .map((folder) => join(folder, "tinybench"))
      .find(existsSync);
  if (!top) throw new Error("perfgate cannot find the tinybench that Vitest uses");
  const about = JSON.parse(readFileSync(join(top, "package.json"), "utf8"));
  return realpathSync(join(top, about.module ?? about.main));
}

/**
 * Matches the test that has a case, whose name may go on with that of a benchmark inside the test.
 * A case that is a whole file or suite, as it could not be loaded, matches all that is in it.
 * @param {string} name
 */
function patternFor(name) {
  return name
    .split(SEPARATOR)
    .slice(1)
    .map((part) => part.replace(/[\\^$.|?*+()[\]{}]/g, "\\$&"))
    .reduceRight((rest, part) => `${part}(?:(?: >)? ${rest})?`, ".*");
}

/**
 * Up to Vitest 4 a benchmark is a task. From 5 on, a test runs any number of them.
 * @param {any} task
 * @param {string} name
 * @returns {Result[]}
 */
function resultsOf(task, name) {
  const isSkipped = ["skip", "todo"].includes(task.mode);
  if (task.meta?.benchmark && task.type !== "suite" && !task.benchmarks) {
    const { mean, sampleCount } = task.result?.benchmark ?? {};
    return [isSkipped ? { name, skipped: "Vitest skipped it" } : { name, mean, sampleCount }];
  }
  const ofTasks = (task.tasks ?? []).flatMap((/** @type {any} */ each) =>
    resultsOf(each, name + SEPARATOR + each.name));
  const ofTest = (task.benchmarks ?? [])
    .flatMap((/** @type {any} */ each) => each.tasks)
    .filter((/** @type {any} */ each) => !each.fromStore)
    .map((/** @type {any} */ each) => ({
      name: name + SEPARATOR + each.name,
      mean: each.latency.mean,
      sampleCount: each.latency.samplesCount,
    }));
  // A failure may have kept further benchmarks from being seen.
  const hasFailed = ofTest.length === 0 && task.result?.errors?.length > 0;
  return [...ofTasks, ...ofTest, ...(hasFailed ? [{ name }] : [])];
}

/**
 * One file may be in several projects. Vitest 5 makes one for benchmarks out of each.
 * @param {string} file
 * @param {string} [project]
 */
function nameOf(file, project = "") {
  const own = project.replace(/^bench$| \(bench\)$/, "");
  return relative(process.cwd(), file) + (own ? ` (${own})` : "");
}

/** @param {any} task @returns {any[]} */
function errorsOf(task) {
  return [...(task.result?.errors ?? []), ...(task.tasks ?? []).flatMap(errorsOf)];
}

export default class Reporter {
  /** @type {Request} */
  request = {
    cases: option("case"),
    seconds: Number(option("seconds")[0] ?? 0),
    iterations: option("iterations").map(Number),
    turns: process.env.PERFGATE_TURNS ?? "",
    output: option("output")[0],
    tinybench: findTinybench(),
  };

  /** @param {any} vitest */
  onInit(vitest) {
    this.vitest = vitest;
    const { cases } = this.request;
    const pattern = new RegExp(`^\\s*(?:${cases.map(patternFor).join("|")})$`);
    if (cases.length > 0) vitest.config.testNamePattern = pattern;
    for (const project of vitest.projects) {
      if (cases.length > 0) project.config.testNamePattern = pattern;
      project.config.setupFiles.push(fileURLToPath(import.meta.url));
      project.config.env = { ...project.config.env, PERFGATE_VITEST: JSON.stringify(this.request) };
      const isWanted = (/** @type {string} */ file) =>
        cases.length === 0 ||
        cases.some((each) => each.split(SEPARATOR)[0] === nameOf(file, project.config.name));
      const glob = project.globTestFiles.bind(project);
      project.globTestFiles = async (/** @type {any[]} */ ...filters) => {
        const found = await glob(...filters);
        if (Array.isArray(found)) return found.filter(isWanted); // Before Vitest 2.1.
        return { ...found, testFiles: found.testFiles.filter(isWanted) };
      };
    }
  }

  onFinished() {
    this.onTestRunEnd();
  }

  onTestRunEnd() {
    if (this.hasEnded) return;
    this.hasEnded = true;
    const files = this.vitest.state.getFiles();
    for (const error of [...files.flatMap(errorsOf), ...this.vitest.state.getUnhandledErrors()]) {
      console.error(`${error.name}: ${error.message}`);
      process.exitCode = 1;
    }
    const { cases } = this.request;
    // Others may have been called once, which is no result.
    const benchmarks = files
      .flatMap((/** @type {any} */ file) => resultsOf(file, nameOf(file.filepath, file.projectName)))
      .filter((/** @type {Result} */ each) => cases.length === 0 || cases.includes(each.name));
    if (benchmarks.length === 0) return;
    writeFileSync(this.request.output, JSON.stringify({ files: [{ groups: [{ benchmarks }] }] }));
  }
}

/**
 * A benchmark that was not asked for is called once, and its failure is left for its own launch.
 * @param {Function} work
 */
function harmless(work) {
  /** @this {unknown} @param {unknown[]} values */
  return async function (...values) {
    try {
      await work.apply(this, values);
    } catch {
      return;
    }
  };
}

/** Whether a thread other than this one has work to do. */
function hasABusyThread() {
  const isBusy = (/** @type {string} */ thread) => {
    try {
      return /\) R [^)]*$/.test(readFileSync(`/proc/self/task/${thread}/stat`, "latin1"));
    } catch {
      return false; // It has ended.
    }
  };
  return readdirSync("/proc/self/task").filter(isBusy).length > 1;
}

/**
 * V8 enlarges its young generation as objects survive in it, and the first use of those pages would
 * slow some samples and not others. A long run ends at the full size, so this starts there.
 */
function growTheYoungGeneration() {
  const survivors = new Array(4000);
  for (let kibibytes = 0; kibibytes < 100_000; ++kibibytes) {
    survivors[kibibytes % survivors.length] = new Array(126);
  }
}

/**
 * Counts a benchmark's calls. While the other side runs too, it has this one measure only when
 * perfgate gives it a turn.
 */
class Pacer {
  isMeasuring = true;
  calls = 0;
  firstCall = now();
  callsInATurn = 0; // If 0, a turn goes by time.
  millisecondsInATurn = 0.5;
  callsLeft = 0;
  start = now();

  /** @param {string} folder Of the pipes. Empty if there are no turns. */
  constructor(folder) {
    this.pipes = folder
      ? [openSync(join(folder, "ask"), "w"), openSync(join(folder, "go"), "r")]
      : undefined;
    this.request = `turn ${readlinkSync("/proc/thread-self")}\n`;
    // V8 takes a field for a constant until it has changed, and then compiles its readers again.
    this.isMeasuring = false;
  }

  /** @param {string} line */
  say(line) {
    if (!this.pipes) return;
    writeSync(this.pipes[0], line);
    readSync(this.pipes[1], Buffer.alloc(1));
  }

  /** tinybench calls this outside of what it times, and in the warm-up too. */
  beforeEach = () => {
    if (++this.calls === 1) this.firstCall = now();
    const isOver = this.callsInATurn > 0
      ? this.callsLeft-- <= 0
      : now() - this.start > this.millisecondsInATurn;
    if (isOver) this.beginATurn();
  };

  beginATurn() {
    if (this.isMeasuring) this.say(this.request);
    this.callsLeft = this.callsInATurn - 1;
    this.start = now();
  }

  /** @param {Length} length */
  expect({ count, time }) {
    this.callsInATurn = Math.ceil(count / PARTS);
    this.millisecondsInATurn = time / PARTS;
    this.callsLeft = this.start = 0;
  }

  /**
   * V8 compiles hot code in bursts, on other threads. The code is warm once it has gone on for as
   * long again as it took to get its last burst, or its last gain in speed.
   * @param {(mostCalls: number) => Promise<unknown>} step
   * @param {number} sample In milliseconds.
   * @returns {Promise<number>} The most calls worth making in a sample. A count that was found in
   *   other company may be far too high.
   */
  async warmUp(step, sample) {
    const pause = new Int32Array(new SharedArrayBuffer(4));
    const least = Math.max(LEAST_WARM_UP, sample);
    const most = Math.max(1000, 3 * sample);
    let spent = 0;
    let needed = least;
    let best = 0;
    while (spent < Math.min(needed, most)) {
      const start = now();
      this.calls = 0;
      await step(best > 0 ? Math.ceil(sample / best) : 1);
      const each = (now() - this.firstCall) / this.calls;
      let hasChanged = each < 0.85 * best;
      best = Math.min(best || Infinity, each);
      for (; hasABusyThread() && now() - start < most; hasChanged = true) Atomics.wait(pause, 0, 0, 2);
      spent += now() - start;
      if (hasChanged) needed = Math.max(least, 2 * spent);
    }
    return Math.ceil(10 * sample / best);
  }

  /** @param {() => Promise<unknown>} run */
  async measure(run) {
    this.isMeasuring = true;
    try {
      return await run();
    } finally {
      this.isMeasuring = false;
      this.say("done\n");
    }
  }
}

/**
 * @param {any} tinybench
 * @param {Request} request
 */
function setThePace({ Bench, Task }, { cases, seconds, iterations, turns }) {
  if (Task.isPaced) return;
  Task.isPaced = true;
  const pacer = new Pacer(turns);
  if (cases.length > 0) growTheYoungGeneration();
  const most = (/** @type {number} */ count) =>
    Math.min(count, MOST_ITERATIONS, Math.ceil(seconds * MOST_ITERATIONS_A_SECOND));
  /**
   * Empty for a benchmark that was not asked for. tinybench knows only the last part of a name, so
   * two that end alike go by time.
   * @param {string} name
   */
  const lengthOf = (name) => {
    const counts = iterations.filter((_, index) => cases[index].endsWith(SEPARATOR + name));
    if (counts.length === 0) return undefined;
    const count = counts.length > 1 ? 0 : most(counts[0]);
    return { count, time: count > 0 ? 0 : seconds * 1000 };
  };

  const { add } = Bench.prototype;
  /** @param {string} name @param {Function} work @param {any} options */
  Bench.prototype.add = function (name, work, options) {
    const own = options?.beforeEach;
    /** @this {unknown} @param {unknown[]} values */
    const beforeEach = function (...values) {
      pacer.beforeEach();
      return own?.apply(this, values);
    };
    add.call(this, name, lengthOf(name) ? work : harmless(work), { ...options, beforeEach });
    this.getTask(name).paced = { bench: this, ownWarmUp: this.warmupTime };
    return this;
  };
  const { warmup, run } = Task.prototype;
  Task.prototype.warmup = async function () {
    const length = lengthOf(this.name);
    if (!length) return;
    pacer.expect(length);
    if (!this.paced) this.opts = { ...this.opts, beforeEach: pacer.beforeEach };
    const bench = this.paced?.bench ?? this.bench;
    const ownWarmUp = this.paced?.ownWarmUp ?? bench.warmupTime;
    const step = async () => {
      await warmup.call(this);
      // Up to Vitest 4 this would go unreported.
      if (this.result?.error) throw this.result.error;
    };
    if (ownWarmUp > USUAL_WARM_UP) {
      bench.warmupTime = ownWarmUp;
      return step();
    }
    bench.warmupTime = length.time / PARTS;
    this.mostCalls = await pacer.warmUp((mostCalls) => {
      bench.warmupIterations = Math.max(Math.min(Math.ceil(length.count / PARTS), mostCalls), 1);
      return step();
    }, seconds * 1000);
  };
  Task.prototype.run = function () {
    const bench = this.paced?.bench ?? this.bench;
    const length = lengthOf(this.name);
    if (length) length.count = Math.min(length.count, this.mostCalls ?? Infinity);
    if (!length && !this.paced) this.fn = harmless(this.fn);
    bench.time = length?.time ?? 0;
    bench.iterations = Math.max(length?.count ?? 0, 1);
    if (!length) return run.call(this);
    pacer.expect(length);
    return pacer.measure(() => run.call(this));
  };
}

if (process.env.PERFGATE_VITEST) {
  /** @type {Request} */
  const request = JSON.parse(process.env.PERFGATE_VITEST);
  setThePace(await import(pathToFileURL(request.tinybench).href), request);
  // A test's own comparisons mean nothing when only one of its benchmarks is measured.
  /** @this {{isNot: boolean}} */
  const holds = function () {
    return { pass: !this.isNot, message: () => "" };
  };
  // @ts-expect-error Vitest resolves this to itself.
  (await import("vitest")).expect.extend({ toBeFasterThan: holds, toBeSlowerThan: holds });
}
