"""Signed permutation matrices, as Conley indices often are: matched by cycles, at any size."""

from flint import fmpz_mat


def conjugator(a: fmpz_mat, b: fmpz_mat) -> fmpz_mat | None:
    """R with AR = RB, if both nonsingular matrices are signed permutations with like cycles."""
    for_a, for_b = _cycles(a), _cycles(b)
    if for_a is None or for_b is None or for_a[0] != for_b[0]:
        return None
    return for_a[1].transpose() * for_b[1]


def _cycles(a: fmpz_mat) -> tuple[list[tuple[int, int]], fmpz_mat] | None:
    """The length and sign of each cycle, sorted, and the basis that runs through them."""
    size = a.nrows()
    if sum(abs(x) for x in a.entries()) != size:
        return None
    images = {j: (i, int(a[i, j])) for i in range(size) for j in range(size) if a[i, j]}
    cycles = []
    while images:
        j, sign, orbit = min(images), 1, []
        while j in images:
            orbit.append([sign * (i == j) for i in range(size)])
            j, factor = images.pop(j)
            sign *= factor
        cycles.append(((len(orbit), sign), orbit))
    cycles.sort()
    return [kind for kind, _ in cycles], fmpz_mat([row for _, orbit in cycles for row in orbit])
