"""Gates a 50-benchmark Google Benchmark suite in which one does 10% more work.

Usage: harness.py [--no-baseline] [PLANTED...]
The baseline, 10 repetitions a side at the harness's defaults, takes about a quarter of an hour.
If $PERFGATE_BEFORE names an older build, that gates each change too.
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from common import HERE, PERFGATE, GateRun, commit, gate, print_table, run

CONFIG = """
[build]
command = "cp {program} micro"

[[benchmark]]
name = "micro"
harness = "./micro"
"""


def baseline_seconds(program: Path, planted: str) -> float:
    start = time.perf_counter()
    for name in ("none", planted):
        (program.parent / "planted").write_text(name)
        run(program.parent, str(program), "--benchmark_repetitions=10")
    return time.perf_counter() - start


def outcome_of(done: GateRun, planted: str) -> list[str]:
    results = done.report["results"]
    failed = {each["benchmark"] for each in results if each["outcome"] != "pass"}
    unsure = {each["benchmark"] for each in results if each["verdict"] == "inconclusive"}
    change = next(each["change"] for each in results if each["benchmark"] == f"micro/{planted}")
    return [", ".join(sorted(failed)) or "none", f"{change:+.1%}", str(len(unsure)),
            f"{done.seconds:.0f} s"]


def main(folder: Path, arguments: list[str]) -> None:
    names = [each for each in arguments if not each.startswith("-")]
    names = names or ["sort/500", "hash/300", "map/700", "format/200", "sum/900"]
    program = folder / "micro"
    source = HERE / "workloads" / "micro_suite.cpp"
    run(folder, "c++", "-O2", "-o", str(program), str(source), "-lbenchmark", "-pthread")
    baseline = None if "--no-baseline" in arguments else baseline_seconds(program, names[0])

    gates = {"this": PERFGATE}
    if "PERFGATE_BEFORE" in os.environ:
        gates["older"] = os.environ["PERFGATE_BEFORE"]

    rows = [["planted", "build", "failed", "change read", "inconclusive", "time",
             "of the baseline"]]
    for name in names:
        repository = folder / "repository"
        shutil.rmtree(repository, ignore_errors=True)
        commit(repository, {"perfgate.toml": CONFIG.format(program=program), "planted": "none"})
        commit(repository, {"planted": name})
        for build, path in gates.items():
            done = gate(repository, folder / build, "HEAD~1", "HEAD", spares=True, program=path)
            rows.append([name, build, *outcome_of(done, name),
                         f"{done.seconds / baseline:.2f}" if baseline else ""])
    if baseline:
        print(f"10 repetitions a side: {baseline:.0f} s\n")
    print_table(rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), sys.argv[1:])
