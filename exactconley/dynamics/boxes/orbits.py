"""A periodic orbit from a cycle of boxes: where it is, its least period, and its multipliers."""

from dataclasses import dataclass, replace
from decimal import ROUND_CEILING, ROUND_HALF_EVEN
from fractions import Fraction
from functools import cached_property, reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
from flint import acb, acb_poly, arb, arb_mat

from exactconley.dynamics.boxes.arcs import SLACK, holds, local, strain
from exactconley.dynamics.boxes.boxes import Boxes, around
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.matrices import inverse, norm, product
from exactconley.dynamics.cubical.grid import Grid, Integers, written
from exactconley.dynamics.findings import Box, Finding, Kind
from exactconley.exact.column import Mask
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.formula import enclose
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.numbers import decimal_context, nearest_float, rational, text
from exactconley.precision import working_precision

_DIGITS = 12
# A disc is stated this much wider than proved, for a checker that rounds differently.
_WIDER = 1.05


class Multiplier(NamedTuple):
    """A disc of the complex plane. Those of an orbit hold the eigenvalues of its return map."""

    real: Fraction
    imag: Fraction
    radius: Fraction

    def meets(self, other: "Multiplier") -> bool:
        distance = (self.real - other.real) ** 2 + (self.imag - other.imag) ** 2
        return distance <= (self.radius + other.radius) ** 2


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Orbit(Finding):
    """The only orbit that follows a cycle of ``boxes``, or the ``outer`` cycle around those.

    ``points`` holds each of its points in turn, for all parameters. Where they reach beyond the
    user's box, ``kept`` may be a part of that box in which the orbit is proved to lie.
    """

    boxes: Boxes
    outer: Boxes | None
    points: tuple[Box, ...]
    multipliers: tuple[Multiplier, ...]
    kept: Box | None = None

    @staticmethod
    def of(boxes: Boxes, **located: Any) -> "Orbit":
        kind: Kind = "fixed-point" if len(boxes) == 1 else "periodic-orbit"
        kind = kind if boxes.stretched else "stable-orbit"
        return Orbit(kind=kind, period=len(boxes), boxes=boxes, **located)

    @property
    def region(self) -> list[Box]:
        return list(self.points)

    @property
    def stability(self) -> str:
        """Whether it is stable, a saddle or repelling."""
        u = self.boxes.stretched
        return "stable" if u == 0 else "repelling" if u == len(self.multipliers) else "saddle"

    @cached_property
    def hull(self) -> Interval:
        """Floats around `points`."""
        ends = np.array([[list(map(nearest_float, side)) for side in p] for p in self.points])
        return Interval.outward(ends[..., 0], ends[..., 1])

    def lies_in(self, box: Box) -> bool:
        """Whether it is proved to lie in the user's box, and not just beyond a side."""
        sides = (pair for point in self.points for pair in zip(point, box, strict=True))
        return bool(self.kept) or all(a <= lo and hi <= b for (lo, hi), (a, b) in sides)

    def keeping(self, f: Map, boxes: Boxes, box: Box) -> "Orbit":
        """With ``kept``, if it needs that and it is proved. ``boxes`` are those of its cycles."""
        if boxes.stretched or self.lies_in(box):
            return self
        return replace(self, kept=_kept(f, boxes, box))

    def differs(self, other: "Orbit") -> bool:
        """Whether the two are proved to be different orbits."""
        return self.period != other.period or not _overlaps(self.hull, other.hull).any(1).all()

    def meets(self, grid: Grid, cells: Integers) -> Mask:
        """Which cells may hold its first point."""
        found = np.ones(cells.shape[1], bool)
        for axis, row, lo, hi in zip(
            grid.axes, cells, self.hull.lo[0], self.hull.hi[0], strict=True
        ):
            found &= (axis.first_cells(lo) <= row) & (row <= axis.last_cells(hi))
        return found

    def __str__(self) -> str:
        what = "fixed point" if self.period == 1 else f"orbit of period {self.period}"
        return f"a {self.stability} {what}"

    def to_dict(self) -> dict[str, Any]:
        """The form that a certificate holds."""
        stated = {
            "kind": f"{self.stability}-orbit",
            "period": self.period,
            "points": list(map(written, self.points)),
            "multipliers": [list(map(text, disc)) for disc in self.multipliers],
            "stretched": self.boxes.stretched,
            "boxes": self.boxes.packed(),
            "outer": self.outer and self.outer.packed(),
            "kept": self.kept and written(self.kept),
        }
        return {key: value for key, value in stated.items() if value is not None}

    @staticmethod
    def from_dict(stated: dict[str, Any], moving: int) -> "Orbit":
        """The orbit that a verified document states, with so many wide parameters."""
        shape = len(stated["multipliers"]), moving, stated["stretched"]
        return Orbit.of(
            Boxes.unpacked(stated["boxes"], *shape),
            outer=Boxes.unpacked(stated["outer"], *shape) if stated.get("outer") else None,
            points=tuple(map(_read, stated["points"])),
            kept=_read(stated.get("kept", ())) or None,
            multipliers=tuple(Multiplier(*map(rational, disc)) for disc in stated["multipliers"]),
        )


