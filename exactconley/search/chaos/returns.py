"""Follow each base's stretched disc, and give a chain to each piece that returns across a base."""

from typing import Any, NamedTuple

import numpy as np

from exactconley.dynamics.chaos.chains import Chains, overlapping
from exactconley.exact.column import Floats, Indices
from exactconley.search.chaos.frames import Bases, apply, inverted
from exactconley.search.chaos.sizing import chains_along

# A cell's image is tried on so many of the nearest bases.
_NEAREST = 6
# The most by which a cell's image reaches from its middle, and how far it may then bend.
_FLAT, _BEND = 0.02, 3
# The steps of a chain, and the width below which floats no longer resolve a cell.
_LONGEST, _NARROWEST = 120, 1e-10
# Returns are taken each time volumes have grown by this log. A longer image leaves less over.
_WAIT = 1
# Bases are too large if, after a trial of so many boxes, a smaller share than this is sound.
_TRIAL, _FEW_SOUND = 2000, 0.05
# Chains are sized in batches of so many boxes, which bounds the memory.
_BATCH = 2**15


class Cells(NamedTuple):
    """Rectangles in the stretched coordinates of bases: their middles, and half their sides."""

    base: Indices
    place: Floats
    half: Floats

    def only(self, rows: np.ndarray) -> "Cells":
        return Cells(*(column[rows] for column in self))

    def first_sides(self) -> tuple[Indices, Floats, Floats]:
        return self.base, self.place[:, 0] - self.half[:, 0], self.place[:, 0] + self.half[:, 0]


def _joined(parts: list[Cells]) -> Cells:
    return Cells(*map(np.concatenate, zip(*parts, strict=True)))


