"""What a prior makes of each test's lift, and of the winners together."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from replicast.models.ab.prior import LiftPrior
from replicast.models.ab.trials import Sizes, Trials
from replicast.numerics.arrays import Bools, Floats, blocks
from replicast.numerics.tails import SQRT_2PI
from replicast.numerics.weighted import normalise
from replicast.result import Estimate, Estimates

_MOST_STEPS = 100


@dataclass(frozen=True, eq=False)
class Correction:
    lift: Estimates
    prob_positive: Floats
    prob_confirmed: Floats
    """That a repeat of the given size is significant in the treatment's favour."""
    winners: Estimate
    """The winners' mean true lift. NaN where there are none."""


def correct(
    trials: Trials, prior: LiftPrior, won: Bools, sizes: Sizes, critical: float, level: float
) -> Correction:
    value, low, high, positive, confirmed = np.empty((5, len(trials)))
    total, spread = np.zeros((2, len(prior.replicates)))
    log_weights = np.log(prior.weights + 1e-300)
    for rows in blocks(len(trials), 2 * len(log_weights)):
        part = trials.take(rows)
        evidence, mean, variance = part.update(prior.means, prior.sds)
        shares, sd = normalise(evidence + log_weights), np.sqrt(variance)
        value[rows] = (shares * mean).sum(axis=1)
        low[rows], high[rows] = central_interval(shares, mean, sd, level)
        positive[rows] = (shares * special.ndtr(mean / sd)).sum(axis=1)
        bar, se = part.repeat_bar(value[rows], (sizes[0][rows], sizes[1][rows]), critical)
        margin = (mean - bar[:, None]) / np.sqrt(variance + np.square(se[:, None]))
        confirmed[rows] = (shares * special.ndtr(margin)).sum(axis=1)

        # Under each replicate of the prior the winners are independent, so their moments add.
        here = won[rows]
        likelihood, offset = normalise(evidence[here]), mean[here] - value[rows][here, None]
        mass, first, second = (
            (likelihood * moment) @ prior.replicates.T
            for moment in (1, offset, variance[here] + offset * offset)
        )
        total += (first / mass).sum(axis=0)
        spread += (second / mass - np.square(first / mass)).sum(axis=0)
    lift = Estimates(value, low, high)
    winners = _mean_of_winners(lift, won, total, spread, level)
    return Correction(lift, np.minimum(positive, 1), np.minimum(confirmed, 1), winners)


def _mean_of_winners(
    lift: Estimates, won: Bools, total: Floats, spread: Floats, level: float
) -> Estimate:
    """`total` and `spread`: each replicate's summed shift from `lift.value`, and its variance."""
    count = np.count_nonzero(won)
    if count < 2:
        return lift[int(won.argmax())] if count else Estimate(np.nan, np.nan, np.nan)
    value, equal = float(lift.value[won].mean()), np.full((1, len(total)), 1 / len(total))
    (low,), (high,) = central_interval(equal, total[None], np.sqrt(spread)[None], level)
    return Estimate(value, value + float(low) / count, value + float(high) / count)


def central_interval(
    shares: Floats, means: Floats, sds: Floats, level: float
) -> tuple[Floats, Floats]:
    """Of the mixture of normals in each row."""
    tail = (1 - level) / 2
    return _lower_quantile(shares, means, sds, tail), -_lower_quantile(shares, -means, sds, tail)


def _lower_quantile(shares: Floats, means: Floats, sds: Floats, tail: float) -> Floats:
    """Newton's method on the probit of the distribution function, kept inside a bracket."""
    wanted = float(special.ndtri(tail))
    each = means + wanted * sds
    low, high = each.min(axis=1), each.max(axis=1)
    found: Floats = (shares * each).sum(axis=1)
    rows = np.arange(len(found))
    for steps in range(_MOST_STEPS):
        at, share, sd = found[rows], shares[rows], sds[rows]
        standard = (at[:, None] - means[rows]) / sd
        area = np.clip((share * special.ndtr(standard)).sum(axis=1), 1e-300, 1 - 1e-16)
        density = (share / sd * np.exp(-np.square(standard) / 2)).sum(axis=1) / SQRT_2PI
        probit = special.ndtri(area)
        miss = probit - wanted
        low[rows], high[rows] = np.where(miss < 0, (at, high[rows]), (low[rows], at))
        step = miss * np.exp(-np.square(probit) / 2) / (SQRT_2PI * density + 1e-200)
        is_inside = (low[rows] <= at - step) & (at - step <= high[rows])
        # Newton can bounce between two far points, so its slow cases are bisected now and then.
        is_inside &= steps < 6 or steps % 2 == 0
        is_open = np.abs(miss) > 1e-5
        moved = np.where(is_inside, at - step, (low[rows] + high[rows]) / 2)
        if not len(rows := rows[is_open]):
            break
        found[rows] = moved[is_open]
    return found
