"""The least block around each of many edges: the union of the edge's images, each of them a run."""

import numpy as np

from exactconley import limits
from exactconley.dynamics.line.runs import Hulls, RunTable
from exactconley.dynamics.line.samples import Samples
from exactconley.errors import InputError
from exactconley.exact.column import Indices
from exactconley.progress import track

_BATCH = 8192
# Images are merged, and held against the limit, after this many steps at the latest.
_STEPS = 1024


def closures(samples: Samples, seeds: Indices) -> RunTable:
    """For each of some edges of a block, the least block that holds it."""
    images, tables, stored = Hulls(*samples.images), [], 0
    for first in track(range(0, len(seeds), _BATCH), "finest lattice"):
        owners = np.arange(first, min(first + _BATCH, len(seeds)))
        tables.append(_orbits(samples, images, owners, seeds[owners], limits.FINEST_RUNS - stored))
        stored += len(tables[-1].starts)
    starts = np.concatenate([table.starts for table in tables])
    return RunTable(tables[0].stride, starts, np.concatenate([table.stops for table in tables]))


def _orbits(samples: Samples, images: Hulls, owner: Indices, start: Indices, room: int) -> RunTable:
    """For each owner, the union of all the images of its edge. It has at most ``room`` runs."""
    stop = start + 1
    seen = [(owner, start, stop)]
    # An image inside an earlier one, the mark, leads to nothing new. As in Brent's method, the
    # marks move ever more seldom, so that a cycle of any length comes back to one.
    mark_start, mark_stop = start, stop
    step = 0
    while True:
        start, stop = images.of(start, stop)
        new = (start < mark_start) | (stop > mark_stop)
        if not new.all():
            owner, start, stop = owner[new], start[new], stop[new]
            mark_start, mark_stop = mark_start[new], mark_stop[new]
        seen.append((owner, start, stop))
        step += 1
        if step % (1 << max(0, step.bit_length() - 3)) == 0:
            mark_start, mark_stop = start, stop
        if step % _STEPS == 0 or not len(owner):
            table = RunTable.of(samples.edges, *map(np.concatenate, zip(*seen, strict=True)))
            if len(table.starts) > room:
                raise InputError(
                    "the finest lattice's blocks have more than the limit of "
                    f"{limits.FINEST_RUNS:,} intervals in all; thin the samples, restrict the "
                    "domain, or let the search choose"
                )
            if not len(owner):
                return table
            seen = [(table.starts // table.stride, *table.ends(slice(None)))]
