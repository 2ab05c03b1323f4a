"""Sharing one budget of failure among tiles, coverings and stability.

Periods and chaos that the tiles do not show come first, then the tiles, then stable orbits, and
last the places of fixed points. What is only a refinement gets a small share of the budget, since
the bound on a union of many events is loose.
"""

import math
from collections.abc import Iterable, Iterator
from fractions import Fraction
from itertools import chain
from typing import NamedTuple

from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.dynamics.line.blocks import Block
from exactconley.dynamics.line.claims import Claims
from exactconley.dynamics.line.findings import Located
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.runs import meets, merged
from exactconley.dynamics.line.samples import Run
from exactconley.models.guide import SmoothGuide
from exactconley.models.model import LineModel
from exactconley.search.coverings import Bounds, fixed_points, periods_and_chaos
from exactconley.search.lattices import Search
from exactconley.search.stability import repelling_fixed_points, stable_orbits

# The share of the budget that one inequality may take, from the most cautious on. A close call
# has a narrow range of shares that are both enough and affordable, so the last ones lie close.
_SHARES = 1 / 4000, 1 / 500, 1 / 100, 1 / 25, 1 / 8, 1 / 5, 1 / 3, 1 / 2, 9 / 10
# A fixed point that only adds to other findings gets no more than this many of those shares.
_MINOR_SHARES = 3
# Coverings that only improve on what the tiles show get this much. More would crowd out the rest.
_REFINEMENT = 1 / 12
# The guide's costs are estimates, so the search is repeated with less if certification fails.
_MARGINS = 0.98, 0.85, 0.6
# A block may reach past the samples by this share of their range. More would rest on the prior.
_BEYOND = 1 / 32


def proposals(
    model: LineModel, confidence: Fraction, domain: Block | None, diagnosis: Diagnosis
) -> Iterator[Claims]:
    """Claims that seem to reach the confidence, in the order of preference."""
    guide = next(model.cautious_guides())
    if not isinstance(guide, SmoothGuide):
        search = Search(model.centre, guide, domain, model.jumps)
        for lattice in search.richest(guide.needed(confidence)):
            yield _shown_tiles(model, lattice, diagnosis)
        return
    for margin in _MARGINS:
        failure = float(1 - confidence) * margin
        if not (claims := claims_within(model, guide, failure, domain, diagnosis)):
            return
        yield claims


def claims_within(
    model: LineModel, guide: SmoothGuide, failure: float, domain: Block | None, diagnosis: Diagnosis
) -> Claims:
    """The richest claims that seem to fail no more often than this. They may be none."""
    search = Search(model.centre, guide, domain, _avoided(model))
    return _Budget(model, search, guide, max(failure, 1e-250), diagnosis).claims()


def last_resort(model: LineModel, domain: Block | None, diagnosis: Diagnosis) -> Claims:
    """What to return when nothing reaches the confidence.

    Exact samples have the blocks of their own interpolant, so it is the most probable of those.
    The blocks of a mere fit would be a guess, and a series that follows no rule has none.
    """
    if not model.interpolates or diagnosis.kind:
        return Claims(jumps=model.jumps)
    search = Search(model.centre, next(model.cautious_guides()), domain, model.jumps)
    return _shown_tiles(model, search.most_probable(), diagnosis)


def _shown_tiles(model: LineModel, lattice: Lattice | None, diagnosis: Diagnosis) -> Claims:
    """A lattice less the tiles whose very index says what the series does not show."""
    claims = Claims(lattice, jumps=model.jumps).withholding(diagnosis)
    if lattice is None or not claims.withheld:
        return claims
    dropped = {each.tile for each in claims.withheld if each.kind in ("attractor", "chaos")}
    for tile in lattice.tiles:  # A block holds all the tiles below its own.
        if dropped.intersection(tile.below):
            dropped.add(tile.position)
    if not any(each.tile not in {None, *dropped} for each in claims.findings):
        return Claims(jumps=model.jumps)
    blocks = [tile.gamma for tile in lattice.tiles if tile.position not in dropped]
    domain = Block(model.centre, merged(run for block in blocks for run in block.runs))
    kept = Lattice.generated(model.centre, blocks, domain)
    return Claims(kept, jumps=model.jumps).withholding(diagnosis)


