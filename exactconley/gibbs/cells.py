"""Bounds on the weight exp(-psi c_n) dp of many cells of a prior at once."""

import math
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from flint import arb

from exactconley.errors import InputError
from exactconley.exact.column import Column, Floats
from exactconley.exact.formula import Formula
from exactconley.exact.interval import Interval
from exactconley.exact.rounding import below
from exactconley.exact.taylor import Taylor
from exactconley.gibbs.priors import Axis
from exactconley.gibbs.shapes import forms, heights, measure
from exactconley.gibbs.tilted import Tilted
from exactconley.progress import track

# A loss above this is taken for an orbit that escapes. Its bound is still kept.
ESCAPED = 1e100
CHUNK = 12_000


@dataclass(frozen=True, eq=False)
class Problem:
    """A map, data, and a loss that already includes psi."""

    step: Formula
    loss: Formula
    observations: Column

    @cached_property
    def data(self) -> Interval:
        return Interval.outward(self.observations.floats, self.observations.floats)

    @cached_property
    def floors(self) -> Floats:
        """For each observation, a bound below its loss at every real x; possibly -inf."""
        anywhere = Interval(-np.inf, np.inf)
        least = self.loss.bind(Interval)(anywhere, self.data).lo
        return np.broadcast_to(least, len(self.observations))

    @cached_property
    def tails(self) -> list[float]:
        """``tails[k]`` is at most the loss of observations k and later, on any orbit."""
        tails = [0.0]
        for floor in self.floors[::-1].tolist():
            tails.append(math.nextafter(tails[-1] + floor, -math.inf))
        return tails[::-1]


@dataclass(frozen=True, eq=False)
class Cells:
    """Pieces of a prior. The last index of each array runs over the cells."""

    shapes: Floats
    log_weights: Floats  # Two rows, a lower and an upper bound, as in `states`.
    states: Floats  # The state at the last observation.
    means: Floats  # Such rows for the means, in the cell, of theta, the start and that state.
    log_caps: Floats  # A bound above the log weight, if the last loss were at its floor.
    cuts: Floats  # Two rows: the axis to halve next, and the tilt.

    def __len__(self) -> int:
        return len(self.log_caps)

    def __getitem__(self, chosen: Any) -> "Cells":
        return Cells(*(getattr(self, field.name)[..., chosen] for field in fields(self)))

    @staticmethod
    def joined(parts: list["Cells"]) -> "Cells":
        columns = ([getattr(part, field.name) for part in parts] for field in fields(Cells))
        return Cells(*(np.concatenate(column, axis=-1) for column in columns))


