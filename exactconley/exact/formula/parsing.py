"""The text of a formula, read by precedence climbing. No part of it is ever run as Python."""

import re
from collections.abc import Sequence
from functools import reduce
from itertools import accumulate
from typing import NamedTuple

from exactconley import limits
from exactconley.errors import InputError, shown
from exactconley.exact.formula.operations import Builder, Formula, FormulaError, Parameter
from exactconley.exact.numbers import rational

# How tightly each kind of operator binds, as in Python.
COMPARISON, SUM, PRODUCT, SIGN, EXPONENT, ATOM = range(6)

_OPERATORS = {
    "<": ("less", COMPARISON),
    "<=": ("less_equal", COMPARISON),
    ">": ("greater", COMPARISON),
    ">=": ("greater_equal", COMPARISON),
    "==": ("equal", COMPARISON),
    "!=": ("not_equal", COMPARISON),
    "+": ("add", SUM),
    "-": ("subtract", SUM),
    "*": ("multiply", PRODUCT),
    "/": ("divide", PRODUCT),
    "//": ("floor_divide", PRODUCT),
    "%": ("remainder", PRODUCT),
    "**": ("power", EXPONENT),
    "^": ("power", EXPONENT),
}
# Each function's operation and number of arguments. min and max also take more.
_FUNCTIONS = {
    **{name: (name, 1) for name in ("exp", "log", "sqrt", "sin", "cos", "tan", "tanh", "floor")},
    "abs": ("absolute", 1),
    "min": ("minimum", 2),
    "max": ("maximum", 2),
    "where": ("where", 3),
}
_CONSTANTS = ("pi", "e")
# What a formula that is copied from a paper may hold.
_TYPESET = {
    "\N{MINUS SIGN}": "-",
    "\N{MULTIPLICATION SIGN}": "*",
    "\N{MIDDLE DOT}": "*",
    "π": "pi",
    "θ": "theta",
    "ln": "log",
}
_TOKEN = re.compile(
    r"(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)"
    r"|(?P<name>[A-Za-z_][A-Za-z_0-9.]*|[πθ])"
    r"|(?P<sign>\*\*|//|[<>=!]=|\S)"
)


class _Token(NamedTuple):
    kind: str | None
    text: str
    position: int


def is_free_name(name: str) -> bool:
    """Whether a parameter may have this name. It may be e, which is then not Euler's number."""
    return name.isascii() and name.isidentifier() and name not in (*_FUNCTIONS, *_TYPESET, "pi")


def parse(
    text: str, name: str, variables: Sequence[str], parameters: Sequence[Parameter] = ()
) -> Formula:
    """Read definitions such as ``a = 1.4;``, if any, and then outputs separated by commas."""
    if len(text) > limits.FORMULA_LENGTH:
        raise InputError(
            f"{name}: it is longer than the limit of {limits.FORMULA_LENGTH:,} characters"
        )
    parser = _Parser(text, Builder(variables, parameters))
    try:
        return parser.formula()
    except (FormulaError, InputError) as error:
        position = parser.blamed.position
        rest = text[position : position + 20]
        place = f"character {position + 1} ({shown(rest)})" if rest else "the end"
        raise InputError(f"{name}, at {place}: {error}") from None


