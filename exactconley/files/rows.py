"""Splitting a table's text into rows of cells, and finding what separates them."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TypeAlias

import numpy as np

from exactconley import limits
from exactconley.errors import InputError
from exactconley.exact.column import Floats
from exactconley.exact.decimals import Spans
from exactconley.files.cells import GROUPED, NUMBER

Lines: TypeAlias = Iterator[tuple[int, str]]

# A spreadsheet puts quotes around a comment that has a separator in it. #N/A is no comment.
_COMMENT = re.compile(r'\s*(?:(?:#|"#(?=[^"]*"\W*$))(?!N/A|NAME\?|[A-Z]+(?:/0)?!)#*|%+|//|```)')
_REMARK = re.compile(r"(?<=[\d.])(?:\s+#(?!N/A|NAME\?|[A-Z]+(?:/0)?!)|#(?=\s)).*")
_DECIMAL_COMMA = re.compile(r"\d,\d")
PIECE = 1 << 17  # So many bytes stay in the cache.
SAMPLE = 200  # A layout is judged from this many rows with numbers.


class Row(NamedTuple):
    """A record that starts on ``line``. An empty line has no cells."""

    line: int
    cells: list[str]
    comment: bool
    text: str


def numbered_lines(stream: io.BytesIO, first: int = 1) -> Lines:
    """The lines that are left in a stream, with their numbers."""
    # Numbers are ASCII, so another encoding's accents can only mar labels, which stay apart.
    return enumerate((line.decode(errors="backslashreplace") for line in stream), first)


def split_bare(
    stream: io.BytesIO, separator: str | None, shape: tuple[int, int], chosen: Iterable[int]
) -> dict[int, tuple[Floats, Spans]]:
    """The floats and the cells of some columns, if all the rest of a stream is finite decimals."""
    text, start = stream.getvalue(), stream.tell()
    try:
        floats = np.loadtxt(stream, delimiter=separator, comments=None, ndmin=2, encoding="ascii")
    except ValueError:
        return {}
    if floats.shape != shape or not np.isfinite(floats).all():
        return {}
    # A cell is a run of bytes that are neither space nor separator. The text ends in a newline.
    codes, edges, before = np.frombuffer(text, np.uint8), [], False
    for at in range(start, len(text), PIECE):
        piece = codes[at : at + PIECE]
        inside = (piece > ord(" ")) & (piece != ord(separator or " "))
        edges.append(np.flatnonzero(np.diff(inside, prepend=before)).astype(np.int32) + at)
        before = inside[-1]
    spans = np.concatenate(edges).reshape(*shape, 2)
    return {i: (floats[:, i].copy(), Spans(text, *spans[:, i].T)) for i in chosen}


def split_plain(text: bytes, separator: str | None, width: int) -> Callable[[int], bytes] | None:
    """The way to each column, a cell to a line, if all lines are plain rows of this width."""
    text = text.decode(errors="backslashreplace").encode()
    if separator is None:
        text = text.replace(b"\t", b" ")
        while b"  " in text:
            text = text.replace(b"  ", b" ")
        text = text.replace(b" \n", b"\n").replace(b"\n ", b"\n").lstrip(b" ")
    mark = (separator or " ").encode()
    text = text.replace(mark + b" ", mark) if b" " in text else text
    if b'"' in text and re.fullmatch(
        rb'(?:(?:"[^"%b\n]++"|[^"%b\n]*+)[%b\n])*+' % (3 * (mark,)), text
    ):
        text = text.replace(b'"', b"")
    codes = np.frombuffer(text.replace(mark, b"\n"), np.uint8)
    ends = np.flatnonzero(codes == ord("\n"))
    sizes, breaks = np.diff(ends, prepend=-1), np.frombuffer(text, np.uint8)[ends] == ord("\n")
    edges = codes[np.r_[ends - 1, ends - sizes + 1]]
    bare = np.all(((edges > ord(" ")) & (edges < 127)) | (edges == ord("\n")))
    alike = len(ends) == width * breaks.sum() and breaks[width - 1 :: width].all()
    if not (bare and alike) or b'"' in text or b"#" in text:
        return None
    owner = np.repeat(np.tile(np.arange(width, dtype=np.int32), len(ends) // width), sizes)
    return lambda index: codes[owner == index].tobytes()


def split_rows(
    lines: Lines, name: str, separator: str | None, later: Iterable[tuple[int, str]] = ()
) -> Iterator[Row]:
    """Each row. No separator means white space. A quoted cell may run on into ``later`` lines."""
    for number, line in lines:
        mark = _COMMENT.match(line)
        cells = _cells(line[mark.end() :] if mark else line, separator)
        if '"' in line and not mark and _fields(line, separator)[-1].endswith("\n"):
            record = chain([line], (more for _, more in chain(lines, later)))
            try:
                fields = next(csv.reader(record, delimiter=separator or " ", strict=True))
            except csv.Error:
                raise InputError(
                    f"{name}, line {number}: a quotation mark is not closed; close or remove it"
                ) from None
            cells = [" ".join(field.split()) for field in fields]
        if len(cells) > limits.COLUMNS:
            raise InputError(
                f"{name}, line {number}: more than the limit of {limits.COLUMNS:,} columns; "
                "give one sample on each line"
            )
        yield Row(number, cells, bool(mark), line)


def _cells(line: str, separator: str | None) -> list[str]:
    """One line's cells, without their quotes, the space around them or a closing comment."""
    if "#" in line and (remark := _REMARK.search(line)):
        before = _cells(line[: remark.start()], separator)
        if NUMBER.fullmatch(before[-1]) and "\t#" not in remark[0]:
            return before
    if '"' in line:
        return list(map(str.strip, _fields(line, separator)))
    return list(map(str.strip, line.split(separator, limits.COLUMNS))) if line.strip(" \n") else []


