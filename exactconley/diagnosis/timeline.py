"""A series in floats, laid out group by group against a clock that counts its steps."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from exactconley.exact.column import Floats, Indices
from exactconley.exact.series import Series

# A gap of more steps is shortened, since no pattern keeps its phase for that long.
_LONGEST_GAP = 10_000


@dataclass(frozen=True, eq=False)
class Timeline:
    """For each value that is present: its row, its group, its tick, and its age in its run."""

    series: Series
    rows: Indices
    values: Floats
    groups: Indices
    ticks: Indices
    ages: Indices

    @classmethod
    def of(cls, series: Series) -> Self:
        """Lay a series out. Its times say how long a gap is, or else its missing rows do."""
        groups = np.zeros(len(series), np.intp) if series.groups is None else series.groups
        order = np.argsort(groups, kind="stable")
        places = np.flatnonzero(~np.isnan(series.values.floats[order]))
        rows, count = order[places], np.arange(len(places))
        linked = series.following[rows[:-1]] == rows[1:]
        lengths = np.diff(places).astype(float)
        if series.times is not None:
            spans = np.diff(series.times[rows]).astype(float)
            if (usual := spans[linked].mean()) > 0:
                lengths = np.nan_to_num(spans / usual).round().clip(1, _LONGEST_GAP)
        ticks = np.r_[0, np.cumsum(np.where(linked, 1, lengths))].astype(np.intp)
        ticks -= np.maximum.accumulate(ticks * np.r_[True, np.diff(groups[rows]) != 0])
        ages = count - np.maximum.accumulate(count * np.r_[True, ~linked])
        return cls(series, rows, series.values.floats[rows], groups[rows], ticks, ages)

    def after(self, lags: int = 1) -> Indices:
        """The positions of the values that have at least so many before them in their run."""
        return np.flatnonzero(self.ages >= lags)

    def when(self, tick: int) -> str:
        """A tick in the user's words, such as "year 1900" or "row 100"."""
        row = int(self.rows[np.abs(self.ticks - tick).argmin()])
        unit = "row" if self.series.times is None else self.series.time_name or "time"
        return f"{unit} {self.series.when(row)}"
