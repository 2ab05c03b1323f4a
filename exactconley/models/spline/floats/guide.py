"""The posterior on a fine grid, with the chain bound shared out among the grid's edges."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from functools import cached_property, reduce
from typing import NamedTuple, Self

import numpy as np

from exactconley.dynamics.line.claims import Condition
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.runs import spread
from exactconley.dynamics.line.samples import CHUNK, Samples
from exactconley.exact.column import Floats, Indices, Mask
from exactconley.exact.numbers import nearest_float
from exactconley.models.guide import IMPOSSIBLE, NO_BARRIER, SmoothGuide
from exactconley.models.spline.floats import tails
from exactconley.models.spline.floats.corners import Corners
from exactconley.models.spline.floats.influence import deletions
from exactconley.models.spline.floats.posterior import FloatPosterior

# Room is left for the Bernstein points of cells this short, as a share of the range.
_CELL = 1 / 256
# Places in one batch are more than so many vertices apart. Nearer ones show less shape.
_APART = 12
# Past the samples, the scale grows by this factor for each length of their range. More gives up
# claims near the ends, and less trusts the prior's parabola.
_EXTRAPOLATION = 5
# A vertex's risk falls as this power of its distance from a barrier, in scales and no less than
# this. A higher power puts more of a batch on the one closest call.
_FOCUS, _NEAREST = 4, 0.1
# A chunk's padding must cover its edges' after rounding. More makes the search look at more edges.
_CHUNK_SLACK = 1.01


class _Curve(NamedTuple):
    """f or f' at each vertex: its centre, widened to [low, high], and its scale."""

    centre: Floats
    low: Floats
    high: Floats
    scale: Floats
    # For each edge, the angle between its two ends, over 2 pi.
    turns: Floats

    def widened(self, changes: list[Floats]) -> "_Curve":
        """With room for any one of these changes to the centre."""
        low = reduce(np.minimum, (self.centre + change for change in changes), self.low)
        high = reduce(np.maximum, (self.centre + change for change in changes), self.high)
        return self._replace(low=low, high=high)


