"""Verdicts as coloured bands, labelled in words."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from exactconley.plot.figures import COLOURS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BLUE, _ORANGE, _GREEN, _PINK, _, _RED, _YELLOW = COLOURS
_VIOLET = "#5D3A9B"  # A ring often borders a steady state, from which sky blue would not differ.
_PROVED = {"steady": _BLUE, "bistable": _PINK, "chaotic": _RED, "ring": _VIOLET}
_PERIODS = {2: _GREEN, 3: _YELLOW, 4: _ORANGE}
_LONGER_PERIODS = "#8C6D31"
# An estimate is pale and hatched, so that it cannot be taken for a proof.
_ESTIMATES = {
    "noise": ("....", "white"),
    "changes": ("////", "#FBE3C8"),
    "repeats": ("||||", "#D5F0E3"),
    "remembers": ("\\" * 4, "#E6DCF5"),
    "wanders": ("----", "#FAF6C4"),
}


def band_style(verdict: Any) -> dict[str, Any]:
    """The keywords of a matplotlib patch that stands for a verdict. Its label is in words."""
    kind, period = verdict.kind, verdict.period
    if kind in _ESTIMATES:
        hatch, colour = _ESTIMATES[kind]
        style = {"label": f"{kind} (an estimate)", "hatch": hatch, "facecolor": colour}
    elif kind == "cycle":
        words = f"period {period}" if period in _PERIODS else "a longer period"
        style = {"label": words, "facecolor": _PERIODS.get(period, _LONGER_PERIODS)}
    else:
        style = {"label": kind, "facecolor": _PROVED.get(kind, "0.85")}
    return {**style, "edgecolor": "0.7", "linewidth": 0, "alpha": 0.45}


def draw_bands(axes: "Axes", bands: Iterable[tuple[Any, Any, Any]]) -> None:
    """Shade each (start, end, verdict) along the horizontal axis, behind the data."""
    for start, end, verdict in bands:
        axes.axvspan(start, end, zorder=0, **band_style(verdict))
