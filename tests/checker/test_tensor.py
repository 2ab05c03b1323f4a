"""No false variation of a true certificate of the tensor-spline model passes."""

from fractions import Fraction

import numpy as np
import pytest
from flint import fmpq
from verdicts import GONE, changed, places, verdict

from exactconley import certify
from exactconley.checker.tensor import prove_band

LAW = "model.components.1"


@pytest.fixture(scope="module")
def true():
    """(x1, x2) goes to (x2, x2 / 4 - x1 / 8), cut off from below, on a coarse grid."""
    random = np.random.default_rng(0)
    x = np.round(random.uniform(-1, 1, (40, 2)), 2)
    y = np.c_[x[:, 1], np.round(x @ [-1 / 8, 1 / 4] + random.normal(0, 0.1, 40), 2)]
    law = {"pieces": [1, 2], "order": 2, "stiffness": [8, 4], "weights": [1, 2] * 20, "floor": 0.01}
    model = {
        "kind": "tensor-spline",
        "range": [[-1.25, 1.25], [-1, 1.5]],
        "components": [{"copies": 1}, law],
    }
    space = [(None, None), (-1, None)]
    stored = certify(x, y, model=model, space=space).to_dict()
    assert verdict(stored) == "proved" and stored["reached"]
    return stored


@pytest.mark.parametrize(
    ("path", "value", "expected"),
    [
        ("probability.lower", "0.952", "undecided: probability.lower"),
        ("probability.upper", "0.999", "undecided: probability.upper"),
        ("probability.upper", "0.94", "refuted: probability.upper"),
        ("failure.upper", "0.048", "undecided: failure.upper"),
        ("failure.lower", "0.001", "undecided: failure.lower"),
        ("confidence", "0.96", "refuted: reached"),
        ("reached", False, "refuted: reached"),
        (f"{LAW}.floor", "0.02", "undecided: probability"),
        (f"{LAW}.stiffness.0", "4", "undecided: probability"),
        (f"{LAW}.stiffness.1", "2", "undecided: probability"),
        (f"{LAW}.order", 3, "undecided: probability"),
        (f"{LAW}.weights", None, "undecided: probability"),
        ("samples.y.1.7", "1", "undecided: probability"),
        ("band.1.lower.17", 2**29, "undecided: probability"),
        ("band.1.upper.17", 2**28, "undecided: probability"),
        ("band.1.lower.17", None, "undecided: levels"),
        ("band.1.upper.17", None, "undecided: levels"),
        ("band.1.lower.17", 0, "undecided: levels"),
        ("band.1.upper.17", 2**30, "undecided: levels"),
        ("model.components.0", {"copies": 0}, "malformed: model.components[0]"),
        ("model.components.0", {"copies": -1}, "malformed: model.components[0]"),
        ("model.components.0", {"copies": 2}, "malformed: model.components[0]"),
        ("samples.y.0.3", "0.123", "malformed: model.components[0]"),
        ("band.0", {"lower": [], "upper": []}, "malformed: band[0]"),
        ("band.1.lower.0", -(2**50), "malformed: band[1].lower"),
        ("band.1.lower.0", 0.5, "malformed: band[1].lower"),
        ("band.1.lower.0", GONE, "malformed: band[1].lower"),
        ("samples.x.0.0", "1.26", "malformed: samples.x[0]"),
        ("samples.x.0.0", "-1.26", "malformed: samples.x[0]"),
        ("samples.y.1.0", GONE, "malformed: samples.y[1]"),
        ("model.range.0.1", "1.3", "malformed: model.range[0]"),
        ("model.kind", "spline", "malformed: model.kind"),
        ("space.1.0", "-0.9", "malformed: space[1]"),
        ("space.0.1", "1.2", "malformed: space[0]"),
        (f"{LAW}.floor", "0", "malformed: model.components[1]"),
        (f"{LAW}.stiffness.1", "-1", "malformed: model.components[1]"),
        (f"{LAW}.weights.5", "-1", "malformed: model.components[1]"),
        (f"{LAW}.order", 1, "malformed: model.components[1].order"),
        (f"{LAW}.pieces", [0, 2], "malformed: model.components[1].pieces"),
        (f"{LAW}.pieces", [65, 1], "malformed: model.components[1].pieces"),
        (f"{LAW}.pieces", [35, 35], "malformed: model.components[1].pieces"),
        ("formula", "x, y", "malformed: the document"),
    ],
)
def test_false_variations(true, path, value, expected):
    assert verdict(changed(true, path, value)).startswith(expected)


def test_the_failures_of_the_components_add_up(true):
    twice = changed(true, "samples.y.0", true["samples"]["y"][1])
    twice["model"]["components"][0] = twice["model"]["components"][1]
    # The first range is the second one moved down by a tenth of its length.
    shifted = {
        side: [c + 2**30 // 10 for c in true["band"][1][side]] for side in ("lower", "upper")
    }
    twice |= {"band": [shifted, true["band"][1]]}
    assert "between 0.90" in verdict(twice)


def test_samples_on_a_line_have_no_posterior(true):
    line = changed(true, "samples.x.0", [str(Fraction(v) / 3) for v in true["samples"]["x"][1]])
    assert verdict(line).startswith("undecided: model.components[1]: its posterior")


def test_the_image_of_a_copied_coordinate(true):
    image, _ = prove_band(true, [(fmpq(-5, 4), fmpq(5, 4)), (fmpq(-1), fmpq(3, 2))])
    assert image((0, 3), 8)[0] == (fmpq(-1, 16), fmpq(1, 4))


def test_too_few_samples(true):
    few = {side: [column[:4] for column in true["samples"][side]] for side in "xy"}
    assert "more than 4 samples" in verdict(changed(true, "samples", few))


def test_no_field_of_the_wrong_kind_crashes_the_checker(true):
    ours = {key: true[key] for key in ("model", "samples", "band", "space", "failure")}
    for path, _ in places(ours):
        if path and not any(isinstance(key, int) and key > 1 for key in path):
            for value in (True, "x", [[]], {"a": 1}):
                assert verdict(changed(true, list(path), value)).startswith("malformed"), path
