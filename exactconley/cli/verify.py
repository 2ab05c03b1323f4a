"""Re-prove everything that a certificate states, with none of the code that made it.

It prints what was proved: the findings, their probability, whether the confidence is reached,
and the model, with what is unusual about it. Status 0 does not say that the probability is high.

exit status: 0 proved, 1 a claim is false, 2 not a certificate that this version reads,
3 a claim may be true, but is too sharp or lacks a good witness
"""

import argparse

from exactconley.checker import verified
from exactconley.cli import status
from exactconley.errors import InputError, UndecidedError, VerificationError
from exactconley.files.documents import json_text, read_json
from exactconley.files.storage import label

EXAMPLE = "exactconley verify certificate.json"

_STATUS = {"refuted": status.REFUTED, "undecided": status.UNDECIDED}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="CERT.json", help="a certificate, or - for standard input")
    parser.add_argument("--json", action="store_true", help="print the verdict as JSON")


def run(options: argparse.Namespace) -> int:
    document = read_json(options.file)
    try:
        statement = verified(document)
    except InputError as error:
        raise InputError(f"{label(options.file)}: {error}") from None
    except UndecidedError as error:
        verdict, reason = "undecided", str(error)
    except VerificationError as error:
        verdict, reason = "refuted", str(error)
    else:
        proved = {"verdict": "proved", "reason": None, **statement.to_dict()}
        print(json_text(proved) if options.json else f"{statement}\n", end="")
        return status.DONE
    failed = {"verdict": verdict, "reason": reason}
    print(json_text(failed) if options.json else f"{verdict}: {reason}\n", end="")
    return _STATUS[verdict]
