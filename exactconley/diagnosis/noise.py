"""Noise, from each sample's distance to its neighbours' chord. It needs no fit.

The rows are sorted by x, along the last axis.
"""

from typing import NamedTuple

import numpy as np

from exactconley.exact.column import Floats

# A spline can pass through any few points, and its evidence then hardly tells them from noise. So
# up to this many are compared with so many of their shuffles.
_FEW_ROWS, _SHUFFLES = 60, 8000


class Chords(NamedTuple):
    """How far each inner sample is above its neighbours' chord, and its way along that, 0 to 1."""

    distance: Floats
    along: Floats


def chords(x: Floats, y: Floats) -> Chords:
    """The chords. A map's slope does not change them; its bends and its noise do."""
    span, rise = x[..., 2:] - x[..., :-2], np.diff(y)
    along = np.divide(np.diff(x)[..., :-1], span, out=np.full(span.shape, 0.5), where=span > 0)
    return Chords((1 - along) * rise[..., :-1] - along * rise[..., 1:], along)


def zigzags(bends: Floats) -> Floats:
    """Where three successive bends are up and down in turn, the size of the least; elsewhere 0.

    Noise has many zigzags, and a map that is only steep or curved, or has corners, has none.
    """
    threes = np.array([bends[..., :-2], -bends[..., 1:-1], bends[..., 2:]])
    return np.asarray(np.maximum(threes.min(axis=0), -threes.max(axis=0)).clip(0))


def largest_zigzag(x: Floats, y: Floats) -> tuple[float, float]:
    """The least error in x and y that explains every zigzag, and the height of the highest."""
    distance, slope = chords(x, y).distance, np.nan_to_num((y[2:] - y[:-2]) / (x[2:] - x[:-2]))
    errors = distance / (2 + 2 * np.abs(slope))
    return float(zigzags(errors).max(initial=0)), float(zigzags(distance).max(initial=0))


def scatter(x: Floats, y: Floats) -> float:
    """Gasser's estimate of the noise's variance, which bends in the map can only raise."""
    return float(np.mean(_pseudo_residuals(x, y) ** 2))


def chance_of_noise(x: Floats, y: Floats) -> float:
    """How often shuffled y's are as smooth. It is 0 for many samples, which the evidence judges."""
    if len(x) > _FEW_ROWS:
        return 0.0
    rows = np.random.default_rng(0).permuted(np.tile(y, (_SHUFFLES + 1, 1)), axis=1)
    rows[0] = y
    # Roots, so that one sharp peak does not outweigh a smooth rest.
    roughness = np.sqrt(np.abs(_pseudo_residuals(x, rows))).sum(axis=1)
    return float(np.mean(roughness[1:] <= roughness[0]))


def _pseudo_residuals(x: Floats, y: Floats) -> Floats:
    """The distances from the chords, scaled to have the variance of the noise."""
    distance, along = chords(x, y)
    return np.asarray(distance / np.sqrt(1 + along**2 + (1 - along) ** 2))
