"""Synchronization against gtsam's ShonanAveraging, and SynCut on planted partitions.

Times are CPU seconds, since gtsam can use several threads.
"""

import time
from collections.abc import Iterator

import numpy as np
from scipy.sparse.csgraph import breadth_first_order

from benchmarks.timing import table
from exactconley import sync
from exactconley.sync import bounds, cut
from exactconley.sync.solver import Solver
from tests import sync_graphs

GRAPHS = {"random": sync_graphs.random_pairs, "geometric": sync_graphs.geometric_pairs}


def shonan(graph: sync.Connection) -> tuple[float, float]:
    """gtsam's time and cost. A spanning tree's rotations, not timed, are a far quicker start for
    it than its own random one."""
    import gtsam

    floats = graph.floats
    noise = gtsam.noiseModel.Unit.Create(6)
    factors = [
        gtsam.BetweenFactorPose3(i, j, gtsam.Pose3(gtsam.Rot3(r), np.zeros(3)), noise)
        for i, j, r in zip(floats.i.tolist(), floats.j.tolist(), floats.r, strict=True)
    ]
    turns = dict(zip(zip(floats.i, floats.j, strict=True), floats.r, strict=True))
    turns |= {(j, i): r.T for (i, j), r in turns.items()}
    order, parent = breadth_first_order(floats.scalar(floats.w), 0)
    guess = gtsam.Values()
    guess.insert(0, gtsam.Rot3())
    for v in order[1:].tolist():
        guess.insert(v, guess.atRot3(parent[v]) * gtsam.Rot3(turns[parent[v], v]))
    start = time.process_time()
    settings = gtsam.ShonanAveragingParameters3(gtsam.LevenbergMarquardtParams())
    averaging = gtsam.ShonanAveraging3(factors, settings)
    values, _ = averaging.run(guess, 3, 10)
    seconds = time.process_time() - start
    return seconds, floats.cost(np.array([values.atRot3(v).matrix().T for v in range(floats.n)]))


def ours(kind: str, n: int) -> tuple[sync.Connection, float, float, float, float, float]:
    """The graph; the times to read, solve and prove; the cost; and the relative width."""
    random = np.random.default_rng(1)
    edges = sync_graphs.noisy_edges(random, GRAPHS[kind](random, n, 5 * n), 3, 0.1)
    start = time.process_time()
    graph = sync.Connection(edges)
    read = time.process_time() - start
    [(_, piece)] = graph.floats.pieces()
    start = time.process_time()
    g = (solver := Solver(piece)).solve()
    solved = time.process_time()
    lower, upper = bounds.prove(solver, g)[0], bounds.cost_bounds(piece, g)[1]
    proved = time.process_time()
    return graph, read, solved - start, proved - solved, piece.cost(g), float(1 - lower / upper)


def speed() -> Iterator[list[str]]:
    for n in (2_000, 20_000):
        for kind in GRAPHS:
            graph, read, solve, proof, cost, width = ours(kind, n)
            row = [f"{kind}, {n:,} vertices", *(f"{t:.2f} s" for t in (read, solve, proof))]
            peer = ["not run"] * 4
            if n == 2_000:
                seconds, their_cost = shonan(graph)
                ratios = (f"{seconds / t:.1f}x" for t in (solve, read + solve + proof))
                peer = [f"{seconds:.2f} s", *ratios, f"{their_cost / cost - 1:.0e}"]
            yield [*row, f"{width:.0e}", *peer]


def errors() -> Iterator[list[object]]:
    for parts in (2, 3):
        for noise in (0.0, 0.4):
            rates = []
            for seed in range(100, 120):
                edges, truth = sync_graphs.planted(seed, parts, noise)
                graph = sync.Connection(edges)
                found = [sync.syncut(graph, parts, method=m).labels for m in cut.METHODS]
                plain = cut.cluster(graph.floats, graph.floats.w, parts, parts - 1, 0)
                rates.append([sync_graphs.error_rate(labels, truth) for labels in (*found, plain)])
            yield [parts, noise, *(f"{rate:.2%}" for rate in np.mean(rates, axis=0))]


def main() -> None:
    times = ["O(3), 5 edges a vertex, noise 0.1", "read", "solve", "proof", "relative width"]
    table([*times, "gtsam", "over solve", "over all three", "gtsam's excess cost"], speed())
    table(["parts", "entry noise", "mean error of 20", "published", "normalised cut"], errors())
