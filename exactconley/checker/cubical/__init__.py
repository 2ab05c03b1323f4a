"""The format ``exactconley-cubical``. spec/cubical-certificate.md specifies it."""

import textwrap
from typing import Any

from exactconley.checker.assumptions import Assumptions
from exactconley.checker.boxes.boxes import PRECISION
from exactconley.checker.boxes.chaos import prove_chaos
from exactconley.checker.boxes.orbits import prove_orbits
from exactconley.checker.boxes.settling import prove_limits
from exactconley.checker.cubical.dynamics import FIELDS, prove_dynamics
from exactconley.checker.cubical.formula import Formula, read_parameters
from exactconley.checker.cubical.grid import read_grid
from exactconley.checker.enclosures import Stated
from exactconley.checker.reading import expect, fields, items, require, version
from exactconley.checker.tensor import verify_samples
from exactconley.precision import working_precision

_SHOWN_CHARACTERS = 400
_SINCE_2 = "parameters", "orbits", "limits", "complete", "chaos"


def verify_cubical(document: dict[str, Any]) -> Assumptions:
    """Re-prove a Morse graph on a grid."""
    if "model" in document:
        version(document, 1)
        return verify_samples(document)
    optional = _SINCE_2 if version(document, 1, 2) == 2 else ()
    fields(document, "", (*FIELDS, "formula", "probability"), optional)
    probability = Stated.of(document["probability"], "probability")
    require(probability.lower <= 1 <= probability.upper, "probability", "for a formula, it is 1")
    expect(items(document["levels"], "levels"), "levels", "a formula needs at least one")
    parameters = read_parameters(document.get("parameters", {}))
    formula = Formula(document["formula"], read_grid(document), parameters)
    prove_dynamics(document, formula.image)
    with working_precision(PRECISION):
        prove_limits(formula, document, prove_orbits(formula, document.get("orbits", [])))
    if "chaos" in document:
        prove_chaos(formula, document["chaos"])
    return Assumptions("formula", _map_words(document))


def _map_words(document: dict[str, Any]) -> str:
    formula = textwrap.shorten(document["formula"], _SHOWN_CHARACTERS, placeholder=" ...")
    box = " x ".join(f"[{lo}, {hi}]" for lo, hi in document["box"])
    values = "".join(
        f", for {name} = {lo}" if lo == hi else f", for every {name} in [{lo}, {hi}]"
        for name, (lo, hi) in document.get("parameters", {}).items()
    )
    values = textwrap.shorten(values, _SHOWN_CHARACTERS, placeholder=" ...")
    return f"only that the map is {formula}, on {box}{values}"
