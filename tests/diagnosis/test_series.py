"""A series is told only what it shows. Each case's truth is known from how it was made."""

import pickle
import re
from dataclasses import replace

import numpy as np
import pytest

import exactconley as ec
from exactconley.cli import main
from exactconley.diagnosis.regression import Fit
from exactconley.diagnosis.series import diagnose
from exactconley.exact.series import Series

T = np.arange(200)


def noise(size, n=200, seed=0):
    return size * np.random.default_rng(seed).normal(size=n)


def orbit(step, kicks, start=(0.3,)):
    values = list(start)
    for kick in kicks:
        values.append(step(*values[-len(start) :]) + kick)
    return np.array(values[len(start) :])


def logistic(r, size=0.003, n=200, seed=0):
    return orbit(lambda x: r * x * (1 - x), noise(size, n, seed))


def grouped(*parts):
    values = np.concatenate([np.r_[part, np.nan] for part in parts])
    groups = np.repeat(np.arange(len(parts)), [len(part) + 1 for part in parts])
    return replace(Series.of(values), groups=groups, labels=tuple("abcdef"[: len(parts)]))


SHIFT = (T >= 120) + noise(0.07)
QUARTERS = np.resize([10, 20, 40, 30], 200) + noise(1)
ONSET = np.r_[logistic(2.7, n=100), logistic(3.3, n=100)]
CASES = {
    "noise": (noise(1), "noise", None),
    "coin tosses": (noise(1) > 0, "noise", None),
    "a shift": (SHIFT, "changes", None),
    "a trend": (T / 60 + noise(1), "changes", None),
    "squares": (T**2, "changes", None),
    "the onset of alternation": (ONSET, "changes", None),
    "a sinusoid": (np.sin(2 * np.pi * T / 8) + noise(0.03), "repeats", 8),
    "a sinusoid out of step": (np.sin(2 * np.pi * T / 5.3) + noise(0.03), "repeats", 5.3),
    "quarters": (QUARTERS, "cycle", 4),
    "quarters with gaps": (np.where(T % 23 == 9, np.nan, QUARTERS), "cycle", 4),
    "three levels exactly": (np.resize([0, 1, 2], 60), "repeats", 3),
    "a long pattern": (np.resize(noise(1, 30), 200), "repeats", 30),
    "AR(2)": (orbit(lambda a, b: 1.3 * b - 0.7 * a, noise(1), (0, 0)), "remembers", None),
    "a walk": (noise(1, seed=3).cumsum(), "wanders", None),
    "AR(1)": (orbit(lambda x: x / 2, noise(1)), "steady", None),
    "an exact approach": (logistic(2.5, 0), "steady", None),
    "period 2": (logistic(3.2), "cycle", 2),
    "period 3, beside chaos that it never shows": (logistic(3.835, 0.0005), "cycle", 3),
    "two wells": (orbit(lambda x: np.tanh(3 * x), noise(0.4, 600)), "bistable", None),
    "chaos": (logistic(3.9), "chaotic", None),
    "chaos that takes most of the budget": (logistic(3.7, 0.013, 100, 5), "chaotic", None),
}


@pytest.mark.parametrize("name", CASES)
def test_the_verdict_and_the_certificate_say_only_what_the_series_shows(name):
    values, kind, period = CASES[name]
    result = ec.certify(1.0 * values)
    assert (result.verdict.kind, result.verdict.period) == (kind, period)
    kinds = {finding.kind for finding in result.findings}
    assert ("chaos" in kinds, "bistability" in kinds) == (kind == "chaotic", kind == "bistable")
    assert result.verdict.proved or not (kinds or result.tiles)
    opened = ec.read_certificate(result.to_dict())
    assert list(map(str, opened.findings)) == list(map(str, result.findings))


