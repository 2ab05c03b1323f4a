"""One column of a table as a time series: which value follows which."""

from dataclasses import dataclass

import numpy as np

from exactconley.errors import InputError
from exactconley.exact.column import Column, Indices, Mask
from exactconley.files.body import Body
from exactconley.files.clocks import may_count, time_columns
from exactconley.files.gaps import follow_counter, follow_time
from exactconley.files.rows import numbered_lines
from exactconley.files.storage import PathLike
from exactconley.files.table import Choice, Choices, Sheet


@dataclass(frozen=True, eq=False)
class Found:
    """Values from the oldest on, NaN where missing, and the row that follows each, or -1."""

    values: Column
    name: str
    lines: Indices
    following: Indices
    starts_blank: bool


def read_series(
    path: PathLike, column: Choice, group: Choices, option: str, most: int | None = None
) -> Found:
    """The column that the argument ``option`` chooses. No successor lies across a gap."""
    sheet = Sheet(path, [column] if group is None else [column, group])
    groups, timed = sheet.find(group, "group"), time_columns(sheet)
    index, *more = sheet.find(column, option) or sheet.defaults([option], groups + timed)
    if more or index in groups:
        raise InputError(f"{sheet.name}: `{option}` takes one column, and not that of a group")
    timed = [i for i in timed if i != index and i not in groups]
    # Without a time, the first column or one with a telling name may still count the rows.
    others = [i for i in sheet.numeric if not timed and i != index and i not in groups]
    counters = [i for i in others if may_count(sheet, i) or (i == 0 and not groups)]
    body = Body(sheet, [index, *timed, *counters, *groups], most)
    (values,) = body.columns([index], gaps=True)
    present = ~np.isnan(values.floats)

    codes = _group_codes(body, groups, present)
    order = np.argsort(codes, kind="stable")
    now, then = order[:-1], order[1:]
    runs = _runs(body) + np.cumsum(codes < 0)
    linked = (codes[now] == codes[then]) & (runs[now] == runs[then]) & present[now] & present[then]
    now, then = now[linked], then[linked]

    newest_first, single = False, np.ones(len(now), bool)
    if timed and len(now):
        newest_first, single = follow_time(sheet, body, timed, now, then)
    for counter in counters if len(now) else ():
        single &= follow_counter(sheet, body, counter, now, then)
    blank = _starts_blank(sheet, body)
    following = np.full(len(values), -1)
    if not newest_first:
        following[now[single]] = then[single]
        return Found(values, sheet.name, body.lines, following, blank)
    flipped = np.arange(len(values))[::-1]
    following[flipped[then[single]]] = flipped[now[single]]
    return Found(values.take(flipped), sheet.name, body.lines[flipped], following, blank)


def _group_codes(body: Body, groups: list[int], present: Mask) -> Indices:
    """A number for each row's group; -1 for a row with neither a group nor a value."""
    if not groups:
        return np.zeros(len(present), np.intp)
    labels = list(map("\n".join, zip(*map(body.cells, groups), strict=True)))
    distinct = enumerate(dict.fromkeys(labels))
    known = {label: code if all(label.split("\n")) else -1 for code, label in distinct}
    codes = np.fromiter(map(known.__getitem__, labels), np.intp)
    for row in np.flatnonzero(present & (codes < 0))[:1]:
        empty = next(index for index in groups if not body.cells(index)[row])
        raise InputError(f"{body.place(empty, row)}: the group's cell is empty; fill it in")
    return codes


def _starts_blank(sheet: Sheet, body: Body) -> bool:
    """Whether an empty cell stands above the first value. In one column it is an empty line."""
    if body.lines[0] == 1:
        return False
    _, above = next(numbered_lines(sheet.content, body.lines[0] - 2))
    if above.strip():
        return not above.strip('",;|\t\n ')
    return bool(sheet.header) and len(sheet.names) == 1 and body.lines[0] + 1 not in body.empty


def _runs(body: Body) -> Indices:
    """A number for each row, which goes up at every blank row."""
    empty = np.diff(np.searchsorted(body.empty, body.lines))
    voids = np.diff(np.searchsorted(body.voids, body.lines))
    # Where an empty line follows every row, it is spacing, and a gap takes a second one.
    spacing = int(empty.all())
    return np.concatenate([[0], np.cumsum((empty > spacing) | (voids > 0))])
