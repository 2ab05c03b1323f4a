"""Interval derivatives of a formula, by the chain rule."""

from typing import Any

from flint import arb

from exactconley.checker.cubical import intervals
from exactconley.checker.cubical.formula import Formula
from exactconley.checker.cubical.intervals import Interval, add, multiply, negative
from exactconley.checker.cubical.parsing import Operation

_ZERO, _ONE = (arb(0), arb(0)), (arb(1), arb(1))


def slopes(
    f: Formula, cell: list[Interval], directions: list[dict[int, Interval]]
) -> list[list[Interval]] | None:
    """Enclose each output's slope along each direction, on a cell and for all the parameters.

    A direction gives the speeds of some variables and parameters, by their places. If two points
    differ by a combination of the directions, their images differ by that combination of some such
    slopes, since a Lipschitz function is the integral of its slope. None leaves this unproved.
    """
    values, found = f.values(cell), []
    if any(values[place] is None for place in f.outputs):
        return None
    for direction in directions:
        speeds: dict[int, Interval | None] = dict(direction)  # What is absent is constant.
        for place, operation in enumerate(f.operations):
            if not speeds.keys().isdisjoint(operation.operands):
                speed = values[place] and _speed(operation, values[place], values, speeds)
                finite = speed and speed[0].is_finite() and speed[1].is_finite()
                speeds[place] = speed if finite else None
        column: list[Any] = [speeds.get(place, _ZERO) for place in f.outputs]
        if None in column:
            return None
        found.append(column)
    return found


def _speed(
    operation: Operation, value: Any, values: list[Any], speeds: dict[int, Any]
) -> Interval | None:
    """The slope of an operation that is continuous on the cell, from those of its operands."""
    name, operands, _ = operation
    moves = [speeds.get(i, _ZERO) for i in operands]
    a, b = values[operands[0]], values[operands[:2][-1]]
    # Almost everywhere on a segment, a continuous choice has the slope of one of its branches.
    if name == "<":
        return intervals.if_less(True, a, b, *moves[2:])
    if name == "==":
        return intervals.if_equal(a, b, *moves[2:])
    if name in ("min", "max"):
        return intervals.if_less(True, a, b, *(moves if name == "min" else reversed(moves)))
    if name == "floor":  # It is continuous, and so constant.
        return _ZERO
    if None in moves:
        return None
    match name:
        case "+":
            return add(*moves)
        case "-":
            return intervals.subtract(*moves)
        case "neg":
            return negative(*moves)
        case "abs":
            return intervals.if_less(True, a, _ZERO, negative(*moves), *moves)
    total = None
    for k, move in enumerate(moves):
        if move is not _ZERO:
            if (partial := _partial(operation, k, a, b, value)) is None:
                return None
            term = multiply(partial, move)
            total = add(total, term) if total else term
    # Dividing last is tighter than dividing each term.
    return intervals.divide(total, b) if total and name == "/" else total or _ZERO


def _partial(
    operation: Operation, k: int, a: Interval, b: Interval, value: Interval
) -> Interval | None:
    """The derivative by operand k, if it is bounded. That of a / b is given times b."""
    match operation.name:
        case "*":
            return a if k else b
        case "/":
            return negative(value) if k else _ONE
        case "power" if operation.value == 2:
            return add(a, a)
        case "power" if (n := operation.value) is not None:
            return multiply((arb(n), arb(n)), intervals.whole_power(int(n.p) - 1, a))
        case "**" if logarithm := intervals.log(a):
            lesser = intervals.exp(multiply(logarithm, intervals.subtract(b, _ONE)))
            return multiply(value, logarithm) if k else multiply(b, lesser)
        case "sqrt":
            return intervals.divide(_ONE, add(value, value))
        case "exp":
            return value
        case "log":
            return intervals.divide(_ONE, a)
        case "sin":
            return intervals.cos(a)
        case "cos":
            return negative(intervals.sin(a))
        case "tanh":
            return intervals.subtract(_ONE, intervals.whole_power(2, value))
    return None
