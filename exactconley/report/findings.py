"""The findings and their probability, alike for every kind of result. Bounds round outward."""

from collections.abc import Sequence
from itertools import groupby

from exactconley.dynamics.findings import KINDS, Finding
from exactconley.dynamics.line.blocks import describe
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.numbers import decimal_text, text
from exactconley.exact.words import abridged
from exactconley.models.result import LineResult, Result
from exactconley.report.layout import Section

_MOST = 30


def listed(result: Result, noun: str) -> Section:
    """What the map has. ``noun`` names a node of the Morse graph."""
    shown, left = _ranked(result.findings)
    rows = []
    for _, group in groupby(shown, lambda f: (f.tile, f.kind, f.every_interpolant)):
        first, *others = group
        lines = [str(each) for each in (first, *others)]
        if first.kind == "periodic-orbit" and len(others) > 1:
            periods = [each.period for each in (first, *others)]
            lines = [f"orbits of least periods {abridged(periods, 12)}"]
        node = "" if first.tile is None else f"{noun} {first.tile}"
        rows += [(node, line + " *" * first.every_interpolant) for line in lines]
    if left := left + max(0, len(rows) - _MOST):
        rows[_MOST:] = [("", f"and {left:,} more, which the JSON lists")]
    if any(each.every_interpolant for each in shown):
        rows.append(("", "(* holds for every continuous map through the samples)"))
    if isinstance(result, LineResult) or not rows:  # On the line, each finding says where it is.
        return Section(_lead(result), [row[1:] for row in rows] or [("no finding",)])
    return Section(_lead(result), rows)


def first_lines(findings: Sequence[Finding], count: int) -> list[str]:
    """The few findings that say most."""
    return [str(each) for each in _ranked(findings)[0][:count]]


def chances(result: Result) -> Section:
    """The enclosures, and whether they reach the confidence."""
    reached = "reached" if result.reached else "NOT reached"
    rows = [
        ("Probability", str(result.probability)),
        ("Failure", str(result.failure)),
        ("Confidence", f"{text(result.confidence)}, {reached}"),
    ]
    if isinstance(result, LineResult) and result.tiles:
        rows.append(("Domain", domain(result)))
    return Section(rows=rows)


def domain(result: LineResult) -> str:
    """The top block."""
    return describe(result.model.centre.sketch, result.domain.runs)


def at_least(enclosure: Enclosure, digits: int = 6) -> str:
    """The lower end, rounded down."""
    return decimal_text(enclosure.rounded(digits).lower)


def _lead(result: Result) -> str:
    subject = result.model.description().subject
    if result.diagnosis.series is not None and len(result.names) == 1:
        subject = subject.replace("mean of y given x", "mean of the next value given this one")
    if result.certain:
        return f"Proved for {subject}. The map has:"
    lead = f"With probability at least {at_least(result.probability)}, {subject} has:"
    return lead if result.reached else f"The confidence is NOT reached. {lead}"


def _ranked(findings: Sequence[Finding]) -> tuple[list[Finding], int]:
    """The first findings in the order of KINDS, less redundant ones; and how many follow."""
    ranked = sorted(findings, key=lambda f: (KINDS.index(f.kind), -(f.entropy or 0)))
    first, rest = ranked[: 4 * _MOST], ranked[4 * _MOST :]
    return [each for each in first if not any(_implies(o, each) for o in first)], len(rest)


def _implies(other: Finding, finding: Finding) -> bool:
    """Whether another finding has the same orbit in places that are no wider, and says as much."""
    if finding.kind not in ("fixed-point", "periodic-orbit") or other.kind == "attractor":
        return False
    if finding.period is None or other.period != finding.period:
        return False
    if finding.every_interpolant > other.every_interpolant:
        return False
    if None not in (other.tile, finding.tile) and other.tile != finding.tile:
        return False
    inner, outer = other.region, finding.region
    inside = all(
        any(all(a <= c and d <= b for (a, b), (c, d) in zip(o, i, strict=True)) for o in outer)
        for i in inner
    )
    return bool(inner) and inside and (other.kind, inner) != (finding.kind, outer)
