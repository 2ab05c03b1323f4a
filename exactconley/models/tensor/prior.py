"""A stated tensor model: everything but the samples. spec/ defines each field."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from exactconley import limits
from exactconley.dynamics.space import Space
from exactconley.errors import InputError
from exactconley.exact.arguments import positives, record, sized
from exactconley.exact.column import Column
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.numbers import positive, rational, text, whole
from exactconley.exact.points import Points
from exactconley.models import bsplines

Range = tuple[Fraction, Fraction]

KIND = "tensor-spline"


@dataclass(frozen=True)
class Copy:
    """A component of the map that equals one coordinate of its argument, as a lag does."""

    axis: int

    def to_dict(self) -> dict[str, Any]:
        return {"copies": self.axis}


@dataclass(frozen=True, eq=False)
class ComponentPrior:
    """The prior of one component: ``pieces`` and ``stiffness`` by axis, ``weights`` by sample."""

    pieces: tuple[int, ...]
    order: int
    stiffness: tuple[Fraction, ...]
    weights: Column | None
    floor: Fraction

    def freedom(self, samples: int) -> int:
        """The degrees of freedom of the posterior."""
        return samples - int(self.order ** len(self.pieces))

    def to_dict(self) -> dict[str, Any]:
        return {
            "pieces": list(self.pieces),
            "order": self.order,
            "stiffness": list(map(text, self.stiffness)),
            "weights": None if self.weights is None else self.weights.texts(),
            "floor": text(self.floor),
        }


@dataclass(frozen=True, eq=False)
class TensorPrior:
    """A range for each axis, and an independent prior for each component."""

    ranges: tuple[Range, ...]
    components: tuple[Copy | ComponentPrior, ...]

    @classmethod
    def of(cls, stated: Any, x: Points, y: Points, space: Sequence[Space]) -> Self:
        """Read a certificate's ``model``, and check that it suits the samples."""
        given, d = record(stated, "model", "kind", "range", "components"), len(x.columns)
        if given["kind"] != KIND:
            raise InputError(f"model.kind: for samples with {d} columns, give {KIND!r}")
        ranges = []
        for a, ends in enumerate(sized(given["range"], "model.range", d)):
            lo, hi = (rational(end, f"model.range[{a}]") for end in sized(ends, "model.range", 2))
            least, most = extent(x.columns[a])
            if not (lo <= least and most <= hi and lo < hi):
                raise InputError(
                    f"model.range[{a}]: x runs from {text(least)} to {text(most)} along this "
                    "axis; give an interval that holds it"
                )
            if (space[a].clipped(lo), space[a].clipped(hi)) != (lo, hi):
                raise InputError(
                    f"model.range[{a}]: it reaches outside the space {space[a]}; narrow it"
                )
            ranges.append((lo, hi))
        components = [
            _component(entry, f"model.components[{k}]", x, y.columns[k])
            for k, entry in enumerate(sized(given["components"], "model.components", d))
        ]
        return cls(tuple(ranges), tuple(components))

    def to_dict(self) -> dict[str, Any]:
        return {
            "kind": KIND,
            "range": [[text(lo), text(hi)] for lo, hi in self.ranges],
            "components": [component.to_dict() for component in self.components],
        }


def extent(column: Column) -> Range:
    """The least and the greatest value. Rounding is monotone, so the floats narrow the choice."""
    floats = column.floats
    ends = (np.flatnonzero(floats == end) for end in (floats.min(), floats.max()))
    lows, highs = (rows[: 1 if column.cells is None else None].tolist() for rows in ends)
    return min(column[i] for i in lows), max(column[i] for i in highs)


def same(a: Column, b: Column) -> bool:
    """Whether two columns of one length are exactly equal."""
    rows = np.arange(len(a))
    return np.array_equal(a.floats, b.floats) and not a.compare(rows, b, rows).any()


@quiet
def in_units(column: Column, ends: Range) -> Interval:
    """The values, in the units in which a range is [0, 1]."""
    values = Interval.outward(column.floats, column.floats)  # Each float was rounded once.
    return (values - Interval.constant(ends[0])) * Interval.constant(1 / (ends[1] - ends[0]))


def _component(stated: Any, name: str, x: Points, y: Column) -> Copy | ComponentPrior:
    d = len(x.columns)
    if isinstance(stated, Mapping) and "copies" in stated:
        axis = whole(record(stated, name, "copies")["copies"], f"{name}.copies", 0, d - 1)
        if not same(x.columns[axis], y):
            raise InputError(f"{name}: this column of y is not x[:, {axis}]; state a spline for it")
        return Copy(axis)
    given = record(stated, name, "pieces", "order", "stiffness", "weights", "floor")
    pieces = tuple(
        whole(p, f"{name}.pieces", 1, limits.TENSOR_PIECES)
        for p in sized(given["pieces"], f"{name}.pieces", d)
    )
    if bsplines.size(pieces) > limits.TENSOR_COEFFICIENTS:
        raise InputError(
            f"{name}.pieces: they make {bsplines.size(pieces):,} coefficients, past the limit of "
            f"{limits.TENSOR_COEFFICIENTS:,}; give fewer"
        )
    weights = given["weights"]
    if weights is not None:
        weights = Column.of(sized(weights, f"{name}.weights", len(x)), f"{name}.weights")
        positive(extent(weights)[0], f"{name}.weights")
    prior = ComponentPrior(
        pieces,
        whole(given["order"], f"{name}.order", 2, 3),
        positives(given["stiffness"], f"{name}.stiffness", d),
        weights,
        positive(given["floor"], f"{name}.floor"),
    )
    if prior.freedom(len(x)) < 1:
        raise InputError(f"{name}.order: it needs more than {prior.order**d} samples")
    return prior
