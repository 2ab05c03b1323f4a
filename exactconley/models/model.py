"""What every model provides."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

import numpy as np

from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.dynamics.line.claims import Claims
from exactconley.dynamics.line.samples import Run, Samples
from exactconley.dynamics.space import Space
from exactconley.exact.column import Column
from exactconley.exact.enclosure import Enclosure
from exactconley.models.guide import Guide

C = TypeVar("C")
# The (lo, hi) of each interval of a block.
Ends = list[tuple[Fraction, Fraction]]
# The option ``blocks``: a list of them, "finest", or None for the search.
Blocks = list[Ends] | str | None


class Precision(NamedTuple):
    """How many digits a probability should have, and which arithmetic computes them."""

    digits: int = 15
    engine: str = "auto"


@dataclass(frozen=True)
class Chances:
    """The probability of some claims, its complement, and the fields that a checker needs."""

    probability: Enclosure
    failure: Enclosure
    witness: Mapping[str, Any] = field(default_factory=dict)

    def reach(self, confidence: Fraction) -> bool:
        """Whether the enclosures prove a probability of at least ``confidence``."""
        return self.probability.lower >= confidence or self.failure.upper <= 1 - confidence


# While nothing is claimed, no confidence is reached.
NO_CLAIM = Chances(Enclosure(Decimal(0), Decimal(1)), Enclosure(Decimal(0), Decimal(1)))
CERTAIN = Chances(Enclosure(Decimal(1), Decimal(1)), Enclosure(Decimal(0), Decimal(0)))


class Observed(Protocol):
    """The x's and the y's that a user gave."""

    @property
    def x(self) -> Column: ...
    @property
    def y(self) -> Column: ...


class Draws(Protocol):
    """Random maps of a model. It pickles, so that an executor can share out the work."""

    def held(self, draws: int, random: np.random.Generator) -> int:
        """On how many of ``draws`` random maps every claim holds."""


class Description(NamedTuple):
    """A model in words: what its findings are about, its noise, and what it assumes."""

    subject: str = "the map"
    noise: str = ""
    assumptions: str = ""


class Model(ABC, Generic[C]):
    """What is known of the map: a probability law, given its samples. C is the type of claims."""

    @abstractmethod
    def draws(self, claims: C) -> Draws:
        """Random maps on which to try the claims."""

    @abstractmethod
    def to_dict(self, claims: C) -> dict[str, Any]:
        """The fields of a certificate that state the model."""

    @abstractmethod
    def description(self) -> Description:
        """What a report says of it."""


class LineModel(Model[Claims]):
    """A model of a map of one variable. It adds a centre, a proof of any claims, and guides."""

    observations: Observed
    # The samples whose interpolant has the dynamics: the observations, or a fit on a grid.
    centre: Samples
    space: Space

    @property
    def interpolates(self) -> bool:
        """Whether every map of the model passes through the observations."""
        return self.observations is self.centre

    def with_blocks(self, blocks: Blocks, domain: Ends | None) -> tuple[Self, Ends | None]:
        """The same law, ready for the blocks and the domain that a user gave, and that domain."""
        return self, domain

    @abstractmethod
    def chances(self, claims: Claims, precision: Precision, needed: Fraction) -> Chances:
        """The probability of all the claims. It may be left coarse if it is below ``needed``."""

    @abstractmethod
    def guide(self) -> Guide:
        """The model in floats."""

    def cautious_guides(self) -> Iterator[Guide]:
        """Guides that allow for the model's own doubts, each more than the one before."""
        yield self.guide()

    def diagnosed(self, diagnosis: Diagnosis) -> Diagnosis:
        """A diagnosis of the samples as a series, with any objection of this model's added."""
        return diagnosis

    @property
    @abstractmethod
    def jumps(self) -> tuple[Run, ...]:
        """The runs of the centre that a jump in the samples spoils."""
