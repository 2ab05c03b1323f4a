"""That each finding's witness meets the hypotheses of its theorem in spec/theorems.md.

A witness that fails leaves its finding undecided, since the theorems have no converse.
"""

from bisect import bisect_left
from typing import Any

from flint import fmpz, nmod_mat

from exactconley import limits
from exactconley.checker.coverings import prove_entropy, prove_primitive_walk
from exactconley.checker.line.indices import Pair
from exactconley.checker.line.tiling import Line, Run, Tile, Union
from exactconley.checker.reading import (
    bound,
    expect,
    fields,
    flag,
    integer,
    integers,
    items,
    kind_of,
    malformed,
    need,
)


def prove_findings(
    line: Line, tiles: list[Tile], pairs: list[Pair], t: int, stated: object
) -> None:
    """Prove the findings of tile t."""
    pair, place = pairs[t], f"tiles[{t}].findings"
    if not items(stated, place):
        return
    graphs = [([c[1] for c in columns], [c[2] for c in columns]) for columns in pair.columns]
    for k, claim in enumerate(items(stated, place)):
        kinds = "attractor", "fixed-point", "periodic-orbit", "chaos", "connecting-orbit"
        kind = kind_of(claim, name := f"{place}[{k}]", kinds)
        if kind == "connecting-orbit":
            _prove_connection(line, tiles, pairs, t, claim, name)
        elif kind == "chaos":
            witness(claim, name, line.measured, "entropy", "vector")
            entropy = bound(claim["entropy"], f"{name}.entropy")
            prove_entropy(*graphs[1], integers(claim["vector"], f"{name}.vector"), entropy, name)
            need(entropy > 0, f"{name}.entropy", "chaos needs a positive entropy")
        else:
            fields(claim, name, ("kind", "every_interpolant", "period", "intervals"))
            route = items(claim["intervals"], where := f"{name}.intervals")
            runs = [line.run(each, f"{where}[{j}]") for j, each in enumerate(route)]
            period = integer(claim["period"], f"{name}.period")
            degree = int(kind != "attractor" and bool(runs) and _find(pair, 1, runs[0]) >= 0)
            certain = line.measured and kind != "attractor" and (degree == 1 or period == 1)
            witness(claim, name, certain, "period", "intervals")
            walk = [_find(pair, degree, run) for run in runs]
            need(-1 not in walk, where, f"are not all generators of the tile's H_{degree}")
            prove_primitive_walk(*graphs[degree], walk, where)
            need(period == len(walk), f"{name}.period", f"the walk has length {len(walk)}")
            named = kind == "attractor" or (kind == "fixed-point") == (period == 1)
            expect(named, f"{name}.kind", "a fixed point has period 1, and an orbit a longer one")


def prove_bistability(pairs: list[Pair], claim: dict[str, Any], name: str) -> None:
    """Prove the finding that belongs to no one tile."""
    witness(claim, name, False, "attractors")
    claimed = integer(claim["attractors"], name := f"{name}.attractors")
    count = sum(len(pair.attractors) for pair in pairs)
    need(claimed == count > 1, name, f"the indices show {count}, and bistability needs two")


def _prove_connection(
    line: Line, tiles: list[Tile], pairs: list[Pair], t: int, claim: dict[str, Any], name: str
) -> None:
    """Prove that the joint index of two tiles is not the direct sum of theirs."""
    keys = ("interval",) if "interval" in claim else ("prime", "polynomial")
    witness(claim, name, False, "to", *keys)
    upper, q = tiles[t], integer(claim["to"], f"{name}.to")
    need(q in upper.below, f"{name}.to", "that tile is not directly below")
    if "interval" in claim:
        run = line.run(claim["interval"], name := f"{name}.interval")
        j = _find(pairs[q], 0, run)
        need(any(j in cycle for cycle in pairs[q].attractors), name, "is in no attractor there")
        need(pairs[t].is_crowded(run), name, "is not lost from the joint H_0")
        return
    prime = integer(claim["prime"], f"{name}.prime")
    g = integers(claim["polynomial"], f"{name}.polynomial")
    need(prime < 2**32 and fmpz(prime).is_prime(), f"{name}.prime", "is no prime below 2^32")
    # Since g(0) is not zero, the nullity does not see the nilpotent part.
    need(g and g[-1] % prime, f"{name}.polynomial", "its constant term vanishes")
    both = Union.of(*zip(*upper.runs, *tiles[q].runs, strict=True))
    three = Pair(line, upper.block, list(zip(*both, strict=True))), pairs[t], pairs[q]
    if max(len(g) - 1, *(len(pair.columns[1]) for pair in three)) > limits.MATRIX_SIZE:
        raise malformed(claim, name, f"within the limit of {limits.MATRIX_SIZE} on size and degree")
    joint, top, bottom = (_nullity(pair.matrix(1), g, prime) for pair in three)
    need(joint != top + bottom, name, f"the nullities add up: {joint} = {top} + {bottom}")


def _nullity(rows: list[list[int]], g: list[int], prime: int) -> int:
    size = len(rows)
    matrix = nmod_mat(size, size, [entry for row in rows for entry in row], prime)
    one, value = matrix**0, matrix * 0
    for coefficient in g:
        value = value * matrix + one * (coefficient % prime)
    return size - value.rank()


def witness(claim: dict[str, Any], name: str, every_interpolant: bool, *keys: str) -> None:
    """Check that a finding has just these keys, and is marked as its witness allows."""
    fields(claim, name, ("kind", "every_interpolant", *keys))
    marked = flag(claim["every_interpolant"], name := f"{name}.every_interpolant")
    need(
        marked == every_interpolant, name, f"the witness makes it {str(every_interpolant).lower()}"
    )


def _find(pair: Pair, degree: int, run: Run) -> int:
    """A generator's number, or -1."""
    j = bisect_left(pair.generators[degree], run)
    return j if pair.generators[degree][j : j + 1] == [run] else -1
