"""A series against time."""

from typing import TYPE_CHECKING

import numpy as np

from exactconley.exact.series import Series
from exactconley.plot.columns import outline
from exactconley.plot.figures import COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# Past so many values, their dots would hide the line.
_MOST_DOTS = 400
# Past so many, the line is thinned to what the page can show, and gaps are too narrow to see.
_MOST_POINTS = 20_000


def draw_series(axes: "Axes", series: Series) -> None:
    """Draw each group in its own colour, with a break at each gap."""
    values = series.values.floats
    groups = np.zeros(len(series), np.intp) if series.groups is None else series.groups
    order = np.argsort(groups, kind="stable")
    parts = np.split(order, np.flatnonzero(np.diff(groups[order])) + 1)
    marker = "." if len(series) <= _MOST_DOTS else ""
    for k, rows in enumerate(parts):
        times = np.arange(1, len(rows) + 1) if series.times is None else series.times[rows]
        if len(rows) > _MOST_POINTS:
            present = np.flatnonzero(~np.isnan(values[rows]))
            places, heights = outline(present.astype(float), values[rows[present]])
            times = times[places.astype(np.intp)]
        else:
            breaks = np.flatnonzero(series.following[rows[:-1]] != rows[1:]) + 1
            times = np.insert(times, breaks, times[breaks])
            heights = np.insert(values[rows], breaks, np.nan)
        colour = COLOURS[k % len(COLOURS)] if len(parts) > 1 else "0.25"
        axes.plot(times, heights, color=colour, lw=0.6, marker=marker, ms=3)
    unit = "step" if series.times is None else series.time_name or "time"
    axes.set_xlabel(unit, fontsize=9, parse_math=False, usetex=False)
    axes.set_ylabel(series.name or "value", fontsize=9, parse_math=False, usetex=False)
    if series.times is not None and series.times.dtype.kind == "M":
        from matplotlib.dates import ConciseDateFormatter

        dates = ConciseDateFormatter(axes.xaxis.get_major_locator())  # type: ignore[no-untyped-call]
        axes.xaxis.set_major_formatter(dates)
