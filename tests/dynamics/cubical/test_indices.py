"""Integer indices against a plain chain complex, the line's closed forms, and CMGDB."""

from collections import Counter
from itertools import product

import numpy as np
import pytest
from flint import fmpz_mat
from plain_cubical import VertexMap, cells_of, free_homology, moebius, plain_index, random_map
from scipy.sparse import csr_array

import exactconley as ec
from exactconley.certificates.cubical_document import document
from exactconley.dynamics.cubical.findings import first_return
from exactconley.dynamics.cubical.lattices import nonsingular, on_free_homology
from exactconley.dynamics.cubical.reduction import Reduction, times
from exactconley.dynamics.index import MatrixMap
from exactconley.exact.words import polynomial_text
from exactconley.report.cubical import morse_sets
from exactconley.report.layout import as_text


def equivalent(a, b):
    return ec.shift_equivalence(a, b).verdict == "equivalent"


def test_against_a_plain_chain_complex():
    seen = Counter()
    for d, size, count in [(1, 64, 20), (2, 16, 24), (3, 16, 4)]:
        for seed in range(count):
            f = random_map(seed, d, size)
            rectangles = f.rectangles()
            for each in f.graph().morse_sets:
                if each.index is not None and each.cells.size * 2**d <= 400:
                    plain = plain_index(rectangles, cells_of(each))
                    for part, (matrix, torsion) in zip(each.index, plain, strict=True):
                        assert equivalent(part.matrix, matrix) and not torsion
                    seen[str(each.index)] += 1
    assert len(seen) >= 15 and any("H3" in index for index in seen), seen


def test_against_the_closed_forms_of_the_line():
    seen = set()
    for seed in range(40):
        # Both sides then have the same graph: a vertex's value is in one cell only.
        values = random_map(4 * seed + 2, 1, 64).values.clip(1.5, 62.5)
        lattice = ec.finest_lattice(ec.Samples.of(list(range(65)), values[0].tolist()))
        tiles = {tile.runs: tile.index for tile in lattice.tiles if tile.index.rank}
        for each in VertexMap(values).graph().morse_sets:
            if each.index.rank:
                cells = set(each.cells[0].tolist())
                (runs,) = (r for r in tiles if cells <= {k for run in r for k in range(*run)})
                assert each.index.compare(tiles.pop(runs)).verdict == "equivalent"
                seen.add(str(each.index))
        assert not tiles
    assert len(seen) >= 6, seen


def test_against_cmgdb_modulo_5():
    cmgdb, seen = pytest.importorskip("CMGDB"), Counter()
    for d, size, count in [(2, 32, 16), (3, 16, 4)]:
        for seed in range(count):
            f = random_map(seed, d, size)
            rectangles = f.rectangles()

            def number(cell, size=size):
                return sum(k * size**axis for axis, k in enumerate(cell))

            for each in f.graph().morse_sets:
                own = cells_of(each)
                image = {cell for one in own for cell in product(*rectangles[one])}
                if each.sides or not image <= rectangles.keys() or len(own) > 300:
                    continue
                arcs = {
                    number(cell): [number(c) for c in product(*rectangles[cell]) if c in image]
                    for cell in image
                }
                exits = sorted(map(number, image - own))
                theirs = cmgdb.ComputeConleyIndex(
                    sorted(arcs), exits, [size] * d, [False] * d, arcs, True
                )
                if theirs:
                    factors = (part.invariant_factors(ring=5) for part in each.index)
                    centred = ([[(c + 2) % 5 - 2 for c in p] for p in each] for each in factors)
                    ours = [
                        "".join(map(polynomial_text, e)).replace(" ", "") or "0" for e in centred
                    ]
                    assert ours == theirs + ["0"] * (d + 1 - len(theirs))
                    seen[tuple(ours)] += 1
    assert len(seen) >= 10 and seen.total() >= 100, seen


