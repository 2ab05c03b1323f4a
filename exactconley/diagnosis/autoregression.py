"""The best rule that makes each value from those before it: a sum of one spline for each lag."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from exactconley.diagnosis.regression import Fit, bends, slopes_of_bends
from exactconley.diagnosis.timeline import Timeline
from exactconley.exact.column import Floats, Indices

_MOST_LAGS = 5
# Oscillations are looked for among the first so many values, so that time is bounded.
HEAD = 50_000
# A long series is judged on this many stretches of this many values, so that time is bounded.
_STRETCHES, _STRETCH = 12, 128
# The evidence that a lag must add. Less takes chance for memory, and more overlooks weak memory.
_COST_OF_A_LAG = 2.0
# With enough values anything helps, so it must also add this for each: about 2% of the variance.
_LEAST_GAIN = 0.01
# Errors below this share of a usual step are the spline's own, and are not worth explaining.
_NEGLIGIBLE = 0.05
# No scale magnifies differences below this share of the range, which may be mere rounding.
_FINEST = 0.01
# An exponent must be this much, after so many standard errors. Less calls a sinusoid chaotic.
_LEAST_EXPONENT, _ERRORS = 0.05, 1.65
# Likely rules are drawn so many times, and are iterated on a grid of so many cells.
_DRAWS, _GRID = 100, 1024


@dataclass(frozen=True, eq=False)
class Autoregression:
    """``fits[k]`` explains ``z[at]`` by k lags, where z is the series on a scale from 0 to 1."""

    line: Timeline
    z: Floats
    at: Indices
    fits: list[Fit]

    @classmethod
    def of(cls, line: Timeline) -> Self:
        """Choose the scale with the most evidence, and fit each number of lags on it."""
        pairs = len(line.after())
        most = int(np.clip(pairs**0.5 / 2, 1, _MOST_LAGS))
        while 2 * len(at := line.after(most)) < pairs:  # The runs are short.
            most -= 1
        if len(at) > _STRETCHES * _STRETCH:
            starts = np.linspace(0, len(at) - _STRETCH, _STRETCHES).astype(np.intp)
            at = at[np.add.outer(starts, np.arange(_STRETCH)).ravel()]

        def evidence(scale: tuple[Floats, Floats]) -> float:
            z, slope = scale
            best = max(fit.evidence for fit in _fits(z, at, min(most, 2)))
            return best + float(np.log(slope[at]).mean()) * (len(at) - 1)

        z, _ = max(_scales(line.values), key=evidence)
        return cls(line, z, at, list(_fits(z, at, most)))

    @property
    def least_gain(self) -> float:
        """The evidence below which an improvement is too small to matter."""
        return _LEAST_GAIN * len(self.at)

    @property
    def cost_of_a_lag(self) -> float:
        """The evidence that each lag must add."""
        return _COST_OF_A_LAG + self.least_gain

    @cached_property
    def lags(self) -> int:
        """How many past values help."""
        return self._best(self.cost_of_a_lag)

    @property
    def forgets(self) -> bool:
        """Whether the last value is all that helps, even if lags come at half their cost."""
        return self.lags == self._best(self.cost_of_a_lag / 2) == 1

    def _best(self, cost: float) -> int:
        return int(np.argmax([fit.evidence - k * cost for k, fit in enumerate(self.fits)]))

    @property
    def fit(self) -> Fit:
        """The fit with that many lags."""
        return self.fits[self.lags]

    @cached_property
    def covariances(self) -> Floats:
        """The autocovariance at each lag up to a third of the series, times its length."""
        signal = np.bincount(self.line.ticks, self.z - self.z.mean())[:HEAD]
        power = np.abs(np.fft.rfft(signal, 2 * len(signal))) ** 2
        return np.asarray(np.fft.irfft(power)[: len(signal) // 3 + 1])

    @cached_property
    def exponent(self) -> tuple[float, float]:
        """The Lyapunov exponent along the series, for each step, and its standard error."""
        lines, *curves = self.fit.coefficients(_DRAWS)
        slopes = np.stack(
            [
                lines[:, j] + slopes_of_bends(self.z[self.at - 1 - j]) @ curve.T
                for j, curve in enumerate(curves)
            ],
            axis=1,
        )
        tangent, growth = np.ones_like(slopes[0]), np.zeros(1 + _DRAWS)
        for slope in slopes:
            tangent = np.vstack([(slope * tangent).sum(axis=0), tangent[:-1]])
            size = np.abs(tangent).max(axis=0).clip(1e-100)
            tangent, growth = tangent / size, growth + np.log(size) / len(slopes)
        return float(np.median(growth)), float(growth.std())

    @property
    def may_stretch(self) -> bool:
        """Whether that exponent is positive, if perhaps only by chance."""
        return self.lags > 0 and self.exponent[0] > _LEAST_EXPONENT

    @property
    def stretches(self) -> bool:
        """Whether that exponent is clearly positive."""
        return self.lags > 0 and self.exponent[0] - _ERRORS * self.exponent[1] > _LEAST_EXPONENT

    @cached_property
    def destinations(self) -> Floats:
        """Where the likely rules of one lag take the values in the end, in the series' units."""
        lines, curves = self.fits[1].coefficients(_DRAWS)
        last, grid = self.z[self.at - 1], np.linspace(0, 1, _GRID + 1)
        graphs = lines * (grid - last.mean()) + curves @ (bends(grid) - bends(last).mean(axis=0)).T
        images = ((graphs + self.z[self.at].mean()).clip(0, 1) * _GRID).round().astype(np.intp)
        for _ in range(_GRID.bit_length()):  # Each pass doubles the number of steps.
            images = np.take_along_axis(images, images, axis=1)
        ends = grid[images[:, (last * _GRID).round().astype(np.intp)]].ravel()
        order = self.at[np.argsort(self.z[self.at])]
        return np.asarray(np.interp(ends, self.z[order], self.line.values[order]))


def _scales(values: Floats) -> Iterator[tuple[Floats, Floats]]:
    """The values from 0 to 1 on each scale that may even out their noise, and its slope there."""
    values = values / np.abs(values).max()
    distances = values - np.median(values)
    usual = max(np.median(np.abs(distances)), _FINEST * np.ptp(values))
    scales = [(values, np.ones_like(values))]
    # This one draws in long tails on both sides.
    scales.append((np.arcsinh(distances / usual), 1 / np.hypot(distances, usual)))
    if values.min() >= 0:
        positive = values + (values.min() == 0) * values[values > 0].min() / 2
        scales.append((np.log(positive), 1 / positive.clip(1e-300)))
    for z, slope in scales:
        if width := np.ptp(z):
            yield (z - z.min()) / width, slope / width


def _fits(z: Floats, at: Indices, most: int) -> Iterator[Fit]:
    """The fits with 0 to ``most`` lags. The first block has all the lines, and then come bends."""
    past = np.column_stack([z[at - lag] for lag in range(1, most + 1)])
    step = min(z[at].var(), np.mean((z[at] - past[:, 0]) ** 2))
    fit = Fit(z[at], _NEGLIGIBLE**2 * step + 1e-12)
    yield fit
    for k in range(most):
        blocks, scales = [past[:, : k + 1], *fit.blocks[1:]], fit.scales or [1.0]
        fit = Fit(fit.y, fit.floor, blocks, scales).plus(bends(past[:, k])).retuned()
        yield fit
