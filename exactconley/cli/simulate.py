"""Estimate a certificate's probability by drawing random maps, as a cross-check.

The certificate is verified first. The estimate proves nothing; the enclosure does.

exit status: 0 done, 1 the certificate is false, 2 bad input, 3 the certificate is not proved
"""

import argparse

from exactconley.certificates.stored import read_certificate
from exactconley.cli import status
from exactconley.files.documents import json_text
from exactconley.models.brownian.model import Brownian
from exactconley.validation.simulation import simulate

EXAMPLE = "exactconley simulate certificate.json --draws 100000 --seed 1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="CERT.json", help="a certificate, or - for standard input")
    parser.add_argument(
        "--draws", type=int, default=100_000, metavar="N", help="how many maps (default 100000)"
    )
    parser.add_argument(
        "--seed", type=int, default=0, metavar="S", help="fixes the random numbers (default 0)"
    )
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(options: argparse.Namespace) -> int:
    certificate = read_certificate(options.file)
    result = simulate(certificate, draws=options.draws, seed=options.seed)
    if options.json:
        stated = {"probability": certificate.probability.to_dict()}
        print(json_text(result.to_dict() | stated), end="")
    else:
        what = "block" if isinstance(certificate.model, Brownian) else "claim"
        print(f"every {what} held on {result.held:,} of {result.draws:,} random maps")
        print(f"simulated  {result}")
        print(f"certified  {certificate.probability.rounded(8)}")
    return status.DONE