def weigh(problem: Problem, axes: tuple[Axis, Axis], shapes: Floats) -> Cells:
    """Bound the weight of each cell of a box."""
    chunks = np.array_split(shapes, 1 + shapes.shape[1] // CHUNK, axis=1)
    return Cells.joined([_weigh(problem, axes, some) for some in track(chunks, "cells")])


def _weigh(problem: Problem, axes: tuple[Axis, Axis], shapes: Floats) -> Cells:
    step, loss = problem.step.bind(Taylor), problem.loss.bind(Taylor)
    on_intervals = problem.loss.bind(Interval)
    (theta, start), (log_prior, taper) = forms(shapes, axes), measure(shapes, axes)
    last, count = len(problem.observations) - 1, shapes.shape[1]
    x, total, guide = start, Taylor.constant(Fraction(0)), _Guide(shapes, start)
    # `least` adds each loss's own lower bound, and so outlives a model that has blown up.
    least, seen = np.zeros(count), 0
    for k in range(last + 1):
        arrived = step(theta, x) if k else x
        x = arrived.renewed()
        term = loss(x, Taylor.of(problem.data[k]))
        total += term.without_w()
        if k < last:
            lower = np.fmax(np.broadcast_to(term.centre - term.radius, count), problem.floors[k])
            if len(wide := np.flatnonzero(np.broadcast_to(term.radius, count) > 1)):
                states = Interval(*as_rows([x.range()], count)[0][:, wide])  # Sharper there.
                lower[wide] = np.fmax(lower[wide], on_intervals(states, problem.data[k]).lo)
            least, seen = below(least + lower), k + 1
        guide.note(arrived, term, k)
        if not np.isfinite(x.radius).any():
            break
    caps = (log_prior - Interval.point(least) - Interval.point(problem.tails[seen])).hi
    weights, states = Interval(-np.inf, caps), Interval(-np.inf, np.inf)
    means = [theta.range(), start.range(), states]
    if k == last:
        tilted = Tilted(total.negative(), taper)
        weights, states = weights.meet(log_prior + tilted.log_mass), x.range()
        means = [tilted.mean(value) for value in (theta, start, x)]
    rows = as_rows([weights, states, *means], count)
    return Cells(shapes, rows[0], rows[1], rows[2:], caps, guide.cuts())


def as_rows(values: list[Interval], count: int) -> Floats:
    return np.array([[np.broadcast_to(end, count) for end in (v.lo, v.hi)] for v in values])


class _Guide:
    """Traces the error in the loss back to a cell's length or its height. No bound rests on it."""

    def __init__(self, shapes: Floats, start: Taylor) -> None:
        self.length, self.height = shapes[1] - shapes[0], heights(shapes).mean(axis=0)
        # Theta counts as much as the same share of the start's axis, even if it only branches.
        self.direct = np.nan_to_num(np.abs(start["t"]) * self.length / self.height)
        self.in_error = self.in_state = 1.0  # The shares that are due to the length.
        self.blame, self.along, self.across = np.zeros((3, len(self.length)))
        self.trusted = np.ones(len(self.length), dtype=bool)

    def note(self, x: Taylor, term: Taylor, k: int) -> None:
        w = np.abs(x["w"])
        error = w + x.error
        self.in_error = (w * self.in_error + x.error * self.in_state) / error
        # A bend counts far more than a slope, because it is what makes the next error.
        s, t = (np.abs(x[name]) + 16 * np.abs(x[name + name]) for name in "st")
        self.in_state = (s + self.direct + error * self.in_error) / (s + self.direct + t + error)
        blame = np.abs(term["w"]) * (self.in_error - 0.5) + term.error * (self.in_state - 0.5)
        # An affine step leaves only rounding to blame. The loss's own bend must outweigh that.
        blame = blame + 1e-6 * (np.abs(term["ss"]) - np.abs(term["tt"]))
        self.trusted &= np.isfinite(blame)
        np.add(self.blame, blame, out=self.blame, where=self.trusted)
        np.add(self.along, x["s"] * x["t"], out=self.along, where=self.trusted)
        np.add(self.across, x["t"] * x["t"], out=self.across, where=self.trusted)
        self.trusted &= error < x.linear / 2 + 1e-9 * np.abs(x.centre) if k else True

    def cuts(self) -> Floats:
        axis = np.where(self.blame == 0, self.height > self.length, self.blame < 0)
        axis = (axis | (self.length == 0)) & (self.height > 0)
        return np.stack([axis, -self.along / self.across])  # The states are level along the tilt.


def total_weight(log_weights: Floats) -> tuple[arb, arb]:
    """Balls whose lower and upper ends, in that order, bound the sum of the weights."""
    totals = []
    for side, logs in enumerate(log_weights):
        top = logs.max(initial=-np.inf)
        if not np.isfinite(top):
            totals.append(arb(0) if top < 0 else arb.pos_inf())
            continue
        total = (Interval.point(logs) - Interval.point(top)).exp().total()
        totals.append(arb(total.hi if side else total.lo) * arb(top).exp())
    return totals[0], totals[1]


def all_escape() -> InputError:
    return InputError(
        f"prior: the loss passes {ESCAPED:g} in size, so the orbits escape (or psi is huge); "
        "choose values of theta and starts whose orbits stay near the observations"
    )
