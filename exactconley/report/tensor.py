"""What a report says about samples in several dimensions, around their Morse graph."""

from collections.abc import Iterator
from fractions import Fraction

import numpy as np

from exactconley.dynamics.cubical.morse import MorseGraph
from exactconley.exact.numbers import text
from exactconley.exact.words import abridged
from exactconley.models.tensor.model import TensorModel
from exactconley.report.layout import Section


def shortfall(
    model: TensorModel, confidence: Fraction, nearest: tuple[int, MorseGraph] | None
) -> Section:
    """That nothing is claimed, and what would help."""
    rows = ["samples from other starting points: away from the samples, the map is unknown"]
    if nearest is not None:
        factor, graph = nearest
        rows.insert(0, f"more samples: about {factor} times as many might show {graph.findings[0]}")
    near_zero = any(
        0 <= column.floats.min() < np.ptp(column.floats) / 4 for column in model.x.columns
    )
    if near_zero and not any(model.space):
        rows.append(
            "declaring the space, if the map keeps one, as a population stays at or above 0"
        )
    return Section(
        f"Nothing was found that reaches the confidence {text(confidence)}. What would help:",
        [(row,) for row in rows],
    )


def caveats(model: TensorModel, graph: MorseGraph) -> Iterator[Section]:
    """Where the samples jump, and the sets about which they say too little."""
    for k, jump in model.jumps.items():
        lo, hi = np.array(model.prior.ranges, float).T
        places = lo + (hi - lo) * jump.places
        ends = zip(places.min(0), places.max(0), strict=True)
        region = " x ".join(f"[{least:.4g}, {most:.4g}]" for least, most in ends)
        yield Section(
            f"The next value of {model.names[k]} jumps within about {region}. Every finding needs "
            "a continuous map, so those that would rest on the jump are withheld."
        )
    if blank := [each.position for each in graph.morse_sets if each.index is None]:
        yield Section(
            f"No index is stated for set{'s' * (len(blank) > 1)} {abridged(blank, 6)}. Such a set "
            "reaches the edge of the sampled region, or a place where the samples say too little, "
            "and may hide more dynamics. Samples from there would tell."
        )
