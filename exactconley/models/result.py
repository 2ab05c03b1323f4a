"""Claims about a map, with their probability under a model."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Any, Self

from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.dynamics.findings import Finding
from exactconley.dynamics.line.blocks import Block
from exactconley.dynamics.line.claims import Claims
from exactconley.dynamics.line.lattice import Lattice, Tile
from exactconley.dynamics.morse_graph import MorseNode
from exactconley.errors import InputError
from exactconley.exact.enclosure import Enclosure
from exactconley.models.brownian.model import Brownian
from exactconley.models.model import NO_CLAIM, Chances, LineModel, Model, Observed, Precision


class Result(ABC):
    """What every certificate holds. Reports and figures are functions of this."""

    model: Model[Any]
    claims: Any
    chances: Chances
    # The probability that was asked for.
    confidence: Fraction
    diagnosis: Diagnosis

    @property
    def probability(self) -> Enclosure:
        """The probability that all the claims hold together."""
        return self.chances.probability

    @property
    def failure(self) -> Enclosure:
        """1 - probability, to as many digits of its own."""
        return self.chances.failure

    @property
    def reached(self) -> bool:
        """Whether the enclosures prove that the probability is at least the confidence."""
        return self.chances.reach(self.confidence)

    @property
    def certain(self) -> bool:
        """Whether it rests on no probability at all, as with a formula."""
        return self.confidence == 1

    @property
    @abstractmethod
    def findings(self) -> list[Finding]:
        """What the claims prove. All of it holds with at least the certified probability."""

    @property
    @abstractmethod
    def morse_graph(self) -> Sequence[MorseNode]:
        """The tiles or the Morse sets, each after those below it."""

    @property
    @abstractmethod
    def names(self) -> tuple[str, ...]:
        """The user's name for each variable."""


@dataclass(frozen=True, eq=False, repr=False)
class LineResult(Result):
    """Blocks and conditions on the line. The search and its variations are functions of this."""

    model: LineModel
    confidence: Fraction
    precision: Precision
    claims: Claims = Claims()  # noqa: RUF009
    chances: Chances = NO_CLAIM
    # Whether the search chose the claims.
    searched: bool = False
    diagnosis: Diagnosis = Diagnosis()  # noqa: RUF009

    def claiming(self, claims: Claims, needed: Fraction = Fraction(0)) -> Self:
        """Other claims under this model. Their probability may be coarse if below ``needed``."""
        if not claims:
            return replace(self, claims=claims, chances=NO_CLAIM)
        claims = claims.withholding(self.diagnosis)
        chances = self.model.chances(claims, self.precision, needed)
        return replace(self, claims=claims, chances=chances)

    @property
    def samples(self) -> Observed:
        """The samples, as columns ``x`` and ``y``. Exact ones are a `Samples`, sorted by x."""
        return self.model.observations

    @property
    def sigma2(self) -> Fraction | str | None:
        """The variance parameter, or ``"estimate"``, or None if the model has none."""
        return self.model.sigma2 if isinstance(self.model, Brownian) else None

    @property
    def lattice(self) -> Lattice:
        """The lattice of blocks."""
        if self.claims.lattice is None:
            raise InputError("this certificate has no tiles, so it has no lattice; see `findings`")
        return self.claims.lattice

    @property
    def domain(self) -> Block:
        """The top block, which is empty if there are no tiles."""
        return self.lattice.domain if self.claims.lattice else Block(self.model.centre, ())

    @property
    def tiles(self) -> list[Tile]:
        """The Morse tiles, each after those below it."""
        return self.lattice.tiles if self.claims.lattice else []

    @property
    def morse_graph(self) -> list[Tile]:
        return self.tiles

    @property
    def names(self) -> tuple[str, ...]:
        return (self.samples.x.name or "x",)

    @property
    def findings(self) -> list[Finding]:
        return self.claims.findings
