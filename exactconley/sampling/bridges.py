"""Where to sample next.

Under Brownian bridges, the samples are interpolated onto a fine grid, and the usual search runs
there with another cost: the number of new samples that a lattice would need. The richest lattice
that the remaining budget can pay for is the target, and the edges that it needs most are split
first. On a chaotic map, what it leaves over goes to the coverings.
"""

import heapq
import math
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction

import numpy as np

from exactconley.dynamics.line.blocks import Block
from exactconley.dynamics.line.claims import Claims
from exactconley.dynamics.line.forcing.prove import forced_unless_noisy
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.samples import Samples
from exactconley.errors import InputError
from exactconley.exact.column import Floats, Indices
from exactconley.exact.numbers import nearest_float
from exactconley.models.brownian.floats.guide import BrownianGuide
from exactconley.models.brownian.series import Bridge, barrier_exponent
from exactconley.models.guide import IMPOSSIBLE, Guide, budget_for, least_padding
from exactconley.search.ends import Costs
from exactconley.search.lattices import Search
from exactconley.search.padded import PaddedMap

# The fine grid has this many points for each sample, old or new, within these limits. More would
# place the target's ends better, and slow the search.
_FINER, _FINE_POINTS = 16, (512, 32768)
# The guess at the map stays within this many standard deviations of the bridges.
_DEVIATIONS = 3
# So many of the weightiest coverings get samples at their ends, if they add this share of entropy.
_COVERINGS, _MORE_ENTROPY = 6, Decimal("0.01")
# Of the samples that the target leaves over, beyond a reserve for its own errors, a share is spread
# evenly to find what is still unseen. Coverings gain from every sample, so with them it is larger.
_RESERVE, _EVENLY, _EVENLY_IF_CHAOTIC = 1 / 3, 1 / 2, 0.9
# A sample can stand for a block's end if it is nearer than this share of the room that is left.
_NEAR = 0.15
# A need for this small a part of a sample counts as none.
_NEGLIGIBLE = 0.01


class _Needs(BrownianGuide):
    """An edge with exponent E needs about t/E pieces for each to escape with exp(-t)."""

    t: float
    # The part of a real edge that each fine edge is: so much of a piece is already there.
    share: Floats

    @np.errstate(all="ignore")
    def pieces(self, bridge: Bridge) -> Floats:
        p, q, alpha, beta, s = bridge
        up, down = (
            np.where(clear, self.t / barrier_exponent(p, q, barrier, s), IMPOSSIBLE)
            for barrier, clear in (
                (beta, np.maximum(p, q) < beta),
                (alpha, np.minimum(p, q) > alpha),
            )
        )
        return np.fmin(np.maximum(up, down), IMPOSSIBLE)

    def hazards(self, vertices: Indices, alpha: Floats, beta: Floats) -> Floats:
        p, q, s = self.edges(vertices)
        return np.maximum(self.pieces(Bridge(p, q, alpha, beta, s)) - self.share[vertices], 0)


def next_places(
    samples: Samples,
    sigma2: Fraction,
    confidence: Fraction,
    certified: Lattice | None,
    count: int,
    budget: int,
) -> list[float]:
    """Up to ``count`` new x, most urgent first, given that ``budget`` more can be afforded.

    ``certified`` is the best lattice that already reaches the confidence, if there is one.
    """
    fine = _interpolated(
        samples, sigma2, int(np.clip(_FINER * (budget + samples.edges), *_FINE_POINTS))
    )
    x = fine.x.floats
    real = x.searchsorted(samples.x.floats)
    lengths = np.diff(samples.x.floats)
    needs = _Needs.of(fine, sigma2)
    needs.t = t = least_padding(budget_for(confidence)) + math.log(1 + (budget + samples.edges) / 2)
    needs.share = np.diff(x) / np.repeat(lengths, np.diff(real))
    costs = Costs(PaddedMap(needs, t / needs.share.min()), _NEGLIGIBLE, budget)
    # A margin d takes at least sigma2 t / d samples, and d^2 = padding * sigma2 * step / 2.
    step = float(np.diff(needs.x).max())
    padding = min(2 * needs.sigma2 / step * (t / (budget + samples.edges)) ** 2, t)
    target = next(Search(fine, needs).within(costs, padding, budget), None)
    if certified and not (target and target.richness > certified.richness):
        blocks = [
            Block(fine, tuple(map(tuple, real[np.array(block.runs)].tolist())))
            for block in (certified.domain, *(tile.gamma for tile in certified.tiles))
        ]
        target = Lattice.generated(fine, blocks[1:], blocks[0])

    demand, ends = np.zeros(fine.edges), np.arange(0)
    if target:
        vertices, bridge = needs.bridges(target)
        demand[vertices] = needs.pieces(bridge)
        ends = _missing_ends(target, needs, real)
    coverings = _covering_ends(fine, target, real)
    ends = np.union1d(ends, coverings)
    spare = budget - np.maximum(demand - needs.share, 0).sum() - len(ends)
    seeking = _EVENLY * max(spare - _RESERVE * budget, 0) if target else budget
    if len(coverings):
        seeking = max(seeking, _EVENLY_IF_CHAOTIC * spare)
    demand *= _affordable_factor(np.add.reduceat(demand, real[:-1]), budget - seeking - len(ends))
    evenly = np.diff(x) / (x[-1] - x[0]) * (seeking + 1e-6)
    return _splits(x, real, np.maximum(demand, evenly), x[ends], count)


