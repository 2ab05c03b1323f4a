"""Arb's working precision, which FLINT keeps in one variable for all threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from flint import ctx

_turn = RLock()


@contextmanager
def working_precision(bits: int) -> Iterator[None]:
    """Set Arb's precision, and restore the caller's. Threads take turns."""
    with _turn, ctx.workprec(bits):
        yield
