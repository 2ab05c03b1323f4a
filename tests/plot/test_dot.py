"""The DOT exports, against the order of the blocks themselves."""

import re
from itertools import product

import numpy as np
import pytest

import exactconley as ec
from exactconley import limits
from exactconley.plot.dot import lattice_dot, morse_graph_dot


def graph(dot):
    labels = dict(re.findall(r'^  (\d+) \[label="(.*?)"', dot, re.MULTILINE))
    arrows = re.findall(r"^  (\d+) -> (\d+)", dot, re.MULTILINE)
    return sorted(labels.values()), sorted((labels[a], labels[b]) for a, b in arrows)


def wells(count):
    """So many attractors, each a block of its own, under one more tile."""
    x = np.arange(2.0 * count)
    samples = ec.Samples.of(x, x // 2 * 2 + 0.5)
    return ec.Lattice.generated(samples, [ec.Block.of(samples, [(k, k + 1)]) for k in x[::2]])


def test_the_morse_graph():
    left, right = r"tile 0: [0, 1]\nH0: x - 1", r"tile 1: [2, 3]\nH0: x - 1"
    top = r"tile 2: [1, 2]\nH1: x - 1"
    assert graph(morse_graph_dot(wells(2).tiles, [], "tile")) == (
        [left, right, top],
        [(top, left), (top, right)],
    )


def test_nodes_say_what_their_tiles_hold():
    blocks = [[(0.2, 0.4), (0.6, 0.8)], [(0.2, 0.8)]]
    result = ec.certify(*ec.read_pairs("example:6.3"), sigma2="1/16", blocks=blocks)
    dot = result.morse_graph_dot()
    assert r'\nattractor, period 2\nH0: x^2 - 1", style=bold]' in dot
    assert r'\nfixed point\nH1: x + 1"]' in dot
    assert dot.count("style=dashed") == 1
    assert graph(morse_graph_dot([], [], "tile")) == ([], [])


@pytest.mark.parametrize("seed", range(8))
def test_the_hasse_diagram(seed):
    rng = np.random.default_rng(seed)
    y = np.repeat(rng.integers(0, 7, 4), 2) + 0.5
    lattice = ec.finest_lattice(ec.Samples.of(range(8), y))
    blocks = list(lattice.elements())
    under = {(a, b) for a, b in product(blocks, blocks) if a != b and b <= a}
    covers = [
        (str(a), str(b))
        for a, b in under
        if not any((a, c) in under and (c, b) in under for c in blocks)
    ]
    assert graph(lattice_dot(lattice)) == (sorted(map(str, blocks)), sorted(covers))


def test_the_limit(monkeypatch):
    with pytest.raises(ec.InputError, match="limit of 1,024 blocks"):
        lattice_dot(wells(60))
    monkeypatch.setattr(limits, "DRAWN_BLOCKS", 9)
    assert len(graph(lattice_dot(wells(3)))[0]) == 9
    monkeypatch.setattr(limits, "DRAWN_BLOCKS", 8)
    with pytest.raises(ec.InputError, match="export the Morse graph"):
        lattice_dot(wells(3))
