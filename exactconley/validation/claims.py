"""`check`: a verdict on each claim of another implementation. spec/claims.md has the format."""

import os
from collections.abc import Iterator, Mapping, Set
from fractions import Fraction
from functools import cache, partial
from typing import Any

from exactconley.dynamics.line.claims import Claims
from exactconley.dynamics.line.finest import given_lattice
from exactconley.dynamics.line.lattice import Lattice
from exactconley.dynamics.line.samples import Samples
from exactconley.errors import InputError
from exactconley.exact.column import Column
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.numbers import text
from exactconley.files.documents import read_json
from exactconley.files.storage import PathLike, label, located
from exactconley.models.brownian.model import known_variance
from exactconley.models.choice import model_for
from exactconley.models.model import LineModel, Precision
from exactconley.progress import track
from exactconley.validation.fields import claimed_run, fields, items, position
from exactconley.validation.morse_graph import judge_morse_graph
from exactconley.validation.probabilities import Tolerance, Truth, judge_probability
from exactconley.validation.report import ClaimsReport, Judgement
from exactconley.validation.tiles import judge_tiles

_OPTIONAL = ("sigma2", "blocks", "domain", "tolerance", "relative_tolerance", "name")


def check(claims: Mapping[str, Any] | PathLike) -> ClaimsReport:
    """Judge a claims file, given as a path or as its content. ``example:6.2`` is a bundled one.

    >>> print(check("example:6.1"))
    refuted    claims.probability: claimed 0.8586; the true value is in [0.85819918, 0.85819919]
    0 confirmed, 1 refuted, 0 undecided
    """
    if not isinstance(claims, str | os.PathLike):
        return ClaimsReport(tuple(_judge(claims)))
    document = read_json(located(claims, ".json"))
    try:
        return ClaimsReport(tuple(_judge(document)))
    except InputError as error:
        raise InputError(f"{label(claims)}: {error}") from None


def _judge(document: Any) -> Iterator[Judgement]:
    if isinstance(document, Mapping) and "formula" in document:
        return judge_morse_graph(document)
    return _ClaimsFile(document).judge()


class _ClaimsFile:
    """The model that a file describes. Only claims that need sigma2 or blocks require them."""

    def __init__(self, document: Any) -> None:
        given = fields(document, "the top level", ("samples", "claims"), _OPTIONAL)
        kinds = ("probability", "failure", "edges", "tiles")
        self.claims = fields(given["claims"], "claims", optional=kinds)
        self.tolerance = Tolerance.of(given.get("tolerance"), given.get("relative_tolerance"))
        columns = fields(given["samples"], "samples", ("x", "y"))
        x, y = (Column.of(columns[k], f"samples.{k}") for k in "xy")
        self.samples = Samples.of(x, y)
        self._model = self._lattice = None
        if given.get("sigma2") is not None:
            self._model = model_for(self.samples.x, self.samples.y, given["sigma2"])
        if given.get("blocks") is not None:
            self._lattice = given_lattice(
                self.samples, given["blocks"], given.get("domain"), "blocks[{}]"
            )

    @property
    def model(self) -> LineModel:
        if self._model is None:
            raise InputError("sigma2: the field is missing, and a probability needs it; add it")
        return self._model

    @property
    def lattice(self) -> Lattice:
        if self._lattice is None:
            raise InputError('blocks: the field is missing; give a list, [] for none, or "finest"')
        return self._lattice

    def judge(self) -> Iterator[Judgement]:
        chances = cache(self._lattice_chances)
        for kind, value in self.claims.items():
            if kind == "tiles":
                yield from judge_tiles(value, self.lattice)
            elif kind == "edges":
                if not (edges := items(value, "claims.edges", "a list of objects")):
                    raise InputError("claims.edges: the list is empty; add an edge, or remove it")
                for name, entry in track(edges, "edges"):
                    yield from self._judge_edge(entry, name)
            else:
                truth = chances if kind == "probability" else _complement(chances)
                yield judge_probability(value, f"claims.{kind}", truth, self.tolerance)

    def _judge_edge(self, entry: Any, name: str) -> Iterator[Judgement]:
        claims = dict(fields(entry, name, ("edge",), ("stay", "escape", "band", "f_mu")))
        n = position(claims.pop("edge"), f"{name}.edge", 1, self.samples.edges)
        if not claims:
            raise InputError(f"{name}: nothing is claimed; add stay, escape, band or f_mu")
        if "f_mu" in claims:
            yield _judge_f_mu(claims.pop("f_mu"), f"{name}.f_mu", self.samples, n)
        if not claims:
            return
        if not self.lattice.domain.holds((n - 1, n)):
            raise InputError(f"{name}: edge {n} is outside the domain, so it has only an f_mu")
        band = self.lattice.band(n)
        chances = cache(partial(self._edge_chances, n))
        for kind, value in claims.items():
            place = f"{name}.{kind}"
            if kind == "band":
                run = claimed_run(self.samples, value, place)
                right = run is not None and self.samples.interval(run) == band
                ends = [text(end) for end in band]
                reason = "the band of edge {} is ({}, {})".format(n, *ends)
                yield Judgement(place, "confirmed" if right else "refuted", reason, ends)
            else:
                truth = chances if kind == "stay" else _complement(chances)
                yield judge_probability(value, place, truth, self.tolerance)

    def _lattice_chances(self, digits: int) -> tuple[Enclosure, Enclosure]:
        chances = self.model.chances(Claims(self.lattice), Precision(digits), Fraction(0))
        return chances.probability, chances.failure

    def _edge_chances(self, n: int, digits: int) -> tuple[Enclosure, Enclosure]:
        edge = known_variance(self.model, "an edge's probability").edge(
            self.lattice, n, Precision(digits, "arb")
        )
        return edge.stay, edge.escape


def _complement(truth: Truth) -> Truth:
    return lambda digits: truth(digits)[::-1]


def _judge_f_mu(value: Any, name: str, samples: Samples, n: int) -> Judgement:
    entries = items(
        list(value) if isinstance(value, Set) else value, name, "a list of edge numbers"
    )
    claimed = {position(k, place, 0, samples.edges + 1) for place, k in entries}
    true = samples.f_mu(n)
    # The two outsides, 0 and N + 1, are not edges of the paper's, so they may be left out.
    inside = range(max(1, true.start), min(samples.edges + 1, true.stop))
    right = all(k in true for k in claimed) and all(k in claimed for k in inside)
    met = f"edges {true[0]} to {true[-1]}" if len(true) > 1 else f"edge {true[0]} alone"
    reason = f"the image of edge {n} meets {met}"
    truth = {"first": true[0], "last": true[-1]}
    return Judgement(name, "confirmed" if right else "refuted", reason, truth)
