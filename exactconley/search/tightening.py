"""Smaller blocks with the same indices, to show where the dynamics are."""

from bisect import bisect_left
from collections import Counter

from exactconley.dynamics.line.blocks import Block
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.runs import holder, merged
from exactconley.dynamics.line.samples import Run
from exactconley.models.guide import Guide, least_padding
from exactconley.search.ends import Costs
from exactconley.search.padded import PaddedMap, closure

# Each halves the range of the padding, and costs a lattice. After these, the ends hardly move.
_BISECTIONS = 8
# Costs are estimates, so a little of the budget is left for the proof.
_USED = 0.999


def smaller_blocks(lattice: Lattice, guide: Guide, budget: float) -> Lattice:
    """Shrink every block around its attractors, with the least padding that fits a budget."""
    costs, least = Costs.of(guide, budget), PaddedMap(guide, least_padding(budget))
    attractors = [run for cycle in least.attractors(lattice.domain.runs) for run in cycle]
    blocks = [tile.gamma.runs for tile in lattice.tiles if tile.index.rank]
    cores = [_hulls(block, attractors) for block in blocks]

    def attempt(padded: PaddedMap) -> Lattice | None:
        smaller = [_grown(padded, *pair) for pair in zip(cores, blocks, strict=True)]
        domain = Block(lattice.samples, merged(run for block in smaller for run in block))
        checked = [Block.checked(lattice.samples, block) for block in smaller]
        result = Lattice.generated(lattice.samples, checked, domain)
        rows = zip(*(ends.tolist() for ends in (*result.segments[:2], *result.bands)), strict=True)
        cost = sum(costs.of_runs([(i, j)], (low, high)) for i, j, low, high in rows)
        return result if cost < budget * _USED and _indices(result) == _indices(lattice) else None

    if not all(cores):
        return lattice
    best, low, high = attempt(least), least.t, costs.safe.t
    if best:
        return best
    for _ in range(_BISECTIONS):
        t = (low + high) / 2
        found = attempt(PaddedMap(guide, t))
        best, low, high = (found, low, t) if found else (best, t, high)
    return best or lattice


def _hulls(block: tuple[Run, ...], runs: list[Run]) -> list[Run]:
    """In each interval of a block, the hull of the runs that it holds."""
    hulls: dict[Run, Run] = {}
    for run in runs:
        if interval := holder(block, run):
            start, stop = hulls.get(interval, run)
            hulls[interval] = min(start, run[0]), max(stop, run[1])
    return list(hulls.values())


def _grown(padded: PaddedMap, core: list[Run], block: tuple[Run, ...]) -> tuple[Run, ...]:
    """The closure of a core, with every padded image cut back to the block."""

    def cut(run: Run) -> Run:
        (low, high), x = padded.image(run), padded.guide.x
        start, stop = block[bisect_left(block, padded.guide.y[run[0]], key=lambda own: x[own[1]])]
        return max(low, start), min(high, stop)

    return closure(core, cut) or block


def _indices(lattice: Lattice) -> Counter[object]:
    indices = lattice.indices.values()
    return Counter((index.h0.periods, index.h1.periods) for index in indices if index.rank)
