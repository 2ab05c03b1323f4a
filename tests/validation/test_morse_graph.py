"""`check` on Morse graphs: our own, false variations of them, and CMGDB's."""

import json
import math

import numpy as np
import pytest
from verdicts import changed

import exactconley as ec
from exactconley import limits
from exactconley.certificates.prove import prove
from exactconley.cli import main

SQUARE = [[-1.5, 1.5], [-1.5, 1.5]]
TANH = "tanh(2*y), -tanh(2*x)"


def claims(formula, box, *sets):
    return {"formula": formula, "box": box, "claims": {"morse_sets": list(sets)}}


def verdicts(document):
    found = ec.check(document).judgements
    return {j.claim.removeprefix("claims.morse_sets"): j.verdict for j in found}


def boxes(cells, size, box):
    lo, hi = np.array(box, float).T
    return np.hstack([lo + (hi - lo) * (np.transpose(cells) + k) / size for k in (0, 1)]).tolist()


@pytest.fixture(scope="module")
def tanh():
    sets = [
        {
            "boxes": boxes(each.cells, 32, SQUARE),
            "below": list(each.directly_below),
            "index": [part.matrix for part in each.index],
        }
        for each in prove(TANH, SQUARE, cells=32).morse_sets
    ]
    return claims(TANH, SQUARE, *sets)


def test_the_limit_on_a_formulas_work_holds_here_too(tanh, monkeypatch):
    monkeypatch.setattr(limits, "FORMULA_WORK", 100)
    with pytest.raises(ec.InputError, match="operations on all the cells"):
        ec.check(tanh)


def test_our_own_graph_is_confirmed(tanh):
    assert set(verdicts(tanh).values()) == {"confirmed"}


@pytest.mark.parametrize(
    ("index", "verdict"),
    [
        (["x^4-1", "0", "0"], "confirmed"),
        (["x^4+1", "0", "0"], "refuted"),
        (["0", "x^4-1", "0"], "refuted"),
        (["x^4-1", "0", "x-1"], "refuted"),
        (["0", "0", "0"], "refuted"),
        ([np.diag([1, -1, 1, -1]).tolist(), [], []], "refuted"),
    ],
)
def test_an_index(tanh, index, verdict):
    assert verdicts(changed(tanh, "claims.morse_sets.0.index", index))["[0].index"] == verdict


def test_a_missing_attractor_is_refuted(tanh):
    rest = [{"boxes": each["boxes"]} for each in tanh["claims"]["morse_sets"][1:]]
    assert verdicts(claims(TANH, SQUARE, *rest)) == {"": "refuted"}


def test_an_order_that_is_too_small_is_not_confirmed(tanh):
    top = len(tanh["claims"]["morse_sets"]) - 1
    found = verdicts(changed(tanh, ["claims", "morse_sets", top, "below"], [0]))
    assert found[f"[{top}].below"] == "undecided"


def test_a_set_whose_boundary_holds_the_fixed_point_is_undecided():
    sets = [{"boxes": [box], "below": [], "index": ["x-1", "0"]} for box in ([0, 1], [-1, 0])]
    assert set(verdicts(claims("x/2", [[-1, 1]], sets[0])).values()) == {"undecided", "confirmed"}
    assert verdicts(claims("x/2", [[-1, 1]], *sets)) == {
        "": "confirmed",
        **{f"[{p}].{field}": "undecided" for p in (0, 1) for field in ("below", "index")},
    }


@pytest.mark.parametrize(("h2", "verdict"), [("0", "confirmed"), ("x-1", "refuted")])
def test_the_index_of_several_sets_together(h2, verdict):
    whole = {"boxes": [[-1.5, -1.5, 1.5, 1.5]], "index": ["x-1", "0", h2]}
    assert verdicts(claims(TANH, SQUARE, whole))["[0].index"] == verdict


@pytest.mark.parametrize(("gap", "verdict"), [(False, "confirmed"), (True, "undecided")])
def test_a_set_with_connecting_orbits_must_isolate_them(gap, verdict):
    # Orbits run down from the half-stable point 1 to the attractor 0. Each is a set of ours. With
    # a gap that some of these orbits step over, others end on its edge.
    cells = [k for k in range(8, 112) if not (gap and k == 64)]
    region = {"boxes": boxes([cells], 128, [[-0.25, 1.35]]), "index": ["x-1", "0"]}
    found = verdicts(claims("x - 0.5*x*(x - 1)**2", [[-0.25, 1.35]], region))
    assert found["[0].index"] == verdict


def test_a_set_that_the_box_cuts_is_undecided():
    region = {"boxes": [[0, 1]], "index": ["0", "0"]}
    assert verdicts(claims("-x/2", [[0, 1]], region))["[0].index"] == "undecided"


