"""JSON documents, with every number kept exact."""

import json
from decimal import Decimal
from typing import Any

from exactconley import limits
from exactconley.errors import InputError, shown
from exactconley.exact.numbers import decimal_context
from exactconley.files.storage import PathLike, label, read_bytes


def read_json(path: PathLike) -> Any:
    """A JSON file's value. A number with a point or an exponent becomes a Decimal."""
    return parse_json(read_bytes(path), label(path))


def parse_json(content: str | bytes, name: str) -> Any:
    """The value of JSON text that messages call ``name``."""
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
    level = [value]
    for _ in range(limits.JSON_NESTING + 1):
        nested = [item for item in level if type(item) in (dict, list)]
        level = [v for item in nested for v in (item.values() if type(item) is dict else item)]
    if nested:
        raise InputError(f"{name}: {too_deep}")
    return value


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
