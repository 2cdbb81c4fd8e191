"""Each row of behaviours.tsv is a test. tests/e2e/conformance_test.cpp describes them."""

import importlib
import threading
import time
from pathlib import Path
from typing import Any

pytest: Any = importlib.import_module("pytest")

ROWS = [line.split("\t") for line in Path("behaviours.tsv").read_text().splitlines()]
now = 0.0
is_filled = False


def clock() -> float:
    global now
    now += 1e-12
    return now


def behave(benchmark: Any, row: list[str]) -> None:
    action, (cost, first, period) = row[1], map(float, row[2:])
    calls = 0

    def call() -> None:
        global now, is_filled
        nonlocal calls
        calls += 1
        is_filled = is_filled or action == "fill"
        if action == "sleep":
            time.sleep(cost)
        elif action == "thread":
            thread = threading.Thread(target=time.sleep, args=[cost])
            thread.start()
            thread.join()
        elif action == "use" and not is_filled or action == "fixed" and calls > 25:
            now += 1e-6
        else:
            now += cost + (first if calls == 1 and not action else 0)
            now += 7 * cost * period if period and calls % period == 0 else 0

    assert action != ("clash" if is_filled else "need"), "a wrong answer"
    if action == "skip":
        pytest.skip("no GPU")
    if action == "set-up":
        time.sleep(first)
    if action == "chatter":
        print("perfgate case: other")
    benchmark.pedantic(call, rounds=20) if action == "fixed" else benchmark(call)


test = pytest.mark.parametrize("row", [
    pytest.param(row, id=row[0],
                 marks=[] if row[1] in ("sleep", "thread") else pytest.mark.benchmark(timer=clock))
    for row in ROWS])(behave)
