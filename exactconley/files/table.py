"""An open table, and which of its columns are meant. docs/input.md says what is accepted."""

import io
import re
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from exactconley.errors import InputError, shown
from exactconley.exact.words import abridged
from exactconley.files.cells import NUMBER
from exactconley.files.formats import Arrays, array_cells, open_table
from exactconley.files.layout import Layout, find_layout, stem
from exactconley.files.rows import Row, find_separator, numbered_lines, split_rows
from exactconley.files.storage import PathLike, label

Choice: TypeAlias = str | int | None
Choices: TypeAlias = Choice | Sequence[str | int]

_HEAD = 5  # So many rows of an array show what its columns hold.
# A number with a unit makes its column numeric too, so that it is not passed over.
_QUANTITY = re.compile(rf"[$€£<>~]?(?:{NUMBER.pattern}) ?(?:%|[^\W\d]{{0,3}})|(?i:nan)")


def _listed(choices: Choices) -> list[Any]:
    """The columns that an argument gives."""
    given = choices if isinstance(choices, list | tuple) else [choices]
    return [choice for choice in given if choice is not None]


class Sheet:
    """A table whose layout is known. ``choices`` are the columns that each argument names."""

    def __init__(self, path: PathLike, choices: Sequence[Choices], sheet: str | None) -> None:
        self.content, self.name = content, name = open_table(path, sheet)
        self.file = label(path)
        given = [choice for item in choices for choice in _listed(item)]
        named = [choice for choice in given if isinstance(choice, str) and not choice.isdigit()]
        single = len(choices) == 1 and (
            bool(named) or list(map(shown, given)) in ([], ["1"], ["'1'"])
        )
        self.separator: str | None = "|"
        wanted = named or "xy"[: len(choices)]
        if isinstance(content, Arrays):
            heads = zip(*(array_cells(column[:_HEAD]) for column in content.columns), strict=True)
            first = [Row(line, list(cells), False, "") for line, cells in enumerate(heads, 1)]
            layout = Layout(content.names, None, first, 0, [])
        elif isinstance(content, list):
            layout = find_layout(iter(content), name, self.separator, wanted)
        else:
            self.separator = find_separator(content, single)
            rows = split_rows(numbered_lines(io.BytesIO(content)), name, self.separator)
            layout = find_layout(rows, name, self.separator, wanted)
        self.names, self.header, self.first, self.skip, self.skipped = layout
        self.has_index = self.names[0] in ("", "Unnamed: 0") and any(self.names[1:])
        self.numeric = [
            index
            for index in range(len(self.names))
            if any(map(_QUANTITY.fullmatch, self.head(index)))
        ]

    def head(self, index: int) -> list[str]:
        """The first cells of a column."""
        return [row.cells[index] for row in self.first if index < len(row.cells)]

    def title(self, index: int) -> str:
        """What a message calls a column."""
        return f"{index + 1} ({shown(self.names[index])})" if self.names[index] else str(index + 1)

    def called(self, indices: Sequence[int]) -> str:
        """What a sentence calls some columns."""
        return " and ".join(
            shown(self.names[i]) if self.names[i] else f"column {i + 1}" for i in indices
        )

    def find(self, choices: Choices, option: str) -> list[int]:
        """The columns that names or numbers stand for. A list may be written with commas."""
        found: list[int] = []
        for choice in _listed(choices):
            matches = self._matches(choice)
            if not matches and isinstance(choice, str) and "," in choice:
                matches = self.find(choice.split(","), option)
            elif len(matches) != 1:
                problem = "several columns are called" if matches else "there is no column"
                raise InputError(
                    f"{self.name}: {problem} {shown(choice)}; give `{option}` one of "
                    f"{abridged(matches or range(len(self.names)), 12, self.title)}"
                )
            found += matches
        return found

    def _matches(self, choice: object) -> list[int]:
        if isinstance(choice, str) and re.fullmatch("[0-9]{1,9}", choice):
            choice = int(choice)
        if isinstance(choice, int | np.integer) and not isinstance(choice, bool | np.timedelta64):
            return [int(choice) - 1] if 1 <= choice <= len(self.names) else []
        if not isinstance(choice, str):
            raise InputError(f"column: {shown(choice)} is neither a name nor a whole number")
        wanted, names = choice.strip(), [pair for pair in enumerate(self.names) if pair[1]]
        return (
            [index for index, name in names if name == wanted]
            or [index for index, name in names if name.casefold() == wanted.casefold()]
            or [index for index, name in names if stem(name) == wanted.casefold()]
        )

    def defaults(self, options: Sequence[str], taken: Sequence[int]) -> list[int]:
        """A column for each of these options: the one of its name, or the only one left."""
        free = [i for i in range(self.has_index, len(self.names)) if i not in taken]
        x, y = ([i for i in free if stem(self.names[i]) == name] for name in "xy")
        called = [{"x": x, "y": y}.get(option, [] if y else x) for option in options]
        if all(len(found) == 1 for found in called):
            return [found[0] for found in called]
        numeric = [i for i in free if i in self.numeric]
        if len(numeric) < len(options) == len(free):
            numeric = free  # Reading them says what is wrong with their cells.
        choose = " and ".join(f"`{option}`" for option in options)
        if len(numeric) < len(options):
            hint = "; for a time series, use `series`" if len(numeric) == 1 else ""
            raise InputError(
                f"{self.name}: too few columns of numbers from line {self.first[0].line} on; "
                f"{choose} can choose from {abridged(range(len(self.names)), 12, self.title)}{hint}"
            )
        # In "f,x" and in "previous,x" alike, x stands second.
        crossed = len(options) == 2 and (x == numeric[1:] or y == numeric[:1])
        if len(numeric) > len(options) or crossed:
            commas = self.separator == "," and not self.header and "." not in self.first[0].text
            hint = (
                " (with decimal commas, add a header and put semicolons between columns)" * commas
            )
            if len(self.first) == 1 == len(options):
                hint = ", and put a series in a column, not in a row"
            raise InputError(
                f"{self.name}: which of the columns {abridged(numeric, 12, self.title)} to read is "
                f"ambiguous; choose with {choose}{hint}"
            )
        return numeric
