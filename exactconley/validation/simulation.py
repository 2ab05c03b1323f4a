"""`simulate`: a Monte Carlo estimate of a certificate's probability, as a cross-check."""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from exactconley import limits
from exactconley.certificates.certificate import Certificate
from exactconley.certificates.stored import read_certificate
from exactconley.exact.arguments import checked_executor
from exactconley.exact.numbers import whole
from exactconley.models.model import Draws
from exactconley.progress import track

_MOST_TASKS = 256
# Draws that share one random stream.
BATCH = 1 << 14


@dataclass(frozen=True)
class Simulation:
    """Every claim held on ``held`` of ``draws`` random maps. This estimates, and proves nothing."""

    held: int
    draws: int
    seed: int

    @property
    def estimate(self) -> float:
        """The share of the draws on which every claim held."""
        return self.held / self.draws

    @property
    def standard_error(self) -> float:
        """An estimate of the estimate's standard deviation. It is never zero."""
        # Agresti and Coull's two extra draws of each kind: no failure seen is not none possible.
        share = (self.held + 2) / (self.draws + 4)
        return math.sqrt(share * (1 - share) / self.draws)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        counts = {"held": self.held, "draws": self.draws, "seed": self.seed}
        return {"estimate": self.estimate, "standard_error": self.standard_error, **counts}

    def __str__(self) -> str:
        places = 1 - math.floor(math.log10(self.standard_error))
        return (
            f"estimate {self.estimate:.{places}f}, standard error {self.standard_error:.{places}f}"
        )


def simulate(
    certificate: Certificate | dict[str, Any],
    *,
    draws: int,
    seed: int,
    executor: Executor | None = None,
) -> Simulation:
    """Draw maps from the model, and count those on which all the certificate's claims hold.

    A stored certificate is verified first. An ``executor`` shares out the work, and does not
    change the result.

    >>> from exactconley import certify, read_pairs
    >>> certificate = certify(*read_pairs("example:6.1"), sigma2=1, blocks=[])
    >>> result = simulate(certificate, draws=10_000, seed=1)
    >>> abs(result.estimate - 0.8582) < 4 * result.standard_error
    True
    """
    draws, seed = whole(draws, "draws", 1, limits.DRAWS), whole(seed, "seed", 0)
    executor = checked_executor(executor)
    opened = certificate if isinstance(certificate, Certificate) else read_certificate(certificate)
    paths = opened.draws()
    batches = -(-draws // BATCH)
    tasks = batches if executor is None else min(batches, _MOST_TASKS)
    work = partial(_held, paths, draws, seed, tasks)
    counts = map(work, range(tasks)) if executor is None else executor.map(work, range(tasks))
    return Simulation(sum(track(counts, "simulating", tasks)), draws, seed)


def _held(paths: Draws, draws: int, seed: int, tasks: int, task: int) -> int:
    """One task's share. A batch has its own random stream, whichever task it falls to."""
    return sum(
        paths.held(
            min(BATCH, draws - first),
            np.random.default_rng(np.random.SeedSequence(seed, spawn_key=(first // BATCH,))),
        )
        for first in range(task * BATCH, draws, tasks * BATCH)
    )
