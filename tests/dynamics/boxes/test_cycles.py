"""Cycles of boxes that no search would propose. The proofs must refuse the false ones."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

import exactconley as ec
from exactconley.dynamics.boxes.arcs import local
from exactconley.dynamics.boxes.boxes import Boxes, around
from exactconley.dynamics.boxes.maps import Map, is_wide
from exactconley.dynamics.boxes.matrices import norm, rounded_up
from exactconley.dynamics.boxes.orbits import Multiplier, _kept, inside, proved_orbit
from exactconley.dynamics.boxes.settling import _following, _graph, placed
from exactconley.dynamics.boxes.slices import Slices
from exactconley.dynamics.cubical.grid import Grid
from exactconley.exact.formula import Parameter, read_formula, read_parameters
from exactconley.exact.interval import Interval

LINE = ((-2, 2),)
SWAP = "max(-1, min(1, -2*x))"  # It is flat around its stable cycle, which is -1 and 1.


def map_of(text, d=1, **parameters):
    names = "xyz"[:d]
    return Map(read_formula(text, "f", names, d, parameters=read_parameters(parameters, names)))


def cubes(centres, sizes, k=0):
    centre = np.array(centres, float).reshape(len(centres), -1)
    n, d = centre.shape
    frame = np.broadcast_to(sizes, n)[:, None, None] * np.eye(d)
    return Boxes(centre, frame, np.zeros((n, d, k)), 0)


def orbit_of(text, boxes, box=LINE, **parameters):
    return proved_orbit(map_of(text, len(box), **parameters), boxes, boxes, box)


def test_every_arc_must_hold_and_the_period_must_be_the_least():
    assert orbit_of(SWAP, cubes([-1, 1], 0.1)).kind == "stable-orbit"
    assert not orbit_of(SWAP, cubes([-1, 0.85], 0.1))
    assert not orbit_of("x", cubes([0], 0.1))
    assert not orbit_of("0", cubes([-0.09, 0.09], 0.1))
    assert not orbit_of("0", cubes([0.09, -0.09], 0.1))


def test_outer_boxes_must_all_have_arcs_and_hold_the_inner_ones():
    f, inner = map_of(SWAP), cubes([-1, 1], 0.1)
    for sizes, kept in ([0.2, 0.2], True), ([0.2, 0.05], False), ([0.2, 0.9], False):
        assert bool(proved_orbit(f, inner, cubes([-1, 1], sizes), LINE).outer) == kept


def test_one_orbit_in_two_cycles_of_boxes_does_not_differ_from_itself():
    one, shifted = (orbit_of(SWAP, cubes(at, 0.1)) for at in ([-1.09, 1.09], [0.91, -0.91]))
    assert not one.differs(shifted) and not shifted.differs(one)
    assert one.differs(orbit_of("1", cubes([1], 0.1)))


def test_a_cell_that_just_leaves_a_box_is_not_inside():
    cells = Interval(np.zeros((2, 1)), np.array([[0.9999], [1 + 1e-9]]))
    assert inside(cells, cubes([0, 0], 1)).tolist() == [True, False]


@pytest.mark.parametrize(("centre", "kept"), [(0.05, True), (0.15, False)])
@pytest.mark.parametrize("side", [1, -1])
def test_a_part_that_the_map_keeps_must_meet_the_boxes_for_every_s(centre, kept, side):
    boxes = replace(cubes([side * (1 + centre)], 0.1), drift=np.full((1, 1, 1), 0.02))
    moving = replace(boxes, drift=4 * boxes.drift)
    assert bool(_kept(map_of("0"), boxes, ((-1, 1),))) == kept
    assert not _kept(map_of("0"), Boxes.joined([boxes, moving]), ((-1, 1),))


def test_an_orbit_has_a_set_only_if_no_other_may_hold_it():
    sets = ec.prove("tanh(3*x)", LINE, effort=0).morse_sets
    narrow, wide = placed([orbit_of("0", cubes([0], size)) for size in (1e-9, 1.5)], sets)
    assert sets[narrow.tile].index.h1.rank == 1 and wide.tile is None


def test_an_orbit_may_be_in_each_cell_that_its_box_meets():
    cells = np.arange(8)[None]
    met = orbit_of("0", cubes([0], 0.6)).meets(Grid.of(LINE, 8), cells)
    assert cells[0, met].tolist() == [2, 3, 4, 5]


@pytest.mark.parametrize(
    ("text", "centres", "box", "within"),
    [
        ("0, 0.5", [[0, 0.5]], [(0, 1)] * 2, True),
        ("-0.01, 0.5", [[0, 0.5]], [(0, 1)] * 2, False),
        (SWAP, [-1, 1], [(-1, 1)], True),
        (SWAP, [-1, 1], [("-0.99", 2)], False),
        (SWAP, [-1, 1], [(-2, "0.99")], False),
        # The float 0.1 is above a tenth, and so just outside.
        (f"{Fraction(0.1)}", [0.1], [(0, "0.1")], False),
        (f"-{Fraction(0.1)}", [-0.1], [("-0.1", 0)], False),
        # The side is a fixed point, but not the one in the boxes.
        ("max(-0.5, min(0, 10*x + 3))", [-0.5], [(0, 1)], False),
        ("min(0.5, max(0, 10*x - 3))", [0.5], [(-1, 0)], False),
    ],
)
def test_whether_an_orbit_lies_in_the_box(text, centres, box, within):
    box = Grid.of(box, 1).box
    assert orbit_of(text, cubes(centres, 0.1), box).lies_in(box) == within


@pytest.mark.parametrize(
    ("text", "centre", "follows"),
    [("-x", 1.5, True), ("min(1.5, 5.5 - 4*x)", 1.5, False), ("-x", 1.6, False)],
)
def test_every_path_of_a_component_must_visit_the_boxes_in_turn(text, centre, follows):
    level = Grid.of(LINE, 4)
    graph = _graph(map_of(text), level, np.array([[0, 3]]))  # These are [-2, -1] and [1, 2].
    orbit = replace(orbit_of(SWAP, cubes([-1, 1], 0.1)), outer=cubes([-1.5, centre], 0.51))
    assert _following(orbit, level, graph, graph.labels >= 0).tolist() == [follows] * 2


def test_a_cell_on_which_continuity_is_not_proved_may_go_anywhere():
    graph = _graph(map_of("floor(x - x + 0.5)/10"), Grid.of(LINE, 4), np.arange(4)[None])
    assert graph.labels.tolist() == [0] * 4


def test_slices_are_the_maps_of_their_own_intervals():
    f = map_of("a*b*x**2 + a**2 - b", a=(1, 2), b=(-3, 5))
    slices = Slices(f, [2, 4])
    assert slices.parameters(1) == [("a", 1, 1.5), ("b", -1, 1)]
    assert slices.parameters(-1) == [("a", 1.5, 2), ("b", 3, 5)]
    random = np.random.default_rng(0)
    boxes = Boxes(*(random.normal(size=(24, *shape)) for shape in ((1,), (1, 1), (1, 2))), 0)
    together = slices.local(boxes)
    for k in range(8):
        own = boxes[k::8]
        alone = local(Map(f.formula.within(slices.parameters(k))), own, own[[1, 2, 0]])
        for a, b in zip(together, alone, strict=True):
            assert np.allclose([a.lo[k::8], a.hi[k::8]], [b.lo, b.hi])


def test_every_slice_must_hold_with_its_least_period():
    slices = Slices(map_of("p", p=(0, 1)), [2])
    ((ends,),) = slices.proved(cubes([0.25, 0.75], 0.3, 1), LINE).points
    assert np.allclose(np.array(ends, float), [-0.05, 1.05])
    assert not slices.proved(cubes([0.25, 0.85], 0.3, 1), LINE)
    assert not slices.proved(cubes([0.25, 0.75] * 2, 0.3, 1), LINE)
    assert not Slices(map_of("x + 0*p", p=(0, 1)), [2]).proved(cubes([0, 0], 0.3, 1), LINE)
    swap = Slices(map_of(f"{SWAP} + p", p=(0, "0.01")), [2])
    assert all(swap.proved(cubes([-x, -x, x, x], 0.1, 1), LINE) for x in (1, -1))


def test_each_wide_parameter_has_its_own_direction_and_a_narrow_one_widens_the_image():
    f = map_of("a + 3*b + c", a=(0, 2), b=(0, 2), c=(1, "1.0000000001"))
    slopes = f.slopes(Interval.point(np.zeros((1, 1))), np.zeros((1, 1, 2)), moving=True)
    image = f.images(np.zeros((1, 1)))
    assert np.allclose(slopes.lo, [1, 3]) and image.lo <= 5 and image.hi >= 5.0000000001


@pytest.mark.parametrize(("lo", "hi"), [(2**30 - 1, 2**30), (-(2**30), 1 - 2**30)])
def test_which_parameters_are_wide(lo, hi):
    assert is_wide(Parameter("p", lo - 1, hi + 1)) and not is_wide(Parameter("p", lo, hi))


def test_sums_and_norms_are_rounded_up():
    columns = np.array([[[1.0] + [2.0**-53] * 7]])  # Floats lose each of the small terms.
    assert Fraction(around(np.zeros((1, 1)), columns).hi.item()) >= 1 + Fraction(7, 2**53)
    assert Fraction(rounded_up(1.0, 100)) >= (1 + Fraction(1, 2**53)) ** 100
    wide = Interval(np.zeros((1, 2, 2)), np.ones((1, 2, 2)))
    assert norm(wide) >= 2 and norm(-wide) >= 2
    for row in [*np.random.default_rng(0).normal(size=(50, 3)), np.full(3, 1e-170)]:
        for matrix in row[None, None], np.array([[row, 0 * row]]):
            bound = Fraction(norm(Interval.point(matrix)).item())
            assert bound**2 >= sum(Fraction(x) ** 2 for x in row)


@pytest.mark.parametrize(("radius", "meets"), [("3.01", True), ("2.99", False)])
def test_whether_discs_meet(radius, meets):
    assert Multiplier(1, 1, 2).meets(Multiplier(4, 5, Fraction(radius))) == meets
