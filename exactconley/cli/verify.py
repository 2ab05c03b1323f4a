"""Re-prove everything that a certificate states, from its samples alone.

exit status: 0 proved, 1 a claim is false, unknown or too sharp to prove, 2 malformed
"""

import argparse

from exactconley.checker import verify
from exactconley.cli import status
from exactconley.errors import InputError, VerificationError
from exactconley.files.documents import json_text, read_json
from exactconley.files.storage import label

EXAMPLE = "exactconley verify certificate.json"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="CERT.json", help="a certificate, or - for standard input")
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")


def run(options: argparse.Namespace) -> int:
    document, reason = read_json(options.file), None
    try:
        verify(document)
    except InputError as error:
        raise InputError(f"{label(options.file)}: {error}") from None
    except VerificationError as error:
        reason = str(error)
    if options.json:
        print(json_text({"verdict": "refuted" if reason else "proved", "reason": reason}), end="")
    else:
        print(f"refuted: {reason}" if reason else "proved: every claim follows from the samples")
    return status.REFUTED if reason else status.DONE
