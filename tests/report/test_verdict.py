"""The verdict says what the findings prove, in the order of precedence, and never more."""

import pickle
import re
import warnings
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import exactconley as ec
from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.dynamics.line.findings import cycle
from exactconley.report.verdict import behaviour


@dataclass(frozen=True, kw_only=True)
class At(ec.Finding):
    boxes: tuple = ()

    @property
    def region(self):
        return [(tuple(map(Fraction, ends.split(":"))),) for ends in self.boxes]


def at(kind, *boxes, **more):
    return At(kind=kind, boxes=boxes, period=len(boxes), **more)


CHAOS = ec.Finding(kind="chaos", entropy=Decimal("0.4819"))
STEADY, CYCLE = at("stable-orbit", "0.2:0.3"), at("stable-orbit", "0.8:0.9", "0.4:0.5")
AROUND = at("attractor", "0.1:0.35")


@pytest.mark.parametrize(
    ("findings", "expected"),
    [
        ([STEADY], ("steady", None)),
        ([AROUND, STEADY], ("steady", None)),
        ([STEADY, at("stable-orbit", "0.25:0.35")], ("steady", None)),
        ([CHAOS, CYCLE], ("cycle", 2)),
        ([AROUND, CYCLE], ("bistable", None)),
        ([CHAOS, STEADY, CYCLE], ("bistable", None)),
        ([at("attractor", "0:1", "2:3"), CHAOS], ("chaotic", None)),
        ([at("attractor", "0:1", "2:3")], ("cycle", 2)),
        ([at("attractor", "0:1", ring=True)], ("ring", None)),
        ([AROUND, at("fixed-point", "0.1:0.35")], None),
        ([at("periodic-orbit", "0:1", "2:3")], None),
    ],
)
def test_precedence(findings, expected):
    found = behaviour(findings, seen=False)
    assert (found and found[:2]) == expected
    assert not found or ("chaotic orbits (entropy 0.481 " in found[2]) == (CHAOS in findings)


def test_the_places_are_those_of_the_true_orbit_under_the_columns_name():
    x = pd.Series(np.linspace(0.2, 0.95, 400), name="density")
    result = ec.certify(x, 3.2 * x * (1 - x) + np.random.default_rng(0).normal(0, 0.003, 400))
    verdict = result.verdict
    assert verdict.to_dict() == {"kind": "cycle", "period": 2, "proved": True}
    assert str(result).startswith(f"{verdict}\n") and str(verdict).startswith("density alternates")
    *places, least = map(float, re.findall(r"0\.\d+", str(verdict)))
    assert places == pytest.approx([(4.2 - 0.84**0.5) / 6.4, (4.2 + 0.84**0.5) / 6.4], abs=0.02)
    assert 0.95 <= least <= result.probability.lower
    assert pickle.loads(pickle.dumps(result)).verdict == verdict


def test_a_confidence_that_is_not_reached_decides_nothing():
    x, y = ec.read_pairs("example:6.3")
    options = {"sigma2": "1/16", "blocks": [[(0.2, 0.4), (0.6, 0.8)]], "domain": [(0.2, 0.8)]}
    assert ec.certify(x, y, **options, confidence=0.5).verdict.kind == "cycle"
    short = ec.certify(x, y, **options).verdict
    assert (short.kind, short.proved) == ("undecided", False) and "0.6375" in str(short)


def test_an_invariant_circle_is_a_ring_and_a_disc_is_not():
    def turned(gain):
        scale = f"{gain}/(1 + x**2 + y**2)"
        return ec.prove(f"{scale}*(0.6*x - 0.8*y), {scale}*(0.8*x + 0.6*y)", [(-2, 2)] * 2)

    ring = turned(2)
    assert ring.verdict.kind == "ring" and "a ring: an attractor" in str(ring)
    assert ec.read_certificate(ring.to_dict()).verdict == ring.verdict
    assert not any(finding.ring for finding in turned("1/2").findings)


