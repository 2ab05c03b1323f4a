"""What the samples force, with the witnesses that prove it."""

from dataclasses import dataclass, field
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal
from fractions import Fraction
from typing import Any

from exactconley import limits
from exactconley.dynamics.line.forcing.periods import Loop, describe_periods, sharkovskii
from exactconley.dynamics.line.samples import Run
from exactconley.exact.numbers import decimal_context, decimal_text, text, whole
from exactconley.exact.words import abridged

_SHOWN = 8


@dataclass(frozen=True, slots=True)
class Witnesses:
    """The samples that the proofs use, and runs numbered by them, as in spec/."""

    x: tuple[Fraction, ...]
    y: tuple[Fraction, ...]
    fixed: tuple[Run, ...]
    loop: Loop
    runs: tuple[Run, ...]
    covers: tuple[tuple[int, int], ...]
    vector: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Forced:
    """What holds for every continuous map that passes within ``error`` of the samples.

    ``entropy`` is a lower bound on the topological entropy. Only existence is claimed: what is
    missing here is not proved, and may still be true. ``jumps`` are the intervals in which the
    samples plainly jump; nothing here rests on continuity in them.
    """

    entropy: Decimal
    error: Fraction
    witnesses: Witnesses = field(repr=False)
    jumps: tuple[tuple[Fraction, Fraction], ...] = ()
    # Why chaos is not stated of a series, in words.
    withheld: str = ""

    @property
    def fixed_points(self) -> tuple[tuple[Fraction, Fraction], ...]:
        """Closed intervals, from left to right, each of which holds a fixed point."""
        x = self.witnesses.x
        return tuple((x[a] - self.error, x[b] + self.error) for a, b in self.witnesses.fixed)

    @property
    def strongest_period(self) -> int | None:
        """The proved least period that is first in Sharkovskii's order, and so forces the rest."""
        return len(self.witnesses.loop) or (1 if self.witnesses.fixed else None)

    def has_period(self, k: int) -> bool:
        """Whether an orbit of least period k is proved. False means not proved."""
        return sharkovskii(whole(k, "k", 1)) >= sharkovskii(self.strongest_period or 0)

    def periods(self, up_to: int = 20) -> tuple[int, ...]:
        """The proved least periods that are at most ``up_to``."""
        up_to = whole(up_to, "up_to", 1, limits.ITERATES)
        return tuple(filter(self.has_period, range(1, up_to + 1)))

    def describe_periods(self) -> str:
        """All the proved least periods, in words."""
        return describe_periods(self.strongest_period)

    def describe_entropy(self) -> str:
        """The bound on the entropy, in words, rounded down to six digits."""
        digits = decimal_text(decimal_context(6, ROUND_FLOOR).plus(self.entropy))
        return f"at least {digits}" if self.entropy else "none proved"

    def to_dict(self) -> dict[str, Any]:
        """The certificate, which `exactconley.verify` proves."""
        proof = self.witnesses
        period = {"least": len(proof.loop), "walk": [list(run) for run in proof.loop]}
        return {
            "format": "exactconley-forced",
            "version": 1,
            "samples": {"x": list(map(text, proof.x)), "y": list(map(text, proof.y))},
            "error": text(self.error),
            "fixed_points": [
                {"interval": list(map(text, interval)), "run": list(run)}
                for interval, run in zip(self.fixed_points, proof.fixed, strict=True)
            ],
            "period": period if proof.loop else None,
            "entropy": {
                "lower": decimal_text(self.entropy),
                "runs": [list(run) for run in proof.runs],
                "covers": [list(nodes) for nodes in proof.covers],
                "vector": list(proof.vector),
            },
        }

    def describe_jumps(self) -> str:
        """Where the samples jump, and what that means for the result. Empty if they do not."""
        if not self.jumps:
            return ""
        return (
            f"The samples jump {_places(self.jumps)}.\n"
            "What rests on continuity there is withheld. If the map is only steep, sample it there."
        )

    def __str__(self) -> str:
        through = f"within {text(self.error)} of" if self.error else "through"
        maps = f"continuous map {through} the samples"
        if self.jumps:
            maps = f"map {through} the samples that is continuous but for their jumps"
        return (
            f"Every {maps} has\n"
            f"  fixed points:   {_places(self.fixed_points) or 'none proved'}\n"
            f"  least periods:  {self.describe_periods()}\n"
            f"  entropy:        {self.describe_entropy()}\n"
            + "\n".join(filter(None, (self.describe_jumps(), self.withheld)))
        ).rstrip()


def _places(intervals: tuple[tuple[Fraction, Fraction], ...]) -> str:
    return abridged(intervals, _SHOWN, lambda interval: _interval_text(*interval))


def _interval_text(low: Fraction, high: Fraction) -> str:
    if low == high:
        return f"at {text(low)}"
    # Six digits, and more where they would not tell the ends apart.
    digits = max(6, int(abs(high) / (high - low)).bit_length() // 3 + 2)
    ends = (
        decimal_context(digits, way).divide(end.numerator, end.denominator)
        for end, way in ((low, ROUND_FLOOR), (high, ROUND_CEILING))
    )
    return "in [{}, {}]".format(*(decimal_text(decimal_context().normalize(end)) for end in ends))
