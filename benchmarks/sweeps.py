"""`sweep` on the logistic map and the Leslie model, against CMGDB and on a local Dask cluster.

The Leslie model's whole map takes minutes. ``python -m benchmarks.sweeps FIGURE.png`` draws it.
"""

import math
import sys
import time
from collections import Counter
from functools import partial

import numpy as np

import exactconley as ec
from benchmarks.dask_cluster import local_client
from benchmarks.timing import cpu_seconds, table
from exactconley.tables.regions import size

logistic = partial(ec.sweep, "r*x*(1 - x)", [(0, 1)], {"r": (2.5, 4)})
LESLIE_BOX = [(0, 320), (0, 224)]
leslie = partial(ec.sweep, "(a*x + b*y)*exp(-0.1*(x + y)), 0.7*x", LESLIE_BOX)
# Each bifurcation, and what is proved before and after it.
CHANGES = {
    "3": (3, "a stable fixed point", "a stable cycle of period 2"),
    "1 + √6": (1 + math.sqrt(6), "a stable cycle of period 2", "a stable cycle of period 4"),
    "1 + √8": (1 + math.sqrt(8), "chaotic orbits", "a stable cycle of period 3"),
}


def timed(work):
    start = cpu_seconds()
    result = work()
    return result, cpu_seconds() - start


def brackets(rows):
    """From the last row of one verdict to the first of the next, which must hold the change."""
    for name, (value, before, after) in CHANGES.items():
        hi = min(row.ranges[0].lo for row in rows if str(row.verdict) == after)
        ends = (row.ranges[0].hi for row in rows if str(row.verdict) == before)
        lo = max(end for end in ends if end <= hi)
        if value > hi:
            raise SystemExit(f"{after} is claimed before {name}")
        yield name, f"[{float(lo)}, {float(hi)}]", f"{float(max(hi - lo, hi - value)):.5f}"


def shares(rows):
    found = Counter()
    for row in rows:
        found[str(row.verdict)] += float(size(row.ranges) / size(rows.ranges))
    return [(words, f"{share:.1%}") for words, share in found.most_common()]


def peer(ranges: dict, adaptive: bool) -> None:
    """CMGDB's Morse graph with indices, on the natural interval extension in plain floats."""
    import CMGDB

    least, most = np.array([ranges["a"], ranges["b"]]).T

    def images(boxes):
        lo, hi = np.asarray(boxes).T.reshape(2, 2, -1)
        low, high = least @ lo * np.exp(-0.1 * hi.sum(0)), most @ hi * np.exp(-0.1 * lo.sum(0))
        return np.column_stack([low, 0.7 * lo[0], high, 0.7 * hi[0]])

    corners = zip(*LESLIE_BOX, strict=True)
    model = CMGDB.Model(*[20] * (1 + adaptive), *corners, lambda one: images([one])[0].tolist())
    model.set_batch_map(images)
    CMGDB.ComputeConleyMorseGraph(model)


def against_the_peer():
    """On a sample of the boxes of 0.6 x 0.9, from all over the range."""
    corners = np.random.default_rng(0).integers((80, 30), (365, 492), (48, 2)).tolist()
    boxes = [{"a": (a / 10, (a + 6) / 10), "b": (b / 10, (b + 9) / 10)} for a, b in corners]
    _, mine = timed(lambda: [leslie(box, effort=0, proofs=1) for box in boxes])
    adaptive = min((True, False), key=lambda mode: timed(partial(peer, boxes[0], mode))[1])
    _, theirs = timed(lambda: [peer(box, adaptive) for box in boxes])
    yield len(boxes), f"{mine:.1f} s", f"{theirs:.1f} s", f"{theirs / mine:.1f}x"


def on_a_cluster(alone):
    with local_client() as client:
        start = time.perf_counter()
        shared = logistic(executor=client)
        yield f"{time.perf_counter() - start:.1f}", shared.to_dict() == alone.to_dict()


def main(figure: str | None = None) -> None:
    rows, seconds = timed(logistic)
    share = f"{float(rows.proved_share):.3%}"
    table([f"logistic: {share} proved in {seconds:.1f} s", "bracket", "width"], brackets(rows))
    table(["logistic on Dask: seconds by the clock", "the same rows"], on_a_cluster(rows))
    table(["Leslie boxes, effort 0", "sweep", "CMGDB", "ratio"], against_the_peer())
    rows, seconds = timed(partial(leslie, {"a": (8, 37), "b": (3, 50)}))
    table([f"Leslie in {seconds:.0f} s", "share"], shares(rows))
    if figure:
        rows.plot(figure)


if __name__ == "__main__":
    main(*sys.argv[1:2])
