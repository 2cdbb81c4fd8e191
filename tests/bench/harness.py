#!/usr/bin/env python3
"""Gates suites of small benchmarks in which one does more work, alone and beside a neighbour.

If $PERFGATE_BEFORE names an older build, that gates each change too, straight afterwards.
"""

import argparse
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from common import HERE, GateRun, builds, commit, gate, print_table, run
from neighbour import bursty_neighbour

CONFIG = """
[build]
command = "cp {program} micro"

[[benchmark]]
name = "micro"
harness = "./micro"
"""
PLANTED = ["sort/700", "map/200", "format/700", "hash/200", "sum/700"]


@dataclass
class Suite:
    source: str
    percent: int = 10
    is_current: bool = False  # It needs the harness from --current.
    libraries: tuple[str, ...] = ("-lbenchmark",)
    arguments: tuple[str, ...] = ()


SUITES = {
    "google": Suite("micro_google.cpp"),
    "current": Suite("micro_google.cpp", is_current=True),
    "go": Suite("micro_test.go"),
    "go-ten": Suite("micro_test.go", arguments=("--filter", "*/200", "--filter", "*/700")),
    "catch2": Suite("micro_catch2.cpp", is_current=True, libraries=("-lCatch2Main", "-lCatch2")),
    "tight": Suite("micro_google.cpp", 4, arguments=("--threshold", "2%", "--budget", "120s")),
}


def build(suite: Suite, program: Path, current: Path | None) -> None:
    source = str(HERE / "workloads" / suite.source)
    if source.endswith(".go"):
        run(program.parent, "go", "test", "-c", "-o", str(program), source)
        return
    places = [f"-I{current}/include", f"-L{current}/lib", f"-Wl,-rpath,{current}/lib"]
    run(program.parent, "c++", "-O2", "-std=c++17", "-o", str(program), source,
        *(places if suite.is_current else []), *suite.libraries, "-pthread")


def outcome_of(done: GateRun, planted: str) -> list[str]:
    times = [each for each in done.report["results"] if each["metric"] in ("real_time", "time")]
    own = next(each for each in times if each["benchmark"].endswith(planted))
    alarms = {each["benchmark"] for each in done.report["results"]
              if each["outcome"] != "pass" and each["benchmark"] != own["benchmark"]}
    unsure = sum(each["verdict"] == "inconclusive" for each in times if each is not own)
    return [f"{own['verdict']}, {own['change']:+.1%}", str(len(alarms)),
            f"{unsure}/{len(times) - 1}", f"{done.seconds:.0f} s"]


def gate_with_each_build(suite: Suite, program: Path, planted: str) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as scratch:
        repository = Path(scratch, "repository")
        commit(repository, {"perfgate.toml": CONFIG.format(program=program), "planted": "none"})
        commit(repository, {"planted": f"{planted} {suite.percent}"})
        runs = {name: gate(repository, Path(scratch, name), "HEAD~1", "HEAD", *suite.arguments,
                           spares=True, program=path) for name, path in builds().items()}
    return [[name, *outcome_of(done, planted), f"{done.seconds / runs['this'].seconds:.1f}×"]
            for name, done in runs.items()]


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--current", type=Path, metavar="PREFIX",
                        help="where a recent Google Benchmark and Catch2 3 are installed")
    parser.add_argument("--runs", type=int, default=2,
                        help="each plants in another benchmark; every second has the neighbour")
    options = parser.parse_args()
    if options.current is None and any(SUITES[name].is_current for name in options.suites):
        parser.error("the suites 'current' and 'catch2' need --current")

    for name in options.suites:
        build(SUITES[name], folder / name, options.current)
        rows = [["suite", "planted", "build", "its verdict", "false alarms", "undecided", "time",
                 "of this build's"]]
        for number in range(options.runs):
            planted, busy = PLANTED[number % len(PLANTED)], number % 2 == 1
            with bursty_neighbour(folder) if busy else nullcontext():
                outcomes = gate_with_each_build(SUITES[name], folder / name, planted)
            rows += [[name + ", neighbour" * busy, planted, *each] for each in outcomes]
        print_table(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
