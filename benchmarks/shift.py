"""How many equivalent pairs are decided over Z, and how fast.

Pairs come from the package's own moves, and from a generator here that shares no code with it:
textbook index-p moves, down and up, on lists of integers and without any change of basis.
"""

import random
import time
from collections.abc import Callable, Iterator
from statistics import median

from flint import fmpz, fmpz_mat

from benchmarks.timing import table
from exactconley import InputError, shift_equivalence
from exactconley.shift import integer_matrix
from exactconley.shift.moves import random_equivalent

Rows = list[list[int]]
PAIRS = 44  # Four of each size from 2 to 12.


def dense(size: int, rng: random.Random, bound: int = 2) -> Rows:
    return [[rng.randint(-bound, bound) for _ in range(size)] for _ in range(size)]


def triangular(size: int, rng: random.Random, spectrum: list[int], bound: int = 2) -> Rows:
    a = dense(size, rng, bound)
    return [[0] * i + [rng.choice(spectrum)] + a[i][i + 1 :] for i in range(size)]


def repeated_blocks(size: int, rng: random.Random) -> Rows:
    width = rng.randint(2, max(2, size // 2))
    block = dense(width, rng, 3)
    return [
        [block[i % width][j % width] * (i // width == j // width) for j in range(size)]
        for i in range(size)
    ]


FAMILIES: dict[str, Callable[[int, random.Random], Rows]] = {
    "entries to 2": dense,
    "entries to 20": lambda size, rng: dense(size, rng, 20),
    "graphs": lambda size, rng: [[x // 2 for x in map(abs, row)] for row in dense(size, rng)],
    "repeated eigenvalues": lambda size, rng: triangular(size, rng, [1, -1, 2, 2, 3, 6]),
    "large eigenvalues": lambda size, rng: triangular(size, rng, [1, 7, 101, -103, 10007], 1),
    "repeated blocks": repeated_blocks,
}


def left_null_vector(a: Rows, p: int, rng: random.Random) -> list[int]:
    """A random w with w a = 0 modulo p, by elimination on shuffled rows."""
    size = len(a)
    rows = [a[i] + [int(i == j) for j in range(size)] for i in rng.sample(range(size), size)]
    for column in range(size):
        if pivot := next((row for row in rows if row[column] % p), None):
            rows.remove(pivot)
            scale = pow(pivot[column], -1, p)
            rows = [
                [(x - row[column] * scale * y) % p for x, y in zip(row, pivot, strict=True)]
                for row in rows
            ]
    return [x % p for x in rng.choice(rows)[size:]]


def step_down(a: Rows, p: int, rng: random.Random) -> Rows:
    """SR, where a = RS and R spans the vectors on which a left null vector vanishes modulo p."""
    w = left_null_vector(a, p, rng)
    k = rng.choice([i for i, x in enumerate(w) if x])
    w = [(x * pow(w[k], -1, p) + p // 2) % p - p // 2 for x in w]
    w[k] = 1
    s = [row[:] for row in a]
    s[k] = [sum(x * row[j] for x, row in zip(w, a, strict=True)) // p for j in range(len(a))]
    return [[row[k] * p if j == k else x - row[k] * w[j] for j, x in enumerate(row)] for row in s]


def textbook_moves(a: Rows, rng: random.Random, steps: int) -> Rows:
    lowest = next(c for c in fmpz_mat(a).charpoly().coeffs() if c)
    primes = [int(p) for p, _ in fmpz(abs(lowest)).factor()]
    upward = rng.choice((0, 0, 0.5))
    for _ in range(steps if primes else 0):
        if rng.random() < upward:
            a = transpose(step_down(transpose(a), rng.choice(primes), rng))
        else:
            a = step_down(a, rng.choice(primes), rng)
    return a


def transpose(a: Rows) -> Rows:
    return [list(column) for column in zip(*a, strict=True)]


GENERATORS = {"package": random_equivalent, "textbook": textbook_moves}


def pairs(family: str, generator: str, steps: int, seed: int = 0) -> Iterator[tuple[Rows, Rows]]:
    """Unequal pairs within the limits on input, in either order."""
    rng = random.Random(f"{family} {generator} {steps} {seed}")
    for number in range(PAIRS):
        while True:
            a = FAMILIES[family](2 + number % 11, rng)
            try:
                b = integer_matrix(GENERATORS[generator](a, rng, steps), "b")
            except InputError:
                continue
            if a != b:
                yield rng.choice(((a, b), (b, a)))
                break


def measure(family: str, generator: str, steps: int) -> list[object]:
    decided, times = 0, []
    for a, b in pairs(family, generator, steps):
        start = time.process_time()
        verdict = shift_equivalence(a, b).verdict
        times.append(time.process_time() - start)
        assert verdict != "different", (a, b)
        decided += verdict == "equivalent"
    seconds = [f"{median(times):.3f}", f"{max(times):.2f}"]
    return [family, generator, steps, f"{decided}/{PAIRS}", *seconds]


def main() -> None:
    table(
        ["matrices", "generator", "moves", "decided", "median CPU s", "worst CPU s"],
        (measure(f, g, steps) for f in FAMILIES for g in GENERATORS for steps in (8, 40)),
    )
