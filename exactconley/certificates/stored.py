"""`read_certificate`: from a certificate's JSON form back to a `Certificate`."""

import os
from collections.abc import Iterable
from copy import deepcopy
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import Any

import numpy as np

from exactconley import limits
from exactconley.certificates.certificate import Certificate
from exactconley.certificates.cubical import CubicalCertificate, unsettled
from exactconley.certificates.cubical_document import stored_graph
from exactconley.certificates.document import FORMAT
from exactconley.certificates.line import LineCertificate
from exactconley.checker import verify
from exactconley.diagnosis.series import diagnose_pairs
from exactconley.dynamics.boxes.maps import is_wide
from exactconley.dynamics.boxes.orbits import Orbit
from exactconley.dynamics.boxes.settling import Limit, placed
from exactconley.dynamics.chaos.finding import Chaos
from exactconley.dynamics.cubical.formulas import VARIABLES
from exactconley.dynamics.findings import Finding
from exactconley.dynamics.line.claims import Claims, Condition
from exactconley.dynamics.line.findings import Located, cycle
from exactconley.dynamics.line.lattice import Lattice, Segments
from exactconley.dynamics.line.runs import RunTable, merged
from exactconley.dynamics.line.samples import Run, Samples
from exactconley.errors import InputError, shown
from exactconley.exact.column import Column, Floats, Indices
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.formula import Parameter
from exactconley.exact.numbers import rational
from exactconley.exact.points import Points
from exactconley.files.documents import read_json
from exactconley.files.storage import PathLike
from exactconley.models.choice import stored_model
from exactconley.models.formula import FormulaModel
from exactconley.models.model import Chances, Precision
from exactconley.models.tensor.band import Band
from exactconley.models.tensor.model import TensorModel
from exactconley.progress import track

_WITNESSES = ("sigma2_steps", "cells")


def read_certificate(source: PathLike | dict[str, Any]) -> Certificate:
    """Verify a stored certificate, and open it with the enclosures that it states.

    ``source`` is a path (``-`` is standard input) or the result of ``to_dict``. A false claim
    raises `VerificationError`. Tiles come in the package's order, whatever the file's is.

    >>> from exactconley import certify, read_pairs
    >>> stored = certify(*read_pairs("example:6.1"), sigma2=1, blocks=[]).to_dict()
    >>> read_certificate(stored)
    <certificate of 1 tiles on [0, 1] with probability [0.858199, 0.858200]>
    """
    if not isinstance(source, dict | str | os.PathLike):
        raise InputError(f"{shown(source)} is not a certificate's path or its dict")
    document = source if isinstance(source, dict) else read_json(source)
    verify(document)
    if document["format"] == "exactconley-cubical":
        return _on_a_grid(deepcopy(document))
    if document["format"] != FORMAT:
        raise InputError(f"format: {shown(document['format'])} has no tiles; give one of {FORMAT}")
    return _on_the_line(document)


def _on_a_grid(document: dict[str, Any]) -> CubicalCertificate:
    graph = stored_graph(document)
    if "formula" in document:
        ranges = document.get("parameters", {}).items()
        parameters = tuple(Parameter(name, *map(rational, ends)) for name, ends in ranges)
        formula = FormulaModel(document["formula"], VARIABLES[: graph.grid.dimension], parameters)
        moving = sum(map(is_wide, parameters))
        found = [Orbit.from_dict(each, moving) for each in document.get("orbits", ())]
        orbits = placed(found, graph.morse_sets)
        limits = tuple(each and Limit(**each) for each in document.get("limits", ()))
        chaos = document.get("chaos") and Chaos.stated(
            document["chaos"], unsettled(graph, limits), moving
        )
        return CubicalCertificate(
            formula, graph, stored=document, orbits=orbits, limits=limits, chaos=chaos
        )
    x, y = (Points(tuple(Column.of(c, side) for c in document["samples"][side])) for side in "xy")
    model = TensorModel.of(x, y, document["model"], document.get("space"))
    posteriors = model.posteriors.items()
    bands = {k: Band.stated(document["band"][k], each.prior.pieces) for k, each in posteriors}
    confidence, diagnosis = rational(document["confidence"]), diagnose_pairs(x, y)
    chances = _chances(document)
    return CubicalCertificate(model, graph, bands, chances, confidence, document, diagnosis)


def _chances(document: dict[str, Any]) -> Chances:
    probability, failure = (Enclosure.from_dict(document[k]) for k in ("probability", "failure"))
    return Chances(probability, failure, {k: document[k] for k in _WITNESSES if k in document})


