"""A time series: its values, which of them follows which, and where known its times and groups."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from exactconley.errors import InputError
from exactconley.exact.arguments import listed
from exactconley.exact.column import Column, Floats, Indices, Mask
from exactconley.exact.points import Points

# Pairs are a series if more than this share of them start where the one before ended. Less would
# admit more runs of two values, and more experiments on a few levels that chain by chance.
_CHAINED = 1 / 2
EVEN = 9 / 8  # Steps of time within this ratio count as equal, as months of 28 to 31 days do.


@dataclass(frozen=True, eq=False)
class Series:
    """Values from the oldest on, NaN where missing, and the row that follows each, or -1.

    ``times`` are floats or ``datetime64``. Row i belongs to the group ``labels[groups[i]]``, and
    the rows of different groups may be interleaved.

    >>> series = Series.of([1, 2, None, 4, 5, 6])
    >>> [run.tolist() for run in series.runs()], [side.texts() for side in series.pairs()]
    ([[0, 1], [3, 4, 5]], [['1', '4', '5'], ['2', '5', '6']])
    """

    values: Column
    following: Indices
    times: NDArray[Any] | None = None
    time_name: str = ""
    groups: Indices | None = None
    labels: tuple[str, ...] = ()

    @classmethod
    def of(cls, values: Any, name: str = "values") -> "Series":
        """Read a list, an array or a pandas column. NaN, None or a masked value is a gap.

        An index of dates or numbers is the time, so a step that it skips is a gap too. One of
        numbers that has no name and is out of order is only row labels.
        """
        if isinstance(values, Series):
            return values
        column = _with_gaps(values, name)
        present = ~np.isnan(column.floats)
        linked = present & np.append(present[1:], False)
        following = np.where(linked, np.arange(1, len(column) + 1), -1)
        if not hasattr(values, "iloc"):
            return cls(column, following)
        times, called = _index_times(values.index), str(values.index.name or "")
        if times is None or len(times) < 2:
            return cls(column, following)
        steps = np.diff(times).astype(float)
        if np.all(steps > 0):
            following[:-1][~single_steps(steps)] = -1
            return cls(column, following, times, called)
        if not called and values.index.dtype.kind in "iuf":
            if np.median(steps) == 1:  # Runs that were joined each count from 0 again.
                following[:-1][steps != 1] = -1
            return cls(column, following)
        if np.all(steps < 0):
            return cls.of(values.iloc[::-1], name)
        raise InputError(
            f"{name}: the time in its index repeats, turns back or is missing; use sort_index(), "
            "or to_numpy() to keep the order"
        )

    @classmethod
    def chained(cls, x: Column | Points, y: Column | Points) -> "Series | None":
        """The series whose `pairs` these are, or None. It may have several runs."""
        before, after = (side.columns if isinstance(side, Points) else (side,) for side in (x, y))
        if len(x) != len(y) or len(before) != len(after):
            return None
        first = before[0]
        if isinstance(first, _Lagged) and first.series is not None:
            lags = [c.lag if isinstance(c, _Lagged) else None for c in (*before, *after)]
            same = all(getattr(c, "series", None) is first.series for c in (*before, *after))
            if same and lags == [*range(len(before)), *range(1, len(before) + 1)]:
                return first.series
        # Unequal floats prove a break, and comparing them alone is ten times as quick.
        if np.count_nonzero(first.floats[1:] == after[0].floats[:-1]) <= _CHAINED * (len(x) - 1):
            return None
        rows = np.arange(len(x))
        if any(a.compare(rows, b, rows).any() for a, b in zip(before[1:], after, strict=False)):
            return None
        signs = [a.compare(rows[1:], b, rows[:-1]) for a, b in zip(before, after, strict=True)]
        linked = ~np.any(signs, axis=0)
        if linked.sum() <= _CHAINED * len(linked):
            return None
        # Each pair gives its oldest value, and the last of a run gives all the others too.
        given = np.ones((len(x), len(after) + 1), bool)
        given[:-1, 1:] = ~linked[:, None]
        pair, lag = np.nonzero(given)
        values = Column.joined([first, *after]).take(lag * len(x) + pair)
        following = np.where(lag == len(after), -1, np.arange(1, len(pair) + 1))
        return cls(replace(values, name=first.name), following)

    def __len__(self) -> int:
        return len(self.values)

    @property
    def name(self) -> str:
        """The name of its column, or nothing."""
        return self.values.name

    def steps(self, lags: int = 1) -> list[Indices]:
        """The rows that ``lags`` more follow, then their successors, and so on."""
        rows = [np.arange(len(self))]
        for _ in range(lags):
            rows.append(self.following[rows[-1]])
            rows = [row[rows[-1] >= 0] for row in rows]
        return rows

    def pairs(self, lags: int = 1) -> tuple[Any, Any]:
        """x and y, which remember this series: a Column each, or Points of successive values."""
        taken = map(self.values.take, self.steps(lags))
        columns = tuple(
            _Lagged(c.floats, c.cells, c.rows, c.name, self, lag) for lag, c in enumerate(taken)
        )
        if lags == 1:
            return columns[0], columns[1]
        return Points(columns[:-1]), Points(columns[1:])

    def runs(self) -> list[Indices]:
        """The rows of each unbroken stretch, group by group. A lone value is a run too."""
        rows = np.flatnonzero(~np.isnan(self.values.floats))
        if self.groups is not None:
            rows = rows[np.argsort(self.groups[rows], kind="stable")]
        ends = np.flatnonzero(self.following[rows[:-1]] != rows[1:])
        return np.split(rows, ends + 1) if len(rows) else []

    def take(self, rows: Indices) -> "Series":
        """These rows alone. A value whose successor is left out ends its run."""
        position = np.full(len(self) + 1, -1)
        position[rows] = np.arange(len(rows))
        return replace(
            self,
            values=self.values.take(rows),
            following=position[self.following[rows]],
            times=None if self.times is None else self.times[rows],
            groups=None if self.groups is None else self.groups[rows],
        )

    def when(self, row: int) -> str:
        """A row's time, or without times its number from 1."""
        if self.times is None:
            return str(row + 1)
        if self.times.dtype.kind == "M":
            return str(np.datetime_as_string(self.times[row], "auto")).replace("T", " ")
        return f"{self.times[row]:.15g}"


