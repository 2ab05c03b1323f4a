"""What a certificate says, read from its fields once the checker has proved them all."""

import textwrap
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from typing import Any, Self

from exactconley.checker.assumptions import Assumptions, decimal_text
from exactconley.checker.boxes.boxes import lies_in
from exactconley.checker.enclosures import Stated, is_reached
from exactconley.checker.reading import bound, number, numbers

# The keys of a finding that say what it claims. Its other keys are its witness.
_CLAIMS = {
    "period": "of period {}",
    "period_divides": "of a period that divides {}",
    "entropy": "with entropy at least {}",
    "attractors": "of {} attractors",
    "tile": "from tile {}",
    "to": "to tile {}",
}
# The text lists so many findings, and so many intervals of each. The JSON has them all.
_LISTED, _LISTED_INTERVALS = 12, 3
# The kinds whose bounds are those of one point of an orbit.
_LOCATED = "stable-orbit", "saddle-orbit", "repelling-orbit"
_WIDTH = 100
# Unless the probability is above this, the claims may as well be false as true.
_LIKELY = Decimal("0.5")
_CERTAIN = Decimal(1), Decimal(1)
_DOWN, _UP = (
    Context(6, rounding, MIN_EMIN, MAX_EMAX, traps=[]) for rounding in (ROUND_FLOOR, ROUND_CEILING)
)

Finding = dict[str, Any]


@dataclass(frozen=True)
class Statement:
    """What was proved: under ``model``, the ``findings`` hold together with this ``probability``.

    So do the order and the indices of so many tiles or Morse ``sets``. The probability is rounded
    outward. ``confidence`` and ``reached`` are None if no confidence is stated.
    """

    findings: tuple[Finding, ...]
    sets: int
    probability: tuple[Decimal, Decimal]
    confidence: str | None
    reached: bool | None
    model: Assumptions

    @classmethod
    def of(cls, document: dict[str, Any], model: Assumptions) -> Self:
        """The statement of a document that is proved."""
        if document["format"] == "exactconley-forced":
            return cls(tuple(_forced_findings(document)), 0, _CERTAIN, None, None, model)
        findings = tuple(_findings(document))
        sets = len(document["tiles" if "tiles" in document else "morse_sets"])
        if "formula" in document:
            return cls(findings, sets, _CERTAIN, None, None, model)
        holds, fails = (Stated.of(document[key], key) for key in ("probability", "failure"))
        lower = max(Decimal(0), _DOWN.plus(holds.lower), _DOWN.subtract(1, fails.upper))
        upper = min(Decimal(1), _UP.plus(holds.upper), _UP.subtract(1, fails.lower))
        level = document.get("confidence")
        reached = None if level is None else is_reached(number(level, "confidence"), holds, fails)
        return cls(findings, sets, (lower, upper), level, reached, model)

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return {
            "findings": list(self.findings),
            "sets": self.sets,
            "probability": dict(zip(("lower", "upper"), map(_text, self.probability), strict=True)),
            "confidence": self.confidence,
            "reached": self.reached,
            "model": {**self.model._asdict(), "unusual": list(self.model.unusual)},
        }

    def __str__(self) -> str:
        lines = [f"proved: {self._headline()}"]
        lines += [f"  {_words(each)}" for each in self.findings[:_LISTED]] or ["  no findings"]
        if rest := Counter(each["kind"] for each in self.findings[_LISTED:]):
            lines.append("  and more: " + ", ".join(f"{n:,} {kind}" for kind, n in rest.items()))
        if self.sets:
            sets = "1 set" if self.sets == 1 else f"{self.sets:,} sets"
            lines.append(f"  the stated order and Conley indices of {sets}")
        if self.confidence is not None:
            lines.append(
                f"The confidence {self.confidence} is {'' if self.reached else 'NOT '}reached."
            )
        lines.append(f"Assumes {self.model.assumes}.")
        lines += [f"Unusual: {each}." for each in self.model.unusual]
        return "\n".join(
            textwrap.fill(line, _WIDTH, subsequent_indent="    ", break_on_hyphens=False)
            for line in lines
        )

    def _headline(self) -> str:
        lower, upper = self.probability
        model = "an UNUSUAL model" if self.model.unusual else "the stated model"
        if lower == 1:
            return f"under {model}, this is certain:"
        if lower > _LIKELY:
            return f"under {model}, this holds with probability at least {_text(lower)}:"
        return (
            f"only that its probability is in [{_text(lower)}, {_text(upper)}] under {model}, "
            "so this is NOT established:"
        )


