"""JSON documents, with every number kept exact."""

import json
import os
from collections.abc import Iterable
from contextlib import suppress
from decimal import Decimal
from functools import partial
from itertools import accumulate, chain, compress
from typing import Any

import numpy as np

from exactconley import limits
from exactconley.errors import InputError, shown
from exactconley.exact.numbers import decimal_context
from exactconley.files.storage import PathLike, check_size, label, read_bytes

_PIECE = 1 << 18
_NESTED = frozenset({dict, list})


def read_json(path: PathLike) -> Any:
    """A JSON file's value. A number with a point or an exponent becomes a Decimal."""
    check_json_file(path)
    return parse_json(read_bytes(path), label(path))


def check_json_file(path: PathLike) -> None:
    """Judge a file's size without copying it into memory, which alone can take seconds."""
    if isinstance(path, str | os.PathLike) and path != "-" and os.path.isfile(path):
        check_size(size := os.path.getsize(path), label(path))
        if size > _PIECE:
            with suppress(OSError), open(path, "rb") as file:  # Reading will say what is wrong.
                _check_memory(iter(partial(file.read, _PIECE), b""), 3 * size, label(path))


def parse_json(content: str | bytes, name: str) -> Any:
    """The value of JSON text that messages call ``name``."""
    pieces = (content[start : start + _PIECE] for start in range(0, len(content), _PIECE))
    _check_memory(pieces, 2 * len(content), name)
    too_deep = f"nested deeper than the limit of {limits.JSON_NESTING} levels"
    try:
        value = json.loads(
            content,
            parse_float=_decimal,
            parse_constant=_decimal,
            object_pairs_hook=_object,
        )
    except json.JSONDecodeError as error:
        place = f"{name}, line {error.lineno}, column {error.colno}"
        raise InputError(f"{place}: not valid JSON ({error.msg})") from None
    except RecursionError:
        raise InputError(f"{name}: {too_deep}") from None
    except UnicodeDecodeError:
        raise InputError(f"{name}: not valid JSON text; save it as UTF-8") from None
    except InputError as error:
        raise InputError(f"{name}: {error}") from None
    except ValueError:
        raise InputError(
            f"{name}: an integer is longer than the limit of {limits.NUMBER_LENGTH} characters"
        ) from None
    nested = [value] if type(value) in _NESTED else []
    for _ in range(limits.JSON_NESTING):
        inner = (item.values() if type(item) is dict else item for item in nested)
        level = list(chain.from_iterable(inner))
        nested = list(compress(level, map(_NESTED.__contains__, map(type, level))))
    if nested:
        raise InputError(f"{name}: {too_deep}")
    return value


def _check_memory(pieces: Iterable[str | bytes], copies: int, name: str) -> None:
    """Refuse at once what would fill the memory only after many seconds of parsing.

    A fixed limit would shut out stored certificates that a larger machine can open. The text is
    held as bytes, decoded, and in its values; ``copies`` is the size of those still to be made.
    """
    for needed in accumulate(map(_least_overhead, pieces), initial=copies):
        try:
            np.empty(needed, np.uint8)  # The pages are asked for but not touched, which is instant.
        except MemoryError:
            raise InputError(
                f"{name}: reading it needs at least {needed / 1e9:.1f} GB more memory, which this "
                "process cannot have; allow it more, or thin the file out"
            ) from None


def _least_overhead(piece: str | bytes) -> int:
    """Each value has two pointers to it, and a string, a decimal or a list has a header too."""
    data = piece.encode("ascii", "replace") if isinstance(piece, str) else piece
    codes = np.frombuffer(data, np.uint8)
    commas, quotes, points, lists = (int(np.count_nonzero(codes == mark)) for mark in b',".[')
    return 16 * commas + 32 * (max(quotes // 2, points) + lists)


def _decimal(written: str) -> Decimal:
    value = Decimal(written, decimal_context())
    if not value.is_finite():  # NaN, Infinity, or an exponent that Decimal cannot hold.
        raise InputError(f"{shown(written)} is not a finite number that can be read; replace it")
    return value


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for key, value in pairs:
        if key in fields:
            raise InputError(f"the field {shown(key)} appears twice; keep one")
        fields[key] = value
    return fields


def json_text(document: dict[str, Any]) -> str:
    """A document with one line for each top-level field. Equal documents give equal text."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in document.items())
    return "{" + ",\n ".join(lines) + "}\n"
