"""However its time is written, a series gives the pairs that a plain loop gives."""

from datetime import datetime, timedelta

import pytest

from exactconley import InputError, read_pairs
from exactconley.files.samples import read_run

START = datetime(2023, 12, 27, 19)
KEPT = [k for k in range(20) if k not in (9, 13, 14)]
PAIRS = [(k, k + 1) for k in KEPT if k + 1 in KEPT]

BEATS = {
    "month": lambda k: datetime(2022 + (k + 7) // 12, (k + 7) % 12 + 1, 15),
    "day": lambda k: START + timedelta(days=k),
    "hour": lambda k: START + timedelta(hours=k),
    "second": lambda k: START + timedelta(seconds=20 * k),
}
SPELLINGS = [
    *(("day", "date", f) for f in ("%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%y", "%Y%m%d")),
    *(("day", "when", f) for f in ("%d %b %Y", '"%B %d, %Y"', "%d-%b-%y", "%d %B", "%a", "%b %d")),
    *(("day", "Datum", f) for f in ("%Y/%m/%d", "%a %d/%m/%Y", "%d/%m", "%m/%d/%y %I:%M %p")),
    *(("month", "month", f) for f in ("%Y-%m", "%m/%Y", "%b-%y", "%B %Y", "%b", "%Y%m")),
    *(("month", "Year,Month", f) for f in ("%Y,%m", "%Y,%b", "%Y,%B")),
    ("month", "period", "%YM%m"),
    ("month", "m,yr", "%b,%Y"),
    ("day", "year,month,day", "%Y,%m,%d"),
    ("day", "day,month,year", "%d,%m,%Y"),
    ("month", "period", "%Y%m"),
    *(("hour", "time", f) for f in ("%I %p", "%Hh%M", "%Y%m%d%H%M")),
    ("day", "date,year,day", "%d/%m/%Y,%Y,%A"),
    *(("hour", "time", f) for f in ("%H:%M", "%I:%M %p", "%Y-%m-%dT%H:%MZ", "%d.%m.%Y %H:%M")),
    ("hour", "year,month,day,hour", "%Y,%m,%d,%H"),
    ("hour", "date,time", "%d/%m/%Y,%H:%M:%S"),
    ("hour", "date,hour", "%Y-%m-%d,%H"),
    ("second", "clock", "%H:%M:%S.%f"),
    ("second", "time_s", "%s"),
]


@pytest.fixture
def saved(tmp_path):
    def save(*lines):
        (tmp_path / "s.csv").write_text("\n".join(lines) + "\n")
        return tmp_path / "s.csv"

    return save


def pairs(path, series=True, **options):
    x, y = read_pairs(path, series=series, **options)
    return list(zip(x, y, strict=True))


@pytest.mark.parametrize("order", [1, -1], ids=["oldest first", "newest first"])
@pytest.mark.parametrize(("beat", "header", "spelling"), SPELLINGS)
def test_every_spelling_shows_the_order_and_the_gaps(saved, beat, header, spelling, order):
    rows = [f"{BEATS[beat](k).strftime(spelling)},{k}" for k in KEPT][::order]
    assert pairs(saved(f"{header},v", *rows)) == PAIRS


@pytest.mark.parametrize(
    ("header", "spell"),
    [
        ("quarter", lambda k: f"{2020 + k // 4}Q{k % 4 + 1}"),
        ("year,quarter", lambda k: f"{2020 + k // 4},Q{k % 4 + 1}"),
        ("year,week", lambda k: f"{2021 + (k + 46) // 52},{(k + 46) % 52 + 1}"),
        ("day,hour", lambda k: f"{k // 4},{6 * k}"),
        ("time", lambda k: f"{6 * k}:00:00"),
        ("time", lambda k: f"{k} s"),
        ("step,time", lambda k: f"{k},{k / 10}"),
    ],
)
def test_other_ways_to_count(saved, header, spell):
    assert pairs(saved(f"{header},v", *(f"{spell(k)},{k}" for k in KEPT)), "v") == PAIRS


@pytest.mark.parametrize(
    ("header", "spell"),
    [
        ("census", lambda k: 1990 + k),
        ("site,elapsed days", lambda k: f"a,{7 * k}"),
        ("depth,visit", lambda k: f"{k * k % 7},{k}"),
        ("step,time", lambda k: f"{KEPT.index(k)},{k / 10}"),
    ],
)
def test_a_time_in_doubt_must_be_named(saved, header, spell):
    path = saved(f"{header},v", *(f"{spell(k)},{k}" for k in KEPT))
    with pytest.raises(InputError, match=r"line 11, .* ambiguous.* `time`"):
        pairs(path, "v")
    assert pairs(path, "v", time=header.split(",")[-1]) == PAIRS
    assert len(pairs(path, "v", time="none")) == len(KEPT) - 1


@pytest.mark.parametrize(
    ("beat", "header", "spelling"),
    [
        ("month", "Jahr,Monat", "%Y,%m"),
        ("day", "Y,M,D", "%Y,%m,%d"),
        ("day", "year,doy", "%Y,%j"),
        ("hour", "hour", "%H"),
        ("hour", "day,time", "%d,%H:%M"),
    ],
)
def test_an_unknown_calendar_bridges_no_gap(saved, beat, header, spelling):
    path = saved(f"{header},v", *(f"{BEATS[beat](k).strftime(spelling)},{k}" for k in KEPT))
    with pytest.raises(InputError, match="`time`"):
        pairs(path, "v")


def test_a_total_does_not_hide_a_count(saved):
    with pytest.raises(InputError, match="skips"):
        pairs(saved("k,v", *(f"{k},{k}" for k in KEPT), "Total,154"), "v")


def test_a_count_within_interleaved_groups_is_noticed(saved):
    path = saved("pot,visit,v", *(f"{pot},{k},{k}" for k in KEPT for pot in "ab"))
    with pytest.raises(InputError, match="skips; give `time` 2"):
        pairs(path, "v", group="pot")


def test_dates_need_no_header(saved):
    assert pairs(saved(*(f"{BEATS['day'](k):%d/%m/%Y},{k}" for k in KEPT[::-1]))) == PAIRS


@pytest.mark.parametrize(
    ("times", "gaps"),
    [
        ([0, 1, 3, 6, 7, 9, 11], [1, 2, 4, 5]),
        ([0, 1, 2, 3, 5.5, 6.5, 7.5], [3]),
        ([0, 7, 15, 21, 42, 50, 56], [3]),
        ([0, 0.7, 2, 2.6, 3.8, 4.6, 6.1], []),
        ([0, 0.7, 2, 2.6, 60, 60.8, 62.3], [3]),
    ],
)
def test_gaps_in_sparse_and_uneven_times(saved, times, gaps):
    path = saved("t,v", *(f"{t},{k}" for k, t in enumerate(times)))
    assert pairs(path) == [(k, k + 1) for k in range(6) if k not in gaps]


def test_day_and_month_are_in_doubt_only_where_it_matters(saved):
    rows = [f"01/{k % 12 + 1:02}/{2020 + k // 12},{k}" for k in range(15)]
    assert len(pairs(saved("date,v", *rows[:12]))) == 11
    with pytest.raises(InputError, match=r"line 14, .* ambiguous.* day, month"):
        pairs(saved("date,v", *rows))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["date,v", "1/3/2001,1", "soon,2", "3/3/2001,3"], "line 3, .* cannot be read as a time"),
        (["date,v", "13/3/2001,1", "3/14/2001,2"], "line 3, .* cannot be read as a time"),
        (["t,v", "1,1", "2,2", ",3"], "line 4, .* the time is missing"),
        (["a,v", "3 May,1", "5 May,2", "4 May,3", "6 May,4"], "line 4, .* turns back"),
        (["day,v", *(f"{k % 7 + 1},{k}" for k in range(14))], "line 9, .* `group`"),
        (["census,v", *(f"{2000 - k},{k}" for k in range(5))], "counts down; give `time` 1"),
    ],
)
def test_a_time_that_is_not_understood_is_refused(saved, rows, message):
    with pytest.raises(InputError, match=message):
        pairs(saved(*rows), "v")