def _findings(document: dict[str, Any]) -> Iterator[Finding]:
    """Those of the whole map, and then those of each tile or Morse set."""
    if document.get("complete"):
        yield {"kind": "complete"}
    if "chaos" in document:
        yield _finding({"kind": "chaos"} | document["chaos"])
    for claim in document.get("orbits", []):
        doubt = {} if "kept" in claim or _in_box(claim, document) else {"may_be_outside": True}
        yield _finding({"bounds": claim["points"][0]} | claim) | doubt
    for claim in document.get("findings", []):
        yield _finding(claim)
    for t, tile in enumerate(document.get("tiles", [])):
        for claim in tile.get("findings", []):
            place = {"tile": t} if "to" in claim else {"intervals": tile["intervals"]}
            yield _finding(place | claim)
    for each in document.get("morse_sets", []):
        for claim in each["findings"]:
            yield _finding({"bounds": each["bounds"]} | claim)


def _in_box(orbit: dict[str, Any], document: dict[str, Any]) -> bool:
    box, *points = (
        [numbers(side, "", 2) for side in each] for each in (document["box"], *orbit["points"])
    )
    return all(lies_in(point, box) for point in points)


def _finding(claim: Finding) -> Finding:
    kept = "kind", *_CLAIMS, "intervals", "bounds", "every_interpolant"
    return {key: claim[key] for key in kept if key in claim}


def _forced_findings(document: dict[str, Any]) -> Iterator[Finding]:
    if bound(entropy := document["entropy"]["lower"], "entropy") > 0:
        yield {"kind": "chaos", "entropy": entropy}
    if document["period"] is not None:
        yield {"kind": "periodic-orbit", "period": document["period"]["least"]}
    for each in document["fixed_points"]:
        yield {"kind": "fixed-point", "period": 1, "intervals": [each["interval"]]}


def _words(finding: Finding) -> str:
    if finding["kind"] == "complete":
        return "every orbit that stays in the box tends to one of these periodic orbits"
    words = [finding["kind"].replace("-", " ")]
    if finding.get("period") == 1:
        words[0] = words[0].replace("orbit", "fixed point")
    for key, phrase in _CLAIMS.items():
        if key in finding and not (key == "period" and finding[key] == 1):
            value = finding[key]
            words.append(
                phrase.format(_text(_DOWN.plus(Decimal(value))) if key == "entropy" else value)
            )
    if intervals := finding.get("intervals"):
        more = ", ..." if len(intervals) > _LISTED_INTERVALS else ""
        words.append("in " + ", ".join(map(_interval, intervals[:_LISTED_INTERVALS])) + more)
    elif "bounds" in finding:
        lead = "through " if finding["kind"] in _LOCATED and finding["period"] > 1 else "in "
        words.append(lead + " x ".join(map(_interval, finding["bounds"])))
    if finding.get("may_be_outside"):
        words.append("(perhaps outside the box)")
    if finding.get("every_interpolant"):
        words.append("(certain, for every continuous map through the samples)")
    return " ".join(words)


def _interval(ends: list[str]) -> str:
    """Rounded outward."""
    low, high = (
        _text(context.divide(int(end.p), int(end.q)))
        for context, end in zip((_DOWN, _UP), (number(end, "") for end in ends), strict=True)
    )
    return f"[{low}, {high}]"


def _text(value: Decimal) -> str:
    return decimal_text(value.normalize(_DOWN))
