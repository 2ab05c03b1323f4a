"""Fixed points, and closed walks of runs that prove a least period."""

from bisect import bisect_left
from collections.abc import Iterable
from typing import TypeAlias

import numpy as np

from exactconley.dynamics.line.covering import Walk
from exactconley.dynamics.line.forcing.measurements import FEW, Measurements
from exactconley.dynamics.line.forcing.tower import Tower
from exactconley.dynamics.line.homology import cycles
from exactconley.dynamics.line.samples import Run
from exactconley.exact.numbers import nearest_float

# Each run covers the next, and the last covers the first.
Loop: TypeAlias = tuple[Run, ...]

MOST_FIXED_POINTS = 1000
_LONGEST_WALK = 128


def sharkovskii(period: int) -> tuple[int, int, int]:
    """A key for the order 3, 5, 7, ..., 6, 10, ..., 8, 4, 2, 1, 0, in which 0 stands for none.

    A continuous map with one of these least periods has all the later ones.
    """
    power = period & -period
    return (1, -power, 0) if period == power else (0, power, period)


def describe_periods(period: int | None) -> str:
    """In words, all the least periods that this one forces."""
    if period is None:
        return "none proved"
    power = period & -period
    if period == power:
        return ", ".join(str(2**k) for k in range(power.bit_length()))
    if period == 3:
        return "all"
    if power == 1:
        return f"1, every even number, and every odd number from {period} on"
    small = ", ".join(str(2**k) for k in range(power.bit_length()))
    if period == 3 * power:
        return f"{small}, and every multiple of {power}"
    return f"{small}, every multiple of {2 * power}, and those of {power} from {period} on"


_LENGTHS = sorted(range(2, _LONGEST_WALK + 1), key=sharkovskii)


def fixed_runs(data: Measurements) -> list[Run]:
    """Runs on which f(x) - x certainly has a zero. Widened by the error, they do not overlap."""
    sides, margin = data.sides(), 2 * data.error
    if data.error:
        x, y = data.x.floats, data.y.floats
        with np.errstate(all="ignore"):
            rows = np.flatnonzero(np.abs(y - x) > nearest_float(margin) * (1 + 1e-9))
        signs, exact = sides[rows], np.empty(0, dtype=np.intp)
    else:
        rows, signs, exact = np.arange(len(data)), sides, np.flatnonzero(sides == 0)
    changes = np.flatnonzero(signs[:-1] * signs[1:] < 0)[:MOST_FIXED_POINTS]
    crossings = zip(rows[changes].tolist(), rows[changes + 1].tolist(), strict=True)
    runs: list[Run] = []
    for a, b in sorted([*crossings, *((a, a) for a in exact[:MOST_FIXED_POINTS].tolist())]):
        low, high = sorted((data.y[a] - data.at(a), data.y[b] - data.at(b)))
        is_clear = not runs or data.at(a) - data.at(runs[-1][1]) >= margin
        if low <= -margin and margin <= high and is_clear and data.unbroken((a, b)):
            runs.append((a, b))
    return runs[:MOST_FIXED_POINTS]


def strongest_cycle(data: Measurements) -> Loop:
    """The cycle of samples, of two or more, that forces the most periods."""
    if data.error or len(data) > FEW:
        return ()
    every = np.arange(len(data))
    places = np.minimum(data.x.searchsorted(data.y, "left"), len(data) - 1)
    exact = data.x.compare(places, data.y, every) == 0
    loops: list[Loop] = [()]
    for cycle in cycles(dict(zip(every[exact].tolist(), places[exact].tolist(), strict=True))):
        ordered = sorted(cycle)
        is_distinct = len(cycle) > 1 and all(map(data.apart, ordered, ordered[1:]))
        if is_distinct and data.unbroken((ordered[0], ordered[-1])):
            loops.append(tuple((a, a) for a in cycle))
    return min(loops, key=lambda loop: sharkovskii(len(loop)))


def strongest_loop(data: Measurements, towers: Iterable[Tower], best: Loop) -> Loop:
    """The loop that forces the most periods, of ``best`` and those found in the towers."""
    for tower in towers:
        lengths = _LENGTHS[: bisect_left(_LENGTHS, sharkovskii(len(best)), key=sharkovskii)]

        def accept(walk: Walk, runs: list[Run] = tower.runs) -> bool:
            return _has_least_period(data, tuple(runs[node] for node in walk))

        if lengths and (walk := tower.graph.best_walk(lengths, accept)):
            best = tuple(tower.runs[node] for node in walk)
    return best


def _has_least_period(data: Measurements, loop: Loop) -> bool:
    """Whether no orbit of a shorter period can follow the loop."""
    length = len(loop)

    def disjoint(run: Run, other: Run) -> bool:
        (_, b), (c, _) = sorted((run, other))
        return b == c or data.at(c) - data.at(b) >= 2 * data.error

    for shift in range(1, length):
        if length % shift == 0 and not any(map(disjoint, loop, loop[shift:])):
            return False
    # A shorter orbit now lies on the runs' ends, so it is a cycle of samples.
    for start in loop[0]:
        orbit = [start]
        for run in loop[1:] + loop[:1]:
            below, above = data.bracket(orbit[-1])
            if below != above or below not in run:
                break
            orbit.append(below)
        else:
            if orbit[-1] == start and len(set(orbit)) < length:
                return False
    return True
