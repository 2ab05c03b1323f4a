"""The options of every command that reads samples."""

import argparse
import os

from exactconley.errors import InputError
from exactconley.files.samples import read_pairs
from exactconley.files.table import Table


def add_sample_options(parser: argparse.ArgumentParser) -> None:
    """Add FILE and the options that choose its columns."""
    file = parser.add_argument(
        "file", metavar="FILE", help="a table of samples, - for standard input, or example:6.2"
    )
    file.required = False  # In `--series FILE`, argparse hands the file to --series.
    options = parser.add_argument_group("columns, by name or by number from 1")
    options.add_argument("--x", metavar="COLUMN", help="the column of x")
    options.add_argument("--y", metavar="COLUMN", help="the column of y = f(x)")
    options.add_argument(
        "--series",
        nargs="?",
        const=True,
        metavar="COLUMN",
        help="pair each value of a time series with the next",
    )
    options.add_argument(
        "--group", metavar="COLUMN", help="with --series, pair only rows that agree in this column"
    )


def read(options: argparse.Namespace) -> Table:
    """The samples that the options name."""
    file, series = options.file, options.series
    if file is None:
        if not isinstance(series, str):
            raise InputError("FILE is missing; name a table of samples, or try example:6.2")
        if series != "-" and not series.startswith("example:") and not os.path.exists(series):
            raise InputError(f"FILE is missing, and {series} after --series is not a file")
        file, series = series, True
    return read_pairs(file, x=options.x, y=options.y, series=series, group=options.group)
