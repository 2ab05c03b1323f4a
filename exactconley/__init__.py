"""Morse tilings and Conley indices from samples of a map, with a certified probability."""

from exactconley.errors import InputError, VerificationError
from exactconley.exact.enclosure import Enclosure
from exactconley.shift import ShiftEquivalence, shift_equivalence
from exactconley.files.samples import read_pairs

__all__ = ["Enclosure", "InputError", "VerificationError", "read_pairs"]
