"""The data of many groups or windows, with their verdicts as bands."""

from collections.abc import Sequence
from itertools import groupby, pairwise
from typing import TYPE_CHECKING, Any

import numpy as np

from exactconley.exact.column import Floats
from exactconley.exact.series import Series
from exactconley.plot.figures import add_legend, new_figure
from exactconley.plot.series import draw_series
from exactconley.plot.verdicts import draw_bands

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_AS_TEXT: dict[str, Any] = {"parse_math": False, "usetex": False}
# More panels, labels or dots than these could not be told apart on a page.
_MOST_PANELS, _MOST_LABELS, _MOST_DOTS = 48, 150, 2_000
_WIDE = 1_000  # Values that span this ratio are drawn on a logarithmic scale.


def groups_figure(rows: Sequence[tuple[str, Any, Floats, Any]]) -> "Figure":
    """Each label's values, from left to right in their order, on the band of its verdict."""
    figure = new_figure(float(np.clip(0.14 * len(rows), 7, 20)), 4.5)
    axes = figure.subplots()
    draw_bands(axes, [(k - 0.48, k + 0.48, row[-1]) for k, row in enumerate(rows)])
    drawn = [values.ravel()[:: 1 + values.size // _MOST_DOTS] for _, _, values, _ in rows]
    places = [k + np.linspace(-0.35, 0.35, len(values)) for k, values in enumerate(drawn)]
    heights = np.concatenate(drawn)
    axes.plot(np.concatenate(places), heights, ".", ms=2, color="0.15")
    positive = heights[heights > 0]
    if len(positive) and heights.min() >= 0 and positive.max() > _WIDE * np.median(positive):
        axes.set_yscale("symlog", linthresh=np.quantile(positive, 0.05))
        axes.set_ylim(bottom=0)
    ticks = range(0, len(rows), 1 + len(rows) // _MOST_LABELS)
    labels = [rows[k][0][:30] for k in ticks]
    turn = 90 * (sum(map(len, labels)) > 70)
    axes.set_xticks(ticks, labels, rotation=turn, fontsize=8, **_AS_TEXT)
    axes.set_xlim(-0.5, len(rows) - 0.5)
    given = next(samples for _, samples, _, _ in rows if samples is not None)
    named = given if isinstance(given, Series) else given[1]
    axes.set_ylabel(getattr(named, "name", ""), **_AS_TEXT)
    add_legend(figure, 4)
    return figure


def windows_figure(rows: Sequence[tuple[str | None, Any, Any]]) -> "Figure":
    """A panel for each series. Overlapping windows share the time between their middles."""
    read = (row for row in rows if isinstance(row[1], Series) and row[1].times is not None)
    every = [list(group) for _, group in groupby(read, lambda row: row[0])]
    panels = every[:_MOST_PANELS]
    across = 1 if len(panels) < 4 else 3
    down = -(-len(panels) // across)
    figure = new_figure(8 if across == 1 else 12, 1.5 + 1.8 * down)
    for k, panel in enumerate(panels, 1):
        axes = figure.add_subplot(down, across, k)
        spans = [series.times[[0, -1]] for _, series, _ in panel]
        middles = [start + (end - start) / 2 for start, end in spans]
        cuts = [spans[0][0], *(a + (b - a) / 2 for a, b in pairwise(middles)), spans[-1][1]]
        draw_bands(axes, zip(cuts, cuts[1:], (verdict for *_, verdict in panel), strict=False))
        for _, series, _ in panel:  # They overlap, so the line breaks only at a real gap.
            draw_series(axes, series)
        axes.margins(x=0)
        axes.set_title((panel[0][0] or "")[:60], fontsize=9, **_AS_TEXT)
    if len(every) > len(panels):
        figure.suptitle(f"The first {len(panels)} of {len(every):,} series", fontsize=10)
    add_legend(figure, 4)
    return figure
