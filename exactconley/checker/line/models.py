"""The two models of a map of the line, as `verify` describes them."""

from flint import arb, arb_poly, fmpq

from exactconley.checker import assumptions
from exactconley.checker.assumptions import Assumptions, Residual, spanned
from exactconley.checker.columns import rational
from exactconley.checker.line.tiling import Line
from exactconley.checker.reading import number
from exactconley.checker.spline.conditions import Conditions
from exactconley.checker.spline.posterior import Cubic, Spline


def brownian(line: Line, sigma2: str) -> Assumptions:
    """Exact samples, joined by bridges."""
    unusual = [*assumptions.of_exact_samples(line.y, fmpq(0))]
    variance = "an unknown sigma2, averaged over its posterior"
    if sigma2 != "estimate":
        variance = f"sigma2 = {sigma2}"
        unusual += assumptions.of_sigma2(line.x, line.y, number(sigma2, "sigma2"))
    assumes = (
        f"that the {len(line.x):,} samples are exact, and that between them the map is a "
        f"Brownian bridge with {variance}"
    )
    return Assumptions("brownian", assumes, tuple(unusual)).within([line.space])


def spline(model: Spline, cubics: list[Cubic], conditions: Conditions) -> Assumptions:
    """Noisy samples of a spline. There are no ``cubics`` if nothing rests on the posterior."""
    claimed = [end for each in conditions.all() for end in each.interval]
    counted = [(int(each.powers[0]), model.weights[each.piece]) for each in model.sums]
    unusual = [
        *assumptions.of_weights(counted, "y"),
        *assumptions.of_reach((rational(min(model.x)), rational(max(model.x))), claimed, "x"),
    ]
    if cubics:
        centres = [arb_poly(each.centre.entries()) for each in cubics]
        unusual += assumptions.of_fit(_residuals(model, centres), conditions.space, "y")
    assumes = (
        f"that the {len(model.x):,} samples are a cubic spline plus independent Gaussian noise, "
        f"with the prior that the certificate chose: {len(model.weights)} pieces from "
        f"{spanned(model.range)}, stiffness {spanned(model.stiffness)} and weights "
        f"{spanned(model.weights)}"
    )
    return Assumptions("spline", assumes, tuple(unusual)).within([conditions.space])


def _residuals(model: Spline, centres: list[arb_poly]) -> list[Residual]:
    residuals = []
    for k in assumptions.screened(len(model.x)):
        x, y = rational(model.x[k]), rational(model.y[k])
        piece = model.piece(x)
        residuals.append(Residual([x], y, model.weights[piece], y - centres[piece](arb(x))))
    return residuals
