"""Synchronize the orthogonal matrices on a graph's edges.

Encloses the least frustration. If the matrices are exactly orthogonal, it also decides whether
the graph is synchronizable. FILE is a g2o pose graph, or JSON such as

  {"edges": [[0, 1, 1, [[0, -1], [1, 0]]], ...]}

where [i, j, weight, matrix] asks for f_i = matrix @ f_j. The poses of a g2o file are rotations;
with JSON, each f_i may also be a reflection.
"""

import argparse
import sys
from collections import Counter
from typing import Any

from exactconley import sync
from exactconley.cli import outputs, status
from exactconley.errors import InputError
from exactconley.files.documents import json_text
from exactconley.files.storage import label
from exactconley.plot.figures import save_figure
from exactconley.plot.sync import plot_parts, pose_positions
from exactconley.sync.cut import METHODS
from exactconley.sync.graph_files import read_graph

EXAMPLE = "exactconley sync poses.g2o --parts 2 --plot parts.png"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a JSON edge list or g2o file; - for stdin")
    parser.add_argument("--parts", type=int, metavar="K", help="also cut into K connected parts")
    parser.add_argument("--method", choices=METHODS, default=METHODS[0], help="how to cut")
    parser.add_argument("--seed", type=int, default=0, help="fixes the cut (default 0)")
    parser.add_argument("--json", action="store_true", help="print JSON, with the potential")
    parser.add_argument("--plot", metavar="FIG", help="draw the parts and each edge's frustration")


def run(options: argparse.Namespace) -> int:
    outputs.check(options, options.file)
    source = read_graph(options.file)
    try:
        graph = sync.Connection(
            source.edges, vertices=source.vertices(), rotations=source.rotations
        )
    except InputError as error:
        raise InputError(f"{label(options.file)}: {error}") from None
    if source.skipped:
        records = f"{source.skipped.total():,} of the records, of kinds that are not read"
        print(f"exactconley: skipped {records}: {source.skipped_kinds()}", file=sys.stderr)
    cut = None
    if options.parts is not None:
        cut = sync.syncut(graph, options.parts, seed=options.seed, method=options.method)
    report = _report(graph, cut)
    if options.plot:
        positions = pose_positions(graph, source) if source.rotations else None
        save_figure(plot_parts(graph, cut, positions), options.plot)
    print(json_text(report) if options.json else _text(graph, cut, report), end="")
    return status.DONE


def _report(graph: sync.Connection, cut: sync.Partition | None) -> dict[str, Any]:
    found = graph.synchronize()
    exact = graph.is_orthogonal()
    holonomy = graph.holonomy() if exact else None
    report: dict[str, Any] = {
        "vertices": graph.vertices,
        "dimension": graph.dimension,
        "rotations": graph.rotations,
        "frustration": found.frustration.to_dict(),
        "synchronizable": holonomy and holonomy.synchronizable,
        "cycle": holonomy and holonomy.cycle,
        "betti": graph.betti() if exact else None,
    }
    if cut:
        report["labels"] = cut.labels
        report["frustrations"] = [part.to_dict() for part in cut.frustrations]
    shown = cut or found
    estimates = {"potential": shown.potential.tolist(), "residuals": shown.residuals.tolist()}
    return report | {"estimates": estimates}


def _text(graph: sync.Connection, cut: sync.Partition | None, report: dict[str, Any]) -> str:
    lines = [
        str(graph),
        f"least frustration: {graph.frustration().rounded(10)}",
    ]
    if report["synchronizable"] is None:
        lines.append("no exact test: the matrices are not exactly orthogonal")
    else:
        cycle = " -> ".join(map(repr, report["cycle"] or []))
        lines.append(f"synchronizable: {f'no, because of the cycle {cycle}' if cycle else 'yes'}")
        lines.append("Betti numbers: h0 = {}, h1 = {}".format(*report["betti"]))
    if cut:
        sizes = Counter(cut.labels)
        lines += [
            f"part {k}: {sizes[k]} of the vertices, least frustration {part.rounded(10)}"
            for k, part in enumerate(cut.frustrations)
        ]
    return "\n".join(lines) + "\n"
