"""`prove` on maps whose dynamics are known, and on formulas that it must refuse."""

import json
import pickle
from fractions import Fraction

import numpy as np
import pytest
from cubical_maps import DRIFT, FIFTH_POWER, HENON, RING, SWITCH, TURN, leslie

import exactconley as ec


def prove(f, box, cells):
    return ec.prove(f, box, cells=cells, effort=0)


def summary(result):
    """The nontrivial indices, each with those of the sets below it."""
    shown = {s.position: str(s.index) for s in result.morse_sets if s.index.rank}
    sets = (result.morse_sets[position] for position in shown)
    return sorted((str(s.index), sorted(shown[j] for j in s.below if j in shown)) for s in sets)


def found(result):
    return sorted((f.kind, f.period or f.attractors) for f in result.findings)


BISTABLE = [("H0: x - 1", []), ("H0: x^3 - 1", []), ("H1: x^3 - 1", ["H0: x - 1", "H0: x^3 - 1"])]
TWO, SIX, SADDLE = "H0: x^2 - 1", "H0: x^6 - 1", "H1: x^6 - 1"


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (leslie(19.6, 23.68, 1024), BISTABLE),
        (leslie(20, 20, 1024), BISTABLE),
        (leslie(20, 20, 256), [("H0: x^3 - 1", []), ("H1: x^2 + x + 1", ["H0: x^3 - 1"])]),
        (HENON, [("H0: x - 1", []), ("H1: x - 1", ["H0: x - 1"])]),
        (FIFTH_POWER, [("H0: x - 1", []), ("H1: x - 1, H2: x - 5", ["H0: x - 1"])]),
        (
            RING,
            [
                (TWO, []),
                (SIX, []),
                (SADDLE, [TWO, SIX]),
                (SADDLE, [SIX]),
                ("H2: x^6 - 1", [TWO, SIX, SADDLE, SADDLE]),
                ("H3: x + 1", [TWO, SIX, SADDLE, SADDLE, "H2: x^6 - 1"]),
            ],
        ),
        (("x/(2 - x)", [(0, 1.25)], 256), [("H0: x - 1", []), ("H1: x - 1", ["H0: x - 1"])]),
        (("-3*x, 2*y, z/2", [(-1, 1)] * 3, 8), [("H2: x + 1", [])]),
    ],
)
def test_reference_answers(arguments, expected):
    result = prove(*arguments)
    assert summary(result) == expected
    assert (result.probability.lower, result.probability.upper, result.reached) == (1, 1, True)


def test_findings():
    assert found(prove(*leslie(19.6, 23.68, 1024))) == [
        ("attractor", 1),
        ("attractor", 3),
        ("bistability", 2),
        ("fixed-point", 1),
        ("periodic-orbit", 3),
        ("periodic-orbit", 3),
    ]
    assert found(prove(*TURN)) == [
        ("attractor", 4),
        ("fixed-point", 1),
        *[("periodic-orbit", 4)] * 2,
    ]


def test_an_attracting_circle_proves_no_orbit():
    result = prove(
        "r = 1.6 - 0.6*(x**2 + y**2); r*(0.6*x - 0.8*y), r*(0.8*x + 0.6*y)", [(-1.1, 1.1)] * 2, 64
    )
    assert str(result.morse_sets[0].index) == "H0: x - 1, H1: x - 1"
    assert [f.kind for f in result.findings if f.tile == 0] == ["attractor"]


def test_a_slow_map_has_few_morse_sets():
    result = prove("x + 0.02*(x - x**3), 0.98*y", [(-2, 2)] * 2, 1024)
    assert [str(each.index) for each in result.morse_sets] == ["H0: x - 1"] * 2 + ["H1: x - 1"]
    assert summary(prove("0.999*x, 0.999*y", [(-1, 1)] * 2, 32)) == [("H0: x - 1", [])]


def test_a_function_gives_what_its_text_gives():
    function = prove(lambda a, b: (np.tanh(2 * b), -np.tanh(2 * a)), *TURN[1:])
    assert function.to_dict() == prove(*TURN).to_dict()


