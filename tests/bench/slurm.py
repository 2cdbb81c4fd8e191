#!/usr/bin/env python3
"""What a job on Slurm costs, on a cluster of two nodes on loopback. See docs/measured.md."""

import os
import statistics
import tempfile
import time
from pathlib import Path

from common import HERE, commit, gate, print_table, run

CLUSTER = str(HERE.parents[1] / "ci" / "slurm-cluster")


def config(command: str, keys: str, runs: int) -> str:
    policy = f"[policy]\nmethod = 'threshold'\nruns = {runs}\n"
    return f"[[benchmark]]\nname = 'b'\ncommand = {command}\n{keys}\n{policy}"


def launch_overhead(repository: Path, cache: Path) -> None:
    """The time that is read for `true`, in three ways that take turns."""
    ways = {
        "here": config("['true']", "", 10),
        "on two nodes": config("['true']", "runner = 'slurm'\nnodes = 2", 10),
        "with its own srun": config("['srun', 'true']", "runner = 'slurm'\nnodes = 2", 10),
    }
    times: dict[str, list[float]] = {name: [] for name in ways}
    for _ in range(3):
        for name, text in ways.items():
            (repository / "perfgate.toml").write_text(text)
            result = gate(repository, cache, "HEAD~1", "HEAD").result("wall_time")
            times[name].append(result["head"]["median"])
    rows = [[name, f"{1e3 * statistics.median(each):.2f} ms"] for name, each in times.items()]
    print_table([["`true`", "time read"], *rows])


def delay(repository: Path, cache: Path) -> None:
    """From the end of a job's script until the gate has ended."""
    rows = [["job", "noticed after"]]
    for seconds in (0, 10, 90):
        keys = f"runner = 'slurm'\n[slurm]\nsetup = 'sleep {seconds}'"
        (repository / "perfgate.toml").write_text(config("['true']", keys, 2))
        gate(repository, cache, "HEAD~1", "HEAD")
        now = time.time()
        ended = max(file.stat().st_mtime for file in cache.glob("jobs/*/ended"))
        rows.append([f"{seconds} s", f"{now - ended:.1f} s"])
    print_table(rows)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for text in ("base", "head"):
            commit(folder / "repository", {"file": text})
        run(folder, CLUSTER, "start", str(folder / "slurm"), str(os.getpid()))
        os.environ["SLURM_CONF"] = str(folder / "slurm" / "slurm.conf")
        launch_overhead(folder / "repository", folder / "cache")
        delay(folder / "repository", folder / "cache")
        run(folder, CLUSTER, "stop", str(folder / "slurm"))


if __name__ == "__main__":
    main()
