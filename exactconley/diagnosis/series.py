"""What a series looks like, and what to try on it next."""

import numpy as np

from exactconley.diagnosis.autoregression import Autoregression
from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.diagnosis.rivals import best_rival
from exactconley.diagnosis.timeline import Timeline
from exactconley.exact.series import Series

# Fewer pairs that chain are a table of a map as often as a recording, and allow no test.
FEWEST_PAIRS = 8
# About the 1% point of Dickey and Fuller's statistic.
_UNIT_ROOT = -3.5
# A walk whose mean step is this many standard errors drifts.
_DRIFT = 4


def diagnose(series: Series) -> Diagnosis:
    """What a series looks like. One that is too short to tell withholds nothing."""
    if np.count_nonzero(series.following >= 0) < FEWEST_PAIRS:
        return Diagnosis(series)
    line, name = Timeline.of(series), series.name or "The series"
    if line.values.min() == line.values.max():
        return Diagnosis(series)
    rule = Autoregression.of(line)

    def found(kind: str | None, words: str, step: str, period: float | None = None) -> Diagnosis:
        return Diagnosis(series, kind, f"{name} {words}.", step, period, rule)

    if rival := best_rival(rule):
        return found(
            rival.kind, rival.words, "Certify stretches of it, with `--window`.", rival.period
        )
    if not rule.lags:
        return found(
            "noise",
            "looks like noise: no value helps to predict the next",
            "Measure it more often.",
        )
    if rule.lags > 1:
        return found("remembers", f"depends on its last {rule.lags} values", "Try `--lags 2`.")
    at = line.after()
    last, steps = rule.z[at - 1], rule.z[at] - rule.z[at - 1]
    pull = np.corrcoef(last, steps)[0, 1]
    if not pull * (len(at) - 2) ** 0.5 < _UNIT_ROOT * (1 - pull**2) ** 0.5:
        return found("wanders", "wanders like a random walk", "Record it for longer.")
    return found(None, "seems to follow one rule of its last value", "Record it for longer.")
