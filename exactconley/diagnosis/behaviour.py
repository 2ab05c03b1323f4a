"""Which findings about its return map a series really shows.

A proof is about the mean of the next value given this one. It describes the series only if one
fixed rule made the series, and if the series goes where the finding lies. A noisy cycle of period 3
forces chaos on every continuous map, but only on orbits that the series never takes.
"""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Protocol, TypeVar

import numpy as np

from exactconley.diagnosis.autoregression import Autoregression
from exactconley.exact.column import Floats

# The share of its steps that must go round a cycle. The rest may be outliers.
_MOST = 0.8
# An attractor must draw in this share of the values, to within this many of their deviations.
# A smaller share calls a series steady that has a second, weaker well.
_NEARLY_ALL, _NEAR = 0.9, 0.5
# Fewer switches between attractors are as well explained by shifts of level.
_FEWEST_SWITCHES = 4
# So many values at the start of a run may still be on their way to the attractor.
_TRANSIENT = 10
# A series that takes fewer different values says nothing of a map between them.
_FEWEST_LEVELS = 5


class Placed(Protocol):
    """What is needed of a finding."""

    @property
    def kind(self) -> str: ...
    @property
    def period(self) -> int | None: ...
    @property
    def ring(self) -> bool: ...
    @property
    def region(self) -> list[tuple[tuple[Fraction, Fraction], ...]]: ...


F = TypeVar("F", bound=Placed)


def shown(
    rule: Autoregression, kind: str | None, period: float | None, findings: Sequence[F]
) -> list[F]:
    """The findings on the line that a series with this rule and this diagnosis shows."""
    if len(np.unique(rule.z[rule.at - 1])) < _FEWEST_LEVELS:
        return []
    chaotic = is_chaotic(rule, kind)
    attractors = [each for each in findings if each.kind == "attractor"]
    # Where earlier values matter too, a slope of the return map is not the system's.
    orbits = [f for f in findings if f.kind == "stable-orbit" and rule.forgets and not chaotic]
    if switching := switches(rule, kind, attractors):
        homes = [*attractors, *orbits]
    else:
        cycles = [each for each in (*attractors, *orbits) if _goes_round(rule, each, period)]
        if kind is None or chaotic or cycles:
            single = (each for each in (*attractors, *orbits) if len(each.region) == 1)
            cycles += [each for each in single if _draws_in(rule, each)]
        homes = _at_one_place(cycles)
    ruled = kind is None or chaotic or bool(homes)

    def is_shown(finding: F) -> bool:
        match finding.kind:
            case "chaos":
                return chaotic
            case "bistability":
                return switching
            case "attractor" | "stable-orbit":
                return finding in homes
            case "periodic-orbit":
                return chaotic or any(len(f.region) % len(finding.region) == 0 for f in homes)
            case "repelling-fixed-point":
                return ruled and rule.lags == 1
        return ruled

    return list(filter(is_shown, findings))


def is_chaotic(rule: Autoregression, kind: str | None) -> bool:
    """Whether one fixed rule made the series, and stretches distances along it."""
    return kind in (None, "remembers") and rule.stretches


def switches(rule: Autoregression, kind: str | None, attractors: Sequence[Placed]) -> bool:
    """Whether a rule of one lag keeps arriving at several attractors, by a switch or a new run."""
    if len(attractors) < 2 or kind not in (None, "wanders"):
        return False
    line = rule.line
    wells = np.argmin([_distances(each, line.values).min(axis=0) for each in attractors], axis=0)
    starts = np.flatnonzero((line.ages == 0) | (np.diff(wells, prepend=-1) != 0))
    # One or two values in a row are outliers, and no stay.
    stays = np.bincount(wells[starts[np.diff(starts, append=len(wells)) > 2]], minlength=2)
    return bool(stays.sum() > _FEWEST_SWITCHES and np.sort(stays)[-2] >= 2)


def _distances(finding: Placed, values: Floats) -> Floats:
    """For each of its intervals, how far each value lies outside it. Inside, that is negative."""
    ends = np.array([box[-1] for box in finding.region], float)
    return np.asarray(np.maximum(ends[:, :1] - values, values - ends[:, 1:]))


def _near(rule: Autoregression, finding: Placed, values: Floats) -> float:
    """The share of some values that lie in a finding, or beside it."""
    reach = _NEAR * rule.line.values[rule.at].std()
    return float(np.mean(_distances(finding, values).min(axis=0) <= reach))


def _goes_round(rule: Autoregression, cycle: Placed, period: float | None) -> bool:
    """Whether most steps visit the intervals in turn, in time with any pattern that repeats."""
    pieces, values = len(cycle.region), rule.line.values
    if pieces < 2 or (period or 0) % pieces or _near(rule, cycle, values[rule.at]) < 1 / 2:
        return False
    now, before = (_distances(cycle, values[rule.at - lag]).argmin(axis=0) for lag in (0, 1))
    return bool(np.mean((now - before) % pieces == 1) > _MOST)


def _draws_in(rule: Autoregression, finding: Placed) -> bool:
    """Whether the rule takes nearly all of the values there, and their mean lies there too."""
    ages = rule.line.ages[rule.at]
    settled = rule.line.values[rule.at[ages >= min(np.median(ages), _TRANSIENT)]]
    centred = _near(rule, finding, settled.mean(keepdims=True)) == 1
    return centred and _near(rule, finding, rule.destinations) > _NEARLY_ALL


def _at_one_place(findings: list[F]) -> list[F]:
    """The first, and one of the other kind that meets it. More would amount to bistability."""
    for other in findings[1:]:
        pairs = product(findings[0].region, other.region)
        meet = any(a <= d and c <= b for ((a, b),), ((c, d),) in pairs)
        if meet and other.kind != findings[0].kind:
            return [findings[0], other]
    return findings[:1]
