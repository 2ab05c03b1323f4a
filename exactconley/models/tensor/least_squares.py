"""Least squares in floats, with proved bounds on the solution and on the inverse.

The true problem is to minimise |b - Ac|, and H = A'A. Only floats near A and b are at hand.
The factorization is not trusted: it supplies an X for which AX is then proved nearly orthonormal.
Norms are Euclidean, and u is 2**-53.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactconley.exact.column import Floats
from exactconley.exact.interval import quiet
from exactconley.exact.rounding import TINY, UP, gamma

# Entries of A, b, X and c stay below this, so that nothing overflows and TINY covers underflow.
_LARGE = 2.0**60


class IllConditionedError(ArithmeticError):
    """Floats cannot prove that H is positive definite."""


@dataclass(frozen=True)
class LeastSquares:
    """A sparse ``matrix`` near A, and a ``target`` near b.

    For every v, |(A - matrix) v| <= ``matrix_error`` max|v|. And |b - target| <= ``target_error``.
    """

    matrix: Any
    target: Floats
    matrix_error: float
    target_error: float


@dataclass(frozen=True)
class Solution:
    """Bounds that relate the floats c, ``coefficients``, to the true minimiser m."""

    coefficients: Floats
    # At least |b - Ac|, and so at least |b - Am|.
    misfit: float
    # At least |A(m - c)|. By Cauchy and Schwarz, |a'(m - c)| <= drift sqrt(a' H^-1 a).
    drift: float
    # X, and a number with |AXv| >= least |v| for every v.
    root: Floats
    least: float

    def spreads(self, averages: Any) -> Floats:
        """Upper bounds on sqrt(a' H^-1 a), for sparse rows a that are nonnegative with sum 1."""
        # X'HX >= least**2, so H^-1 <= XX' / least**2. The product a'X errs by at most
        # gamma(terms) times an average of X's rows in absolute value.
        rounding = gamma(len(self.root)) * _lengths(self.root).max()
        spreads: Floats = (_lengths(averages @ self.root) + rounding) / self.least * UP
        return spreads


@quiet
def solve(problem: LeastSquares) -> Solution:
    """Solve the problem, and prove the bounds."""
    matrix, target = problem.matrix, problem.target
    gram = (matrix.T @ matrix).tocsr()
    root, coefficients = _guess(problem, gram)
    if not all(np.abs(v).max() < _LARGE for v in (matrix.data, target, root, coefficients)):
        raise IllConditionedError
    least = least_singular_value(problem, gram, root)
    misfit, drift = residual_bounds(problem, root, least, coefficients)
    return Solution(coefficients, misfit, drift, root, least)


def _guess(problem: LeastSquares, gram: Any) -> tuple[Floats, Floats]:
    """Untrusted: the inverse of a Cholesky factor, and a solution that is refined once."""
    from scipy.linalg import lapack

    factor, failed = lapack.dpotrf(gram.toarray())
    if failed:
        raise IllConditionedError
    root = np.ascontiguousarray(lapack.dtrtri(factor)[0])
    coefficients = np.zeros(len(root))
    for _ in range(2):
        gradient = problem.matrix.T @ (problem.target - problem.matrix @ coefficients)
        coefficients = coefficients + root @ (gradient @ root)
    return root, coefficients


def least_singular_value(problem: LeastSquares, gram: Any, root: Floats) -> float:
    """A lower bound on that of AX, where ``gram`` is the rounded M'M and M is the matrix."""
    size, absolute, absolute_root = len(root), abs(problem.matrix), np.abs(root)
    image = gram @ root
    near_identity = root.T @ image
    # E = X'M'MX - I is symmetric, so its norm is at most its largest absolute row sum. That has
    # three parts: what was computed, the rounding of `gram` and `image`, and of the last product.
    computed = np.abs(near_identity - np.eye(size)).sum(1)
    sums = absolute.T @ (absolute @ absolute_root.sum(1))
    inner = gamma(_most_terms(problem.matrix.T) + _most_terms(gram)) * (sums @ absolute_root)
    outer = gamma(size) * (np.abs(image).sum(1) @ absolute_root)
    defect = float((computed + inner + outer).max()) * UP + TINY
    # Then |MXv| >= sqrt(1 - defect) |v|, and AX is within `moved` of MX.
    moved = _moved(problem, root)
    if not (defect < 0.25 and moved < 0.25):
        raise IllConditionedError
    return (math.sqrt(1 - defect) - moved) / UP


def residual_bounds(
    problem: LeastSquares, root: Floats, least: float, coefficients: Floats
) -> tuple[float, float]:
    """Upper bounds on |b - Ac| and on |A(m - c)|."""
    matrix, absolute = problem.matrix, abs(problem.matrix)
    residual = problem.target - matrix @ coefficients
    terms = np.abs(problem.target) + absolute @ np.abs(coefficients)
    # The true residual b - Ac is within `error` of the computed one, r.
    error = (
        gamma(_most_terms(matrix) + 1) * _length(terms)
        + problem.target_error
        + problem.matrix_error * float(np.abs(coefficients).max())
    )
    # A(m - c) is the true residual's projection on the range of A. That of r has length
    # sqrt(g' H^-1 g) <= |X'g| / least for g = A'r, and that of the rest is at most `error`.
    gradient = matrix.T @ residual
    rounding = gamma(_most_terms(matrix.T) + len(root)) * (absolute.T @ np.abs(residual))
    pulled = (
        _length(gradient @ root)
        + _length(rounding @ np.abs(root))
        + _moved(problem, root) * _length(residual)
    )
    return (_length(residual) + error) * UP, (pulled / least + error) * UP


def _moved(problem: LeastSquares, root: Floats) -> float:
    """A bound on the norm of (A - M)X: an entry of Xv is at most |v| times its row's length."""
    return problem.matrix_error * float(_lengths(root).max()) * UP


def _most_terms(matrix: Any) -> int:
    """The most entries in a row of a sparse matrix."""
    return int(np.diff(matrix.tocsr().indptr).max())


def _lengths(rows: Floats) -> Floats:
    """Upper bounds on the rows' lengths."""
    lengths: Floats = np.sqrt(np.einsum("ij,ij->i", rows, rows)) * UP + TINY
    return lengths


def _length(vector: Floats) -> float:
    return float(_lengths(vector[None])[0])
