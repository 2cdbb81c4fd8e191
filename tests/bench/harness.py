#!/usr/bin/env python3
"""Gates suites of small benchmarks in which one does more work, and times a plain run beside that.

Each suite is built once, with the compiler, `go`, `cargo`, `python3`, `npm` or `javac` on PATH. JMH
needs $JMH_CLASSPATH. If $PERFGATE_BEFORE names an older build, that gates each change too.
"""

import argparse
import json
import math
import os
import re
import sys
import tempfile
import time
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import median, stdev
from typing import Any

from common import HERE, STOPPED, builds, commit, gate, print_table, run
from neighbour import bursty_neighbour

PLANTED = ["sort/700", "map/200", "format/700", "hash/200", "sum/700"]
CARGO = """package = {{name = "micro", version = "0.1.0", edition = "2021"}}
bin = [{{name = "micro", path = "{source}"}}]
dependencies.criterion = {criterion}
"""


@dataclass
class Suite:
    """`build` is a shell command, which leaves in its folder all that the suite needs."""

    source: str
    build: str
    harness: str
    target: float  # The gate's time, as a multiple of a plain run's.
    command: str = "./micro"
    plain: str = ""  # Arguments of a plain run.
    plain_parts: int = 1  # Where that would take long, those run only one of so many equal parts.
    percent: int = 10
    arguments: tuple[str, ...] = ()
    copies: int = 1


COMPILE = "c++ -O2 -std=c++17 -o micro {source} -pthread"
CURRENT = COMPILE + " -I{current}/include -L{current}/lib -Wl,-rpath,{current}/lib"
GOOGLE = Suite("micro_google.cpp", COMPILE + " -lbenchmark", "google-benchmark", 0.25)
SUITES = {
    "google": GOOGLE,
    "current": replace(GOOGLE, build=CURRENT + " -l:libbenchmark.a"),
    "tight": replace(GOOGLE, target=0.5, percent=2,
                     arguments=("--threshold", "1%", "--budget", "120s")),
    "google-200": replace(GOOGLE, copies=4, plain="--benchmark_filter=^[^c]", plain_parts=4),
    "google-2000": replace(GOOGLE, copies=40, plain="--benchmark_filter=^[^c]", plain_parts=40),
    "go": Suite("micro_test.go", "go test -c -o micro {source}", "go", 0.5, plain="-test.bench=."),
    "criterion": Suite("micro_criterion.rs",
                       "cargo build --release && mv target/release/micro . && rm -r target",
                       "criterion", 0.1, plain="--bench --noplot sort/700", plain_parts=50),
    "catch2": Suite("micro_catch2.cpp", CURRENT + " -lCatch2Main -lCatch2", "catch2", 4),
    "pytest": Suite("micro_pytest.py", "cp {source} test_micro.py", "pytest-benchmark", 0.5,
                    command="python3 -m pytest"),
    "vitest": Suite("micro.bench.mjs", "cp {source} . && npm install --prefix . vitest@3", "vitest",
                    3, command="node_modules/.bin/vitest bench", plain="--run"),
    "jmh": Suite("Micro.java",
                 'javac -cp "$JMH_CLASSPATH" -d classes {source}'
                 " -processor org.openjdk.jmh.generators.BenchmarkProcessor", "jmh", 0.03,
                 command='java -cp "classes:$JMH_CLASSPATH" org.openjdk.jmh.Main',
                 plain="-f 1 -wi 0 -i 1 -p name=sort/700", plain_parts=500),
}


def build(suite: Suite, folder: Path, options: argparse.Namespace) -> None:
    source = HERE / "workloads" / suite.source
    if (folder / "planted").exists():
        return
    folder.mkdir(parents=True, exist_ok=True)
    if suite.harness == "criterion":
        (folder / "Cargo.toml").write_text(CARGO.format(source=source, criterion=options.criterion))
    run(folder, "sh", "-c", suite.build.format(source=source, current=options.current))
    (folder / "planted").write_text("none 0")


