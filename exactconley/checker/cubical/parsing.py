"""The text of a formula, as a list of operations."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from flint import fmpq

from exactconley import limits
from exactconley.checker.reading import MalformedError, expect, malformed, number
from exactconley.errors import shown

_OPERATIONS = 3 * limits.FORMULA_OPERATIONS  # Here a ratio or a negative number takes several.
_CONSTANT_BITS = 14_000
_TOKEN = re.compile(r"\d+(?:\.\d+)?(?:e[+-]?\d+)?|[A-Za-z_]\w*|\*\*|==|[^ ]", re.ASCII | re.DOTALL)
_FUNCTIONS = {
    **dict.fromkeys(("exp", "log", "sqrt", "sin", "cos", "tanh", "abs", "floor"), 1),
    **dict.fromkeys(("min", "max"), 2),
}


class Operation(NamedTuple):
    """``operands`` are places of earlier operations.

    ``value`` is a number, a whole exponent, or a parameter's position among the parameters.
    """

    name: str
    operands: tuple[int, ...] = ()
    value: fmpq | None = None


def parse(
    text: object, dimension: int, parameters: Sequence[str] = ()
) -> tuple[list[Operation], list[int]]:
    """The operations, the variables first and the parameters next, and the outputs' places."""
    if not isinstance(text, str) or len(text) > limits.FORMULA_LENGTH or not text.isascii():
        raise malformed(
            text, "formula", f"ASCII text within the limit of {limits.FORMULA_LENGTH:,} characters"
        )
    parser = _Parser(text, "xyz"[:dimension], parameters)
    outputs = parser.formula()
    expect(len(outputs) == dimension, "formula", "it must have one part for each axis")
    return list(parser.places), outputs


class _Parser:
    """Recursive descent. Each method reads one rule of the grammar, and returns its place."""

    def __init__(self, text: str, variables: str, parameters: Sequence[str]) -> None:
        self.tokens = ["", "", *reversed(_TOKEN.findall(text))]  # The next token is the last.
        self.places: dict[Operation, int] = {}
        self.names = {name: self.place(name) for name in variables}
        for k, name in enumerate(parameters):
            taken = name in (*variables, *_FUNCTIONS, "where", "pi")
            free = name.isascii() and name.isidentifier() and not taken
            expect(free, "parameters", f"{shown(name)} cannot be a parameter's name")
            self.names[name] = self.place("parameter", value=fmpq(k))
        self.constants: dict[int, fmpq] = {}
        self.depth = 0

    def formula(self) -> list[int]:
        while self.tokens[-2] == "=":
            name = self.tokens.pop()
            new = re.fullmatch(r"v\d+", name) and name not in self.names
            expect(new, "formula", f"{shown(name)} cannot be defined here")
            self.take("=")
            self.names[name] = self.sum()
            self.take(";")
        outputs = [self.sum()]
        while self.take(",", ""):
            outputs.append(self.sum())
        return outputs

    def sum(self) -> int:
        total = self.product()
        while self.tokens[-1] in ("+", "-"):
            total = self.place(self.tokens.pop(), total, self.product())
        return total

    def product(self) -> int:
        total = self.signed()
        while self.tokens[-1] in ("*", "/"):
            name, factor = self.tokens.pop(), self.signed()
            if name == "/" and total in self.constants and self.constants.get(factor, 0) != 0:
                total = self.constant(self.constants[total] / self.constants[factor])
            else:
                total = self.place(name, total, factor)
        return total

    def signed(self) -> int:
        self.depth += 1
        expect(
            self.depth <= limits.FORMULA_DEPTH,
            "formula",
            f"it is nested past the limit of {limits.FORMULA_DEPTH} levels",
        )
        if self.tokens[-1] != "-":
            place = self.power()
        else:
            self.take("-")
            a = self.signed()
            place = (
                self.constant(-self.constants[a]) if a in self.constants else self.place("neg", a)
            )
        self.depth -= 1
        return place

    def power(self) -> int:
        base = self.atom()
        if self.tokens[-1] != "**":
            return base
        self.take("**")
        if not self.tokens[-1].isdigit():
            return self.place("**", base, self.atom())
        n = number(self.tokens.pop(), "formula")
        expect(
            2 <= n <= limits.FORMULA_POWER,
            "formula",
            f"a whole exponent must be from 2 to {limits.FORMULA_POWER:,}",
        )
        return self.place("power", base, value=n)

    def atom(self) -> int:
        token = self.tokens[-1]
        if token[:1].isdigit():
            return self.constant(number(self.tokens.pop(), "formula"))
        if token in self.names:
            return self.names[self.tokens.pop()]
        if self.take("(", "pi", "where", *_FUNCTIONS) == "pi":
            return self.place("pi")
        if token == "(":
            inner = self.sum()
            self.take(")")
            return inner
        self.take("(")
        operands, more = [self.sum()], _FUNCTIONS.get(token, 3) - 1
        if token == "where":
            token = self.take("<", "==")
            operands.append(self.sum())
        for _ in range(more):
            self.take(",")
            operands.append(self.sum())
        self.take(")")
        return self.place(token, *operands)

    def take(self, *allowed: str) -> str:
        """The next token, which must be one of these. The empty token is the end."""
        if (token := self.tokens.pop()) not in allowed:
            raise MalformedError(f"formula: {shown(token) if token else 'the end'} is out of place")
        return token

    def constant(self, value: fmpq) -> int:
        expect(value.height_bits() <= _CONSTANT_BITS, "formula", "a number in it is too long")
        self.constants[place := self.place("number", value=value)] = value
        return place

    def place(self, name: str, *operands: int, value: fmpq | None = None) -> int:
        """Equal operations share a place."""
        expect(len(self.places) < _OPERATIONS, "formula", "it is past the limit on operations")
        return self.places.setdefault(Operation(name, operands, value), len(self.places))
