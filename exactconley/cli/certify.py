"""Find the dynamics in samples of a map, with a rigorous interval for their probability.

By default the samples are noisy measurements of a smooth map, in one, two or three variables, and
there is nothing to tune. With --sigma2 they are exact, and the map is rough between them.
Without --block or --finest, it searches for the richest description that reaches the confidence.

exit status: 0 done, 2 bad input, 3 the confidence was missed, or a series has no proved verdict
"""

import argparse
import sys
import warnings
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from exactconley.certificates.certificate import Certificate
from exactconley.certificates.certify import certify
from exactconley.certificates.line import LineCertificate
from exactconley.cli import each, outputs, status
from exactconley.cli.options import (
    add_model_options,
    add_precision_options,
    add_sample_options,
    read_samples,
    space_option,
)
from exactconley.errors import InputError, RoughSamplesWarning, shown
from exactconley.files.documents import json_text
from exactconley.files.storage import write_whole
from exactconley.models.choice import refuse_in_several_dimensions
from exactconley.progress import track
from exactconley.report import line
from exactconley.report.layout import Section, as_text

EXAMPLE = """exactconley certify example:heart --series interval -o certificate.json
  exactconley certify example:6.2 --sigma2 1/16
  exactconley certify example:6.3 --sigma2 1/16 --block 0.2:0.4,0.6:0.8 --domain 0.2:0.8"""

_ONLY_ON_THE_LINE = (
    "sigma2",
    "block",
    "finest",
    "domain",
    "trade-off",
    "largest-sigma2",
    "edges",
    "path-seed",
    "lattice-dot",
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sample_options(parser, several=True)
    each.add_arguments(parser)
    add_model_options(parser)
    add_precision_options(parser)
    lattice = parser.add_argument_group(
        "choosing the blocks yourself; with --sigma2, ends are samples"
    )
    given = lattice.add_mutually_exclusive_group().add_argument
    given("--block", action="append", metavar="LO:HI,...", help="a block; repeat it for more")
    given("--finest", action="store_true", help="the lattice of all blocks")
    lattice.add_argument("--domain", metavar="LO:HI,...", help="the top block")
    more = parser.add_argument_group("more results").add_argument
    more("--tightened", action="store_true", help="save and draw the one with the smallest blocks")
    more("--trade-off", action="store_true", help="richer descriptions at lower confidence")
    more(
        "--largest-sigma2", action="store_true", help="the most --sigma2 that keeps the confidence"
    )
    more("--edges", action="store_true", help="with --sigma2, each edge's band and probability")
    output = outputs.add_output_options(parser)
    output("--path-seed", type=int, metavar="SEED", help="add a random map to the figure")
    output("--lattice-dot", metavar="GRAPH.dot", help="write the lattice for Graphviz")


def run(options: argparse.Namespace) -> int:
    if options.each or options.window is not None:
        return each.run(options)
    table = read_samples(options)
    outputs.check(options, table.name)
    if table.dimension > 1:
        flags = {f"--{name}": vars(options)[name.replace("-", "_")] for name in _ONLY_ON_THE_LINE}
        refuse_in_several_dimensions(flags)
    if options.edges and options.sigma2 in (None, "estimate"):
        raise InputError("an edge's probability needs Brownian bridges with a known sigma2")
    if options.largest_sigma2 and options.sigma2 is None:
        raise InputError("--largest-sigma2 belongs to the Brownian model; leave it out")
    blocks = options.block and [_intervals(block, "--block") for block in options.block]
    with warnings.catch_warnings(action="ignore", category=RoughSamplesWarning):  # It is reported.
        certificate = certify(
            *table,
            space=space_option(options.space, table.dimension),
            blocks="finest" if options.finest else blocks,
            domain=None if options.domain is None else _intervals(options.domain, "--domain"),
            **{name: vars(options)[name] for name in ("sigma2", "confidence", "digits", "engine")},
        )
    missed = not (options.block or options.finest) and _missed(certificate)
    if isinstance(certificate, LineCertificate):
        _write_and_print(certificate, options, missed)
    else:
        outputs.write_and_print(options, certificate)
    return status.UNDECIDED if missed else status.DONE


def _missed(certificate: Certificate) -> bool:
    """Whether a search fell short. Of a series, only a proved verdict is an answer."""
    is_series = certificate.diagnosis.series is not None
    return not certificate.reached or (is_series and not certificate.verdict.proved)


def _write_and_print(
    certificate: LineCertificate, options: argparse.Namespace, missed: bool
) -> None:
    if options.tightened:
        certificate = certificate.tightened()

    document = certificate.to_dict(edges=options.edges) if options.json or options.output else {}
    outputs.write(options, certificate, document, path_seed=options.path_seed)
    if options.lattice_dot:
        write_whole(options.lattice_dot, certificate.lattice_dot())

    if options.json:
        diagnosis = certificate.diagnosis
        if missed:
            why = f"{certificate.verdict}\n{diagnosis.next_step}" if diagnosis.series else ""
            print(why or as_text(certificate.shortfall()), end="\n\n", file=sys.stderr)
        if diagnosis.warning:
            print(f"Warning: {diagnosis.warning}", file=sys.stderr)
        print(json_text(_with_requests(document, certificate, options)), end="")
    else:
        print(as_text(certificate.report(_requested(certificate, options))))


def _requested(certificate: LineCertificate, options: argparse.Namespace) -> Iterator[Section]:
    if certificate.searched:
        # Only six digits of its probability are shown.
        tight = replace(certificate, precision=certificate.precision._replace(digits=6)).tightened()
        if [tile.runs for tile in tight.tiles] != [tile.runs for tile in certificate.tiles]:
            yield line.tightening(tight)
    if options.trade_off:
        yield line.trade_off(certificate.trade_off())
    if options.largest_sigma2:
        largest = certificate.largest_sigma2()
        yield Section(f"The largest sigma2 at which this lattice keeps the confidence: {largest}")
    if options.edges:
        yield line.edge_table(certificate, "Edges:", track(certificate.domain.edges(), "edges"))
    elif certificate.sigma2 is not None and certificate.tiles:
        yield line.edge_table(certificate, "Weakest edges:", certificate.weakest())


def _with_requests(
    document: dict[str, Any], certificate: LineCertificate, options: argparse.Namespace
) -> dict[str, Any]:
    """The certificate alone, or beside the results that are no part of its format."""
    more: dict[str, Any] = {}
    if options.trade_off:
        more["trade_off"] = [each.to_dict() for each in certificate.trade_off()]
    if options.largest_sigma2:
        more["largest_sigma2"] = certificate.largest_sigma2().to_dict()
    return {"certificate": document, **more} if more else document


def _intervals(written: str, option: str) -> list[list[str]]:
    pairs = [part.split(":") for part in written.split(",")]
    if any(len(pair) != 2 for pair in pairs):
        raise InputError(f"{option}: {shown(written)} is not intervals such as 0.2:0.4,0.6:0.8")
    return pairs
