"""A Morse graph on a grid, together with what is known of the map."""

from copy import deepcopy
from dataclasses import dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Protocol

from exactconley.certificates.cubical_document import document, stored_graph
from exactconley.dynamics.cubical.formulas import VARIABLES
from exactconley.dynamics.cubical.grid import Box, Floats
from exactconley.dynamics.cubical.morse import MorseGraph, MorseSet
from exactconley.dynamics.findings import Finding
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.formula import Parameter
from exactconley.exact.numbers import rational, text
from exactconley.exact.words import abridged
from exactconley.files.figures import save_figure
from exactconley.files.storage import PathLike
from exactconley.plot.cubical import morse_figure, morse_graph_dot
from exactconley.report import cubical as report
from exactconley.report.layout import Section, as_html, as_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class MapSource(Protocol):
    """What is known of a map: a formula, or samples and a model."""

    @property
    def probability(self) -> Enclosure:
        """The probability that the enclosures of the cells' images hold."""

    @property
    def reached(self) -> bool:
        """Whether that is as high as was asked for."""

    @property
    def names(self) -> tuple[str, ...]:
        """The axes' names."""

    @property
    def title(self) -> str:
        """The figure's title."""

    @property
    def samples(self) -> Floats | None:
        """The points to draw, one in each row."""

    def to_dict(self) -> dict[str, Any]:
        """Its fields of the certificate."""

    def heading(self) -> list[Section]:
        """The report's first sections."""

    def closing(self) -> list[Section]:
        """The report's last sections."""


@dataclass(frozen=True)
class FormulaSource:
    """A formula's canonical text. All that follows from it is certain, for all its parameters."""

    text: str
    names: tuple[str, ...]
    parameters: tuple[Parameter, ...] = ()
    probability: Enclosure = Enclosure(Decimal(1), Decimal(1))  # noqa: RUF009
    reached: bool = True
    samples: None = None

    @property
    def title(self) -> str:
        return report.rule(self.text, self.names, 80) + self._for_every(2)

    def to_dict(self) -> dict[str, Any]:
        ranges = {name: [text(lo), text(hi)] for name, lo, hi in self.parameters}
        stated = {"parameters": ranges} if ranges else {}
        return {"formula": self.text, **stated, "probability": self.probability.to_dict()}

    def heading(self) -> list[Section]:
        rule = report.rule(self.text, self.names, 300)
        return [Section(f"Proved for the map {rule}{self._for_every(4)}.")]

    def _for_every(self, most: int) -> str:
        return f", for every {abridged(self.parameters, most)}" if self.parameters else ""

    def closing(self) -> list[Section]:
        return []


@dataclass(frozen=True, eq=False, repr=False)
class CubicalCertificate:
    """The Morse sets of a map on a box, their order, their Conley indices and what these prove."""

    source: MapSource
    graph: MorseGraph
    # The document that it was read from, if any.
    stored: dict[str, Any] | None = None

    @property
    def probability(self) -> Enclosure:
        """The probability that all of it holds: exactly 1 for a formula."""
        return self.source.probability

    @property
    def reached(self) -> bool:
        """Whether the probability is as high as was asked for."""
        return self.source.reached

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
    def findings(self) -> list[Finding]:
        """What the indices prove. A finding's ``tile`` is the position of its Morse set."""
        return list(self.graph.findings)

    def to_dict(self) -> dict[str, Any]:
        """The self-contained JSON form, which `verify` re-proves."""
        return deepcopy(self.stored) or document(self.graph, self.source.to_dict())

    def plot(self, path: PathLike | None = None, *, title: str | None = None) -> "Figure":
        """Draw the Morse sets beside the Morse graph; save it if given a PNG, SVG or PDF name."""
        source = self.source
        title = source.title if title is None else title
        figure = morse_figure(self.graph, source.names, title, source.samples)
        if path is not None:
            save_figure(figure, path)
        return figure

    def morse_graph_dot(self) -> str:
        """The Morse graph in Graphviz's DOT language."""
        return morse_graph_dot(self.graph)

    def _sections(self) -> list[Section]:
        dynamics = report.dynamics(self.graph, self.source.names, self.reached)
        return [*self.source.heading(), *dynamics, *self.source.closing()]

    def __str__(self) -> str:
        return as_text(self._sections())

    def _repr_html_(self) -> str:
        return as_html(self._sections())

    def __repr__(self) -> str:
        grid = " x ".join([str(self.cells)] * len(self.box))
        return (
            f"<certificate of {len(self.graph.morse_sets)} Morse sets on {grid} cells with "
            f"probability {self.probability.rounded(6)}>"
        )


def opened(stored: dict[str, Any]) -> CubicalCertificate:
    """The result that a verified document with a formula states."""
    ranges = stored.get("parameters", {}).items()
    parameters = tuple(Parameter(name, *map(rational, ends)) for name, ends in ranges)
    source = FormulaSource(stored["formula"], VARIABLES[: len(stored["box"])], parameters)
    return CubicalCertificate(source, stored_graph(stored), deepcopy(stored))
