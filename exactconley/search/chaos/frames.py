"""Stacks of small matrices in floats, and the map in units in which its recurrent set is a cube."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from exactconley.dynamics.boxes.boxes import Boxes
from exactconley.dynamics.boxes.maps import Map
from exactconley.dynamics.cubical.grid import Box
from exactconley.exact.column import Floats, Indices, Mask

# Directions in no special position, from which a basis is completed.
_GENERAL = np.cos(np.arange(1, 10) ** 2).reshape(3, 3)


@dataclass(frozen=True, eq=False)
class Scaled:
    """A map in coordinates that run from 0 to 1 across a part of its region."""

    f: Map
    region: Box
    origin: Floats
    unit: Floats

    def step(self, x: Floats, times: int = 1) -> Floats:
        x = self.origin + self.unit * x
        for _ in range(times):
            x = self.f.step(x)
        return (x - self.origin) / self.unit

    def jacobian(self, x: Floats) -> Floats:
        slopes = self.f.jacobian(self.origin + self.unit * x)[..., : len(self.unit)]
        return slopes * (self.unit / self.unit[:, None])

    def inside(self, x: Floats) -> Mask:
        return np.asarray((np.abs(x - 0.5) < 0.5).all(-1))


class Bases(NamedTuple):
    """Boxes in a map's scaled coordinates, each with u stretched axes."""

    g: Scaled
    centres: Floats
    frames: Floats
    u: int

    def points(self, base: Indices, place: Floats) -> Floats:
        """The points at these places on the bases' stretched discs."""
        return self.centres[base] + apply(self.frames[base, :, : self.u], place)

    def boxes(self) -> Boxes:
        """In the map's own coordinates."""
        origin, unit = self.g.origin, self.g.unit
        drift = np.zeros((*self.centres.shape, len(self.g.f.moving)))
        return Boxes(origin + unit * self.centres, unit[:, None] * self.frames, drift, self.u)


def orthonormal(columns: Floats) -> tuple[Floats, Floats]:
    """Gram and Schmidt's basis, and the volume that the columns span. It is quicker than QR."""
    basis, volume = columns.copy(), np.ones(columns.shape[:-2])
    for k in range(basis.shape[-1]):
        column = basis[..., k]
        for earlier in np.moveaxis(basis[..., :k], -1, 0):
            column -= earlier * np.einsum("...i,...i", earlier, column)[..., None]
        length = np.sqrt(np.einsum("...i,...i", column, column))
        column /= length[..., None]
        volume *= length
    return basis, volume


def complement(normals: Floats) -> Floats:
    """An orthonormal basis of the directions that are orthogonal to these columns."""
    *stack, d, u = normals.shape
    more = np.broadcast_to(_GENERAL[:d, u:d], (*stack, d, d - u))
    return orthonormal(np.concatenate([normals, more], -1))[0][..., u:]


def inverted(matrices: Floats) -> Floats:
    """Inverses, which are NaN where there are none."""
    if matrices.shape[-1] == 1:
        return 1 / matrices
    regular = (np.abs(np.linalg.det(matrices)) > 0)[..., None, None]
    return np.linalg.inv(np.where(regular, matrices, np.nan))


def apply(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("...ij,...j", matrices, vectors))
