"""Random numbers for the generators of guest programs."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")


class Rng:
    """xorshift32, so that a seed means the same program under any Python."""

    def __init__(self, seed: int) -> None:
        self.state = (seed * 2654435761 + 1) & 0xFFFFFFFF

    def below(self, bound: int) -> int:
        x = self.state
        x ^= x << 13 & 0xFFFFFFFF
        x ^= x >> 17
        x ^= x << 5 & 0xFFFFFFFF
        self.state = x
        return (x >> 4) % bound

    def pick(self, items: Sequence[Item]) -> Item:
        return items[self.below(len(items))]