def _fields(line: str, separator: str | None) -> list[str]:
    spaced = line if separator else line.strip().replace("\t", " ") + "\n"
    try:
        return next(csv.reader([spaced], delimiter=separator or " ", skipinitialspace=True))
    except csv.Error:  # A cell is longer than the csv module allows.
        return [line.strip()]


def find_separator(content: bytes, single: bool) -> str | None:
    """The mark that sets the most numbers apart. ``single`` says that one column is enough."""
    head = islice(numbered_lines(io.BytesIO(content)), limits.LINES_BEFORE_DATA + SAMPLE)
    filled = (line[:2000] for _, line in head if line.strip() and not _COMMENT.match(line))
    lines: list[str] = []
    above = ""
    for line in filled:
        if re.search(r"(?<![^\W\d])\d", line):
            lines.append(line)
        elif not any(map(_DECIMAL_COMMA.search, lines[-1:])):
            above = line
        if len(lines) == SAMPLE:
            break
    tables = {mark: [_cells(line, mark) for line in lines] for mark in (";", "\t", ",", "|")}
    found = {m: [_numeric(row) for row in table if len(row) > 1] for m, table in tables.items()}
    best = max(found, key=lambda mark: (sum(found[mark]), len(found[mark])))
    words = [_cells(line, None) for line in lines]
    # A mark that most rows lack, or that frees no number, stands in a title or a label.
    plain = [cells for cells, row in zip(tables[best], words, strict=True) if _are_numbers(row)]
    lacking = sum(len(cells) == 1 for cells in plain)
    if 2 * lacking >= len(found[best]) or (not any(found[best]) and any(map(_numeric, words))):
        return None
    if best == "\t" and len(set(map(len, words))) == 1 < len(set(map(len, tables[best]))):
        return None  # Runs of tabs line the columns up.
    return None if best == "," and _has_decimal_commas(words, above, single) else best


def _has_decimal_commas(words: list[list[str]], above: str, single: bool) -> bool:
    """Whether the commas lie inside numbers, which stand between spaces or under one name."""
    rows = [row for row in words if any(map(_DECIMAL_COMMA.search, row))]
    if not rows or not all(
        NUMBER.fullmatch(w) and w[-1] != "," for r in rows for w in r if "," in w
    ):
        return False
    names = [] if "," in above else above.split()
    if any(len(row) > 1 for row in rows):
        grouped = "," in above and any(GROUPED.match(" ".join(row)) for row in rows)
        return len(names) == len(rows[0]) or (all(map(_are_numbers, rows)) and not grouped)
    # Under a title, 1,52 and 2,48 are more likely numbered rows.
    wholes = [float(row[0].partition(",")[0]) for row in rows if re.match(r"\d+,", row[0])]
    numbered = len(wholes) == sum(map(_are_numbers, words)) and wholes == sorted(set(wholes))
    return single and bool(names) and not numbered


def _numeric(cells: list[str]) -> int:
    """How many characters lie in numbers."""
    return sum(len(cell) for cell in cells if NUMBER.fullmatch(cell))


def _are_numbers(cells: list[str]) -> bool:
    return all(map(NUMBER.fullmatch, cells))
