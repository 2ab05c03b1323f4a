"""What the fit would be without one or two of its samples, so that no finding hangs on them."""

from itertools import combinations

import numpy as np

from exactconley.exact.column import Floats
from exactconley.models.spline.floats.posterior import FloatPosterior

# With fewer samples, two of them are a fair part of the experiment, and no exception to it.
_FEWEST = 20
# A sample cannot lead the fit far in a piece that holds more than this many.
_CROWD = 8
# So many samples are tried for their leverage, and as many for their pull.
_SUSPECTS = 6
# Only a change by this share of the range of x, and by this many deviations of the noise, counts.
# Any sample moves the fit a little, and the probability allows for that.
_LARGE, _DEVIATIONS = 0.1, 3


def deletions(places: Floats, posterior: FloatPosterior, x: Floats, y: Floats) -> list[Floats]:
    """The large changes to the centre, at some places, from leaving out one or two samples."""
    pieces = posterior.basis(x).piece
    rows = np.flatnonzero(np.bincount(pieces)[pieces] <= _CROWD)
    if len(x) < _FEWEST or not len(rows):
        return []
    basis, noise = posterior.basis(x[rows]), posterior.noise[pieces[rows]]
    # In units of the noise and of the posterior's spread, the hat matrix is design @ design.T.
    design = basis.times(posterior.root) / noise[:, None]
    residuals = (y[rows] - basis.times(posterior.centre)) / noise
    leverage = (design**2).sum(axis=1)
    pull = np.abs(residuals) * leverage**0.5 / (1 - leverage).clip(1e-9)
    suspects = np.union1d(leverage.argsort()[-_SUSPECTS:], pull.argsort()[-_SUSPECTS:])
    spread = posterior.basis(places).times(posterior.root)
    sampled = (x[0] <= places) & (places <= x[-1])
    large = max(_LARGE * (x[-1] - x[0]), _DEVIATIONS * np.median(noise))
    changes = []
    for gone in map(list, (*combinations(suspects, 1), *combinations(suspects, 2))):
        # Woodbury's identity.
        kept = np.eye(len(gone)) * (1 + 1e-9) - design[gone] @ design[gone].T
        change = -spread @ (np.linalg.solve(kept, residuals[gone]) @ design[gone])
        if (moved := np.abs(change) > large)[sampled].any():
            changes.append(change * moved)
    return changes
