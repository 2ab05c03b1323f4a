"""Graphs with a matrix on each edge: JSON edge lists and g2o pose graphs."""

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from exactconley import limits
from exactconley.errors import InputError, shown
from exactconley.exact.numbers import integer
from exactconley.exact.words import abridged
from exactconley.files.documents import check_json_file, parse_json
from exactconley.files.storage import PathLike, label, read_text

_FIELDS = ("i", "j", "weight", "matrix")
# For each g2o edge: where the rotation starts and ends among its numbers, and their count.
_EDGES = {"EDGE_SE2": (2, 3, 9), "EDGE_SE3:QUAT": (3, 7, 28)}
# For each g2o pose: the number of coordinates of its position.
_POSES = {"VERTEX_SE2": 2, "VERTEX_SE3:QUAT": 3}
# The two ends of an edge in each layout, as far as a glance at the text can tell.
_G2O_ENDS = r"EDGE_SE(?:2|3:QUAT)[ \t]+(\d+)[ \t]+(\d+)"
_NAME = r'\s*+"?+([^\s",:\[\]{}]++)"?+\s*+'
_LIST_ENDS = rf"\[{_NAME},{_NAME},[^,\[\]]++,\s*+\[\s*+\["
_OBJECT_ENDS = rf'"i"\s*+:{_NAME},\s*+"j"\s*+:{_NAME}'


@dataclass
class GraphFile:
    """Edges (i, j, weight, matrix), and what else a g2o file says.

    ``positions`` are those of its poses, ``steps[e]`` is edge e's translation in the frame of its
    first pose, and ``skipped`` counts the records of other kinds.
    """

    edges: list[list[Any]] = field(default_factory=list)
    rotations: bool = False
    positions: dict[int, list[float]] = field(default_factory=dict)
    steps: list[list[float]] = field(default_factory=list)
    skipped: Counter[str] = field(default_factory=Counter)

    def vertices(self) -> list[Any]:
        """The sorted names of the vertices that the edges join."""
        ends = {end for edge in self.edges for end in edge[:2]}
        return sorted(ends, key=lambda end: (isinstance(end, str), end))

    def skipped_kinds(self) -> str:
        """The kinds of the skipped records, for a message."""
        return abridged(list(self.skipped), 3, shown)


def read_graph(path: PathLike) -> GraphFile:
    """Read JSON if the file starts with a bracket, and g2o otherwise."""
    if str(path).lower().endswith(".json"):
        check_json_file(path)
    name, content = label(path), read_text(path)
    if "\0" in content:
        raise InputError(f"{name}: not UTF-8 text; unpack it, or save it as UTF-8")
    if re.match(r"\s*[\[{]", content):
        _check_size(content, _OBJECT_ENDS if '"weight"' in content else _LIST_ENDS, name)
        graph = GraphFile(_json_edges(content, name))
    else:
        content = re.sub("#.*", "", content)
        _check_size(content, _G2O_ENDS, name)
        graph = _g2o_graph(content, name)
    if not graph.edges:
        only = f", only lines that start with {graph.skipped_kinds()}" if graph.skipped else ""
        raise InputError(
            f"{name}: no edges{only}; give a JSON edge list, "
            f"or a g2o pose graph with {' or '.join(_EDGES)} records"
        )
    return graph


def _check_size(content: str, ends: str, name: str) -> None:
    """Refuse too many vertices before parsing, which takes ten times as long as this glance."""
    if len(content) < 5 * limits.GRAPH_VERTICES:
        return
    seen: set[str] = set()
    for match in re.finditer(ends, content):
        seen.update(match.groups())
        if len(seen) > limits.GRAPH_VERTICES:
            raise InputError(
                f"{name}: the graph is past the limit of {limits.GRAPH_VERTICES:,} vertices; "
                "take its components one at a time"
            )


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
    """A vertex's name. The numbers 1 and 1.0 and the text "1" are the same vertex."""
    if isinstance(end, str) and not re.fullmatch("0|-?[1-9][0-9]{0,19}", end):
        return end
    try:
        return integer(end, place)
    except InputError:
        raise InputError(
            f"{place}: the vertex {shown(end)} must be a whole number or a string"
        ) from None


def _g2o_graph(content: str, name: str) -> GraphFile:
    graph = GraphFile(rotations=True)
    for number, line in enumerate(content.splitlines(), 1):
        kind, *words = line.split() or [""]
        if kind in _EDGES:
            _add_edge(graph, kind, words, f"{name}, line {number}")
        elif kind in _POSES:
            with suppress(ValueError, IndexError):  # Positions serve only the figure.
                graph.positions[int(words[0])] = [float(words[k + 1]) for k in range(_POSES[kind])]
        elif kind not in ("", "FIX"):
            graph.skipped[kind] += 1
    return graph


def _add_edge(graph: GraphFile, kind: str, words: list[str], place: str) -> None:
    start, end, count = _EDGES[kind]
    try:
        i, j, values = int(words[0]), int(words[1]), [float(word) for word in words[2:]]
    except (ValueError, IndexError):
        values = []
    if len(values) not in (end, count) or not all(map(math.isfinite, values[start:end])):
        raise InputError(
            f"{place}: {kind} takes two whole numbers, then {count} finite numbers like 0.25"
        )
    turn = values[start:end]
    graph.edges.append([i, j, 1, _plane(*turn) if len(turn) == 1 else _space(turn, place)])
    graph.steps.append(values[:start])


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
