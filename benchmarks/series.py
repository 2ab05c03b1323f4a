"""How often the verdict on a series is right, how often it misleads, and how long it takes.

The families were written after the diagnosis was tuned, on others. To include measured
populations, set POPULATIONS to a table with the columns id, sampling, step and count;
docs/benchmarks.md names its source.
"""

import csv
import os
from collections import Counter, defaultdict
from functools import partial
from itertools import product

import numpy as np

import exactconley as ec
from benchmarks.timing import best_of, table

LENGTHS, SEEDS = (100, 300), range(200, 210)  # Lower seeds were in view during tuning.


def iterated(step, start=(0.2, 0.4), disturbed=0.0, observed=0.0, within=(-np.inf, np.inf)):
    """An orbit of ``step(x, random)``. Both kinds of noise are shares of its standard deviation."""

    def make(n, random):
        def orbit(size):
            values = [random.uniform(*start)]
            for kick in size * random.normal(size=n + 49):
                values.append(min(max(step(values[-1], random) + kick, within[0]), within[1]))
            return np.array(values[50:], float)

        values = orbit(disturbed * orbit(0).std()) if disturbed else orbit(0)
        return values + observed * values.std() * random.normal(size=n)

    return make


def arma(past, shocks=()):
    def make(n, random):
        noise = np.convolve(random.normal(size=n + 100), [1, *shocks], "valid")
        values = [0.0] * len(past)
        for kick in noise:
            values.append(np.dot(past, values[: -len(past) - 1 : -1]) + kick)
        return np.array(values[-n:])

    return make


def timed(shape, noise):
    """``shape(t, u, random)`` plus noise, where t counts the steps and u runs from 0 to 1."""
    return lambda n, r: shape(np.arange(n), np.linspace(0, 1, n), r) + noise * r.normal(size=n)


def flow(field, start, step, noise):
    def make(n, random):
        state, values, h = np.array(start) + 0.1 * random.random(len(start)), [], step / 10
        for _ in range(10 * (n + 100)):
            state = state + h * np.array(field(*(state + h / 2 * np.array(field(*state)))))
            values.append(state[0])
        values = np.array(values[1000::10])
        return values + noise * values.std() * random.normal(size=n)

    return make


def with_gaps(make):
    return lambda n, random: np.where(random.random(n) < 0.05, np.nan, make(n, random))


def sine(a):
    return lambda x, _: a * np.sin(np.pi * x)


def quadratic(a):
    return lambda x, _: 1 - a * x * x


UNIT, WALK = (0.001, 0.999), "wanders changes remembers"
# The verdicts that are right, and then the families. Any other verdict that is proved misleads.
FAMILIES = {
    "noise": {
        "exponential": lambda n, r: r.exponential(size=n),
        "Cauchy": lambda n, r: r.standard_cauchy(n),
        "negative binomial": lambda n, r: r.negative_binomial(2, 0.2, n),
        "censored": lambda n, r: r.normal(size=n).clip(-0.3),
        "dice": lambda n, r: r.integers(1, 7, n),
    },
    "changes": {
        "a parabola": timed(lambda t, u, r: 4 * u**2, 0.5),
        "a broken stick": timed(lambda t, u, r: np.maximum(u - 0.5, 0), 0.05),
        "a late drop": timed(lambda t, u, r: 5 - 2.0 * (u > 0.85), 0.15),
        "three levels": timed(lambda t, u, r: np.array([0, 2, 1])[(2.99 * u).astype(int)], 0.1),
        "falling counts": timed(lambda t, u, r: r.poisson(40 * np.exp(-2 * u)), 0),
        "an alternation that stops": timed(lambda t, u, r: (u < 0.5) * (-1.0) ** t, 0.05),
    },
    "repeats cycle": {
        "a sinusoid of any period": timed(
            lambda t, u, r: np.cos(2 * np.pi * t / r.uniform(2.5, 20) + r.random()), 0.05
        ),
        "a triangle wave": timed(lambda t, u, r: np.abs(t % 6 - 3.0), 0.1),
        "a spike every 9": timed(lambda t, u, r: 1.0 * (t % 9 == 0), 0.03),
        "a pattern of three": timed(lambda t, u, r: r.permutation(3)[t % 3], 0.08),
        "monthly rain": timed(lambda t, u, r: r.gamma(4, 1.3 + np.sin(np.pi * t / 6)), 0),
        "five workdays, with gaps": with_gaps(timed(lambda t, u, r: r.random(5)[t % 5], 0.02)),
        "sine map, period 3": iterated(sine(0.941), observed=0.02),
    },
    "remembers repeats": {
        "AR(2), oscillating": arma([0.9, -0.8]),
        "AR(3)": arma([0.2, 0.1, -0.7]),
        "ARMA(1, 1)": arma([0.5], [0.8]),
        "beats": timed(lambda t, u, r: np.sin(0.9 * t) + np.sin(1.13 * t), 0.05),
        "Rossler's flow": flow(
            lambda x, y, z: (-y - z, x + 0.2 * y, 0.2 + z * (x - 5.7)), (1, 5, 0), 0.5, 0.01
        ),
        "the Brusselator": flow(
            lambda x, y: (1 + x * x * y - 4 * x, 3 * x - x * x * y), (1.5, 2), 0.4, 0.02
        ),
    },
    WALK: {
        "a walk of coin tosses": lambda n, r: r.choice([-1, 1], n).cumsum(),
        "a walk with long steps": lambda n, r: r.standard_t(2, n).cumsum(),
        "a walk with momentum": lambda n, r: arma([0.5])(n, r).cumsum(),
    },
    "steady": {
        "AR(1), 0.6": arma([0.6]),
        "AR(1), -0.5": arma([-0.5]),
        "Gompertz": iterated(lambda x, r: 3 * x**0.55 * np.exp(0.1 * r.normal())),
        "counts with survivors": iterated(lambda x, r: r.binomial(int(x), 0.6) + r.poisson(8)),
    },
    "cycle": {
        "sine map, period 2": iterated(sine(0.79), disturbed=0.05),
        "quadratic map, period 2": iterated(quadratic(1.0), observed=0.05),
        "quadratic map, period 4": iterated(quadratic(1.31), disturbed=0.01),
        "Hassell's map": iterated(lambda x, r: 30 * x / (1 + x) ** 5 * np.exp(0.03 * r.normal())),
    },
    "bistable": {
        "two wells": iterated(lambda x, r: 1.5 * np.arctan(4 * x) / 1.4 + 0.6 * r.normal()),
    },
    "chaotic": {
        "sine map, disturbed": iterated(sine(0.97), disturbed=0.02, within=UNIT),
        "sine map, observed": iterated(sine(0.99), observed=0.02),
        "quadratic map, disturbed": iterated(quadratic(1.8), disturbed=0.02, within=(-0.99, 1)),
        "quadratic map, observed": iterated(quadratic(1.9), observed=0.02),
        "a skew tent": iterated(lambda x, _: 0.95 * min(x / 0.4, (1 - x) / 0.6), observed=0.02),
        "Maynard Smith's map": iterated(lambda x, _: 3 * x / (1 + x**8), disturbed=0.02),
        "x^2 (1 - x), with gaps": with_gaps(
            iterated(lambda x, _: 6.5 * x * x * (1 - x), (0.5, 0.7), observed=0.02)
        ),
    },
}


