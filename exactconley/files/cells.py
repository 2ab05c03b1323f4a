"""The numbers that a table's cells spell: floats now, exact values on demand."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NoReturn

import numpy as np

from exactconley.errors import InputError, shown
from exactconley.exact.column import Column, Floats, Indices
from exactconley.exact.numbers import nearest_float, rational

MISSING = frozenset(
    {"", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NAN", "-nan"}
    | {"NULL", "null", "None", "missing"}
)
NUMBER = re.compile(
    r"[-+\u2212]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[eEdD][-+\u2212]?\d+)?|\d+ */ *\d+)", re.ASCII
)
SPREADSHEET_ERROR = re.compile(r"#(?:N/A|NAME\?|[A-Z]+(?:/0)?!)")

# A mistyped number starts as a number does, or has a letter for its first digit.
_NUMBER_LIKE = re.compile(
    r"\W{0,3}(?:\d++(?![ _-]?[^\W\d]{4}|st|nd|rd|th)|[OolI][.,][\dOolI]|[^\W\d]\d+[.,]\d"
    r"|(?i:inf|infinity)$)"
)
_STANDARD = str.maketrans("\u2212dD,", "-ee.")
GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?:[.,' \xa0\u202f]\d{3})+(?:[.,]\d+)?")
_MAYBE_THOUSANDS = r"[-+\u2212]?[1-9]\d{0,2}[%s]\d{3}$"
_MARK_NAMES = {".": "point", ",": "comma"}

# A decimal this short, whose float is in this range, is within the limits of `rational`.
_SHORT, _TINY, _HUGE = 500, 1e-300, 1e300
# Printing a float costs more than reading it, so only so many long cells are compared that way.
_COMPARISONS = 5_000


def looks_numeric(cell: str) -> bool:
    """Whether a cell was meant as a number, however badly it is typed.

    >>> [looks_numeric(cell) for cell in ("O.5", "0..5", "NaN", "x0", "2nd", "")]
    [True, True, True, False, False, False]
    """
    return bool(
        cell and (cell in MISSING or _NUMBER_LIKE.match(cell) or SPREADSHEET_ERROR.match(cell))
    )


@dataclass(frozen=True, eq=False)
class TextCells:
    """Many cells in one string. Cell i follows the line break at ``breaks[i]``."""

    text: str
    breaks: Indices

    def __getitem__(self, row: int, /) -> str:
        return self.text[self.breaks.item(row) + 1 : self.breaks.item(row + 1)]

    def __iter__(self) -> Iterator[str]:
        return iter(self.text.split("\n")[1:])


class DecimalMarks:
    """What a file's numbers show about whether 1,234 and 1.234 are fractions or thousands."""

    def __init__(self, name: str, separator: str | None) -> None:
        self._name = name
        self._semicolons = separator == ";"
        self._decimal: set[str] = set()
        self._doubtful: dict[str, tuple[int, str]] = {}

    def observe(self, text: str, lines: Indices) -> None:
        """Take note of cells that ``text`` holds, one to a line."""
        for mark in _MARK_NAMES:
            if mark not in text:
                continue
            thousands = _MAYBE_THOUSANDS % mark
            if mark not in self._decimal and re.search(f"(?m)^(?!{thousands}).*[{mark}]", text):
                self._decimal.add(mark)
            # The search is slow, so a quick test for three digits after the mark comes first.
            if mark not in self._doubtful and _has_three_decimals(text, mark):
                found = re.search(f"(?m)^{thousands}", text)
                if found:
                    line = lines[text.count("\n", 0, found.start())]
                    self._doubtful[mark] = (int(line), found[0])

    def check(self) -> None:
        """Refuse a number that could be read in both ways."""
        for mark, (line, cell) in self._doubtful.items():
            usual = mark == "." and not self._semicolons
            if self._decimal - {mark}:
                way_out = "use one decimal mark throughout, and no thousands separators"
            elif mark in self._decimal or usual:
                continue
            else:
                way_out = f"write {cell}0 for the first, or remove the thousands separators"
            raise InputError(
                f"{self._name}, line {line}: {shown(cell)} is ambiguous, since its "
                f"{_MARK_NAMES[mark]} may mark decimals or thousands; {way_out}"
            )


def _has_three_decimals(text: str, mark: str) -> bool:
    codes = np.frombuffer(f"{text}\n".encode(), np.uint8)
    hits = (codes[1:-4] == ord(mark)) & (codes[5:] == ord("\n"))
    return bool(hits.any())


