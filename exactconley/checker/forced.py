"""Re-proves what samples force. spec/forced-certificate.md says why the format suffices."""

from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import fmpq

from exactconley.checker import reading
from exactconley.checker.assumptions import Assumptions, of_exact_samples
from exactconley.checker.coverings import prove_entropy, prove_graph, prove_loop
from exactconley.checker.reading import expect, fields, integer, integers, items, need, numbers

Run: TypeAlias = tuple[int, int]

_FIELDS = ("format", "version", "samples", "error", "fixed_points", "period", "entropy")


@dataclass(frozen=True)
class _Data:
    """Samples, each within ``error`` in x and in y of a point on the map's graph."""

    x: list[fmpq]
    y: list[fmpq]
    error: fmpq

    def pair(self, value: object, name: str) -> Run:
        a, b = integers(value, name, 2)
        expect(0 <= a <= b < len(self.x), name, "these are not two samples, in order")
        return a, b

    def runs(self, value: object, name: str) -> list[Run]:
        runs = [self.pair(entry, f"{name}[{k}]") for k, entry in enumerate(items(value, name))]
        for k, (a, b) in enumerate(runs):
            ordered = a == b or self.x[b] - self.x[a] > 2 * self.error
            need(ordered, f"{name}[{k}]", "the errors could swap its ends")
        return runs

    def covers(self, run: Run, other: Run) -> bool:
        low, high = sorted(self.y[end] for end in run)
        room = min(self.x[other[0]] - low, high - self.x[other[1]])
        # Strictly under errors: else true points could form a cycle that the samples do not show.
        return bool(room > 2 * self.error or room == 0 == self.error)

    def precedes(self, run: Run, other: Run) -> bool:
        return run[1] == other[0] or bool(self.x[other[0]] - self.x[run[1]] >= 2 * self.error)


def verify_forced(document: Any) -> Assumptions:
    """Prove every claim of an ``exactconley-forced`` document, or raise.

    A witness that fails leaves its claim undecided: the samples may force it for another reason.
    """
    if isinstance(document, dict):
        reading.version(document, 1)
    given = fields(document, "", _FIELDS)
    expect(given["format"] == "exactconley-forced", "format", "it is not exactconley-forced")
    data = _read_data(given)
    for k, entry in enumerate(items(given["fixed_points"], "fixed_points")):
        _prove_fixed_point(data, entry, f"fixed_points[{k}]")
    if given["period"] is not None:
        _prove_period(data, given["period"])
    _prove_entropy(data, given["entropy"])
    fit = f"within {given['error']}, in x and in y, of" if data.error else "exactly through"
    assumes = f"only that the map is continuous, and passes {fit} the {len(data.x):,} samples"
    return Assumptions("continuous", assumes, (*of_exact_samples(data.y, data.error),))


def _read_data(given: dict[str, Any]) -> _Data:
    error = reading.number(given["error"], "error")
    if error < 0:
        raise reading.malformed(given["error"], "error", "zero or more")
    samples = fields(given["samples"], "samples", ("x", "y"))
    x = numbers(samples["x"], "samples.x")
    for k in range(1, len(x)):
        if x[k] < x[k - 1] or (x[k] == x[k - 1] and error == 0):
            raise reading.malformed(samples["x"][k], f"samples.x[{k}]", "above the x before it")
    return _Data(x, numbers(samples["y"], "samples.y", len(x)), error)


def _prove_fixed_point(data: _Data, value: object, name: str) -> None:
    claim = fields(value, name, ("interval", "run"))
    left, right = numbers(claim["interval"], f"{name}.interval", 2)
    a, b = data.pair(claim["run"], f"{name}.run")
    low, high = sorted(data.y[end] - data.x[end] for end in (a, b))
    need(min(-low, high) >= 2 * data.error, name, "f(x) - x need not change sign on the run")
    holds = left <= data.x[a] - data.error and data.x[b] + data.error <= right
    need(holds, name, "the interval does not hold the run")


def _prove_period(data: _Data, value: object) -> None:
    claim = fields(value, "period", ("least", "walk"))
    least, walk = integer(claim["least"], "period.least"), data.runs(claim["walk"], "period.walk")
    need(0 < len(walk) == least, "period", "the walk does not have that length")
    prove_loop(walk, "period.walk", covers=data.covers, precedes=data.precedes)
    # An orbit of a shorter period now lies on the runs' ends, so it is a cycle of samples.
    for start in walk[0]:
        orbit = [start]
        for run in walk[1:] + walk[:1]:
            image = [end for end in run if data.x[end] == data.y[orbit[-1]]]
            if not image:
                break
            orbit.append(image[0])
        else:
            shorter = orbit[-1] == start and len(set(orbit)) < least
            need(not shorter, "period", "a shorter cycle of samples follows the walk")


def _prove_entropy(data: _Data, value: object) -> None:
    claim = fields(value, "entropy", ("lower", "runs", "covers", "vector"))
    lower = reading.bound(claim["lower"], "entropy.lower")
    runs = data.runs(claim["runs"], "entropy.runs")
    vector = integers(claim["vector"], "entropy.vector", len(runs))
    for j, (a, b) in enumerate(runs):
        need(a < b, f"entropy.runs[{j}]", "it is a single point")
    graph = prove_graph(
        runs, claim["covers"], "entropy.covers", covers=data.covers, precedes=data.precedes
    )
    if runs:
        prove_entropy(*graph, vector, lower, "entropy")
    else:
        need(lower <= 0, "entropy", "a positive bound needs a witness")
