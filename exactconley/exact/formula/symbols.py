"""What a traced function is given in place of numbers, and how NumPy works on that."""

import math
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any, NoReturn

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

SUPPORTED = (
    "use + - * / ** % // @, abs, comparisons, and NumPy's exp, log, sqrt, sin, cos, tan, tanh, "
    "floor, minimum, maximum, clip and where"
)
# NumPy's functions that the builder knows by the same name, and those that are made from them.
_NUMPY = {
    *("add", "subtract", "multiply", "divide", "floor_divide", "remainder", "power", "negative"),
    *("less", "less_equal", "greater", "greater_equal", "equal", "not_equal", "where"),
    *("exp", "log", "sqrt", "sin", "cos", "tan", "tanh", "floor", "absolute", "minimum", "maximum"),
}
_COMPOSED: dict[str, Callable[..., Any]] = {
    "square": lambda x: x * x,
    "positive": lambda x: x,
    "fabs": np.absolute,
    "log1p": lambda x: np.log(1 + x),
    "expm1": lambda x: np.exp(x) - 1,
    **dict.fromkeys(("logical_and", "bitwise_and"), lambda a, b: np.where(a, b != 0, 0)),
    **dict.fromkeys(("logical_or", "bitwise_or"), lambda a, b: np.where(a, 1, b != 0)),
    **dict.fromkeys(("logical_not", "invert"), lambda a: np.where(a, 0, 1)),
}
# The bound that cuts nothing off.
_NO_BOUND = {"maximum": -math.inf, "minimum": math.inf}


class _Dispatch:
    """NumPy hands its functions to these two methods, when an argument has them."""

    tracer: Any

    def __array_ufunc__(self, function: Any, method: Any, /, *operands: Any, **options: Any) -> Any:
        name = function.__name__
        if name == "invert":  # On Python's floats, ~(x < 1) would be -1 or -2.
            self.tracer.number = np.float64
        if isinstance(options.get("out", [None])[0], Symbol):  # x += 1 makes a new number.
            del options["out"]
        if name == "matmul":  # It only adds and multiplies the entries.
            return _lifted(function(*map(_entries, operands)))
        if name not in _NUMPY and name not in _COMPOSED:
            self.tracer.refuse(f"numpy.{name} is not supported; {SUPPORTED}")
        return _apply(self.tracer, name, *operands, method=method, **options)

    def __array_function__(self, function: Any, _: Any, operands: Any, options: Any) -> Any:
        if function.__name__ == "clip":
            return _clip(*operands, **options)
        if function.__name__ == "where":
            if len(operands) != 3:
                self.tracer.refuse("numpy.where takes a test and two values")
            return _apply(self.tracer, "where", *operands)
        # NumPy's own code for the others, such as sum and dot, comes down to the operations above.
        value = np.empty(0).__array_function__(function, (), operands, options)
        return _lifted(value) if isinstance(value, np.ndarray) else value


class Symbol(_Dispatch, NDArrayOperatorsMixin):
    """Stands for a number while a function is traced. A comparison is a number, 1 or 0."""

    def __init__(self, tracer: Any, place: int) -> None:
        self.tracer, self.place = tracer, place

    def __repr__(self) -> str:
        return "<number>"

    def __floor__(self) -> Any:
        return _apply(self.tracer, "floor", self)

    def __pow__(self, exponent: Any, modulus: Any = None) -> Any:
        if modulus is not None:
            self.tracer.refuse("pow(a, b, c) is for integers; write a**b % c")
        return _apply(self.tracer, "power", self, exponent)

    def __rpow__(self, base: Any) -> Any:
        # Before Python 3.13, a Fraction as the base arrives here rounded to a float.
        if isinstance(base, float) and base != math.e:
            self.tracer.refuse(
                f"{base} ** x may have a rounded base; use numpy.power(base, x) or a "
                "whole-number base"
            )
        return _apply(self.tracer, "power", base, self)

    def __bool__(self) -> bool:
        return bool(self.tracer.ask(self))

    def __float__(self, *_: Any) -> NoReturn:
        raise self.tracer.refuse(
            "it turns a number into a float or an int, as math.exp or an array of floats does, and "
            f"that would round it; make arrays as in numpy.array([x, y]), and {SUPPORTED}"
        )

    __int__ = __round__ = __float__

    def __getattr__(self, name: str) -> Callable[[], Any]:
        """On a plain array of objects, numpy.tanh and its like call each entry's own method."""
        if not isinstance(function := getattr(np, name, None), np.ufunc):
            raise AttributeError(f"a number has no attribute {name!r}")
        return lambda *others: function(self, *others)