def _avoided(model: LineModel) -> tuple[Run, ...]:
    """The runs of the centre that hold a jump, or lie well beyond all samples."""
    x, centre = model.observations.x.floats, model.centre
    reach = _BEYOND * (x.max() - x.min())
    first, last = centre.x.floats.searchsorted([x.min() - reach, x.max() + reach]).tolist()
    # Towards an end of the space, the map is held in by that end.
    ends = zip(((0, first), (last, centre.edges)), centre.walls, strict=True)
    return merged([*model.jumps, *(run for run, wall in ends if run[0] < run[1] and not wall)])


class _Option(NamedTuple):
    claims: Claims
    cost: float
    rank: tuple[bool, bool, int]


def _rank(claims: Claims) -> tuple[bool, bool, int]:
    """What is worth much of the budget: period 3, then any chaos, and else a longer cycle."""
    periods = {each.period or 0 for each in claims.findings}
    chaos = claims.entropy > 0
    return 3 in periods, chaos, 0 if chaos else max(periods, default=0)


def _adds(claims: Claims, known: Claims) -> bool:
    return claims.strength > known.strength or claims.entropy > known.entropy


class _Budget:
    def __init__(
        self,
        model: LineModel,
        search: Search,
        guide: SmoothGuide,
        failure: float,
        diagnosis: Diagnosis,
    ) -> None:
        self._diagnosis = diagnosis
        self._model, self._search, self._guide, self._failure = model, search, guide, failure
        self._paddings = [-math.log(failure * share) for share in _SHARES]
        self._bounds = {t: Bounds(model, guide, t) for t in self._paddings}

    def claims(self) -> Claims:
        claims = self._tiles(self._failure)
        covered = self._coverings(claims) if self._diagnosis.allows_chaos else Claims()
        if self._cost(claims & covered) > self._failure:
            claims = self._tiles(self._failure - self._cost(covered))
        claims &= covered
        centre, avoided = self._model.centre, _avoided(self._model)
        cautious = self._guide.with_room_for_corners()
        orbits = (stable_orbits(centre, cautious, t, avoided) for t in self._paddings)
        claims = self._with_each_once(claims, orbits)
        points = (
            repelling_fixed_points(centre, self._guide, t, self._bounds[t])
            for t in self._paddings[:_MINOR_SHARES]
        )
        claims = self._with_each_once(claims, points)
        for t in self._paddings[: _MINOR_SHARES if claims else None]:
            located = fixed_points(centre, self._bounds[t])
            if located and self._may_add(claims, located):
                return claims & located
        return claims

    def _may_add(self, claims: Claims, more: Claims) -> bool:
        """Whether the budget allows more claims, and the series shows what follows from them."""
        if self._cost(claims & more) > self._failure:
            return False
        shown = self._diagnosis.shown([*claims.findings, *more.consequences])
        return all(each in shown for each in more.consequences)

    def _cost(self, claims: Claims) -> float:
        return self._guide.cost(claims.all_conditions())

    def _tiles(self, failure: float) -> Claims:
        """The richest tiling that fails no more often than this, if there is one."""
        # The search adds costs up against -log(confidence), and so does the bound against failure.
        lattices = self._search.richest(1 / (1 + Fraction(math.expm1(max(failure, 1e-250)))))
        return _shown_tiles(self._model, next(lattices, None), self._diagnosis)

    def _coverings(self, tiles: Claims) -> Claims:
        """The strongest coverings that the budget allows, if they add to what the tiles show."""
        options = []
        for bounds in self._bounds.values():
            claims = periods_and_chaos(self._model.centre, bounds)
            if claims and (cost := self._cost(claims)) <= self._failure:
                options.append(_Option(claims, cost, _rank(claims)))
        spare = min(_REFINEMENT * self._failure, self._failure - self._cost(tiles))
        cheap = [
            option for option in options if option.cost <= spare and _adds(option.claims, tiles)
        ]
        best = max(
            cheap, key=lambda option: (option.claims.strength, option.claims.entropy), default=None
        )
        known = (tiles & best.claims) if best else tiles
        # More is spent only for a higher rank.
        stronger = [option for option in options if option.rank > _rank(known)]
        best = max(stronger, key=lambda option: (option.rank, -option.cost), default=best)
        return best.claims if best else Claims()

    def _with_each_once(self, claims: Claims, ladder: Iterable[Iterable[Claims]]) -> Claims:
        """Add each finding at the most cautious padding that shows it, while the budget lasts."""
        taken: list[Run] = []
        for one in chain.from_iterable(ladder):
            runs = [
                run for each in one.consequences if isinstance(each, Located) for run in each.runs
            ]
            is_new = not any(meets(taken, run) for run in runs)
            if is_new and self._may_add(claims, one):
                claims &= one
                taken += runs
        return claims
