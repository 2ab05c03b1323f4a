"""The weights of a finite prior: screened in floats, and then followed in Arb where they matter."""

import math
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import arb

from exactconley.exact.enclosure import ball
from exactconley.exact.interval import Interval
from exactconley.exact.numbers import as_fmpq
from exactconley.exact.reals import on_reals
from exactconley.gibbs.cells import ESCAPED, Cells, Problem, all_escape, as_rows
from exactconley.gibbs.orbits import Orbits, undefined
from exactconley.gibbs.priors import Finite
from exactconley.gibbs.screening import FLOAT_STEPS, least_losses
from exactconley.gibbs.shapes import forms, rectangles
from exactconley.precision import working_precision
from exactconley.progress import track

_GOALS = (96, 512, 4096)
_SHARP = 2.0**-56
_BITS = 512  # Enough to subtract two losses as large as ESCAPED.


@dataclass(frozen=True)
class Fit:
    """An orbit's whole loss and last state or, with no state, a bound below its loss."""

    loss: arb
    state: arb | None = None


class Follower:
    """Adds up the loss along single orbits."""

    def __init__(self, problem: Problem) -> None:
        self.orbits, self.loss = Orbits(problem.step), on_reals(problem.loss)
        self.data = [as_fmpq(problem.observations[k]) for k in range(len(problem.observations))]
        self.tails = [arb(tail) for tail in problem.tails]

    def fit(self, theta: Fraction, start: Fraction, ceiling: float) -> Fit:
        """Stops once the loss is sure to pass ``ceiling``, whatever the states that follow."""
        for goal in _GOALS:
            with working_precision(goal + 32):
                fit = self._attempt(theta, start, arb(ceiling), goal)
            if fit.loss > ceiling or (fit.state is not None and fit.loss.rad() < _SHARP):
                break
        if fit.state is not None and fit.loss < -ESCAPED:
            raise all_escape()
        return fit

    def _attempt(self, theta: Fraction, start: Fraction, ceiling: arb, goal: int) -> Fit:
        total, k, n = arb(0), 0, len(self.data)
        for batch in self.orbits.states(theta, start, n, goal):
            for x in batch:
                more = total + self.loss(x, self.data[k])
                if not more.is_finite():
                    least = total + self.tails[k]
                    sharp = goal == _GOALS[-1] and arb(x).rel_one_accuracy_bits() >= goal
                    if sharp and not least > ceiling:
                        raise undefined("loss", theta, start, k)
                    return Fit(least)
                total, k = more, k + 1
            if k < n and (least := total + self.tails[k]) > ceiling:
                return Fit(least)
        return Fit(total, arb(x))


@working_precision(_BITS)
def weigh_points(problem: Problem, prior: Finite, prune: bool = True) -> tuple[Cells, Fraction]:
    """One cell for each point, and a shift: the true log weights are theirs minus the shift."""
    count, n = len(prior), len(problem.observations)
    logs = {w: ball(w).log() for w in set(prior.weights or [Fraction(1, count)])}
    log_priors = [logs[w] for w in prior.weights] if prior.weights else [*logs.values()]
    log_prior = Interval.of_balls(log_priors)[np.arange(count) % len(log_priors)]
    # Together, the dropped points weigh under exp(-60) of the best one.
    margin = 60 + math.log(count) if prune else math.inf
    follower = Follower(problem)
    fits: dict[int, Fit] = {}
    bar = -ESCAPED  # A point is dropped once its log weight is sure to be below this.

    def follow(i: int) -> None:
        nonlocal bar
        fit = fits[i] = follower.fit(*prior[i], log_prior.hi[i] - bar)
        if fit.state is not None:
            weight = log_prior.lo[i] - float(fit.loss.upper())
            bar = max(bar, weight - margin - 1e-12 * abs(weight))

    # Screen ever longer stretches, and follow the best point of each round to raise the bar.
    caps, alive, length = np.empty(count), np.arange(count), min(n - 1, FLOAT_STEPS)
    while True:
        least = least_losses(problem, prior, alive, length)
        rest = Interval.point(problem.tails[length])
        caps[alive] = (log_prior[alive] - Interval.point(least) - rest).hi
        follow(int(alive[np.argmax(caps[alive])]))
        kept = (caps[alive] >= bar) & ~np.isin(alive, [*fits])
        alive, least = alive[kept], least[kept]
        if length == n - 1 or len(alive) < 4 or not prune:
            break
        # Aim a little past where the middle orbit would reach the bar, at its pace so far.
        growth = np.fmax(2, 1.3 * np.median(1 + (caps[alive] - bar) / least))
        length = int(min(n - 1, length * growth))
    for i in track(alive[np.argsort(-caps[alive], kind="stable")].tolist(), "orbits"):
        if caps[i] >= bar:
            follow(i)

    losses = (f.loss.mid() for f in fits.values() if f.state is not None)
    best = min((loss for loss in losses if abs(loss) < ESCAPED), default=arb(0))
    shift = Fraction(int(best.floor().fmpq().p))
    caps = (Interval.point(caps) + Interval.constant(shift)).hi
    unknown = np.full(count, np.inf)
    log_weights, states = np.stack([-unknown, caps]), np.stack([-unknown, unknown])
    # The shift is taken before any rounding to floats, so a large loss costs no digits.
    exact = Interval.of_balls(
        log_priors[i % len(log_priors)] - fit.loss + int(shift) for i, fit in fits.items()
    )
    ends = Interval.of_balls(arb.nan() if f.state is None else f.state for f in fits.values())
    rows, whole = np.array([*fits]), np.array([fit.state is not None for fit in fits.values()])
    log_weights[:, rows] = np.where(whole, exact.lo, -np.inf), exact.hi
    states[:, rows], caps[rows[~whole]] = (ends.lo, ends.hi), exact.hi[~whole]
    if log_weights[1].max() < -ESCAPED / 2:
        raise all_escape()
    shapes = rectangles(prior.places, prior.places)
    means = as_rows([*(f.range() for f in forms(shapes, prior.axes)), Interval(*states)], count)
    return Cells(shapes, log_weights, states, means, caps, np.zeros((2, count))), shift
