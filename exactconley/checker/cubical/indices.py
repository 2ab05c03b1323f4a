"""That a Morse set's stated matrices are shift equivalent over Z to its index map."""

from collections.abc import Callable
from typing import Any

from flint import fmpz_mat

from exactconley import limits
from exactconley.checker.cubical.chains import ChainMap, Faces, Pair
from exactconley.checker.cubical.graph import Graph
from exactconley.checker.cubical.grid import table
from exactconley.checker.cubical.lattices import Lattice, Vector, add, combination, transposed
from exactconley.checker.line.indices import as_stated
from exactconley.checker.reading import expect, fields, flag, integers, items, need, require


def read_index(stated: object, name: str, dimension: int) -> list[fmpz_mat]:
    """The matrices of an index, each of which must have its stated polynomial."""
    matrices = []
    for k, part in enumerate(items(stated, name, dimension + 1)):
        place = f"{name}[{k}].matrix"
        rows = items(fields(part, f"{name}[{k}]", ("matrix", "polynomial"))["matrix"], place)
        expect(len(rows) <= limits.INDEX_RANK, place, "it is past the limit on a matrix's size")
        entries = [entry for row in rows for entry in integers(row, f"{place}[...]", len(rows))]
        small = all(abs(entry) < limits.INDEX_ENTRY for entry in entries)
        expect(small, place, "it is past the limit on a matrix's entries")
        matrices.append(fmpz_mat(len(rows), len(rows), entries))
        place = f"{name}[{k}].polynomial"
        right = integers(part["polynomial"], place) == as_stated(matrices[k].charpoly())
        require(right, place, "it is not the matrix's")
    return matrices


def prove_index(
    graph: Graph, members: list[int], matrices: list[fmpz_mat], claims: dict[str, Any], name: str
) -> None:
    """Prove the index of a Morse set that the box does not cut."""
    faces, own = Faces(graph.size, len(matrices) - 1), set(members)
    image = graph.image(members)
    exits = faces.closure(graph.cells[v] for v in image if v not in own)
    pair = Pair(faces, faces.closure(graph.cells[v] for v in members) - exits)
    chain_map = ChainMap(faces, ((graph.cells[v], graph.rectangles[v]) for v in image))
    boundaries: list[dict[int, Vector]] = [{} for _ in range(len(matrices) + 1)]
    for face in pair.critical:
        boundaries[faces.degree(face)][face] = pair.project(faces.boundary(face))

    witnesses = _read_cycles(claims, name, pair, matrices)
    torsion = flag(claims.get("torsion", False), f"{name}.torsion")
    for k, stated in enumerate(matrices):
        place, cofaces = f"{name}.index[{k}]", transposed(boundaries[k + 1])
        cycles = Lattice(boundaries[k].items()).relations
        cocycles = Lattice((face, cofaces.get(face, {})) for face in boundaries[k]).relations
        free = torsion or _torsion_free(boundaries[k], boundaries[k + 1], cocycles)
        require(free, f"{name}.torsion", f"the homology has torsion in degree {k}")
        images = [pair.project(chain_map(pair.lift(cycle))) for cycle in cycles]
        projected = [pair.project(cycle) for cycle in witnesses[k]]
        true, change = _nonsingular(
            *_on_homology(cocycles, cycles, images, projected), stated.nrows()
        )
        known = as_stated(true.charpoly())
        require(
            known == as_stated(stated.charpoly()), place, f"the index has the polynomial {known}"
        )
        if len(known) > 1:  # Otherwise both are nilpotent, and so shift equivalent.
            closed = not any(map(pair.boundary, witnesses[k]))
            proved = closed and _intertwines(true, change, stated)
            need(proved, place, "the cycles do not show that the matrix is the index's")


