"""The test of excess significance: are more results significant than their strength explains?"""

from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.numerics.arrays import Floats

_MOST_FOR_EXACT = 12
# For a normal z of any mean, success less observed power has less than this mean and this sd.
_WORST_BIAS, _WORST_SD = 0.09, 0.29


class ExcessSignificance(NamedTuple):
    observed: float
    expected: float
    """The sum of the observed powers."""
    p: float


def excess_significance(margins: Floats, weights: Floats | None = None) -> ExcessSignificance:
    """`margins` are each |z| less its critical z. Dependent results share a weight of one.

    Up to 12 independent results get the chance of so many successes at their observed powers
    (Ioannidis and Trikalinos 2007; Francis 2012). Observed power is too low for strong tests,
    which larger sets would expose as a false alarm, so their test allows for the worst such bias.
    """
    weights = np.ones(len(margins)) if weights is None else weights
    power, count = special.ndtr(margins), float(weights.sum())
    observed, expected = float(weights @ (margins >= 0)), float(weights @ power)
    if len(margins) > _MOST_FOR_EXACT or (weights < 1).any():
        # Half a result corrects for the counts being whole.
        surplus = observed - expected - _WORST_BIAS * count - 0.5
        p = special.ndtr(-surplus / (_WORST_SD * np.sqrt(count)))
    else:
        chances = np.ones(1)
        for each in power:
            chances = np.convolve(chances, [1 - each, each])
        p = chances[round(observed) :].sum()
    return ExcessSignificance(observed, expected, min(float(p), 1.0))
