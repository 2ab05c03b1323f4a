"""Hypothesis strategies, and assertions that test your implementation against this one.

An assertion calls your function with exact Fractions, each of which is also exactly a float64. If
an answer is wrong, it raises AssertionError with a small input on which that happens. It also
fails if no case was decided. Every run says on standard error how many were.
"""

import sys
from collections.abc import Callable, Iterable, Mapping
from copy import deepcopy
from fractions import Fraction
from typing import Any, TypeVar

from exactconley.errors import InputError, shown
from exactconley.exact.enclosure import Enclosure
from exactconley.exact.numbers import Number, text, whole
from exactconley.models.brownian.band import band_probability
from exactconley.shift import shift_equivalence
from exactconley.shift.inputs import coefficient_ring
from exactconley.validation import cases
from exactconley.validation.cases import BridgeCase, LatticeCase, Matrix
from exactconley.validation.claims import check
from exactconley.validation.probabilities import Tolerance, judge_probability
from exactconley.validation.report import Judgement, Vague

try:
    import hypothesis
    from hypothesis import strategies as st
except ImportError as error:
    raise ImportError(
        "exactconley.testing needs Hypothesis; run: pip install hypothesis"
    ) from error

__all__ = [
    "BridgeCase",
    "LatticeCase",
    "assert_band_probability",
    "assert_claims",
    "assert_shift_equivalence",
    "bridges",
    "equivalent_matrices",
    "matrix_pairs",
    "samples",
    "samples_with_blocks",
]

T = TypeVar("T")


def samples(*, max_edges: int = 12) -> st.SearchStrategy[tuple[list[Fraction], list[Fraction]]]:
    """Pairs (x, y) of lists, with x increasing, y strictly inside [x_0, x_N], and many ties."""
    return _strategy(cases.random_samples, whole(max_edges, "max_edges", 1))


def samples_with_blocks(*, max_edges: int = 12) -> st.SearchStrategy[LatticeCase]:
    """(x, y, sigma2, blocks), which `certify` accepts."""
    return _strategy(cases.random_lattice, whole(max_edges, "max_edges", 1))


def bridges(*, inside: bool = True) -> st.SearchStrategy[BridgeCase]:
    """(start, end, lower, upper, variance). Unless ``inside``, ends may be on or past a barrier."""
    return _strategy(cases.random_bridge, inside)


def equivalent_matrices(*, max_size: int = 4) -> st.SearchStrategy[tuple[Matrix, Matrix]]:
    """Pairs that are shift equivalent over Z by construction. The second may be one size larger."""

    def pair(pick: cases.Pick, size: int) -> tuple[Matrix, Matrix]:
        a = cases.random_matrix(pick, size)
        return a, cases.disguised(pick, a)

    return _strategy(pair, whole(max_size, "max_size", 1))


def matrix_pairs(*, max_size: int = 4) -> st.SearchStrategy[tuple[Matrix, Matrix]]:
    """Pairs that are equivalent or nearly so, some of them over Q but not over Z."""
    return _strategy(cases.random_pair, whole(max_size, "max_size", 2))


def assert_band_probability(
    function: Callable[..., Any],
    *,
    returns: str = "stay",
    tolerance: Number = "1e-300",
    relative_tolerance: Number = "1e-9",
    inputs: st.SearchStrategy[BridgeCase] | None = None,
    max_examples: int = 200,
    seed: int = 0,
) -> None:
    """Test ``function(start, end, lower, upper, variance)``, which returns the stay or the escape.

    It may return a number, or an interval ``{"lower": ..., "upper": ...}`` that holds the truth.
    """
    if returns not in ("stay", "escape"):
        raise InputError(f"returns: {shown(returns)} must be 'stay' or 'escape'")
    allowed = Tolerance.of(tolerance, relative_tolerance)

    def judge(case: BridgeCase, answer: Any) -> Iterable[Judgement]:
        def truth(digits: int) -> tuple[Enclosure, Enclosure]:
            true = band_probability(*case[:4], variance=case[4], digits=digits, engine="arb")
            return (true.stay, true.escape) if returns == "stay" else (true.escape, true.stay)

        return [judge_probability(answer, returns, truth, allowed)]

    strategy = bridges() if inputs is None else inputs
    _run(function, BridgeCase._fields, strategy, judge, max_examples, seed)


