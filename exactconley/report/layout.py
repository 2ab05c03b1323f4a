"""Sections of a report, and their layout as text or HTML."""

from collections.abc import Iterable, Sequence
from html import escape
from textwrap import fill
from typing import NamedTuple


class Section(NamedTuple):
    """A sentence, a table under it, or both."""

    lead: str = ""
    rows: Sequence[Sequence[str]] = ()
    header: Sequence[str] = ()


def as_text(sections: Iterable[Section]) -> str:
    """Plain text with aligned columns."""
    parts = []
    for lead, rows, header in sections:
        table = [header, *rows] if header else rows
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [fill(lead, 96, break_long_words=False, break_on_hyphens=False)] if lead else []
        for row in table:
            cells = "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
            lines.append(f"{'  ' if lead else ''}{cells}".rstrip())
        parts.append("\n".join(lines))
    return "\n\n".join(parts)


def as_html(sections: Iterable[Section]) -> str:
    """An HTML fragment, in which all content is escaped."""
    parts = []
    for lead, rows, header in sections:
        lines = [_row("th", header)] if header else []
        lines += [_row("td", row) for row in rows]
        parts += [f"<p>{escape(lead)}</p>"] if lead else []
        parts += [f"<table>{''.join(lines)}</table>"] if lines else []
    return f"<div>{''.join(parts)}</div>"


def _row(tag: str, cells: Sequence[str]) -> str:
    inner = "".join(f'<{tag} style="text-align:left">{escape(cell)}</{tag}>' for cell in cells)
    return f"<tr>{inner}</tr>"
