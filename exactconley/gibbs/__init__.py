"""Gibbs posteriors for a family of maps and a noisy orbit, with every number enclosed."""

from exactconley.gibbs.inference import posterior
from exactconley.gibbs.models import (
    absolute_loss,
    gaussian_loss,
    logistic,
    ricker,
    squared_loss,
    tent,
)
from exactconley.gibbs.priors import box, grid
from exactconley.gibbs.rational import linear_posterior, markov_posterior
from exactconley.gibbs.result import GibbsWarning, Posterior
from exactconley.gibbs.separated import packing

__all__ = [
    "GibbsWarning",
    "Posterior",
    "absolute_loss",
    "box",
    "gaussian_loss",
    "grid",
    "linear_posterior",
    "logistic",
    "markov_posterior",
    "packing",
    "posterior",
    "ricker",
    "squared_loss",
    "tent",
]
