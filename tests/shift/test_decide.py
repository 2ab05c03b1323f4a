import json
import pickle
import random
from dataclasses import FrozenInstanceError
from fractions import Fraction

import numpy as np
import pytest
import sympy
from flint import fmpz_mat

from exactconley import InputError, limits, shift_equivalence
from exactconley.shift import (
    bowen_franks,
    decide,
    invariant_factors,
    obstructions,
    reduced_matrix,
    search,
)
from exactconley.shift.intertwiners import complete
from exactconley.shift.moves import random_equivalent


def assert_witness(a, b, ring="Z"):
    """Multiply the witness out again, in Python's own arithmetic."""
    result = shift_equivalence(a, b, ring=ring)
    assert result.verdict == "equivalent", (a, b, result)
    n, m, witness = len(a), len(b), result.witness
    a, b, r, s = (
        np.array(rows, dtype=object).reshape(shape)
        for rows, shape in ((a, (n, n)), (b, (m, m)), (witness.r, (n, m)), (witness.s, (m, n)))
    )
    assert witness.lag >= 1
    assert {type(x) for x in (*r.flat, *s.flat)} <= ({int, Fraction} if ring == "Q" else {int})
    power_a, power_b = (np.linalg.matrix_power(x, witness.lag) for x in (a, b))
    for error in (a @ r - r @ b, s @ a - b @ s, r @ s - power_a, s @ r - power_b):
        assert not any((error % ring if isinstance(ring, int) else error).flat)
    return witness


def square(rng, size, entries):
    return [[rng.choice(entries) for _ in range(size)] for _ in range(size)]


def triangular(rng, size, spectrum):
    return [
        [0] * i + [rng.choice(spectrum)] + [rng.randint(-1, 1) for _ in range(size - i - 1)]
        for i in range(size)
    ]


def direct_sum(*blocks):
    return [[int(x) for x in row] for row in sympy.diag(*map(sympy.Matrix, blocks)).tolist()]


@pytest.mark.parametrize("ring", ["Z", "Q", 2, 7, 2**127 - 1])
def test_products_in_either_order_are_equivalent(ring):
    rng = random.Random(1)
    for _ in range(30):
        n, m = rng.randint(0, 6), rng.randint(0, 6)
        r, s = (
            np.array([rng.choice((0, 0, 1, -1, 2)) for _ in range(n * m)], dtype=int).reshape(shape)
            for shape in ((n, m), (m, n))
        )
        assert_witness((r @ s).tolist(), (s @ r).tolist(), ring)