class _Parser:
    def __init__(self, text: str, builder: Builder) -> None:
        self.builder = builder
        self.names = {name: k for k, name in enumerate(builder.variables)} | builder.parameters
        self.end = self.blamed = _Token("end", "", len(text))  # An error is at `blamed`.
        found = _TOKEN.finditer(text)
        tokens = [_Token(m.lastgroup, _TYPESET.get(m[0], m[0]), m.start()) for m in found]
        self.tokens = tokens[::-1]  # The next one is last.

    def formula(self) -> Formula:
        while self._peek().kind == "name" and self._peek(1).text == "=":
            self._definition()
        # The outputs may stand in one pair of parentheses, as a tuple does.
        depths = [*accumulate((t.text == "(") - (t.text == ")") for t in self.tokens[::-1])]
        if len(depths) > 2 and min(depths[:-1]) > 0 == depths[-1]:
            self.tokens = self.tokens[1:-1]
        results = self._expressions(0)
        self._expect("")
        return self.builder.formula(results)

    def _definition(self) -> None:
        name = self._take().text
        if name in self.names or name in _FUNCTIONS or name in _CONSTANTS:
            raise FormulaError(
                f"{name} already has a meaning; write only the map's right side, or define "
                "another name"
            )
        self._take()
        self.names[name] = self._expression(COMPARISON, 0)
        if self._peek().kind == "end":
            raise FormulaError(f"this only defines {shown(name)}; write only the map's right side")
        self._expect(";")

    def _expressions(self, depth: int) -> list[int]:
        places = [self._expression(COMPARISON, depth)]
        while self._peek().text == ",":
            self._take()
            places.append(self._expression(COMPARISON, depth))
        return places

    def _expression(self, loosest: int, depth: int) -> int:
        """Read on while the operators bind at least as tightly as ``loosest``."""
        if depth > limits.FORMULA_DEPTH:
            raise FormulaError(
                f"it is nested deeper than the limit of {limits.FORMULA_DEPTH}; name a part "
                "first, as in 'a = x + 1; a*a'"
            )
        left, compared = self._operand(depth + 1), False
        while self._peek().text in _OPERATORS and _OPERATORS[self._peek().text][1] >= loosest:
            token = self._take()
            name, level = _OPERATORS[token.text]
            if compared:
                raise FormulaError("comparisons cannot be chained; write (a < x)*(x < b)")
            # Powers group from the right, and an exponent may have a sign.
            right = self._expression(SIGN if level == EXPONENT else level + 1, depth + 1)
            self.blamed, compared = token, level == COMPARISON
            left = self.builder.apply(name, left, right)
        return left

    def _operand(self, depth: int) -> int:
        token = self._take()
        if token.kind == "number":
            return self.builder.constant(rational(token.text, "a constant"))
        if token.text in ("+", "-"):
            value = self._expression(SIGN, depth)
            return value if token.text == "+" else self.builder.apply("negative", value)
        if token.text == "(":
            value = self._expression(COMPARISON, depth)
            self._expect(")")
            return value
        if token.text in self.names:
            return self.names[token.text]
        if token.text in _CONSTANTS:
            return self.builder.apply(token.text)
        if token.text in _FUNCTIONS:
            return self._call(token, depth)
        if token.kind != "name":
            raise FormulaError("a number, a name or '(' is needed here")
        if self._peek().text == "(":
            raise FormulaError(
                f"{shown(token.text)} is not one of the functions {', '.join(_FUNCTIONS)}"
            )
        known = ", ".join([*self.builder.variables, *self.builder.parameters])
        raise FormulaError(
            f"{shown(token.text)} is unknown; use {known}, pi and e, "
            "with * between factors, or first give it a value, as in 'a = 1.4; a*x'"
        )

    def _call(self, token: _Token, depth: int) -> int:
        name, count = _FUNCTIONS[token.text]
        if self._take().text != "(":
            raise FormulaError(f"{token.text} needs parentheses, as in {token.text}(x)")
        arguments = self._expressions(depth)
        self._expect(")")
        self.blamed = token
        if count == 2 and len(arguments) > 2:
            return reduce(lambda a, b: self.builder.apply(name, a, b), arguments)
        if len(arguments) != count:
            wanted = ("one argument", "two or more arguments", "a test and two values")[count - 1]
            raise FormulaError(f"{token.text} takes {wanted}")
        return self.builder.apply(name, *arguments)

    def _expect(self, text: str) -> None:
        token = self._take()
        if token.text == text:
            return
        if token.text in ("if", "and", "or"):
            raise FormulaError("choose between values with where(test, yes, no)")
        if token.kind in ("number", "name") or token.text == "(":
            raise FormulaError("an operator is missing before this; write * between factors")
        raise FormulaError(f"{shown(text)} is needed here" if text else "this was not expected")

    def _peek(self, ahead: int = 0) -> _Token:
        return self.tokens[-1 - ahead] if ahead < len(self.tokens) else self.end

    def _take(self) -> _Token:
        self.blamed = self.tokens.pop() if self.tokens else self.end
        return self.blamed
