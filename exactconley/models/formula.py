"""A map that is known exactly. All that follows from it is certain, for all its parameters."""

from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from exactconley.dynamics.boxes.maps import is_wide
from exactconley.errors import InputError
from exactconley.exact.formula import Parameter
from exactconley.exact.numbers import text
from exactconley.exact.words import abridged
from exactconley.models.model import Description, Draws, Model


@dataclass(frozen=True)
class FormulaModel(Model[None]):
    """A formula's canonical text, its variables and its parameters."""

    text: str
    names: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()

    def draws(self, claims: None) -> Draws:
        raise InputError("a formula's certificate is certain, so there is nothing to simulate")

    def to_dict(self, claims: None) -> dict[str, Any]:
        ranges = {name: [text(lo), text(hi)] for name, lo, hi in self.parameters}
        return {"formula": self.text, **({"parameters": ranges} if ranges else {})}

    def description(self) -> Description:
        return Description(f"the map {self.rule(300)}")

    def rule(self, width: int) -> str:
        """The formula as a reader expects it, cut to a width, and its parameters."""
        *definitions, outputs = self.text.split("; ")
        image = f"({outputs})" if len(self.names) > 1 else outputs
        whole = ", where ".join([f"f({', '.join(self.names)}) = {image}", *definitions])
        # Only the ranges are all named, since a network has thousands of weights.
        listed = sorted(self.parameters, key=is_wide, reverse=True)
        named = abridged(listed, sum(map(is_wide, listed)) + 1)
        every = f", for every {named}" if listed else ""
        return shorten(whole, width, placeholder=" ...") + every
