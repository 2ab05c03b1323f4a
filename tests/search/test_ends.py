"""The tables of costs and the choice among them, against one option at a time."""

from itertools import product

import numpy as np
import pytest

from exactconley.models.choice import model_for
from exactconley.search.ends import Costs, Room, _cheapest_loop, _loop_cost


@pytest.mark.parametrize("period", [1, 2, 3, 5])
def test_the_cheapest_loop(period):
    rng = np.random.default_rng(period)
    for _ in range(20):
        sizes = rng.integers(1, 5, period)
        tables = [rng.random(shape) ** 4 for shape in zip(sizes, np.roll(sizes, -1), strict=True)]
        costs = [_loop_cost(tables, list(states)) for states in product(*map(range, sizes))]
        assert _loop_cost(tables, _cheapest_loop(tables)) == pytest.approx(min(costs))


@pytest.mark.parametrize("sigma2", [2, None])
def test_a_table_has_the_cost_of_each_option(sigma2):
    x = np.linspace(0, 1, 101)
    y = 0.5 + 0.7 * (x - 0.5) + np.random.default_rng(0).normal(0, 0.06, 101) * (sigma2 is None)
    guide = model_for(x, y, sigma2).guide()
    starts, stops = (guide.x.searchsorted(ends).tolist() for ends in ([0.2, 0.25], [0.7, 0.8, 0.9]))
    lows, highs = (
        guide.x.searchsorted(ends).tolist() for ends in ([0.24, 0.26, 0.27], [0.8, 0.81])
    )
    costs = Costs.of(guide, 0.05)
    table = costs._table([starts, stops], [lows, highs], Room((), ()))
    expected = [
        [costs.of_runs([run], band) for band in product(lows, highs)]
        for run in product(starts, stops)
    ]
    assert table == pytest.approx(np.array(expected), abs=1e-11) and 1e-3 < table.max() < 100
