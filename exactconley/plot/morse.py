"""The Morse graph as a diagram, of tiles or of Morse sets: its boxes, their words and colours."""

import heapq
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from textwrap import fill
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from exactconley.dynamics.findings import Finding
from exactconley.dynamics.index import HomologyMap
from exactconley.dynamics.morse_graph import MorseNode, closure_and_covers, rank
from exactconley.exact.column import Indices, Mask
from exactconley.plot.figures import COLOURS
from exactconley.plot.meanings import attracts, meanings

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# One colour for each box, and then those of nodes that are left out, trivial, or have no index.
PALETTE = (*COLOURS, *COLOURS, "#555555", "#999999", "#D5D5D5")
MOST_BOXES = 2 * len(COLOURS)
OTHER, TRIVIAL, UNDEFINED = range(MOST_BOXES, len(PALETTE))
# Past so many nodes, the diagram leaves out the trivial ones that hold no finding.
_ALL_NODES = 4
# The letters in a line of a box, by the number of boxes on its level.
_LETTERS = {1: 32, 2: 15}


@dataclass(frozen=True, eq=False)
class MorseDiagram:
    """``boxes`` lists the nodes in each box, and each box after those below it."""

    nodes: Sequence[MorseNode]
    noun: str
    boxes: list[list[MorseNode]]
    # For some positions, what is proved of that node.
    meanings: dict[int, list[str]]
    # For every node, its place in PALETTE.
    colour: Indices

    @classmethod
    def of(cls, nodes: Sequence[MorseNode], findings: Sequence[Finding], noun: str) -> Self:
        """Choose the boxes. If the colours run out, like nodes of one level share a box."""
        held = meanings(nodes, findings)
        telling = {each.position for each in nodes if rank(each) or each.position in held}
        blank = {each.position for each in nodes if each.index is None}
        shown = range(len(nodes)) if len(nodes) <= _ALL_NODES else telling | blank
        levels = _levels([each.directly_below for each in nodes], shown)
        groups: dict[object, list[MorseNode]] = {}
        for t in sorted(shown, key=lambda t: (levels[t], t)):
            likeness = levels[t], *held.get(t, ()), str(nodes[t].index)
            shares = len(telling) > len(COLOURS) or t in blank
            groups.setdefault(likeness if shares else t, []).append(nodes[t])

        def worth(box: list[MorseNode]) -> tuple[bool, int]:
            return attracts(held.get(box[0].position, [])), rank(box[0])

        kept = heapq.nlargest(MOST_BOXES, groups.values(), key=worth)
        boxes = sorted(kept, key=lambda box: (levels[box[0].position], box[0].position))
        colour = np.full(len(nodes), TRIVIAL)
        colour[list(blank)], colour[list(telling)] = UNDEFINED, OTHER
        for c, box in enumerate(box for box in boxes if box[0].position in telling):
            colour[[each.position for each in box]] = c
        return cls(nodes, noun, boxes, held, colour)

    @property
    def attracting(self) -> Mask:
        """For each colour, whether its box holds an attractor."""
        attractors = [t for t, words in self.meanings.items() if attracts(words)]
        return np.isin(np.arange(len(PALETTE)), np.setdiff1d(self.colour[attractors], OTHER))

    @property
    def arrows(self) -> list[tuple[int, ...]]:
        """For each box, the boxes directly below: some node of each is below some node of it."""
        bit = {each.position: 1 << k for k, box in enumerate(self.boxes) for each in box}
        reach: list[int] = []  # For each node, the boxes below it, as bits.
        for each in self.nodes:
            reach.append(0)
            for lower in each.directly_below:
                reach[-1] |= reach[lower] | bit.get(lower, 0)
        below = [
            [j for j in range(k) if any(reach[each.position] >> j & 1 for each in box)]
            for k, box in enumerate(self.boxes)
        ]
        return [covers for _, covers in closure_and_covers(below)]

    def name(self, box: list[MorseNode]) -> str:
        """A node's number, or how many nodes share a box."""
        return f"{len(box):,} {self.noun}s" if len(box) > 1 else str(box[0].position)

    def draw(self, axes: "Axes") -> None:
        """Draw the boxes, with an arrow to each box directly below."""
        shown, total = sum(map(len, self.boxes)), len(self.nodes)
        note = f": {shown:,} of {total:,} {self.noun}s" if shown < total else ""
        axes.set_title(f"Morse graph{note}", fontsize=8.5)
        axes.set_axis_off()
        arrows = self.arrows
        level = _levels(arrows, range(len(arrows)))
        rows = [[k for k, own in enumerate(level) if own == y] for y in sorted(set(level))]
        margin = max(0.5, (4 - len(rows)) / 2)
        axes.set(xlim=(0, 1), ylim=(-margin, len(rows) - 1 + margin))
        size = 8 if max(map(len, rows), default=0) < 3 and len(rows) < 6 else 6
        places, patches = {}, {}
        for y, row in enumerate(rows):
            for i, k in enumerate(row):
                # A row of more than three is staggered, so that its boxes do not touch.
                places[k] = (i + 0.5) / len(row), y + 0.25 * (i % 3 - 1) * (len(row) > 3)
                letters = _LETTERS.get(len(row), 12)
                patches[k] = self._draw_box(axes, self.boxes[k], places[k], size, letters)
        for upper, lowers in enumerate(arrows):
            for lower in lowers:
                # An arrow that skips a level bows outward, around the boxes on that level.
                bow = (0.3 if places[lower][0] < 0.5 else -0.3) * (level[upper] > level[lower] + 1)
                arrow = {"arrowstyle": "-|>", "color": "0.2", "lw": 0.8, "mutation_scale": 9}
                arrow |= {"patchA": patches[upper], "patchB": patches[lower]}
                arrow["connectionstyle"] = f"arc3,rad={bow}"
                drawn = axes.annotate("", places[lower], places[upper], arrowprops=arrow)
                drawn.set_in_layout(False)

    def _draw_box(
        self,
        axes: "Axes",
        box: list[MorseNode],
        place: tuple[float, float],
        size: int,
        letters: int,
    ) -> Any:
        node, name = box[0], self.name(box)
        meaning, colour = self.meanings.get(node.position, []), PALETTE[self.colour[node.position]]
        lines = [f"{name}: {meaning[0]}", *meaning[1:]] if meaning else [name]
        index = [
            f"$H_{k}$: {_typeset(part)}" for k, part in enumerate(node.index or ()) if part.rank
        ]
        words = [fill(line, letters, break_long_words=False) for line in lines]
        words += index or ["no index" if node.index is None else "trivial index"]
        strength, width = (0.38, 1.6) if attracts(meaning) else (0.12, 0.9)
        style = {"boxstyle": "round,pad=0.35", "fc": tint(colour, strength), "ec": colour}
        text = axes.text(
            *place,
            "\n".join(words),
            ha="center",
            va="center",
            size=size,
            bbox=style | {"lw": width},
        )
        return text.get_bbox_patch()


def tint(colour: str, strength: float) -> str:
    """A colour thinned with white. Some journals refuse transparency.

    >>> tint("#0000ff", 0.2)
    '#ccccff'
    """
    return "#" + bytes(round(255 - strength * (255 - c)) for c in bytes.fromhex(colour[1:])).hex()


def _levels(below: Sequence[Sequence[int]], counted: Collection[int]) -> list[int]:
    """For each node, the most counted nodes on a chain under it."""
    levels: list[int] = []
    for lowers in below:
        levels.append(max((levels[k] + (k in counted) for k in lowers), default=0))
    return levels


def _typeset(part: HomologyMap) -> str:
    written = str(part)
    if written.count(" ") > 4:
        return f"degree {part.rank}"
    return "$" + re.sub(r"\^(\d+)", r"^{\1}", written) + "$"
