"""The formula that a Python function computes, found by calling it on symbols.

The function never sees a number, so it cannot round one. It may not branch on a symbol either:
after ``x = max(x, 1e-18)``, x would be a plain float on one branch, and Python would round 1 - x.
"""

import math
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import count
from typing import Any, NoReturn

import numpy as np

from exactconley.errors import InputError, shown
from exactconley.exact.formula.agreement import Region, disagreement
from exactconley.exact.formula.operations import Builder, Formula, FormulaError, Parameter
from exactconley.exact.formula.symbols import SUPPORTED, Symbol, lifting
from exactconley.exact.numbers import rational

_BRANCHES = (
    "it branches in Python (if, while, and, or, not, min or max), and Python would work out a "
    "branch in floats; use numpy.where(test, yes, no), numpy.minimum and numpy.maximum, and "
    "join tests as in (a < x) & (x < b), with &, | and ~. To compare a whole array, make it with "
    "numpy.array([x, y]), and call these through the module"
)
_QUESTIONS = 100
# A float with more digits than this, for its type, was computed and not typed.
_TYPED_DIGITS = {np.float16: 3, np.float32: 6}
_TYPED_DOUBLE_DIGITS = 12
# A computed float stands for p/q times a known constant if it is within four roundings of that,
# and p*q is at most this. Under one in ten million other floats is so near by chance.
_SIMPLE, _NEAR = 10**6, Fraction(4, 2**53)
# Any other long float may stand for a number this many floats away, as after a few operations.
_NEIGHBOURS = 4


def trace(
    function: Callable[..., Any],
    name: str,
    region: Region,
    parameters: Sequence[Parameter] | None,
    *,
    event: bool = False,
) -> Formula:
    """The function's formula, which must be the same twice, and agree with it on numbers."""
    kind = _EventTracer if event else _Tracer
    tracer, again = (kind(name, list(region), parameters) for _ in range(2))
    try:
        first, second = tracer.run(function), again.run(function)
    except InputError:  # Only a function that needs it sees a changed NumPy.
        tracer, again = (kind(name, list(region), parameters) for _ in range(2))
        with lifting():
            first, second = tracer.run(function), again.run(function)
    if first != second:
        tracer.refuse("two calls gave different results; it must depend on its arguments alone")

    def on_numbers(point: dict[str, float]) -> Any:
        named = {key: tracer.number(value) for key, value in point.items()}
        variables = [named.pop(key) for key in region]
        value = function(*variables, **named)
        return bool(value) if tracer.answers else value  # `a and b` gives b itself.

    ranges = {each.name: (each.lo, each.hi) for each in parameters or ()}
    place = disagreement(first, on_numbers, {**region, **ranges}, tracer.coarseness)
    if place and tracer.takes_floats:
        tracer.refuse(
            f"it does not do to numbers what it does to symbols: {place}. It must not ask for an "
            "argument's type, and NumPy adds two comparisons as `or`, so write 1*(a < b) + (c < d)"
        )
    return first


