"""Choosing one component's prior by its evidence, the marginal likelihood (empirical Bayes).

The evidence favours a spline whose bias is as large as its error, and no band shows a bias. So the
choice is then undersmoothed: it gets more pieces and less stiffness, but no less noise.
"""

import math
from collections.abc import Container, Sequence
from fractions import Fraction
from functools import cache, reduce
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np

from exactconley import limits
from exactconley.exact.column import Column, Floats
from exactconley.models import bsplines
from exactconley.models.tensor.prior import ComponentPrior

# The prior is flat on functions that are linear along each axis. Order 3 gives wider bands.
_ORDER = 2
_PIECES = 4, 6, 8, 12, 16, 24, 32, 48, 64
# Stiffnesses are powers of two, with exponents from the caller's ``loosest`` up to this one.
_STIFFEST = 12
# Below this exponent the pieces, and not the stiffness, hold the fit back. Raising it buys less
# bias with wider bands and a slower proof.
_LOOSE = -4
# Pieces are added a second time if each coefficient has this many samples. Fewer lose findings.
_PLENTY = 4
# In log evidence: what a step of the search and more pieces must gain, which saves time, and what
# less stiffness may lose, which buys coverage with width.
_STEP_GAIN, _PIECES_GAIN, _LOSS = 0.01, 1.0, 0.25
# The evidence fits the average bending, and a map that bends far more than its noise seldom does so
# evenly. So each step below this exponent is doubled. That widens the band where samples are
# sparse, as in a corner, and hardly at all where they are dense.
_BENT = -10
# The least noise that a model admits, as a share of the range. No grid resolves less.
_LEAST_NOISE = 2.0**-14
# Weights follow uneven noise, but are noisy themselves. So they need this many samples and this
# z-score (one false alarm in 1,000), and average over at least this many neighbours.
_FEWEST_WEIGHTED, _UNEVEN, _NEIGHBOURS = 60, 3.1, 20
# A weight that is too large narrows the band, so the exponents reach further down than up.
_WEIGHT_EXPONENTS = -12, 2


class _Samples(NamedTuple):
    points: Floats
    values: Floats
    weights: Floats


def fit(points: Floats, values: Floats, width: Fraction, loosest: int) -> ComponentPrior:
    """The prior for samples in the units of the ranges. ``width`` is the component's own range."""
    samples, d = _Samples(points, values, np.ones(len(values))), points.shape[1]
    best = _best_pieces(_Fit(samples, (_PIECES[0],) * d, [0] * d, loosest))
    if (weights := _weights(points, best.solved(best.exponents).residuals)) is not None:
        samples = samples._replace(weights=weights)
        best = _best_pieces(_Fit(samples, best.pieces, best.exponents, loosest))
    fine = best.finer(best.loose_axes())
    if len(values) >= _PLENTY * bsplines.size(fine.pieces):
        fine = fine.finer(fine.loose_axes())
    exponents = tuple(map(fine.loosened, range(d)))
    # The floor makes up the noise that the undersmoothed spline takes for shape.
    absorbed = max(best.solved(best.exponents).misfit - fine.solved(exponents).misfit, 0)
    return ComponentPrior(
        fine.pieces,
        _ORDER,
        tuple(Fraction(2) ** k for k in exponents),
        None if weights is None else Column(weights),
        Fraction(f"{fine.floor + absorbed:.1e}") * width**2,
    )


def _best_pieces(fit: "_Fit") -> "_Fit":
    """Add pieces for as long as the evidence grows: along one axis if that helps, or else all."""
    axes = range(len(fit.pieces))
    while True:
        needed = fit.evidence + _PIECES_GAIN
        finer = max((fit.finer([a]) for a in axes), key=lambda each: each.evidence)
        if finer.evidence <= needed and (finer := fit.finer(axes)).evidence <= needed:
            return fit
        fit = finer


class _Solved(NamedTuple):
    """The residuals of the posterior's centre, Q, and the log of the determinant of H."""

    residuals: Floats
    misfit: float
    determinant: float


