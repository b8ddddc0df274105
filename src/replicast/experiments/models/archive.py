"""A/B tests of one metric: what they teach, and what that makes of each of them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from replicast.core.estimates import Estimate, Estimates
from replicast.errors import InputError
from replicast.experiments.models.correction import correct, learn_correlation
from replicast.experiments.models.learning import Losers, learn_prior
from replicast.experiments.models.prior import LiftPrior, Scale
from replicast.experiments.models.trials import CountTrials, NormalTrials, Sizes, Trials
from replicast.numerics.arrays import Bools, Floats, Ints
from replicast.numerics.tails import critical_z
from replicast.spelling import spelled

Kind = Literal["counts", "means", "estimates"]
Basis = Literal["archive", "winners", "detected-winners", "saved"]
"""Where the prior came from. `detected-winners`: the archive turned out to have no losers."""

FEWEST_TESTS = 10
_NEARLY_ALL = 0.9


class TooFewTests(InputError):
    """No prior can be learned."""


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


@dataclass(frozen=True)
class Average:
    """Some tests together."""

    count: int
    claimed: float
    forecast: Estimate
    holdout: float | None
    claimed_total: float
    forecast_total: Estimate
    expected_positive: float
    expected_confirmed: float


class Learned(NamedTuple):
    prior: LiftPrior
    basis: Basis
    losers: Losers | None = None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CorrectedTests:
    """Lifts are changes in the metric, so where lower is better a gain is negative."""

    winner: Bools
    is_best: Bools
    too_small: Bools
    claimed: Floats
    se: Floats
    lift: Estimates
    prob_positive: Floats
    prob_confirmed: Floats
    holdout: Floats | None
    winners: Average
    best: Average | None
    holdout_score: HoldoutScore | None


@dataclass(frozen=True, eq=False)
class Archive:
    source: str
    kind: Kind
    columns: Floats
    """As (columns, variants): an estimate and its se; or for the control and then the treatment,
    its n and either its successes or its mean and sd."""
    holdouts: Floats | None
    """The same, with NaN for a variant that has none."""
    tests: Ints
    families: Ints
    """These number each variant's test, and each test together with its reruns."""
    scale: Scale
    lower_is_better: bool
    variants: int
    """Each one here is the best of so many."""
    alpha: float

    @cached_property
    def trials(self) -> Trials:
        """With gains positive."""
        return self._trials(self.columns)

    @property
    def critical(self) -> float:
        return critical_z(self.alpha)

    @property
    def has_siblings(self) -> bool:
        return bool(np.bincount(self.tests).max() > 1)

    @property
    def varies_too_little(self) -> bool:
        """Whether the results are more alike than luck alone would make them."""
        normal = self.trials.normal
        z = normal.z[normal.se < 0.5] if self.kind == "counts" else normal.z
        luck = np.sqrt(2 / (min(len(z), len(np.unique(self.tests))) + 1))
        return len(z) > 30 and bool(z.var() < 0.95 - 3 * luck)

    def repeat_sizes(self, arm_n: int | None, ratio: float) -> Sizes:
        """Of a holdout with `arm_n` in each arm, or else of `ratio` times each test's size."""
        if arm_n is None:
            return np.full(len(self.trials), ratio), np.full(len(self.trials), ratio)
        if self.kind == "estimates":
            remedy = f"cannot apply to estimates, which have no n. Use {spelled('holdout_ratio')}."
            raise InputError(remedy, option="holdout_n")
        control, treatment = arm_n / _arms(self.columns, 0)
        return control, treatment

    def learn(self, *, winners_only: bool, complete: bool, level: float, seed: int) -> Learned:
        z, critical = self.trials.z, self.critical
        used = ~self._too_small()
        if self.kind == "counts":
            # One or two successes can show nothing.
            used &= self._cells.reshape(2, 2, -1).sum(axis=1).min(axis=0) > 2
        won, threshold = used & (z > critical), None
        basis: Basis = "archive"
        lacks_losers = won.sum() >= max(_NEARLY_ALL * used.sum(), FEWEST_TESTS) and not complete
        if winners_only or lacks_losers:
            used, basis = won, "winners" if winners_only else "detected-winners"
        if (count := len(np.unique(self.tests[used]))) < FEWEST_TESTS:
            raise TooFewTests(
                f"Too few {'winners' if winners_only else 'tests'} in {self.source}: {count}. "
                f"It takes {FEWEST_TESTS} to learn a prior. Add more, or give a saved one with "
                f"{spelled('prior')}."
            )
        if basis != "archive":
            threshold = shipping_threshold(z[won], critical)
        trials, tests = self.trials.take(used), self.tests[used]
        prior, losers = learn_prior(
            trials,
            tests,
            self.families[used],
            self.scale,
            critical=critical,
            threshold=threshold,
            complete=complete,
            variants=self.variants,
            level=level,
            seed=seed,
        )
        correlation = learn_correlation(trials, tests, prior)
        prior = replace(prior, correlation=correlation, lower_is_better=self.lower_is_better)
        return Learned(prior, basis, losers)

    def corrected(self, prior: LiftPrior, sizes: Sizes, level: float) -> CorrectedTests:
        trials, critical, sign = self.trials, self.critical, 1 - 2 * self.lower_is_better
        claimed, se = trials.observed
        too_small = self._too_small(prior)
        won = (trials.z > critical) & ~too_small
        order = np.lexsort((-claimed, too_small, self.tests))
        is_best = np.zeros(len(won), dtype=bool)
        is_best[order[np.unique(self.tests[order], return_index=True)[1]]] = True
        is_best &= ~too_small
        held, held_se, held_sizes = self._holdouts
        scored = won & ~np.isnan(held)
        fit = correct(
            trials,
            self.tests,
            prior,
            sets=[won, scored, is_best & self.has_siblings],
            sizes=[sizes, tuple(np.where(scored, held_sizes, np.nan))],
            variants=self.variants,
            critical=critical,
            level=level,
        )

        def turned(gain: Estimate) -> Estimate:
            return Estimate(sign * gain.value, *(sign * end + 0.0 for end in gain[1:][::sign]))

        def average(chosen: Bools, gain: Estimate) -> Average:
            count, checked, forecast = int(chosen.sum()), chosen & ~np.isnan(held), turned(gain)
            mean = sign * float(claimed[chosen].mean()) if count else np.nan
            return Average(
                count=count,
                claimed=mean,
                forecast=forecast,
                holdout=sign * float(held[checked].mean()) if checked.any() else None,
                claimed_total=mean * count,
                forecast_total=Estimate(*(count * part for part in forecast)),
                expected_positive=float(fit.prob_positive[chosen].sum()),
                expected_confirmed=float(fit.prob_confirmed[0, chosen].sum()),
            )

        score = None
        if scored.any():
            together = np.bincount(self.tests[scored], held_se[scored])
            variance = (np.square(held_se[scored]).sum() + np.square(together).sum()) / 2
            score = HoldoutScore(
                winners=int(scored.sum()),
                holdout=sign * float(held[scored].mean()),
                se=float(np.sqrt(variance) / scored.sum()),
                claimed=sign * float(claimed[scored].mean()),
                forecast=sign * fit.averages[1].value,
                claimed_rmse=float(np.sqrt(np.square(claimed - held)[scored].mean())),
                forecast_rmse=float(np.sqrt(np.square(fit.lift.value - held)[scored].mean())),
                confirmed=int(np.count_nonzero((held / held_se)[scored] > critical)),
                expected_confirmed=float(fit.prob_confirmed[1, scored].sum()),
            )
        low, high = (sign * end + 0.0 for end in (fit.lift.low, fit.lift.high)[::sign])
        return CorrectedTests(
            winner=won,
            is_best=is_best,
            too_small=too_small,
            claimed=sign * claimed,
            se=se,
            lift=Estimates(sign * fit.lift.value, low, high),
            prob_positive=fit.prob_positive,
            prob_confirmed=fit.prob_confirmed[0],
            holdout=None if self.holdouts is None else sign * held,
            winners=average(won, fit.averages[0]),
            best=average(is_best, fit.averages[2]) if self.has_siblings else None,
            holdout_score=score,
        )

    def _trials(self, columns: Floats) -> Trials:
        trials: Trials
        if self.kind == "counts":
            trials = CountTrials(*columns)
        elif self.kind == "estimates":
            trials = NormalTrials.from_estimates(*columns)
        else:
            arms = (_arms(columns, at) for at in (1, 2, 0))
            trials = NormalTrials.from_means(*arms, relative=self.scale == "log-ratio")
        return trials.mirrored if self.lower_is_better else trials

    @property
    def _holdouts(self) -> tuple[Floats, Floats, Floats]:
        """Each one's gain, its se, and its arms as multiples of the test's."""
        columns = np.nan * self.columns if self.holdouts is None else self.holdouts
        with np.errstate(divide="ignore", invalid="ignore"):
            lift, se = self._trials(columns).observed
            if self.kind == "estimates":
                sizes = np.tile(np.square(self.trials.observed[1] / se), (2, 1))
            else:
                sizes = _arms(columns, 0) / _arms(self.columns, 0)
        return np.where(np.isfinite(lift + se), lift, np.nan), se, sizes

    @property
    def _cells(self) -> Floats:
        """Of counts: both arms' successes, then their failures."""
        n, successes = _arms(self.columns, 0), _arms(self.columns, 1)
        return np.vstack([successes, n - successes])

    def _too_small(self, prior: LiftPrior | None = None) -> Bools:
        """A test can claim anything if it is far vaguer than the rest, or has a near-empty cell."""
        se = self.trials.observed[1]
        typical, vague = np.quantile(se, [0.5, 0.9])
        if prior and prior.cautious is None:
            return np.zeros(len(se), dtype=bool)
        if prior and len(se) < FEWEST_TESTS:
            _, typical, vague = prior.se_range
        is_sparse = self._cells.min(axis=0) < 5 if self.kind == "counts" else False
        small: Bools = (se > 10 * vague) | (is_sparse & (se > 6 * typical))
        return small


def _arms(columns: Floats, at: int) -> Floats:
    """One measure of the control and of the treatment."""
    return columns[[at, len(columns) // 2 + at]]


def shipping_threshold(winning_z: Floats, critical: float) -> float:
    """`critical`, unless the weakest winners show that the real bar was higher."""
    weakest = np.sort(winning_z)[:9]
    spacing = (weakest[-1] - weakest[0]) / (len(weakest) - 1)
    # Past the strictest usual bar, a gap more likely means large lifts than a filter.
    highest = max(critical, critical_z(0.001))
    is_higher = weakest[0] - critical > max(8 * spacing, 0.1)
    return min(float(weakest[0] - max(spacing, 1e-6)), highest) if is_higher else critical
