"""Workbooks, arrays, packed files and UTF-16 give what the same table gives as CSV."""

import gzip
import io
import random
import zipfile
from contextlib import suppress
from datetime import timedelta
from fractions import Fraction

import numpy as np
import openpyxl
import pandas as pd
import pytest

from exactconley import InputError, limits, read_pairs
from exactconley.cli import main

FRAME = pd.DataFrame({"a": [0, 0.1, 1e-20, 0.123456789012345], "b": [1, 2.5, -3, 4]})


def written(write, *arguments, **options):
    stream = io.BytesIO()
    write(stream, *arguments, **options)
    return stream.getvalue()


CSV = FRAME.to_csv(index=False)
FILES = {
    "xlsx": written(FRAME.to_excel),
    "xlsx below a margin": written(FRAME.to_excel, index=False, startrow=2, startcol=1),
    "npy": written(np.save, FRAME.to_numpy()),
    "npy with names": written(np.save, FRAME.to_records(index=False)),
    "gz": gzip.compress(CSV.encode()),
    "utf-16": CSV.replace(",", "\t").encode("utf-16"),
    "utf-16-be": f"\ufeff{CSV}".encode("utf-16-be"),
    "packed utf-16": gzip.compress(CSV.encode("utf-16")),
}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (tmp_path / "data").write_bytes(content)
        return [list(column) for column in read_pairs(tmp_path / "data", **options)]

    return read


@pytest.mark.parametrize("kind", FILES)
def test_every_format_gives_the_same_samples(read, kind):
    assert read(FILES[kind]) == [[Fraction(str(v)) for v in FRAME[name]] for name in "ab"]


def test_an_array_has_no_header_and_keeps_its_own_decimals(read):
    assert read(written(np.save, [0, 20, 30, 40]), series=True)[0] == [0, 20, 30]
    values = np.array([0.1, 0.2, np.nan, 0.3], np.float32)
    assert read(written(np.save, values), series=True) == [[Fraction("0.1")], [Fraction("0.2")]]


def test_no_column_of_a_wide_array_is_the_time_by_chance(read):
    counts = np.random.default_rng(0).integers(0, 5, (30, 500))
    assert read(written(np.save, counts), series=7)[0] == counts[:-1, 6].tolist()


def test_a_workbook_keeps_its_dates_and_its_row_numbers(read):
    days = pd.to_datetime([f"2024-03-0{day}" for day in (6, 5, 3, 2, 1)])
    frame = pd.DataFrame({"seen": days, "n": [6, 5, 3, 2, 1], "note": "two\nlines | one cell"})
    assert read(written(frame.to_excel, index=False), series=True) == [[1, 2, 5], [2, 3, 6]]
    frame["n"] = [6, 5, "three", 2, 1]
    with pytest.raises(InputError, match="line 4, column 2"):
        read(written(frame.to_excel, index=False), series=True)


@pytest.mark.parametrize(
    "array", [np.zeros((2, 2, 2)), np.array([{}, {}]), np.ones((3, 2), complex)]
)
def test_other_arrays_are_refused(read, array):
    with pytest.raises(InputError):
        read(written(np.save, array))


@pytest.mark.parametrize(
    "content",
    [
        gzip.compress(b"0.5,0.5\n" * 5000),
        written(pd.DataFrame(np.full((500, 2), 0.5)).to_excel),
        written(np.savez_compressed, x=np.zeros(4000), y=np.ones(4000)),
    ],
    ids=["gz", "xlsx", "npz"],
)
def test_the_size_limit_holds_after_unpacking(read, monkeypatch, content):
    monkeypatch.setattr(limits, "FILE_BYTES", 20_000)
    assert len(content) < limits.FILE_BYTES
    with pytest.raises(InputError, match="limit of 20,000 bytes"):
        read(content)


@pytest.mark.parametrize("kind", ["xlsx", "npy", "gz"])
def test_a_file_cut_short_is_refused(read, kind):
    for length in range(10, len(FILES[kind]), len(FILES[kind]) // 20):
        with pytest.raises(InputError, match="cannot be read as"):
            read(FILES[kind][:length])


@pytest.mark.parametrize("kind", ["xlsx", "gz"])
def test_damage_never_changes_a_checksummed_file(read, kind):
    generator, whole = random.Random(0), read(FILES[kind])
    for _ in range(30):
        damaged = bytearray(FILES[kind])
        damaged[generator.randrange(4, len(damaged))] ^= 1 << generator.randrange(8)
        with suppress(InputError):
            assert read(bytes(damaged)) == whole


def workbook(hidden=(), **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            sheet.append(row)
    return written(book.save)


def test_the_sheet_is_the_visible_one_with_data(read):
    old, new = ([["x", "y"], *([k, value] for k in range(3))] for value in (7, 8))
    notes = [["Notes"], ["version", 2]]
    assert read(workbook(["old"], old=old, notes=notes, new=new))[1] == [8] * 3
    with pytest.raises(InputError, match="`sheet` one of 'old', 'new'"):
        read(workbook(old=old, new=new))
    assert read(workbook(old=old, new=new), sheet="new")[1] == [8] * 3
    with pytest.raises(InputError, match="no sheet 'newer'"):
        read(workbook(old=old, new=new), sheet="newer")


def test_a_cell_of_a_workbook_is_no_comment(read):
    rows = [["id", "n"], ["#1", 1], ["# a remark"], ["% 2", 2], ["#3", None], ["//", 3], ["a", 4]]
    assert read(workbook(data=rows), series="n") == [[1, 3], [2, 4]]


def test_an_error_in_a_workbook_is_no_gap(read):
    with pytest.raises(InputError, match=r"line 3, .*#DIV/0!"):
        read(workbook(data=[["n"], [1], ["#DIV/0!"], [2], [3]]), series=True)


def test_merged_labels_and_durations(read):
    index = pd.MultiIndex.from_product([["a", "b"], [1, 2]], names=["pot", "day"])
    merged = written(pd.DataFrame({"n": [1, 2, 3, 4]}, index).to_excel)
    assert read(merged, series="n", group="pot") == [[1, 3], [2, 4]]
    rows = [[timedelta(hours=12 * k), k] for k in (0, 1, 2, 4, 5)]
    assert read(workbook(data=[["time", "n"], *rows]), series=True) == [[0, 1, 4], [1, 2, 5]]


def test_print_options_do_not_change_an_array(read):
    with np.printoptions(legacy="1.13", precision=3):
        assert read(written(np.save, [[0.1 + 0.2, 1.0]]))[0] == [Fraction("0.30000000000000004")]
    assert read(written(np.savez, y=[3, 4], x=[1, 2])) == [[1, 2], [3, 4]]


def test_a_workbook_is_not_written_over(tmp_path, capsys):
    (path := tmp_path / "data.xlsx").write_bytes(FILES["xlsx"])
    assert main(["forced", str(path), "-o", str(path)]) == 2
    assert "destroy the input" in capsys.readouterr().err


def test_an_open_document_is_read(read):
    cell = '<table:table-cell office:value-type="float" office:value="{}"/>'
    rows = "".join(f"<table:table-row>{cell.format(v)}</table:table-row>" for v in (5, 0.1, 7))
    table = f'<table:table table:name="data">{rows}</table:table>'
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        archive.writestr("content.xml", f"<office:spreadsheet>{table}</office:spreadsheet>")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
    assert read(stream.getvalue(), series=True) == [[5, Fraction("0.1")], [Fraction("0.1"), 7]]
