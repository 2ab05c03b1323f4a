"""The one answer to whether samples suit a model."""

from collections.abc import Sequence
from dataclasses import dataclass

from exactconley.diagnosis.autoregression import Autoregression
from exactconley.diagnosis.behaviour import F, is_chaotic, shown, switches
from exactconley.exact.series import Series


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """An estimate of what made the samples. It withholds findings, and enters no probability.

    ``kind`` is noise, changes, repeats, remembers or wanders. It is None if one rule of the last
    value fits, or if the samples are no series. ``sentence`` says it in the user's words, and
    ``next_step`` what to try if nothing is proved.
    """

    series: Series | None = None
    kind: str | None = None
    sentence: str = ""
    next_step: str = ""
    # How often the series repeats, in steps. It is an int if it is whole.
    period: float | None = None
    # The series' best rule, unless it is too short to have one.
    rule: Autoregression | None = None
    # Why no search may trust the model, and the way on, if the samples plainly contradict it.
    refusal: str = ""
    # What to beware of, if they only fit it badly.
    warning: str = ""

    def shown(self, findings: Sequence[F]) -> list[F]:
        """Those of the findings about the return map that the series really shows."""
        if self.rule is None:
            return list(findings)
        return shown(self.rule, self.kind, self.period, findings)

    @property
    def allows_chaos(self) -> bool:
        """Whether chaos may be stated."""
        return self.rule is None or is_chaotic(self.rule, self.kind)

    @property
    def contradicts_chaos(self) -> bool:
        """Whether the series plainly does something else. A short one may leave both in doubt."""
        if self.rule is None:
            return False
        return self.kind in ("changes", "repeats") or not self.rule.may_stretch

    def allows_delay_map(self, findings: Sequence[F]) -> bool:
        """Whether the findings about a map of several lags may be stated. They go together."""
        attractors = [each for each in findings if each.kind == "attractor"]
        if self.rule is None:
            return True
        # Memory is what such a map is for, and a pattern that repeats may be its cycle or ring.
        kind = None if self.kind == "remembers" else self.kind
        if len(attractors) > 1:
            return switches(self.rule, kind, attractors)
        pieces = [each.period or 1 for each in attractors if each.ring or each.period != 1]
        return kind is None or any(self.period and (p == 1 or self.period % p == 0) for p in pieces)
