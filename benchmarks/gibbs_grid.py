"""A 100 by 100 grid against the plain Arb loop, and the width that a box reaches."""

import warnings
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np
from flint import arb

from benchmarks.timing import best_of, table
from exactconley import gibbs
from exactconley.exact.enclosure import ball
from exactconley.precision import working_precision

THETAS = [Fraction(700 + i, 200) for i in range(100)]
STARTS = [Fraction(i, 100) for i in range(100)]


def observe(theta: str, start: str, n: int, noise: float) -> list[float]:
    with working_precision(2 * n + 80):
        parameter, x, states = arb(theta), arb(start), []
        for _ in range(n):
            states.append(float(x))
            x = parameter * x * (1 - x)
    return np.round(states + np.random.default_rng(0).normal(0, noise, n), 4).tolist()


def plain_loop(observations: list[float], variance: Fraction) -> list[arb]:
    """Every orbit to its end, in the centred form, which needs the fewest bits."""
    with working_precision(len(observations) + 80):
        data, weights = [arb(repr(y)) - 0.5 for y in observations], []
        for theta in map(ball, THETAS):
            top = theta / 4 - 0.5
            for start in STARTS:
                v, loss = ball(start) - 0.5, arb(0)
                for y in data:
                    miss = v - y
                    loss += miss * miss
                    v = top - theta * (v * v)
                weights.append((-loss / ball(2 * variance)).exp())
    return weights


def solve(observations: list[float], variance: Fraction, **options) -> gibbs.Posterior:
    loss = gibbs.gaussian_loss(variance)
    result = gibbs.posterior(lambda t, x: t * x * (1 - x), observations, loss=loss, **options)
    result.mass(theta=("3.75", "3.85"))
    return result


def grid_rows() -> Iterator[list[str]]:
    # The plain loop's time does not depend on the data.
    plain = best_of(partial(plain_loop, observe("3.8", "0.3", 1000, 0.05), Fraction(1, 400)), 1)
    for case, start, noise in (
        ("truth on the grid", "0.3", Fraction(1, 20)),
        ("truth on the grid", "0.3", Fraction(1, 5)),
        ("no point fits", "0.3051", Fraction(1, 20)),
    ):
        data = observe("3.8", start, 1000, float(noise))
        ours = best_of(partial(solve, data, noise**2, prior=gibbs.grid(THETAS, STARTS)))
        yield [case, f"{float(noise)}", f"{plain:.1f}", f"{ours:.2f}", f"{plain / ours:.1f}"]


def box_rows() -> Iterator[list[str]]:
    for n, width in ((10, "0.001"), (20, "0.01"), (20, "0.001"), (30, "0.01")):
        data, prior = observe("3.8", "0.3", n, 0.05), gibbs.box((0, 4), (0, 1))
        run = partial(solve, data, Fraction(1, 400), prior=prior, width=width)
        mass = run().mass(theta=("3.75", "3.81"))
        yield [str(n), width, f"{mass.upper - mass.lower:.1g}", f"{best_of(run, 1):.1f}"]


def main() -> None:
    warnings.simplefilter("ignore", gibbs.GibbsWarning)
    table(["1,000 observations", "noise", "plain loop, s", "gibbs, s", "ratio"], grid_rows())
    table(
        ["observations, box", "width asked", "width of P(3.75 <= theta <= 3.81)", "s"], box_rows()
    )
