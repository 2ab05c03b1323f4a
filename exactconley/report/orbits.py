"""The table of a formula's periodic orbits, and what is proved of the rest of each Morse set."""

from collections.abc import Iterator, Sequence
from decimal import ROUND_CEILING, Decimal
from fractions import Fraction
from itertools import permutations, zip_longest

from exactconley.dynamics.boxes.orbits import Multiplier, Orbit
from exactconley.dynamics.boxes.settling import Limit
from exactconley.dynamics.findings import Box
from exactconley.exact.numbers import decimal_context, decimal_text
from exactconley.exact.words import abridged
from exactconley.report.layout import Section

# So many orbits are shown, and so many points of each.
_ORBITS, _POINTS = 12, 4
_POINT_DIGITS, _MULTIPLIER_DIGITS = 10, 6
_PLACES = 14  # More decimal places are written with an exponent.


def table(orbits: Sequence[Orbit], limits: Sequence[Limit | None], box: Box) -> Iterator[Section]:
    """The stable orbits first, and then by their sets."""
    alone = {
        (k, orbits[each.orbits[0]])
        for k, each in enumerate(limits)
        if each and len(each.orbits) == 1
    }
    ranked = sorted(orbits, key=lambda o: (o.boxes.stretched > 0, o.tile or 0, o.period))
    rows: list[tuple[str, ...]] = []
    for orbit in ranked[:_ORBITS]:
        place = "" if orbit.tile is None else str(orbit.tile)
        place += " *" * ((orbit.tile, orbit) in alone)
        points = [_point(each, box) for each in orbit.points[:_POINTS]]
        points[-1] += ", ..." * (len(orbit.points) > _POINTS)
        first = [place], [str(orbit.period)], [orbit.stability]
        rows += zip_longest(*first, points, _multipliers(orbit.multipliers), fillvalue="")
    if len(orbits) > _ORBITS:
        rows.append(("...", "", "", f"{len(orbits) - _ORBITS:,} more, which the JSON lists", ""))
    if rows:
        lead = "Periodic orbits, to within 1 in the last digit shown"
        lead += " (* no other is in its set):" if alone else ":"
        yield Section(lead, rows, ("set", "period", "type", "points", "multipliers"))


def on_a_side(orbits: Sequence[Orbit]) -> Iterator[Section]:
    """The stable orbits that are no findings."""
    if orbits:
        which = "A stable orbit is" if len(orbits) == 1 else f"{len(orbits):,} stable orbits are"
        yield Section(
            f"{which} at a side of the box, and may lie just beyond it. The verdict counts only "
            "those that are proved to lie in the box. Give a box that reaches further there."
        )


def unsettled(limits: Sequence[Limit | None], chaotic: bool) -> Iterator[Section]:
    """The sets that may hold more than is listed."""
    if left := [k for k, each in enumerate(limits) if each is None]:
        words = f"Not settled: what else set{'s' * (len(left) > 1)} {abridged(left, 6)} may hold."
        more = (
            " Chaos there is neither proved nor excluded. More effort may decide, except on a "
            "ring, at a bifurcation, or where the formula has no derivative."
        )
        yield Section(words if chaotic else words + more)


def _point(point: Box, box: Box) -> str:
    parts = []
    for (lo, hi), side in zip(point, box, strict=True):
        size = max(abs(lo), abs(hi), (side[1] - side[0]) / 10)
        parts.append(_near([(lo + hi) / 2], (hi - lo) / 2, size, _POINT_DIGITS))
    return parts[0] if len(parts) == 1 else f"({', '.join(parts)})"


def _multipliers(discs: Sequence[Multiplier]) -> Iterator[str]:
    """Discs that meet hold their multipliers only together, so each is widened to hold them all."""
    crowded = [a for a, b in permutations(discs, 2) if a.meets(b)]
    for disc in discs:
        radius = 2 * sum(each.radius for each in set(crowded)) if disc in crowded else disc.radius
        size = max(Fraction(1, 10), abs(disc.real), abs(disc.imag))
        yield _near(disc[:2], Fraction(radius), size, _MULTIPLIER_DIGITS)


def _near(parts: Sequence[Fraction], radius: Fraction, size: Fraction, digits: int) -> str:
    """A real or complex number to so many digits of ``size``, or else to fewer with its radius."""
    up = decimal_context(2, ROUND_CEILING)
    place, own = (up.divide(*(x or size).as_integer_ratio()).adjusted() for x in (size, radius))
    fine = 2 * radius <= Fraction(10) ** (place + 1 - digits)
    unit = Fraction(10) ** (place := place + 1 - digits if fine else own - 1)
    real, *imag = (Decimal(f"{round(x / unit)}e{place}") for x in parts)
    style = "f" if -_PLACES <= place <= 0 else "e"  # Zeros before the point would pass for digits.
    number = f"{real:{style}}" + "".join(f" + {x:{style}}i" for x in imag if x).replace("+ -", "- ")
    error = decimal_text(up.divide(*(radius + unit).as_integer_ratio()))
    return number if fine else f"{number} +/- {error}"
