"""The search."""

import random

from flint import fmpz_mat

from exactconley.shift.fields import Operator
from exactconley.shift.intertwiners import complete, intertwiners
from exactconley.shift.lattices import coprime_part


def find(a: fmpz_mat, b: fmpz_mat) -> fmpz_mat | None:
    """The R of a shift equivalence, if one is found."""
    n, det = a.nrows(), int(a.det())
    if n > 24:
        return None
    basis = [fmpz_mat(n, n, row) for row in intertwiners(Operator(a, 0), Operator(b, 0)).tolist()]
    rng = random.Random(0)
    r, best = basis[0], None
    for step in range(20000):
        if step % 500 == 0:
            r, best = basis[step // 500 % len(basis)], None
        trial = r + rng.choice(basis) * rng.choice((1, -1)) if best else r
        bad = coprime_part(int(trial.det()), det)
        if bad == 1 and complete(a, trial):
            return trial
        score = (n - trial.rank(), bad)
        if best is None or score <= best:
            r, best = trial, score
    return None
