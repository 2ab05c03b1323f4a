"""The largest block, and the lattice of all blocks, without listing F_mu's arcs."""

from dataclasses import replace
from fractions import Fraction
from typing import Any

import numpy as np

from exactconley.dynamics.components import RangeGraph, Rows
from exactconley.dynamics.line.blocks import Block
from exactconley.dynamics.line.closures import closures
from exactconley.dynamics.line.lattice import Lattice, Segments
from exactconley.dynamics.line.runs import RunTable, spread
from exactconley.dynamics.line.samples import Samples
from exactconley.dynamics.space import Space
from exactconley.errors import InputError, check_kind
from exactconley.exact.arguments import listed
from exactconley.exact.column import Mask
from exactconley.exact.numbers import text


def largest_block(samples: Samples) -> Block:
    """The edges from which F_mu never leaves (x_0, x_N). If there are none, the error says why."""
    check_kind(samples, Samples, "samples")
    inside = _staying(samples)
    if not inside.any():
        raise InputError(_why_no_block(samples))
    return Block(samples, _runs(inside))


def _staying(samples: Samples) -> Mask:
    low, high = samples.images
    inside = (low >= 0) & (high <= samples.edges)
    if not inside.all():
        from scipy.sparse.csgraph import breadth_first_order

        doomed = breadth_first_order(_graph(samples).arcs.T, samples.edges, True, False)
        inside[doomed[doomed < samples.edges]] = False
    return inside


def _why_no_block(samples: Samples) -> str:
    """Words that name a sample which is not inside, and the ways on."""
    low, high = samples.images
    edge = int(((low < 0) | (high > samples.edges)).argmax())
    first, last = samples.barriers((0, samples.edges))
    value = samples.y[edge]
    is_out = (first is not None and value <= first) or (last is not None and value >= last)
    n = edge if is_out else edge + 1
    words = (
        f"no block exists: the sample at x = {text(samples.x[n])} has y = {text(samples.y[n])}, "
        f"which is not strictly inside {samples.describe((0, samples.edges))}, and every edge "
        "leads to such a sample. "
    )
    if (ends := helpful_space(samples)) is None:
        return words + "Sample a wider range of x, or use `forced`, which needs no block"
    lo, hi = ("None" if end is None else text(end) for end in ends)
    lo, hi = (f'"{end}"' if "/" in end else end for end in (lo, hi))
    return words + (
        f"If the map cannot leave {Space(*ends)}, say so with space=({lo}, {hi}); otherwise "
        "sample a wider range of x"
    )


def helpful_space(samples: Samples) -> tuple[Fraction | None, Fraction | None] | None:
    """Ends of the samples that give them a block, as the ends of a space that holds every y.

    One new end is preferred to two. Walls that the samples have are kept.
    """
    x, y = samples.x, samples.y
    for new in ((True, False), (False, True), (True, True)):
        walls = samples.walls[0] or new[0], samples.walls[1] or new[1]
        ends = x[0] if walls[0] else None, x[-1] if walls[1] else None
        accepted = walls != samples.walls and Space(*ends).first_outside(y) is None
        if accepted and _staying(replace(samples, walls=walls)).any():
            return ends
    return None


def finest_lattice(samples: Samples, domain: Block | None = None) -> Lattice:
    """The lattice of all blocks in a domain, by default the largest block.

    Its tiles are the strongly connected components of F_mu.
    """
    check_kind(samples, Samples, "samples")
    given = None if domain is None else Block.of(samples, domain, "domain")
    top = Lattice.generated(samples, [], given or largest_block(samples)).domain
    edges = spread(*np.array(top.runs).T)[1]
    seeds, tile = np.unique(_graph(samples).leaders()[edges], return_inverse=True)

    # A segment ends where the tile changes, or where the domain has a gap.
    last = np.flatnonzero((np.diff(tile) != 0) | (np.diff(edges) != 1))
    first, last = np.append(0, last + 1), np.append(last, len(edges) - 1)
    segments = Segments(edges[first], edges[last] + 1, tile[first])
    low, high = samples.images
    successors = RunTable.of(samples.edges, tile, low[edges], high[edges])
    return Lattice.numbered(samples, segments, closures(samples, seeds), successors)


def given_lattice(samples: Samples, blocks: Any, domain: Any, name: str = "block") -> Lattice:
    """The lattice that the options ``blocks``, a list or ``"finest"``, and ``domain`` describe.

    A message calls block k ``name.format(k)``.
    """
    top = None if domain is None else Block.of(samples, domain, "the domain")
    if isinstance(blocks, str) and blocks == "finest":
        return finest_lattice(samples, top)
    given = listed(blocks, "blocks", 'a list of blocks, "finest" or None')
    checked = [Block.of(samples, block, name.format(k)) for k, block in enumerate(given)]
    return Lattice.generated(samples, checked, top)


def _runs(member: Mask) -> tuple[tuple[int, int], ...]:
    ends = np.flatnonzero(np.diff(member, prepend=False, append=False)).tolist()
    return tuple(zip(ends[::2], ends[1::2], strict=True))


def _graph(samples: Samples) -> RangeGraph:
    """F_mu. Node e is edge e + 1, and node N is the outside."""
    total, (first, stop) = samples.edges, samples.images
    leaving = (first < 0) | (stop > total)
    first, stop = np.where(leaving, total, first), np.where(leaving, total + 1, stop)
    return RangeGraph(total + 1, Rows(np.arange(total), first, stop))
