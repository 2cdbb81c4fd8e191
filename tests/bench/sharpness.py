#!/usr/bin/env python3
"""False alarms, detection of +2% and time to the verdict, against a 1% threshold.

Each round takes five workloads, alone and beside a bursty neighbour. Every gate run gets an empty
cache, so its files are fresh. Each outcome is appended to LOG, and the tables cover the whole log.
The three least noisy also get +1% against 0.5%. If $PERFGATE_BEFORE names a build of commit
ee2d08d, that does the plain interleaving, and gates +2% in its own way too.
"""

import argparse
import json
import math
import random
import shutil
import tempfile
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from statistics import geometric_mean, mean, median, stdev, variance
from typing import Any

from common import (HERE, PERFGATE, builds, commit, compile_workload, gate, hyperfine, policy_file,
                    print_table)
from neighbour import bursty_neighbour

SECONDS = 0.06
PLANTED = 0.02
UNCHANGED_RUNS_PER_ROUND = 5
TIME_LIMITS = {"unchanged": "5s", "planted": "20s", "fine": "20s", "older": "20s",
               "interleaved": "10s"}
LEAST_NOISY = ("integer loop", "sort", "gzip")

# Each reads its amount of work from the file `size`.
COMMANDS = {
    "integer loop": "./integer_loop $n",
    "sort": "./sort $n",
    "hash map": "./hash_map $n",
    "gzip": "gzip -c text$n",
    "Python": "/usr/bin/python3 dictionary.py $n",
}
Record = dict[str, Any]


@dataclass
class Workload:
    name: str
    repository: Path
    commits: dict[str, str]
    commands: dict[str, str]  # For hyperfine.


def prepare(name: str, scratch: Path) -> Workload:
    """Sizes the work to take SECONDS, and plants PLANTED more, allowing for start-up time."""
    repository = scratch / name.replace(" ", "_")
    repository.mkdir()
    if COMMANDS[name].startswith("./"):
        compile_workload(repository.name, repository)
    shutil.copy(HERE / "workloads" / "dictionary.py", repository)
    rng = random.Random(1)
    words = [f"{rng.getrandbits(rng.randint(4, 32)):x}" for _ in range(2000)]
    text = " ".join(rng.choices(words, k=2_000_000)) if name == "gzip" else ""

    def command_for(size: int) -> str:
        if text:
            (repository / f"text{size}").write_text(text[:size])
        return COMMANDS[name].replace("$n", str(size))

    def fastest(*sizes: int) -> list[float]:
        rounds = [hyperfine(repository, "-r", "2", *map(command_for, sizes)) for _ in range(8)]
        return [min(min(each[i]) for each in rounds) for i in range(len(sizes))]

    size = 200_000
    for _ in range(3):
        size = round(size * SECONDS / fastest(size)[0])
    start_up, usual = fastest(1, size)
    planted, fine = (round(size * (1 + loss * usual / (usual - start_up)))
                     for loss in (PLANTED, PLANTED / 2))

    for leftover in [*repository.glob("text*"), repository / "hyperfine.json"]:
        leftover.unlink()
    commands = {"base": command_for(size), "planted": command_for(planted),
                "fine": command_for(fine)}
    config = f'benchmark = [{{name = "w", command = "read n <size; exec {COMMANDS[name]}"}}]\n'
    commits = {"base": commit(repository, {"perfgate.toml": config, "size": f"{size}\n"}),
               "unchanged": commit(repository, {"other": ""}),
               "fine": commit(repository, {"size": f"{fine}\n"}),
               "planted": commit(repository, {"size": f"{planted}\n"})}
    return Workload(name, repository, commits, commands)


def run_gate(workload: Workload, kind: str) -> Record:
    program = builds().get("older", PERFGATE) if kind in ("older", "interleaved") else PERFGATE
    with tempfile.TemporaryDirectory() as folder:
        policy = policy_file(Path(folder), threshold="0.5%" if kind == "fine" else "1%",
                             time_limit=TIME_LIMITS[kind],
                             schedule="interleaved" if kind == "interleaved" else "auto",
                             **({"overtime": 1} if program == PERFGATE else {}))
        head = workload.commits.get(kind, workload.commits["planted"])
        done = gate(workload.repository, Path(folder), workload.commits["base"], head, *policy,
                    program=program)
    result = done.result("wall_time")

    def log_ratios(field: str) -> list[float]:
        pairs = zip(result["base"].get(field, []), result["head"].get(field, []))
        return [math.log(head / base) for base, head in pairs]

    return {"kind": kind, "failed": done.status == 1, "seconds": done.seconds,
            "solo": log_ratios("samples"), "lockstep": log_ratios("lockstep"),
            "median": result["base"]["median"],
            **{key: result[key] for key in ("verdict", "change", "interval", "schedule_reason")}}


