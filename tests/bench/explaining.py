#!/usr/bin/env python3
"""How often `compare --explain` ranks a planted function first, and what big inputs cost.

Usage: explaining.py [planted] [reading] [page]     By default, all three.
"""

import os
import random
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from common import HERE, PERFGATE, commit, gate, print_table, run

FUNCTIONS = ["checksum", "divide", "scatter", "roots", "recurse", "branches", "polynomial", "walk"]


def planted(scratch: Path) -> None:
    """Each case has its own function, size, shares, length and compiler flags."""
    rows = [["function", "flags", "its share of base", "measured", "ranked first", "others shown"]]
    hits = 0
    for case in range(20):
        choose = random.Random(case)
        repository = scratch / f"case{case}"
        flags = ["-O2", "-O1 -fno-omit-frame-pointer", "-O3 -g"][case % 3]
        build = f"c++ {flags} -o mixed mixed.cpp"
        commit(repository, {"mixed.cpp": (HERE / "workloads" / "mixed.cpp").read_text()})
        run(repository, "sh", "-c", build)
        timings = [map(float, run(repository, "./mixed").split()) for _ in range(3)]
        costs = [statistics.median(each) for each in zip(*timings)]
        (repository / "mixed").unlink()

        culprit = case % len(FUNCTIONS)
        weights = [choose.uniform(0.2, 1) ** 2 for _ in FUNCTIONS]
        weights[culprit] *= [1, 0, 6, 1, 0.3][case % 5]  # Also new, and most of the program.
        length = choose.choice([0.03, 0.1, 0.3])
        seconds = [length * weight / sum(weights) for weight in weights]
        share = seconds[culprit] / length
        for more in (0, choose.uniform(0.12, 0.25)):
            seconds[culprit] += more * length
            rounds = " ".join(str(round(s / cost)) for s, cost in zip(seconds, costs))
            commit(repository, {"go": f"exec ./mixed {rounds}\n"})

        arguments = ["HEAD~1", "HEAD", "--explain", "--build", build, "--run", "sh go"]
        result = gate(repository, scratch / "cache", *arguments).result("wall_time")
        slower = result.get("explanation", {}).get("slower", [])
        first = slower[0]["name"] if slower else f"none ({result['verdict']})"
        hits += FUNCTIONS[culprit] in first
        figures = [f"{share:.0%}", f"{result['change']:+.0%}", first, str(len(slower[1:]))]
        rows.append([FUNCTIONS[culprit], flags, *figures])
    print_table(rows)
    print(f"The planted function ranked first in {hits} of 20.\n")


def write_profile(path: Path, megabytes: int, opening: str, line: Callable[[], str]) -> None:
    lines: list[str] = []
    size = 0
    while size < megabytes * 1e6:
        lines.append(line())
        size += len(lines[-1])
    ending = "0 aggregates\n" if "templated" in opening else ""
    if path.name == "tinyprofiler":
        ending = (HERE.parent / "profiles" / "tinyprofiler.txt").read_text()
    path.write_text(opening.replace("ROWS", str(len(lines))) + "".join(lines) + ending)


def reading(scratch: Path) -> None:
    """Profiles of 2,000 functions, in which hardly a line repeats."""
    choose = random.Random(0)

    def name() -> str:
        return f"ns::function{choose.randrange(2000)}"

    def stack() -> str:
        return ";".join(name() for _ in range(choose.randint(2, 30))) + " 1\n"

    def call() -> str:
        return f"fn={name()}\n" + "+1 3 1\n" * 8 + f"cfn={name()}\ncalls=1 0\n* 9 2\n"

    def timer() -> str:
        return f'"{name()} => {name()} => {name()}" 1 0 5 5 0 GROUP="TAU_CALLPATH"\n'

    rows = [["format", "10 MB", "100 MB"]]
    for kind, opening, line in [
        ("folded", "", stack),
        ("callgrind", "events: Ir Dr\n", call),
        ("tau", "ROWS templated_functions\n# Name\n", timer),
        ("tinyprofiler", "", lambda: f"STEP {choose.random()} ends.\n"),
    ]:
        rows.append([kind])
        for megabytes in (10, 100):
            write_profile(scratch / kind, megabytes, opening, line)
            small = str(HERE.parent / "profiles" / f"{kind}.txt")
            run(scratch, "time", "-o", "cost", "-f", "%e %M", PERFGATE, "explain", small, kind)
            seconds, kibibytes = (scratch / "cost").read_text().split()
            rows[-1].append(f"{seconds} s, {int(kibibytes) / 1024:.0f} MiB")
    print_table(rows)


def page(scratch: Path) -> None:
    """1,000 results of 100 runs a side."""
    choose = random.Random(0)
    for side in "ab":
        rows = (f"b{i // 100},t,{choose.gauss(100, 3)},ms\n" for i in range(100_000))
        (scratch / side).write_text("benchmark,metric,value,unit\n" + "".join(rows))
    run(scratch, PERFGATE, "judge", "a", "b", "--html", "page.html")
    laid_out = "print document.body.offsetHeight && performance.now() / 1000"
    browser = [str(HERE.parent / "support" / "browser.py"), str(scratch / "page.html")]
    times = subprocess.check_output(browser, input=f"open\n{laid_out}\n" * 5, text=True).split()
    size = os.path.getsize(scratch / "page.html") / 1e6
    print(f"A page of {size:.1f} MB was laid out in, s:", *(each[:4] for each in times))


if __name__ == "__main__":
    for part in (planted, reading, page):
        if part.__name__ in sys.argv[1:] or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as folder:
                part(Path(folder))
