"""Tells rows that leaked from rows that merely look alike."""

from collections import Counter
from collections.abc import Collection

FEWEST_ROWS = 10


class Twins:
    """How often two different rows of a table are equal, as in a table of a few categories."""

    def __init__(self) -> None:
        self._pairs = self._equal_pairs = 0

    def add(self, rows: Collection[int]) -> None:
        self._pairs += len(rows) * (len(rows) - 1) // 2
        if len(set(rows)) < len(rows):
            self._equal_pairs += sum(n * (n - 1) // 2 for n in Counter(rows).values())

    def chance(self, known_rows: int) -> float:
        """The share of new rows that may equal one of `known_rows` by chance, erring high."""
        return known_rows * (self._equal_pairs + 1) / (self._pairs + 1)


def leaked(seen: int, scored: int, chance: float) -> bool:
    """Whether more of the scored rows were seen in training than chance explains."""
    return seen >= FEWEST_ROWS and seen / scored >= 0.2 + 3 * chance
