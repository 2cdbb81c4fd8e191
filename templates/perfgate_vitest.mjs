// Names and runs Vitest's benchmarks for perfgate. Vitest loads this file twice: as a reporter,
// which chooses what runs and writes the results, and in each worker, where it sets the pace.
import { existsSync, openSync, readFileSync, readlinkSync, readSync, realpathSync,
  writeFileSync, writeSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/**
 * @typedef {object} Request
 * @property {(Length & {name: string})[]} cases
 * @property {boolean} runsAll Those that are not among them too.
 * @property {number} seconds To measure those for.
 * @property {string} turns The folder of the pipes, if the sides take turns.
 * @property {string} output
 * @property {string} tinybench The copy that Vitest uses.
 */
/**
 * @typedef {object} Length
 * @property {number} seconds 0 is one call after the first.
 * @property {number} [iterations] If not 0, they replace `seconds`.
 * @property {number} [rounds] If more than 1, each gets a figure of its own.
 * @property {number} [warmUp] Calls; without `iterations`, the most. If 0, it keeps its own.
 * @property {boolean} [isShared] By benchmarks whose names end alike.
 */
/**
 * @typedef {object} Result
 * @property {string} name
 * @property {number} [mean]
 * @property {number[]} [rounds] The mean of each.
 * @property {number} [sampleCount]
 * @property {string} [skipped]
 * @property {string} [failed]
 */

const SEPARATOR = " > ";
// Of a sample. Each is a turn.
const PARTS = 8;
// Milliseconds.
const LEAST_HORIZON = 100;

// A benchmark may replace the global one.
const now = performance.now.bind(performance);

/** Whether it may be only the start of a name. @param {string} name */
function isCut(name) {
  return Buffer.byteLength(name) >= 400;
}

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
    .reduceRight((rest, part) => `${part}(?:(?: >)? ${rest})?`, ".*") +
    (isCut(name) ? ".*" : "");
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
    const { mean, rounds, sampleCount, failed } = task.result?.benchmark ?? {};
    if (isSkipped || failed) return [isSkipped ? { name, skipped: "Vitest skipped it" } : { name, failed }];
    return [{ name, mean, rounds, sampleCount }];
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
  return [...ofTasks, ...ofTest, ...(hasFailed ? [{ name, failed: task.result.errors[0].message }] : [])];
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
    cases: option("case").map((each) => {
      const [seconds, iterations, rounds, warmUp] = each.split(",", 4).map(Number);
      return { name: each.split(",").slice(4).join(","), seconds, iterations, rounds, warmUp };
    }),
    runsAll: process.argv.includes("--perfgate-all"),
    seconds: Number(option("seconds")[0]),
    turns: process.env.PERFGATE_TURNS ?? "",
    output: option("output")[0],
    tinybench: findTinybench(),
  };

  /** @param {any} vitest */
  onInit(vitest) {
    this.vitest = vitest;
    const cases = this.request.runsAll ? [] : this.request.cases.map((each) => each.name);
    const file = fileURLToPath(import.meta.url);
    const pattern = new RegExp(`^\\s*(?:${cases.map(patternFor).join("|")})$`);
    if (cases.length > 0) vitest.config.testNamePattern = pattern;
    for (const project of vitest.projects) {
      if (cases.length > 0) project.config.testNamePattern = pattern;
      project.config.setupFiles.push(file);
      // An environment with a DOM loads only what Vite may serve.
      (project.vite ?? project.server).config.server.fs.allow.push(dirname(file));
      project.config.env = { ...project.config.env, PERFGATE_VITEST: JSON.stringify(this.request) };
      const isWanted = (/** @type {string} */ path) =>
        cases.length === 0 ||
        cases.some((each) => each.split(SEPARATOR)[0] === nameOf(path, project.config.name));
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
    const { cases, runsAll } = this.request;
    const isAsked = (/** @type {string} */ name) => cases.some((each) =>
      each.name === name || each.name.startsWith(name + SEPARATOR) ||
      (isCut(each.name) && name.startsWith(each.name)));
    // Others may have been called once, which is no result.
    const benchmarks = files
      .flatMap((/** @type {any} */ file) => resultsOf(file, nameOf(file.filepath, file.projectName)))
      .filter((/** @type {Result} */ each) => runsAll || isAsked(each.name));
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

/** @param {number[]} samples @param {number} count */
function meansOfParts(samples, count) {
  return Array.from({ length: count }, (_, part) => {
    const [start, end] = [part, part + 1].map((edge) => Math.floor((edge * samples.length) / count));
    return samples.slice(start, end).reduce((sum, each) => sum + each) / (end - start);
  });
}

/**
 * Counts a benchmark's calls. While the other side runs too, it has this one measure only when
 * perfgate gives it a turn.
 */
class Pacer {
  isMeasuring = true;
  calls = 0;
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
    ++this.calls;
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

  /** @param {number} count @param {number} time In milliseconds, if there is no count. */
  expect(count, time) {
    this.callsInATurn = Math.ceil(count / PARTS);
    this.millisecondsInATurn = time / PARTS;
    this.callsLeft = this.start = 0;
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
function setThePace({ Bench, Task }, { cases, runsAll, seconds, turns }) {
  if (Task.isPaced) return;
  Task.isPaced = true;
  const pacer = new Pacer(turns);
  if (cases.some((each) => each.iterations && each.warmUp)) growTheYoungGeneration();
  const usual = new Bench();
  /**
   * Empty for a benchmark that was not asked for. tinybench knows only the last part of a name, so
   * those that end alike get the counts of the quickest, and go by time if those do not fit.
   * @param {string} name
   * @returns {Length | undefined}
   */
  const lengthOf = (name) => {
    const own = cases.filter((each) => each.name.endsWith(SEPARATOR + name));
    own.sort((first, second) => (second.iterations ?? 0) - (first.iterations ?? 0));
    if (own.length > 0) return { ...own[0], isShared: own.length > 1 };
    return runsAll || cases.some((each) => isCut(each.name)) ? { seconds } : undefined;
  };
  /** @param {any} task @returns {any} Its bench, and the options that its author gave that. */
  const settingsOf = (task) => {
    const bench = task.paced ?? task.bench;
    const { time, iterations, warmupTime, warmupIterations } = bench;
    bench.authors ??= { time, iterations, warmupTime, warmupIterations };
    return { bench, authors: bench.authors };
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
    this.getTask(name).paced = this;
    return this;
  };

  const { loop, warmup, run } = Task.prototype;
  // Only the mean is read, and sorting millions of samples takes longer than measuring them.
  /** @param {unknown[]} values */
  Task.prototype.loop = async function (...values) {
    const result = await loop.apply(this, values);
    const { samples } = result;
    const count = lengthOf(this.name)?.rounds ?? 1;
    if (pacer.isMeasuring && count > 1 && samples?.length >= count) {
      this.setResult({ rounds: meansOfParts(samples, count) });
    }
    // Vitest could not send a function to its reporter.
    if (samples) samples.sort = () => delete samples.sort && samples;
    return result;
  };

  Task.prototype.warmup = async function () {
    const length = lengthOf(this.name);
    const { bench, authors } = settingsOf(this);
    if (!this.paced) this.opts = { ...this.opts, beforeEach: pacer.beforeEach };
    if (!length) return;
    const step = (/** @type {number} */ time, /** @type {number} */ calls) => {
      Object.assign(bench, { warmupTime: time, warmupIterations: calls });
      pacer.calls = 0;
      return warmup.call(this);
    };
    if (!length.seconds) return step(0, Math.min(authors.warmupIterations, 1));
    pacer.expect(length.iterations ?? 0, length.seconds * 1000);
    if (length.isShared) this.mostCalls = 0;
    if (!length.warmUp || authors.warmupTime !== usual.warmupTime ||
        authors.warmupIterations !== usual.warmupIterations || authors.time < LEAST_HORIZON) {
      return step(authors.warmupTime, authors.warmupIterations);
    }
    if (!length.iterations || length.isShared) {
      // tinybench leaves its own work off the clock, so a quick benchmark would take far longer.
      await step(authors.warmupTime / 64, 1);
      if (64 * (pacer.calls - 1) <= length.warmUp) return step(authors.warmupTime, authors.warmupIterations - 1);
      this.mostCalls = Infinity;
      return step(0, length.warmUp);
    }
    // Counts that were found in other company may be far too high.
    await step(0, 1);
    await step(length.seconds * 1000 / 64, 1);
    this.mostCalls = 640 * pacer.calls;
    await step(0, Math.min(length.warmUp, this.mostCalls));
  };

  Task.prototype.run = async function () {
    const length = lengthOf(this.name);
    const { bench, authors } = settingsOf(this);
    if (!length && !this.paced) this.fn = harmless(this.fn);
    const count = Math.min(length?.iterations ?? 0, this.mostCalls ?? Infinity);
    const asked = (length?.seconds ?? 0) * 1000;
    const keepsItsTime = asked >= LEAST_HORIZON && count <= 1 && authors.time > Math.max(usual.time, asked);
    const time = keepsItsTime ? authors.time : count > 0 ? 0 : asked;
    const least = length?.seconds && authors.iterations !== usual.iterations ? authors.iterations : 1;
    Object.assign(bench, { time, iterations: Math.max(count, least) });
    // With next to no time, its author has fixed its calls.
    if (length?.seconds && authors.time < LEAST_HORIZON) {
      Object.assign(bench, { time: authors.time, iterations: authors.iterations });
    }
    if (!length) return run.call(this);
    pacer.expect(bench.time > 0 ? 0 : bench.iterations, bench.time);
    if (this.paced) return pacer.measure(() => run.call(this));

    // Up to Vitest 4, a failure would go unreported in a warm-up, and else end the whole file.
    const dispatch = this.dispatchEvent.bind(this);
    this.dispatchEvent = (/** @type {Event} */ event) => this.result?.error || dispatch(event);
    await pacer.measure(() => run.call(this));
    if (this.result?.error) {
      this.result = { failed: String(this.result.error), samples: [] };
      dispatch(Object.assign(new Event("complete"), { task: this }));
    }
    return this;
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
