"""Splitting text into rows of cells, line by line or a regular stretch at once."""

import csv
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from exactconley.errors import InputError
from exactconley.exact.column import Indices
from exactconley.files.cells import NUMBER, SPREADSHEET_ERROR

# A spreadsheet puts quotes around a comment that has a separator in it.
_COMMENT = re.compile(r'\s*(?:#+|"#++(?=[^"]*"\W*$)|%+|//|```)')
_NEWLINE, _QUOTE = ord("\n"), ord('"')


class Row(NamedTuple):
    """A record that starts on ``line`` and fills ``text[start:end]``. It may have no cells."""

    line: int
    start: int
    end: int
    cells: list[str]
    comment: bool


def split_rows(
    text: str, name: str, separator: str | None, start: int = 0, line: int = 1
) -> Iterator[Row]:
    """The rows from ``start`` on. The text ends in a newline; no separator means white space."""
    while start < len(text):
        end = text.index("\n", start) + 1
        written, span = text[start : end - 1], 1
        mark = _COMMENT.match(written)
        if mark and not SPREADSHEET_ERROR.match(written.lstrip('" ')):
            yield Row(line, start, end, split_line(written[mark.end() :], separator), True)
        else:
            cells = split_line(written, separator)
            if '"' in written and _leaves_quote_open(written, separator):
                cells, span = _long_record(text, start, separator, f"{name}, line {line}")
                for _ in range(span - 1):
                    end = text.index("\n", end) + 1
            yield Row(line, start, end, cells, False)
        start, line = end, line + span


def split_line(written: str, separator: str | None) -> list[str]:
    """One line's cells, without their quotes, the space around them or a closing comment."""
    if not written.strip(" "):
        return []
    if '"' in written:
        cells = [cell.strip() for cell in _quoted(written, separator)]
    else:
        cells = [cell.strip() for cell in written.split(separator)]
    if "#" in written:
        for i, cell in enumerate(cells):
            before, mark, _ = cell.partition("#")
            if mark and NUMBER.fullmatch(before.rstrip()):
                return [*cells[:i], before.rstrip()]
            if i and not separator and cell[:1] == "#" and not SPREADSHEET_ERROR.match(cell):
                return cells[:i]
    return cells


def _quoted(written: str, separator: str | None) -> list[str]:
    if not separator:
        written = written.strip().replace("\t", " ")
    try:
        return next(csv.reader([written + "\n"], delimiter=separator or " ", skipinitialspace=True))
    except csv.Error:  # A cell is longer than the csv module allows.
        return [written]


def _leaves_quote_open(written: str, separator: str | None) -> bool:
    return written.count('"') % 2 == 1 and _quoted(written, separator)[-1].endswith("\n")


def _long_record(text: str, start: int, separator: str | None, place: str) -> tuple[list[str], int]:
    """The cells of a record with line breaks inside quotes, and its number of lines."""
    lines = (match[0] for match in re.compile(".*\n").finditer(text, start))
    reader = csv.reader(lines, delimiter=separator or " ", skipinitialspace=True, strict=True)
    try:
        return [cell.strip() for cell in next(reader)], reader.line_num
    except csv.Error:
        raise InputError(f"{place}: a quotation mark is not closed; close or remove it") from None


class Stretch(NamedTuple):
    """Rows of equal width. ``filled`` and ``empty`` count lines from the first, which is 0."""

    cells: list[str]
    width: int
    filled: Indices
    empty: Indices


def split_stretch(text: str, separator: str | None) -> Stretch | None:
    """What `split_rows` gives, but much faster; None unless the lines are plain and alike."""
    if "#" in text or (
        any(mark in text for mark in "%/`") and re.search(r"\n[^\S\n]*[%/`]", "\n" + text)
    ):
        return None
    if not separator and not text.isascii() and re.search(r"[^\S \t\n]", text):
        return None
    codes = np.frombuffer(text.encode(), np.uint8)
    breaks = codes == _NEWLINE
    if separator:
        borders = breaks | (codes == ord(separator))
        ends = np.flatnonzero(borders)
    else:
        borders = codes <= ord(" ")
        if np.any(borders & ~breaks & (codes != ord(" ")) & (codes != ord("\t"))):
            return None
        ends = np.flatnonzero(borders[1:] & ~borders[:-1]) + 1
    if '"' in text:
        # Quotes can be dropped if each pair of them holds exactly one whole cell.
        quotes = np.flatnonzero(codes == _QUOTE)
        opening, closing = quotes[::2], quotes[1::2]
        if (
            len(opening) != len(closing)
            or not borders[opening - 1].all()
            or not np.array_equal(ends[np.searchsorted(ends, opening)], closing + 1)
            or (not separator and '""' in text)
        ):
            return None
    line_ends = np.flatnonzero(breaks)
    empty = np.diff(line_ends, prepend=-1) == 1
    widths = np.diff(np.searchsorted(ends, line_ends, "right"), prepend=0)[~empty]
    if not len(widths) or widths[0] == 0 or np.any(widths != widths[0]):
        return None
    if separator:
        lines = "\n".join(filter(None, text.split("\n"))) if empty.any() else text[:-1]
        cells = lines.replace('"', "").replace("\n", separator).split(separator)
    else:
        cells = text.replace('"', "").split()
    return Stretch(cells, int(widths[0]), np.flatnonzero(~empty), np.flatnonzero(empty))
