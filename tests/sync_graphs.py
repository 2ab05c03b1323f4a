"""Seeded graphs for the synchronization tests and benchmark."""

import numpy as np
from scipy.linalg import expm
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree


def orthogonal(random, count, d, special=False):
    q, r = np.linalg.qr(random.standard_normal((count, d, d)))
    q *= np.sign(np.diagonal(r, 0, 1, 2))[:, None, :]
    if special:
        q[:, :, 0] *= np.linalg.det(q).round()[:, None]
    return q


def random_pairs(random, n, m):
    """A ring with random chords: an expander."""
    i = np.concatenate([np.arange(n), random.integers(n, size=m - n)])
    steps = np.concatenate([np.ones(n, int), random.integers(1, n, size=m - n)])
    return np.column_stack([i, (i + steps) % n])


def geometric_pairs(random, n, m):
    """About m pairs of near neighbours in a square."""
    points = random.random((n, 2))
    near = KDTree(points).query(points, round(1.75 * m / n) + 1)[1][:, 1:]
    pairs = np.column_stack([np.repeat(np.arange(n), near.shape[1]), near.ravel()])
    return np.unique(np.sort(pairs), axis=0)


def noisy_edges(random, pairs, d, noise):
    """Consistent rotations, each turned by about ``noise`` radians in every plane."""
    truth = orthogonal(random, pairs.max() + 1, d, special=True)
    turn = np.triu(noise * random.standard_normal((len(pairs), d, d)), 1)
    matrices = truth[pairs[:, 0]] @ expm(turn - turn.mT) @ truth[pairs[:, 1]].mT
    return [(i, j, 1, r) for (i, j), r in zip(pairs.tolist(), matrices, strict=True)]


def planted(seed, parts=2, noise=0.0, size=100, d=5):
    """Consistent parts with degrees 4 to 8, and random matrices on 100 to 250 crossing edges
    for every 200 vertices. Returns the edges and each vertex's part."""
    random = np.random.default_rng(seed)
    n = parts * size
    labels, truth = np.arange(n) // size, orthogonal(random, n, d)
    pairs = set()
    for start in range(0, n, size):
        stubs = random.permutation(np.repeat(np.arange(size), random.integers(2, 7, size)))
        ring = [(v, (v + 1) % size) for v in range(size)]
        chords = zip(stubs[::2].tolist(), stubs[1::2].tolist(), strict=False)
        pairs |= {(start + min(p), start + max(p)) for p in (*ring, *chords) if p[0] != p[1]}
    total = len(pairs) + random.integers(100, 251) * n // 200
    while len(pairs) < total:
        i, j = sorted(random.integers(n, size=2).tolist())
        if labels[i] != labels[j]:
            pairs.add((i, j))
    i, j = np.array(sorted(pairs)).T
    u, _, vt = np.linalg.svd(truth[i] @ truth[j].mT + noise * random.normal(size=(len(i), d, d)))
    matrices = np.where(
        (labels[i] == labels[j])[:, None, None], u @ vt, orthogonal(random, len(i), d)
    )
    name = random.permutation(n)
    edges = [(a, b, 1, r) for a, b, r in zip(name[i], name[j], matrices, strict=True)]
    return edges, labels[np.argsort(name)]


def error_rate(labels, truth):
    """The share of vertices in the wrong part, under the best matching of parts."""
    counts = np.zeros((truth.max() + 1,) * 2)
    np.add.at(counts, (np.array(labels), truth), 1)
    return 1 - counts[linear_sum_assignment(-counts)].sum() / len(truth)
