"""The table of a sweep: regions of parameters that tile the range, each with one verdict."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from math import floor, prod
from typing import TYPE_CHECKING, Any

import numpy as np

from exactconley.certificates.cubical import CubicalCertificate
from exactconley.exact.formula import canonical_text
from exactconley.exact.numbers import text
from exactconley.models.formula import FormulaModel
from exactconley.plot.sweep import bifurcation_diagram, parameter_plane
from exactconley.plot.verdicts import band_style
from exactconley.report.layout import Section
from exactconley.report.verdict import Verdict
from exactconley.search.scouting import tails
from exactconley.tables.pieces import Family, Node, Proof, Ranges, Strength
from exactconley.tables.table import Cell, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_LISTED = 16  # The report lists so many of the widest stretches, and of the widest open ones.
_SIMULATED = 1500  # The values at which the diagram shows float orbits: about one for each pixel.


@dataclass(frozen=True, eq=False)
class Region:
    """A box of parameters. Its verdict and its Morse graph hold for every value in it."""

    ranges: Ranges
    verdict: Verdict
    # It leaves out the sets of trivial index, and is None where no proof was made.
    morse_graph: tuple[Node, ...] | None
    proofs: tuple[Proof, ...] = field(repr=False)
    family: Family = field(repr=False)

    @property
    def parameters(self) -> dict[str, tuple[Fraction, Fraction]]:
        """The (lo, hi) of each parameter that was swept."""
        return {name: (lo, hi) for name, lo, hi in self.ranges}

    def certificates(self) -> Iterator[CubicalCertificate]:
        """All that the row rests on, piece by piece. They are many, and made only on demand."""
        for proof in {p.job: p for p in self.proofs if p.morse_graph is not None}.values():
            yield from self.family.certificates(proof)

    def to_dict(self) -> dict[str, Any]:
        nodes = [{"index": index, "below": list(below)} for index, below in self.morse_graph or ()]
        return {
            "parameters": {name: [text(lo), text(hi)] for name, lo, hi in self.ranges},
            "verdict": self.verdict.to_dict(),
            "meaning": str(self.verdict),
            "morse_graph": None if self.morse_graph is None else nodes,
        }

    def cells(self) -> dict[str, Cell]:
        nodes = (
            f"{k} ({index or 'undefined'})" + f" above {', '.join(map(str, below))}" * bool(below)
            for k, (index, below) in enumerate(self.morse_graph or ())
        )
        ends = {f"{p.name}_{end}": getattr(p, end) for p in self.ranges for end in ("lo", "hi")}
        kind, period, proved = self.verdict.to_dict().values()
        verdict = {"verdict": kind, "period": period, "proved": proved}
        return {**ends, **verdict, "meaning": str(self.verdict), "morse_graph": "; ".join(nodes)}


@dataclass(frozen=True, eq=False, repr=False)
class Sweep(Table[Region]):
    """What a map does over a range of one or two parameters. The rows tile that range."""

    family: Family
    ranges: Ranges

    @property
    def proved_share(self) -> Fraction:
        """The part of the range, by length or area, that has a proved verdict."""
        return sum((self._share(row) for row in self.rows if row.verdict.proved), Fraction(0))

    def sections(self) -> list[Section]:
        share = _percent(self.proved_share)
        lead = f"A verdict is proved on {share} of the range, for {self._rule(300)}."
        if len(self.ranges) == 2:
            totals: dict[str, Fraction] = defaultdict(Fraction)
            for row in self.rows:
                totals[str(row.verdict)] += self._share(row)
            largest = sorted(totals, key=totals.__getitem__, reverse=True)[:_LISTED]
            shares = [(_percent(totals[words]), words) for words in largest]
            return [Section(lead, shares, ("share", "for every value there"))]
        stretches = joined(self.rows, lambda row: row.verdict)
        by_width = sorted(stretches, key=self._share)
        widest = (
            by_width[-_LISTED:] + [row for row in by_width if not row.verdict.proved][-_LISTED:]
        )
        rows = [(*map(text, r.ranges[0][1:]), str(r.verdict)) for r in stretches if r in widest]
        header = f"{self.ranges[0].name} from", "to", "for every value there"
        rest = len(stretches) - len(rows)
        more = [Section(f"{rest:,} narrower stretches between these are in the table's rows.")]
        return [Section(lead, rows, header), *more * bool(rest)]

    def figure(self) -> "Figure":
        regions = [(row.ranges, _style(row)) for row in joined(self.rows, lambda row: row.verdict)]
        if len(self.ranges) == 2:
            return parameter_plane(regions, self._rule(80))
        (name, lo, hi), formula, box = self.ranges[0], self.family.formula, self.family.grid.box
        x = tails(formula, box, {name: np.linspace(float(lo), float(hi), _SIMULATED)})[:, 0]
        orbits = [path for row in self.rows for proof in row.proofs for path in proof.paths]
        return bifurcation_diagram(regions, orbits, x.reshape(-1, _SIMULATED), self._rule(80))

    def _share(self, row: Region) -> Fraction:
        return size(row.ranges) / size(self.ranges)

    def _rule(self, width: int) -> str:
        formula = self.family.formula
        return FormulaModel(canonical_text(formula), formula.variables).rule(width)


def size(ranges: Ranges) -> Fraction:
    """The length or the area."""
    return prod((hi - lo for _, lo, hi in ranges), start=Fraction(1))


def joined(regions: Sequence[Region], meaning: Callable[[Region], Hashable]) -> list[Region]:
    """The regions, with those of equal meaning made one wherever they share a whole side."""
    for axis in range(len(regions[0].ranges)):
        lines: dict[Hashable, list[Region]] = defaultdict(list)
        for region in sorted(regions, key=lambda each: each.ranges[axis]):
            before, (_, lo, hi), after = (
                region.ranges[:axis],
                region.ranges[axis],
                region.ranges[axis + 1 :],
            )
            line = lines[before, after, meaning(region)]
            if line and line[-1].ranges[axis].hi == lo:
                last = line.pop()
                ranges = (*before, last.ranges[axis]._replace(hi=hi), *after)
                region = replace(last, ranges=ranges, proofs=last.proofs + region.proofs)
            line.append(region)
        regions = [region for line in lines.values() for region in line]
    return sorted(regions, key=lambda each: each.ranges)


def _style(region: Region) -> dict[str, Any]:
    """Its verdict's patch. A cycle of regions is paler than a stable cycle."""
    style = band_style(region.verdict)
    if region.verdict.kind == "cycle" and region.proofs[0].strength == Strength.ATTRACTOR:
        style |= {"label": f"{style['label']}, of regions", "alpha": style["alpha"] / 2}
    return style


def _percent(share: Fraction) -> str:
    return f"{floor(share * 1000) / 10:g}%"
