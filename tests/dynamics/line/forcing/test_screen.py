"""What `forced` refuses or withholds, and that each way on which it names is open."""

import math
import re
from fractions import Fraction
from itertools import accumulate

import numpy as np
import pytest

import exactconley as ec
from exactconley.cli import main
from exactconley.dynamics.line.forcing.prove import forced_unless_noisy


def orbit(f, count, start=0.123):
    return np.array(list(accumulate(range(count - 1), lambda x, _: f(x), initial=start)))


def logistic(r):
    return lambda x: r * x * (1 - x)


def of_series(series, error=None):
    return ec.forced(series[:-1], series[1:], error=error)


def refusal(series, error=None):
    with pytest.raises(ec.InputError) as caught:
        of_series(series, error)
    return str(caught.value)


def advised(message):
    return re.search(r"about (?:error=|--error )(\S*\d)", message)[1]


@pytest.mark.parametrize("error", [None, 1e-4])
@pytest.mark.parametrize(
    ("signal", "period"),
    [
        (lambda n: np.full(n, 0.5), 1),
        (lambda n: np.resize([0.5, 0.8], n), 2),
        (lambda n: np.resize([0.38, 0.83, 0.5, 0.87], n), 4),
        (lambda n: orbit(lambda x: 3 * x / (1 + 2 * x), n, 0.02), 1),
        (lambda n: 0.02 * np.arange(n), 0),
    ],
)
def test_noise_is_refused_or_harmless_and_so_is_the_bound_advised(signal, period, error):
    draw = np.random.default_rng(0)
    for count in (6, 9, 12, 20, 200):
        series = signal(count) + draw.normal(0, 0.01, count)
        try:
            result = of_series(series, error)
        except ec.InputError as refused:
            result = of_series(series, advised(str(refused)))
        assert result.entropy == 0 and (result.strongest_period or 0) <= period


def test_a_shuffled_chaotic_series_is_refused_under_its_rounding_error():
    series = orbit(logistic(3.9), 1000).round(3)
    assert of_series(series, "0.0005").entropy > 0.5
    shuffled = np.random.default_rng(0).permutation(series)
    message = refusal(shuffled, "0.0005")
    assert "look like noise beyond a measurement error of 0.0005" in message
    assert of_series(shuffled, advised(message)).entropy == 0


@pytest.mark.parametrize("true", [1e-5, 1e-3, 1e-2])
def test_the_bound_advised_is_near_the_true_one_and_keeps_the_chaos(true):
    series = orbit(logistic(3.9), 3000) + np.random.default_rng(0).uniform(-true, true, 3000)
    least = float(advised(refusal(series, true / 10)))
    assert true / 3 <= least <= true
    assert 0.4 < of_series(series, true).entropy <= of_series(series, least).entropy < 0.56


def test_rounded_values_are_told_their_rounding_error():
    series = orbit(logistic(3.9), 1000).round(3)
    for error in (None, 0, 1e-6):
        message = refusal(series, error)
        assert advised(message) == "0.0005" and "exact" not in message


def test_replicates_must_agree_within_the_bound():
    x = np.repeat(np.linspace(0, 1, 51), 5)
    y = 4 * x * (1 - x) + np.tile([-0.005, -0.002, 0, 0.002, 0.005], 51)
    assert ec.forced(x, y, error=0.005).has_period(3)
    with pytest.raises(ec.InputError, match="scatter more"):
        ec.forced(x, y, error=1e-4)


def test_a_cycle_that_repeats_exactly_is_no_noise():
    values = np.resize([0.15, 0.5, 0.95], 31)
    assert "repeats every 3" in str(of_series(values)) and not of_series(values).entropy
    order = values[:-1].argsort()
    assert ec.forced(values[:-1][order], values[1:][order]).strongest_period == 3


def test_one_stray_value_makes_no_chaos():
    series = orbit(lambda x: 0.8 * x + 0.2, 30)
    assert of_series(series).strongest_period is None
    for place, value in ((15, 0.2), (15, 3), (29, 0.05)):
        strayed = np.where(np.arange(30) == place, value, series)
        try:
            assert of_series(strayed).strongest_period is None
        except ec.InputError as refused:
            assert of_series(strayed, advised(str(refused))).entropy == 0


def test_samples_may_stop_just_past_a_turn():
    x = np.linspace(0, 0.765, 100)
    y = x * (3 - 4 * x) ** 2
    assert ec.forced(x, y).entropy > 0.9 * float(ec.forced(x, y, error=0).entropy) > 0.4


