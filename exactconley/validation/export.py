"""`to_sympy`: a probability as an exact formula."""

from typing import Any

from exactconley import limits
from exactconley.certificates.certificate import Certificate
from exactconley.certificates.line import LineCertificate
from exactconley.errors import InputError, shown
from exactconley.models.brownian.band import BandProbability
from exactconley.models.brownian.model import known_variance
from exactconley.progress import track


def to_sympy(result: BandProbability | Certificate) -> Any:
    """A bridge's ``stay``, or a certificate's ``probability``, as an exact SymPy expression.

    Infinite sums are left unevaluated. ``sympy.latex`` typesets it, and ``evalf`` gives digits.

    >>> from exactconley import band_probability
    >>> to_sympy(band_probability(0, 0, None, 1, variance=3))
    1 - exp(-2/3)
    """
    import sympy

    from exactconley.models.brownian.symbolic import stay_formula

    if isinstance(result, BandProbability):
        return stay_formula(result.start, result.end, result.lower, result.upper, result.variance)
    if not isinstance(result, LineCertificate):
        raise InputError(
            f"{shown(result)} has no formula; give a result of band_probability, certify or "
            "read_certificate"
        )
    sigma2, runs = known_variance(result.model, "a formula").variance, result.lattice.domain.runs
    if (total := sum(stop - start for start, stop in runs)) > limits.FORMULA_EDGES:
        raise InputError(
            f"the domain has {total:,} edges, past the limit of {limits.FORMULA_EDGES:,} for a "
            "formula; export single edges, as in to_sympy(certificate.edge(n))"
        )
    x, y, band = result.samples.x, result.samples.y, result.lattice.barriers
    return sympy.Mul(
        *(
            stay_formula(y[n - 1], y[n], *band(n), sigma2 * (x[n] - x[n - 1]))
            for n in track(result.domain.edges(), "formula")
        )
    )
