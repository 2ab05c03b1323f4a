"""The one result of `certify`, `prove` and `read_certificate`: its verdict, report and figure."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from textwrap import fill
from typing import TYPE_CHECKING, Any, ClassVar, Self

from exactconley.dynamics.findings import Finding
from exactconley.errors import InputError, shown
from exactconley.exact.numbers import text
from exactconley.files.storage import PathLike
from exactconley.models.model import Draws
from exactconley.models.result import Result
from exactconley.plot.dot import morse_graph_dot
from exactconley.plot.figures import save_figure
from exactconley.plot.morse import MorseDiagram
from exactconley.report import findings
from exactconley.report.layout import Section, as_html, as_text
from exactconley.report.verdict import Verdict, behaviour

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Certificate(Result):
    """A verdict, the findings and the Morse graph behind it, and the probability that they hold.

    `LineCertificate` adds tiles and blocks, and `CubicalCertificate` adds a grid.
    """

    # What a node of the Morse graph is called.
    noun: ClassVar[str]
    # The periodic orbits that are located, stable or not. Only a formula has any.
    orbits: Sequence[Finding] = ()

    @property
    def complete(self) -> bool:
        """Whether every orbit that stays in the box is proved to tend to a listed periodic one."""
        return False

    @cached_property
    def verdict(self) -> Verdict:
        """What the system does, in one sentence."""
        seen = (self.complete and not self._on_a_side) or self.diagnosis.series is not None
        deciding = [*self._shown, *self._forced_chaos()]
        sure = [each for each in deciding if each.every_interpolant]
        # What the samples force needs no probability, so it stands where the claims fall short.
        if forced := not self.reached and behaviour(sure, seen=seen):
            found, ground = forced, ", under every continuous map through the samples"
        elif not (decided := behaviour(deciding, seen=seen)):
            return self._unproved()
        elif self.certain:
            found, ground = decided, self._nothing_else()
        else:
            least = findings.at_least(self.probability, 4)
            found, ground = decided, f", with probability at least {least}"
            if self.diagnosis.warning or self.diagnosis.refusal:
                ground += " under a model that the samples fit badly"
        kind, period, words = found
        if self.reached or forced:
            return Verdict(kind, period, True, f"{self.subject} {words}{ground}.")
        short = f"{self.subject} {words}{ground}, which is short of {text(self.confidence)}"
        return Verdict("undecided", None, False, f"Undecided: {short}.")

    @property
    def subject(self) -> str:
        """The user's name for the state."""
        if self.diagnosis.series is not None:
            return self.diagnosis.series.name or "The series"
        return self.names[0] if len(self.names) == 1 else f"({', '.join(self.names)})"

    def report(self, extras: Iterable[Section] = ()) -> Iterator[Section]:
        """All that is printed, with any sections that were asked for."""
        described = self.model.description()
        yield Section(rows=[(str(self.verdict),)])  # A row is never wrapped.
        if not self.verdict.proved and self.diagnosis.next_step:
            yield Section(f"Next: {self.diagnosis.next_step}")
            if not (self.findings or self.morse_graph):  # Nothing rests on the model.
                yield from extras
                return
        else:
            yield from self.shortfall()
        if self.findings or self.morse_graph or self.certain:
            yield findings.listed(self, self.noun)
        if len(self._shown) < len(self.findings):
            yield Section(
                "Some of these findings are true of the model, but the series does not show them. "
                "The verdict leaves those out."
            )
        yield from self._caveats()
        if described.noise:
            yield Section(described.noise)
        if (self.findings or self.morse_graph) and not self.certain:
            yield findings.chances(self)
        yield from self._details()
        yield from extras
        if described.assumptions:
            yield Section(described.assumptions)

    def plot(
        self,
        path: PathLike | None = None,
        *,
        path_seed: int | None = None,
        title: str | None = None,
    ) -> "Figure":
        """Draw the result under its verdict, or a title; save it if given a PNG, SVG or PDF name.

        On the line, ``path_seed`` adds one random map of the model.
        """
        if title is not None and not isinstance(title, str):
            raise InputError(f"title: {shown(title)} is not text; give a string")
        figure = self._figure(
            MorseDiagram.of(self.morse_graph, self.findings, self.noun), path_seed
        )
        letters = int(13 * figure.get_figwidth())
        heading = fill(str(self.verdict), letters) if title is None else title
        figure.suptitle(heading, fontsize=9.5, parse_math=False, usetex=False)
        if path is not None:
            save_figure(figure, path)
        return figure

    def morse_graph_dot(self) -> str:
        """The Morse graph in Graphviz's DOT language."""
        return morse_graph_dot(self.morse_graph, self.findings, self.noun)

    def tightened(self) -> Self:
        """The same indices in the smallest places found that keep the confidence."""
        return self

    def draws(self) -> Draws:
        """Random maps of the model, on which `simulate` tries the claims."""
        if not (self.findings or self.morse_graph or self.certain):
            raise InputError("this certificate claims nothing, so there is nothing to simulate")
        return self.model.draws(self.claims)

    def __str__(self) -> str:
        return as_text(self.report())

    def _repr_html_(self) -> str:
        return as_html(self.report())

    @property
    def _on_a_side(self) -> Sequence[Finding]:
        """The stable orbits that may lie just beyond the box, and so are no findings."""
        return ()

    @cached_property
    def _shown(self) -> Sequence[Finding]:
        """The findings that a series shows. A stored certificate may state others as well."""
        if len(self.names) == 1:
            return self.diagnosis.shown(self.findings)
        return self.findings if self.diagnosis.allows_delay_map(self.findings) else []

    def _forced_chaos(self) -> list[Finding]:
        """Chaos that exact samples force, as a finding."""
        return []

    def _unproved(self) -> Verdict:
        """The verdict where the findings decide nothing."""
        if (looks := self.diagnosis).sentence:
            sentence = f"{looks.sentence.removesuffix('.')} (an estimate, not a proof)."
            return Verdict(looks.kind or "undecided", looks.period, False, sentence)
        if self.complete and not self.orbits:
            words = f"every orbit of {self.subject} leaves the box"
        elif self.complete:
            place = "that is proved to lie in the box" if self._on_a_side else "in the box"
            words = f"{self.subject} has no stable orbit {place}{self._nothing_else()}"
        else:
            words = f"nothing shows whether {self.subject} settles, cycles or does something else"
        return Verdict("undecided", None, False, f"Undecided: {words}.")

    def _nothing_else(self) -> str:
        words = ", and has no chaos: every orbit that stays in the box tends to a listed one"
        return words if self.complete else ""

    # What the line and the grid each provide

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """The self-contained JSON form, which `verify` re-proves."""

    @abstractmethod
    def shortfall(self) -> Iterator[Section]:
        """If a search missed its confidence, what came closest and what would help."""

    @abstractmethod
    def _caveats(self) -> Iterator[Section]:
        """What follows from the findings, and what was withheld from them."""

    @abstractmethod
    def _details(self) -> Iterator[Section]:
        """The table of the Morse graph, and remarks on it."""

    @abstractmethod
    def _figure(self, diagram: MorseDiagram, path_seed: int | None) -> "Figure":
        """The figure, without its title."""
