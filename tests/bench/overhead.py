#!/usr/bin/env python3
"""What the gate itself costs: its launcher, its export, and the time to a default verdict."""

import random
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from common import PERFGATE, commit, compile_workload, gate, hyperfine, run


def launcher(scratch: Path) -> None:
    """What each reads for `true`, in 30 alternating rounds of 200 launches."""
    repository = scratch / "repository"
    config = 'benchmark = [{name = "true", command = ["true"]}]\npolicy.runs = 100\n'
    commit(repository, {"perfgate.toml": config})
    commit(repository, {"other": ""})
    ours, theirs, memory = [], [], []
    for _ in range(30):
        done = gate(repository, scratch / "cache", "HEAD~1", "HEAD")
        wall = done.result("wall_time")
        ours.append(median(wall["base"]["samples"] + wall["head"]["samples"]))
        memory.append(done.result("peak_rss")["head"]["median"])
        theirs.append(median(hyperfine(scratch, "--warmup", "2", "--runs", "200", "true")[0]))
    ratio = median(a / b for a, b in zip(ours, theirs))
    print(f"launcher: {median(ours) * 1e6:.0f} us and {median(memory) / 2**20:.2f} MiB, "
          f"hyperfine {median(theirs) * 1e6:.0f} us: {ratio:.2f}x (target: at most 1.10x)")


def export(scratch: Path) -> None:
    """Half of a whole gate run that exports two 20,000-file commits, against one worktree."""
    repository = scratch / "repository"
    rng = random.Random(1)
    words = [f"name{rng.getrandbits(24):x}" for _ in range(5000)]
    files = {f"src/{i % 40}/{i % 1000}/file{i}.c": " ".join(rng.choices(words, k=400))
             for i in range(20_000)}
    config = 'benchmark = [{name = "size", size = "perfgate.toml"}]\n'
    commit(repository, files | {"perfgate.toml": config})
    commit(repository, {"other": ""})
    run(repository, "git", "gc", "-q")
    ours, theirs = [], []
    for round_number in range(7):
        run(scratch, "sync")
        cache = scratch / f"cache{round_number}"
        ours.append(gate(repository, cache, "HEAD~1", "HEAD").seconds / 2)
        run(scratch, "sync")
        start = time.perf_counter()
        run(repository, "git", "worktree", "add", "-q", "--detach", f"../tree{round_number}")
        theirs.append(time.perf_counter() - start)
    ratio = median(a / b for a, b in zip(ours, theirs))
    print(f"export: {median(ours):.2f} s, git worktree add {median(theirs):.2f} s: "
          f"{ratio:.2f}x (target: at most 1.5x)")


def verdict(scratch: Path) -> None:
    """A 70 ms loop under the default policy, builds cached, unchanged and 20% slower."""
    repository = scratch / "repository"
    compile_workload("integer_loop", repository)
    trial = 20_000_000
    times = hyperfine(scratch, "-r", "10", f"repository/integer_loop {trial}")[0]
    steps = round(trial * 0.07 / median(times))
    config = 'benchmark = [{name = "loop", command = "exec ./integer_loop $(cat steps)"}]\n'
    base = commit(repository, {"perfgate.toml": config, "steps": str(steps)})
    heads = {"unchanged": commit(repository, {"other": ""}),
             "20% slower": commit(repository, {"steps": str(steps * 12 // 10)})}
    for name, head in heads.items():
        runs = [gate(repository, scratch / "cache", base, head) for _ in range(11)][1:]
        seconds = [each.seconds for each in runs]
        results = [each.result("wall_time") for each in runs]
        print(f"verdict, {median(r['base']['median'] for r in results) * 1e3:.0f} ms {name}: "
              f"median {median(seconds):.1f} s, longest {max(seconds):.1f} s (target: under 5 s); "
              f"{', '.join(sorted({r['verdict'] for r in results}))}")


def listing(scratch: Path) -> None:
    """`perfgate list` on 10,000 benchmarks, least of five runs."""
    corpus = {f"corpus/{i}.c": "" for i in range(10_000)}
    axis = list(range(100))
    configs = {"files": 'command = "cc {file}"\nfor_each = "corpus/*.c"',
               "matrix": f'command = "app {{a}} {{b}}"\nmatrix = {{a = {axis}, b = {axis}}}'}
    commit(scratch, corpus)
    for name, keys in configs.items():
        (scratch / "perfgate.toml").write_text(f'[[benchmark]]\nname = "b"\n{keys}\n')
        seconds = min(hyperfine(scratch, "--runs", "5", f"{PERFGATE} list")[0])
        print(f"listing, {name}: {seconds:.2f} s (target: under 1 s)")


def main() -> None:
    parts = {"launcher": launcher, "export": export, "verdict": verdict, "listing": listing}
    for name in sys.argv[1:] or parts:
        with tempfile.TemporaryDirectory() as scratch:
            parts[name](Path(scratch))


if __name__ == "__main__":
    main()
