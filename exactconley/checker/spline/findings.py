"""That a finding follows from the conditions. spec/certificate.md says why each test suffices."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from math import prod
from typing import Any

from flint import fmpq

from exactconley.checker.coverings import prove_entropy, prove_graph, prove_loop
from exactconley.checker.line.findings import witness
from exactconley.checker.line.space import Bounds
from exactconley.checker.reading import bound, expect, integer, integers, items, need
from exactconley.checker.spline.conditions import Conditions, Interval


def prove_finding(conditions: Conditions, claim: dict[str, Any], name: str) -> None:
    """Prove a finding whose kind is one of `KINDS`."""
    kind = claim["kind"]
    keys = ("entropy", "covers", "vector") if kind == "chaos" else ("period",)
    witness(claim, name, False, "intervals", *keys)
    listed = items(claim["intervals"], where := f"{name}.intervals")
    intervals = [conditions.interval(each, f"{where}[{k}]") for k, each in enumerate(listed)]
    expect(
        listed and all(a < b for a, b in intervals), where, "needs intervals that are not points"
    )
    if kind == "chaos":
        _prove_chaos(conditions, intervals, claim, name)
        return
    period = integer(claim["period"], f"{name}.period")
    expect(period == len(intervals), f"{name}.period", "must be the number of intervals")
    named = kind == "stable-orbit" or (kind == "periodic-orbit") == (period > 1)
    expect(named, f"{name}.kind", "a fixed point has period 1, and an orbit a longer one")
    _ORBITS[kind](conditions, intervals, name)


def _within(known: Bounds, lower: fmpq | int | None, upper: fmpq | int | None) -> bool:
    """Whether what is strictly within the known bounds is strictly within these."""
    above = lower is None or (known.lower is not None and known.lower >= lower)
    return above and (upper is None or (known.upper is not None and known.upper <= upper))


def _straddles(conditions: Conditions, low_at: fmpq, low: fmpq, high_at: fmpq, high: fmpq) -> bool:
    """Whether f(low_at) < low and f(high_at) > high are known."""
    under = _within(conditions.known(0, low_at, low_at), None, low)
    return under and _within(conditions.known(0, high_at, high_at), high, None)


def _covers(conditions: Conditions, source: Interval, target: Interval) -> bool:
    (a, b), (c, d) = source, target
    return _straddles(conditions, a, c, b, d) or _straddles(conditions, b, c, a, d)


def _precedes(left: Interval, right: Interval) -> bool:
    return bool(left[1] <= right[0])


def _prove_fixed_point(conditions: Conditions, intervals: list[Interval], name: str) -> None:
    ((a, b),) = intervals
    changes = _straddles(conditions, a, a, b, b) or _straddles(conditions, b, b, a, a)
    need(changes, name, "f(x) - x is not known to change sign between the interval's ends")


def _prove_repelling(conditions: Conditions, intervals: list[Interval], name: str) -> None:
    _prove_fixed_point(conditions, intervals, name)
    ((a, b),) = intervals
    slope = conditions.known(1, a, b)
    if not _within(slope, None, -1):
        need(_within(slope, 1, None), name, "the slope is not known to be above 1 or below -1")
        # Here f(a) < a and f(b) > b, so the map that is cut off there would fix that end as well.
        alone = a != conditions.space.lower and b != conditions.space.upper
        need(alone, name, "the end of the space would be a second fixed point")


def _prove_periodic_orbit(conditions: Conditions, intervals: list[Interval], name: str) -> None:
    # The coverings are strict, so the orbit lies in the intervals' interiors.
    covers = partial(_covers, conditions)
    prove_loop(intervals, f"{name}.intervals", covers=covers, precedes=_precedes)


def _prove_stable_orbit(conditions: Conditions, intervals: list[Interval], name: str) -> None:
    apart = all(left[1] < right[0] for left, right in pairwise(sorted(intervals)))
    need(apart, f"{name}.intervals", "are not disjoint")
    steepest = []
    for k, (source, target) in enumerate(pairwise([*intervals, intervals[0]])):
        kept = _within(conditions.known(0, *source), *conditions.space.barriers(*target))
        need(kept, where := f"{name}.intervals[{k}]", "is not known to map into the next")
        slope = conditions.known(1, *source).ends
        need(len(slope) == 2, where, "the slope there is not bounded on both sides")
        steepest.append(max(map(abs, slope)))
    # The bounds are strict and the intervals compact, so a product of 1 is still a contraction.
    need(prod(steepest) <= 1, name, "the product of the slopes is not known to be below 1")


def _prove_chaos(
    conditions: Conditions, intervals: list[Interval], claim: dict[str, Any], name: str
) -> None:
    entropy = bound(claim["entropy"], f"{name}.entropy")
    vector = integers(claim["vector"], f"{name}.vector", len(intervals))
    covers = partial(_covers, conditions)
    graph = prove_graph(
        intervals, claim["covers"], f"{name}.covers", covers=covers, precedes=_precedes
    )
    prove_entropy(*graph, vector, entropy, name)
    need(entropy > 0, f"{name}.entropy", "chaos needs a positive entropy")


_ORBITS: dict[str, Callable[[Conditions, list[Interval], str], None]] = {
    "fixed-point": _prove_fixed_point,
    "repelling-fixed-point": _prove_repelling,
    "periodic-orbit": _prove_periodic_orbit,
    "stable-orbit": _prove_stable_orbit,
}
KINDS = (*_ORBITS, "chaos")
