"""A table of verdicts, and the forms in which it is written."""

import csv
import io
import json
import os
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from importlib import import_module
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeAlias, TypeVar

from exactconley.errors import InputError
from exactconley.exact.numbers import nearest_float, text
from exactconley.files.cells import NUMBER
from exactconley.files.storage import PathLike, write_whole
from exactconley.plot.figures import save_figure
from exactconley.report.layout import Section, as_html, as_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Cell: TypeAlias = str | float | Fraction | None

_STARTS_A_FORMULA = ("=", "+", "-", "@", "\t", "\r")


class Row(Protocol):
    """One verdict, and what it is about."""

    def to_dict(self) -> dict[str, Any]:
        """The row in JSON."""

    def cells(self) -> dict[str, Cell]:
        """The row in a spreadsheet. All rows of a table have the same columns."""


R = TypeVar("R", bound=Row)


@dataclass(frozen=True, eq=False, repr=False)
class Table(ABC, Generic[R]):
    """Rows that each have a verdict. Each kind of table has its own words and its own picture."""

    rows: Sequence[R]

    @abstractmethod
    def sections(self) -> list[Section]:
        """The report."""

    @abstractmethod
    def figure(self) -> "Figure":
        """The picture."""

    def __len__(self) -> int:
        return len(self.rows)

    def __iter__(self) -> Iterator[R]:
        return iter(self.rows)

    def __getitem__(self, index: int) -> R:
        return self.rows[index]

    def __repr__(self) -> str:
        return as_text(self.sections())

    def _repr_html_(self) -> str:
        return as_html(self.sections())

    def plot(self, path: PathLike | None = None) -> "Figure":
        """The picture, which is also saved if there is a ``path``."""
        figure = self.figure()
        if path is not None:
            save_figure(figure, path)
        return figure

    def to_dict(self) -> dict[str, Any]:
        """``{"rows": [...]}``, with exact numbers as text."""
        return {"rows": [row.to_dict() for row in self.rows]}

    def to_json(self) -> str:
        """`to_dict` as text."""
        return json.dumps(self.to_dict(), indent=1) + "\n"

    def to_csv(self) -> str:
        """Exact numbers, and text that a spreadsheet will not run as a formula."""
        rows, stream = [row.cells() for row in self.rows], io.StringIO()
        writer = csv.writer(stream)
        writer.writerows(map(_written, row) for row in [*rows[:1], *(r.values() for r in rows)])
        return stream.getvalue()

    def to_pandas(self) -> Any:
        """A data frame with the columns of `to_csv`. Exact numbers become their nearest floats."""
        try:
            pandas = import_module("pandas")
        except ImportError:
            raise InputError("to_pandas needs pandas; run: pip install pandas") from None
        cells = (row.cells().items() for row in self.rows)
        return pandas.DataFrame(
            {name: nearest_float(c) if isinstance(c, Fraction) else c for name, c in row}
            for row in cells
        )

    def save(self, path: PathLike) -> None:
        """Write CSV or JSON, as the name asks."""
        write_whole(path, self.to_json() if table_format(path) == "json" else self.to_csv())


def table_format(path: PathLike) -> str:
    """The format that a file name asks for."""
    kind = os.path.splitext(path)[1].lower().removeprefix(".")
    if kind not in ("csv", "json"):
        raise InputError(f"{path}: a table's name must end in .csv or .json")
    return kind


def _written(cell: Cell) -> str | float | None:
    if isinstance(cell, Fraction):
        return text(cell)
    if isinstance(cell, str) and cell.startswith(_STARTS_A_FORMULA) and not NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell
