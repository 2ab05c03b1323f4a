"""`certify_each`: one verdict for each group of samples, or each window of a series."""

from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

from exactconley.certificates.certificate import Certificate
from exactconley.certificates.certify import certify
from exactconley.dynamics.findings import Finding, disjoint_attractors
from exactconley.errors import InputError, shown
from exactconley.exact.arguments import checked_confidence, checked_executor
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.numbers import Number, decimal_context, text, whole
from exactconley.exact.series import Series
from exactconley.exact.words import counted
from exactconley.plot.each import groups_figure, windows_figure
from exactconley.progress import track
from exactconley.report.findings import at_least
from exactconley.report.layout import Section
from exactconley.report.verdict import Verdict
from exactconley.tables.parts import Part, groups
from exactconley.tables.table import Cell, Table
from exactconley.tables.workers import in_order

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ABOUT = ("label", "from", "to", "values")  # The cells that say what a row is about.
_LEAST_WINDOW = 4  # Fewer values can show nothing.


@dataclass(frozen=True, eq=False)
class SampleRow:
    """The verdict on one part. Only a proved one has a probability and intervals."""

    part: Part = field(repr=False)
    options: dict[str, Any] = field(repr=False)
    verdict: Verdict
    probability: Enclosure | None = None
    # Where the findings behind the verdict lie: exactly, and rounded outward in words.
    intervals: tuple[tuple[Fraction, Fraction], ...] = field(default=(), repr=False)
    place: str = ""
    # Why the part could not be read or fitted.
    problem: str = ""

    @classmethod
    def refused(cls, part: Part, options: dict[str, Any], problem: str) -> "SampleRow":
        """The row of a part that could not be read or fitted."""
        verdict = Verdict("undecided", None, False, f"Undecided: {problem}.")
        return cls(part, options, verdict, problem=problem)

    @property
    def label(self) -> str | None:
        """The text of its group's cell."""
        return self.part.label

    @cached_property
    def certificate(self) -> Certificate:
        """The whole result, which is worked out again when it is first asked for."""
        return _certify(self.part, **self.options)

    def cells(self) -> dict[str, Cell]:
        series, start, end = self.part.samples, None, None
        if isinstance(series, Series) and series.times is not None and series.groups is None:
            start, end = series.when(0), series.when(len(series) - 1)
        verdict, chance = self.verdict, self.probability
        return {
            "label": self.label,
            "from": start,
            "to": end,
            "values": len(self.part.values),
            "verdict": verdict.kind,
            "period": verdict.period,
            "proved": verdict.proved,
            "probability": Fraction(chance.rounded(6).lower) if chance else None,
            "intervals": self.place,
            "sentence": verdict.sentence,
        }

    def to_dict(self) -> dict[str, Any]:
        cells = self.cells()
        return {
            **{name: cells[name] for name in (*_ABOUT, "sentence")},
            "verdict": self.verdict.to_dict(),
            "probability": self.probability and self.probability.to_dict(),
            "intervals": [[text(low), text(high)] for low, high in self.intervals],
        }


@dataclass(frozen=True, eq=False, repr=False)
class SampleTable(Table[SampleRow]):
    """A row for each group or window. ``summary`` says what was read, if it was a file."""

    windowed: bool
    summary: str

    @property
    def together(self) -> Decimal:
        """A lower bound on the probability that all the proved verdicts hold."""
        # Bonferroni's inequality needs no independence, so the windows may overlap.
        risk = sum(1 - Fraction(row.probability.lower) for row in self if row.probability)
        least = max(Fraction(0), 1 - Fraction(risk))
        return decimal_context(6).divide(least.numerator, least.denominator)

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "together": str(self.together)}

    def sections(self) -> list[Section]:
        rows = [_printed(row) for row in self]
        header = [name for name in rows[0] if any(row[name] for row in rows)]
        sections = [
            Section(rows=[(self._headline(),)]),  # A row is never wrapped.
            Section(rows=[[row[name] for name in header] for row in rows], header=header),
        ]
        if (proved := sum(row.verdict.proved for row in self)) > 1:
            words = (
                "Each probability is a lower bound for its own row alone, under that row's model. "
                f"The {proved:,} proved verdicts all hold together with probability at least "
                f"{decimal_context(4).plus(self.together)}. A higher confidence raises that."
            )
            sections.append(Section(words))
        return sections

    def _headline(self) -> str:
        tally = Counter(_in_brief(r.verdict) if r.verdict.proved else r.verdict.kind for r in self)
        proved = {_in_brief(row.verdict) for row in self if row.verdict.proved}
        undecided = tally.pop("undecided", 0)
        words = [f"{counted(len(self), 'window' if self.windowed else 'group')}."]
        for lead, sure in (("Proved", True), ("Estimated", False)):
            kinds = [f"{k} in {n:,}" for k, n in tally.most_common() if (k in proved) == sure]
            words += [f"{lead}: {', '.join(kinds)}."] * bool(kinds)
        return " ".join(words + [f"Undecided: {undecided:,}."] * bool(undecided))

    def figure(self) -> "Figure":
        if self.windowed:
            return windows_figure([(row.label, row.part.samples, row.verdict) for row in self])
        return groups_figure(
            [(row.label or "", row.part.samples, row.part.values, row.verdict) for row in self]
        )


