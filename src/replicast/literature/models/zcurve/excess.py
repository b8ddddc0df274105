"""A check for more just-significant results than any mixture of honest tests can give."""

from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.literature.models.zcurve.components import Components
from replicast.numerics.arrays import Floats
from replicast.numerics.simplex import fit_weights

_HEAP_WIDTH = 0.28
"""In z: from p = .05 to .025."""


class Excess(NamedTuple):
    share: float
    """Of the fitted results, those that a heap just above the threshold accounts for."""
    p_value: float


def excess_near_threshold(
    components: Components,
    likelihood: Floats,
    counts: Floats,
    ranges: tuple[Floats, Floats],
    variance_ratio: float,
) -> Excess:
    """A likelihood-ratio test of one more component, spread evenly over the heap.

    The rows of `likelihood` are the chances of the `ranges` of |z|.
    """
    low, high = ranges
    end = max(components.threshold + _HEAP_WIDTH, components.window + _HEAP_WIDTH / 2)
    heap = np.maximum(np.minimum(high, end) - low, 0) / (end - components.window)
    wider = fit_weights(np.column_stack([likelihood, heap]), counts)
    gain = float(wider.log_likelihood - fit_weights(likelihood, counts).log_likelihood)
    # Halving p, as is usual for one weight at zero, fails where others are at zero too.
    p_value = float(special.chdtrc(1, max(2 * gain, 0) / variance_ratio))
    return Excess(round(float(wider.weights[-1]), 6), p_value)
