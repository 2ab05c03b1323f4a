import math
import pickle
import subprocess
import sys
from bisect import bisect_right
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest
from varied_lattices import logistic, plateaus, varied_lattice

import exactconley as ec
from exactconley.dynamics.line.runs import merged, without
from exactconley.dynamics.line.tile_findings import findings

LATTICES = [varied_lattice(seed) for seed in range(120)]


class Path:
    """A simulated path of the model, linear between a few points of each edge, and exact."""

    def __init__(self, samples, sigma2, seed, parts=4):
        rng = np.random.default_rng(seed)
        self.x, self.y = [samples.x[0]], [samples.y[0]]
        for n in range(samples.edges):
            step = (samples.x[n + 1] - samples.x[n]) / parts
            walk = rng.normal(0, math.sqrt(sigma2 * step), parts).cumsum()
            for k in range(1, parts + 1):
                noise = Fraction(round((walk[k - 1] - walk[-1] * k / parts) * 2**20), 2**20)
                self.x.append(samples.x[n] + k * step)
                self.y.append(samples.y[n] + (samples.y[n + 1] - samples.y[n]) * k / parts + noise)

    def __call__(self, x):
        k = min(max(bisect_right(self.x, x), 1), len(self.x) - 1)
        slope = (self.y[k] - self.y[k - 1]) / (self.x[k] - self.x[k - 1])
        return self.y[k - 1] + slope * (x - self.x[k - 1])

    def knots(self, low, high):
        return [low, *self.x[bisect_right(self.x, low) : bisect_right(self.x, high)], high]

    def image(self, low, high):
        values = [self(x) for x in self.knots(low, high)]
        return min(values), max(values)

    def orbit(self, itinerary):
        """A periodic orbit with this itinerary, by a search through the linear pieces."""

        def search(step, start, end, image_start, image_end):
            if step == len(itinerary):
                below, above = image_start - start, image_end - end
                if below * above > 0:
                    return None
                return start + (end - start) * below / (below - above) if below else start
            low, high = sorted((image_start, image_end))
            low, high = max(low, itinerary[step][0]), min(high, itinerary[step][1])
            scale = (end - start) / (image_end - image_start)
            for a, b in pairwise(self.knots(low, high) if low < high else []):
                piece = (start + (z - image_start) * scale for z in (a, b))
                if a < b and (x := search(step + 1, *piece, self(a), self(b))) is not None:
                    return x
            return None

        points = [search(0, *itinerary[0], *itinerary[0])]
        while len(points) <= len(itinerary):
            points.append(self(points[-1]))
        return points

    def keeps(self, lattice):
        return all(
            lattice.band(n)[0] < low and high < lattice.band(n)[1]
            for start, stop in lattice.domain.runs
            for n in range(start + 1, stop + 1)
            for low, high in [self.image(*lattice.samples.interval((n - 1, n)))]
        )

    def lingers(self, tiles):
        """Whether some point visits these tiles in turn."""
        places = tiles[0].intervals
        for tile in tiles[1:]:
            images = [self.image(*place) for place in places]
            cuts = [(max(a, c), min(b, d)) for a, b in images for c, d in tile.intervals]
            places = merged((a, b) for a, b in cuts if a <= b)
        return bool(places)


def locate(finding, path):
    *points, back = path.orbit(finding.intervals)
    assert back == points[0]
    assert len(set(points)) == finding.period
    assert all(a <= x <= b for x, (a, b) in zip(points, finding.intervals, strict=True))


def test_paths_that_keep_the_blocks_have_everything_that_is_found():
    seen = Counter()
    for seed, lattice in enumerate(LATTICES[:40]):
        path = Path(lattice.samples, 0.01, seed, parts=2)
        assert path.keeps(lattice)
        for finding in findings(lattice):
            if finding.kind == "attractor":
                route = finding.intervals
                for here, (low, high) in zip(route, route[1:] + route[:1], strict=True):
                    assert all(low < end < high for end in path.image(*here))
            elif finding.kind == "connecting-orbit":
                ends = lattice.tiles[finding.tile], lattice.tiles[finding.to]
                assert path.lingers([ends[0]] * 8 + [ends[1]] * 8)
            elif finding.period and (finding.period <= 6 or seed < 4):
                locate(finding, path)
            seen[finding.kind] += 1
    assert len(seen) == 6
    assert min(seen.values()) >= 10


