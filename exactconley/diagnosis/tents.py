"""Whether a peak is really a tent: a parabola with one kink, over both of the laps that meet there.

A spline that has already bent itself around a corner leaves little for an added kink to explain.
This much stiffer rival shows the corner from far fewer samples.
"""

import math

import numpy as np

from exactconley.exact.column import Floats

_TERMS = 4
_TIPS = 33  # The places that are tried for the kink.
# Each of the rest, if made stricter, sees fewer tents and leaves smooth peaks more findings.
# The rival's sum of squares may be this much above what the spline's noise predicts.
_WORSE = 35
# Its kink is this many standard errors, and this many times its parabola. Between flanks that are
# far from straight, a kink only makes up for the parabola.
_SIGNIFICANT, _STRAIGHT = 3, 4
# A kink is plausible within this many standard errors.
_PLAUSIBLE = 2


def tent_at(
    places: Floats, tips: tuple[float, float], sign: float, x: Floats, y: Floats, weights: Floats
) -> list[Floats]:
    """The best such map at these places, and the same with its kink as sharp as is plausible.

    Its tip lies between ``tips``, and is a peak if ``sign`` is 1. The samples (x, y) have these
    reciprocal variances. The list is empty unless the map fits them, and needs its kink.
    """
    freedom = len(x) - _TERMS - 1
    if freedom < 3 or x[0] == x[-1]:
        return []
    roots = np.sqrt(weights)

    def terms(at: Floats, tip: float) -> Floats:
        u = (at - tip) / (x[-1] - x[0])
        return np.column_stack([np.ones(len(u)), u, u * u, -sign * np.abs(u)])

    def reduced(tip: float) -> Floats:
        rows = np.column_stack([terms(x, tip), y - y[0]]) * roots[:, None]
        return np.asarray(np.linalg.qr(rows, "r"))

    candidates = np.linspace(*tips, _TIPS).clip(x[1], x[-2])
    triangle, tip = min(((reduced(m), m) for m in candidates), key=lambda fit: abs(fit[0][-1, -1]))
    variance = triangle[-1, -1] ** 2 / freedom
    if (variance - 1) * freedom > _WORSE:
        return []
    root = np.linalg.pinv(triangle[:-1, :-1])
    sizes, error = root @ triangle[:-1, -1], math.sqrt(variance) * np.linalg.norm(root[-1])
    if not sizes[-1] > max(_SIGNIFICANT * error, _STRAIGHT * abs(sizes[2])):
        return []
    # The last column of the root is how all the terms move as the kink grows by its error.
    sharper = sizes + _PLAUSIBLE * math.sqrt(variance) * root[:, -1] * np.sign(root[-1, -1])
    return [y[0] + terms(places, tip) @ each for each in (sizes, sharper)]
