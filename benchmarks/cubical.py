"""`prove` against CMGDB's Morse graph with indices, in its quicker mode, with a batched box map.

CMGDB gets the same natural interval extension in plain floats, which proves nothing.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from benchmarks.timing import best_of, table


class Map(NamedTuple):
    formula: str
    box: list[tuple[float, float]]
    # From the cells' lowest and highest corners, a row for each axis, to those of their images.
    floats: Callable


def leslie(fertilities: tuple[float, ...], lo: np.ndarray, hi: np.ndarray) -> list[np.ndarray]:
    least = np.dot(fertilities, lo) * np.exp(-0.1 * hi.sum(0))
    most = np.dot(fertilities, hi) * np.exp(-0.1 * lo.sum(0))
    return [least, *0.7 * lo[:-1], most, *0.7 * hi[:-1]]


def henon(lo: np.ndarray, hi: np.ndarray) -> list[np.ndarray]:
    near, far = np.maximum(np.maximum(lo[0], -hi[0]), 0), np.maximum(-lo[0], hi[0])
    return [1 - 1.4 * far**2 + lo[1], 0.3 * lo[0], 1 - 1.4 * near**2 + hi[1], 0.3 * hi[0]]


def ring(lo: np.ndarray, hi: np.ndarray) -> np.ndarray:
    return np.tanh(2 * np.array([lo[1], lo[2], -hi[0], hi[1], hi[2], -lo[0]]))


MAPS = {
    "Leslie 19.6, 23.68": Map(
        "(19.6*x + 23.68*y)*exp(-0.1*(x + y)), 0.7*x",
        [(0, 90), (0, 70)],
        partial(leslie, (19.6, 23.68)),
    ),
    "Leslie 20, 20": Map(
        "(20*x + 20*y)*exp(-0.1*(x + y)), 0.7*x", [(0, 90), (0, 70)], partial(leslie, (20, 20))
    ),
    "Hénon": Map("1 - 1.4*x**2 + y, 0.3*x", [(-2, 2), (-0.7, 0.7)], henon),
    "Leslie 28.9, 29.8, 22": Map(
        "(28.9*x + 29.8*y + 22*z)*exp(-0.1*(x + y + z)), 0.7*x, 0.7*y",
        [(0, 120), (0, 85), (0, 60)],
        partial(leslie, (28.9, 29.8, 22)),
    ),
    "tanh(2y, 2z, -2x)": Map("tanh(2*y), tanh(2*z), tanh(-2*x)", [(-1.5, 1.5)] * 3, ring),
}


def cells(name: str, bits: int) -> int:
    """The cells along each axis of the grid nearest to 2**bits cells."""
    return 2 ** round(bits / len(MAPS[name].box))


def ours(name: str, bits: int):
    import exactconley as ec

    result = ec.prove(MAPS[name].formula, MAPS[name].box, cells=cells(name, bits), effort=0)
    result.findings  # noqa: B018
    return result


def theirs(name: str, bits: int, adaptive: bool) -> None:
    import CMGDB

    _, box, floats = MAPS[name]

    def images(boxes: np.ndarray) -> np.ndarray:
        corners = np.asarray(boxes).T
        return np.column_stack(floats(corners[: len(box)], corners[len(box) :]))

    depths = [len(box) * (cells(name, bits).bit_length() - 1)] * (1 + adaptive)
    model = CMGDB.Model(*depths, *zip(*box, strict=True), lambda one: images([one])[0].tolist())
    model.set_batch_map(images)
    CMGDB.ComputeConleyMorseGraph(model)


def process(*arguments: str) -> tuple[float, float]:
    """The CPU seconds and the peak megabytes of a new Python process."""
    # A child's peak starts from its parent's, so a small process in between starts it.
    starter = (
        "import os, subprocess, sys\n"
        "child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)\n"
        "_, status, used = os.wait4(child.pid, 0)\n"
        "print([used.ru_utime + used.ru_stime, used.ru_maxrss / 1024])\n"
        "sys.exit(status)"
    )
    command = [sys.executable, "-c", starter, sys.executable, *arguments]
    return tuple(json.loads(subprocess.check_output(command)))


def against_the_peer(modes: dict[str, bool]):
    for name in MAPS:
        row = [name]
        for bits in (12, 16, 20):
            mine = best_of(partial(ours, name, bits), 7)
            # On a fine grid the uniform mode is far slower, so it is not tried again.
            tried = (True, False) if modes.get(name, False) is False or bits < 20 else (True,)
            peer, modes[name] = min(
                (best_of(partial(theirs, name, bits, mode), 7, 1), mode) for mode in tried
            )
            row.append(f"{1000 * mine:.0f} / {1000 * peer:.0f} ms, **{peer / mine:.1f}x**")
        yield row


def whole_processes(modes: dict[str, bool]):
    for name, (formula, box, _) in MAPS.items():
        sides = ",".join(f"{lo}:{hi}" for lo, hi in box)
        row = [name]
        for bits in (12, 20):
            command = (
                "prove",
                formula,
                f"--box={sides}",
                f"--cells={cells(name, bits)}",
                "--effort=0",
            )
            mine = process("-m", "exactconley", *command)
            call = f"from benchmarks.cubical import theirs; theirs({name!r}, {bits}, {modes[name]})"
            peer = process("-c", call)
            row.append(f"{mine[0]:.2f} / {peer[0]:.2f} s")
        yield [*row, f"{mine[1]:.0f} / {peer[1]:.0f} MB"]


def growth():
    for name in MAPS:
        row = [name]
        for bits in (18, 21, 24) if len(MAPS[name].box) == 3 else (20, 22, 24):
            kept = sum(level.first.shape[1] for level in ours(name, bits).graph.levels)
            seconds = best_of(partial(ours, name, bits), 3, 1)
            row.append(f"2^{bits}: {kept:,} cells, {1e9 * seconds / kept:.0f} ns each")
        yield row


def checking():
    import exactconley as ec

    for name in MAPS:
        mine = best_of(lambda name=name: ours(name, 20).to_dict(), 3)
        document = ours(name, 20).to_dict()
        checker = best_of(partial(ec.verify, document), 1)
        size = f"{len(json.dumps(document)) / 1000:.0f} kB"
        yield name, size, f"{mine:.2f} s", f"{checker:.1f} s", f"{checker / mine:.0f}x"


def main() -> None:
    modes: dict[str, bool] = {}
    print("\nOurs / CMGDB's. In three dimensions the grids have 2^12, 2^15 and 2^21 cells.")
    table(("Map", "2^12 cells", "2^16 cells", "2^20 cells"), against_the_peer(modes))
    header = "Map", "Whole command, 2^12", "Whole command, 2^20", "Peak memory, 2^20"
    table(header, whole_processes(modes))
    table(("Map", "Cells kept, and time", "", ""), growth())
    table(("Map", "Certificate, 2^20", "Proving and writing", "Verifying", "Ratio"), checking())