def verdicts():
    totals = Counter()
    for number, (right, families) in enumerate(FAMILIES.items()):
        tally, others = Counter(), Counter()
        for (k, make), n, seed in product(enumerate(families.values()), LENGTHS, SEEDS):
            verdict = ec.certify(make(n, np.random.default_rng([number, k, n, seed]))).verdict
            good = verdict.kind in right.split()
            tally.update(runs=1, right=good, misleading=verdict.proved and not good)
            others[verdict.kind] += not good
        tally["families"] = len(families)
        totals += tally
        rest = ", ".join(f"{count} {kind}" for kind, count in (+others).most_common())
        yield " or ".join(right.split()), *_counts(tally), rest
    yield "**all**", *_counts(totals), ""


def _counts(tally):
    return (tally[key] for key in ("families", "runs", "right", "misleading"))


def chaos():
    for k, (name, make) in enumerate(FAMILIES["chaotic"].items()):
        series = (make(100, np.random.default_rng([k, seed])) for seed in range(200, 220))
        yield name, sum(ec.certify(values).verdict.kind == "chaotic" for values in series)


def populations(path):
    series = defaultdict(list)
    with open(path, encoding="utf-8") as file:
        for row in csv.DictReader(line for line in file if not line.startswith("#")):
            series[row["sampling"], row["id"]].append(float(row["count"].replace("NA", "nan")))
    found = [(sampling, ec.certify(values).verdict) for (sampling, _), values in series.items()]
    monthly = [verdict for sampling, verdict in found if sampling == "monthly"]
    yield "monthly, and repeat every 12", sum(v.period == 12 for v in monthly), len(monthly)
    for kind, count in Counter(verdict.kind for _, verdict in found).most_common():
        yield kind, count, len(found)


def times():
    shapes = {
        "noise": FAMILIES["noise"]["exponential"],
        "a walk": FAMILIES[WALK]["a walk with long steps"],
        "rising values": lambda n, r: (20 + np.arange(n) + r.integers(0, 9, n)).cumsum(),
        "a sinusoid": FAMILIES["repeats cycle"]["a sinusoid of any period"],
        "chaos": FAMILIES["chaotic"]["quadratic map, observed"],
    }
    for name, make in shapes.items():
        series = (make(n, np.random.default_rng(0)) for n in (500, 10**6))
        yield name, *(f"{best_of(partial(_report, values), 2):.2f}" for values in series)


def _report(values):
    return str(ec.certify(values))


def main():
    table(("Right verdict", "Families", "Runs", "Right", "Misleading", "The others"), verdicts())
    table(("100 chaotic values with 2% noise", "Chaotic, of 20"), chaos())
    if path := os.environ.get("POPULATIONS"):
        table(("Populations", "Count", "Of"), populations(path))
    table(("Series", "Seconds for 500 values", "For a million"), times())
