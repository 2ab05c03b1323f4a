"""The one place that decides which model a call, or a stored certificate, has."""

from dataclasses import replace
from math import isqrt
from typing import TYPE_CHECKING, Any, NamedTuple

from exactconley.dynamics.line.samples import Samples
from exactconley.dynamics.space import Space
from exactconley.errors import InputError
from exactconley.exact.column import Column
from exactconley.exact.numbers import Number, rational
from exactconley.exact.points import Points, is_table
from exactconley.exact.series import Series
from exactconley.models.brownian.model import Brownian, EstimatedVariance, KnownVariance, within
from exactconley.models.brownian.variance import UnknownVariance, increment_sum
from exactconley.models.model import LineModel
from exactconley.models.spline.model import FEWEST_SAMPLES, SplineModel

if TYPE_CHECKING:
    from exactconley.models.tensor.model import TensorModel


def chosen_model(
    x: Any, y: Any, sigma2: Number = None, stated: Any = None, space: Any = None
) -> "LineModel | TensorModel":
    """The model that the options of `certify` ask for, given the result of `as_samples`."""
    if not isinstance(x, Points):
        return model_for(x, y, sigma2, stated, space)
    from exactconley.models.tensor.model import TensorModel  # A run on the line need not wait.

    refuse_in_several_dimensions({"sigma2": sigma2})
    return TensorModel.of(x, y, stated, space)


def as_samples(x: Any, y: Any) -> tuple[Column, Column] | tuple[Points, Points]:
    """Two columns, or points in several variables. Without y, x is a series."""
    if y is None:
        return Series.of(x).pairs()
    if not (is_table(x) and is_table(y)):
        return Column.of(x, "x"), Column.of(y, "y")
    x, y = Points.of(x, "x"), Points.of(y, "y")
    return (x.columns[0], y.columns[0]) if len(x.columns) == len(y.columns) == 1 else (x, y)


def refuse_in_several_dimensions(options: dict[str, Any]) -> None:
    """Refuse any of these options that is set, since they belong to maps of one variable."""
    for name, value in options.items():
        if value is not None and value is not False:
            raise InputError(f"{name} applies only to maps of one variable; leave it out")


def model_for(
    x: Any, y: Any, sigma2: Number = None, stated: Any = None, space: Any = None
) -> LineModel:
    """`chosen_model`, for two columns of numbers."""
    if sigma2 is None:
        return SplineModel.of(x, y, stated, Space.of(space))
    if stated is not None:
        raise InputError("model states a spline, and sigma2 asks for Brownian bridges; give one")
    return Brownian.of(x, y, sigma2, Space.of(space))


class Start(NamedTuple):
    """How many samples a model needs at least, and how many to spread evenly before choosing."""

    fewest: int
    even: int


def start_for(sigma2: Number, total: int) -> Start:
    """The start of a choice of ``total`` samples, under the model that ``sigma2`` asks for."""
    if sigma2 is None:
        return Start(FEWEST_SAMPLES, max(FEWEST_SAMPLES, total // 3 + 2))
    if isinstance(sigma2, str) and sigma2 == "estimate":
        raise InputError(
            "sigma2: give a number, such as 1/16, or leave it out. Chosen places crowd together, "
            'which would spoil "estimate"'
        )
    # Bridges need nearly all of the samples for their target.
    return Start(2, isqrt(2 * total) + 1)


def stored_model(document: dict[str, Any]) -> LineModel:
    """The model of a verified certificate. Whether it suits the samples is not asked again."""
    x, y = (Column.of(document["samples"][axis], axis) for axis in "xy")
    space = Space.of(document.get("space"))
    if "model" in document:
        centre = document.get("centre", {"x": [], "y": []})
        stated = dict(zip(map(rational, centre["x"]), map(rational, centre["y"]), strict=True))
        model = SplineModel.of(x, y, document["model"], space)
        pairs = (pair for f in document.get("findings", ()) for pair in f.get("intervals", ()))
        places = frozenset(stated).union(rational(end) for pair in pairs for end in pair)
        return replace(model, places=places, stated=stated)
    samples = within(Samples(x, y), space)
    if document["sigma2"] == "estimate":
        return EstimatedVariance(samples, space, UnknownVariance(samples, *increment_sum(samples)))
    return KnownVariance(samples, space, rational(document["sigma2"], "sigma2"))
