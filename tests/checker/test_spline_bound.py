"""The posterior and the chain bound, against SciPy's splines, dense algebra and simulation."""

import random
from itertools import pairwise

import mpmath
import numpy as np
import pytest
from dense_spline import dense
from flint import arb, arb_mat, fmpq, fmpq_mat
from scipy import stats

from exactconley.checker.line.space import Bounds
from exactconley.checker.spline import chain, posterior, probability
from exactconley.checker.spline.conditions import Condition, Conditions
from exactconley.checker.spline.posterior import Spline
from exactconley.checker.spline.student import tail
from exactconley.errors import UndecidedError
from exactconley.precision import working_precision


def case(seed, spell=lambda hundredths: f"{hundredths}e-2"):
    """A model on [-1, 2] with uneven weights and stiffness, and observations, some on knots."""
    rng = random.Random(seed)
    pieces, order = rng.choice([1, 3, 6]), rng.choice([2, 3])
    x = [-100, 0, 0, 100, 200, *(rng.randint(-100, 200) for _ in range(rng.randint(0, 20)))]
    rng.shuffle(x)
    y = [v * v // 200 + rng.randint(-20, 20) for v in x]
    model = {
        "kind": "spline",
        "range": ["-1", "2"],
        "pieces": pieces,
        "order": order,
        "stiffness": [str(rng.randint(1, 40) / 8) for _ in range(pieces + 3 - order)],
        "weights": [str(rng.randint(1, 40) / 8) for _ in range(pieces)],
        "floor": "0.03",
    }
    return model, {"x": list(map(spell, x)), "y": list(map(spell, y))}


def bounds(model, samples, cells, *stated):
    spline = Spline.of(model, samples, Bounds())
    keys = "derivative", "interval", "lower", "upper"
    listed = [dict(zip(keys, each, strict=True)) for each in stated]
    return probability.failure_bounds(spline, Conditions(spline.range, Bounds(), listed), cells)[:2]


def plain_bounds(model, samples, cells, derivative, interval, lower, upper):
    """The bounds as the format states them, with Bernstein points from values and slopes."""
    splines, c, scale, freedom = dense(model, samples)
    a, b = map(float, interval)
    cuts = sorted({*np.linspace(a, b, cells + 1), *(t for t in splines.t if a < t < b)})
    rows = [splines(a, derivative)]
    for u, v in pairwise(cuts):
        step = (v - u) / (3 - derivative)
        rows.append(splines(u, derivative) + step * splines(u, derivative + 1))
        rows += [] if derivative else [splines(v) - step * splines(v, 1)]
        rows.append(splines(v, derivative))
    forms = np.array(rows)
    joint = forms @ scale @ forms.T
    sizes = np.sqrt(np.diag(joint))
    angles = np.arccos(np.minimum(np.diag(joint, 1) / sizes[1:] / sizes[:-1], 1))
    least = most = 0
    for sign, barrier in ((-1, lower), (1, upper)):
        if barrier is not None:
            h = sign * (float(barrier) - forms @ c) / sizes
            tails = stats.t.sf(h, freedom)
            wedges = (
                angles
                / (2 * np.pi)
                * (1 + np.maximum(h[1:], h[:-1]) ** 2 / freedom) ** (-freedom / 2)
            )
            least = max(least, tails[:: 3 - derivative].max())
            most += tails[0] + np.maximum(np.diff(tails), 0).sum() + wedges.sum()
    return least, min(most, 1)


CONDITIONS = [
    (0, ["-0.875", "1.75"], "-0.4", "2.1"),
    (0, ["-1", "0.5"], "-0.02", None),
    (0, ["0", "1"], None, "0.45"),
    (0, ["-1", "2"], "0.5", "0.6"),
    (0, ["2", "2"], "1.7", "2.3"),
    (0, ["1", "1"], None, "0.6"),
    (1, ["-0.75", "1.25"], "-1.6", "1.9"),
    (1, ["0", "0"], "-0.3", None),
]


@pytest.mark.parametrize("seed", range(12))
def test_the_bounds_are_those_of_the_format(seed):
    for condition in CONDITIONS:
        ours = bounds(*case(seed), cells := 1 << seed % 4, condition)
        assert list(map(float, ours)) == pytest.approx(
            plain_bounds(*case(seed), cells, *condition), rel=1e-6
        )


def test_several_conditions_give_the_largest_lower_bound_and_the_sum_of_upper_ones():
    three = CONDITIONS[4], CONDITIONS[0], CONDITIONS[7]
    lows, highs = zip(*(plain_bounds(*case(3), 4, *each) for each in three), strict=True)
    assert sum(highs) < 1
    least, most = bounds(*case(3), 4, *three, (0, ["0", "1"], None, None))
    assert (float(least), float(most)) == pytest.approx((max(lows), sum(highs)), rel=1e-6)
    assert least.is_exact() and most.is_exact()
    assert bounds(*case(3), 4) == (0, 0)


@pytest.mark.parametrize("seed", range(4))
def test_the_bounds_hold_the_simulated_failure(seed):
    splines, c, scale, freedom = dense(*case(seed))
    draws = stats.multivariate_t(c, scale, df=freedom, seed=seed).rvs(20_000)
    for condition in CONDITIONS:
        derivative, interval, lower, upper = condition
        paths = draws @ splines(np.linspace(*map(float, interval), 60), derivative).T
        out = (paths <= float(lower or "-inf")) | (paths >= float(upper or "inf"))
        failure = out.any(axis=1).mean()
        error = 4 * np.sqrt((failure * (1 - failure) + 1e-4) / len(draws))
        least, most = bounds(*case(seed), 16, condition)
        assert least - error <= failure <= most + error


def test_ratios_and_short_batches_give_the_same_posterior(monkeypatch):
    expected = bounds(*case(5), 2, CONDITIONS[0])
    monkeypatch.setattr(posterior, "_BATCH", 2)
    for spell in ("{}/100".format, "{}e-2".format):
        for ours, true in zip(bounds(*case(5, spell), 2, CONDITIONS[0]), expected, strict=True):
            assert abs(ours / true - 1) < 1e-20


def test_an_observation_beside_a_knot_that_is_no_decimal_has_its_own_pieces_weight():
    model, _ = case(0)
    model |= {"range": ["1/14", "9/7"], "pieces": 3, "order": 3}
    model |= {"weights": ["1"] * 3, "stiffness": ["1"] * 3}
    digits = "0." + "476190" * 8  # The first knot is 10/21.
    samples = {"x": ["0.2", digits, digits + "5", "0.8809524"], "y": ["0"] * 4}
    sums = Spline.of(model, samples, Bounds()).sums
    assert [(each.piece, each.powers[0]) for each in sums] == [(0, 2), (1, 1), (2, 1)]


def test_the_elimination_holds_the_exact_inverse_at_any_precision():
    rng, size = random.Random(0), 9
    root = fmpq_mat(
        [[rng.randint(1, 9) * (0 <= j - i <= 3) for j in range(size)] for i in range(size)]
    )
    matrix, right = root.transpose() * root, [rng.randint(-9, 9) for _ in range(size)]
    inverse = matrix.inv()
    solution = (inverse * fmpq_mat(size, 1, right)).entries()
    for precision in (8, 200):
        with working_precision(precision):
            band = {
                (i, j): arb(matrix[i, j]) for i in range(size) for j in range(i, min(i + 4, size))
            }
            centre, ours = posterior._solve(band, list(map(arb, right)))
        pairs = [*zip(centre, solution, strict=True), *((ours[at], inverse[at]) for at in band)]
        with working_precision(400):
            assert all(not ball.is_finite() or ball.overlaps(arb(true)) for ball, true in pairs)
    assert all(ball.rad() < 1e-30 for ball, _ in pairs)


def nearly_exact(power):
    """Five exact samples of x², under a model that is as good as flat between them."""
    model = {"kind": "spline", "range": ["0", "4"], "pieces": 40, "order": 3}
    model |= {"stiffness": [f"1e-{power}"] * 40, "weights": ["1"] * 40, "floor": f"2e-{2 * power}"}
    return model, {"x": list("01234"), "y": ["0", "1", "4", "9", "16"]}


def test_the_precision_rises_until_an_ill_conditioned_posterior_is_sharp(monkeypatch):
    # At a sample, f has the centre y and the scale 1e-300, with two degrees of freedom.
    condition = (0, ["2", "2"], None, "4." + "0" * 299 + "4")
    for end in bounds(*nearly_exact(300), 1, condition):
        assert float(end) == pytest.approx(1 / 2 - 2 / 18**0.5, rel=1e-12)
    monkeypatch.setattr(probability, "_PRECISIONS", [512, 1024])
    with pytest.raises(UndecidedError, match="ill-conditioned"):
        bounds(*nearly_exact(300), 1, condition)


def test_many_cells_do_not_get_the_precision_of_the_elimination(monkeypatch):
    condition = (0, ["2", "2"], None, "4." + "0" * 299 + "4")
    monkeypatch.setattr(probability, "_FEW_BITS", 512)
    monkeypatch.setattr(probability, "_ALL_BITS", 2**16)
    assert bounds(*nearly_exact(300), 1, condition)[1] < 0.03
    with pytest.raises(UndecidedError, match="ill-conditioned"):
        bounds(*nearly_exact(300), 128, condition)


@pytest.mark.parametrize("freedom", [1, 2, 7, 400, 10**6])
def test_the_tail_has_25_digits_everywhere(freedom):
    context = mpmath.mp.clone()
    context.dps = 45
    nu = context.mpf(freedom)
    peak = context.gammaprod([(nu + 1) / 2], [nu / 2]) / context.sqrt(nu * context.pi)
    for h in (0, 1.5, 12, 12.125, 2**20):
        # The density relative to its value at h, over a stretch in which it falls by about e.
        base, reach = nu + h * h, (nu + h * h) / (nu + 1) / (1 + h)

        def ratio(t, h=h, base=base, reach=reach):
            return ((nu + (h + reach * t) ** 2) / base) ** (-(nu + 1) / 2)

        area = reach * context.quad(ratio, [0, 4, context.inf])
        true = peak * (base / nu) ** (-(nu + 1) / 2) * area
        with working_precision(200):
            ours = tail(arb(h), freedom)
            assert ours.overlaps(arb(str(true)) * arb(1, 1e-36)) and ours.rel_accuracy_bits() > 83
            assert (ours + tail(arb(-h), freedom)).contains(1)


@pytest.mark.parametrize("h", [-20, 0, 1, 12, 20])
def test_the_tail_allows_for_its_arguments_radius(h):
    with working_precision(100):
        ball = arb(h, 2**-10)
        assert all(tail(ball, 5).contains(tail(end, 5)) for end in (ball.lower(), ball.upper()))


def test_a_vague_correlation_counts_as_the_lowest_that_it_may_be():
    heights = [arb(0), arb(0)]
    # At the height 0 the bound is exact: one of two is positive with chance 1/2 + θ/2π.
    for correlation, chance in (
        (arb(0.75, 0.25), fmpq(2, 3)),
        (arb(-1, 1), 1),
        (arb(1), fmpq(1, 2)),
    ):
        assert abs(chain.crossing(heights, [correlation], 3) - chance) < 1e-7


def blurred(cubics, radius):
    """The same posterior, with each cubic's constant term known only to within a radius."""
    blur = arb_mat([[arb(0, radius)], [0], [0], [0]])
    return [cubic._replace(centre=cubic.centre + blur) for cubic in cubics]


def test_wide_balls_are_refused_or_rounded_outward(monkeypatch):
    spline = Spline.of(*case(5), Bounds())
    assert len(spline.weights) == 6
    condition = Condition(0, (fmpq(-1, 2), fmpq(3, 2)), Bounds(None, fmpq(7, 5)))
    with working_precision(512):
        cubics = spline.posterior()
        least, most = chain.failure(spline, cubics, condition, 2)
        assert min(least.rel_accuracy_bits(), most.rel_accuracy_bits()) > 90
        for wide in (blurred(cubics, 1e-30), cubics[:3] + blurred(cubics[3:], 1e-30)):
            with pytest.raises(chain.ImpreciseError):
                chain.failure(spline, wide, condition, 2)
        monkeypatch.setattr(chain, "_BITS", 0)
        low, high = chain.failure(spline, blurred(cubics, 0.01), condition, 2)
        assert low < least < most < high


def test_the_sum_is_rounded_outward(monkeypatch):
    monkeypatch.setattr(chain, "failure", lambda *_: (arb(0.25, 0.125), arb(0.5, 0.125)))
    least, most = bounds(*case(0), 1, CONDITIONS[0])
    assert least <= 0.125 and most >= 0.625
