"""The padded map F_t, in which each edge's image ends where one barrier's escape is exp(-t)."""

import math
from bisect import bisect_left, insort
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np

from exactconley.dynamics.line.homology import cycles
from exactconley.dynamics.line.runs import holder, merged, without
from exactconley.dynamics.line.samples import CHUNK, Run
from exactconley.exact.column import Floats, Indices
from exactconley.models.guide import Guide
from exactconley.progress import track
from exactconley.search.seeds import seeds

# Intervals each of which maps into the next, and the last into the first.
Cycle: TypeAlias = tuple[Run, ...]

# Edges are padded a page at a time, when first needed. A short grid is one page.
_PAGE = 8 * CHUNK
_SHORT_GRID = 4 * _PAGE
_MOST_PAGES = 256
# The chunks' bounds fall a little short, so that a plateau's chunks do not all tie with the best.
_SHORT = 0.999
_IN_CHUNK = np.arange(CHUNK)


class PaddedMap:
    """F_t on runs. Only the chunks that can hold an extreme are looked at."""

    def __init__(self, guide: Guide, t: float) -> None:
        self.guide, self.t = guide, t
        self.edges = len(guide.x) - 1
        self._page_size = _SHORT_GRID if self.edges <= _SHORT_GRID else _PAGE
        self._pages: dict[int, tuple[Floats, Floats]] = {}

    def ends(self, vertices: Indices | slice) -> tuple[Floats, Floats]:
        """The padded images of edges."""
        return self.guide.padded(vertices, self.t)

    def image(self, run: Run) -> Run:
        """The nearest vertices strictly below and above a run's padded image."""
        return self._image_of_all((run,))

    def near(self, run: Run, band: Run) -> Indices:
        """The edges of a run whose padded image leaves the band."""
        (i, j), alpha, beta = run, self.guide.barriers[band[0]], self.guide.barriers[band[1]]
        if i // self._page_size == (j - 1) // self._page_size:
            low, high = self._in_page(i, j)
            return np.arange(i, j).compress((low <= alpha) | (high >= beta))
        vertices = self._in_chunks_beyond(alpha, beta, i // CHUNK, -(-j // CHUNK))
        vertices = vertices[vertices.searchsorted(i) : vertices.searchsorted(j)]
        low, high = self.ends(vertices)
        return vertices.compress((low <= alpha) | (high >= beta))

    def closure_within(self, runs: Iterable[Run], fences: Sequence[Run]) -> Cycle | None:
        """The least block of F_t around ``runs``, if each of its intervals lies in a fence."""

        def step(run: Run) -> Run | None:
            image = self.image(run)
            return image if holder(fences, image) else None

        return closure(runs, step)

    def grown(self, cycle: Cycle, outer: Cycle) -> Cycle | None:
        """The least block of F_t around a cycle, if its interval k lies in ``outer[k]``.

        It is None, too, if two of the intervals meet.
        """
        runs = list(cycle)
        # For each interval, its parts whose image the next interval may not hold yet.
        fresh = [[run] for run in cycle]
        while any(fresh):
            for k, (least, most) in enumerate(outer):
                if not fresh[k - 1]:
                    continue
                start, stop = runs[k]
                low, high = self._image_of_all(fresh[k - 1])
                fresh[k - 1] = []
                if low < least or high > most:
                    return None
                if low < start:
                    fresh[k].append((low, start))
                if high > stop:
                    fresh[k].append((stop, high))
                runs[k] = min(low, start), max(high, stop)
            if len(runs) > 1 and len(merged(runs)) < len(runs):
                return None
        return tuple(runs)

    def attractors(self, domain: tuple[Run, ...]) -> list[Cycle]:
        """The minimal blocks of F_t in a domain."""
        # A minimal block is the closure of any of its edges, and so of one of the seeds.
        tried: list[int] = []

        def admitted(run: Run) -> Run | None:
            # A closure that meets an earlier seed holds that seed's closure. So it is that block
            # again, or else it is not minimal.
            meets_a_seed = bisect_left(tried, run[0]) < bisect_left(tried, run[1])
            return None if meets_a_seed or holder(domain, run) is None else run

        # Near the diagonal, a closure creeps edge by edge until it meets an earlier seed. In their
        # own order each seed could cross the whole grid, so they are shuffled, as in quicksort.
        shuffled = np.random.default_rng(0).permutation(seeds(self.guide, self.t)).tolist()
        closures = []
        for seed in track(shuffled, "looking for attractors"):
            edge = admitted((seed, seed + 1))
            if edge and (block := closure([edge], lambda run: admitted(self.image(run)))):
                closures.append(block)
            insort(tried, seed)

        # No closure holds an earlier one. So one is minimal unless it meets a later minimal one.
        found: list[Cycle] = []
        taken: list[Run] = []
        for block in reversed(closures):
            if not any(_meets(taken, run) for run in block):
                found += cycles_of(self.guide, block)
                for run in block:
                    insort(taken, run)
        return sorted(found, key=min, reverse=True)

    def _image_of_all(self, runs: Iterable[Run]) -> Run:
        """The hull of the images of some runs."""
        low, high, size = math.inf, -math.inf, self._page_size
        for i, j in runs:
            # A run is a head, some whole pages from vertex `first` to vertex `last`, and a tail.
            first = i - i % size + size
            if j <= first:
                low, high = _hull(low, high, self._in_page(i, j))
                continue
            last = (j - 1) // size * size
            low, high = _hull(low, high, self._in_page(i, first))
            low, high = _hull(low, high, self._in_page(last, j))
            if first < last:
                low, high = self._widened(low, high, first // CHUNK, last // CHUNK)
        x = self.guide.barriers
        return int(x.searchsorted(low)) - 1, int(x.searchsorted(high, "right"))

    def _in_page(self, i: int, j: int) -> tuple[Floats, Floats]:
        """The padded images of a run that lies in one page."""
        start = i - i % self._page_size
        if start not in self._pages:
            if len(self._pages) == _MOST_PAGES:
                self._pages.clear()
            self._pages[start] = self.ends(slice(start, start + self._page_size))
        low, high = self._pages[start]
        return low[i - start : j - start], high[i - start : j - start]

    @cached_property
    def _chunk_bounds(self) -> tuple[Floats, Floats]:
        """For each chunk, about the lowest and the highest that its padded image can reach."""
        padding = _SHORT * self.guide.chunk_padding(self.t)
        return self.guide.chunks.low - padding, self.guide.chunks.high + padding

    def _widened(self, low: float, high: float, first: int, stop: int) -> tuple[float, float]:
        """The hull of [low, high] and the padded images of the chunks from first to stop."""
        down, up = self._chunk_bounds
        lowest, highest = (
            first + int(down[first:stop].argmin()),
            first + int(up[first:stop].argmax()),
        )
        if low <= down[lowest] and up[highest] <= high:
            return low, high
        # The likeliest chunk comes first, since what it reaches rules out nearly all the others.
        for chunk in (lowest, highest):
            if down[chunk] < low or up[chunk] > high:
                low, high = _hull(low, high, self._in_page(chunk * CHUNK, (chunk + 1) * CHUNK))
        if len(others := self._in_chunks_beyond(low, high, first, stop)):
            low, high = _hull(low, high, self.ends(others))
        return low, high

    def _in_chunks_beyond(self, low: float, high: float, first: int, stop: int) -> Indices:
        """The edges of those chunks, from first to stop, that may reach outside [low, high]."""
        down, up = self._chunk_bounds
        chunks = ((down[first:stop] < low) | (up[first:stop] > high)).nonzero()[0]
        return np.add.outer((first + chunks) * CHUNK, _IN_CHUNK).ravel() if len(chunks) else chunks


def _hull(low: float, high: float, images: tuple[Floats, Floats]) -> tuple[float, float]:
    """The hull of [low, high] and some padded images."""
    # On short arrays, this is several times as quick as `min` and `max`.
    least, most = images[0][images[0].argmin()], images[1][images[1].argmax()]
    return least if least < low else low, most if most > high else high


def _meets(runs: Sequence[Run], run: Run) -> bool:
    """Whether one of some sorted, disjoint runs shares an edge with ``run``."""
    before = bisect_left(runs, (run[1],))
    return before > 0 and runs[before - 1][1] > run[0]


def closure(runs: Iterable[Run], step: Callable[[Run], Run | None]) -> tuple[Run, ...] | None:
    """The least set around ``runs`` that ``step`` maps into itself, or None once it gives None."""
    known = fresh = merged(runs)
    while fresh:
        images = []
        for run in fresh:
            if (image := step(run)) is None:
                return None
            if not holder(known, image):
                images.append(image)
        grown = merged((*known, *images))
        known, fresh = grown, without(grown, known)
    return known


def cycles_of(guide: Guide, block: tuple[Run, ...]) -> list[Cycle]:
    """The periodic intervals of a block."""
    if len(block) == 1:
        return [block]
    # An interval is connected, so its first sample shows which interval all of it maps into.
    starts = np.array([start for start, _ in block])
    target = guide.x[starts].searchsorted(guide.y[starts], "right") - 1
    return [tuple(block[k] for k in loop) for loop in cycles(dict(enumerate(target.tolist())))]
