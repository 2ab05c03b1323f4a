"""The pictures of a sweep: a bifurcation diagram for one parameter, and a map for two."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from exactconley.dynamics.cubical.grid import Floats
from exactconley.exact.formula import Parameter
from exactconley.plot.figures import add_legend, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# The intervals of the parameters, and the keywords of the patch that stands for their verdict.
Regions: TypeAlias = Sequence[tuple[Sequence[Parameter], dict[str, Any]]]


def bifurcation_diagram(
    regions: Regions, orbits: list[Floats], simulated: Floats, rule: str
) -> "Figure":
    """Bands of verdicts, the paths of stable orbits, and float orbits in grey.

    ``simulated`` has a column of x's for each of many evenly spaced values.
    """
    from matplotlib.collections import LineCollection

    figure, axes = _frame(5, rule)
    for ((_, lo, hi),), style in regions:
        axes.axvspan(float(lo), float(hi), zorder=0, **style)
    name, ends = regions[0][0][0].name, (float(regions[0][0][0].lo), float(regions[-1][0][0].hi))
    values = np.broadcast_to(np.linspace(*ends, simulated.shape[1]), simulated.shape)
    dots: dict[str, Any] = {
        "markersize": 0.35,
        "markeredgewidth": 0,
        "alpha": 0.3,
        "rasterized": True,
    }
    axes.plot(values.ravel(), simulated.ravel(), "o", color="0.25", zorder=1, **dots)
    axes.plot([], [], ".", color="0.5", label="simulated (an estimate)")
    if orbits:
        lines = LineCollection(
            orbits, color="black", linewidth=1.2, capstyle="round", label="proved stable orbit"
        )
        axes.add_collection(lines)
    axes.set(xlim=ends, xlabel=name, ylabel="x")
    add_legend(figure, 4)
    return figure


def parameter_plane(regions: Regions, rule: str) -> "Figure":
    """Each region in the colour of its verdict."""
    from matplotlib.collections import PolyCollection

    figure, axes = _frame(6.8, rule)
    for label, style in {style["label"]: style for _, style in regions}.items():
        corners = [
            [(a.lo, b.lo), (a.hi, b.lo), (a.hi, b.hi), (a.lo, b.hi)]
            for (a, b), own in regions
            if own["label"] == label
        ]
        axes.add_collection(
            PolyCollection(list(np.array(corners, float)), antialiased=False, **style)
        )
    axes.margins(0)
    axes.set(xlabel=regions[0][0][0].name, ylabel=regions[0][0][1].name)
    add_legend(figure, 4)
    return figure


def _frame(height: float, rule: str) -> tuple["Figure", "Axes"]:
    figure = new_figure(8, height)
    figure.suptitle(rule, fontsize=10, parse_math=False, usetex=False)
    return figure, figure.subplots()
