"""A Morse graph in the form that a file holds. spec/cubical-certificate.md specifies it."""

import base64
import zlib
from typing import Any

import numpy as np

from exactconley.dynamics.cubical.grid import Grid, Integers, written
from exactconley.dynamics.cubical.morse import MorseGraph, MorseSet
from exactconley.dynamics.index import ConleyIndex, MatrixMap
from exactconley.dynamics.morse_graph import closure_and_covers

FORMAT = "exactconley-cubical"


def document(
    graph: MorseGraph, source: dict[str, Any], searched: dict[str, Any] | None = None
) -> dict[str, Any]:
    """The whole document, from the fields that describe the map and those of a search."""
    sets = [_morse_set(each) for each in graph.morse_sets]
    overall: list[dict[str, Any]] = []
    for finding in graph.findings:
        (overall if finding.tile is None else sets[finding.tile]["findings"]).append(
            finding.to_dict()
        )
    return {
        "format": FORMAT,
        "version": 2 if searched or "parameters" in source else 1,
        **source,
        "box": written(graph.grid.box),
        "cells": graph.grid.size,
        "findings": overall,
        **(searched or {}),
        "morse_sets": sets,
        "levels": [
            {"cells": keys.size, "axes": list(keys.order), "rectangles": _packed([*first, *last])}
            for keys, first, last in graph.levels
        ],
    }


def _morse_set(each: MorseSet) -> dict[str, Any]:
    claims: dict[str, Any] = {
        "bounds": written(each.bounds),
        "below": list(each.below),
        "index": None if each.index is None else [part.to_dict() for part in each.index],
        "findings": [],
        "cells": _packed(each.cells),
    }
    if each.index is not None and each.torsion:
        claims["torsion"] = True
    if each.index is not None and each.index.rank:
        claims["cycles"] = _packed(each.cycles)
    if each.cut:
        claims["cut"] = [list(side) for side in each.cut]
    return claims


def _packed(columns: Any) -> dict[str, Any]:
    """A table. Neighbouring cells have nearly equal numbers, so the differences compress well."""
    differences = np.diff(columns, prepend=0).astype("<i4")
    data = base64.b64encode(zlib.compress(differences.tobytes())).decode()
    return {"rows": differences.shape[1], "data": data}


def _unpacked(table: dict[str, Any]) -> Integers:
    differences = np.frombuffer(zlib.decompress(base64.b64decode(table["data"])), "<i4")
    return differences.reshape(-1, table["rows"]).cumsum(axis=1)


def stored_graph(stored: dict[str, Any]) -> MorseGraph:
    """The Morse sets that a verified document states. The witnesses stay in the document."""
    grid = Grid.of(stored["box"], stored["cells"])
    order = closure_and_covers([claims["below"] for claims in stored["morse_sets"]])
    sets = (
        MorseSet(
            grid,
            position,
            _unpacked(claims["cells"]),
            *order[position],
            index=claims["index"] and ConleyIndex(*map(_matrix, claims["index"])),
            torsion=claims.get("torsion", False),
            cut=tuple(map(tuple, claims.get("cut", ()))),
            period=_period(claims["findings"]),
        )
        for position, claims in enumerate(stored["morse_sets"])
    )
    return MorseGraph(grid, (), tuple(sets))


def _matrix(part: dict[str, Any]) -> MatrixMap:
    return MatrixMap(tuple(map(tuple, part["matrix"])))


def _period(findings: list[dict[str, Any]]) -> int:
    """The checker proves that each stated period divides that of every orbit in the set."""
    return int(max([1, *(finding.get("period", 1) for finding in findings)]))
