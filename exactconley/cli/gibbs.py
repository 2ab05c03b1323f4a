"""Enclose the Gibbs posterior of a map's parameter and first state, given a noisy orbit.

FILE has one observation on each row, at consecutive times. --theta and --start each take a range
LO:HI, for a uniform prior, or the values of a grid: LO:HI:COUNT, or a list A,B,C. One value
goes with either. The exit status is 3 if the enclosures may be wider than --width.
"""

import argparse
import warnings
from fractions import Fraction
from typing import Any

import numpy as np

from exactconley import gibbs, limits
from exactconley.cli import status
from exactconley.errors import InputError, shown
from exactconley.exact.column import Column
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.numbers import rational, text, whole
from exactconley.files.documents import json_text
from exactconley.files.figures import figure_format, save_figure
from exactconley.files.storage import check_outputs
from exactconley.files.table import read_columns
from exactconley.gibbs.inference import EFFORT
from exactconley.gibbs.priors import Box, Finite, Range, check_grid_size, closed_range
from exactconley.plot.gibbs import plot_posterior

EXAMPLE = (
    "exactconley gibbs orbit.csv --step logistic --theta 3.5:4 --start 0:1 --noise-variance 0.0025"
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table of observations, or - for standard input")
    add("--column", help="the column to read, by name or by number from 1")
    add("--step", required=True, choices=("logistic", "tent", "ricker"), help="the map")
    add("--theta", required=True, metavar="VALUES", help="the prior on the parameter")
    add("--start", required=True, metavar="VALUES", help="the prior on the first state")
    loss = parser.add_mutually_exclusive_group(required=True)
    loss.add_argument("--noise-variance", metavar="V", help="use the Gaussian loss")
    loss.add_argument("--loss", choices=("squared", "absolute"), help="use another loss")
    add("--psi", default="1", help="the inverse temperature (default 1)")
    add("--width", default="0.001", help="the width to aim for in masses (default 0.001)")
    add("--effort", type=int, default=EFFORT, help="about how many steps a range may cost")
    add("--level", default="0.95", help="the credible intervals' mass (default 0.95)")
    add("--mass", metavar="LO:HI", action="append", default=[], help="also weigh a range of theta")
    add("--attractor-block", metavar="LO:HI,...", help="also weigh that these form a block")
    add("--period", type=int, help="with --attractor-block, ask for a cycle of so many intervals")
    add("--json", action="store_true", help="print JSON")
    add("--plot", metavar="FIGURE", help="draw the marginals, as .png, .svg or .pdf")


def run(options: argparse.Namespace) -> int:
    if options.plot is not None:
        figure_format(options.plot)
        check_outputs(options.file, options.plot)
    if options.period is not None and options.attractor_block is None:
        raise InputError("--period needs --attractor-block; give the intervals")
    ranges = [_range(ends, "--mass") for ends in options.mass]
    pieces = [] if options.attractor_block is None else options.attractor_block.split(",")
    block = [_range(ends, "--attractor-block") for ends in pieces]
    if options.loss is None:
        loss = gibbs.gaussian_loss(options.noise_variance)
    else:
        loss = getattr(gibbs, f"{options.loss}_loss")
    prior, observations = _prior(options), _observations(options)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", gibbs.GibbsWarning)
        result = gibbs.posterior(
            getattr(gibbs, options.step),
            observations,
            prior=prior,
            loss=loss,
            psi=options.psi,
            width=options.width,
            effort=options.effort,
        )
        document, lines = _report(result, options, ranges, block)
    notes = [*dict.fromkeys(str(w.message) for w in caught if w.category is gibbs.GibbsWarning)]
    if options.plot is not None:
        with warnings.catch_warnings(action="ignore", category=gibbs.GibbsWarning):
            save_figure(plot_posterior(result), options.plot)  # It shows its own widths.
    if options.json:
        print(json_text({**document, "reached": result.reached, "notes": notes}), end="")
    else:
        print(*lines, *(f"note: {note}" for note in notes), sep="\n")
    return status.DONE if result.reached else status.UNDECIDED


def _report(
    result: gibbs.Posterior, options: argparse.Namespace, ranges: list[Range], block: list[Range]
) -> tuple[dict[str, Any], list[str]]:
    lines = []

    def show(label: str, value: Enclosure) -> dict[str, str]:
        lines.append(f"{label}: {value.rounded(6)}")
        return value.to_dict()

    def weighed(name: str, lo: Fraction, hi: Fraction, mass: Enclosure) -> dict[str, Any]:
        ends = [text(lo), text(hi)]
        return {"range": ends, "mass": show(f"P({ends[0]} <= {name} <= {ends[1]})", mass)}

    document: dict[str, Any] = {}
    for name in ("theta", "start"):
        document[name] = {
            "mean": show(f"mean of {name}", result.mean(name)),
            "credible_interval": weighed(
                name, *result.credible_interval(name, level=options.level)
            ),
        }
    document["filtered_state"] = show("mean of the last state", result.filtered_state())
    document["log_evidence"] = show("log Z", result.log_evidence)
    document["rate"] = show("-log(Z)/n", result.rate)
    document["masses"] = [weighed("theta", *ends, result.mass(theta=ends)) for ends in ranges]
    if block:
        cycle = "" if options.period is None else f" with a cycle of {options.period}"
        chance = result.attractor_block(block, period=options.period)
        document["attractor_block"] = show(f"P(attractor block{cycle})", chance)
    return document, lines


def _observations(options: argparse.Namespace) -> Column:
    table = read_columns(options.file, [options.column], 1)
    # The reader passes over blank rows, but one lost observation puts all later ones out of step.
    spacing = np.diff(table.lines)
    if len(spacing) and len(late := np.flatnonzero(spacing > spacing.min())):
        raise InputError(
            f"{table.place(late[0] + 1)}: the row before it has no observation, and an orbit "
            "can have no gap; delete that row if no time is missing, or else end the file there"
        )
    return table.columns[0]


def _prior(options: argparse.Namespace) -> Box | Finite:
    given = {"--theta": options.theta, "--start": options.start}
    if all(words.count(":") != 1 for words in given.values()):
        check_grid_size(_count(options.theta, "--theta") * _count(options.start, "--start"))
        return gibbs.grid(*(_values(words, flag) for flag, words in given.items()))
    if any("," in words or words.count(":") > 1 for words in given.values()):
        raise InputError(
            "--theta and --start: a range LO:HI goes with another range or with one value, "
            "written with decimal points; for a grid, give both as LO:HI:COUNT or A,B,C"
        )
    sides = (_range(w if ":" in w else f"{w}:{w}", flag) for flag, w in given.items())
    return gibbs.box(*sides)


def _values(words: str, flag: str) -> list[Fraction]:
    if ":" not in words:
        return [rational(word, flag) for word in words.split(",")]
    (lo, hi), count = _range(words.rpartition(":")[0], flag), _count(words, flag)
    return [lo + (hi - lo) * Fraction(k, count - 1) for k in range(count)]


def _count(words: str, flag: str) -> int:
    if ":" not in words:
        return words.count(",") + 1
    last = words.rpartition(":")[2]
    number = int(last) if last.isdecimal() and len(last) < 10 else last
    return whole(number, f"{flag}'s COUNT", 2, limits.GIBBS_CANDIDATES)


def _range(words: str, flag: str) -> Range:
    if words.count(":") != 1:
        raise InputError(f"{flag}: {shown(words)} is not a range; write it like 0.2:0.4")
    return closed_range(words.split(":"), flag)
