"""That the stated enclosures hold the probabilities."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

from flint import arb, ctx, fmpq

from exactconley.checker.bridges import Product, bridge
from exactconley.checker.reading import (
    MalformedError,
    bound,
    fields,
    flag,
    integer,
    items,
    malformed,
    number,
    numbers,
    require,
)
from exactconley.checker.tiling import Line, Stretch
from exactconley.errors import VerificationError, shown
from exactconley.precision import working_precision
from exactconley.progress import track


class Stated(NamedTuple):
    """A stated enclosure of a probability."""

    name: str
    lower: Decimal
    upper: Decimal

    @classmethod
    def of(cls, value: object, name: str) -> "Stated":
        ends = fields(value, name, ("lower", "upper"))
        return cls(name, *(bound(ends[end], f"{name}.{end}") for end in ("lower", "upper")))


def prove_probability(line: Line, stretches: list[Stretch], document: dict[str, Any]) -> None:
    """Prove ``probability``, ``failure``, ``reached`` and ``edges``."""
    probability, failure = (Stated.of(document[key], key) for key in ("probability", "failure"))
    product = Product(line, stretches)
    if document["sigma2"] == "estimate":
        steps = numbers(document.get("sigma2_steps"), "sigma2_steps")
        if not all(low < high for low, high in pairwise([fmpq(0), *steps])):
            raise malformed(document["sigma2_steps"], "sigma2_steps", "positive and increasing")
        require("edges" not in document, "edges", "an edge's probability needs a known sigma2")
        require(min(line.y) < max(line.y), "sigma2", "all y are equal, so it has no posterior")
        _prove_inside((probability, failure), partial(_step_sums, line, product, steps))
    else:
        if (sigma2 := number(document["sigma2"], "sigma2")) <= 0:
            raise malformed(document["sigma2"], "sigma2", "positive")
        require("sigma2_steps" not in document, "sigma2_steps", 'belongs to sigma2 "estimate"')
        _prove_inside((probability, failure), partial(product.chances, sigma2))
        if "edges" in document:
            _prove_edges(line, stretches, sigma2, document["edges"])
    if "confidence" in document:
        level = number(document["confidence"], "confidence")
        if not 0 < level < 1:
            raise malformed(document["confidence"], "confidence", "between 0 and 1")
        wanted = Fraction(int(level.p), int(level.q))
        # Cut to [0, 1], since the comparison multiplies by a denominator and could overflow.
        least, most = max(probability.lower, Decimal(0)), min(failure.upper, Decimal(1))
        reached = least >= wanted or most <= 1 - wanted
        stated = flag(document.get("reached", reached), "reached")
        require(stated == reached, "reached", f"the enclosures make it {str(reached).lower()}")
    elif "reached" in document:
        raise MalformedError("confidence: the field is missing, and reached needs it")


def _prove_inside(stated: Sequence[Stated], evaluate: Callable[[int], Sequence[arb]]) -> None:
    """Prove each enclosure. ``evaluate`` gives each one's value, or its lower and upper bounds."""
    digits = max(len(end.as_tuple().digits) for each in stated for end in each[1:])
    for effort in sorted({min(digits, 20), digits, 2 * digits + 40}):
        # 45 bits more cover the slack of the stated ends and the number of edges, and 64 more the
        # size of an exponent in Decimal's range.
        with working_precision((bits := effort * 10 // 3 + 45) + 64):
            values, undecided = evaluate(bits), []
            each = len(values) // len(stated)
            for k, (name, lower, upper) in enumerate(stated):
                low, high = values[k * each], values[(k + 1) * each - 1]
                least, most = arb(str(lower)), arb(str(upper))
                if lower > 1 or low < least:
                    raise VerificationError(f"{name}.lower: is too high; {_about(low)}")
                if upper < 0 or high > most:
                    raise VerificationError(f"{name}.upper: is too low; {_about(high)}")
                undecided += [] if lower <= 0 or low >= least else [f"{name}.lower"]
                undecided += [] if upper >= 1 or high <= most else [f"{name}.upper"]
        if not undecided:
            return
    raise VerificationError(f"{undecided[0]}: is false, or too close to the truth to be proved")


def _about(value: arb) -> str:
    return f"the samples give about {value.str(20, radius=False)}"


def _prove_edges(line: Line, stretches: list[Stretch], sigma2: fmpq, value: object) -> None:
    x, y = line.x, line.y
    bands = {n + 1: [s.alpha, s.beta] for s in stretches for n in range(s.start, s.stop)}
    listed = items(value, "edges")
    require(len(listed) == len(bands), "edges", f"the domain has {len(bands)} edges")
    for k, n in enumerate(track(sorted(bands), "edges")):
        edge = fields(listed[k], name := f"edges[{k}]", ("edge", "band", "stay", "escape"))
        stated = [Stated.of(edge[key], f"{name}.{key}") for key in ("stay", "escape")]
        require(integer(edge["edge"], f"{name}.edge") == n, f"{name}.edge", f"must be {n}")
        alpha, beta = band = numbers(edge["band"], f"{name}.band", 2)
        require(band == bands[n], f"{name}.band", f"{shown(edge['band'])} is not the edge's")
        s = sigma2 * (x[n] - x[n - 1])
        _prove_inside(stated, partial(bridge, y[n - 1] - alpha, y[n] - alpha, beta - alpha, s))


def _step_sums(line: Line, product: Product, steps: list[fmpq], bits: int) -> list[arb]:
    """Bounds on the mean probability, and on the mean failure, which are monotone in sigma2."""
    x, y = line.x, line.y
    total = sum((arb((y[n] - y[n - 1]) ** 2 / (x[n] - x[n - 1])) for n in range(1, len(x))), arb(0))
    nodes = [(arb(0), arb(1), arb(0))]
    for sigma2 in track(steps, "averaging over sigma2"):
        # Sigma2 is below a step when a chi-squared variable is above S over that step.
        mass = _gamma_tail(fmpq(len(x) - 1, 2), total / (2 * sigma2), bits)
        nodes.append((mass, *product.chances(sigma2, bits)))
    sums = [arb(0)] * 4
    for left, right in pairwise([*nodes, (arb(1), arb(0), arb(1))]):
        heights = right[1], left[1], left[2], right[2]
        sums = [s + (right[0] - left[0]) * h for s, h in zip(sums, heights, strict=True)]
    return sums


def _gamma_tail(shape: fmpq, point: arb, bits: int) -> arb:
    """The chance that a gamma variable is above a point."""
    for doublings in range(8):
        with working_precision(ctx.prec << doublings):
            tail = point.mid().gamma_upper(arb(shape), regularized=1)
        if tail.rad() < arb(2) ** -bits:
            break
    # By Stirling's bound, the density at z is below sqrt(shape) / z.
    return tail + arb(0, 1) * point.rad() * arb(shape).sqrt() / point
