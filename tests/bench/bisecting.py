#!/usr/bin/env python3
"""Finds a step of +5% among 64 commits, in seeded tries, two at a time. See docs/measured.md.

Usage: bisecting.py [TRIES]
"""

import json
import random
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from common import PERFGATE, commit, compile_workload, print_table

COMMITS = 64
STEPS = 8_000_000


def try_once(folder: Path, seed: int) -> tuple[bool, int, float]:
    """Whether the planted commit was named, how many builds that took, and how many seconds."""
    repository = folder / f"repository-{seed}"
    builds = folder / f"builds-{seed}"
    config = (
        f"[build]\ncommand = 'echo >>{builds}; cp {folder}/integer_loop .'\n"
        "[[benchmark]]\nname = 'loop'\ncommand = 'read n <steps; exec ./integer_loop $n'\n"
    )
    planted = random.Random(seed).randint(1, COMMITS)
    ids = []
    for number in range(COMMITS + 1):
        steps = STEPS * (105 if number >= planted else 100) // 100
        files = {"perfgate.toml": config, "steps": f"{steps}\n", "number": str(number)}
        ids.append(commit(repository, files))
    options = ["--seed", str(seed), "--cache-dir", str(folder / "cache"), "--json", "-"]
    start = time.perf_counter()
    done = subprocess.run(
        [PERFGATE, "bisect", ids[0], ids[-1], *options], cwd=repository, capture_output=True
    )
    seconds = time.perf_counter() - start
    report = json.loads(done.stdout)
    outcome = report["first_bad"] == ids[planted], len(builds.read_text()), seconds
    print(f"try {seed}: {outcome} {report.get('summary')}", file=sys.stderr)
    return outcome


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 20
    with tempfile.TemporaryDirectory() as name:
        compile_workload("integer_loop", Path(name))
        with ThreadPoolExecutor(2) as pool:
            found, builds, seconds = zip(*pool.map(try_once, [Path(name)] * count, range(count)))
    print_table(
        [
            ["found", "builds, median", "most", "seconds, median", "most"],
            [
                f"{sum(found)} of {count}",
                f"{statistics.median(builds):.0f}",
                str(max(builds)),
                f"{statistics.median(seconds):.0f}",
                f"{max(seconds):.0f}",
            ],
        ]
    )


if __name__ == "__main__":
    main()
