"""Boxes: how they are written, where they lie, and whether two of them meet."""

import base64
import struct
from collections.abc import Sequence
from math import isfinite
from typing import Any, NamedTuple

from flint import arb_mat

from exactconley import limits
from exactconley.checker.cubical.formula import Formula
from exactconley.checker.cubical.intervals import Interval
from exactconley.checker.reading import expect, malformed

# Enough that Arb's rounding is far below that of the floats in which boxes are found.
PRECISION = 128


class Box(NamedTuple):
    """At the parameters s, the points centre + drift s + frame t. ``inverse`` is the frame's.

    The first ``stretched`` coordinates of t lie in the Euclidean unit ball, and so do the others.
    """

    centre: arb_mat
    frame: arb_mat
    drift: arb_mat
    inverse: arb_mat
    stretched: int

    def hull(self) -> list[Interval]:
        """Along each axis, an interval that holds the box for every s."""
        return around(self.centre, self.frame, self.drift)


def moving(f: Formula) -> list[str]:
    """The wide parameters, in order. Each is its middle plus its radius times its entry of s."""
    ranges = f.parameters.items()
    return sorted(name for name, (lo, hi) in ranges if (hi - lo) * 2**30 > max(abs(lo), abs(hi)))


def read_boxes(text: Any, name: str, f: Formula, stretched: int, most: int) -> list[Box]:
    """The boxes of a string. Call this, and all that uses them, at `PRECISION`."""
    d, k = f.grid.dimension, len(moving(f))
    expect(0 <= stretched <= d, name, f"a box has from 0 to {d} stretched axes")
    expect(k <= limits.WIDE_PARAMETERS, "parameters", "the wide ones are past their limit")
    layout = struct.Struct(f"<{d * (1 + d + k)}d")
    try:
        content = base64.b64decode(text, validate=True)
        rows = layout.iter_unpack(content)
    except (TypeError, ValueError, struct.error):
        raise malformed(text, name, f"boxes of {layout.size} bytes each, in base 64") from None
    expect(len(content) <= most * layout.size, name, f"their number is past the limit of {most:,}")
    boxes, still = [], arb_mat(d, 0)
    for row in rows:
        expect(all(map(isfinite, row)), name, "a number is not finite")
        frame = arb_mat(d, d, row[d : d + d * d])
        drift = arb_mat(d, k, row[d + d * d :]) if k else still
        # The inverse of a singular frame is not finite, so every test that uses it fails.
        boxes.append(Box(arb_mat(d, 1, row[:d]), frame, drift, frame.inv(nonstop=True), stretched))
    return boxes


def around(centre: arb_mat, *spans: arb_mat) -> list[Interval]:
    """Enclose a point plus any combination of the spans' columns, with weights from -1 to 1."""
    return [(c - r, c + r) for c, r in zip(centre.entries(), reach(*spans), strict=True)]


def reach(*spans: arb_mat) -> list[Any]:
    """For each row, the sum of the sizes of the matrices' entries."""
    totals: list[Any] = [0] * spans[0].nrows()
    for span in spans:
        width = span.ncols()
        for k, entry in enumerate(span.entries()):
            totals[k // width] += abs(entry)
    return totals


def lies_in(inner: Sequence[Any], outer: Sequence[Any]) -> bool:
    """Whether one product of intervals is proved to lie in another."""
    return all(a <= lo and hi <= b for (lo, hi), (a, b) in zip(inner, outer, strict=True))


def apart(a: Box, b: Box) -> bool:
    """Whether, for each s, one of the boxes lies beyond the other along one of that one's axes."""
    return any(
        lo > 1 or hi < -1 for near, far in ((a, b), (b, a)) for lo, hi in seen_from(near, far)
    )


def seen_from(near: Box, far: Box) -> list[Interval]:
    """Enclose each of the coordinates t of ``near`` on the box ``far``, for every s."""
    back = near.inverse
    offset, lag = far.centre - near.centre, far.drift - near.drift
    return around(back * offset, back * far.frame, back * lag)
