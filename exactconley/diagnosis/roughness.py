"""Whether exact samples, sorted by x, look like Brownian motion."""

import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction

import numpy as np

from exactconley.diagnosis.noise import chords, zigzags
from exactconley.exact.column import Floats
from exactconley.exact.numbers import nearest_float, text

# How often a test may object to a Brownian path. A lower rate lets more noise pass.
_FALSE_ALARM, _ITS_DEVIATE = 1e-4, 3.7
_FEWEST_EDGES = 11  # Fewer cannot be told from an example made by hand.
_MOST_WINDOWS = 512  # For speed, the tests of all of the samples look at no more places.
# On a Brownian path, a squared zigzag is _MEAN times sigma2 on average, and their sum is seldom
# more than _SPARE above its mean. None counts for over _CAP, so a few sharp features never decide.
_MEAN, _SPARE, _CAP = 0.14, 11, 16
# Samples are refused past this multiple of that sum. Below it, a warning is enough.
_REFUSED = 3
# Halfway from a Brownian path's correlation of successive increments to that of noise.
_ANTICORRELATED = -0.25
# A variance this many times too large deserves a warning. A smooth map's slope alone can give the
# first, so that needs the bends to agree.
_ROUGH, _VERY_ROUGH = 2, 10
# A part of the samples may be this many times as rough as the whole, however sure that is.
_UNEVEN = 1.5


@np.errstate(all="ignore")
def zigzag(x: Floats, y: Floats, sigma2: Fraction | None) -> str | None:
    """Words, if the samples zigzag more than a Brownian path with this sigma2 does.

    With None, the question is whether they do so for every sigma2. The words name a sigma2 that
    passes, where a number was given.
    """
    if len(x) <= _FEWEST_EDGES:
        return None
    x, y = _windows(x, y, 5)
    if sigma2 is None:
        return _anticorrelation(np.diff(x)[:, :2], np.diff(y)[:, :2])
    squares = zigzags(_bends(x, y)) ** 2

    def exceeds(variance: Fraction, times: int) -> bool:
        total = np.minimum(squares / nearest_float(variance), _CAP).sum()
        return bool(total > times * (_SPARE + _MEAN * len(squares)))

    if not exceeds(sigma2, _REFUSED):
        return None
    start = math.floor(math.log10(max(nearest_float(sigma2), 1e-320)))
    ladder = (k * Fraction(10) ** power for power in itertools.count(start) for k in (1, 2, 5))
    enough = next(each for each in ladder if each > sigma2 and not exceeds(each, 1))
    return (
        f"the samples zigzag far more than sigma2 = {text(sigma2)} allows, as noisy measurements "
        f"do; exact samples of a map this rough need a sigma2 of about {text(enough)}"
    )


def _windows(x: Floats, y: Floats, size: int) -> tuple[Floats, Floats]:
    """Rows of so many successive samples, spread evenly, whose x's differ by more than rounding."""
    rows = np.arange(0, len(x) - size + 1, 1 + len(x) // _MOST_WINDOWS)[:, None] + np.arange(size)
    x, y = x[rows], y[rows]
    kept = np.all((np.diff(x) > 1e-12 * np.abs(x[:, 1:])) & np.isfinite(np.diff(y)), axis=1)
    return x[kept], y[kept]


def _bends(x: Floats, y: Floats) -> Floats:
    """The distances from the chords, scaled to have the variance sigma2 on a Brownian path."""
    distance, along = chords(x, y)
    return np.asarray(distance / np.sqrt(along * np.diff(x)[..., 1:]))


def _anticorrelation(length: Floats, rise: Floats) -> str | None:
    """Words, if pairs of successive increments undo each other.

    Their correlation is 0 on a Brownian path, give or take 1/sqrt(pairs), and -1/2 under noise.
    """
    residual = rise - length * (rise.sum() / length.sum())
    if np.all(np.abs(residual) <= 1e-6 * np.abs(rise)):  # A straight line, and its rounding.
        return None
    steps = residual / np.sqrt(length)
    steps /= np.abs(steps).max()
    correlation = 2 * np.sum(steps[:, 0] * steps[:, 1]) / np.sum(steps**2)
    if not correlation < min(_ANTICORRELATED, -_ITS_DEVIATE / np.sqrt(len(steps))):
        return None
    return (
        "the samples zigzag as noisy measurements do: successive increments have an estimated "
        f"correlation of {correlation:.2f}, and a Brownian path's have none, whatever its sigma2"
    )


@np.errstate(all="ignore")
def excess_roughness(x: Floats, y: Floats, sigma2: float) -> float | None:
    """The estimate S/N over sigma2, if it is large and chance cannot explain that."""
    length, rise = map(np.diff, _windows(x, y, 2))
    squares = rise**2 / length
    ratio = min(float(squares.sum() / len(squares) / sigma2), 1e300)
    if not ratio > _ROUGH:
        return None
    # Chernoff's bound on the upper tail of chi-squared.
    surprise = len(squares) / 2 * (ratio - 1 - np.log(ratio))
    bends = _bends(*_windows(x, y, 3))
    is_rough = ratio > _VERY_ROUGH or np.sum(bends**2) > _ROUGH * sigma2 * len(bends)
    return ratio if is_rough and surprise > -np.log(_FALSE_ALARM) else None


@np.errstate(all="ignore")
def misfit(x: Floats, y: Floats, describe: Callable[[tuple[int, int]], str]) -> str | None:
    """Words for a part of the samples that is far rougher than their pooled variance.

    Under the model, k orthonormal combinations of the N standardised increments take a
    Beta(k/2, (N-k)/2) share of S. Parts that are too smooth are harmless, and pass.
    """
    length = np.diff(x)
    squares = np.diff(y) ** 2 / length
    tests = [*_long_edges(length, squares), *_stretches(_bends(x, y)[::2], describe)]
    for words, count, part, trials in tests:
        fair, share = count / len(length), min(part / squares.sum(), 1 - 1e-16)
        # Chernoff's bound on the Beta distribution's upper tail.
        divergence = fair * np.log(fair / share) + (1 - fair) * np.log((1 - fair) / (1 - share))
        needed = np.log(len(tests) * trials / _FALSE_ALARM)
        if share > _UNEVEN * fair and len(length) / 2 * divergence > needed:
            return f"{words} suggest about {share / fair:.2g} times the variance of the whole"
    return None


def _long_edges(length: Floats, squares: Floats) -> Iterator[tuple[str, int, float, int]]:
    order = np.argsort(-length, kind="stable")
    total = np.cumsum(squares[order])
    # Cut only between lengths that really differ: one cut in each factor of 2 that occurs.
    octave = np.floor(np.log2(length[order] / length[order[0]] * 0.999))
    for k in (np.flatnonzero(np.diff(octave)) + 1).tolist():
        yield f"the longest {k} of {len(length)} edges", k, total[k - 1], 1


def _stretches(
    bends: Floats, describe: Callable[[tuple[int, int]], str]
) -> Iterator[tuple[str, int, float, int]]:
    """The roughest stretch of each length, from every second bend, since those are independent."""
    total = np.r_[0, np.cumsum(bends**2)]
    for k in (1 << level for level in range(len(bends).bit_length())):
        sums = total[k:] - total[:-k]
        i = int(sums.argmax())
        yield f"the samples in {describe((2 * i, 2 * (i + k)))}", k, sums[i], len(sums)
