"""Telling an archive that was selected for significance from a complete one."""

import numpy as np
from scipy import special

from replicast.numerics.arrays import Floats
from replicast.numerics.tails import critical_z

# Where teams draw the line: any gain, or 90% and 95% one-sided confidence, or 99% two-sided.
_USUAL_CUTS = (0.0, critical_z(0.2), critical_z(0.1), critical_z(0.01))
_FALSE_ALARM = 1e-4
_NEARLY_ALL = 0.9


def looks_selected(z: Floats, critical: float) -> bool:
    """Whether losers are absent, or the z-statistics fall off a cliff that noise cannot make."""
    if np.mean(z > critical) >= _NEARLY_ALL or z.min() > 1:
        return True
    if np.abs(z).min() > critical and np.count_nonzero(np.abs(z) < critical + 1) >= 5:
        return True
    return any(_has_cliff(z, cut) for cut in (critical, *_USUAL_CUTS))


def _has_cliff(z: Floats, cut: float) -> bool:
    """Noise smooths any distribution of lifts, so the counts above a cut bound the one below.

    In bins one wide, below ≥ 0.4 · above² / next. The ratio used here is more lenient, because
    small counts have a z that is not quite normal.
    """
    below, above, further = np.diff([np.count_nonzero(z <= cut + k) for k in range(-1, 3)])
    ratio = min(0.6, 0.3 * above / (further + np.sqrt(further) + 1))
    return bool(special.bdtr(below, below + above, ratio / (1 + ratio)) < _FALSE_ALARM)


def shipping_threshold(winning_z: Floats, critical: float) -> float:
    """`critical`, unless the weakest winners show that the real bar was higher."""
    weakest = np.sort(winning_z)[:9]
    spacing = (weakest[-1] - weakest[0]) / (len(weakest) - 1)
    # Past the strictest usual bar, a gap more likely means large lifts than a filter.
    highest = max(critical, critical_z(0.001))
    is_higher = weakest[0] - critical > max(8 * spacing, 0.1)
    return min(float(weakest[0] - max(spacing, 1e-6)), highest) if is_higher else critical
