"""The test of arcs, on maps whose answer is known."""

import numpy as np
import pytest
from flint import fmpq, fmpq_mat

from exactconley.dynamics.boxes.arcs import holds, local
from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.boxes.matrices import inverse, norm
from exactconley.exact.formula import read_formula, read_parameters
from exactconley.exact.interval import Interval


def map_of(text, d, **parameters):
    names = "xyz"[:d]
    return Map(read_formula(text, "f", names, d, parameters=read_parameters(parameters, names)))


def cube(centre, size, stretched, drift=()):
    d = len(centre)
    drift = np.reshape(drift, (1, d, -1)) if len(drift) else np.zeros((1, d, 0))
    return Boxes(np.array([centre], float), size * np.eye(d)[None], drift, stretched)


@pytest.mark.parametrize(
    ("text", "stretched"),
    [
        ("0.5*x", 0),
        ("-2*x", 1),
        ("0.7*(x - y), 0.7*(x + y)", 0),  # The row sums are 1.4, and the modulus is 0.99.
        ("0.71*(x - y), 0.71*(x + y)", 2),
        ("3*x + y, 0.2*x + 0.5*y", 1),
        ("x - y, x + y, 0.9*z", 2),
        ("2*x, 0.6*(y - z), 0.6*(y + z)", 1),
    ],
)
def test_a_linear_map_has_a_loop_only_with_its_own_number_of_stretched_axes(text, stretched):
    d = text.count(",") + 1
    for u in range(d + 1):
        box = cube([0] * d, 1, u)
        assert holds(map_of(text, d), box, box)[0] == (u == stretched)


@pytest.mark.parametrize(("text", "u"), [("0.5*x + 0.6", 0), ("2*x + 1.1", 1), ("x", 0), ("x", 1)])
def test_a_box_without_just_one_fixed_point_has_no_loop(text, u):
    assert not holds(map_of(text, 1), cube([0], 1, u), cube([0], 1, u))[0]


def test_a_centre_that_moves_allows_a_longer_interval():
    f = map_of("r*x*(1 - x)", 1, r=("2.45", "2.55"))
    for drift, expected in (0.008, True), (0, False):
        box = cube([0.6], 0.01, 0, [drift])
        assert holds(f, box, box)[0] == expected


def test_the_local_map_holds_the_true_one_at_every_parameter():
    f = map_of("1 - a*x**2 + y, b*x", 2, a=("1.3", "1.4"), b=("0.2", "0.3"))
    random = np.random.default_rng(0)
    shapes = (200, 2), (200, 2, 2), (200, 2, 2)
    a, b = (Boxes(*(random.normal(0, 0.1, shape) for shape in shapes), 1) for _ in range(2))
    s, t = random.choice([-1, 1], (2, 200, 2, 1))
    image = f.step(a.centre + (a.drift @ s + a.frame @ t)[..., 0], s[..., 0])
    g = np.linalg.solve(b.frame, (image - b.centre)[..., None] - b.drift @ s)
    e, slope = local(f, a, b)
    assert (g <= e.hi + np.maximum(slope.lo * t.mT, slope.hi * t.mT).sum(2, keepdims=True)).all()
    assert (g >= e.lo + np.minimum(slope.lo * t.mT, slope.hi * t.mT).sum(2, keepdims=True)).all()


@pytest.mark.parametrize("d", [1, 2, 3])
def test_inverses_and_norms(d):
    matrices = np.random.default_rng(d).normal(size=(20, d, d)) * [1, 1e-9, 1e3][:d]
    found = inverse(matrices)
    assert (found.hi - found.lo < 1e-10 * abs(found.lo)).all()
    exact = np.vectorize(lambda x: fmpq(*x.as_integer_ratio()), otypes=[object])
    for matrix, lo, hi in zip(*map(exact, (matrices, found.lo, found.hi)), strict=True):
        truth = np.array(fmpq_mat(matrix.tolist()).inv().tolist())
        assert (lo <= truth).all() and (truth <= hi).all()
    assert (norm(Interval.point(matrices)) >= np.linalg.norm(matrices, 2, (1, 2))).all()


def test_boxes_are_read_back_as_written():
    random = np.random.default_rng(0)
    boxes = Boxes(*(random.normal(size=shape) for shape in ((3, 2), (3, 2, 2), (3, 2, 1))), 1)
    again = Boxes.unpacked(boxes.packed(), 2, 1, 1)
    assert all(map(np.array_equal, vars(boxes).values(), vars(again).values()))
    assert len(Boxes.unpacked(cube([0], 1, 0).packed(), 1, 0, 0)) == 1


@pytest.mark.parametrize("excess", range(-1, 7))
def test_each_term_of_the_two_sums_counts(excess):
    # The sums are c + d + q and (1 + 2a + b + p) / n. Each is 0.99 until one term grows.
    a, b, p, n, c, d, q = np.add(
        [0.2, 1, 1.56, -4, 0.2, 0.3, 0.49], 0.05 * (np.arange(7) == excess)
    )
    f, box = map_of(f"{n}*x + {a}*x**2 - {b}*y - {p}, -{c}*x - {d}*y - {q}", 2), cube([0, 0], 1, 1)
    assert holds(f, box, box)[0] == (excess < 0)
