"""A Gibbs posterior, and the enclosures that it gives."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from flint import arb

from exactconley.errors import InputError, shown
from exactconley.exact.column import Floats
from exactconley.exact.enclosure import Enclosure, ball
from exactconley.exact.formula import Source, read_formula
from exactconley.exact.interval import Interval, quiet
from exactconley.exact.numbers import Number, as_fmpq, positive, whole
from exactconley.exact.reals import on_reals
from exactconley.gibbs import blocks
from exactconley.gibbs.blocks import NO, UNDECIDED, YES, Labels
from exactconley.gibbs.cells import Cells, Problem, total_weight
from exactconley.gibbs.continuous import cost, halved
from exactconley.gibbs.finite import weigh_points
from exactconley.gibbs.priors import Finite, Range, Uniform, closed_range
from exactconley.gibbs.shapes import can_halve, extent, forms, heights
from exactconley.precision import working_precision

_NAMES = ("theta", "start")
_STATE = 2  # It follows those two among the means of a cell.
_DIGITS, _BITS = 15, 512
_SUMMARY = 12  # A mean or a credible interval may take a twelfth of the effort again.
Labeller = Callable[[Cells], Labels]


class GibbsWarning(UserWarning):
    """The enclosures hold, but they are wide, or the prior suits the data badly."""


class CredibleInterval(NamedTuple):
    """A closed interval and its posterior mass."""

    lower: Fraction
    upper: Fraction
    mass: Enclosure


@dataclass(frozen=True, eq=False)
class Posterior:
    """The result of `posterior`. ``notes`` repeats the warnings that it gave.

    ``fits`` is false if even the best point of a finite prior fits the data badly.
    """

    prior: Finite | Uniform = field(repr=False)
    width: Fraction
    _problem: Problem = field(repr=False)
    _cells: Cells = field(repr=False)
    _shift: Fraction = field(repr=False)
    _effort: int = field(repr=False)
    # A bound above |x - y| exp(-psi loss(x, y)), if one is known.
    _reach: float = field(repr=False)
    _tell: Callable[[str], None] = field(repr=False)
    fits: bool = True
    notes: tuple[str, ...] = ()

    @cached_property
    @quiet
    def log_evidence(self) -> Enclosure:
        """log Z_n."""
        return self._log_evidence(Fraction(1))

    @cached_property
    @quiet
    def rate(self) -> Enclosure:
        """-log(Z_n) / n."""
        return self._log_evidence(Fraction(-1, len(self._problem.observations)))

    @cached_property
    @quiet
    def reached(self) -> bool:
        """Whether Z_n is known to a factor of 1 + ``width``, which gives masses that width."""
        with working_precision(_BITS):
            low, high = total_weight(self._cells.log_weights)
            return bool(high <= low * ball(1 + self.width))

    @quiet
    def mass(
        self,
        event: Source | None = None,
        *,
        theta: Any = None,
        start: Any = None,
        state: Any = None,
    ) -> Enclosure:
        """The probability that all the conditions given hold.

        ``event(theta, start)`` is a test, as a function or as text. The others are closed ranges
        ``(lo, hi)``; ``state`` is the state at the last observation.
        """
        tests: list[Labeller] = []
        for i, ends in enumerate((theta, start)):
            if ends is not None:
                tests.append(self._locator(i, [closed_range(ends, _NAMES[i])]))
        if state is not None:
            tests.append(_state_test(closed_range(state, "state")))
        if event is not None:
            tests.append(self._event_test(event))

        def label(cells: Cells) -> Labels:
            labels = np.array([np.full(len(cells), YES), *(test(cells) for test in tests)])
            return np.where((labels == NO).any(axis=0), NO, labels.min(axis=0).clip(UNDECIDED))

        plain = event is None and state is None and (theta is None or start is None)
        return self._shares(label, 1, int(theta is None) if plain else None)[0]

    @quiet
    def marginal(
        self, of: str = "theta", *, bins: int = 20, within: Any = None
    ) -> dict[Range, Enclosure]:
        """Masses by range: ``(v, v)`` for each value of a finite prior, or a box's equal bins."""
        i = _axis(of)
        ends = None if within is None else closed_range(within, "within")
        ranges = self.prior.axes[i].bins(whole(bins, "bins", 1, 10_000), ends)
        ranges = list(dict.fromkeys(ranges))
        shares = self._shares(self._locator(i, ranges), len(ranges), i) if ranges else []
        return dict(zip(ranges, shares, strict=True))

    @quiet
    def mean(self, of: str = "theta") -> Enclosure:
        """The posterior mean of ``"theta"`` or ``"start"``."""
        i = _axis(of)
        mean = self._average(i)
        places = extent(self._cells.shapes, i)
        lo, hi = (self.prior.axes[i].value(p) for p in (places.lo.min(), places.hi.max()))
        support = Enclosure.between(lo, hi, _DIGITS)
        return Enclosure(max(mean.lower, support.lower), min(mean.upper, support.upper))

    @quiet
    def filtered_state(self) -> Enclosure:
        """The posterior mean of the state at the last observation."""
        source = self
        if isinstance(self.prior, Finite) and self._reach == math.inf:
            # Nothing bounds where a dropped orbit ends, so none may be dropped.
            cells, shift = weigh_points(self._problem, self.prior, prune=False)
            source = replace(self, _cells=cells, _shift=shift)
        mean = source._average(_STATE)
        scale = self._problem.data.absolute().hi.max()
        if not float(mean.upper) - float(mean.lower) < 1000 * scale + 1:
            self._tell("unlikely orbits may end far away and widen the mean; use mass(state=...)")
        return mean

    @quiet
    def credible_interval(self, of: str = "theta", *, level: Number = "0.95") -> CredibleInterval:
        """An equal-tailed interval whose mass is proved to be at least ``level``."""
        i, wanted = _axis(of), positive(level, "level")
        if wanted > 1:
            raise InputError(f"level: {shown(level)} is above 1; give a probability such as 0.95")
        cells = self._cells
        lower, upper = np.exp(cells.log_weights - cells.log_weights[1].max())
        places = extent(cells.shapes, i)
        # Floats propose the ends, and `mass` proves them. With no tails, it is exactly 1.
        for share in (0.495, 0.48, 0.45, 0.35, 0):
            tail = share * float(1 - wanted) * lower.sum()
            first, last = _quantile(places, upper, tail), -_quantile(-places, upper, tail)
            ends = self.prior.axes[i].around(first, last)
            mass = self._shares(self._locator(i, [ends]), 1, i, _SUMMARY)[0]
            if mass.lower >= wanted:
                break
        return CredibleInterval(*ends, mass)

    @quiet
    def attractor_block(self, intervals: Any, *, period: int | None = None) -> Enclosure:
        """The probability that T_theta maps the union of ``intervals`` into its interior.

        With ``period=p``, p of the intervals must also map each into the next, in a cycle. If
        T_theta is continuous, they then hold an attractor with an orbit of least period p.
        """
        block = blocks.components(intervals)
        cycle = None if period is None else whole(period, "period", 1)

        def label(cells: Cells) -> Labels:
            sides, back = np.unique(cells.shapes[0] + 1j * cells.shapes[1], return_inverse=True)
            step, axis = self._problem.step, self.prior.axes[0]
            with working_precision(_BITS):
                return blocks.decide(step, axis, sides.real, sides.imag, block, cycle)[back]

        return self._shares(label, 1, 0)[0]

    def _log_evidence(self, factor: Fraction) -> Enclosure:
        with working_precision(_BITS):
            totals = total_weight(self._cells.log_weights)
            ends = [(total.log() - ball(self._shift)) * ball(factor) for total in totals]
            return _between(*(ends if factor > 0 else ends[::-1]))

    def _locator(self, i: int, ranges: list[Range]) -> Labeller:
        """Labels cells by the range that holds them. The ranges follow on without a gap."""
        firsts, lasts = np.array([self.prior.axes[i].window(ends) for ends in ranges]).T

        def locate(cells: Cells) -> Labels:
            places = extent(cells.shapes, i)
            lo, hi = places.lo, places.hi
            j = np.searchsorted(firsts, lo, "right") - 1
            # Most undecided cells lie across one boundary, and can only be in the two sets there.
            edge = (j + 2 >= len(ranges)) | (hi < firsts[np.minimum(j + 2, len(ranges) - 1)])
            across = UNDECIDED - np.where(edge, j + 2, 0)
            rest = np.where((hi < firsts[0]) | (lo > lasts[-1]), len(ranges), across)
            return np.where((j >= 0) & (hi <= lasts[j]), j, rest)

        return locate

    def _event_test(self, event: Source) -> Labeller:
        formula = read_formula(event, "event", _NAMES, event=True)

        def test(cells: Cells) -> Labels:
            values = (form.range() for form in forms(cells.shapes, self.prior.axes))
            fails, holds = formula.bind(Interval)(*values).equal(Interval.point(0.0))
            labels = _labels(np.broadcast_to(holds, len(cells)), fails)
            if isinstance(self.prior, Finite):
                exact = on_reals(formula)
                with working_precision(_BITS):
                    for j in np.flatnonzero(labels == UNDECIDED).tolist():
                        value = exact(*map(as_fmpq, self.prior[j]))
                        labels[j] = _labels(value != 0, value == 0)
            return labels

        return test

    def _settled(self, label: Labeller, axis: int | None, share: int) -> tuple[Labels, Cells]:
        """Labels and cells, after halving those undecided cells of a box that matter."""
        cells, effort = self._cells, self._effort // share
        allowed = cells.log_weights[1].max() + math.log(self.width / 50)
        allowed += np.log(np.exp(cells.log_weights[1] - cells.log_weights[1].max()).sum())
        done = []
        while True:
            labels = label(cells)
            axes = _narrowing(cells.shapes, axis)
            again = (labels < 0) & can_halve(cells.shapes, axes)
            again &= cells.log_weights[1] > allowed - np.log(np.count_nonzero(again))
            affordable, wanted = effort // cost(self._problem), np.flatnonzero(again)
            again[wanted[np.argsort(-cells.log_weights[1, wanted])[affordable:]]] = False
            effort -= int(np.count_nonzero(again)) * cost(self._problem)
            if isinstance(self.prior, Finite) or not again.any():
                done.append((labels, cells))
                return np.hstack([d[0] for d in done]), Cells.joined([d[1] for d in done])
            done.append((labels[~again], cells[~again]))
            cells = halved(self._problem, self.prior, cells[again], axes[again], 0)

    def _shares(
        self, label: Labeller, count: int, axis: int | None, share: int = 2
    ) -> list[Enclosure]:
        """The mass of each of the sets 0 to ``count - 1``.

        A cell labelled UNDECIDED may meet any set; one labelled -2 - i, only sets i - 1 and i.
        """
        labels, cells = self._settled(label, axis, share)
        order = np.argsort(labels, kind="stable")
        names, cuts = np.unique(labels[order], return_index=True)
        groups = np.split(cells.log_weights[:, order], cuts[1:], axis=1)
        shares, nothing = [], (arb(0), arb(0))
        with working_precision(_BITS):
            totals = dict(zip(names.tolist(), map(total_weight, groups), strict=True))
            all_low, all_high = (sum(side, arb(0)) for side in zip(*totals.values(), strict=True))
            for i in range(count):
                low, high = totals.get(i, nothing)
                possible = [totals[j] for j in (i, UNDECIDED, -2 - i, -3 - i) if j in totals]
                wide_low, wide_high = (sum(s, arb(0)) for s in zip(nothing, *possible, strict=True))
                # a / (a + b) rises with a and falls with b.
                least = low / (low + all_high - high) if len(totals) > 1 else arb(int(i in totals))
                most = wide_high / (wide_high + all_low - wide_low) if possible else arb(0)
                shares.append(_between(least, most).as_probability())
        if self.reached and any(float(s.upper) - float(s.lower) > self.width for s in shares):
            self._tell("the event cannot be decided for some likely parameters; its mass is wider")
        return shares

    def _sharpened(self, i: int) -> tuple[Cells, float]:
        """Cells that pin down mean ``i`` well beside its spread, and an estimate of that mean."""
        rough, logs = Interval(*self._cells.means[i]), self._cells.log_weights[0]
        shares = np.exp(logs - logs.max())
        typical = logs.max() + np.log(shares.mean())
        shares /= shares.sum()
        guess = np.nansum(shares * (rough.lo + rough.hi) / 2)
        squares = np.nansum(shares * np.maximum(rough.hi - guess, guess - rough.lo) ** 2)

        def label(cells: Cells) -> Labels:
            # A cell that is lighter than most may be so much the wider.
            widths = np.diff(cells.means[i], axis=0)[0]
            widths *= np.exp(np.minimum(cells.log_weights[1] - typical, 0))
            return _labels(~(widths**2 > float(self.width) * squares), False)

        axis = None if i == _STATE else i
        return self._settled(label, axis, _SUMMARY)[1] if squares > 0 else self._cells, float(guess)

    def _average(self, i: int) -> Enclosure:
        """The posterior mean of theta, the start or the last state, from its mean in each cell."""
        cells, guess = self._sharpened(i)
        values, reach = Interval(*cells.means[i]), self._reach if i == _STATE else math.inf
        top = Interval.point(cells.log_weights[1].max())
        weights = (Interval(*cells.log_weights) - top).exp()
        # Any centre is valid. One near the mean keeps the weights' uncertainty from counting twice.
        centre = Interval.point(guess if np.isfinite(guess) else 0.0)
        # |x - centre| exp(-last loss) is at most reach + |y - centre|, wherever x has gone.
        lever = Interval.point(reach) + (self._problem.data[-1] - centre).absolute()
        bound = ((Interval.point(cells.log_caps) - top).exp() * lever).hi
        terms = (weights * (values - centre)).meet(Interval(-bound, bound))
        mean = centre + terms.total() / weights.total()
        return _between(arb(float(mean.lo)), arb(float(mean.hi)))


