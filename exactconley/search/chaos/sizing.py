"""The smallest boxes along orbits from base to base: lengths backward, thicknesses forward."""

from dataclasses import replace

import numpy as np

from exactconley.dynamics.boxes.arcs import local, squeezing, stretching
from exactconley.dynamics.chaos.chains import Chains
from exactconley.exact.column import Floats, Indices
from exactconley.search.chaos.frames import Bases, complement, inverted, orthonormal

# The bend of the map grows with the boxes, so it is measured so often, and overrated by this much.
_ROUNDS, _CAUTION = 3, 1.1
# Spare length adds up along a chain and makes it clash, whereas spare thickness soon shrinks.
_LONGER, _THICKER = 1.0001, 1.01
# No axis of a box's part is shorter than this share of the longest, which the bend would swamp.
_FLATNESS, _THINNEST = 0.03, 1e-11


def chains_along(bases: Bases, source: Indices, place: Floats, target: Indices, n: int) -> Chains:
    """Boxes for the orbits of n steps from places on the sources' discs. Not all are sound."""
    g, _, frames, u = bases
    x, d = [bases.points(source, place)], g.f.dimension
    for _ in range(n - 1):
        x.append(g.step(x[-1]))
    frame = _linear_frames(g.jacobian(np.array(x)), frames[source], frames[target], u)
    centre, frame = np.stack(x, 1).reshape(-1, d), frame.swapaxes(0, 1).reshape(-1, d, d)
    ends = source, target, np.full(len(source), n)
    chains = Chains(bases.boxes(), Bases(g, centre, frame, u).boxes(), *ends)
    for _ in range(_ROUNDS):
        arcs = *local(g.f, chains.boxes, chains.following()), u
        bend, tilt, onward, miss, curve, kept, aside = (
            term.reshape(-1, n).T for term in (*stretching(*arcs), *squeezing(*arcs))
        )
        # Each box's two parts are scaled by these factors, under which the two sums are below 1.
        long, thick = np.ones((2, n + 1, len(source)))
        for t in reversed(range(n)):
            needed = _CAUTION * tilt[t] + onward[t] * long[t + 1] + miss[t]
            long[t] = _LONGER * needed / (1 - (_CAUTION * bend[t]).clip(max=0.9))
        for t in range(n - 1):
            needed = _CAUTION * curve[t] * long[t] + kept[t] * thick[t] + aside[t]
            thick[t + 1] = _THICKER * needed + 0.01  # No box collapses in one round.
        factors = np.where(np.arange(d) < u, long[:n].T[..., None], thick[:n].T[..., None])
        boxes = replace(chains.boxes, frame=chains.boxes.frame * factors.reshape(-1, 1, d))
        chains = replace(chains, boxes=boxes)
    return chains


def _linear_frames(slopes: Floats, first: Floats, last: Floats, u: int) -> Floats:
    """The frames that would do if the map were linear, by step and orbit."""
    stretched, normals = [orthonormal(first[:, :, :u])[0]], []
    for slope in slopes[:-1]:
        stretched.append(orthonormal(slope @ stretched[-1])[0])
    # The rows of ``across`` give the stretched coordinates of the next box.
    frames, across = np.empty(slopes.shape), inverted(last)[:, :u]
    for t in reversed(range(len(slopes))):
        across = across @ slopes[t]
        frames[t, :, :, :u] = stretched[t] @ _rounded(inverted(across @ stretched[t]))
        across = inverted(across @ frames[t, :, :, :u]) @ across
        normals.append(across.swapaxes(1, 2))
    frames[0, :, :, u:] = 1.001 * first[:, :, u:]
    for t, plane in enumerate(complement(np.array(normals[::-1]))[1:]):
        image = plane.swapaxes(1, 2) @ slopes[t] @ frames[t, :, :, u:]
        frames[t + 1, :, :, u:] = plane @ _rounded(image)
    return frames


def _rounded(axes: Floats) -> Floats:
    """The axes of an ellipsoid around the one with these axes, which is not too flat."""
    k, axes = axes.shape[1], np.nan_to_num(axes).clip(-9, 9)
    squares = axes @ axes.swapaxes(1, 2)
    extra = _FLATNESS**2 * (k > 1) * np.einsum("nii->n", squares) + _THINNEST**2
    squares += extra[:, None, None] * np.eye(k)
    return np.asarray(np.linalg.cholesky(squares) if k > 1 else np.sqrt(squares))
