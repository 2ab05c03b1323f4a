"""Which findings about its return map a series really shows.

A proof is about the mean of the next value given this one. It describes the series only if one
fixed rule made the series, and if the series goes where the finding lies. A noisy cycle of period 3
forces chaos on every continuous map, but only on orbits that the series never takes.
"""

from collections.abc import Sequence
from fractions import Fraction
from typing import Protocol, TypeVar

import numpy as np

from exactconley.diagnosis.autoregression import Autoregression
from exactconley.exact.column import Floats, Indices

# The share of its steps that must go round a cycle. The rest may be outliers.
_MOST = 0.8
# An attractor must draw in this share of the values, to within this many of their deviations.
# A smaller share calls a series steady that has a second, weaker well.
_NEARLY_ALL, _NEAR = 0.9, 0.5
# A Lyapunov exponent is clearly positive if it is this much, after so many standard errors.
_LEAST_EXPONENT, _ERRORS = 0.05, 1.65
# Fewer switches between attractors are as well explained by shifts of level.
_FEWEST_SWITCHES = 4


class Located(Protocol):
    """What is needed of a finding on the line."""

    @property
    def kind(self) -> str: ...
    @property
    def intervals(self) -> list[tuple[Fraction, Fraction]]: ...


F = TypeVar("F", bound=Located)


def shown(
    rule: Autoregression, kind: str | None, period: float | None, findings: Sequence[F]
) -> list[F]:
    """The findings that a series with this rule and this diagnosis shows."""
    chaotic = is_chaotic(rule, kind)
    attractors = [each for each in findings if each.kind == "attractor"]
    switching = kind in (None, "wanders") and _switches(rule, attractors)
    cycles = [
        each
        for each in findings
        if each.kind in ("attractor", "stable-orbit") and _goes_round(rule, each, period)
    ]
    rounds = {len(each.intervals) for each in cycles}

    def is_shown(finding: F) -> bool:
        pieces = len(finding.intervals)
        match finding.kind:
            case "chaos":
                return chaotic
            case "bistability":
                return switching
            case "stable-orbit":
                # Where earlier values matter too, a slope of the return map is not the system's.
                settles = finding in cycles or (kind is None and _draws_in(rule, finding))
                return rule.lags == 1 and not chaotic and (settles or switching)
            case "repelling-fixed-point":
                return rule.lags == 1 and (kind is None or switching)
            case "attractor" if pieces > 1:
                return finding in cycles or switching
            case "attractor":
                return switching or (
                    _draws_in(rule, finding) and (kind is None or chaotic or bool(cycles))
                )
            case "periodic-orbit":
                return chaotic or switching or any(each % pieces == 0 for each in rounds)
        return kind is None or chaotic or switching or bool(cycles)

    return list(filter(is_shown, findings))


def is_chaotic(rule: Autoregression, kind: str | None) -> bool:
    """Whether one fixed rule made the series, and stretches distances along it."""
    if kind not in (None, "remembers"):
        return False
    exponent, error = rule.exponent
    return exponent - _ERRORS * error > _LEAST_EXPONENT


def _distances(intervals: list[tuple[Fraction, Fraction]], values: Floats) -> Floats:
    """For each interval, how far each value lies outside it. Inside, that is negative."""
    ends = np.array(intervals, float)
    return np.asarray(np.maximum(ends[:, :1] - values, values - ends[:, 1:]))


def _nearest(intervals: list[tuple[Fraction, Fraction]], values: Floats) -> Indices:
    return np.asarray(_distances(intervals, values).argmin(axis=0))


def _goes_round(rule: Autoregression, cycle: Located, period: float | None) -> bool:
    """Whether most steps visit the intervals in turn, in time with any pattern that repeats."""
    pieces = len(cycle.intervals)
    if pieces < 2 or (period or 0) % pieces:
        return False
    now, before = (_nearest(cycle.intervals, rule.line.values[rule.at - lag]) for lag in (0, 1))
    return bool(np.mean((now - before) % pieces == 1) > _MOST)


def _draws_in(rule: Autoregression, finding: Located) -> bool:
    """Whether the rule takes nearly all of the values there."""
    ends = rule.destinations
    near = _NEAR * rule.line.values[rule.at].std()
    return bool(np.mean(_distances(finding.intervals, ends).min(axis=0) <= near) > _NEARLY_ALL)


def _switches(rule: Autoregression, attractors: Sequence[Located]) -> bool:
    """Whether the series keeps arriving at several of the attractors, by a switch or a new run."""
    if len(attractors) < 2:
        return False
    line = rule.line
    wells = np.argmin(
        [_distances(a.intervals, line.values).min(axis=0) for a in attractors], axis=0
    )
    arrives = (line.ages == 0) | (np.diff(wells, prepend=-1) != 0)
    starts = np.flatnonzero(arrives)
    # One or two values in a row are outliers, and no stay.
    stays = np.bincount(wells[starts[np.diff(starts, append=len(wells)) > 2]], minlength=2)
    return bool(stays.sum() > _FEWEST_SWITCHES and np.sort(stays)[-2] >= 2)
