"""Findings on the line: the runs of samples that hold them, and their witnesses."""

from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

import numpy as np

from exactconley.dynamics.findings import Box, Finding, Kind
from exactconley.dynamics.line.connecting_orbits import Nullity
from exactconley.dynamics.line.runs import merged
from exactconley.dynamics.line.samples import Run, Samples
from exactconley.exact.numbers import decimal_text, text
from exactconley.exact.words import abridged

_SHOWN = 4
# The steps after which an orbit of the samples stands for the attractor that it tends to.
_SETTLED = 32


@dataclass(frozen=True, kw_only=True, repr=False)
class Located(Finding):
    """A finding that lies in some runs of the samples."""

    samples: Samples = field(compare=False)
    runs: tuple[Run, ...]
    # Of chaos: the weight of each of its tile's gaps or, without a tile, of each run. Then run j
    # covers the runs ``range(*covers[j])``.
    vector: tuple[int, ...] = ()
    covers: tuple[tuple[int, int], ...] = ()
    # Of a connecting orbit, unless its one run is the witness.
    nullity: Nullity | None = None

    @property
    def region(self) -> list[Box]:
        return [(self.samples.interval(run),) for run in self.runs]

    @property
    def near(self) -> list[tuple[Fraction, ...]]:
        if self.kind not in ("attractor", "stable-orbit"):
            return super().near
        starts, stops = np.array(self.runs).T
        vertices = (starts + stops) // 2
        for _ in range(_SETTLED):
            vertices = np.roll(self.samples.below(vertices), 1).clip(starts, stops)
        return [(self.samples.y[vertex],) for vertex in np.roll(vertices, 1).tolist()]

    def place(self) -> str:
        runs, between = (merged(self.runs), " + ") if self.entropy else (self.runs, " -> ")
        # These kinds speak of every point of their runs, so rounding outward would say too much.
        whole = self.kind in ("stable-orbit", "repelling-fixed-point")
        spell = self.samples.describe if whole else self.samples.sketch
        return abridged(runs, _SHOWN, spell, between)

    def to_dict(self) -> dict[str, Any]:
        claim: dict[str, Any] = {"kind": self.kind, "every_interpolant": self.every_interpolant}
        ends = [[text(low), text(high)] for low, high in self.intervals]
        if self.entropy is not None:
            claim |= {"entropy": decimal_text(self.entropy), "vector": list(self.vector)}
            covers = [list(pair) for pair in self.covers]
            return claim | {"intervals": ends, "covers": covers} if covers else claim
        if self.to is None:
            return claim | {"period": self.period, "intervals": ends}
        if self.nullity is None:
            return claim | {"to": self.to, "interval": ends[0]}
        prime, polynomial = self.nullity.prime, list(self.nullity.polynomial)
        return claim | {"to": self.to, "prime": prime, "polynomial": polynomial}


def cycle(kind: Kind, samples: Samples, runs: tuple[Run, ...], **more: Any) -> Located:
    """A finding whose runs are visited in turn. A periodic orbit through one is a fixed point."""
    kind = "fixed-point" if kind == "periodic-orbit" and len(runs) == 1 else kind
    return Located(kind=kind, samples=samples, runs=runs, period=len(runs), **more)
