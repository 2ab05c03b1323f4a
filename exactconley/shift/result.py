"""The answer to a question of shift equivalence."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any, NoReturn

from exactconley.exact.numbers import as_fmpq

_NOT_A_BOOL = (
    "a verdict can be 'undecided', so it is neither true nor false; "
    "write result.verdict == 'equivalent'"
)


class Answer(str):
    """``"equivalent"``, ``"different"`` or ``"undecided"``: a string that has no truth value."""

    __slots__ = ()

    def __bool__(self) -> NoReturn:
        raise TypeError(_NOT_A_BOOL)


@dataclass(frozen=True)
class Witness:
    """Rows of R and S with AR = RB, SA = BS, RS = A^lag and SR = B^lag, where lag >= 1.

    Entries are ints, from 0 to p - 1 over F_p. Over Q, those that are not whole are Fractions.
    """

    r: list[list[Any]]
    s: list[list[Any]]
    lag: int

    def to_dict(self) -> dict[str, Any]:
        """The witness as JSON values. A Fraction becomes the string ``"p/q"``."""
        return {"r": _json_rows(self.r), "s": _json_rows(self.s), "lag": self.lag}


def _json_rows(rows: list[list[Any]]) -> list[list[int | str]]:
    # FLINT prints integers of any length; Python refuses past 4300 digits.
    return [[str(as_fmpq(x)) if isinstance(x, Fraction) else x for x in row] for row in rows]


@dataclass(frozen=True)
class ShiftEquivalence:
    """A verdict and its grounds. Only an "equivalent" one has a witness."""

    verdict: Answer
    reason: str
    ring: str | int
    witness: Witness | None = field(default=None, repr=False, hash=False)

    def __bool__(self) -> NoReturn:
        raise TypeError(_NOT_A_BOOL)

    def __str__(self) -> str:
        return f"{self.verdict} over {ring_name(self.ring)}: {self.reason}"

    def to_dict(self) -> dict[str, Any]:
        """The result as JSON values."""
        return {
            "verdict": str(self.verdict),
            "ring": self.ring,
            "reason": self.reason,
            "witness": None if self.witness is None else self.witness.to_dict(),
        }


def ring_name(ring: str | int) -> str:
    """``Z``, ``Q`` or ``F_p``."""
    return ring if isinstance(ring, str) else f"F_{ring}"
