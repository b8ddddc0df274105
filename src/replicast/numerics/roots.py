"""Many roots at once, without the import time of scipy.optimize."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from replicast.errors import ConvergenceError
from replicast.numerics.arrays import Floats

_MOST_STEPS = 200


def find_root(
    rising: Callable[[Floats], tuple[Floats, ArrayLike]],
    low: ArrayLike,
    high: ArrayLike,
    start: ArrayLike,
    tolerance: ArrayLike,
) -> Floats:
    """Newton's method inside brackets, elementwise.

    `rising` gives a value, negative at `low` and positive at `high`, and its slope. A slope of
    NaN makes this bisection.
    """
    point: Floats = np.asarray(start, dtype=np.float64)
    last, is_done = np.subtract(high, low) * 2.0, np.False_
    for _ in range(_MOST_STEPS):
        value, slope = rising(point)
        low, high = np.where(value <= 0, point, low), np.where(value >= 0, point, high)
        with np.errstate(all="ignore"):
            newton = point - value / np.asarray(slope)
        is_closing = np.abs(newton - point) <= np.maximum(0.9 * last, tolerance)
        moved = np.where(is_closing & (low <= newton) & (newton <= high), newton, (low + high) / 2)
        point, last = np.where(is_done, point, moved), np.abs(moved - point)
        is_done = is_done | (last <= np.maximum(tolerance, 4 * np.spacing(np.abs(point))))
        if is_done.all():
            return np.asarray(point, dtype=np.float64)
    raise ConvergenceError("A search for a limit did not converge. Check for extreme values.")
