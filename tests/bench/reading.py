"""Times `perfgate judge` on 100,000 samples in all, and on ten times as many."""

import json
import random
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from common import PERFGATE, print_table

Suite = dict[str, list[float]]


def lines(template: str, header: str = "") -> Callable[[Suite], str]:
    return lambda suite: header + "".join(
        template.format(name, value) for name, values in suite.items() for value in values)


def google(suite: Suite) -> str:
    rows = [{"name": name, "run_name": name, "run_type": "iteration", "family_index": 0,
             "repetitions": len(values), "threads": 1, "iterations": 1000, "real_time": value,
             "cpu_time": value, "time_unit": "ns"}
            for name, values in suite.items() for value in values]
    return json.dumps({"context": {}, "benchmarks": rows}, indent=2)


def hyperfine_json(suite: Suite) -> str:
    return json.dumps({"results": [{"command": k, "times": v} for k, v in suite.items()]}, indent=2)


def catch2(suite: Suite) -> str:
    entry = "<BenchmarkResults name='{}'><mean value='{}'/></BenchmarkResults>\n"
    return lines(entry, "<Catch><TestCase name='t'>\n")(suite) + "</TestCase></Catch>"


# Each with the number of samples that one benchmark has.
FORMATS: list[tuple[str, Callable[[Suite], str], int]] = [
    ("csv", lines("{},time,{},ns\n", "benchmark,metric,value,unit\n"), 1000),
    ("go", lines("{}-8\t1000\t{} ns/op\n"), 1000),
    ("google-benchmark", google, 1000),
    ("hyperfine", hyperfine_json, 1000),
    ("swift", lines("{},1000,{}\n"), 1000),
    ("go", lines("{}-8\t1000\t{} ns/op\n"), 10),
    ("catch2", catch2, 1),
]


def judge(folder: Path, write: Callable[[Suite], str], samples: int, each: int) -> list[float]:
    """The least seconds of three runs, and the MiB at the peak."""
    for side in ("base", "head"):
        suite = {f"Benchmark{i}": [round(random.gauss(100, 1), 3) for _ in range(each)]
                 for i in range(samples // 2 // each)}
        (folder / side).write_text(write(suite))
    times = []
    for _ in range(3):
        start = time.perf_counter()
        # GNU time forks afresh, so this script's own memory is not counted.
        done = subprocess.run(["time", "-f", "%M", PERFGATE, "judge", "base", "head"], cwd=folder,
                              stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        times.append(time.perf_counter() - start)
        if done.returncode == 2:
            raise RuntimeError(done.stderr)
    return [min(times), int(done.stderr.split()[-1]) / 1024]


def main(folder: Path) -> None:
    random.seed(1)
    rows = [["format", "samples a benchmark", "100,000", "1,000,000", "time", "memory"]]
    for name, write, each in FORMATS:
        small, large = (judge(folder, write, count, each) for count in (100_000, 1_000_000))
        rows.append([name, str(each), *(f"{s:.2f} s, {m:.0f} MiB" for s, m in (small, large)),
                     *(f"{b / a:.1f}×" for a, b in zip(small, large))])
    print_table(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
