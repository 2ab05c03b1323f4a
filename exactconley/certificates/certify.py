"""`certify`: from samples and options to a certificate."""

import warnings
from fractions import Fraction
from typing import Any

from exactconley.certificates.certificate import Certificate
from exactconley.certificates.line import LineCertificate
from exactconley.certificates.searching import searched
from exactconley.diagnosis.diagnosis import Diagnosis
from exactconley.diagnosis.series import diagnose_pairs
from exactconley.dynamics.line.blocks import Block, given_ends
from exactconley.dynamics.line.claims import Claims
from exactconley.dynamics.line.finest import given_lattice
from exactconley.errors import InputError, RoughSamplesWarning
from exactconley.exact.arguments import checked_confidence, listed
from exactconley.exact.arithmetic import checked_engine
from exactconley.exact.enclosure import checked_digits
from exactconley.exact.numbers import Number
from exactconley.models.choice import as_samples, chosen_model, refuse_in_several_dimensions
from exactconley.models.model import LineModel, Precision

_BLOCKS = 'a list of blocks, "finest" or None'


def certify(
    x: Any,
    y: Any = None,
    *,
    sigma2: Number = None,
    model: Any = None,
    space: Any = None,
    blocks: Any = None,
    domain: Any = None,
    confidence: Number = "0.95",
    digits: int = 15,
    engine: str = "auto",
) -> Certificate:
    """The dynamics of the samples (x, y), and the probability that they hold.

    Without y, x is a time series, in which NaN or None is a gap. Pairs that chain are one too.
    Of a series, only the findings that it shows are stated; ``.diagnosis`` says what it looks like.

    By default the samples are noisy, and the map is a smooth spline that is fitted to them;
    ``model`` states that model instead. With ``sigma2``, a number or ``"estimate"``, the samples
    are exact and the map is one Brownian bridge on each edge, with that variance parameter.
    ``space=(lo, hi)`` declares that the map keeps that interval; an end may be None.

    A block, and the domain, is a list of ``(lo, hi)``. ``blocks`` is a list of blocks,
    ``"finest"``, or None to search for the richest description that reaches ``confidence``.

    If x and y have two or three columns, the result is a `CubicalCertificate`, as from `prove`,
    and ``space`` has one pair for each axis.

    >>> x, y = [0, 1, 2, 3], [0.5, 0.5, 2.5, 2.5]
    >>> certify(x, y, sigma2="1/16", blocks=[[(0, 1)], [(2, 3)]])
    <certificate of 3 tiles on [0, 3] with probability [0.998658, 0.998659]>
    """
    level = checked_confidence(confidence)
    precision = Precision(checked_digits(digits), checked_engine(engine))
    x, y = as_samples(x, y)
    diagnosis, chosen = diagnose_pairs(x, y), chosen_model(x, y, sigma2, model, space)
    if isinstance(chosen, LineModel):
        return warned(certify_under(chosen, blocks, domain, level, precision, diagnosis))
    from exactconley.certificates.cubical import certify_on_a_grid  # The line need not wait.

    refuse_in_several_dimensions({"blocks": blocks, "domain": domain})
    return certify_on_a_grid(chosen, level, diagnosis)


def warned(certificate: LineCertificate) -> LineCertificate:
    """Tell the caller of a public function if the samples fit the model badly."""
    if warning := certificate.diagnosis.warning:
        warnings.warn(warning, RoughSamplesWarning, stacklevel=3)
    return certificate


def certify_under(
    model: LineModel,
    blocks: Any,
    domain: Any,
    confidence: Fraction,
    precision: Precision,
    diagnosis: Diagnosis = Diagnosis(),  # noqa: B008
) -> LineCertificate:
    """`certify`, once the model is known."""
    if blocks is not None and not isinstance(blocks, str):
        blocks = [given_ends(block) for block in listed(blocks, "blocks", _BLOCKS)]
    if domain is not None:
        domain = given_ends(domain, "the domain")
    model, domain = model.with_blocks(blocks, domain)
    diagnosis = model.diagnosed(diagnosis)
    blank = LineCertificate(model, confidence, precision, diagnosis=diagnosis)
    if blocks is not None:
        lattice = given_lattice(model.centre, blocks, domain)
        return blank.claiming(Claims(lattice, jumps=model.jumps))
    if diagnosis.refusal:
        looks = f"{diagnosis.sentence} Also, " if diagnosis.kind else ""
        raise InputError(looks + diagnosis.refusal)
    return searched(blank, None if domain is None else Block.of(model.centre, domain, "the domain"))