def test_paths_that_break_the_blocks_keep_what_every_interpolant_has():
    located = 0
    for seed, lattice in enumerate(LATTICES[40:60]):
        path = Path(lattice.samples, 25, seed, parts=2)
        for finding in findings(lattice):
            if finding.every_interpolant and finding.period in (1, 2, 3, 4):
                locate(finding, path)
                located += not path.keeps(lattice)
    assert located >= 30


def test_entropy_and_periods_agree_with_the_matrix_of_absolute_values():
    chaotic = 0
    for lattice in LATTICES:
        found = findings(lattice)
        for tile in lattice.tiles:
            size = len(tile.index.h1.columns)
            matrix = np.abs(np.array(tile.index.h1.matrix, dtype=np.int64)).reshape(size, size)
            own = [f for f in found if f.tile == tile.position]
            radius = max(abs(np.linalg.eigvals(matrix)), default=0)
            expected = [pytest.approx(math.log(radius), abs=1e-6)] if radius > 1.01 else []
            assert [float(f.entropy) for f in own if f.kind == "chaos"] == expected
            least = {}  # The closed walks of each length that repeat no shorter one.
            for k in range(1, 13):
                trace = np.trace(np.linalg.matrix_power(matrix, k))
                least[k] = trace - sum(count for d, count in least.items() if k % d == 0)
            gaps = [f for f in own if f.period and f.runs[0] not in tile.gamma.runs]
            assert {f.period for f in gaps} == {k for k, count in least.items() if count}
            assert sum(f.period == 1 for f in gaps) == least[1]
            chaotic += len(expected)
    assert chaotic


def direct_sum(a, b):
    return [row + [0] * len(b) for row in a] + [[0] * len(a) + row for row in b]


def test_an_orbit_connects_two_tiles_exactly_when_their_index_does_not_split_over_a_field():
    seen = Counter()
    for lattice in LATTICES:
        claimed = {(f.tile, f.to): f for f in findings(lattice) if f.to is not None}
        for p in lattice.tiles:
            for q in (lattice.tiles[k] for k in p.below):
                rest = ec.Block(lattice.samples, without(p.gamma.runs, merged(p.runs + q.runs)))
                joint = ec.conley_index(p.gamma, rest)
                both = [direct_sum(p.index[k].matrix, q.index[k].matrix) for k in (0, 1)]
                verdicts = (joint.compare(both, ring=ring).verdict for ring in ("Q", 2, 3, 5, 7))
                finding = claimed.pop((p.position, q.position), None)
                assert (finding is not None) == ("different" in verdicts)
                seen[finding and bool(finding.nullity)] += 1
        assert not claimed
    assert min(seen[None], seen[False], seen[True]) >= 3


def test_a_cascade_connects_modulo_two_although_it_splits_over_the_rationals():
    samples = plateaus([2, 3, 1, 0])
    blocks = [[(0, 1), (2, 3), (4, 5), (6, 7)], [(0, 3), (4, 7)]]
    lattice = ec.Lattice.generated(samples, [ec.Block.of(samples, block) for block in blocks])
    assert findings(lattice)[-1].to_dict() == {
        "kind": "connecting-orbit",
        "every_interpolant": False,
        "to": 1,
        "prime": 2,
        "polynomial": [1, 1],
    }


