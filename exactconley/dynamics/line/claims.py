"""All that a certificate says of a map of the line, apart from its probability."""

from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.dynamics.findings import Finding
from exactconley.dynamics.line.findings import Located
from exactconley.dynamics.line.forcing.periods import sharkovskii
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.runs import meets
from exactconley.dynamics.line.samples import Run
from exactconley.dynamics.line.tile_findings import findings
from exactconley.exact.numbers import text


class Condition(NamedTuple):
    """``lower < f < upper`` on all of [start, stop], or the same of f'. A bound may be missing."""

    derivative: int
    start: Fraction
    stop: Fraction
    lower: Fraction | None
    upper: Fraction | None

    def to_dict(self) -> dict[str, Any]:
        """The form that a certificate holds."""
        lower, upper = (None if end is None else text(end) for end in (self.lower, self.upper))
        interval = [text(self.start), text(self.stop)]
        return {"derivative": self.derivative, "interval": interval, "lower": lower, "upper": upper}


@dataclass(frozen=True, eq=False)
class Claims:
    """That the blocks of a lattice hold, and some more conditions with what follows from them."""

    lattice: Lattice | None = None
    conditions: tuple[Condition, ...] = ()
    consequences: tuple[Finding, ...] = ()
    # Runs across which the map seems not to be continuous, as every theorem needs it to be.
    jumps: tuple[Run, ...] = ()
    # What the tiles prove, but is not stated, since the series does not show it.
    withheld: frozenset[Finding] = frozenset()

    def __bool__(self) -> bool:
        return self.lattice is not None or bool(self.conditions)

    def __and__(self, other: "Claims") -> "Claims":
        """These claims with the conditions of others, which have no lattice."""
        conditions = tuple(dict.fromkeys(self.conditions + other.conditions))
        return replace(
            self, conditions=conditions, consequences=self.consequences + other.consequences
        )

    def withholding(self, diagnosis: Diagnosis) -> "Claims":
        """These claims, less those of the tiles' findings that a series does not show."""
        if diagnosis.rule is None or self.lattice is None:
            return self
        found = Claims(self.lattice, jumps=self.jumps).findings
        return replace(self, withheld=frozenset(found).difference(diagnosis.shown(found)))

    @property
    def richness(self) -> tuple[int, ...]:
        """What the search prefers, in order."""
        tiles = self.lattice.richness if self.lattice else (0, 0, False)
        return (*tiles, *Claims(None, (), self.consequences).strength)

    @cached_property
    def strength(self) -> tuple[int, ...]:
        """Greater for a period that forces more others, and then for chaos."""
        periods = [each.period or 0 for each in self.findings]
        order = min(map(sharkovskii, [0, *periods]))
        return (*(-part for part in order), self.entropy > 0)

    @cached_property
    def entropy(self) -> Decimal:
        """The best lower bound on the entropy."""
        return max((each.entropy for each in self.findings if each.entropy), default=Decimal(0))

    def all_conditions(self) -> list[Condition]:
        """One condition for each interval of each tile, and then the others."""
        if self.lattice is None:
            return list(self.conditions)
        samples = self.lattice.samples
        rows = zip(*self.lattice.segments[:2], *self.lattice.bands, strict=True)
        bands = [
            Condition(0, *samples.interval((start, stop)), *samples.barriers((low, high)))
            for start, stop, low, high in rows
        ]
        return [*bands, *self.conditions]

    @cached_property
    def findings(self) -> list[Finding]:
        """What the tiles prove, less what rests on a jump, and what the conditions prove."""
        if self.lattice is None:
            return list(self.consequences)
        found = findings(self.lattice)
        if self.jumps:
            broken = [each for each in found if self._rests_on_a_jump(self.lattice, each)]
            if any(each.kind == "attractor" for each in broken):
                broken += [each for each in found if each.kind == "bistability"]
            found = [each for each in found if each not in broken]
        if self.withheld:
            found = [each for each in found if each not in self.withheld]
        if self.consequences:  # A tile may already say the same.
            said = set(map(str, found))
            found += [each for each in self.consequences if str(each) not in said]
        return found

    def _rests_on_a_jump(self, lattice: Lattice, finding: Finding) -> bool:
        if not isinstance(finding, Located):
            return False
        runs = finding.runs
        if finding.tile is not None and finding.to is not None:
            runs = lattice.tiles[finding.tile].runs + lattice.tiles[finding.to].runs
        return any(meets(self.jumps, run) for run in runs)