def test_five_is_zero_modulo_five():
    region = {"boxes": [[-1, 1]], "index": ["0", "x-1"]}
    assert verdicts(claims("5*x", [[-1, 1]], region))["[0].index"] == "confirmed"
    fifth = "x**5 - 10*x**3*y**2 + 5*x*y**4, 5*x**4*y - 10*x**2*y**3 + y**5"
    ring = [each for each in prove(fifth, SQUARE, cells=256).morse_sets if each.index.rank][-1]
    assert str(ring.index) == "H1: x - 1, H2: x - 5"
    region = {"boxes": boxes(ring.cells, 256, SQUARE), "index": ["0", "x-1", "0"]}
    assert verdicts(claims(fifth, SQUARE, region))["[0].index"] == "confirmed"


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"boxes": [[0, 0.3]]}, r"boxes\[0\]: .* halving"),
        ({"boxes": [[1, 2]]}, r"boxes\[0\]: .* halving"),
        ({"boxes": [[0, math.nan]]}, r"boxes\[0\]: .* halving"),
        ({"boxes": [[0, 0, 1, 1]]}, "each of 2 numbers"),
        ({"boxes": []}, "a list of boxes"),
        ({"boxes": [[0, 1]], "below": [0]}, "below itself"),
        ({"boxes": [[0, 1]], "below": [1]}, r"below\[0\]"),
        ({"boxes": [[0, 1]], "index": ["0"]}, "a list of 2 maps"),
        ({"boxes": [[0, 1]], "index": ["0", "y"]}, r"index\[1\]"),
        ({"cells": []}, "unknown"),
    ],
)
def test_malformed(entry, message):
    with pytest.raises(ec.InputError, match=message):
        ec.check(claims("x/2", [[-1, 1]], entry))


def test_the_command(tanh, tmp_path, capsys):
    path = tmp_path / "claims.json"
    path.write_text(json.dumps(changed(tanh, "claims.morse_sets.0.index", ["0", "0", "0"])))
    assert main(["check", str(path), "--json"]) == 1
    judgements = json.loads(capsys.readouterr().out)["judgements"]
    assert judgements[2]["truth"][0]["polynomial"] == [1, 0, 0, 0, -1]


def from_cmgdb(formula, box, f, depths, padding, *periodic):
    cmgdb = pytest.importorskip("CMGDB")
    lo, hi = map(list, zip(*box, strict=True))
    model = cmgdb.Model(
        *depths, lo, hi, *periodic, lambda rectangle: cmgdb.BoxMap(f, rectangle, padding=padding)
    )
    graph, _ = cmgdb.ComputeConleyMorseGraph(model)
    sets = (
        {
            "boxes": graph.morse_set_boxes(v),
            "below": graph.adjacencies(v),
            "index": graph.annotations(v),
        }
        for v in graph.vertices()
    )
    return claims(formula, box, *sets)


def test_cmgdb_on_leslie():
    def leslie(p):
        return [(19.6 * p[0] + 23.68 * p[1]) * math.exp(-0.1 * (p[0] + p[1])), 0.7 * p[0]]

    formula = "(19.6*x + 23.68*y)*exp(-0.1*(x + y)), 0.7*x"
    document = from_cmgdb(formula, [[0, 90], [0, 70]], leslie, (16, 16), True)
    assert ["x^3-1", "0", "0"] in [each["index"] for each in document["claims"]["morse_sets"]]
    assert ec.check(document).verdict == "confirmed"


def test_cmgdb_finds_an_attractor_where_no_orbit_stays():
    def f(p):
        return [p[0] / 2 + 0.502, p[1] / 2]

    document = from_cmgdb("x/2 + 0.502, y/2", [[-1, 1], [-1, 1]], f, (12,), False)
    [wrong] = [j for j in ec.check(document).judgements if j.verdict != "confirmed"]
    assert wrong.verdict == "refuted" and "no orbit stays" in wrong.reason


def test_cmgdb_calls_a_repeller_trivial():
    document = from_cmgdb("x/(2 - x)", [[0, 1.25]], lambda p: [p[0] / (2 - p[0])], (8, 12), False)
    [wrong] = [j for j in ec.check(document).judgements if j.verdict != "confirmed"]
    assert wrong.verdict == "refuted" and "H1: x - 1" in wrong.reason


@pytest.mark.parametrize(
    ("formula", "box", "f"),
    [
        ("x + 0.1*sin(2*pi*x)", [[0, 1]], lambda p: [p[0] + math.sin(math.tau * p[0]) / 10]),
        (
            "x + 0.5 + 0.05*sin(4*pi*x)",
            [[0, 1]],
            lambda p: [p[0] + 0.5 + math.sin(2 * math.tau * p[0]) / 20],
        ),
        ("x + 2, y/2", [[0, 6.2832], [-1, 1]], lambda p: [p[0] + 2, p[1] / 2]),
    ],
)
def test_cmgdb_with_periodic_bounds_is_not_refuted(formula, box, f):
    periodic = [True, False][: len(box)]
    document = from_cmgdb(formula, box, f, (8,), False, periodic)
    for given in (document, document | {"periodic": periodic}):
        report = ec.check(given)
        assert report.verdict == "undecided" and "periodic bounds" in str(report)
    assert ec.check(document | {"periodic": [False] * len(box)}).verdict == "refuted"
