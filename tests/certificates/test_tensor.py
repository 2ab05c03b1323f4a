"""`certify` on tables: the known answers, what is withheld, and what is refused."""

import json
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from verdicts import changed, verdict

import exactconley as ec
from exactconley import certify
from exactconley.cli import main

# The map, the box, whether it is the space, the samples, the noise and the nontrivial indices.
KNOWN = {
    "tanh": (
        lambda x, y: (np.tanh(2 * y), -np.tanh(2 * x)),
        [(-1.5, 1.5)] * 2,
        False,
        100,
        0.05,
        ["H0: x^4 - 1", "H1: x^4 - 1", "H2: x - 1"],
    ),
    "ricker": (
        lambda x, y: (x * np.exp(2.5 * (1 - x) - 0.1 * y), 0.3 * x + 0.3 * y),
        [(0.05, 2.2), (0, 1.5)],
        True,
        200,
        0.01,
        ["H0: x^2 - 1", "H1: x + 1"],
    ),
    "leslie": (
        lambda x, y: (20 * (x + y) * np.exp(-0.1 * (x + y)), 0.7 * x),
        [(0, 80), (0, 56)],
        True,
        2000,
        0.01,
        ["H0: x - 1", "H0: x^3 - 1", "H1: x^3 - 1"],
    ),
    "space": (
        lambda x, y, z: (-np.tanh(2 * x), y / 4, x / 8 - z / 4),
        [(-1.5, 1.5)] * 3,
        True,
        150,
        0.02,
        ["H0: x^2 - 1", "H1: x + 1"],
    ),
}


def samples(f, box, count, noise, seed=0):
    random = np.random.default_rng(seed)
    x = random.uniform(*np.transpose(box), (count, len(box)))
    return x, np.column_stack(f(*x.T)) + noise * random.standard_normal(x.shape)


@cache
def known(name):
    f, box, cut, count, noise, _ = KNOWN[name]
    return certify(*samples(f, box, count, noise), space=box if cut else None)


def indices(result):
    return sorted(str(each.index) for each in result.morse_sets if each.index and each.index.rank)


def lagged(series):
    return np.c_[series[:-2], series[1:-1]], np.c_[series[1:-1], series[2:]]


@pytest.mark.parametrize("name", KNOWN)
def test_known_answers(name):
    result = known(name)
    assert indices(result) == KNOWN[name][-1]
    assert result.reached and 0.95 <= result.probability.lower < 0.951
    assert (result.probability.upper, result.failure.lower) == (1, 0)

    # The true map's orbits end in the attractors.
    f, box = KNOWN[name][:2]
    points = samples(f, box, 200, 0)[0]
    for _ in range(3000):
        points = np.column_stack(f(*points.T)).clip(*np.transpose(box))
    lo, hi = np.array(result.box, float).T
    cells = ((points - lo) / (hi - lo) * result.cells).astype(int)
    attracting = [s.cells.T.tolist() for s in result.morse_sets if s.index and s.index.h0.rank]
    assert set(map(tuple, cells.tolist())) <= {tuple(c) for own in attracting for c in own}


@pytest.mark.parametrize("name", ["tanh", "ricker"])
def test_verified_and_reopened(name):
    stored = json.loads(json.dumps(known(name).to_dict()))
    assert verdict(stored) == "proved"
    assert (
        str(ec.read_certificate(stored)) == str(known(name))
        and ec.read_certificate(stored).to_dict() == stored
    )


def test_verified_in_space():
    x, y = samples(lambda x, y, z: (y, z / 4, -x / 8), [(-1, 1)] * 3, 80, 0.12)
    law = {"pieces": [1, 1, 2], "order": 2, "stiffness": [9] * 3, "weights": None, "floor": 1}
    model = {
        "kind": "tensor-spline",
        "range": [(-1, 1)] * 3,
        "components": [{"copies": 1}, law, law],
    }
    result = certify(x, np.c_[x[:, 1], y[:, 1:] / 2], model=model)
    assert indices(result) == ["H0: x - 1"] and verdict(result) == "proved"


def test_the_command(tmp_path, capsys):
    table, stored = tmp_path / "plane.csv", str(tmp_path / "plane.json")
    rows = np.hstack(samples(*KNOWN["ricker"][:2], 200, 0.01))
    np.savetxt(table, rows, "%.4f", ",", header="u,v,u2,v2", comments="")
    assert main(["certify", str(table), "--x", "u,v", "--y", "u2,v2", "-o", stored]) == 0
    assert "x = (u, v)" in capsys.readouterr().out
    assert ec.simulate(ec.read_certificate(stored), draws=500, seed=0).estimate > 0.93


def test_the_report_names_its_object_and_the_noise():
    report = " ".join(str(known("tanh")).split())
    assert "mean of y given x" in report and "an attractor that cycles through 4 pieces" in report
    assert "noise is estimated at 0.0" in report and "at least 0.95" in report


def test_draws_keep_the_band_at_least_as_often_as_is_proved():
    f, box, *_ = KNOWN["tanh"]
    result = certify(*samples(f, box, 100, 0.05), confidence="0.5")
    share = result.draws().held(2000, np.random.default_rng(0)) / 2000
    assert result.probability.lower <= share < 0.99


def test_a_stated_model_gives_the_same_certificate():
    stored = known("tanh").to_dict()
    x, y = (np.transpose(stored["samples"][side]) for side in "xy")
    assert certify(x, y, model=stored["model"]).to_dict() == stored


def test_other_units_give_the_same_answer():
    f, box, *_ = KNOWN["tanh"]
    x, y = (each * [1e-30, 1e3] + [0, 1e9] for each in samples(f, box, 100, 0.05))
    result = certify(x, y)
    assert indices(result) == KNOWN["tanh"][-1] and verdict(result) == "proved"


