"""Dates and times of day as seconds from the start of 1604.

A date without a year falls in that leap year, and a time without a date on its first day.
"""

import io
import math
import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from functools import cache, partial
from itertools import chain

import numpy as np

from exactconley.errors import InputError, shown
from exactconley.exact.column import Floats
from exactconley.files.cells import MISSING

ORIGIN = datetime(1604, 1, 1)
DAY = 86_400
YEAR = 366 * DAY

MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:\w*(?:ry|ch|il|ust|ber)|[eyt])?"
_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_NAMED = re.compile(
    rf"(?i)(?<![a-z])(?:{MONTH}|(?:{'|'.join(_WEEKDAYS)})(?:\w*day|s|rs)?)(?![a-z])"
)
_DIGITS = re.compile(
    r"\d\d?([-/.])\d\d?\1\d\d|\d{4}([-/.])\d\d?\2\d|\d{4}[-/][01]\d$|\d\d?/\d{4}$|\d+:\d\d"
    r"|\d{4}\W?[QMW]\d|Q\d\W?\d{4}|\d\d? ?[AaPp][Mm]$"
    r"|\d\d?[-. ]+[^\W\d]{3,9}[-. ]+\d{4}$|\d{4}[^\W\d]\d\d?[^\W\d]"
)
_TIME = re.compile(
    r"T?(?<!\d)(\d+)(?:[:h]([0-5]\d(?:\.\d+)?)(?::([0-5]\d(?:[.,]\d+)?))?|(?= ?[AaPp][Mm]\b))"
    r"(?: ?([AaPp])\.?[Mm]\.?)?(?: ?(Z|UTC|[A-Z]{1,3}T))?(?: ?([-+])(\d\d):?(\d\d)?)?(?: \(.*\))?"
)
_SUMMER_TIME = re.compile(r"\w+DT|[CEW]EST|BST")
# A whole column has one layout, so day and month are never swapped cell by cell.
_LAYOUTS = (
    *("%Y %m %d", "%d %m %Y", "%m %d %Y", "%y %m %d", "%d %m %y", "%m %d %y", "%Y %m", "%m %Y"),
    *("%m %y", "%d %m", "%m %d", "%d %b %Y", "%b %d %Y", "%Y %b %d", "%d %b %y", "%b %d %y"),
    *("%b %Y", "%Y %b", "%b %y", "%y %b", "%d %b", "%b %d", "%b"),
)


def looks_dated(cell: str) -> bool:
    """Whether a cell was meant as a date or a time of day.

    >>> [looks_dated(cell) for cell in ("3 May", "1/3/01", "9:30", "1/3", "may be wrong")]
    [True, True, True, False, False]
    """
    named = _NAMED.search(cell) and not re.search("[A-Za-z]{4}|^[A-Za-z ]+$", _NAMED.sub("", cell))
    return bool(named or _DIGITS.match(cell))


def read_dates(text: bytes, place: Callable[[int], str]) -> list[Floats]:
    """Each way of reading a column, such as day first and month first. Missing is NaN."""
    # NumPy is quick, but reads only ISO dates without a zone. One zone for all changes no step.
    iso = re.match(rb"\d{4}-\d\d-\d\d[\d:.T ]*(Z?|[-+][\d:]+)\n", text)
    local = text.replace(iso[1] + b"\n", b"\n") if iso and iso[1] else text
    if iso and local.translate(None, b"0123456789:.T ") == b"--\n" * text.count(b"\n"):
        with suppress(ValueError):
            moments = np.loadtxt(io.BytesIO(local), "M8[us]", delimiter=",", ndmin=1)
            return [(moments - np.datetime64(ORIGIN)) / np.timedelta64(1, "s")]
    # Dates and times of day recur, so where one space or T parts them, each is read once.
    cells, parted = text.decode().split("\n")[:-1], re.match(rb"[\d/.-]+([ T])\d\d?:", text)
    mark = parted[1].decode() if parted else "\n"
    split = (cell.split(mark, 1) if mark in cell else (cell, "0:00") for cell in cells)
    halves = list(chain.from_iterable(split))
    distinct, readings, furthest = dict.fromkeys(halves), [], 0
    for layout in _LAYOUTS:
        day, seconds = cache(partial(_day, layout)), {}
        try:
            for half in distinct:
                seconds[half] = math.nan if half in MISSING else _seconds(half, day)
        except (ValueError, ArithmeticError):
            furthest = max(furthest, halves.index(half) // 2)
            continue
        times = np.fromiter(map(seconds.__getitem__, halves), float)
        readings.append(times[::2] + times[1::2])
        if day.cache_info().currsize <= 1:  # It only saw times of day, so layouts are all alike.
            break
    if not readings:
        raise InputError(
            f"{place(furthest)}: {shown(cells[furthest])} cannot be read as a time; write the "
            "column as numbers or like 2024-01-31 14:30, or give `time` another column or none"
        )
    return readings


def _seconds(cell: str, day: Callable[[str], float]) -> float:
    with suppress(ValueError):
        moment = datetime.fromisoformat(f"{cell[:8]}T{cell[8:]}" if cell[8:].isdigit() else cell)
        return (moment - (ORIGIN.replace(tzinfo=UTC) if moment.tzinfo else ORIGIN)).total_seconds()
    if not (time := _TIME.search(cell)):
        return day(cell)
    hours, minutes, seconds = (float(part.replace(",", ".")) for part in time.groups("0")[:3])
    half, zone, sign, *offset = time.groups("")[3:]
    if "." in (time[2] or ""):  # 59:45.5 is a stopwatch's minutes and seconds.
        hours, minutes, seconds = 0, hours, minutes
    if half:
        hours = hours % 12 + 12 * (half in "Pp")
    # Only changes of the offset matter, so of a zone's name only whether it is summer time.
    ahead = int(sign + offset[0]) + int(f"{sign}0{offset[1]}") / 60 if sign else 0
    hours -= ahead if sign else bool(_SUMMER_TIME.fullmatch(zone))
    return day(cell.replace(time[0], " ")) + 3600 * hours + 60 * minutes + seconds


def _day(layout: str, written: str) -> float:
    written = re.sub(r"(?i)Q+([1-4])", lambda quarter: f" {3 * int(quarter[1]) - 2} ", written)
    written = re.sub(r"^(\d{4})M?(\d\d)$|(?<=\d)(?:st|nd|rd|th)\b", r"\1 \2", written)
    words = re.findall(r"\d+|[^\W\d]+", _NAMED.sub(lambda name: name[0][:3].lower(), written))
    date = " ".join(word for word in words if word not in _WEEKDAYS)
    if not date:
        return _WEEKDAYS.index(words[0]) * DAY if words else 0
    if "y" not in layout.lower():
        date, layout = f"{date} {ORIGIN.year}", f"{layout} %Y"
    return (datetime.strptime(date, layout) - ORIGIN).total_seconds()
