"""Prove what a formula does over a range of one or two parameters, region by region.

It uses all cores. After Ctrl-C it still writes the rows that were finished.
"""

import argparse
from pathlib import Path

from exactconley.cli import outputs, status
from exactconley.cli.prove import add_map_options, map_arguments
from exactconley.errors import InputError
from exactconley.files.documents import json_text
from exactconley.files.storage import write_whole
from exactconley.progress import track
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
    add("--certificates", metavar="FOLDER", help="write each row's certificates to a new folder")


def run(options: argparse.Namespace) -> int:
    arguments = map_arguments(options)
    outputs.check_table(options, "-")
    if (folder := options.certificates) and Path(folder).exists():
        raise InputError(f"{folder}: it exists; give the name of a new folder")
    with all_cores() as executor:
        try:
            table = sweep(**arguments, proofs=options.proofs, executor=executor)
        except KeyboardInterrupt as interrupt:
            if finished := vars(interrupt).get("table"):
                outputs.write_table(options, finished)
            raise
    outputs.write_table(options, table)
    if folder:
        Path(folder).mkdir(parents=True)
        for number, row in enumerate(track(table.rows, "rows' certificates"), 1):
            for k, certificate in enumerate(row.certificates(), 1):
                write_whole(Path(folder, f"row{number}-{k}.json"), json_text(certificate.to_dict()))
    return status.DONE
