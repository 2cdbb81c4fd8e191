"""Counts words in a dict. The argument is the number of words."""

import sys


def count(words: int) -> int:
    counts: dict[str, int] = {}
    for i in range(words):
        word = str(i * 7919 % 20011)
        counts[word] = counts.get(word, 0) + 1
    return len(counts)


print(count(int(sys.argv[1])))
