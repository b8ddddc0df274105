"""Mixtures of normals, many at once."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from replicast.numerics.arrays import Floats
from replicast.numerics.roots import find_root
from replicast.numerics.tails import SQRT_2PI


@dataclass(frozen=True, eq=False)
class NormalMixture:
    """One mixture, or an array of them with shared or own weights. Components come last."""

    weights: Floats
    means: Floats
    sds: Floats

    @property
    def mean(self) -> Floats:
        return self._average(self.means)

    @property
    def sd(self) -> Floats:
        spread: Floats = np.square(self.means - self.mean[..., None]) + np.square(self.sds)
        return np.sqrt(self._average(spread))

    def plus_noise(self, sd: ArrayLike) -> Self:
        return replace(self, sds=np.hypot(self.sds, sd))

    def cdf(self, x: ArrayLike) -> Floats:
        return self._average(special.ndtr(self._standardised(x)))

    def sf(self, x: ArrayLike) -> Floats:
        return self._average(special.ndtr(-self._standardised(x)))

    def pdf(self, x: ArrayLike) -> Floats:
        heights: Floats = np.exp(-0.5 * np.square(self._standardised(x))) / self.sds
        return self._average(heights) / SQRT_2PI

    def quantile(self, shares: Floats) -> Floats:
        """One row for each share. A share may itself be an array, with one for each mixture."""
        shares = shares.reshape(*shares.shape, *[1] * (self.means.ndim - shares.ndim))
        target = special.ndtri(shares)
        own = self.means + self.sds * target[..., None]

        shape = np.broadcast_shapes(own.shape, self.weights.shape)
        parts = [np.broadcast_to(part, shape) for part in (self.weights, self.means, self.sds)]
        last, z, slope = np.full((3, *shape[:-1]), np.nan)

        def excess(x: Floats) -> tuple[Floats, Floats]:
            # Most limits settle long before the slowest, and need no more work.
            moved = x != last
            some, last[moved] = NormalMixture(*(part[moved] for part in parts)), x[moved]
            # On the probit scale a mixture is nearly straight, so Newton needs few steps.
            z[moved] = special.ndtri(np.clip(some.cdf(x[moved]), 1e-300, 1 - 1e-16))
            slope[moved] = some.pdf(x[moved]) * SQRT_2PI * np.exp(0.5 * np.square(z[moved]))
            return z - target, slope

        tolerance = 1e-6 * self.sds.min(axis=-1)
        low, high = own.min(axis=-1), own.max(axis=-1)
        start = np.clip(self.mean + self.sd * target, low, high)
        return find_root(excess, low, high, start, tolerance)

    def interval(self, level: float) -> Floats:
        return self.quantile(np.array([1 - level, 1 + level]) / 2)

    def _average(self, values: Floats) -> Floats:
        average: Floats = np.vecdot(values, self.weights)
        return average

    def _standardised(self, x: ArrayLike) -> Floats:
        return (np.asarray(x, dtype=np.float64)[..., None] - self.means) / self.sds
