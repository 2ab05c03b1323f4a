"""`certify` with --each or --window, which gives a table in place of a certificate."""

import argparse
from dataclasses import replace

from exactconley.cli import outputs, status
from exactconley.cli.options import as_flags, naming_flags, reading_options, space_option
from exactconley.errors import InputError

_OF_ONE_CERTIFICATE = (
    *("block", "finest", "domain", "tightened", "trade-off", "largest-sigma2", "edges"),
    *("path-seed", "lattice-dot", "dot"),
)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group(
        "a table of verdicts; -o then writes .csv or .json"
    ).add_argument
    add("--each", action="append", metavar="COLUMN", help="certify each group apart")
    add("--window", type=int, metavar="N", help="certify every N values, half a window apart")


def run(options: argparse.Namespace) -> int:
    from exactconley.tables.each import certify_each
    from exactconley.tables.workers import all_cores

    for name in _OF_ONE_CERTIFICATE:
        if (given := vars(options)[name.replace("-", "_")]) is not None and given is not False:
            raise InputError(f"--{name} belongs to one certificate, not to --each or --window")
    reading = reading_options(options)
    outputs.check_table(options, path := reading.pop("path"))
    axes = (options.space or "").count(",") + 1
    with naming_flags(), all_cores() as executor:
        table = certify_each(
            path,
            each=options.each,
            window=options.window,
            sigma2=options.sigma2,
            space=space_option(options.space, axes),
            confidence=options.confidence,
            executor=executor,
            **reading,
        )
    options.read = table.summary
    rows = [r.refused(r.part, r.options, as_flags(r.problem)) if r.problem else r for r in table]
    outputs.write_table(options, replace(table, rows=rows))
    return status.DONE
