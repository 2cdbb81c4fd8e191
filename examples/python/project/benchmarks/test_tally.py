from typing import Callable

from tally import has_repeats, sum_of_squares

NUMBERS = list(range(1000))


def test_has_repeats(benchmark: Callable[..., bool]) -> None:
    assert not benchmark(has_repeats, NUMBERS)


def test_sum_of_squares(benchmark: Callable[..., int]) -> None:
    assert benchmark(sum_of_squares, NUMBERS) == 332_833_500