def test_every_result_is_one_type():
    line = ec.certify(*ec.read_pairs("example:6.2"), sigma2="1/16")
    grid = ec.prove("tanh(2*x)", [(-2, 2)])
    for result in line, grid:
        assert isinstance(result, ec.Certificate) and result.verdict.kind == "bistable"
        telling = [node for node in result.morse_graph if node.index.rank]
        assert [str(node.index) for node in telling] == ["H0: x - 1", "H0: x - 1", "H1: x - 1"]


@pytest.mark.parametrize(
    ("findings", "words"),
    [
        ([at("stable-orbit", "0.05:1.15")], "settles at about 0.6 from"),
        ([at("stable-orbit", "-1e-15:3e-15")], "settles at about 0 from"),
        ([at("stable-orbit", "1012.9:1013.5")], "settles at about 1013.2 from"),
        ([at("stable-orbit", "300.1:300.1"), at("stable-orbit", "300.4:300.4")], "300.1 or"),
        (
            [at("stable-orbit", "0.002:0.00200000000001", "500:500.0000001")],
            "about 0.002 and 500 from",
        ),
        (
            [at("attractor", "0:1", "2:3", "4:5")],
            "3 regions, at about 0.5, 2.5 and 4.5 from",
        ),
        ([at("attractor", f"{k}:{k}.5") for k in range(3)], "has at least 3 attractors"),
    ],
)
def test_the_words_tell_places_apart_and_claim_no_more_than_the_findings(findings, words):
    assert words in behaviour(findings, seen=False)[2]


@pytest.mark.parametrize(("levels", "kind"), [((0, 3), "changes"), ((0, 0), "noise")])
def test_a_stored_finding_that_its_series_does_not_show_decides_nothing(levels, kind, monkeypatch):
    values = np.repeat(levels, 100) + np.random.default_rng(1).normal(0, 0.2, 200)
    with monkeypatch.context() as patch:  # As the last release did, state all that is proved.
        patch.setattr("exactconley.certificates.certify.diagnose_pairs", lambda x, y: Diagnosis())
        written = ec.certify(values[:-1], values[1:])
    opened = ec.read_certificate(written.to_dict())
    assert written.verdict.proved and set(map(str, opened.findings)) == set(
        map(str, written.findings)
    )
    assert (opened.verdict.kind, opened.verdict.proved) == (kind, False)
    assert "the series does not show them" in str(opened)


def test_forced_chaos_comes_before_a_cycle_of_bands_and_needs_no_confidence():
    x = np.arange(250, 921) / 1000
    y, bands = 3.63 * x * (1 - x), [[(0.299, 0.666), (0.759, 0.909)]]
    for sigma2, reached in ("1e-9", True), (1, False):
        with warnings.catch_warnings(action="ignore", category=ec.RoughSamplesWarning):
            result = ec.certify(x, y, sigma2=sigma2, blocks=bands)
        assert result.reached == reached and not any(each.entropy for each in result.findings)
        assert (result.verdict.kind, result.verdict.proved) == ("chaotic", True)
        assert ("alternates" in str(result.verdict)) == reached


def test_a_probability_under_a_model_that_the_samples_contradict_says_so():
    with pytest.warns(ec.RoughSamplesWarning):
        rough = ec.certify(*ec.read_pairs("example:6.3"), sigma2="1/1000", blocks="finest")
    suited = ec.certify(*ec.read_pairs("example:6.2"), sigma2="1/16")
    assert "fit badly" in str(rough.verdict) and "fit badly" not in str(suited.verdict)


def test_an_interval_that_is_all_attracted_is_not_rounded_outward():
    samples = ec.Samples.of([0, "0.123456789012", 1], [0.5] * 3)
    assert str(cycle("attractor", samples, ((1, 2),))).endswith("[0.12, 1]")
    assert str(cycle("stable-orbit", samples, ((1, 2),))).endswith("all of [0.123456789012, 1]")
