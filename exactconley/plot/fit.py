"""The samples, and what a model makes of them: its mean, its spread and one random map."""

import math
from typing import TYPE_CHECKING

import numpy as np

from exactconley.exact.column import Floats
from exactconley.exact.numbers import nearest_float
from exactconley.models.guide import Guide, SmoothGuide
from exactconley.models.model import LineModel
from exactconley.plot.columns import COLUMNS, outline, thinned

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# The pointwise credible band leaves out this much on each side.
_TAIL = 0.025
# Past so many samples, those that overlap are drawn as one darker dot.
_MOST_DOTS = 5000
_BAND, _PATH = "#CC3311", "#882255"


def observed(model: LineModel) -> tuple[Floats, Floats]:
    """The samples, in the coordinates of the model's guide."""
    guide = model.guide()
    if model.interpolates:
        return guide.x, guide.y
    return model.observations.x.floats, model.observations.y.floats


def draw_fit(axes: "Axes", model: LineModel, path_seed: int | None, *, curve: bool) -> None:
    """Draw on axes whose limits are set. Without the ``curve``, only the samples are drawn."""
    guide, (bottom, top) = model.guide(), axes.get_ylim()
    reach = 1e6 * (top - bottom)

    def near(y: Floats) -> Floats:
        """The y's, with those that lie far off the page brought near enough to draw."""
        return np.clip(y, bottom - reach, top + reach)

    x, y = observed(model)
    _draw_samples(axes, x, near(y), model.interpolates)
    if not curve:
        return
    if model.interpolates:
        mean = outline(guide.x, near(guide.y))
        axes.plot(*mean, color="black", lw=0.8, zorder=6, label=r"mean $\mu$")
    else:
        axes.plot(guide.x, near(guide.y), color=_BAND, lw=1.1, zorder=6, label="fit")
    if isinstance(guide, SmoothGuide):
        low, high = (_in_space(model, near(y)) for y in guide.margins(-math.log(_TAIL)))
        words = "pointwise 95% credible band (estimate)"
        axes.fill_between(guide.x, low, high, fc=(_BAND, 0.25), lw=0, zorder=5, label=words)
    if path_seed is not None:
        t, path = sample_path(guide, path_seed)
        path = near(path if model.interpolates else _in_space(model, path))
        colour, width = (_PATH, 0.45) if model.interpolates else ("black", 0.7)
        axes.plot(*outline(t, path), color=colour, lw=width, zorder=3.5, label="one random map")


def sample_path(guide: Guide, seed: int) -> tuple[Floats, Floats]:
    """A map drawn from the model, at the vertices, their midpoints and a fine grid."""
    x = guide.x
    t = np.unique(np.r_[x, (x[:-1] + x[1:]) / 2, np.linspace(x[0], x[-1], 4 * COLUMNS)])
    return t, guide.path(t, np.random.default_rng(seed))


def _in_space(model: LineModel, y: Floats) -> Floats:
    lo, hi = model.space.lo, model.space.hi
    return np.clip(
        y,
        -np.inf if lo is None else nearest_float(lo),
        np.inf if hi is None else nearest_float(hi),
    )


def _draw_samples(axes: "Axes", x: Floats, y: Floats, exact: bool) -> None:
    count, area = len(x), float(np.clip(900 / len(x), 4, 14))
    darkness = np.full(count, 0.85 if exact and count <= COLUMNS else 0.7)
    if count > _MOST_DOTS:
        rows, crowds = thinned(x, y, axes.get_ylim())
        x, y, darkness = (
            x[rows],
            y[rows],
            0.3 + 0.25 * np.log(crowds) / np.log(crowds.max(initial=2)),
        )
    shades = np.repeat(1 - darkness[:, None], 3, axis=1)
    dots = axes.scatter(x, y, area, shades, linewidths=0, zorder=4, label=f"{count:,} samples")
    if count > _MOST_DOTS:
        dots.set(rasterized=True, zorder=3)
