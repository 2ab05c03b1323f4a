"""Samples of a map from a file: pairs as they stand, or successive values of a series."""

from dataclasses import replace

from exactconley.errors import InputError
from exactconley.files.series import read_series
from exactconley.files.storage import PathLike, located
from exactconley.files.table import Choice, Table, read_columns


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
    if (bundled := located(path, ".csv")) is not path:
        return replace(read_pairs(bundled, x=x, y=y, series=series, group=group), name=str(path))
    if series is None or series is False:
        if group is not None:
            raise InputError("--group sets the runs of a time series apart; add --series")
        return read_columns(path, (x, y), 2)
    if x is not None or y is not None:
        raise InputError("--series makes x and y from one column; leave out --x and --y")
    return read_series(path, None if series is True else series, group)
