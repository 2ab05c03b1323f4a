"""The bounds hold against exact rationals, also when the guesses and the input are poor."""

import numpy as np
import pytest
from flint import fmpq_mat
from plain_tensor import q
from scipy import sparse

from exactconley.models.tensor import least_squares
from exactconley.models.tensor.least_squares import IllConditionedError, LeastSquares, solve


def exact(array):
    return fmpq_mat([list(map(q, row)) for row in np.reshape(array, (len(array), -1)).tolist()])


def square(vector):
    return (vector.transpose() * vector)[0, 0]


def assert_holds(solution, a, b):
    a, b, c = exact(a), exact(b), exact(solution.coefficients)
    inverse = (a.transpose() * a).inv()
    assert square(b - a * c) <= q(solution.misfit) ** 2
    assert square(a * (inverse * a.transpose() * b - c)) <= q(solution.drift) ** 2
    size = a.ncols()
    averages = np.vstack([np.eye(size), (np.eye(size) + np.roll(np.eye(size), 1, 0)) / 2])
    for row, spread in zip(averages, solution.spreads(sparse.csr_array(averages)), strict=True):
        assert (exact(row).transpose() * inverse * exact(row))[0, 0] <= q(spread) ** 2


def matrix_with_condition(condition, random, shape=(9, 4)):
    u, _, v = np.linalg.svd(random.standard_normal(shape), full_matrices=False)
    return u * np.geomspace(1, 1 / condition, shape[1]) @ v


@pytest.mark.parametrize("condition", [1, 1e3, 1e6, 5e6])
@pytest.mark.parametrize("noise", [0, 1])
def test_exact_input(condition, noise):
    random = np.random.default_rng(1)
    for _ in range(15):
        a = matrix_with_condition(condition, random)
        b = a @ random.standard_normal(4) + noise * random.standard_normal(9)
        solution = solve(LeastSquares(sparse.csr_array(a), b, 0, 0))
        assert_holds(solution, a, b)
        assert solution.drift < 1e-4


@pytest.mark.parametrize(("moved", "missed"), [(0.1, 0), (0, 0.3), (0.03, 0.03)])
def test_input_that_is_off_by_its_stated_errors(moved, missed):
    random = np.random.default_rng(2)
    for _ in range(60):
        size = random.integers(1, 3)
        a = matrix_with_condition(1.5, random, (3, size))
        b = a @ random.standard_normal(size) * random.integers(2)
        b += random.standard_normal(3) * random.integers(2)
        da, db = random.standard_normal(a.shape), random.standard_normal(3)
        da *= 0.999 * moved / np.linalg.norm(np.abs(da).sum(1))
        db *= 0.999 * missed / np.linalg.norm(db)
        assert_holds(solve(LeastSquares(sparse.csr_array(a + da), b + db, moved, missed)), a, b)


@pytest.mark.parametrize("scale", [0.9, 1, 1.08])
def test_poor_guesses(scale, monkeypatch):
    random, guess = np.random.default_rng(3), least_squares._guess

    def poor(problem, gram):
        root, coefficients = guess(problem, gram)
        mixed = scale * np.eye(4) + random.uniform(-0.006, 0.006, (4, 4))
        return root @ mixed, coefficients + random.standard_normal(4)

    monkeypatch.setattr(least_squares, "_guess", poor)
    for _ in range(10):
        a, b = matrix_with_condition(100, random), random.standard_normal(9)
        assert_holds(solve(LeastSquares(sparse.csr_array(a), b, 0, 0)), a, b)


def test_a_gram_matrix_that_rounding_makes_invertible():
    # Floats lose the small column's share, and see a matrix that is easy to factor.
    refused = 0
    for seed in range(40):
        a = matrix_with_condition(3e8, np.random.default_rng(seed), (4, 2))
        try:
            assert_holds(solve(LeastSquares(sparse.csr_array(a), np.ones(4), 0, 0)), a, np.ones(4))
        except IllConditionedError:
            refused += 1
    assert refused


@pytest.mark.parametrize(
    ("a", "error"),
    [
        (np.ones((3, 2)), 0),
        (np.eye(2), 1.5),
        (np.eye(2) * 1e200, 0),
        (np.eye(2) * 1e-100, 0),
        (np.full((2, 2), np.nan), 0),
    ],
)
def test_what_cannot_be_proved_is_refused(a, error):
    with pytest.raises(IllConditionedError):
        solve(LeastSquares(sparse.csr_array(a), np.ones(len(a)), error, 0))


def test_every_rounding_is_allowed_for(monkeypatch):
    """Real roundings are too small to show a lost term, so this takes them to be large."""
    u, up, tiny = 1e-4, 1.01, 1e-3
    for name, value in (("gamma", lambda k: k * u), ("UP", up), ("TINY", tiny)):
        monkeypatch.setattr(least_squares, name, value)
    random = np.random.default_rng(4)
    # At most 2 terms to a row, 5 to a column, and 3 to a row of the Gram matrix, of size 4.
    pattern = [[1, 1, 0, 0]] * 3 + [[0, 1, 1, 0]] * 2 + [[0, 0, 1, 1], [0, 0, 0, 1]]
    a, b = (
        random.uniform(1, 2, (7, 4)) * pattern + 3 * np.eye(7, 4) * pattern,
        random.standard_normal(7),
    )
    found = solve(LeastSquares(sparse.csr_array(a), b, 0.01, 0.02))
    x, c = found.root, found.coefficients
    assert (x < 0).any()

    def length(v):
        return np.linalg.norm(v, axis=-1) * up + tiny

    gram, widest, r = a.T @ a, length(x).max(), b - a @ c
    rounded = (5 + 3) * u * abs(x.T) @ abs(a.T) @ abs(a) @ abs(x) + 4 * u * abs(x.T) @ abs(gram @ x)
    moved = 0.01 * widest * up
    least = (np.sqrt(1 - rounded.sum(1).max() * up - tiny) - moved) / up
    error = (2 + 1) * u * length(abs(b) + abs(a) @ abs(c)) + 0.02 + 0.01 * abs(c).max()
    pulled = tiny + length((5 + 4) * u * abs(r) @ abs(a) @ abs(x)) + moved * length(r)
    expected = least, (length(r) + error) * up, (pulled / least + error) * up
    assert (found.least, found.misfit, found.drift) == pytest.approx(expected, rel=1e-9)
    spreads = (length(x) + 4 * u * widest) / least * up
    assert found.spreads(sparse.eye_array(4, format="csr")) == pytest.approx(spreads, rel=1e-9)


def test_one_huge_target_is_refused():
    with pytest.raises(IllConditionedError):
        solve(LeastSquares(sparse.csr_array(np.eye(2)), np.array([1, -1e200]), 0, 0))
