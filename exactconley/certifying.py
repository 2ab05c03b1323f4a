"""`certify`: from samples and options to a certificate."""

from typing import Any

from exactconley.bridge.variance import UnknownVariance
from exactconley.certificate import Certificate, Settings
from exactconley.dynamics.blocks import Block, listed
from exactconley.dynamics.finest import finest_lattice
from exactconley.dynamics.lattice import Lattice
from exactconley.dynamics.samples import Samples
from exactconley.errors import InputError, shown
from exactconley.exact.arithmetic import checked_engine
from exactconley.exact.enclosure import checked_digits
from exactconley.exact.numbers import Number, positive, rational
from exactconley.search.lattices import Search


def certify(
    x: Any,
    y: Any,
    *,
    sigma2: Number = None,
    blocks: Any = None,
    domain: Any = None,
    confidence: Number = "0.95",
    digits: int = 15,
    engine: str = "auto",
) -> Certificate:
    """The dynamics of the samples (x, y), and the probability that they hold.

    The unknown map is one Brownian bridge on each edge, with variance parameter ``sigma2``,
    which is a number or ``"estimate"``. A block, and the domain, is a list of ``(lo, hi)`` whose
    ends are samples. ``blocks`` is a list of blocks, ``"finest"``, or None to search for the
    richest lattice that reaches ``confidence``.

    >>> x, y = [0, 1, 2, 3], [0.5, 0.5, 2.5, 2.5]
    >>> certify(x, y, sigma2="1/16", blocks=[[(0, 1)], [(2, 3)]])
    <certificate of 3 tiles on [0, 3] with probability [0.998658, 0.998659]>
    """
    samples = Samples.of(x, y)
    settings = checked_settings(samples, sigma2, confidence, digits, engine)
    top = None if domain is None else Block.of(samples, domain, "the domain")
    if blocks is None:
        return searched(samples, settings, top)
    if isinstance(blocks, str) and blocks == "finest":
        return Certificate.of(finest_lattice(samples, top), settings)
    given = listed(blocks, "blocks", 'a list of blocks, "finest" or None')
    checked = [Block.of(samples, block) for block in given]
    return Certificate.of(Lattice.generated(samples, checked, top), settings)


def searched(samples: Samples, settings: Settings, domain: Block | None) -> Certificate:
    search = Search(samples, settings.sigma2, domain)
    for lattice in search.richest(settings.confidence):
        if (certificate := Certificate.of(lattice, settings)).reached:
            return certificate
    return Certificate.of(search.most_probable(), settings)


def checked_settings(
    samples: Samples, sigma2: Number, confidence: Number, digits: int, engine: str
) -> Settings:
    """The options of `certify`, checked."""
    if sigma2 is None:
        raise InputError(
            "sigma2 is missing: give the variance parameter as a number, such as 1/16, "
            'or "estimate" to average over it'
        )
    level = rational(confidence, "confidence")
    if not 0 < level < 1:
        raise InputError(f"confidence: {shown(confidence)} must be between 0 and 1, such as 0.95")
    options = level, checked_digits(digits), checked_engine(engine)
    if isinstance(sigma2, str) and sigma2 == "estimate":
        return Settings(UnknownVariance.of(samples), *options)
    return Settings(positive(sigma2, "sigma2"), *options)
