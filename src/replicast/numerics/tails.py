"""Conversions between p, z, t, F, chi-square, r, d and intervals.

Every p is two-sided and travels as its logarithm, so that nothing underflows. NaN passes through.
"""

from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicast.numerics.arrays import Floats

Values = TypeVar("Values", float, Floats)

LOG_2 = float(np.log(2))
SQRT_2PI = float(np.sqrt(2 * np.pi))
# Below this, SciPy's tail areas lose digits and then become zero; a leading term takes over.
_SMALLEST_TAIL = 1e-290


def _floats(values: ArrayLike) -> Floats:
    return np.asarray(values, dtype=np.float64)


def critical_z(alpha: float) -> float:
    """The |z| that is just significant at a two-sided `alpha`."""
    return -float(special.ndtri(alpha / 2))


def z_from_log_p(log_p: ArrayLike) -> Floats:
    return np.abs(_floats(special.ndtri_exp(np.minimum(log_p, 0.0) - LOG_2)))


def z_from_p(p: ArrayLike) -> Floats:
    with np.errstate(divide="ignore"):
        return z_from_log_p(np.log(p))


def log_p_from_z(z: ArrayLike) -> Floats:
    return _floats(LOG_2 + special.log_ndtr(-np.abs(z)))


def p_from_z(z: ArrayLike) -> Floats:
    return np.exp(log_p_from_z(z))


def log_p_from_f(f: ArrayLike, df1: ArrayLike, df2: ArrayLike) -> Floats:
    f, df1, df2 = _floats(f), _floats(df1), _floats(df2)
    with np.errstate(all="ignore"):
        p = special.fdtrc(df1, df2, f)
        if not (p < _SMALLEST_TAIL).any():
            return _floats(np.log(p))
        a, b, odds = df2 / 2, df1 / 2, df1 * f / df2
        far = (
            -a * np.log1p(odds)
            - b * np.log1p(1 / odds)
            - np.log(a - a * (a + b) / ((a + 1) * (1 + odds)))
            - special.betaln(a, b)
        )
        return np.where(p < _SMALLEST_TAIL, far, np.log(p))


def log_p_from_t(t: ArrayLike, df: ArrayLike) -> Floats:
    return log_p_from_f(np.square(_floats(t)), 1, df)


def log_p_from_chi2(chi2: ArrayLike, df: ArrayLike) -> Floats:
    x, a = _floats(chi2) / 2, _floats(df) / 2
    with np.errstate(all="ignore"):
        p = special.gammaincc(a, x)
        far = a * np.log(x) - x - special.gammaln(a) - np.log(x - a + 1)
        return np.where(p < _SMALLEST_TAIL, far, np.log(p))


def z_from_t(t: ArrayLike, df: ArrayLike) -> Floats:
    """The z with the same p and the same sign."""
    return np.copysign(z_from_log_p(log_p_from_t(t, df)), t)


def t_from_r(r: ArrayLike, df: ArrayLike) -> Floats:
    r = _floats(r)
    with np.errstate(divide="ignore", invalid="ignore"):
        return r * np.sqrt(_floats(df) / (1 - r * r))


def r_from_d(d: ArrayLike) -> Floats:
    """For two groups of equal size."""
    d = _floats(d)
    return d / np.sqrt(d * d + 4)


def fisher_se(n: ArrayLike) -> Floats:
    return 1 / np.sqrt(_floats(n) - 3)


def n_from_fisher_se(se: ArrayLike) -> Floats:
    return 3 + 1 / np.square(_floats(se))


def with_limits(value: Values, se: Values, level: float) -> tuple[Values, Values, Values]:
    """The value, and the two ends of its normal interval."""
    reach = critical_z(1 - level) * se
    return value, value - reach, value + reach


def se_from_interval(low: ArrayLike, high: ArrayLike, level: ArrayLike) -> Floats:
    return (_floats(high) - _floats(low)) / (2 * z_from_p(1 - _floats(level)))
