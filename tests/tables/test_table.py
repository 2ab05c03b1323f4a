import csv
import io
from dataclasses import dataclass
from fractions import Fraction

import pytest

from exactconley import InputError
from exactconley.tables.table import Table


@dataclass
class Labelled:
    label: str

    def cells(self):
        return {"label": self.label, "low": Fraction(-1, 8), "period": None}


class Labels(Table):
    sections = figure = None


def test_labels_stay_text_and_numbers_stay_exact():
    labels = ["=1+1", "@SUM(A1)", "-2+3", "a,\n=b", "-5", "007"]
    table = Labels(list(map(Labelled, labels)))
    header, *rows = csv.reader(io.StringIO(table.to_csv()))
    assert header == ["label", "low", "period"]
    assert [row[0] for row in rows] == ["'=1+1", "'@SUM(A1)", "'-2+3", "a,\n=b", "-5", "007"]
    assert rows[0][1:] == ["-0.125", ""]
    frame = table.to_pandas()
    assert (list(frame.label), frame.low[0]) == (labels, -0.125)


def test_a_name_must_say_the_format(tmp_path):
    with pytest.raises(InputError, match=r"\.csv or \.json"):
        Labels([]).save(tmp_path / "t.xlsx")