class _Symbols(_Dispatch, np.ndarray):  # type: ignore[misc]
    """An array with symbols among its entries."""

    def __array_finalize__(self, source: Any) -> None:
        self.tracer = getattr(source, "tracer", None)

    def clip(self, *bounds: Any, **named: Any) -> Any:
        return _clip(self, *bounds, **named)


def _apply(tracer: Any, name: str, *operands: Any, method: str = "__call__", **options: Any) -> Any:
    """One of NumPy's operations, entry by entry if there are arrays."""

    def single(*numbers: Any) -> Any:
        for number, other in zip(numbers, numbers[::-1], strict=True):
            if isinstance(number, float | np.floating) and number == _NO_BOUND.get(name):
                return other
        places = [tracer.place(number) for number in numbers]
        if name in _COMPOSED:
            return _COMPOSED[name](*(Symbol(tracer, place) for place in places))
        return Symbol(tracer, tracer.apply(name, *places))

    if not options and not any(isinstance(each, list | tuple | np.ndarray) for each in operands):
        return single(*operands)
    for each in operands:
        tracer.note_precision(each)
    if "out" in options:
        options["out"] = tuple(map(_entries, options["out"]))
    each = np.frompyfunc(single, len(operands) if method == "__call__" else 2, 1, identity=None)
    return _lifted(getattr(each, method)(*map(_entries, operands), **options))


def _clip(a: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    for end in (a_min, min):
        a = a if end is None else np.maximum(a, end)
    for end in (a_max, max):
        a = a if end is None else np.minimum(a, end)
    return a


def _entries(value: Any) -> Any:
    return np.asanyarray(value, object).view(np.ndarray)


def _lifted(value: Any) -> Any:
    """A list or an array that holds a symbol, as `_Symbols`. Anything else stays as it is."""
    if isinstance(value, list | tuple) or (type(value) is np.ndarray and value.dtype == object):
        entries = _entries(value)
        if symbols := [each for each in entries.flat if isinstance(each, Symbol)]:
            value = entries.view(_Symbols)
            value.tracer = symbols[0].tracer
    return value


class _Lifted:
    """One of NumPy's functions, made to take and give `_Symbols`."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function

    def __call__(self, *operands: Any, **options: Any) -> Any:
        operands = tuple(map(_lifted, operands))
        if any(isinstance(each, _Dispatch) for each in operands):  # Symbols stand for floats.
            operands = tuple(each for each in operands if not _is_double(each))
            options = {key: each for key, each in options.items() if not _is_double(each)}
        return _lifted(self.function(*operands, **options))

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.function, name)
        return _Lifted(found) if name == "reduce" else found


def _is_double(dtype: Any) -> bool:
    return dtype is float or dtype is np.float64


_TURNS = threading.RLock()


@contextmanager
def lifting() -> Iterator[None]:
    """For this thread alone, let NumPy's names below take and give `_Symbols`.

    ``numpy.array([x, y])`` is a plain array, and NumPy has no hook there. On a plain array, the
    maximum and the comparisons branch on each entry.
    """
    names = {"array", "asarray", "stack", "hstack", "concatenate", "dot", "matmul"}
    names |= {"maximum", "minimum", "clip", "where"}
    thread = threading.get_ident()

    class Lifting(ModuleType):
        def __getattribute__(self, name: str) -> Any:
            found = super().__getattribute__(name)
            if name not in names or threading.get_ident() != thread:
                return found
            # A module that is imported meanwhile would keep what it is given for good.
            return found if sys._getframe(1).f_code.co_name == "<module>" else _Lifted(found)

    with _TURNS:
        plain = np.__class__
        try:
            np.__class__ = Lifting
            yield
        finally:
            np.__class__ = plain
