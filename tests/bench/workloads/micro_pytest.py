"""Fifty small benchmarks, like those of micro_work.hpp."""

import random
from pathlib import Path
from typing import Any, Callable


def hash_keys(keys: list[int]) -> int:
    value = 1
    for key in keys:
        value = (value ^ key) * 31 & 0xFFFFFF
    return value


KINDS: dict[str, Callable[[list[int]], object]] = {
    "format": lambda keys: "".join(map(str, keys)),
    "hash": hash_keys,
    "map": dict.fromkeys,
    "sort": sorted,
    "sum": sum,
}


def test_micro(benchmark: Any, name: str) -> None:
    kind, size = name.split("/")
    planted, percent = Path("planted").read_text().split()
    source = random.Random(1)
    keys = [source.getrandbits(30) for _ in range(int(size))]
    more = keys[:len(keys) * int(percent) // 10] if name == planted else []
    inputs, work = [keys] * 10 + [more], KINDS[kind]
    benchmark(lambda: [work(each) for each in inputs])


def pytest_generate_tests(metafunc: Any) -> None:
    metafunc.parametrize("name", [f"{kind}/{size}" for kind in KINDS
                                  for size in range(100, 1001, 100)])
