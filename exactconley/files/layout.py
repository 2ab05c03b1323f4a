"""How a table is laid out: its separator, its header and where its data start."""

import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice, pairwise

from exactconley import limits
from exactconley.errors import InputError
from exactconley.files.cells import GROUPED, NUMBER, looks_numeric
from exactconley.files.rows import Row, split_line, split_rows

# The layout is judged from this many lines with numbers, within this many characters.
_SAMPLE, _SAMPLE_LENGTH = 200, 200_000
_CANDIDATE = re.compile(r"(?m)^(?![ \t]*(?:#|%|//))[^\d\n]*\d.*")
_QUANTITY = re.compile(rf"[$€£<>~]?(?:{NUMBER.pattern}) ?(?:%|[^\W\d]{{0,3}})")
_UNIT = re.compile(r"\[.*\]|\(.*\)|[-=]*")


@dataclass(frozen=True)
class Layout:
    """``names`` has an entry for each column, empty where there is none. ``first`` is data."""

    separator: str | None
    names: list[str]
    numeric: list[int]
    has_index: bool
    header: list[str] | None
    first: Row


def stem(name: str) -> str:
    """A column's name without its case and its unit: ``x`` for ``X (m)``."""
    return re.split(r"[(\[]", name, maxsplit=1)[0].strip().casefold()


def find_layout(text: str, name: str, wanted: Collection[str], single: bool) -> Layout:
    """``wanted`` are names that mark the header. ``single`` says that one column is enough."""
    lines, length = [], 0
    for match in islice(_CANDIDATE.finditer(text), _SAMPLE):
        lines.append(match[0][:_SAMPLE_LENGTH])
        if (length := length + len(match[0])) > _SAMPLE_LENGTH:
            break
    separator = _separator(lines)
    if separator == "," and single and _is_one_column(text, lines):
        separator = None
    rows = _first_rows(text, name, separator)
    if separator == "\t" and _is_aligned(rows):
        separator = None
        rows = _first_rows(text, name, separator)
    data = [row for row in rows if not row.comment and any(map(looks_numeric, row.cells))]
    if not data:
        raise InputError(f"{name}: there are no numbers in it; give one sample on each line")
    header, names, first = _header(text, rows, data, separator, wanted)
    body = [row for row in data if row.line >= first.line] or data
    has_index = len(names) > 1 and names[0] in ("", "Unnamed: 0") and any(names[1:])
    names = names or [""] * _usual_width(body, trim=False)
    numeric = {i for row in body for i, cell in enumerate(row.cells[: len(names)]) if _counts(cell)}
    return Layout(
        separator, names, sorted(numeric), has_index, header.cells if header else None, first
    )


def _counts(cell: str) -> bool:
    """Whether a cell makes its column numeric. One with a unit does, so it is not passed over."""
    return bool(_QUANTITY.fullmatch(cell)) or cell.lower() == "nan"


def _numbers(cells: list[str]) -> int:
    return sum(bool(NUMBER.fullmatch(cell)) for cell in cells)


def _separator(lines: list[str]) -> str | None:
    """The separator that sets the most numbers apart. Labels have spaces, so those come last."""
    tables = {mark: [split_line(line, mark) for line in lines] for mark in (";", "\t", ",", "|")}
    found = {
        mark: [_numbers(cells) if len(cells) > 1 else 0 for cells in table]
        for mark, table in tables.items()
    }
    best = max(found, key=lambda mark: sum(found[mark]))
    spaced = [split_line(line, None) for line in lines]
    # Lines of numbers alone, which white space splits properly and the separator does not.
    against = sum(
        _numbers(words) == len(words) > 0
        and (len(cells) == 1 or any(len(cell.split()) > 1 for cell in cells))
        and not (len(cells) == len(words) and any(map(GROUPED.fullmatch, cells)) and best == ",")
        and not any(word.endswith(",") or word.startswith(",") for word in words)
        for words, cells in zip(spaced, tables[best], strict=True)
    )
    split = sum(map(bool, found[best]))
    if not split and not any(map(_numbers, spaced)):
        return max(tables, key=lambda mark: sum(map(len, tables[mark])))
    return best if split > 2 * against or (split and not against) else None


def _is_one_column(text: str, lines: list[str]) -> bool:
    """Whether lines such as 0,25 stand under a header of one name, and are no numbered rows."""
    values = [line.strip() for line in lines if looks_numeric(line.strip())]
    if not values or not all(NUMBER.fullmatch(value) for value in values):
        return False
    above = text[: text.index(values[0])].strip().rpartition("\n")[2]
    wholes = [float(value.partition(",")[0]) for value in values if re.match(r"\d+,", value)]
    numbered = len(wholes) == len(values) and all(a < b for a, b in pairwise(wholes))
    return bool(above) and "," not in above and not numbered


def _is_aligned(rows: list[Row]) -> bool:
    """Whether runs of tabs line the columns up, and so stand for no empty cells."""
    table = [row.cells for row in rows if not row.comment and any(row.cells)]
    words = {len(" ".join(cells).split()) for cells in table}
    return len(words) == 1 and len({len(cells) for cells in table}) > 1


