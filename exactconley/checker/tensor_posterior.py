"""The posterior of one component, in balls, and the chance that its coefficients leave a band.

Everything is in the units in which each range is [0, 1]. Coefficients that are more than three
apart along an axis never meet in H, so slabs three thick make it block tridiagonal. Elimination
then gives the centre, and the entries of the inverse that are needed.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from flint import arb, arb_mat, fmpq

from exactconley.checker.assumptions import Residual, screened
from exactconley.checker.spline.student import tail
from exactconley.checker.tensor_band import STEPS, Bound, Cell, splines
from exactconley.precision import working_precision
from exactconley.progress import track

_BITS = 192, 448, 1216
_ROWS_AT_ONCE = 1024


class Law(NamedTuple):
    """A component of the field ``model``."""

    pieces: list[int]
    order: int
    stiffness: list[fmpq]
    weights: list[fmpq]
    floor: fmpq


def failure_bound(
    law: Law, x: list[list[fmpq]], y: list[fmpq], lower: Bound, upper: Bound
) -> tuple[arb, list[Residual]]:
    """The sum of the chances that a coefficient on halved pieces passes a bound.

    It is not finite if H cannot be shown to be invertible. Some samples' residuals come with it.
    """
    freedom = len(y) - law.order ** len(x)
    for bits in _BITS:
        with working_precision(bits):
            try:
                posterior = _Posterior(law, x, y)
                margins = list(_margins(posterior, freedom, lower, upper))
            except ZeroDivisionError:
                continue
            if all(h.is_finite() and h.rad() < (1 + abs(h.mid())) / 2**60 for h in margins):
                failure = sum((tail(h, freedom) for h in track(margins, "band")), arb(0))
                return failure, list(_residuals(posterior, law, x, y))
    return arb("nan"), []


def _residuals(
    posterior: "_Posterior", law: Law, x: list[list[fmpq]], y: list[fmpq]
) -> Iterator[Residual]:
    centre = {place: posterior.centre[slab][i, 0] for place, (slab, i) in posterior.places.items()}
    for n in screened(len(y)):
        point = [column[n] for column in x]
        first = _piece(point, law.pieces)
        terms = zip(_around(first), _basis(point, law.pieces, first, arb(1)), strict=True)
        fitted = sum((centre[place] * value for place, value in terms), arb(0))
        yield Residual(point, y[n], law.weights[n], y[n] - fitted)


def _piece(point: Sequence[fmpq], pieces: list[int]) -> Cell:
    return tuple(min(int((u * p).floor()), p - 1) for u, p in zip(point, pieces, strict=True))


def _around(piece: Cell) -> Iterator[Cell]:
    """The coefficients whose B-splines are not zero on a piece."""
    return product(*(range(i, i + 4) for i in piece))


def _basis(point: Sequence[fmpq], pieces: list[int], piece: Cell, factor: arb) -> list[arb]:
    """Those B-splines at a point of the piece, times a factor."""
    row = [factor / 6 ** len(point)]
    for u, p, i in zip(point, pieces, piece, strict=True):
        values = splines(arb(u * p - i), 1)
        row = [a * b for a in row for b in values]
    return row


def _margins(posterior: "_Posterior", freedom: int, lower: Bound, upper: Bound) -> Iterator[arb]:
    """For each bound, how many scales it is from the centre of its coefficient."""
    for place in lower.steps:
        terms = [
            (posterior.places[tuple(j for j, _ in each)], arb(math.prod(s for _, s in each)))
            for each in product(*map(_halved, place))
        ]
        centre, variance = arb(0), arb(0)
        for (slab, i), share in terms:
            centre += share * posterior.centre[slab][i, 0]
            variance += share * sum(s * posterior.inverse[slab, t][i, j] for (t, j), s in terms)
        scale = (posterior.misfit / freedom * variance).sqrt()
        for bound in (lower, upper):
            if (step := bound.steps[place]) is not None:
                yield bound.sign * (centre - fmpq(step, STEPS)) / scale


def _halved(j: int) -> list[tuple[int, fmpq]]:
    """Coefficient j on halved pieces, as shares of the coefficients on whole ones."""
    eighths = (1, 6, 1) if j % 2 else (4, 4)
    return [(j // 2 + k, fmpq(share, 8)) for k, share in enumerate(eighths)]


class _Posterior:
    """The ``centre`` by slab, the ``inverse`` of H by pairs of near slabs, and ``misfit``, Q."""

    def __init__(self, law: Law, x: list[list[fmpq]], y: list[fmpq]) -> None:
        across = law.pieces.index(max(law.pieces))
        sizes = [0] * (law.pieces[across] // 3 + 2)
        # Each coefficient's slab, and its position there.
        self.places: dict[Cell, tuple[int, int]] = {}
        for place in product(*(range(p + 3) for p in law.pieces)):
            slab = place[across] // 3
            self.places[place] = slab, sizes[slab]
            sizes[slab] += 1
        sizes = [size for size in sizes if size]
        near = [(s, t) for s, t in product(range(len(sizes)), repeat=2) if abs(s - t) <= 1]
        self._h = {(s, t): arb_mat(sizes[s], sizes[t]) for s, t in near}
        self._moments = [arb_mat(size, 1) for size in sizes]
        self.misfit = arb(law.floor)
        self._add_samples(law, x, y)
        self._add_penalties(law)
        self._eliminate()

    def _add_samples(self, law: Law, x: list[list[fmpq]], y: list[fmpq]) -> None:
        """Add B'WB to H, B'Wy to the moments and y'Wy to the misfit, piece by piece."""
        members = defaultdict(list)
        for n, point in enumerate(zip(*x, strict=True)):
            members[_piece(point, law.pieces)].append(n)
        for first, own in track(list(members.items()), "samples"):
            places = [self.places[place] for place in _around(first)]
            sums = arb_mat(len(places) + 1, len(places) + 1)
            for start in range(0, len(own), _ROWS_AT_ONCE):
                rows = []
                for n in own[start : start + _ROWS_AT_ONCE]:
                    root = arb(law.weights[n]).sqrt()
                    row = _basis([column[n] for column in x], law.pieces, first, root)
                    rows.append([*row, root * y[n]])
                block = arb_mat(rows)
                sums += block.transpose() * block
            table = sums.tolist()
            self._add(places, table)
            for (slab, i), moment in zip(places, table[-1], strict=False):
                self._moments[slab][i, 0] += moment
            self.misfit += table[-1][-1]

    def _add_penalties(self, law: Law) -> None:
        stencil = [(-1) ** k * math.comb(law.order, k) for k in range(law.order + 1)]
        for a, stiffness in enumerate(law.stiffness):
            table = [[arb(stiffness * u * v) for v in stencil] for u in stencil]
            for place in self.places:
                if place[a] + law.order < law.pieces[a] + 3:
                    line = ((*place[:a], place[a] + k, *place[a + 1 :]) for k in range(len(table)))
                    self._add([self.places[each] for each in line], table)

    def _add(self, places: list[tuple[int, int]], table: Sequence[Sequence[arb]]) -> None:
        for (s, i), row in zip(places, table, strict=False):
            for (t, j), entry in zip(places, row, strict=False):
                self._h[s, t][i, j] += entry

    def _eliminate(self) -> None:
        """H is a sum of squares, so it is positive definite if each pivot can be inverted."""
        h, last = self._h, len(self._moments) - 1
        pivot, moments = h[0, 0], self._moments[0]
        inverses, partial, gains = [], [], []
        for s in range(last + 1):
            inverses.append(pivot.inv())
            partial.append(inverses[s] * moments)
            if s < last:
                gains.append(inverses[s] * h[s, s + 1])
                pivot = h[s + 1, s + 1] - h[s + 1, s] * gains[s]
                moments = self._moments[s + 1] - h[s + 1, s] * partial[s]
        self.centre, self.inverse = {last: partial[last]}, {(last, last): inverses[last]}
        for s in reversed(range(last)):
            self.centre[s] = partial[s] - gains[s] * self.centre[s + 1]
            self.inverse[s, s + 1] = -gains[s] * self.inverse[s + 1, s + 1]
            self.inverse[s + 1, s] = self.inverse[s, s + 1].transpose()
            self.inverse[s, s] = inverses[s] - gains[s] * self.inverse[s + 1, s]
        for s, moments in enumerate(self._moments):
            self.misfit -= (moments.transpose() * self.centre[s])[0, 0]