def scrambled_complex(random):
    """A chain map on a complex in three degrees, with torsion, in a random basis."""
    sizes = random.integers(2, 5, 3)
    n, degrees = sizes.sum(), np.repeat([0, 1, 2], sizes)
    boundary, free = np.zeros((n, n), int), np.ones(n, bool)
    for k in (1, 2):
        for _ in range(random.integers(3)):
            low, high = (np.flatnonzero(free & (degrees == j))[:1] for j in (k - 1, k))
            if len(low) and len(high):
                boundary[low, high], free[low], free[high] = random.choice([1, -1, 2, 3]), 0, 0
    same = degrees[:, None] == degrees
    chain_map = random.integers(-2, 3, (n, n)) * (same & free[:, None] & free)
    homotopy = random.integers(-1, 2, (n, n)) * (degrees[:, None] == degrees + 1)
    chain_map += boundary @ homotopy + homotopy @ boundary
    for i, j in random.permutation(np.argwhere(same & ~np.eye(n, dtype=bool)))[:8]:
        for matrix in (boundary, chain_map):
            matrix[i] += matrix[j]
            matrix[:, j] -= matrix[:, i]
    return boundary, chain_map, degrees


def test_reduction_and_torsion_on_abstract_complexes():
    random, twisted = np.random.default_rng(0), 0
    for _ in range(60):
        boundary, chain_map, degrees = scrambled_complex(random)
        reduction = Reduction(csr_array(boundary))
        small = reduction.project(csr_array(chain_map) @ reduction.cycles()).toarray()
        left, kept = reduction.boundary.toarray(), degrees[reduction.survivors]
        assert not (abs(left) == 1).any()
        columns = [[{i: int(e) for i, e in enumerate(c) if e} for c in m.T] for m in (small, left)]
        for k in range(3):
            blocks = [
                fmpz_mat(*b.shape, b.ravel().tolist())
                for m, i, j in [(boundary, k - 1, k), (boundary, k, k + 1), (chain_map, k, k)]
                for b in [m[degrees == i][:, degrees == j]]
            ]
            right, torsion = free_homology(*blocks)
            own, above = (np.flatnonzero(kept == j).tolist() for j in (k, k + 1))
            found, cycles = nonsingular(*on_free_homology(*columns, own, above))
            rows = [[column.get(i, 0) for column in found] for i in range(len(found))]
            assert equivalent(rows, right) and len(cycles) == len(rows)
            assert not rows or fmpz_mat(rows).det()
            assert left.any() or not torsion
            twisted += torsion
    assert twisted > 10


def test_a_product_that_could_overflow_is_refused():
    with pytest.raises(ec.InputError, match="coefficients"):
        times(csr_array([[2**31]]), csr_array([[-(2**32)]]))


def test_the_first_lefschetz_number_that_is_not_zero():
    random, seen = np.random.default_rng(0), set()
    for _ in range(200):
        sizes = random.integers(0, 5, 3)
        matrices = (
            np.eye(n, dtype=int)[random.permutation(n)] * random.choice([-1, 1, 1]) for n in sizes
        )
        index = ec.ConleyIndex(*(MatrixMap(tuple(map(tuple, m.tolist()))) for m in matrices))
        right = next((n for n, each in enumerate(index.lefschetz_numbers(12), 1) if each), None)
        assert first_return(index) == right
        seen.add(right)
    assert {None, 1, 2, 3} <= seen


def test_torsion_is_reported():
    f = moebius(32)
    graph = f.graph()
    (twisted,) = (each for each in graph.morse_sets if each.torsion)
    assert twisted.index.rank == 0
    unsettled = [None] * len(graph.morse_sets)
    assert "may have torsion" in as_text(morse_sets(graph, "xyz", unsettled, None))
    f.check(stated := document(graph, {}))
    del stated["morse_sets"][twisted.position]["torsion"]
    with pytest.raises(ec.VerificationError, match="has torsion in degree 1"):
        f.check(stated)