class SplineGuide(SmoothGuide):
    """A run's cost is half the tail at each of its ends, and on each edge half the change of the
    tail and the wedge. That is the chain bound, written so that it has no direction.
    """

    def __init__(self, centre: Samples, posterior: FloatPosterior, x: Floats, y: Floats) -> None:
        """The samples (x, y) are sorted by x."""
        super().__init__(centre.x.floats, centre.y.floats, centre.chunks, centre.walls)
        self._centre, self._posterior, self._freedom = centre, posterior, posterior.freedom
        self._x, self._y = x, y
        curvature = posterior.basis(self.x, 2).times(posterior.centre)
        self._values = self._curve(0).widened([-curvature * (_CELL * np.ptp(self.x)) ** 2 / 8])

    def cautious(self) -> Self:
        """With room for the samples' corners, a poor guess beyond them, and two wrong ones."""
        beyond = np.maximum(self._x[0] - self.x, self.x - self._x[-1]).clip(0) / np.ptp(self._x)
        values = self._values._replace(scale=self._values.scale * (1 + _EXTRAPOLATION * beyond))
        lone = deletions(self.x, self._posterior, self._x, self._y)
        return self._with(values.widened(self._corners.evident() + lone))

    def with_room_for_corners(self) -> Self:
        return self._with(self._values.widened(self._corners.possible()))

    def scaled(self, factor: float) -> Self:
        posterior = replace(self._posterior, root=self._posterior.root * factor)
        guide = type(self)(self._centre, posterior, self._x, self._y)
        guide._corners = Corners([])
        return guide

    def optimal_design(self, conditions: Iterable[Condition], free: Mask, count: int) -> list[int]:
        # A greedy I-optimal design: each sample takes the most from a weighted sum of variances.
        # A vertex weighs more the fewer scales it is from its barrier. Slopes follow the values.
        weights = np.zeros(len(self.x))
        for condition in conditions:
            if not condition.derivative:
                (start, stop), alpha, beta = self._placed(condition)
                vertices = np.arange(start, stop + 1)
                distances = np.minimum(*_distances(self._values, vertices, alpha, beta))
                risks = distances.clip(_NEAREST, 1e30) ** -_FOCUS
                weights[vertices] += risks * risks.max() / risks.sum()
        basis = self._posterior.basis(self.x)
        spread, noise = basis.times(self._posterior.root), self._posterior.noise[basis.piece] ** 2
        chosen: list[int] = []
        free, weights = free.copy(), weights / self._values.scale**2
        while len(chosen) < count and free.any():
            # A sample at k takes cov(j, k)^2 / (var(k) + noise) from the variance at j.
            seen = (spread**2).sum(axis=1) + noise
            gains = ((spread @ (spread.T * weights @ spread)) * spread).sum(axis=1) / seen
            chosen.append(k := int(np.where(free, gains, -1).argmax()))
            free[max(k - _APART, 0) : k + _APART + 1] = False
            shrink = 1 / (seen[k] + np.sqrt(seen[k] * noise[k]))
            spread = spread - shrink * np.outer(spread @ spread[k], spread[k])
        return chosen

    @cached_property
    def _slopes(self) -> _Curve:
        return self._curve(1)

    def margins(self, t: float, derivative: int = 0) -> tuple[Floats, Floats]:
        curve, z = self._slopes if derivative else self._values, tails.deviate(t, self._freedom)
        return curve.low - z * curve.scale, curve.high + z * curve.scale

    def padded(self, vertices: Indices | slice, t: float) -> tuple[Floats, Floats]:
        low, high = self.margins(t)
        return np.minimum(low[:-1], low[1:])[vertices], np.maximum(high[:-1], high[1:])[vertices]

    def chunk_padding(self, t: float) -> Floats:
        low, high = self.padded(slice(None), t)
        starts = np.arange(0, len(low), CHUNK)
        down = self.chunks.low - np.minimum.reduceat(low, starts)
        return _CHUNK_SLACK * np.maximum(down, np.maximum.reduceat(high, starts) - self.chunks.high)

    def flat_padding(self, t: float, length: float) -> float:
        return tails.deviate(t, self._freedom) * float(self._values.scale.min())

    def hazards(self, vertices: Indices, alpha: Floats, beta: Floats) -> Floats:
        return self._on_edges(self._values, vertices, alpha, beta)

    def end_hazards(self, vertices: Indices, alpha: Floats, beta: Floats) -> Floats:
        return self._at_ends(self._values, vertices, alpha, beta)

    def cost(self, conditions: Iterable[Condition]) -> float:
        total = 0.0
        for condition in conditions:
            curve = self._slopes if condition.derivative else self._values
            ends, alpha, beta = self._placed(condition)
            total += self._at_ends(curve, ends, alpha, beta).sum()
            if ends[0] < ends[1]:
                total += self._on_edges(curve, np.arange(*ends), alpha, beta).sum()
        return float(total)

    def log_escapes(self, lattice: Lattice) -> tuple[Indices, Floats]:
        segment, vertices = spread(*lattice.segments[:2])
        alpha, beta = (self.barriers[ends][segment] for ends in lattice.bands)
        down, up = (h.clip(0) for h in _distances(self._values, vertices, alpha, beta))
        logs = np.logaddexp(tails.log_tail(down, self._freedom), tails.log_tail(up, self._freedom))
        return vertices + 1, logs

    def path(self, places: Floats, random: np.random.Generator) -> Floats:
        return self._posterior.basis(places).times(self._posterior.drawn(1, random)[:, 0])

    def _placed(self, condition: Condition) -> tuple[Indices, Floats, Floats]:
        """The vertices at a condition's ends, and its two barriers."""
        _, start, stop, lower, upper = condition
        alpha = -NO_BARRIER if lower is None else nearest_float(lower)
        beta = NO_BARRIER if upper is None else nearest_float(upper)
        ends = self.x.searchsorted([nearest_float(start), nearest_float(stop)])
        return ends, np.array(alpha), np.array(beta)

    def _curve(self, derivative: int) -> _Curve:
        basis = self._posterior.basis(self.x, derivative)
        centre, spread = basis.times(self._posterior.centre), basis.times(self._posterior.root)
        scale = np.linalg.norm(spread, axis=1)
        chords = np.linalg.norm(np.diff(spread / scale[:, None], axis=0), axis=1)
        return _Curve(centre, centre, centre, scale, np.arcsin(np.minimum(chords / 2, 1)) / np.pi)

    @cached_property
    def _corners(self) -> Corners:
        return Corners.of(self.x, self._posterior, self._x, self._y)

    def _with(self, values: _Curve) -> Self:
        other = copy(self)
        other._values = values
        return other

    def _on_edges(self, curve: _Curve, vertices: Indices, alpha: Floats, beta: Floats) -> Floats:
        lefts, rights = (_distances(curve, vertices + k, alpha, beta) for k in (0, 1))
        down, up = (
            np.abs(self._tail(left) - self._tail(right)) / 2
            + curve.turns[vertices]
            * np.exp(tails.log_decay(np.maximum(left, right), self._freedom))
            + IMPOSSIBLE * (np.minimum(left, right) <= 0)
            for left, right in zip(lefts, rights, strict=True)
        )
        return np.asarray(down + up)

    def _at_ends(self, curve: _Curve, vertices: Indices, alpha: Floats, beta: Floats) -> Floats:
        down, up = _distances(curve, vertices, alpha, beta)
        return (self._tail(down) + self._tail(up)) / 2

    def _tail(self, h: Floats) -> Floats:
        return np.exp(tails.log_tail(np.maximum(h, 0), self._freedom))


def _distances(
    curve: _Curve, vertices: Indices, alpha: Floats, beta: Floats
) -> tuple[Floats, Floats]:
    """How many scales lie between the curve and each barrier."""
    scale = curve.scale[vertices]
    return (curve.low[vertices] - alpha) / scale, (beta - curve.high[vertices]) / scale
