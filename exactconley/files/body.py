"""The rows of a table's data: all at once if they are plain numbers, and else in batches."""

import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from exactconley import limits, progress
from exactconley.errors import InputError, shown
from exactconley.exact.column import Column, Floats, Indices
from exactconley.exact.decimals import Spans, needed_cells
from exactconley.files.cells import check_marks, looks_numeric, read_numbers
from exactconley.files.rows import Lines, Row, numbered_lines, split_alike, split_rows
from exactconley.files.table import Sheet

_TOTAL = r"(?:.* )?(?:(?:sub-?)?totale?s?|sums?|summe|gesamt|means?|averages?|avg|median)\b.*"
_SPREAD = r"min(?:imum)?|max(?:imum)?|s\.?[de]m?|std|std?\.? ?dev|standard \w+|variance|count|n|all"
_SUMMARY = re.compile(rf"(?i)({_TOTAL})|(?:{_SPREAD})\W*")
_SUMS = frozenset({"total", "Total", "TOTAL", "sum", "Sum", "SUM"})
_CELLS, _PIECE = 1 << 10, 1 << 17  # So many cells, or bytes, stay in the cache.


class Body:
    """The chosen columns of a sheet, and the line of each row.

    Of the other lines, the ``empty`` have nothing on them. The ``voids`` stand in a row's place:
    empty cells, a row that is commented out, or the header again. Summaries are left out.
    More than ``most`` rows are refused.
    """

    def __init__(self, sheet: Sheet, chosen: Sequence[int], most: int | None = None) -> None:
        self._sheet, self._chosen = sheet, chosen
        self.empty: list[int] = []
        self.voids: list[int] = []
        skip = sheet.first[0].line - 1
        count = sheet.content.count(b"\n") - skip
        if count > limits.SAMPLES:
            raise InputError(
                f"{sheet.name}: more than the limit of {limits.SAMPLES:,} lines; thin them out"
            )
        most = most or count
        self._plain = _read_plain(sheet, chosen, skip, count) if count <= most else {}
        self._texts: dict[int, list[str]] = {index: [] for index in chosen}
        self.lines: Indices = skip + 1 + np.arange(count if self._plain else 0)
        if not self._plain:
            self._read_batches(numbered_lines(sheet.content, skip), count, most)

    def place(self, index: int, row: int) -> str:
        """Where a cell stands."""
        return f"{self._sheet.name}, line {self.lines[row]}, column {self._sheet.title(index)}"

    def cells(self, index: int) -> list[str]:
        """A column as it is written."""
        if self._plain:
            return list(self._plain[index][1])
        return "\n".join(self._texts[index]).split("\n")

    def floats(self, index: int) -> Floats | None:
        """A column's floats, if they are at hand."""
        return self._plain[index][0] if self._plain else None

    def columns(self, indices: Sequence[int], gaps: bool = False) -> list[Column]:
        """The exact numbers of some columns. With ``gaps``, a missing value is NaN."""
        named = zip(indices, self._numbers(indices, gaps), strict=True)
        return [replace(column, name=self._sheet.names[i]) for i, column in named]

    def _numbers(self, indices: Sequence[int], gaps: bool) -> list[Column]:
        if self._plain:
            plain = [(*self._plain[i], partial(self.place, i)) for i in indices]
            return [Column(floats, needed_cells(floats, cells, at)) for floats, cells, at in plain]
        columns = [read_numbers(self.cells(i), partial(self.place, i), gaps) for i in indices]
        texts = {i: "\n".join(self._texts[i]) for i in indices}
        check_marks(texts, self.place, self._sheet.separator == ";")
        return columns

    def _read_batches(self, lines: Lines, count: int, most: int) -> None:
        sheet, numbers, total = self._sheet, [], 0
        size = max(1, _CELLS // len(sheet.names))
        for _ in progress.track(range(0, count, size), f"reading {sheet.name}"):
            batch = list(islice(lines, size))
            columns = split_alike([line for _, line in batch], sheet.separator)
            if self._are_data(columns):
                numbers.append(batch[0][0] + np.arange(len(batch)))
            else:
                rows = list(self._data(split_rows(iter(batch), sheet.name, sheet.separator, lines)))
                columns = list(zip(*(row.cells for row in rows), strict=False))
                numbers.append(np.array([row.line for row in rows], np.intp))
            for index, texts in self._texts.items() if columns else ():
                texts.append("\n".join(map(str.strip, columns[index])))
            if (total := total + len(numbers[-1])) > most:
                raise InputError(
                    f"{sheet.name}: more than the limit of {most:,} values; use a shorter stretch"
                )
        if not total:
            raise InputError(f"{sheet.name}: there are no rows of numbers in it")
        self.lines = np.concatenate(numbers)

    def _are_data(self, columns: list[Sequence[str]]) -> bool:
        """Whether `_data` would surely pass all of these rows."""
        names, index = self._sheet.names, self._chosen[0]
        if len(columns) != len(names) or {"", names[index]} & {*map(str.strip, columns[index])}:
            return False
        if not all(map(_SUMS.isdisjoint, columns)):
            return False
        labels = (set(column) for column in columns[: index or 1] if max(column) >= "A")
        return not any(_SUMMARY.fullmatch(cell.strip()) for cells in labels for cell in cells)

    def _data(self, rows: Iterator[Row]) -> Iterator[Row]:
        sheet, width, summing = self._sheet, len(self._sheet.names), False
        for row in rows:
            cells = row.cells
            if row.comment:
                value = cells[self._chosen[0] : self._chosen[0] + 1]
                if cells == sheet.header or any(map(looks_numeric, value)):
                    self.voids.append(row.line)
            elif not any(cells) or cells == sheet.header:
                (self.voids if cells else self.empty).append(row.line)
            elif summing := max(cells) >= "A" and self._is_summary(cells, summing):
                continue
            elif _SUMS.intersection(cells).difference(sheet.first[0].cells):
                self.voids.append(row.line)  # It may be data with a remark, so no pair spans it.
            else:
                yield row if len(cells) == width else self._fitted(row)

    def _is_summary(self, cells: list[str], summing: bool) -> bool:
        """Whether a row's label is "Total" or the like, where the first row has no such word."""
        for index, above in enumerate(self._sheet.first[0].cells[: self._chosen[0] or 1]):
            word = index < len(cells) and _SUMMARY.fullmatch(cells[index])
            if word and not _SUMMARY.fullmatch(above) and any(map(looks_numeric, cells)):
                # "Max" or "SD" may be one more name, unless it follows a total or a mean.
                numbered = above[:1].isdigit()
                plain = word[1] or summing or (numbered and index not in self._chosen)
                return bool(plain and (numbered or not any(cells[:index])))
        return False

    def _fitted(self, row: Row) -> Row:
        """The row, unless its number of cells suggests that they are in the wrong columns."""
        sheet, cells, last = self._sheet, row.cells, max(self._chosen)
        width, needed = len(sheet.names), max([last, *sheet.numeric]) + 1
        if len(cells) <= width:
            fits = len(cells) >= (last + 1 if sheet.separator else needed)
        else:
            # After a space, "e-3" is more likely the rest of a number than a remark.
            words = cells[needed] if sheet.separator else cells[needed][:2].isalpha()
            fits = bool(words and not looks_numeric(cells[needed])) or not any(cells[width:])
        if not fits:
            raise InputError(
                f"{sheet.name}, line {row.line}: {shown(row.text[:-1])} has {len(cells)} "
                f"cell{'s' * (len(cells) > 1)} where the table has {width}; look for an empty "
                "cell or a stray separator, or start the line with # if it holds no data"
            )
        return row


def _read_plain(
    sheet: Sheet, chosen: Sequence[int], skip: int, count: int
) -> dict[int, tuple[Floats, Spans]]:
    """The floats and the cells of each chosen column, if every line is a full row of decimals."""
    content, stream = sheet.content, io.BytesIO(sheet.content)
    start = sum(map(len, islice(stream, skip)))
    codes = np.frombuffer(content, np.uint8)[start:]
    # Between semicolons a point may mark thousands, and the header 0,1 may come again.
    if sheet.separator == ";" or sheet.names[0] == "0" or codes.max() > 127:
        return {}
    try:
        floats = np.loadtxt(stream, delimiter=sheet.separator, comments=None, ndmin=2)
    except ValueError:
        return {}
    if floats.shape != (count, len(sheet.names)) or not np.isfinite(floats).all():
        return {}
    # A cell is a run of bytes that are neither space nor separator. Pieces stay in the cache.
    edges, filled = np.empty(2 * floats.size, np.int32), 0
    for at in range(0, len(codes), _PIECE):
        piece = codes[at : at + _PIECE + 1]
        inside = (piece > ord(" ")) & (piece != ord(sheet.separator or " "))
        found = np.flatnonzero(np.diff(inside) if at else np.diff(inside, prepend=False))
        edges[filled : filled + len(found)] = found + (start + at + bool(at))
        filled += len(found)
    spans = edges.reshape(*floats.shape, 2)
    return {i: (floats[:, i].copy(), Spans(content, *spans[:, i].T)) for i in chosen}
