"""Where the samples turn. It only guides the search for coverings."""

import numpy as np

from exactconley.diagnosis.laps import turns
from exactconley.dynamics.line.forcing.measurements import Measurements
from exactconley.exact.column import Indices

_MOST_TURNS = 2048


def turning_rows(data: Measurements) -> list[int]:
    """The ends of the laps. A swing too small to cover any sample's x is no turn."""
    rows = _local_extrema(data).tolist()
    below, above = np.array([data.bracket(row) for row in rows]).T
    ends = turns((below + 0.5).tolist(), above.tolist(), lambda a, b: data.apart(rows[a], rows[b]))
    return [rows[k] for k in ends]


def _local_extrema(data: Measurements) -> Indices:
    """The first and last rows and the local extrema of y or, of very many, the most extreme."""
    slopes = data.slopes()
    moves = np.flatnonzero(slopes)
    signs = slopes[moves]
    rows = moves[:-1][signs[:-1] != signs[1:]] + 1
    if len(rows) > _MOST_TURNS:
        # Stretches of equally many rows, so that a rough patch cannot crowd out the other turns.
        edges = np.linspace(0, len(data), _MOST_TURNS // 2 + 1)[1:-1]
        stretches = [part for part in np.split(rows, rows.searchsorted(edges)) if len(part)]
        y = data.y.floats
        rows = np.array([part[[y[part].argmin(), y[part].argmax()]] for part in stretches])
    return np.union1d(rows, [0, len(data) - 1]).astype(np.intp)
