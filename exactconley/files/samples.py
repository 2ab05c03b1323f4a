"""Samples of a map from a file: pairs as they stand, or successive values of a series."""

from dataclasses import replace
from pathlib import Path

from exactconley.errors import InputError, shown
from exactconley.files.series import read_series
from exactconley.files.storage import PathLike
from exactconley.files.table import Choice, Table, read_columns

_EXAMPLES = Path(__file__).parent.parent / "examples"


def read_pairs(
    path: PathLike,
    *,
    x: Choice = None,
    y: Choice = None,
    series: Choice = None,
    group: Choice = None,
) -> Table:
    """The exact columns x and y of a file, in its order: ``x, y = read_pairs("data.csv")``.

    A column is given by its name in the header, or by its number from 1. With ``series`` (a
    column, or True for the only one) each value is paired with the next, never across a gap or
    across the groups that the column ``group`` names. The path ``-`` is standard input, and
    ``example:6.2`` is a bundled example.
    """
    if isinstance(path, str) and path.startswith("example:"):
        return replace(read_pairs(_example(path), x=x, y=y, series=series, group=group), name=path)
    if series is None or series is False:
        if group is not None:
            raise InputError("--group sets the runs of a time series apart; add --series")
        return read_columns(path, (x, y), 2)
    if x is not None or y is not None:
        raise InputError("--series makes x and y from one column; leave out --x and --y")
    return read_series(path, None if series is True else series, group)


def _example(path: str) -> Path:
    examples = {f"example:{file.stem}": file for file in sorted(_EXAMPLES.glob("*.csv"))}
    if path not in examples:
        raise InputError(f"there is no {shown(path)}; choose from {', '.join(examples)}")
    return examples[path]
