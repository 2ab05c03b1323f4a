"""Chaos from a formula, against entropies that are known, and the checker against false proofs."""

import base64
import json
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import accumulate
from math import log

import numpy as np
import pytest

import exactconley as ec
from exactconley.checker.boxes.chaos import prove_chaos
from exactconley.checker.cubical.formula import Formula, read_parameters
from exactconley.checker.cubical.grid import read_grid
from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.chaos.chains import Chains, overlapping
from exactconley.errors import VerificationError
from exactconley.exact.formula import read_formula

PLANE, SQUARE = ((-2, 2), (-0.7, 0.7)), ((-1, 1),) * 2
HORSESHOE = "1 - 6*x**2 + y, -x"


def kneading_entropy(r):
    """Milnor and Thurston: exp(-entropy) is the least positive root of the kneading series."""
    orbit = list(accumulate(range(250), lambda x, _: r * x * (1 - x), initial=0.5))
    roots = np.roots([*np.cumprod(np.sign(0.5 - np.array(orbit[1:])))[::-1], 1])
    return -log(min(root.real for root in roots if root.imag == 0 and root.real > 0))


@cache
def proved(formula, box, effort=0.1):
    return ec.prove(formula, box, cells=16 if len(box) > 1 else 256, effort=effort)


def check(document):
    """The chaos alone, so that no other claim can be what fails."""
    parameters = read_parameters(document.get("parameters", {}))
    prove_chaos(Formula(document["formula"], read_grid(document), parameters), document["chaos"])


@pytest.mark.parametrize("r", [3.58, 3.6, 3.7, 3.835, 3.9, 4])
def test_the_logistic_map_has_nearly_its_kneading_entropy(r):
    result, truth = proved(f"{r}*x*(1 - x)", ((0, 1),), 1), kneading_entropy(r)
    assert 0.99 * truth < result.chaos.entropy < truth + 1e-9
    ec.verify(result)


@pytest.mark.parametrize(
    ("formula", "box", "growth"),
    [("1.5*min(x, 1 - x)", (0, 1), 1.5), ("4*x**3 - 3*x", (-1, 1), 3), ("1 - 6*x**2", (-1, 1), 2)],
)
def test_maps_of_the_line_whose_laps_multiply_at_a_known_rate(formula, box, growth):
    result = proved(formula, (box,), 1)
    assert 0.999 * log(growth) < result.chaos.entropy <= log(growth)
    ec.verify(result)


def test_an_interval_of_parameters_gets_no_more_than_its_calmest_value():
    result = ec.prove("r*x*(1 - x)", [(0, 1)], parameters={"r": ("3.7", "3.8")})
    assert 0.2 < result.chaos.entropy < kneading_entropy(3.7)
    document = result.to_dict()
    ec.verify(document)
    document["parameters"]["r"][0] = "3.69"
    with pytest.raises(VerificationError, match="does not cover"):
        check(document)
    assert not ec.prove("r*x*(1 - x)", [(0, 1)], parameters={"r": ("3.56", "3.8")}).chaos


@pytest.mark.parametrize(
    ("formula", "box", "least", "most"),
    [
        (HORSESHOE, SQUARE, 0.55, log(2)),
        ("1 - 200*x**2 + y, 0.3*x", SQUARE, 0.6, log(2)),
        ("1 - 1.4*x**2 + y, 0.3*x", PLANE, 0.3, 0.4652),
        ("1 - 1.7*abs(x) + y, 0.5*x", ((-2, 2), (-1, 1)), 0.3, log(2)),
        ("1 - 6*x**2 + 0.2*y + 0.1*z, x, y", ((-1, 1),) * 3, 0.5, log(2)),
        # This stretches two ways. Its square is two horseshoes of the line, side by side.
        ("1 - 3*y**2, x", SQUARE, 0.1, log(2)),
        # More entropy, that of r = 3.9, lies on the side y = 0, where no box fits.
        ("(3.9 - 0.2*y)*x*(1 - x), 3*y**2 - 2*y**3", ((0, 1), (0, 1.2)), 0.2, 0.3818),
    ],
)
def test_chains_prove_much_of_the_entropy_and_never_more(formula, box, least, most):
    result = proved(formula, box)
    assert least < result.chaos.entropy < most
    assert result.chaos in result.findings
    check(result.to_dict())


