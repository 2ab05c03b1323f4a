"""Enclose the Gibbs posterior of a map's parameter and first state, given a noisy orbit.

FILE has one observation on each row, at consecutive times. --theta and --start each take a range
LO:HI, for a uniform prior, or the values of a grid: LO:HI:COUNT, or a list A,B,C. One value
goes with either. The exit status is 3 if no point of a grid fits the data, or if the enclosures may
be wider than --width.
"""

import argparse
from fractions import Fraction
from typing import Any

from exactconley import gibbs, limits
from exactconley.cli import outputs, status
from exactconley.cli.options import add_table_options, naming_flags
from exactconley.errors import InputError, shown
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.formula import Source
from exactconley.exact.numbers import rational, text, whole
from exactconley.files.documents import json_text
from exactconley.files.samples import read_run
from exactconley.gibbs.priors import Finite, Range, Uniform, check_grid_size, closed_range
from exactconley.plot.figures import save_figure
from exactconley.plot.gibbs import plot_posterior

EXAMPLE = (
    "exactconley gibbs orbit.csv --step logistic --theta 3.5:4 --start 0:1 --noise-variance 0.0025"
)
_EFFORT = 25_000_000  # A few seconds.
_LOSSES: dict[str, Source] = {"squared": gibbs.squared_loss, "absolute": gibbs.absolute_loss}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("file", metavar="FILE", help="a table of observations, or - for standard input")
    add("--column", help="the column to read, by name or by number from 1")
    add_table_options(add)
    add("--step", required=True, help="logistic, tent, ricker, or a formula in theta and x")
    add("--theta", required=True, metavar="VALUES", help="the prior on the parameter")
    add("--start", required=True, metavar="VALUES", help="the prior on the first state")
    loss = parser.add_mutually_exclusive_group(required=True)
    loss.add_argument("--noise-variance", metavar="V", help="use the Gaussian loss")
    loss.add_argument("--loss", help="squared, absolute, or a formula in x and the observation y")
    add("--psi", default="1", help="the inverse temperature (default 1)")
    add("--width", default="0.001", help="the width to aim for in masses (default 0.001)")
    add("--effort", type=int, default=_EFFORT, help=f"the steps to spend on a box ({_EFFORT})")
    add("--level", default="0.95", help="the credible intervals' mass (default 0.95)")
    add("--mass", metavar="LO:HI", action="append", default=[], help="also weigh a range of theta")
    add("--attractor-block", metavar="LO:HI,...", help="also weigh that these form a block")
    add("--period", type=int, help="with --attractor-block, ask for a cycle of so many intervals")
    add("--json", action="store_true", help="print JSON")
    add("--plot", metavar="FIGURE", help="draw the marginals, as .png, .svg or .pdf")


def run(options: argparse.Namespace) -> int:
    outputs.check(options, options.file)
    if options.period is not None and options.attractor_block is None:
        raise InputError("--period needs --attractor-block; give the intervals")
    ranges = [_range(ends, "--mass") for ends in options.mass]
    pieces = [] if options.attractor_block is None else options.attractor_block.split(",")
    block = [_range(ends, "--attractor-block") for ends in pieces]
    if options.loss is None:
        loss: Source = gibbs.gaussian_loss(options.noise_variance)
    else:
        loss = _LOSSES.get(options.loss, options.loss)
    prior = _prior(options)
    with naming_flags():
        most = limits.GIBBS_OBSERVATIONS
        (observations,) = table = read_run(
            options.file, options.column, most, options.time, options.sheet
        )
    options.read = table.summary
    told: list[str] = []
    settings = {name: getattr(options, name) for name in ("psi", "width", "effort")}
    result = gibbs.posterior(
        options.step, observations, prior=prior, loss=loss, tell=told.append, **settings
    )
    document, lines = _report(result, options, ranges, block)
    notes = [*dict.fromkeys(told)]  # The figure adds none, since it shows its own widths.
    if options.plot is not None:
        save_figure(plot_posterior(result), options.plot)
    if options.json:
        verdict = {"fits": result.fits, "reached": result.reached, "notes": notes}
        print(json_text({**verdict, **document}), end="")
    else:
        first = [] if result.fits else [f"undecided: {notes.pop(0)}"]
        print(*first, *lines, *(f"note: {note}" for note in notes), sep="\n")
    return status.DONE if result.reached and result.fits else status.UNDECIDED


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


def _prior(options: argparse.Namespace) -> Uniform | Finite:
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
