#!/usr/bin/env python3
"""Times one benchmark's trend in a history of a million samples. See docs/measured.md."""

import tempfile
import time
from pathlib import Path

from common import PERFGATE, commit, print_table, run

COMMITS = 500
BENCHMARKS = 200
RUNS = 10

CONFIG = f"""
[[benchmark]]
name = "suite"
format = "csv"
command = '''awk -v seed=$$ 'BEGIN {{ srand(seed); print "benchmark,metric,unit,value"
  for (b = 0; b < {BENCHMARKS}; ++b) printf "b%d,time,s,%.9f\\n", b, 1 + rand() / 50 }}' number'''
[policy]
runs = {RUNS}
"""


def seconds_for(folder: Path, *command: str) -> float:
    start = time.perf_counter()
    run(folder, *command)
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        repository = folder / "repository"
        for number in range(COMMITS + 1):
            commit(repository, {"perfgate.toml": CONFIG, "number": str(number)})
        file = folder / "history.db"
        cache = ["--cache-dir", str(folder / "cache"), "--cache-size", "1kB"]
        run(repository, PERFGATE, "record", f"HEAD~{COMMITS}..", "--history", str(file), *cache)
        show = [PERFGATE, "history", "--history", str(file)]
        one = max(seconds_for(folder, *show, "--filter", "suite/b7") for _ in range(3))
        every = max(seconds_for(folder, *show) for _ in range(3))
        size = f"{file.stat().st_size / 2**20:.0f} MiB"
        print_table(
            [
                ["samples", "file", "one trend", "all trends"],
                [f"{COMMITS * BENCHMARKS * RUNS:,}", size, f"{one:.2f} s", f"{every:.2f} s"],
            ]
        )


if __name__ == "__main__":
    main()
