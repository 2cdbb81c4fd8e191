#!/usr/bin/env python3
"""What lockstep or turns alone would get wrong, and what the default policy makes of it."""

import math
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean, median, stdev

from common import HERE, commit, compile_workload, gate, policy_file, print_table, run

LOOP = 30_000_000
CHASE = 3_000_000
CASES = {
    "10 ms sleep": (f"threads {LOOP} 1 0 0", f"threads {LOOP} 1 0 10"),
    "two threads become one": (f"threads {2 * LOOP} 2 0 0", f"threads {2 * LOOP} 1 0 0"),
    "lock contention": (f"threads {2 * LOOP} 2 0 0", f"threads {2 * LOOP} 2 80 0"),
    "working set 256 KiB to 1 MiB": (f"pointer_chase 256 256 {4 * CHASE}",
                                     f"pointer_chase 1024 1024 {4 * CHASE}"),
    "working set 4 MiB to 8 MiB": (f"pointer_chase 4096 4096 {CHASE}",
                                   f"pointer_chase 8192 8192 {CHASE}"),
}
# The same memory is allocated on both sides, so peak_rss gives no hint.
HIDDEN = {
    f"hidden: 2 MiB to {used / 1024:g} MiB":
        (f"pointer_chase 8192 2048 {CHASE}", f"pointer_chase 8192 {used} {CHASE}")
    for used in (2304, 2560, 3072, 4096)
}


def unaudited_lockstep(folder: Path, commands: tuple[str, str], pairs: int) -> list[float]:
    """Log ratios of CPU time, with both commands at once on one core and no check of any kind."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    ratios = []
    for pair in range(pairs):
        order = (0, 1) if pair % 2 == 0 else (1, 0)
        children = {side: subprocess.Popen(f"./{commands[side]}".split(), cwd=folder,
                                           stdout=subprocess.DEVNULL) for side in order}
        base, head = (sum(os.wait4(children[side].pid, 0)[2][:2]) for side in (0, 1))
        ratios.append(math.log(head / base))
    os.sched_setaffinity(0, cores)
    return ratios


def planted(scratch: Path, cases: dict[str, tuple[str, str]]) -> None:
    repository = scratch / "repository"
    for name in ("threads", "pointer_chase"):
        compile_workload(name, repository)
    config = 'benchmark = [{name = "w", command = "read line <command; exec ./$line"}]\n'
    rows = [["planted", "30 solo pairs", "lockstep alone", "default policy", "verdict", "schedule"]]
    for name, commands in cases.items():
        sides = [commit(repository, {"perfgate.toml": config, "command": command + "\n"})
                 for command in commands]
        solo = gate(repository, scratch / "cache", *sides,
                    *policy_file(scratch, schedule="interleaved", runs=30)).result("wall_time")
        default = gate(repository, scratch / "cache", *sides).result("wall_time")
        alone = math.expm1(median(unaudited_lockstep(repository, commands, 8)))
        rows.append([name, f"{solo['change']:+.0%}", f"{alone:+.0%}", f"{default['change']:+.0%}",
                     default["verdict"], f"{default['schedule']}: {default['schedule_reason']}"])
    print_table(rows)


def placement(scratch: Path) -> None:
    """Twelve pairs of byte-identical programs, each kept in place for 24 lockstep pairs."""
    compile_workload("sort", scratch)
    found = []
    for copy in range(12):
        for side in "ab":
            shutil.copy(scratch / "sort", scratch / f"{side}{copy:02}")
        ratios = unaudited_lockstep(scratch, (f"a{copy:02} 700000", f"b{copy:02} 700000"), 24)
        found.append((mean(ratios), stdev(ratios) / math.sqrt(len(ratios))))
    bias, error = max(found, key=lambda each: abs(each[0]))
    clear = sum(abs(each) > 3 * its_error for each, its_error in found)
    print(f"identical copies: {clear} of 12 differ by over 3 standard errors; "
          f"the most is {bias:+.2%} ± {error:.2%}")


def turns(scratch: Path) -> None:
    """Each loss is in one Go benchmark of three, and is read by five plain runs too."""
    repository = scratch / "repository"
    base = commit(repository, {"perfgate.toml": f"build.command = 'cp {scratch}/blind .'\n"
                               "benchmark = [{name = 'go', harness = './blind'}]\n", "planted": ""})
    run(scratch, "go", "test", "-c", "-o", "blind", str(HERE / "workloads" / "blind_test.go"))

    def plain(name: str, planted: str) -> float:
        (scratch / "planted").write_text(planted)
        return float(run(scratch, "./blind", "-test.bench", name).split(" ns/op")[0].split()[-1])

    rows = [["planted", "plain runs", "default policy", "verdict", "time", "notes"]]
    for name in ("Collector", "Cache", "Wait"):
        truth = median(plain(name, name) / plain(name, "") for _ in range(5)) - 1
        done = gate(repository, scratch / "cache", base, commit(repository, {"planted": name}))
        result = next(each for each in done.report["results"]
                      if each["benchmark"].endswith(name) and each["metric"] == "time")
        rows.append([name, f"{truth:+.0%}", f"{result['change']:+.0%}", result["verdict"],
                     f"{done.seconds:.0f} s", " ".join(result["notes"])])
    print_table(rows)


def main() -> None:
    for part in sys.argv[1:] or ["planted", "hidden", "placement", "turns"]:
        with tempfile.TemporaryDirectory() as scratch:
            if part in ("planted", "hidden"):
                planted(Path(scratch), {"planted": CASES, "hidden": HIDDEN}[part])
            else:
                {"placement": placement, "turns": turns}[part](Path(scratch))


if __name__ == "__main__":
    main()
