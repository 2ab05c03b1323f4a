"""Choosing the spline model from the samples (empirical Bayes).

The choice leans to a rough map: the bands of one that is too smooth would be too narrow. Nothing
that is trusted knows how the model was chosen.
"""

import math
from fractions import Fraction

import numpy as np

from exactconley.diagnosis.noise import chance_of_noise, scatter
from exactconley.dynamics.space import Space
from exactconley.exact.column import Floats
from exactconley.models.spline.floats.regression import FLOOR, ORDER, Regression
from exactconley.models.spline.floats.weights import with_local_weights, with_power_law
from exactconley.models.spline.observations import Observations
from exactconley.models.spline.prior import SplinePrior

_PIECES = 64, 128, 256
# More pieces cost time. They are tried if the fit spends this share of its parameters, or leaves
# this many times the variance that neighbouring samples show.
_SATURATED, _UNDERFITTED = 0.6, 2
# The range passes the samples by this share of theirs: room for blocks, paid for in pieces.
_MARGIN = Fraction(1, 8)
_LEAST_STIFFNESS = 2.0**-36
# A local stiffness is averaged over this many pieces. Fewer follow sharper bends, and the noise.
_BANDWIDTH, _LOCAL_ROUNDS = 1.5, 6
# Samples that shuffled ones match more often than this are not interpolated.
_NOISE_LEVEL = 0.01


def fitted_prior(observations: Observations, space: Space) -> SplinePrior:
    """A model for the samples, in short decimals."""
    x, y = observations.by_x.x.floats, observations.by_x.y.floats
    lo, hi = _range(observations.by_x, space)
    # A population that has died out repeats (0, 0) without noise. Such rows count once here.
    extinct = np.flatnonzero((x == 0) & (y == 0))[1:]
    extinct = extinct if len(x) - len(extinct) > 2 * ORDER else extinct[:0]
    x, y = np.delete(x, extinct), np.delete(y, extinct)
    # The prior is flat in constants, and scales with y, so these units change nothing.
    unit = max(float(np.ptp(y)), float(hi - lo))
    fit = _with_enough_pieces((x - float(lo)) / (float(hi) - float(lo)), (y - y.mean()) / unit)
    fit = with_local_weights(with_power_law(fit, x, y))

    scan = fit.scan
    stiffness, variance = scan.lower_quartile, 0.0
    if stiffness < scan.half_residual:
        # The spline nearly passes through the samples. The evidence is then much the same for any
        # small noise, so the most is assumed, with a map that is no less rough.
        variance = max(scan.most_variance, scan.prior_variance * stiffness)
        stiffness = variance / scan.prior_variance
    stiffnesses = _locally_rougher(fit, stiffness, variance)
    if stiffness < scan.half_residual and chance_of_noise(x, y) > _NOISE_LEVEL:
        stiffnesses[:] = scan.half_residual
    # The floor makes up that noise, and gives the rows that were left out their share.
    missing = max(variance - fit.solved(stiffnesses)[2], 0) if variance else 0
    floor = (FLOOR + fit.freedom * missing + len(extinct) * scan.variance) * unit**2
    return SplinePrior(
        lo,
        hi,
        ORDER,
        tuple(map(_short, stiffnesses)),
        tuple(map(_short, fit.weights)),
        _short(floor),
    )


def _range(data: Observations, space: Space) -> tuple[Fraction, Fraction]:
    """The samples' range and a margin on each side, within the space."""
    least, most = data.x[0], data.x[-1]
    margin = (most - least) * _MARGIN
    unit = Fraction(10) ** math.floor(math.log10(margin / 4))
    lo, hi = math.floor((least - margin) / unit) * unit, math.ceil((most + margin) / unit) * unit
    return space.clipped(lo), space.clipped(hi)


def _short(value: float) -> Fraction:
    return Fraction(f"{value:.3g}")


def _with_enough_pieces(x: Floats, y: Floats) -> Regression:
    """Double the pieces while the samples are many, and have more shape than the spline follows."""
    noise = scatter(x, y) + FLOOR
    for pieces in _PIECES:
        fit = Regression.of(x, y, pieces)
        occupied = np.count_nonzero(np.diff(fit.firsts))
        saturated = fit.scan.parameters > _SATURATED * occupied + ORDER
        if len(x) < 2 * occupied or not (saturated or fit.scan.variance > _UNDERFITTED * noise):
            break
    return fit


def _locally_rougher(fit: Regression, most: float, least_variance: float) -> Floats:
    """MacKay's update of each stiffness from its neighbourhood, never above ``most``."""
    differences = fit.differences
    stiffness = np.full(len(differences), most)
    offsets = np.subtract.outer(np.arange(len(stiffness)), np.arange(len(stiffness)))
    nearby = np.exp(-((offsets / _BANDWIDTH) ** 2) / 2) * (np.abs(offsets) <= 4 * _BANDWIDTH)
    for _ in range(_LOCAL_ROUNDS):
        centre, root, variance = fit.solved(stiffness)
        determined = 1 - stiffness * ((differences @ root) ** 2).sum(axis=1)
        bending = nearby @ (differences @ centre) ** 2 / max(variance, least_variance)
        stiffness = np.maximum(nearby @ determined, 1e-12) / (bending + 1e-200)
        stiffness = stiffness.clip(_LEAST_STIFFNESS, most)
    return stiffness
