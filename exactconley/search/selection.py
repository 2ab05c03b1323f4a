"""Which cycles of a forest to use: the richest set within a budget of cost."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from exactconley.dynamics.line.runs import holder, merged
from exactconley.dynamics.line.samples import Run
from exactconley.search.ends import Costs, Room
from exactconley.search.forest import Node
from exactconley.search.padded import Cycle

# Each of these gives up choices for time, and matters only where there are many attractors.
_MOST_CHOICES = 48
_TRIES_PER_RICHNESS = 6
# After this many richnesses, ever more are skipped.
_PATIENCE = 12
# A cycle with less than this share of a choice's cost is left as it is.
_MINOR = 1e-4


class Pick(NamedTuple):
    """A chosen node, and the chosen nodes next inside it."""

    node: Node
    inside: tuple["Pick", ...]


class Choice(NamedTuple):
    """Some nodes of a forest.

    By the exact sequences, the total rank of the indices is twice the periods of the innermost
    cycles, less the periods of the outermost. ``bound`` is a lower estimate of the cost.
    """

    inner_periods: int = 0
    outer_periods: int = 0
    tiles: int = 0
    whole: bool = False
    bound: float = 0.0
    picks: tuple[Pick, ...] = ()

    def richness(self) -> tuple[int, int, bool]:
        """What the search prefers, in order."""
        return 2 * self.inner_periods - self.outer_periods, self.tiles, self.whole

    def beside(self, other: "Choice") -> "Choice":
        return Choice(
            self.inner_periods + other.inner_periods,
            self.outer_periods + other.outer_periods,
            self.tiles + other.tiles,
            self.whole or other.whole,
            self.bound + other.bound,
            self.picks + other.picks,
        )

    def within(self, node: Node, whole: bool) -> "Choice":
        period = len(node.cycle)
        # An edge pays for its innermost block alone, so nested costs need not add up.
        bound = max(self.bound, node.cost)
        picks = (Pick(node, self.picks),)
        return Choice(self.inner_periods or period, period, self.tiles + 1, whole, bound, picks)


def choices(roots: list[Node], fixed: list[Node], required: bool, budget: float) -> list[Choice]:
    """Choices that may fit the budget.

    The ``fixed`` nodes make up the preferred domain; if ``required``, every choice has them.
    """

    def side_by_side(nodes: list[Node]) -> list[Choice]:
        found = [Choice()]
        for node in nodes:
            both = (left.beside(right) for left in found for right in options[node])
            found = _pruned([choice for choice in both if choice.bound <= budget])
        return found

    options: dict[Node, list[Choice]] = {}
    for node in reversed(outside_in(roots)):
        inside, whole = side_by_side(node.children), node in fixed
        options[node] = [] if whole and required else list(inside)
        if node.cost <= budget:
            # Around one cycle of its own period, a tile has the trivial index.
            useful = (choice for choice in inside if choice.outer_periods != len(node.cycle))
            options[node] += [choice.within(node, whole) for choice in useful]
    return [choice for choice in side_by_side(roots) if choice.picks]


def outside_in(roots: list[Node]) -> list[Node]:
    """All nodes, each before its children."""
    nodes = list(roots)
    for node in nodes:
        nodes += node.children
    return nodes


def _pruned(found: list[Choice]) -> list[Choice]:
    """Of too many choices, those that nothing cheaper beats, on their own or inside a parent."""
    if len(found) <= _MOST_CHOICES:
        return found
    kept: dict[int, Choice] = {}
    for worth in (Choice.richness, lambda choice: (choice.inner_periods, choice.tiles)):
        front: list[Choice] = []
        for choice in sorted(found, key=lambda c: (worth(c), -c.bound), reverse=True):
            if not front or choice.bound < front[-1].bound:
                front.append(choice)
        every = 1 + 2 * len(front) // _MOST_CHOICES
        kept |= {id(choice): choice for choice in (*front[::every], front[-1])}
    # The empty choice lets a parent be an attractor itself.
    return [*kept.values(), *(choice for choice in found if not choice.picks)]


def affordable(costs: Costs, found: list[Choice], budget: float) -> Iterator[list[Cycle]]:
    """For each richness in turn, the cheapest cycles found for it, if they fit the budget."""
    ranked = sorted(found, key=lambda choice: (choice.richness(), -choice.bound), reverse=True)
    groups = [list(group) for _, group in groupby(ranked, key=Choice.richness)]
    position = tried = 0
    while position < len(groups):
        best, least = None, budget
        for choice in groups[position][:_TRIES_PER_RICHNESS]:
            if choice.bound <= least and (best is None or least > costs.negligible):
                cycles, cost = _fitted(costs, choice)
                if cost <= least:
                    best, least = cycles, cost
        if best:
            yield best
        tried += 1
        position += 1 << max(0, tried - _PATIENCE)


def _fitted(costs: Costs, choice: Choice) -> tuple[list[Cycle], float]:
    """The chosen cycles, nested and with their ends moved to suit each other, and their cost."""
    family: list[tuple[Pick, Node | None]] = [(pick, None) for pick in choice.picks]
    for pick, _ in family:
        family += [(child, pick.node) for child in pick.inside]
    cycles: dict[Node, Cycle] = {}

    def holes(pick: Pick) -> tuple[Run, ...]:
        return merged(run for child in pick.inside for run in cycles[child.node])

    for pick, _ in reversed(family):
        cycles[pick.node] = _around(pick.node.cycle, holes(pick))
    # The ends of the others cannot change the cost by much.
    least = max(_MINOR * choice.bound, costs.negligible / 10)
    movable = [(pick, up) for pick, up in family if pick.node.room.inner != pick.node.room.outer]
    risky = [(pick, up) for pick, up in movable if pick.node.cost > least]
    for pick, parent in risky:
        node, outside = pick.node, merged(cycles[parent]) if parent else ()
        neighbours = [child.node for child in pick.inside] + ([parent] if parent else [])
        # A cycle's ends are the best for it alone, and stay so beside cycles that cost nothing.
        if cycles[node] != node.cycle or any(each.cost > least for each in neighbours):
            inner = _around(node.room.inner, holes(pick))
            outer = tuple(
                _limits(run, fence, holder(outside, run) or fence)
                for run, fence in zip(cycles[node], node.room.outer, strict=True)
            )
            cycles[node] = costs.polished(cycles[node], Room(inner, outer, holes(pick)))[0]

    def cost(pick: Pick) -> float:
        node = pick.node
        if not node.cost or (not pick.inside and cycles[node] == node.cycle):
            return node.cost
        return costs.of_cycle(cycles[node], holes(pick))

    return list(cycles.values()), sum(cost(pick) for pick, _ in family)


def _around(cycle: Cycle, runs: Iterable[Run]) -> Cycle:
    """The cycle, grown to hold runs that meet it. A union of blocks is a block."""
    union = merged((*cycle, *runs))
    return tuple(holder(union, run) or run for run in cycle)


def _limits(run: Run, fence: Run, parent: Run) -> Run:
    return min(run[0], max(fence[0], parent[0])), max(run[1], min(fence[1], parent[1]))
