"""Morse sets on a grid, beside their Morse graph in the same colours."""

from collections.abc import Sequence
from itertools import combinations
from typing import TYPE_CHECKING, Any

import numpy as np

from exactconley.dynamics.boxes.orbits import Orbit
from exactconley.dynamics.chaos.finding import Chaos
from exactconley.dynamics.cubical.grid import Integers
from exactconley.dynamics.cubical.morse import MorseGraph, MorseSet
from exactconley.dynamics.morse_graph import rank
from exactconley.exact.column import Floats
from exactconley.exact.series import Series
from exactconley.plot.figures import new_figure
from exactconley.plot.morse import PALETTE, MorseDiagram
from exactconley.plot.series import draw_series

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PIXELS, _VOXELS = 512, 32
# A nontrivial set that covers less than this share of the picture is thickened.
_SMALL = 1 / 200
_MOST_SAMPLES = 5000
_GOLD = "#ffc400"
_MARKS = {"stable": ("o", "black"), "saddle": ("x", "black"), "repelling": ("o", "white")}


def morse_figure(
    graph: MorseGraph,
    diagram: MorseDiagram,
    names: Sequence[str],
    samples: Floats | None = None,
    orbits: Sequence[Orbit] = (),
    chaos: Chaos | None = None,
    series: Series | None = None,
) -> "Figure":
    """The sets on the line, in the plane or in three projections. ``samples`` has a row a point."""
    d, beside = graph.grid.dimension, len(diagram.boxes) > 1
    lines = ["as", "bc"] if d == 3 else ["a"]
    widths = [1, 1, 1.3] if d == 3 else [1.3, 1]
    width, height = (7.0, 6.4) if d == 3 else (6.0, 4.8 if d == 2 else 3.6)
    if beside:
        lines, width = [row + "g" for row in lines], 1.4 * width
    heights = [height / len(lines)] * len(lines)
    if series is not None:
        lines, heights = ["t" * len(lines[0]), *lines], [2, *heights]
    figure = new_figure(width, sum(heights))
    panels = figure.subplot_mosaic(
        ";".join(lines),
        width_ratios=widths[: len(lines[0])],
        height_ratios=heights,
        per_subplot_kw={"s": {"projection": "3d"}} if d == 3 else None,
    )
    if series is not None:
        draw_series(panels["t"], series)
    if d == 3:
        _draw_space(panels["s"], graph, diagram, names)
        if chaos:
            space: Any = panels["s"]
            space.scatter(*chaos.axes.mean(1).T, s=5, c=_GOLD, edgecolors="black", lw=0.2)
    if d == 1:
        _draw_line(panels["a"], graph, diagram)
        rows = {each.position: row for row, node in enumerate(diagram.boxes) for each in node}
        _mark(
            panels["a"],
            [(o, [(x, rows[o.tile]) for (x,) in o.near]) for o in orbits if o.tile in rows],
        )
        if chaos:
            level = -0.4 if chaos.tile is None else rows.get(chaos.tile, -0.4)
            _mark_chaos(panels["a"], chaos.axes[:, :, [0, 0]] * [1, 0] + [0, level])
        panels["a"].set_xlabel(names[0], parse_math=False)
    for panel, (a, b) in zip("abc", combinations(range(d), 2), strict=False):
        axes = panels[panel]
        _draw_plane(axes, graph, diagram, [a, b])
        _mark(axes, [(o, [(point[a], point[b]) for point in o.near]) for o in orbits])
        if chaos:
            _mark_chaos(axes, chaos.axes[:, :, [a, b]])
        if samples is not None:
            points = samples[:: -(-len(samples) // _MOST_SAMPLES)]
            size = float(np.clip(600 / len(points), 0.6, 5))
            axes.scatter(points[:, a], points[:, b], size, "0.25", linewidths=0, zorder=2)
        axes.set_xlabel(names[a], parse_math=False)
        axes.set_ylabel(names[b], parse_math=False)
    if labelled := dict(zip(*panels["a"].get_legend_handles_labels()[::-1], strict=True)):
        place: Any = {"loc": "lower center", "bbox_to_anchor": (0.5, 1), "frameon": False}
        panels["a"].legend(labelled.values(), labelled, ncols=4, fontsize=8, **place)
    if beside:
        diagram.draw(panels["g"])
    return figure


def _mark(axes: "Axes", orbits: list[tuple[Orbit, Any]]) -> None:
    """Each orbit, at these places."""
    for orbit, places in orbits:
        marker, fill = _MARKS[orbit.stability]
        style: Any = {"mec": "black", "mew": 0.9, "ms": 4.5, "zorder": 4, "clip_on": False}
        axes.plot(
            *np.array(places, float).T, marker, mfc=fill, label=f"{orbit.stability} orbit", **style
        )


def _mark_chaos(axes: "Axes", segments: Floats) -> None:
    """Each base or run, as a stroke between its two ends, outlined to show on any colour."""
    strokes = np.concatenate([segments, segments[:, :1] * np.nan], 1).reshape(-1, 2)
    axes.plot(*strokes.T, color="black", lw=1.7, zorder=3.4)
    axes.plot(*strokes.T, color=_GOLD, lw=1, zorder=3.5, label="chaos")


def _shadow(each: MorseSet, axes: list[int], pixels: int) -> Integers:
    """The pixels that a set covers along some axes, each once."""
    shape = (pixels,) * len(axes)
    keys = np.ravel_multi_index(tuple(each.cells[axes] // (each.grid.size // pixels)), shape)
    return np.array(np.unravel_index(np.unique(keys), shape))


def _draw_line(axes: "Axes", graph: MorseGraph, diagram: MorseDiagram) -> None:
    """One row for each node of the graph, with a bar over its cells."""
    grid, nodes = graph.grid, diagram.boxes
    (lo, hi), pixels = map(float, grid.box[0]), min(grid.size, _PIXELS)
    step = (hi - lo) / pixels
    for row, node in enumerate(nodes):
        sets = (graph.morse_sets[each.position] for each in node)
        starts = lo + step * np.concatenate([_shadow(each, [0], pixels)[0] for each in sets])
        colour = PALETTE[diagram.colour[node[0].position]]
        axes.axhline(row, color="0.9", linewidth=0.6, zorder=0)
        axes.broken_barh([(a, step) for a in starts], (row - 0.15, 0.3), color=colour, lw=2)
    axes.set(xlim=(lo, hi), ylim=(-0.6, max(len(nodes), 1) - 0.4), ylabel="Morse set")
    axes.set_yticks(range(len(nodes)), list(map(diagram.name, nodes)))


def _draw_plane(axes: "Axes", graph: MorseGraph, diagram: MorseDiagram, pair: list[int]) -> None:
    """The sets' shadows on two axes. Those that say more are drawn over those that say less."""
    grid, sets = graph.grid, graph.morse_sets
    pixels = min(grid.size, _PIXELS)
    lo, hi = np.array([grid.box[a] for a in pair], float).T
    picture = np.full((pixels, pixels, 3), 255, np.uint8)
    for each in sorted(sets, key=lambda s: (s.index is not None, rank(s) > 0, -s.position)):
        colour, shadow = PALETTE[diagram.colour[each.position]], _shadow(each, pair, pixels)
        picture[shadow[1], shadow[0]] = tuple(bytes.fromhex(colour[1:]))
        if rank(each) and shadow.shape[1] < _SMALL * pixels**2:
            x, y = (lo + (hi - lo) * (shadow.T + 0.5) / pixels).T
            size = 24 if len(x) < 100 else 9
            axes.scatter(x, y, size, colour, linewidths=0, zorder=3, clip_on=False, rasterized=True)
    extent = lo[0], hi[0], lo[1], hi[1]
    axes.imshow(picture, extent=extent, origin="lower", aspect="auto", interpolation="nearest")
    axes.set(xlim=extent[:2], ylim=extent[2:])


def _draw_space(axes: Any, graph: MorseGraph, diagram: MorseDiagram, names: Sequence[str]) -> None:
    """The nontrivial sets from a corner, which shows those that hide each other along the axes."""
    grid = graph.grid
    voxels, (lo, hi) = min(grid.size, _VOXELS), np.array(grid.box, float).T
    for each in filter(rank, graph.morse_sets):
        points = lo + (hi - lo) * (_shadow(each, [0, 1, 2], voxels).T + 0.5) / voxels
        colour = PALETTE[diagram.colour[each.position]]
        axes.scatter(*points.T, s=14, c=colour, linewidths=0, depthshade=False, rasterized=True)
    axes.set(xlim=(lo[0], hi[0]), ylim=(lo[1], hi[1]), zlim=(lo[2], hi[2]))
    for axis, label in zip((axes.xaxis, axes.yaxis, axes.zaxis), names, strict=True):
        axis.set_label_text(label, parse_math=False)
        axis.labelpad = -12
        axis.set_ticklabels([])
