"""Noisy samples, in the order in which they were given. An x may repeat."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from exactconley.errors import InputError
from exactconley.exact.column import Column


@dataclass(frozen=True, eq=False, repr=False)
class Observations:
    """Rows (x, y), where y is f(x) plus noise."""

    x: Column
    y: Column

    @classmethod
    def of(cls, x: Any, y: Any) -> Self:
        """Read two sequences of numbers."""
        xs, ys = Column.of(x, "x"), Column.of(y, "y")
        if len(xs) != len(ys):
            raise InputError(f"x has {len(xs)} values and y has {len(ys)}; give one y for each x")
        return cls(xs, ys)

    def __len__(self) -> int:
        return len(self.x)

    @cached_property
    def by_x(self) -> "Observations":
        """The same rows, sorted by their exact x."""
        order = self.x.argsort()
        return Observations(self.x.take(order), self.y.take(order))

    def check_enough(self, rows: int, places: int) -> None:
        """Refuse fewer rows, or fewer different x's, than a model needs."""
        if len(self) < rows:
            raise InputError(
                f"{len(self)} samples are too few to tell a map from its noise; give at least "
                f"{rows}, or give sigma2 if they are exact"
            )
        distinct = 1 + np.count_nonzero(np.diff(self.by_x.x.floats))
        if distinct < places:
            raise InputError(
                f"the samples have only {distinct} different x, which leaves the map's shape open; "
                f"measure it at {places} places or more"
            )

    def __repr__(self) -> str:
        return f"<{len(self)} noisy samples>"
