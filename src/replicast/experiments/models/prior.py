"""The distribution of true lifts: a mixture of normals, with its own uncertainty."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from replicast.experiments.models.trials import LARGEST_LIFT, Trials, Update
from replicast.numerics.arrays import Bools, Floats

Scale = Literal["log-ratio", "difference", "estimate"]


class SeRange(NamedTuple):
    """An archive's standard errors. No trend is carried beyond them."""

    least: float = 1.0
    typical: float = 1.0
    most: float = 1.0

    def relative(self, trials: Trials) -> Floats:
        """Each test's se as a multiple of the typical one, in a column."""
        se: Floats = np.clip(trials.normal.se, self.least, self.most)
        return se[:, None] / self.typical


class Trend(NamedTuple):
    """How true lifts go with a test's precision."""

    power: float = 0.0
    """Lifts grow as this power of the se. At 1, each test was sized for its own lift."""
    tilt: float = 0.0
    """A lift also changes a test's total of successes. Near 1, nothing else does but luck."""

    def log_tilt(self, trials: Trials, means: Floats, se_range: SeRange) -> Floats:
        """What is added to the log weights, as (tests, components).

        A total lies about the usual one times what the lift adds to it. It is negative binomial
        where luck is most of its spread, and lognormal where the tests' sizes are.
        """
        if not self.tilt:
            return np.zeros((len(trials), 1))
        treated = trials.normal.control_share[:, None]
        usual = 1 / (treated * (1 - treated) * se_range.typical**2)
        total, shape = usual / se_range.relative(trials) ** 2, usual * self.tilt / (1 - self.tilt)
        added = treated * np.expm1(np.minimum(means, LARGEST_LIFT))
        caused = np.log1p(added)
        by_luck = total * caused - (total + shape) * np.log1p((1 - self.tilt) * added)
        by_size = self.tilt * usual * caused * (np.log(total / usual) - caused / 2)
        tilt = self.tilt * by_luck + (1 - self.tilt) * by_size
        relative: Floats = tilt - tilt.max(axis=1, keepdims=True)
        return np.maximum(relative, -60)


@dataclass(frozen=True, eq=False, kw_only=True)
class LiftPrior:
    """What true lifts are like, as an archive of A/B tests shows them.

    Attributes
    ----------
    means, sds, weights
        The normal components, for a test of typical precision. Gains are positive.
    scale
        log-ratio, difference or estimate.
    tests
        How many tests it was learned from.
    threshold
        The z that those tests had to pass, if they were all winners.
    lower_is_better
        Whether a gain is a fall in the metric.
    """

    means: Floats
    sds: Floats
    replicates: Floats
    """The components' weights, as (replicates, components): draws of what the prior might be."""
    scale: Scale
    tests: int
    threshold: float | None
    lower_is_better: bool = False
    se_range: SeRange
    trends: Floats
    """Each replicate's `Trend`, as (replicates, 2)."""
    cautious: Floats | None = None
    """The weights with the most on the first component, no lift at all, that fit the archive.

    Format version 1 has none. Its first component is only narrow, and others are wide.
    """
    lacks_losers: bool = False
    """Whether the archive showed a clear step."""
    correlation: float = 0.0
    """Between the ranks of the true lifts of one test's variants, as normal scores."""

    @cached_property
    def weights(self) -> Floats:
        """The prior for one more test, averaged over what is not known about it."""
        weights: Floats = self.replicates.mean(axis=0)
        return weights

    @cached_property
    def trend(self) -> Trend:
        return Trend(*self.trends.mean(axis=0).tolist())

    @cached_property
    def groups(self) -> list[tuple[Trend, Bools]]:
        """Each distinct trend, and the replicates that have it."""
        distinct = np.unique(self.trends, axis=0)
        return [(Trend(*trend), (self.trends == trend).all(axis=1)) for trend in distinct]

    def components(self, trials: Trials, trend: Trend) -> tuple[Floats, Floats]:
        """Means and sds for these tests, as (tests, components)."""
        factor = self.se_range.relative(trials) ** trend.power
        return self.means * factor, self.sds * factor

    def update(self, trials: Trials, trend: Trend) -> Update:
        means, sds = self.components(trials, trend)
        found = (trials.update if self.cautious is None else trials.update_narrow)(means, sds)
        tilt = trend.log_tilt(trials, trials.sign * means, self.se_range)
        return found._replace(log_evidence=found.log_evidence + tilt)
