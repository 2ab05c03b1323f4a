"""The paper's model: exact samples, and one Brownian bridge on each edge between them."""

from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any

from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.diagnosis.jumps import jumps
from exactconley.diagnosis.roughness import excess_roughness, zigzag
from exactconley.dynamics.line.claims import Claims
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.samples import Run, Samples
from exactconley.dynamics.space import Space
from exactconley.errors import InputError
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.numbers import Number, positive, short_text, text
from exactconley.models.brownian.band import BandProbability, edge_probability
from exactconley.models.brownian.floats.guide import BrownianGuide
from exactconley.models.brownian.floats.paths import Paths
from exactconley.models.brownian.largest_sigma2 import largest_sigma2
from exactconley.models.brownian.product import lattice_probability
from exactconley.models.brownian.variance import UnknownVariance
from exactconley.models.guide import Guide
from exactconley.models.model import Chances, Description, Draws, LineModel, Precision


@dataclass(eq=False)
class Brownian(LineModel):
    """What a known and an unknown variance share."""

    centre: Samples
    space: Space

    def __post_init__(self) -> None:
        self.observations = self.centre

    @staticmethod
    def of(x: Any, y: Any, sigma2: Number, space: Space) -> "Brownian":
        """The model that the option ``sigma2`` names."""
        samples = within(Samples.of(x, y), space)
        if isinstance(sigma2, str) and sigma2 == "estimate":
            return EstimatedVariance(samples, space, UnknownVariance.of(samples))
        return KnownVariance(samples, space, positive(sigma2, "sigma2"))

    @cached_property
    def jumps(self) -> tuple[Run, ...]:
        return tuple(jumps(self.centre.x.floats, self.centre.y.floats))

    def _refusal(self, sigma2: Fraction | None) -> str:
        words = zigzag(self.centre.x.floats, self.centre.y.floats, sigma2)
        return f"{words}. For measurements, leave sigma2 out" if words else ""

    def description(self) -> Description:
        return Description(
            assumptions=f"Assumes that the {len(self.centre.x):,} samples are exact, and that "
            f"between them the map is a Brownian bridge with {self._variance_words()}. Long ends "
            "of intervals are shown rounded outward."
        )

    @property
    @abstractmethod
    def sigma2(self) -> Fraction | str:
        """The option of that name, as it was given."""

    def largest_sigma2(self, lattice: Lattice, confidence: Fraction) -> Enclosure:
        """The sigma2 up to which a lattice keeps the confidence."""
        return largest_sigma2(lattice, confidence, self.guide().weakest(lattice, 1)[0])

    @abstractmethod
    def _variance_words(self) -> str: ...


@dataclass(eq=False)
class KnownVariance(Brownian):
    """Bridges with a given variance parameter."""

    variance: Fraction

    @property
    def sigma2(self) -> Fraction:
        return self.variance

    def chances(self, claims: Claims, precision: Precision, needed: Fraction) -> Chances:
        return Chances(*lattice_probability(_lattice(claims), self.variance, *precision))

    def to_dict(self, claims: Claims) -> dict[str, Any]:
        return {"sigma2": short_text(self.variance)}

    def edge(self, lattice: Lattice, n: int, precision: Precision) -> BandProbability:
        """The chances of one edge."""
        band, x, y = lattice.barriers(n), self.centre.x, self.centre.y
        variance = self.variance * (x[n] - x[n - 1])
        return edge_probability(y[n - 1], y[n], *band, variance, *precision)

    def sufficient_sigma2(self, lattice: Lattice, confidence: Fraction) -> Decimal | None:
        """A smaller sigma2 that the samples allow, at which a lattice reaches the confidence."""
        enough = self.largest_sigma2(lattice, confidence).lower
        return enough if enough > 0 and not self._refusal(Fraction(enough)) else None

    def guide(self) -> Guide:
        return BrownianGuide.of(self.centre, self.variance)

    def draws(self, claims: Claims) -> Draws:
        return Paths.of(_lattice(claims), self.variance, None)

    def diagnosed(self, diagnosis: Diagnosis) -> Diagnosis:
        floats, warning = BrownianGuide.of(self.centre, self.variance), ""
        if ratio := excess_roughness(floats.x, floats.y, floats.sigma2):
            warning = (
                f"the samples are far rougher than {self._variance_words()} allows: their "
                f"increments suggest an estimated {ratio:.3g} times that. Unless the map is smooth "
                "and only steep, the probability is too high; raise sigma2, or leave it out."
            )
        return replace(diagnosis, refusal=self._refusal(self.variance), warning=warning)

    def _variance_words(self) -> str:
        return f"sigma2 = {short_text(self.variance)}"


@dataclass(eq=False)
class EstimatedVariance(Brownian):
    """Bridges whose variance parameter is averaged over its posterior."""

    posterior: UnknownVariance

    @property
    def sigma2(self) -> str:
        return "estimate"

    def chances(self, claims: Claims, precision: Precision, needed: Fraction) -> Chances:
        average = self.posterior.average(_lattice(claims), precision.engine, needed)
        probability, failure, steps = average
        return Chances(probability, failure, {"sigma2_steps": [text(step) for step in steps]})

    def to_dict(self, claims: Claims) -> dict[str, Any]:
        return {"sigma2": "estimate"}

    def guide(self) -> Guide:
        return BrownianGuide.of(self.centre, self.posterior.quantile(0.5))

    def cautious_guides(self) -> Iterator[Guide]:
        for sigma2 in dict.fromkeys(map(self.posterior.quantile, (0.75, 0.95, 0.999))):
            guide = BrownianGuide.of(self.centre, sigma2)
            # A quarter of the mass lies above the first sigma2, where the failure is no smaller.
            guide.weight = Fraction(1, 4)
            yield guide

    def draws(self, claims: Claims) -> Draws:
        edges = self.centre.edges
        return Paths.of(_lattice(claims), self.posterior.s_upper / edges, edges)

    def diagnosed(self, diagnosis: Diagnosis) -> Diagnosis:
        return replace(diagnosis, refusal=self._refusal(None))

    def _variance_words(self) -> str:
        return "sigma2 averaged over its posterior, which can be overconfident below 30 samples"


def known_variance(model: object, purpose: str) -> KnownVariance:
    """The model, for a purpose that needs its variance parameter as a number."""
    if not isinstance(model, KnownVariance):
        raise InputError(f"{purpose} needs Brownian bridges with a known sigma2")
    return model


def within(samples: Samples, space: Space) -> Samples:
    """Exact samples of a map that keeps a space, with the ends that they share marked."""
    if not space:
        return samples
    space.check(samples.x, "x")
    space.check(samples.y, "y")
    return replace(samples, walls=space.walls(samples.x))


def _lattice(claims: Claims) -> Lattice:
    if claims.lattice is None or claims.conditions:
        raise ValueError("Brownian bridges give a probability to blocks alone")
    return claims.lattice
