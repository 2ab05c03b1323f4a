from datetime import date
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest

import exactconley as ec
from exactconley.exact.column import Column
from exactconley.exact.points import Points
from exactconley.exact.series import Series

GAPPED = [0.1, 0.2, np.nan, 0.4, 0.5, 0.6]


def runs(series):
    return [[series.values[i] for i in run] for run in series.runs()]


@pytest.mark.parametrize(
    "values",
    [
        GAPPED,
        ["0.1", "1/5", None, "0.4", "0.5", "0.6"],
        np.array(GAPPED),
        np.array(GAPPED, np.float32),
        np.ma.masked_equal([0.1, 0.2, -9, 0.4, 0.5, 0.6], -9),
        pd.Series(GAPPED),
        pd.Series(GAPPED, dtype="Float64"),
    ],
)
def test_a_missing_value_is_a_gap(values):
    tenths = [[1, 2], [4, 5, 6]]
    assert runs(Series.of(values)) == [[Fraction(k, 10) for k in run] for run in tenths]


def test_pandas_gives_the_name_and_the_times():
    months = pd.period_range("2024-01", periods=3, freq="M", name="month")
    series = Series.of(pd.Series([3, 1, 2], months, name="hares"))
    assert (series.name, series.time_name, series.when(1)) == ("hares", "month", "2024-02-01")


@pytest.mark.parametrize("lags", [1, 2, 3])
def test_pairs_chain_back_into_their_runs(lags):
    series = Series.of([*range(9), None, "1/3", *range(20, 27)])
    x, y = series.pairs(lags)
    assert Series.chained(x, y) is series
    assert Series.chained(y, x) is None
    if lags == 1:
        copies = [Column.of(list(side), "") for side in (x, y)]
    else:
        copies = [Points.of(list(zip(*side.columns, strict=True)), "") for side in (x, y)]
    assert runs(Series.chained(*copies)) == runs(series)


def test_an_experiment_is_no_series():
    assert Series.chained(Column.of([0, 1, 2, 3], "x"), Column.of([1, 3, 0, 2], "y")) is None


def test_a_part_ends_its_runs():
    assert runs(Series.of([1, 2, 3, 4, 5]).take(np.array([0, 1, 3, 4]))) == [[1, 2], [4, 5]]


def test_pairs_from_a_file_keep_their_series():
    table = ec.read_pairs("example:heart", series="interval")
    assert Series.chained(*table) is table.series
    assert table.series.name == "interval"


def test_an_index_shows_the_order_and_the_gaps():
    assert runs(Series.of(pd.Series([1, 2, None, 4, 5, 6]).dropna())) == [[1, 2], [4, 5, 6]]
    days = pd.to_datetime([f"2024-01-0{day}" for day in (5, 4, 2, 1)])
    assert runs(Series.of(pd.Series([5, 4, 2, 1], days))) == [[1, 2], [4, 5]]


@pytest.mark.parametrize(
    ("values", "index"),
    [
        ([5, 4, 2, 1], pd.Index([2005, 2004, 2002, 2001], name="year", dtype="uint16")),
        ([1, 2, 4, 5], pd.to_timedelta([1, 2, 4, 5], "s")),
        ([1, 2, 4, 5], [date(2024, 1, day) for day in (1, 2, 4, 5)]),
        ([1, 2, 4, 5], [0, 1, 0, 1]),
    ],
)
def test_every_kind_of_index_shows_the_order_and_the_gaps(values, index):
    assert runs(Series.of(pd.Series(values, index))) == [[1, 2], [4, 5]]


def test_dates_out_of_order_are_refused():
    days = pd.to_datetime([f"2024-01-0{day}" for day in (1, 3, 2)])
    with pytest.raises(ec.InputError, match="sort_index"):
        Series.of(pd.Series([1, 3, 2], days))
