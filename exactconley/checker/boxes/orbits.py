"""The field ``orbits``: each one's cycle of boxes, points, least period and multipliers."""

from itertools import combinations
from math import prod
from typing import Any, NamedTuple, TypeAlias

from flint import acb, acb_poly, arb, arb_mat, fmpq

from exactconley import limits
from exactconley.checker.boxes.arcs import holds, is_arc, local, norm
from exactconley.checker.boxes.boxes import Box, read_boxes, seen_from
from exactconley.checker.cubical.formula import Formula
from exactconley.checker.reading import expect, fields, integer, items, need, numbers, require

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
    orbits = [_orbit(f, claims, f"orbits[{i}]") for i, claims in enumerate(listed)]
    for (a, _), (b, _) in combinations(orbits, 2):
        differ = len(a) != len(b) or any(_misses(point, b) for point in a)
        need(differ, "orbits", "two of them may be the same orbit")
    return orbits


def contains(outer: Box, inner: Box) -> bool:
    """Whether one box holds the other, for every s."""
    t, u = [[lo.union(hi)] for lo, hi in seen_from(outer, inner)], outer.stretched
    return bool(norm(t[:u]) <= 1 and norm(t[u:]) <= 1)


def _orbit(f: Formula, stated: object, name: str) -> Orbit:
    claims, d = fields(stated, name, _FIELDS, ("outer",)), f.grid.dimension
    u = integer(claims["stretched"], f"{name}.stretched")
    boxes = read_boxes(claims["boxes"], f"{name}.boxes", f, u)
    n = len(boxes)
    expect(1 <= n <= limits.ORBIT_PERIOD, f"{name}.boxes", "they are none, or past the limit")
    slope = arb_mat(d, d, [i == j for i in range(d) for j in range(d)])
    for i, box in enumerate(boxes):
        g = local(f, box, boxes[(i + 1) % n])
        need(g is not None and is_arc(g, u), f"{name}.boxes", f"box {i} has no arc to the next")
        assert g is not None
        slope = g[1] * slope

    points = [
        [numbers(side, f"{name}.points[{i}]", 2) for side in items(point, f"{name}.points[{i}]", d)]
        for i, point in enumerate(items(claims["points"], f"{name}.points", n))
    ]
    for box, point in zip(boxes, points, strict=True):
        held = all(a <= lo and hi <= b for (lo, hi), (a, b) in zip(box.hull(), point, strict=True))
        need(held, f"{name}.points", "they do not hold the boxes")
    once = any(_misses(point, points[:i] + points[i + 1 :]) for i, point in enumerate(points))
    need(once, f"{name}.period", "the orbit may have a shorter period")
    require(integer(claims["period"], f"{name}.period") == n, f"{name}.period", f"it is {n}")
    kind = "stable-orbit" if u == 0 else "repelling-orbit" if u == d else "saddle-orbit"
    require(claims["kind"] == kind, f"{name}.kind", f"it is {kind}")
    _prove_multipliers(slope, claims["multipliers"], f"{name}.multipliers")

    outer = read_boxes(claims["outer"], f"{name}.outer", f, u) if "outer" in claims else []
    expect(len(outer) in (0, n), f"{name}.outer", "it must have a box for each point")
    for i, box in enumerate(outer):
        around = contains(box, boxes[i]) and holds(f, box, outer[(i + 1) % n])
        need(around, f"{name}.outer", f"box {i} misses the orbit, or has no arc to the next")
    return Orbit(points, outer)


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
