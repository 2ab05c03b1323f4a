"""The image of a cell under a formula, and the proof that the formula is continuous there."""

from collections.abc import Callable
from functools import partial
from operator import add, mul, neg, sub, truediv
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq, fmpq_mpoly_ctx

from exactconley.checker.cubical import intervals
from exactconley.checker.cubical.grid import Cell, Grid
from exactconley.checker.cubical.intervals import Interval
from exactconley.checker.cubical.parsing import Operation, parse
from exactconley.checker.cubical.rectangles import BITS
from exactconley.checker.reading import expect, fields, numbers
from exactconley.precision import working_precision

# The ends of each parameter's interval, by name.
Parameters: TypeAlias = dict[str, list[fmpq]]
_Step: TypeAlias = tuple[Callable[..., Interval | None], tuple[int, ...], bool]

_FUNCTIONS: dict[str, Callable[..., Interval | None]] = {
    "+": intervals.add,
    "-": intervals.subtract,
    "*": intervals.multiply,
    "/": intervals.divide,
    "**": intervals.real_power,
    "==": intervals.if_equal,
    "neg": intervals.negative,
    "abs": intervals.absolute,
    "min": intervals.minimum,
    "max": intervals.maximum,
    **{f: getattr(intervals, f) for f in ("exp", "log", "sqrt", "sin", "cos", "tanh", "floor")},
}
# The cost of each transcendental function, against a product's.
_DEAR = {"exp": 2, "tanh": 2, **dict.fromkeys(("log", "sin", "cos", "**"), 10)}
_ARITHMETIC: dict[str, Any] = {"+": add, "-": sub, "*": mul, "/": truediv, "neg": neg}
# Polynomials are sought only in short formulas, and a larger one than this is left unexpanded.
_PARTS, _TERMS, _DEGREE, _BITS = 600, 100, 16, 4096


def read_parameters(value: object) -> Parameters:
    """The field ``parameters``."""
    stated = fields(value, "parameters", (), value if isinstance(value, dict) else ())
    parameters = {name: numbers(ends, f"parameters.{name}", 2) for name, ends in stated.items()}
    expect(all(lo <= hi for lo, hi in parameters.values()), "parameters", "an interval is empty")
    return parameters


class Formula:
    """A map on the box of a grid, for every value of its parameters."""

    def __init__(self, text: object, grid: Grid, parameters: Parameters | None = None) -> None:
        self.grid, self.parameters = grid, parameters or {}
        self.operations, self.outputs = parse(text, grid.dimension, list(self.parameters))
        self.cost = sum(_DEAR.get(name, 1) for name, on, _ in self.operations if on) or 1
        self._seamless = _seamless(self.operations)
        self._by_precision: dict[int, tuple[list[Interval | None], list[tuple[int, _Step]]]] = {}

    def image(self, cell: Cell, size: int) -> list[Interval] | None:
        """The natural interval extension on a closed cell, if it proves continuity there."""
        line = self.grid.line
        values = self.values(
            [
                (arb(line(axis, k, size)), arb(line(axis, k + 1, size)))
                for axis, k in enumerate(cell)
            ]
        )
        outputs: list[Any] = [values[i] for i in self.outputs]
        return None if None in outputs else outputs

    def values(self, inputs: list[Interval]) -> list[Interval | None]:
        """Enclose each operation that is proved continuous on a product of intervals.

        ``inputs`` are the variables, and may go on to narrow the parameters.
        """
        if ctx.prec not in self._by_precision:
            self._by_precision[ctx.prec] = self._prepared()
        constants, steps = self._by_precision[ctx.prec]
        values = [*inputs, *constants[len(inputs) :]]
        for place, (function, operands, branches) in steps:
            arguments = [values[i] for i in operands]
            if branches or None not in arguments:
                value = function(*arguments)
                # No operation is ever given a ball that has overflowed.
                if value and value[0].is_finite() and value[1].is_finite():
                    values[place] = value
        return values

    def _prepared(self) -> tuple[list[Interval | None], list[tuple[int, _Step]]]:
        """The constants at the working precision, and the steps that give the other values."""
        values: list[Interval | None] = [None] * len(self.operations)
        for place, (lo, hi) in enumerate(self.parameters.values(), self.grid.dimension):
            values[place] = arb(lo), arb(hi)
        steps = []
        for place, (name, operands, value) in enumerate(self.operations):
            if name in ("number", "pi"):
                constant = arb.pi() if value is None else arb(value)
                values[place] = constant, constant
            elif operands:
                function = _FUNCTIONS.get(name) or (
                    partial(intervals.if_less, place in self._seamless)
                    if value is None
                    else partial(intervals.whole_power, int(value.p))
                )
                if name in _DEAR and ctx.prec > BITS:  # Floats never give these exactly.
                    function = partial(_briefly, function)
                steps.append((place, (function, operands, name in ("<", "=="))))
        return values, steps


def _briefly(function: Callable[..., Interval | None], *operands: Interval) -> Interval | None:
    """With few bits, unless half of them are lost, as in exp(exp(800))."""
    with working_precision(BITS):
        value = function(*operands)
    sharp = value and min(end.rel_accuracy_bits() for end in value) > BITS // 2
    return value if sharp else function(*operands)


def _seamless(operations: list[Operation]) -> set[int]:
    """The places of where(a < b, yes, no) at which yes = no wherever a = b.

    The proof is an identity yes - no = q (a - b), which is multiplied out, so it does not matter
    how q was found. Its terms are polynomials over Q, with an unknown for each part not expanded.
    """
    if len(operations) > _PARTS or all(each.name != "<" for each in operations):
        return set()
    ring = fmpq_mpoly_ctx.get(("v", len(operations)), "lex")
    known: list[Any] = []
    found = set()
    for place, (name, operands, value) in enumerate(operations):
        parts, polynomial = [known[i] for i in operands], ring.gen(place)
        if name == "<":
            test, jump = parts[0] - parts[1], parts[2] - parts[3]
            if test != 0 and (jump // test) * test == jump:
                found.add(place)
        elif name == "number" and value is not None:
            polynomial = ring.constant(value)
        elif name in _ARITHMETIC and (name != "/" or parts[1].total_degree() == 0):
            polynomial = _ARITHMETIC[name](*parts)
        elif (
            name == "power" and value and (value == 2 or (value <= _DEGREE and len(parts[0]) <= 3))
        ):
            polynomial = parts[0] ** int(value.p)
        large = len(polynomial) > _TERMS or polynomial.total_degree() > _DEGREE
        large = large or any(c.height_bits() > _BITS for c in polynomial.coeffs())
        known.append(ring.gen(place) if large else polynomial)
    return found
