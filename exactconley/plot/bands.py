"""The tiles on the page: their bands, their strip, and the risk of each edge."""

from fractions import Fraction
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.runs import spread
from exactconley.exact.column import Floats, Indices
from exactconley.exact.numbers import nearest_float, text
from exactconley.models.guide import Guide
from exactconley.plot.columns import column_cuts, staircase
from exactconley.plot.morse import PALETTE, MorseDiagram, tint

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# More intervals side by side would run together.
MOST_MARKS = 150
# A band is hard to see if it is thinner than this share of the range of x, and not twice as long.
_SMALL = 0.022
_MOST_RINGS = 64


class Groups(NamedTuple):
    """The extremes over each group of edges. Row c is for the edges of colour c; NaN for none."""

    ends: Floats
    image: tuple[Floats, Floats]
    band: tuple[Floats, Floats]
    log_risk: Floats

    @classmethod
    def of(cls, lattice: Lattice, guide: Guide, colours: Indices) -> Self:
        x = guide.x
        cuts = column_cuts(x)
        segment, edges = spread(*lattice.segments[:2])
        shape = len(PALETTE), len(cuts) - 1
        group = np.searchsorted(cuts, edges, "right") - 1
        cell = colours[lattice.segments.tile][segment] * shape[1] + group

        def greatest(values: Floats) -> Floats:
            table = np.full(shape, -np.inf)
            np.maximum.at(table.ravel(), cell, values)
            return np.where(table > -np.inf, table, np.nan)

        low, high = (x[ends[edges]] for ends in lattice.samples.images)
        alpha, beta = (x[ends][segment] for ends in lattice.bands)
        return cls(
            x[cuts],
            (np.fmin.reduce(-greatest(-low)), np.fmax.reduce(greatest(high))),
            (-greatest(-alpha), greatest(beta)),
            greatest(np.maximum(guide.log_escapes(lattice)[1], -1e300)) / np.log(10),
        )

    def fill(self, axes: "Axes", low: Floats, high: Floats, faces: Floats, rims: Floats) -> None:
        """A box from low to high over each group, in each colour that the group has.

        ``faces`` and ``rims`` give each colour's strength. Stronger ones are drawn later.
        """
        present = np.flatnonzero(~np.isnan(high).all(axis=1))
        for c in sorted(present, key=lambda c: (faces[c], -c)):
            x, bottom, top = staircase(self.ends, low[c], high[c])
            # Hundreds of slivers would swell a vector file, and look the same.
            slivers = np.count_nonzero(np.diff(np.isnan(top))) > 100
            face, rim = tint(PALETTE[c], faces[c]), tint(PALETTE[c], rims[c])
            axes.fill_between(x, bottom, top, fc=face, ec=rim, lw=0.6, rasterized=slivers)


def draw_bands(axes: "Axes", groups: Groups, diagram: MorseDiagram) -> None:
    """Each edge's band. Those of attractors are strong, and the wide ones around them pale."""
    strong = diagram.attracting
    faces, rims = np.where(strong, 0.38, 0.08), np.where(strong, 1, 0.45)
    groups.fill(axes, *groups.band, faces, rims)
    for c in np.flatnonzero(strong):  # Once more in outline, since a crowd of samples may bury it.
        box = staircase(groups.ends, groups.band[0][c], groups.band[1][c])
        axes.fill_between(*box, fc="none", ec=PALETTE[c], lw=0.9, zorder=3.2)
    used = np.unique(diagram.colour)
    other = "band of another tile" if strong.any() else "band"
    for colours, words in (
        (used[strong[used]], "band of an attractor"),
        (used[~strong[used]], other),
    ):
        for c in colours[:1]:
            face, rim = tint(PALETTE[c], faces[c]), tint(PALETTE[c], rims[c])
            axes.fill_between([], [], fc=face, ec=rim, lw=0.6, label=words)


