"""Prove the stable orbits, the chaos and the Morse graph of a map that is given by a formula.

The formula has one part for each axis, separated by commas, in the variables x, y and z.
"""

import argparse
from typing import Any

from exactconley.certificates.prove import prove
from exactconley.cli import outputs, status
from exactconley.errors import InputError, shown

EXAMPLE = 'exactconley prove "1 - 1.4*x**2 + y, 0.3*x" --box=-2:2,-0.7:0.7 --cells 1024'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map_options(parser)
    outputs.add_output_options(parser)


def add_map_options(parser: argparse.ArgumentParser, cells: int | None = 256) -> None:
    """Add the formula, its box and its parameters."""
    parser.add_argument("formula", metavar="FORMULA", help="the map, such as 'y, x*exp(1 - x)'")
    parser.add_argument("--box", required=True, metavar="LO:HI,...", help="the ends of each axis")
    words = f"cells along each axis, a power of two (default {cells or '1024, or 64 in space'})"
    parser.add_argument("--cells", type=int, default=cells, help=words)
    parser.add_argument(
        "--effort", default=1, help="scales the search for orbits and chaos; 0 leaves it out"
    )
    parser.add_argument(
        "--parameter",
        action="append",
        default=[],
        metavar="NAME=LO:HI",
        help="a name in the formula, with its interval or its one value; may be repeated",
    )


def map_arguments(options: argparse.Namespace) -> dict[str, Any]:
    """Those options, as the library's arguments."""
    box = [side.split(":") for side in options.box.split(",")]
    if any(len(ends) != 2 for ends in box):
        raise InputError(f"--box: {shown(options.box)} is not LO:HI for each axis, as in -2:2,0:1")
    parameters: dict[str, Any] = {}
    for written in options.parameter:
        name, _, value = (part.strip() for part in written.partition("="))
        if not value or value.count(":") > 1:
            raise InputError(f"--parameter: {shown(written)} is not like r=3.5 or k=1:1.1")
        if name in parameters:
            raise InputError(f"--parameter: {shown(name)} is given twice")
        parameters[name] = value.split(":") if ":" in value else value
    sizes = {"cells": options.cells, "effort": options.effort}
    return {"f": options.formula, "box": box, "parameters": parameters, **sizes}


def run(options: argparse.Namespace) -> int:
    arguments = map_arguments(options)
    outputs.check(options, "-")
    outputs.write_and_print(options, prove(**arguments))
    return status.DONE
