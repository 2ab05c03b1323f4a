"""The dynamics of a piecewise-linear interpolant, by brute force."""

import itertools
import math
from fractions import Fraction

import numpy as np


def interpolant_periods(x, y, longest):
    """The least periods, by solving f^k(t) = t on each linear piece of f^k."""
    edges = []
    for a, b, p, q in zip(x, x[1:], y, y[1:], strict=False):
        slope = Fraction(q - p) / (b - a)
        edges.append((Fraction(a), Fraction(b), slope, p - slope * a))

    def least_period(start):
        orbit = [start]
        while len(orbit) == 1 or orbit[-1] != start:
            orbit.append(next(m * orbit[-1] + c for a, b, m, c in edges if a <= orbit[-1] <= b))
        return len(orbit) - 1

    periods, pieces = set(), set(edges)
    for _ in range(longest):
        onward = set()
        for a, b, m, c in pieces:
            if m != 1:
                roots = [c / (1 - m)]
            else:
                roots = [] if c else [a, b, a + (b - a) * Fraction(37, 101)]
            periods |= {least_period(t) for t in roots if a <= t <= b}
            for low, high, slope, offset in edges:
                if m:
                    ends = (low - c) / m, (high - c) / m
                    left, right = max(a, min(ends)), min(b, max(ends))
                else:
                    left, right = (a, b) if low <= c <= high else (1, 0)
                if left <= right:
                    onward.add((left, right, slope * m, slope * c + offset))
        pieces = onward
    return tuple(sorted(periods))


def markov_entropy(y):
    """The entropy of the interpolant of (i, y[i]), for integers y."""
    pairs = list(itertools.pairwise(y))
    matrix = [[min(pair) <= i < max(pair) for i in range(len(pairs))] for pair in pairs]
    return math.log(max(1, np.abs(np.linalg.eigvals(matrix)).max()))
