"""From a guess at a periodic orbit to the smallest and the largest cycle of boxes around it."""

import numpy as np

from exactconley.dynamics.boxes.arcs import SLACK, local, squeezing, stretching
from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.cubical.grid import Floats

_NEWTON_STEPS = 12
# As shares of the region: Newton's last move, and the distance at which two points count as one.
_CONVERGED, SAME = 1e-11, 1e-8
# The sizes of boxes that are tried, as shares of the region, and how often their shapes are.
_SCALES, _ROUNDS = 2.0 ** -np.arange(50), 3


def closed(f: Map, guess: Floats, units: Floats) -> Floats | None:
    """The orbit that is found from a cycle of points, once round from its least point."""
    if (x := newton(f, guess, units)) is None:
        return None
    back = (abs(np.roll(x, -1, axis=0) - x[0]) < SAME * units).all(1)
    x = x[: back.argmax() + 1]
    return np.roll(x, -np.lexsort(x.T[::-1])[0], axis=0)


def newton(f: Map, x: Floats, units: Floats, s: Floats | None = None) -> Floats | None:
    """Newton's method on a cycle of points. With s, a second axis has one for each row of s."""
    for _ in range(_NEWTON_STEPS):
        missed = f.step(x, s) - np.roll(x, -1, axis=0)
        move = periodic(f.jacobian(x, s)[..., : f.dimension], missed[..., None])[..., 0]
        x = x + move
        if not np.isfinite(x).all():
            return None
        if (abs(move) < _CONVERGED * (units + abs(x))).all():
            return x
    return None


def periodic(slopes: Floats, pushes: Floats) -> Floats:
    """The periodic solution of y[i + 1] = slopes[i] y[i] + pushes[i], for one cycle or several."""
    n, *cycles, d, k = pushes.shape
    system, i = np.zeros((*cycles, n, d, n, d)), np.arange(n)
    system[..., i, :, (i + 1) % n, :] = np.eye(d)
    system[..., i, :, i, :] -= slopes
    right = np.moveaxis(pushes, 0, -3).reshape(*cycles, n * d, k)
    y = np.linalg.solve(system.reshape(*cycles, n * d, n * d), right)
    return np.moveaxis(np.asarray(y, float).reshape(*cycles, n, d, k), -3, 0)


def return_maps(slopes: Floats) -> Floats:
    """The derivative of the return map at each point of a cycle."""
    total = slopes
    for k in range(1, len(slopes)):
        total = np.roll(slopes, -k, axis=0) @ total
    return total


def cycles_around(f: Map, x: Floats, units: Floats) -> tuple[Boxes, Boxes] | None:
    """The smallest and the largest boxes around an orbit whose arcs hold. All sizes run at once."""
    (n, d), jacobian = x.shape, f.jacobian(x)
    drift = periodic(jacobian[..., :d], jacobian[..., d:])
    frame, u = _frames(jacobian[..., :d] * units / units[:, None])
    rows = np.arange(len(_SCALES) * n).reshape(-1, n)
    point, following = rows.ravel() % n, np.roll(rows, -1, axis=1).ravel()
    frames = _SCALES[:, None, None, None] * units[:, None] * frame
    found: dict[int, Boxes] = {}
    for _ in range(_ROUNDS if n > 1 else 1):
        boxes = Boxes(x[point], frames.reshape(-1, d, d).copy(), drift[point], u)
        g = local(f, boxes, boxes[following])
        thick = np.sum(squeezing(*g, u), 0).reshape(-1, n)
        long = np.sum(stretching(*g, u), 0).reshape(-1, n) if u else thick
        passed = np.maximum(long, thick).max(1) < 1 - SLACK
        found |= {k: boxes[rows[k]] for k in np.flatnonzero(passed).tolist()}
        frames[..., :u] /= _evening(long)
        frames[..., u:] *= _evening(thick)
    return (found[max(found)], found[min(found)]) if found else None


def _evening(strains: Floats) -> Floats:
    """Factors for the boxes of each cycle that make its strains equal, if those go as the ratio of
    each box to the next. This gives the slack to the arcs where the map bends most."""
    excess = np.log(strains) - np.log(strains).mean(1, keepdims=True)
    growth = excess.cumsum(1) - excess
    factors: Floats = np.exp(growth - growth.mean(1, keepdims=True))[:, :, None, None]
    return factors


def _frames(slopes: Floats) -> tuple[Floats, int]:
    """Axes along the unstable and then the stable directions, and the number of the former."""
    returns, unit = return_maps(slopes), np.eye(slopes.shape[1])
    multipliers, parts = np.linalg.eigvals(returns[0]), []
    for stretched in True, False:
        if not (own := (abs(multipliers) > 1) == stretched).any():
            continue
        span = np.broadcast_to(unit, returns.shape)
        for other in multipliers[~own]:  # Each factor removes the direction of another multiplier.
            span = span @ (returns - other * unit)
        basis = np.linalg.svd(span.real)[0][..., : own.sum()]
        steps, moduli = np.roll(basis, -1, axis=0).mT @ slopes @ basis, abs(multipliers[own])
        if stretched:  # Ellipsoids expand if their duals contract.
            shape = np.linalg.inv(contracting(np.linalg.inv(steps).mT, 1 / moduli.min())).mT
        else:
            shape = contracting(steps, moduli.max())
        parts.append(basis @ shape)
    return np.concatenate(parts, 2), int((abs(multipliers) > 1).sum())


def contracting(steps: Floats, radius: Floats | float) -> Floats:
    """Axes in which each step of a cycle contracts, given the spectral radius of their product.

    They balance the two Gramians, as in control theory. Unlike eigenvectors, they always exist.
    """
    steps = steps / ((1 + 3 * radius) / 4) ** (1 / len(steps))
    root = np.linalg.cholesky(_gramian(np.roll(steps, 1, axis=0), 1))
    sizes, turn = np.linalg.eigh(root.mT @ _gramian(steps.mT, -1) @ root)
    axes = root @ turn / sizes[..., None, :] ** 0.25
    # Turned so, each step has orthogonal columns, for which the bound on its norm is tight.
    turned: Floats = axes @ np.linalg.svd(np.linalg.solve(np.roll(axes, -1, 0), steps @ axes))[2].mT
    return turned


def _gramian(into: Floats, shift: int) -> Floats:
    """The periodic solution of P[i] = I + into[i] P[i - shift] into[i]', by doubling its terms."""
    total = np.broadcast_to(np.eye(into.shape[-1]), into.shape)
    while abs(into).max() > 1e-6 and abs(shift) < 2**30:
        total = total + into @ np.roll(total, shift, axis=0) @ into.mT
        into, shift = into @ np.roll(into, shift, axis=0), 2 * shift
    return total