def _on_the_line(document: dict[str, Any]) -> LineCertificate:
    conditions = tuple(map(_condition, document.get("conditions", ())))
    located = [each for each in document.get("findings", ()) if "intervals" in each]
    model, chances = stored_model(document), _chances(document)
    # Whatever is computed later gets the digits that the file has, without its two spare ones.
    ends = chances.failure.lower, chances.probability.lower
    written = max(len(end.as_tuple().digits) for end in ends)
    precision = Precision(min(max(15, written - 2), limits.DIGITS))
    confidence = rational(document.get("confidence", "0.95"), "confidence")
    lattice = _lattice(model.centre, document["tiles"]) if document["tiles"] else None
    consequences = tuple(_finding(model.centre, each) for each in located)
    claims = Claims(lattice, conditions, consequences, model.jumps)
    # A certificate that states what rests on a jump keeps it.
    if claims.jumps and _count_findings(document) > len(claims.findings):
        claims = replace(claims, jumps=())
    if lattice and all("findings" in tile for tile in document["tiles"]):
        claims = replace(claims, withheld=_unstated(claims.findings, document))
    x, y = model.observations.x, model.observations.y
    if model.interpolates and (rows := _in_turn(x.floats, y.floats)) is not None:
        x, y = x.take(rows), y.take(rows)
    diagnosis = model.diagnosed(diagnose_pairs(x, y))
    return LineCertificate(model, confidence, precision, claims, chances, diagnosis=diagnosis)


def _unstated(found: list[Finding], document: dict[str, Any]) -> frozenset[Finding]:
    """What the tiles prove but the document leaves out, as it does if a series did not show it."""

    def key(kind: str, period: int | None = None, intervals: Any = (), **_: Any) -> object:
        return kind, period, kind == "attractor" and frozenset(map(rational, chain(*intervals)))

    parts = (document, *document["tiles"])
    stated = {key(**each) for part in parts for each in part.get("findings", ())}
    return frozenset(each for each in found if key(**each.to_dict()) not in stated)


def _in_turn(x: Floats, y: Floats) -> Indices | None:
    """The order in which one orbit passed through exact samples, which are stored sorted by x."""
    after = x.searchsorted(y).clip(max=len(x) - 1)
    after[x[after] != y] = -1
    if len(starts := np.setdiff1d(np.arange(len(x)), after)) != 1:
        return None
    rows, successor = starts.tolist(), after.tolist()
    while len(rows) < len(x) and successor[rows[-1]] >= 0:
        rows.append(successor[rows[-1]])
    return np.array(rows)


def _count_findings(document: dict[str, Any]) -> int:
    return sum(len(part.get("findings", ())) for part in (document, *document["tiles"]))


def _condition(stated: dict[str, Any]) -> Condition:
    start, stop = map(rational, stated["interval"])
    lower, upper = (
        None if stated[key] is None else rational(stated[key]) for key in ("lower", "upper")
    )
    return Condition(stated["derivative"], start, stop, lower, upper)


def _finding(centre: Samples, stated: dict[str, Any]) -> Finding:
    """A verified finding that rests on conditions."""
    runs = tuple(
        (centre.vertex(low, "findings"), centre.vertex(high, "findings"))
        for low, high in stated["intervals"]
    )
    if stated["kind"] == "chaos":
        return Located(
            kind="chaos",
            samples=centre,
            runs=runs,
            entropy=Decimal(stated["entropy"]),
            vector=tuple(stated["vector"]),
            covers=tuple(map(tuple, stated["covers"])),
        )
    return cycle(stated["kind"], centre, runs)


def _lattice(samples: Samples, tiles: list[dict[str, Any]]) -> Lattice:
    """The lattice of verified tiles, each of which comes after those below it."""
    ends = Column.of((end for tile in tiles for pair in tile["intervals"] for end in pair), "tiles")
    vertices = iter(samples.x.searchsorted(ends, "left").tolist())
    own = [[(next(vertices), next(vertices)) for _ in tile["intervals"]] for tile in tiles]
    gammas: list[tuple[Run, ...]] = []
    for runs, tile in zip(track(own, "tiles"), tiles, strict=True):
        gammas.append(merged(chain(runs, *(gammas[lower] for lower in tile["below"]))))
    # A tile counts as its own successor, so that none has an empty set of them.
    successors = ([own[u][0] for u in (t, *tile["below"])] for t, tile in enumerate(tiles))
    tile, start, stop = _rows(own)
    order = np.argsort(start)
    tables = (RunTable.of(samples.edges, *_rows(sets)) for sets in (gammas, successors))
    return Lattice.numbered(samples, Segments(start[order], stop[order], tile[order]), *tables)


def _rows(sets: Iterable[Iterable[Run]]) -> Indices:
    """The owner, the start and the stop of every run."""
    rows = ((owner, *run) for owner, runs in enumerate(sets) for run in runs)
    return np.fromiter(chain.from_iterable(rows), np.intp).reshape(-1, 3).T
