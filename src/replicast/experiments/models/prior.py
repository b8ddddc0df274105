"""The distribution of true lifts: a mixture of normals, learned with its own uncertainty."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from replicast.errors import ConvergenceError
from replicast.experiments.models.trials import Trials
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.simplex import fit_weights

Scale = Literal["log-ratio", "difference", "estimate"]

REPLICATES = 200
# Imaginary tests, spread over the components. They keep a replicate from ruling a component out.
_PRIOR_TESTS = 2.0
# Nor may a weight be so small beside the others that the solver cannot balance it.
_LEAST_COUNT, _LEAST_SHARE = 1e-3, 5e-7
_MOST_SCALES = 14
_MOST_ROUNDS = 200
_Z_STEP, _LOG_SE_STEP = 0.1, 0.25


@dataclass(frozen=True, eq=False)
class LiftPrior:
    means: Floats
    sds: Floats
    replicates: Floats
    """The components' weights, as (replicates, components): draws of what the prior might be."""
    scale: Scale
    tests: int
    """How many tests it was learned from."""
    threshold: float | None
    """The z that those tests had to pass, or None for a complete archive."""

    @property
    def weights(self) -> Floats:
        """The prior for one more test, averaged over what is not known about it."""
        weights: Floats = self.replicates.mean(axis=0)
        return weights


def learn_prior(trials: Trials, scale: Scale, threshold: float | None, seed: int) -> LiftPrior:
    """Fit the weights to each of many random reweightings of the tests (a Bayesian bootstrap).

    With a `threshold`, the tests are all winners, and each is conditioned on having won.
    """
    means, sds, ties = _components(trials, is_symmetric=threshold is not None)
    typical, count = _strata(trials)
    sample, free = trials.take(typical), ties.shape[1]
    evidence = sample.update(means, sds).log_evidence
    likelihood = np.exp(evidence - evidence.max(axis=1, keepdims=True)) @ ties
    if threshold is None:
        chance = np.ones_like(likelihood)
    else:
        chance = np.exp(sample.log_win_chance(means, sds, threshold)) @ ties + 1e-12
    # The imaginary tests come from every component alike, and pass the same filter.
    average = count @ chance
    shapes = np.concatenate([count, _PRIOR_TESTS * average / average.sum()])
    counts = np.random.default_rng(seed).gamma(shapes, size=(REPLICATES, len(shapes)))
    counts += max(_LEAST_COUNT, _LEAST_SHARE * len(trials)) * (np.arange(len(shapes)) >= len(count))
    padded = np.vstack([likelihood, np.eye(free)])
    if threshold is None:
        weights = fit_weights(padded, counts, tolerance=_tolerance(counts)).weights
    else:
        weights = _through_filter(padded, counts, np.vstack([chance, average]))
    # Free weights always find some small lifts, even in pure noise. A replicate keeps them only
    # if they beat "no lift at all" by Akaike's margin for one parameter.
    null = np.eye(free)[0]
    fitted = np.log((weights @ likelihood.T) / (weights @ chance.T))
    gains = counts[:, : len(count)] * (fitted - np.log(likelihood[:, 0] / chance[:, 0] + 1e-300))
    weights = np.where(gains.sum(axis=1, keepdims=True) > 1, weights, 0.999 * null + weights / 1000)
    return LiftPrior(means, sds, weights @ ties.T, scale, len(trials), threshold)


def _tolerance(counts: Floats) -> float:
    """A hundredth of a unit of log-likelihood, far below the noise between replicates."""
    return 0.01 / float(counts[0].sum())


def _through_filter(likelihood: Floats, counts: Floats, chance: Floats) -> Floats:
    """Each winner has its own chance of winning, so the problem is convex only round by round.

    The last row of `chance` is the average winner's, which serves for the imaginary tests.
    """
    real = len(chance) - 1
    exposed = np.column_stack([counts[:, :real], counts[:, real:].sum(axis=1)])
    weights = np.ones((len(counts), chance.shape[1]))
    heights, moving = np.full(len(counts), -np.inf), np.arange(len(counts))
    for _ in range(_MOST_ROUNDS):
        cost = (exposed[moving] / (weights[moving] @ chance.T)) @ chance
        cost /= cost.max(axis=1, keepdims=True)
        found = fit_weights(likelihood, counts[moving], cost=cost, tolerance=_tolerance(counts))
        weights[moving] = found.weights
        reached = (counts[moving] * np.log(found.weights @ likelihood.T)).sum(axis=1)
        reached -= (exposed[moving] * np.log(found.weights @ chance.T)).sum(axis=1)
        gains, heights[moving] = reached - heights[moving], reached
        if not len(moving := moving[gains > 0.02]):
            return weights
    raise ConvergenceError("The prior did not settle. Add the tests that lost to the archive.")


def _components(trials: Trials, *, is_symmetric: bool) -> tuple[Floats, Floats, Floats]:
    """Means, sds, and the matrix that turns free weights into the components' weights.

    Scales double from one that the archive cannot tell from zero to its largest lift. After one for
    no lift at all come a normal at zero for each scale, and narrower ones along either side.
    Winners say nothing about losses, so for them the two sides are tied.
    """
    lift, se = trials.observed
    precise = np.quantile(se, 0.1)
    least = precise / (2 * len(se) ** 0.25)
    most = max(np.sqrt(np.max(np.square(lift) - np.square(se), initial=0)), 4 * least)
    steps = min(_MOST_SCALES, int(np.ceil(np.log2(most / least))) + 1)
    central = np.append(precise / (10 * np.sqrt(len(se))), np.geomspace(least, most, steps))
    sides = np.geomspace(least, most, 2 * steps - 1)
    means = np.concatenate([0 * central, sides, -sides])
    sds = np.concatenate([central, sides / 4, sides / 4])
    ties = np.eye(len(sds))
    if is_symmetric:
        ties[-len(sides) :, len(central) : -len(sides)] = np.eye(len(sides))
        ties = ties[:, : -len(sides)] / ties[:, : -len(sides)].sum(axis=0)
    return means, sds, ties


def _strata(trials: Trials) -> tuple[Ints, Floats]:
    """Group tests alike in z and precision: the middle test of each group, and its size."""
    z, se = trials.z, trials.observed[1]
    # Steps of z widen beyond about 5, where shrinkage hardly depends on them.
    across = np.floor(5 * np.arcsinh(z / 5) / _Z_STEP)
    down = np.floor(np.log(se / se.min()) / _LOG_SE_STEP)
    key = across * (down.max() + 1) + down
    order = np.lexsort((se, z, key))
    _, starts, count = np.unique(key[order], return_index=True, return_counts=True)
    # Groups of even size take the lower and the upper middle in turn, so that neither is favoured.
    middle = starts + (count - np.arange(len(count)) % 2) // 2
    return order[middle], count.astype(np.float64)