def assert_claims(
    function: Callable[..., Mapping[str, Any]],
    *,
    tolerance: Number = "1e-300",
    relative_tolerance: Number = "1e-9",
    inputs: st.SearchStrategy[LatticeCase] | None = None,
    max_examples: int = 200,
    seed: int = 0,
) -> None:
    """Test ``function(x, y, sigma2, blocks)``, which returns the ``claims`` of a claims file."""
    Tolerance.of(tolerance, relative_tolerance)
    allowed = {"tolerance": tolerance, "relative_tolerance": relative_tolerance}

    def judge(case: LatticeCase, answer: Any) -> Iterable[Judgement]:
        x, y, sigma2, blocks = case
        model = {"samples": {"x": x, "y": y}, "sigma2": sigma2, "blocks": blocks}
        return check({**model, **allowed, "claims": answer}).judgements

    strategy = samples_with_blocks() if inputs is None else inputs
    _run(function, LatticeCase._fields, strategy, judge, max_examples, seed)


def assert_shift_equivalence(
    function: Callable[[Matrix, Matrix], Any],
    *,
    ring: str | int = "Z",
    inputs: st.SearchStrategy[tuple[Matrix, Matrix]] | None = None,
    max_examples: int = 200,
    seed: int = 0,
) -> None:
    """Test ``function(a, b)``, which returns True, False, or None for undecided."""
    ring = coefficient_ring(ring)

    def judge(pair: tuple[Matrix, Matrix], answer: Any) -> Iterable[Judgement]:
        if answer not in (True, False, None):
            raise InputError(f"{shown(answer)} is not True, False or None")
        if answer is None or (true := shift_equivalence(*pair, ring=ring)).verdict == "undecided":
            return []
        right = true.verdict == ("equivalent" if answer else "different")
        reason = f"claimed {answer}, but they are {true}"
        return [Judgement("equivalent", "confirmed" if right else "refuted", reason)]

    strategy = matrix_pairs() if inputs is None else inputs
    _run(function, ("a", "b"), strategy, judge, max_examples, seed)


def _strategy(make: Callable[[cases.Pick, Any], T], option: Any) -> st.SearchStrategy[T]:
    @st.composite
    def drawn(draw: st.DrawFn) -> T:
        return make(lambda least, most: draw(st.integers(least, most)), option)

    return drawn()


def _run(
    function: Callable[..., Any],
    names: tuple[str, ...],
    inputs: st.SearchStrategy[Any],
    judge: Callable[[Any, Any], Iterable[Judgement]],
    max_examples: int,
    seed: int,
) -> None:
    decided: list[bool] = []  # For each case with no wrong answer, whether a right one was given.

    @hypothesis.seed(whole(seed, "seed", 0))
    @hypothesis.settings(
        max_examples=whole(max_examples, "max_examples", 1),
        database=None,
        deadline=None,
        phases=(hypothesis.Phase.generate, hypothesis.Phase.shrink),
        report_multiple_bugs=False,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(inputs)
    def agrees(case: Any) -> None:
        answer = function(*deepcopy(case))  # The function may change its lists.
        try:
            judgements = list(judge(case, answer))
            faults = [f"{j.claim}: {j.reason}" for j in judgements if j.verdict == "refuted"]
        except InputError as error:
            faults = [str(error)]
        if faults:
            given = ", ".join(f"{k}={_brief(v)}" for k, v in zip(names, case, strict=True))
            raise _WrongAnswer("\n".join([f"wrong at {given}", *faults]))
        decided.append(
            any(j.verdict == "confirmed" and not isinstance(j, Vague) for j in judgements)
        )

    try:
        agrees()
    except _WrongAnswer as smallest:
        print(
            f"exactconley: {sum(decided)} cases were decided and right; one is wrong",
            file=sys.stderr,
        )
        raise AssertionError(*smallest.args) from None
    count = f"{sum(decided)} of {len(decided)} cases were decided"
    print(f"exactconley: {count}", file=sys.stderr)
    if not any(decided):
        raise AssertionError(
            f"{count}, so nothing was tested; None or a wide interval decides nothing"
        )


class _WrongAnswer(Exception):
    """Tells a wrong answer from an error in the function, which passes through."""


def _brief(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_brief, value))}]"
    return text(value) if isinstance(value, Fraction) else str(value)
