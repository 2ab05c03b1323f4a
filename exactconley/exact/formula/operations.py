"""A formula as a list of operations, how one is built, and how an arithmetic runs it.

An arithmetic is a class with a function for each of these operations:

    constant(rational), pi()
    between(lo, hi)             any number between two rationals; only for a formula's parameters
    add, subtract, multiply, divide, negative, square, absolute, minimum, maximum, floor
    exp, log, sqrt, sin, cos, tanh
    power(a, n)                 for a whole number n >= 3
    real_power(a, b)            exp(b log a) for a > 0; at a = 0, it is 0 for b > 0 and 1 for b = 0
    if_less(a, b, yes, no)      and likewise if_equal; the side that is not taken may be undefined
"""

import operator
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from exactconley import limits
from exactconley.exact.numbers import text

_LARGEST = 10**limits.EXPONENT
_RATIONAL: dict[str, Callable[..., Fraction]] = {
    "add": operator.add,
    "subtract": operator.sub,
    "multiply": operator.mul,
    "divide": operator.truediv,
    "negative": operator.neg,
}
# The cost of each transcendental function, against a product's.
_DEAR = {"exp": 2, "tanh": 2, **dict.fromkeys(("log", "sin", "cos", "real_power"), 10)}
# Each comparison's test, whether it swaps the two sides, and its value where the test holds.
_COMPARISONS = {
    "less": ("if_less", False, 1),
    "greater": ("if_less", True, 1),
    "less_equal": ("if_less", True, 0),
    "greater_equal": ("if_less", False, 0),
    "equal": ("if_equal", False, 1),
    "not_equal": ("if_equal", False, 0),
}


class Parameter(NamedTuple):
    """A named number that is known only to lie in [lo, hi]."""

    name: str
    lo: Fraction
    hi: Fraction

    def __str__(self) -> str:
        if self.lo == self.hi:
            return f"{self.name} = {text(self.lo)}"
        return f"{self.name} in [{text(self.lo)}, {text(self.hi)}]"


class Operation(NamedTuple):
    """``operands`` are places of earlier operations."""

    name: str
    operands: tuple[int, ...] = ()
    detail: Any = None  # A variable's name, a `Parameter`, a constant or a power's exponent.


@dataclass(frozen=True)
class Formula:
    """The variables come first among the operations. ``results`` are the outputs' places."""

    variables: tuple[str, ...]
    operations: tuple[Operation, ...]
    results: tuple[int, ...]

    @property
    def parameters(self) -> list[Parameter]:
        """Those that are intervals, by name. One with a single value has become a constant."""
        return sorted(detail for name, _, detail in self.operations if name == "parameter")

    @property
    def cost(self) -> int:
        """The operations as the limits on work count them."""
        return sum(_DEAR.get(each.name, 1) for each in self.operations)

    def within(self, parameters: Sequence[Parameter]) -> "Formula":
        """The same formula, with other intervals for some of its parameters."""
        new = {each.name: Operation("parameter", (), each) for each in parameters}
        operations = (
            new.get(each.detail.name, each) if each.name == "parameter" else each
            for each in self.operations
        )
        return Formula(self.variables, tuple(operations), self.results)

    def replay(
        self, arithmetic: Any, given: Mapping[str, Any] | None = None
    ) -> Callable[..., list[Any]]:
        """The function from the variables' values to the value of every operation.

        A parameter has the value that is ``given`` for its name, and otherwise its whole interval.
        """
        count = len(self.variables)
        known: list[Any] = [None] * len(self.operations)
        steps = []
        for place, (name, operands, detail) in enumerate(self.operations[count:], count):
            if name == "constant":
                known[place] = arithmetic.constant(detail)
                continue
            if name == "parameter":
                label, lo, hi = detail
                known[place] = (
                    given[label] if given and label in given else arithmetic.between(lo, hi)
                )
                continue
            if name == "power":
                operands = (*operands, len(known))
                known.append(detail)
            elif name == "divide" and (divisor := self.operations[operands[1]]).name == "constant":
                name, operands = "multiply", (operands[0], len(known))
                known.append(arithmetic.constant(1 / divisor.detail))
            steps.append((place, getattr(arithmetic, name), _picker(operands)))

        def run(*arguments: Any) -> list[Any]:
            values = known.copy()
            values[:count] = arguments
            for place, operation, pick in steps:
                values[place] = operation(*pick(values))
            return values

        return run

    def bind(self, arithmetic: Any) -> Callable[..., Any]:
        """A formula with one output, as a function in an arithmetic."""
        run, (result,) = self.replay(arithmetic), self.results
        return lambda *arguments: run(*arguments)[result]

    def scaled(self, factor: Fraction) -> "Formula":
        """A formula with one output, times a constant."""
        if factor == 1:
            return self
        end = len(self.operations)
        more = Operation("constant", (), factor), Operation("multiply", (*self.results, end))
        return Formula(self.variables, self.operations + more, (end + 1,))

    def growth(self) -> int:
        """About how many times longer than its inputs an exact intermediate value can get."""
        sizes: list[int] = []
        for name, operands, detail in self.operations:
            times = detail if name == "power" else 2 if name == "square" else 1
            sizes.append(times * sum(sizes[i] for i in operands) or 1)
        return max(sizes)


