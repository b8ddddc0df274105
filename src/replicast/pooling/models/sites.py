"""Each site's estimate, and what the sites say of the mean once τ is given."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from replicast.numerics.arrays import Bools, Column, Floats, Ints, Labels, blocks, clusters
from replicast.numerics.chebyshev import interpolation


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
    cluster: Labels
    """Sites with one label are dependent, as are the effects of one paper. "" is no label."""

    @classmethod
    def of(cls, estimate: Floats, se: Floats, **known: Column) -> "Sites":
        """With nothing else known, unless it is given."""
        count, empty = len(se), np.full(len(se), "", dtype=object)
        unknown: dict[str, Any] = {"name": empty, "cluster": empty, "n": np.full(count, np.nan)}
        unknown |= {"singular": np.zeros(count, bool), "rows": np.arange(count)}
        return cls(estimate=estimate, se=se, **unknown | known)

    def __len__(self) -> int:
        return len(self.name)

    def __getitem__(self, rows: Bools | Ints) -> "Sites":
        return Sites(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def codes(self) -> Ints:
        """Each site's cluster, numbered from 0."""
        return clusters(self.cluster)

    @property
    def independent(self) -> int:
        """How many clusters there are."""
        return int(self.codes.max(initial=-1)) + 1

    @property
    def is_clustered(self) -> bool:
        return self.independent < len(self)

    def by_cluster(self, within: float) -> "Sites":
        """A site for each cluster, given the variance of true effects within one."""
        if not self.is_clustered:
            return self
        weights = 1 / (np.square(self.se) + within)
        precision = np.bincount(self.codes, weights)
        mean = np.bincount(self.codes, weights * self.estimate) / precision
        names = np.where(self.cluster == "", self.name, self.cluster)
        firsts = np.unique(self.codes, return_index=True)[1]
        return Sites.of(mean, np.sqrt(1 / precision, dtype=np.float64), name=names[firsts])

    @property
    def typical_se(self) -> float:
        return float(np.median(self.se))

    @property
    def spread(self) -> float:
        """The scale of the differences between sites, which is never below their noise."""
        return float(np.hypot(self.estimate.std(ddof=1), self.typical_se))

    @property
    def robust_spread(self) -> float:
        """The same, unmoved by a few wild rows."""
        deviation = np.median(np.abs(self.estimate - np.median(self.estimate)))
        return float(np.hypot(1.48 * deviation, self.typical_se))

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


def se_nodes(se: Floats, per_unit: int) -> tuple[Floats, Floats]:
    """A few standard errors, and the (sites, nodes) matrix that interpolates from them to `se`.

    A sum over sites of any smooth function of the se is then a sum over these nodes.
    """
    logs = np.log(se)
    bands = ((logs - logs.min()) // 1).astype(np.intp)
    members = [np.flatnonzero(bands == band) for band in np.unique(bands)]
    nodes, parts = zip(*(interpolation(logs[rows], per_unit) for rows in members), strict=True)
    ends = np.cumsum([len(own) for own in nodes])
    matrix = np.zeros((len(se), ends[-1]))
    for rows, part, end in zip(members, parts, ends, strict=True):
        matrix[rows, end - part.shape[1] : end] = part
    return np.exp(np.concatenate(nodes)), matrix
