"""Chains of boxes from base to base. Different walks along them give separated orbits."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from exactconley import limits
from exactconley.dynamics.boxes.arcs import SLACK, holds, strain
from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.matrices import inverse, magnitude, product, rounded_up
from exactconley.dynamics.cubical.grid import Box
from exactconley.exact.column import Floats, Indices, Mask
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.numbers import decimal_text


@dataclass(frozen=True, eq=False)
class Chains:
    """Chain c starts across base ``source[c]``, and ends in base ``target[c]`` after ``steps[c]``.

    ``boxes`` has the boxes before that end, chain after chain. No box drifts.
    """

    bases: Boxes
    boxes: Boxes
    source: Indices
    target: Indices
    steps: Indices

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, kept: Mask) -> "Chains":
        boxes = self.boxes[kept.repeat(self.steps)]
        return Chains(self.bases, boxes, self.source[kept], self.target[kept], self.steps[kept])

    @staticmethod
    def joined(parts: Sequence["Chains"]) -> "Chains":
        """Chains between the same bases."""
        columns = zip(*((part.source, part.target, part.steps) for part in parts), strict=True)
        boxes = Boxes.joined([part.boxes for part in parts])
        return Chains(parts[0].bases, boxes, *map(np.concatenate, columns))

    @cached_property
    def _starts(self) -> Indices:
        return np.asarray(self.steps.cumsum() - self.steps)

    @cached_property
    def _every(self) -> Boxes:
        return Boxes.joined([self.boxes, self.bases])

    def at(self, chains: Indices, step: Indices | int) -> Boxes:
        """The box of each of these chains at a step, up to its target."""
        ended = step == self.steps[chains]
        ends = len(self.boxes) + self.target[chains]
        return self._every[np.where(ended, ends, self._starts[chains] + step)]

    def following(self) -> Boxes:
        """The box after each of ``boxes``."""
        owners = np.arange(len(self)).repeat(self.steps)
        return self.at(owners, np.arange(len(owners)) - self._starts[owners] + 1)

    @quiet
    def sound(self, f: Map, region: Box) -> Mask:
        """Whether all of a chain's arcs hold, and all of its boxes lie in the region."""
        good = holds(f, self.boxes, self.following()) & _within(self.boxes, region)
        inside = _within(self.bases, region)
        identity = _seen_from(self.boxes[self._starts], self.bases[self.source])
        entered = strain(*identity, self.bases.stretched) < 1 - SLACK
        whole = np.logical_and.reduceat(good, self._starts)
        return np.asarray(whole & entered & inside[self.source] & inside[self.target])

    @quiet
    def clashes(self) -> tuple[Indices, int]:
        """The sound chains that may meet an earlier one out of their base at every step.

        The number is that of the comparisons of boxes. A checker needs no more.
        """
        along = _spans(self.bases[self.source], self.boxes[self._starts])[:, 0]
        i, j = overlapping(*[(self.source, along.lo, along.hi)] * 2)
        i, j = i[i < j], j[i < j]
        step, compared = np.minimum(self.steps[i], self.steps[j]), 0
        # Orbits part as time goes on, so the last step settles most pairs.
        while (waiting := np.flatnonzero(step >= 0)).size:
            a, b = (self.at(chains[waiting], step[waiting]) for chains in (i, j))
            parted = waiting[_beyond(a, b) | _beyond(b, a)]
            i, j, step = (np.delete(each, parted) for each in (i, j, step - 1))
            compared += len(waiting)
        return j, compared

    def spread(self, entropy: Decimal, vector: Indices) -> Floats:
        """Bound below each base's sum of exp(-entropy steps) vector[target] over its chains."""
        rate = Interval.constant(Fraction(entropy))
        shares = (rate * Interval.point(-1.0 * self.steps)).exp().lo * vector[self.target]
        # The slack is far above the rounding of a sum of up to 2**20 nonnegative products.
        return np.asarray(np.bincount(self.source, shares, len(self.bases)) * (1 - SLACK))

    def witness(
        self, f: Map, region: Box, entropy: Decimal, vector: Indices
    ) -> dict[str, Any] | None:
        """The field ``chaos``, if these chains and this vector prove it within the limits."""
        grown = (
            vector.any() and vector.min() >= 0 and (vector <= self.spread(entropy, vector)).all()
        )
        if not (grown and self.sound(f, region).all()):
            return None
        clashing, compared = self.clashes()
        if clashing.size or compared > limits.BOX_COMPARISONS:
            return None
        used, ends = np.unique([self.source, self.target], return_inverse=True)
        sources, targets = ends.reshape(2, -1).tolist()
        return {
            "entropy": decimal_text(entropy),
            "stretched": self.bases.stretched,
            "vector": vector[used].tolist(),
            "sources": sources,
            "targets": targets,
            "steps": self.steps.tolist(),
            "bases": self.bases[used].packed(),
            "boxes": self.boxes.packed(),
        }


def overlapping(first: tuple[Any, Any, Any], second: tuple[Any, Any, Any]) -> tuple[Any, Any]:
    """The pairs of intervals, one of each list, that have one base and may meet.

    A list has its intervals' bases, lower ends and upper ends. Rounding is monotone, so setting
    the bases side by side on one line loses no pair.
    """
    (lo, hi), (left, right) = (
        [8 * base + end.clip(-3, 3) for end in ends] for base, *ends in (first, second)
    )
    order = np.argsort(left)
    start = np.maximum.accumulate(right[order]).searchsorted(lo)
    counts = np.maximum(left[order].searchsorted(hi, "right") - start, 0)
    i = np.arange(len(lo)).repeat(counts)
    j = order[np.arange(len(i)) + (start + counts - counts.cumsum())[i]]
    meet = right[j] >= lo[i]
    return i[meet], j[meet]


def _seen_from(near: Boxes, far: Boxes) -> tuple[Interval, Interval]:
    """The centres and frames of boxes, in the coordinates of others."""
    back, offset = inverse(near.frame), Interval.point(far.centre) - Interval.point(near.centre)
    return product(back, offset[:, :, None]), product(back, Interval.point(far.frame))


def _spans(near: Boxes, far: Boxes) -> Interval:
    """Enclose each coordinate of ``near`` on ``far``, with slack for a checker."""
    centre, frame = _seen_from(near, far)
    reach = rounded_up(magnitude(frame).sum(2), 3) * (1 + SLACK) + SLACK
    return centre[:, :, 0] + Interval(-reach, reach)


def _beyond(near: Boxes, far: Boxes) -> Any:
    spans = _spans(near, far)
    return ((spans.lo > 1) | (spans.hi < -1)).any(1)


def _within(boxes: Boxes, region: Box) -> Any:
    hull = boxes.hull()
    least = [Interval.constant(lo).hi for lo, _ in region]
    most = [Interval.constant(hi).lo for _, hi in region]
    return ((hull.lo > least) & (hull.hi < most)).all(1)
