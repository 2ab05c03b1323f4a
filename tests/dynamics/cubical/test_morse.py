"""Morse sets, their order and their periods, against a search of the whole grid."""

from fractions import Fraction
from itertools import product
from math import gcd

import numpy as np
import pytest
from flint import fmpq
from plain_cubical import VertexMap, cells_of, plain_morse_sets, random_map

from exactconley import limits
from exactconley.dynamics.cubical import refinement
from exactconley.dynamics.cubical.graph import Graph
from exactconley.dynamics.cubical.morse import morse_graph
from exactconley.dynamics.cubical.periods import periods
from exactconley.errors import InputError

SHAPES = [(1, 128, 24), (2, 16, 16), (3, 8, 4)]
MAPS = [(seed, d, size) for d, size, count in SHAPES for seed in range(count)]


def plain_order(sets, plain):
    return [
        {other.position for other in sets if other is not each and cells_of(other) <= reached}
        for each in sets
        for reached in [plain[cells_of(each)]]
    ]


def test_one_level_and_several(monkeypatch):
    inherited = 0
    for arguments in MAPS:
        f = random_map(*arguments)
        plain = plain_morse_sets(f.rectangles())
        for bits in (10, 4):
            monkeypatch.setattr(refinement, "FIRST_BITS", bits)
            sets = (graph := f.graph()).morse_sets
            assert sorted(map(sorted, map(cells_of, sets))) == sorted(map(sorted, plain))
            for each, right in zip(sets, plain_order(sets, plain), strict=True):
                assert right <= set(each.below) <= set(range(each.position))
                assert right == set(each.below) or len(graph.levels) > 1
                assert all(set(sets[j].below) < set(each.below) for j in each.below)
                further = {k for j in each.below for k in sets[j].below}
                assert set(each.directly_below) == set(each.below) - further
                inherited += right != set(each.below)
        f.check(graph)
    assert inherited


def test_a_crowd_of_morse_sets_is_merged(monkeypatch):
    monkeypatch.setattr(refinement, "FIRST_BITS", 4)
    monkeypatch.setattr(refinement, "CROWD", 0)
    for arguments in MAPS[::3]:
        f = random_map(*arguments)
        merged = list(map(cells_of, (graph := f.graph()).morse_sets))
        assert all(any(own <= each for each in merged) for own in plain_morse_sets(f.rectangles()))
        f.check(graph)


def test_collapsing_attractors_changes_no_order(monkeypatch):
    # One large attractor, below a slow stretch in which each cell is a Morse set.
    f = VertexMap(np.array([[*[0.5, 18.5] * 10, *np.arange(20, 65) - 0.5]]))
    collapsed, original = [], Graph.collapsed
    monkeypatch.setattr(Graph, "collapsed", lambda g, i: collapsed.append(i) or original(g, i))
    monkeypatch.setattr(refinement, "_FEW", 4)
    sets, plain = f.graph().morse_sets, plain_morse_sets(f.rectangles())
    assert [set(each.below) for each in sets] == plain_order(sets, plain)
    assert len(collapsed) == 1 and all(0 in each.below for each in sets[1:])


def test_long_rows():
    for seed in range(6):
        values = np.random.default_rng(seed).uniform(0, 1, 257) ** 2 * np.arange(257) * 1.02
        f = VertexMap(values[None] + 0.01)
        sets, plain = f.graph().morse_sets, plain_morse_sets(f.rectangles())
        assert set(map(cells_of, sets)) == set(plain)
        assert [set(each.below) for each in sets] == plain_order(sets, plain)