def _read_cycles(
    claims: dict[str, Any], name: str, pair: Pair, matrices: list[fmpz_mat]
) -> list[list[Vector]]:
    """For each degree, a chain for each generator. A term that is not in the pair is left out."""
    chains: list[list[Vector]] = [[{} for _ in range(matrix.nrows())] for matrix in matrices]
    if "cycles" in claims:
        most = min(limits.CUBICAL_ROWS, limits.INDEX_RANK * len(pair.basis))
        for number, *doubled, entry in table(
            claims["cycles"], f"{name}.cycles", len(matrices) + 1, most
        ):
            face = pair.faces.at(doubled)
            if face in pair.basis and 0 <= number < len(own := chains[pair.faces.degree(face)]):
                add(own[number], {face: 1}, entry)
    return chains


def _torsion_free(
    faces: dict[int, Vector], above: dict[int, Vector], cocycles: list[Vector]
) -> bool:
    """Whether each chain on which all cocycles vanish, a boundary over Q, is one over Z."""
    values, boundaries = transposed(dict(enumerate(cocycles))), Lattice(above.items())
    vanishing = Lattice((face, values.get(face, {})) for face in faces).relations
    return all(boundaries.coordinates(chain) is not None for chain in vanishing)


def _on_homology(
    cocycles: list[Vector], cycles: list[Vector], images: list[Vector], witnesses: list[Vector]
) -> tuple[dict[int, Vector], dict[int, Vector]]:
    """The rows of the map on H / torsion, and the rows of the witnesses' coordinates there.

    The cocycles, as functions on the cycles, are all the linear functions from H to Z. So a basis
    of them is a system of coordinates on H / torsion.
    """

    def on(chains: list[Vector]) -> Callable[[Vector], Vector]:
        rows = transposed(dict(enumerate(chains)))
        return lambda cochain: combination(rows, cochain)

    on_cycles, on_images, on_witnesses = on(cycles), on(images), on(witnesses)
    functions, given = Lattice(enumerate(map(on_cycles, cocycles))), dict(enumerate(cocycles))
    chosen = {p: combination(given, origin) for p, origin in functions.origins.items()}
    return (
        {p: _coordinates(functions, on_images(cocycle)) for p, cocycle in chosen.items()},
        {p: on_witnesses(cocycle) for p, cocycle in chosen.items()},
    )


def _nonsingular(
    rows: dict[int, Vector], witnesses: dict[int, Vector], count: int
) -> tuple[fmpz_mat, fmpz_mat]:
    """A nonsingular matrix that is shift equivalent to the map, and the witnesses in its basis.

    If the rows of B are a basis of the lattice of A's rows, then A = CB. So A is shift equivalent
    to BC, by way of B.
    """
    while (lattice := Lattice(rows.items())).relations:
        c = {i: _coordinates(lattice, row) for i, row in rows.items()}
        rows = {p: combination(c, b) for p, b in lattice.basis.items()}
        witnesses = {p: combination(witnesses, b) for p, b in lattice.basis.items()}
    need(len(rows) <= limits.INDEX_RANK, "index", "its rank is past the limit")
    return (
        fmpz_mat(len(rows), len(rows), [rows[i].get(j, 0) for i in rows for j in rows]),
        fmpz_mat(len(rows), count, [witnesses[i].get(j, 0) for i in rows for j in range(count)]),
    )


def _intertwines(true: fmpz_mat, change: fmpz_mat, stated: fmpz_mat) -> bool:
    """Whether R = ``change`` is half of a shift equivalence from M = ``stated`` to A = ``true``.

    If AR = RM with R nonsingular, and S = A^l / R is an integer matrix, then SA = MS, RS = A^l and
    SR = M^l. If any l will do, then A is nilpotent on a group of order |det R|, so log2 of
    that will do.
    """
    if not change.is_square() or true * change != change * stated or not change.det():
        return False
    lag = abs(change.det()).bit_length() - 1
    return all(entry.q == 1 for entry in change.solve(true**lag).entries())


def _coordinates(lattice: Lattice, vector: Vector) -> Vector:
    found = lattice.coordinates(vector)
    assert found is not None
    return found
