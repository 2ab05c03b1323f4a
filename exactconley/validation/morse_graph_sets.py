"""A claimed Morse set: a union of the boxes that come from halving the sides of the whole box."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from exactconley.dynamics.cubical.grid import Box, Integers
from exactconley.dynamics.cubical.keys import TooLargeError
from exactconley.errors import InputError, shown
from exactconley.exact.arguments import listed
from exactconley.exact.column import Mask

# Another program's corners are floats. Within this share of a box's side, they mean a grid line.
_ROUNDING = 1e-4
_MOST_HALVINGS = 30


@dataclass(frozen=True, eq=False)
class ClaimedSet:
    """Box j is cell ``places[a, j]`` of ``sizes[a, j]`` along axis a."""

    places: Integers
    sizes: Integers

    @classmethod
    def of(cls, value: Any, name: str, box: Box) -> Self:
        """Read rows that each have a box's lowest corner and then its highest."""
        d = len(box)
        expected = f"a list of boxes, each of {2 * d} numbers: the lower ends, then the upper ones"
        rows = listed(value, name, expected)
        try:
            corners = np.array(rows, float)
        except (TypeError, ValueError, OverflowError):
            corners = np.empty(0)
        if corners.shape != (len(rows), 2 * d):
            raise InputError(f"{name}: {shown(value)} is not {expected}")
        lo, hi = np.array(box, float).T
        with np.errstate(all="ignore"):
            starts, stops = ((end - lo) / (hi - lo) for end in (corners[:, :d], corners[:, d:]))
            sizes = 2 ** np.rint(-np.log2(stops - starts)).clip(0, _MOST_HALVINGS)
            places = np.rint(starts * sizes)
            errors = np.maximum(abs(starts * sizes - places), abs(stops * sizes - places - 1))
        fits = ((errors < _ROUNDING) & (places >= 0) & (places < sizes)).all(1)
        if not fits.all():
            k = int(fits.argmin())
            raise InputError(
                f"{name}[{k}]: {shown(rows[k])} does not come from halving the sides of the box; "
                "give as box the bounds that the program was run with"
            )
        return cls(places.T.astype(np.int64), sizes.T.astype(np.int64))

    @cached_property
    def finest(self) -> int:
        """The most cells along an axis of any box's grid."""
        return int(self.sizes.max())

    def compare(self, cells: Integers, size: int) -> tuple[Mask, Mask]:
        """Which cells of a grid overlap a box of the set, and which lie in one."""
        meets, holds = np.zeros((2, cells.shape[1]), bool)
        for shape, places in self.by_shape:
            coarse = np.minimum(shape, size)
            keys = np.ravel_multi_index(tuple(places // (shape // coarse)[:, None]), coarse)
            own = np.ravel_multi_index(tuple(cells // (size // coarse)[:, None]), coarse)
            found = np.isin(own, keys)
            meets |= found
            holds |= found & (shape <= size).all()
        return meets, holds

    def cells(self, most: int) -> Integers:
        """The set as cells of its finest grid."""
        size = self.finest
        if (size // self.sizes).prod(0, dtype=float).sum() > most:
            raise TooLargeError("the cells of a claimed set", most)
        parts = []
        for shape, own in self.by_shape:
            split = size // shape
            inner = np.indices(split.tolist()).reshape(len(shape), 1, -1)
            parts.append(((own * split[:, None])[:, :, None] + inner).reshape(len(shape), -1))
        grid = (size,) * len(self.sizes)
        keys = np.unique(np.ravel_multi_index(tuple(np.hstack(parts)), grid))
        return np.array(np.unravel_index(keys, grid), np.int32)

    @cached_property
    def by_shape(self) -> list[tuple[Integers, Integers]]:
        """For each size of box, the cells of its grid along each axis, and the boxes' places."""
        shapes = np.unique(self.sizes, axis=1).T
        return [(shape, self.places[:, (shape == self.sizes.T).all(1)]) for shape in shapes]