def test_chains_hold_for_an_interval_of_parameters():
    ends = {"a": ("1.4", "1.41")}
    result = ec.prove("1 - a*x**2 + y, 0.3*x", PLANE, cells=16, effort=0.1, parameters=ends)
    document = result.to_dict()
    assert ec.read_certificate(document).chaos.entropy > 0.2
    document["parameters"]["a"] = ["1.39", "1.42"]
    with pytest.raises(VerificationError, match="arc"):
        check(document)


@pytest.mark.parametrize(
    ("formula", "box"),
    [
        ("3.569*x*(1 - x)", ((0, 1),)),
        ("1 - 1.05*x**2 + y, 0.3*x", PLANE),
        ("2.1*x*(1 - y), x", ((-0.1, 1.1),) * 2),
        ("0.6*x - 0.8*y, 0.8*x + 0.6*y", SQUARE),
        ("t = x**2 + y**2; x*cos(t) - y*sin(t), x*sin(t) + y*cos(t)", SQUARE),
        ("x, y", SQUARE),
    ],
)
def test_no_chaos_on_doubled_cycles_or_invariant_circles(formula, box):
    assert proved(formula, box).chaos is None


def test_only_orbits_in_the_box_count():
    assert proved("1 - 6*x**2", ((0, 1),)).chaos is None
    assert proved(HORSESHOE, ((0, 1), (-1, 1))).chaos is None


@pytest.mark.parametrize(("formula", "box"), [(HORSESHOE, SQUARE), ("3.9*x*(1 - x)", ((0, 1),))])
def test_a_stored_certificate_opens_whole(formula, box):
    result = proved(formula, box)
    document = json.loads(json.dumps(result.to_dict()))
    opened = ec.read_certificate(document)
    assert document["version"] == 2
    assert (opened.verdict.kind, str(opened)) == ("chaotic", str(result))
    assert f"chaos with entropy at least {str(result.chaos.entropy)[:4]}" in str(
        ec.verified(opened)
    )
    (stroke,) = (line for line in opened.plot().axes[0].lines if line.get_label() == "chaos")
    assert len(stroke.get_xdata()) == 3 * len(document["chaos"]["vector"])


def rows(chaos, key="boxes"):
    return np.frombuffer(base64.b64decode(chaos[key]), "<f8").reshape(-1, 6).copy()


def packed(numbers):
    return base64.b64encode(numbers.tobytes()).decode()


def twice(chaos, shorter=1.0):
    """Count the first chain again, perhaps with boxes that are not quite the same."""
    again = rows(chaos)[: chaos["steps"][0]] * [1, 1, shorter, 1, shorter, 1]
    chaos["boxes"] = packed(np.vstack([rows(chaos), again]))
    for key in ("sources", "targets", "steps"):
        chaos[key].append(chaos[key][0])


def changed(chaos, key, column, factor):
    numbers = rows(chaos, key)
    numbers[1, column] *= factor
    chaos[key] = packed(numbers)


