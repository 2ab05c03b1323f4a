"""Verdicts for many real series. The times are CPU times.

``python -m benchmarks.each FOLDER`` reads these files, which are not bundled, from a folder:

- populations.csv (id, step, count): the Global Population Dynamics Database, as cleaned by Rogers,
  Johnson and Munch (2022);
- whole-hearts.csv (recording, beat, interval): recordings that start to alternate, and
  chick-heart.csv (kind, recording, beat, interval), whose controls never do (Bury et al., 2023).
"""

import sys
from collections import Counter
from pathlib import Path

from benchmarks.timing import cpu_seconds, table
from exactconley import certify_each

WINDOW = {"series": "interval", "window": 60}


def measured(name, path, keep="", **options):
    start = cpu_seconds()
    rows = certify_each(path, **options)
    seconds = f"{cpu_seconds() - start:.1f} s"
    rows = [row for row in rows if (row.label or "").startswith(keep)]
    cycling = {row.label for row in rows if row.verdict.proved and row.verdict.period == 2}
    kinds = Counter("unread" if row.problem else row.verdict.kind for row in rows).most_common()
    verdicts = ", ".join(f"{count} {kind}" for kind, count in kinds)
    return name, len({row.label for row in rows}), len(cycling), verdicts, seconds


def rows(folder):
    yield measured("the bundled heart, in windows", "example:whole-heart", **WINDOW)
    for name, file, options in (
        ("populations", "populations.csv", {"each": "id", "series": "count"}),
        ("whole hearts, in windows", "whole-hearts.csv", {"each": "recording", **WINDOW}),
        ("controls", "chick-heart.csv", {"each": "kind,recording", "keep": "control", **WINDOW}),
    ):
        if folder and (path := next(Path(folder).rglob(file), None)):
            yield measured(name, path, **options)


def main(folder=None) -> None:
    table(("Data", "Series", "With period 2", "Rows", "Time"), rows(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
