"""What a series looks like, and what to try on it next."""

from dataclasses import replace

import numpy as np

from exactconley.diagnosis.autoregression import HEAD, Autoregression
from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.diagnosis.peaks import peaks_of
from exactconley.diagnosis.rivals import DIFFERENCES, best_rival
from exactconley.diagnosis.timeline import Timeline
from exactconley.exact.column import Column
from exactconley.exact.points import Points
from exactconley.exact.series import Series

# Fewer pairs that chain are a table of a map as often as a recording, and allow no test.
_FEWEST_PAIRS = 8
# About the 1% point of Dickey and Fuller's statistic.
_UNIT_ROOT = -3.5
# A series oscillates if its autocorrelation falls below this.
_TROUGH = -0.2
# Peaks are worth taking if there are this many, this many steps apart.
_FEWEST_PEAKS, _FINELY_SAMPLED = 30, 6
# A proof with two lags needs about this many values.
_ENOUGH_FOR_TWO_LAGS = 200
# The shares of the variance that a rule may leave, for peaks and for two lags to show anything.
_QUIET, _VERY_QUIET = 0.1, 0.01
# A logarithm changes little unless the largest value is this many times the least.
_CRASH = 20

_LOGARITHM = "Certify its logarithm, which spreads out the small values."
_LONGER = "Record it for longer, or accept a lower `--confidence`."


def diagnose_pairs(x: Column | Points, y: Column | Points) -> Diagnosis:
    """The diagnosis of the series that these pairs chain into. Free pairs need none."""
    series = Series.chained(x, y)
    lags = len(x.columns) if isinstance(x, Points) else 1
    return Diagnosis() if series is None else diagnose(series, lags)


def is_diagnosed(series: Series | None) -> bool:
    """Whether there is a series, and it is long and varied enough to tell what it looks like."""
    if series is None or np.count_nonzero(series.following >= 0) < _FEWEST_PAIRS:
        return False
    return bool(np.nanmin(series.values.floats) < np.nanmax(series.values.floats))


def diagnose(series: Series, lags: int = 1) -> Diagnosis:
    """What a series looks like. ``lags`` is how many values the map to be proved takes."""
    if not is_diagnosed(series):
        return Diagnosis()
    rule = Autoregression.of(Timeline.of(series))

    def found(kind: str | None, words: str, step: str, period: float | None = None) -> Diagnosis:
        return Diagnosis(
            series, kind, f"{series.name or 'The series'} {words}.", step, period, rule
        )

    if rival := best_rival(rule):
        kind = "repeats" if rival.period else "changes"
        return found(kind, rival.words, rival.next_step, rival.period)
    if not rule.lags:
        words = "looks like noise: its past does not help to predict it"
        return found("noise", words, "Measure it at shorter intervals, where its past may matter.")
    if rule.lags > 1:
        period = _oscillation(rule)
        words = f"remembers its last {rule.lags} values"
        words += f" and oscillates about every {period} steps" if period else ""
        return found(
            "remembers", f"{words}, {_stretching(rule)}", _after_memory(rule, period, lags)
        )
    if not rule.stretches and not _reverts(rule):
        return found("wanders", "wanders: it cannot be told from a random walk", DIFFERENCES)
    words = f"seems to follow one rule of its last value, {_stretching(rule)}"
    step = _LOGARITHM if _crowds_at_zero(rule) else _LONGER
    return found(None, words, step if lags == 1 else "Leave out `--lags`.")


def _reverts(rule: Autoregression) -> bool:
    """Dickey and Fuller's test of whether high values tend to fall, as no random walk's do."""
    at = rule.line.after()
    last, steps = rule.z[at - 1], rule.z[at] - rule.z[at - 1]
    last, steps = last - last.mean(), steps - steps.mean()
    unexplained = max((last @ last) * (steps @ steps) - (last @ steps) ** 2, 0)
    return bool(last @ steps * (len(last) - 2) ** 0.5 < _UNIT_ROOT * unexplained**0.5)


def _stretching(rule: Autoregression) -> str:
    exponent, error = rule.exponent
    size = f"{exponent:z.2f} +/- {max(2 * error, 0.01):.2f}"
    meaning = ", so small differences die out" if exponent + 2 * error < 0 else ""
    meaning = ", so small differences grow" if rule.stretches else meaning
    return f"with a Lyapunov exponent of about {size} a step{meaning}"


def _crowds_at_zero(rule: Autoregression) -> bool:
    """Whether it stretches, and crashes to values that only a logarithm would tell apart."""
    values = rule.line.values
    return rule.stretches and values.min() > 0 and values.max() > _CRASH * values.min()


def _oscillation(rule: Autoregression) -> int | None:
    """The lag of the autocorrelation's first crest, if a clear trough comes before it."""
    covariance = rule.covariances
    lobes = np.split(covariance, np.flatnonzero(np.diff(covariance > 0)) + 1)
    if len(lobes) < 3 or lobes[1].min() > _TROUGH * covariance[0]:
        return None
    return len(lobes[0]) + len(lobes[1]) + int(lobes[2].argmax())


def _after_memory(rule: Autoregression, period: int | None, lags: int) -> str:
    """The next step for a series that depends on several past values."""
    series, count = rule.line.series, len(rule.line.values)
    unexplained = rule.fit.variance / rule.fits[0].variance
    if not (period or _reverts(rule) or unexplained < _VERY_QUIET):
        return DIFFERENCES
    if unexplained > _QUIET and not rule.stretches:
        return f"Fit an autoregression of order {rule.lags}; it is too noisy for a proof here."
    head = series.take(np.arange(min(len(series), HEAD)))
    crests = len(peaks_of(head, required=False)[1])
    spacing = period or len(head) / max(crests, 1)
    # Two lags can show the ring or the cycle of a quick and regular oscillation.
    regular = period and not rule.stretches and rule.lags == 2 and unexplained < _VERY_QUIET
    if regular and lags == 1 and count >= _ENOUGH_FOR_TWO_LAGS and spacing < 2 * _FINELY_SAMPLED:
        return "Certify the rule of its last two values, with `--lags 2`."
    if spacing < _FINELY_SAMPLED:
        return _LOGARITHM if _crowds_at_zero(rule) else "Record it for longer, and with less noise."
    if crests < _FEWEST_PEAKS:
        longer = f"Record at least {_FEWEST_PEAKS} oscillations, and certify their `--peaks`."
        return longer if period or crests > 2 else DIFFERENCES
    _, sizes = peaks_of(replace(head, values=Column(np.abs(head.values.floats))), required=False)
    # Without one period, it may circle two centres that mirror each other, as Lorenz's x does.
    if not period and crests < len(sizes) <= len(head) / _FINELY_SAMPLED:
        return "Take its absolute value, and certify the peaks of that with `--peaks`."
    return "Certify its successive peaks, with `--peaks`."
