"""How much of the true entropy `forced` proves, and how its time compares with one sort."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import accumulate

import numpy as np

import exactconley as ec
from benchmarks.timing import best_of, table

MAPS: list[tuple[str, Callable, float]] = [
    ("logistic, r = 4", lambda x: 4 * x * (1 - x), math.log(2)),
    ("logistic, 2 bands merge", lambda x: 3.6785735104283224 * x * (1 - x), math.log(2) / 2),
    ("logistic, 4 bands merge", lambda x: 3.5925721841069786 * x * (1 - x), math.log(2) / 4),
    ("Chebyshev, 3 laps", lambda x: x * (3 - 4 * x) ** 2, math.log(3)),
]


def rows() -> Iterator[list[str]]:
    for name, f, true in MAPS:
        for count in (100, 10_000, 1_000_000):
            orbit = np.array(list(accumulate(range(count), lambda x, _, f=f: f(x), initial=0.123)))
            grid = np.linspace(0, 1, count)
            runs = [
                partial(ec.forced, orbit[:-1], orbit[1:]),
                partial(ec.forced, grid, f(grid)),
                partial(ec.forced, orbit[:-1], orbit[1:], error=1e-4),
            ]
            shares = [f"{math.floor(1000 * float(run().entropy) / true) / 10}%" for run in runs]
            seconds = best_of(runs[0], repeats=3)
            sort = best_of(partial(np.argsort, orbit, kind="stable"), repeats=3)
            yield [name, f"{count:,}", *shares, f"{1000 * seconds:.0f}", f"{seconds / sort:.1f}"]


def main() -> None:
    header = ["map", "samples", "orbit", "grid", "orbit, error 1e-4", "orbit, ms", "over a sort"]
    table(header, rows())
