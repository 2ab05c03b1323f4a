"""What a Morse graph is made of, whether its nodes are tiles or sets of cells."""

from collections.abc import Sequence
from typing import Protocol

from exactconley.dynamics.index import ConleyIndex, HomologyMap


class MorseNode(Protocol):
    """A tile or a Morse set. It comes after all below it, and its `str` says where it is."""

    @property
    def position(self) -> int: ...
    @property
    def directly_below(self) -> Sequence[int]: ...
    @property
    def index(self) -> ConleyIndex[HomologyMap] | None: ...


def rank(node: MorseNode) -> int:
    """The rank of a node's index, and 0 if it has none."""
    return 0 if (index := node.index) is None else index.rank


def closure_and_covers(below: list[list[int]]) -> list[tuple[tuple[int, ...], tuple[int, ...]]]:
    """For each set of the order that these lists generate: all below it, and those directly so."""
    closure: list[set[int]] = []
    found = []
    for given in below:
        reached: set[int] = set()
        covers = []
        for lower in sorted(given, reverse=True):
            if lower not in reached:
                covers.append(lower)
                reached |= closure[lower] | {lower}
        closure.append(reached)
        found.append((tuple(sorted(reached)), tuple(reversed(covers))))
    return found
