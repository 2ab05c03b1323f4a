"""Deciding shift equivalence, and the invariants that are useful by themselves."""

from fractions import Fraction
from typing import Any, NamedTuple

from flint import fmpq_mat, fmpz_mat

from exactconley.errors import InputError
from exactconley.shift import forms, obstructions, permutations, search
from exactconley.shift.fields import Operator, field_witness
from exactconley.shift.inputs import coefficient_ring, integer_matrix
from exactconley.shift.intertwiners import complete
from exactconley.shift.lattices import (
    cokernel,
    divide,
    identity,
    int_rows,
    restriction,
    saturation,
    stack,
)
from exactconley.shift.result import Answer, ShiftEquivalence, Witness


def shift_equivalence(a: Any, b: Any, *, ring: str | int = "Z") -> ShiftEquivalence:
    """Decide whether AR = RB, SA = BS, RS = A^lag and SR = B^lag for some R, S and lag.

    ``ring`` is ``"Z"``, ``"Q"`` or a prime. Only over Z can the verdict be "undecided".

    >>> shift_equivalence([[1, 1], [1, 1]], [[2]]).witness
    Witness(r=[[1], [1]], s=[[1, 1]], lag=1)
    >>> shift_equivalence([[0, 1], [1, 0]], [[1, 0], [0, -1]]).reason
    'the Bowen-Franks group coker(I - A): Z for A, but Z/2 + Z for B'
    """
    a, b, ring = _read(a, "a"), _read(b, "b"), coefficient_ring(ring)
    characteristic = ring if isinstance(ring, int) else 0
    over_a, over_b = Operator(a, characteristic), Operator(b, characteristic)
    if reason := obstructions.invariant_factor_difference(over_a, over_b):
        return ShiftEquivalence(Answer("different"), reason, ring)
    if ring != "Z":
        return _equivalent(over_a.matrix, over_b.matrix, *field_witness(over_a, over_b), ring)
    if a == b:
        return _equivalent(a, b, identity(a.nrows()), a, 1, ring)
    left, right = _reduce(over_a), _reduce(over_b)
    r = _compare(left.matrix, right.matrix)
    if isinstance(r, str):
        return ShiftEquivalence(Answer("different"), r, ring)
    if r is None:
        reason = (
            "the matrices are equivalent over Q and no invariant separates them, "
            "but the bounded search found no witness"
        )
        return ShiftEquivalence(Answer("undecided"), reason, ring)
    completed = complete(left.matrix, r)
    assert completed is not None
    s, lag = completed
    r, s = left.inclusion * r * right.power, right.inclusion * s * left.power
    lag += left.lag + right.lag
    return _equivalent(a, b, r, s if lag else s * a, lag or 1, ring)


def reduced_matrix(a: Any) -> list[list[int]]:
    """A nonsingular matrix that is shift equivalent to ``a`` over Z; empty if ``a`` is nilpotent.

    >>> reduced_matrix([[1, 1], [1, 1]])
    [[2]]
    """
    return int_rows(_reduce(Operator(_read(a, "a"), 0)).matrix)


def invariant_factors(a: Any, *, ring: str | int = "Q") -> list[list[int]]:
    """The invariant factors of the invertible part over Q or F_p, each dividing the next.

    Coefficients come highest degree first, and lie from 0 to p - 1 over F_p.

    >>> invariant_factors([[0, 1, 0], [1, 0, 0], [0, 0, 1]])
    [[1, -1], [1, 0, -1]]
    """
    ring = coefficient_ring(ring)
    if ring == "Z":
        raise InputError("ring: invariant factors need a field; give 'Q' or a prime")
    return Operator(_read(a, "a"), ring if isinstance(ring, int) else 0).coefficients()


def bowen_franks(a: Any) -> list[int]:
    """The orders of the cyclic factors of coker(I - A), each dividing the next; 0 stands for Z.

    >>> bowen_franks([[1, 2], [0, 1]])
    [2, 0]
    """
    matrix = _read(a, "a")
    return cokernel(identity(matrix.nrows()) - matrix)


def _read(value: Any, name: str) -> fmpz_mat:
    rows = integer_matrix(value, name)
    return stack(rows, len(rows))


class _Reduction(NamedTuple):
    """A on the integer vectors of its eventual image, with A^lag = inclusion * power."""

    matrix: fmpz_mat
    inclusion: fmpz_mat
    power: fmpz_mat
    lag: int


def _reduce(operator: Operator) -> _Reduction:
    a, lag = operator.matrix, operator.nilpotency_index()
    power = a**lag
    image = saturation(power.transpose())
    inclusion = image.transpose()
    return _Reduction(restriction(a, image), inclusion, divide(inclusion, power), lag)


def _compare(a: fmpz_mat, b: fmpz_mat) -> fmpz_mat | str | None:
    """R, or the reason why there is none, for nonsingular matrices that are similar over Q."""
    if a == b:
        return identity(a.nrows())
    if (r := permutations.conjugator(a, b)) is not None:
        return r
    if reason := obstructions.bowen_franks_difference(a, b) or obstructions.local_difference(a, b):
        return reason
    # A short walk settles nearly every pair of size 2; a long one is the last resort.
    if a.nrows() == 2 and (outcome := forms.compare(a, b, forms.STEPS // 100)) is not None:
        return outcome
    if (r := search.find(a, b)) is not None:
        return r
    return forms.compare(a, b) if a.nrows() == 2 else obstructions.plane_difference(a, b)


def _equivalent(a: Any, b: Any, r: Any, s: Any, lag: int, ring: str | int) -> ShiftEquivalence:
    """The one way to the verdict "equivalent", which multiplies the witness out."""
    if not (a * r == r * b and s * a == b * s and r * s == a**lag and s * r == b**lag):
        raise AssertionError("a witness of shift equivalence fails its equations")
    reason = f"AR = RB, SA = BS, RS = A^{lag} and SR = B^{lag}"
    return ShiftEquivalence(Answer("equivalent"), reason, ring, Witness(_rows(r), _rows(s), lag))


def _rows(a: Any) -> list[list[Any]]:
    if not isinstance(a, fmpq_mat):
        return int_rows(a)
    return [
        [int(x.p) if x.q == 1 else Fraction(int(x.p), int(x.q)) for x in row] for row in a.tolist()
    ]
