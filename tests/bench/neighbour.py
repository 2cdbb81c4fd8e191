"""A bursty neighbour: for each core, bursts of cache-hungry work between random pauses."""

import os
import random
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from common import compile_workload, run


@contextmanager
def bursty_neighbour(folder: Path) -> Iterator[None]:
    if not (folder / "pointer_chase").exists():
        compile_workload("pointer_chase", folder)
    done = threading.Event()

    def disturb(rng: random.Random) -> None:
        while not done.wait(rng.uniform(0.02, 0.5)):
            run(folder, "./pointer_chase", "16384", "16384", str(rng.randint(100_000, 4_000_000)))

    threads = [threading.Thread(target=disturb, args=[random.Random()])
               for _ in os.sched_getaffinity(0)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        done.set()
        for thread in threads:
            thread.join()
