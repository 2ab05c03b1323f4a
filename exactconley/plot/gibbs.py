"""The two marginals of a Gibbs posterior."""

from typing import TYPE_CHECKING

import numpy as np

from exactconley.errors import InputError
from exactconley.exact.numbers import nearest_float
from exactconley.gibbs.priors import Span
from exactconley.gibbs.result import Posterior
from exactconley.plot.figures import COLOURS, add_legend, new_figure

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plot_posterior(result: Posterior) -> "Figure":
    """Each value's or bin's least mass and, above it, how much more it may have."""
    figure = new_figure(9, 3.6)
    panels = figure.subplots(1, 2)
    for panel, axis, name in zip(panels, result.prior.axes, ("theta", "start"), strict=True):
        continuous = isinstance(axis, Span)
        within = result.credible_interval(name, level="0.999")[:2] if continuous else None
        masses = result.marginal(name, bins=60, within=within)
        ends = np.array([[nearest_float(end) for end in ends] for ends in masses])
        if np.abs(ends).max() > 1e300:
            raise InputError(f"{name}: values past 1e300 cannot be drawn; change the units")
        upper = [float(mass.upper) for mass in masses.values()]
        lower = [float(mass.lower) for mass in masses.values()]
        for heights, colour, label in ((upper, 1, "upper bound"), (lower, 0, "lower bound")):
            style = {"color": COLOURS[colour], "label": label}
            if continuous:
                panel.stairs(heights, [*ends[:, 0], ends[-1, 1]], fill=True, **style)
            else:
                panel.vlines(ends[:, 0], 0, heights, linewidth=2.5, **style)
        panel.set(xlabel=name, ylabel="posterior mass" + " of a bin" * continuous, ylim=(0, None))
        panel.locator_params(axis="x", nbins=5)
    add_legend(figure, 2)
    return figure
