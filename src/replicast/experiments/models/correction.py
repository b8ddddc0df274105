"""What a prior makes of each test's lift, and of several together."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate, Estimates
from replicast.experiments.models.prior import LiftPrior
from replicast.experiments.models.trials import Sizes, Trials, Update
from replicast.experiments.models.variants import CORRELATIONS, Variants, changed
from replicast.numerics.arrays import Bools, Floats, Ints
from replicast.numerics.normal_mixture import NormalMixture
from replicast.numerics.tails import critical_z
from replicast.numerics.weighted import normalise

_SURE = 1 - 1e-12
_ROWS_AT_ONCE = 400
_TESTS_FOR_CORRELATION = 10 * _ROWS_AT_ONCE
# What simulated archives show the bootstrap to lack: factors on an average's two margins, and
# errors as shares of its correction. The last is for lifts of nearly one size, which free weights
# always spread out too much.
_DOWN, _UP, _ERROR, _ERROR_IF_ALIKE = 1.3, 1.12, 0.01, 0.06
_WITH_UNSEEN_TESTS = 3


@dataclass(frozen=True, eq=False)
class Correction:
    lift: Estimates
    prob_positive: Floats
    prob_confirmed: Floats
    """For each of the sizes, unless it is NaN: that such a repeat wins."""
    averages: Sequence[Estimate]
    """The mean true lift of each set. NaN for an empty one."""


def correct(
    trials: Trials,
    tests: Ints,
    prior: LiftPrior,
    *,
    sets: Sequence[Bools],
    sizes: Sequence[Sizes],
    variants: int,
    critical: float,
    level: float,
) -> Correction:
    """Trials with one number in `tests` share their control. Each may be the best of `variants`."""
    value, low, high, positive = np.empty((4, len(trials)))
    confirmed = np.full((len(sizes), len(trials)), np.nan)
    totals, spreads = np.zeros((2, len(sets), len(prior.replicates)))
    for rows in _whole_tests(tests):
        part = trials.take(rows)
        own = prior.update(part, prior.trend)
        change = _from_other_variants(part, tests[rows], prior, prior.weights, variants)
        evidence, mean, variance = changed(own, change)
        shares = normalise(evidence + np.log(prior.weights + 1e-300))
        posterior = NormalMixture(shares, mean, np.sqrt(variance))
        value[rows] = posterior.mean
        if variants > 1 and prior.cautious is not None:
            lower = _from_other_variants(part, tests[rows], prior, prior.cautious, variants)
            evidence = own.log_evidence + lower.log_evidence
        positive[rows], low[rows], high[rows] = _sign_and_limits(posterior, evidence, prior, level)
        for at, (control, treatment) in enumerate(sizes):
            if (some := ~np.isnan(control[rows])).any():
                known = rows[some]
                repeat = control[known], treatment[known]
                bar, se = part.take(some).repeat_bar(value[known], repeat, critical)
                sds = np.sqrt(variance[some] + np.square(se[:, None]))
                confirmed[at, known] = NormalMixture(shares[some], mean[some], sds).sf(bar)
        members = np.array([chosen[rows] for chosen in sets])
        some = np.logical_or.reduce(members)
        if some.any():
            change = Update(*(each[some] for each in change))
            lifts, variances = _in_each_replicate(part.take(some), change, prior, variants)
            if variants > 1:
                lifts += value[rows][some, None] - lifts.mean(axis=1, keepdims=True)
            totals += members[:, some] @ (lifts - value[rows][some, None])
            spreads += [
                _variance_of_sum(variances[chosen], tests[rows][some][chosen])
                for chosen in members[:, some]
            ]
    if prior.cautious is not None:
        # Without a gain, a repeat wins only by luck.
        confirmed = np.minimum(confirmed, positive + (1 - positive) * special.ndtr(-critical))
    lift = Estimates(value, low, high)
    averages = [
        _average(lift, chosen, total, spread, level)
        for chosen, total, spread in zip(sets, totals, spreads, strict=True)
    ]
    if prior.cautious is not None:
        averages = [
            _widened(average, trials.observed[0][chosen], prior, variants, level)
            for average, chosen in zip(averages, sets, strict=True)
        ]
    return Correction(lift, np.minimum(positive, _SURE), np.minimum(confirmed, _SURE), averages)


def learn_correlation(trials: Trials, tests: Ints, prior: LiftPrior) -> float:
    """How alike the true lifts of one test's variants are."""
    related = np.flatnonzero(np.bincount(tests)[tests] > 1)
    stride = 1 + len(related) // _TESTS_FOR_CORRELATION
    related = related[np.unique(tests[related], return_inverse=True)[1] % stride == 0]
    if not len(related):
        return 0.0
    fits, order = np.zeros(len(CORRELATIONS)), np.argsort(prior.means)
    for rows in _whole_tests(tests[related]):
        part = trials.take(related[rows])
        variants = Variants(part.normal, *prior.components(part, prior.trend))
        fits += variants.fit_of_correlations(tests[related[rows]], prior.weights, order)
    return float(normalise(fits) @ CORRELATIONS)