class Returns:
    """The search on given bases."""

    def __init__(self, bases: Bases) -> None:
        from scipy.spatial import KDTree

        self._bases, self._u, self._back = bases, bases.u, inverted(bases.frames)
        self._tree: Any = KDTree(bases.centres)
        # Longer cells are fewer, but each must stay nearly flat, and near to only a few bases.
        spacings = np.ravel(self._tree.query(bases.centres, [3])[0]).clip(max=_FLAT)
        reaches = np.maximum(spacings, np.linalg.norm(bases.frames[:, :, 0], axis=1))
        self._reach = np.median(reaches) if len(reaches) else 0

    def chains(self, rate: float, budget: int) -> tuple[Chains, float]:
        """Sound chains that do not clash, and their share of about ``budget`` boxes tried."""
        g, count, u = self._bases.g, len(self._bases.centres), self._u
        cells = Cells(np.arange(count), np.zeros((count, u)), np.ones((count, u)))
        taken, boxes, spent, waited = cells.only(np.arange(0)), self._bases.boxes(), 0, []
        found = [Chains(boxes, boxes[:0], taken.base, taken.base, taken.base)]
        for n in range(1, _LONGEST + 1):
            cells, ends = self._refined(cells, n, taken, 2 * budget)
            starts, targets = self._crossings(cells, ends)
            waited.append(len(targets))
            last = not 0 < len(cells.base) <= budget
            # Orbits that go round in step meet the bases at some steps only, so wait for those.
            if not last and (len(waited) < round(_WAIT / rate) or waited[-1] < np.mean(waited)):
                continue
            waited = []
            afforded = min(len(targets), (budget - spent) // n)
            rows = np.linspace(0, len(targets), afforded, endpoint=False, dtype=int)
            for batch in np.array_split(rows, len(rows) * n // _BATCH + 1):
                pieces, target = self._pieces(starts.only(batch), targets[batch], n, taken)
                if len(target):
                    new = chains_along(self._bases, pieces.base, pieces.place, target, n)
                    found.append(new[sound := new.sound(g.f, g.region)])
                    taken, spent = _joined([taken, pieces.only(sound)]), spent + len(new.boxes)
            hopeless = sum(len(each.boxes) for each in found) < (spent - _TRIAL) * _FEW_SOUND
            if last or hopeless or spent > 0.9 * budget:
                break
        chains, kept = Chains.joined(found), np.ones(len(taken.base), bool)
        kept[chains.clashes()[0]] = False
        return chains[kept], len(chains.boxes) / max(spent, 1)

    def _refined(self, cells: Cells, n: int, taken: Cells, most: int) -> tuple[Cells, Floats]:
        """Halve cells until their images are short, keeping about ``most`` that are still free."""
        short, images = [], []
        while True:
            i, j = overlapping(cells.first_sides(), taken.first_sides())
            within = np.abs(cells.place[i] - taken.place[j]) + cells.half[i] <= taken.half[j]
            cells = cells.only(np.delete(np.arange(len(cells.base)), i[within.all(1)]))
            # The images of the middles of the sides: low and high, by cell, axis and coordinate.
            moves = np.multiply.outer([-1, 1], cells.half[:, None] * np.eye(self._u))
            starts = self._bases.points(cells.base[:, None], cells.place[:, None] + moves)
            ends = self._bases.g.step(starts, n)
            lengths = np.linalg.norm(ends[1] - ends[0], axis=2)
            long = ~(lengths.max(1) <= 2 * self._reach)
            # An end that has left may be far away, so the cell is gone only if all are on one side.
            gone = (ends.min((0, 2)) > 1) | (ends.max((0, 2)) < 0) | np.isnan(ends).all((0, 2))
            staying = ~gone.any(1) & (cells.half.min(1) > _NARROWEST)
            short.append(cells.only(staying & ~long))
            images.append(ends[:, staying & ~long])
            most -= len(short[-1].base)
            if not (rows := np.flatnonzero(staying & long)[: max(most // 2, 0)]).size:
                return _joined(short), np.concatenate(images, 1)
            base, place, half = cells.only(rows)
            move = half / 2 * np.eye(self._u)[lengths[rows].argmax(1)]
            cells = _joined([Cells(base, place + side * move, half - move) for side in (-1, 1)])

    def _crossings(self, cells: Cells, ends: Floats) -> tuple[Cells, Indices]:
        """Where the cells' images, taken as flat, cross the middles of bases; and those bases."""
        u, middle, span = self._u, ends.mean((0, 2)), (ends[1] - ends[0]).swapaxes(1, 2) / 2
        near = self._tree.query(middle, _NEAREST, distance_upper_bound=2 * self._reach)[1]
        rows, rank = np.nonzero(near < self._tree.n)
        target = near[rows, rank]
        offset = apply(self._back[target], middle[rows] - self._bases.centres[target])
        slope = self._back[target] @ span[rows]
        move = -apply(inverted(slope[:, :u]), offset[:, :u])
        aside = np.linalg.norm((offset + apply(slope, move))[:, u:], axis=1)
        bend = _BEND * self._reach**2 * np.linalg.norm(self._back[target, u:], axis=(1, 2))
        hits = np.flatnonzero((np.abs(move) < 1).all(1) & (aside < 1 + bend))
        base, place, half = cells.only(rows[hits])
        return Cells(base, place + half * move[hits], half), target[hits]

    def _pieces(self, start: Cells, target: Indices, n: int, taken: Cells) -> tuple[Cells, Indices]:
        """The pieces that map across the targets, by Newton's method, if they are still free."""
        u, base = self._u, start.base
        goals = np.multiply.outer([-1, 1], np.ones((len(base), u))) / u**0.5
        place, nudge = start.place + 0 * goals, start.half[:, None] * 1e-3
        for _ in range(3):
            around = place[:, :, None] + nudge * np.eye(u + 1, u, -1)
            images = self._bases.g.step(self._bases.points(base[:, None], around), n)
            t = apply(self._back[target, None], images - self._bases.centres[target, None])
            slope = (t[:, :, 1:, :u] - t[:, :, :1, :u]).swapaxes(2, 3) / nudge
            place = place + apply(inverted(slope), goals - t[:, :, 0, :u])
        pieces = Cells(base, place.mean(0), np.abs(place[1] - place[0]) / 2)
        free = np.linalg.norm(np.abs(pieces.place) + pieces.half, axis=1) < 1
        free &= (np.linalg.norm(t[:, :, 0, u:], axis=2) < 1).all(0)
        pieces, target = pieces.only(free), target[free]
        every = _joined([pieces, taken])
        i, j = overlapping(pieces.first_sides(), every.first_sides())
        gap = np.abs(pieces.place[i] - every.place[j]) - pieces.half[i] - every.half[j]
        free = np.delete(np.arange(len(target)), i[(gap < 0).all(1) & (j > i)])
        return pieces.only(free), target[free]