def test_pairs_that_chain_are_a_series_and_the_same_pairs_shuffled_are_an_experiment():
    x, y, order = SHIFT[:-1], SHIFT[1:], np.random.default_rng(0).permutation(199)
    assert "near row 121" in str(pickle.loads(pickle.dumps(ec.certify(x, y))).verdict)
    free = ec.certify(x[order], y[order])
    assert free.verdict.kind == "bistable"
    # As an older release would have stored it: in the series' order, with the claim.
    stored = free.to_dict() | {"samples": ec.certify(x, y).to_dict()["samples"]}
    opened = ec.read_certificate(stored)
    assert "bistability" in {each.kind for each in opened.findings}
    assert opened.verdict.kind == "changes"


def test_given_blocks_keep_their_tiles_but_do_not_regain_their_findings():
    result = ec.certify(SHIFT, blocks=[[(-0.2, 0.2)], [(0.8, 1.2)]])
    opened = ec.read_certificate(result.to_dict())
    assert len(opened.tiles) == 2 and not result.findings and not opened.findings


@pytest.mark.parametrize(("r", "chaotic"), [(3.835, False), (3.9, True)])
def test_exact_orbits_under_bridges_and_forced(r, chaotic):
    values = np.r_[0.13, orbit(lambda x: r * x * (1 - x), np.zeros(80), (0.13,))]
    x, y = values[:-1], values[1:]
    assert ec.forced(np.sort(x), y[x.argsort()], error=0).entropy > 0.4
    forced = ec.forced(x, y, error=0)
    assert bool(forced.entropy) == chaotic != ("withheld" in str(forced))
    ec.verify(forced.to_dict())
    result = ec.certify(values, sigma2="0.001", space=(x.min(), x.max()))
    for each in (result, ec.read_certificate(result.to_dict())):
        assert ("chao" in str(each)) == chaotic


def test_a_short_exact_orbit_keeps_the_chaos_that_its_pairs_force():
    values = orbit(lambda x: x * np.exp(3 * (1 - x)), np.zeros(10), (0.1,))
    x, y = values[:-1], values[1:]
    assert not diagnose(Series.of(values)).allows_chaos
    sorted_pairs = ec.forced(np.sort(x), y[x.argsort()], error=0)
    assert ec.forced(x, y, error=0).entropy == sorted_pairs.entropy > 0


def test_an_orbit_that_ends_in_a_cycle_is_not_chaotic():
    values = orbit(lambda x: 3.74 * x * (1 - x), np.zeros(150), (0.105,))
    assert np.ptp(values[:70:5]) > 0.3 and np.ptp(values[100::5]) < 1e-3
    assert (ec.certify(values).verdict.period, ec.forced(values[:-1], values[1:]).entropy) == (5, 0)


def test_a_series_that_is_too_noisy_for_bridges_is_still_described():
    with pytest.raises(ec.InputError, match=r"shifts its level near row 121.*leave sigma2 out"):
        ec.certify(SHIFT, sigma2="0.001")


def test_a_population_that_crashes_is_proved_chaotic_by_the_next_step():
    values = np.abs(orbit(lambda x: x * np.exp(3 * (1 - x)), np.zeros(100)) + noise(0.015, 100, 3))
    result = ec.certify(values)
    assert "differences grow" in str(result.verdict) and "Next: Certify its logarithm" in str(
        result
    )
    assert ec.certify(np.log(values)).verdict.kind == "chaotic"


def test_two_lags_show_no_wells_in_one_shift():
    result = ec.certify(*Series.of(np.repeat([0, 1], 400) + noise(0.07, 800)).pairs(2))
    assert result.verdict.kind == "changes" and not result.morse_sets
    ec.verify(result.to_dict())


def test_groups_are_pooled_only_if_they_share_a_rule():
    same = grouped(*(logistic(3.9, n=40, seed=seed) for seed in range(3)))
    assert ec.certify(same).verdict.kind == "chaotic"
    rules = grouped(*(logistic(r, n=60) for r in (2.8, 3.2, 3.9)))
    levels = grouped(*(k % 2 + noise(0.05, 50, k) for k in range(6)))
    for series in (rules, levels):
        result = ec.certify(series)
        assert "groups" in str(result.verdict) and "`--each`" in str(result) and not result.findings