def _whole_tests(tests: Ints) -> Iterator[Ints]:
    """Blocks of rows in the order of their tests, none of which is split."""
    order = np.argsort(tests, kind="stable")
    starts = np.unique(np.searchsorted(tests[order], tests[order][::_ROWS_AT_ONCE]))
    return iter(np.split(order, starts[1:]))


def _from_other_variants(
    trials: Trials, tests: Ints, prior: LiftPrior, weights: Floats, count: int
) -> Update:
    if count == 1 and np.diff(tests).all():
        return Update(*np.zeros((3, len(trials), 1)))
    variants = Variants(trials.normal, *prior.components(trials, prior.trend))
    if count > 1:
        return variants.beating(weights, count)
    return variants.siblings(tests, weights, np.argsort(prior.means), prior.correlation)


def _sign_and_limits(
    posterior: NormalMixture, evidence: Floats, prior: LiftPrior, level: float
) -> tuple[Floats, Floats, Floats]:
    """The chance of a gain, and an interval that reaches zero where that chance leaves doubt."""
    if prior.cautious is None:
        low, high = posterior.interval(level)
        return posterior.sf(0), low, high
    tail, means, sds = (1 - level) / 2, posterior.means[:, 1:], posterior.sds[:, 1:]
    gains, shares = special.ndtr(means / sds), posterior.weights[:, 1:] + 1e-300
    cautious = normalise(evidence + np.log(prior.cautious + 1e-300))[:, 1:]
    positive, negative = np.vecdot(cautious, gains), np.vecdot(cautious, 1 - gains)
    some, above = shares.sum(axis=1), np.vecdot(shares, gains)
    # Each limit lies among the losses, at zero or among the gains.
    wanted = np.array([[tail], [1 - tail]])
    is_loss, is_gain = wanted < some - above, wanted > 1 - above
    within = np.select([is_loss, is_gain], [wanted / some, 1 - (1 - wanted) / some], 0.5)
    limits = NormalMixture(shares / some[:, None], means, sds).quantile(within)
    low, high = np.where(is_loss | is_gain, limits, 0)
    low = np.where(positive < level, np.minimum(low, 0), low)
    high = np.where(negative < level, np.maximum(high, 0), high)
    return np.minimum(positive, above), low, high


def _in_each_replicate(
    trials: Trials, change: Update, prior: LiftPrior, count: int
) -> tuple[Floats, Floats]:
    """The mean and variance of each lift, as (trials, replicates)."""
    lifts, variances = np.empty((2, len(trials), len(prior.replicates)))
    for trend, group in prior.groups:
        if count > 1:
            variants = Variants(trials.normal, *prior.components(trials, trend))
            lifts[:, group], variances[:, group] = variants.lifts_of_best(
                prior.replicates[group], count
            )
            continue
        evidence, mean, variance = changed(prior.update(trials, trend), change)
        likelihood = normalise(evidence)
        centre = np.vecdot(likelihood, mean)[:, None]
        mass, first, second = (
            (likelihood * moment) @ prior.replicates[group].T
            for moment in (1, mean - centre, variance + np.square(mean - centre))
        )
        lifts[:, group] = centre + first / mass
        variances[:, group] = np.maximum(second / mass - np.square(first / mass), 0)
    return lifts, variances


def _variance_of_sum(variances: Floats, tests: Ints) -> Floats:
    """Given the prior, tests are independent. One test's variants share half of their doubt."""
    together = np.add.reduceat(np.sqrt(variances), np.unique(tests, return_index=True)[1])
    variance: Floats = (variances.sum(axis=0) + np.square(together).sum(axis=0)) / 2
    return variance


def _widened(
    average: Estimate, claimed: Floats, prior: LiftPrior, variants: int, level: float
) -> Estimate:
    if len(claimed) < 2:
        return average
    value, low, high = average
    removed, excess = abs(claimed.mean() - value), abs(claimed.mean() - prior.weights @ prior.means)
    alike = (removed / excess) ** 4 if removed < excess else 1
    error = critical_z(1 - level) * removed
    if variants > 1 or prior.lacks_losers or prior.threshold is not None:
        error *= _WITH_UNSEEN_TESTS
    # The lifts of tiny tests of one size are alike too, once their totals are known.
    alike = max(alike, 0.8 * (prior.trend.tilt > 0.15))
    down = np.hypot(_DOWN * (value - low), max(_ERROR, _ERROR_IF_ALIKE * alike) * error)
    up = np.hypot(_UP * (high - value), _ERROR * error)
    # An interval that has reached "no gain" has said what there is to say.
    lowest = min(low, 0) if value > 0 else -np.inf
    return Estimate(value, float(max(value - down, lowest)), float(value + up))


def _average(
    lift: Estimates, chosen: Bools, total: Floats, spread: Floats, level: float
) -> Estimate:
    """`total` and `spread`: each replicate's summed shift from `lift.value`, and its variance."""
    count = np.count_nonzero(chosen)
    if count < 2:
        return lift[int(chosen.argmax())] if count else Estimate(np.nan, np.nan, np.nan)
    value, equal = float(lift.value[chosen].mean()), np.full((1, len(total)), 1 / len(total))
    (low,), (high,) = NormalMixture(equal, total[None], np.sqrt(spread)[None]).interval(level)
    return Estimate(value, value + float(low / count), value + float(high / count))
