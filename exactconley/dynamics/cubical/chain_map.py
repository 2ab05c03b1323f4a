"""A chain map that sends each face into the rectangle of every kept cell around it."""

from itertools import combinations, permutations, product

import numpy as np

from exactconley.dynamics.cubical.graph import Graph
from exactconley.dynamics.cubical.grid import Integers
from exactconley.dynamics.cubical.keys import Keys, spread
from exactconley.dynamics.cubical.pairs import Chains


def images(graph: Graph, faces: Integers) -> Chains:
    """The images of faces of the pairs: column i is that of faces[i].

    A vertex v goes to p(v), the lowest corner that the rectangles around it share. A face goes to
    the product, over the axes, of what p's coordinate on that axis does to a part of the face; the
    parts are those of the cubical diagonal. spec/cubical-theorems.md shows why that works.
    """
    keys, d = graph.rectangles.keys, len(graph.cells)
    spans = keys.spans(faces)
    kinds = (spans << np.arange(d)[:, None]).sum(axis=0)
    parts = [Chains(*np.zeros((3, 0), int))]
    for kind in np.unique(kinds).tolist():
        columns = np.flatnonzero(kinds == kind)
        steps = [2 * keys.strides[axis] for axis in range(d) if kind >> axis & 1]
        lowest = faces[columns] % keys.volume - sum(steps) // 2
        summands = faces[columns] - faces[columns] % keys.volume
        offsets = [sum(chosen) for chosen in product(*((0, step) for step in steps))]
        corners = _corners(graph, lowest + np.array(offsets)[:, None])
        p = {offset: corners[:, k] for k, offset in enumerate(offsets)}
        for axes in permutations(range(d), len(steps)):
            terms, image_faces, signs = _box(keys, p, dict(zip(axes, steps, strict=True)))
            swaps = sum(a > b for a, b in combinations(axes, 2))
            parts.append(
                Chains(columns[terms], summands[terms] + image_faces, (-1) ** swaps * signs)
            )
    return Chains.total(parts)


def _box(keys: Keys, p: dict[int, Integers], steps: dict[int, int]) -> Chains:
    """For each face, the oriented box of one way to give its directions to distinct axes.

    Walk from the face's lowest vertex, and at the turn of axis a take steps[a], if there is one.
    The box's side along a runs from coordinate a of p before that turn, to the same after it.
    """
    lowest, sides, offset = [], {}, 0
    for axis in range(len(keys.order)):
        before = p[offset][axis]
        offset += steps.get(axis, 0)
        after = p[offset][axis]
        lowest.append(np.minimum(before, after))
        if axis in steps:
            sides[axis] = after - before
    signs = np.ones(len(lowest[0]), int)
    for side in sides.values():
        signs *= np.sign(side)
    terms = np.flatnonzero(signs)
    faces = keys.of_lines(lowest)[terms]
    for axis, side in sides.items():
        stride = keys.strides[axis]
        copies, faces = spread(faces + stride, np.abs(side[terms]), 2 * stride)
        terms = terms[copies]
    return Chains(terms, faces, signs[terms])


def _corners(graph: Graph, vertices: Integers) -> Integers:
    """p at each vertex, with a first index for the axis.

    The rectangles around v all hold f(v), so they share a cell, and p(v) is a corner of that.
    """
    keys, first, last = graph.rectangles
    distinct, back = np.unique(vertices, return_inverse=True)
    low = np.full((len(first), len(distinct)), -1, np.int32)
    high = np.full_like(low, keys.size)
    for steps in product(*((-stride, stride) for stride in keys.strides)):
        around = distinct + sum(steps)
        at = np.minimum(graph.cell_keys.searchsorted(around), len(graph.cell_keys) - 1)
        kept = graph.cell_keys[at] == around
        np.maximum(low, first.take(at, axis=1), out=low, where=kept)
        np.minimum(high, last.take(at, axis=1), out=high, where=kept)
    if (low > high).any():
        raise AssertionError("the enclosure holds no continuous map")
    return low.take(back.reshape(vertices.shape), axis=1)
