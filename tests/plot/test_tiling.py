"""The figure shows what the lattice says, at every size."""

import subprocess
import sys
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex

import exactconley as ec
from exactconley.models.brownian.floats.guide import BrownianGuide
from exactconley.plot.columns import COLUMNS, column_cuts, outline
from exactconley.plot.figures import save_figure
from exactconley.plot.fit import sample_path
from exactconley.plot.morse import PALETTE, TRIVIAL, MorseDiagram, tint


def period_two(**options):
    blocks = [[(0.2, 0.4), (0.6, 0.8)], [(0.2, 0.8)]]
    return ec.certify(*ec.read_pairs("example:6.3"), sigma2="1/16", blocks=blocks, **options)


def stairs(attractors):
    x = np.arange(5.0 * attractors)
    return ec.finest_lattice(ec.Samples.of(x, x // 5 * 5 + 2.2))


def finest(samples, sigma2):
    return ec.certify(samples.x, samples.y, sigma2=sigma2, blocks="finest", digits=3)


def panels(certificate, **options):
    figure = certificate.plot(**options)
    return figure, {axes.get_label(): axes for axes in figure.axes}


def fills_at(axes, x, y):
    """The outline colours of the filled regions that hold a point."""
    return {
        to_hex(region.get_edgecolor()[0]).upper()
        for region in axes.collections
        if isinstance(region, PolyCollection)
        and any(path.contains_point((float(x), float(y))) for path in region.get_paths())
    }


@pytest.mark.parametrize("domain", [None, [(0.2, 0.8)]])
def test_each_edge_has_its_image_band_tile_and_risk(domain):
    certificate = period_two(domain=domain)
    _, axes = panels(certificate)
    edges, x = dict(certificate.edges()), certificate.samples.x
    for n in range(1, 11):
        middle = (x[n - 1] + x[n]) / 2
        if n not in edges:
            assert not fills_at(axes["tiles"], middle, 0.5) | fills_at(axes["map"], middle, 0.55)
            continue
        tile = certificate.lattice.tile_of(n)
        colour = PALETTE[tile.position if tile.index.rank else TRIVIAL]
        assert fills_at(axes["tiles"], middle, 0.5) == {colour}
        for k in range(1, 11):
            found = fills_at(axes["map"], middle, (x[k - 1] + x[k]) / 2)
            assert (tint(colour, 0.45 if tile.position else 1).upper() in found) == (
                k in certificate.lattice.f_k(n)
            )
            assert ("#666666" in found) == (k in certificate.samples.f_mu(n))
        risk = float(edges[n].escape.upper.log10())
        assert fills_at(axes["risk"], middle, risk - 0.01) == {colour}
        assert not fills_at(axes["risk"], middle, risk + 0.01)


def test_the_words():
    figure, axes = panels(period_two())
    assert figure.get_suptitle().startswith("Undecided: x alternates between about")
    words = " ".join(figure.get_suptitle().split())
    assert "at least 0.1189 " in words and words.endswith("which is short of 0.95.")
    assert axes["risk"].get_title().startswith("Estimated risk")
    assert axes["risk"].get_title().endswith("= 0.0625")
    nodes = [text.get_text() for text in axes["graph"].texts if text.get_text()]
    assert nodes == [
        "0: attractor, period 2\n$H_0$: $x^{2} - 1$",
        "1: fixed point\n$H_1$: $x + 1$",
        "2\ntrivial index",
    ]


def test_a_title_stays_text(tmp_path):
    figure, _ = panels(period_two(), title=r"$\nosuch{$ & <b>", path_seed=0)
    save_figure(figure, tmp_path / "figure.pdf")
    assert figure.get_suptitle() == r"$\nosuch{$ & <b>"


@pytest.mark.parametrize("option", [{"path_seed": -1}, {"path_seed": 0.5}, {"title": 3}])
def test_bad_options(option):
    with pytest.raises(ec.InputError, match=next(iter(option))):
        panels(period_two(), **option)


def test_a_large_figure_is_a_small_file(tmp_path):
    x = np.linspace(0.02, 0.99, 30_000)
    lattice = ec.finest_lattice(ec.Samples.of(x, 3.835 * x * (1 - x)))
    figure = finest(lattice.samples, "1/1000").plot(path_seed=1)
    save_figure(figure, tmp_path / "figure.svg")
    assert (tmp_path / "figure.svg").stat().st_size < 400_000


def test_numbers_past_floats_are_rescaled_and_say_so():
    x, y = ["0", "1e400", "2e400"], [".5e400", ".5e400", "1e900"]
    _, axes = panels(ec.certify(x, y, sigma2="1e398", blocks="finest"), path_seed=1)
    assert "rescaled" in axes["risk"].get_xlabel()
    assert fills_at(axes["tiles"], 0.25, 0.5) == {PALETTE[0]}


def test_thinning_keeps_spikes_and_long_edges():
    rng = np.random.default_rng(0)
    x = np.sort(np.r_[rng.random(50_000), 3 + rng.random(50_000)])
    y = np.zeros(len(x))
    y[[1234, 49_999, 70_000]] = 5, 1, -7
    thin = outline(x, y)
    assert len(thin[0]) <= 3 * COLUMNS
    assert (thin[1].min(), thin[1].max()) == (-7, 5)
    assert np.interp(2, *thin) == np.interp(2, x, y)
    cuts = column_cuts(x)
    assert np.all((np.diff(cuts) == 1) | (np.diff(x[cuts]) <= 2 * 4 / COLUMNS))


def test_a_random_map_is_a_bridge_on_each_edge():
    x = np.arange(0, 16_000, 4.0)
    samples = ec.Samples.of(x, np.cos(x))
    t, path = sample_path(BrownianGuide.of(samples, Fraction(9)), 0)
    assert np.interp(x, t, path) == pytest.approx(np.cos(x))
    away = np.interp(x[1:] - 2, t, path) - np.interp(x[1:] - 2, x, np.cos(x))
    assert away.var() == pytest.approx(9 * 4 / 4, rel=0.08)


def test_the_graph_keeps_the_order_of_the_nontrivial_tiles():
    x = np.linspace(0.02, 0.99, 3000)
    for lattice in stairs(3), ec.finest_lattice(ec.Samples.of(x, 3.55 * x * (1 - x))):
        tiles = [tile for tile in lattice.tiles if tile.index.rank]
        above = {(s, t) for s, t in product(tiles, tiles) if s != t and t.gamma <= s.gamma}
        direct = {
            (s, t) for s, t in above if not any((s, u) in above and (u, t) in above for u in tiles)
        }
        diagram = MorseDiagram.of(lattice.tiles, [], "tile")
        drawn = [tile for (tile,) in diagram.boxes]
        arrows = {(drawn[k], drawn[j]) for k, lowers in enumerate(diagram.arrows) for j in lowers}
        assert direct and arrows == direct


def test_hundreds_of_attractors_share_a_box():
    (graph,) = (a for a in finest(stairs(300).samples, 1).plot().axes if a.get_label() == "graph")
    assert graph.get_title() == "Morse graph: 599 of 1,499 tiles"
    assert [text.get_text() for text in graph.texts] == [
        "300 tiles: attractor\n$H_0$: $x - 1$",
        "299 tiles: fixed point\n$H_1$: $x - 1$",
        "",
    ]


def test_importing_loads_no_matplotlib():
    code = "import sys, exactconley.plot.tiling, exactconley.plot.dot; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "exactconley.plot.morse" in loaded and "matplotlib" not in loaded
