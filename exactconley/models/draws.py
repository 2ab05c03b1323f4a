"""Random splines from a posterior, in floats. They cross-check a bound, and prove nothing."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from exactconley.exact.column import Floats

_AT_ONCE = 256


@dataclass(frozen=True, eq=False)
class Student:
    """The law of ``centre + root @ z``, for a standard Student vector z."""

    freedom: int
    centre: Floats
    root: Floats

    def drawn(self, count: int, random: np.random.Generator) -> Floats:
        """One column for each of ``count`` draws."""
        spread = np.sqrt(self.freedom / random.chisquare(self.freedom, count))
        normal = random.standard_normal((len(self.centre), count))
        return np.asarray(self.centre[:, None] + self.root @ normal * spread)


class Inequalities(NamedTuple):
    """That ``rows`` times a draw of the ``law`` lies between two vectors. NaN is no bound."""

    law: Student
    rows: Any
    lower: Floats
    upper: Floats


class SplineDraws(NamedTuple):
    """What is claimed of each of some independent splines."""

    claims: list[Inequalities]

    def held(self, draws: int, random: np.random.Generator) -> int:
        """On how many of ``draws`` random maps every inequality holds."""
        kept = np.ones(draws, bool)
        for law, rows, lower, upper in self.claims:
            for part in np.split(kept, range(_AT_ONCE, draws, _AT_ONCE)):
                values = (rows @ law.drawn(len(part), random)).T
                part &= ~((values <= lower) | (values >= upper)).any(1)
        return int(kept.sum())
