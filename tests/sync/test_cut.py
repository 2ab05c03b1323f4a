"""SynCut on planted partitions and awkward graphs."""

import numpy as np
import pytest
from scipy.linalg import eigh
from sync_graphs import error_rate, noisy_edges, planted, random_pairs

from exactconley import InputError, sync
from exactconley.sync.cut import METHODS
from exactconley.sync.cycles import cycle_defects
from exactconley.sync.solver import Solver


@pytest.mark.parametrize(
    ("method", "parts", "noise", "allowed"),
    [
        ("cycles", 2, 0, 0.005),
        ("cycles", 2, 0.4, 0.02),
        ("cycles", 3, 0, 0.005),
        ("published", 2, 0, 0.05),
    ],
)
def test_planted_parts_are_found(method, parts, noise, allowed):
    errors = []
    for seed in range(2):
        edges, truth = planted(seed, parts, noise)
        cut = sync.syncut(sync.Connection(edges), parts, method=method)
        errors.append(error_rate(cut.labels, truth))
        if not noise and not errors[-1]:
            assert all(0 in part and part.upper < 1e-20 for part in cut.frustrations)
    assert np.mean(errors) <= allowed


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(
    ("pairs", "parts"),
    [
        ([(0, v) for v in range(1, 7)], 3),
        ([(v, v + 1) for v in range(4)], 5),
        ([(0, 1)], 2),
        ([(0, 1), (1, 2), (2, 0)], 1),
        ([(0, 1), (1, 2), (2, 0), (4, 5), (5, 6)], 7),
        (random_pairs(np.random.default_rng(0), 16, 24), 4),
    ],
)
def test_parts_are_connected_certified_and_repeatable(pairs, parts, method):
    edges = noisy_edges(np.random.default_rng(0), np.array(pairs), 2, 0.5)
    graph = sync.Connection(edges)
    cut = sync.syncut(graph, parts, seed=3, method=method)
    labels = np.array(cut.labels)
    assert list(dict.fromkeys(cut.labels)) == list(range(parts))
    inside = labels[graph.floats.i] == labels[graph.floats.j]
    assert graph.floats.components(inside).max() + 1 == parts
    for k, found in enumerate(cut.frustrations):
        own = cut.residuals[inside & (labels[graph.floats.i] == k)]
        assert float(found.upper) == pytest.approx(own.mean() / 4 if len(own) else 0, abs=1e-12)
    assert sync.syncut(graph, parts, seed=3, method=method).labels == cut.labels


def test_gluing_recovers_a_consistent_graph():
    random = np.random.default_rng(0)
    graph = sync.Connection(noisy_edges(random, random_pairs(random, 30, 60), 3, 0))
    assert sync.syncut(graph, 3).residuals.max() < 1e-20


def test_the_frustrated_component_is_the_one_cut():
    random = np.random.default_rng(0)
    edges, truth = planted(0, size=40, d=3)
    calm = noisy_edges(random, random_pairs(random, 100, 200) + 80, 3, 0)
    graph = sync.Connection(edges + calm)
    assert error_rate(sync.syncut(graph, 3).labels, np.append(truth, [2] * 100)) < 0.02
    with pytest.raises(InputError, match="2 components"):
        sync.syncut(graph, 1)


@pytest.mark.parametrize(("n", "expected"), [(2, 4), (3, 4), (6, 4), (7, np.inf)])
def test_cycles_up_to_length_six_count(n, expected):
    ring = [(v, (v + 1) % n, 1, [[1 if v else -1]]) for v in range(n)]
    graph = sync.Connection([*ring, (0, n, 1, [[1]])])
    assert cycle_defects(graph.floats).tolist() == [expected] * n + [np.inf]


@pytest.mark.parametrize("options", [{"parts": 3}, {"parts": 0}, {"seed": -1}, {"method": "best"}])
def test_bad_options(options):
    with pytest.raises(InputError, match=next(iter(options))):
        sync.syncut(sync.Connection([(0, 1, 1, [[1]])]), **options)


@pytest.mark.parametrize("seed", range(6))
def test_eigenvectors_of_nearly_disconnected_graphs(seed):
    random = np.random.default_rng(seed)
    pairs = random_pairs(random, 200, 700).tolist()
    graph = sync.Connection([(i, j, np.exp(-25 * random.random()), [[1]]) for i, j in pairs]).floats
    laplacian = np.diag(graph.degrees) - graph.scalar(graph.w).toarray()
    x = Solver(graph).lowest(4)
    assert np.allclose(x.T @ (graph.degrees[:, None] * x), np.eye(4))
    lowest = eigh(laplacian, np.diag(graph.degrees), eigvals_only=True)[:4]
    assert np.allclose(np.diag(x.T @ laplacian @ x), lowest, atol=1e-5)
