"""One orbit: exact while its numbers are short, then in balls at the precision that it needs."""

import math
from collections.abc import Iterator
from fractions import Fraction

from flint import arb, ctx, fmpq

from exactconley.errors import InputError
from exactconley.exact.formula import Formula
from exactconley.exact.numbers import as_fmpq, text
from exactconley.exact.reals import Real, iterates, on_reals
from exactconley.precision import working_precision
from exactconley.progress import track

STRIDE = 32
_FLOAT_BITS = 56


class Orbits:
    """The orbits of one map. Each starts at the precision that the one before would have needed.

    The precision then falls with the ball's accuracy, since further bits would only be noise.
    """

    def __init__(self, step: Formula) -> None:
        self.step, self.iterates = on_reals(step), iterates(step)
        self.leak, self.length = 0.0, 0  # Bits lost in a step, and states read. Only guides.

    def states(self, theta: Fraction, start: Fraction, n: int, goal: int) -> Iterator[list[Real]]:
        """Batches of x_0, ..., x_(n-1), each to ``goal`` bits of max(1, |x|) if that can be had.

        The orbit starts again, with more bits, whenever a state falls short. Once even 64 bits a
        step do not help, as on an undecidable branch, the states that follow are true but wide.
        """
        bits = 2 * goal + int(self.leak * min(n, self.length * 5 // 4))
        self.length, wide = 0, False
        while self.length < n:
            last_try, k = bits > 4096 + goal + 64 * self.length, 0
            for batch in self._batches(as_fmpq(theta), as_fmpq(start), n, bits, goal):
                batch, k = batch[max(0, self.length - k) :], k + len(batch)
                sharp = [type(x) is fmpq or x.rel_one_accuracy_bits() >= goal for x in batch]
                good = [*sharp, False].index(False)
                self.length += good
                yield batch[:good]
                if good < len(batch):
                    if not last_try:
                        break
                    if not wide and not batch[good].is_finite():
                        raise undefined("step", theta, start, self.length)
                    self.length, wide = k, True
                    yield batch[good:]
            else:
                return
            # Bits are lost at a steady rate, so aim for the end, but not far past what was read.
            self.leak = min(64, 1.05 * (bits - goal) / self.length)
            bits = max(bits * 3 // 2, goal + int(self.leak * min(n, 3 * self.length)))

    def _batches(self, theta: fmpq, x: Real, n: int, bits: int, goal: int) -> Iterator[list[Real]]:
        yield [x]
        with working_precision(bits):
            advance = self.iterates(theta)
        firsts = range(1, n, STRIDE)
        for first in track(firsts, "orbit") if bits > 8192 else firsts:
            batch = []
            useful = bits if type(x) is fmpq else max(0, x.rel_one_accuracy_bits()) + 2 * goal
            # The precision is shared, so it is never held across a yield.
            with working_precision(min(bits, useful)):
                for _ in range(min(STRIDE, n - first)):
                    x = self.step(theta, x) if type(x) is fmpq else advance(x, 1)
                    if type(x) is fmpq and x.height_bits() > bits:
                        x = arb(x)
                    batch.append(x)
            yield batch

    def landmarks(self, theta: Fraction, start: Fraction, count: int) -> list[float]:
        """The first ``count`` of every STRIDE-th state, each within 4U max(1, |x|), or else NaN."""
        for _ in range(3):
            bits = 128 + int(1.1 * self.leak * STRIDE * (count - 1))
            with working_precision(bits):
                advance, x, found = self.iterates(as_fmpq(theta)), arb(as_fmpq(start)), []
                while (accuracy := min(bits, x.rel_one_accuracy_bits())) >= _FLOAT_BITS:
                    found.append(float(x))
                    if len(found) == count:
                        self.leak = (bits - accuracy) / (STRIDE * (count - 1))
                        return found
                    ctx.prec = min(bits, accuracy + 32)
                    x = arb(advance(x, STRIDE))
            self.leak = min(8, bits / (STRIDE * len(found)))
        return found + [math.nan] * (count - len(found))


def undefined(name: str, theta: Fraction, start: Fraction, k: int) -> InputError:
    """The error for an orbit on which ``step`` or ``loss`` has no value."""
    return InputError(
        f"{name}: it is undefined, or overflows, at state {k} of the orbit with theta = "
        f"{text(theta)} and start = {text(start)}; leave such points out of the prior"
    )
