"""The screen for jumps, on maps whose jumps are known."""

from itertools import accumulate

import numpy as np
import pytest

import exactconley as ec
from exactconley.diagnosis.jumps import jumps


def lorenz(x):
    return 0.5 + np.where(x < 0.5, -1, 1) * (0.95 * abs(2 * x - 1) ** 0.6 - 0.5)


def rotation(x):
    return (x + 0.382) % 1


BROKEN = {
    "rotation": (rotation, 0.618),
    "circle map": (lambda x: (x + 0.5 - 0.1 * np.sin(2 * np.pi * x)) % 1, 0.5),
    "doubling": (lambda x: 2 * x % 1, 0.5),
    "Lorenz": (lorenz, 0.5),
    "step up": (lambda x: 0.2 + 0.2 * x + 0.4 * (x > 0.3), 0.3),
}
CONTINUOUS = {
    "logistic": lambda x: 4 * x * (1 - x),
    "switch": lambda x: 0.5 + 0.3 * np.tanh(8 * (x - 0.5)),
    "cusp": lambda x: 1 - np.sqrt(abs(2 * x - 1)),
    "tent": lambda x: 1 - abs(2 * x - 1),
    "three laps": lambda x: x * (3 - 4 * x) ** 2,
    "outlier": lambda x: x / 2 + (np.arange(len(x)) == len(x) // 3),
    "rounded": lambda x: (0.8 * x).round(1),
}


def places(x, y):
    order = np.argsort(x)
    return [(x[order[a]], x[order[b]]) for a, b in jumps(x[order], y[order])]


@pytest.mark.parametrize("count", [20, 200, 100_000])
@pytest.mark.parametrize("name", BROKEN)
def test_a_jump_is_found_between_its_neighbours(name, count):
    f, where = BROKEN[name]
    x = (np.arange(count) + 0.3) / count
    after = int(x.searchsorted(where))
    assert jumps(x, f(x)) == [(after - 1, after)]


@pytest.mark.parametrize("count", [100, 5000])
@pytest.mark.parametrize("name", BROKEN)
def test_noise_may_interleave_the_branches(name, count):
    f, where = BROKEN[name]
    draw = np.random.default_rng(0)
    x = draw.random(count)
    [(low, high)] = places(*(v + 0.01 * draw.normal(size=count) for v in (x, f(x))))
    assert where - 0.1 < low < where + 0.02 and where - 0.02 < high < where + 0.1


@pytest.mark.parametrize("count", [8, 11, 15])
def test_few_samples_show_a_saws_tooth_and_no_other_jump(count):
    x = np.linspace(0, 1, count)
    for y in ((x + 0.382) % 1, (0.6 - x) % 1, (x + 0.3 + np.sin(2 * np.pi * x) / 20) % 1):
        step = int(np.abs(np.diff(y)).argmax())
        assert jumps(x, y) == [(step, step + 1)]
    for y in (np.sin(7 * x), np.tanh(50 * (x - 0.45)), x * np.exp(3 - 12 * x), abs(x - 0.45)):
        assert jumps(x, y) == []


def test_an_orbit_bisection_repeats_and_a_jump_near_an_end():
    orbit = np.array(list(accumulate(range(20), lambda x, _: rotation(x), initial=0.1)))
    closing = np.r_[np.linspace(0, 1, 9), 0.618 + (-0.5) ** np.arange(4, 30)]
    for x in (orbit, closing, np.repeat(np.arange(20) / 20, 10)):
        [(low, high)] = places(x, rotation(x))
        assert low < 0.618 < high
    x = np.arange(100_000) / 100_000
    assert jumps(x, (x + 0.000105) % 1) == [(99_989, 99_990)]
    assert len(jumps(x, (10 * x + 0.5) % 1)) == 10


@pytest.mark.parametrize("name", CONTINUOUS)
def test_continuous_maps_pass(name):
    draw = np.random.default_rng(1)
    for count in (20, 50, 3000):
        for x in (np.linspace(0, 1, count), np.sort(draw.random(count))):
            assert jumps(x, CONTINUOUS[name](x)) == []


def test_a_steep_map_passes_once_it_is_resolved():
    coarse, fine = np.linspace(0, 1, 100), np.linspace(0, 1, 100_000)
    assert jumps(coarse, np.tanh(10_000 * (coarse - 0.5))) == [(49, 50)]
    assert jumps(fine, np.tanh(10_000 * (fine - 0.5))) == []


def test_noise_brownian_paths_and_periodic_orbits_pass():
    draw = np.random.default_rng(2)
    for count in (20, 60, 500) * 10:
        x, noise = np.sort(draw.random(count)), draw.normal(size=count)
        assert jumps(x, noise) == jumps(x, np.cumsum(noise * np.diff(x, prepend=0) ** 0.5)) == []
        for cycle in ([0.5, 1.3], [0.15, 0.5, 0.95], [0.38, 0.83, 0.5, 0.87]):
            series = np.resize(cycle, count) + draw.choice([0.001, 0.03]) * noise
            assert places(series[:-1], series[1:]) == []


@pytest.mark.parametrize("name", ["6.1", "6.2", "6.3"])
def test_the_papers_examples_pass(name):
    samples = ec.Samples.of(*ec.read_pairs(f"example:{name}"))
    assert jumps(samples.x.floats, samples.y.floats) == []


@pytest.mark.parametrize("unit", [1e-300, 1e300])
def test_the_unit_does_not_matter(unit):
    x = np.arange(20) / 20
    assert jumps(unit * x, unit * rotation(x)) == [(12, 13)]
