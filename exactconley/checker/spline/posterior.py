"""The spline model as a certificate states it, and its posterior in balls.

With H = BᵀWB + DᵀΛD and r = BᵀWy, the coefficients of the B-splines are Student's with
nu = n - order degrees of freedom, centre c = H⁻¹r and scale matrix (Q/nu) H⁻¹, where
Q = yᵀWy - cᵀr + floor. proofs/test_spline_posterior.py derives this.
"""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from functools import reduce
from math import comb
from operator import add, mul
from typing import NamedTuple, TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat, fmpq_poly

from exactconley import limits
from exactconley.checker.columns import Column, columns, exactly, rational
from exactconley.checker.line.space import Bounds, expect_within
from exactconley.checker.reading import expect, fields, integer, kind_of, number, numbers
from exactconley.progress import track

# The entries (i, j) of a symmetric matrix with i <= j <= i + 3.
Band: TypeAlias = dict[tuple[int, int], arb]

_FIELDS = "kind", "range", "pieces", "order", "stiffness", "weights", "floor"
# Six times the four B-splines on a piece, in powers of t, which runs over it from 0 to 1.
_SPLINES = [[1, -3, 3, -1], [4, 0, -6, 3], [1, 3, 3, -3], [0, 0, 0, 1]]
# Exact sums are kept this short, since unlike denominators would make a long one slow.
_BATCH = 1000


class Sums(NamedTuple):
    """Over some observations in one piece: the sums of x^k to k = 6, y x^k to k = 3, and y²."""

    piece: int
    powers: list[fmpq]
    products: list[fmpq]
    squares: fmpq


class Cubic(NamedTuple):
    """The posterior of f's coefficients of 1, x, x² and x³ on one piece."""

    centre: arb_mat
    scale: arb_mat


@dataclass(frozen=True)
class Spline:
    """The stated model, and the observations with their sums."""

    knots: list[fmpq]
    order: int
    stiffness: list[fmpq]
    weights: list[fmpq]
    floor: fmpq
    freedom: int
    sums: list[Sums]
    x: Column
    y: Column

    @classmethod
    def of(cls, value: object, samples: object, space: Bounds) -> "Spline":
        """Read the fields ``model`` and ``samples``."""
        kind_of(value, "model", ("spline",))
        model = fields(value, "model", _FIELDS)
        low, high = numbers(model["range"], "model.range", 2)
        expect(low < high, "model.range", "its ends must increase")
        pieces = integer(model["pieces"], "model.pieces")
        expect(
            1 <= pieces <= limits.SPLINE_PIECES,
            "model.pieces",
            f"must be from 1 to {limits.SPLINE_PIECES}",
        )
        order = integer(model["order"], "model.order")
        expect(order in (2, 3), "model.order", "must be 2 or 3")
        stiffness = numbers(model["stiffness"], "model.stiffness", pieces + 3 - order)
        weights = numbers(model["weights"], "model.weights", pieces)
        floor = number(model["floor"], "model.floor")
        for key, values in (("stiffness", stiffness), ("weights", weights), ("floor", [floor])):
            expect(min(values) > 0, f"model.{key}", "must be positive")

        x, y = columns(samples, "samples")
        expect_within(Bounds(low, high), "the model's range", x, "samples.x")
        expect_within(space, "the space", x, "samples.x")
        # Then no polynomial that the prior leaves free vanishes at every x, so H is definite.
        enough = len(x) > order and _has_distinct(x, order)
        expect(enough, "samples", f"needs more than {order}, with {order} distinct x among them")
        knots = [low + (high - low) * k / pieces for k in range(pieces + 1)]
        return cls(
            knots, order, stiffness, weights, floor, len(x) - order, _sums(knots, x, y), x, y
        )

    @property
    def range(self) -> tuple[fmpq, fmpq]:
        return self.knots[0], self.knots[-1]

    def piece(self, x: fmpq) -> int:
        """The piece that holds a point. A knot belongs to the piece on its right, if any."""
        return bisect_right(self.knots[1:-1], x)

    def posterior(self) -> list[Cubic]:
        """The posterior on each piece, in balls at the working precision."""
        bases = [arb_mat(self._basis(piece)) for piece in range(len(self.weights))]
        matrix, right, squares = self._normal_equations(bases)
        centre, inverse = _solve(matrix, right)
        variance = (squares - sum(map(mul, centre, right), arb(0)) + self.floor) / self.freedom
        cubics = []
        for piece, basis in enumerate(bases):
            own = range(piece, piece + 4)
            block = arb_mat([[inverse[min(i, j), max(i, j)] for j in own] for i in own])
            to_powers = basis.transpose()
            mean = to_powers * arb_mat([[centre[i]] for i in own])
            cubics.append(Cubic(mean, to_powers * block * basis * variance))
        return cubics

    def _basis(self, piece: int) -> fmpq_mat:
        """Row i has the coefficients of 1, x, x² and x³ in B-spline ``piece + i``, on the piece."""
        left, right = self.knots[piece : piece + 2]
        t = fmpq_poly([-left, 1]) / (right - left)
        return fmpq_mat([(fmpq_poly(spline)(t) / 6).coeffs() for spline in _SPLINES])

    def _normal_equations(self, bases: list[arb_mat]) -> tuple[Band, list[arb], arb]:
        """H, r and yᵀWy."""
        matrix: Band = defaultdict(arb)
        right, squares = [arb(0)] * (len(bases) + 3), arb(0)
        for piece, powers, products, own_squares in self.sums:
            basis, weight = bases[piece], self.weights[piece]
            gram = basis * arb_mat([powers[k : k + 4] for k in range(4)]) * basis.transpose()
            moments = basis * arb_mat(4, 1, products)
            squares += weight * own_squares
            for i in range(4):
                right[piece + i] += weight * moments[i, 0]
                for j in range(i, 4):
                    matrix[piece + i, piece + j] += weight * gram[i, j]
        difference = [(-1) ** k * comb(self.order, k) for k in range(self.order + 1)]
        for row, stiffness in enumerate(self.stiffness):
            for i in range(self.order + 1):
                for j in range(i, self.order + 1):
                    matrix[row + i, row + j] += stiffness * difference[i] * difference[j]
        return matrix, right, squares