def ring_small_attractors(axes: "Axes", lattice: Lattice, x: Floats, diagram: MorseDiagram) -> None:
    """Put a square around each attractor's band that is too small to see."""
    start, stop, low, high = (x[ends] for ends in (*lattice.segments[:2], *lattice.bands))
    colours = diagram.colour[lattice.segments.tile]
    sides = np.sort([stop - start, high - low], axis=0) / (x[-1] - x[0])
    small = (sides[0] < _SMALL) & (sides[1] < 2 * _SMALL)
    chosen = np.flatnonzero(small & diagram.attracting[colours])
    if 0 < len(chosen) <= _MOST_RINGS:
        middles = (start + stop)[chosen] / 2, (low + high)[chosen] / 2
        rims = [PALETTE[c] for c in colours[chosen]]
        axes.scatter(
            *middles,
            80 if len(chosen) <= 8 else 20,
            "none",
            marker="s",
            edgecolors=rims,
            lw=1.3,
            zorder=7,
            label="small attractor, enlarged",
        )


def draw_images(axes: "Axes", groups: Groups) -> None:
    """F_mu: the edges that the interpolant's image of each edge meets."""
    image = staircase(groups.ends, *groups.image)
    axes.fill_between(*image, fc=(0, 0, 0, 0.1), ec="0.4", lw=0.4, zorder=2, label=r"$F_\mu$")


def draw_tiles(
    axes: "Axes", lattice: Lattice, x: Floats, groups: Groups, diagram: MorseDiagram
) -> None:
    """The strip of tiles, numbered where there is room."""
    axes.set(ylim=(0, 1), yticks=[])
    axes.set_ylabel("tiles", rotation=0, ha="right", va="center", fontsize=8)
    start, stop, tile = lattice.segments
    faces, rims = _strengths(diagram)
    if len(tile) > MOST_MARKS:
        # Each colour has a lane, so that no tile hides another.
        present = ~np.isnan(groups.log_risk)
        lanes = present.any(axis=1, keepdims=True)
        top = np.where(present, lanes.cumsum(axis=0) / lanes.sum(), np.nan)
        groups.fill(axes, top - 1 / lanes.sum(), top, faces, rims)
        return
    colours, bars = diagram.colour[tile], np.c_[x[start], x[stop] - x[start]]
    for c in sorted(np.unique(colours), key=lambda c: (faces[c], -c)):
        face = tint(PALETTE[c], faces[c])
        axes.broken_barh(bars[colours == c].tolist(), (0, 1), fc=face, ec=PALETTE[c], lw=0.8)
    digits = np.floor(np.log10(np.maximum(tile, 1))) + 1
    for k in np.flatnonzero(bars[:, 1] > 0.022 * digits * (x[-1] - x[0])):
        middle = (x[start[k]] + x[stop[k]]) / 2
        axes.text(middle, 0.45, str(tile[k]), ha="center", va="center", fontsize=8)


def draw_risk(
    axes: "Axes", groups: Groups, diagram: MorseDiagram, sigma2: Fraction | str | None
) -> None:
    """Each edge's chance to leave its band, in floats."""
    logs = groups.log_risk
    worst = np.nanmax(logs)
    # Edges far safer than the worst one would only flatten the bars that matter.
    floor = np.floor(max(1.1 * np.nanmin(logs) - 1, 2 * worst - 12))
    top = min(0, np.ceil(worst + 0.2 * (worst - floor)))
    groups.fill(
        axes, np.full_like(logs, floor), np.where(logs > floor, logs, np.nan), *_strengths(diagram)
    )
    axes.set(ylim=(floor, top + 0.04 * (top - floor)))
    axes.locator_params(axis="y", nbins=4, integer=True)
    axes.set_ylabel(r"$\log_{10}$ risk", fontsize=8)
    words = "Estimated risk of each edge leaving its band"
    if isinstance(sigma2, Fraction):
        exact = len(text(sigma2)) <= 10
        words += r", at $\sigma^2$ " + (
            f"= {text(sigma2)}" if exact else f"of about {nearest_float(sigma2):.4g}"
        )
    axes.set_title(words, fontsize=8, pad=3)


def _strengths(diagram: MorseDiagram) -> tuple[Floats, Floats]:
    return np.where(diagram.attracting, 0.65, 0.3), np.ones(len(PALETTE))
