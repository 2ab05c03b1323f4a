"""What a proof assumes: the certificate's model in words, and what is unusual about it.

A certificate is proved for the model that it states, however that was chosen. So the reader is
told where the model and the samples disagree. These screens are heuristics, and prove nothing.
"""

from collections.abc import Iterator, Sequence
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal
from itertools import pairwise
from typing import NamedTuple

from flint import arb, fmpq

from exactconley.checker.columns import Column, rational
from exactconley.checker.line.space import Bounds

# The screens look at about this many samples, so that they cost little beside the proof.
_MOST_SAMPLES = 400
# Among fewer samples, a correlation is mostly chance.
_FEWEST_SAMPLES = 20
# Neighbours' y that correlate less than this show no curve. Higher would flag sparse true maps.
_CURVE_CORRELATION = fmpq(1, 2)
# An assumed noise below this share of the y's deviation takes the samples nearly at their word.
_SMALL_NOISE = fmpq(1, 2)
# Residuals are a pattern past this many standard errors of correlation, which chance seldom is.
_PATTERN_ERRORS = 4
# A fit that misses by less than this share of the y's deviation is close, pattern or not.
_CLOSE_FIT = fmpq(1, 50)
# Past this share of the samples, a fit outside the space is no mere overshoot near its end.
_OUTSIDE = fmpq(1, 10)
# Weights are lopsided if the effective sample size is below this share. Counts can get near it.
_LOPSIDED = fmpq(1, 5)
# A fit's range has a margin of about an eighth of the samples' width, so this is twice that.
_FAR_BEYOND = fmpq(1, 4)
# With a sigma2 this many times below the samples' own, a bridge's band is half as wide as theirs.
_ROUGHER = 4


class Assumptions(NamedTuple):
    """The model's kind, a sentence that states it, and a sentence for each unusual thing."""

    kind: str
    assumes: str
    unusual: tuple[str, ...] = ()

    def within(self, space: Sequence[Bounds]) -> "Assumptions":
        """With a declared space, which keeps orbits in by decree."""
        if not any(side.ends for side in space):
            return self
        sides = " x ".join(
            f"[{'-inf' if lo is None else short(lo)}, {'inf' if hi is None else short(hi)}]"
            for lo, hi in space
        )
        declared = f"That no orbit leaves {sides} is declared, not shown: the map is cut off there"
        return self._replace(assumes=f"{self.assumes}. {declared}")


class Residual(NamedTuple):
    """A sample, its weight, and its y less the posterior's centre there."""

    x: Sequence[fmpq]
    y: fmpq
    weight: fmpq
    residual: arb


def screened(count: int) -> range:
    """The positions of the samples that the screens look at."""
    return range(0, count, 1 + count // _MOST_SAMPLES)


def decimal_text(value: Decimal) -> str:
    """With an exponent only if it is very large or very small."""
    return format(value, "f" if abs(value.adjusted()) < 7 else "e")


def short(value: fmpq | arb, digits: int = 4) -> str:
    """About this number."""
    context = Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX)
    return decimal_text(context.normalize(Decimal(arb(value).mid().str(digits, radius=False))))


def spanned(values: Sequence[fmpq]) -> str:
    """About the least and the greatest."""
    low, high = short(min(values)), short(max(values))
    return low if low == high else f"{low} to {high}"


def of_reach(x: tuple[fmpq, fmpq], claimed: Sequence[fmpq], name: str) -> Iterator[str]:
    """Claims far from every sample rest on the prior alone. ``x`` is the samples' extent."""
    margin = (x[1] - x[0]) * _FAR_BEYOND
    if not all(x[0] - margin <= end <= x[1] + margin for end in claimed):
        yield (
            f"the claims run over {name} from {spanned(claimed)}, but the samples only from "
            f"{spanned(x)}; beyond them the claims rest on the prior"
        )


