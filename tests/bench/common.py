"""Scratch repositories, and running the gate on them."""

import functools
import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PERFGATE = os.environ.get("PERFGATE", str(HERE.parents[1] / "build" / "perfgate"))
STOPPED = 124  # By timeout(1).


def builds() -> dict[str, str]:
    """This build of perfgate, and the older one that $PERFGATE_BEFORE may name."""
    older = os.environ.get("PERFGATE_BEFORE")
    return {"this": PERFGATE} | ({"older": older} if older else {})


def run(folder: Path, *command: str) -> str:
    """Runs a command that must succeed, and returns its standard output."""
    return subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout


def commit(repository: Path, files: dict[str, str]) -> str:
    """Writes and commits the files, making the repository if need be. Returns the commit's id."""
    for name, text in files.items():
        (repository / name).parent.mkdir(parents=True, exist_ok=True)
        (repository / name).write_text(text)
    run(repository, "git", "init", "-q")
    run(repository, "git", "add", "-A")
    identity = ["-c", "user.name=bench", "-c", "user.email=bench@example.invalid"]
    run(repository, "git", *identity, "-c", "gc.auto=0", "commit", "-qm", "change")
    return run(repository, "git", "rev-parse", "HEAD").strip()


def compile_workload(name: str, folder: Path) -> None:
    """Builds workloads/NAME.cpp as FOLDER/NAME."""
    folder.mkdir(parents=True, exist_ok=True)
    run(folder, "c++", "-O2", "-pthread", "-o", name, str(HERE / "workloads" / f"{name}.cpp"))


@dataclass
class GateRun:
    status: int
    seconds: float
    report: dict[str, Any]

    def result(self, metric: str) -> dict[str, Any]:
        return next(each for each in self.report["results"] if each["metric"] == metric)


@functools.cache
def flags_to_measure_all(program: str) -> list[str]:
    """An older build that lacks the flag spares nothing."""
    return [flag for flag in ["--measure-all"] if flag in run(HERE, program, "compare", "--help")]


def gate(repository: Path, cache: Path, *arguments: str, spares: bool = False,
         program: str = PERFGATE, most_seconds: float | None = None) -> GateRun:
    """Times one `perfgate compare`. Raises if the gate could not do its job.

    Unless it `spares` them, even benchmarks that the change cannot affect are measured. A gate
    that is stopped after `most_seconds` reports what it has, and has the status STOPPED.
    """
    command = [program, "compare", *arguments, "--cache-dir", str(cache), "--json", "-"]
    command += [] if spares else flags_to_measure_all(program)
    if most_seconds:
        command[:0] = ["timeout", str(most_seconds)]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=repository, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode not in (0, 1, 3, STOPPED):
        raise RuntimeError(done.stderr)
    return GateRun(done.returncode, seconds, json.loads(done.stdout))


def policy_file(folder: Path, **keys: str | int) -> list[str]:
    """Writes a policy with these keys, and returns the arguments that select it."""
    path = folder / "policy.toml"
    path.write_text("[policy]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items()))
    return ["--policy", str(path)]


def print_table(rows: list[list[str]]) -> None:
    """In Markdown. The first row is the header."""
    for row in [rows[0], ["---"] * len(rows[0]), *rows[1:]]:
        print("| " + " | ".join(row) + " |", flush=True)
    print()


def hyperfine(folder: Path, *arguments: str) -> list[list[float]]:
    """The times that `hyperfine -N` reads, for each command."""
    output = folder / "hyperfine.json"
    run(folder, "hyperfine", "-N", "--style", "none", "--export-json", str(output), *arguments)
    return [each["times"] for each in json.loads(output.read_text())["results"]]
