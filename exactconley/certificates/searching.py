"""The search's proposals, certified until one reaches the confidence."""

from dataclasses import replace
from typing import TypeVar

from exactconley.dynamics.line.blocks import Block
from exactconley.models.result import LineResult
from exactconley.search.claims import last_resort, proposals

R = TypeVar("R", bound=LineResult)


def searched(blank: R, domain: Block | None = None) -> R:
    """The richest claims found to reach the confidence, or else the search's last resort."""
    blank = replace(blank, searched=True)
    for claims in proposals(blank.model, blank.confidence, domain, blank.diagnosis):
        if (result := blank.claiming(claims, blank.confidence)).reached:
            return result
    return blank.claiming(last_resort(blank.model, domain, blank.diagnosis))
