"""For which values of theta some intervals form an attractor block."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactconley.errors import InputError
from exactconley.exact.arguments import listed
from exactconley.exact.column import Floats
from exactconley.exact.formula import Formula
from exactconley.exact.interval import Interval
from exactconley.exact.numbers import as_fmpq
from exactconley.exact.reals import on_reals
from exactconley.exact.taylor import Taylor
from exactconley.gibbs.priors import Axis, Range, Span, Values, closed_range

# A label is the number of the set that holds a cell. An event has one set, and NO is the rest.
UNDECIDED, YES, NO = -1, 0, 1
Labels = NDArray[np.intp]
_PIECES = 1_000_000


def components(intervals: Any) -> list[Range]:
    """A user's intervals in order, with those that meet made one."""
    given = [*enumerate(listed(intervals, "intervals", "a list of pairs (lo, hi)"))]
    if not given:
        raise InputError("intervals: there are none; give at least one pair (lo, hi)")
    merged: list[Range] = []
    for lo, hi in sorted(closed_range(ends, f"intervals[{i}]") for i, ends in given):
        if lo == hi:
            raise InputError("intervals: one is a single point, with no interior; widen it")
        if merged and lo <= merged[-1][1]:
            merged[-1] = merged[-1][0], max(hi, merged[-1][1])
        else:
            merged.append((lo, hi))
    return merged


def decide(
    step: Formula, axis: Axis, lo: Floats, hi: Floats, block: list[Range], period: int | None
) -> Labels:
    """Whether the block maps into its interior, for all or no theta from ``lo`` to ``hi``.

    With a period p, some p of its intervals must also map each into the next, in a cycle.
    """
    image, count = step.bind(Taylor), len(lo)
    lows, highs = (
        Interval(*np.array([(e.lo, e.hi) for e in map(Interval.constant, ends)]).T)
        for ends in zip(*block, strict=True)
    )

    def targets(values: Interval) -> Labels:
        """The interval whose interior surely holds the values; -2 if surely none; else -1."""
        j = np.searchsorted(lows.hi, values.lo) - 1
        inside = (j >= 0) & (values.hi < highs.lo[j])
        outside = np.searchsorted(lows.lo, values.hi) <= np.searchsorted(
            highs.hi, values.lo, "right"
        )
        return np.where(inside, j, np.where(outside, -2, -1))

    refuted, unsure = np.zeros(count, dtype=bool), np.zeros(count, dtype=bool)
    # The first and the last interval that each interval's pieces go to.
    first, last = np.full((len(block), count), len(block)), np.full((len(block), count), -1)
    for i, ends in enumerate(block):
        rows, left, size = np.arange(count), np.zeros(count), 1.0
        while len(rows := rows[(keep := ~refuted[rows])]):
            left = left[keep]
            theta = axis.form(lo[rows], hi[rows], "s")
            whole, *probes = (
                np.broadcast_to(
                    targets(image(theta, Span(*ends).form(a, b, "t")).range()), len(rows)
                )
                for a, b in ((left, left + size), (left, left), (left + size, left + size))
            )
            refuted[rows[np.minimum(*probes) == -2]] = True
            done = whole >= 0
            np.minimum.at(first[i], rows[done], whole[done])
            np.maximum.at(last[i], rows[done], whole[done])
            # Once an end cannot be placed, only a refutation is left to find, and not for long.
            stuck = (np.minimum(*probes) == -1) & (size < 2.0**-6)
            stuck |= size < 2.0**-40 or np.count_nonzero(~done) > _PIECES
            unsure[rows[~done & stuck]] = True
            rows, left, size = rows[~done & ~stuck], left[~done & ~stuck], size / 2
            rows, left = np.tile(rows, 2), np.concatenate([left, left + size])
    if isinstance(axis, Values):  # An end or a middle may map exactly to an end.
        exact, edges = on_reals(step), [(as_fmpq(a), as_fmpq(b)) for a, b in block]
        for row in np.flatnonzero(unsure & ~refuted):
            tries = (x for a, b in edges for x in (a, (a + b) / 2, b))
            values = (exact(as_fmpq(axis.value(lo[row])), x) for x in tries)
            refuted[row] = any(all(y <= a or y >= b for a, b in edges) for y in values)
    holds = np.ones(count, dtype=bool) if period is None else _has_cycle(first, last, period)
    return np.where(refuted, NO, np.where(unsure, UNDECIDED, np.where(holds, YES, NO)))


def _has_cycle(first: Labels, last: Labels, period: int) -> Any:
    # An interval that a jump tears apart is on no cycle: it goes to an extra row, which stays put.
    size, count = first.shape
    successor = np.vstack([np.where(first == last, first, size), np.full(count, size)])
    home = place = np.arange(size)[:, None]
    away = np.ones((size, count), dtype=bool)
    for _ in range(min(period, size + 1) - 1):
        place = np.take_along_axis(successor, place, axis=0)
        away &= place != home
    return (away & (np.take_along_axis(successor, place, axis=0) == home)).any(axis=0)
