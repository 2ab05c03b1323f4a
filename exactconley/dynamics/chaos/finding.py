"""Chaos as a finding of `prove`."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, Self

import numpy as np

from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.cubical.morse import MorseSet
from exactconley.dynamics.findings import Box, Finding
from exactconley.exact.interval import Interval
from exactconley.exact.numbers import rational


@dataclass(frozen=True, kw_only=True, repr=False)
class Chaos(Finding):
    """Positive entropy. The orbits that have it return to the ``cells`` again and again."""

    witness: dict[str, Any] = field(compare=False)
    # Intervals by axis and cell: the runs on the line, or else the hulls of the bases.
    cells: Interval = field(compare=False)

    @classmethod
    def stated(cls, witness: dict[str, Any], sets: Sequence[MorseSet], moving: int) -> Self:
        """The finding of a proved field ``chaos``, for so many wide parameters.

        ``sets`` are all the Morse sets that may hold more than periodic orbits.
        """
        if "runs" in witness:
            ends = [Interval.between(*map(rational, run)) for run in witness["runs"]]
            cells = Interval(np.array([[e.lo for e in ends]]), np.array([[e.hi for e in ends]]))
        else:
            d, u = sets[0].grid.dimension, witness["stretched"]
            hulls = Boxes.unpacked(witness["bases"], d, moving, u).hull()
            cells = Interval(hulls.lo.T, hulls.hi.T)
        # Recurrent orbits carry all of the entropy, and each of those lies in a Morse set.
        met = [each.position for each in sets if _meets(cells, each.bounds)]
        tile, entropy = met[0] if len(met) == 1 else None, Decimal(witness["entropy"])
        return cls(kind="chaos", entropy=entropy, tile=tile, witness=witness, cells=cells)

    @property
    def region(self) -> list[Box]:
        ends = zip(self.cells.lo.min(1), self.cells.hi.max(1), strict=True)
        return [tuple((Fraction(lo), Fraction(hi)) for lo, hi in ends)]

    def to_dict(self) -> dict[str, Any]:
        return deepcopy(self.witness)


def _meets(cells: Interval, bounds: Box) -> bool:
    lo, hi = np.array(bounds, float).T[:, :, None]  # Rounding is monotone, so it parts nothing.
    return bool(((cells.lo <= hi) & (lo <= cells.hi)).all(0).any())
