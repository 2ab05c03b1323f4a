"""Judging a claimed map on homology: an integer matrix, or CMGDB's string modulo 5."""

import math
import re
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
from flint import fmpz_mat, nmod_poly

from exactconley import limits
from exactconley.dynamics.index import HomologyMap
from exactconley.errors import InputError, shown
from exactconley.exact.numbers import integer
from exactconley.shift import integer_matrix, invariant_factors, shift_equivalence
from exactconley.validation.fields import fields, items
from exactconley.validation.report import Judgement, Outcome

# Past so many generators, no dense matrix is built in the hope that it will reduce.
_DENSE = 5 * limits.MATRIX_SIZE
_TOO_LARGE = f"the polynomials agree, but the map is past the limit of size {limits.MATRIX_SIZE}"
_TERM = re.compile(r"([+-]?)(\d{0,9})(x(?:\^(\d{1,9}))?)?", re.ASCII)


def judge_map(value: Any, name: str, true: HomologyMap | None) -> Iterator[Judgement]:
    """The claims about one degree of an index. ``true`` is None if the tile does not exist."""
    if isinstance(value, Mapping):
        parts = fields(value, name, optional=("matrix", "polynomial")).items()
        claims = [(f"{name}.{kind}", kind, part) for kind, part in parts]
    else:
        claims = [(name, "cmgdb" if isinstance(value, str) else "matrix", value)]
    for place, kind, part in claims:
        read, compare = _KINDS[kind]
        claimed = read(part, place)
        if true is None:
            yield no_tile(place)
            continue
        verdict, reason = compare(claimed, true)
        yield Judgement(place, verdict, reason, true.to_dict())


def no_tile(name: str) -> Judgement:
    """The verdict on what is said about a set that is no tile."""
    return Judgement(name, "undecided", "these intervals are not a tile")


def cmgdb_factors(value: str, name: str) -> list[dict[int, int]]:
    """The polynomials that CMGDB runs together, each from degrees to coefficients modulo 5.

    >>> cmgdb_factors("x+1x^2+2x+1", "index")
    [{1: 1, 0: 1}, {2: 1, 1: 2, 0: 1}]
    """
    written = "".join(value.split())
    if written == "0":
        return []
    malformed = InputError(f"{name}: {shown(value)} is not a CMGDB index; write it like x-1x^2-1")
    factors: list[dict[int, int]] = []
    last, at = 0, 0
    while at < len(written) or not factors:
        term = _TERM.match(written, at)
        assert term is not None
        sign, size, power, exponent = term.groups()
        if not (size or power) or not (sign if factors else power and not sign + size):
            raise malformed
        at, degree, coefficient = (
            term.end(),
            int(exponent or bool(power)),
            int(sign + (size or "1")),
        )
        # Invariant factors are monic and never fall in degree, and no coefficient 1 is written.
        if not factors or (power and (degree >= last or size == "1")):
            if factors and not (size and last):
                raise malformed
            if factors:
                factors[-1][0] = coefficient % 5
            factors.append({degree: 1})
        elif last:
            factors[-1][degree] = coefficient % 5
        else:
            raise malformed
        last = degree
    return [{k: c for k, c in factor.items() if c} for factor in factors]


def _compare_cmgdb(factors: list[dict[int, int]], true: HomologyMap) -> tuple[Outcome, str]:
    wrong: tuple[Outcome, str] = "refuted", _describe(true)
    residues = _without_x([c % 5 for c in true.polynomial])  # A multiple of 5 is nilpotent there.
    if sum(max(factor) - min(factor) for factor in factors) != len(residues) - 1:
        return wrong
    claimed = [
        nmod_poly([factor.get(k, 0) for k in range(min(factor), max(factor) + 1)], 5)
        for factor in factors
        if len(factor) > 1
    ]
    product = math.prod(claimed, start=nmod_poly([1], 5))
    if product != nmod_poly(residues[::-1], 5):
        return wrong
    # Without a repeated factor, the polynomial determines the map.
    if product.gcd(product.derivative()).degree() > 0:
        if (reduced := _reduced(true)) is None:
            return "undecided", _TOO_LARGE
        for i, j in combinations(range(len(claimed)), 2):
            common = claimed[i].gcd(claimed[j])
            claimed[i], claimed[j] = common, claimed[i] * claimed[j] // common
        expected = [nmod_poly(f[::-1], 5) for f in invariant_factors(reduced, ring=5)]
        if [factor for factor in claimed if factor.degree()] != expected:
            return "refuted", f"{_describe(true)}, with invariant factors {expected} modulo 5"
    return "confirmed", f"right modulo 5; {_describe(true)}"


def _compare_matrix(rows: list[list[int]], true: HomologyMap) -> tuple[Outcome, str]:
    if _without_x(fmpz_mat(rows).charpoly().coeffs()[::-1]) != true.polynomial:
        return "refuted", _describe(true)
    if true.rank and not (len(rows) == true.size and rows == true.matrix):
        if (reduced := _reduced(true)) is None:
            return "undecided", _TOO_LARGE
        answer = shift_equivalence(rows, reduced)
        if answer.verdict != "equivalent":
            reason = f"{_describe(true)}; with A claimed and B true, {answer.reason}"
            return "refuted" if answer.verdict == "different" else "undecided", reason
    return "confirmed", f"shift equivalent over Z; {_describe(true)}"


def _coefficients(value: Any, name: str) -> list[int]:
    entries = items(value, name, "a list of coefficients, highest degree first")
    return [integer(entry, place) for place, entry in entries]


def _compare_polynomial(claimed: list[int], true: HomologyMap) -> tuple[Outcome, str]:
    return "confirmed" if _without_x(claimed) == true.polynomial else "refuted", _describe(true)


def _without_x(coefficients: list[Any]) -> list[Any]:
    """A polynomial, highest degree first, without its factor x^k."""
    return np.trim_zeros(coefficients, "b")


def _reduced(true: HomologyMap) -> list[list[int]] | None:
    try:
        return true.reduced_matrix() if true.size <= _DENSE else None
    except InputError:  # The size limit, which here is no fault of the file.
        return None


def _describe(true: HomologyMap) -> str:
    if not true.rank:
        return "the true map is trivial"
    if true.size <= 4:
        return f"the true map is {true.matrix}"
    return f"the true map has {f'polynomial {true}' if true.rank <= 20 else f'rank {true.rank}'}"


_KINDS: dict[str, Any] = {
    "matrix": (integer_matrix, _compare_matrix),
    "polynomial": (_coefficients, _compare_polynomial),
    "cmgdb": (cmgdb_factors, _compare_cmgdb),
}
