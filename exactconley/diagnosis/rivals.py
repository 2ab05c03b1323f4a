"""Explanations of a series other than one fixed rule: a clock, a change, or unlike groups."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from exactconley.diagnosis.autoregression import Autoregression
from exactconley.diagnosis.regression import bends
from exactconley.diagnosis.timeline import Timeline
from exactconley.exact.column import Floats, Indices

# The evidence by which a rival must win, beyond the log of the number of its kind that were tried.
# Less withholds true findings by chance, and more lets a weak season or trend pass for a rule.
_CLEAR = 3.0
# Every whole period up to this is tried, and beyond it only the spectrum's peak and the
# autocorrelation's.
_LONGEST_PERIOD = 24
# A pattern must come round this often.
_FEWEST_ROUNDS = 3
# A pattern is nearly exact if it leaves this share of the variance. A tie then gives it this lead.
_EXACT, _TIE = 0.2, 0.1
# A series has settled into a pattern if, in this last share of it, that leaves this share of the
# negligible variance. More takes a chaotic orbit that lingers near a cycle for one.
_ENDING, _SETTLED = 1 / 3, 0.01
# A period is called whole if it slips by less than this share of a cycle in all the series.
_SLIP = 0.25
# A series that correlates this much with time is a trend. One shift of level reaches 0.87.
_MONOTONE = 0.92
# A series that shifts more often than this may be bistable.
_MOST_SHIFTS = 3
# Columns that alone gain this many times the least gain, a fifth of the variance, plainly matter.
_PLAIN = 10
# The pace has changed if it differs by this factor between two eras, each at least this share of
# the series. Less takes a calm spell for a change.
_PACE_RATIO, _SHORTEST_ERA = 3.0, 0.15
# Steps shrink gradually if their logarithms spread by this share of their fall; a geometric decay
# gives over 0.3. More takes a quick approach for a change, and less overlooks a sudden stop.
_GRADUAL = 0.15
# Runs travel to their level if they start this many times as far from it, in mean square.
_STILL = 4
# Groups have levels of their own if less than this share of the variance lies within them.
_WITHIN = 0.5
# Beside a change of level, changes of slope and of bend are expected to be this much larger.
_SLOPE, _BEND = 4, 10
# Only the largest groups are compared, so that time is bounded.
_MOST_GROUPS = 40
_SHORTEST_WINDOW = 30

DIFFERENCES = "Certify its differences, each value less the one before."


class Rival(NamedTuple):
    """How much evidence it has to spare, what it says of the series, and what to do about it."""

    lead: float
    words: str
    next_step: str
    # Without a period, it is a change.
    period: float | None = None


def best_rival(rule: Autoregression) -> Rival | None:
    """The explanation that most clearly beats the rule, if one does."""
    line = rule.line
    if (lead := _lead_of_groups(rule)) > 0:
        words = "does not follow one rule in all of its groups"
        return Rival(lead, words, "Certify each group alone, with `--each` in place of `--group`.")
    # A rule can creep along beside a series that never comes back, but says nothing of its future.
    for values in (rule.z, line.values / np.abs(line.values).max()):
        if abs(slope := np.corrcoef(line.ticks, values)[0, 1]) > _MONOTONE:
            return _trend(slope, np.inf)
    best = max([*_clocks(rule), *_changes(rule)], key=lambda rival: rival.lead)
    return best if best.lead > 0 else _change_of_pace(rule)


def _lead(rule: Autoregression, columns: Floats, tried: float, *, alone: bool = False) -> float:
    """By how much these columns beat the rule, in its place or else beside some of its lags."""
    lags = {0} if alone else {0, min(1, rule.lags), rule.lags}
    trials = {k: rule.fits[k].trial(columns)[0] for k in lags}
    best = max(trials[k] + (rule.lags - k) * rule.cost_of_a_lag for k in lags)
    # Columns that hardly explain the series by themselves must add enough to matter.
    least = 0 if trials[0] - rule.fits[0].evidence > _PLAIN * rule.least_gain else rule.least_gain
    return best - rule.fit.evidence - _CLEAR - least - float(np.log(tried))


def _clocks(rule: Autoregression) -> Iterator[Rival]:
    ticks = rule.line.ticks[rule.at]
    longest = min(len(rule.line.values), rule.line.ticks.max() + 1) / _FEWEST_ROUNDS
    peak = _strongest_period(rule.line, rule.z)

    def lead(period: float, tried: float, alone: bool = False) -> float:
        harmonics = np.arange(1, min(period, _LONGEST_PERIOD) // 2 + 1)
        phases, rows = np.unique(ticks % period, return_inverse=True)
        # The higher harmonics are smaller, since most seasons are smooth. A sinusoid has none.
        waves = (np.exp(2j * np.pi / period * np.outer(phases, harmonics)) / harmonics)[rows]
        shapes = [waves, waves[:, :1]] if abs(period - peak) < 1 else [waves]
        trend = ticks / ticks.max()  # A season often rides on one.
        return max(_lead(rule, np.c_[w.real, w.imag, trend], tried, alone=alone) for w in shapes)

    whole = range(2, min(_LONGEST_PERIOD, int(longest)) + 1)
    leads: dict[float, float] = {p: lead(p, p) for p in whole}
    # A rule can pass through any pattern that repeats exactly, so there a tie goes to the clock.
    echo = _LONGEST_PERIOD + int(np.r_[0, rule.covariances[_LONGEST_PERIOD + 1 :]].argmax())
    periods, (y, floor) = [p for p in (*whole, echo) if p <= longest], (rule.fit.y, rule.fit.floor)
    # So it does if the series ends in such a pattern, however irregular its way there was.
    late = ticks >= np.quantile(ticks, 1 - _ENDING)
    exact = _exact_period(ticks, y, periods, rule.fit.variance, floor)
    if exact := exact or _exact_period(ticks[late], y[late], periods, _SETTLED * floor, floor):
        leads[exact] = max(leads.get(exact, 0), _TIE)
    if peak <= longest:
        tried, nearest = longest * peak, round(peak)
        leads.setdefault(nearest, lead(nearest, tried))
        # A period that is free can be tuned to any oscillation, so it must do without the lags.
        # But it may rename a whole period that wins, which is then a multiple of it.
        free = lead(peak, tried, alone=max(leads.values()) < 0)
        slip = abs(1 / peak - 1 / nearest) * ticks.max()
        name = nearest if slip < _SLIP else round(peak, 2)
        leads[name] = max(free, leads.get(name, free))
    return (_clock(leads[p], p, irregular=rule.stretches and not exact) for p in leads)


def _clock(lead: float, period: float, *, irregular: bool) -> Rival:
    words = f"repeats every {period} steps"
    if irregular:  # Its rule differs from phase to phase, and subtracting means would leave that.
        step = "Keep one value from each cycle, always at the same point of it, and certify those."
        return Rival(lead, f"{words}, and varies irregularly about that", step, period)
    pattern = "a sinusoid of that period" if period % 1 else "the mean at each point of that cycle"
    return Rival(lead, words, f"Subtract {pattern}, and certify what is left.", period)


def _exact_period(
    ticks: Indices, y: Floats, periods: list[int], allowed: float, floor: float
) -> int:
    """The least period whose pattern leaves less variance than is ``allowed``, or else 0."""
    y = y - y.mean()
    spreads = {p: _spread(ticks % p, y) for p in periods}
    least = min(spreads.values(), default=np.inf)
    if not least + floor < _EXACT * y.var() or least > allowed:
        return 0
    # Its multiples fit about as well, and by chance a little better.
    return next(p for p in periods if spreads[p] <= 2 * least + floor)


def _spread(phases: Indices, y: Floats) -> float:
    """The variance about each phase's own mean, if the phases have two values each to tell it."""
    counts = np.bincount(phases)
    if 2 * np.count_nonzero(counts) > len(y):
        return np.inf
    explained = np.bincount(phases, y) ** 2 / counts.clip(1)
    return float((y @ y - explained.sum()) / (len(y) - np.count_nonzero(counts)))


