"""Maps that are multilinear on each cell, and their Morse graphs by the plainest means."""

from fractions import Fraction
from functools import cache
from itertools import product
from math import ceil, floor

import numpy as np
from flint import fmpq, fmpz_mat

from exactconley.certificates.cubical_document import document
from exactconley.checker.cubical.dynamics import prove_dynamics
from exactconley.dynamics.cubical.grid import Grid
from exactconley.dynamics.cubical.morse import morse_graph
from exactconley.dynamics.space import Space


class VertexMap:
    """A map on [0, size]^d from its values at the vertices: an array with a first index by axis."""

    def __init__(self, values):
        self.values, self.d, self.size = values, len(values), values.shape[1] - 1
        self.grid = Grid(((Fraction(0), Fraction(self.size)),) * self.d, self.size)

    def ends(self, cell, size):
        scale = Fraction(self.size, size)
        window = (slice(floor(k * scale), ceil((k + 1) * scale) + 1) for k in cell)
        values = self.values[:, *window].reshape(self.d, -1)
        return values.min(1), values.max(1)

    def enclose(self, grid, cells):
        step = self.size // grid.size
        offsets = product(range(step + 1), repeat=self.d)
        values = np.array([self.values[:, *(cells * step + np.c_[list(o)])] for o in offsets])
        return values.min(0), values.max(0)

    def graph(self, space=None):
        return morse_graph(self.enclose, self.grid, space and [Space(*side) for side in space])

    def check(self, stated, space=None):
        def image(cell, size):
            ends = zip(*self.ends(cell, size), strict=True)
            return [tuple(fmpq(*end.as_integer_ratio()) for end in pair) for pair in ends]

        prove_dynamics(stated if isinstance(stated, dict) else document(stated, {}), image, space)

    def rectangles(self):
        """Each cell's range of cells along each axis. No value is a whole number."""
        cells = np.indices([self.size] * self.d).reshape(self.d, -1)
        ends = (np.floor(e).clip(-1, self.size).astype(int) for e in self.enclose(self.grid, cells))
        rows = zip(*(each.T.tolist() for each in (cells, *ends)), strict=True)
        return {
            tuple(cell): [range(a, b + 1) for a, b in zip(lo, hi, strict=True)]
            for cell, lo, hi in rows
        }


def random_map(seed, d, size):
    """Folds, turns and stretches of several kinds, with a little noise."""
    random = np.random.default_rng(seed)
    x = np.indices([size + 1] * d) * 2 / size - 1
    turn = np.eye(d)[random.permutation(d)] * random.choice([-1, 1], d)
    if seed % 4 == 0:
        y = np.tanh(np.tensordot(random.normal(0, 0.4, (d, d)) + 3 * np.eye(d), x, 1)) * 0.8
    elif seed % 4 == 1 and d > 1:
        z = (1.5 * (x[0] + 1j * x[1])) ** random.integers(2, 4) / 1.5
        y, turn = np.array([z.real, z.imag, *x[2:] * random.choice([0.2, -3])]), np.eye(d)
        y[1] *= random.choice([-1, 1])
    elif seed % 4 == 2:  # Plateaus that map into each other.
        count = random.integers(3, 6) if d == 1 else 3
        centres = (np.arange(count) * 2 + 1) / count - 1
        knots = np.add.outer(centres, np.array([-0.6, 0.6]) / count).ravel()
        y = np.array([np.interp(each, knots, random.permutation(centres).repeat(2)) for each in x])
    else:
        knots = np.linspace(-1, 1, random.integers(3, 8))
        y = np.array([np.interp(each, knots, random.uniform(-1.3, 1.3, len(knots))) for each in x])
    y = np.tensordot(turn, y, 1)
    return VertexMap((y + 1) * size / 2 + random.uniform(-0.2, 0.2, y.shape))


def moebius(size):
    """A rotated circle whose unstable directions form a Moebius band.

    Its index pair is a projective plane, with the reduced homology Z/2 in degree 1.
    """
    x, y, z = np.indices([size + 1] * 3) * 2 / size - 1
    angle, turned = np.arctan2(y, x), np.arctan2(y, x) + 1.1
    away = 3 * ((np.hypot(x, y) - 0.55) * np.cos(angle / 2) + z / 2 * np.sin(angle / 2))
    radius = np.maximum(0.55 + away * np.cos(turned / 2), 0.15)
    values = np.array(
        [radius * np.cos(turned), radius * np.sin(turned), 2 * away * np.sin(turned / 2)]
    )
    return VertexMap((values + 1) * size / 2 + 0.001)


