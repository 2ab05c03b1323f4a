"""Findings that rest on conditions and need no tile: on the map, and in rows under it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from exactconley.dynamics.findings import Finding
from exactconley.dynamics.line.findings import Located
from exactconley.exact.column import Floats
from exactconley.exact.numbers import nearest_float
from exactconley.plot.morse import tint

if TYPE_CHECKING:
    from matplotlib.axes import Axes

# From Tol's muted palette, so that no mark has the colour of a tile.
_COLOURS = {"chaos": "#AA4499", "periodic-orbit": "#117733", "stable-orbit": "#332288"}


def rows(findings: Sequence[Finding]) -> dict[str, list[Finding]]:
    """The findings by name, without a plain fixed point where another finding says more."""
    sharper = [
        each.intervals[0]
        for each in findings
        if each.kind in ("stable-orbit", "repelling-fixed-point") and each.period == 1
    ]
    named: dict[str, list[Finding]] = {}
    for finding in findings:
        for low, high in finding.intervals[:1]:
            if finding.kind != "fixed-point" or not any(a < high and low < b for a, b in sharper):
                named.setdefault(finding.name, []).append(finding)
    return named


def draw_rows(strip: "Axes", named: dict[str, list[Finding]]) -> None:
    """Give each name a row, with a bar over each interval."""
    for row, findings in enumerate(named.values()):
        colour = _colour(findings[0])
        bars = sorted({(low, high - low) for each in findings for low, high in _ends(each)})
        strip.axhline(row, color="0.9", linewidth=0.6, zorder=0)
        strip.broken_barh(bars, (row - 0.28, 0.56), fc=(colour, 0.35), ec=colour, lw=0.8)
    strip.set_ylim(len(named) - 0.4, -0.6)
    strip.set_yticks(range(len(named)), list(named))
    strip.tick_params(axis="y", length=0, labelleft=False, labelright=True)


def draw_marks(axes: "Axes", named: dict[str, list[Finding]]) -> None:
    """Mark orbits with dots, and one finding's coverings with boxes. More would hide each other."""
    covered = []
    for words, findings in named.items():
        if findings[0].kind in ("chaos", "periodic-orbit"):
            covered += findings
        else:
            for k, finding in enumerate(findings):
                _draw_orbit(axes, finding, None if k else words)
    if covered:
        _draw_coverings(axes, max(covered, key=lambda each: each.entropy or 0))


def _draw_orbit(axes: "Axes", finding: Finding, words: str | None) -> None:
    """A dot at the middle of each interval, and the cobweb that joins them."""
    middles, colour = _ends(finding).mean(axis=1), _colour(finding)
    face = colour if finding.kind == "stable-orbit" else "white"
    shape = "D" if finding.kind == "fixed-point" else "o"
    axes.plot(
        middles, np.roll(middles, -1), shape, ms=5, mfc=face, mec=colour, zorder=8, label=words
    )
    if len(middles) > 1:
        steps = np.repeat(np.r_[middles, middles[0]], 2)
        axes.plot(steps, np.r_[steps[1:], steps[2]], color=colour, lw=0.7, zorder=7)


def _draw_coverings(axes: "Axes", finding: Finding) -> None:
    """Over each interval, a box as high as what it covers. The graph crosses it from end to end."""
    ends, colour = _ends(finding), _colour(finding)
    images, words = np.roll(ends, -1, axis=0), f"coverings for period {finding.period}"
    if isinstance(finding, Located) and finding.covers:
        images = np.array([(ends[first, 0], ends[stop - 1, 1]) for first, stop in finding.covers])
        words = "coverings for chaos"
    for k, (run, image) in enumerate(zip(ends, images, strict=True)):
        corners, label = (run[[0, 1, 1, 0]], image[[0, 0, 1, 1]]), None if k else words
        axes.fill(
            *corners, fc=(tint(colour, 0.15), 0.6), ec=colour, lw=0.8, zorder=1.5, label=label
        )


def _ends(finding: Finding) -> Floats:
    return np.array([list(map(nearest_float, pair)) for pair in finding.intervals])


def _colour(finding: Finding) -> str:
    return _COLOURS.get(finding.kind, "0.1")
