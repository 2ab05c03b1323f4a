"""The entropy that `prove` finds: in the maps that the search was tuned on, and in ten others."""

import json

import numpy as np

import exactconley as ec
from benchmarks.timing import cpu_seconds, table

PLANE = [(-2, 2), (-0.7, 0.7)]
HENON = "1 - 1.4*x**2 + y, 0.3*x", PLANE
# Past this many cells, verifying the Morse graph takes minutes.
VERIFIED_CELLS = 200_000

TUNED = {
    "Hénon, 1.4": HENON,
    "Hénon, 1.2": ("1 - 1.2*x**2 + y, 0.3*x", PLANE),
    "horseshoe": ("1 - 6*x**2 + y, -x", [(-1, 1)] * 2),
    "Lozi": ("1 - 1.7*abs(x) + y, 0.5*x", [(-2, 2), (-1, 1)]),
    "Ikeda": (
        "t = 0.4 - 6/(1 + x**2 + y**2); 1 + 0.9*(x*cos(t) - y*sin(t)), 0.9*(x*sin(t) + y*cos(t))",
        [(-1, 2.5), (-2.8, 1.5)],
    ),
    "Tinkerbell": ("x**2 - y**2 + 0.9*x - 0.6013*y, 2*x*y + 2*x + y/2", [(-1.5, 0.8), (-1.8, 0.8)]),
    "Duffing": ("y, -0.2*x + 2.75*y - y**3", [(-2, 2)] * 2),
    "Leslie": ("31*(x + y)*exp(-0.1*(x + y)), 0.7*x", [(0, 130), (0, 91)]),
    "delayed logistic": ("2.27*x*(1 - y), x", [(-0.1, 1.1)] * 2),
    "Burgers": ("0.75*x - y**2, 1.75*y + x*y", [(-3, 0.5), (-2.2, 2.2)]),
    "standard": ("y, 2*y - x + 3*sin(y)", [(-7, 7)] * 2),
    "predator and prey": ("3.9*x*(1 - x) - x*y, 3.5*x*y", [(0, 1), (0, 3)]),
    "Hénon in 3D": ("1 - 1.4*x**2 + 0.2*y + 0.1*z, x, y", [(-2, 2)] * 3),
    "hyperchaotic Hénon": ("1.76 - y**2 - 0.1*z, x, y", [(-2.1, 2.1)] * 3),
    "flour beetles": (
        "6.598*z*exp(-0.01209*x - 0.01155*z), 0.7945*x, y*exp(-0.35*z) + 0.04*z",
        [(0, 220), (0, 180), (0, 180)],
    ),
}
UNTUNED = {
    "gingerbread man": ("1 - y + abs(x), x", [(-4, 9)] * 2),
    "Lorenz's Euler map": ("1.96*x - 0.8*x*y, 0.2*y + 0.8*x**2", [(-2.5, 2.5), (-0.5, 4)]),
    "area-preserving Hénon": (
        "w = y - x**2; 0.24*x - sqrt(0.9424)*w, sqrt(0.9424)*x + 0.24*w",
        [(-1.5, 1.5)] * 2,
    ),
    "de Jong": ("sin(1.4*y) - cos(2.3*x), sin(2.4*x) - cos(2.1*y)", [(-2.1, 2.1)] * 2),
    "Clifford": ("cos(1.4*x) - sin(1.4*y), sin(1.6*x) + 0.7*cos(1.6*y)", [(-2.1, 2.1)] * 2),
    "Gumowski and Mira": (
        "w = y + 0.008*(1 - 0.05*y**2)*y - 0.496*x + 2.992*x**2/(1 + x**2); "
        "w, -x - 0.496*w + 2.992*w**2/(1 + w**2)",
        [(-25, 25)] * 2,
    ),
    "host and parasitoid": ("x*exp(2.75*(1 - x) - 5.1*y), x*(1 - exp(-5.1*y))", [(0, 2.5)] * 2),
    "Rulkov": ("4.1/(1 + x**2) + y, y - 0.001*(x + 1)", [(-3, 3), (-4, -2)]),
    "Chialvo": ("x**2*exp(y - x) + 0.03, 0.89*y - 0.18*x + 0.28", [(0, 6), (-0.5, 3)]),
    "folded towel": (
        "w = (y + 0.35)*(1 - 2*z); "
        "3.8*x*(1 - x) - 0.05*w, 0.1*(w - 1)*(1 - 1.9*x), 3.78*z*(1 - z) + 0.2*y",
        [(0, 1), (-0.2, 0.2), (0, 1)],
    ),
}


def kneading_entropy(r: float) -> float:
    """The logistic map's, from the least root of Milnor and Thurston's kneading series."""
    x, signs = 0.5, [1]
    for _ in range(400):
        x = r * x * (1 - x)
        signs.append(signs[-1] * (1 if x < 0.5 else -1))
    t = np.linspace(0.49, 0.95, 460_001)
    return float(-np.log(t[np.argmax(np.polyval(signs[::-1], t) <= 0)]))


def row(name: str, formula: str, box: object, effort: int = 1) -> tuple[object, ...]:
    start = cpu_seconds()
    result = ec.prove(formula, box, effort=effort)
    document, proved, checked = result.to_dict(), cpu_seconds(), "-"
    if sum(each.cells.shape[1] for each in result.morse_sets) <= VERIFIED_CELLS:
        ec.verify(document)
        checked = f"{cpu_seconds() - proved:.1f} s"
    entropy = f"{result.chaos.entropy:f}"[:6] if result.chaos else "none"
    return (
        name,
        entropy,
        f"{proved - start:.2f} s",
        checked,
        f"{len(json.dumps(document)) / 1e6:.2f} MB",
    )


def main() -> None:
    ec.prove(*HENON, effort=0.1)  # This loads SciPy.
    header = "Map", "Entropy", "`prove`", "`verify`", "Size"
    table(
        (*header, "Kneading"),
        (
            (*row(f"logistic, {r}", f"{r}*x*(1 - x)", [(0, 1)]), f"{kneading_entropy(r):.5f}")
            for r in (3.6, 3.7, 3.835, 3.9, 4)
        ),
    )
    for maps in (TUNED, UNTUNED):
        table(header, (row(name, *each) for name, each in maps.items()))
    table(header, (row(f"Hénon, effort {effort}", *HENON, effort) for effort in (4, 30)))
