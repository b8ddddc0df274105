"""A table of A/B tests on one scale: what it teaches, and what its holdouts make of that."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from replicast.errors import InputError
from replicast.experiments.models.correction import correct
from replicast.experiments.models.prior import LiftPrior, Scale, learn_prior
from replicast.experiments.models.selection import looks_selected, shipping_threshold
from replicast.experiments.models.trials import CountTrials, NormalTrials, Sizes, Trials
from replicast.experiments.result import Basis, HoldoutScore, score_holdouts
from replicast.numerics.arrays import Floats

_FEWEST_TESTS = 10
_MEANS, _SDS = [1, 4], [2, 5]


@dataclass(frozen=True, eq=False)
class Archive:
    source: str
    kind: Literal["counts", "means", "estimates"]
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
            raise InputError(
                "Estimates have no n to compare --holdout-n with. Use --holdout-ratio."
            )
        control, treatment = arm_n / _arm_sizes(self.tests)
        return control, treatment

    def learn(self, critical: float, winners_only: bool, seed: int) -> tuple[LiftPrior, Basis]:
        z = self.trials.z
        remedy = (
            f"It takes {_FEWEST_TESTS} to learn a prior. Add more, or give a saved one with "
            "--prior."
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
        forecast = correct(winners, prior, scored[scored], (control, treatment), critical, level)
        return lift, score_holdouts(claimed, forecast, (lift[scored], se[scored]), critical)


def _arm_sizes(columns: Floats) -> Floats:
    return columns[[0, len(columns) // 2]]
