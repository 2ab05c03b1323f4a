"""What each kind of file holds: text, rows of cells, or columns of an array."""

import gzip
import io
from datetime import timedelta
from typing import Any, NamedTuple, TypeAlias
from zipfile import ZipFile

import numpy as np

from exactconley import limits
from exactconley.errors import InputError, shown
from exactconley.exact.words import abridged
from exactconley.files.cells import NUMBER, looks_numeric
from exactconley.files.rows import Row
from exactconley.files.storage import PathLike, check_size, label, located, read_bytes, read_limited

_ZIP, _XLS, _NPY = b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x93NUMPY"
_DATA_ROWS = 3  # A sheet with fewer rows of numbers holds notes, and is no rival to one with more.


class Arrays(NamedTuple):
    """Columns of equal length, and a name for each."""

    names: list[str]
    columns: Any


Content: TypeAlias = bytes | list[Row] | Arrays


def open_table(path: PathLike, sheet: str | None) -> tuple[Content, str]:
    """The content, and what a message calls it. Text is UTF-8, and each line ends in a newline."""
    name, content = label(path), read_bytes(located(path, ".csv"))
    try:
        if content.startswith(b"\x1f\x8b"):
            content = read_limited(gzip.GzipFile(fileobj=io.BytesIO(content)), name)
        parts = ZipFile(io.BytesIO(content)).infolist() if content.startswith(_ZIP) else []
        check_size(sum(part.file_size for part in parts), name)
        numpy = content.startswith(_NPY) or any(part.filename.endswith(".npy") for part in parts)
        if content.startswith((_ZIP, _XLS)) and not numpy:
            return _workbook(content, name, sheet)
        if sheet is not None:
            raise InputError(f"{name}: only a workbook has sheets; leave out `sheet`")
        if numpy:
            return _arrays(np.load(io.BytesIO(content), allow_pickle=False), name), name
        if content.startswith((b"\xff\xfe", b"\xfe\xff")):
            content = content.decode("utf-16").encode()
    except InputError:
        raise
    except Exception as error:  # Each library has errors of its own for a damaged file.
        raise InputError(f"{name}: cannot be read as a table ({error}); save it as CSV") from None
    if b"\0" in content:
        raise InputError(f"{name}: not text, a workbook or an array; save the table as 'CSV UTF-8'")
    # Python's csv module ends lines with \r\r\n on Windows, unless it is told otherwise.
    for end in (b"\r\r\n", b"\r\n", b"\r") if b"\r" in content else ():
        content = content.replace(end, b"\n")
    if b"\xef" in content:  # Files that were joined bring their byte order marks along.
        content = content.replace("\ufeff".encode(), b"")
    content = content.removesuffix(b"\x1a")
    return content if content.endswith(b"\n") else content + b"\n", name


def _workbook(content: bytes, name: str, wanted: str | None) -> tuple[list[Row], str]:
    from python_calamine import SheetVisibleEnum, load_workbook

    book = load_workbook(io.BytesIO(content))
    if wanted is None:
        titles = [s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible]
    elif not (titles := [t for t in book.sheet_names if t.casefold() == str(wanted).casefold()]):
        choices = abridged(book.sheet_names, 12, shown)
        raise InputError(
            f"{name}: there is no sheet {shown(wanted)}; give `sheet` one of {choices}"
        )
    sheets = {title: _rows(book, title) for title in titles}
    sizes = {t: sum(any(map(NUMBER.fullmatch, row.cells)) for row in sheets[t]) for t in titles}
    if len(filled := [title for title in titles if sizes[title] >= _DATA_ROWS]) > 1:
        choices = abridged(filled, 12, shown)
        raise InputError(f"{name}: several sheets hold data; give `sheet` one of {choices}")
    title = max(titles, key=sizes.__getitem__)
    return sheets[title], f"{name}, sheet {shown(title)}"


def _rows(book: Any, title: str) -> list[Row]:
    """A label that is merged over several rows stands in each of them."""
    from python_calamine import MergedCellsNotSupported

    try:
        sheet = book.get_sheet_by_name(title, load_merged_cells=True)
        merged = sheet.merged_cell_ranges
    except MergedCellsNotSupported:  # As in .ods.
        sheet, merged = book.get_sheet_by_name(title, load_merged_cells=False), []
    table = [list(map(_cell, row)) for row in sheet.to_python(False, preserve_errors=True)]
    for (top, left), (bottom, _) in merged:
        for cells in table[top : bottom + 1]:
            cells[left : left + 1] = table[top][left : left + 1]
    return [
        Row(line, cells, cells[0][:2] == "# " and not any(map(looks_numeric, cells[1:])), "\n")
        for line, cells in enumerate(table, 1)
    ]


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return repr(value).removesuffix(".0")
    if isinstance(value, timedelta):
        return f"{value.days * 24 + value.seconds // 3600}:{str(value).split(':', 1)[1]}"
    return " ".join(str(getattr(value, "value", value)).split())  # An error's value is its name.


def _arrays(array: Any, name: str) -> Arrays:
    if names := list(getattr(array, "files", None) or array.dtype.names or ()):
        columns = [array[field] for field in names]
    else:
        columns = array[None] if array.ndim == 1 else array.T
    shape = len(columns), *columns[0].shape
    fits = len(shape) == 2 and shape[0] <= limits.COLUMNS and 0 < shape[1] <= limits.SAMPLES
    if not fits or any(column.shape != shape[1:] for column in columns):
        raise InputError(
            f"{name}: its shape is not that of a table; give one row for each sample, within the "
            f"limits of {limits.SAMPLES:,} rows and {limits.COLUMNS:,} columns"
        )
    return Arrays(names or [""] * len(columns), columns)


def array_cells(values: Any) -> list[str]:
    """Each float as its shortest decimal, whatever NumPy's print options are."""
    with np.printoptions(legacy=False):
        return [cell.replace("\n", " ").strip() for cell in values.astype(str).tolist()]
