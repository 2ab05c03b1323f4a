"""From a map, data, a prior and a loss to a posterior."""

import math
import warnings
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from exactconley import limits
from exactconley.errors import InputError, shown
from exactconley.exact.arguments import listed
from exactconley.exact.column import Column
from exactconley.exact.formula import Source, read_formula
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.numbers import Number, positive, whole
from exactconley.gibbs.cells import Cells, Problem
from exactconley.gibbs.continuous import weigh_box
from exactconley.gibbs.finite import weigh_points
from exactconley.gibbs.models import PowerLoss, read_step
from exactconley.gibbs.priors import Finite, Uniform
from exactconley.gibbs.result import GibbsWarning, Posterior

_NO_FIT = (
    "no point of the grid fits: even the best one fits the data badly, so this posterior only "
    "ranks bad fits; check the map and the noise level and, if the orbit is chaotic, use a box "
    "on at most about 25 observations"
)


def _warn(note: str) -> None:
    warnings.warn(note, GibbsWarning, stacklevel=4)  # That is the user's call.


@quiet
def posterior(
    step: Source,
    observations: Any,
    *,
    prior: Finite | Uniform,
    loss: Source,
    psi: Number = 1,
    width: Number = "0.001",
    effort: int = 100_000_000,
    tell: Callable[[str], None] = _warn,
) -> Posterior:
    """The posterior exp(-psi * sum of loss(x_k, y_k)) prior(theta, x_0) / Z_n.

    Here x_(k+1) = step(theta, x_k), and the first observation sees x_0. The step and the
    loss are functions, or text in theta and x, and in x and y. A box is halved until masses
    are ``width`` wide, or about ``effort`` steps have been taken. ``tell`` gets each note,
    from this call or from the result's methods; by default it warns.

    >>> from exactconley import gibbs
    >>> prior = gibbs.grid([3, 3.5], [0.5])
    >>> result = posterior(gibbs.logistic, [0.5, 0.8], prior=prior, loss=gibbs.squared_loss)
    >>> print(result.mass(theta=(3, 3)).rounded(6))
    [0.500781, 0.500782]
    """
    if not isinstance(prior, Finite | Uniform):
        raise InputError(f"prior: {shown(prior)} must come from gibbs.grid, box or packing")
    if not isinstance(observations, Column):
        observations = listed(observations, "observations", "a list", limits.GIBBS_OBSERVATIONS)
    if not len(data := Column.of(observations, "observations")):
        raise InputError("observations: there are none; give at least one")
    temperature, target = positive(psi, "psi"), positive(width, "width")
    if not Fraction(1, 10**12) <= target <= 1:
        raise InputError(f"width: {shown(width)} must be from 1e-12 to 1")
    effort = whole(effort, "effort", 1, 10**12)
    problem = Problem(read_step(step), read_formula(loss, "loss", "xy").scaled(temperature), data)
    if isinstance(prior, Uniform):
        cells, shift = weigh_box(problem, prior, 0.95 * float(target), effort), Fraction(0)
        advice = "the effort ran out; raise effort, narrow the box or use fewer observations"
    else:
        cells, shift = weigh_points(problem, prior)
        advice = "a comparison in the step or the loss could not be decided on some orbit"
    fits = isinstance(prior, Uniform) or not _fits_badly(
        problem, prior, cells, shift, loss, temperature
    )
    result = Posterior(
        prior, target, problem, cells, shift, effort, _reach(loss, temperature), tell
    )
    notes = [] if fits else [_NO_FIT]
    if not result.reached:
        notes.append(f"the enclosures hold, but may be wider than {float(target):g}: {advice}")
    for note in notes:
        tell(note)
    return replace(result, fits=fits, notes=tuple(notes))


def _reach(loss: Source, psi: Fraction) -> float:
    """A bound above d exp(-k d**p) for d >= 0: it is k**(-1/p) v exp(-v**p) < k**(-1/p)."""
    if type(loss) is not PowerLoss:
        return math.inf
    inverse = Interval.constant(1 / (psi * loss.scale)).hi
    return math.nextafter(math.sqrt(inverse), math.inf) if loss.power == 2 else float(inverse)


def _fits_badly(
    problem: Problem, prior: Finite, cells: Cells, shift: Fraction, loss: Source, psi: Fraction
) -> bool:
    """A rule of thumb, in floats. It decides a warning, and no number."""
    n, weights = len(problem.observations), prior.weights
    log_prior = [math.log(w.numerator) - math.log(w.denominator) for w in weights or ()]
    losses = float(shift) - cells.log_weights[0] + (log_prior or -math.log(len(prior)))
    best = int(np.argmin(losses))
    if not np.isfinite(losses[best]):
        return False
    if isinstance(loss, PowerLoss) and loss.gaussian:
        # Twice the true orbit's loss is chi-squared, and passes this with chance under exp(-12)
        # (Laurent and Massart's bound).
        return bool(losses[best] / Interval.constant(psi).hi > n / 2 + math.sqrt(12 * n) + 12)
    # With no noise level to go by, compare with predicting each observation from the one before.
    cost, data = problem.loss.bind(Interval), problem.data
    predicted = problem.step.bind(Interval)(Interval.constant(prior[best][0]), data[:-1])
    perfect = np.broadcast_to(cost(data, data).hi, n)
    one_step = np.sum(cost(predicted, data[1:]).hi - perfect[1:])
    allowed = (1.2 + 3 / math.sqrt(n)) * one_step + 1e-9
    return bool(n >= 10 and losses[best] - perfect.sum() > allowed > 0)