def test_a_series_with_two_lags():
    random, series = np.random.default_rng(0), [0.5, 0.5]
    for _ in range(600):
        series.append(-np.tanh(3 * series[-2]) + 0.25 * random.standard_normal())
    result = certify(*lagged(np.round(series, 3)))
    assert result.to_dict()["model"]["components"][0] == {"copies": 1}
    assert "H0: x^4 - 1" in indices(result) and verdict(result) == "proved"
    assert "(x[t-1], x[t])" in " ".join(str(result).split())


def test_uneven_noise_gets_weights():
    f, box, *_ = KNOWN["tanh"]
    x, y = samples(f, box, 400, 0)
    y += np.random.default_rng(1).normal(0, np.where(x[:, :1] > 0, 0.1, 0.01), y.shape)
    stored = certify(x, y).to_dict()
    weights = np.array(stored["model"]["components"][0]["weights"], float)
    assert np.median(weights[x[:, 0] < 0]) > 4 * np.median(weights[x[:, 0] > 0])
    assert verdict(stored) == "proved"


@pytest.mark.parametrize("space", [None, [(-1.5, 1.5)] * 2])
def test_nothing_found(space):
    result = certify(*samples(*KNOWN["tanh"][:2], 14, 1), space=space)
    assert not (result.reached or result.morse_sets or result.findings)
    assert "What would help" in str(result) and verdict(result) == "proved"
    with pytest.raises(ec.InputError, match="claims nothing"):
        result.draws()
    sure = changed(changed(result.to_dict(), "probability.lower", "0.95"), "reached", True)
    assert verdict(sure).startswith("malformed: levels")


@pytest.mark.parametrize("space", [None, [(0, 1)] * 2])
def test_a_rotation_gets_no_fixed_point_at_its_jump(space):
    x, y = samples(lambda x, y: ((x + 0.382) % 1, y / 2 + 0.25), [(0, 1)] * 2, 300, 0.005)
    result = certify(x, y, space=space)
    assert not result.findings and "x1 jumps within about" in " ".join(str(result).split())
    lo, hi = np.array(result.box, float).T
    for across, expected in ((0.618, True), (0.3, False)):
        line = (np.c_[np.full(9, across), np.arange(1, 10) / 10] - lo) / (hi - lo)
        assert (result.model.jumps[0].near(line, 0) == expected).all()


def test_an_attractor_far_from_a_jump_is_still_found():
    def f(x, y):
        return np.where(x < 0.8, x / 4 + 0.2, 0.9), y / 4 + 0.3

    result = certify(*samples(f, [(0, 1)] * 2, 600, 0.005), space=[(0, 1)] * 2)
    [attractor] = [each for each in result.morse_sets if each.index and each.index.rank]
    assert attractor.bounds[0][0] < Fraction(4, 15) < attractor.bounds[0][1] < 0.5
    assert "withheld" in str(result)


X = np.random.default_rng(0).random((30, 2))
LINE = np.c_[X[:, 0], 2 * X[:, 0]]


@pytest.mark.parametrize(
    ("x", "y", "options", "message"),
    [
        (X[:11], X[:11], {}, "at least 12"),
        (np.tile(X[:5], (9, 1)), np.tile(X[:5], (9, 1)), {}, "5 distinct points"),
        (X, X[:20], {}, "one y for each x"),
        (X, np.c_[X, X], {}, "x has 2 columns and y has 4"),
        (np.c_[X, X], np.c_[X, X], {}, "one, two or three"),
        (LINE, X, {}, "on one curve"),
        (X * [1, 0], X, {}, r"x\[:, 1\] is always 0"),
        (X + 1e12, X + 1e12, {}, "subtract a constant"),
        (X * 1e200, X, {}, "change the units"),
        (X, X * 1e300, {}, "same units"),
        (np.zeros((250_001, 2)), np.zeros((250_001, 2)), {}, "limit of 250,000"),
        (X, X / 2, {"space": (0, 1)}, r"space\[0\]"),
        (X, X / 2, {"space": [(0, 1)]}, "one for each axis"),
        (X, X / 2, {"space": [(0, 1), (0.5, None)]}, "outside"),
        (X, X / 2, {"confidence": 1}, "between 0 and 1"),
        (X, X / 2, {"confidence": 1 - Fraction(1, 10**30)}, "at most"),
    ],
)
def test_refused(x, y, options, message):
    with pytest.raises(ec.InputError, match=message):
        certify(x, y, **options)


@pytest.mark.parametrize(
    ("path", "value", "message"),
    [
        ("kind", "spline", "tensor-spline"),
        ("range.0", ["0.5", "1"], "holds it"),
        ("range.0", ["-1", "1"], "outside the space"),
        ("components.0", {"copies": 1}, "is not x"),
        ("components.0.pieces", [64, 64], "limit of 1,400"),
        ("components.0.pieces", [4], "give 2"),
        ("components.0.order", 4, "from 2 to 3"),
        ("components.0.stiffness", ["0", "1"], "positive"),
        ("components.0.stiffness", ["1e-40", "1e-40"], "too loosely"),
        ("components.0.stiffness", ["1e400", "1"], "too loosely"),
        ("components.0.weights", ["1"] * 29 + ["-1"], "positive"),
        ("components.0.floor", "0", "positive"),
    ],
)
def test_a_bad_model_is_refused(path, value, message):
    law = {"pieces": [4, 4], "order": 2, "stiffness": [1, 1], "weights": None, "floor": "1e-9"}
    model = {"kind": "tensor-spline", "range": [[0, 1], [0, 1]], "components": [law, dict(law)]}
    with pytest.raises(ec.InputError, match=message):
        certify(X, X / 2, model=changed(model, path, value), space=[(0, 1)] * 2)
