"""Prove what a formula does over a range of one or two parameters, region by region.

It uses all cores. After Ctrl-C it still writes the rows that were finished.
"""

import argparse

from exactconley.cli import outputs, status
from exactconley.cli.prove import add_map_options, map_arguments
from exactconley.tables.sweep import sweep
from exactconley.tables.workers import all_cores

EXAMPLE = 'exactconley sweep "r*x*(1 - x)" --box 0:1 --parameter r=2.5:4 --plot diagram.png'


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_map_options(parser, cells=None)
    parser.add_argument("--proofs", type=int, metavar="N", help="the most pieces to try")
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print the rows instead of the report")
    add("-o", "--output", metavar="TABLE.csv", help="also write the rows: .csv or .json")
    add("--plot", metavar="FIG.png", help="draw a figure: .png, .svg or .pdf")


def run(options: argparse.Namespace) -> int:
    arguments = map_arguments(options)
    outputs.check_table(options, "-")
    with all_cores() as executor:
        try:
            table = sweep(**arguments, proofs=options.proofs, executor=executor)
        except KeyboardInterrupt as interrupt:
            if finished := vars(interrupt).get("table"):
                outputs.write_table(options, finished)
            raise
    outputs.write_table(options, table)
    return status.DONE