def _first_rows(text: str, name: str, separator: str | None) -> list[Row]:
    rows: list[Row] = []
    numeric = length = 0
    for count, row in enumerate(split_rows(text, name, separator)):
        if len(row.cells) > limits.COLUMNS:
            raise InputError(
                f"{name}, line {row.line}: more than the limit of {limits.COLUMNS:,} columns; "
                "give one sample on each line"
            )
        if count > limits.LINES_BEFORE_DATA and not numeric:
            raise InputError(
                f"{name}: no numbers within the limit of {limits.LINES_BEFORE_DATA:,} lines; "
                "remove what stands above them"
            )
        if any(row.cells) and not (numeric > 1 and row.comment and len(rows) > 10 * _SAMPLE):
            rows.append(row)
        if not row.comment and any(map(looks_numeric, row.cells)):
            numeric, length = numeric + 1, length + row.end - row.start
        if numeric >= _SAMPLE or length > _SAMPLE_LENGTH or count > 2 * limits.LINES_BEFORE_DATA:
            break
    return rows


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max((i + 1 for i, cell in enumerate(cells) if cell), default=0)]


def _usual_width(rows: list[Row], trim: bool = True) -> int:
    widths = Counter(len(_trimmed(row.cells) if trim else row.cells) for row in reversed(rows))
    return widths.most_common(1)[0][0]


def _header(
    text: str, rows: list[Row], data: list[Row], separator: str | None, wanted: Collection[str]
) -> tuple[Row | None, list[str], Row]:
    """The header, its names and the first row of data."""
    if _is_pandas_header(data[0].cells) and len(data) > 1:
        return data[0], data[0].cells, rows[rows.index(data[0]) + 1]
    width = _usual_width(data)
    # Settings such as "rate,3.5" may stand above a header, but rows like the others may not.
    usual = Counter(_shape(row) for row in reversed(data)).most_common(1)[0][0]
    plain = next(row for row in data if _shape(row) == usual or _starts_as_data(row, width))
    above = [row for row in rows if row.line < plain.line]
    first = next(row for row in data if not _is_title(row, plain))
    body = [row for row in data if row.line >= plain.line]
    fits = [
        (row, names)
        for row in above
        if (not _shape(row) or (not row.comment and _has_all(row.cells, wanted)))
        and (names := _names(row, width, max(_shape(plain)) + 1, separator))
    ]
    if above and _leaves_out_row_names(text, above[-1], body, separator):
        fits.append((above[-1], ["", *above[-1].cells]))
    if not fits:
        return None, [], first
    header, names = max(
        fits, key=lambda fit: (_has_all(fit[1], wanted), not fit[0].comment, fit[0].line)
    )
    below = [row for row in rows if row.line > header.line and not row.comment]
    if header.comment:
        return header, names, first
    return header, names, next(row for row in below if row is plain or not _is_units(row))


def _has_all(names: list[str], wanted: Collection[str]) -> bool:
    return set(map(stem, wanted)) <= set(map(stem, names))


def _shape(row: Row) -> tuple[int, ...]:
    return tuple(i for i, cell in enumerate(row.cells) if looks_numeric(cell))


def _starts_as_data(row: Row, width: int) -> bool:
    cells = _trimmed(row.cells)
    return len(cells) >= width and looks_numeric(next(filter(None, cells)))


def _is_title(row: Row, plain: Row) -> bool:
    """Whether a line has more words and fewer numbers than a row: "Run 5 of the map"."""
    numbers = _shape(row)
    longer = len(_trimmed(row.cells)) > len(plain.cells) + 1
    return longer and len(numbers) < len(_shape(plain)) and 0 not in numbers


def _is_pandas_header(cells: list[str]) -> bool:
    return len(cells) > 1 and cells == ["", *map(str, range(len(cells) - 1))]


def _is_units(row: Row) -> bool:
    """Whether a row under the header holds only bracketed units, or rules the header off."""
    return all(_UNIT.fullmatch(cell) and not looks_numeric(cell) for cell in row.cells)


def _leaves_out_row_names(text: str, row: Row, body: list[Row], separator: str | None) -> bool:
    """Whether a row is a header from R's write.table, which does not name the first column."""
    first = body[0]
    if row.comment or _shape(row) or len(row.cells) != len(first.cells) - 1:
        return False
    if text[row.start] == text[first.start] == '"' and not text.endswith('"\n', 0, first.end):
        return True
    # Without quotes, it must differ from a title, and the rows from numbers with decimal commas.
    starts = [other.cells[0] for other in body]
    numbered = all(map(str.isdigit, starts)) and len(set(starts)) == len(starts)
    named = separator in (";", "\t") or (not separator and _has_all(row.cells, "xy"))
    return numbered and named and len(row.cells) > 1


def _names(row: Row, width: int, needed: int, separator: str | None) -> list[str]:
    """The names that a row gives the columns, if any. The first ``needed`` hold the numbers."""
    names = _trimmed(row.cells)
    if _is_units(row):
        return []
    if len(names) == width or (separator and len(names) > width):
        return names
    if len(names) >= needed and _has_all(names[:needed], "xy"):
        return names
    # A header may be separated otherwise than the data, and have spaces before its units.
    words = re.findall(r"[^\s,;(\[]+(?: ?[(\[][^()\[\]]*[)\]])?", " ".join(names))
    if len(words) == width and (not separator or row.comment or "x" in map(stem, words)):
        return words
    if width == 1 and not row.comment:
        return [" ".join(names)]
    return []