class ColumnReader:
    """Collects one column, a batch of cells at a time. With ``gaps``, a missing value is NaN."""

    def __init__(self, name: str, title: str, marks: DecimalMarks, gaps: bool) -> None:
        self._name, self._title, self._marks, self._gaps = name, title, marks, gaps
        self._floats: list[Floats] = []
        self._texts: list[str] = []
        self._shortest = True
        self._comparisons = 0

    def add(self, cells: list[str], lines: Indices) -> None:
        """Read cells that have no space around them."""
        missing = None
        if self._gaps and not MISSING.isdisjoint(cells):
            missing = np.array([cell in MISSING for cell in cells])
            cells = ["0" if cell in MISSING else cell for cell in cells]
        written = "\n".join(cells)
        text = written.replace(",", ".")
        standard = cells if text == written else text.split("\n")
        floats = _plain_floats(standard, text) if len(standard) == len(cells) else None
        if floats is None:
            standard = [cell.translate(_STANDARD) for cell in cells]
            text = "\n".join(standard)
            floats = np.array([self._float(*pair) for pair in zip(cells, lines, strict=True)])
            self._shortest = self._shortest and "/" not in text
        extreme = np.flatnonzero((np.abs(floats) < _TINY) | (np.abs(floats) > _HUGE))
        for cell, row in {standard[row]: row for row in extreme[::-1].tolist()}.items():
            if rational(cell, self._place(lines[row])):
                self._shortest = False
        self._shortest = self._shortest and self._are_shortest(standard, text, floats)
        self._marks.observe(written, lines)
        if missing is not None:
            floats[missing] = np.nan
        self._floats.append(floats)
        self._texts.append(text)

    def column(self) -> Column:
        """All that was read."""
        floats = np.concatenate(self._floats)
        if self._shortest:
            return Column(floats)
        breaks, start = [np.zeros(1, np.intp)], 1
        for text in self._texts:
            breaks.append(start + _ends(text))
            start += len(text) + 1
        return Column(floats, TextCells("\n".join(["", *self._texts]), np.concatenate(breaks)))

    def _are_shortest(self, cells: list[str], text: str, floats: Floats) -> bool:
        # No two decimals of at most 15 digits round to one normal float.
        long = _over_15_digits(text)
        self._comparisons += len(long)
        return self._comparisons <= _COMPARISONS and all(
            cells[row] == repr(value) or Decimal(cells[row]) == Decimal(repr(value))
            for row, value in zip(long.tolist(), floats[long].tolist(), strict=True)
        )

    def _float(self, cell: str, line: int) -> float:
        if not NUMBER.fullmatch(cell):
            self._refuse(cell, line)
        standard = cell.translate(_STANDARD)
        if "/" in cell or len(cell) > _SHORT:
            return nearest_float(rational(standard, self._place(line)))
        return float(standard)

    def _refuse(self, cell: str, line: int) -> NoReturn:
        if not cell:
            problem = "the cell is empty; fill it in or remove the row"
        elif cell in MISSING:
            problem = f"{shown(cell)} is a missing value; fill it in or remove the row"
        elif GROUPED.fullmatch(cell):
            problem = f"{shown(cell)} is not a plain number; remove the thousands separators"
        else:
            problem = (
                f"{shown(cell)} is not a finite number; write it like 0.25, 1/4 or 2.5e-1, "
                "or start the line with # if it holds no data"
            )
        raise InputError(f"{self._place(line)}: {problem}")

    def _place(self, line: int) -> str:
        return f"{self._name}, line {line}, column {self._title}"


def _plain_floats(cells: list[str], text: str) -> Floats | None:
    """The floats of cells that are all short decimals, which is the common case."""
    if text.encode().translate(None, b"0123456789+-.eE\n") or _longest(text) > _SHORT:
        return None
    try:
        return np.fromiter(map(float, cells), float, len(cells))
    except ValueError:
        return None


def _ends(text: str) -> Indices:
    return np.flatnonzero(np.frombuffer(f"{text}\n".encode(), np.uint8) == ord("\n"))


def _longest(text: str) -> int:
    return int(np.diff(_ends(text), prepend=-1).max()) - 1


def _over_15_digits(text: str) -> Indices:
    """The lines on which 15 more digits follow a nonzero digit."""
    digits = text.replace(".", "")
    codes = np.frombuffer(digits.encode(), np.uint8)
    run = (codes >= ord("0")) & (codes <= ord("9"))
    for shift in (1, 2, 4, 8):
        run = run[:-shift] & run[shift:]
    starts = np.flatnonzero(run & (codes[: len(run)] != ord("0")))
    return np.unique(np.searchsorted(_ends(digits), starts)) if len(starts) else starts
