"""The finest lattice's size limit, and the advice where no block exists."""

import ast
import re

import numpy as np
import pytest

import exactconley as ec
from exactconley import limits
from exactconley.dynamics.line import closures, finest


@pytest.mark.parametrize("r", [2.8, 3.5, 3.7, 3.835])
def test_the_limit_is_met_exactly(r, monkeypatch):
    x = np.linspace(0.02, 0.98, 5001)
    samples = ec.Samples.of(x, r * x * (1 - x))
    size = len(finest.finest_lattice(samples).gammas.starts)
    monkeypatch.setattr(closures, "_BATCH", 700)
    monkeypatch.setattr(limits, "FINEST_RUNS", size)
    assert len(finest.finest_lattice(samples).gammas.starts) == size
    monkeypatch.setattr(limits, "FINEST_RUNS", size - 1)
    with pytest.raises(ec.InputError, match="more than the limit"):
        finest.finest_lattice(samples)


@pytest.mark.parametrize(
    ("x", "y", "given", "advised"),
    [
        ([0, 1, 2], [0, 0.5, 1], None, "(0, None)"),
        ([0, 1, 2], [0, 0.5, 9], None, "(0, None)"),
        ([-2, -1, 0.5], [-0.5, 0, 0.5], None, "(None, 0.5)"),
        (["1/3", 1], ["1/3", 0.5], None, '("1/3", None)'),
        ([0, 0.5, 1], [0, 1, 0], None, "(0, 1)"),
        ([0, 0.5, 1], [0, 1, 0], (0, None), "(0, 1)"),
    ],
)
@pytest.mark.parametrize("blocks", [None, "finest"])
def test_the_advice_to_declare_a_space_works(x, y, given, advised, blocks):
    with pytest.raises(ec.InputError, match="no block exists") as refusal:
        ec.certify(x, y, sigma2="1/100", space=given, blocks=blocks)
    assert re.search(r"space=(\(.*?\))", str(refusal.value))[1] == advised
    assert ec.certify(x, y, sigma2="1/100", space=ast.literal_eval(advised), blocks=blocks).tiles


@pytest.mark.parametrize(
    ("y", "space", "named"),
    [
        ([-0.1, 0.5, 1], None, "x = 0 has y = -0.1"),
        ([0, 3, 3], None, "x = 0 has y = 0"),
        ([0, 3, 3], (0, None), "x = 1 has y = 3"),
    ],
)
def test_a_space_that_would_be_refused_or_useless_is_not_advised(y, space, named):
    with pytest.raises(ec.InputError, match=f"{named},.*Sample a wider range"):
        ec.certify([0, 1, 2], y, sigma2=1, space=space)
