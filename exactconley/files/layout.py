"""Where a table's data start, and what its columns are called."""

import re
from collections.abc import Collection, Iterator
from statistics import mode
from typing import NamedTuple

from exactconley import limits
from exactconley.errors import InputError
from exactconley.files.cells import looks_numeric
from exactconley.files.rows import SAMPLE, Row

_UNIT = re.compile(r"\[.*\]|\(.*\)|[-=]*")
TIMES = (
    "t|time|time.?stamp|date|date.?time|step|time.?step|iteration|generation|beat"
    "|year|yr|quarter|month|week|day|doy|hour|minute|datum|zeit|jahr|fecha|a[nñ]o|ann[eé]e"
)
_NAME = re.compile(r"[^\s,;(\[]+(?: ?[(\[][^()\[\]]*[)\]])?")


class Layout(NamedTuple):
    """A name for each column, empty where it has none, and the first rows of data.

    The first ``skip`` lines are no data. Of these, the ``skipped`` are not the header or comments.
    """

    names: list[str]
    header: list[str] | None
    rows: list[Row]
    skip: int
    skipped: list[int]


def stem(name: str) -> str:
    """A column's name without its case and its unit: ``x`` for ``X (m)``."""
    return re.split(r"[(\[]", name, maxsplit=1)[0].strip().casefold()


def names_time(name: str) -> bool:
    """Whether a column is called a time. A capital T is as often a temperature or a period."""
    called = re.fullmatch(rf"(?:{TIMES})(?:[ _/.]+(?:in )?(?:[mu]?s|sec|min|h|d))?", stem(name))
    return bool(called) and not re.match(r"T(?![a-zA-Z])", name)


def find_layout(
    source: Iterator[Row], name: str, separator: str | None, wanted: Collection[str]
) -> Layout:
    """The header is the last row above the data that has a name for each column.

    One with the ``wanted`` names is preferred, then one that is no comment, then one with a time.
    """
    rows, data = _first_rows(source, name)
    width = mode(len(_trimmed(row)) for row in reversed(data))
    usual = mode(_shape(row) for row in reversed(data))
    # Settings such as "rate,3.5" may stand above a header, but rows like the others may not.
    plain = next(row for row in data if _shape(row) == usual or _starts_as_data(row, width))
    body = data[data.index(plain) :]

    def has_wanted(names: list[str]) -> bool:
        return set(map(stem, wanted)) <= set(map(stem, names))

    headers = []
    for row in rows[: rows.index(plain)]:
        fits = has_wanted(row.cells)
        if _is_units(row) or (_shape(row) and (row.comment or not fits)):
            continue
        if names := _names(row, width, body, separator, fits):
            rank = has_wanted(names), not row.comment, any(map(names_time, names))
            headers.append((rank, row, names))
    header, names = None, [""] * mode(len(row.cells) for row in reversed(body))
    if headers:
        _, header, names = max(headers)
    elif _is_pandas_header(data, name):
        header, names = data[0], data[0].cells
    heading = header.line if header and not header.comment else 0
    start = rows.index(next(row for row in data if row.line > heading))
    # Comments are counted only from the header on, where they may have been data.
    skipped = [
        row.line
        for row in rows[:start]
        if row != header and (not row.comment or (header and row.line > header.line))
    ]
    first = [row for row in rows[start:] if not row.comment]
    return Layout(names, header and header.cells, first, start and rows[start - 1].line, skipped)


def _first_rows(source: Iterator[Row], name: str) -> tuple[list[Row], list[Row]]:
    """The first rows that are not blank, and those of them that look like data."""
    rows: list[Row] = []
    data: list[Row] = []
    cells = 0
    for row in source:
        if row.line > limits.LINES_BEFORE_DATA + 1 and not data:
            raise InputError(
                f"{name}: no numbers within the limit of {limits.LINES_BEFORE_DATA:,} lines; "
                "remove what stands above them"
            )
        if any(row.cells):
            rows.append(row)
        if not row.comment and _shape(row):
            data.append(row)
            cells += len(row.cells)
        # Very wide rows, or endless comments, end the sample early.
        enough = cells > 3 * limits.COLUMNS or row.line > 2 * limits.LINES_BEFORE_DATA
        if enough or len(data) == SAMPLE:
            break
    if not data:
        raise InputError(
            f"{name}: there are no numbers in it, outside comments; give one sample on each line"
        )
    return rows, data


def _names(row: Row, width: int, body: list[Row], separator: str | None, wanted: bool) -> list[str]:
    """The names that a row gives to the columns of ``body``, if it can be their header."""
    names = _trimmed(row)
    # A header may be separated otherwise than the data, and have spaces before its units.
    words = _NAME.findall(" ".join(names))
    if len(names) == width:
        return names
    if len(names) == width - 1 and not row.comment:
        # R's write.table numbers the rows, and does not name that column.
        starts = [other.cells[0] for other in body]
        numbered = all(map(str.isdigit, starts)) and len(set(starts)) == len(starts)
        named = width > 2 and separator != "," and (wanted or separator)
        quoted = row.text[0] == body[0].text[0] == '"' and not body[0].text.endswith('"\n')
        if quoted or (numbered and named):
            return ["", *names]
    if len(names) > width and separator:
        return names
    if len(words) == width and (not separator or row.comment or "x" in map(stem, words)):
        return words
    if wanted and not row.comment and len(names) > max(_shape(body[0])):
        return names
    return [" ".join(names)] if width == 1 and not row.comment else []


def _is_pandas_header(data: list[Row], name: str) -> bool:
    """Whether the first row is 0,1,..., which pandas writes above columns that have no names."""
    first, *others = (row.cells for row in data)
    labels = first[1:] if first[0] == "" else first
    if not others or labels != [str(k) for k in range(len(labels))]:
        return False
    if first[0] == "":
        return True
    # A person writes few rows, single digits, or whole numbers among short decimals.
    longest, columns = max(len(c) for row in others for c in row), zip(*others, strict=False)
    mixed = any(len({c.lstrip("-").isdigit() for c in column if c}) > 1 for column in columns)
    if len(others) < 3 or longest == 1 or (longest < 16 and mixed):
        return False
    # A program that writes 1.0 in one row would not write 1 in another.
    if longest >= 16 and any(re.fullmatch(r"-?\d+[.,]0", c) for row in others for c in row):
        return True
    raise InputError(
        f"{name}, line {data[0].line}: the row is ambiguous, since pandas writes such a header; "
        "if it is one, put names in its place, and if it is a sample, put names above it"
    )


def _trimmed(row: Row) -> list[str]:
    return row.cells[: max(i + 1 for i, cell in enumerate(row.cells) if cell)]


def _shape(row: Row) -> tuple[int, ...]:
    return tuple(i for i, cell in enumerate(row.cells) if looks_numeric(cell))


def _starts_as_data(row: Row, width: int) -> bool:
    return len(_trimmed(row)) >= width and looks_numeric(next(filter(None, row.cells)))


def _is_units(row: Row) -> bool:
    """Whether a row holds only bracketed units, or rules the header off."""
    return all(_UNIT.fullmatch(cell) and not looks_numeric(cell) for cell in row.cells)
