"""The numbers that a table's cells spell: floats now, exact values on demand."""

import io
import re
from collections.abc import Callable, Iterable

import numpy as np

from exactconley.errors import InputError, shown
from exactconley.exact.column import Column, Floats
from exactconley.exact.decimals import Spans, needed_cells
from exactconley.exact.numbers import nearest_float, rational

MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan"}
    | {"NULL", "null", "None", "missing", "NaT"}
)
NUMBER = re.compile(
    r"[-+\u2212]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eEdD][-+\u2212]?\d+)?|\d+ */ *\d+)", re.ASCII
)
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[.,' \xa0\u202f]\d{3})+(?:[.,]\d+)?")
# A mistyped number starts as a number does, or has a letter for its first digit.
_NUMBER_LIKE = re.compile(
    r"\W{0,3}(?:\d++(?![ _-]?[^\W\d]{4}|st|nd|rd|th)|[OolI][.,][\dOolI]|[^\W\d]\d+[.,]\d"
    r"|(?i:inf|infinity)$)|#(?:NAME\?|[A-Z]+(?:/0)?!)"
)
_THOUSANDS = rb"(?:[-+]|\xe2\x88\x92)?[1-9]\d{0,2}[%b]\d{3}$"


def looks_numeric(cell: str) -> bool:
    """Whether a cell was meant as a number, however badly it is typed.

    >>> [looks_numeric(cell) for cell in ("O.5", "0..5", "NaN", "x0", "2nd", "")]
    [True, True, True, False, False, False]
    """
    return bool(cell and (cell in MISSING or _NUMBER_LIKE.match(cell)))


def as_lines(cells: Iterable[str]) -> bytes:
    """A column as one text, with a cell on each line."""
    return ("\n".join(cells) + "\n").encode()


def plain_numbers(text: bytes) -> Floats:
    """The nearest float to each line that is a plain decimal, and NaN for others."""
    if text.translate(None, b"0123456789+-.eE\n") or b"\n\n" in text or text[:1] == b"\n":
        text = re.sub(
            rb"(?m)^(?![-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d++)?$).*\n", b"nan\n", text
        )
    try:
        return np.loadtxt(io.BytesIO(text), ndmin=1)
    except ValueError:
        return np.full(text.count(b"\n"), np.nan)


def read_numbers(text: bytes, place: Callable[[int], str], gaps: bool) -> Column:
    """The column that a text spells, a cell to a line. With ``gaps``, a missing value is NaN."""
    standard, written = _standard(text), Spans.of_lines(text)
    cells = written if standard == text else Spans.of_lines(standard)
    fractions = b"/" in text and re.search(rb"\d */", text)
    floats = np.full(len(cells.ends), np.nan) if fractions else plain_numbers(standard)
    for row in np.flatnonzero(np.isnan(floats)).tolist():
        if not (gaps and written[row] in MISSING):
            floats[row] = _float(written[row], place, row)
    return Column(floats, cells if fractions else needed_cells(floats, cells, place))


def _standard(text: bytes) -> bytes:
    return text.replace("\u2212".encode(), b"-").translate(bytes.maketrans(b"dD,", b"ee."))


def _float(cell: str, place: Callable[[int], str], row: int) -> float:
    if NUMBER.fullmatch(cell):
        return nearest_float(rational(_standard(cell.encode()).decode(), place(row)))
    if cell in MISSING:
        problem = f"{shown(cell)} is a missing value" if cell else "the cell is empty"
        saved = ", or save the values of formulas" * (not cell)
        raise InputError(f"{place(row)}: {problem}; fill it in or remove the row{saved}")
    way_out = "write it like 0.25, 1/4 or 2.5e-1, or start the line with # if it holds no data"
    if GROUPED.fullmatch(cell):
        way_out = "remove the thousands separators"
    raise InputError(f"{place(row)}: {shown(cell)} is not a finite number; {way_out}")


def check_marks(
    texts: dict[int, bytes], place: Callable[[int, int], str], semicolons: bool
) -> None:
    """Refuse 1,234 or 1.234 unless the other cells show that it is not in the thousands."""
    if not semicolons and not any(b"," in text for text in texts.values()):
        return
    held = [(mark, i, text) for mark in (b".", b",") for i, text in texts.items() if mark in text]
    decimal = {m for m, _, t in held if re.search(rb"(?m)^(?!%b).*[%b]" % (_THOUSANDS % m, m), t)}
    for mark, index, text in held:
        settled = decimal == {mark} or (mark == b"." and not decimal and not semicolons)
        if not settled and (found := re.search(b"(?m)^" + _THOUSANDS % mark, text)):
            where, cell = place(index, text.count(b"\n", 0, found.start())), found[0].decode()
            raise InputError(
                f"{where}: {shown(cell)} is ambiguous, since {mark.decode()!r} may mark decimals "
                f"or thousands; write {cell}0 for the first, or remove the thousands separators"
            )
