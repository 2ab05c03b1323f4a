"""A progress bar for work that turns out to be long."""

import sys
from collections.abc import Iterable
from time import monotonic
from typing import TypeVar

T = TypeVar("T")

_QUIET_SECONDS = 2
_started: float | None = None


def start_clock() -> None:
    """Count the two seconds from now and not from each loop's start, as suits one command."""
    global _started
    _started = monotonic()


def track(steps: Iterable[T], label: str, total: int | None = None) -> Iterable[T]:
    """Pass ``steps`` through. After two seconds, a terminal shows how far they are."""
    if sys.stderr is None or not sys.stderr.isatty():
        return steps
    from tqdm import tqdm

    waited = 0 if _started is None else monotonic() - _started
    delay = max(_QUIET_SECONDS - waited, 0.2)  # A loop that is over at once would only flicker.
    return tqdm(steps, desc=label, total=total, delay=delay, leave=False)
