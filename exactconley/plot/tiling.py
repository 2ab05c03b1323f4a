"""The figure of a result on the line: the samples, the model, and all that is claimed."""

from typing import TYPE_CHECKING

import numpy as np

from exactconley.dynamics.line.samples import Run
from exactconley.exact.numbers import whole
from exactconley.models.model import LineModel
from exactconley.models.result import LineResult
from exactconley.plot import bands, marks
from exactconley.plot.figures import add_legend, new_figure
from exactconley.plot.fit import draw_fit, observed
from exactconley.plot.morse import MorseDiagram
from exactconley.plot.series import draw_series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def tiling_figure(result: LineResult, diagram: MorseDiagram, path_seed: int | None) -> "Figure":
    """Draw a result. ``path_seed`` adds one random map of the model."""
    if path_seed is not None:
        path_seed = whole(path_seed, "path_seed", 0)
    model, lattice = result.model, result.claims.lattice
    named = marks.rows(result.claims.consequences)

    # The panels that share the x axis, from the top down, and their heights.
    heights = {"map": 16.0}
    if lattice:
        heights["tiles"] = 1 if len(lattice.segments.tile) <= bands.MOST_MARKS else 2.5
    if named:
        heights["findings"] = 0.2 + 0.85 * len(named)
    if lattice and model.interpolates:
        heights["risk"] = 3.6
    series, beside = result.diagnosis.series, len(diagram.boxes) > 1
    figure = new_figure(7, 5.6) if series is None else new_figure(12 if beside else 10, 5)
    panels = _panels(figure, heights, beside, series is not None)
    axes = panels["map"]

    _frame(axes, result)
    if series is not None:
        draw_series(panels["series"], series)
        axes.locator_params(nbins=6)
    # A curve through a series that follows no rule of its last value would only mislead.
    fitted = bool(result.claims or not result.diagnosis.kind or path_seed is not None)
    draw_fit(axes, model, path_seed, curve=fitted)
    _draw_guides(axes, model, model.jumps if fitted else ())
    if lattice:
        groups = bands.Groups.of(lattice, model.guide(), diagram.colour)
        bands.draw_bands(axes, groups, diagram)
        bands.ring_small_attractors(axes, lattice, model.guide().x, diagram)
        bands.draw_tiles(panels["tiles"], lattice, model.guide().x, groups, diagram)
        if "risk" in panels:
            bands.draw_images(axes, groups)
            bands.draw_risk(panels["risk"], groups, diagram, result.sigma2)
    if beside:
        diagram.draw(panels["graph"])
    if named:
        marks.draw_marks(axes, named)
        marks.draw_rows(panels["findings"], named)
        # The rows' names stand in the free room under the Morse graph, if there is one.
        panels["findings"].yaxis.set_in_layout(not beside)

    _name_axes(axes, panels[list(heights)[-1]], result)
    add_legend(figure, 3, size=8)
    return figure


def _panels(
    figure: "Figure", heights: dict[str, float], beside: bool, timed: bool
) -> dict[str, "Axes"]:
    """A column of panels, between the series if ``timed`` and the Morse graph if ``beside``."""
    rows = [
        ["series"] * timed + [name] + ["graph" if name == "map" else "key"] * beside
        for name in heights
    ]
    panels: dict[str, Axes] = figure.subplot_mosaic(
        rows,  # type: ignore[arg-type]
        width_ratios=[2.1] * timed + [1.8] + [1] * beside,
        height_ratios=list(heights.values()),
    )
    *upper, lowest = heights
    for name in upper:
        panels[name].sharex(panels[lowest])
        panels[name].tick_params(labelbottom=False)
    for name, axes in panels.items():
        axes.tick_params(labelsize=8, length=2.5)
        for axis in (axes.xaxis, axes.yaxis):
            axis.get_offset_text().set_fontsize(8)
        if name in ("graph", "key"):
            axes.set_axis_off()
    return panels


def _frame(axes: "Axes", result: LineResult) -> None:
    """Set the limits. The bands lie within the range of x, but samples may have any height."""
    x, y = result.model.guide().x[[0, -1]], observed(result.model)[1]
    if result.claims:
        y = x if result.model.interpolates else np.r_[x, y]
    for limit, values in ((axes.set_xlim, x), (axes.set_ylim, y)):
        margin = (0.02 if result.claims else 0.06) * (
            np.ptp(values) or np.abs(np.r_[x, values]).max()
        )
        limit(values.min() - margin, values.max() + margin)


def _draw_guides(axes: "Axes", model: LineModel, jumps: tuple[Run, ...]) -> None:
    """The diagonal, the ends of the space, and the jumps."""
    x, limits = model.guide().x, axes.get_xlim()
    if limits[0] < axes.get_ylim()[1] and axes.get_ylim()[0] < limits[1]:
        axes.plot(limits, limits, ":", color="0.35", linewidth=0.8, zorder=2, label="diagonal")
    for k, wall in enumerate(x[[0, -1]][list(model.centre.walls)]):
        label = None if k else "end of the space"
        axes.axhline(wall, color="0.2", linewidth=0.7, dashes=(6, 3), zorder=2, label=label)
    for k, run in enumerate(jumps):
        label = None if k else "jump"
        axes.axvspan(*x[list(run)], fc="none", ec="0.6", hatch="////", lw=0.5, label=label)


def _name_axes(upper: "Axes", lowest: "Axes", result: LineResult) -> None:
    (x,), y = result.names, result.samples.y.name
    y = f"next {x}" if y in ("", x) else y
    if result.model.guide().x is not result.model.centre.x.floats:
        x, y = (f"{name}, rescaled so that the samples' {x} span [0, 1]" for name in (x, y))
    lowest.set_xlabel(x, fontsize=9, parse_math=False)
    upper.set_ylabel(y, fontsize=9, parse_math=False)
