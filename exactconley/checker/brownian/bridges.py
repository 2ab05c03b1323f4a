"""The chances that Brownian bridges stay in their bands. spec/certificate.md derives the bounds.

Results aim at ``bits`` correct bits, and hold the truth whatever the precision.
"""

from functools import lru_cache, partial
from itertools import pairwise
from operator import sub
from typing import NamedTuple

from flint import arb, ctx, fmpq

from exactconley.checker.columns import exactly, rational
from exactconley.checker.line.space import Bounds
from exactconley.checker.line.tiling import Line, Stretch
from exactconley.precision import working_precision
from exactconley.progress import track

# So many edges are first bounded together, and looked at singly only if that shows a risk.
_GROUP = 64


class Edge(NamedTuple):
    """A bridge's values at its ends, its length and its barriers."""

    left: fmpq
    right: fmpq
    length: fmpq
    barriers: Bounds

    def safety(self) -> fmpq:
        """The chance of reaching the likelier barrier is exp(-safety / sigma2)."""
        products = ((self.left - end) * (self.right - end) for end in self.barriers.ends)
        return 2 * min(products) / self.length

    def chances(self, sigma2: fmpq, bits: int, cutoff: fmpq | None = None) -> tuple[arb, arb]:
        """The stay and the escape."""
        left, right, length, (lower, upper) = self
        if lower is None and upper is None:
            return arb(1), arb(0)
        if lower is None or upper is None:
            exponent = arb(-self.safety() / sigma2)
            return -exponent.expm1(), exponent.exp()
        return bridge(left - lower, right - lower, upper - lower, sigma2 * length, bits, cutoff)


def edges(line: Line, start: int, stop: int, barriers: Bounds) -> list[Edge]:
    """The edges between two samples."""
    x, y = (map(rational, column[start : stop + 1]) for column in (line.x, line.y))
    return [Edge(a, b, v - u, barriers) for (u, a), (v, b) in pairwise(zip(x, y, strict=True))]


class Product:
    """The probability that every edge stays in its band, as a function of sigma2."""

    def __init__(self, line: Line, stretches: list[Stretch]) -> None:
        self._edges = sum(stretch.stop - stretch.start for stretch in stretches)
        self._riskiest_first = sorted(_groups(line, stretches), key=lambda group: group[0])
        # An unknown variance asks for the same few groups at each of its steps.
        self._opened = lru_cache(1024)(partial(edges, line))

    @property
    def is_sure(self) -> bool:
        """Whether no edge has a barrier."""
        return not self._riskiest_first

    def chances(self, sigma2: fmpq, bits: int) -> tuple[arb, arb]:
        """The probability and the failure."""
        # The failure is at least exp(-least exponent), and what is `bits` smaller needs no detail.
        # An exponent times sigma2 is a `safety`; `enough` only ever falls.
        allowance, enough = sigma2 * _nats(bits), None
        probability, failure = arb(1), arb(0)
        for least_safety, *group in track(self._riskiest_first, "probability"):
            if enough is not None and least_safety >= enough:
                break
            for edge in self._opened(*group):
                safety = edge.safety()
                if enough is None or safety + allowance < enough:
                    enough = safety + allowance
                if safety < enough:
                    stay, escape = edge.chances(sigma2, bits, enough / sigma2)
                    probability, failure = probability * stay, failure * stay + escape
        if enough is None:
            return probability, failure
        # Each edge that was passed over reaches each barrier with chance at most exp(-enough).
        rest = arb(0).union(2 * self._edges * arb(-enough / sigma2).exp())
        return probability * (1 - rest), failure * (1 - rest) + rest


def _groups(line: Line, stretches: list[Stretch]) -> list[tuple[fmpq, int, int, Bounds]]:
    """Short runs of the edges that have a barrier, each with a lower bound on their safeties."""
    groups = []
    with exactly():
        for start, stop, _, barriers in stretches:
            for i, j in pairwise([*range(start, stop, _GROUP), stop]):
                if (clearance := line.clearance(i, j, barriers)) is not None:
                    longest = rational(max(map(sub, line.x[i + 1 : j + 1], line.x[i:j])))
                    groups.append((2 * clearance**2 / longest, i, j, barriers))
    return groups


def bridge(
    a: fmpq, b: fmpq, w: fmpq, s: fmpq, bits: int, cutoff: fmpq | None = None
) -> tuple[arb, arb]:
    """The stay and the escape in (0, w) of a bridge from a to b, both inside, with variance s.

    Terms below ``exp(-cutoff)`` are only bounded.
    """
    if w * w <= 2 * s:
        stay = _by_sines(a / w, b / w, s / (w * w), bits)
        return stay, 1 - stay
    if cutoff is None:
        cutoff = 2 * min(a * b, (w - a) * (w - b)) / s + _nats(bits)
    escape = _by_reflection(a, b, w, s, cutoff)
    if (stay := 1 - escape).rel_accuracy_bits() >= bits:
        return stay, escape
    with working_precision(2 * ctx.prec):  # An end is near a barrier, so the stay cancels.
        return bridge(a, b, w, s, bits, 2 * cutoff)


def _by_reflection(a: fmpq, b: fmpq, w: fmpq, s: fmpq, cutoff: fmpq) -> arb:
    """Inclusion and exclusion over the number of times that a path touches the barriers in turn.

    Unfolded at each touch, such a path is a free one of a longer displacement. For each first
    barrier the terms alternate and fall, so the remainder is at most the first one left out.
    """
    escape = arb(0, 2) * arb(-cutoff).exp()
    direct, twice = (a - b) ** 2, 2 * s
    for out, back in ((a, b), (w - a, w - b)):
        sign = 1
        while (exponent := ((out + back) ** 2 - direct) / twice) < cutoff:
            escape += sign * arb(-exponent).exp()
            out, back, sign = out + w, w - back, -sign
    return escape


def _by_sines(a: fmpq, b: fmpq, s: fmpq, bits: int) -> arb:
    """The heat kernel of (0, 1) over that of the line, for s of at least 1/2."""
    rate = arb.pi() ** 2 * s / 2

    def mode(k: int) -> arb:
        return arb.sin_pi_fmpq(k * a) * arb.sin_pi_fmpq(k * b)

    total, k = mode(1), 2
    while 4 * (k * k - 1) * s < _nats(bits):  # The rate is above 4 s.
        total, k = total + mode(k) * (-rate * (k * k - 1)).exp(), k + 1
    # |mode(j)| <= j^2 mode(1), and from j = k on, each of these bounds is under half the last.
    total += arb(0, 2 * k * k) * mode(1) * (-rate * (k * k - 1)).exp()
    return 2 * (2 * arb.pi() * s).sqrt() * ((a - b) ** 2 / (2 * s) - rate).exp() * total


def _nats(bits: int) -> int:
    """An exponent past which a term is well below 2**-bits."""
    return bits * 7 // 10 + 8
