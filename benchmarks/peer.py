"""`certify` with the search against CMGDB's Morse graph, on the same samples."""

import contextlib
import io
import statistics
import tracemalloc
from functools import partial

import CMGDB
import numpy as np

import exactconley as ec
from benchmarks.timing import best_of, table
from benchmarks.workloads import SIGMA2, grid, logistic, rough_switch, staircase, switch

# Each row: the map, log2 of its edges, and the attractors' periods that must be found.
HEADLINE = [
    ("tanh switch", switch, 20, [1, 1]),
    ("the same plus a Brownian path", rough_switch, 20, [1, 1]),
    ("logistic, r = 3.5", partial(logistic, 3.5), 20, [4]),
    ("logistic, r = 3.7", partial(logistic, 3.7), 20, [1]),
    ("logistic, r = 3.835", partial(logistic, 3.835), 16, [3]),
]
OTHERS = [
    ("logistic, r = 2.8", partial(logistic, 2.8), 20, [1]),
    ("logistic, r = 3.55, period 8 just out of reach", partial(logistic, 3.55), 20, [4]),
    ("logistic, r = 3.566", partial(logistic, 3.566), 20, [8]),
    ("sine, 0.05 + 0.8 sin(pi x)", lambda x: 0.05 + 0.8 * np.sin(np.pi * x), 18, [2]),
    ("200 attractors", partial(staircase, 200), 20, None),
    ("logistic, r = 3.5, few samples", partial(logistic, 3.5), 12, [4]),
    ("tanh switch, very few samples", switch, 6, [1, 1]),
]


def ours(x: np.ndarray, y: np.ndarray) -> list[int]:
    certificate = ec.certify(x, y, sigma2=SIGMA2)
    assert certificate.reached
    return [found.period for found in certificate.findings if found.kind == "attractor"]


def theirs(y: np.ndarray, depth: int, adaptive: bool) -> None:
    edges = len(y) - 1

    def images(boxes: np.ndarray) -> np.ndarray:
        # The boxes' corners are samples. Their images alone are CMGDB's usual box map.
        ends = y[np.rint(np.asarray(boxes) * edges).astype(np.intp)]
        return np.column_stack([np.minimum(*ends.T), np.maximum(*ends.T)])

    depths = (depth, depth) if adaptive else (depth,)
    model = CMGDB.Model(*depths, [0.0], [1.0], lambda box: images([box])[0].tolist())
    model.set_batch_map(images)
    with contextlib.redirect_stdout(io.StringIO()):
        CMGDB.ComputeConleyMorseGraph(model)


def rows(workloads: list, ratios: list[float]):
    for name, f, depth, expected in workloads:
        x = grid(2**depth)
        y = f(x)
        tracemalloc.start()
        periods = ours(x, y)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert expected in (None, periods), (name, periods)
        mine = best_of(partial(ours, x, y), 9)
        peer, mode = min(
            (best_of(partial(theirs, y, depth, mode == "adaptive")), mode)
            for mode in ("adaptive", "uniform")
        )
        ratios.append(peer / mine)
        yield (
            name,
            f"2^{depth}",
            f"{mine:.3f} s",
            f"{peak / 1e6:.0f} MB",
            f"{peer:.3f} s ({mode})",
            f"{peer / mine:.2g}x" if peer < 10 * mine else f"{peer / mine:.0f}x",
        )


def main() -> None:
    for workloads in (HEADLINE, OTHERS):
        ratios: list[float] = []
        table(("Map", "Edges", "Ours", "Our peak", "CMGDB", "Ratio"), rows(workloads, ratios))
        print(f"\nGeometric mean: {statistics.geometric_mean(ratios):.1f}x")
