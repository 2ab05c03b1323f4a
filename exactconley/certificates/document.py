"""A result in the form that a certificate file holds. spec/certificate.md specifies it."""

from collections.abc import Iterable
from typing import Any

from exactconley.dynamics.line.lattice import Lattice
from exactconley.exact.numbers import text
from exactconley.models.brownian.band import BandProbability
from exactconley.models.result import LineResult
from exactconley.progress import track

FORMAT = "exactconley-certificate"
_NEW_IN_VERSION_2 = {"model", "space"}


def document(
    result: LineResult, edges: Iterable[tuple[int, BandProbability]] | None
) -> dict[str, Any]:
    """The whole document, in the lowest version that can hold it."""
    model, claims = result.model, result.claims
    x = model.observations.x.texts()
    vertices = x if model.observations is model.centre else model.centre.x.texts()
    tiles = _tiles(claims.lattice, vertices) if claims.lattice else []
    overall: list[dict[str, Any]] = []
    for finding in result.findings:
        place = overall if finding.tile is None else tiles[finding.tile]["findings"]
        place.append(finding.to_dict())

    fields = {
        "samples": {"x": x, "y": model.observations.y.texts()},
        **({"space": model.space.to_list()} if model.space else {}),
        **model.to_dict(claims),
        **result.chances.witness,
        "domain": [[vertices[start], vertices[stop]] for start, stop in result.domain.runs],
        "probability": result.probability.to_dict(),
        "failure": result.failure.to_dict(),
        "confidence": text(result.confidence),
        "reached": result.reached,
    }
    if edges is not None:
        fields["edges"] = [
            {"edge": n, "band": [text(end) for end in result.lattice.band(n)], **edge.to_dict()}
            for n, edge in edges
        ]
    fields["tiles"] = tiles
    if claims.conditions:
        fields["conditions"] = [condition.to_dict() for condition in claims.conditions]
    version = 1 if tiles and _NEW_IN_VERSION_2.isdisjoint(fields) else 2
    return {"format": FORMAT, "version": version, **fields, "findings": overall}


def _tiles(lattice: Lattice, vertices: list[str]) -> list[dict[str, Any]]:
    tiles: list[dict[str, Any]] = [
        {
            "intervals": [],
            "below": list(below),
            "index": [part.to_dict() for part in tile.index],
            "findings": [],
        }
        for tile, below in zip(track(lattice.tiles, "tiles"), lattice.morse_graph, strict=True)
    ]
    for start, stop, t in zip(*(field.tolist() for field in lattice.segments), strict=True):
        tiles[t]["intervals"].append([vertices[start], vertices[stop]])
    return tiles
