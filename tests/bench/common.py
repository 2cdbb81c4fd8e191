"""Scratch repositories, and running the gate on them."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

HERE = Path(__file__).resolve().parent
PERFGATE = os.environ.get("PERFGATE", str(HERE.parents[1] / "build" / "perfgate"))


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


@dataclass
class GateRun:
    status: int
    seconds: float
    report: dict[str, Any]

    def result(self, metric: str) -> dict[str, Any]:
        return next(each for each in self.report["results"] if each["metric"] == metric)


def gate(repository: Path, cache: Path, *arguments: str) -> GateRun:
    """Times one `perfgate compare`. Raises if the gate could not do its job."""
    command = [PERFGATE, "compare", *arguments, "--cache-dir", str(cache), "--json", "-"]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=repository, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode not in (0, 1, 3):
        raise RuntimeError(done.stderr)
    return GateRun(done.returncode, seconds, json.loads(done.stdout))


def hyperfine(folder: Path, *arguments: str) -> list[list[float]]:
    """The times that `hyperfine -N` reads, for each command."""
    output = folder / "hyperfine.json"
    run(folder, "hyperfine", "-N", "--style", "none", "--export-json", str(output), *arguments)
    return [each["times"] for each in json.loads(output.read_text())["results"]]
