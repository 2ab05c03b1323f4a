"""Name the next places to measure, most urgent first, one on each line."""

import argparse

from exactconley.cli import status
from exactconley.cli.options import (
    add_model_options,
    add_sample_options,
    read_samples,
    space_option,
)
from exactconley.files.documents import json_text
from exactconley.sampling.explore import suggest

EXAMPLE = "exactconley suggest example:heart --series interval --count 4"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_sample_options(parser)
    add_model_options(parser, certifying=False)
    add = parser.add_argument
    add("-k", "--count", type=int, default=5, help="how many places to name (default 5)")
    add("--budget", type=int, metavar="N", help="how many more measurements you can afford in all")
    add("--json", action="store_true", help="print only JSON")


def run(options: argparse.Namespace) -> int:
    x, y = read_samples(options)
    places = suggest(
        x,
        y,
        sigma2=options.sigma2,
        space=space_option(options.space),
        count=options.count,
        budget=options.budget,
        confidence=options.confidence,
    )
    written = [repr(place) for place in places]
    print(json_text({"places": written}).rstrip() if options.json else "\n".join(written))
    return status.DONE
