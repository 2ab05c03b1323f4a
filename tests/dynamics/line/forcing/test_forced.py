"""`forced` against brute force on the interpolant, and against maps whose entropy is known."""

import itertools
import json
import math
import pickle
import random
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from interpolant import interpolant_periods, markov_entropy

import exactconley as ec
from exactconley.checker.forced import verify_forced
from exactconley.cli import main
from exactconley.dynamics.line.forcing.measurements import Measurements
from exactconley.dynamics.line.forcing.periods import _has_least_period, strongest_cycle
from exactconley.dynamics.line.forcing.prove import forced_unless_noisy
from exactconley.dynamics.line.forcing.witnesses import witnessed
from exactconley.exact.column import Column

BAND_MERGING = 3.6785735104283224


def verified(result):
    verify_forced(json.loads(json.dumps(result.to_dict())))
    return result


def checked(x, y, error=0):
    return verified(ec.forced(x, y, error=error))


def unscreened(x, y, error, gaps=()):
    """The proof alone, which takes the bound on trust however few the samples are."""
    x, y = (Column.of(values, "") for values in zip(*sorted(zip(x, y, strict=True)), strict=True))
    return verified(witnessed(Measurements(x, y, Fraction(error), gaps)))


def logistic_orbit(r, count=10_000):
    steps = itertools.accumulate(range(count), lambda x, _: r * x * (1 - x), initial=0.123)
    return np.array(list(steps))


def test_markov_data_give_exactly_the_interpolants_periods_and_entropy():
    rng = random.Random(0)
    cases = [*itertools.product(range(-1, 4), repeat=3)]
    cases += [[rng.randint(-1, n) for _ in range(n)] for n in (4, 5, 6) for _ in range(25)]
    for y in cases:
        result = checked(range(len(y)), y)
        assert result.periods(4) == interpolant_periods(range(len(y)), y, 4), y
        assert float(result.entropy) == pytest.approx(markov_entropy(y), abs=1e-4), y


def test_no_period_is_claimed_that_a_map_within_the_error_lacks():
    rng, claims = random.Random(1), 0
    for _ in range(80):
        error = rng.choice([0, Fraction(1, 4), Fraction(1, 2)])
        x = sorted(rng.sample(range(13), 5))
        y = [Fraction(rng.randint(-4, 28), 2) for _ in x]
        seen_x, seen_y = ([v + error * rng.choice([-1, 1]) for v in true] for true in (x, y))
        result = unscreened(seen_x, seen_y, error)
        assert set(result.periods(4)) <= set(interpolant_periods(x, y, 4))
        for low, high in result.fixed_points:
            inside = [q - p for p, q in zip(x, y, strict=True) if low <= p <= high]
            assert min(inside) <= 0 <= max(inside)
        claims += result.has_period(2)
    assert claims > 15


@pytest.mark.parametrize(
    ("y", "period", "words"),
    [
        ([5, 6], None, "none proved"),
        ([3, 1, -1], 1, "1"),  # Its 2-walk is followed by the fixed sample alone.
        ([2, 1, 0], 2, "1, 2"),
        ([2, 3, 1, 0], 4, "1, 2, 4"),
        ([3, 4, 5, 1, 2, 0], 6, "1, 2, and every multiple of 2"),
        ([2, 4, 3, 1, 0], 5, "1, every even number, and every odd number from 5 on"),
        (
            [5, 6, 7, 8, 9, 2, 4, 3, 1, 0],
            10,
            "1, 2, every multiple of 4, and those of 2 from 10 on",
        ),
        ([1, 2, 0], 3, "all"),
    ],
)
def test_known_patterns(y, period, words):
    result = checked(range(len(y)), y)
    assert (result.strongest_period, result.describe_periods()) == (period, words)
    assert result.periods(8 if period != 3 else 5) == interpolant_periods(
        range(len(y)), y, 8 if period != 3 else 5
    )


def test_a_stefan_cycle_forces_no_shorter_odd_period():
    y = [20, *range(40, 20, -1), *range(19, -1, -1)]
    result = checked(range(41), y)
    assert result.periods(45) == (1, *range(2, 41, 2), 41, 42, 43, 44, 45)
    assert float(result.entropy) == pytest.approx(markov_entropy(y), abs=1e-9)


@pytest.mark.parametrize("count", [1000, 1001])
def test_a_repelling_two_cycle_in_one_lap(count):
    x = np.linspace(-1, 1, count)
    assert checked(x, -2 * x**3).strongest_period == 2


@pytest.mark.parametrize("y", [[10, 7, 4, 4, 0], [8, 4, 4, 1, -2]])
def test_a_two_cycle_around_a_fixed_sample(y):
    assert checked([0, 2, 4, 6, 8], y).strongest_period == 2


