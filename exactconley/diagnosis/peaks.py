"""The successive maxima of a finely sampled signal, as Lorenz took them from his flow."""

from dataclasses import replace
from typing import Any

import numpy as np

from exactconley.diagnosis.laps import turns
from exactconley.errors import InputError
from exactconley.exact.column import Column, Floats, Indices
from exactconley.exact.series import Series

# The signal is smoothed by local polynomials, over one of these numbers of values on each side.
_DEGREE, _REACHES = 6, (4, 6, 9, 13, 20, 30, 45, 70, 100, 150)
# A peak must rise and fall by this many deviations of the noise that is left, and by this share of
# the range. Less takes a ripple on a slope for a peak, and more loses the smallest true ones.
_DEVIATIONS, _SHARE = 8, 0.03
# Heights are rounded to about this share of the range, since interpolation knows no more.
_RESOLUTION = 1e-4


def peaks(values: Any) -> Series:
    """The heights of a signal's successive peaks, interpolated between its samples.

    No peak follows another across a gap. The result is a series, which `certify` takes.

    >>> time = np.arange(50)
    >>> peaks(time * np.sin(time / 2)).values.floats.round(1).tolist()
    [15.8, 28.3, 40.9]
    """
    return peaks_of(Series.of(values))[0]


def peaks_of(series: Series, *, required: bool = True) -> tuple[Series, Indices]:
    """`peaks`, and the row of each. Unless they are ``required``, there may be none."""
    rows, heights, follows = [], [], []
    for run in series.runs():
        if len(run) > 2 * _REACHES[0] + 2:
            places, tops = _in_run(series.values.floats[run])
            rows += run[places].tolist()
            heights += tops.tolist()
            follows += [k < len(places) - 1 for k in range(len(places))]
    if required and not any(follows):
        raise InputError(
            f"{series.name or 'the series'} has no two successive peaks that stand out from its "
            "noise; peaks need a finely sampled oscillation, so certify the values themselves"
        )
    at, name = np.array(rows, np.intp), f"peak of {series.name}" if series.name else "peak"
    following = np.where(follows, np.arange(1, len(at) + 1), -1)
    values = Column(np.array(heights), name=name)
    return replace(series.take(at), values=values, following=following), at


def _in_run(signal: Floats) -> tuple[Indices, Floats]:
    """The places of the peaks, and the top of the local polynomial at each."""
    reach, smooth, noise = _smoothed(signal)
    starts = _prominent(smooth, max(_DEVIATIONS * noise, _SHARE * np.ptp(signal)))
    if not len(starts):
        return starts, smooth[starts]
    windows = signal[starts[:, None] + np.arange(2 * reach + 1)]
    tops = (windows @ _kernels(reach, np.linspace(-1, 1, 129)).T).max(axis=1)
    return starts + reach, tops.round(-int(np.log10(_RESOLUTION * np.ptp(signal)) // 1))


def _kernels(reach: int, offsets: Floats) -> Floats:
    """Savitzky and Golay's weights, which give the local polynomial at each offset."""
    fit = np.linalg.pinv(np.vander(np.linspace(-1, 1, 2 * reach + 1), _DEGREE + 1))
    return np.asarray(np.vander(offsets / reach, _DEGREE + 1) @ fit)


def _smoothed(signal: Floats) -> tuple[int, Floats, float]:
    """A reach, the smoothed signal less its two ends, and the deviation of the noise left in it.

    The reach grows while each value is foretold better by the others (cross-validation).
    """
    best, least = (0, signal, 0.0), np.inf
    for reach in (each for each in _REACHES if 2 * each + 2 < len(signal)):
        kernel = _kernels(reach, np.zeros(1))[0]
        smooth, own = np.convolve(signal, kernel, "valid"), kernel[reach]
        error = float(np.std(signal[reach:-reach] - smooth) / (1 - own))
        if error >= least:
            break
        best, least = (reach, smooth, error * (own * (1 - own)) ** 0.5), error
    return best


def _prominent(signal: Floats, depth: float) -> Indices:
    """The maxima on both sides of which the signal falls by more than ``depth``."""
    slopes = np.sign(np.diff(signal))
    extrema = np.r_[0, np.flatnonzero(slopes[1:] != slopes[:-1]) + 1, len(signal) - 1]
    ends = extrema[turns(signal[extrema].tolist(), (signal[extrema] + depth).tolist())]
    return np.asarray(ends[1:-1][signal[ends[1:-1]] > signal[ends[:-2]]])
