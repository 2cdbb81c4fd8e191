"""The pytest plugin through which perfgate names and runs pytest-benchmark's benchmarks.

PYTEST_DONT_REWRITE
"""

from __future__ import annotations

import functools
import importlib
import json
import math
import os
import sys
import time
from os import close, open as open_descriptor, read, readlink, write  # A test may patch `os`.
from time import perf_counter
from typing import Any, Callable, Generator, NamedTuple
from urllib.parse import unquote

Runner = Callable[[Any], Any]

# Each of these starts other programs, to label saved runs, and none is saved here.
for module, function in (("plugin", "get_tag"), ("session", "get_machine_id")):
    setattr(importlib.import_module("pytest_benchmark." + module), function, lambda *_: "none")

hookimpl: Callable[..., Callable[[Any], Any]] = importlib.import_module("pytest").hookimpl

# What a project's `addopts` may ask for, and perfgate's launches cannot give.
TURNED_OFF = ("benchmark_autosave", "benchmark_save", "benchmark_json", "benchmark_compare",
              "benchmark_compare_fail", "benchmark_histogram", "benchmark_cprofile",
              "benchmark_skip", "maxfail")

# In a shorter round, reading the CPU clock would be a part of what it reads.
SHORTEST_CLOCKED_ROUND = 0.001

ROUNDS = 5
USUAL_MIN_ROUNDS = 5
USUAL_MAX_TIME = 1
LEAST_HORIZON = 0.1


class Length(NamedTuple):
    seconds: float  # 0 is one call after the first.
    iterations: int = 0
    rounds: int = 1  # If more, each gets a figure of its own.


lengths: dict[str, Length] = {}
entries: dict[str, dict[str, Any]] = {}
fixtures: dict[str, tuple[Any, list[float]]] = {}  # Each with the CPU seconds of its rounds.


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


def length_of(name: str) -> Length | None:
    return lengths.get(name) or next((length for start, length in lengths.items()
                                      if name.startswith(start) and len(os.fsencode(start)) >= 400),
                                     None)


def pytest_addoption(parser: Any) -> None:
    parser.addoption("--perfgate-own-code-first", action="store_true")
    parser.addoption("--perfgate-all", action="store_true")
    parser.addoption("--perfgate-case", action="append", default=[])
    parser.addoption("--perfgate-seconds", type=float)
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
    for case in config.option.perfgate_case:
        seconds, iterations, rounds, _, name = case.split(",", 4)
        lengths[unquote(name)] = Length(float(seconds), int(iterations), int(rounds))
    files = [os.path.join(config.rootpath, name.split("::")[0]) for name in lengths]
    if files and not config.option.perfgate_all and all(map(os.path.isfile, files)):
        config.args = list(dict.fromkeys(files))


def pytest_sessionstart(session: Any) -> None:
    # Copies that write no file can run at once.
    if hasattr(session.config, "cache"):
        session.config.cache.set = lambda *_: None


@functools.lru_cache(maxsize=None)
def asks_by_name(file: str) -> bool:
    if not os.path.isfile(file):
        return False
    with open(file, "rb") as source:
        text = source.read()
    return b"getfixturevalue" in text and (b'"benchmark"' in text or b"'benchmark'" in text)


def may_be_a_benchmark(item: Any) -> bool:
    """A test, or one of its fixtures, may also ask for the fixture while it runs."""
    names = getattr(item, "fixturenames", ())
    if "benchmark" in names or "request" not in names:
        return "benchmark" in names
    functions = [getattr(item, "function", None), *(
        each.func for stack in item._fixtureinfo.name2fixturedefs.values() for each in stack)]
    return any(asks_by_name(each.__code__.co_filename)
               for each in functions if hasattr(each, "__code__") and each)


@hookimpl(trylast=True)
def pytest_collection_modifyitems(config: Any, items: list[Any]) -> None:
    takes_all = config.option.perfgate_all or not lengths
    items[:] = [item for item in items
                if (takes_all or length_of(item.nodeid)) and may_be_a_benchmark(item)]


def pytest_collection_finish(session: Any) -> None:
    if session.config.option.collectonly:
        for item in session.items:
            print("\nperfgate case:", item.nodeid)


def warm_up(length: Length, runner: Runner) -> int:
    """Returns the iterations to measure. The first call is never their pace."""
    pace, spent, loops = runner(range(1)), 0, 1
    while spent < length.seconds / 10 and (length.iterations != 1 or pace < length.seconds / 10):
        taken = runner(range(loops))
        pace, spent, loops = min(pace, taken / loops), spent + taken, 2 * loops
    fit = math.ceil(length.seconds / max(float(pace), 1e-9))
    # A count that was found in other company may be far too high.
    return max(min(length.iterations or fit, 10 * fit), 1)


