"""The field ``chaos``: a lower bound on the entropy of the orbits that stay in the region."""

from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import Any, TypeAlias

from flint import arb, fmpq

from exactconley import limits
from exactconley.checker.boxes.arcs import holds, is_arc, onto
from exactconley.checker.boxes.boxes import (
    PRECISION,
    Box,
    apart,
    lies_in,
    moving,
    read_boxes,
    seen_from,
)
from exactconley.checker.coverings import prove_entropy, prove_graph
from exactconley.checker.cubical.formula import Formula
from exactconley.checker.reading import (
    bound,
    expect,
    fields,
    integer,
    integers,
    items,
    need,
    numbers,
)
from exactconley.precision import working_precision
from exactconley.progress import track

# The boxes of a chain, and then its target.
Chain: TypeAlias = list[Box]

_COVERINGS = "entropy", "vector", "runs", "covers"
_CHAINS = "entropy", "vector", "stretched", "bases", "boxes", "sources", "targets", "steps"
_LEAST_COST = 10  # However short the formula, a box costs so many operations.


def prove_chaos(f: Formula, stated: object) -> None:
    """Prove it for every value of the parameters, given that f is continuous on the region."""
    on_the_line = f.grid.dimension == 1
    claim = fields(stated, "chaos", _COVERINGS if on_the_line else _CHAINS)
    entropy = bound(claim["entropy"], "chaos.entropy")
    expect(entropy > 0, "chaos.entropy", "it must be positive")
    with working_precision(PRECISION):
        (_prove_coverings if on_the_line else _prove_chains)(f, claim, entropy)


def _room(f: Formula, directions: int) -> int:
    """The most runs or boxes that the limit on work allows."""
    return limits.CHAOS_WORK // (max(f.cost, _LEAST_COST) * directions)


def _prove_coverings(f: Formula, claim: dict[str, Any], entropy: Decimal) -> None:
    (least, most), runs, stated = f.grid.box[0], [], items(claim["runs"], "chaos.runs")
    room = _room(f, 1)
    expect(len(stated) <= room, "chaos.runs", f"their number is past the limit of {room:,}")
    for j, entry in enumerate(stated):
        lo, hi = numbers(entry, name := f"chaos.runs[{j}]", 2)
        need(least <= lo < hi <= most, name, "it is not an interval within the box")
        runs.append((lo, hi))

    def covers(run: tuple[fmpq, fmpq], other: tuple[fmpq, fmpq]) -> bool:
        a, b = (f.values([(arb(end), arb(end))])[f.outputs[0]] for end in run)
        if a is None or b is None:
            return False
        return any(low[1] <= other[0] and high[0] >= other[1] for low, high in ((a, b), (b, a)))

    graph = prove_graph(
        runs, claim["covers"], "chaos.covers", covers=covers, precedes=lambda a, b: a[1] <= b[0]
    )
    prove_entropy(*graph, integers(claim["vector"], "chaos.vector"), entropy, "chaos")


def _prove_chains(f: Formula, claim: dict[str, Any], entropy: Decimal) -> None:
    u = integer(claim["stretched"], "chaos.stretched")
    expect(u >= 1, "chaos.stretched", "it must be at least 1")
    room = _room(f, f.grid.dimension + len(moving(f)))
    bases, boxes = (read_boxes(claim[k], f"chaos.{k}", f, u, room) for k in ("bases", "boxes"))
    steps = integers(claim["steps"], "chaos.steps")
    counted = min(steps, default=0) > 0 and sum(steps) == len(boxes)
    expect(counted, "chaos.steps", "they must be positive, and add up to the number of boxes")
    sources, targets = (
        integers(claim[k], f"chaos.{k}", len(steps)) for k in ("sources", "targets")
    )
    named = all(0 <= base < len(bases) for base in sources + targets)
    expect(named, "chaos", "each source and target must be the position of a base")
    _prove_growth(claim["vector"], len(bases), zip(sources, targets, steps, strict=True), entropy)
    inside = all(lies_in(box.hull(), f.grid.box) for box in bases + boxes)
    need(inside, "chaos", "a box may leave the region")

    leaving, start = defaultdict(list), 0
    for c, n in enumerate(track(steps, "chaos")):
        chain, name = [*boxes[start : start + n], bases[targets[c]]], f"chaos, chain {c}"
        base, start = bases[sources[c]], start + n
        entered = is_arc(onto(chain[0], base.centre, base.frame, base.drift), u)
        need(entered, name, "its first box may not lie across its source")
        for k, pair in enumerate(pairwise(chain)):
            need(holds(f, *pair), name, f"the arc from its box {k} is not proved")
        leaving[sources[c]].append(chain)
    _prove_parted(bases, leaving)


def _prove_growth(stated: object, count: int, arcs: Any, entropy: Decimal) -> None:
    """Prove that the walks of up to n steps from some base grow in number as exp(entropy n)."""
    vector = integers(stated, "chaos.vector", count)
    need(min(vector) >= 0 and any(vector), "chaos.vector", "it is negative somewhere, or zero")
    rate, sums = arb(str(entropy)), [arb(0)] * count
    for source, target, steps in arcs:
        sums[source] += (-rate * steps).exp() * vector[target]
    grown = all(total >= entry for total, entry in zip(sums, vector, strict=True) if entry)
    need(grown, "chaos", "the vector does not prove so large an entropy")


def _prove_parted(bases: list[Box], leaving: dict[int, list[Chain]]) -> None:
    """Prove that each two chains out of one base are disjoint at some step."""
    spare = limits.BOX_COMPARISONS
    for source, chains in track(leaving.items(), "disjoint chains"):
        for chain, other in _neighbours(bases[source], chains):
            parted, step = False, min(len(chain), len(other))
            while step and not parted:  # Orbits part as time goes on, so the last step is first.
                step, spare = step - 1, spare - 1
                parted = apart(chain[step], other[step])
            need(parted, "chaos", f"two chains out of base {source} may meet at every step")
            expect(spare >= 0, "chaos", "the comparisons of its chains are past their limit")


def _neighbours(base: Box, chains: list[Chain]) -> Iterator[tuple[Chain, Chain]]:
    """The pairs of chains whose first boxes are not parted along the base's first axis."""
    spans = ((seen_from(base, chain[0])[0], chain) for chain in chains)
    ordered = sorted(((lo.lower(), hi, chain) for (lo, hi), chain in spans), key=lambda s: s[0])
    for k, (_, hi, chain) in enumerate(ordered):
        for later in range(k + 1, len(ordered)):
            lo, _, other = ordered[later]
            if lo > hi:
                break
            yield chain, other