def run_hyperfine(workload: Workload, head: str) -> Record:
    """Twenty runs of one side and then of the other; fails on Welch's p < 0.05 and over 1%."""
    commands = [workload.commands["base"], workload.commands[head]]
    before, after = hyperfine(workload.repository, "-w", "1", "-r", "20", *commands)
    errors = [variance(times) / len(times) for times in (before, after)]
    freedom = sum(errors) ** 2 / sum(error**2 / 19 for error in errors)
    critical = 1.96 + 2.5 / freedom  # Within 0.002 of Student's t, for 19 to 38 degrees.
    loss = mean(after) - mean(before)
    return {"kind": f"hyperfine {head}",
            "failed": loss > critical * math.sqrt(sum(errors)) and loss > 0.01 * mean(before)}


def run_round(workload: Workload, with_peers: bool) -> list[Record]:
    kinds = ["unchanged"] * UNCHANGED_RUNS_PER_ROUND + ["planted"] + ["interleaved"] * with_peers
    kinds += ["fine"] * (workload.name in LEAST_NOISY)
    kinds += ["older"] * (with_peers and "older" in builds())
    records = [run_gate(workload, kind) for kind in kinds]
    return records + [run_hyperfine(workload, head) for head in ("base", "planted") if with_peers]


def seconds_to_settle(record: Record) -> float:
    """The time taken if +2% was told from 1%. If not, the time to narrow the interval that far."""
    low, high = record["interval"]
    narrowing = 1 if low > 0.01 else max(1, (high - low) / 2 / (PLANTED - 0.01))
    return float(record["seconds"] * narrowing**2)


def summarise(records: list[Record]) -> None:
    def share(chosen: list[Record]) -> str:
        return f"{sum(each['failed'] for each in chosen)}/{len(chosen)}"

    def spread(chosen: list[Record], field: str) -> str:
        ratios = [ratio for each in chosen for ratio in each[field]]
        return f"{stdev(ratios):.1%}" if len(ratios) > 1 else "-"

    def caught(chosen: list[Record]) -> str:
        if not chosen:
            return "-"
        return f"{share(chosen)} in {median(each['seconds'] for each in chosen):.1f} s"

    verdicts = [["workload", "false alarms", "+2% caught", "change read", "+1% against 0.5%",
                 "older: +2%", "interleaved: caught",
                 "hyperfine: false alarms", "hyperfine: caught"]]
    noise = [["workload", "run", "in lockstep", "solo pair", "lockstep pair", "time to settle",
              "interleaved", "saving"]]
    savings = []
    for cell in [*dict.fromkeys(each["cell"] for each in records), "all"]:
        of = {kind: [each for each in records
                     if each["kind"] == kind and cell in (each["cell"], "all")]
              for kind in {each["kind"] for each in records}}
        verdicts.append([cell, share(of["unchanged"]), caught(of["planted"]),
                         f"{median(each['change'] for each in of['planted']):+.1%}",
                         caught(of.get("fine", [])), caught(of.get("older", [])),
                         share(of["interleaved"]), share(of["hyperfine base"]),
                         share(of["hyperfine planted"])])
        if cell == "all":
            continue
        auto = of["unchanged"] + of["planted"]
        ours, theirs = (median(map(seconds_to_settle, of[k])) for k in ("planted", "interleaved"))
        savings.append(theirs / ours)
        noise.append([cell, f"{median(each['median'] for each in auto) * 1e3:.0f} ms",
                      f"{sum(bool(each['lockstep']) for each in auto)}/{len(auto)}",
                      spread(auto, "solo"), spread(auto, "lockstep"),
                      f"{ours:.1f} s", f"{theirs:.0f} s", f"{savings[-1]:.1f}×"])
    print_table(verdicts)
    print_table(noise)
    print(f"Geometric mean of the savings: {geometric_mean(savings):.1f}×")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log", type=Path, metavar="LOG")
    parser.add_argument("--rounds", type=int, default=6, help="6 gives 300 unchanged runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, options.log.open("a", buffering=1) as log:
        workloads = [prepare(name, Path(folder)) for name in COMMANDS if options.rounds > 0]
        for number in range(options.rounds):
            for workload in workloads:
                for busy in (False, True):
                    with bursty_neighbour(Path(folder)) if busy else nullcontext():
                        records = run_round(workload, with_peers=number % 2 == 0)
                    cell = {"cell": workload.name + (", neighbour" if busy else "")}
                    log.writelines(json.dumps(cell | each) + "\n" for each in records)
    summarise([json.loads(line) for line in options.log.read_text().splitlines()])


if __name__ == "__main__":
    main()
