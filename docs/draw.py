"""Remake the manual's pictures. Run it from anywhere: python docs/draw.py"""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from PIL import Image

import exactconley as ec
from exactconley.plot import bands
from exactconley.plot.figures import COLOURS, new_figure, save_figure
from exactconley.plot.fit import draw_fit
from exactconley.plot.forced import plot_forced
from exactconley.plot.morse import MorseDiagram, tint

BLOCK = 0.05, 0.35


def heart() -> Figure:
    """A recording of heartbeats, with no option."""
    return ec.certify(*ec.read_pairs("example:heart", series="interval")).plot()


def windows() -> Figure:
    """A whole recording, 60 beats at a time."""
    return ec.certify_each("example:whole-heart", series="interval", window=60).plot()


def forced() -> Figure:
    """What an orbit of the logistic map forces, when it is recorded to three decimals."""
    values = [0.3]
    for _ in range(1999):
        values.append(3.9 * values[-1] * (1 - values[-1]))
    recorded = [f"{value:.3f}" for value in values]
    x, y = recorded[:-1], recorded[1:]
    return plot_forced(ec.forced(x, y, error="0.0005"), x, y)


def bistability() -> Figure:
    """The paper's Example 6.2."""
    x, y = ec.read_pairs("example:6.2")
    return ec.certify(x, y, sigma2="1/16", blocks=[[(0, 0.4)], [(0.6, 1)]]).plot(path_seed=1)


def concepts() -> Figure:
    """Four steps from noisy samples of a bistable map to its Morse graph."""
    x = np.linspace(0, 1, 50)
    y = 0.5 + 0.32 * np.tanh(7 * (x - 0.5)) + np.random.default_rng(1).normal(0, 0.035, len(x))
    result = ec.certify(x, y, blocks=[[BLOCK], [(0.65, 0.95)]], domain=[(0.05, 0.95)])
    lattice, guide = result.lattice, result.model.guide()
    diagram = MorseDiagram.of(result.tiles, result.findings, "tile")
    groups = bands.Groups.of(lattice, guide, diagram.colour)

    figure = new_figure(7, 6.6)
    panels = figure.subplot_mosaic("ab;cd;sd", height_ratios=(13, 13, 1))
    for axes in (panels[name] for name in "abc"):
        axes.set(xlim=(0, 1), ylim=(0, 1), xticks=[], yticks=[])
        axes.plot([0, 1], [0, 1], ":", color="0.35", linewidth=0.8)
        axes.set_ylabel("next state, $f(x)$", fontsize=9)
        draw_fit(axes, result.model, None, curve=True)
    for name in "abs":
        panels[name].set_xlabel("state, $x$", fontsize=9)
    _point(panels["a"], "a sample", (x[24], y[24]), (0.72, 0.25))
    _point(panels["a"], "the fit, and how\nunsure it is", (0.56, 0.62), (0.27, 0.8))
    _draw_block(panels["b"])
    bands.draw_bands(panels["c"], groups, diagram)
    bands.draw_tiles(panels["s"], lattice, guide.x, groups, diagram)
    panels["s"].set(xlim=(0, 1), xticks=[])
    panels["d"].set_axis_off()
    diagram.draw(panels["d"])
    titles = (
        "1. Samples leave the map uncertain",
        "2. A block maps into itself",
        "3. Blocks cut the states into tiles",
        "4. The Morse graph orders the tiles",
    )
    for name, title in zip("abcd", titles, strict=True):
        panels[name].set_title(title, fontsize=10)
    return figure


def leslie() -> Figure:
    """The Morse sets of the Leslie model."""
    step = "(19.6*x + 23.68*y)*exp(-0.1*(x + y)), 0.7*x"
    return ec.prove(step, [(0, 90), (0, 70)], cells=1024).plot()


def bifurcation() -> Figure:
    """The logistic map's proved bifurcation diagram."""
    return ec.sweep("r*x*(1 - x)", [(0, 1)], {"r": (2.5, 4)}).plot()


def _draw_block(axes: Axes) -> None:
    """The block on both axes, and the square that the graph must stay in."""
    (low, high), colour = BLOCK, COLOURS[0]
    axes.fill_between(BLOCK, low, high, fc=tint(colour, 0.38), ec=colour)
    for ends in ((BLOCK, (0, 0)), ((0, 0), BLOCK)):
        axes.plot(*ends, color=colour, linewidth=5, solid_capstyle="butt", clip_on=False, zorder=9)
    _point(axes, "the block", (high, 0.01), (0.62, 0.1))
    _point(
        axes, "its band: over the\nblock, the map\nstays in the block", (0.17, high), (0.24, 0.7)
    )


def _point(axes: Axes, words: str, at: tuple[float, float], place: tuple[float, float]) -> None:
    arrow = {"arrowstyle": "-|>", "color": "0.2", "lw": 0.8, "shrinkB": 4}
    axes.annotate(words, at, place, ha="center", va="center", fontsize=9, arrowprops=arrow)


if __name__ == "__main__":
    for name, draw in (
        ("heart", heart),
        ("bifurcation", bifurcation),
        ("figure", bistability),
        ("concepts", concepts),
        ("tutorials/leslie", leslie),
        ("tutorials/forced", forced),
        ("tutorials/changes-heart", windows),
    ):
        path = Path(__file__).parent / f"{name}.png"
        save_figure(draw(), path)
        Image.open(path).convert("RGB").quantize(dither=Image.Dither.NONE).save(path, optimize=True)
