"""The search's proposals, certified until one reaches the confidence."""

from dataclasses import replace
from typing import TypeVar

from exactconley.dynamics.line.blocks import Block
from exactconley.dynamics.line.claims import Claims
from exactconley.models.result import LineResult
from exactconley.search.claims import last_resort, proposals

R = TypeVar("R", bound=LineResult)


def searched(blank: R, domain: Block | None = None) -> R:
    """The richest claims found to reach the confidence, or else the search's last resort."""
    blank = replace(blank, searched=True)
    for claims in proposals(blank.model, blank.confidence, domain):
        if (result := blank.claiming(claims, blank.confidence)).reached:
            return result
    lattice = last_resort(blank.model, domain)
    return blank.claiming(Claims(lattice, jumps=blank.model.jumps))
