"""How long `prove` takes to list every periodic orbit, and to show that there is nothing else."""

import json
from functools import partial

import exactconley as ec
from benchmarks.timing import best_of, table

PLANE = [(-2, 2), (-0.7, 0.7)]
MAPS = {
    **{f"logistic, r = {r}": (f"{r}*x*(1 - x)", [(0, 1)]) for r in (2.8, 3.2, 3.5, 3.56)},
    **{f"Hénon, a = {a}": (f"1 - {a}*x**2 + y, 0.3*x", PLANE) for a in (0.3, 0.7, 1.0)},
}


def row(name: str) -> tuple[object, ...]:
    result = ec.prove(*MAPS[name])
    document = result.to_dict()
    calls = [partial(ec.prove, *MAPS[name], effort=effort) for effort in (0, 1)]
    times = (f"{1000 * best_of(call):.0f} ms" for call in (*calls, partial(ec.verify, document)))
    periods = ", ".join(map(str, sorted(each.period for each in result.orbits)))
    width = max(hi - lo for each in result.orbits for point in each.points for lo, hi in point)
    size = f"{len(json.dumps(document)) / 1000:.0f} kB"
    return name, result.complete, periods, f"{float(width):.0e}", *times, size


def main() -> None:
    header = (
        "Map",
        "Complete",
        "Periods",
        "Widest point",
        "`effort=0`",
        "Default",
        "`verify`",
        "Size",
    )
    table(header, map(row, MAPS))
