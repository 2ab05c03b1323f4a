"""Choosing each piece's weight, where the noise is not the same at every x."""

import math
from dataclasses import replace

import numpy as np
from flint import arb

from exactconley.exact.column import Floats
from exactconley.models.spline.floats.regression import FLOOR, Regression

# Counts have a variance in proportion to their mean, and growth rates to its square.
_POWERS = 1, 2
# A law needs this log Bayes factor over equal weights. Less would narrow some bands by chance.
_BAYES_FACTOR = 3.0
_FEW_LEVELS = 8
# No variance of a law, and no local variance, is so many times below the largest, or the mean.
_WIDEST_RATIO, _MOST_LOCAL_WEIGHT = 1e8, 100
# Bartlett's test compares up to 8 groups of at least 20 residuals, at this rate of false alarms.
_GROUPS, _GROUP, _LEVEL = 8, 20, 0.01
# Below this stiffness the spline passes through the samples, and its residuals say nothing.
_INTERPOLATING = 2.0**-12


def with_power_law(equal: Regression, x: Floats, y: Floats) -> Regression:
    """Weights that fall as a power of x, or of y, if the samples are sizes and plainly have those.

    The samples are sorted by x, and in their own units.
    """
    if x[0] < 0 or y.min() < 0:
        return equal
    # Each piece takes the sizes of its own samples, or else those of its neighbours.
    held = np.flatnonzero(np.diff(equal.firsts))
    counts, every = np.diff(equal.firsts)[held], np.arange(len(equal.weights))
    nearby = np.convolve(np.pad(y, 2, "edge"), np.full(5, 1 / 5), "valid")
    best, needed = equal, equal.scan.evidence + _BAYES_FACTOR
    # Among a few levels, a run of small y's is chance, and no sign of small noise.
    for sizes in (x, nearby) if len(np.unique(y[:: 1 + len(y) // 1000])) > _FEW_LEVELS else (x,):
        for power in _POWERS if sizes.max() > 0 else ():
            means = np.add.reduceat((sizes / sizes.max()) ** power, equal.firsts[held]) / counts
            variances = np.interp(every, held, means.clip(1 / _WIDEST_RATIO))
            typical = np.exp(counts @ np.log(variances[held]) / len(x))
            law = replace(equal, weights=typical / variances)
            if law.scan.evidence > needed:
                best, needed = law, law.scan.evidence
    return best


def with_local_weights(fit: Regression) -> Regression:
    """Weights from a running mean of the squared residuals, if Bartlett's test calls for them."""
    count = len(fit.y)
    if count < 2 * _GROUP or fit.scan.mode <= _INTERPOLATING:
        return fit
    residuals = fit.y - fit.basis.times(fit.solved(fit.scan.mode)[0])
    squares = residuals**2 * fit.weights[fit.basis.piece] + FLOOR
    groups = np.array_split(squares, min(_GROUPS, count // _GROUP))
    statistic = sum(len(group) * math.log(squares.mean() / group.mean()) for group in groups)
    # This is the tail of chi-squared.
    if arb(statistic / 2).gamma_upper((len(groups) - 1) / 2, regularized=1) > _LEVEL:
        return fit
    reach = max(_GROUP // 2, math.isqrt(count))
    starts = ((fit.firsts[:-1] + fit.firsts[1:]) // 2 - reach).clip(0, count - 2 * reach - 1)
    local = np.array([squares[start : start + 2 * reach + 1].mean() for start in starts])
    return replace(
        fit, weights=fit.weights * np.minimum(squares.mean() / local, _MOST_LOCAL_WEIGHT)
    )
