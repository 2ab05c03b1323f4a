"""The chosen columns of a table's data, and what became of every other line."""

import io
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
from typing import TypeAlias

import numpy as np

from exactconley import limits, progress
from exactconley.errors import InputError, shown
from exactconley.exact.column import Column, Floats, Indices
from exactconley.exact.decimals import Spans, needed_cells
from exactconley.exact.words import abridged, counted
from exactconley.files.cells import as_lines, check_marks, looks_numeric, read_numbers
from exactconley.files.formats import Arrays, array_cells
from exactconley.files.rows import PIECE, Row, numbered_lines, split_bare, split_plain, split_rows
from exactconley.files.table import Sheet

_TOTAL = r"(?:.* )?(?:(?:sub-?)?totale?s?|sums?|summe|gesamt|means?|averages?|avg|median)\b.*"
_SPREAD = r"min(?:imum)?|max(?:imum)?|s\.?[de]m?|std|std?\.? ?dev|standard \w+|variance|count|n|all"
_SUMMARY = re.compile(rf"(?i)({_TOTAL})|(?:{_SPREAD})\W*")
_SUMS = frozenset({"total", "Total", "TOTAL", "sum", "Sum", "SUM"})
_NOUNS = ("value", "gap", "peak", "pair")
# The lines of some rows of data, and the way to the text of each of their columns.
_Batch: TypeAlias = tuple[list[int] | Indices, Callable[[int], bytes]]