def plain_morse_sets(rectangles):
    """Each Morse set of the whole grid, with all cells that it reaches."""
    cells = list(rectangles)
    number = {cell: k for k, cell in enumerate(cells)}
    arcs = [{number[c] for c in product(*rectangles[cell]) if c in number} for cell in cells]
    reach = [sum(1 << w for w in heads) for heads in arcs]
    changed = True
    while changed:
        changed = False
        for v in (*range(len(cells)), *reversed(range(len(cells)))):
            before = reach[v]
            for w in arcs[v]:
                reach[v] |= reach[w]
            changed |= reach[v] != before
    sets = {}
    for v, cell in enumerate(cells):
        if reach[v] >> v & 1:
            sets.setdefault(reach[v], set()).add(cell)
    return {
        frozenset(own): {cell for v, cell in enumerate(cells) if mask >> v & 1}
        for mask, own in sets.items()
    }


def moved(face, axis, step):
    return (*face[:axis], face[axis] + step, *face[axis + 1 :])


def boundary(face):
    """A face has doubled coordinates, odd along the axes that it spans."""
    spanned = [axis for axis, digit in enumerate(face) if digit % 2]
    return {moved(face, a, s): s * (-1) ** k for k, a in enumerate(spanned) for s in (1, -1)}


def total(terms):
    chain = {}
    for factor, part in terms:
        for face, entry in part.items():
            chain[face] = chain.get(face, 0) + factor * entry
    return {face: entry for face, entry in chain.items() if entry}


def closure(cells):
    return {f for cell in cells for f in product(*(range(2 * k, 2 * k + 3) for k in cell))}


def plain_index(rectangles, own):
    """For each degree, the map on the pair's homology modulo torsion, and whether it has any."""
    exits = {cell for each in own for cell in product(*rectangles[each])} - own
    basis, d = closure(own) - closure(exits), len(next(iter(own)))

    @cache
    def image(face):
        around = product(*({(digit - 1) // 2, digit // 2} for digit in face))
        shared = zip(*(rectangles[cell] for cell in around if cell in rectangles), strict=True)
        tops = [2 * min(side.stop for side in sides) for sides in shared]
        cycle, filling = total((s, image(f)) for f, s in boundary(face).items()), []
        while cycle:  # Push the lowest face up, until nothing is left.
            low = min(cycle)
            axis = next(a for a in range(d) if low[a] % 2 == 0 and low[a] < tops[a])
            cube = moved(low, axis, 1)
            filling.append((cycle[low] * boundary(cube)[low], {cube: 1}))
            cycle = total([(1, cycle), (-filling[-1][0], boundary(cube))])
        return total(filling) if boundary(face) else {tuple(tops): 1}

    def matrix(function, rows, columns):
        values = [function(face) for face in columns]
        return fmpz_mat(len(rows), len(columns), [v.get(f, 0) for f in rows for v in values])

    faces = [sorted(f for f in basis if sum(t % 2 for t in f) == k) for k in range(-1, d + 2)]
    return [
        free_homology(
            matrix(boundary, lower, middle),
            matrix(boundary, middle, upper),
            matrix(image, middle, middle),
        )
        for lower, middle, upper in zip(faces, faces[1:], faces[2:], strict=False)
    ]


def split(matrix):
    """A basis of all integer rows: those outside the left kernel, and those of it."""
    n, rank = matrix.nrows(), matrix.rank()
    rows = (
        matrix.hnf(transform=True)[1].entries() if rank else np.eye(n, dtype=int).ravel().tolist()
    )
    return fmpz_mat(rank, n, rows[: rank * n]), fmpz_mat(n - rank, n, rows[rank * n :])


def free_homology(out, into, chain_map):
    cycles, cocycles = split(out.transpose())[1], split(into)[1]
    cycles = (split(cycles * cocycles.transpose())[0] * cycles).transpose()
    cocycles = split(cocycles * cycles)[0] * cocycles
    torsion = into.rank() > 0 and any(entry > 1 for entry in into.snf().entries())
    if not cycles.ncols():
        return [], torsion
    induced, denominator = (cocycles * cycles).solve(cocycles * chain_map * cycles).numer_denom()
    assert denominator == 1
    return [list(map(int, row)) for row in induced.tolist()], torsion


def cells_of(morse_set):
    return frozenset(map(tuple, morse_set.cells.T.tolist()))
