"""The figure of noisy samples shows the data, the fit, and no more than was proved."""

from functools import cache
from itertools import combinations

import numpy as np
import pytest

import exactconley as ec
from exactconley.dynamics.line.claims import Claims
from exactconley.dynamics.line.findings import cycle
from exactconley.plot.columns import thinned
from exactconley.plot.meanings import meanings

MAPS = {
    "period two": lambda x: 3.2 * x * (1 - x),
    "horseshoe": lambda x: 5 * x * (1 - x),
    "drift": lambda x: x + 2,
    "jump": lambda x: np.where(x < 0.5, 0.2 + 0.2 * x, 0.7 + 0.1 * x),
    "extinction": lambda x: 3 * x * x / (1 + 4 * x * x),
    "three wells": lambda x: x + 0.04 * np.sin(6 * np.pi * x),
}


@cache
def certified(name, space=None):
    x = np.linspace(0, 1, 200)
    return ec.certify(
        x, MAPS[name](x) + np.random.default_rng(0).normal(0, 0.004, 200), space=space
    )


def drawn(result, **options):
    """The panels by name, and what the map's legend names."""
    panels = {axes.get_label(): axes for axes in result.plot(**options).axes}
    artists, labels = panels["map"].get_legend_handles_labels()
    return panels, dict(zip(labels, artists, strict=True))


def test_the_band_holds_95_in_100_random_maps_at_each_place():
    result = ec.certify(*ec.read_pairs("example:heart", series="interval"))
    panels, named = drawn(result)
    assert panels["map"].get_ylabel() == "next interval"
    dots = np.c_[result.samples.x.floats, result.samples.y.floats]
    assert np.array_equal(named["107 samples"].get_offsets(), dots)
    (band,) = named["pointwise 95% credible band (estimate)"].get_paths()
    random, places = np.random.default_rng(0), np.array([0.5, 0.9, 1.4])
    for place, values in zip(
        places,
        np.array([result.model.guide().path(places, random) for _ in range(2000)]).T,
        strict=True,
    ):
        inside = band.contains_points(np.c_[np.full(2000, place), values])
        assert inside.mean() == pytest.approx(0.95, abs=0.015)


def test_orbits_are_marked_where_the_formula_has_them():
    panels, named = drawn(certified("period two"))
    low, high = (4.2 - np.sqrt(0.84)) / 6.4, (4.2 + np.sqrt(0.84)) / 6.4
    dots = np.array(sorted(named["stable orbit, period 2"].get_xydata().tolist()))
    assert dots == pytest.approx(np.array([[low, high], [high, low]]), abs=0.02)
    rows = [label.get_text() for label in panels["findings"].get_yticklabels()]
    assert sorted(rows) == ["repelling fixed point", "stable orbit, period 2"]


def test_a_node_says_stable_or_repelling_only_where_that_is_proved():
    result = certified("period two")
    assert meanings(result.tiles, result.findings) == {
        0: ["attractor, period 2", "stable orbit"],
        1: ["repelling fixed point"],
    }
    tiles_alone = Claims(result.lattice).findings
    assert meanings(result.tiles, tiles_alone) == {0: ["attractor, period 2"], 1: ["fixed point"]}
    # A repelling point elsewhere says nothing of these tiles.
    others = [cycle("repelling-fixed-point", result.lattice.samples, ((0, 1),))]
    assert meanings(result.tiles, others) == {}


def test_the_map_crosses_every_covering_box_without_a_tile():
    panels, named = drawn(certified("horseshoe"))
    assert set(panels) == {"map", "findings"} and "coverings for chaos" in named
    assert len(panels["map"].patches) >= 2
    for box in panels["map"].patches:
        (left, bottom), (right, top) = box.get_xy().min(axis=0), box.get_xy().max(axis=0)
        image = MAPS["horseshoe"](np.linspace(left, right, 1000))
        assert image.min() < bottom < top < image.max()


def test_with_nothing_claimed_the_data_fill_the_page():
    panels, named = drawn(certified("drift"), path_seed=0)
    assert panels["map"].figure.get_suptitle().startswith("Undecided") and len(panels) == 1
    assert panels["map"].get_ylim() == pytest.approx((2, 3), abs=0.1)
    assert {"200 samples", "fit", "one random map"} < set(named) and "diagonal" not in named


def test_exact_samples_with_nothing_claimed():
    result = ec.certify(*ec.read_pairs("example:6.2"), sigma2="1/16").claiming(Claims())
    panels, named = drawn(result)
    assert set(panels) == {"map"} and len(named["11 samples"].get_offsets()) == 11


def test_a_jump_is_marked():
    zone = drawn(certified("jump"))[1]["jump"].get_bbox()
    assert 0.4 < zone.x0 < 0.5 < zone.x1 < 0.6


def test_a_random_map_keeps_the_space():
    for seed in range(4):
        _, named = drawn(certified("extinction", (0, None)), path_seed=seed)
        assert named["one random map"].get_ydata().min() >= 0
    assert list(named["end of the space"].get_ydata()) == [0, 0]


def test_thinning_keeps_a_lone_sample_and_counts_all():
    x, y = np.random.default_rng(0).random((2, 300_000))
    y[1234] = 9
    rows, counts = thinned(x, y, (0, 10))
    assert 1234 in rows and len(rows) < 10_000 and counts.sum() == len(x)


@pytest.mark.parametrize("name", ["three wells", "horseshoe", "period two"])
def test_no_words_overlap_or_leave_the_page(name):
    panels, _ = drawn(certified(name), path_seed=0)
    figure = panels["map"].figure
    figure.draw_without_rendering()
    nodes = [text for text in panels["graph"].texts if text.get_text()] if "graph" in panels else []
    artists = [*(node.get_bbox_patch() for node in nodes), *panels["findings"].get_yticklabels()]
    boxes = [each.get_window_extent() for each in (*artists, *figure.legends)]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))
    assert all(figure.bbox.contains(*corner) for box in boxes for corner in box.corners())
