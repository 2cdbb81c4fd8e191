// Lists and runs Vitest's benchmarks for perfgate. Vitest loads this file twice: as a reporter,
// which chooses what runs and writes the results, and in each worker, where it sets the pace.
import { existsSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/**
 * @typedef {object} Request
 * @property {string[]} cases Empty to list them all.
 * @property {number} seconds Of warm-up and measuring together.
 * @property {number} iterations Of each of the two. If not 0, they replace `seconds`.
 * @property {string} output
 * @property {string} tinybench The copy that Vitest uses.
 */
/** @typedef {{name: string, mean?: number, sampleCount?: number, skipped?: string}} Result */

const SEPARATOR = " > ";
// tinybench keeps and sorts the time of every call.
const MOST_ITERATIONS = 200_000;
// Milliseconds. A benchmark that asks for more than any version's default keeps it.
const USUAL_WARM_UP = 250;

/** @param {string} name */
function option(name) {
  const start = `--perfgate-${name}=`;
  return process.argv
    .filter((each) => each.startsWith(start))
    .map((each) => decodeURIComponent(each.slice(start.length)));
}

function findTinybench() {
  const top = (createRequire(realpathSync(process.argv[1])).resolve.paths("tinybench") ?? [])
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
    iterations: Number(option("iterations")[0] ?? 0),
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

/**
 * @param {any} tinybench
 * @param {Request} request
 */
function setThePace({ Bench, Task }, { cases, seconds, iterations }) {
  if (Task.isPaced) return;
  Task.isPaced = true;
  const isWanted = (/** @type {string} */ name) =>
    cases.some((each) => each.endsWith(SEPARATOR + name));
  const count = Math.min(iterations, MOST_ITERATIONS);
  const time = count > 0 ? 0 : seconds * 500;

  const { add } = Bench.prototype;
  /** @param {string} name @param {Function} work @param {unknown} options */
  Bench.prototype.add = function (name, work, options) {
    add.call(this, name, isWanted(name) ? work : harmless(work), options);
    this.getTask(name).paced = { bench: this, ownWarmUp: this.warmupTime };
    return this;
  };
  const { warmup, run } = Task.prototype;
  Task.prototype.warmup = async function () {
    if (!isWanted(this.name)) return;
    const bench = this.paced?.bench ?? this.bench;
    const ownWarmUp = this.paced?.ownWarmUp ?? bench.warmupTime;
    bench.warmupTime = ownWarmUp > USUAL_WARM_UP ? ownWarmUp : time;
    bench.warmupIterations = Math.max(count, 1);
    await warmup.call(this);
    // Up to Vitest 4 this would go unreported.
    if (this.result?.error) throw this.result.error;
  };
  Task.prototype.run = function () {
    const bench = this.paced?.bench ?? this.bench;
    if (!isWanted(this.name) && !this.paced) this.fn = harmless(this.fn);
    bench.time = isWanted(this.name) ? time : 0;
    bench.iterations = isWanted(this.name) ? Math.max(count, 1) : 1;
    return run.call(this);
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
