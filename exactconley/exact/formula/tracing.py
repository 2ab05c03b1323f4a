"""The formula that a Python function computes, found by calling it on symbols.

The function never sees a number, so it cannot round one. It may not branch on a symbol either:
after ``x = max(x, 1e-18)``, x would be a plain float on one branch, and Python would round 1 - x.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import count
from typing import Any, NoReturn

import numpy as np

from exactconley.errors import InputError, shown
from exactconley.exact.formula.operations import Builder, Formula, FormulaError, Parameter
from exactconley.exact.numbers import rational

_SUPPORTED = (
    "use + - * / ** % //, abs, comparisons, and NumPy's exp, log, sqrt, sin, cos, tan, tanh, "
    "floor, minimum, maximum, clip and where"
)
_BRANCHES = (
    "it branches in Python (if, while, and, or, not, min or max), and Python would work out a "
    "branch in floats; use numpy.where(test, yes, no), numpy.minimum and numpy.maximum, and join "
    "tests as in (a < x) & (x < b), with &, | and ~"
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
    variables: Sequence[str],
    parameters: Sequence[Parameter] | None,
    *,
    event: bool = False,
) -> Formula:
    """Trace the function twice, to see that it depends on its arguments alone."""
    kind = _EventTracer if event else _Tracer
    first, second = (kind(name, variables, parameters).run(function) for _ in range(2))
    if first != second:
        raise InputError(
            f"{name}: two calls gave different results; it must depend on its arguments alone"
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
                f"numbers ({', '.join(variables)}); {_SUPPORTED}"
            ) from error
        if self.refusal:  # The function caught it and went on.
            raise self.refusal
        return formula

    def call(self, function: Callable[..., Any]) -> Any:
        variables = (Symbol(self, place) for place in range(len(self.builder.variables)))
        named = {name: Symbol(self, place) for name, place in self.builder.parameters.items()}
        return function(*variables, **named)

    def ask(self, test: "Symbol") -> bool:
        self.refuse(_BRANCHES)

    def apply(self, name: str, *operands: Any) -> "Symbol":
        try:
            return Symbol(self, self.builder.apply(name, *map(self.place, operands)))
        except FormulaError as error:
            self.refuse(str(error))

    def place(self, value: Any) -> int:
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]
        if isinstance(value, Symbol):
            if value.tracer is not self:
                self.refuse("it keeps a value between calls; it must depend on its arguments alone")
            return value.place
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
                    return (unit if ratio == 1 else self.apply("multiply", ratio, unit)).place
                if ratio := _simple(binary * near):
                    return self.apply("divide", ratio, self.apply(name)).place
        return None

    def refuse(self, cause: str) -> NoReturn:
        self.refusal = self.refusal or InputError(f"{self.name}: {cause}")
        raise self.refusal from None


class _EventTracer(_Tracer):
    """Also follows ``a < x < b``, and a run of tests that are joined by ``and`` or ``or``.

    One answer to each test must end the call with that test as its value. The other answers then
    make a single path, on which no number has been chosen.
    """

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.answers: dict[int, bool] = {}

    def ask(self, test: "Symbol") -> bool:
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


def _method(name: str) -> Callable[..., "Symbol"]:
    return lambda *operands: operands[0].tracer.apply(name, *operands)


def _reflected(name: str) -> Callable[..., "Symbol"]:
    return lambda self, other: self.tracer.apply(name, other, self)


class Symbol:
    """Stands for a number while a function is traced. A comparison is a number, 1 or 0."""

    def __init__(self, tracer: _Tracer, place: int) -> None:
        self.tracer, self.place = tracer, place

    __add__, __radd__ = _method("add"), _reflected("add")
    __sub__, __rsub__ = _method("subtract"), _reflected("subtract")
    __mul__, __rmul__ = _method("multiply"), _reflected("multiply")
    __truediv__, __rtruediv__ = _method("divide"), _reflected("divide")
    __floordiv__, __rfloordiv__ = _method("floor_divide"), _reflected("floor_divide")
    __mod__, __rmod__ = _method("remainder"), _reflected("remainder")
    __pow__, __neg__ = _method("power"), _method("negative")
    __abs__, __floor__ = _method("absolute"), _method("floor")
    __lt__, __le__ = _method("less"), _method("less_equal")
    __gt__, __ge__ = _method("greater"), _method("greater_equal")
    __eq__: Any = _method("equal")
    __ne__: Any = _method("not_equal")

    def __pos__(self) -> "Symbol":
        return self

    def __and__(self, other: Any) -> "Symbol":
        return self.tracer.apply("where", self, other != 0, 0)

    def __or__(self, other: Any) -> "Symbol":
        return self.tracer.apply("where", self, 1, other != 0)

    def __invert__(self) -> "Symbol":
        return self.tracer.apply("where", self, 0, 1)

    __rand__, __ror__ = __and__, __or__

    def __rpow__(self, base: Any) -> "Symbol":
        # Before Python 3.13, a Fraction as the base arrives here rounded to a float.
        if isinstance(base, float) and base != math.e:
            self.tracer.refuse(
                f"{base} ** x may have a rounded base; use numpy.power(base, x) or a "
                "whole-number base"
            )
        return self.tracer.apply("power", base, self)

    def __bool__(self) -> bool:
        return self.tracer.ask(self)

    def __float__(self, *_: Any) -> NoReturn:
        self.tracer.refuse(
            "it turns a number into a float or an int, as math.exp does, and that would round "
            f"it; {_SUPPORTED}"
        )

    __int__ = __round__ = __float__

    def __array_ufunc__(self, function: Any, method: str, *operands: Any, **options: Any) -> Any:
        name = function.__name__
        if method != "__call__" or options or not (name in _NUMPY or name in _COMPOSED):
            self.tracer.refuse(f"numpy.{name} is not supported here; {_SUPPORTED}")
        if name in _NUMPY:
            if len(operands) != getattr(function, "nin", 3):
                self.tracer.refuse("numpy.where takes a test and two values")
            return self.tracer.apply(name, *operands)
        return _COMPOSED[name](*(Symbol(self.tracer, self.tracer.place(x)) for x in operands))

    def __array_function__(self, function: Any, _: Any, operands: Any, options: Any) -> Any:
        return self.__array_ufunc__(function, "__call__", *operands, **options)


# NumPy's functions that the builder knows by the same name, and those that are made from them.
_NUMPY = {
    *("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "power", "negative"),
    *("less", "less_equal", "greater", "greater_equal", "equal", "not_equal", "where"),
    *("exp", "log", "sqrt", "sin", "cos", "tan", "tanh", "floor", "absolute", "minimum", "maximum"),
}
_COMPOSED: dict[str, Callable[..., Any]] = {
    "square": lambda x: x * x,
    "log1p": lambda x: np.log(1 + x),
    "clip": lambda x, low, high: np.minimum(np.maximum(x, low), high),
    "logical_and": Symbol.__and__,
    "logical_or": Symbol.__or__,
    "logical_not": Symbol.__invert__,
}
