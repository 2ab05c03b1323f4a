"""`verify` says what it proved, and what is unusual about the model."""

import json
from decimal import Decimal
from pathlib import Path

import numpy as np
import pytest
from verdicts import changed

import exactconley as ec
from exactconley.cli import main

STORED = Path(__file__).parents[2] / "proofs" / "certificates"
VAGUE = {"lower": "0", "upper": "1"}


def stored(name):
    return json.loads((STORED / f"{name}.json").read_text())


def vague(document):
    """With enclosures that hold under any model."""
    document = document | {"probability": VAGUE, "failure": VAGUE}
    return document | ({"reached": False} if "confidence" in document else {})


def spline(x, y, *, pieces=32, stiffness="1", weights=None, ends=("0", "1"), at="0.5"):
    """A chosen model, and one claim."""
    model = {"kind": "spline", "range": list(ends), "pieces": pieces, "order": 2, "floor": "1e-18"}
    model |= {"stiffness": [stiffness] * (pieces + 1), "weights": weights or ["1"] * pieces}
    return vague(
        {
            "format": "exactconley-certificate",
            "version": 2,
            "samples": {"x": [f"{v:.4f}" for v in x], "y": [f"{v:.4f}" for v in y]},
            "model": model,
            "cells": 1,
            "domain": [],
            "tiles": [],
            "conditions": [{"derivative": 0, "interval": [at, at], "lower": "0", "upper": None}],
        }
    )


X = np.linspace(0, 1, 60)
NOISE = np.random.default_rng(0).random(60)
CURVE = 3.5 * X * (1 - X) + NOISE / 20


def test_a_false_finding_of_unknown_probability_is_not_established(tmp_path, capsys):
    document = vague(stored("heart"))
    document["conditions"] += [
        {"derivative": 0, "interval": ["0.5", "0.5"], "lower": None, "upper": "0.5"},
        {"derivative": 0, "interval": ["0.6", "0.6"], "lower": "0.6", "upper": None},
    ]
    false = {"kind": "fixed-point", "period": 1, "intervals": [["0.5", "0.6"]]}
    document["findings"].append(false | {"every_interpolant": False})
    (path := tmp_path / "c.json").write_text(json.dumps(document))
    assert main(["verify", str(path)]) == 0
    text = " ".join(capsys.readouterr().out.split())
    assert text.startswith("proved: only that its probability is in [0, 1]")
    assert "NOT established" in text and "0.95 is NOT reached" in text
    assert main(["verify", str(path), "--json"]) == 0
    said = json.loads(capsys.readouterr().out)
    assert (said["verdict"], said["reason"], said["reached"]) == ("proved", None, False)
    assert said["probability"] == VAGUE and said["findings"][1].items() >= false.items()


@pytest.mark.parametrize(
    ("name", "model", "finding", "reached"),
    [
        ("6.1", "brownian", "attractor in [0, 1]", False),
        ("6.2", "brownian", "bistability of 2 attractors", True),
        ("heart", "spline", "attractor of period 2 in [0.47, 0.641], [1.34, 1.475]", True),
        ("plane", "tensor-spline", "periodic orbit of period 2 in [-1.02723, 1.01618] x", True),
        ("formula", "formula", "attractor of period 4", None),
        ("forced", "continuous", "periodic orbit of period 5", None),
    ],
)
def test_every_format(name, model, finding, reached):
    document = stored(name)
    statement = ec.verified(document)
    assert (statement.model.kind, statement.model.unusual) == (model, ())
    assert finding in str(statement) and statement.reached is reached
    stated = Decimal(document.get("probability", {"lower": 1})["lower"])
    assert 0 <= stated - statement.probability[0] < 1e-6


def test_the_failure_alone_can_reach_the_confidence():
    document = changed(stored("6.2"), "probability", VAGUE)
    del document["reached"]
    statement = ec.verified(document)
    assert statement.reached and statement.probability[0] == Decimal("0.998906")


@pytest.mark.parametrize(
    ("document", "words"),
    [
        (spline(X, CURVE), None),
        (spline(X, NOISE), None),
        (spline(X, NOISE, weights=["1", *["1e-9"] * 15] * 2), "60 samples count as about 4;"),
        (spline(X, NOISE, pieces=128, stiffness="1e-9"), "as with noise"),
        (spline(X, CURVE, stiffness="1e9"), "too stiff or too coarse"),
        (spline(X, np.sin(12 * X), pieces=1, stiffness="1e-9"), "too stiff or too coarse"),
        (spline(X, CURVE, pieces=64, ends=("0", "3"), at="2.5"), "rest on the prior"),
        (spline(X, CURVE) | {"space": ["0", None]}, None),
        (spline(X, 2 * CURVE) | {"space": ["0", "1"]}, "outside the declared space"),
        (vague(stored("6.2")) | {"sigma2": "1e-9"}, "times the stated one"),
    ],
)
def test_what_is_unusual(document, words):
    statement = ec.verified(document)
    assert [words in each for each in statement.model.unusual] == ([True] if words else [])
    assert ("UNUSUAL" in str(statement)) == bool(words)
    assert ("is declared, not shown" in statement.model.assumes) == ("space" in document)


@pytest.mark.parametrize(("error", "unusual"), [("0", 1), ("0.3", 0)])
def test_noise_that_is_called_exact(error, unusual):
    entropy = {"lower": "0", "runs": [], "covers": [], "vector": []}
    document = stored("forced") | {"fixed_points": [], "period": None, "entropy": entropy}
    document |= {"samples": spline(X, NOISE)["samples"], "error": error}
    statement = ec.verified(document)
    assert len(statement.model.unusual) == unusual and not statement.findings


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("weights", ["1"] * 30 + ["1e-9"] * 270, "300 samples count as about 30;"),
        ("stiffness", ["1e9", "1e9"], "too stiff or too coarse"),
    ],
)
def test_a_tensor_model_s_settings(key, value, words):
    document = vague(stored("plane")) | {"levels": [], "morse_sets": [], "findings": []}
    unusual = ec.verified(changed(document, f"model.components.0.{key}", value)).model.unusual
    assert words in unusual[0] and "y[0]" in unusual[0]
