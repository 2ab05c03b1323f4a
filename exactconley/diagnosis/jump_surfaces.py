"""Where samples in several dimensions plainly jump.

A jump shows as a neighbourhood whose values fall into two groups that lie side by side, on two
parallel planes which are much further apart than the samples stray from them.
"""

from typing import NamedTuple

import numpy as np

from exactconley.exact.column import Floats, Mask

_MOST_SAMPLES = 3000  # For speed, more are thinned.
# A neighbourhood has this many samples for each variable, and each group has at least so many.
_NEIGHBOURS, _GROUP = 8, 3
# Each of the rest, if made stricter, misses more jumps and takes fewer steep maps for one.
_LEAST_STEP = 1 / 16  # As a share of the range.
# A jump is plain if, in _FEWEST_PLACES, a step is _PLAIN standard errors high and its groups are
# within _PLAIN_GAP spacings of each other. Then less evidence is enough to follow it.
_FEWEST_PLACES = 2
_PLAIN, _LIKELY = 10, 6
_PLAIN_GAP, _LIKELY_GAP = 2, 5


class Jump(NamedTuple):
    """Places on a jump, as rows, and how far from them it may lie unseen."""

    places: Floats
    reach: float

    def near(self, points: Floats, further: float) -> Mask:
        """Which points are within the reach, and ``further``, of a place along every axis."""
        from scipy.spatial import KDTree

        return np.asarray(KDTree(self.places).query(points, p=np.inf)[0] <= self.reach + further)


def jump(points: Floats, values: Floats) -> Jump | None:
    """Where one component jumps. All lengths are in the units of the ranges."""
    from scipy.spatial import KDTree

    count = _NEIGHBOURS * points.shape[1]
    distinct = np.unique(points, axis=0, return_index=True)[1]
    kept = np.random.default_rng(0).permutation(distinct)[:_MOST_SAMPLES]
    points, values = points[kept], values[kept]
    if len(points) < 2 * count:
        return None
    near = np.asarray(KDTree(points).query(points, count)[1])
    x, y = points[near] - points[:, None], values[near]

    ordered = np.sort(y, 1)
    widest = np.diff(ordered).argmax(1)[:, None]
    high = y > np.take_along_axis(ordered, widest, 1)
    both = np.minimum(high.sum(1), (~high).sum(1)) >= _GROUP
    near, x, y, high = near[both], x[both], y[both], high[both]

    distances = np.linalg.norm(x[:, :, None] - x[:, None], axis=3)
    across = np.where(high[:, :, None] & ~high[:, None], distances, np.inf).reshape(-1, count**2)
    # Across a wide gap, as between the clusters of a periodic orbit, the map may do anything.
    gaps, spacing = across.min(1), np.median(np.sort(distances, 2)[:, :, 1], 1)
    parted, clarity = _steps(x, y, high)
    plain = (gaps < _PLAIN_GAP * spacing) & parted & (clarity > _PLAIN)
    if len(np.unique(gaps[plain])) < _FEWEST_PLACES:
        return None
    found = (gaps < _LIKELY_GAP * spacing) & (clarity > _LIKELY)
    pairs = np.column_stack(np.divmod(across[found].argmin(1), count))
    places = np.unique(points[np.take_along_axis(near[found], pairs, 1)].mean(1), axis=0)
    return Jump(places, float(np.median(distances[found, 0].max(1))))


def _steps(x: Floats, y: Floats, high: Mask) -> tuple[Mask, Floats]:
    """Whether a plane parts the groups, and a large step between them over its standard error."""
    plane = np.concatenate([np.ones((*y.shape, 1)), x], 2)
    projection = plane @ np.linalg.pinv(plane)
    fitted = np.einsum("nij,nj->ni", projection, high)
    parted = np.where(high, fitted, np.inf).min(1) > np.where(high, -np.inf, fitted).max(1)
    # Regress what a plane leaves of the values on what it leaves of the groups.
    group, rest = high - fitted, y - np.einsum("nij,nj->ni", projection, y)
    size = (group**2).sum(1) + 1e-9
    step = (group * rest).sum(1) / size
    scatter = ((rest - step[:, None] * group) ** 2).sum(1) / (y.shape[1] - plane.shape[2] - 1)
    return parted, (step > _LEAST_STEP) * step * np.sqrt(size / (scatter + 1e-30))
