"""The one text of a formula, which a certificate stores. It is read back as the same formula."""

from collections import Counter
from itertools import count
from typing import NamedTuple

from exactconley import limits
from exactconley.errors import InputError
from exactconley.exact.formula.operations import Formula, Operation
from exactconley.exact.formula.parsing import ATOM, EXPONENT, PRODUCT, SIGN, SUM
from exactconley.exact.numbers import text

# A part gets a name if it is this long and is used twice, or if it is this deep. So the text
# grows no faster than the formula, and stays within the parser's depth.
_LONG, _DEEP = 40, 30

# Each operation's pattern, how tightly it binds, and how tightly its operands must bind.
_PATTERNS: dict[str, tuple[str, int, tuple[int, ...]]] = {
    **{f: (f + "({})", ATOM, (SUM,)) for f in ("exp", "log", "sqrt", "sin", "cos", "tanh")},
    "floor": ("floor({})", ATOM, (SUM,)),
    "absolute": ("abs({})", ATOM, (SUM,)),
    "minimum": ("min({}, {})", ATOM, (SUM, SUM)),
    "maximum": ("max({}, {})", ATOM, (SUM, SUM)),
    "if_less": ("where({} < {}, {}, {})", ATOM, (SUM,) * 4),
    "if_equal": ("where({} == {}, {}, {})", ATOM, (SUM,) * 4),
    "add": ("{} + {}", SUM, (SUM, PRODUCT)),
    "subtract": ("{} - {}", SUM, (SUM, PRODUCT)),
    "multiply": ("{}*{}", PRODUCT, (PRODUCT, EXPONENT)),
    "divide": ("{}/{}", PRODUCT, (PRODUCT, EXPONENT)),
    "negative": ("-{}", SIGN, (EXPONENT,)),
    "square": ("{}**2", EXPONENT, (ATOM,)),
    "power": ("{}**{detail}", EXPONENT, (ATOM,)),
    "real_power": ("{}**{}", EXPONENT, (ATOM, ATOM)),
    "variable": ("{detail}", ATOM, ()),
    "parameter": ("{detail.name}", ATOM, ()),
    "pi": ("pi", ATOM, ()),
}


class _Part(NamedTuple):
    text: str
    level: int
    depth: int = 0


def canonical_text(formula: Formula) -> str:
    """Definitions ``v1 = ...;`` of long or deep parts, if there are any, and then the outputs."""
    definitions, parts = written_parts(formula)
    whole = "; ".join([*definitions, ", ".join(parts[place] for place in formula.results)])
    if len(whole) > limits.FORMULA_LENGTH:
        raise InputError(
            f"the formula's text is longer than the limit of {limits.FORMULA_LENGTH:,} characters"
        )
    return whole


def written_parts(formula: Formula) -> tuple[list[str], list[str]]:
    """The definitions, and the text of each operation in terms of them."""
    uses = Counter(place for operation in formula.operations for place in operation.operands)
    uses.update(formula.results)
    definitions: list[str] = []
    parts: list[_Part] = []
    texts = []
    taken = {each.name for each in formula.parameters}
    names = (f"v{k}" for k in count(1) if f"v{k}" not in taken)
    for place, operation in enumerate(formula.operations):
        part = _written(operation, [parts[i] for i in operation.operands])
        texts.append(part.text)
        if part.depth >= _DEEP or (uses[place] > 1 and len(part.text) >= _LONG):
            name = next(names)
            definitions.append(f"{name} = {part.text}")
            part = _Part(name, ATOM)
        parts.append(part)
    return definitions, texts


def _written(operation: Operation, operands: list[_Part]) -> _Part:
    if operation.name == "constant":
        number = text(operation.detail)
        return _Part(number, PRODUCT if "/" in number else SIGN if number[0] == "-" else ATOM)
    pattern, level, needed = _PATTERNS[operation.name]
    inner = (
        part.text if part.level >= least else f"({part.text})"
        for part, least in zip(operands, needed, strict=True)
    )
    depth = 1 + max((part.depth for part in operands), default=0)
    return _Part(pattern.format(*inner, detail=operation.detail), level, depth)