@pytest.mark.parametrize(("r", "true"), [(4, math.log(2)), (BAND_MERGING, math.log(2) / 2)])
def test_logistic_entropy(r, true):
    orbit, grid = logistic_orbit(r), np.linspace(0, 1, 10_000)
    noisy = orbit + np.random.default_rng(0).uniform(-1e-4, 1e-4, len(orbit))
    rounded = orbit.round(4)  # Many x's repeat.
    for result in (
        checked(orbit[:-1], orbit[1:], error=None),
        checked(grid, r * grid * (1 - grid), error=None),
        *(checked(seen[:-1], seen[1:], error=1e-4) for seen in (orbit, noisy, rounded)),
    ):
        assert 0.96 * true <= result.entropy <= true
        assert result.strongest_period == (3 if r == 4 else 6)


@pytest.mark.parametrize("error", [None, 1e-4])
@pytest.mark.parametrize("laps", [3, 8, 100])
def test_chebyshev_polynomials(laps, error):
    x = np.linspace(-1, 1, 20_000)
    result = checked(x, np.cos(laps * np.arccos(x)), error=error)
    assert 0.98 * math.log(laps) <= result.entropy <= math.log(laps)


@pytest.mark.parametrize(("r", "period"), [(2.9, 1), (3.2, 2), (3.5, 4)])
def test_rounding_in_a_settled_orbit_is_not_dynamics(r, period):
    orbit = logistic_orbit(r, 2000)
    result = checked(orbit[:-1], orbit[1:], error=None)
    assert (result.entropy, result.strongest_period) == (0, period)


def test_noise_declared_exact_is_chaos():
    x, y = np.random.default_rng(0).random((2, 5000))
    assert checked(x, y, error=0).entropy > 5


def test_the_report_gets_the_same_result():
    orbit = logistic_orbit(3.9, 100)
    x, y = orbit[:-1], orbit[1:]
    assert forced_unless_noisy(ec.Samples.of(x, y)) == checked(x, y, error=None)


@pytest.mark.parametrize("unit", [Fraction(1, 10**400), Fraction(1, 3), 10**400])
@pytest.mark.parametrize("shift", [0, 10**30])
def test_values_that_floats_cannot_tell_apart(unit, shift):
    x, y = ([(shift + v) * unit for v in values] for values in ([0, 1, 2], [1, 2, 0]))
    result = checked(x, y)
    assert (result.entropy, result.strongest_period) == (Decimal("0.481211825059"), 3)
    assert result.fixed_points == ((x[1], x[2]),)
    assert "all" in str(result)


def test_a_covering_must_clear_twice_the_error():
    x, y = [0, 5, 10], [-1, 11, -1]
    assert unscreened(x, y, "0.499").entropy == Decimal("0.693147180559")
    assert unscreened(x, y, "0.5").entropy == 0
    assert unscreened(x, [-1, 12, -1], "0.5").entropy == 0
    assert unscreened(x, [-2, 11, -2], "0.5").entropy == 0


def test_fixed_points_are_widened_by_the_error():
    assert checked([0, 1, 2, 3], [1, 1, 3, 2]).fixed_points == ((1, 1), (2, 3))
    assert unscreened([0, 1, 2], [1, 1.1, 1], 0.25).fixed_points == ((-0.25, 2.25),)
    assert checked([0, 2], [0.4, 1], error=0.25).fixed_points == ()


def test_a_tie_between_floats_is_no_fixed_point():
    x = range(1, 20_000)
    assert checked(x, [v + Fraction(1, 10**30) for v in x]).fixed_points == ()


def test_runs_that_the_errors_could_overlap_prove_no_period():
    def proves(third):
        x, y = Column.of([0, 5, third, 10], "x"), Column.of([12, 2, 8, -2], "y")
        return _has_least_period(Measurements(x, y, Fraction(1, 2)), ((0, 1), (2, 3)))

    assert proves(6) and not proves(5.9)


def test_printed_bounds_round_outward():
    text = str(ec.forced(["1/3", "2/3", 1], ["2/3", "1/3", "4/3"], error=0))
    assert "in [0.333333, 0.666667], in [0.666666, 1]" in text
    assert "at least 0.481211" in str(checked([0, 1, 2], [1, 2, 0]))  # It is 0.4812118...


def test_results_pickle_and_ignore_the_order_of_rows():
    orbit = logistic_orbit(3.9, 1000).round(3)
    result = ec.forced(orbit[:-1], orbit[1:], error="0.0005")
    assert pickle.loads(pickle.dumps(result)) == result
    assert ec.forced(orbit[-2::-1], orbit[:0:-1], error="0.0005") == result


