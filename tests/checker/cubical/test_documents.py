"""True cubical certificates pass, and none that is changed into a false one does."""

import base64
import json
import random
import zlib
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from cubical_maps import DRIFT, SWITCH, TURN, leslie
from flint import fmpq
from plain_cubical import VertexMap, random_map
from verdicts import GONE, changed, places, verdict

import exactconley as ec
from exactconley import limits, prove
from exactconley.certificates.cubical_document import _packed, _unpacked, document
from exactconley.checker.cubical import rectangles
from exactconley.dynamics.cubical import refinement

SQUARING = "x**2 - y**2, 2*x*y", ((-1.5, 1.5),) * 2, 32
FLIP = "-x**3", [(-2, 2)], 32
HALVING = "x/2", [(0, 1)], 4
MAPS = {"switch": SWITCH, "turn": (*TURN[:2], 16), "drift": DRIFT, "flip": FLIP, "half": HALVING}
MAPS |= {"squaring": SQUARING, "long": ("tanh(3*x)", [(-2, 2)], 2048)}


@cache
def true(name):
    f, box, cells = MAPS[name]
    return json.loads(json.dumps(prove(f, box, cells=cells, effort=0).to_dict()))


def position(name, degree, polynomial):
    sets = true(name)["morse_sets"]
    return next(i for i, s in enumerate(sets) if s["index"][degree]["polynomial"] == polynomial)


def test_true_certificates():
    assert {verdict(true(name)) for name in MAPS} == {"proved"}
    assert verdict(prove(*leslie(20, 20, 256)[:2]).to_dict()) == "proved"


def test_random_formulas():
    pick, proved = random.Random(0).choice, 0
    patterns = [
        *("({} + {})", "({} - {})", "{}*{}", "{}/{}", "({})**3", "abs({})**0.3", "min({}, {})"),
        *("max({}, {})", "where({0} < 0.5, 2*{0}, 2 - 2*{0})", "1/(1 + exp(-800*{}))", "-{}"),
        *(f + "({})" for f in ("exp", "log", "sqrt", "sin", "cos", "tanh", "floor")),
    ]

    def part(depth):
        if not depth:
            return pick(["x", "x", "x", "pi", "0.1", "2"])
        return "(" + pick(patterns).format(part(depth - 1), part(depth - 1)) + ")"

    for _ in range(60):
        try:
            result = prove(part(pick([1, 2, 3])), [pick([(0, 1), (-1, 1), (0.1, 1.7)])], cells=16)
        except ec.InputError:
            continue
        assert verdict(result) == "proved"
        proved += 1
    assert proved > 30


def with_entry(stated, path, column, row, step):
    table = stated
    for key in path:
        table = table[key]
    columns = _unpacked(table)
    columns[column, row] += step
    return changed(stated, path, _packed(columns))


def test_no_rectangle_can_lose_a_cell(monkeypatch):
    monkeypatch.setattr(refinement, "FIRST_BITS", 2)
    for f in (random_map(0, 1, 8), random_map(3, 1, 8), random_map(0, 2, 4)):
        stated = document(f.graph(), {})
        for k, level in enumerate(stated["levels"]):
            for (column, row), _ in np.ndenumerate(_unpacked(level["rectangles"])):
                step = 1 if column < f.d else -1
                with pytest.raises(ec.VerificationError, match=rf"levels\[{k}\], cell"):
                    f.check(with_entry(stated, ("levels", k, "rectangles"), column, row, step))


@pytest.mark.parametrize(
    ("formula", "column", "row", "step", "outcome"),
    [
        # An image that ends on a line meets the cell beyond it.
        ("x/2", 0, 2, 1, "undecided: levels[0], cell [2]: its rectangle is too tight"),
        ("x/2", 1, 1, -1, "undecided: levels[0], cell [1]: its rectangle is too tight"),
        ("x/2 + 0.2", 0, 0, 1, "refuted: levels[0], cell [0]: its image leaves"),
        ("x/2 + 0.2", 1, 0, -1, "refuted: levels[0], cell [0]: its image leaves"),
        ("x/2", 0, 0, -2, "undecided: levels[0], cell [0]: its rectangle is not in"),
        ("x/2", 1, 0, 5, "undecided: levels[0], cell [0]: its rectangle is not in"),
        ("x/2 - 1e-300", 0, 0, 1, "undecided: levels[0], cell [0]"),
        ("1 - x/2 + 1e-300", 1, 0, -1, "undecided: levels[0], cell [0]"),
    ],
)
def test_changed_rectangles(formula, column, row, step, outcome):
    stated = prove(formula, [(0, 1)], cells=4).to_dict()
    stated = with_entry(stated, ("levels", 0, "rectangles"), column, row, step)
    assert verdict(stated).startswith(outcome)