def elsewhere(chaos, key):
    """Let one chain name another base, and claim so little that the vector still does."""
    chaos[key][-1] = (chaos[key][-1] + len(chaos["vector"]) // 2) % len(chaos["vector"])
    chaos["entropy"] = "0.01"


FALSE_CHAINS = {
    "more entropy": (
        lambda c: c.update(entropy=str(Decimal(c["entropy"]) + Decimal("0.01"))),
        "vector",
    ),
    "a chain twice": (twice, "may meet"),
    "a chain nearly twice": (lambda c: twice(c, 1 - 1e-9), "may meet"),
    "a box moved": (lambda c: changed(c, "boxes", 0, 0.9), "arc|across"),
    "a box too short": (lambda c: changed(c, "boxes", [2, 4], 0.5), "arc|across"),
    "a flat base": (lambda c: changed(c, "bases", [3, 5], 0), "arc|across"),
    "another source": (lambda c: elsewhere(c, "sources"), "across"),
    "another target": (lambda c: elsewhere(c, "targets"), "arc"),
    "no vector": (lambda c: c.update(vector=[0] * len(c["vector"])), "vector"),
    "a negative vector": (lambda c: c.update(vector=[-v for v in c["vector"]]), "vector"),
    "fewer steps": (lambda c: c.update(steps=[1] * len(c["steps"])), "steps"),
    "no such base": (lambda c: c.update(targets=[-1] * len(c["steps"])), "position"),
    "no stretch": (lambda c: c.update(stretched=0), "stretched"),
    "two stretches": (lambda c: c.update(stretched=2), "across"),
}


def producer_accepts(chaos, box=SQUARE):
    parts = (Boxes.unpacked(chaos[key], 2, 0, chaos["stretched"]) for key in ("bases", "boxes"))
    chains = Chains(*parts, *(np.array(chaos[key]) for key in ("sources", "targets", "steps")))
    f, region = Map(read_formula(HORSESHOE, "f", "xy", 2)), [list(map(Fraction, s)) for s in box]
    return bool(chains.witness(f, region, Decimal(chaos["entropy"]), np.array(chaos["vector"])))


@pytest.mark.parametrize("fault", FALSE_CHAINS)
def test_false_chains_are_rejected(fault):
    document = proved(HORSESHOE, SQUARE).to_dict()
    spoil, message = FALSE_CHAINS[fault]
    spoil(document["chaos"])
    with pytest.raises(VerificationError, match=message):
        ec.verify(document)
    if message not in ("steps", "position", "stretched"):
        assert not producer_accepts(document["chaos"])


def test_chains_must_stay_in_the_box():
    document = proved(HORSESHOE, SQUARE).to_dict()
    assert producer_accepts(document["chaos"])
    document["box"][0][1] = "0.4"
    with pytest.raises(VerificationError, match="leave the region"):
        check(document)
    assert not producer_accepts(document["chaos"], document["box"])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"entropy": "0.7"}, "vector"),
        ({"runs": [["-0.6", "-0.1"], ["-0.6", "-0.1"]]}, "overlap"),
        ({"runs": [["-0.6", "-0.3"], ["0.1", "0.6"]]}, "does not cover"),
        ({"runs": [["-1.1", "0"], ["0", "0.6"]]}, "within the box"),
        ({"runs": [["1/3", "1/3"], ["1/3", "1/3"]]}, "not an interval"),
        ({"vector": [1]}, "vector"),
    ],
)
def test_false_coverings_are_rejected(change, message):
    document = proved("1 - 6*x**2", ((-1, 1),), 1).to_dict()
    runs = [["-0.6", "-0.1"], ["0.1", "0.6"]]
    document["chaos"] = {"entropy": "0.69", "runs": runs, "covers": [[0, 2]] * 2, "vector": [1, 1]}
    ec.verify(document)
    document["chaos"] |= change
    with pytest.raises(VerificationError, match=message):
        ec.verify(document)


def test_the_sweep_finds_just_the_intervals_that_meet():
    random = np.random.default_rng(0)
    lo = random.integers(-16, 8, (2, 200)) / 16
    hi, base = lo + random.integers(0, 8, (2, 200)) / 16, random.integers(0, 5, (2, 200))
    meet = (base[0, :, None] == base[1]) & (lo[0, :, None] <= hi[1]) & (lo[1] <= hi[0, :, None])
    found = overlapping(*zip(base, lo, hi, strict=True))
    assert sorted(zip(*found, strict=True)) == list(zip(*meet.nonzero(), strict=True))
