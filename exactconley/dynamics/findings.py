"""What a lattice's indices prove about the map. docs/findings.md has the theorems."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cache, partial
from typing import Any, Literal, TypeAlias

from exactconley.dynamics.blocks import describe
from exactconley.dynamics.connections import Nullity, connections
from exactconley.dynamics.covering import CoveringGraph, EntropyBound, Walk
from exactconley.dynamics.homology import cycles
from exactconley.dynamics.index import HomologyMap
from exactconley.dynamics.lattice import Lattice, Tile
from exactconley.dynamics.samples import Run, Samples
from exactconley.exact.numbers import decimal_context, decimal_text, text
from exactconley.progress import track

Kind: TypeAlias = Literal[
    "attractor", "bistability", "fixed-point", "periodic-orbit", "connecting-orbit", "chaos"
]
_Coverings: TypeAlias = tuple[list[Walk], EntropyBound | None]

LONGEST_PERIOD = 12
_SHOWN = 4


@dataclass(frozen=True, slots=True, repr=False)
class Finding:
    """Something that exists whenever the lattice's blocks hold.

    With ``every_interpolant``, it exists for every continuous map through the samples.
    ``tile`` is a position, or None for bistability. A field that does not apply is None.
    """

    kind: Kind
    tile: int | None
    every_interpolant: bool
    samples: Samples = field(compare=False)
    runs: tuple[Run, ...] = ()
    # An orbit's least period, or the number of intervals that an attractor cycles through.
    period: int | None = None
    # A lower bound on the topological entropy, and the weights of the gaps that prove it.
    entropy: Decimal | None = None
    vector: tuple[int, ...] | None = None
    # The tile in which a connecting orbit ends. Its witness is a nullity, or else `runs`.
    to: int | None = None
    nullity: Nullity | None = None
    # How many disjoint attractors bistability counts.
    attractors: int | None = None

    @property
    def intervals(self) -> list[tuple[Fraction, Fraction]]:
        """Where it is: for an orbit or an attractor, in the order in which they are visited."""
        return [self.samples.interval(run) for run in self.runs]

    def to_dict(self) -> dict[str, Any]:
        """The form that a certificate holds, with the witness that the checker proves."""
        claim: dict[str, Any] = {"kind": self.kind, "every_interpolant": self.every_interpolant}
        if self.entropy and self.vector:
            return claim | {"entropy": decimal_text(self.entropy), "vector": list(self.vector)}
        if self.nullity:
            prime, polynomial = self.nullity.prime, list(self.nullity.polynomial)
            return claim | {"to": self.to, "prime": prime, "polynomial": polynomial}
        if self.attractors:
            return claim | {"attractors": self.attractors}
        ends = [[text(low), text(high)] for low, high in self.intervals]
        if self.to is not None:
            return claim | {"to": self.to, "interval": ends[0]}
        return claim | {"period": self.period, "intervals": ends}

    def __str__(self) -> str:
        if self.attractors:
            word = "bistability" if self.attractors == 2 else "multistability"
            return f"{word}: at least {self.attractors} disjoint attractors"
        if self.to is not None:
            return f"a connecting orbit from tile {self.tile} to tile {self.to}"
        if self.entropy:
            least = decimal_text(decimal_context(6).plus(self.entropy))
            place = describe(self.samples.sketch, self.runs, _SHOWN)
            return f"chaos in {place}: topological entropy at least {least}"
        route = " -> ".join(map(self.samples.sketch, self.runs[:_SHOWN]))
        if len(self.runs) > _SHOWN:
            route += f" -> {len(self.runs) - _SHOWN} more"
        if self.period == 1:
            return f"{'an attractor' if self.kind == 'attractor' else 'a fixed point'} in {route}"
        if self.kind == "attractor":
            return f"an attractor that cycles through {self.period} intervals, {route}"
        return f"an orbit of least period {self.period} through {route}"

    def __repr__(self) -> str:
        return f"<finding: {self}>"


def findings(lattice: Lattice) -> list[Finding]:
    """What the lattice proves, tile by tile, with bistability last.

    >>> from exactconley import certify
    >>> lattice = certify([0, 1, 2, 3], [2.5, 2.5, 0.5, 0.5], sigma2=1, blocks="finest").lattice
    >>> for finding in findings(lattice):
    ...     print(finding.tile, finding)
    0 an attractor that cycles through 2 intervals, [0, 1] -> [2, 3]
    0 an orbit of least period 2 through [0, 1] -> [2, 3]
    1 a fixed point in [1, 2]
    1 a connecting orbit from tile 1 to tile 0
    """
    found: list[Finding] = []
    coverings = cache(_coverings)  # Many tiles of a fine lattice have the same matrix.
    for position in track(lattice.indices, "findings"):
        found += _in_tile(lattice.tiles[position], coverings)
    count = sum(finding.kind == "attractor" for finding in found)
    if count > 1:
        found.append(Finding("bistability", None, False, lattice.samples, attractors=count))
    return found


def _in_tile(tile: Tile, coverings: Callable[[HomologyMap], _Coverings]) -> Iterator[Finding]:
    (h0, h1), samples = tile.index, tile.lattice.samples
    finding = partial(Finding, tile=tile.position, samples=samples)

    def orbit(runs: tuple[Run, ...], covered: bool) -> Finding:
        # Whatever the interpolant, an interval whose ends map into it has a fixed point.
        kind: Kind = "fixed-point" if len(runs) == 1 else "periodic-orbit"
        certain = covered or len(runs) == 1
        return finding(kind, every_interpolant=certain, runs=runs, period=len(runs))

    walks, chaos = coverings(h1)
    if not walks and not h0.rank:
        return
    rim = {end for run in tile.gamma.runs for end in run}
    isolated = [run for run in tile.runs if rim.issuperset(run)]
    gaps = [run for run in tile.runs if rim.isdisjoint(run)]
    for cycle in cycles({j: i for j, (sign, i, _) in enumerate(h0.columns) if sign}):
        runs = tuple(isolated[j] for j in cycle)
        yield finding("attractor", every_interpolant=False, runs=runs, period=len(runs))
        yield orbit(runs, False)
    for walk in walks:
        yield orbit(tuple(gaps[j] for j in walk), True)
    if chaos:
        runs = tuple(gap for gap, weight in zip(gaps, chaos.vector, strict=True) if weight)
        yield finding(
            "chaos", every_interpolant=True, runs=runs, entropy=chaos.lower, vector=chaos.vector
        )
    for to, witness in connections(tile):
        link = partial(finding, "connecting-orbit", every_interpolant=False, to=to)
        yield link(nullity=witness) if isinstance(witness, Nullity) else link(runs=(witness,))


def _coverings(h1: HomologyMap) -> _Coverings:
    """Each gap that covers itself, one closed walk of each longer length, and the entropy."""
    spans = [column[1:] for column in h1.columns]
    walks: list[Walk] = [(j,) for j, (first, stop) in enumerate(spans) if first <= j < stop]
    if len(spans) < 2:
        return walks, None
    graph = CoveringGraph(*zip(*spans, strict=True))
    walks += [walk for walk in graph.closed_walks(LONGEST_PERIOD).values() if len(walk) > 1]
    # The shortest closed walk visits no gap twice.
    lengths = range(LONGEST_PERIOD + 1, len(spans) + 1)
    if not walks and (shortest := graph.best_walk(lengths, lambda w: len(set(w)) == len(w))):
        walks.append(shortest)
    return walks, graph.entropy()
