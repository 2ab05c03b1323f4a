"""Boxes whose first axes are stretched by the map, and whose others are squeezed."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from exactconley.dynamics.boxes.matrices import rounded_up
from exactconley.dynamics.cubical.grid import Floats
from exactconley.exact.interval import Interval


@dataclass(frozen=True, eq=False)
class Boxes:
    """At the parameters s, box i is the points centre[i] + drift[i] s + frame[i] t.

    The first ``stretched`` coordinates of t lie in the Euclidean unit ball, and so do the others.
    The shapes are (n, d), (n, d, d) and (n, d, k), and each float stands for its exact value.
    """

    centre: Floats
    frame: Floats
    drift: Floats
    stretched: int

    def __len__(self) -> int:
        return len(self.centre)

    def __getitem__(self, rows: Any) -> "Boxes":
        return Boxes(self.centre[rows], self.frame[rows], self.drift[rows], self.stretched)

    @staticmethod
    def joined(parts: Sequence["Boxes"]) -> "Boxes":
        """Boxes with equally many stretched axes, one part after another."""
        arrays = zip(*((part.centre, part.frame, part.drift) for part in parts), strict=True)
        centre, frame, drift = map(np.concatenate, arrays)
        return Boxes(centre, frame, drift, parts[0].stretched)

    def hull(self) -> Interval:
        """Along each axis, an interval that holds the box for every s."""
        return around(self.centre, np.concatenate([self.frame, self.drift], 2))

    def packed(self) -> str:
        """The text that a certificate holds."""
        parts = [part.reshape(len(self), -1) for part in (self.centre, self.frame, self.drift)]
        return base64.b64encode(np.hstack(parts).astype("<f8").tobytes()).decode()

    @staticmethod
    def unpacked(text: str, d: int, k: int, stretched: int) -> "Boxes":
        """The boxes of a verified certificate."""
        rows = np.frombuffer(base64.b64decode(text), "<f8").reshape(-1, d * (1 + d + k))
        centre, frame, drift = np.split(rows, [d, d + d * d], axis=1)
        n = len(rows)
        return Boxes(centre, frame.reshape(n, d, d), drift.reshape(n, d, k), stretched)


def around(centre: Floats, columns: Floats) -> Interval:
    """Enclose the centres plus any combination of the columns with weights from -1 to 1."""
    reach = rounded_up(np.abs(columns).sum(2), columns.shape[2])
    return Interval.point(centre) + Interval(-reach, reach)