def test_a_rectangle_tighter_than_the_natural_extension_is_proved_by_bisection():
    stated = prove("0.6", [(0, 1)], cells=4).to_dict()
    assert verdict(changed(stated, "formula", "x - x + 0.6")) == "proved"


def test_a_space_is_not_taken_for_more_than_it_is():
    f = VertexMap(np.array([[-0.5, 0.2, 0.7, 3.5, 4.5]]))
    stated = document(f.graph([(0, 4)]), {})
    f.check(stated, [(fmpq(0), fmpq(4))])
    for ends in [(None, fmpq(4)), (fmpq(0), None), (fmpq(-1, 9), fmpq(4)), (fmpq(1), fmpq(4))]:
        with pytest.raises(ec.VerificationError):
            f.check(stated, [ends])


def test_every_number_and_field_is_checked():
    harmless = ("probability", "below", "cut", "findings")
    for name in ("flip", "half"):
        for path, value in places(stated := true(name)):
            others = [None, "x", [], {}, 1.5, True]
            others += [value + 1, value - 1, 10**30] if type(value) is int else []
            for other in [*others, GONE] if path else []:
                if repr(other) != repr(value) and verdict(changed(stated, path, other)) == "proved":
                    weaker = other is GONE or other in (None, [])
                    later = (path, other) == (("version",), 2)
                    assert later or "below" in path or (weaker and set(path) & {*harmless, "index"})


def test_no_pair_can_leave_the_order(monkeypatch):
    monkeypatch.setattr(refinement, "FIRST_BITS", 3)
    for f in (random_map(seed, 1, 32) for seed in (2, 6, 10, 14)):
        graph = f.graph()
        stated = document(graph, {})
        for each in graph.morse_sets:
            stated["morse_sets"][each.position]["below"] = list(each.directly_below)
        f.check(stated)
        for each in graph.morse_sets:
            for lower in each.directly_below:
                fewer = [j for j in each.directly_below if j != lower]
                with pytest.raises(ec.UndecidedError, match="below"):
                    f.check(changed(stated, ("morse_sets", each.position, "below"), fewer))


def part(matrix):
    polynomial = ec.dynamics.index.MatrixMap(tuple(map(tuple, matrix))).polynomial
    return {"matrix": matrix, "polynomial": polynomial}


@pytest.mark.parametrize(
    ("name", "degree", "polynomial", "matrix", "outcome"),
    [
        ("squaring", 2, [1, -2], [[7]], "refuted"),  # The same modulo 5.
        ("squaring", 2, [1, -2], [[-2]], "refuted"),
        ("squaring", 2, [1, -2], [], "refuted"),
        ("squaring", 2, [1, -2], [[1, 1], [1, 1]], "undecided"),  # True, but not witnessed.
        # The same over Q, and not over Z.
        ("flip", 1, [1, 0, -1], [[1, 0], [0, -1]], "undecided"),
    ],
)
def test_other_matrices(name, degree, polynomial, matrix, outcome):
    path = "morse_sets", position(name, degree, polynomial), "index", degree
    assert verdict(changed(true(name), path, part(matrix))).startswith(f"{outcome}: morse_sets")