def of_weights(counted: Sequence[tuple[int, fmpq]], name: str) -> Iterator[str]:
    """Weights that let a few samples decide. Each weight comes after its number of samples."""
    count = sum(n for n, _ in counted)
    total = sum((n * arb(w) for n, w in counted), arb(0))
    effective = total**2 / sum((n * arb(w) ** 2 for n, w in counted), arb(0))  # Kish's.
    if effective < _LOPSIDED * count:
        yield (
            f"the weights of {name} are so uneven that its {count:,} samples count as about "
            f"{short(effective, 2)}; the rest have little say"
        )


def of_fit(samples: list[Residual], space: Bounds, name: str) -> Iterator[str]:
    """A prior so loose that the fit follows noise, or so stiff that it misses the curve; and
    a space that the fit does not keep.
    """
    samples = _by_neighbours(samples, 0)
    y = [arb(each.y - samples[0].y) for each in samples]
    missed = _root_mean_square([each.residual for each in samples])
    yield from _of_noise(y, missed, name)
    pattern = _correlation([each.residual * arb(each.weight).sqrt() for each in samples])
    if pattern > _PATTERN_ERRORS / arb(len(y)).sqrt() and missed > _CLOSE_FIT * _deviation(y):
        yield (
            f"the fit misses neighbouring samples of {name} on the same side (correlation "
            f"{short(pattern, 2)}), so the model is too stiff or too coarse for them"
        )
    low, high = space
    outside = sum(
        (low is not None and fit + missed < low) or (high is not None and fit - missed > high)
        for fit in (each.y - each.residual for each in samples)
    )
    if outside > _OUTSIDE * len(y):
        share = f"{100 * outside // len(y)}% of the samples"
        yield f"the fit of {name} lies outside the declared space at {share}"


def of_exact_samples(y: Column, error: fmpq) -> Iterator[str]:
    """Noise that is taken for the map. The y are in the order of their x."""
    heights = [arb(rational(y[k]) - rational(y[0])) for k in screened(len(y))]
    yield from _of_noise(heights, arb(error), "y")


def of_sigma2(x: Column, y: Column, sigma2: fmpq) -> Iterator[str]:
    """A variance that the samples' own increments contradict."""

    def step(column: Column, k: int) -> arb:
        return arb(rational(column[k + 1]) - rational(column[k]))

    shown = _mean([step(y, k) ** 2 / step(x, k) for k in screened(len(x) - 1)])
    if shown > _ROUGHER * sigma2:
        yield (
            f"the samples' own increments suggest a sigma2 of about {short(shown)}, which is "
            f"{short(shown / sigma2)} times the stated one; a smaller one raises the probability"
        )


def _of_noise(y: list[arb], assumed: arb, name: str) -> Iterator[str]:
    if len(y) >= _FEWEST_SAMPLES and assumed < _SMALL_NOISE * _deviation(y):
        correlation = _correlation(y)
        if correlation < _CURVE_CORRELATION:
            yield (
                f"neighbouring samples of {name} hardly agree (correlation "
                f"{short(correlation, 2)}), as with noise, yet the map is taken to follow them"
            )


def _by_neighbours(samples: list[Residual], axis: int) -> list[Residual]:
    """In the order of a k-d tree's leaves, in which most samples are near the next."""
    if len(samples) < 2:
        return samples
    samples = sorted(samples, key=lambda each: each.x[axis])
    half, following = len(samples) // 2, (axis + 1) % len(samples[0].x)
    return _by_neighbours(samples[:half], following) + _by_neighbours(samples[half:], following)


def _mean(values: list[arb]) -> arb:
    return (sum(values, arb(0)) / len(values)).mid()


def _root_mean_square(values: list[arb]) -> arb:
    return _mean([value * value for value in values]).sqrt()


def _deviation(values: list[arb]) -> arb:
    mean = _mean(values)
    return _root_mean_square([value - mean for value in values])


def _correlation(values: list[arb]) -> arb:
    """Of each value with the next, by von Neumann's ratio. If all are equal, it is not a number."""
    steps = _root_mean_square([b - a for a, b in pairwise(values)])
    return 1 - (steps / _deviation(values)) ** 2 / 2
