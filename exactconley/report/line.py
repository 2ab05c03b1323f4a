"""What a report says about tiles and edges. Every printed bound is rounded outward."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from exactconley.dynamics.line.blocks import describe
from exactconley.dynamics.line.findings import Located
from exactconley.dynamics.line.forcing.periods import describe_periods, sharkovskii
from exactconley.dynamics.line.forcing.result import Forced
from exactconley.dynamics.line.runs import meets
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.words import abridged
from exactconley.models.brownian.model import KnownVariance
from exactconley.models.model import Precision
from exactconley.models.result import LineResult
from exactconley.report.findings import at_least, domain, first_lines
from exactconley.report.layout import Section

_MOST_TILES = 20


def caveats(result: LineResult) -> Iterator[Section]:
    """The periods that follow from the findings, what may not be said, and why."""
    if note := result.diagnosis.warning:
        yield Section(f"Warning: {note}")
    # Sharkovskii's theorem needs continuity between the points of an orbit, as well as at them.
    periods = [
        each.period
        for each in result.findings
        if isinstance(each, Located) and each.period
        if not meets(result.claims.jumps, (min(each.runs)[0], max(each.runs)[1]))
    ]
    if (strongest := min(periods, key=sharkovskii, default=0)) > 2:
        yield Section(
            f"By Sharkovskii's theorem, it has these least periods: {describe_periods(strongest)}."
        )
    if result.claims.jumps:
        places = describe(result.model.centre.sketch, result.claims.jumps)
        yield Section(
            f"The samples jump in {places}. Every finding needs a continuous map, so those that "
            "would rest on a jump are withheld."
        )
    if (rule := result.diagnosis.rule) and rule.lags > 1 and result.tiles and result.searched:
        yield Section(
            "Nothing is said about stability, because the next value seems to depend on more than "
            "this one, through drift, memory or noise in observing."
        )


def tightening(tight: LineResult) -> Section:
    """Where the dynamics are, from smaller blocks that keep the confidence."""
    least = at_least(tight.probability)
    return tiles(tight, f"Tightened to the same indices, with probability at least {least}:")


def forced_chaos(forced: Forced) -> Section:
    """Chaos that the samples force."""
    entropy = at_least(Enclosure(forced.entropy, forced.entropy))
    return Section(
        "The samples alone force chaos, for every continuous map through them "
        "(see `exactconley forced`):",
        [("entropy", f"at least {entropy}"), ("least periods", forced.describe_periods())],
    )


def edge_table(result: LineResult, lead: str, edges: Iterable[int]) -> Section:
    """Edges with their bands and, where sigma2 is known, their chances."""
    rows = []
    # Six digits are shown, which is not worth the wait for mpmath to load.
    precision = Precision(
        10, "arb" if result.precision.engine == "auto" else result.precision.engine
    )
    for n in edges:
        inside = result.lattice.f_k(n)
        band = f"({result.model.centre.sketch((inside.start - 1, inside.stop - 1))[1:-1]})"
        rows.append([str(n), result.model.centre.sketch((n - 1, n)), band])
        if isinstance(result.model, KnownVariance):
            edge = result.model.edge(result.lattice, n, precision)
            rows[-1] += [str(edge.stay.rounded(6)), str(edge.escape.rounded(3))]
    return Section(lead, rows, ("edge", "interval", "band", "stay", "escape")[: len(rows[0])])


def trade_off(richer: Sequence[LineResult]) -> Section:
    """Richer descriptions, each with its probability."""
    if not richer:
        return Section("No richer description was found at a confidence of 0.01 or more.")
    rows = []
    for each in richer:
        periods = [str(found.period) for found in each.findings if found.kind == "attractor"]
        listed = abridged(periods, 8)
        rank, count = each.claims.richness[:2]
        row = str(each.probability.rounded(4)), str(rank), str(count), listed, domain(each)
        rows.append((*row, "".join(first_lines(each.claims.consequences, 1))))
    header = ("probability", "rank", "tiles", "attractors' periods", "domain", "")
    return Section("Richer descriptions at lower confidence:", rows, header)


def tiles(result: LineResult, lead: str) -> Section:
    """The first tiles, with their indices."""
    tiles = result.tiles
    if len(tiles) > _MOST_TILES:
        indices = result.lattice.indices
        chosen = [tiles[t] for t, index in indices.items() if index.rank]
        lead += f" {len(tiles):,} tiles, {len(chosen):,} with a nontrivial index. The first are:"
        tiles = chosen[:_MOST_TILES]
    below = result.lattice.below(np.array([tile.position for tile in tiles]))
    rows = [
        (
            str(tile.position),
            _cut(str(tile.index)),
            _cut(", ".join(map(str, lower))),
            describe(result.model.centre.sketch, tile.runs),
        )
        for tile, lower in zip(tiles, below, strict=True)
    ]
    return Section(lead, rows, ("tile", "Conley index", "directly above", "intervals"))


def _cut(words: str) -> str:
    return words if len(words) <= 60 else f"{words[:56].rpartition(' ')[0]} ..."
