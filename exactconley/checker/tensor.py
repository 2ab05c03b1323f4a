"""The tensor-spline model: the probability of its band, and the images that the band allows."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from flint import arb, fmpq

from exactconley import limits
from exactconley.checker import assumptions
from exactconley.checker.assumptions import Assumptions, spanned
from exactconley.checker.cubical.dynamics import FIELDS, prove_dynamics
from exactconley.checker.cubical.grid import read_grid
from exactconley.checker.cubical.rectangles import Image
from exactconley.checker.enclosures import Known, Stated, prove_inside, prove_reached
from exactconley.checker.line.space import Bounds
from exactconley.checker.reading import (
    expect,
    fields,
    integer,
    integers,
    items,
    kind_of,
    need,
    number,
    numbers,
)
from exactconley.checker.tensor_band import Bound, Cell
from exactconley.checker.tensor_posterior import Law, failure_bound

_FIELDS = "samples", "model", "band", "probability", "failure", "confidence", "reached"

Range = tuple[fmpq, fmpq]
# From a cell and the number of cells along each axis, a component's values in its range's units.
_Component = Callable[[Cell, int], Bounds]


def verify_samples(document: dict[str, Any]) -> Assumptions:
    """Prove a certificate of the format exactconley-cubical that has a ``model``."""
    fields(document, "", (*FIELDS, *_FIELDS), ("space",))
    box = [(lo, hi) for lo, hi in read_grid(document).box]
    claimed = items(document["levels"], "levels") or document["reached"] is False
    expect(claimed, "levels", "without them nothing is claimed, so no confidence is reached")
    image, model = prove_band(document, box)
    prove_dynamics(document, image, _space(document, box))
    return model


def _space(document: dict[str, Any], box: Sequence[Range]) -> list[Bounds]:
    sides = items(document.get("space", [[None, None]] * len(box)), "space", len(box))
    space = [Bounds.of(side, f"space[{a}]") for a, side in enumerate(sides)]
    for a, side in enumerate(space):
        expect(side.holds(*box[a]), f"space[{a}]", "it does not hold the box's side")
    return space


def prove_band(document: dict[str, Any], box: Sequence[Range]) -> tuple[Image, Assumptions]:
    """Prove that the map lies in the band with the stated probability.

    Returns the image of a cell, on a grid of so many cells to an axis, and what that assumes.
    """
    d, space = len(box), _space(document, box)
    expect(d in (2, 3), "model", "it needs two or three dimensions")
    model = fields(document["model"], "model", ("kind", "range", "components"))
    kind_of(model, "model", ("tensor-spline",))
    for a, ends in enumerate(items(model["range"], "model.range", d)):
        same = numbers(ends, f"model.range[{a}]", 2) == list(box[a])
        expect(same, f"model.range[{a}]", "it is not the box's side")
    x, y = _samples(document["samples"], d)
    for a, (lo, hi) in enumerate(box):
        expect(lo <= min(x[a]) and max(x[a]) <= hi, f"samples.x[{a}]", "one is outside the range")
    units = [_in_units(column, ends) for column, ends in zip(x, box, strict=True)]

    components: list[_Component] = []
    failure, priors = [], []
    unusual: list[str] = []
    bands = items(document["band"], "band", d)
    for k, stated in enumerate(items(model["components"], "model.components", d)):
        name = f"model.components[{k}]"
        if isinstance(stated, dict) and "copies" in stated:
            axis = integer(fields(stated, name, ("copies",))["copies"], f"{name}.copies")
            expect(0 <= axis < d and x[axis] == y[k], name, "it is not a copy of that column of x")
            expect(bands[k] is None, f"band[{k}]", "a copy has no band")
            priors.append(f"y[{k}] is exactly x[{axis}]")
            components.append(partial(_copied, axis, box[axis], box[k]))
        else:
            law = _law(stated, name, len(y[k]), d, box[k][1] - box[k][0])
            lower, upper = _band(bands[k], f"band[{k}]", [2 * p + 3 for p in law.pieces])
            most, residuals = failure_bound(law, units, _in_units(y[k], box[k]), lower, upper)
            need(most.is_finite(), name, "its posterior may not exist")
            failure.append(most)
            priors.append(f"y[{k}] has {_prior_words(law)}")
            unusual += assumptions.of_weights([(1, w) for w in law.weights], f"y[{k}]")
            kept = (None if end is None else _in_units([end], box[k])[0] for end in space[k])
            unusual += assumptions.of_fit(residuals, Bounds(*kept), f"y[{k}]")
            components.append(partial(_between, lower, upper))
    _prove_probability(document, failure)

    def image(cell: Cell, cells: int) -> list[Bounds]:
        sides = []
        for component, (lo, hi) in zip(components, box, strict=True):
            low, high = (e if e is None else lo + (hi - lo) * e for e in component(cell, cells))
            sides.append(Bounds(low, high))
        return sides

    for a, column in enumerate(x):
        unusual += assumptions.of_reach((min(column), max(column)), box[a], f"x[{a}]")
    assumes = (
        f"that the {len(x[0]):,} samples are a tensor spline plus independent Gaussian noise, "
        f"with the prior that the certificate chose: {'; '.join(priors)}"
    )
    return image, Assumptions("tensor-spline", assumes, tuple(unusual)).within(space)


def _prior_words(law: Law) -> str:
    pieces = " x ".join(map(str, law.pieces))
    return f"{pieces} pieces, stiffness {spanned(law.stiffness)} and weights {spanned(law.weights)}"


def _prove_probability(document: dict[str, Any], failures: list[arb]) -> None:
    # The claims can hold although the map leaves the band, so only one side is known.
    def known(bits: int) -> list[Known]:
        most = sum(failures, arb(0))
        return [Known(1 - most, arb(1)), Known(arb(0), most)]

    stated = [Stated.of(document[name], name) for name in ("probability", "failure")]
    prove_inside(stated, known)
    prove_reached(document, *stated)


def _samples(value: object, d: int) -> tuple[list[list[fmpq]], list[list[fmpq]]]:
    given = fields(value, "samples", ("x", "y"))
    count, most = (
        len(items(items(given["x"], "samples.x", d)[0], "samples.x[0]")),
        limits.TENSOR_SAMPLES,
    )
    expect(1 <= count <= most, "samples.x[0]", f"it needs 1 to {most:,} numbers")
    x, y = (
        [
            numbers(column, f"samples.{side}[{a}]", count)
            for a, column in enumerate(items(given[side], f"samples.{side}", d))
        ]
        for side in "xy"
    )
    return x, y


def _in_units(column: list[fmpq], ends: Range) -> list[fmpq]:
    lo, width = ends[0], ends[1] - ends[0]
    return [(value - lo) / width for value in column]


def _law(value: object, name: str, count: int, d: int, width: fmpq) -> Law:
    given = fields(value, name, ("pieces", "order", "stiffness", "weights", "floor"))
    pieces = integers(given["pieces"], f"{name}.pieces", d)
    along, most = limits.TENSOR_PIECES, limits.TENSOR_COEFFICIENTS
    expect(
        all(1 <= p <= along for p in pieces) and math.prod(p + 3 for p in pieces) <= most,
        f"{name}.pieces",
        f"the limits are 1 to {along} along an axis, and {most:,} coefficients",
    )
    order = integer(given["order"], f"{name}.order")
    expect(order in (2, 3), f"{name}.order", "it is not 2 or 3")
    expect(count > order**d, f"{name}.order", f"it needs more than {order**d} samples")
    stiffness = numbers(given["stiffness"], f"{name}.stiffness", d)
    weights = [fmpq(1)] * count
    if given["weights"] is not None:
        weights = numbers(given["weights"], f"{name}.weights", count)
    floor = number(given["floor"], f"{name}.floor")
    positive = min(*stiffness, *weights, floor) > 0
    expect(positive, name, "its stiffness, weights and floor must be positive")
    return Law(pieces, order, stiffness, weights, floor / width**2)


def _band(value: object, name: str, shape: list[int]) -> tuple[Bound, Bound]:
    given, bounds = fields(value, name, ("lower", "upper")), []
    for side, sign in (("lower", 1), ("upper", -1)):
        listed = items(given[side], f"{name}.{side}", math.prod(shape))
        steps = [c if c is None else integer(c, f"{name}.{side}") for c in listed]
        expect(all(abs(c or 0) < 2**50 for c in steps), f"{name}.{side}", "one is past 2^50")
        bounds.append(Bound(steps, shape, sign))
    return bounds[0], bounds[1]


def _between(lower: Bound, upper: Bound, cell: Cell, cells: int) -> Bounds:
    return Bounds(lower.on_cell(cell, cells), upper.on_cell(cell, cells))


def _copied(axis: int, source: Range, target: Range, cell: Cell, cells: int) -> Bounds:
    ends = [source[0] + (source[1] - source[0]) * fmpq(cell[axis] + s, cells) for s in (0, 1)]
    return Bounds(*_in_units(ends, target))
