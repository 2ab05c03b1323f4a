"""The result on a grid: that of `prove`, and of `certify` in two or three variables."""

from collections.abc import Iterator
from copy import deepcopy
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any

from exactconley.certificates import tensor_grids
from exactconley.certificates.certificate import Certificate
from exactconley.certificates.cubical_document import document
from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.dynamics.boxes.orbits import Orbit
from exactconley.dynamics.boxes.settling import Limit
from exactconley.dynamics.chaos.finding import Chaos
from exactconley.dynamics.cubical.morse import MorseGraph, MorseSet
from exactconley.dynamics.findings import Box, Finding, bistability
from exactconley.errors import InputError
from exactconley.exact.numbers import text
from exactconley.models.formula import FormulaModel
from exactconley.models.model import CERTAIN, NO_CLAIM, Chances
from exactconley.models.tensor.model import Bands, TensorModel
from exactconley.plot.cubical import morse_figure
from exactconley.plot.morse import MorseDiagram
from exactconley.report import cubical, orbits, tensor
from exactconley.report.layout import Section

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False, repr=False)
class CubicalCertificate(Certificate):
    """The Morse sets of a map on a box, their order, their Conley indices and what these prove."""

    model: FormulaModel | TensorModel
    graph: MorseGraph
    # Of samples: the band that the map keeps, on which the graph rests. A formula needs none.
    claims: Bands | None = None
    chances: Chances = CERTAIN
    confidence: Fraction = Fraction(1)
    # The document that it was read from, if any.
    stored: dict[str, Any] | None = None
    diagnosis: Diagnosis = Diagnosis()  # noqa: RUF009
    # Of a formula: the periodic orbits that were located, and each Morse set's limit, if known.
    orbits: tuple[Orbit, ...] = ()
    limits: tuple[Limit | None, ...] = ()
    chaos: Chaos | None = None

    noun = "set"

    @property
    def box(self) -> Box:
        """The (lo, hi) of each axis."""
        return self.graph.grid.box

    @property
    def cells(self) -> int:
        """The number of cells along each axis."""
        return self.graph.grid.size

    @property
    def morse_sets(self) -> list[MorseSet]:
        """The Morse sets, each after those below it."""
        return list(self.graph.morse_sets)

    @property
    def morse_graph(self) -> list[MorseSet]:
        return self.morse_sets

    @cached_property
    def findings(self) -> list[Finding]:
        found = [each for each in self.graph.findings if each.kind != "bistability"]
        found += [o for o in self.orbits if o.stability == "stable" and o.lies_in(self.box)]
        return [*found, *bistability(found), *filter(None, [self.chaos])]

    @property
    def _on_a_side(self) -> list[Orbit]:
        return [o for o in self.orbits if o.stability == "stable" and not o.lies_in(self.box)]

    @property
    def complete(self) -> bool:
        return self.certain and None not in self._limits

    @property
    def _limits(self) -> tuple[Limit | None, ...]:
        return self.limits or (None,) * len(self.graph.morse_sets)

    @property
    def names(self) -> tuple[str, ...]:
        return self.model.names

    def to_dict(self) -> dict[str, Any]:
        if self.stored:
            return deepcopy(self.stored)
        chances: dict[str, Any] = {"probability": self.probability.to_dict()}
        if isinstance(self.model, FormulaModel):
            return document(self.graph, self.model.to_dict(None) | chances, self._searched())
        assert self.claims is not None
        chances["failure"] = self.failure.to_dict()
        chances |= {"confidence": text(self.confidence), "reached": self.reached}
        return document(self.graph, chances | self.model.to_dict(self.claims))

    def _searched(self) -> dict[str, Any]:
        """The fields for what the search proved."""
        stated: dict[str, Any] = {}
        if self.orbits:
            stated["orbits"] = [each.to_dict() for each in self.orbits]
        if any(self.limits):
            stated["limits"] = [each and each._asdict() for each in self.limits]
            stated["complete"] = self.complete
        if self.chaos:
            stated["chaos"] = self.chaos.to_dict()
        return stated

    def __repr__(self) -> str:
        grid = " x ".join([str(self.cells)] * len(self.box))
        return (
            f"<certificate of {len(self.graph.morse_sets)} Morse sets on {grid} cells with "
            f"probability {self.probability.rounded(6)}>"
        )

    def shortfall(self) -> Iterator[Section]:
        if isinstance(self.model, TensorModel) and not self.graph.morse_sets:
            nearest = tensor_grids.samples_needed(self.model, self.claims or {})
            yield tensor.shortfall(self.model, self.confidence, nearest)

    def _caveats(self) -> Iterator[Section]:
        if isinstance(self.model, TensorModel):
            yield from tensor.caveats(self.model, self.graph)
        else:
            yield from orbits.table(self.orbits, self.limits, self.box)
            yield from orbits.on_a_side(self._on_a_side)
            yield from orbits.unsettled(self._limits, any(f.entropy for f in self.findings))

    def _details(self) -> Iterator[Section]:
        chaotic = self.chaos.tile if self.chaos else None
        return cubical.morse_sets(self.graph, self.names, self._limits, chaotic)

    def _figure(self, diagram: MorseDiagram, path_seed: int | None) -> "Figure":
        if path_seed is not None:
            raise InputError("path_seed applies only to samples of one variable; leave it out")
        if isinstance(self.model, TensorModel):
            samples, series = self.model.x.floats, self.diagnosis.series
            return morse_figure(self.graph, diagram, self.names, samples, series=series)
        figure = morse_figure(self.graph, diagram, self.names, orbits=self.orbits, chaos=self.chaos)
        figure.supxlabel(self.model.rule(80), fontsize=8.5, parse_math=False)
        return figure


def certify_on_a_grid(
    model: TensorModel, confidence: Fraction, diagnosis: Diagnosis
) -> CubicalCertificate:
    """`certify` in several variables: one band, and the richest Morse graph that it allows."""
    bands, chances = model.bands(confidence)
    graph = tensor_grids.richest_graph(model, bands)
    if not (graph.morse_sets and diagnosis.allows_delay_map(graph.findings)):
        graph, chances = replace(graph, levels=(), morse_sets=()), NO_CLAIM
    return CubicalCertificate(model, graph, bands, chances, confidence, diagnosis=diagnosis)


def unsettled(graph: MorseGraph, limits: tuple[Limit | None, ...]) -> list[MorseSet]:
    """The Morse sets that may hold more than periodic orbits."""
    return [each for each in graph.morse_sets if not (limits and limits[each.position])]