def _axis(name: str) -> int:
    if not isinstance(name, str) or name not in _NAMES:
        raise InputError(f"of: {shown(name)} must be 'theta' or 'start'")
    return _NAMES.index(name)


def _narrowing(shapes: Floats, axis: int | None) -> Any:
    """For each shape, the cut that narrows it most on an axis, or on both."""
    length, height = shapes[1] - shapes[0], heights(shapes).max(axis=0)
    slant = np.abs(shapes[3::2]).max(axis=0) * length
    return height > (np.maximum(slant, length), np.inf, slant)[0 if axis is None else axis + 1]


def _labels(holds: Any, fails: Any) -> Labels:
    return np.where(holds, YES, np.where(fails, NO, UNDECIDED))


def _state_test(ends: Range) -> Labeller:
    first, last = Interval.constant(ends[0]).hi, Interval.constant(ends[1]).lo
    return lambda cells: _labels(
        (cells.states[0] >= first) & (cells.states[1] <= last),
        (cells.states[1] < first) | (cells.states[0] > last),
    )


def _quantile(places: Interval, weights: Floats, tail: float) -> float:
    """About the last place with under ``tail`` of the weight before it, or else the first place."""
    low, high = (
        float(ends[order[np.count_nonzero(np.cumsum(weights[order[:-1]]) < tail)]])
        for ends, order in ((ends, np.argsort(ends)) for ends in (places.lo, places.hi))
    )
    for _ in range(16 * (low < high)):  # As if each cell's weight were spread evenly.
        middle = (low + high) / 2
        before = np.clip((middle - places.lo) / (places.hi - places.lo), 0, 1)
        low, high = (middle, high) if np.nansum(weights * before) < tail else (low, middle)
    return low


def _between(low: arb, high: arb) -> Enclosure:
    return Enclosure(Enclosure.of_ball(low, _DIGITS).lower, Enclosure.of_ball(high, _DIGITS).upper)
