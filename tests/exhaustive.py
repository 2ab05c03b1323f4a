"""The best lattice by brute force, sharing nothing with the search.

A maximal chain of a lattice has the same indices and bands at least as wide, so chains suffice.
"""

import math
from itertools import pairwise
from unittest import mock

import numpy as np

import exactconley as ec
from exactconley.models.brownian.model import KnownVariance


def hazard(p, q, alpha, beta, s):
    """-log of the stay, from the method of images in floats."""
    if math.isinf(beta - alpha):
        escape = sum(math.exp(-2 * (end - p) * (end - q) / s) for end in (alpha, beta))
        return -math.log1p(-escape)
    w, k = beta - alpha, np.arange(-40, 41)
    reflected = np.exp(-2 * (p - alpha + k * w) * (q - alpha + k * w) / s).sum()
    k = k[k != 0]
    escape = reflected - np.exp(-2 * k * w * (k * w + q - p) / s).sum()
    return -math.log1p(-escape) if escape < 1 else math.inf


def blocks(x, y, sigma2, walls=(False, False)):
    """Each block's bit mask, with its edges' hazards and the masks of its periodic intervals."""
    edges = len(x) - 1
    ends_at = [-math.inf if walls[0] else x[0], *x[1:-1], math.inf if walls[1] else x[-1]]
    images = []
    for p, q in pairwise(y):
        low, high = min(p, q), max(p, q)
        meets = sum(1 << e for e in range(edges) if x[e] <= high and low <= x[e + 1])
        images.append(meets if ends_at[0] < low and high < ends_at[-1] else 1 << edges)
    masks = np.arange(1, 1 << edges)
    for e, image in enumerate(images):
        masks = masks[(masks >> e & 1 == 0) | (masks & image == image)]
    found = {}
    for mask in masks.tolist():
        ends = [v for v in range(edges + 1) if (mask ^ mask << 1) >> v & 1]
        runs = list(zip(ends[::2], ends[1::2], strict=True))
        target = {run: next(r for r in runs if x[r[0]] <= y[run[0]] <= x[r[1]]) for run in runs}
        costs = {
            e: hazard(y[e], y[e + 1], ends_at[a], ends_at[b], sigma2 * (x[e + 1] - x[e]))
            for run, (a, b) in target.items()
            for e in range(*run)
        }
        periodic = set(runs)
        for _ in runs:
            periodic = {target[run] for run in periodic}
        found[mask] = costs, [(1 << j) - (1 << i) for i, j in periodic]
    return found


def best(x, y, sigma2, confidence, walls=(False, False)):
    """((rank, nontrivial tiles, whole domain), failure), or (None, least failure), or None."""
    every = blocks(x, y, sigma2, walls)
    if not every:
        return None
    budget = -math.log(confidence)
    chains = {0: {(0, 0): 0.0}}
    for mask, (costs, periodic) in every.items():
        chains[mask] = table = {}
        for inner in (other for other in chains if other != mask and other & mask == other):
            cost = sum(value for e, value in costs.items() if not inner >> e & 1)
            born = sum(1 for interval in periodic if not interval & inner)
            rank = 2 * born + (len(every[inner][1]) if inner else 0) - len(periodic)
            for (total, tiles), before in chains[inner].items():
                key = total + rank, tiles + (rank > 0)
                if before + cost <= min(budget, table.get(key, math.inf)):
                    table[key] = before + cost
    whole = (1 << len(x) - 1) - 1
    options = [
        ((*key, mask == whole), -cost) for mask in every for key, cost in chains[mask].items()
    ]
    if not options:
        return None, -math.expm1(-min(sum(costs.values()) for costs, _ in every.values()))
    richness, gain = max(options)
    return richness, -math.expm1(gain)


def random_problem(seed):
    """Up to 13 edges, of several kinds of map, with sigma2 and a confidence."""
    rng = np.random.default_rng(seed)
    size = int(rng.integers(5, 15))
    x = np.linspace(0, 1, size)
    if rng.random() < 0.4:
        x = np.sort(np.r_[0, 1, rng.choice(np.arange(1, 100), size - 2, replace=False) / 100])
    levels = rng.uniform(0.03, 0.97, int(rng.integers(2, 6)))
    y = [
        rng.uniform(0.02, 0.98, size),
        np.sort(rng.uniform(0.02, 0.98, size)),
        np.sort(rng.uniform(0.02, 0.98, size))[::-1],
        levels[np.sort(rng.integers(len(levels), size=size))] + rng.normal(0, 0.02, size),
        0.5 + np.cumsum(rng.normal(0, 0.15, size)),
        x + rng.uniform(0.05, 0.15) * np.sin(rng.uniform(8, 25) * x + rng.uniform(0, 2)),
    ][seed % 6]
    sigma2 = float(f"{10 ** rng.uniform(-3, -0.7):.1e}")
    return x.round(4), y.round(4), sigma2, float(rng.choice([0.5, 0.8, 0.95, 0.99]))


def searched(x, y, **options):
    """`certify` without its screen for a zigzag, which would refuse the roughest problems."""
    with mock.patch.object(KnownVariance, "_refusal", return_value=""):
        return ec.certify(x, y, **options)
