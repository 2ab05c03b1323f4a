"""Graphs with a matrix on each edge: JSON edge lists and g2o pose graphs."""

import math
import re
from decimal import Decimal
from typing import Any, NamedTuple

from exactconley.errors import InputError, shown
from exactconley.files.documents import parse_json
from exactconley.files.storage import PathLike, label, read_text

_FIELDS = ("i", "j", "weight", "matrix")
# For each g2o record: where the rotation starts and ends among its numbers, and their count.
_ROTATIONS = {"EDGE_SE2": (2, 3, 9), "EDGE_SE3:QUAT": (3, 7, 28)}
# Records that hold no rotation between two poses.
_IGNORED = (
    "VERTEX",
    "FIX",
    "PARAMS",
    "EDGE_PRIOR",
    "EDGE_SE2_XY",
    "EDGE_SE3_PRIOR",
    "EDGE_SE3_TRACKXYZ",
)


class EdgeList(NamedTuple):
    """Edges (i, j, weight, matrix), and the sorted names of the vertices that they join."""

    edges: list[list[Any]]
    vertices: list[int | str]


def read_graph(path: PathLike) -> EdgeList:
    """Read JSON if the file starts with a bracket, and g2o otherwise."""
    name, content = label(path), read_text(path)
    if "\0" in content:
        raise InputError(f"{name}: not UTF-8 text; unpack it, or save it as UTF-8")
    edges = (_json_edges if content.lstrip().startswith(("{", "[")) else _g2o_edges)(content, name)
    if not edges:
        raise InputError(f"{name}: no edges; give a JSON edge list or a g2o pose graph")
    ends = {end for edge in edges for end in edge[:2]}
    return EdgeList(edges, sorted(ends, key=lambda end: (isinstance(end, str), end)))


def _json_edges(content: str, name: str) -> list[list[Any]]:
    document = parse_json(content, name)
    listed = document.get("edges") if isinstance(document, dict) else document
    if not isinstance(listed, list):
        raise InputError(f'{name}: expected {{"edges": [[i, j, weight, matrix], ...]}}')
    edges = []
    for e, edge in enumerate(listed):
        if isinstance(edge, dict) and edge.keys() >= set(_FIELDS):
            edge = [edge[field] for field in _FIELDS]
        if not isinstance(edge, list) or len(edge) != len(_FIELDS):
            raise InputError(f"{name}, edge {e}: give the four fields {', '.join(_FIELDS)}")
        edges.append([*(_vertex(end, f"{name}, edge {e}") for end in edge[:2]), *edge[2:]])
    return edges


def _vertex(end: object, place: str) -> int | str:
    if isinstance(end, Decimal) and end.adjusted() < 20 and end == end.to_integral_value():
        return int(end)
    if isinstance(end, str) and re.fullmatch("0|-?[1-9][0-9]{0,19}", end):
        return int(end)
    if isinstance(end, int | str) and not isinstance(end, bool):
        return end
    raise InputError(f"{place}: the vertex {shown(end)} must be a whole number or a string")


def _g2o_edges(content: str, name: str) -> list[list[Any]]:
    edges = []
    for number, line in enumerate(content.splitlines(), 1):
        words = line.partition("#")[0].split()
        if not words or words[0].startswith(_IGNORED):
            continue
        place, kind = f"{name}, line {number}", words[0]
        if kind not in _ROTATIONS:
            raise InputError(
                f"{place}: {shown(kind)} starts neither JSON nor a known g2o record; "
                f"write edges as {' or '.join(_ROTATIONS)}"
            )
        start, end, count = _ROTATIONS[kind]
        try:
            i, j, values = int(words[1]), int(words[2]), [float(word) for word in words[3:]]
        except (ValueError, IndexError):
            values = []
        if len(values) not in (end, count) or not all(map(math.isfinite, values[start:end])):
            raise InputError(
                f"{place}: {kind} takes two whole numbers, then {count} finite numbers like 0.25"
            )
        turn = values[start:end]
        edges.append([i, j, 1, _plane(*turn) if len(turn) == 1 else _space(turn, place)])
    return edges


def _plane(angle: float) -> list[list[float]]:
    return [[math.cos(angle), -math.sin(angle)], [math.sin(angle), math.cos(angle)]]


def _space(quaternion: list[float], place: str) -> list[list[float]]:
    length = math.hypot(*quaternion)
    if not 0.9 < length < 1.1:
        raise InputError(f"{place}: the quaternion has length {length:.3g}; give one of length 1")
    x, y, z, w = (part / length for part in quaternion)
    return [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
