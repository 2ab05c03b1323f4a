"""The field ``orbits``: each one's cycle of boxes, points, least period and multipliers."""

from math import prod
from typing import Any, NamedTuple, TypeAlias

from flint import acb, acb_poly, arb, arb_mat, fmpq

from exactconley import limits
from exactconley.checker.boxes.arcs import holds, is_arc, local, norm
from exactconley.checker.boxes.boxes import Box, around, lies_in, read_boxes, seen_from
from exactconley.checker.cubical.formula import Formula
from exactconley.checker.cubical.intervals import maximum, minimum
from exactconley.checker.cubical.rectangles import MANY_BITS
from exactconley.checker.reading import expect, fields, integer, items, need, numbers, require
from exactconley.precision import working_precision

_FIELDS = "kind", "period", "points", "multipliers", "stretched", "boxes"

# The [lo, hi] of each axis.
Point: TypeAlias = list[list[fmpq]]


class Orbit(NamedTuple):
    """Where its points are, and the boxes in which it is the only one, if those are stated."""

    points: list[Point]
    outer: list[Box]


def prove_orbits(f: Formula, stated: object) -> list[Orbit]:
    """Prove each orbit, and that no two are the same."""
    listed = items(stated, "orbits")
    expect(len(listed) <= limits.ORBITS, "orbits", "they are past the limit on orbits")
    orbits: list[Orbit] = []
    for i, claims in enumerate(listed):
        new = _orbit(f, claims, f"orbits[{i}]")
        for old in (each.points for each in orbits if len(each.points) == len(new.points)):
            differ = any(_misses(point, new.points) for point in old)
            need(differ, f"orbits[{i}]", "an earlier one may be the same orbit")
        orbits.append(new)
    return orbits


def contains(outer: Box, inner: Box) -> bool:
    """Whether one box holds the other, for every s."""
    t, u = [[lo.union(hi)] for lo, hi in seen_from(outer, inner)], outer.stretched
    return bool(norm(t[:u]) <= 1 and norm(t[u:]) <= 1)


def _orbit(f: Formula, stated: object, name: str) -> Orbit:
    claims, d = fields(stated, name, _FIELDS, ("outer", "kept")), f.grid.dimension
    u = integer(claims["stretched"], f"{name}.stretched")
    boxes = read_boxes(claims["boxes"], f"{name}.boxes", f, u, limits.ORBIT_PERIOD)
    expect(n := len(boxes), f"{name}.boxes", "there are none")
    slope = arb_mat(d, d, [i == j for i in range(d) for j in range(d)])
    for i, box in enumerate(boxes):
        g = local(f, box, boxes[(i + 1) % n])
        need(g is not None and is_arc(g, u), f"{name}.boxes", f"box {i} has no arc to the next")
        assert g is not None
        slope = g[1] * slope

    place = f"{name}.points"
    points = [_sides(point, place, d) for point in items(claims["points"], place, n)]
    need(all(map(lies_in, map(Box.hull, boxes), points)), place, "they do not hold the boxes")
    once = any(_misses(point, points[:i] + points[i + 1 :]) for i, point in enumerate(points))
    need(once, f"{name}.period", "the orbit may have a shorter period")
    require(integer(claims["period"], f"{name}.period") == n, f"{name}.period", f"it is {n}")
    kind = "stable-orbit" if u == 0 else "repelling-orbit" if u == d else "saddle-orbit"
    require(claims["kind"] == kind, f"{name}.kind", f"it is {kind}")
    _prove_multipliers(slope, claims["multipliers"], f"{name}.multipliers")
    if "kept" in claims:
        _prove_kept(f, boxes, claims["kept"], f"{name}.kept")

    outer = read_boxes(claims.get("outer", ""), f"{name}.outer", f, u, n)
    expect(len(outer) in (0, n), f"{name}.outer", "it must have a box for each point")
    for i, box in enumerate(outer):
        nested = contains(box, boxes[i]) and holds(f, box, outer[(i + 1) % n])
        need(nested, f"{name}.outer", f"box {i} misses the orbit, or has no arc to the next")
    return Orbit(points, outer)


def _sides(stated: object, name: str, d: int) -> Point:
    return [numbers(side, name, 2) for side in items(stated, name, d)]


@working_precision(MANY_BITS)
def _prove_kept(f: Formula, boxes: list[Box], stated: object, name: str) -> None:
    """That a stable orbit lies in a part of the map's box, since points that tend to it do."""
    part = _sides(stated, name, f.grid.dimension)
    expect(all(lo <= hi for lo, hi in part), name, "it is empty")
    need(lies_in(part, f.grid.box), name, "it must be a part of the box")
    sides = [(arb(lo), arb(hi)) for lo, hi in part]
    for box in boxes:
        need(box.stretched == 0, name, "the orbit must be stable")
        centres = zip(around(box.centre, box.drift), sides, strict=True)
        # The move from the centre to the nearest point of the part.
        move = arb_mat([[(a - lo).max(0).union((b - hi).min(0))] for (lo, hi), (a, b) in centres])
        need(norm((box.inverse * move).tolist()) <= 1, name, "it may miss one of the boxes")
        pairs = zip(box.hull(), sides, strict=True)
        values = f.values([(maximum(a, b)[0], minimum(a, b)[1]) for a, b in pairs])
        image = [values[place] for place in f.outputs]
        need(None not in image and lies_in(image, part), name, "the map may leave it")


def _misses(point: Point, others: list[Point]) -> bool:
    return all(
        any(b < lo or hi < a for (a, b), (lo, hi) in zip(point, other, strict=True))
        for other in others
    )


def _prove_multipliers(slope: arb_mat, stated: Any, name: str) -> None:
    """Each stated disc must hold Smith's disc around its centre."""
    d, polynomial = slope.nrows(), acb_poly(slope.charpoly())
    discs = [numbers(disc, name, 3) for disc in items(stated, name, d)]
    centres = [acb(arb(real), arb(imag)) for real, imag, _ in discs]
    for i, z in enumerate(centres):
        apart = prod(z - other for other in centres[:i] + centres[i + 1 :])
        need(d * abs(polynomial(z) / apart) <= discs[i][2], name, f"disc {i} is too small to prove")
