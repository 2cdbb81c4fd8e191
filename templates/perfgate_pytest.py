"""The pytest plugin through which perfgate lists and runs pytest-benchmark's benchmarks.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import importlib
import json
import math
import os
import sys
import time
from os import close, open as open_descriptor, read, readlink, write  # A test may patch `os`.
from time import perf_counter
from typing import Any, Callable, Generator
from urllib.parse import unquote

Runner = Callable[[Any], Any]

# Each of these starts other programs, to label saved runs, and none is saved here.
for module, function in (("plugin", "get_tag"), ("session", "get_machine_id")):
    setattr(importlib.import_module("pytest_benchmark." + module), function, lambda *_: "none")

hookimpl: Callable[..., Callable[[Any], Any]] = importlib.import_module("pytest").hookimpl

# What a project's `addopts` may ask for, and a run of one short benchmark cannot give.
TURNED_OFF = ("benchmark_autosave", "benchmark_save", "benchmark_json", "benchmark_compare",
              "benchmark_compare_fail", "benchmark_histogram", "benchmark_cprofile")

# In a shorter round, reading the CPU clock would be a part of what it reads.
SHORTEST_CLOCKED_ROUND = 0.001

ROUNDS = 4

round_cpu_seconds: dict[str, list[float]] = {}
skips: dict[str, str] = {}


class Turns:
    """While the other side runs too, this one measures only when perfgate gives it a turn."""

    def __init__(self) -> None:
        self.folder = os.environ.pop("PERFGATE_TURNS", "")
        self.is_warming_up = False
        self.start = -math.inf

    def ask(self, line: str) -> None:
        ask = open_descriptor(self.folder + "/ask", os.O_WRONLY)
        go = open_descriptor(self.folder + "/go", os.O_RDONLY)
        write(ask, line.encode() + b"\n")
        read(go, 1)
        close(ask)
        close(go)

    def before_a_round(self, shortest_turn: float) -> None:
        if self.folder and not self.is_warming_up and perf_counter() - self.start >= shortest_turn:
            self.ask("turn " + readlink("/proc/thread-self"))
            self.start = perf_counter()

    def after_a_test(self) -> None:
        if self.folder:
            self.ask("done")
            self.start = -math.inf


turns = Turns()


def name_of(nodeid: str) -> str:
    """A parameter may be a path in the side's own tree, which lies beside this file's folders."""
    side = os.path.dirname(os.path.dirname(os.path.dirname(__file__)))
    return nodeid.replace(os.path.join(side, "tree", ""), "")


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--perfgate-own-code-first", action="store_true")
    parser.addoption("--perfgate-case", action="append", default=[], type=unquote)
    parser.addoption("--perfgate-seconds", type=float)
    parser.addoption("--perfgate-iterations", action="append", default=[], type=int)
    parser.addoption("--perfgate-output")


@hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(early_config: Any, args: list[str]) -> Generator[None, Any, None]:
    options = early_config.known_args_namespace
    own = [folder for top in (os.getcwd(), str(early_config.rootpath))
           for folder in (os.path.join(top, "src"), top) if os.path.isdir(folder)]
    # Coming last, the sources leave in use a copy that the build has installed with its extensions.
    sys.path[:] = own + sys.path if options.perfgate_own_code_first else sys.path + own
    if hasattr(options, "no_cov"):
        options.cov_source = []
    if hasattr(options, "numprocesses"):
        args += ["-n", "0"]
    yield


@hookimpl(tryfirst=True)
def pytest_configure(config: Any) -> None:
    for name in TURNED_OFF:
        setattr(config.option, name, None)
    files = [os.path.join(config.rootpath, case.split("::")[0])
             for case in config.option.perfgate_case]
    if files and all(map(os.path.isfile, files)):
        config.args = list(dict.fromkeys(files))


def pytest_sessionstart(session: Any) -> None:
    # Copies that write no file can run at once.
    if hasattr(session.config, "cache"):
        session.config.cache.set = lambda *_: None


@hookimpl(trylast=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    cases = config.option.perfgate_case
    items[:] = [item for item in items if "benchmark" in getattr(item, "fixturenames", ())
                and (not cases or name_of(item.nodeid) in cases)]


def pytest_collection_finish(session: Any) -> None:
    if session.config.option.collectonly:
        for item in session.items:
            print("\nperfgate case:", name_of(item.nodeid))


def iterations_for(seconds: float, runner: Runner) -> int:
    loops = 1
    while (taken := runner(range(loops))) < seconds / 4:
        loops *= 4
    return math.ceil(loops * seconds / float(taken))


def warm_up_for(loops: int, seconds: float, runner: Runner) -> int:
    """Returns fewer loops if these would take far too long, as they may in other company."""
    left = math.ceil(loops / 10)
    step = 1
    while left > 0:
        taken = runner(range(step))
        if taken > seconds:
            return math.ceil(step * seconds / float(taken))
        left -= step
        step = min(4 * step, left)
    return loops


def set_the_pace(fixture: Any, options: Any) -> None:
    """As many iterations as perfgate asks for, in a few rounds. `pedantic` keeps its own rounds."""
    asked = dict(zip(options.perfgate_case, options.perfgate_iterations))

    def calibrate(runner: Runner) -> tuple[float, int, range]:
        turns.is_warming_up = True
        try:
            loops = (asked.get(name_of(fixture.fullname))
                     or iterations_for(options.perfgate_seconds, runner))
            loops = warm_up_for(loops, options.perfgate_seconds, runner)
        finally:
            turns.is_warming_up = False
        fixture._min_rounds = min(loops, ROUNDS)
        each = math.ceil(loops / ROUNDS)
        return 1, each, range(each)

    fixture._calibrate_timer = calibrate
    fixture._max_time = 1


def watch_the_rounds(fixture: Any, options: Any) -> None:
    """Each waits for its turn, and is timed by the CPU clock too."""
    make_runner = fixture._make_runner
    rounds: list[float] = []
    if fixture._timer is time.perf_counter:
        round_cpu_seconds[fixture.fullname] = rounds

    def make_watched_runner(*arguments: Any) -> Runner:
        runner = make_runner(*arguments)

        def watched(loops: Any) -> Any:
            turns.before_a_round(options.perfgate_seconds / ROUNDS / 2)
            start = time.thread_time()
            outcome = runner(loops)
            rounds.append(time.thread_time() - start)
            return outcome

        return watched

    fixture._make_runner = make_watched_runner


@hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any, request: Any) -> Generator[None, Any, None]:
    outcome = yield
    if fixturedef.argname != "benchmark" or outcome.excinfo:
        return
    fixture = outcome.get_result()
    # A project's own fixture of that name may wrap the real one, or hand it on.
    if hasattr(fixture, "_calibrate_timer") and "_calibrate_timer" not in vars(fixture):
        set_the_pace(fixture, request.config.option)
        watch_the_rounds(fixture, request.config.option)


@hookimpl(tryfirst=True)
def pytest_runtest_teardown() -> None:
    turns.after_a_test()


def pytest_runtest_logreport(report: Any) -> None:
    if report.skipped:
        is_plain = isinstance(report.longrepr, tuple)
        skips[report.nodeid] = report.longrepr[-1] if is_plain else "it is expected to fail"


def entry_of(benchmark: Any) -> dict[str, Any]:
    rounds = benchmark.stats.data
    cpu = round_cpu_seconds.get(benchmark.fullname, [])[-len(rounds):]
    more = {"iterations": benchmark.iterations}
    if cpu and min(cpu) >= SHORTEST_CLOCKED_ROUND:
        more["cpu_time"] = sum(cpu) / len(cpu) / benchmark.iterations
    return {"fullname": name_of(benchmark.fullname), "stats": {"mean": sum(rounds) / len(rounds)},
            "extra_info": {key: value for key, value in benchmark.extra_info.items()
                           if isinstance(value, (int, float)) and math.isfinite(value)},
            "perfgate": more}


def pytest_sessionfinish(session: Any) -> None:
    output = session.config.option.perfgate_output
    if not output:
        return
    entries = {item.nodeid: {"fullname": name_of(item.nodeid), "perfgate": {
        "skipped": skips.get(item.nodeid, "it does not call its benchmark fixture")}}
        for item in getattr(session, "items", [])}
    for benchmark in session.config._benchmarksession.benchmarks:
        if benchmark and not benchmark.has_error and benchmark.fullname not in skips:
            entries[benchmark.fullname] = entry_of(benchmark)
    with open(output, "w", encoding="utf-8") as file:
        json.dump({"machine_info": {}, "benchmarks": list(entries.values())}, file)