@dataclass(frozen=True, eq=False)
class _Lagged(Column):
    """The values ``lag`` steps after each start. A part of them no longer knows the series."""

    series: Series | None = None
    lag: int = 0


@np.errstate(all="ignore")
def single_steps(steps: Floats) -> Mask:
    """Which steps of time are one beat of the clock. All must be positive."""
    if steps.max() <= EVEN * steps.min():
        return np.ones(len(steps), bool)
    beats = steps / np.quantile(steps, 0.5, method="lower")
    even = np.abs(beats - 1) <= 1 / 5  # Weekly visits are often a day early or late.
    multiples = np.all(even | (np.abs(beats - beats.round()) <= beats / 10))
    if even.mean() >= (1 / 2 if multiples else 2 / 3):
        return np.asarray((beats > 1 / 2) & (beats < 3 / 2))
    least = steps / steps.min()
    # Where more is missing than is there, the beat is the shortest step.
    if np.all(np.abs(least - least.round()) <= 1 / 50) and np.sum(least < 3 / 2) > 1:
        return np.asarray(least < 3 / 2)
    # Times that are uneven throughout, such as those of successive peaks, show only long pauses.
    return np.asarray(beats < 10)


def _index_times(index: Any) -> NDArray[Any] | None:
    """A pandas index as dates or signed numbers, if it is either."""
    times = np.asarray(index.to_timestamp() if hasattr(index, "asfreq") else index.values)
    if index.inferred_type == "date":
        return times.astype("M8[D]")
    if times.dtype.kind == "m":
        return np.asarray(times / np.timedelta64(1, "s"))
    if times.dtype.kind in "iuf":
        return times.astype(float)
    return times if times.dtype.kind == "M" else None


def _is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float | np.floating) and value != value)


def _with_gaps(values: Any, name: str) -> Column:
    """`Column.of`, with NaN for each missing value."""
    if isinstance(values, Column):
        return values
    if hasattr(values, "iloc"):
        missing = np.asarray(values.isna())
        filled = values.astype(object) if np.asarray(values).dtype == object else values
        filled = filled.mask(missing, 0)
    elif isinstance(values, np.ndarray) and values.dtype.kind in "iuf":
        missing = np.ma.getmaskarray(values) | np.isnan(np.asarray(values))
        filled = np.where(missing, 0, np.asarray(values))
    else:
        items = listed(values, name, "a sequence of numbers")
        missing = np.fromiter(map(_is_missing, items), bool, len(items))
        filled = [0.0 if gap else item for item, gap in zip(items, missing.tolist(), strict=True)]
    column = Column.of(filled, name)
    return replace(column, floats=np.where(missing, np.nan, column.floats))
