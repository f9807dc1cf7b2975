"""Word frequencies, without regard to case."""

import re
from collections import Counter

WORD = re.compile(r"[^\W\d_]+")


def words(text):
    return [match.casefold() for match in WORD.findall(text)]


def count(lines, min_length=1):
    counts = Counter()
    for line in lines:
        counts.update(word for word in words(line) if len(word) >= min_length)
    return counts
