"""The options that several commands share: the samples, the model and the precision."""

import argparse
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from exactconley.dynamics.line.samples import Samples
from exactconley.errors import InputError, shown
from exactconley.exact.arithmetic import ENGINES
from exactconley.files.samples import Reading, read_pairs


def add_sample_options(
    parser: argparse.ArgumentParser,
    *,
    several: bool = False,
    example: str = "example:heart --series interval",
) -> None:
    """Add FILE and the options that choose its columns. ``several`` allows more than one a side."""
    parser.set_defaults(several=several, example=example)
    parser.add_argument(
        "file",
        nargs="?",
        metavar="FILE",
        help=f"a table as text, workbook or array, - for standard input, or {example.split()[0]}",
    )
    more = ", or two or three, as in A,B" if several else ""
    option = parser.add_argument_group("columns, by name or by number from 1").add_argument
    option("--x", metavar="COLUMN", help=f"the column of x{more}")
    option("--y", metavar="COLUMN", help=f"the column of y = f(x){more}")
    option(
        "--series",
        nargs="?",
        const=True,
        metavar="COLUMN",
        help="pair each value of a time series with the next",
    )
    option(
        "--group",
        action="append",
        metavar="COLUMN",
        help="with --series, pair only rows that agree in this column; may be repeated",
    )
    lags = "with --series, take K successive values as one point (1 to 3)"
    option("--lags", type=int, metavar="K", help=lags if several else argparse.SUPPRESS)
    option("--peaks", action="store_true", help="with --series, take its successive maxima")
    add_table_options(option)


def add_table_options(add: Callable[..., object]) -> None:
    """Add --time and --sheet."""
    add("--time", metavar="COLUMN", help="the time of a series, or none to keep the file's order")
    add("--sheet", metavar="NAME", help="the sheet to read, if several hold data")


def reading_options(options: argparse.Namespace) -> dict[str, Any]:
    """The arguments of `read_pairs`."""
    file, series = options.file, options.series
    if file is None and isinstance(series, str):  # `--series FILE` names no column.
        file, series = series, True
    if file is None:
        raise InputError(f"FILE is missing; name a table of samples, or try {options.example}")
    given = {name: getattr(options, name) for name in ("x", "y", "group", "lags", "time", "sheet")}
    return {"path": file, "series": series, "peaks": options.peaks, **given}


def read_samples(options: argparse.Namespace) -> Reading:
    """The samples that the options name. The command will end by saying what was read."""
    with naming_flags():
        table = read_pairs(**reading_options(options))
    options.read = table.summary
    if table.dimension > 1 and not options.several:
        way_out = "leave out --lags" if options.series else "give --x and --y one column each"
        raise InputError(f"this command takes maps of one variable; {way_out}, or use certify")
    if table.dimension == 1 and vars(options).get("sigma2") is not None:
        x, y = table
        Samples.of(x, y, table.place)  # So that a message names the file's line.
    return table


@contextmanager
def naming_flags() -> Iterator[None]:
    """Turn the arguments that a reader's error names into this command's flags."""
    try:
        yield
    except InputError as error:
        raise InputError(as_flags(str(error))) from None


def as_flags(message: str) -> str:
    """A message with flags in place of the arguments that it names."""
    return re.sub("`(x|y|series|group|lags|column|time|sheet|each|window|peaks)`", r"--\1", message)


def add_model_options(parser: argparse.ArgumentParser, *, certifying: bool = True) -> None:
    """Add --sigma2, --space and --confidence. Only `certify` takes every form of them."""
    unknown = ", or `estimate` to average over it" if certifying else ""
    axes = "; one for each axis" if certifying else ""
    add = parser.add_argument_group("the model; by default, a smooth map with noise").add_argument
    add(
        "--sigma2",
        metavar="V",
        help="for exact samples of a rough map: the variance parameter of Brownian bridges between "
        f"them, such as 1/16{unknown}",
    )
    add(
        "--space",
        metavar="LO:HI",
        help=f"an interval that the map keeps, such as 0: for a population{axes}",
    )
    add("--confidence", default="0.95", metavar="C", help="the probability to reach (default 0.95)")


def space_option(written: str | None, axes: int = 1) -> object:
    """--space, as the library's ``space``."""
    if written is None:
        return None
    pairs = [[end.strip() or None for end in part.split(":")] for part in written.split(",")]
    if len(pairs) != axes or any(len(pair) != 2 for pair in pairs):
        raise InputError(
            f"--space: {shown(written)} is not {axes} of LO:HI, such as {','.join(['0:'] * axes)}"
        )
    return pairs if axes > 1 else pairs[0]


def add_precision_options(parser: argparse.ArgumentParser) -> None:
    """Add --digits and --engine."""
    parser.add_argument(
        "--digits",
        type=int,
        default=15,
        metavar="D",
        help="significant digits of a Brownian probability and of its complement (default 15)",
    )
    parser.add_argument(
        "--engine",
        choices=ENGINES,
        default="auto",
        help="the interval arithmetic for Brownian bridges (default auto: mpmath and Arb together "
        "on up to 32 edges that matter, and past that Arb, with proved float sums for the bulk)",
    )
