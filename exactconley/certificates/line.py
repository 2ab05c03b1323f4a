"""The result of `certify` in one variable. Its methods pass it on to the functions that work."""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from exactconley.certificates import variations
from exactconley.certificates.certificate import Certificate
from exactconley.certificates.document import document
from exactconley.dynamics.findings import Finding
from exactconley.dynamics.line.forcing.prove import forced_unless_noisy
from exactconley.dynamics.line.forcing.result import Forced
from exactconley.dynamics.line.samples import Samples
from exactconley.errors import InputError
from exactconley.exact.arguments import checked_confidence
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.numbers import Number, whole
from exactconley.models.brownian.band import BandProbability
from exactconley.models.brownian.model import Brownian, known_variance
from exactconley.models.result import LineResult
from exactconley.plot.dot import digraph, lattice_dot
from exactconley.plot.morse import MorseDiagram
from exactconley.plot.tiling import tiling_figure
from exactconley.progress import track
from exactconley.report import advice, line
from exactconley.report.layout import Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# More samples would force a little more entropy, and make the report wait.
_MOST_FORCING = 20_000


class LineCertificate(LineResult, Certificate):
    """A Morse tiling and findings, with the probability that they hold for the unknown map."""

    noun = "tile"

    def tightened(self) -> Self:
        return variations.tightened(self)

    def trade_off(self, *, down_to: Number = "0.01") -> list[Self]:
        """Richer descriptions that hold with less confidence, the most probable first."""
        return variations.trade_off(self, checked_confidence(down_to, "down_to"))

    def largest_sigma2(self) -> Enclosure:
        """The sigma2 up to which this lattice keeps the confidence, to about three digits."""
        if not isinstance(self.model, Brownian):
            raise InputError("the largest sigma2 belongs to the Brownian model")
        return self.model.largest_sigma2(self.lattice, self.confidence)

    def edge(self, n: int) -> BandProbability:
        """Edge n's band (``.lower``, ``.upper``) and its chances (``.stay``, ``.escape``)."""
        model = known_variance(self.model, "an edge's probability")
        return model.edge(self.lattice, n, self.precision)

    def edges(self) -> Iterator[tuple[int, BandProbability]]:
        """The number and `edge` of each edge of the domain, lazily."""
        return ((n, self.edge(n)) for n in track(self.domain.edges(), "edges"))

    def weakest(self, count: int = 3) -> list[int]:
        """The numbers of the edges most likely to escape, worst first. Floats rank them."""
        return self.model.guide().weakest(self.lattice, whole(count, "count", 1))

    def to_dict(self, *, edges: bool = False) -> dict[str, Any]:
        """The self-contained JSON form, which `verify` re-proves; on request with each edge."""
        return document(self, self.edges() if edges else None)

    def lattice_dot(self) -> str:
        """The lattice's Hasse diagram in Graphviz's DOT language."""
        return lattice_dot(self.lattice) if self.tiles else digraph("lattice", [])

    def __repr__(self) -> str:
        if not self.claims:
            return "<certificate that claims nothing>"
        content = f"{len(self.findings)} findings"
        if self.tiles:
            content = f"{len(self.tiles)} tiles on {self.domain}"
        return f"<certificate of {content} with probability {self.probability.rounded(6)}>"

    def shortfall(self) -> Iterator[Section]:
        if not self.claims:
            yield from advice.nothing(self, variations.closest(self))
        elif self.searched and not self.reached:
            yield advice.shortfall(self)

    def _caveats(self) -> Iterator[Section]:
        yield from line.caveats(self)
        if self._forced:
            yield line.forced_chaos(self._forced)

    def _details(self) -> Iterator[Section]:
        if self.tiles:
            yield line.tiles(self, "Morse tiling:")
        # A series that nothing is proved of has its one next step already.
        if self.searched and (self.verdict.proved or not self.diagnosis.next_step):
            bare = self.claims and not self.tiles and not self.claims.entropy
            if bare and (richer := variations.closest(self)):
                yield advice.next_best(richer)
            if space := variations.richer_space(self):
                yield advice.declare(space)

    def _figure(self, diagram: MorseDiagram, path_seed: int | None) -> "Figure":
        return tiling_figure(self, diagram, path_seed)

    def _forced_chaos(self) -> list[Finding]:
        if not self._forced:
            return []
        return [Finding(kind="chaos", every_interpolant=True, entropy=self._forced.entropy)]

    @cached_property
    def _forced(self) -> Forced | None:
        """Chaos that exact samples force, beyond what the indices show."""
        if not self.model.interpolates or self.claims.jumps or not self.diagnosis.allows_chaos:
            return None
        # What some of the samples force, all of them do.
        x, y = self.samples.x, self.samples.y
        rows = np.arange(0, len(x), 1 + len(x) // _MOST_FORCING)
        forced = forced_unless_noisy(Samples(x.take(rows), y.take(rows)))
        if not forced or forced.jumps:
            return None
        known = max((each.entropy for each in self.findings if each.entropy), default=0)
        return forced if Fraction(forced.entropy) > Fraction(known) * Fraction(101, 100) else None
