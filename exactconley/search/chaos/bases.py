"""Where the chaos is, and bases that tile it.

Each point carries a speck of u dimensions, and has offspring as its speck is stretched. So the
population grows as volumes do, at a rate that estimates the entropy (Yomdin, Newhouse), and its
ancestors lie where most orbits go, whether that place attracts or not.
"""

from dataclasses import dataclass, replace

import numpy as np
from numpy.random import Generator

from exactconley.exact.column import Floats, Indices
from exactconley.search.chaos.frames import Bases, Scaled, apply, complement, inverted, orthonormal

# Offspring are scattered so far, and farther after a strong stretch, which few of them survive.
_SPECK = 1e-4
# Growth is judged at these times, on the later half of the steps. Shear and slow transients look
# like growth at the least rate. A plain gain in the log needs no longer look.
_TIMES, _LEAST_GROWTH, _PLAIN_GAIN = (32, 64, 128), 0.012, 3
# Axes settle while volumes grow by this log, or in so many generations at most.
_SETTLING, _GENERATIONS = 3, 30
# Few chains leave a base near a fold. So its two parts must make an angle with at least this sine,
# and its speck must not be smaller later, or have been larger before, by more than this log.
_ANGLE, _DIP = 0.2, 0.2
# The points that place the bases, and the bases, at an effort of 1.
_ANCESTORS, _BASES = 2000, 300
# Against its length. A thick base catches more strands, but its neighbours fit it less closely.
_THICKNESS = 0.2


@dataclass(frozen=True, eq=False)
class Population:
    """Points, an orthonormal basis of each one's speck, and the log of their growth in a step."""

    g: Scaled
    random: Generator
    points: Floats
    axes: Floats
    rate: float = np.inf

    @staticmethod
    def settled(g: Scaled, seeds: Floats, u: int, random: Generator) -> "Population | None":
        """The offspring of some seeds, if volumes of dimension u keep growing."""
        now = Population(g, random, seeds, orthonormal(random.normal(size=(*seeds.shape, u)))[0])
        sizes, gain = [0.0], 0.0
        for time in _TIMES:
            while len(sizes) <= time:
                now = now._bred(len(seeds))[0]
                sizes.append(sizes[-1] + now.rate)
                if not np.isfinite(now.rate):
                    return None
            # Peaks are compared, since a population that goes round in step swells and ebbs.
            earlier, later = sizes[time // 4 + 1 : time // 2 + 1], sizes[time // 2 + 1 :]
            gain, before = max(later) - max(earlier), gain
            now = replace(now, rate=gain / len(later))
            if now.rate < _LEAST_GROWTH:
                return None
            if gain > _PLAIN_GAIN:
                return now
        # In twice the time, chaos gains twice as much, and the spirals of doubled cycles no more.
        return now if gain > 1.5 * before else None

    def _bred(self, count: int) -> tuple["Population", Indices]:
        """The next generation, and each one's parent."""
        g, random = self.g, self.random
        axes, volume = orthonormal(g.jacobian(self.points) @ self.axes)
        points = g.step(self.points)
        shares = np.where(g.inside(points) & np.isfinite(volume), volume, 0).cumsum()
        parents = shares.searchsorted((np.arange(count) + random.random()) / count * shares[-1])
        speck = (_SPECK * volume[parents, None] ** (2 / axes.shape[2])).clip(_SPECK, 100 * _SPECK)
        scatter = apply(axes[parents], speck * random.normal(size=(count, axes.shape[2])))
        rate = np.log(shares[-1] / len(shares))
        return Population(g, random, points[parents] + scatter, axes[parents], rate), parents

    def _ancestors(self, count: int) -> tuple[Floats, Floats]:
        """Places for bases in random order, and frames of their stretched and squeezed axes."""
        now, history, settling = self, [], min(int(_SETTLING / self.rate) + 2, _GENERATIONS)
        for _ in range(4 * settling):
            later, parents = now._bred(count)
            history.append((now, parents))
            now = later
        line, normals, lines = np.arange(count), now.axes, []
        for then, parents in reversed(history):
            line = parents[line]
            x, axes = then.points[line], then.axes[line]
            slope = self.g.jacobian(x)
            normals = orthonormal(slope.swapaxes(1, 2) @ normals)[0]
            frames = np.concatenate([axes, complement(normals)], 2)
            lines.append((x, frames, np.log(orthonormal(slope @ axes)[1])))
        x, frames, gains = (np.array(column[::-1]) for column in zip(*lines, strict=True))
        size = gains.cumsum(0) - gains
        before, after = np.maximum.accumulate(size), np.minimum.accumulate(size[::-1])[::-1]
        dip = np.maximum(before - size, size - after)
        x, frames, dip = (each[settling:-settling] for each in (x, frames, dip))
        good = (orthonormal(frames)[1] > _ANGLE) & (dip <= max(_DIP, np.quantile(dip, 0.1)))
        order = self.random.permutation(np.count_nonzero(good := good & self.g.inside(x)))
        return x[good][order[: 5 * count]], frames[good][order[: 5 * count]]

    def bases(self, length: float, effort: float) -> Bases:
        """Bases of about this length, which tile the places where the ancestors were."""
        (_, d, u), more = self.axes.shape, effort**0.5
        x, frames = self._ancestors(int(_ANCESTORS * max(more, 1)))
        frames *= np.where(np.arange(d) < u, length, length * _THICKNESS)
        return Bases(self.g, *_tiles(x, frames, int(_BASES * more) + 1), u)


def _tiles(x: Floats, frames: Floats, most: int) -> tuple[Floats, Floats]:
    """The centres and frames of bases, each around the first point that is still left out.

    Along its first axis, a base reaches up to its neighbours. What falls in a gap costs chains.
    """
    centres, axes = np.empty((most, x.shape[1])), np.empty((most, *frames.shape[1:]))
    count, free = 0, np.arange(len(x))
    while free.size and count < most:
        point, frame = x[free[0]], frames[free[0]]
        back = inverted(frame)
        middles, spans = (centres[:count] - point) @ back.T, back @ axes[:count]
        ends = middles + np.multiply.outer([-1, 1], spans[:, :, 0])
        # The ends of those in line with this one, and the room that their slant needs.
        side, near = np.nonzero((np.abs(ends) < 1.5).all(2))
        places, room = ends[side, near, 0], np.abs(spans[near, 0, 1:]).sum(1) + 1e-3
        lo = max((places + room)[places < 0], default=-1)
        hi = min((places - room)[places > 0], default=1)
        t = (x[free] - point) @ back.T
        covered = (lo - 0.1 < t[:, 0]) & (t[:, 0] < hi + 0.1) & (np.abs(t[:, 1:]) < 0.8).all(1)
        covered[0] = True
        free = free[~covered]
        if hi - lo > 0.3:  # A sliver would cost more boxes than it gains.
            centres[count], axes[count] = point + frame[:, 0] * (lo + hi) / 2, frame
            axes[count, :, 0] *= (hi - lo) / 2
            count += 1
    return centres[:count], axes[:count]