@pytest.mark.parametrize("label", ["{}", "2020-01-0{}", "pot {}"])
@pytest.mark.parametrize(
    "summary", [["Total,18"], ["", "MEAN:,6", "SD,1", "Max,7"], ["Grand total,18"], ["Sum,18"]]
)
def test_a_summary_is_no_value(saved, label, summary):
    rows = [f"{label.format(k)},{k + 4}" for k in (1, 2, 3)]
    assert pairs(saved("a,v", *rows, *summary), "v") == [(5, 6), (6, 7)]


def test_a_total_is_no_value_wherever_its_label_stands(saved):
    assert pairs(saved("v,pot", "1,a", "2,b", "3,Total")) == [(1, 2)]
    assert pairs(saved("site,pot,v", "A,a,1", "A,b,2", "A,Sum,3")) == [(1, 2)]


def test_subtotals_form_no_group(saved):
    rows = ["pot,v", "a,1", "a,2", "Total,3", "b,4", "b,5", "Total,9"]
    assert pairs(saved(*rows), group="pot") == [(1, 2), (4, 5)]


@pytest.mark.parametrize("label", ["mean flow", "Sum"])
def test_a_group_is_not_dropped_as_a_summary(saved, label):
    with pytest.raises(InputError, match=r"line 5: .* a summary or a group"):
        pairs(saved("pot,v", "low,1", "low,2", f"{label},3", f"{label},4"), group="pot")


