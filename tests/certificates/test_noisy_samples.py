"""`certify` without sigma2: what it finds, what it withholds, and what it advises."""

import json
import pickle
import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import plain_spline as plain
import pytest
from plain_spline import kinds, noisy, orbit

import exactconley as ec
from exactconley.cli import main
from exactconley.exact.integers import over_one_denominator


@pytest.fixture
def run(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(line, x=None, y=None):
        if x is not None:
            np.savetxt("data.csv", np.c_[x, y], "%s", ",", header="x,y", comments="")
        status = main(line.split())
        return status, " ".join("".join(capsys.readouterr()).split())

    return run


def allee(x):
    return 3 * x**2 / (1 + x**2)


def iterate(f, x, times):
    for _ in range(times):
        x = f(x)
    return x


def assert_true(certificate, f):
    """Each finding, by what it means for the true map, and the certificate by the checker."""
    assert certificate.findings
    for finding in certificate.findings:
        grids = [np.linspace(float(lo), float(hi), 20_001) for lo, hi in finding.intervals]
        if finding.kind in ("attractor", "stable-orbit"):
            for grid, following in zip(grids, grids[1:] + grids[:1], strict=True):
                assert following[0] <= f(grid).min() and f(grid).max() <= following[-1]
        if finding.period:
            crossings = np.count_nonzero(np.diff(iterate(f, grids[0], finding.period) > grids[0]))
            assert crossings or finding.intervals[0][0] == 0
            if finding.kind in ("stable-orbit", "repelling-fixed-point"):
                slopes = np.abs(np.diff(iterate(f, grids[0], finding.period)) / np.diff(grids[0]))
                assert slopes.max() < 1 if finding.kind == "stable-orbit" else slopes.min() > 1
    assert not any(finding.every_interpolant for finding in certificate.findings)
    document = json.loads(json.dumps(certificate.to_dict()))
    opened = ec.read_certificate(document)
    assert (document["version"], opened.to_dict()) == (2, document)
    assert list(map(str, opened.findings)) == list(map(str, certificate.findings))


def test_the_heart_from_the_file_to_the_checker(run):
    status, out = run("certify example:heart --series interval -o c.json --plot f.png --dot g.dot")
    assert status == 0
    assert out.startswith("interval alternates between about 0.5 and 1.4, with probability at")
    assert re.search(r"With probability at least 0\.99\d+, the mean of the next value", out)
    assert "an attractor that cycles through 2 intervals" in out
    assert "standard deviation of 0.0" in out and "every continuous map" not in out
    assert Path("f.png").stat().st_size > 10_000
    assert run("verify c.json")[0] == run("simulate c.json --draws 100")[0] == 0
    printed = " ".join(str(ec.certify(*ec.read_pairs("example:heart", series=True))).split())
    assert printed.split("Morse tiling")[0] == out.split("Morse tiling")[0]


def test_a_stable_cycle_around_a_repelling_fixed_point():
    def f(x):
        return x * np.exp(2.3 * (1 - x))

    certificate = ec.certify(*noisy(f, 0.1, 2.2, 400, 0.01))
    assert kinds(certificate) >= {
        ("stable-orbit", 2),
        ("attractor", 2),
        ("repelling-fixed-point", 1),
    }
    assert certificate.reached and "a stable orbit of period 2" in str(certificate)
    assert_true(certificate, f)
    tight = certificate.tightened()
    widths = [sum(hi - lo for lo, hi in each.tiles[0].intervals) for each in (tight, certificate)]
    assert widths[0] < widths[1] and tight.reached and kinds(tight) == kinds(certificate)
    assert_true(tight, f)
    assert pickle.loads(pickle.dumps(certificate)).tightened().to_dict() == tight.to_dict()


def test_chaos_from_fifty_disturbed_steps():
    certificate = ec.certify(*orbit(3.9, 50, disturbed=0.01))
    assert 0.35 < max(each.entropy or 0 for each in certificate.findings) < 0.55
    assert ("periodic-orbit", 3) in kinds(certificate)
    assert "these least periods: all" in str(certificate)
    assert_true(certificate, lambda x: 3.9 * x * (1 - x))


def test_no_chaos_in_noise_or_in_noisy_cycles():
    random = np.random.default_rng(0)
    noise = [random.normal(size=n) for n in (7, 7, 7, 8, 8, 8, 10, 15, 50, 200) for _ in range(3)]
    cycles = [orbit(r, 60, disturbed=0.01) for r in (2.8, 3.2, 3.5)]
    for x, y in [*((values[:-1], values[1:]) for values in noise), *cycles]:
        assert not any(each.entropy for each in ec.certify(x, y).findings)


@pytest.mark.parametrize("slope", [0.9, 1.15, 1.6])
@pytest.mark.parametrize("seed", [0, 1])
def test_blocks_leave_room_for_a_corner(slope, seed):
    def tent(x):
        return 0.1 + slope * np.minimum(x, 1 - x)

    certificate = ec.certify(*noisy(tent, 0, 1, 400, 0.01, seed)).tightened()
    assert any(each.kind == "attractor" for each in certificate.findings)
    assert_true(certificate, tent)


def test_a_faint_cusp_gets_room_if_its_flanks_could_make_it():
    def cusp(x):
        return 0.85 - 0.9 * np.sqrt(np.abs(x - 0.5))

    assert_true(ec.certify(*noisy(cusp, 0, 1, 40, 0.01, 18)), cusp)


@pytest.mark.parametrize("seed", range(4))
def test_a_tent_is_seen_from_forty_samples(seed):
    def tent(x):
        return 1.3 * np.minimum(x, 1 - x)

    x, y = noisy(tent, 0, 1, 40, 0.005, seed)
    certificate = ec.certify(x, y)
    assert ("attractor", 1) in kinds(certificate)
    assert_true(certificate, tent)
    # The fit rounds the peak off, and the search is told how high it really is.
    model = certificate.model
    assert model.centre.y.floats.max() < 0.65 < next(model.cautious_guides()).margins(3)[1].max()


def test_extinction_needs_the_space_and_the_report_says_so(run):
    x = np.linspace(0, 4, 81)
    y = allee(x) + 0.03 * np.random.default_rng(0).normal(size=81)
    status, out = run("certify data.csv", x, y)
    assert status == 0 and "bistability" not in out
    (advice,) = re.findall("`(--space.*?)`", out)
    assert "bistability" in run(f"certify data.csv {advice}")[1]
    certificate = ec.certify(x, y, space=(0, None))
    assert certificate.tiles[0].intervals[0][0] == 0
    assert_true(certificate, allee)


def test_brownian_bridges_are_advised_a_space_too(run):
    x = np.linspace(0, 4, 81)
    (advice,) = re.findall("`(--space.*?)`", run("certify data.csv --sigma2 0.01", x, allee(x))[1])
    assert "bistability" in run(f"certify data.csv --sigma2 0.01 {advice}")[1]


def test_a_cycle_seen_through_noise_is_not_called_a_stable_fixed_point():
    for seed in range(4):
        certificate = ec.certify(*orbit(3.2, 400, observed=0.2, seed=seed))
        assert not {"stable-orbit", "repelling-fixed-point"} & {k for k, _ in kinds(certificate)}
        assert (certificate.verdict.kind, certificate.verdict.period) == ("repeats", 2)
    assert ("stable-orbit", 1) in kinds(ec.certify(*orbit(2.5, 400, disturbed=0.02)))


@pytest.mark.parametrize("options", [{}, {"sigma2": "1/100"}, {"sigma2": "1/100", "space": (0, 1)}])
def test_a_rotation_has_no_fixed_point(options):
    x = np.linspace(0, 0.995, 200)
    certificate = ec.certify(x, (x + 0.382) % 1, **options)
    assert (certificate.findings, certificate.reached) == ([], False)
    lo, hi = re.search(r"jump in \[(\S+), (\S+)\]", " ".join(str(certificate).split())).groups()
    assert 0.5 < float(lo) < 0.618 < float(hi) < 0.7
    assert ec.read_certificate(certificate.to_dict()).findings == []


def test_an_orbit_across_a_jump_implies_no_other_period():
    # This contraction of the circle has one orbit, of period 3, which attracts every point.
    certificate = ec.certify(*noisy(lambda x: (x / 2 + 0.6) % 1, 0, 1, 3000, 0.002))
    assert ("stable-orbit", 3) in kinds(certificate)
    assert "The samples jump" in str(certificate) and "Sharkovskii" not in str(certificate)


def test_an_orbit_beside_a_jump_still_implies_other_periods():
    x, y = noisy(lambda x: np.where(x < 1, 3.95 * x * (1 - x), 1.2), 0, 1.4, 3000, 0.002)
    report = str(ec.certify(x, y))
    assert "The samples jump" in report and "these least periods: all" in report


def test_nothing_found_says_what_came_closest_and_the_advice_works(run):
    x, y = noisy(lambda x: 0.9 + 0.2 * x, 0, 1, 10, 0.15, seed=3)
    status, out = run("certify data.csv --confidence 0.9999 -o c.json --plot f.svg", x, y + x - 0.5)
    assert status == 3 and out.startswith("Undecided") and "Nothing about the mean of y" in out
    assert "<svg" in Path("f.svg").read_text() and run("verify c.json")[0] == 0
    stored = ec.read_certificate("c.json")
    assert (stored.tiles, stored.findings, stored.reached) == ([], [], False)
    assert run("suggest data.csv")[0] == 0

    x, y = noisy(lambda x: 0.5 + 0 * x, 0.3, 0.7, 8, 0.15, seed=1)
    status, out = run("certify data.csv --confidence 0.9999", x, y)
    (level,) = re.findall(r"a confidence of (\S+) or less", out)
    assert (status, "What came closest" in out) == (3, True)
    assert run(f"certify data.csv --confidence {level}")[0] == 0


def test_given_blocks_have_any_ends_and_nothing_else_is_claimed():
    x, y = noisy(lambda x: 3.2 * x * (1 - x), 0.2, 0.95, 100, 0.01)
    block = [(Fraction(4, 9), 0.5712345), (0.77, Fraction(9, 11))]
    certificate = ec.certify(x, y, blocks=[block])
    assert certificate.tiles[0].intervals == [
        tuple(Fraction(str(e)) for e in pair) for pair in block
    ]
    assert kinds(certificate) == {("attractor", 2), ("periodic-orbit", 2)}
    assert_true(certificate, lambda x: 3.2 * x * (1 - x))
    nested = ec.certify(x, y, blocks=[block], domain=[(0.3, 0.85)])
    assert [str(tile.index) for tile in nested.tiles] == ["H0: x^2 - 1", "H1: x + 1"]


def test_the_stated_model_and_the_order_of_rows_change_nothing():
    x, y = noisy(lambda x: 0.78 * np.sin(np.pi * x), 0.1, 0.9, 60, 0.01)
    x = x.round(1)  # So that x's repeat.
    document = ec.certify(x, y).to_dict()
    assert ec.certify(x, y, model=document["model"]).to_dict() == document
    again = ec.certify(x[::-1, None], y[::-1, None], model=document["model"]).to_dict()
    assert again | {"samples": document["samples"]} == document


@pytest.mark.parametrize(("unit", "origin"), [(1e-12, 0), (1e15, 0), (1000, -5000), (1, 1e6)])
def test_units_do_not_matter(unit, origin):
    x, y = noisy(lambda x: 3.2 * x * (1 - x), 0.2, 0.95, 100, 0.005)
    certificate = ec.certify(origin + unit * x, origin + unit * y)
    assert ("stable-orbit", 2) in kinds(certificate)
    ec.verify(certificate)


def test_lower_confidence_buys_a_longer_cycle():
    x, y = noisy(lambda x: 3.5 * x * (1 - x), 0.3, 0.9, 200, 0.01)
    certificate = ec.certify(x, y, confidence="0.9999999")
    richer = certificate.trade_off()
    assert ("attractor", 4) in kinds(richer[-1]) - kinds(certificate)
    assert all(each.reached and each.confidence < certificate.confidence for each in richer)
    ec.verify(richer[-1])


X = np.linspace(0, 1, 9)


@pytest.mark.parametrize(
    ("x", "y", "options", "words"),
    [
        ([], [], {}, "0 samples are too few"),
        (X[:5], X[:5], {}, "give at least 6"),
        ([0, 1, 2, 3] * 3, range(12), {}, "only 4 different x"),
        (X, X[1:], {}, "one y for each x"),
        (X * 1e60, X, {}, "change their units"),
        (X + 1e12, X, {}, "subtract one constant"),
        (X, X, {"space": (0.5, None)}, "x = 0, which is outside [0.5, inf)"),
        (X, X, {"space": (1, 0)}, "needs lo < hi"),
        (X, X, {"space": 0}, "a pair (lo, hi)"),
        (X, X + 1, {"space": (0, 1), "sigma2": 1}, "y = 1.125"),
        (X, X, {"model": plain.stated(), "sigma2": 1}, "give one"),
        (X, X, {"model": "spline"}, "must have exactly the fields"),
        (X, X, {"model": plain.stated(ends=("0.1", "1"))}, "x = 0, outside it"),
        (X, X, {"model": plain.stated(stiffness="0")}, "must be positive"),
        (X, X, {"model": plain.stated(weights=["1"])}, "has length 1; give 4"),
        (X, X, {"model": plain.stated(513)}, "from 1 to 512"),
        (X, X / 2, {"blocks": [[(-5, 1)]]}, "outside the model's range"),
        (X, X / 2, {"blocks": [[(0.5, 1)]]}, "is not a block"),
        (X, X / 2, {"blocks": [[{"0", "1"}]]}, "is not a (lo, hi) pair"),
        (np.c_[X, X], np.c_[X, X], {"sigma2": 1}, "only to maps of one variable"),
    ],
)
def test_bad_input(x, y, options, words):
    with pytest.raises(ec.InputError, match=re.escape(words)):
        ec.certify(x, y, **options)


def test_questions_for_brownian_bridges_are_refused():
    certificate = ec.certify(X, 0.3 + X / 2)
    for ask in (
        lambda: certificate.edge(1),
        certificate.largest_sigma2,
        lambda: ec.to_sympy(certificate),
    ):
        with pytest.raises(ec.InputError, match="sigma2"):
            ask()


def test_noise_contradicts_a_small_sigma2_and_both_ways_on_work(run):
    x = np.linspace(0, 1, 41)
    y = 0.05 + 0.9 * x + 0.02 * np.random.default_rng(0).normal(size=41)
    status, out = run("certify data.csv --sigma2 0.0001", x, y)
    assert status == 2 and "zigzag" in out
    (enough,) = re.findall(r"a sigma2 of about (\S+)\. ", out)
    assert run(f"certify data.csv --sigma2 {enough}")[0] in (0, 3)
    status, out = run("certify data.csv")
    assert status == 0 and "bistability" not in out
    assert run("certify data.csv --sigma2 0.0001 --block 0:1")[0] == 0


def test_the_advice_names_a_wrong_column_or_a_stray_sample(run):
    status, out = run("certify example:heart --lattice-dot l.dot")
    assert status == 3 and "use `--series`" in out and Path("l.dot").exists()
    x, y = noisy(lambda x: 0.8 * np.sin(np.pi * x), 0, 1, 100, 0.02)
    x[5], y[5] = 0.5, -999
    assert "the sample (0.5, -999)" in run("certify data.csv", x, y)[1]


@pytest.mark.parametrize("layout", ["%s", "%.18e", "%.20f"])
def test_long_cells_in_a_file_count_exactly(run, layout):
    x, y = noisy(lambda x: -x / 2, -1, 1, 6000, 0.1)
    np.savetxt("data.csv", np.c_[x, y], layout)
    for column in ec.read_pairs("data.csv"):
        numerators, denominator = over_one_denominator(column, np.arange(0, 6000, 7))
        assert [Fraction(n, denominator) for n in numerators] == [
            column[i] for i in range(0, 6000, 7)
        ]


def test_no_blocks_means_the_range_of_the_samples():
    assert ec.certify(X, 0.3 + X / 2, blocks=[]).domain.intervals == [(0, 1)]


@pytest.mark.parametrize("stiffness", ["1e-100", "1e-30", "1e40"])
def test_an_extreme_stated_model_gives_a_true_enclosure(stiffness):
    model = plain.stated(16, stiffness=stiffness, floor="1e-60")
    certificate = ec.certify(X, 0.3 + X / 2, model=model, blocks=[])
    assert certificate.failure.lower <= certificate.failure.upper
    ec.verify(certificate)