def _picker(places: tuple[int, ...]) -> Callable[[list[Any]], Any]:
    """The quickest function that gives a sequence of a list's items at these places."""
    if len(places) > 1:
        return operator.itemgetter(*places)
    return operator.itemgetter(slice(places[0], places[0] + 1) if places else slice(0))


class FormulaError(Exception):
    """Why an operation cannot be built. The reader that catches it adds the place."""


class Builder:
    """Collects operations, each once, and works out arithmetic on rational constants exactly."""

    def __init__(self, variables: Sequence[str], parameters: Sequence[Parameter] = ()) -> None:
        self.variables = tuple(variables)
        self.operations = [Operation("variable", (), name) for name in variables]
        self._places = {operation: place for place, operation in enumerate(self.operations)}
        self.parameters = {each.name: self.parameter(each) for each in parameters}

    def parameter(self, parameter: Parameter) -> int:
        if parameter.lo == parameter.hi:
            return self.constant(parameter.lo)
        return self._store(Operation("parameter", (), parameter))

    def constant(self, value: Fraction | int) -> int:
        if max(abs(value.numerator), value.denominator) >= _LARGEST:
            raise _too_long()
        return self._store(Operation("constant", (), Fraction(value)))

    def apply(self, name: str, *operands: int) -> int:
        """The place of an arithmetic's operation, or of one of the others that are named here."""
        if name in _COMPARISONS:
            test, swapped, holds = _COMPARISONS[name]
            sides = operands[::-1] if swapped else operands
            return self.apply(test, *sides, self.constant(holds), self.constant(1 - holds))
        match name, operands:
            case "e", []:
                return self.apply("exp", self.constant(1))
            case "tan", [a]:
                return self.apply("divide", self.apply("sin", a), self.apply("cos", a))
            case "floor_divide", [a, b]:
                return self.apply("floor", self.apply("divide", a, b))
            case "remainder", [a, b]:
                multiple = self.apply("multiply", self.apply("floor_divide", a, b), b)
                return self.apply("subtract", a, multiple)
            case "multiply", [a, b] if a == b:
                return self._power(a, self.constant(2))
            case "power", [a, b]:
                return self._power(a, b)
            case "where", [a, yes, no]:
                return self._where(a, yes, no)
            case "divide", [_, b] if self._value(b) == 0:
                raise FormulaError("it divides by zero")
        values = [self._value(place) for place in operands]
        if name in _RATIONAL and None not in values:
            return self.constant(_RATIONAL[name](*values))
        return self._store(Operation(name, operands))

    def formula(self, results: Sequence[int]) -> Formula:
        """The operations that the results need, in an order that depends on the results alone."""
        moved = {place: place for place in range(len(self.variables))}
        kept, stack = self.operations[: len(moved)], list(results[::-1])
        while stack:
            name, operands, detail = self.operations[stack[-1]]
            if waiting := [place for place in operands if place not in moved]:
                stack.append(waiting[0])
            elif (place := stack.pop()) not in moved:
                moved[place] = len(kept)
                kept.append(Operation(name, tuple(moved[i] for i in operands), detail))
        if len(kept) > limits.FORMULA_OPERATIONS:
            raise _too_many()
        return Formula(self.variables, tuple(kept), tuple(moved[place] for place in results))

    def _power(self, base: int, exponent: int) -> int:
        value, n = self._value(base), self._value(exponent)
        if self.operations[base] == Operation("exp", (self.constant(1),)):
            return self.apply("exp", exponent)
        if n is None or n.denominator != 1:
            root = n == Fraction(1, 2)
            return self.apply("sqrt", base) if root else self.apply("real_power", base, exponent)
        if abs(n) > limits.FORMULA_POWER:
            raise FormulaError(
                f"a whole exponent is past the limit of {limits.FORMULA_POWER:,}; use exp and log"
            )
        if n < 0:
            return self.apply("divide", self.constant(1), self._power(base, self.constant(-n)))
        if value is not None:
            bits = max(abs(value.numerator), value.denominator).bit_length() - 1
            if bits * n > _LARGEST.bit_length():  # Known before the power is worked out.
                raise _too_long()
            return self.constant(value ** int(n))
        if n <= 1:
            return base if n else self.constant(1)
        if n == 2:
            return self.apply("square", base)
        return self._store(Operation("power", (base,), int(n)))

    def _where(self, test: int, yes: int, no: int) -> int:
        name, operands, _ = self.operations[test]
        if name in ("if_less", "if_equal"):
            outcomes = [self._value(place) for place in operands[2:]]
            if outcomes == [1, 0]:
                return self.apply(name, *operands[:2], yes, no)
            if outcomes == [0, 1]:
                return self.apply(name, *operands[:2], no, yes)
        return self.apply("if_equal", test, self.constant(0), no, yes)

    def _value(self, place: int) -> Fraction | None:
        name, _, detail = self.operations[place]
        return detail if name == "constant" else None

    def _store(self, operation: Operation) -> int:
        place = self._places.setdefault(operation, len(self.operations))
        if place == len(self.operations):
            # Some are only steps on the way, and will be dropped.
            if place > 5 * limits.FORMULA_OPERATIONS:
                raise _too_many()
            self.operations.append(operation)
        return place


def _too_many() -> FormulaError:
    return FormulaError(
        f"it has more than the limit of {limits.FORMULA_OPERATIONS:,} operations; simplify it"
    )


def _too_long() -> FormulaError:
    return FormulaError(f"a constant needs more than the limit of {limits.EXPONENT:,} digits")