def _affordable_factor(pieces: Floats, budget: float) -> float:
    """The most that every edge's pieces can be multiplied by, with so many new samples in all."""
    low, high = 1e-3, 1e3
    while high > low * 1.001:
        factor = math.sqrt(low * high)
        fits = np.floor(pieces * factor).sum() <= budget
        low, high = (factor, high) if fits else (low, factor)
    return low


def _interpolated(samples: Samples, sigma2: Fraction, points: int) -> Samples:
    """A guess at the map on a grid of short decimals: smooth, within what the model allows."""
    from scipy.interpolate import Akima1DInterpolator

    x, y = samples.x.floats, samples.y.floats
    span = float(x[-1]) - float(x[0])
    if not (1e-20 < span < 1e20 and np.all(np.diff(x) > 1e-70) and np.abs(y).max() < 1e50):
        raise InputError("floats cannot tell these samples apart; change the units of x and y")
    grid = np.linspace(x[0], x[-1], points).round(1 - math.floor(math.log10(span / points)))
    edge = np.clip(x.searchsorted(grid) - 1, 0, len(x) - 2)
    apart = np.minimum(grid - x[edge], x[edge + 1] - grid) > span / points / 4
    grid = np.union1d(grid[apart], x)
    edge = np.clip(x.searchsorted(grid) - 1, 0, len(x) - 2)
    guess = np.interp(grid, x, y)
    if len(x) > 2:
        variance = (grid - x[edge]) * (x[edge + 1] - grid) / (x[edge + 1] - x[edge])
        reach = _DEVIATIONS * np.sqrt(min(nearest_float(sigma2), 1e100) * variance)
        guess += np.clip(Akima1DInterpolator(x, y)(grid) - guess, -reach, reach)
    low, high = np.where(samples.walls, x[[0, -1]], [-np.inf, np.inf])
    return replace(Samples.of(grid, guess.clip(low, high)), walls=samples.walls)


def _covering_ends(fine: Samples, target: Lattice | None, real: Indices) -> Indices:
    """The ends of the weightiest coverings, if they prove more chaos than the target shows."""
    forced = forced_unless_noisy(fine)
    if not forced or forced.entropy <= Claims(target).entropy * (1 + _MORE_ENTROPY):
        return np.arange(0)
    proof = forced.witnesses
    heaviest = np.argsort(proof.vector, kind="stable")[-_COVERINGS:]
    places = [nearest_float(proof.x[end]) for j in heaviest for end in proof.runs[j]]
    return np.setdiff1d(fine.x.floats.searchsorted(places), real[1:-1])


def _missing_ends(target: Lattice, guide: Guide, real: Indices) -> Indices:
    """The blocks' ends that have no sample near, compared with the room that images leave."""
    start, stop, _ = target.segments
    room: dict[int, float] = {}
    for i, j, low, high in zip(start, stop, *target.bands, strict=True):
        image = guide.y[i : j + 1]
        for end, gap in (
            (low, image.min() - guide.barriers[low]),
            (high, guide.barriers[high] - image.max()),
        ):
            room[end] = min(gap, room.get(end, gap))
    ends = np.array(sorted(room))
    after = np.maximum(real.searchsorted(ends), 1)
    here = guide.x[ends]
    distance = np.minimum(here - guide.x[real[after - 1]], guide.x[real[after]] - here)
    return ends[distance > _NEAR * np.array([room[end] for end in ends])]  # type: ignore[no-any-return]


def _splits(x: Floats, real: Indices, demand: Floats, ends: Floats, count: int) -> list[float]:
    """Split the edge with the most demand, again and again, so that its pieces come out equal."""
    total = np.r_[0, np.cumsum(np.minimum(demand, 1e6))]

    def entry(left: float, right: float) -> tuple[float, float, float, float]:
        low, high = np.interp([left, right], x, total)
        pieces = max(2, math.ceil(high - low))
        place = float(np.interp(low + (high - low) * (pieces // 2) / pieces, total, x))
        if len(inside := ends[(left < ends) & (ends < right)]):
            return low - high - 1, left, right, float(inside[np.abs(inside - place).argmin()])
        room = min(place - left, right - place)
        if room > 0:
            place = round(place, 1 - math.floor(math.log10(room)))
        return low - high, left, right, place

    priority = np.diff(total[real]) + np.diff(ends.searchsorted(x[real])).clip(max=1)
    queue = [entry(*x[real[k : k + 2]].tolist()) for k in np.argsort(-priority)[: 2 * count]]
    heapq.heapify(queue)
    places: list[float] = []
    while queue and len(places) < count:
        _, left, right, place = heapq.heappop(queue)
        if left < place < right:
            places.append(place)
            heapq.heappush(queue, entry(left, place))
            heapq.heappush(queue, entry(place, right))
    return places
