"""A whole ``exactconley-certificate``, one claim after another."""

from typing import Any

from exactconley.checker.assumptions import Assumptions
from exactconley.checker.brownian import probability as brownian
from exactconley.checker.columns import increasing_columns
from exactconley.checker.line import models
from exactconley.checker.line.findings import prove_bistability, prove_findings
from exactconley.checker.line.indices import Pair, prove_index
from exactconley.checker.line.space import Bounds, expect_within
from exactconley.checker.line.tiling import Line, Stretch, Tile, prove_tiling
from exactconley.checker.reading import fields, items, kind_of, version
from exactconley.checker.spline import findings as spline_findings
from exactconley.checker.spline import probability as spline
from exactconley.checker.spline.conditions import Conditions
from exactconley.checker.spline.posterior import Spline
from exactconley.progress import track

_REQUIRED = "format", "version", "samples", "domain", "probability", "failure", "tiles"
_OPTIONAL = "confidence", "reached", "findings"


def verify_certificate(document: dict[str, Any]) -> Assumptions:
    """Prove every claim, or raise. What can be refuted comes before the findings, which cannot."""
    if version(document, 1, 2) == 1:
        return _verify_brownian(document, _OPTIONAL)
    verify = _verify_spline if "model" in document else _verify_brownian
    return verify(document, (*_OPTIONAL, "space"))


def _verify_brownian(document: dict[str, Any], optional: tuple[str, ...]) -> Assumptions:
    fields(document, "", (*_REQUIRED, "sigma2"), (*optional, "sigma2_steps", "edges"))
    line = _line(document, "samples")
    tiles, stretches, pairs = (
        ([], [], []) if _has_no_tiles(document) else _prove_tiles(line, document)
    )
    brownian.prove_probability(line, stretches, document)
    _prove_tiles_findings(line, tiles, pairs, document)
    for k, claim in enumerate(items(document.get("findings", []), "findings")):
        kind_of(claim, name := f"findings[{k}]", ("bistability",))
        prove_bistability(pairs, claim, name)
    return models.brownian(line, document["sigma2"])


def _verify_spline(document: dict[str, Any], optional: tuple[str, ...]) -> Assumptions:
    tiled = not _has_no_tiles(document)
    centre = ("centre",) if tiled else ()
    fields(document, "", (*_REQUIRED, "model", "cells", *centre), (*optional, "conditions"))
    space = _space(document)
    model = Spline.of(document["model"], document["samples"], space)
    conditions = Conditions(model.range, space, document.get("conditions", []))
    pairs: list[Pair] = []
    if tiled:
        line = _line(document, "centre")
        expect_within(Bounds(*model.range), "the model's range", line.x, "centre.x")
        tiles, stretches, pairs = _prove_tiles(line, document)
        for start, stop, _, barriers in stretches:
            conditions.add_band(line.at(start), line.at(stop), barriers)
    cubics = spline.prove_probability(model, conditions, document)
    if tiled:
        _prove_tiles_findings(line, tiles, pairs, document)
    for k, claim in enumerate(items(document.get("findings", []), "findings")):
        kind = kind_of(claim, name := f"findings[{k}]", ("bistability", *spline_findings.KINDS))
        if kind == "bistability":
            prove_bistability(pairs, claim, name)
        else:
            spline_findings.prove_finding(conditions, claim, name)
    return models.spline(model, cubics, conditions)


def _space(document: dict[str, Any]) -> Bounds:
    return Bounds.of(document["space"], "space") if "space" in document else Bounds()


def _has_no_tiles(document: dict[str, Any]) -> bool:
    return bool(document["version"] > 1 and document.get("domain") == document.get("tiles") == [])


def _line(document: dict[str, Any], key: str) -> Line:
    """The points whose interpolant gives the bands and the indices."""
    x, y = increasing_columns(document[key], key)
    space = _space(document)
    expect_within(space, "the space", x, f"{key}.x")
    expect_within(space, "the space", y, f"{key}.y")
    return Line(x, y, space, measured=key == "samples")


def _prove_tiles(
    line: Line, document: dict[str, Any]
) -> tuple[list[Tile], list[Stretch], list[Pair]]:
    tiles, stretches = prove_tiling(line, document["domain"], document["tiles"])
    pairs = [
        prove_index(line, tile, document["tiles"][t]["index"], f"tiles[{t}].index")
        for t, tile in enumerate(track(tiles, "indices"))
    ]
    return tiles, stretches, pairs


def _prove_tiles_findings(
    line: Line, tiles: list[Tile], pairs: list[Pair], document: dict[str, Any]
) -> None:
    for t, stated in enumerate(track(document["tiles"], "findings")):
        prove_findings(line, tiles, pairs, t, stated.get("findings", []))