def _strongest_period(line: Timeline, z: Floats) -> float:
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
    time, windows = ticks / ticks.max(), _windows(line)
    yield _trend(time @ rule.fits[0].y, _lead(rule, time[:, None], 1))
    curve = np.c_[time, _BEND * bends(time)]
    yield Rival(_lead(rule, curve, len(ticks), alone=True), "drifts slowly over time", DIFFERENCES)
    cuts: list[int] = []
    for cut in _shifts(line.ticks, rule.z):
        cuts = sorted([*cuts, cut])
        lead = _lead(rule, (ticks[:, None] >= cuts).astype(float), (len(ticks) / 2) ** len(cuts))
        yield Rival(lead, f"shifts its level near {' and '.join(map(line.when, cuts))}", windows)
    # The rule itself may change, while the level stays.
    for cut in np.quantile(ticks, np.linspace(0.1, 0.9, 17)).astype(int):
        columns = (ticks >= cut)[:, None] * np.c_[np.ones_like(last), _SLOPE * last]
        yield _turn(line, cut, _lead(rule, columns, len(ticks)))


def _change_of_pace(rule: Autoregression) -> Rival | None:
    """A time from which the steps are much longer or shorter.

    A rule can bend to fit two eras that lie in different places, so no other rival may see them.
    """
    ticks, steps = rule.line.ticks[rule.at], rule.z[rule.at] - rule.z[rule.at - 1]
    sizes = np.log(steps**2 + rule.fit.floor) / 2
    cut = next(_shifts(ticks, sizes), 0)
    later = ticks >= cut
    if not _SHORTEST_ERA < later.mean() < 1 - _SHORTEST_ERA:
        return None
    growth = np.exp(sizes[later].mean() - sizes[~later].mean())
    unexplained = 1 - np.corrcoef(later, sizes)[0, 1] ** 2 + 1e-9
    lead = -len(sizes) / 2 * np.log(unexplained) - _CLEAR - np.log(len(sizes))
    # Steps that shrink bit by bit under a rule of one lag are only the approach to its attractor.
    approach = rule.lags == 1 and sizes[~later].std() > _GRADUAL * abs(np.log(growth))
    plain = growth > _PACE_RATIO or (growth < 1 / _PACE_RATIO and not approach)
    # Chaos has calm spells, where it passes near an unstable orbit.
    return _turn(rule.line, cut, lead) if plain and lead > 0 and not rule.stretches else None


