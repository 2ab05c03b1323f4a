"""Explanations of a series other than one fixed rule: a clock, a change, or unlike groups."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from exactconley.diagnosis.autoregression import Autoregression
from exactconley.diagnosis.timeline import Timeline
from exactconley.exact.column import Floats, Indices

# The evidence by which a rival must win, beyond the log of the number of its kind that were tried.
# Less withholds true findings by chance, and more lets a weak season or trend pass for a rule.
_CLEAR = 3.0
# Every whole period up to this is tried, and beyond it only the spectrum's peak.
_LONGEST_PERIOD = 24
# A pattern must come round this often.
_FEWEST_ROUNDS = 3
# A series that shifts more often than this may be bistable.
_MOST_SHIFTS = 3
_MOST_GROUPS = 40


class Rival(NamedTuple):
    """How much evidence it has to spare, its kind of verdict, and what it says of the series."""

    lead: float
    kind: str
    words: str
    period: float | None = None


def best_rival(rule: Autoregression) -> Rival | None:
    """The explanation that most clearly beats the rule, if one does."""
    best = max([*_clocks(rule), *_changes(rule), *_groups(rule)])
    return best if best.lead > 0 else None


def _lead(rule: Autoregression, columns: Floats, tried: float, *, alone: bool = False) -> float:
    """By how much these columns beat the rule, in its place or else beside some of its lags."""
    lags = {0} if alone else {0, min(1, rule.lags), rule.lags}
    evidence = max(rule.fits[k].trial(columns)[0] for k in lags)
    # Columns that hardly explain the series by themselves must add enough to matter.
    explained = rule.fits[0].trial(columns)[0] - rule.fits[0].evidence
    least = 0 if explained > 10 * rule.least_gain else rule.least_gain
    return evidence - rule.fit.evidence - _CLEAR - least - float(np.log(tried))


def _clocks(rule: Autoregression) -> Iterator[Rival]:
    ticks = rule.line.ticks[rule.at]
    longest = min(len(rule.line.values), rule.line.ticks.max() + 1) / _FEWEST_ROUNDS
    peak = strongest_period(rule.line, rule.z)
    periods = {p for p in (*range(2, _LONGEST_PERIOD + 1), round(peak)) if p <= longest}
    leads = {float(p): _lead(rule, _waves(np.arange(p), p)[ticks % p], p) for p in periods}
    if peak <= longest:
        # A period that is free can be tuned to any oscillation, so it must do without the lags.
        # But it may rename a whole period that wins, which is then a multiple of it.
        alone = max(leads.values()) < 0
        leads.setdefault(peak, _lead(rule, _waves(ticks, peak), longest * peak, alone=alone))
    for period, lead in leads.items():
        period = int(period) if period.is_integer() else round(period, 2)
        yield Rival(lead, "repeats", f"repeats every {period} steps", period)


def _waves(ticks: Indices, period: float) -> Floats:
    """The harmonics of a period. The higher ones are smaller, since most seasons are smooth."""
    harmonics = np.arange(1, min(period, _LONGEST_PERIOD) // 2 + 1)
    waves = np.exp(2j * np.pi / period * np.outer(ticks, harmonics)) / harmonics
    return np.hstack([waves.real, waves.imag])


def strongest_period(line: Timeline, z: Floats) -> float:
    """The period at the periodogram's peak, placed between its frequencies by a parabola."""
    signal = np.bincount(line.ticks, z - z.mean())
    size = 4 << len(signal).bit_length() if len(signal) < 1 << 17 else 1 << 21
    # Hann's window keeps other frequencies from moving the peak.
    height = np.abs(np.fft.rfft(signal * np.hanning(len(signal) + 2)[1:-1], size))
    peak = int(height[1:-1].argmax()) + 1
    left, middle, right = height[peak - 1 : peak + 2]
    shift = (right - left) / (4 * middle - 2 * left - 2 * right) if middle > max(left, right) else 0
    return float(size / (peak + shift))


def _changes(rule: Autoregression) -> Iterator[Rival]:
    line, last = rule.line, rule.z[rule.at - 1] - rule.z[rule.at - 1].mean()
    ticks = line.ticks[rule.at]
    time = ticks / ticks.max() - 1 / 2
    trend = "rises" if time @ rule.fits[0].y > 0 else "falls"
    yield Rival(_lead(rule, time[:, None], 1), "changes", f"{trend} over time")
    cuts: list[int] = []
    for cut in _shifts(line.ticks, rule.z):
        cuts = sorted([*cuts, cut])
        lead = _lead(rule, 1.0 * (ticks[:, None] >= cuts), (len(ticks) / 2) ** len(cuts))
        yield Rival(lead, "changes", f"shifts its level near {' and '.join(map(line.when, cuts))}")
    # The rule itself may change, while the level stays.
    places = np.quantile(ticks, np.linspace(0.1, 0.9, 17)).astype(int)
    for cut in places:
        lead = _lead(
            rule, (ticks >= cut)[:, None] * np.c_[np.ones_like(last), 4 * last], len(ticks)
        )
        yield Rival(lead, "changes", f"behaves differently from about {line.when(cut)} on")


def _shifts(ticks: Indices, z: Floats) -> Iterator[int]:
    """The ticks at which the mean shifts most, by binary segmentation."""
    order = np.argsort(ticks, kind="stable")
    sums, ends = np.r_[0, np.cumsum(z[order] - z.mean())], [0, len(z)]
    for _ in range(_MOST_SHIFTS):
        gains = np.zeros(len(z))
        for start, stop in pairwise(ends):
            # A level that holds for one or two values is an outlier.
            cuts = np.arange(start + 3, stop - 2)
            share = (cuts - start) / (stop - start)
            excess = sums[cuts] - sums[start] - share * (sums[stop] - sums[start])
            gains[cuts] = excess**2 / (share * (stop - cuts))
        if gains.any():
            ends = sorted([*ends, int(gains.argmax())])
            yield int(ticks[order[gains.argmax()]])


def _groups(rule: Autoregression) -> Iterator[Rival]:
    groups, last = rule.line.groups[rule.at], rule.z[rule.at - 1]
    codes, sizes = np.unique(groups, return_counts=True)
    if len(codes) > 1:
        own = 1.0 * (groups[:, None] == codes[np.argsort(-sizes)[:_MOST_GROUPS]])
        columns = np.hstack([own, own * 4 * (last[:, None] - last @ own / own.sum(axis=0))])
        lead = max(_lead(rule, own, 2), _lead(rule, columns, 2))
        yield Rival(lead, "changes", "follows different rules in different groups")
