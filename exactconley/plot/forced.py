"""The return map, with the intervals whose coverings prove what the samples force."""

from typing import TYPE_CHECKING, Any

import numpy as np

from exactconley.dynamics.line.forcing.result import Forced, Witnesses
from exactconley.dynamics.line.samples import Run
from exactconley.errors import InputError, shown
from exactconley.exact.column import Column
from exactconley.exact.numbers import nearest_float
from exactconley.plot.figures import COLOURS, add_legend, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_POINTS = 20_000
_MOST_NAMED = len(COLOURS)


def plot_forced(result: Forced, x: Any, y: Any) -> "Figure":
    """Draw a result of `forced` over the samples (x, y) that gave it.

    Each box is as wide as one interval, and as high as an interval that it covers: the graph
    crosses it from top to bottom.
    """
    if not isinstance(result, Forced):
        raise InputError(f"result: {shown(result)} is not a result of `forced`")
    xs, ys = Column.of(x, "x").floats, Column.of(y, "y").floats
    if not len(xs) == len(ys) > 0:
        raise InputError(f"x has {len(xs)} values and y has {len(ys)}; give one y for each x")
    if max(np.abs(xs).max(), np.abs(ys).max()) > 1e300:
        raise InputError("values past 1e300 cannot be drawn; change the units")

    figure = new_figure(6.4, 6.8)
    axes = figure.subplots()
    shown_rows = np.random.default_rng(0).permutation(len(xs))[:_MOST_POINTS]
    size = float(np.clip(60 / np.sqrt(len(xs)), 1.5, 6))
    axes.plot(
        xs[shown_rows], ys[shown_rows], "k.", ms=size, label="samples", rasterized=len(xs) > 2000
    )
    ends = [xs.min(), xs.max()]
    axes.plot(ends, ends, color="0.6", linewidth=0.8, label="y = x", zorder=1)
    for k, interval in enumerate(result.fixed_points):
        place = [nearest_float(end) for end in interval]
        label = None if k else "holds a fixed point"
        axes.plot(place, place, "o-", color="crimson", linewidth=3, ms=5, label=label)
    for k, interval in enumerate(result.jumps):
        low, high = map(nearest_float, interval)
        axes.axvspan(low, high, color="0.5", alpha=0.5, label=None if k else "jump")
    _draw_coverings(axes, result.witnesses)

    axes.set(xlabel="x", ylabel="y, the value after x")
    title = f"Least periods: {result.describe_periods()}\nEntropy: {result.describe_entropy()}"
    axes.set_title(title, fontsize="medium", wrap=True)
    add_legend(figure, 3)
    return figure


def _draw_coverings(axes: "Axes", proof: Witnesses) -> None:
    x = np.array([nearest_float(value) for value in proof.x])
    if proof.loop and all(a == b for a, b in proof.loop):
        steps = np.repeat(x[[a for a, _ in (*proof.loop, proof.loop[0])]], 2)
        label = f"an orbit of period {len(proof.loop)}"
        axes.plot(steps[:-1], steps[1:], color=COLOURS[0], linewidth=1.2, label=label, zorder=1)
        return
    boxes = _loop_boxes(proof) or _entropy_boxes(proof)
    for k, (run, image, words) in enumerate(boxes):
        (left, right), (bottom, top) = x[list(run)], x[list(image)]
        is_named = len(boxes) <= _MOST_NAMED
        colour = COLOURS[k if is_named else 0]
        name = words if is_named else None if k else f"a loop of {len(boxes)} coverings"
        corners = [left, right, right, left], [bottom, bottom, top, top]
        axes.fill(*corners, facecolor=(colour, 0.25), edgecolor=colour, label=name, zorder=1)


def _loop_boxes(proof: Witnesses) -> list[tuple[Run, Run, str]]:
    """The coverings that prove the strongest period."""
    following = (*proof.loop[1:], *proof.loop[:1])
    return [
        (run, image, f"$J_{{{k + 1}}}$ covers $J_{{{(k + 1) % len(following) + 1}}}$")
        for k, (run, image) in enumerate(zip(proof.loop, following, strict=True))
    ]


def _entropy_boxes(proof: Witnesses) -> list[tuple[Run, Run, str]]:
    """Of the coverings that prove the entropy, the heaviest whose runs do not overlap."""
    boxes: list[tuple[Run, Run, str]] = []
    for j in sorted(range(len(proof.runs)), key=lambda j: -proof.vector[j]):
        (a, b), (first, stop) = proof.runs[j], proof.covers[j]
        if all(b <= c or d <= a for (c, d), _, _ in boxes):
            image = proof.runs[first][0], proof.runs[stop - 1][1]
            boxes.append(((a, b), image, f"$J_{{{len(boxes) + 1}}}$ and what it covers"))
    return boxes[:_MOST_NAMED]