def plain_seconds(suite: Suite, folder: Path) -> float:
    start = time.perf_counter()
    run(folder, "sh", "-c", f"{suite.command} {suite.plain}")
    return (time.perf_counter() - start) * suite.plain_parts


def pair_noise(result: dict[str, Any]) -> float:
    """The standard deviation of the log ratio of head to base."""
    base, head = (result[side].get("lockstep") or result[side]["samples"]
                  for side in ("base", "head"))
    return stdev(math.log(second / first) for first, second in zip(base, head))


def outcome_of(report: dict[str, Any], planted: str) -> list[str]:
    times = [each for each in report["results"] if each["metric"] in ("real_time", "time")]
    own = [each for each in times if re.search(planted + r"\b", each["benchmark"])][:1]
    others = [each for each in times if each not in own]
    alarms = {each["benchmark"] for each in report["results"] if each["outcome"] != "pass"}
    unsure = sum(each["verdict"] == "inconclusive" for each in others)
    noises = [pair_noise(each) for each in times if len(each["head"]["samples"]) > 1]
    return [f"{own[0]['verdict']}, {own[0]['change']:+.1%}" if own else "not reached",
            str(len(alarms - {each["benchmark"] for each in own})), f"{unsure}/{len(others)}",
            f"{median(noises):.1%}" if noises else ""]


def gate_with_each_build(suite: Suite, folder: Path, planted: str, plain: float,
                         most_seconds: float | None) -> list[list[str]]:
    config = (f"build.command = 'find {folder} -mindepth 1 -maxdepth 1 ! -name planted "
              f"-exec cp -a -t . {{}} +'\n[[benchmark]]\nname = 'micro'\n"
              f"harness = '{suite.harness}'\ncommand = '{suite.command}'\n")
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        repository = Path(scratch, "repository")
        commit(repository, {"perfgate.toml": config, "planted": "none 0"})
        commit(repository, {"planted": f"{planted} {suite.percent}"})
        for name, path in builds().items():
            done = gate(repository, Path(scratch, name), "HEAD~1", "HEAD", *suite.arguments,
                        spares=True, program=path, most_seconds=most_seconds)
            folder.with_suffix(f".{name}.json").write_text(json.dumps(done.report))
            over = "over " if done.status == STOPPED else ""
            rows.append([name, *outcome_of(done.report, planted), f"{over}{done.seconds:.1f} s",
                         f"{plain:.0f} s", f"{over}{done.seconds / plain:.2g}"])
    return rows


def main(scratch: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("suites", nargs="+", choices=SUITES)
    parser.add_argument("--current", type=Path, metavar="PREFIX", default="/usr/local",
                        help="where a recent static Google Benchmark and Catch2 3 are installed")
    parser.add_argument("--criterion", default='"0.5"', help="that dependency, as in Cargo.toml")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", default=scratch,
                        help="for the built suites, which are then used again, and the reports")
    parser.add_argument("--runs", type=int, default=2,
                        help="each plants in another benchmark; every second has the neighbour")
    parser.add_argument("--stop-after", type=float, metavar="SECONDS", help="for each gate")
    options = parser.parse_args()

    for name in options.suites:
        suite, folder = SUITES[name], options.keep.resolve() / name
        os.environ["MICRO_COPIES"] = str(suite.copies)
        build(suite, folder, options)
        plain = plain_seconds(suite, folder)
        rows = [["suite", "build", "planted", "false alarms", "undecided", "pair", "time",
                 "plain run", "ratio", "target"]]
        for number in range(options.runs):
            planted, busy = PLANTED[number % len(PLANTED)], number % 2 == 1
            with bursty_neighbour(scratch) if busy else nullcontext():
                outcomes = gate_with_each_build(suite, folder, planted, plain,
                                                options.stop_after)
            rows += [[name + ", neighbour" * busy, *each, f"{suite.target * (1 + busy):g}"]
                     for each in outcomes]
            print(*rows[-len(outcomes):], sep="\n", file=sys.stderr)
        print_table(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
