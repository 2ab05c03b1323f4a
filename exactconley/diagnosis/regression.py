"""Linear Gaussian models, compared by their evidence (the log of the marginal likelihood).

Columns come in blocks. The coefficients of a block are independent and Gaussian, with one scale
that is chosen to have the most evidence. The constant and the noise's size are integrated out.
"""

from collections.abc import Sequence

import numpy as np

from exactconley.exact.column import Floats

# The ratios of a coefficient's variance to the noise's that are tried.
_VARIANCES = np.exp(np.arange(-12.0, 17.0))[:, None]
# More bends follow a sharper map, and cost time.
_FREQUENCIES = np.pi * np.arange(1, 13)


def bends(z: Floats) -> Floats:
    """Columns that, with a line, make a smoothing spline of z in [0, 1]."""
    return np.asarray(np.sin(z[:, None] * _FREQUENCIES) / _FREQUENCIES**2)


def slopes_of_bends(z: Floats) -> Floats:
    """The derivatives of `bends`."""
    return np.asarray(np.cos(z[:, None] * _FREQUENCIES) / _FREQUENCIES)


class Fit:
    """y = a constant + the scaled blocks + noise. The noise's variance is at least ``floor``."""

    def __init__(
        self, y: Floats, floor: float, blocks: Sequence[Floats] = (), scales: Sequence[float] = ()
    ) -> None:
        self.y, self.floor, self.blocks, self.scales = y - y.mean(), floor, blocks, scales
        design = np.column_stack([np.empty((len(y), 0)), *map(np.multiply, blocks, scales)])
        self._design = design = design - design.mean(axis=0)
        root = np.linalg.cholesky(design.T @ design + np.eye(design.shape[1]))
        self._inverse_root = np.linalg.inv(root)
        self._explained = self._inverse_root @ (self.y @ design)
        self._misfit = self.y @ self.y - self._explained @ self._explained + floor * len(y)
        self._complexity = np.log(np.diag(root)).sum()
        self.evidence = float(-self._complexity - (len(y) - 1) / 2 * np.log(self._misfit))

    @property
    def variance(self) -> float:
        """An estimate of the noise's variance."""
        return float(self._misfit / (len(self.y) - 1))

    def trial(self, block: Floats) -> tuple[float, float]:
        """The most evidence that one more block gives, and its scale then."""
        block = block - block.mean(axis=0)
        shared = self._inverse_root @ (self._design.T @ block)
        sizes, directions = np.linalg.eigh(block.T @ block - shared.T @ shared)
        moments = (self.y @ block - self._explained @ shared) @ directions
        growth = 1 + _VARIANCES * sizes.clip(0)
        misfit = self._misfit - (_VARIANCES * moments**2 / growth).sum(axis=1)
        complexity = self._complexity + np.log(growth).sum(axis=1) / 2
        evidence = -complexity - (len(block) - 1) / 2 * np.log(misfit.clip(self.floor))
        return float(evidence.max()), float(_VARIANCES[evidence.argmax(), 0] ** 0.5)

    def plus(self, block: Floats) -> "Fit":
        """This fit with one more block, at its best scale."""
        scale = self.trial(block)[1]
        return Fit(self.y, self.floor, [*self.blocks, block], [*self.scales, scale])

    def retuned(self) -> "Fit":
        """This fit with each scale chosen again, now that the later blocks are there."""
        blocks, scales = list(self.blocks), list(self.scales)
        for j, block in enumerate(blocks):
            rest = Fit(
                self.y, self.floor, blocks[:j] + blocks[j + 1 :], scales[:j] + scales[j + 1 :]
            )
            scales[j] = rest.trial(block)[1]
        return Fit(self.y, self.floor, blocks, scales)

    def coefficients(self, draws: int) -> list[Floats]:
        """For each block, its coefficients in a row: the likeliest, and then random draws."""
        noise = np.random.default_rng(0).normal(size=(1 + draws, len(self._explained)))
        noise[0] = 0
        scaled = (self._explained + noise * self.variance**0.5) @ self._inverse_root
        ends = np.cumsum([block.shape[1] for block in self.blocks])[:-1]
        return list(map(np.multiply, np.split(scaled, ends, axis=1), self.scales))
