"""Grids against the plain Arb loop, and the width that a box reaches."""

import json
import warnings
from collections.abc import Iterator
from contextlib import redirect_stderr, redirect_stdout
from fractions import Fraction
from functools import partial
from io import StringIO
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from flint import arb

from benchmarks.timing import best_of, table
from exactconley import cli, gibbs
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


def plain_loop(observations: list[float], variance: Fraction, thinning: int) -> list[arb]:
    """Every orbit to its end, in the centred form, which needs the fewest bits."""
    with working_precision(len(observations) + 80):
        data, weights = [arb(repr(y)) - 0.5 for y in observations], []
        for theta in map(ball, THETAS[::thinning]):
            top = theta / 4 - 0.5
            for start in STARTS[::thinning]:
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
    # The plain loop's time does not depend on the data. The long series has a 20 by 20 grid, and
    # the loop's time is scaled up from 5 by 5.
    for n, thinning, timed in ((1000, 1, 1), (10_000, 5, 20)):
        loop = partial(plain_loop, observe("3.8", "0.3", n, 0.05), Fraction(1, 400), timed)
        plain = (timed / thinning) ** 2 * best_of(loop, 1)
        prior = gibbs.grid(THETAS[::thinning], STARTS[::thinning])
        for case, start, noise in (
            ("truth on the grid", "0.3", Fraction(1, 20)),
            ("truth on the grid", "0.3", Fraction(1, 5)),
            ("no point fits", "0.3051", Fraction(1, 20)),
        ):
            data = observe("3.8", start, n, float(noise))
            ours = best_of(partial(solve, data, noise**2, prior=prior))
            times = f"{plain:.1f}", f"{ours:.2f}", f"{plain / ours:.1f}"
            yield [f"{n:,}", case, f"{float(noise)}", *times]


def command_rows() -> Iterator[list[str]]:
    options = "--step logistic --theta 3.5:4 --start 0:1 --noise-variance 0.0025 --json"
    with TemporaryDirectory() as folder:
        file = Path(folder) / "orbit.csv"
        for (theta, start), n in product((("3.8", "0.3"), ("3.99", "0.41")), (20, 23, 26)):
            file.write_text("\n".join(["y", *map(str, observe(theta, start, n, 0.05))]))
            with redirect_stdout(StringIO()) as printed, redirect_stderr(StringIO()):
                time = best_of(partial(cli.main, ["gibbs", str(file), *options.split()]), 1)
            ends = json.loads(printed.getvalue())["log_evidence"]
            width = float(ends["upper"]) - float(ends["lower"])
            yield [str(n), theta, f"{width:.1g}", f"{time:.1f}"]


def box_rows() -> Iterator[list[str]]:
    for n, width in ((10, "0.001"), (20, "0.01"), (20, "0.001"), (30, "0.01")):
        data, prior = observe("3.8", "0.3", n, 0.05), gibbs.box((0, 4), (0, 1))
        run = partial(solve, data, Fraction(1, 400), prior=prior, width=width)
        mass = run().mass(theta=("3.75", "3.81"))
        yield [str(n), width, f"{mass.upper - mass.lower:.1g}", f"{best_of(run, 1):.1f}"]


def main() -> None:
    warnings.simplefilter("ignore", gibbs.GibbsWarning)
    table(["observations", "grid", "noise", "plain loop, s", "gibbs, s", "ratio"], grid_rows())
    table(
        ["observations, box", "width asked", "width of P(3.75 <= theta <= 3.81)", "s"], box_rows()
    )
    table(["observations, the command", "true theta", "width of log Z", "s"], command_rows())