def certify_each(
    samples: Any,
    *,
    window: int | None = None,
    lags: int | None = None,
    sigma2: Number = None,
    space: Any = None,
    confidence: Number = "0.95",
    executor: Executor | None = None,
    **reading: Any,
) -> SampleTable:
    """`certify` each group apart, and with ``window`` each stretch of so many values.

    ``samples`` is one series, a pandas groupby, or a mapping from labels to series or to pairs
    ``(x, y)``. It may also be a file's name, with the arguments of `read_pairs` and ``each``, the
    columns that label the groups. A group that cannot be read or fitted gets a row that says why.
    An ``executor`` shares out the rows.
    """
    checked_confidence(confidence)
    executor = checked_executor(executor)
    lags = None if lags is None else whole(lags, "`lags`", 1, 3)
    options = {"lags": lags, "sigma2": sigma2, "space": space, "confidence": confidence}
    parts, summary = groups(samples, reading, lags)
    if window is not None:
        size = whole(window, "`window`", _LEAST_WINDOW)
        parts = [piece for part in parts for piece in part.windows(size)]
    done = in_order(partial(_row, options), parts, executor)
    rows = list(track(done, "certifying", len(parts)))
    if not rows:
        raise InputError("there is no group to certify")
    if all(row.problem for row in rows):  # The fault then lies with the options or the file.
        label = rows[0].label
        raise InputError(f"every group failed; in {shown(label)}, " * bool(label) + rows[0].problem)
    return SampleTable(rows, window is not None, summary)


def _certify(part: Part, lags: int | None, **options: Any) -> Certificate:
    if part.samples is None:
        raise InputError(part.problem)
    x, y = part.samples.pairs(lags or 1) if isinstance(part.samples, Series) else part.samples
    return certify(x, y, **options)


def _row(options: dict[str, Any], part: Part) -> SampleRow:
    try:
        result = _certify(part, **options)
    except InputError as error:
        return SampleRow.refused(part, options, str(error))
    if not (verdict := result.verdict).proved:
        return SampleRow(part, options, verdict)
    main = _behind(verdict, result.findings)
    intervals = tuple(pair for finding in main for pair in finding.intervals)
    place = "; ".join(filter(None, (finding.place() for finding in main)))
    return SampleRow(part, options, verdict, result.probability, intervals, place)


def _behind(verdict: Verdict, findings: list[Finding]) -> list[Finding]:
    """The findings that say where the verdict happens. Chaos that samples force has none."""
    if verdict.kind == "chaotic":
        return sorted((f for f in findings if f.entropy), key=lambda f: -(f.entropy or 0))[:1]
    return disjoint_attractors(findings)


def _in_brief(verdict: Verdict) -> str:
    kind, period = verdict.kind, verdict.period
    if verdict.proved or kind == "undecided":
        return f"period {period}" if period else kind
    return f"{kind}{f' every {period:.3g}' if kind == 'repeats' else ''} (an estimate)"


def _printed(row: SampleRow) -> dict[str, str]:
    cells = row.cells()
    return {
        **{name: " ".join(str(cells[name] or "").split()) for name in _ABOUT},
        "verdict": _in_brief(row.verdict),
        "probability": at_least(row.probability, 4) if row.probability else "",
        "where, or why not": row.place or row.problem,
    }
