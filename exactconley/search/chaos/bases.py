"""Where the chaos is, and bases that tile it.

Each point carries a speck of u dimensions, and has offspring as its speck is stretched. So the
population grows as volumes do, at a rate that estimates the entropy (Yomdin, Newhouse), and its
ancestors lie where most orbits go, whether that place attracts or not.
"""

from typing import NamedTuple

import numpy as np

from exactconley.exact.column import Floats
from exactconley.search.chaos.frames import Scaled, apply, complement, inverted, orthonormal

_SPECK = 1e-4
# The growth is judged at these times, on the steps since the time before. Later ones find weaker
# chaos. Shear and slow transients look like growth at this rate, so less is taken for none.
_JUDGED, _LEAST_GROWTH = (8, 16, 32, 64, 128), 0.012
# Once volumes have grown by this log between two of those times, and are not slowing, that is chaos.
_PLAIN_GAIN = 3
# Ancestors are taken from so many generations, with so many more to settle their squeezed axes.
_GENERATIONS, _FUTURE = 16, 24
# The least sine of the angle between a base's two parts. Near a fold, few chains leave a base.
_ANGLE = 0.2


class Swarm(NamedTuple):
    """Points, each with an orthonormal basis of its speck."""

    points: Floats
    axes: Floats

    def bred(
        self, g: Scaled, count: int, random: np.random.Generator
    ) -> tuple["Swarm", np.ndarray, float]:
        """The next generation, its parents, and the log of the growth."""
        axes, volume = orthonormal(g.jacobian(self.points) @ self.axes)
        points = g.step(self.points)
        shares = np.where(g.inside(points) & np.isfinite(volume), volume, 0).cumsum()
        parents = shares.searchsorted((np.arange(count) + random.random()) / count * shares[-1])
        axes = axes[parents]
        scatter = apply(axes, random.normal(0, _SPECK, (count, axes.shape[2])))
        return Swarm(points[parents] + scatter, axes), parents, np.log(shares[-1] / len(shares))


def growth(g: Scaled, seeds: Floats, u: int, random: np.random.Generator) -> tuple[float, Swarm]:
    """The rate at which volumes of dimension u grow, or 0, and a population that has settled."""
    swarm = Swarm(seeds, orthonormal(random.normal(size=(*seeds.shape, u)))[0])
    start, rate = 0, np.inf
    for stop in _JUDGED:
        gain = 0.0
        for _ in range(start, stop):
            swarm, _, more = swarm.bred(g, len(seeds), random)
            gain += more
        rate, before = gain / (stop - start), rate
        if not np.isfinite(rate) or (
            rate < _LEAST_GROWTH and rate < before + _LEAST_GROWTH and stop >= 32
        ):
            return 0, swarm
        if gain > _PLAIN_GAIN and rate > 0.8 * before:
            break
        start = stop
    return rate * (rate >= _LEAST_GROWTH), swarm


def ancestors(
    g: Scaled, swarm: Swarm, rate: float, count: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Typical points in random order, and frames of their stretched and their squeezed axes."""
    history, future = [], min(int(4 / rate) + 2, 40)
    for _ in range(_GENERATIONS + future):
        later, parents, _ = swarm.bred(g, count, random)
        history.append((swarm, parents))
        swarm = later
    line, normals, points, frames = np.arange(count), swarm.axes, [], []
    for age, (swarm, parents) in enumerate(reversed(history)):
        line = parents[line]
        normals = orthonormal(g.jacobian(swarm.points[line]).swapaxes(1, 2) @ normals)[0]
        if age >= future:
            points.append(swarm.points[line])
            frames.append(np.concatenate([swarm.axes[line], complement(normals)], 2))
    x, frame = np.concatenate(points), np.concatenate(frames)
    order = random.permutation(np.flatnonzero(orthonormal(frame)[1] > _ANGLE))
    return x[order], frame[order]


def tiles(x: Floats, frames: Floats, sizes: Floats, most: int) -> tuple[Floats, Floats]:
    """The centres and frames of bases with about these sizes, around the first points left out.

    Along its first axis, a base reaches up to its neighbours. What falls in a gap costs chains.
    """
    centres, axes = np.empty((most, x.shape[1])), np.empty((most, *frames.shape[1:]))
    count, free = 0, np.arange(len(x))
    while free.size and count < most:
        point, frame = x[free[0]], frames[free[0]] * sizes
        back = inverted(frame)
        middles, spans = (centres[:count] - point) @ back.T, back @ axes[:count]
        ends = middles + np.multiply.outer([-1, 1], spans[:, :, 0])
        beside = (np.abs(ends[..., 1:]) < 1.5).all(2)
        places = ends[..., 0][beside]
        room = np.broadcast_to(np.abs(spans[:, 0, 1:]).sum(1) + 1e-3, beside.shape)[beside]
        lo = (places + room)[(places < 0) & (places > -1.5)].max(initial=-2)
        hi = (places - room)[(places > 0) & (places < 1.5)].min(initial=2)
        lo, hi = -1 if lo == -2 else lo, 1 if hi == 2 else hi
        t = (x[free] - point) @ back.T
        covered = (lo - 0.1 < t[:, 0]) & (t[:, 0] < hi + 0.1) & (np.abs(t[:, 1:]) < 0.8).all(1)
        covered[0] = True
        free = free[~covered]
        if hi - lo > 0.3:
            centres[count], axes[count] = point + frame[:, 0] * (lo + hi) / 2, frame
            axes[count, :, 0] *= (hi - lo) / 2
            count += 1
    return centres[:count], axes[:count]
