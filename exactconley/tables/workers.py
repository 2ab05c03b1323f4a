"""Sharing a table's rows among processes."""

import os
import signal
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")
R = TypeVar("R")


@contextmanager
def all_cores() -> Iterator[Executor | None]:
    """An executor with a process for each core that we may use, or None if there is only one."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    if cores == 1:
        yield None
        return
    # A terminal sends Ctrl-C to the workers too, and only the parent should act on it.
    deaf = signal.SIGINT, signal.SIG_IGN
    executor = ProcessPoolExecutor(cores, initializer=signal.signal, initargs=deaf)
    try:
        yield executor
    finally:
        executor.shutdown(cancel_futures=True)


def in_order(work: Callable[[T], R], jobs: Sequence[T], executor: Executor | None) -> Iterator[R]:
    """The result of each job in turn. Jobs that are not yet done are cancelled if this stops."""
    return map(work, jobs) if executor is None else executor.map(work, jobs)
