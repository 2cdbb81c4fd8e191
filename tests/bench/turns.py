#!/usr/bin/env python3
"""What a pytest benchmark reads when its sides take turns, and when they run one after the other.

The `python3` on PATH needs pytest-benchmark.
"""

import math
import tempfile
from pathlib import Path
from statistics import stdev

from common import HERE, commit, gate, policy_file, print_table, run

PAIRS = 16
CONFIG = """[[benchmark]]
name = "py"
harness = "pytest-benchmark"
command = "python3 -m pytest"
"""
TEST = """import ctypes, threading, time
lib = ctypes.CDLL("./library.so")
def words(): return len({{str(number): number for number in range(5000)}})
def spin_in(count):
    threads = [threading.Thread(target=lib.spin, args=(4_000_000 // count,)) for _ in range(count)]
    for thread in threads: thread.start()
    for thread in threads: thread.join()
def test_work(benchmark):
    {setup}
    benchmark(lambda: {call})
"""


def chase(kibibytes: int) -> tuple[str, str]:
    return f"lib.make_ring({kibibytes}); lib.chase(500_000)", "lib.chase(20_000)"


CASES = {
    "nothing, in Python code": (("pass", "words()"), ("pass  # head", "words()")),
    "a sleep of 1 ms": (("pass", "lib.spin(3_000_000)"),
                        ("pass", "(lib.spin(3_000_000), time.sleep(0.001))")),
    "two threads become one": (("pass", "spin_in(2)"), ("pass", "spin_in(1)")),
    "working set 256 KiB to 1 MiB": (chase(256), chase(1024)),
    "working set 2 MiB to 3 MiB": (chase(2048), chase(3072)),
    "working set 4 MiB to 8 MiB": (chase(4096), chase(8192)),
}


def read(scratch: Path, sides: list[str], schedule: str) -> list[str]:
    """The change, the noise of one pair, and the time."""
    done = gate(scratch / "repository", scratch / "cache", *sides,
                *policy_file(scratch, schedule=schedule, runs=PAIRS))
    result = done.result("time")
    if ("short turns" in result["schedule_reason"]) != (schedule == "auto"):
        raise RuntimeError(result["schedule_reason"])
    noise = stdev(math.log(head / base) for base, head in
                  zip(result["base"]["samples"], result["head"]["samples"]))
    return [f"{result['change']:+.0%}", f"{noise:.1%}", f"{done.seconds:.0f} s"]


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        repository = scratch / "repository"
        repository.mkdir()
        run(repository, "c++", "-O2", "-shared", "-fPIC", "-o", "library.so",
            str(HERE / "workloads" / "chase_library.cpp"))
        rows = [["planted", "in turns", "pair", "time", "without turns", "pair", "time"]]
        for name, works in CASES.items():
            sides = [commit(repository, {"perfgate.toml": CONFIG,
                                         "test_work.py": TEST.format(setup=setup, call=call)})
                     for setup, call in works]
            rows.append([name, *read(scratch, sides, "auto"), *read(scratch, sides, "interleaved")])
        print_table(rows)


if __name__ == "__main__":
    main()
