#!/usr/bin/env python3
"""Takes the options of JMH that perfgate gives, and writes scripted results in its format.

benchmarks.json maps each method to its nanoseconds by the value of the parameter `size`. Null
fails. The first COLD_ROUNDS of a fork are slower, as if the code were not compiled yet. Each
measured round asks for a turn, as it would through perfgate's executor.
"""

import argparse
import json
import os
import re
import sys
from pathlib import Path

COLD_ROUNDS = 7


def ask(line: str) -> None:
    if folder := os.environ.get("PERFGATE_TURNS"):
        Path(folder, "ask").write_text(line + "\n")
        with open(Path(folder, "go"), "rb", buffering=0) as go:
            go.read(1)


parser = argparse.ArgumentParser(allow_abbrev=False)
parser.add_argument("-l", action="store_true")
for option, default in (("-f", 1), ("-i", 1), ("-wi", 0)):
    parser.add_argument(option, type=int, default=default)
for option in ("-e", "-p", "-bm", "-r", "-w", "-foe", "-rf", "-rff"):
    parser.add_argument(option)
options = parser.parse_args()
benchmarks = json.loads(Path("benchmarks.json").read_text())
if options.l:
    print("Benchmarks: ", *benchmarks, sep="\n")
    sys.exit()

entries = []
for method, sizes in benchmarks.items():
    for size, cost in sizes.items():
        if re.search(options.e, method) or options.p and size not in options.p[5:].split(","):
            continue
        if cost is None:
            print("<failure>\njava.lang.IllegalStateException: a wrong answer")
            if options.foe == "true":
                sys.exit(1)
            continue
        times = [cost * (50 if options.wi + i < COLD_ROUNDS else 1) for i in range(options.i)]
        forks = max(options.f, 1)
        for _ in range(forks):
            for _ in times:
                ask("turn " + os.readlink("/proc/thread-self"))
            ask("done")
        mode = options.bm or ("ss" if method.endswith("Once") else "thrpt")
        is_time = mode != "thrpt"
        scores = [time if is_time else 1 / time for time in times]
        entries.append({"benchmark": method, "mode": mode, "threads": 1,
                        "params": {"size": size}, "primaryMetric": {
                            "scoreUnit": "ns/op" if is_time else "ops/ns",
                            "rawData": [scores] * forks}})
Path(options.rff).write_text(json.dumps(entries))
