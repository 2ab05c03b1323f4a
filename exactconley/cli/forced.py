"""Prove fixed points, least periods and entropy for every continuous map through the samples.

This is for samples that are exact, or have a hard bound on their error; for noisy measurements, use
certify. Samples that could be noise are refused. What is not proved may still be true.
"""

import argparse
import sys

from exactconley.cli import outputs, status
from exactconley.cli.options import add_sample_options, read_samples
from exactconley.dynamics.line.forcing.prove import forced
from exactconley.errors import InputError
from exactconley.files.documents import json_text
from exactconley.files.storage import write_whole
from exactconley.plot.figures import save_figure
from exactconley.plot.forced import plot_forced

EXAMPLE = "exactconley forced counts.csv --series population --error 0.001"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sample_options(parser, example="example:6.3 --error 0")
    parser.add_argument(
        "--error",
        metavar="E",
        help="a bound on the error in each x and y; 0 declares them exact, however few or rough",
    )
    parser.add_argument("--json", action="store_true", help="print the certificate as JSON")
    parser.add_argument("-o", "--output", metavar="FILE", help="write the certificate to a file")
    parser.add_argument(
        "--plot", metavar="FIGURE", help="draw the samples and coverings, as .png, .svg or .pdf"
    )


def run(options: argparse.Namespace) -> int:
    table = read_samples(options)
    outputs.check(options, table.name)
    x, y = table
    try:
        result = forced(x, y, error=options.error, place=table.place)
    except InputError as refusal:
        advice = str(refusal).replace(" error=", " --error ").replace(" sigma2.", " --sigma2.")
        raise InputError(advice) from None
    document = json_text(result.to_dict())
    if options.output is not None:
        write_whole(options.output, document)
    if options.plot is not None:
        save_figure(plot_forced(result, x, y), options.plot)
    print(document if options.json else f"{result}\n", end="")
    if options.json and result.jumps:
        print(result.describe_jumps(), file=sys.stderr)
    return status.DONE