def proved_orbit(f: Map, boxes: Boxes, outer: Boxes, box: Box) -> Orbit | None:
    """The orbit of a cycle of boxes, if that is proved. Likewise its ``outer`` ones."""
    following, hull = np.roll(np.arange(len(boxes)), -1), boxes.hull()
    offset, slope = local(f, boxes, boxes[following])
    if not (strain(offset, slope, boxes.stretched) < 1 - SLACK).all():
        return None
    nested = holds(f, outer, outer[following]).all() and inside(hull, outer).all()
    points = tuple(tuple(map(_decimals, *ends)) for ends in zip(hull.lo, hull.hi, strict=True))
    orbit = Orbit.of(
        boxes, outer=outer if nested else None, points=points, multipliers=_multipliers(slope)
    )
    # With a shorter period, each point would come again.
    least = (_overlaps(orbit.hull, orbit.hull).sum(1) == 1).any()
    return orbit.keeping(f, boxes, box) if least else None


@quiet
def inside(cells: Interval, boxes: Boxes) -> Mask:
    """For each i, whether the i-th cell lies in the i-th box for every s."""
    return _within_reach(cells - around(boxes.centre, boxes.drift), boxes)


def _within_reach(moves: Interval, boxes: Boxes) -> Mask:
    """For each i, whether the i-th move from the i-th box's centre ends in that box."""
    t, u = product(inverse(boxes.frame), moves[:, :, None]), boxes.stretched
    return np.maximum(norm(t[:, :u]), norm(t[:, u:])) < 1 - SLACK


@quiet
def _kept(f: Map, boxes: Boxes, box: Box) -> Box | None:
    """A part of the box that meets the boxes of a stable cycle, and that their points never leave.

    Those points tend to the orbit, so it lies there too. The part is the box, or else the face
    that the boxes cross, where terms that cancel are exact.
    """
    lo, hi = np.array([(Interval.constant(a).hi, Interval.constant(b).lo) for a, b in box]).T
    hull, centres = boxes.hull(), around(boxes.centre, boxes.drift)
    face = Interval(
        np.where((hull.hi > hi).any(0), hi, lo), np.where((hull.lo < lo).any(0), lo, hi)
    )
    for part in Interval(lo, hi), face:
        shared = hull.meet(part)
        # The move from each centre to the nearest point of the part.
        rise, fall = (Interval.point(part.lo) - centres).hi, (Interval.point(part.hi) - centres).lo
        meets = _within_reach(Interval(np.minimum(fall, 0), np.maximum(rise, 0)), boxes).all()
        images = enclose(f.formula, [shared[:, axis] for axis in range(f.dimension)])[0]
        sides = list(zip(images, part.lo, part.hi, strict=True))
        if meets and all(a <= image.lo.min() and image.hi.max() <= b for image, a, b in sides):
            return tuple((Fraction(a), Fraction(b)) for _, a, b in sides)
    return None


def _read(stated: list[list[str]]) -> Box:
    return tuple((rational(lo), rational(hi)) for lo, hi in stated)


def _overlaps(a: Interval, b: Interval) -> Any:
    return ((a.lo[:, None] <= b.hi) & (b.lo <= a.hi[:, None])).all(2)


def _decimals(lo: float, hi: float) -> tuple[Fraction, Fraction]:
    ends = Enclosure.between(Fraction(lo), Fraction(hi), _DIGITS)
    return Fraction(ends.lower), Fraction(ends.upper)


def _multipliers(slopes: Interval) -> tuple[Multiplier, ...]:
    """Smith's discs around the roots of the return map's characteristic polynomial p.

    For distinct z_i, these have the radii d |p(z_i)| / prod |z_i - z_j|.
    """
    d, near = slopes.lo.shape[1], decimal_context(_DIGITS, ROUND_HALF_EVEN).create_decimal
    with working_precision(128):
        steps = [
            arb_mat(d, d, list(map(arb.union, map(arb, lo.flat), map(arb, hi.flat))))
            for lo, hi in zip(slopes.lo, slopes.hi, strict=True)
        ]
        p = reduce(lambda so_far, step: step * so_far, steps).charpoly()
        roots = np.sort_complex(np.roots([float(c) for c in reversed(p.coeffs())]))
        # Roots that the coefficients cannot tell apart are spread out.
        blur = (max(float(c.rad()) for c in p.coeffs()) + 1e-15) ** (1 / d)
        if (abs(roots - roots[:, None]) < blur).sum() > d:
            roots += blur * (np.arange(d) - (d - 1) / 2)
        centres = [(near(z.real), near(z.imag)) for z in sorted(roots, key=abs, reverse=True)]
        z = [acb(str(real), str(imag)) for real, imag in centres]
        radii = (d * abs(acb_poly(p)(a) / prod(a - b for b in z if b is not a)) for a in z)
        up = decimal_context(2, ROUND_CEILING).create_decimal
        return tuple(
            Multiplier(*map(Fraction, (*centre, up(float(radius.upper()) * _WIDER + 1e-15))))
            for centre, radius in zip(centres, radii, strict=True)
        )
