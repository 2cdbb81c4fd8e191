#!/usr/bin/env python3
"""A std::map of 3 MiB: where its noise comes from, and how often +5% is told from 2% in 30 s.

If $PERFGATE_BEFORE names an older build, that follows every third run.
"""

import argparse
import math
import os
import subprocess
import tempfile
from contextlib import nullcontext
from pathlib import Path
from statistics import median, stdev

from common import GateRun, builds, commit, compile_workload, gate, hyperfine, print_table
from neighbour import bursty_neighbour

UPDATES = 200_000
PLANTED = 0.05
CONFIG = 'benchmark = [{name = "w", command = "read n <size; exec ./tree_map $n"}]\n'


def planted_size(repository: Path) -> int:
    """Allows for the start, in which the map is still small."""
    commands = [f"./tree_map {size}" for size in (UPDATES, 2 * UPDATES)]
    rounds = [hyperfine(repository, "-r", "2", *commands) for _ in range(10)]
    usual, double = (median(min(each[i]) for each in rounds) for i in (0, 1))
    return round(UPDATES * (1 + PLANTED * usual / (double - usual)))


def solo_noise(repository: Path) -> None:
    """Of a pair of identical launches, one after the other, under each of some conditions."""
    core = {min(os.sched_getaffinity(0))}
    conditions: dict[str, tuple[list[str], set[int], dict[str, str]]] = {
        "any core": ([], os.sched_getaffinity(0), {}),
        "one core": ([], core, {}),
        "one core, fixed addresses": (["setarch", "-R"], core, {}),
        "one core, huge pages": ([], core, {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1"}),
    }

    def cpu_seconds(name: str) -> float:
        prefix, cores, variables = conditions[name]
        child = subprocess.Popen([*prefix, "./tree_map", str(UPDATES)], cwd=repository,
                                 stdout=subprocess.DEVNULL, env=os.environ | variables,
                                 preexec_fn=lambda: os.sched_setaffinity(0, cores))
        return float(sum(os.wait4(child.pid, 0)[2][:2]))

    rounds = [{name: math.log(cpu_seconds(name) / cpu_seconds(name)) for name in conditions}
              for _ in range(40)]
    print_table([["solo pairs", "noise"],
                 *([name, f"{stdev(each[name] for each in rounds):.1%}"] for name in conditions)])


def summary_of(planted: list[GateRun], unchanged: list[GateRun]) -> list[str]:
    changes = [done.result("wall_time")["change"] for done in planted]

    def noise(field: str) -> str:
        results = [done.result("wall_time") for done in unchanged]
        ratios = [math.log(head / base) for each in results
                  for base, head in zip(each["base"].get(field, []), each["head"].get(field, []))]
        return f"{stdev(ratios):.1%}" if len(ratios) > 1 else "-"

    return [f"{sum(done.status == 1 and done.seconds <= 30 for done in planted)}/{len(planted)}",
            f"{min(changes):+.1%} to {max(changes):+.1%}",
            f"{median(done.seconds for done in planted):.1f} s",
            f"{sum(done.status == 1 for done in unchanged)}/{len(unchanged)}",
            noise("samples"), noise("lockstep")]


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=10)
    runs = parser.parse_args().runs
    repository = folder / "repository"
    compile_workload("tree_map", repository)
    solo_noise(repository)
    size = planted_size(repository)
    base = commit(repository, {"perfgate.toml": CONFIG, "size": f"{UPDATES}\n"})
    same = commit(repository, {"other": ""})
    slower = commit(repository, {"size": f"{size}\n"})

    def gate_afresh(head: str, program: str) -> GateRun:
        with tempfile.TemporaryDirectory() as cache:
            return gate(repository, Path(cache), base, head, "--threshold", "2%", "--budget", "29s",
                        program=program)

    def gate_in_turns(head: str, count: int) -> dict[str, list[GateRun]]:
        done: dict[str, list[GateRun]] = {name: [] for name in builds()}
        for number in range(count):
            for name, path in builds().items():
                if name == "this" or number % 3 == 0:
                    done[name].append(gate_afresh(head, path))
        return done

    rows = [["", "build", "+5% caught in 30 s", "change read", "median time", "false alarms",
             "solo pair", "lockstep pair"]]
    for busy in (False, True):
        with bursty_neighbour(folder) if busy else nullcontext():
            planted, unchanged = gate_in_turns(slower, runs), gate_in_turns(same, runs // 3 + 1)
        rows += [["neighbour" if busy else "quiet", name,
                  *summary_of(planted[name], unchanged[name])] for name in builds()]
    print_table(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
