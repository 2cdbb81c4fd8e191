"""Small questions about lists of numbers."""


def has_repeats(numbers: list[int]) -> bool:
    seen: set[int] = set()
    for number in numbers:
        if number in seen:
            return True
        seen.add(number)
    return False


def sum_of_squares(numbers: list[int]) -> int:
    return sum(number * number for number in numbers)
