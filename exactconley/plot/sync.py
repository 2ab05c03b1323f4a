"""A graph's parts and each edge's frustration."""

from typing import TYPE_CHECKING

import numpy as np

from exactconley.files.figures import COLOURS, new_figure
from exactconley.sync import Connection, Partition

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_NAMES = 40


def plot_parts(graph: Connection, cut: Partition | None = None) -> "Figure":
    """Draw each part, or without ``cut`` each component, as a circle of vertices."""
    figure = new_figure(7.5, 6)
    from matplotlib.collections import LineCollection
    from matplotlib.colors import LinearSegmentedColormap, Normalize

    floats = graph.floats
    labels = np.array(cut.labels) if cut else floats.components()
    residuals = (cut or graph.synchronize()).residuals
    sizes = np.bincount(labels)
    rank = np.argsort(np.argsort(labels, kind="stable")) - (np.cumsum(sizes) - sizes)[labels]
    outward = np.exp(2j * np.pi * rank / sizes[labels])
    centres = len(sizes) * 0.8 * -np.exp(2j * np.pi * labels / len(sizes))
    places = centres + outward * np.sqrt(sizes / sizes.max())[labels]
    points = np.column_stack([places.real, places.imag])

    axes = figure.subplots()
    order = np.argsort(residuals)  # The worst edges go on top.
    many = len(order) > 5000
    lines = LineCollection(
        list(points[np.column_stack([floats.i, floats.j])[order]]),
        array=residuals[order],
        cmap=LinearSegmentedColormap.from_list("frustration", ["0.8", "#8B0000"]),
        norm=Normalize(0, max(residuals.max(), 1e-12)),
        linewidths=np.clip(15 / np.sqrt(len(order)), 0.1, 2),
        rasterized=many,
    )
    axes.add_collection(lines)
    for k in range(min(len(sizes), len(COLOURS))):
        chosen = labels % len(COLOURS) == k
        area = np.clip(2000 / floats.n, 3, 80)
        axes.scatter(
            places.real[chosen], places.imag[chosen], area, COLOURS[k], label=f"part {k}", zorder=2
        )
    if floats.n <= _MOST_NAMES:
        for name, point, way in zip(graph.vertices, points, 14 * outward, strict=True):
            text = "".join(filter(str.isprintable, str(name)))[:20]
            side = "left" if way.real > 5 else "right" if way.real < -5 else "center"
            offset = (way.real * 0.7, way.imag)
            axes.annotate(
                text,
                point,
                offset,
                textcoords="offset points",
                ha=side,
                va="center",
                parse_math=False,
            )
    if cut and len(sizes) <= len(COLOURS):
        figure.legend(loc="outside lower center", ncols=len(sizes), frameon=False)
    figure.colorbar(lines, label="edge frustration $|f_i - R f_j|^2$ (estimate)", shrink=0.7)
    axes.set(aspect="equal", title=f"Least frustration in {graph.frustration().rounded(5)}")
    axes.margins(0.1)
    axes.set_axis_off()
    return figure
