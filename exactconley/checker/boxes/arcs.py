"""The test of an arc from one box to another."""

from collections.abc import Sequence
from functools import reduce
from typing import Any, TypeAlias

from flint import arb, arb_mat

from exactconley.checker.boxes.boxes import Box, around, moving, reach
from exactconley.checker.boxes.slopes import slopes
from exactconley.checker.cubical.formula import Formula
from exactconley.checker.cubical.intervals import Interval, absolute, add, multiply

Rows: TypeAlias = list[list[arb]]
# The balls e and G of a map g in two boxes' coordinates. For every s, g(0) is in the column e, and
# g(t) - g(t') is some matrix in G times t - t'.
Local: TypeAlias = tuple[arb_mat, arb_mat]

_ZERO, _UNIT = arb(0), arb(0, 1)


def holds(f: Formula, source: Box, target: Box) -> bool:
    """Whether f is proved to have an arc from one box to the other, for every s."""
    found = local(f, source, target)
    return found is not None and is_arc(found, source.stretched)


def local(f: Formula, source: Box, target: Box) -> Local | None:
    """The formula in the two boxes' coordinates, if its slopes are proved to be bounded."""
    centre = [(c, c) for c in source.centre.entries()]
    wide = moving(f)
    middles = [
        (arb((lo + hi) / 2),) * 2 if name in wide else (arb(lo), arb(hi))
        for name, (lo, hi) in f.parameters.items()
    ]
    values = f.values(centre + middles)
    image: list[Any] = [values[place] for place in f.outputs]
    slope = slopes(f, source.hull(), _directions(source.frame))
    moved: list[list[Interval]] | None = []
    if wide:
        # The image of the centre follows s, by the mean value theorem along the centre's path.
        directions = _directions(source.drift)
        places = {name: place for place, name in enumerate(f.parameters, len(centre))}
        for direction, name in zip(directions, wide, strict=True):
            lo, hi = f.parameters[name]
            direction[places[name]] = (radius := arb((hi - lo) / 2)), radius
        moved = slopes(f, around(source.centre, source.drift), directions)
    if slope is None or moved is None or None in image:
        return None
    return onto(target, _balls([image]), _balls(slope), _balls(moved) if moved else source.drift)


def onto(target: Box, centre: arb_mat, frame: arb_mat, drift: arb_mat) -> Local:
    """The map t -> centre + drift s + frame t, in the target's coordinates."""
    offset = target.inverse * (centre - target.centre)
    if drift.ncols():
        offset += arb_mat([[_UNIT * lag] for lag in reach(target.inverse * (drift - target.drift))])
    return offset, target.inverse * frame


def is_arc(g: Local, u: int) -> bool:
    """Whether both inequalities of an arc hold, with u stretched axes."""
    e, slope = g[0].tolist(), g[1].tolist()
    if not norm(_left(slope[u:], u)) + norm(_right(slope[u:], u)) + norm(e[u:]) < 1:
        return False
    if u == 0:
        return True
    # The argument needs only that N is invertible, which follows from |I - N G_uu| < 1.
    near = arb_mat(_left(slope[:u], u)).mid().inv(nonstop=True).mid()
    undone = (near * arb_mat(slope[:u])).tolist()
    for i in range(u):
        undone[i][i] -= 1
    total = norm(_left(undone, u)) + norm(_right(undone, u)) + norm(near.tolist())
    return bool(total + norm((near * arb_mat(e[:u])).tolist()) < 1)


def norm(rows: Rows) -> arb:
    """A ball that holds an upper bound on the Euclidean operator norms of a matrix of balls."""
    if not rows or not rows[0]:
        return _ZERO
    if len(rows) == 1 == len(rows[0]):
        return rows[0][0].abs_upper()
    if len(rows) == 1 or len(rows[0]) == 1:
        return sum((x.abs_upper() ** 2 for row in rows for x in row), _ZERO).sqrt()
    # The norm's square is an eigenvalue of both products, so it is at most their largest row sums.
    ends = [[(x.lower(), x.upper()) for x in row] for row in rows]
    return _largest_row_sum(ends).min(_largest_row_sum(list(zip(*ends, strict=True)))).sqrt()


def _largest_row_sum(rows: Sequence[Sequence[Interval]]) -> arb:
    """Of a matrix times its transpose. Products of wide balls would be wider than intervals'."""
    dots = ([reduce(add, map(multiply, a, b)) for b in rows] for a in rows)
    return reduce(arb.max, (sum((absolute(dot)[1] for dot in row), _ZERO) for row in dots))


def _left(rows: Rows, u: int) -> Rows:
    return [row[:u] for row in rows]


def _right(rows: Rows, u: int) -> Rows:
    return [row[u:] for row in rows]


def _directions(columns: arb_mat) -> list[dict[int, Interval]]:
    return [{i: (x, x) for i, x in enumerate(column)} for column in columns.transpose().tolist()]


def _balls(columns: list[list[Interval]]) -> arb_mat:
    return arb_mat([[lo.union(hi) for lo, hi in column] for column in columns]).transpose()
