#!/usr/bin/env python3
"""Gives the same work to perfgate, hyperfine and asv, and counts their wrong verdicts.

Usage: other_tools.py [TRIES]     with hyperfine and asv on PATH. See docs/measured.md.
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import nullcontext
from pathlib import Path

from common import PERFGATE, commit, compile_workload, hyperfine, print_table, run
from neighbour import bursty_neighbour

STEPS = 20_000_000
THRESHOLD = 0.02
LOSS = 0.04
ASV_BENCHMARK = """import subprocess
COMMAND = open({path!r}).read().split()
def time_work():
    subprocess.run(COMMAND, stdout=subprocess.DEVNULL, check=True)
"""

# Says whether the tool stops a change from the first command to the second.
Tool = Callable[[Path, str, str], bool]


def perfgate_fails(folder: Path, base: str, head: str) -> bool:
    command = [PERFGATE, "versus", base, head, "--threshold", f"{THRESHOLD:.0%}"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode not in (0, 1, 3):
        raise RuntimeError(done.stderr)
    return done.returncode != 0


def hyperfine_fails(folder: Path, base: str, head: str) -> bool:
    """hyperfine gives no verdict, so this holds the ratio that it prints against the threshold."""
    before, after = hyperfine(folder, "--warmup", "1", base, head)
    return statistics.fmean(after) / statistics.fmean(before) > 1 + THRESHOLD


def asv_fails(folder: Path, base: str, head: str) -> bool:
    """Runs the two interleaved rounds of `asv continuous`, without its environments and builds."""
    with tempfile.TemporaryDirectory(dir=folder) as name:
        project = Path(name)
        config = {"version": 1, "project": "work", "repo": ".", "branches": ["HEAD"],
                  "environment_type": "existing"}
        ids = [commit(project, {
            "asv.conf.json": json.dumps(config), "side": side, "benchmarks/__init__.py": "",
            "benchmarks/work.py": ASV_BENCHMARK.format(path=f"{name}/command"),
        }) for side in ("base", "head")]
        asv = ["env", f"HOME={name}", "asv"]
        run(project, *asv, "machine", "--yes")
        for side in (0, 1, 1, 0):
            (project / "command").write_text((base, head)[side])
            run(project, *asv, "run", "--python=same", "--set-commit-hash", ids[side],
                "--attribute", "rounds=1", "--record-samples", "--append-samples")
        table = run(project, *asv, "compare", "--factor", str(1 + THRESHOLD), *ids)
        row = next(line for line in table.splitlines() if "work.time_work" in line)
        if "failed" in row or "n/a" in row:
            raise RuntimeError(table)
        return row.lstrip("| ").startswith("+")


def measure(folder: Path, tries: int) -> list[list[str]]:
    """A row for each tool. The tools take turns in a random order, so that they meet like noise."""
    tools: dict[str, Tool] = {
        "perfgate": perfgate_fails, "hyperfine": hyperfine_fails, "asv": asv_fails}
    failures = {(name, loss): 0 for name in tools for loss in (0, LOSS)}
    seconds: dict[str, list[float]] = {name: [] for name in tools}
    turns = list(failures) * tries
    random.shuffle(turns)
    for name, loss in turns:
        base = f"{folder}/base/integer_loop {STEPS}"
        head = f"{folder}/head/integer_loop {round(STEPS * (1 + loss))}"
        start = time.perf_counter()
        failures[name, loss] += tools[name](folder, base, head)
        seconds[name].append(time.perf_counter() - start)
    return [[name, f"{failures[name, 0]} of {tries}", f"{failures[name, LOSS]} of {tries}",
             f"{statistics.median(seconds[name]):.1f} s"] for name in tools]


def main() -> None:
    tries = int(sys.argv[1]) if len(sys.argv) > 1 else 10
    rows = [["machine", "tool", "unchanged code stopped", f"+{LOSS:.0%} stopped", "median time"]]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for side in ("base", "head"):
            compile_workload("integer_loop", folder / side)
        for machine in ("quiet", "neighbour"):
            with bursty_neighbour(folder) if machine == "neighbour" else nullcontext():
                rows += [[machine, *row] for row in measure(folder, tries)]
    print_table(rows)


if __name__ == "__main__":
    main()
