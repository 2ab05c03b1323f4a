"""What every benchmark shares."""

import time
from collections.abc import Callable, Iterable, Sequence


def best_of(work: Callable[[], object], repeats: int = 5, enough: float = 3.0) -> float:
    """The shortest of several runs, in seconds. Stops repeating after ``enough`` seconds."""
    times: list[float] = []
    while len(times) < repeats and sum(times) < enough:
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("\n| " + " | ".join(header) + " |\n|" + "---|" * len(header))
    for row in rows:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)
