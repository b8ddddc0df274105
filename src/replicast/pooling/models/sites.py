"""Each site's estimate, and what the sites say of the mean once τ is given."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from replicast.numerics.arrays import Bools, Column, Floats, Ints, Labels, blocks


class GivenTau(NamedTuple):
    """One value for each τ."""

    mean: Floats
    variance: Floats
    """Of the mean."""
    log_likelihood: Floats
    """With the mean integrated out under a flat prior: the restricted likelihood."""


@dataclass(frozen=True, eq=False)
class Sites:
    name: Labels
    estimate: Floats
    se: Floats
    n: Floats
    """NaN where unknown."""
    singular: Bools
    """Whether the site's mixed model put a variance at zero, or a correlation at one."""
    rows: Column
    """The table's row for each site, or the array of its trials' rows."""

    def __len__(self) -> int:
        return len(self.name)

    def __getitem__(self, rows: Bools | Ints) -> "Sites":
        return Sites(*(column[rows] for column in vars(self).values()))

    @property
    def typical_se(self) -> float:
        return float(np.median(self.se))

    @property
    def spread(self) -> float:
        """The scale of the differences between sites, which is never below their noise."""
        return float(np.hypot(self.estimate.std(ddof=1), self.typical_se))

    def given(self, taus: Floats) -> GivenTau:
        found = np.empty((3, len(taus)))
        variance = np.square(self.se)
        for rows in blocks(len(taus), len(self)):
            weights = 1 / (variance + np.square(taus[rows, None]))
            precision = weights.sum(axis=1)
            mean = weights @ self.estimate / precision
            misfit = weights * np.square(self.estimate - mean[:, None]) - np.log(weights)
            found[:, rows] = mean, 1 / precision, -0.5 * (misfit.sum(axis=1) + np.log(precision))
        return GivenTau(*found)
