"""That stated enclosures hold their probabilities, whichever model gives them."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb, fmpq

from exactconley.checker.reading import (
    MalformedError,
    bound,
    fields,
    flag,
    malformed,
    number,
    require,
)
from exactconley.errors import UndecidedError, VerificationError
from exactconley.precision import working_precision


class Stated(NamedTuple):
    """A stated enclosure of a probability."""

    name: str
    lower: Decimal
    upper: Decimal

    @classmethod
    def of(cls, value: object, name: str) -> "Stated":
        ends = fields(value, name, ("lower", "upper"))
        return cls(name, *(bound(ends[end], f"{name}.{end}") for end in ("lower", "upper")))


class Known(NamedTuple):
    """The truth is at least a number in the ball ``low``, and at most one in ``high``."""

    low: arb
    high: arb

    def __str__(self) -> str:
        if self.low is self.high and self.low.rel_accuracy_bits() > 20:
            return f"the samples give about {self.low.str(20, radius=False)}"
        # Ten digits of an end that was moved outward by a part in 1e9 are still outside.
        low, high = self.low * arb(1, "1e-9"), self.high * arb(1, "1e-9")
        ends = max(low.lower(), arb(0)), min(high.upper(), arb(1))
        return "the samples put it between {} and {}".format(
            *(e.str(10, radius=False) for e in ends)
        )


def prove_inside(stated: Sequence[Stated], evaluate: Callable[[int], Sequence[Known]]) -> None:
    """Prove each enclosure, from what ``evaluate`` knows when it aims at so many bits."""
    digits = max(len(end.as_tuple().digits) for each in stated for end in each[1:])
    for effort in sorted({min(digits, 20), digits, 2 * digits + 40}):
        # 45 bits more cover the slack of the stated ends and the number of edges, and 64 more the
        # size of an exponent in Decimal's range.
        with working_precision((bits := effort * 10 // 3 + 45) + 64):
            doubts, hopeless = [], False
            for claim, known in zip(stated, evaluate(bits), strict=True):
                doubts += [f"{end}: is too sharp to prove; {known}" for end in _judge(claim, known)]
                hopeless |= known.low < arb(str(claim.lower)) or known.high > arb(str(claim.upper))
        if not doubts:
            return
        if hopeless:  # The bounds themselves are too wide, and not just their balls.
            break
    raise UndecidedError(doubts[0])


def _judge(claim: Stated, known: Known) -> list[str]:
    """Refute an enclosure that misses the truth. Otherwise name its ends that are not proved."""
    name, lower, upper = claim
    least, most = arb(str(lower)), arb(str(upper))
    if lower > 1 or known.high < least:
        raise VerificationError(f"{name}.lower: is too high; {known}")
    if upper < 0 or known.low > most:
        raise VerificationError(f"{name}.upper: is too low; {known}")
    require(lower <= upper, name, "its lower end is above its upper end")
    proved = {"lower": lower <= 0 or known.low >= least, "upper": upper >= 1 or known.high <= most}
    return [f"{name}.{end}" for end in proved if not proved[end]]


def prove_reached(document: dict[str, Any], probability: Stated, failure: Stated) -> None:
    """Prove ``reached``, which speaks of the stated enclosures and not of the truth."""
    if "confidence" not in document:
        if "reached" in document:
            raise MalformedError("confidence: the field is missing, and reached needs it")
        return
    level = number(document["confidence"], "confidence")
    if not 0 < level < 1:
        raise malformed(document["confidence"], "confidence", "between 0 and 1")
    reached = is_reached(level, probability, failure)
    stated = flag(document.get("reached", reached), "reached")
    require(stated == reached, "reached", f"the enclosures make it {str(reached).lower()}")


def is_reached(confidence: fmpq, probability: Stated, failure: Stated) -> bool:
    """Whether either enclosure puts the probability at the confidence or above."""
    wanted = Fraction(int(confidence.p), int(confidence.q))
    # Cut to [0, 1], since the comparison multiplies by a denominator and could overflow.
    least, most = max(probability.lower, Decimal(0)), min(failure.upper, Decimal(1))
    return least >= wanted or most <= 1 - wanted
