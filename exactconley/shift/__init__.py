"""Shift equivalence of integer matrices, over Z, Q and F_p."""

from exactconley.shift.decide import (
    bowen_franks,
    invariant_factors,
    reduced_matrix,
    shift_equivalence,
)
from exactconley.shift.inputs import integer_matrix
from exactconley.shift.result import ShiftEquivalence, Witness

__all__ = [
    "ShiftEquivalence",
    "Witness",
    "bowen_franks",
    "integer_matrix",
    "invariant_factors",
    "reduced_matrix",
    "shift_equivalence",
]