def test_no_pair_spans_a_row_that_may_be_data(saved):
    assert pairs(saved("a,v", "x,1", "y,2", "average of two,3", "z,4", "w,5")) == [(1, 2), (4, 5)]
    rows = ["dose,v", "1,1", "1,2", "max,3", "max,4"]
    assert pairs(saved(*rows), group="dose") == [(1, 2), (3, 4)]


def test_a_count_is_no_time_of_day(saved):
    path = saved("step,v", *(f"{t},{k}" for k, t in enumerate([30, 40, 50, 100, 110])))
    assert pairs(path) == [(0, 1), (1, 2), (3, 4)]


def test_names_and_remarks_are_no_summaries(saved):
    rows = ["who,v,note", "Al,1,", "Max,2,mean of two", "SD,3,average"]
    assert pairs(saved(*rows)) == [(1, 2), (2, 3)]
    with pytest.raises(InputError, match="line 3"):
        pairs(saved("t,v", "1,1", "2,max", "3,2"))


def test_a_run_starts_with_the_oldest_value(saved):
    table = read_run(saved("year,v", "2003,3", "2002,2", "2001,1"))
    assert (list(table.columns[0]), table.lines.tolist()) == ([1, 2, 3], [4, 3, 2])
    assert list(read_run(saved("v", "", "1", "", "2")).columns[0]) == [1, 2]


@pytest.mark.parametrize(
    ("rows", "line"),
    [
        (["y", '""', "1", "2"], 2),
        (["y", "", "1", "2"], 2),
        (["t,y", "0,", "1,1", "2,2"], 2),
        (["y", "1", "NA", "2"], 3),
        (["y", "1", "2", "", "3"], 5),
        (["t,y", "0,1", "1,1", "3,2", "4,2"], 4),
    ],
)
def test_a_run_has_no_gap(saved, rows, line):
    with pytest.raises(InputError, match=f"line {line}: .* no gap"):
        read_run(saved(*rows))


@pytest.mark.parametrize(
    "times",
    [
        ["0930", "0945", "1000", "1015"],
        ["930", "945", "1000", "1015"],
        ["2200", "2300", "0000", "0100"],
        ["59:58.5", "59:59.5", "1:00:00.5", "1:00:01.5"],
        ["06/15/67", "06/15/68", "06/15/69", "06/15/70"],
        [f"2024-11-03 {t}" for t in ("00:00 EDT", "01:00 EDT", "01:00 EST", "02:00 EST")],
        [f"Sun Mar 31 2024 0{h}:00:00 GMT+0{z}00" for h, z in ((0, 1), (1, 1), (3, 2), (4, 2))],
        [f"2024-03-31T0{h}:00:00-0{z}:30" for h, z in ((0, 4), (1, 4), (3, 3), (4, 3))],
        ["11:30 AM", "12:00 PM", "12:30 PM", "1:00 PM"],
        ["May 1st 2024", "May 2nd 2024", "May 3rd 2024", "May 4th 2024"],
        ["1900", "1950", "2000", "2050"],
    ],
    ids=lambda times: times[0],
)
def test_even_times_have_no_gap(saved, times):
    path = saved("time,v", *(f"{time},{k}" for k, time in enumerate(times)))
    assert pairs(path) == [(0, 1), (1, 2), (2, 3)]


def test_the_time_can_be_named_or_left_out(saved):
    path = saved("t,when,v", "1,9,1", "1,8,2", "1,7,3", "1,5,4")
    with pytest.raises(InputError, match="`time`"):
        pairs(path, "v")
    assert pairs(path, "v", time="none") == [(1, 2), (2, 3), (3, 4)]
    assert pairs(path, "v", time="when") == [(3, 2), (2, 1)]


def test_a_series_keeps_its_dates_and_groups(saved):
    rows = ["31/01/2024,a,3", "30/01/2024,b,2", "30/01/2024,a,1"]
    series = read_pairs(saved("date,pot,v", *rows), series=True, group="pot").series
    assert [series.when(row) for row in range(3)] == ["2024-01-30", "2024-01-30", "2024-01-31"]
    assert [series.labels[code] for code in series.groups] == ["a", "b", "a"]


@pytest.mark.parametrize("step", [2, 1.5, 7])
def test_groups_with_different_steps_are_not_pooled(saved, step):
    rows = [f"{k},a,1" for k in range(5)] + [f"{step * k},b,2" for k in range(12)]
    with pytest.raises(InputError, match=f"steps differ, with 1 in 'a' and {step} in 'b'"):
        pairs(saved("day,pot,v", *rows), group="pot")


@pytest.mark.parametrize("days", [[0, 1, 2], [0, 1, 2.5, 3.2, 4.6, 5.4, 7]])
def test_short_or_uneven_groups_must_agree_too(saved, days):
    rows = [f"{scale * day},{pot},1" for pot, scale in (("a", 1), ("b", 7)) for day in days]
    with pytest.raises(InputError, match="steps differ"):
        pairs(saved("day,pot,v", *rows), group="pot")
