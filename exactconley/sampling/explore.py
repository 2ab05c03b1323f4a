"""`explore` and `suggest`: choosing where to evaluate an expensive map."""

from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from fractions import Fraction
from typing import Any

import numpy as np

from exactconley import limits
from exactconley.certificates.certify import certify_under, warned
from exactconley.certificates.line import LineCertificate
from exactconley.certificates.searching import searched
from exactconley.errors import InputError, shown
from exactconley.exact.arguments import checked_confidence, listed
from exactconley.exact.column import Column
from exactconley.exact.numbers import Number, nearest_float, rational, whole
from exactconley.models.brownian.model import known_variance
from exactconley.models.choice import model_for, start_for
from exactconley.models.guide import SmoothGuide
from exactconley.models.model import LineModel, Precision
from exactconley.models.result import LineResult
from exactconley.progress import track
from exactconley.sampling.bridges import next_places
from exactconley.sampling.evaluations import Evaluations
from exactconley.sampling.gaps import in_jumps, in_widest_gaps, replicate
from exactconley.sampling.smooth import aimed_places

# A batch is at most one in this many of the samples so far, and of those left. Smaller ones aim
# better, and each costs a search.
_BATCHES = 3


def explore(
    f: Callable[[float], Number],
    interval: tuple[Number, Number],
    *,
    budget: int,
    sigma2: Number = None,
    space: Any = None,
    confidence: Number = "0.95",
    samples: Any = None,
    executor: Executor | None = None,
    batch: int = 1,
) -> LineCertificate:
    """Evaluate ``f`` at most ``budget`` times on ``interval``, and certify what that shows.

    ``sigma2`` and ``space`` are as in `certify`; without ``sigma2``, ``f`` may be noisy.
    ``samples`` are earlier ones, as ``(x, y)`` or a certificate's; they cost nothing. Places are
    chosen at least ``batch`` at a time, and ``executor`` evaluates each batch. If the work stops
    early, the exception holds every evaluation in ``.samples``, and names a file that has them.

    >>> explore(lambda x: 3.2 * x * (1 - x), (0.02, 0.99), budget=10).findings[0]
    <finding: an attractor that cycles through 2 intervals, ...>
    """
    ends = [
        nearest_float(rational(end, "interval")) for end in listed(interval, "interval", "(lo, hi)")
    ]
    if len(ends) != 2 or not 1e-20 < ends[1] - ends[0] < 1e20:
        raise InputError(f"interval: {shown(interval)} must be (lo, hi), 1e-20 to 1e20 apart")
    known = Evaluations(f, executor, samples, (ends[0], ends[1]))
    missing = [end for end in ends if end not in known]
    fewest = start_for(sigma2, 0).fewest
    needed = max(len(missing), fewest - len(known))
    budget = whole(budget, "budget", needed, limits.EVALUATIONS)
    batch, level = whole(batch, "batch", 1), checked_confidence(confidence)
    total = len(known) + budget
    # A trial with made-up values finds what is wrong with the options before anything is spent.
    x, y = known.columns()
    trial = [
        place for place in np.linspace(ends[0], ends[1], fewest).tolist() if place not in known
    ]
    model_for([*x, *trial], [*y, *trial], sigma2, None, space)

    with known.rescued():
        start = min(budget, max(batch, start_for(sigma2, total).even - len(known), needed))
        inner = np.linspace(ends[0], ends[1], start - len(missing) + 2)[1:-1].tolist()
        known.add(missing + [float(f"{x:.15g}") for x in inner])
        for _ in track(iter(lambda: len(known) < total, False), "exploring"):
            left = total - len(known)
            count = min(left, max(batch, min(len(known), left + 2) // _BATCHES))
            x, y = known.columns()
            if not known.add(_places(x, y, sigma2, space, level, count, left, batch)):
                break
        model = model_for(*known.columns(), sigma2, None, space)
        return warned(certify_under(model, None, None, level, Precision()))


def suggest(
    x: Any,
    y: Any,
    *,
    sigma2: Number = None,
    space: Any = None,
    count: int = 5,
    budget: int | None = None,
    confidence: Number = "0.95",
) -> list[float]:
    """The next ``count`` places to measure, most urgent first.

    ``budget`` is how many more measurements can be afforded in all, by default as many as there
    are, and at least ``4 * count``. It decides how rich a description the places aim for.

    >>> from exactconley import read_pairs
    >>> len(suggest(*read_pairs("example:6.3"), sigma2="1/16", count=3))
    3
    """
    x, y = Column.of(x, "x"), Column.of(y, "y")
    count = whole(count, "count", 1, limits.EVALUATIONS)
    budget = max(len(x), 4 * count) if budget is None else whole(budget, "budget", count)
    return _places(
        x, y, sigma2, space, checked_confidence(confidence), count, min(budget, 10**9), count
    )


def _places(
    x: Any,
    y: Any,
    sigma2: Number,
    space: Any,
    confidence: Fraction,
    count: int,
    budget: int,
    least: int,
) -> list[float]:
    """From ``least`` to ``count`` new places. What may change the whole plan comes first, alone."""
    x, y = Column.of(x, "x"), Column.of(y, "y")
    fewest = start_for(sigma2, 0).fewest
    if len(x) == len(y) and 1 < len(np.unique(x.floats)) < fewest:
        return in_widest_gaps(x.floats, count)
    model = model_for(x, y, sigma2, None, space)
    first = in_jumps(x.floats, y.floats) + (
        [] if model.interpolates else replicate(x.floats, y.floats)
    )
    if places := first[:count]:
        count = max(least, len(places))
    if len(places) < count:
        places += _for_the_target(model, confidence, count - len(places), budget)
    places = list(dict.fromkeys(places))
    return places + in_widest_gaps(np.r_[x.floats, places], count - len(places))


def _for_the_target(model: LineModel, confidence: Fraction, count: int, budget: int) -> list[float]:
    if isinstance(guide := next(model.cautious_guides()), SmoothGuide):
        return aimed_places(model, guide, float(1 - confidence), count, budget)
    certified = None
    with suppress(InputError):  # No block yet.
        best = searched(LineResult(model, confidence, Precision(4, "arb")))
        certified = best.lattice if best.reached else None
    sigma2 = known_variance(model, "choosing samples").variance
    return next_places(model.centre, sigma2, confidence, certified, count, budget)
