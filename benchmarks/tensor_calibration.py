"""How often the true map leaves its band in two and three dimensions, at confidence 0.95.

If it keeps the band, all that `certify` states is true. So no Morse graph is needed here.
"""

from collections.abc import Callable, Iterator
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from benchmarks.timing import table
from exactconley.exact.points import Points
from exactconley.models.bsplines import design
from exactconley.models.tensor.band import STEPS
from exactconley.models.tensor.model import TensorModel


class Case(NamedTuple):
    f: Callable
    box: list[tuple[float, float]]
    # Whether the box is declared as the space.
    declared: bool
    noise: float
    sizes: tuple[int, ...]
    # For each size and kind of noise.
    runs: int = 10


def ikeda(x, y):
    z = 1 + 0.6 * (x + 1j * y) * np.exp(1j * (0.4 - 6 / (1 + x**2 + y**2)))
    return z.real, z.imag


# The fit was developed on these maps, with other seeds.
TUNED = {
    "tanh": Case(
        lambda x, y: (np.tanh(2 * y), -np.tanh(2 * x)), [(-1.5, 1.5)] * 2, False, 0.05, (40, 400)
    ),
    "Ricker": Case(
        lambda x, y: (x * np.exp(2.5 * (1 - x) - 0.1 * y), 0.3 * x + 0.3 * y),
        [(0.05, 2.2), (0, 1.5)],
        True,
        0.01,
        (40, 400),
    ),
    "Hénon": Case(
        lambda x, y: (1 - 0.6 * x**2 + y, 0.3 * x),
        [(-1.6, 1.8), (-0.7, 0.7)],
        False,
        0.01,
        (40, 400),
    ),
    "Leslie": Case(
        lambda x, y: (20 * (x + y) * np.exp(-0.1 * (x + y)), 0.7 * x),
        [(0, 80), (0, 56)],
        True,
        0.05,
        (300, 2000),
    ),
    "toggle switch": Case(
        lambda x, y: (3 / (1 + y**4), 3 / (1 + x**4)), [(0, 3.2)] * 2, True, 0.03, (100, 1000)
    ),
    "tanh in space": Case(
        lambda x, y, z: (np.tanh(2 * y), np.tanh(2 * z), -np.tanh(2 * x)),
        [(-1.5, 1.5)] * 3,
        False,
        0.05,
        (300,),
        runs=4,
    ),
}
# These were chosen afterwards.
FRESH = {
    "host and parasitoid": Case(
        lambda x, y: (x * np.exp(1.5 * (1 - x) - y), 2 * x * (1 - np.exp(-y))),
        [(0, 2), (0, 3)],
        True,
        0.02,
        (100, 1000),
    ),
    "Duffing": Case(
        lambda x, y: (y, 2.2 * y - 0.2 * x - y**3), [(-1.7, 1.7)] * 2, False, 0.03, (60, 600)
    ),
    "pendulum": Case(
        lambda x, y: (x + 0.6 * y - np.sin(x), 0.6 * y - np.sin(x)),
        [(-5, 5), (-3, 3)],
        False,
        0.1,
        (60, 600),
    ),
    "Ikeda": Case(ikeda, [(-0.5, 2), (-1.5, 1)], False, 0.02, (200, 1000), runs=5),
    "larvae, pupae, adults": Case(
        lambda x, y, z: (7 * z * np.exp(-0.01 * (x + z)), 0.8 * x, y * np.exp(-0.005 * z) + z / 10),
        [(0, 300), (0, 240), (0, 280)],
        True,
        2,
        (400,),
        runs=4,
    ),
}
# Of variance about 1, given the points in the units of the box.
NOISES: dict[str, Callable] = {
    "Gaussian": lambda random, u: random.standard_normal(u.shape),
    "heavy-tailed": lambda random, u: random.standard_t(3, u.shape) / 3**0.5,
    "uneven": lambda random, u: random.standard_normal(u.shape) * (0.2 + 1.5 * u[:, :1]),
}


def leaves_band(case: Case, noise: Callable, size: int, random: np.random.Generator) -> bool:
    """Whether the true map is outside the band of one run, at some point of a fine lattice."""
    d, (lo, hi) = len(case.box), np.array(case.box, float).T
    u = random.random((size, d))
    x = lo + (hi - lo) * u
    y = np.column_stack(case.f(*x.T)) + case.noise * noise(random, u)
    space = case.box if case.declared else None
    model = TensorModel.of(Points.of(x, "x"), Points.of(y, "y"), None, space)

    lo, hi = np.array(model.prior.ranges, float).T
    side = np.linspace(0, 1, 150 if d == 2 else 25)
    u = np.stack(np.meshgrid(*[side] * d), -1).reshape(-1, d)
    steps = (np.column_stack(case.f(*(lo + (hi - lo) * u).T)) - lo) / (hi - lo) * STEPS
    for k, band in model.bands(Fraction(19, 20))[0].items():
        values = design(u, [n - 3 for n in band.lower.shape])
        lower, upper = values @ band.lower.ravel(), values @ band.upper.ravel()
        if ((steps[:, k] < lower) | (steps[:, k] > upper)).any():
            return True
    return False


def rows(cases: dict[str, Case]) -> Iterator[list[object]]:
    for name, case in cases.items():
        left = [
            sum(
                leaves_band(case, noise, size, np.random.default_rng([k, size, n, *name.encode()]))
                for size in case.sizes
                for n in range(case.runs)
            )
            for k, noise in enumerate(NOISES.values())
        ]
        yield [name, ", ".join(map(str, case.sizes)), case.runs * len(case.sizes), *left]


def main() -> None:
    for cases in (TUNED, FRESH):
        table(["map", "samples", "runs for each noise", *NOISES], rows(cases))