def test_an_arc_of_the_morse_graph_alone_proves_no_orbit():
    y, blocks = plateaus([0, 1, 2]).y.texts(), [[(0, 1), (2, 3)], [(4, 5)]]
    lattice = ec.certify(range(6), y, sigma2=1, blocks=blocks, domain=[(0, 3), (4, 5)]).lattice
    assert lattice.tiles[2].below == [0, 1]
    assert [f.to for f in findings(lattice) if f.kind == "connecting-orbit"] == [0]


def test_a_nullity_may_differ_only_at_a_power_of_a_factor():
    y = plateaus([6, 5, 7, 4, 3, 1, 2, 0, 11, 8, 9, 10]).y.texts()
    blocks = [[(2 * k, 2 * k + 1) for k in range(12)], [(0, 7), (8, 15), (16, 23)]]
    certificate = ec.certify(range(24), y, sigma2=1, blocks=blocks)
    assert findings(certificate.lattice)[-2].to_dict()["polynomial"] == [1, 0, 1]  # (x + 1)^2
    ec.verify(certificate)


def test_the_period_three_window_has_the_log_of_the_golden_ratio_rounded_down():
    samples = logistic(3.835, 4000)
    attractor = ec.finest_lattice(samples).tiles[0].gamma
    found = findings(ec.Lattice.generated(samples, [attractor]))
    (chaos,) = (f for f in found if f.kind == "chaos")
    assert chaos.entropy == Decimal("0.481211825059")  # log(golden ratio) = 0.4812118250596...
    assert chaos.every_interpolant
    assert str(chaos).endswith("at least 0.481211")
    assert [f.period for f in found if f.tile == 1 and f.period] == list(range(1, 13))


def test_a_trivial_index_can_still_prove_chaos():
    samples = plateaus([0, 2, 0])
    lattice = ec.Lattice.generated(samples, [ec.Block.of(samples, [(0, 1), (2, 3), (4, 5)])])
    assert lattice.tiles[1].index.rank == 0
    (chaos,) = (f for f in findings(lattice) if f.kind == "chaos")
    assert chaos.entropy == Decimal("0.693147180559")


def test_the_shortest_orbit_is_found_however_long():
    samples = plateaus([*range(2, 34), 1, 0])
    inner = ec.Block.of(samples, [(2 * k, 2 * k + 1) for k in range(34)])
    outer = ec.Block.of(samples, [(4 * k, 4 * k + 3) for k in range(17)])
    found = findings(ec.Lattice.generated(samples, [inner], outer))
    orbits = [f for f in found if f.kind == "periodic-orbit"]
    assert [(f.period, f.every_interpolant) for f in orbits] == [(34, False), (17, True)]
    locate(orbits[1], Path(samples, 0.01, 0, parts=2))


def test_example_6_2_in_words():
    x, y = ec.read_pairs("example:6.2")
    found = findings(ec.certify(x, y, sigma2=1, blocks=[[(0, 0.4)], [(0.6, 1)]]).lattice)
    assert [(f.tile, f.every_interpolant, str(f)) for f in found] == [
        (0, False, "an attractor in [0, 0.4]"),
        (0, True, "a fixed point in [0, 0.4]"),
        (1, False, "an attractor in [0.6, 1]"),
        (1, True, "a fixed point in [0.6, 1]"),
        (2, True, "a fixed point in [0.4, 0.6]"),
        (2, False, "a connecting orbit from tile 2 to tile 0"),
        (2, False, "a connecting orbit from tile 2 to tile 1"),
        (None, False, "bistability: at least 2 disjoint attractors"),
    ]
    assert pickle.loads(pickle.dumps(found)) == found


def test_findings_load_neither_scipy_nor_sympy():
    script = (
        "import sys, exactconley as ec\n"
        "y = [4.5, 4.5, 6.5, 6.5, 2.5, 2.5, 0.5, 0.5]\n"
        "blocks = [[(0, 1), (2, 3), (4, 5), (6, 7)], [(0, 3), (4, 7)]]\n"
        "ec.verify(ec.certify(range(8), y, sigma2=1, blocks=blocks))\n"
        "sys.exit(bool({'scipy', 'sympy'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
