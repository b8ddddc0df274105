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
        """One row for each share."""
        shares = shares.reshape(-1, *[1] * (self.means.ndim - 1))
        target = special.ndtri(shares)
        own = self.means + self.sds * target[..., None]

        def excess(x: Floats) -> tuple[Floats, Floats]:
            # On the probit scale a mixture is nearly straight, so Newton needs few steps.
            z = special.ndtri(np.clip(self.cdf(x), 1e-300, 1 - 1e-16))
            return z - target, self.pdf(x) * SQRT_2PI * np.exp(0.5 * z * z)

        tolerance = 1e-6 * self.sds.min(axis=-1)
        return find_root(excess, own.min(axis=-1), own.max(axis=-1), self._average(own), tolerance)

    def interval(self, level: float) -> Floats:
        return self.quantile(np.array([1 - level, 1 + level]) / 2)

    def _average(self, values: Floats) -> Floats:
        average: Floats = np.vecdot(values, self.weights)
        return average

    def _standardised(self, x: ArrayLike) -> Floats:
        return (np.asarray(x, dtype=np.float64)[..., None] - self.means) / self.sds
