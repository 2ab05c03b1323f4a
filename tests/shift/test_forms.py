import random
from collections import defaultdict
from itertools import combinations, product
from math import isqrt

import numpy as np
from flint import fmpz_mat

from exactconley import shift_equivalence
from exactconley.shift import forms
from exactconley.shift.intertwiners import complete
from exactconley.shift.moves import random_equivalent


def brute_force(a, b, bound=60):
    """Whether some R with a small first column has AR = RB and a cokernel that A kills."""
    (p, q), (r, s) = a
    x, y = (v.ravel() for v in np.mgrid[-bound : bound + 1, 0 : bound + 1])
    # The first column of AR = RB gives R's second column, since b[1][0] is not zero.
    u, v = (p - b[0][0]) * x + q * y, r * x + (s - b[0][0]) * y
    whole = (u % b[1][0] == 0) & (v % b[1][0] == 0)
    x, y, u, v = x[whole], y[whole], u[whole] // b[1][0], v[whole] // b[1][0]
    det = abs(x * v - u * y)
    rest = det.copy()
    for _ in range(20):
        rest //= np.gcd(rest, p * s - q * r)
    power = np.linalg.matrix_power(np.array(a, dtype=object), 20)
    return any(
        not (
            np.array([[v[i], -u[i]], [-y[i], x[i]]], dtype=int).astype(object) @ power % int(det[i])
        ).any()
        for i in np.flatnonzero(rest == 1)
    )


def decided_by_forms(a, b):
    a, b = fmpz_mat(a), fmpz_mat(b)
    outcome = forms.compare(a, b)
    assert outcome is not None
    if isinstance(outcome, str):
        return False
    s, lag = complete(a, outcome)
    assert a * outcome == outcome * b
    assert outcome * s == a**lag
    return True


def test_size_two_matches_brute_force():
    groups = defaultdict(list)
    for p, q, r, s in product(range(-6, 7), repeat=4):
        if r and p * s != q * r:
            groups[p + s, p * s - q * r].append([[p, q], [r, s]])
    rng, seen = random.Random(0), set()
    for (trace, det), matrices in groups.items():
        discriminant = trace**2 - 4 * det
        for a, b in combinations(rng.sample(matrices, min(3, len(matrices))), 2):
            equivalent = decided_by_forms(a, b)
            assert equivalent == brute_force(a, b, 20) or equivalent == brute_force(a, b), (a, b)
            assert (shift_equivalence(a, b).verdict == "equivalent") == equivalent
            square = isqrt(abs(discriminant)) ** 2 == discriminant
            seen.add((np.sign(discriminant), square, equivalent))
    assert len(seen) == 8  # Both answers, for definite, repeated, split and indefinite forms.


def test_moves_never_leave_the_class():
    rng, tried = random.Random(1), 0
    for _ in range(150):
        scale, lower = rng.choice((1, 2, 6, 9, 101)), rng.choice((0, 1, 4))
        rows = [rng.randint(1, 30), rng.randint(1, 30)], [lower * rng.randint(-9, 9), -4]
        a = [[scale * x for x in row] for row in rows]
        b = random_equivalent(a, rng, 30)
        if len(b) == 2 and fmpz_mat(a).det():
            assert decided_by_forms(a, b), (a, b)
            tried += 1
    assert tried > 10


def test_two_eigenvalues_reach_the_corners_that_their_primes_generate():
    modulus = 2 + 71
    reached = {sign * 2**k % modulus for k in range(modulus) for sign in (1, -1)}
    assert len(reached) == 18
    for corner in range(modulus):
        assert decided_by_forms([[2, 1], [0, -71]], [[2, corner], [0, -71]]) == (corner in reached)


def test_an_unfinished_walk_is_undecided():
    a = fmpz_mat([[1234567, 7654321], [2718281, -3141592]])
    assert forms.compare(a, a.transpose(), steps=200) is None


def test_a_prime_that_was_not_found_never_makes_a_difference(monkeypatch):
    a, b = fmpz_mat([[2, 1], [0, 7]]), fmpz_mat([[2, 2], [0, 7]])
    assert isinstance(forms.compare(a, b), fmpz_mat)
    monkeypatch.setattr(forms, "eigenvalue_primes", lambda a: [])
    assert forms.compare(a, b) is None