def test_periods():
    seen = set()
    for arguments in MAPS:
        f = random_map(*arguments)
        rectangles, graph = f.rectangles(), refinement.refine(f.enclose, f.grid, None)[1]
        if len(graph.samples):
            found = periods(graph, np.ones(len(graph.samples), bool))
        for label in range(len(graph.samples)):
            own = set(map(tuple, graph.cells[:, graph.labels == label].T.tolist()))
            here, lengths = {start := min(own)}, []
            for steps in range(1, 25):
                here = {c for cell in here for c in product(*rectangles[cell])} & own
                lengths += [steps] * (start in here)
            assert found[label] == gcd(*lengths)
            seen.add(found[label])
    assert {1, 2, 3, 4} <= seen


def test_a_period_that_is_not_proved_least_is_not_stated():
    # A repelling orbit of period 2 shares its Morse set with a cell that points to itself.
    values = [9, 9, 9, 9, 9, 10, 12, 8, 4, 3, 2, 8, *[14] * 5]
    f = VertexMap(np.array([values]) + 0.5)
    (orbit,) = (each for each in f.graph().findings if each.tile == 2)
    assert (orbit.period, orbit.returns) == (None, 2)
    assert str(orbit) == "a periodic orbit whose period divides 2"
    f.check(f.graph())


def test_the_box_cuts_a_set_that_touches_a_side_and_points_past_it():
    seen = set()
    for arguments in MAPS:
        f = random_map(*arguments)
        rectangles = f.rectangles()
        for each in f.graph().morse_sets:
            right = [
                (axis, end)
                for axis in range(f.d)
                for end, (last, beyond) in enumerate([(0, -1), (f.size - 1, f.size)])
                if last in each.cells[axis]
                and any(beyond in rectangles[cell][axis] for cell in cells_of(each))
            ]
            assert list(each.cut) == right and (each.index is None) == bool(right)
            seen.update(right)
    assert len(seen) >= 4


@pytest.mark.parametrize(
    "ends", [(0, 16), (None, 16), (0, None), (Fraction(5, 2), Fraction(25, 2))]
)
def test_images_are_cut_off_at_a_space(ends):
    for seed in (2, 3, 6, 7):
        f, space = random_map(seed, 2, 16), [ends, (None, None)]
        values = f.values.copy()
        lo, hi = (None if end is None else float(end) for end in ends)
        values[0] = values[0].clip(lo and lo + 1e-9 if lo != 0 else 1e-9, hi and hi - 1e-9)
        graph, right = f.graph(space), VertexMap(values).graph()
        assert np.array_equal(graph.levels[0][1:], right.levels[0][1:])
        exact = [e if e is None else fmpq(e.numerator, e.denominator) for e in ends]
        f.check(graph, [exact, (None, None)])


def test_an_unknown_end_is_unbounded():
    def enclose(grid, cells):
        return (np.full(cells.shape, np.nan),) * 2

    (level,) = morse_graph(enclose, random_map(0, 1, 4).grid).levels
    assert (level.first.tolist(), level.last.tolist()) == ([[-1] * 4], [[4] * 4])


def test_rectangles_stay_within_their_parents(monkeypatch):
    monkeypatch.setattr(refinement, "FIRST_BITS", 4)

    def enclose(grid, cells):
        spread = 0 if grid.size == 4 else 100
        return np.full(cells.shape, 5.0 - spread), np.full(cells.shape, 6.0 + spread)

    level = morse_graph(enclose, random_map(0, 2, 16).grid).levels[-1]
    assert (set(level.first.flat), set(level.last.flat)) == ({4}, {7})


@pytest.mark.parametrize(
    ("limit", "message"),
    [
        ("CUBICAL_CELLS", "in and near the Morse sets"),
        ("MORSE_SETS", "the Morse sets would"),
        ("CUBICAL_ARCS", "the cells of the cells' images"),
        ("CUBICAL_ROWS", "rows or faces"),
        ("INDEX_RANK", "the rank of an index"),
    ],
)
def test_limits(monkeypatch, limit, message):
    monkeypatch.setattr(limits, limit, 0 if limit == "INDEX_RANK" else 2)
    with pytest.raises(InputError, match=f"{message}.*give fewer cells"):
        random_map(0, 2, 64).graph()