class _Tracer:
    def __init__(
        self, name: str, variables: Sequence[str], parameters: Sequence[Parameter] | None
    ) -> None:
        self.name, self.builder = name, Builder(variables, parameters or ())
        # The places of the long floats, if they may become intervals.
        self.floats: dict[tuple[Fraction, Fraction], int] | None = (
            None if parameters is None else {}
        )
        self.new_names = (f"c{k}" for k in count(1) if f"c{k}" not in self.builder.parameters)
        self.refusal: InputError | None = None
        # The type of number that the function is written for, and its roundings against a double's.
        self.number: Callable[[float], Any] = float
        self.coarseness, self.takes_floats = 1.0, True
        self.answers: dict[int, bool] = {}  # To the tests on which an event branches.

    def run(self, function: Callable[..., Any]) -> Formula:
        variables = [*self.builder.variables, *self.builder.parameters]
        try:
            value = self.call(function)
            several = isinstance(value, tuple | list) or getattr(value, "ndim", 0) > 0
            formula = self.builder.formula([*map(self.place, value if several else [value])])
        except FormulaError as error:
            self.refuse(str(error))
        except Exception as error:
            raise self.refusal or InputError(
                f"{self.name}: it raised {type(error).__name__} ({error}); it must take the "
                f"numbers ({', '.join(variables)}); {SUPPORTED}"
            ) from error
        if self.refusal:  # The function caught it and went on.
            raise self.refusal
        return formula

    def call(self, function: Callable[..., Any]) -> Any:
        variables = (Symbol(self, place) for place in range(len(self.builder.variables)))
        named = {name: Symbol(self, place) for name, place in self.builder.parameters.items()}
        return function(*variables, **named)

    def ask(self, test: Symbol) -> bool:
        self.refuse(_BRANCHES)

    def apply(self, name: str, *places: int) -> int:
        try:
            return self.builder.apply(name, *places)
        except FormulaError as error:
            self.refuse(str(error))

    def note_precision(self, value: Any) -> None:
        if isinstance(value, np.ndarray | np.floating) and value.dtype.kind == "f":
            self.coarseness = max(self.coarseness, float(np.finfo(value.dtype).eps) * 2**52)

    def place(self, value: Any) -> int:
        self.note_precision(value)
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]
        if isinstance(value, Symbol):
            if value.tracer is not self:
                self.refuse("it keeps a value between calls; it must depend on its arguments alone")
            return value.place
        if isinstance(value, Decimal):  # It mixes with symbols, but not with floats.
            self.takes_floats = False
        try:
            exact = rational(int(value) if isinstance(value, bool | np.bool_) else value)
        except InputError:
            self.refuse(f"it uses or returns {shown(value)}, where one finite number is needed")
        if isinstance(value, float | np.floating):
            digits = _TYPED_DIGITS.get(type(value), _TYPED_DOUBLE_DIGITS)
            if Fraction(f"{value:.{digits}g}") != exact:
                return self._meant(value) or self._around(value)
        return self.builder.constant(exact)

    def _around(self, value: float | np.floating[Any]) -> int:
        """The place of a new parameter, whose interval holds a long float and its neighbours."""
        if self.floats is None:
            self.refuse(
                f"the float {value!s} looks rounded, and what it stands for is not plain; "
                f"write Fraction('{value!s}') for exactly that decimal, or give the formula "
                "as text, where constants such as sqrt(2) are exact"
            )
        reach = _NEIGHBOURS * abs(np.spacing(value))
        ends = rational(value - reach), rational(value + reach)
        if ends not in self.floats:
            self.floats[ends] = self.builder.parameter(Parameter(next(self.new_names), *ends))
        return self.floats[ends]

    def _meant(self, value: float | np.floating[Any]) -> int | None:
        """The place of what a long float plainly stands for, such as 1/3, 2**-30 or 2 pi."""
        binary = Fraction(*value.as_integer_ratio())
        if isinstance(value, float):
            if (math.frexp(value)[0] * 2**20).is_integer():
                return self.builder.constant(binary)
            if ratio := _simple(binary):
                # A neighbour of a round float, such as 1 - 1e-16, may be meant to differ from it.
                return None if float(ratio) == ratio else self.builder.constant(ratio)
            for name, near in (("pi", Fraction(math.pi)), ("e", Fraction(math.e))):
                if ratio := _simple(binary / near):
                    unit = self.apply(name)
                    return unit if ratio == 1 else self.apply("multiply", self.place(ratio), unit)
                if ratio := _simple(binary * near):
                    return self.apply("divide", self.place(ratio), self.apply(name))
        return None

    def refuse(self, cause: str) -> NoReturn:
        self.refusal = self.refusal or InputError(f"{self.name}: {cause}")
        raise self.refusal from None


class _EventTracer(_Tracer):
    """Also follows ``a < x < b``, and a run of tests that are joined by ``and`` or ``or``.

    One answer to each test must end the call with that test as its value. The other answers then
    make a single path, on which no number has been chosen.
    """

    def ask(self, test: Symbol) -> bool:
        if test.place not in self.answers:
            raise _Question(test.place)
        return self.answers[test.place]

    def call(self, function: Callable[..., Any]) -> Any:
        while isinstance(value := self._attempt(function), _Question):
            if len(self.answers) == _QUESTIONS:
                self.refuse(_BRANCHES)
            (place,) = value.args
            for last in (False, True):
                self.answers[place] = last
                if isinstance(end := self._attempt(function), Symbol) and end.place == place:
                    break
            else:
                self.refuse(_BRANCHES)
            self.answers[place] = not last
        for place, goes_on in reversed(self.answers.items()):
            value = Symbol(self, place) & value if goes_on else Symbol(self, place) | value
        return value

    def _attempt(self, function: Callable[..., Any]) -> Any:
        try:
            return super().call(function)
        except _Question as question:
            return question


class _Question(BaseException):
    """Stops a call at a test that has no answer yet. ``except Exception`` does not catch it."""


def _simple(value: Fraction) -> Fraction | None:
    ratio = value.limit_denominator(_SIMPLE)
    near = abs(ratio - value) <= _NEAR * abs(value)
    return ratio if near and abs(ratio.numerator) * ratio.denominator <= _SIMPLE else None
