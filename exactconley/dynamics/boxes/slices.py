"""A stable orbit over long intervals of parameters, proved on many thin slices of them at once.

One cycle of boxes holds only on short intervals, since the orbit's path bends away from the boxes'
straight drift. Each slice has its own cycle, and so its own certificate.
"""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from exactconley.dynamics.boxes.arcs import SLACK, local, strain
from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.orbits import Orbit
from exactconley.dynamics.findings import Box
from exactconley.exact.formula import Parameter
from exactconley.exact.interval import Interval


class Slices:
    """Each wide parameter of f, cut into so many equal ``parts``, a power of two.

    Boxes for all the slices come point by point: those of the first point, then those of the next.
    """

    def __init__(self, f: Map, parts: Sequence[int]) -> None:
        self.f, self.parts = f, np.array(parts)
        self.places = np.indices(parts).reshape(len(parts), -1).T
        self.middles = (2 * self.places + 1) / self.parts - 1  # As values of f's s, and exact.

    def __len__(self) -> int:
        return len(self.places)

    def parameters(self, k: int) -> list[Parameter]:
        """The intervals of the k-th slice."""
        cuts = zip(self.f.moving, self.places[k].tolist(), self.parts.tolist(), strict=True)
        return [
            Parameter(name, lo + (hi - lo) * j / parts, lo + (hi - lo) * (j + 1) / parts)
            for (name, lo, hi), j, parts in cuts
        ]

    def local(self, boxes: Boxes) -> tuple[Interval, Interval]:
        """`local`, from each box to the next of its slice."""
        f = self.f.sliced(np.tile(self.middles, (len(boxes) // len(self), 1)), self.parts)
        return local(f, boxes, boxes[np.roll(np.arange(len(boxes)), -len(self))])

    def proved(self, boxes: Boxes, box: Box) -> Orbit | None:
        """If every slice's orbit is proved to lie in the box, one whose points hold them all."""
        # Twice the slack, since a slice's own certificate is proved with other roundings.
        if not (strain(*self.local(boxes), 0) < 1 - 2 * SLACK).all():
            return None
        hull, shape = boxes.hull(), (-1, len(self), self.f.dimension)
        lo, hi = hull.lo.reshape(shape), hull.hi.reshape(shape)
        # With a shorter period, the first point would come again.
        if ((lo[0] <= hi[1:]) & (lo[1:] <= hi[0])).all(2).any():
            return None
        ends = np.stack([lo.min(1), hi.max(1)], -1).tolist()
        points = tuple(tuple((Fraction(a), Fraction(b)) for a, b in point) for point in ends)
        orbit = Orbit.of(boxes[:: len(self)], outer=None, points=points, multipliers=())
        orbit = orbit.keeping(self.f, boxes, box)
        return orbit if orbit.lies_in(box) else None
