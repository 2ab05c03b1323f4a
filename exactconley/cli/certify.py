"""Find the dynamics in samples of a map, with a rigorous interval for their probability.

By default the samples are noisy measurements of a smooth map, in one, two or three variables, and
there is nothing to tune. With --sigma2 they are exact, and the map is rough between them.
Without --block or --finest, it searches for the richest description that reaches the confidence.

exit status: 0 done, 2 bad input, 3 the confidence was missed, or a series has no proved verdict
"""

import argparse
import sys
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from typing import Any

from exactconley.certificates.certificate import Certificate
from exactconley.certificates.certify import certify_on_a_grid, certify_under
from exactconley.certificates.line import LineCertificate
from exactconley.certificates.options import checked_confidence, checked_precision
from exactconley.cli import each, outputs, status
from exactconley.cli.options import (
    add_model_options,
    add_precision_options,
    add_sample_options,
    read_samples,
    space_option,
)
from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.diagnosis.series import diagnose_pairs
from exactconley.errors import InputError, shown
from exactconley.files.documents import json_text
from exactconley.files.storage import write_whole
from exactconley.models.brownian.model import Brownian, known_variance
from exactconley.models.choice import chosen_model, refuse_in_several_dimensions
from exactconley.models.model import LineModel, Precision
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
    outputs.check(options, table.name, options.lattice_dot)
    if table.dimension > 1:
        flags = {f"--{name}": vars(options)[name.replace("-", "_")] for name in _ONLY_ON_THE_LINE}
        refuse_in_several_dimensions(flags)
    confidence = checked_confidence(options.confidence)
    precision = checked_precision(options.digits, options.engine)
    x, y = table
    space = space_option(options.space, table.dimension)
    diagnosis = diagnose_pairs(x, y)
    model = chosen_model(x, y, options.sigma2, None, space, table.place)
    if isinstance(model, LineModel):
        return _on_the_line(model, diagnosis, confidence, precision, options)
    certificate = certify_on_a_grid(model, confidence, diagnosis)
    outputs.write_and_print(options, certificate)
    return status.UNDECIDED if _missed(certificate) else status.DONE


def _missed(certificate: Certificate) -> bool:
    """Whether a search fell short. Of a series, only a proved verdict is an answer."""
    return not (certificate.verdict.proved if certificate.diagnosis.series else certificate.reached)


def _on_the_line(
    model: LineModel,
    diagnosis: Diagnosis,
    confidence: Fraction,
    precision: Precision,
    options: argparse.Namespace,
) -> int:
    if options.edges:
        known_variance(model, "an edge's probability")
    if options.largest_sigma2 and not isinstance(model, Brownian):
        raise InputError("--largest-sigma2 belongs to the Brownian model; leave it out")
    blocks = options.block and [_intervals(block, "--block") for block in options.block]
    domain = None if options.domain is None else _intervals(options.domain, "--domain")
    chosen = "finest" if options.finest else blocks
    certificate = certify_under(model, chosen, domain, confidence, precision, diagnosis)
    missed = certificate.searched and _missed(certificate)
    if options.tightened:
        certificate = certificate.tightened()

    document = certificate.to_dict(edges=options.edges) if options.json or options.output else {}
    outputs.write(options, certificate, document, path_seed=options.path_seed)
    if options.lattice_dot:
        write_whole(options.lattice_dot, certificate.lattice_dot())

    if options.json:
        if missed:
            why = f"{certificate.verdict}\n{diagnosis.next_step}" if diagnosis.series else ""
            print(why or as_text(certificate.shortfall()), end="\n\n", file=sys.stderr)
        if warning := certificate.diagnosis.warning:
            print(f"Warning: {warning}", file=sys.stderr)
        print(json_text(_with_requests(document, certificate, options)), end="")
    else:
        print(as_text(certificate.report(_requested(certificate, options))))
    return status.UNDECIDED if missed else status.DONE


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
    elif isinstance(certificate.model, Brownian) and certificate.tiles:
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