@pytest.mark.parametrize(
    ("x", "y", "error", "message"),
    [
        ([0, 0, 1], [0, 1, 1], None, "measurement error"),
        ([0, 0, 1], [0, 1, 1], 0, "one y for each x"),
        ([0, 1], [0, 1], -1, "negative"),
        ([0, 1], [0, 1], "small", "error"),
        ([0, 1], [0], 1, "one y for each"),
        ([], [], 1, "two or more"),
        ([1, 1], [1, 2], 1, "every x is 1"),
    ],
)
def test_bad_input(x, y, error, message):
    with pytest.raises(ec.InputError, match=message):
        ec.forced(x, y, error=error)


@pytest.mark.parametrize("k", [0, -1, 2.0, "3"])
def test_bad_periods(k):
    with pytest.raises(ec.InputError, match="whole number"):
        checked([0, 1], [1, 0]).has_period(k)


def test_the_command(tmp_path, capsys):
    orbit = logistic_orbit(3.9, 500)
    series, output = tmp_path / "series.csv", tmp_path / "forced.json"
    series.write_text("size\n" + "\n".join(map(str, orbit)))
    expected = ec.forced(orbit[:-1], orbit[1:], error="1e-3")
    words = ["forced", str(series), "--series", "--error", "1e-3"]
    assert main([*words, "-o", str(output)]) == 0
    assert capsys.readouterr().out.startswith(f"{expected}\n\nRead ")
    assert main([*words, "--json"]) == 0
    assert capsys.readouterr().out == output.read_text()
    assert json.loads(output.read_text()) == expected.to_dict()
    series.write_text("1\n2\n1\n3\n")
    assert main(["forced", str(series), "--series"]) == 2
    assert "line 3" in capsys.readouterr().err


def test_nothing_is_claimed_across_a_gap():
    rng, claims = random.Random(2), 0
    for _ in range(40):
        y, a = [rng.randint(0, 6) for _ in range(7)], rng.randrange(6)
        result = unscreened(range(7), y, 0, [(a, a + 1)])
        pieces = [piece for piece in (range(a + 1), range(a + 1, 7)) if len(piece) > 1]
        true = {k for p in pieces for k in interpolant_periods(p, y[p.start : p.stop], 4)}
        assert set(result.periods(4)) - {1} == true - {1}
        x = result.witnesses.x
        spans = [*result.fixed_points, *((x[i], x[j]) for i, j in result.witnesses.runs)]
        assert all(high <= a or a + 1 <= low for low, high in spans)
        claims += result.has_period(2)
    assert claims > 10


def test_a_cycle_of_samples_proves_nothing_under_an_error_bound():
    assert unscreened([0, 1], [1, 0], "0.01").strongest_period == 1


def test_a_cycle_with_two_points_as_close_as_rounding_is_used_only_if_declared():
    x = [0.3, 0.8, 0.5, 0.8 + 1e-14]
    x, y = (
        Column.of(values, "")
        for values in zip(*sorted(zip(x, x[1:] + x[:1], strict=True)), strict=True)
    )
    assert len(strongest_cycle(Measurements(x, y, Fraction(0)))) == 4
    assert strongest_cycle(Measurements(x, y, None)) == ()


def test_rounding_is_judged_by_the_size_of_x_or_its_range_whichever_is_less():
    def apart(*x):
        return Measurements(Column.of(x, "x"), Column.of(x, "y"), None).apart(0, 1)

    assert apart(1e-20, 2e-20, 1) and apart(10**6, 10**6 + 1e-9, 10**6 + 1)
    assert not apart(1, 1 + 1e-14, 2)


def test_fixed_points_whose_intervals_overlap_count_once():
    assert len(unscreened([10, 12, 14], [11, 11, 15], "0.1").fixed_points) == 1
    assert len(unscreened([10, 12, 12.2, 14], [11, 11, 11, 15], "0.1").fixed_points) == 2


def test_a_narrow_interval_is_printed_with_enough_digits():
    x = ["1000.00000011", "1000.00000012"]
    assert "in [1000.00000011, 1000.00000012]" in str(checked(x, [1001, 999]))


def test_many_samples_get_the_signs_that_few_do(monkeypatch):
    x, y = Column.of(range(5), "x"), Column.of([1, 1, 3, 2, 4], "y")
    for few in (100, 0):
        monkeypatch.setattr("exactconley.dynamics.line.forcing.measurements.FEW", few)
        data = Measurements(x, y, None)
        assert data.slopes().tolist() == [0, 1, -1, 1] and data.sides().tolist() == [1, 0, 1, -1, 0]


def test_a_branch_is_kept_where_the_error_blurs_the_rows_beside_a_gap():
    x = np.linspace(0, 1, 400)
    assert unscreened(x, 2 * x - (x > 0.5), "0.005", [(199, 200)]).entropy > 0.6
