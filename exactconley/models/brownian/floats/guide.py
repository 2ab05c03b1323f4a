"""The model in plain floats. It guides searches, rankings and pictures, and proves nothing."""

import math
from fractions import Fraction
from typing import Any, Self

import numpy as np

from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.runs import spread
from exactconley.dynamics.line.samples import Chunks, Samples
from exactconley.exact.column import Floats, Indices
from exactconley.exact.numbers import nearest_float
from exactconley.models.brownian.series import (
    Bridge,
    barrier_exponent,
    escape_by_images,
    stay_by_modes,
)
from exactconley.models.guide import IMPOSSIBLE, Guide

# From this W on, the two barriers are as good as independent.
_WIDE = 12.0
# Below this log, an escape is just the sum of the two barriers' chances.
_UNLIKELY = -30


class _NumPy:
    bits = 53
    exp, sin, sqrt, number = np.exp, np.sin, np.sqrt, np.positive

    def pi(self) -> float:
        return np.pi

    def within(self, bound: Any) -> float:
        return 0.0


class BrownianGuide(Guide):
    """Samples and sigma2 as floats, in units in which nothing overflows."""

    def __init__(
        self, x: Floats, y: Floats, chunks: Chunks, walls: tuple[bool, bool], sigma2: float
    ) -> None:
        super().__init__(x, y, chunks, walls)
        self.sigma2 = sigma2

    @classmethod
    def of(cls, samples: Samples, sigma2: Fraction) -> Self:
        x, y = samples.x.floats, samples.y.floats
        first, last = float(x[0]), float(x[-1])
        size = max(-first, last)
        if size < 1e20 and last - first > max(1e-20, 1e-10 * size):
            chunks = samples.chunks
        else:
            origin, span = samples.x[0], samples.x[-1] - samples.x[0]
            x, y = (
                np.array([nearest_float((column[i] - origin) / span) for i in range(len(column))])
                for column in (samples.x, samples.y)
            )
            chunks, sigma2 = Chunks.of(x, y), sigma2 / span
        if max(-chunks.low.min(), chunks.high.max()) > 1e50:
            y = y.clip(-1e50, 1e50)
            chunks = Chunks.of(x, y)
        return cls(x, y, chunks, samples.walls, min(max(nearest_float(sigma2), 1e-150), 1e150))

    def edges(self, vertices: Indices | slice) -> tuple[Floats, Floats, Floats]:
        """p, q and s of the edges that start at these vertices."""
        length = self.x[1:][vertices] - self.x[:-1][vertices]
        return self.y[:-1][vertices], self.y[1:][vertices], self.sigma2 * length + 1e-250

    def bridges(self, lattice: Lattice) -> tuple[Indices, Bridge]:
        """The left vertex of each edge of the domain, and its bridge."""
        segment, vertices = spread(*lattice.segments[:2])
        p, q, s = self.edges(vertices)
        alpha, beta = (self.barriers[ends][segment] for ends in lattice.bands)
        return vertices, Bridge(p, q, alpha, beta, s)

    def padded(self, vertices: Indices | slice, t: float) -> tuple[Floats, Floats]:
        # The ends are the roots z of (z - p)(z - q) = t s / 2.
        p, q, s = self.edges(vertices)
        low, high = np.minimum(p, q), np.maximum(p, q)
        half = (high - low) / 2
        pad = np.maximum(np.sqrt(half * half + t / 2 * s) - half, 0)
        return low - pad, high + pad

    def chunk_padding(self, t: float) -> Floats:
        return np.sqrt(t * self.sigma2 / 2 * self.chunks.longest)

    def flat_padding(self, t: float, length: float) -> float:
        return math.sqrt(t * self.sigma2 / 2 * length)

    def hazards(self, vertices: Indices, alpha: Floats, beta: Floats) -> Floats:
        p, q, s = self.edges(vertices)
        return hazard(Bridge(p, q, alpha, beta, s))

    def log_escapes(self, lattice: Lattice) -> tuple[Indices, Floats]:
        vertices, bridge = self.bridges(lattice)
        return vertices + 1, _log_escapes(bridge)

    def path(self, places: Floats, random: np.random.Generator) -> Floats:
        steps = random.normal(size=len(places) - 1) * np.sqrt(np.diff(places) * self.sigma2)
        motion = np.r_[0, np.cumsum(steps)]
        # Brownian motion less its own interpolant is an independent bridge on each edge.
        at_vertices = motion[np.searchsorted(places, self.x)]
        return np.asarray(motion + np.interp(places, self.x, self.y - at_vertices))


@np.errstate(all="ignore")
def _log_escapes(bridge: Bridge) -> Floats:
    p, q, alpha, beta, s = bridge
    logs = np.logaddexp(-barrier_exponent(p, q, beta, s), -barrier_exponent(p, q, alpha, s))
    likely = ~(logs < _UNLIKELY)
    logs[likely] = np.log(-np.expm1(-hazard(Bridge(*(field[likely] for field in bridge)))))
    return np.asarray(logs)


def _barrier_hazard(start: Floats, end: Floats, rate: Floats) -> Floats:
    """-log of the chance of missing one barrier, from the room at each end and the rate 2/s."""
    exponent = np.maximum(start, 0) * end * rate
    escape = np.exp(-np.minimum(np.maximum(exponent, 1e-15), 300))
    return np.where(exponent > 0, -np.log1p(-escape), IMPOSSIBLE)


@np.errstate(all="ignore")
def hazard(bridge: Bridge) -> Floats:
    """-log of the chance of staying in the band, for arrays of bridges. Hazards add up."""
    p, q, alpha, beta, s = bridge
    rate = 2 / s
    total = _barrier_hazard(beta - p, beta - q, rate) + _barrier_hazard(p - alpha, q - alpha, rate)
    if not total.size or (beta - alpha).min() ** 2 >= _WIDE * s.max():
        return total
    width = bridge.width()
    narrow = (width < _WIDE) & (total < IMPOSSIBLE)
    arithmetic: Any = _NumPy()
    for by_images, where in ((True, narrow & (width >= 2)), (False, narrow & (width < 2))):
        if where.any():
            part = Bridge(*(np.broadcast_to(field, total.shape)[where] for field in bridge))
            if by_images:
                exact = -np.log1p(-escape_by_images(arithmetic, part, 2))
            else:
                exact = -np.log(stay_by_modes(arithmetic, part, 2))
            # Where the stay underflows, the first mode's decay is nearly all of the hazard.
            decay = np.minimum(np.pi**2 / 2 / part.width(), IMPOSSIBLE / 1e20)
            total[where] = np.where(np.isfinite(exact), exact, total[where] + decay)
    return total
