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
from exactconley.exact.column import Floats
from exactconley.exact.interval import Interval
from exactconley.exact.numbers import rational


@dataclass(frozen=True, kw_only=True, repr=False)
class Chaos(Finding):
    """Positive entropy. The orbits that have it return to the ``cells`` again and again."""

    witness: dict[str, Any] = field(compare=False)
    # Intervals by cell and axis: the runs on the line, or else the hulls of the bases.
    cells: Interval = field(compare=False)
    # For a figure, the two ends of each run, or of each base's first axis.
    axes: Floats = field(compare=False)

    @classmethod
    def stated(cls, witness: dict[str, Any], sets: Sequence[MorseSet], moving: int) -> Self:
        """The finding of a proved field ``chaos``, for so many wide parameters.

        ``sets`` are all the Morse sets that may hold more than periodic orbits.
        """
        if "runs" in witness:
            ends = [Interval.between(*map(rational, run)) for run in witness["runs"]]
            axes = np.array([[[each.lo], [each.hi]] for each in ends])
            cells = Interval(axes[:, 0], axes[:, 1])
        else:
            d, u = sets[0].grid.dimension, witness["stretched"]
            bases = Boxes.unpacked(witness["bases"], d, moving, u)
            cells, half = bases.hull(), bases.frame[:, :, 0]
            axes = np.stack([bases.centre - half, bases.centre + half], 1)
        # Recurrent orbits carry all of the entropy, and each of those lies in a Morse set.
        met = [each.position for each in sets if _meets(cells, each.bounds)]
        tile, entropy = met[0] if len(met) == 1 else None, Decimal(witness["entropy"])
        return cls(
            kind="chaos", entropy=entropy, tile=tile, witness=witness, cells=cells, axes=axes
        )

    @property
    def region(self) -> list[Box]:
        ends = zip(self.cells.lo.min(0), self.cells.hi.max(0), strict=True)
        return [tuple((Fraction(lo), Fraction(hi)) for lo, hi in ends)]

    def to_dict(self) -> dict[str, Any]:
        return deepcopy(self.witness)


def _meets(cells: Interval, bounds: Box) -> bool:
    lo, hi = np.array(bounds, float).T  # Rounding is monotone, so it parts nothing.
    return bool(((cells.lo <= hi) & (lo <= cells.hi)).all(1).any())
