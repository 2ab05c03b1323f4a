"""The verdicts on a claims file."""

from collections import Counter
from dataclasses import dataclass
from typing import Any, Literal, NoReturn, TypeAlias, get_args

Outcome: TypeAlias = Literal["confirmed", "refuted", "undecided"]


class _NotABool:
    def __bool__(self) -> NoReturn:
        raise TypeError("a claim can be undecided; write result.verdict == 'confirmed'")


@dataclass(frozen=True)
class Judgement(_NotABool):
    """The verdict on the claim in one field. ``truth`` is the true value as JSON, or None."""

    claim: str
    verdict: Outcome
    reason: str
    truth: Any = None

    def __str__(self) -> str:
        return f"{self.verdict:9}  {self.claim}: {self.reason}"


class Vague(Judgement):
    """The verdict on a claim that says next to nothing, such as a probability in [0, 1]."""


@dataclass(frozen=True)
class ClaimsReport(_NotABool):
    """One judgement for each claim."""

    judgements: tuple[Judgement, ...]

    @property
    def verdict(self) -> Outcome:
        """Refuted if any claim is, else undecided if any is, else confirmed."""
        found = {judgement.verdict for judgement in self.judgements}
        if "refuted" in found:
            return "refuted"
        return "undecided" if "undecided" in found else "confirmed"

    def to_dict(self) -> dict[str, Any]:
        """The JSON form."""
        return {"verdict": self.verdict, "judgements": [dict(vars(j)) for j in self.judgements]}

    def __str__(self) -> str:
        counts = Counter(judgement.verdict for judgement in self.judgements)
        total = ", ".join(f"{counts[verdict]} {verdict}" for verdict in get_args(Outcome))
        return "\n".join([*map(str, self.judgements), total])

    def __repr__(self) -> str:
        return f"<report on {len(self.judgements)} claims: {self.verdict}>"