def test_a_small_example_needs_declaring_exact():
    message = refusal([0, 1, 2, 0])
    assert message.endswith("error=0") and "certify" not in message and "--" not in message
    assert of_series([0, 1, 2, 0], 0).strongest_period == 3
    assert of_series([0, 1, 2, 0], advised(message)).entropy == 0
    assert forced_unless_noisy(ec.Samples.of([0, 1, 2], [1, 2, 0])) is None
    assert "too few" in refusal([0, 1, 0])


def test_a_short_exact_orbit_shows_its_chaos():
    assert of_series(orbit(logistic(3.9), 20)).has_period(3)


@pytest.mark.parametrize(("shift", "unit"), [(10**30, 1), (0, Fraction(1, 10**400))])
def test_noise_that_floats_cannot_see_is_refused(shift, unit):
    series = [shift + unit * k for k in np.random.default_rng(0).permutation(40).tolist()]
    assert of_series(series, advised(refusal(series))).entropy == 0


@pytest.mark.parametrize("error", [None, 0, 1e-6, 0.01])
@pytest.mark.parametrize("count", [20, 200, 500])  # On 500, every sample is periodic.
def test_a_rotation_has_no_fixed_point_and_no_chaos(count, error):
    x = [Fraction(k, count) for k in range(count)]
    result = ec.forced(x, [(v + Fraction("0.382")) % 1 for v in x], error=error)
    assert (result.fixed_points, result.strongest_period, result.entropy) == ((), None, 0)
    [(low, high)] = result.jumps
    assert low < Fraction("0.618") <= high == low + Fraction(1, count)
    assert f"The samples jump in [{float(low)}, {float(high)}]" in str(result)


@pytest.mark.parametrize("error", [None, 0.003])
def test_what_does_not_rest_on_a_jump_is_kept(error):
    x = np.linspace(0, 1, 1000)
    result = ec.forced(x, (1.9 * x + 0.05) % 1, error=error)
    assert 0.9 * math.log(1.9) < result.entropy <= math.log(1.9) and len(result.jumps) == 1
    ec.verify(result.to_dict())
    # A chaotic piece beside a jump across the diagonal, with every row given twice.
    x = np.tile(np.linspace(0, 2, 1001), 2)
    result = ec.forced(x, np.where(x <= 1, 4 * x * (1 - x), 3), error=error)
    assert result.strongest_period == 3 and max(high for _, high in result.fixed_points) < 0.8


def test_sampling_a_steep_stretch_lifts_the_doubt():
    x = np.linspace(-1, 1, 40)
    assert ec.forced(x, np.tanh(-500 * x) / 2).fixed_points == ()
    x = np.r_[x, np.linspace(-0.01, 0.01, 10)]
    assert len(ec.forced(x, np.tanh(-500 * x) / 2).fixed_points) == 1


def test_the_command_names_its_own_options_and_reports_a_jump(tmp_path, capsys):
    path = tmp_path / "series.csv"
    np.savetxt(path, np.random.default_rng(0).random(30))
    assert main(["forced", str(path), "--series"]) == 2
    message = capsys.readouterr().err
    assert "without --sigma2" in message and "with --error 0" in message
    for error in (advised(message), "0"):
        assert main(["forced", str(path), "--series", "--error", error]) == 0
    np.savetxt(path, orbit(lambda x: (x + 0.382) % 1, 100))
    assert main(["forced", str(path), "--series", "--json"]) == 0
    assert "The samples jump in [0.6" in capsys.readouterr().err


def test_a_noisy_approach_to_a_fixed_point_may_line_up_by_chance():
    # The return map has two resolved laps, but the peak is made of noise.
    series = [0.05, 0.1314, 0.3187, 0.6058, 0.6755, 0.6052, 0.6657, 0.6215, 0.66, 0.6307, 0.6523]
    series.append(0.6368)
    assert of_series(series, 0).entropy > 0
    assert of_series(series, advised(refusal(series))).entropy == 0


def test_repeated_counts_do_not_fill_laps():
    series = [int(digit) for digit in "2735465372958583557149267050434455277574"]
    for seed in range(30):
        try:
            assert of_series(np.random.default_rng(seed).permutation(series), 0.5).entropy == 0
        except ec.InputError as refused:
            assert "look like noise" in str(refused)


@pytest.mark.parametrize("count", [9, 200])
def test_certify_takes_what_it_is_advised_for(count):
    series = np.random.default_rng(0).random(count)
    assert "use `certify` without sigma2" in refusal(series)
    assert "chaos" not in {each.kind for each in ec.certify(series[:-1], series[1:]).findings}


def test_values_past_the_floats_get_advice_too():
    x, y = [0, 1, 1, 2, 3, 3], [10**400, 0, 10**400, -(10**400), 0, 1]
    with pytest.raises(ec.InputError, match="one y for each x") as caught:
        ec.forced(x, y)
    assert ec.forced(x, y, error=advised(str(caught.value))).entropy == 0
