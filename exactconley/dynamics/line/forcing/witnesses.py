"""From measurements to what they force, with the witnesses."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from functools import partial

from exactconley.dynamics.line.forcing.laps import turning_rows
from exactconley.dynamics.line.forcing.measurements import Measurements
from exactconley.dynamics.line.forcing.periods import fixed_runs, strongest_cycle, strongest_loop
from exactconley.dynamics.line.forcing.result import Forced, Witnesses
from exactconley.dynamics.line.forcing.tower import Tower
from exactconley.dynamics.line.samples import Run

# Up to this many samples, the graph of single edges is tried too. It is exact for Markov data.
_EDGE_GRAPH = 256


def witnessed(data: Measurements) -> Forced:
    """What every map near the rows has, if it is continuous on each of their pieces."""
    turns, fixed = turning_rows(data), fixed_runs(data)
    whole = (0, len(data) - 1)
    towers = list(_towers(data, turns, whole))

    # Sharkovskii's theorem needs continuity between the runs too, so a loop stays in one piece.
    loop = strongest_cycle(data)
    for piece in data.pieces:
        loop = strongest_loop(data, towers if piece == whole else _towers(data, turns, piece), loop)
    for piece in data.pieces:
        loop = loop or strongest_loop(data, _around_fixed_points(data, turns, fixed, piece), ())

    # A horseshoe needs it only on each run, and a run across a gap covers nothing.
    horseshoes = (tower.horseshoe() for tower in towers)
    entropy, runs, covers, vector = max(horseshoes, key=lambda each: each.entropy)

    used = _ends([*fixed, *loop, *runs])

    def renumbered(old: Iterable[Run]) -> tuple[Run, ...]:
        return tuple((bisect_left(used, a), bisect_left(used, b)) for a, b in old)

    witnesses = Witnesses(
        x=tuple(map(data.at, used)),
        y=tuple(data.y[a] for a in used),
        fixed=renumbered(fixed),
        loop=renumbered(loop),
        runs=renumbered(runs),
        covers=covers,
        vector=vector,
    )
    return Forced(entropy, data.error, witnesses)


def _towers(data: Measurements, turns: list[int], part: Run) -> Iterator[Tower]:
    """Towers on the laps of a part of the rows, and on its single edges."""
    yield Tower.of(data, _cuts(data, turns, part))
    if len(data) <= _EDGE_GRAPH:
        yield Tower.of(data, range(part[0], part[1] + 1))


def _around_fixed_points(
    data: Measurements, turns: list[int], fixed: list[Run], piece: Run
) -> Iterator[Tower]:
    """Towers for period 2: its orbit can lie in one lap, but has a fixed point in between."""
    exact = [a for a, b in fixed if a == b]
    # A fixed sample would follow the walk itself, so one of the two runs must stop short of it.
    for side in (-1, 1) if exact else (0,):
        yield Tower.of(data, _cuts(data, turns + _ends(fixed) + [a + side for a in exact], piece))


def _cuts(data: Measurements, rows: list[int], part: Run) -> list[int]:
    """Those of the rows that are in the part, and a row on each side of every gap."""
    first, last = part
    cuts = [row for row in rows if data.unbroken((row, row))]
    for a, b in data.gaps:
        # A tower drops a cut that is too close to the one before.
        cuts += [a, b + bisect_left(range(b, len(data)), True, key=partial(data.apart, a))]
    return [row for row in cuts if first <= row <= last] or [first]


def _ends(runs: Iterable[Run]) -> list[int]:
    return sorted({row for run in runs for row in run})
