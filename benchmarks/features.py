"""Every other feature of the main job, on a small and a large input."""

import json
import tempfile
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np

import exactconley as ec
from benchmarks.timing import best_of, table
from benchmarks.workloads import SIGMA2, grid, rough_switch, staircase, switch


def features(edges: int, folder: str) -> dict:
    x = grid(edges)
    y = rough_switch(x)
    certify = partial(ec.certify, sigma2=SIGMA2)
    certificate = certify(x, y)
    document = certificate.to_dict()
    text = json.dumps(document)
    claims = {
        "samples": document["samples"],
        "sigma2": SIGMA2,
        "blocks": [tile["intervals"] for tile in document["tiles"] if not tile["below"]],
        "claims": {"probability": "1.000"},
    }
    uneven = np.random.default_rng(1).uniform(size=edges)
    fractions = [[Fraction(value) for value in column.tolist()] for column in (x, y)]
    return {
        "`certify`": partial(certify, x, y),
        "`certify`, unsorted and uneven": partial(certify, uneven, switch(uneven)),
        "`certify`, Fractions": partial(certify, *fractions),
        "`certify`, 1,000 digits": partial(certify, x, y, digits=1000),
        '`certify`, `sigma2="estimate"`': partial(ec.certify, x, y, sigma2="estimate"),
        "`certify`, 200 steps of a staircase": partial(certify, x, staircase(200, x)),
        '`certify`, `blocks="finest"`': partial(certify, x, y, blocks="finest"),
        "`tightened`": certificate.tightened,
        "`largest_sigma2`": certificate.largest_sigma2,
        "`suggest`": partial(ec.suggest, x, y, sigma2=SIGMA2),
        "`plot`": partial(certificate.plot, Path(folder, "figure.png")),
        "JSON out": lambda: json.dumps(certificate.to_dict()),
        "`verify`": partial(ec.verify, document),
        "JSON in, which verifies": lambda: ec.read_certificate(json.loads(text)),
        "`check`": partial(ec.check, claims),
        "`simulate`, 1,000 draws": partial(ec.simulate, certificate, draws=1000, seed=0),
    }


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        small, large = features(1000, folder), features(10**6, folder)
        table(
            ("Feature", "1,000 edges", "1,000,000 edges"),
            (
                (name, *(f"{best_of(each[name], 3, 2):.3f} s" for each in (small, large)))
                for name in small
            ),
        )
