"""What a prior makes of each test's lift, and of the winners together."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate, Estimates
from replicast.experiments.models.prior import LiftPrior
from replicast.experiments.models.trials import Sizes, Trials
from replicast.numerics.arrays import Bools, Floats, blocks
from replicast.numerics.normal_mixture import NormalMixture
from replicast.numerics.weighted import normalise


@dataclass(frozen=True, eq=False, repr=False)
class Correction:
    lift: Estimates
    prob_positive: Floats
    prob_confirmed: Floats
    """That a repeat of the given size is significant in the treatment's favour."""
    forecast: Estimate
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
        low[rows], high[rows] = NormalMixture(shares, mean, sd).interval(level)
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
    (low,), (high,) = NormalMixture(equal, total[None], np.sqrt(spread)[None]).interval(level)
    return Estimate(value, value + float(low / count), value + float(high / count))
