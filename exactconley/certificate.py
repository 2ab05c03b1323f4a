"""A lattice of blocks together with the certified probability that it holds."""

from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Self

import numpy as np

from exactconley.bridge.band import BandProbability, edge_probability
from exactconley.bridge.product import lattice_probability
from exactconley.bridge.rough import log_escapes
from exactconley.bridge.variance import UnknownVariance
from exactconley.document import document
from exactconley.dynamics.blocks import Block
from exactconley.dynamics.lattice import Lattice, Tile
from exactconley.dynamics.samples import Samples
from exactconley.errors import InputError
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.numbers import text, whole
from exactconley.progress import track


@dataclass(frozen=True)
class Settings:
    """What a user asks of `certify`, apart from the samples and the blocks."""

    sigma2: Fraction | UnknownVariance
    confidence: Fraction
    digits: int
    engine: str


@dataclass(frozen=True, eq=False, repr=False)
class Certificate:
    """A Morse tiling, and the probability that it is valid for the unknown map.

    ``failure`` encloses 1 - probability, to as many digits of its own.
    """

    lattice: Lattice
    settings: Settings
    probability: Enclosure
    failure: Enclosure
    # Where sigma2 is unknown, the values of it at which the step sums were taken.
    sigma2_steps: tuple[Fraction, ...] = ()

    @classmethod
    def of(cls, lattice: Lattice, settings: Settings) -> Self:
        """Certify a lattice, however it was chosen."""
        sigma2, digits, engine = settings.sigma2, settings.digits, settings.engine
        if isinstance(sigma2, Fraction):
            return cls(lattice, settings, *lattice_probability(lattice, sigma2, digits, engine))
        probability, failure, steps = sigma2.average(lattice, engine)
        return cls(lattice, settings, probability, failure, tuple(steps))

    @property
    def samples(self) -> Samples:
        """The samples, sorted by x."""
        return self.lattice.samples

    @property
    def domain(self) -> Block:
        """The top block."""
        return self.lattice.domain

    @property
    def tiles(self) -> list[Tile]:
        """The Morse tiles, each after those below it."""
        return self.lattice.tiles

    @property
    def sigma2(self) -> Fraction | str:
        """The variance parameter, or ``"estimate"``."""
        return self.settings.sigma2 if isinstance(self.settings.sigma2, Fraction) else "estimate"

    @property
    def typical_sigma2(self) -> Fraction:
        """sigma2, or roughly its posterior median: for rankings and pictures."""
        sigma2 = self.settings.sigma2
        return sigma2 if isinstance(sigma2, Fraction) else sigma2.quantile(0.5)

    @property
    def confidence(self) -> Fraction:
        """The probability that was asked for."""
        return self.settings.confidence

    @property
    def reached(self) -> bool:
        """Whether the enclosures prove that the probability is at least the confidence."""
        wanted = self.confidence
        return self.probability.lower >= wanted or self.failure.upper <= 1 - wanted

    def edge(self, n: int) -> BandProbability:
        """Edge n's band (``.lower``, ``.upper``) and its chances (``.stay``, ``.escape``)."""
        settings, band = self.settings, self.lattice.band(n)
        if not isinstance(settings.sigma2, Fraction):
            raise InputError("an edge's probability needs a known sigma2; give it as a number")
        x, y = self.samples.x, self.samples.y
        return edge_probability(
            y[n - 1],
            y[n],
            *band,
            settings.sigma2 * (x[n] - x[n - 1]),
            settings.digits,
            settings.engine,
        )

    def edges(self) -> Iterator[tuple[int, BandProbability]]:
        """The number and `edge` of each edge of the domain, lazily."""
        for start, stop in self.domain.runs:
            for n in track(range(start + 1, stop + 1), "edges"):
                yield n, self.edge(n)

    def weakest(self, count: int = 3) -> list[int]:
        """The numbers of the edges most likely to escape, worst first. Floats rank them."""
        edges, logs = log_escapes(self.lattice, self.typical_sigma2)
        count = min(whole(count, "count", 1), len(edges))
        worst = np.flatnonzero(logs >= np.partition(logs, -count)[-count])
        return [int(n) for n in edges[worst[np.argsort(-logs[worst], kind="stable")[:count]]]]

    def to_dict(self, *, edges: bool = False) -> dict[str, Any]:
        """The self-contained JSON form, which `verify` re-proves; on request with each edge."""
        sigma2: dict[str, Any] = {"sigma2": str(self.sigma2)}
        if self.sigma2_steps:
            sigma2["sigma2_steps"] = [text(step) for step in self.sigma2_steps]
        claims: dict[str, Any] = {
            "probability": self.probability.to_dict(),
            "failure": self.failure.to_dict(),
            "confidence": text(self.confidence),
            "reached": self.reached,
        }
        if edges:
            claims["edges"] = [
                {"edge": n, "band": [text(end) for end in self.lattice.band(n)], **edge.to_dict()}
                for n, edge in self.edges()
            ]
        return document(self.lattice, sigma2, claims)

    def __repr__(self) -> str:
        return (
            f"<certificate of {len(self.tiles)} tiles on {self.domain} with probability "
            f"{self.probability.rounded(6)}>"
        )
