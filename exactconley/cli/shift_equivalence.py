"""Decide whether two square integer matrices are shift equivalent.

A matrix is a JSON list of rows, typed in place or kept in a file (- is standard input).
One file may hold both, as the fields "a" and "b".

exit status: 0 equivalent, 1 different, 2 bad input, 3 undecided
"""

import argparse
import os
import sys
from typing import Any

from exactconley.cli import status
from exactconley.errors import InputError
from exactconley.files.documents import json_text, parse_json, read_json
from exactconley.shift import shift_equivalence

EXAMPLE = "exactconley shift-equivalence '[[1,1],[1,1]]' '[[2]]'"

_STATUS = {"equivalent": status.DONE, "different": status.REFUTED, "undecided": status.UNDECIDED}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help='a matrix, or an object with fields "a" and "b"')
    parser.add_argument("b", metavar="B", nargs="?", help="the other matrix")
    parser.add_argument("--ring", default="Z", metavar="R", help="Z (the default), Q or a prime")
    parser.add_argument("--json", action="store_true", help="print the result as JSON")


def run(options: argparse.Namespace) -> int:
    result = shift_equivalence(*_matrices(options.a, options.b), ring=options.ring)
    usual = sys.get_int_max_str_digits()
    sys.set_int_max_str_digits(0)  # A witness can be far longer than its matrices.
    try:
        document = result.to_dict()
        if options.json:
            print(json_text(document), end="")
        else:
            print(result)
            if witness := document["witness"]:
                for name in "rs":
                    print(f"{name.upper()} = {witness[name]}".replace("'", ""))
    finally:
        sys.set_int_max_str_digits(usual)
    return _STATUS[result.verdict]


def _matrices(first: str, second: str | None) -> tuple[Any, Any]:
    if first == second == "-":
        raise InputError('standard input can be read once; give one -, with fields "a" and "b"')
    value = _load(first, "a")
    if second is not None:
        return value, _load(second, "b")
    for name in "ab":
        if not isinstance(value, dict) or name not in value:
            raise InputError(
                f"{name if isinstance(value, dict) else 'b'}: missing; "
                'give two matrices, or one object with the fields "a" and "b"'
            )
    return value["a"], value["b"]


def _load(argument: str, name: str) -> Any:
    if argument.lstrip().startswith(("[", "{")) and not os.path.exists(argument):
        return parse_json(argument, name)
    try:
        return read_json(argument)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