def set_the_pace(fixture: Any, length: Length) -> list[float]:
    """Returns where the CPU seconds of the rounds go. Each round waits for its turn."""
    is_long = length.seconds >= LEAST_HORIZON and length.iterations <= 1
    if is_long and fixture._max_time > max(USUAL_MAX_TIME, length.seconds):
        length = Length(fixture._max_time)

    def calibrate(runner: Runner) -> tuple[float, int, range]:
        turns.is_warming_up = True
        try:
            loops = warm_up(length, runner)
        finally:
            turns.is_warming_up = False
        if fixture._min_rounds == USUAL_MIN_ROUNDS or not length.seconds:
            fixture._min_rounds = min(loops, length.rounds if length.rounds > 1 else ROUNDS)
        each = math.ceil(loops / fixture._min_rounds)
        return fixture._max_time, each, range(each)

    # With next to no time, its author has fixed its rounds, as `pedantic` does.
    if fixture._max_time >= LEAST_HORIZON:
        fixture._calibrate_timer = calibrate
    make_runner = fixture._make_runner
    rounds: list[float] = []

    def make_watched_runner(*arguments: Any) -> Runner:
        runner = make_runner(*arguments)

        def watched(loops: Any) -> Any:
            turns.before_a_round(length.seconds / ROUNDS / 2)
            start = time.thread_time()
            outcome = runner(loops)
            rounds.append(time.thread_time() - start)
            return outcome

        return watched

    fixture._make_runner = make_watched_runner
    return rounds if fixture._timer is time.perf_counter else []


@hookimpl(hookwrapper=True)
def pytest_fixture_setup(fixturedef: Any, request: Any) -> Generator[None, Any, None]:
    outcome = yield
    if fixturedef.argname != "benchmark" or outcome.excinfo:
        return
    fixture = outcome.get_result()
    # A project's own fixture of that name may wrap the real one, or hand it on.
    if hasattr(fixture, "_calibrate_timer") and "_make_runner" not in vars(fixture):
        name = request.node.nodeid
        length = length_of(name) or Length(request.config.option.perfgate_seconds)
        fixtures[name] = fixture, set_the_pace(fixture, length)


@hookimpl(tryfirst=True)
def pytest_runtest_teardown() -> None:
    turns.after_a_test()


def entry_of(name: str, fixture: Any, cpu: list[float]) -> dict[str, Any]:
    rounds, iterations = fixture.stats.stats.data, fixture.stats.iterations
    cpu = cpu[-len(rounds):]
    is_split = len(rounds) == (length_of(name) or Length(0)).rounds
    more = {"iterations": iterations * (1 if is_split else len(rounds))}
    if cpu and min(cpu) >= SHORTEST_CLOCKED_ROUND:
        more["cpu_time"] = sum(cpu) / len(cpu) / iterations
    return {"stats": {"data": rounds if is_split else [sum(rounds) / len(rounds)]},
            "perfgate": more,
            "extra_info": {key: value for key, value in fixture.extra_info.items()
                           if isinstance(value, (int, float)) and math.isfinite(value)}}


def pytest_runtest_logreport(report: Any) -> None:
    name = report.nodeid
    if report.failed:
        crash = getattr(report.longrepr, "reprcrash", None)
        entries[name] = {"perfgate": {"failed": crash.message if crash else ""}}
    elif report.skipped:
        is_plain = isinstance(report.longrepr, tuple)
        reason = report.longrepr[-1] if is_plain else "it is expected to fail"
        entries[name] = {"perfgate": {"skipped": reason}}
    elif report.when == "teardown" and name not in entries:
        fixture, cpu = fixtures.pop(name, (None, []))
        has_run = getattr(fixture, "stats", None) and not fixture.has_error
        entries[name] = entry_of(name, fixture, cpu) if has_run else {
            "perfgate": {"skipped": "it does not call its benchmark fixture"}}


def pytest_sessionfinish(session: Any) -> None:
    if output := session.config.option.perfgate_output:
        benchmarks = [{"fullname": name, **entry} for name, entry in entries.items()]
        with open(output, "w", encoding="utf-8") as file:
            json.dump({"machine_info": {}, "benchmarks": benchmarks}, file)
    # perfgate may ask for a test that this process calls by another name.
    if output and session.exitstatus == 5:
        session.exitstatus = 0
