"""Gates changes that only move code, with and without relinking, at a 2% threshold.

The harmless ones run two at a time, each on a core of its own.
"""

import argparse
import functools
import multiprocessing
import os
import random
import statistics
import sys
import tempfile
import time
from pathlib import Path

from common import HERE, GateRun, commit, gate, policy_file, print_table, run

SOURCES = {path.name: path.read_text() for path in (HERE / "workloads" / "machine").iterdir()}
BENCHMARK_SECONDS = 0.05

CONFIG = """
[build]
command = "c++ -O2 {flags} *.cpp -o app"

[[benchmark]]
name = "machine"
command = ["./app", "{rounds}"]
"""

SUITE_CONFIG = """
[build]
command = "c++ -O2 -g $PWD/micro.cpp -o micro -lbenchmark -pthread"

[[benchmark]]
name = "micro"
harness = "./micro"
"""


def with_cold_code(sources: dict[str, str], chance: random.Random, name: str) -> dict[str, str]:
    """Adds one to three functions that never run, of up to about 1 KiB, at random places."""
    changed = dict(sources)
    for number in range(chance.randint(1, 3)):
        file = chance.choice(sorted(each for each in changed if each.endswith(".cpp")))
        parts = changed[file].split("// cold\n")
        stores = "".join(f"out[{i}] = {i}; " for i in range(chance.randint(1, 120)))
        function = f"[[gnu::used]] void {name}_{number}(volatile int* out) {{ {stores}}}\n"
        parts[chance.randrange(len(parts) - 1)] += function
        changed[file] = "// cold\n".join(parts)
    return changed


def rounds_for_the_benchmark(folder: Path, flags: list[str]) -> int:
    trial = 1_000_000
    run(folder, "c++", "-O2", *flags, "-o", "app", *map(str, HERE.glob("workloads/machine/*.cpp")))
    times = []
    for _ in range(9):
        start = time.perf_counter()
        run(folder, "./app", str(trial))
        times.append(time.perf_counter() - start)
    return round(trial * BENCHMARK_SECONDS / statistics.median(times))


def gate_each_way(folder: Path, config: str, rules: list[str], percent: int,
                  seed: int) -> dict[str, GateRun]:
    """Base has cold code of its own, so that each change starts from another layout."""
    chance = random.Random(seed)
    base = with_cold_code(SOURCES, chance, "earlier")
    head = with_cold_code(base, chance, "later")
    head["main.cpp"] = head["main.cpp"].replace("of_work = 100", f"of_work = {percent}")
    repository = folder / f"repository-{percent}-{seed}"
    commit(repository, {**base, "perfgate.toml": config})
    commit(repository, head)
    runs = {}
    for rule in chance.sample(rules, len(rules)):
        policy = policy_file(repository / ".git", threshold="2%", layout=rule)
        runs[rule] = gate(repository, folder / "cache", "HEAD~1", "HEAD", *policy)
        result = runs[rule].result("wall_time")
        print(f"{percent}% {seed} {rule}: exit {runs[rule].status}, {result['change']:+.1%}, "
              f"{result['seconds']:.0f} s", file=sys.stderr)
    return runs


def rows_for(kind: str, changes: list[dict[str, GateRun]]) -> list[list[str]]:
    rows = []
    for rule in changes[0] if changes else []:
        statuses = [each[rule].status for each in changes]
        results = [each[rule].result("wall_time") for each in changes]
        seconds = [result["seconds"] for result in results]
        rows.append([kind, rule, str(len(changes)), str(statuses.count(1)), str(statuses.count(3)),
                     str(sum(result["verdict"] == "improved" for result in results)),
                     f"{statistics.median(seconds):.1f} s", f"{max(seconds):.0f} s"])
    return rows


def time_a_readme_change(folder: Path) -> None:
    repository = folder / "suite"
    source, header = ((HERE / "workloads" / name).read_text()
                      for name in ("micro_google.cpp", "micro_work.hpp"))
    commit(repository, {"micro.cpp": source, "micro_work.hpp": header,
                        "perfgate.toml": SUITE_CONFIG})
    commit(repository, {"README": "news"})
    rows = [["README-only change, builds cached", "unaffected results", "time"]]
    gate(repository, folder / "cache", "HEAD~1", "HEAD", spares=True)
    for spares in [True] * 5 + [False]:
        done = gate(repository, folder / "cache", "HEAD~1", "HEAD", spares=spares)
        results = done.report["results"]
        spared = sum(each["method"] == "unaffected" for each in results)
        rows.append(["default" if spares else "--measure-all", f"{spared} of {len(results)}",
                     f"{done.seconds:.1f} s"])
    print_table(rows)


def hold_to_a_core() -> None:
    cores = sorted(os.sched_getaffinity(0))
    worker = int(multiprocessing.current_process().name.split("-")[-1])
    os.sched_setaffinity(0, {cores[worker % len(cores)]})


def main(folder: Path) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--harmless", type=int, default=100, metavar="CHANGES")
    parser.add_argument("--real", type=int, default=20, metavar="CHANGES", help="of +4%%")
    parser.add_argument("--layouts", nargs="+", default=["confirm"],
                        choices=["as-built", "confirm", "always"])
    parser.add_argument("--lto", action="store_true", help="build with link-time optimisation")
    parser.add_argument("--readme", action="store_true",
                        help="instead, time a README-only change to 50 Google benchmarks")
    options = parser.parse_args()
    if options.readme:
        return time_a_readme_change(folder)

    flags = ["-flto"] if options.lto else []
    config = CONFIG.format(rounds=rounds_for_the_benchmark(folder, flags), flags=" ".join(flags))
    rows = [["change", "layout", "changes", "exit 1", "exit 3", "improved", "median", "longest"]]
    rows += rows_for("+4% of work", [gate_each_way(folder, config, options.layouts, 104, seed)
                                     for seed in range(options.real)])
    with multiprocessing.Pool(2, hold_to_a_core) as pool:
        gate_one = functools.partial(gate_each_way, folder, config, options.layouts, 100)
        rows += rows_for("harmless", pool.map(gate_one, range(options.harmless), 1))
    print_table(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
