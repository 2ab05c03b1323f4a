"""The entropy of a graph of chains, the vector that proves it, and the chains that matter most."""

from decimal import Decimal
from typing import NamedTuple

import numpy as np

from exactconley.dynamics.chaos.chains import Chains
from exactconley.exact.column import Floats, Indices

_ITERATIONS = 300


class Weighed(NamedTuple):
    """Chains, and a vector by which they have this entropy. It has four decimals, and may be 0."""

    chains: Chains
    entropy: float
    vector: Indices


def _perron(chains: Chains, guess: float) -> tuple[float, Floats, Floats]:
    """The h that gives weights exp(-h steps) a spectral radius of 1, the vector, and the flows."""
    count, source, target = len(chains.bases), chains.source, chains.target
    left, right, h = np.ones(count), np.ones(count), guess
    for _ in range(_ITERATIONS):
        weight = np.exp(-h * chains.steps)
        flow = left[source] * weight * right[target]
        radius = flow.sum() / (left @ right)
        if not radius > 0:
            return 0, right, flow
        h = max(h + np.log(radius) * flow.sum() / (flow @ chains.steps) / 2, 0)
        # Keeping a part of each vector damps a graph that is nearly periodic.
        left = left / 2 + np.bincount(target, left[source] * weight, count) / radius
        right = right / 2 + np.bincount(source, right[target] * weight, count) / radius
        left, right = left / left.max(), right / right.max()
    return h, right, flow


def weighed(chains: Chains, guess: float, budget: int) -> Weighed:
    """The chains that give the most entropy within a budget of boxes, a bound, and its vector."""
    h, right, flow = _perron(chains, guess)
    while len(chains.boxes) > budget:
        order = np.argsort(-flow / chains.steps)
        kept = np.zeros(len(chains), bool)
        kept[order] = chains.steps[order].cumsum() <= max(budget, len(chains.boxes) * 0.7)
        chains = chains[kept]
        h, right, flow = _perron(chains, h)
    chains = chains[flow > 1e-9 * flow.max(initial=0)]
    # Cut the entries that fall short. The others can spare that once the bound is low enough.
    for shortfall in (1e-4, 1e-3, 1e-2, 0.1, 0.5):
        entropy = int(h * (1 - shortfall) * 10**4) / 10**4
        vector = (right * 2**40).astype(np.intp)
        for _ in range(50 * (entropy > 0)):
            allowed = chains.spread(Decimal(str(entropy)), vector).clip(max=2**41).astype(np.intp)
            if vector.any() and (vector <= allowed).all():
                used = (vector[chains.source] > 0) & (vector[chains.target] > 0)
                return Weighed(chains[used], entropy, vector)
            vector = np.minimum(vector, allowed)
    return Weighed(chains, 0, vector)