@dataclass(eq=False)
class Body:
    """Each chosen column as a text with a cell on each line, and the file's line of each row.

    Of the other lines, the ``empty`` have nothing on them, and the ``skipped`` hold no data. The
    ``voids`` stand in a row's place: empty cells, a row that is commented out, or the header again.
    A table of nothing but decimals has the floats and the cells of its ``bare`` columns instead.
    """

    sheet: Sheet
    texts: dict[int, bytes]
    lines: Indices
    bare: dict[int, tuple[Floats, Spans]] = field(default_factory=dict)
    empty: list[int] = field(default_factory=list)
    voids: list[int] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)

    @classmethod
    def read(cls, sheet: Sheet, chosen: Sequence[int], most: int | None = None) -> "Body":
        """More than ``most`` rows are refused without reading the rest."""
        body = cls(sheet, dict.fromkeys(chosen, b""), np.arange(0), skipped=[*sheet.skipped])
        most = most or limits.SAMPLES
        if isinstance(content := sheet.content, bytes):
            if (count := content.count(b"\n") - sheet.skip) > limits.SAMPLES:
                raise InputError(
                    f"{sheet.name}: more than the limit of {limits.SAMPLES:,} lines; thin them out"
                )
            # Between semicolons a point may mark thousands, and the header 0,1 may come again.
            if count <= most and sheet.separator != ";" and sheet.names[0] != "0":
                shape = count, len(sheet.names)
                if bare := split_bare(_below(content, sheet.skip), sheet.separator, shape, chosen):
                    return replace(body, lines=np.arange(count) + sheet.skip + 1, bare=bare)
        texts: dict[int, list[bytes]] = {index: [] for index in chosen}
        lines, total = [], 0
        for numbers, column in body._batches():
            lines.append(np.asarray(numbers, np.intp))
            for index, pieces in texts.items() if len(numbers) else ():
                pieces.append(column(index))
            if (total := total + len(numbers)) > most:
                raise InputError(f"{sheet.name}: more than the limit of {most:,} values; use fewer")
        if not total:
            raise InputError(f"{sheet.name}: there are no rows of numbers in it")
        joined = {index: b"".join(texts.pop(index)) for index in body.texts}
        return replace(body, texts=joined, lines=np.concatenate(lines))

    def place(self, index: int, row: int) -> str:
        """Where a cell stands."""
        return f"{self.sheet.name}, line {self.lines[row]}, column {self.sheet.title(index)}"

    def summary(self, what: str, counts: Mapping[str, int]) -> str:
        """What was read, in one sentence."""
        said = (
            counted(n, name) if name in _NOUNS else f"{n:,} {name}" for name, n in counts.items()
        )
        where = f" (line{'s' * (len(self.skipped) > 1)} {abridged(self.skipped, 3)})"
        skipped = f"{counted(len(self.skipped), 'row')} skipped{where * bool(self.skipped)}"
        return f"Read {self.sheet.name}: {what}; {', '.join([*said, skipped])}."

    def text(self, index: int) -> bytes:
        """A column as it is written, a cell to a line."""
        return as_lines(self.bare[index][1]) if self.bare else self.texts[index]

    def cells(self, index: int) -> list[str]:
        """The same as a list."""
        return self.text(index).decode().split("\n")[:-1]

    def columns(self, indices: Sequence[int], gaps: bool = False) -> list[Column]:
        """The exact numbers of some columns. With ``gaps``, a missing value is NaN."""
        columns = []
        for index in indices:
            place = partial(self.place, index)
            if bare := self.bare.get(index):
                column = Column(bare[0], needed_cells(*bare, place))
            else:
                column = read_numbers(self.texts[index], place, gaps)
            columns.append(replace(column, name=self.sheet.names[index]))
        check_marks({i: self.texts[i] for i in indices}, self.place, self.sheet.separator == ";")
        return columns

    def parts(self, codes: Indices) -> Iterator["Body"]:
        """The body of the rows with each code from 0 on."""
        columns = {index: np.array(self.cells(index), object) for index in self.texts}
        order = np.argsort(codes, kind="stable")
        for rows in np.split(order, np.searchsorted(codes[order], range(codes.max() + 1)))[1:]:
            texts = {index: as_lines(cells[rows]) for index, cells in columns.items()}
            yield replace(self, texts=texts, lines=self.lines[rows], bare={})

    def _batches(self) -> Iterator[_Batch]:
        sheet, content = self.sheet, self.sheet.content
        if isinstance(content, Arrays):
            rows = np.arange(1, len(content.columns[0]) + 1)
            yield rows, lambda index: as_lines(array_cells(content.columns[index]))
        elif isinstance(content, list):
            yield self._data(content[sheet.skip :])
        else:
            stream, line = _below(content, sheet.skip), sheet.skip + 1
            at = stream.tell()
            for _ in progress.track(range(at, len(content), PIECE), f"reading {sheet.name}"):
                text = stream.read(PIECE) + stream.readline()
                end = line + text.count(b"\n")
                column = split_plain(text, sheet.separator, len(sheet.names))
                if column and self._are_data(text, column(0)):
                    yield np.arange(line, end), column
                else:
                    lines = numbered_lines(io.BytesIO(text), line)
                    later = numbered_lines(stream, end)  # For a quoted cell that runs on.
                    yield self._data(split_rows(lines, sheet.name, sheet.separator, later))
                    end = line + content.count(b"\n", at, stream.tell())
                line, at = end, stream.tell()

    def _are_data(self, text: bytes, firsts: bytes) -> bool:
        """Whether `_data` would surely pass all the rows of a text, which start with ``firsts``."""
        letters, name = text.translate(None, b"0123456789+-.,:; \n").lower(), self.sheet.names[0]
        if b"total" in letters or b"sum" in letters or f"\n{name}\n".encode() in b"\n" + firsts:
            return False
        words = set(re.findall(rb"\n(?![-+.\d])([^\n]*)(?=\n)", b"\n" + firsts))
        return all(w[:1].isalpha() and not _SUMMARY.fullmatch(w.decode("latin-1")) for w in words)

    def _data(self, rows: Iterable[Row]) -> _Batch:
        sheet, data, summary = self.sheet, [], ""
        usual, first = sheet.first[0].cells, next(iter(self.texts))
        for row in rows:
            cells = row.cells
            if not any(cells) and not row.comment:
                (self.voids if cells else self.empty).append(row.line)
                continue
            if cells == sheet.header:
                void = True
            elif row.comment:
                void = any(map(looks_numeric, cells[first : first + 1]))
            elif summary := self._summary(row, usual, summary):
                void = summary not in _SUMS
            else:
                data.append(row if len(cells) == len(sheet.names) else self._fitted(row))
                continue
            self.skipped.append(row.line)
            if void:  # It may have been data, so no pair spans it.
                self.voids.append(row.line)
        return [row.line for row in data], lambda index: as_lines(row.cells[index] for row in data)

    def _summary(self, row: Row, usual: list[str], before: str) -> str:
        """The label that makes a row a total or the like, unless the ``usual`` row has one too."""
        label = next(filter(None, row.cells))
        word = _SUMMARY.fullmatch(label)
        # "Max" or "SD" may be a name, unless it follows a total or a mean.
        starts = word and (word[1] or before) and any(map(looks_numeric, row.cells))
        if not starts or _SUMMARY.fullmatch(next(filter(None, usual))):
            label = min(_SUMS.intersection(row.cells).difference(usual), default="")
        if label and label == before and self.skipped[-1] == row.line - 1:
            raise InputError(
                f"{self.sheet.name}, line {row.line}: {shown(label)} is ambiguous, since it may "
                "label a summary or a group; remove such rows, or rename the group"
            )
        return label

    def _fitted(self, row: Row) -> Row:
        """The row, unless its number of cells suggests that they are in the wrong columns."""
        sheet, cells, last = self.sheet, row.cells, max(self.texts)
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


def _below(content: bytes, skip: int) -> io.BytesIO:
    stream = io.BytesIO(content)
    stream.seek(sum(map(len, islice(stream, skip))))
    return stream