def test_an_index_that_the_box_cuts_is_undefined_until_the_box_is_larger():
    result = prove(*DRIFT)
    assert [s.index for s in result.morse_sets] == [None] * 3 and not result.findings
    assert result.to_dict()["morse_sets"][0]["index"] is None
    assert "at x = 1, where the map may leave it" in str(result).replace("\n", " ")
    assert summary(prove(DRIFT[0], [(-1, 2), (-1, 1)], 64)) == [("H0: x - 1", [])]


def test_a_side_is_kept_only_if_that_is_proved():
    assert found(prove("x/2", [(0, 1)], 16)) == [("attractor", 1), ("fixed-point", 1)]
    assert "only the orbits in the box" in str(prove("x/2", [(0, 1)], 16)).replace("\n", " ")
    assert not prove("x/2 - 1e-300", [(0, 1)], 16).findings
    assert not prove("x/2 + 1e-300", [(-1, 0)], 16).findings
    # The float 0.1 is above 1/10, and so is in this box, but 1/10 - 1e-30 is not.
    assert not prove("x/2 + 0.05 - 1e-30", [(0.1, 1)], 16).findings


def test_a_box_that_every_orbit_leaves():
    result = prove("x + 0.3, y", [(0, 1), (0, 1)], 4096)
    assert (result.morse_sets, len(result.graph.levels)) == ([], 1)
    assert "every orbit of (x, y) leaves the box" in str(result.verdict)
    ec.verify(result)


@pytest.mark.parametrize(
    ("f", "box", "message"),
    [
        ("1/(x - 0.3)", [(0, 1)], r"may divide by zero near x = 0\.3\. "),
        ("log(y), x", [(0, 1), (0, 1)], r"log\(y\) may take the logarithm"),
        ("sqrt(x + y + z), y, z", [(-1, 1)] * 3, "root of a negative number"),
        ("(2*x) % 1", [(0, 0.9)], r"may jump near x = 0\.5\."),
        ("where(x < 0.3, x, 0)", [(0, 1)], "may jump"),
        ("x, y", [(0, 1)], "y"),
        ("x", [(0, 1), (0, 1)], "must give 2"),
    ],
)
def test_formulas_that_are_refused(f, box, message):
    with pytest.raises(ec.InputError, match=message):
        prove(f, box, 256)


@pytest.mark.parametrize(
    "f",
    ["0.001/(x*x - x + 0.2501) - 9", "where(x < 0.5, 1.9*x, 1.9 - 1.9*x)", "sqrt(x)/2", "x**1.5/2"],
)
def test_continuous_formulas_that_need_care(f):
    ec.verify(prove(f, [(0, 1)], 4))


def test_a_stored_result_opens_whole():
    for arguments in (TURN, SWITCH, DRIFT):
        result = prove(*arguments)
        stored = json.loads(json.dumps(result.to_dict()))
        for again in (ec.read_certificate(stored), pickle.loads(pickle.dumps(result))):
            assert (str(again), again.to_dict()) == (str(result), stored)
            assert again.findings == result.findings
            for a, b in zip(again.morse_sets, result.morse_sets, strict=True):
                assert np.array_equal(a.cells, b.cells) and a.directly_below == b.directly_below


def test_the_report_rounds_outward_and_is_escaped():
    result = prove("where(x < 0, x/3, x/2) + 1/3", [(0, 1)], 8)
    assert result.morse_sets[0].bounds == ((Fraction(5, 8), Fraction(3, 4)),)
    assert "[0.62, 0.75]" in str(result) and "x &lt; 0" in result._repr_html_()
    assert "[-0.75, -0.62]" in str(prove("x/2 - 1/3", [(-1, 0)], 8))


def test_the_findings_in_words():
    assert list(map(str, prove(*SWITCH).findings[:2])) == ["an attractor", "a fixed point"]
    result = prove(*TURN)
    words = ["an attractor that cycles through 4 pieces", "an orbit of least period 4"]
    assert list(map(str, result.findings[:2])) == words
    assert "boundary" not in str(result) and result.morse_sets[0].sides == []