def _trend(slope: float, lead: float) -> Rival:
    return Rival(lead, f"{'rises' if slope > 0 else 'falls'} over time", DIFFERENCES)


def _turn(line: Timeline, cut: int, lead: float) -> Rival:
    return Rival(lead, f"changes its behaviour near {line.when(cut)}", _windows(line))


def _windows(line: Timeline) -> str:
    length = max(int(float(f"{(line.ticks.max() + 1) / 5:.1g}")), _SHORTEST_WINDOW)
    if 2 * length > line.ticks.max() + 1:
        return "Record it for longer, and certify only what came after the change."
    return f"Certify it stretch by stretch, with `--window {length}`."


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


def _lead_of_groups(rule: Autoregression) -> float:
    """By how much a level and a slope for each group beat one rule for them all."""
    line, last = rule.line, rule.z[rule.at - 1]
    codes, sizes = np.unique(line.groups[rule.at], return_counts=True)
    if len(codes) < 2:
        return 0
    # Groups that each stay at a level of their own do not show that one rule has several wells.
    means = np.bincount(line.groups, rule.z) / np.bincount(line.groups).clip(1)
    distances = (rule.z - means[line.groups]) ** 2
    still = distances[line.ages == 0].mean() <= _STILL * distances[line.ages > 0].mean()
    if still and distances.mean() < _WITHIN * rule.z.var():
        return _TIE
    own = 1.0 * (line.groups[rule.at, None] == codes[np.argsort(-sizes)[:_MOST_GROUPS]])
    slopes = own * _SLOPE * (last[:, None] - last @ own / own.sum(axis=0))
    return max(_lead(rule, own, 2), _lead(rule, np.hstack([own, slopes]), 2))
