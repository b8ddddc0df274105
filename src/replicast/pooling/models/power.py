"""Design analysis (Gelman and Carlin 2014): power, Type S and Type M for a two-sided test."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicast.numerics.arrays import Floats
from replicast.numerics.roots import find_root
from replicast.numerics.tails import SQRT_2PI, critical_z

# From here on the t and the normal agree to eight digits.
_NORMAL_DF = 1e9
_MOST_LOG_N = 36.0
_MOST_SIGNAL = 1e9


class Detection(NamedTuple):
    """Type S and Type M describe the estimates that reach significance."""

    power: Floats
    type_s: Floats
    """The share with the wrong sign."""
    type_m: Floats
    """Their mean size over the true size."""


def analyse(signal: ArrayLike, df: ArrayLike = np.inf, alpha: float = 0.05) -> Detection:
    """`signal` is the true effect over its standard error. Arguments broadcast."""
    signal = np.abs(np.asarray(signal, dtype=np.float64))
    right, wrong, edges = _tails(signal, np.asarray(df, dtype=np.float64), alpha)
    power = np.minimum(right + wrong, 1)
    with np.errstate(divide="ignore", over="ignore"):
        return Detection(power, wrong / power, (edges / signal + right - wrong) / power)


def _tails(signal: Floats, df: Floats, alpha: float) -> Floats:
    """The chances of significance with the right and the wrong sign, and the estimate's density
    at the two thresholds, stacked."""
    z = critical_z(alpha)
    gaps = np.stack([signal - z, -signal - z])
    edges = np.exp(-0.5 * np.square(np.clip(gaps, -50, 50))).sum(axis=0) / SQRT_2PI
    normal = np.stack([*special.ndtr(gaps), edges])
    if (df >= _NORMAL_DF).all():
        return normal
    signal, df, *parts = np.broadcast_arrays(signal, df, *normal)
    tails, finite = np.stack(parts), df < _NORMAL_DF
    tails[:, finite] = _t_tails(np.minimum(signal[finite], _MOST_SIGNAL), df[finite], alpha)
    return tails


def _t_tails(signal: Floats, df: Floats, alpha: float) -> Floats:
    t = -special.stdtrit(df, alpha / 2)
    # SciPy gives NaN for a lower tail that is lost in rounding.
    short, wrong = (np.nan_to_num(special.nctdtr(df, signal, x)) for x in (t, -t))
    # The normal density at both thresholds, averaged over the estimated standard error, is a
    # confluent hypergeometric function.
    spread = df + t * t
    decay = np.exp(-0.5 * df * (np.log1p(t * t / df) + signal * signal / spread))
    argument = np.where(decay > 1e-200, -0.5 * np.square(signal * t) / spread, 0)
    edges = 2 * decay * special.hyp1f1(0.5 - df / 2, 0.5, argument) / SQRT_2PI
    return np.stack([1 - short, np.maximum(wrong, 0), edges])


def signal_for_power(power: float, df: ArrayLike = np.inf, alpha: float = 0.05) -> Floats:
    """How many standard errors the true effect must span."""

    def excess(log_signal: Floats) -> tuple[Floats, float]:
        return analyse(np.exp(log_signal), df, alpha).power - power, np.nan

    def normal_excess(signal: Floats) -> tuple[Floats, Floats]:
        gaps = np.array([signal - z, -signal - z])
        near, far = np.exp(-0.5 * gaps * gaps) / SQRT_2PI
        return special.ndtr(gaps).sum(axis=0) - power, near - far

    z = critical_z(alpha)
    if np.all(np.greater_equal(df, _NORMAL_DF)):
        one_sided = np.full(np.shape(df), z + special.ndtri(power))
        return find_root(normal_excess, 0, one_sided + 1, one_sided, 1e-12)
    return np.exp(find_root(excess, -20, np.log(_MOST_SIGNAL), np.ones(np.shape(df)), 1e-12))


@dataclass(frozen=True)
class Sampling:
    """How precision follows the sample: se = `sd` / √(n − `offset`), and df = n − `lost`."""

    sd: ArrayLike
    offset: float = 0
    lost: ArrayLike = -np.inf
    step: int = 1
    """Samples come in multiples of this."""

    @property
    def least(self) -> Floats:
        return np.maximum(self.offset, np.asarray(self.lost, dtype=np.float64)) + 1

    def se(self, n: Floats) -> Floats:
        return np.asarray(self.sd, dtype=np.float64) / np.sqrt(n - self.offset)

    def df(self, n: Floats) -> Floats:
        return n - np.asarray(self.lost, dtype=np.float64)

    def n_for_power(self, effect: Floats, power: float, alpha: float) -> Floats:
        """The smallest sample that reaches `power`, or infinity."""

        def excess(log_n: Floats) -> tuple[Floats, Floats]:
            n = np.exp(log_n)
            signal = np.abs(effect) / self.se(n)
            reached = special.ndtri(analyse(signal, self.df(n), alpha).power)
            # The slope is that of a one-sided z-test, which is near enough to steer by.
            return reached - special.ndtri(power), signal * n / (2 * (n - self.offset))

        with np.errstate(divide="ignore", over="ignore"):
            normal_n = np.square(signal_for_power(power, alpha=alpha) * np.divide(self.sd, effect))
        low = np.log(self.least)
        start = np.minimum(np.log(normal_n + self.least), _MOST_LOG_N)
        log_n = find_root(excess, low, _MOST_LOG_N, start, 1e-10)
        n = self.step * np.ceil(np.exp(log_n) * (1 - 1e-9) / self.step)
        return np.where(log_n < _MOST_LOG_N - 1e-6, n, np.inf)


SAMPLINGS = {
    "d": Sampling(sd=2, lost=2, step=2),
    "r": Sampling(sd=1, offset=3),
    "fisher-z": Sampling(sd=1, offset=3),
}
"""By the effect's scale: two equal groups of n in all, or a correlation tested by Fisher's z."""
