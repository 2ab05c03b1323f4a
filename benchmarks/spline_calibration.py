"""How often the spline model states something false about a map that we know.

Each run adds noise to f(x), at x's that are random in half of the runs and evenly spaced in the
others. Every inequality of the certificate, and of its `tightened`, is judged on the true map.
"""

from itertools import product

import numpy as np

import exactconley as ec
from benchmarks.timing import table

# Each map, its interval and the size of its noise.
SMOOTH = {
    "ricker 2.3": (lambda x: x * np.exp(2.3 * (1 - x)), (0.1, 2.2), 0.03),
    "ricker 3": (lambda x: x * np.exp(3 * (1 - x)), (0.01, 3), 0.03),
    "sine 0.85": (lambda x: 0.85 * np.sin(np.pi * x), (0.05, 0.98), 0.01),
    "switch": (lambda x: 0.5 + 0.3 * np.tanh(8 * (x - 0.5)), (0, 1), 0.03),
}
TENTS = {
    f"tent {slope}": (lambda x, s=slope: 0.1 + s * np.minimum(x, 1 - x), (0, 1), 0.01)
    for slope in (0.9, 1.15, 1.6)
}
CUSPS = {"cusp": (lambda x: 0.85 - 0.9 * np.sqrt(np.abs(x - 0.5)), (0, 1), 0.01)}
NOISES = {
    "Gaussian": lambda random, u: random.normal(size=len(u)),
    "heavy-tailed": lambda random, u: random.standard_t(3, len(u)) / np.sqrt(3),
    "uneven": lambda random, u: random.normal(size=len(u)) * (0.25 + 1.5 * u),
}
SIZES = 20, 40, 100, 400, 1000
FIRST_SEED = 100  # Lower ones were used in tuning.


def holds(f, condition) -> bool:
    x = np.linspace(float(condition.start), float(condition.stop), 4001)
    x = np.append(x, 0.5) if x[0] < 0.5 < x[-1] else x  # The corners are there.
    values = (f(x + 1e-7) - f(x - 1e-7)) / 2e-7 if condition.derivative else f(x)
    above = condition.lower is None or values.min() > condition.lower
    return above and (condition.upper is None or values.max() < condition.upper)


def is_true(f, certificate) -> bool:
    """Whether every inequality holds. That is stricter than that every finding does."""
    return all(holds(f, condition) for condition in certificate.claims.all_conditions())


def run(maps, noises, sizes, repeats: int, seed: list[int]) -> np.ndarray:
    """Runs, runs with a statement, and those with a false one before and after tightening."""
    counts = np.zeros(4, dtype=int)
    random = np.random.default_rng(seed)
    for (f, (lo, hi), size), noise, n, k in product(maps, noises, sizes, range(repeats)):
        u = random.random(n) if k % 2 else np.linspace(0, 1, n)
        x = lo + (hi - lo) * u
        certificate = ec.certify(x, f(x) + size * noise(random, u))
        false = not is_true(f, certificate)
        counts += 1, certificate.reached, false, false or not is_true(f, certificate.tightened())
    return counts


def rows():
    """Each family's counts by the number of samples and, for the smooth maps, by the noise."""
    families = ("smooth", SMOOTH, 8), ("tents", TENTS, 8), ("a cusp", CUSPS, 8)
    for seed, (name, maps, repeats) in enumerate(families, FIRST_SEED):
        counts = np.array(
            [
                [run(maps.values(), [noise], [n], repeats, [seed, k, n]) for n in SIZES]
                for k, noise in enumerate(NOISES.values())
            ]
        )
        if maps is SMOOTH:
            for noise, row in zip(NOISES, counts.sum(axis=1), strict=True):
                yield name, noise, "all", *row
        if maps is not CUSPS:
            for n, row in zip(SIZES, counts.sum(axis=0), strict=True):
                yield name, "all", f"{n:,}", *row
        yield f"**{name}**", "all", "all", *counts.sum(axis=(0, 1))


def main() -> None:
    counts = "Runs", "With a statement", "False", "False, with `tightened`"
    table(("Maps", "Noise", "Samples", *counts), rows())
