"""The files that commands write: certificates, tables and figures."""

import argparse
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from exactconley.files.documents import json_text
from exactconley.files.storage import check_outputs, write_whole
from exactconley.plot.figures import figure_format

if TYPE_CHECKING:
    from exactconley.certificates.certificate import Certificate
    from exactconley.tables.table import Table


def add_output_options(parser: argparse.ArgumentParser) -> Callable[..., object]:
    """Add --json, --output, --plot and --dot, and return the way to add more beside them."""
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the certificate instead of the report")
    add("-o", "--output", metavar="CERT.json", help="also write the certificate to a file")
    add("--plot", metavar="FIG.png", help="draw a figure: .png, .svg or .pdf")
    add("--dot", metavar="GRAPH.dot", help="write the Morse graph for Graphviz")
    return add


def check(options: argparse.Namespace, source: str) -> None:
    """Refuse outputs that cannot be written, or would replace the input, before any work."""
    if options.plot is not None:
        figure_format(options.plot)
    check_outputs(source, *map(vars(options).get, ("output", "plot", "dot", "lattice_dot")))


def write(
    options: argparse.Namespace, certificate: "Certificate", document: Any, **drawing: Any
) -> None:
    """Write the files that were asked for. ``drawing`` goes to the certificate's ``plot``."""
    if options.output:
        write_whole(options.output, json_text(document))
    if options.plot:
        certificate.plot(options.plot, **drawing)
    if options.dot:
        write_whole(options.dot, certificate.morse_graph_dot())


def write_and_print(options: argparse.Namespace, certificate: "Certificate") -> None:
    """`write`, and then print the report or the certificate."""
    document = certificate.to_dict() if options.json or options.output else {}
    write(options, certificate, document)
    print(json_text(document) if options.json else f"{certificate}\n", end="")


def check_table(options: argparse.Namespace, source: str) -> None:
    """`check`, for a table of verdicts."""
    from exactconley.tables.table import table_format

    if options.output:
        table_format(options.output)
    check(options, source)


def write_table(options: argparse.Namespace, table: "Table[Any]") -> None:
    """Write the files that were asked for, and print the table or its JSON."""
    if options.output:
        table.save(options.output)
    print(table.to_json() if options.json else f"{table}\n", end="")
    if options.plot:
        table.plot(options.plot)