def _has_distinct(x: Column, count: int) -> bool:
    seen = set()
    for value in x:
        seen.add(value)
        if len(seen) == count:
            return True
    return False


def _sums(knots: list[fmpq], x: Column, y: Column) -> list[Sums]:
    # Times a common denominator, the knots are integers, which either type of column can hold.
    unit = int(knots[0].q * knots[1].q)
    inner = [type(x[0])(int((knot * unit).p)) for knot in knots[1:-1]]
    members: list[list[int]] = [[] for _ in knots[1:]]
    sums = []
    with exactly():
        for k, value in enumerate(x):
            members[bisect_right(inner, value * unit)].append(k)
        for piece, own in enumerate(track(members, "observations")):
            for start in range(0, len(own), _BATCH):
                batch = own[start : start + _BATCH]
                sums.append(_batch_sums(piece, [x[k] for k in batch], [y[k] for k in batch]))
    return sums


def _batch_sums(piece: int, x: Column, y: Column) -> Sums:
    def total(*factors: Column) -> fmpq:
        return rational(reduce(add, map(mul, *factors) if len(factors) == 2 else factors[0]))

    x2 = list(map(mul, x, x))
    x3 = list(map(mul, x2, x))
    powers = [
        fmpq(len(x)),
        total(x),
        total(x2),
        total(x3),
        total(x3, x),
        total(x3, x2),
        total(x3, x3),
    ]
    return Sums(piece, powers, [total(y), total(y, x), total(y, x2), total(y, x3)], total(y, y))


def _solve(matrix: Band, right: list[arb]) -> tuple[list[arb], Band]:
    """H⁻¹r, and the band of H⁻¹, by elimination. A pivot that may be 0 gives wide balls."""
    size = len(right)
    upper, right = defaultdict(arb, matrix), list(right)
    for k in range(size):
        later = range(k + 1, min(k + 4, size))
        for i in later:
            factor = upper[k, i] / upper[k, k]
            right[i] -= factor * right[k]
            for j in range(i, later.stop):
                upper[i, j] -= factor * upper[k, j]
    # Now H = LU, where L has ones on its diagonal. So U H⁻¹ = L⁻¹ is the identity on and above the
    # diagonal, which gives each row of the band from the three after it (Takahashi's recurrence).
    solution = [arb(0)] * size
    inverse: Band = {}
    for k in reversed(range(size)):
        later = range(k + 1, min(k + 4, size))
        solution[k] = (right[k] - sum(upper[k, i] * solution[i] for i in later)) / upper[k, k]
        for j in [*later, k]:
            known = sum(upper[k, i] * inverse[min(i, j), max(i, j)] for i in later)
            inverse[k, j] = (int(j == k) - known) / upper[k, k]
    return solution, inverse
