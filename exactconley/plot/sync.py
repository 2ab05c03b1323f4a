"""A graph's parts and each edge's frustration."""

from typing import TYPE_CHECKING

import numpy as np
from scipy.sparse.csgraph import dijkstra

from exactconley.exact.column import Floats, Indices
from exactconley.plot.figures import COLOURS, add_legend, new_figure
from exactconley.sync import Connection, Partition
from exactconley.sync.graph_files import GraphFile

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMES = 40


def pose_positions(graph: Connection, source: GraphFile) -> Floats:
    """Where a pose graph's file puts its poses, or else where its translations lead."""
    if all(len(source.positions.get(name, ())) == graph.dimension for name in source.vertices()):
        stated = np.array([source.positions[name] for name in source.vertices()])
        if stated.any():
            return stated
    floats, potential = graph.floats, graph.synchronize().potential
    moves = np.einsum("eab,ea->eb", potential[floats.i], source.steps)
    pairs = zip(floats.i.tolist(), floats.j.tolist(), strict=True)
    between = dict(zip(pairs, moves, strict=True))
    roots = np.unique(floats.components(), return_index=True)[1]
    depths, parents, _ = dijkstra(
        floats.scalar(floats.w), indices=roots, min_only=True, return_predecessors=True
    )
    positions = np.zeros((floats.n, floats.d))
    for v in np.argsort(depths)[len(roots) :].tolist():
        u = int(parents[v])
        positions[v] = positions[u] + (between[u, v] if (u, v) in between else -between[v, u])
    return positions


def _circles(labels: Indices) -> tuple[Floats, Floats]:
    """Points on one circle for each part, and the outward direction at each."""
    sizes = np.bincount(labels)
    rank = np.argsort(np.argsort(labels, kind="stable")) - (np.cumsum(sizes) - sizes)[labels]
    outward = np.exp(2j * np.pi * rank / sizes[labels])
    centres = len(sizes) * 0.8 * -np.exp(2j * np.pi * labels / len(sizes))
    places = centres + outward * np.sqrt(sizes / sizes.max())[labels]
    return np.column_stack([places.real, places.imag]), np.column_stack(
        [outward.real, outward.imag]
    )


def plot_parts(
    graph: Connection, cut: Partition | None = None, positions: Floats | None = None
) -> "Figure":
    """Draw the vertices at their positions, or else each part or component as a circle."""
    figure = new_figure(7.5, 6)
    from matplotlib.collections import LineCollection
    from matplotlib.colors import LinearSegmentedColormap, Normalize

    floats = graph.floats
    labels = np.array(cut.labels) if cut else floats.components()
    parts = labels.max() + 1
    residuals = (cut or graph.synchronize()).residuals
    axes = figure.subplots()
    if positions is not None and np.abs(positions).max() < 1e100 and np.ptp(positions, 0).any():
        across, up = sorted(np.argsort(-np.ptp(positions, 0), kind="stable")[:2])  # The widest.
        points, outward = positions[:, [across, up]], np.full((floats.n, 2), 0.6)
        axes.set(xlabel="xyz"[across], ylabel="xyz"[up])
    else:
        points, outward = _circles(labels)
        axes.set_axis_off()

    order = np.argsort(residuals)  # The worst edges go on top.
    many = len(order) > 5000
    lines = LineCollection(
        list(points[np.column_stack([floats.i, floats.j])[order]]),
        array=residuals[order],
        cmap=LinearSegmentedColormap.from_list("frustration", ["0.8", "#8B0000"]),
        norm=Normalize(0, max(residuals.max(), 1e-12)),
        linewidths=np.clip(40 / np.sqrt(len(order)), 0.1, 2),
        rasterized=many,
    )
    axes.add_collection(lines)
    for k in range(min(parts, len(COLOURS))):
        chosen = labels % len(COLOURS) == k
        area = np.clip(2000 / floats.n, 3, 80)
        axes.scatter(
            points[chosen, 0], points[chosen, 1], area, COLOURS[k], label=f"part {k}", zorder=2
        )
    if floats.n <= _MOST_NAMES:
        for name, point, way in zip(graph.vertices, points, 14 * outward, strict=True):
            text = "".join(filter(str.isprintable, str(name)))[:20]
            side = "left" if way[0] > 5 else "right" if way[0] < -5 else "center"
            offset = (way[0] * 0.7, way[1])
            axes.annotate(
                text,
                point,
                offset,
                textcoords="offset points",
                ha=side,
                va="center",
                parse_math=False,
            )
    if cut and parts <= len(COLOURS):
        add_legend(figure, parts)
    figure.colorbar(lines, label="edge frustration $|f_i - R f_j|^2$ (estimate)", shrink=0.7)
    axes.set_title(f"Least frustration in {graph.frustration().rounded(5)}")
    axes.set_aspect("equal", adjustable="datalim")
    axes.margins(0.1)
    return figure
