"""The verdict says what the findings prove, in the order of precedence, and never more."""

import pickle
import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import exactconley as ec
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
