"""Small seeded lattices with many attractors, gaps and cycles."""

import random
from fractions import Fraction
from functools import reduce
from operator import or_

import numpy as np

from exactconley import Lattice, Samples, finest_lattice


def plateaus(images):
    """Samples whose edge [2k, 2k + 1] maps to the middle of edge number ``images[k]`` of those."""
    y = [2 * image + Fraction(1, 2) for image in images for _ in range(2)]
    return Samples.of(range(len(y)), y)


def logistic(r, edges):
    x = np.linspace(0.02, 0.99, edges + 1)
    return Samples.of(x, r * x * (1 - x))


def varied_lattice(seed):
    """The finest lattice of random plateaus, or one that a few of its blocks generate."""
    rng = random.Random(seed)
    size = rng.randint(2, 9)
    images = rng.sample(range(size), size)
    if seed % 4 == 1:
        images = rng.choices(range(size), k=size)
    elif seed % 4 == 2:  # Each plateau split in two, which doubles some periods.
        flips = [2 * image + rng.randrange(2) for image in rng.sample(range(4), 4)]
        images = [image ^ side for image in flips for side in (0, 1)]
    samples = plateaus(images)
    if seed % 8 == 7:  # Uneven plateaus, and one y that is a vertex.
        y = [samples.y[n] + Fraction(rng.randint(-1, 1), 4) for n in range(2 * size)]
        y[rng.randrange(2 * size)] = rng.randint(1, 2 * size - 2)
        samples = Samples.of(range(2 * size), y)
    finest = finest_lattice(samples)
    if seed % 3 == 0:
        return finest
    gammas = [tile.gamma for tile in finest.tiles]
    picks = (rng.choices(gammas, k=rng.randint(1, 4)) for _ in range(rng.randint(1, 3)))
    return Lattice.generated(samples, [reduce(or_, pick) for pick in picks])
