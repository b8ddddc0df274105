"""A table of A/B tests on one scale: what it teaches, and what its holdouts make of that."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import special

from replicast.errors import InputError
from replicast.experiments.models.correction import correct
from replicast.experiments.models.prior import LiftPrior, Scale, learn_prior
from replicast.experiments.models.trials import CountTrials, NormalTrials, Sizes, Trials
from replicast.numerics.arrays import Floats
from replicast.numerics.tails import critical_z
from replicast.spelling import spelled

Kind = Literal["counts", "means", "estimates"]
Basis = Literal["archive", "winners", "detected-winners", "saved"]
"""Where the prior came from. `detected-winners`: the archive turned out to lack its losers."""

_FEWEST_TESTS = 10
_MEANS, _SDS = [1, 4], [2, 5]
# Where teams draw the line: any gain, or 90% and 95% one-sided confidence, or 99% two-sided.
_USUAL_CUTS = (0.0, critical_z(0.2), critical_z(0.1), critical_z(0.01))
_FALSE_ALARM = 1e-4
_NEARLY_ALL = 0.9


class HoldoutScore(NamedTuple):
    """The forecasts of the winners that have a holdout, against what those holdouts showed."""

    winners: int
    holdout: float
    se: float
    """The sampling error of `holdout`."""
    claimed: float
    forecast: float
    claimed_rmse: float
    forecast_rmse: float
    confirmed: int
    expected_confirmed: float


@dataclass(frozen=True, eq=False)
class Archive:
    source: str
    kind: Kind
    tests: Floats
    """As (columns, tests): an estimate and its se; or for the control and then the treatment,
    its n and either its successes or its mean and sd."""
    holdouts: Floats | None
    """The same, with NaN for a test that has none."""
    wants_differences: bool
    """Of means, in place of their log ratios."""

    @cached_property
    def scale(self) -> Scale:
        if self.kind == "estimates":
            return "estimate"
        if self.kind == "means" and (self.wants_differences or (self.tests[_MEANS] <= 0).any()):
            return "difference"
        return "log-ratio"

    @cached_property
    def trials(self) -> Trials:
        return self._trials(self.tests)

    def _trials(self, columns: Floats) -> Trials:
        if self.kind == "counts":
            return CountTrials(*columns)
        if self.kind == "estimates":
            return NormalTrials.from_estimates(*columns)
        return NormalTrials.from_means(
            columns[_MEANS], columns[_SDS], _arm_sizes(columns), relative=self.scale == "log-ratio"
        )

    def repeat_sizes(self, arm_n: int | None, ratio: float) -> Sizes:
        """Of a holdout with `arm_n` in each arm, or else of `ratio` times each test's size."""
        if arm_n is None:
            return np.full(len(self.trials), ratio), np.full(len(self.trials), ratio)
        if self.kind == "estimates":
            remedy = f"cannot apply to estimates, which have no n. Use {spelled('holdout_ratio')}."
            raise InputError(remedy, option="holdout_n")
        control, treatment = arm_n / _arm_sizes(self.tests)
        return control, treatment

    def learn(self, critical: float, winners_only: bool, seed: int) -> tuple[LiftPrior, Basis]:
        z = self.trials.z
        remedy = (
            f"It takes {_FEWEST_TESTS} to learn a prior. Add more, or give a saved one with "
            f"{spelled('prior')}."
        )
        if len(z) < _FEWEST_TESTS:
            raise InputError(f"Too few tests in {self.source}: {len(z)}. {remedy}")
        if not (winners_only or looks_selected(z, critical)):
            return learn_prior(self.trials, self.scale, None, seed), "archive"
        won = z > critical
        if won.sum() < _FEWEST_TESTS:
            cause = "" if winners_only else ", which lacks the losers of a complete archive"
            raise InputError(f"Too few winners in {self.source}{cause}: {won.sum()}. {remedy}")
        threshold = shipping_threshold(z[won], critical)
        prior = learn_prior(self.trials.take(won), self.scale, threshold, seed)
        return prior, "winners" if winners_only else "detected-winners"

    def score(
        self, prior: LiftPrior, critical: float, level: float
    ) -> tuple[Floats | None, HoldoutScore | None]:
        """Each holdout's lift, and the score of the winners' forecasts at their holdouts' sizes."""
        if self.holdouts is None:
            return None, None
        with np.errstate(divide="ignore", invalid="ignore"):
            lift, se = self._trials(self.holdouts).observed
        lift = np.where(np.isfinite(lift + se), lift, np.nan)
        scored = (self.trials.z > critical) & ~np.isnan(lift)
        if not scored.any():
            return lift, None
        winners = self.trials.take(scored)
        claimed, claimed_se = winners.observed
        if self.kind == "estimates":
            control = treatment = np.square(claimed_se / se[scored])
        else:
            control, treatment = (_arm_sizes(self.holdouts) / _arm_sizes(self.tests))[:, scored]
        fit = correct(winners, prior, scored[scored], (control, treatment), critical, level)
        held, se = lift[scored], se[scored]
        return lift, HoldoutScore(
            winners=len(held),
            holdout=float(held.mean()),
            se=float(np.linalg.norm(se)) / len(held),
            claimed=float(claimed.mean()),
            forecast=fit.forecast.value,
            claimed_rmse=float(np.sqrt(np.mean(np.square(claimed - held)))),
            forecast_rmse=float(np.sqrt(np.mean(np.square(fit.lift.value - held)))),
            confirmed=int(np.count_nonzero(held / se > critical)),
            expected_confirmed=float(fit.prob_confirmed.sum()),
        )


def _arm_sizes(columns: Floats) -> Floats:
    return columns[[0, len(columns) // 2]]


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
