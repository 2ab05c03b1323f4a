"""What would show more of a map of the line."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from exactconley.dynamics.line.blocks import describe
from exactconley.dynamics.space import Space
from exactconley.exact.numbers import decimal_text, text
from exactconley.models.brownian.model import KnownVariance
from exactconley.models.result import LineResult
from exactconley.report.findings import at_least, first_lines
from exactconley.report.layout import Section


def nothing(result: LineResult, closest: LineResult | None) -> Iterator[Section]:
    """That nothing reaches the confidence, what came closest, and what would help."""
    confidence, subject = text(result.confidence), result.model.description().subject
    yield Section(f"Nothing about {subject} was found that reaches the confidence {confidence}.")
    rows = []
    if closest is not None:
        yield next_best(closest)
        rows.append((f"a confidence of {text(closest.confidence)} or less",))
    yield Section("What would help:", [*rows, *((line,) for line in _about_the_samples(result))])


def _about_the_samples(result: LineResult) -> Iterator[str]:
    """Which other samples would show more."""
    x, y = result.samples.x.floats, result.samples.y.floats
    if y.min() > x.max() or y.max() < x.min():
        yield "other columns: no y lies in the range of x. For a time series, use `--series`"
        return
    for values in (x, y):
        low, high = np.quantile(values, [0.1, 0.9])
        row = int(np.abs(values - low / 2 - high / 2).argmax())
        if 0 < 10 * (high - low) < abs(values[row] - low / 2 - high / 2):
            sample = f"({text(result.samples.x[row])}, {text(result.samples.y[row])})"
            yield f"a look at the sample {sample}, which lies far from the others"
            break
    if result.claims.jumps:
        places = describe(result.model.centre.sketch, result.claims.jumps)
        yield f"more samples in {places}, if the map is only steep there"
    else:
        yield "more samples, at the places that `exactconley suggest` names"
    if y.min() <= x.min() or y.max() >= x.max():
        yield "samples over a wider range of x, so that it holds the values of y"


def next_best(closest: LineResult) -> Section:
    """What holds at a lower confidence."""
    rows = [(line,) for line in first_lines(closest.findings, 3)]
    return Section(f"What came closest, at the confidence {text(closest.confidence)}:", rows)


def declare(space: Space) -> Section:
    """That a declared space would show an attractor at an end of the samples."""
    lo, hi = space.to_list()
    return Section(
        f"Blocks fail at an end of the samples. If the map keeps {space}, declare that with "
        f"`--space={lo or ''}:{hi or ''}`, or space=({lo}, {hi}) in Python, which shows an "
        "attractor there."
    )


def shortfall(result: LineResult) -> Section:
    """That the search missed its confidence, and what would help."""
    model, lattice = result.model, result.lattice
    places = ", ".join(model.centre.sketch((n - 1, n)) for n in model.guide().weakest(lattice, 3))
    rows = [(f"more samples in {places}; `exactconley suggest` names places",)]
    if result.probability.lower >= Fraction(1, 100):
        rows.append((f"a confidence of {at_least(result.probability, 3)} or less",))
    if isinstance(model, KnownVariance) and (
        enough := model.sufficient_sigma2(lattice, result.confidence)
    ):
        rows.append((f"a sigma2 of {decimal_text(enough)} or less, if the map is that smooth",))
    return Section(
        f"No lattice was found that reaches the confidence {text(result.confidence)}; the "
        "most probable one follows. What would help:",
        rows,
    )