def test_runs_from_many_starts_show_two_wells_without_a_switch():
    starts = enumerate(np.linspace(-0.5, 0.5, 20))
    runs = [orbit(lambda x: np.tanh(2 * x), noise(0.02, 8, k), (x0,)) for k, x0 in starts]
    x, y = (np.concatenate([run[part] for run in runs]) for part in (slice(-1), slice(1, None)))
    assert ec.certify(x, y).verdict.kind == "bistable"


@pytest.mark.parametrize("strays", [[(0.65, 1), (0.95, 0.05)], [(0.95, 0.95), (0.97, 0.95)]])
def test_no_finding_of_free_pairs_hangs_on_two_samples(strays):
    x = np.random.default_rng(0).uniform(0, 0.4, 100)
    pairs = np.r_[np.c_[x, 0.15 + 0.3 * x + noise(0.003, 100)], strays]
    result = ec.certify(*pairs.T)
    assert result.verdict.kind == "steady" and not any(f.entropy for f in result.findings)


def delayed(a, b):
    return 2.15 * b * (1 - a)


@pytest.mark.parametrize(
    ("values", "outcome"),
    [
        (np.r_[logistic(2.7, 0.01), logistic(3.3, 0.01)], "period 2"),
        (orbit(delayed, noise(0.002, 400), (0.4, 0.4)), "ring"),
    ],
)
def test_the_next_step_leads_to_a_proof(values, outcome, tmp_path, capsys):
    np.savetxt(path := tmp_path / "values.txt", values)
    command = ["certify", str(path), "--series"]
    assert main(command) == 3
    (step,) = re.findall("`(--.*?)`", " ".join(capsys.readouterr().out.split()))
    assert main(command + step.split()) == 0
    assert outcome in capsys.readouterr().out.splitlines()[0]


def test_the_lynx_and_its_figure():
    result = ec.certify(*ec.read_pairs("example:lynx", series="lynx"))
    assert result.verdict.kind == "remembers" and "about every 10" in str(result.verdict)
    timed = next(axes for axes in result.plot().axes if axes.get_xlabel() == "year")
    assert timed.lines[0].get_xydata()[0].tolist() == [1821, 269]


def test_the_exponent_is_the_mean_log_slope():
    values = logistic(3.9, 0, 500)
    exponent, _ = diagnose(Series.of(values)).rule.exponent
    assert exponent == pytest.approx(np.log(np.abs(3.9 * (1 - 2 * values))).mean(), abs=0.03)


def test_the_evidence_is_that_of_the_dense_gaussian():
    first, second = noise(1, 120).reshape(2, 30, 2)
    y = first[:, 0] + second[:, 1] + noise(0.5, 30, 1)
    fit = Fit(y, 0.0, [first], [2.0])
    evidence, scale = fit.trial(second)
    design, centred = np.c_[2 * first, scale * second], y - y.mean()
    design -= design.mean(axis=0)
    covariance = np.eye(30) + design @ design.T
    misfit = centred @ np.linalg.solve(covariance, centred)
    dense = -np.linalg.slogdet(covariance)[1] / 2 - 29 / 2 * np.log(misfit)
    assert evidence == pytest.approx(dense) == fit.plus(second).evidence


def test_a_constant_series_is_refused():
    with pytest.raises(ec.InputError, match="always 3"):
        ec.certify([3] * 20)


@pytest.mark.parametrize("seed", range(3))
def test_an_alternation_that_stops_changes_and_one_that_dies_away_does_not(seed):
    t, noise = np.arange(100), 0.05 * np.random.default_rng(seed).normal(size=100)
    assert ec.certify((t < 50) * (-1.0) ** t + noise).verdict.kind == "changes"
    values = [3.0]
    for kick in noise:
        values.append(-0.85 * values[-1] + kick)
    assert ec.certify(values).verdict.kind != "changes"
