"""Morse tilings and Conley indices from samples of a map, with a certified probability."""

from exactconley.errors import InputError, VerificationError
from exactconley.exact.enclosure import Enclosure

__all__ = ["Enclosure", "InputError", "VerificationError"]
