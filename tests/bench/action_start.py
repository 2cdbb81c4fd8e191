#!/usr/bin/env python3
"""Times the action's scripts from a cold start to the project's first build.

Usage: action_start.py FOLDER     where ci/pack-release has put a release of these sources
The release is served from this machine, so the figure leaves out the real network.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from common import commit, print_table

TOP = Path(__file__).resolve().parents[2]
STEPS = """
export GITHUB_SERVER_URL=$API_URL
date +%s.%N >"$RUNNER_TEMP/start"
"$0/locate"
"$0/builds" plan
FOLDER=$HOME/builds "$0/builds" unpack
INPUT_PROGRAM=$(sed -n 's/^program=//p' "$GITHUB_OUTPUT") "$0/compare"
"""


def seconds_to_the_build(release: Path) -> float:
    with tempfile.TemporaryDirectory() as name:
        home = Path(name)
        (home / "release").symlink_to(release)
        project = home / "project"
        for number in "12":
            commit(project, {"number": number})
        job = dict.fromkeys(["INPUT_BINARY", "INPUT_GITHUB_CACHE", "INPUT_CACHE_BUILDS", "JOB"], "")
        job |= {
            "PATH": os.environ["PATH"], "HOME": name, "RUNNER_TEMP": name,
            "ACTION_REPOSITORY": "local/perfgate", "GITHUB_OUTPUT": f"{name}/outputs",
            "GITHUB_WORKSPACE": str(project), "GITHUB_EVENT_NAME": "push", "GITHUB_SHA": "0",
            "INPUT_BASE": "HEAD~1", "INPUT_HEAD": "HEAD", "INPUT_THRESHOLD": "1000%",
            "INPUT_BUILD": f"date +%s.%N >>{name}/built", "INPUT_RUN": "cat number",
        }
        server = TOP / "tests/support/github_stand_in.py"
        subprocess.run([sys.executable, server, name, "bash", "-ec", STEPS, TOP / "ci/action"],
                       cwd=project, env=job, check=True, capture_output=True)
        return float((home / "built").read_text().split()[0]) - float((home / "start").read_text())


def main() -> None:
    times = [seconds_to_the_build(Path(sys.argv[1]).resolve()) for _ in range(5)]
    figures = [f"{figure:.2f} s" for figure in (statistics.median(times), max(times))]
    print_table([["median", "longest"], figures])


if __name__ == "__main__":
    main()