class _Fit:
    """For given pieces, the ``exponents`` of the stiffnesses that have the most ``evidence``.

    Matrices are held as LAPACK's lower bands.
    """

    def __init__(
        self, samples: _Samples, pieces: tuple[int, ...], start: Sequence[int], loosest: int
    ) -> None:
        self.samples, self.pieces, self.loosest = samples, pieces, loosest
        self.floor = len(samples.values) * _LEAST_NOISE**2
        self.design = bsplines.design(samples.points, pieces)
        self.moments = self.design.T @ (samples.weights * samples.values)
        self.gram = self._gram()
        self.differences = [bsplines.differences(pieces, _ORDER, a) for a in range(len(pieces))]
        self.penalties = [self._bands(each.T @ each) for each in self.differences]
        self.spectra, self.volume = [], 0.0
        for p in pieces:
            rows = np.diff(np.eye(p + 3), _ORDER, axis=0)
            self.spectra.append(np.append(np.zeros(_ORDER), np.linalg.eigvalsh(rows @ rows.T)))
            # The flat prior is on the same polynomials, whatever the pieces.
            flat = np.vander(np.arange(p + 3) / p, _ORDER)
            self.volume += _ORDER ** (len(pieces) - 1) * np.linalg.slogdet(flat.T @ flat)[1]
        self.exponents = tuple(np.clip(start, loosest, _STIFFEST).tolist())
        self._climb()

    def finer(self, axes: Container[int]) -> "_Fit":
        """With the next number of pieces along some axes, or this fit if that is past a limit."""
        following = dict(pairwise(_PIECES))
        pieces = tuple(following.get(p, p) if a in axes else p for a, p in enumerate(self.pieces))
        if pieces == self.pieces or bsplines.size(pieces) > limits.TENSOR_COEFFICIENTS:
            return self
        # Start from the stiffnesses that give the same penalty to a smooth function.
        growth = np.log2(np.divide(pieces, self.pieces))
        start = np.rint(self.exponents + 2 * _ORDER * growth - growth.sum()).astype(int)
        return _Fit(self.samples, pieces, start.tolist(), self.loosest)

    def loose_axes(self) -> list[int]:
        return [axis for axis, k in enumerate(self.exponents) if k < _LOOSE]

    def loosened(self, axis: int) -> int:
        """The least exponent along an axis that is about as good as the best, then loosened."""
        best = self.exponents[axis]
        least = best - 1
        while least > self.loosest:
            if self._evidence(self._moved(axis, least - 1 - best)) < self.evidence - _LOSS:
                break
            least -= 1
        return max(least + min(least - _BENT, 0), self.loosest)

    def solved(self, exponents: tuple[int, ...]) -> _Solved:
        from scipy.linalg import cho_solve_banded, cholesky_banded

        bands = self.gram + sum(2.0**k * p for k, p in zip(exponents, self.penalties, strict=True))
        factor = cholesky_banded(bands, lower=True, check_finite=False)
        centre = cho_solve_banded((factor, True), self.moments, check_finite=False)
        residuals = self.samples.values - self.design @ centre
        misfit = self.samples.weights @ residuals**2 + self.floor
        for k, rows in zip(exponents, self.differences, strict=True):
            misfit += 2.0**k * ((rows @ centre) ** 2).sum()
        return _Solved(residuals, float(misfit), 2 * np.log(factor[0]).sum())

    def _evidence(self, exponents: tuple[int, ...]) -> float:
        """The log of the marginal likelihood, up to a constant."""
        try:
            residuals, misfit, determinant = self.solved(exponents)
        except np.linalg.LinAlgError:
            return -math.inf
        scaled = (2.0**k * s for k, s in zip(exponents, self.spectra, strict=True))
        prior = reduce(np.add.outer, scaled)
        freedom = len(residuals) - _ORDER ** len(self.pieces)
        twice = np.log(prior[prior > 0]).sum() - determinant - freedom * np.log(misfit)
        return float(twice - self.volume) / 2

    def _climb(self) -> None:
        """A compass search."""
        evidence = cache(self._evidence)
        for size in (4, 2, 1):
            before = None
            while self.exponents != before:
                before = self.exponents
                for axis, step in product(range(len(before)), (-size, size)):
                    if evidence(self._moved(axis, step)) > evidence(self.exponents) + _STEP_GAIN:
                        self.exponents = self._moved(axis, step)
        self.evidence = evidence(self.exponents)

    def _moved(self, axis: int, step: int) -> tuple[int, ...]:
        moved = (k + step * (a == axis) for a, k in enumerate(self.exponents))
        return tuple(min(max(k, self.loosest), _STIFFEST) for k in moved)

    def _gram(self) -> Floats:
        """B'WB, by one dense product for each piece. A sparse product is many times slower."""
        columns = self.design.indices.reshape(len(self.samples.values), -1)
        rows = self.design.data.reshape(columns.shape)
        offsets = columns[0] - columns[0, 0]
        i, j = np.tril_indices(len(offsets))
        diagonals, bands = offsets[i] - offsets[j], np.zeros((offsets[-1] + 1, len(self.moments)))
        by_piece = np.argsort(columns[:, 0])
        for own in np.split(by_piece, np.flatnonzero(np.diff(columns[by_piece, 0])) + 1):
            block = rows[own]
            products = block.T @ (self.samples.weights[own, None] * block)
            bands[diagonals, columns[own[0], j]] += products[i, j]
        return bands

    def _bands(self, matrix: Any) -> Floats:
        entries, bands = matrix.tocoo(), np.zeros_like(self.gram)
        low = entries.row >= entries.col
        bands[(entries.row - entries.col)[low], entries.col[low]] = entries.data[low]
        return bands


def _weights(points: Floats, residuals: Floats) -> Floats | None:
    """Weights from the squared residuals of nearby samples, or None if the noise looks even."""
    from scipy.spatial import KDTree

    count, squares = len(points), residuals**2 + _LEAST_NOISE**2
    if count < _FEWEST_WEIGHTED:
        return None
    # Up to 1,000 neighbourhoods, each standing for the samples nearest its centre.
    centres = slice(None, None, -(-count // 1000))
    near = np.asarray(KDTree(points).query(points[centres], max(_NEIGHBOURS, math.isqrt(count)))[1])
    # Moran's test, on ranks for the sake of heavy tails. A rank's variance is 1/12.
    ranks = np.argsort(np.argsort(squares)) / (count - 1) - 0.5
    products = 12 * ranks[centres, None] * ranks[near[:, 1 : 1 + _NEIGHBOURS // 2]]
    if products.sum() < _UNEVEN * math.sqrt(2 * products.size):
        return None
    local = squares[near].mean(1)[KDTree(points[centres]).query(points)[1]]
    weights: Floats = 2.0 ** np.rint(np.log2(np.median(local) / local)).clip(*_WEIGHT_EXPONENTS)
    return weights