def test_cycles_must_be_closed_and_generate():
    i = position("flip", 1, [1, 0, -1])
    stated, path = true("flip"), ("morse_sets", i, "cycles")
    number, faces, coefficients = _unpacked(stated["morse_sets"][i]["cycles"])
    assert verdict(changed(stated, path, _packed([number, faces, -coefficients]))) == "proved"
    assert "cycles" in verdict(changed(stated, path, _packed([number, faces, 2 * coefficients])))
    # The sum and the difference of the cycles do have the diagonal matrix, but span too little.
    sign = stated["morse_sets"][i]["index"][1]["matrix"][0][1]
    signed = coefficients * (1 - 2 * number)
    both = [[*0 * number, *0 * number + 1], [*faces, *faces], [*coefficients, *signed]]
    diagonal = changed(stated, ("morse_sets", i, "index", 1), part([[sign, 0], [0, -sign]]))
    assert "cycles" in verdict(changed(diagonal, path, _packed(both)))

    i = position("squaring", 2, [1, -2])
    stated, path = true("squaring"), ("morse_sets", i, "cycles")
    terms = _unpacked(stated["morse_sets"][i]["cycles"])
    assert "cycles" in verdict(with_entry(stated, path, -1, terms.shape[1] // 2, 1))
    # The map doubles in degree 2, so twice the cycle is a witness too, and three times is not.
    for factor, outcome in ((2, "proved"), (3, "undecided")):
        terms[-1] = np.sign(terms[-1]) * np.where(terms[1] & terms[2] & 1, factor, 1)
        assert verdict(changed(stated, path, _packed(terms))).startswith(outcome)


@pytest.mark.parametrize(
    ("name", "index", "finding", "outcome"),
    [
        ("turn", (0, [1, 0, 0, 0, -1]), {"kind": "attractor", "period": 2}, "refuted"),
        ("turn", (0, [1, 0, 0, 0, -1]), {"kind": "fixed-point", "period": 1}, "undecided"),
        ("turn", (0, [1, 0, 0, 0, -1]), {"kind": "periodic-orbit", "period": 8}, "undecided"),
        ("turn", (0, [1, 0, 0, 0, -1]), {"kind": "periodic-orbit", "period": 2}, "undecided"),
        ("turn", (0, [1, 0, 0, 0, -1]), {"kind": "periodic-orbit", "period_divides": 8}, "proved"),
        ("turn", (0, [1, 0, 0, 0, -1]), {"kind": "fixed-point", "period": 4}, "malformed"),
        ("turn", (0, [1, 0, 0, 0, -1]), {"kind": "chaos"}, "malformed"),
        ("flip", (1, [1, 0, -1]), {"kind": "attractor", "period": 2}, "undecided"),
        ("flip", (1, [1, 0, -1]), {"kind": "periodic-orbit", "period": 4}, "undecided"),
        ("half", (0, [1, -1]), {"kind": "periodic-orbit", "period": 2}, "undecided"),
        ("half", (0, [1, -1]), {"kind": "periodic-orbit", "period": 10**9}, "malformed"),
        ("squaring", (2, [1, -2]), {"kind": "attractor", "period": 1}, "undecided"),
    ],
)
def test_other_findings(name, index, finding, outcome):
    path = "morse_sets", position(name, *index), "findings"
    assert verdict(changed(true(name), path, [finding])).startswith(outcome)


TRIVIAL = [part([])] * 3
BISTABILITY = {"kind": "bistability", "attractors": 2}


@pytest.mark.parametrize(
    ("name", "path", "value", "outcome"),
    [
        ("switch", "findings.0.attractors", 3, "undecided: findings[0]"),
        ("switch", "findings.0.attractors", 1, "malformed: findings[0]"),
        ("switch", "findings.0.every_interpolant", True, "malformed: findings[0]"),
        ("turn", "findings", [BISTABILITY], "undecided: findings[0]"),
        ("drift", "findings", [BISTABILITY], "undecided: findings[0]"),
        (
            "drift",
            "morse_sets.0.index",
            [part([[1]]), *TRIVIAL[1:]],
            "undecided: morse_sets[0].index",
        ),
        ("drift", "morse_sets.0.findings", [{"kind": "attractor", "period": 1}], "undecided"),
        ("drift", "morse_sets.0.cut", [[0, 0]], "refuted: morse_sets[0].cut"),
        ("switch", "morse_sets.0.index", TRIVIAL, "refuted: morse_sets[0].index[0]"),
        ("switch", "morse_sets.0.bounds.0.0", "-2", "refuted: morse_sets[0].bounds[0]"),
        ("switch", "morse_sets.0.below", [0], "malformed: morse_sets[0].below"),
        ("switch", "morse_sets.1.below", [-1], "malformed: morse_sets[1].below"),
        ("switch", "morse_sets.2", GONE, "undecided: morse_sets"),
        ("switch", "formula", "tanh(2*x), y/3", "refuted: levels[0]"),
        ("switch", "formula", "tanh(3*x) + 0/(x - 0.1), y/3", "undecided: levels[0]"),
        ("switch", "box.0.1", "3", "refuted: levels[0]"),
        ("switch", "box.0.1", "-2", "malformed: box"),
        ("switch", "probability", {"lower": "0.5", "upper": "0.9"}, "refuted: probability"),
        ("switch", "probability", {"lower": "1.5", "upper": "2"}, "refuted: probability"),
        ("switch", "levels", [], "malformed: levels"),
        ("switch", "version", 3, "malformed: version"),
        ("switch", "space", [["0", "1"]] * 2, "malformed"),
        ("long", "levels.1", GONE, "undecided: levels: they stop"),
        ("long", "levels.0", GONE, "undecided: levels[0]: it must have a rectangle"),
        ("long", "levels.1.cells", 1024, "malformed: levels[1]"),
        ("long", "levels.1.rectangles.rows", 2, "undecided: levels[1]"),
        ("switch", "box", [["0", "1"]] * 4, "malformed: box"),
        ("switch", "cells", 8, "malformed: levels[0]: it is finer"),
        # Sizes.
        ("switch", "cells", 2**16, "malformed: cells"),
        ("switch", "levels.0.cells", 128, "malformed: levels[0]: it must have a power"),
        ("long", "levels.1.rectangles.rows", 2**22 + 1, "malformed: levels[1].rectangles.rows"),
        ("switch", "morse_sets.0.cycles.rows", 2**20, "malformed: morse_sets[0].cycles.rows"),
        ("switch", "morse_sets.0.index.0.matrix", [[0] * 257] * 257, "malformed"),
        ("switch", "morse_sets.0.index.0.matrix", [[-(2**30)]], "malformed"),
        ("switch", "morse_sets", [{}] * 4097, "malformed: morse_sets: they are past"),
    ],
)
def test_changed_claims(name, path, value, outcome):
    assert verdict(changed(true(name), path, value)).startswith(outcome)


def test_a_set_cannot_be_stated_twice_or_moved():
    stated = true("switch")
    twice = changed(stated, "morse_sets.1", stated["morse_sets"][0])
    moved = with_entry(stated, ("morse_sets", 0, "cells"), 0, 0, 1)
    assert all("not a Morse set" in verdict(each) for each in (twice, moved))


def test_a_table_holds_its_rows_and_no_more():
    right = base64.b64decode(true("half")["levels"][0]["rectangles"]["data"])
    for stream in (zlib.compress(bytes(10**7)), zlib.compress(bytes(31)), right[:-1], right + b"0"):
        stated = changed(
            true("half"), "levels.0.rectangles.data", base64.b64encode(stream).decode()
        )
        assert verdict(stated).startswith("malformed: levels[0].rectangles.data")


@pytest.mark.parametrize("limit", ["CUBICAL_ROWS", "CUBICAL_ARCS"])
def test_large_rectangles_are_refused(monkeypatch, limit):
    stated = true("switch")
    monkeypatch.setattr(limits, limit, 100)
    assert "past the limits" in verdict(stated)


def test_an_order_through_dropped_cells_must_be_stated():
    # The orbits from 0 to the attractors leave the cells that the finest level keeps.
    stated = prove("tanh(3*x)", [(-2, 2)], cells=2**13).to_dict()
    sets = stated["morse_sets"]
    attractors = [j for j, each in enumerate(sets) if each["index"][0]["matrix"]]
    for each in sets:
        each["below"] = [j for j in each["below"] if j != attractors[0]]
    assert "an orbit may go from this set" in verdict(stated)


@pytest.mark.parametrize(
    ("formula", "column", "step", "outcome"),
    [
        # The image only touches the line, so no point of it is outside the closed rectangle.
        ("0.5", 0, 1, "undecided"),
        ("0.5", 1, -1, "undecided"),
        ("x - 0.1", 0, 1, "refuted"),
    ],
)
def test_only_an_image_outside_refutes(formula, column, step, outcome):
    stated = prove(formula, [(0, 1)], cells=4).to_dict()
    stated = with_entry(stated, ("levels", 0, "rectangles"), column, 0, step)
    assert verdict(stated).startswith(outcome)


def test_the_work_is_bounded(monkeypatch):
    stated = prove("9", [(0, 1)], cells=1).to_dict()
    assert verdict(changed(stated, "formula", "9*x - 9*x + 9")) == "proved"
    assert verdict(changed(stated, "probability", {"lower": "0", "upper": "2"})) == "proved"
    monkeypatch.setattr(rectangles, "_PIECES", 0)
    assert "too many cells" in verdict(changed(stated, "formula", "9*x - 9*x + 9"))
    stated = changed(true("switch"), "morse_sets", [])
    monkeypatch.setattr(limits, "MORSE_SETS", 2)
    assert "past the limit on Morse sets" in verdict(stated)


def test_a_long_formula_keeps_all_its_pieces(monkeypatch):
    """Version 0.2.0 wrote and verified such certificates, so no later limit may refuse them."""
    unused = "sin(" * 60 + "log(x - 9)" + ")" * 60  # It counts as long, and is quick to evaluate.
    formula = f"where(x < 9, x/2 + 1e-9/(x - x + 0.0003), {unused})"
    stated = prove(formula, [(-1, 1)], cells=4, effort=0).to_dict()
    monkeypatch.setattr(limits, "FORMULA_WORK", 100)  # That binds only `prove`.
    assert verdict(stated) == "proved"


@pytest.mark.parametrize("formula", ["sqrt(1 - tanh(200*x))", "1/exp(exp(800*x))"])
def test_formulas_that_exhaust_128_bits_verify(formula):
    stated = prove(formula, [(0, 1)], cells=16, effort=0).to_dict()
    assert verdict(stated) == "proved"


def test_tanh_keeps_a_box_so_small_that_128_bits_take_it_for_the_identity():
    end = Fraction(1, 2**70)
    stated = prove("tanh(x)", [(-end, end)], cells=4, effort=0).to_dict()
    assert not stated["morse_sets"][0].get("cut")
    assert verdict(stated) == "proved"


def test_halvings_are_bounded_alike_in_prove_and_verify(monkeypatch):
    slow = "2.99*x*(1 - x)", [(0, 1)]
    stated = prove(*slow).to_dict()
    assert stated["complete"]
    monkeypatch.setattr(limits, "HALVING_WORK", 2**12)
    assert "halved cells are past the limit" in verdict(stated)
    stated = prove(*slow).to_dict()
    assert not stated.get("complete") and verdict(stated) == "proved"


def test_a_long_formula_on_too_fine_a_grid_is_refused_early(monkeypatch):
    monkeypatch.setattr(limits, "FORMULA_WORK", 2**20)
    with pytest.raises(ValueError, match="operations on all the cells"):
        prove("3.9*x*(1 - x)", [(0, 1)], cells=2**24)


@pytest.mark.parametrize(("formula", "end"), [("0.9 - 1.5*x", 0), ("1.6 - 1.5*x", 1)])
def test_a_set_that_either_side_cuts_has_no_index_and_is_no_attractor(formula, end):
    stated = prove(formula, [(0, 1)], cells=2).to_dict()
    assert [each["cut"] for each in stated["morse_sets"]] == [[[0, end]]]
    assert verdict(stated) == "proved"
    assert "only 0 of the Morse sets" in verdict(changed(stated, "findings", [BISTABILITY]))
    assert "box cuts" in verdict(changed(stated, "morse_sets.0.index", [part([[1]]), part([])]))
    assert verdict(changed(stated, "morse_sets.0.torsion", True)).startswith("malformed")


def test_claims_that_nothing_supports():
    stated = true("half")
    wrong = changed(stated, "morse_sets.0.index.0.polynomial", [1, 1])
    assert verdict(wrong).startswith("refuted: morse_sets[0].index[0].polynomial")
    twice = changed(stated, "morse_sets.0.findings", stated["morse_sets"][0]["findings"] * 2)
    assert "at most one finding of each kind" in verdict(twice)
    with pytest.raises(ec.UndecidedError, match="no levels prove them"):
        random_map(0, 1, 4).check(changed(stated, "levels", []))


def test_the_cell_beyond_the_box_has_no_far_end():
    stated = prove("9, 0.6", [(0, 1)] * 2, cells=1).to_dict()
    assert verdict(changed(stated, "formula", "9, y - y + 0.6")) == "proved"
