"""The search for a lattice: the richest that reaches a confidence, or else the most probable."""

import math
from collections.abc import Iterator
from fractions import Fraction

from exactconley.dynamics.line.blocks import Block
from exactconley.dynamics.line.finest import largest_block
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.runs import holder, merged, without
from exactconley.dynamics.line.samples import Run, Samples
from exactconley.models.guide import Guide, budget_for, least_padding
from exactconley.search.ends import Costs, Room
from exactconley.search.forest import Forest, Node
from exactconley.search.padded import Cycle, PaddedMap, cycles_of
from exactconley.search.selection import Choice, affordable, choices, outside_in

# With next to no padding, rough data have thousands of attractors, none of them probable.
_MOST_UNLIKELY_ATTRACTORS = 32
# Moving the ends of a cycle is not worth the time if it stays less likely than exp(-this).
_HOPELESS = 50.0
# Costs are estimates, so the exact certification decides the cases this close to the budget.
_LEEWAY = 1.001
# The most probable lattice is sought within each of these costs in turn. Small ones are quick.
_BUDGETS = 0.01, 0.1, 1.0, 10.0, math.inf


class Search:
    """Proposes lattices for samples, on a given domain or on one of its choice."""

    def __init__(
        self,
        samples: Samples,
        guide: Guide,
        domain: Block | None = None,
        jumps: tuple[Run, ...] = (),
    ) -> None:
        """Unless a domain is given, no block holds one of the ``jumps``."""
        self._samples, self.guide, self._domain = samples, guide, domain
        self._jumps = () if domain else jumps
        self._runs = without([(0, samples.edges)], self._jumps)
        if domain:
            self._runs = Lattice.generated(samples, [], domain).domain.runs

    def richest(self, confidence: Fraction) -> Iterator[Lattice]:
        """Lattices that seem to reach the confidence, in the order of preference."""
        budget = budget_for(confidence)
        return self.within(Costs.of(self.guide, budget), least_padding(budget), budget * _LEEWAY)

    def within(self, costs: Costs, t: float, budget: float) -> Iterator[Lattice]:
        """Lattices of blocks of F_t whose cost fits a budget, in the order of preference."""
        least = PaddedMap(self.guide, t)
        found: list[Choice] = []
        for roots in Forest(costs, least, self._runs, least.attractors(self._runs)).arrangements():
            fixed = self._fixed(costs, roots)
            found += choices(fixed or roots, fixed, self._domain is not None, budget)
        for cycles in affordable(costs, found, budget):
            yield self._lattice(cycles)

    def most_probable(self) -> Lattice | None:
        """The likeliest lattice, which has one tile, or None if every block holds a jump.

        Raises InputError if there is no block at all.
        """
        if self._domain:
            return Lattice.generated(self._samples, [], self._domain)
        costs = Costs.of(self.guide, _HOPELESS)
        nodes = self._fixed(costs, [])
        for budget in _BUDGETS:
            least = PaddedMap(self.guide, least_padding(budget))
            attractors = least.attractors(self._runs)
            if len(attractors) <= _MOST_UNLIKELY_ATTRACTORS:
                for roots in Forest(costs, least, self._runs, attractors).arrangements():
                    nodes += outside_in(roots)
            if any(node.cost <= budget for node in nodes):
                return self._lattice([min(nodes, key=lambda node: node.cost).cycle])
        if self._jumps:
            return None
        return Lattice.generated(self._samples, [], largest_block(self._samples))

    def _fixed(self, costs: Costs, roots: list[Node]) -> list[Node]:
        """The preferred domain's cycles as nodes around the roots, if it is a block."""
        if self._jumps:
            return []
        if not self._domain and not holder(self._runs, self._samples.image(self._runs[0])):
            return []
        nodes = []
        for cycle in cycles_of(self.guide, self._runs):
            inside = [root for root in roots if holder(merged(cycle), root.cycle[0])]
            nodes.append(Node(Room(cycle, cycle), cycle, costs.of_cycle(cycle), inside))
        return nodes

    def _lattice(self, cycles: list[Cycle]) -> Lattice:
        blocks = [Block.checked(self._samples, cycle) for cycle in cycles]
        union = Block(self._samples, merged(run for cycle in cycles for run in cycle))
        if self._domain and union != self._domain:
            blocks.pop()  # One cycle takes the domain's transient intervals into its tile.
        return Lattice.generated(self._samples, blocks, self._domain or union)