@pytest.mark.parametrize("size", [1, 2, 3, 5, 8, 12])
def test_random_moves_are_undone(size):
    rng = random.Random(size)
    block = square(rng, 2, range(-3, 4))
    for a in (
        square(rng, size, range(-3, 4)),
        square(rng, size, (0, 0, 1)),
        triangular(rng, size, (0, 1, -1, 2, 2, 6)),
        direct_sum(*[block] * max(1, size // 3)),
    ):
        b = random_equivalent(a, rng, 20)
        for ring in ("Z", "Q", 2):
            assert_witness(a, b, ring)


def test_moves_change_the_conjugacy_class_and_the_size():
    a = [[2, 1], [0, 2]]
    results = [random_equivalent(a, random.Random(seed), 10) for seed in range(20)]
    assert {len(b) for b in results} == {2, 3}
    assert any(len(b) == 2 and not (np.array(b) % 2).any() for b in results)


def test_ideal_multiples_find_what_short_vectors_miss(monkeypatch):
    rng = random.Random(3)
    a = square(rng, 4, range(-30, 31))
    b = random_equivalent(a, rng, 45)
    assert_witness(a, b)
    assert_witness(b, a)
    monkeypatch.setattr(search, "eigenvalue_primes", lambda a: [])
    monkeypatch.setattr(search, "EFFORT", 100_000)
    assert shift_equivalence(a, b).verdict == "undecided"


def test_congruences_find_what_short_vectors_miss(monkeypatch):
    monkeypatch.setattr(search, "eigenvalue_primes", lambda a: [])
    rng = random.Random(4)
    monkeypatch.setattr(search, "EFFORT", 300_000)
    starts = [triangular(rng, 6, (7, 101, -1009)) for _ in range(8)]
    pairs = [(a, random_equivalent(a, rng, 60)) for a in starts]

    def decided():
        return sum(shift_equivalence(*pair).verdict == "equivalent" for pair in pairs)

    with_them = decided()
    monkeypatch.setattr(search.congruences, "candidates", lambda *_: ())
    assert with_them >= decided() + 4


def test_a_large_signed_permutation_is_matched_with_its_relabelling():
    rng = np.random.default_rng(0)
    a, change = (
        np.eye(70, dtype=int)[rng.permutation(70)] * rng.choice((-1, 1), 70) for _ in range(2)
    )
    assert_witness(a.tolist(), (change @ a @ change.T).tolist())


# x^2 + 14 has four ideal classes, and the primes over 2 and 7 reach only two of them.
PRINCIPAL, OTHER_GENUS = [[0, -14], [1, 0]], [[-1, -5], [3, 1]]


@pytest.mark.parametrize(
    ("a", "b", "phrase"),
    [
        ([[3]], [[1, 1], [1, 1]], "[x - 3] for A, but [x - 2] for B"),
        ([[1, 4], [0, 1]], [[1, 6], [0, 1]], "coker(I - A): Z/4 + Z for A, but Z/6 + Z for B"),
        ([[-1, 5], [0, -1]], [[-1, 7], [0, -1]], "coker(I + A): Z/5 + Z for A, but Z/7 + Z"),
        ([[6, 22], [0, 6]], [[6, 3], [0, 6]], "x - 6, with 6 inverted: Z/11 + Z for A, but Z for"),
        ([[5, 1], [-289, 5]], [[5, 17], [-17, 5]], "is scalar: 1 for A, but 17 for B"),
        (PRINCIPAL, OTHER_GENUS, "(1, 0, 14)"),
        (direct_sum(PRINCIPAL, [[5]]), direct_sum(OTHER_GENUS, [[5]]), "g = x^2 + 14"),
    ],
)
def test_different_names_the_invariant_and_its_values(a, b, phrase):
    result = shift_equivalence(a, b)
    assert (result.verdict, result.witness) == ("different", None)
    assert phrase in result.reason


def test_each_ring_sees_its_own_classes():
    a, b = [[1, 6], [0, 1]], [[1, 0], [0, 1]]
    verdicts = [shift_equivalence(a, b, ring=ring).verdict for ring in ("Q", 2, 3, 5)]
    assert verdicts == ["different", "equivalent", "equivalent", "different"]
    assert_witness([[5]], [], 5)


def test_similarity_over_f2_matches_brute_force():
    matrices = [np.array([k >> i & 1 for i in range(9)]).reshape(3, 3) for k in range(512)]
    group = np.array([m for m in matrices if round(np.linalg.det(m)) % 2])
    rng = random.Random(0)
    for _ in range(150):
        a, b = rng.choice(group), rng.choice(group)
        similar = (~((a @ group - group @ b) % 2).any(axis=(1, 2))).any()
        assert (shift_equivalence(a, b, ring=2).verdict == "equivalent") == similar


def test_invariants_match_sympy():
    from sympy.matrices.normalforms import invariant_factors as smith

    rng, x = random.Random(2), sympy.Symbol("x")
    for _ in range(12):
        a = random_equivalent(triangular(rng, 4, (0, 1, 1, 3)), rng, 4)
        matrix, one = sympy.Matrix(a), sympy.eye(len(a))
        polynomials = (
            sympy.Poly(f, x).monic().terms_gcd()[1].all_coeffs()
            for f in smith(x * one - matrix, domain=sympy.QQ[x])
        )
        expected = [f for f in polynomials if f != [1]]
        assert invariant_factors(a) == invariant_factors(reduced_matrix(a)) == expected
        assert bowen_franks(a) == [abs(d) for d in smith(one - matrix) if abs(d) != 1]
        assert sympy.Matrix(reduced_matrix(a)).det() != 0
    assert invariant_factors([[0, 1], [1, 1]], ring=5) == [[1, 4, 4]]
    assert reduced_matrix([[1, -1], [1, -1]]) == invariant_factors([]) == bowen_franks([]) == []


@pytest.mark.parametrize("ring", ["Q", 3])
def test_a_false_witness_is_never_returned(monkeypatch, ring):
    honest = decide.field_witness
    monkeypatch.setattr(decide, "field_witness", lambda a, b: (*honest(a, b)[:2], 2))
    with pytest.raises(AssertionError, match="fails its equations"):
        shift_equivalence([[1, 1], [1, 1]], [[2]], ring=ring)


def test_the_result_is_a_value_and_not_a_bool():
    result = shift_equivalence([[1, 2], [0, 1]], [[1, 3], [0, 1]], ring="Q")
    copy = pickle.loads(pickle.dumps(result))
    assert copy == result
    assert hash(copy) == hash(result)
    for value in (result, result.verdict, copy.verdict):
        with pytest.raises(TypeError, match="neither true nor false"):
            bool(value)
    with pytest.raises(FrozenInstanceError):
        result.verdict = "different"
    document = json.loads(json.dumps(result.to_dict()))
    assert (document["verdict"], document["ring"]) == ("equivalent", "Q")
    assert [list(map(Fraction, row)) for row in document["witness"]["s"]] == result.witness.s


@pytest.mark.parametrize(
    "kind", [tuple, np.array, np.float64, np.uint8, sympy.Matrix, fmpz_mat, np.object_]
)
def test_other_kinds_of_matrix_are_read(kind):
    assert reduced_matrix(kind([[1, 2], [3, 4]])) == [[1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("b", "message"),
    [
        (None, "b: None is not a matrix"),
        ("[[1]]", "is not a matrix"),
        ([1, 2], r"b\[0\]: 1 is not a row"),
        ([[1, 2], [3]], r"b\[1\]: the row has length 1, not 2"),
        (np.zeros((0, 3)), "0 by 3"),
        (fmpz_mat(0, 3), "0 by 3"),
        (np.zeros((1, 1, 1)), r"b\[0\]\[0\]"),
        ([[0.5]], r"b\[0\]\[0\]: 0.5 is not an integer"),
        ([[True]], "not an integer"),
        ([[float("nan")]], "not an integer"),
        ([[2.0**53]], "may be rounded"),
        ([[2.0**53 + 2]], "may be rounded"),
        (np.float32([[2**24]]), "may be rounded"),
        ([[10**5000]], "limit of 1000 digits"),
        ([[]] * (limits.MATRIX_SIZE + 1), "past the limit"),
    ],
)
def test_a_bad_matrix_is_named(b, message):
    with pytest.raises(InputError, match=message):
        shift_equivalence([[1]], b)


@pytest.mark.parametrize("ring", [4, 1, 0, -5, True, 5.5, "R", None, 2**521 - 1])
def test_a_bad_ring_is_named(ring):
    with pytest.raises(InputError, match=r"^ring: "):
        shift_equivalence([[1]], [[1]], ring=ring)


def test_a_witness_over_q_has_a_limit(monkeypatch):
    monkeypatch.setattr(limits, "WITNESS_BITS", 3)
    with pytest.raises(InputError, match="invariant factors over Q agree"):
        shift_equivalence([[1, 2], [3, 4]], [[1, 3], [2, 4]], ring="Q")


def test_planes_never_separate_equivalent_matrices():
    rng = random.Random(5)
    for _ in range(15):
        a = direct_sum(square(rng, 2, range(1, 9)), triangular(rng, 3, (2, 2, 6, -5)))
        a[0][2:] = [1, 0, 2]
        pair = (fmpz_mat(reduced_matrix(m)) for m in (a, random_equivalent(a, rng, 20)))
        assert obstructions.plane_difference(*pair) is None


def test_the_class_modulo_a_prime_separates():
    reason = obstructions.local_difference(fmpz_mat([[5, 1], [-9, 5]]), fmpz_mat([[5, 3], [-3, 5]]))
    assert "modulo 3: [x^2 + 2x + 1] for A, but [x + 1, x + 1] for B" in reason


def test_the_lag_is_the_least_that_works():
    shear = fmpz_mat([[0, 2], [1, 0]])
    for lag in range(12):
        assert complete(shear, shear**lag)[1] == lag
    assert complete(fmpz_mat([[2, 0], [0, 3]]), fmpz_mat([[3, 0], [0, 2]])) is None


@pytest.mark.parametrize(
    ("a", "b", "r", "s"),
    [
        ([[0, 1], [0, 0]], [[0]], [[0], [1]], [[0, 0]]),
        ([[0, 1], [0, 0]], [[0]], [[0], [0]], [[1, 0]]),
        ([[1]], [[0]], [[0]], [[0]]),
        ([[0]], [[1]], [[0]], [[0]]),
    ],
)
def test_each_of_the_four_equations_is_checked(a, b, r, s):
    with pytest.raises(AssertionError, match="fails its equations"):
        decide._equivalent(*map(fmpz_mat, (a, b, r, s)), 2, "Z")
