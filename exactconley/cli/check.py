"""Judge another implementation's claims, one by one: confirmed, refuted or undecided.

A claims file is a JSON object with "samples" ({"x": [...], "y": [...]}), "sigma2", "blocks",
optionally "domain" and "tolerance", and "claims", such as {"probability": "0.6283"}.
For a Morse graph, such as CMGDB's, it has "formula", "box" and "claims": {"morse_sets": [...]},
in which each set has "boxes", "below" and "index". Claims from "periodic" bounds stay undecided.

exit status: 0 all confirmed, 1 some refuted, 2 malformed, 3 none refuted but some undecided
"""

import argparse

from exactconley.cli import status
from exactconley.files.documents import json_text
from exactconley.validation.claims import check

EXAMPLE = "exactconley check example:6.3-local"

_STATUS = {"confirmed": status.DONE, "refuted": status.REFUTED, "undecided": status.UNDECIDED}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "file", metavar="CLAIMS.json", help="a claims file, - for standard input, or example:6.2"
    )
    parser.add_argument("--json", action="store_true", help="print the verdicts as JSON")


def run(options: argparse.Namespace) -> int:
    report = check(options.file)
    print(json_text(report.to_dict()) if options.json else f"{report}\n", end="")
    return _STATUS[report.verdict]
