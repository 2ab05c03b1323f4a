"""Columns order their values exactly, also where their floats are equal."""

from bisect import bisect_left, bisect_right
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exactconley import InputError
from exactconley.exact.column import Column

CENTRES = [Fraction(value) for value in ("0", "0.1", "-1/3", "1e400", "-1e400")]
TIED = st.lists(
    st.builds(
        lambda centre, k: centre + Fraction(k, 10**400),
        st.sampled_from(CENTRES),
        st.integers(-2, 2),
    ),
    min_size=1,
    max_size=12,
)


@given(TIED)
def test_sorting_is_exact_and_stable(values):
    expected = sorted(range(len(values)), key=values.__getitem__)
    assert Column.of(values, "x").argsort().tolist() == expected


@given(TIED, TIED)
def test_searching_is_exact(values, wanted):
    column = Column.of(values, "x")
    column, values = column.take(column.argsort()), sorted(values)
    for side, search in (("left", bisect_left), ("right", bisect_right)):
        found = column.searchsorted(Column.of(wanted, "y"), side)
        assert found.tolist() == [search(values, value) for value in wanted]


def test_a_float_compares_as_its_decimal_and_not_as_its_binary_value():
    floats, exact = (
        Column.of([0.1] * 3, "x"),
        Column.of([Fraction(0.1), "1/10", "0.0" + "9" * 30], "y"),
    )
    assert floats.compare(np.arange(3), exact, np.arange(3)).tolist() == [-1, 0, 1]


@pytest.mark.parametrize(
    "make",
    [list, iter, np.array, np.float32, lambda values: pd.Series(values, index=[2, 0, 1])],
)
def test_every_container_gives_the_same_values(make):
    column = Column.of(make([0.1, -0.0, 2.5e-7]), "x")
    assert column.texts() == ["0.1", "0", "2.5e-07"]
    assert [str(value) for value in column.exact(np.array([2, 0]))] == ["1/4000000", "1/10"]


@pytest.mark.parametrize("values", [np.array([2**53 + 1, 1]), [2**53 + 1, 0.5]])
def test_large_integers_are_not_rounded(values):
    assert Column.of(values, "x")[0] == 2**53 + 1


def test_the_input_is_copied():
    array = np.array([0.5])
    column = Column.of(array, "x")
    array[0] = 2
    assert column[0] == Fraction(1, 2)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.array([0, np.nan]), r"x\[1\]"),
        ([0, "one"], r"x\[1\]"),
        (np.array([True]), r"x\[0\]"),
        ("12", "not a sequence"),
        ({1, 2}, "not a sequence"),
        (np.zeros((2, 2)), "2 axes"),
        (np.ma.array([1.0, 2.0], mask=[0, 1]), "masked"),
        (range(10**12), "limit"),
    ],
)
def test_refusals(values, message):
    with pytest.raises(InputError, match=message):
        Column.of(values, "x")
