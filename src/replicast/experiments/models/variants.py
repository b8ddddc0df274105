"""What a test's other variants say about one of them: those in the table, and those left out.

Variants share their control's noise, and their true lifts may be alike. Given that noise and how
good the test's ideas are as a whole, they are independent, so both are summed over on a grid. This
works on normal estimates, and gives a change to add to each variant's own update.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from replicast.experiments.models.trials import NormalTrials, Update
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.weighted import normalise

CORRELATIONS = np.array([0, 0.15, 0.3, 0.45, 0.6, 0.75, 0.9])
_NOISE = np.linspace(-4.5, 4.5, 19)
_NOISE_WEIGHTS = normalise(-np.square(_NOISE) / 2)
_QUALITY = np.linspace(-3.5, 3.5, 15)
_QUALITY_WEIGHTS = normalise(-np.square(_QUALITY) / 2)
_TINY = 1e-100


@dataclass(frozen=True, eq=False)
class BestOf:
    """Tests of `count` unrelated variants, sorted by the component of their truly best lift.

    An archive of each test's best-looking variant is a plain mixture of these sorts. A sort depends
    on the weights only through the shape of the prior below it, so a few rounds settle both.
    """

    count: int
    weights: Floats
    order: Ints

    def by_truly_best(self, chosen: Floats, below: Floats) -> Floats:
        """The chance of an event in each sort of test.

        As (tests, nodes, components), `chosen` is the chance that one variant shows the event and
        lies at the node, and `below` that it lies lower.
        """
        weights = self.weights[self.order] + 1e-4
        chosen, below = (np.cumsum(p[..., self.order] * weights, axis=2) for p in (chosen, below))
        up_to = self.count * (chosen * below ** (self.count - 1)).sum(axis=1)
        sorts = np.diff(up_to, prepend=0) / np.diff(weights.cumsum() ** self.count, prepend=0)
        unsorted: Floats = sorts[:, np.argsort(self.order)]
        return np.maximum(unsorted, _TINY)

    def sorts(self, weights: Floats) -> Floats:
        """The sorts' weights, from those of single variants."""
        return self._steps(np.cumsum(weights[..., self.order], axis=-1) ** self.count)

    def variants(self, sorts: Floats, stray: float) -> Floats:
        """The reverse, without the worst share `stray`, which the root would make large."""
        up_to = np.maximum(np.cumsum(sorts[..., self.order], axis=-1) - stray, 0) / (1 - stray)
        # Large losses never show among the best, which is no reason to rule them out.
        losses = np.minimum(3 * np.arange(1, len(self.order) + 1) / len(self.order), 1)
        return self._steps(0.98 * up_to ** (1 / self.count) + 0.02 * losses)

    def _steps(self, up_to: Floats) -> Floats:
        steps: Floats = np.diff(up_to, prepend=0)[..., np.argsort(self.order)]
        return np.maximum(steps, 1e-9)


@dataclass(frozen=True, eq=False)
class Variants:
    trials: NormalTrials
    means: Floats
    sds: Floats
    """The prior's components, as (variants, components)."""

    def siblings(self, tests: Ints, weights: Floats, order: Ints, correlation: float) -> Update:
        """`tests` labels each variant's test and is sorted; `order` sorts the components."""
        by_quality = _by_quality(weights, order, correlation)
        own, together = self._log_likelihoods(tests, by_quality)
        others = np.repeat(together, np.unique(tests, return_counts=True)[1], axis=0) - own
        others = np.exp(others - others.max(axis=(1, 2), keepdims=True)) * _QUALITY_WEIGHTS
        return self._change(others @ (by_quality / by_quality.T.dot(_QUALITY_WEIGHTS)))

    def fit_of_correlations(self, tests: Ints, weights: Floats, order: Ints) -> Floats:
        """The log-likelihood of each of `CORRELATIONS`."""
        grid, fits = np.outer(_NOISE_WEIGHTS, _QUALITY_WEIGHTS), []
        for correlation in CORRELATIONS:
            _, together = self._log_likelihoods(tests, _by_quality(weights, order, correlation))
            top = together.max(axis=(1, 2), keepdims=True)
            fits.append(top.sum() + np.log(np.tensordot(np.exp(together - top), grid)).sum())
        return np.array(fits)

    def beating(self, weights: Floats, count: int) -> Update:
        """For having been the best of `count` unrelated variants."""
        beaten = self._below(self._without_noise) @ weights
        return self._change(beaten[..., None] ** (count - 1))

    def lifts_of_best(self, replicates: Floats, count: int) -> tuple[Floats, Floats]:
        """The mean and variance of each such variant's lift, as (variants, replicates)."""
        beaten = (self._below(self._without_noise) @ replicates.T) ** (count - 1) + _TINY
        kept, lift = np.square(self.sds[:, None] / self._spread), self.trials.lift[:, None]
        gap = (1 - kept) * (self.means[:, None] - self._without_noise[..., None])
        shift = gap + (self._control_sd * _NOISE)[..., None]
        mass, first, second = (
            _NOISE_WEIGHTS @ ((self._likelihood * moment) @ replicates.T * beaten)
            for moment in (1, shift, shift * shift + kept * self._own_variance[..., None])
        )
        return lift + first / mass, np.maximum(second / mass - np.square(first / mass), 0)

    def likelihood_of_best(self, own: Floats, best: "BestOf") -> Floats:
        """From each variant's `own` likelihoods, those of its test's truly best lift."""
        nodes = self._likelihood * _NOISE_WEIGHTS[:, None]
        nodes *= own[:, None] / nodes.sum(axis=1, keepdims=True)
        return best.by_truly_best(nodes, self._below(self._without_noise))

    def chance_of_best(self, own: Floats, bar: float, side: int, best: "BestOf") -> Floats:
        """The same for the chance of a z beyond `bar`, on the `side` 1 or -1."""
        se = self.trials.se[:, None]
        reach = np.arcsinh((np.abs(self.means) + 4 * self.sds).max(axis=1, keepdims=True) / se + 5)
        edges = se * np.sinh(reach * np.linspace(-1, 1, 101))
        middles, below = (edges[:, 1:] + edges[:, :-1]) / 2, self._below(edges)
        beyond = special.ndtr((side * middles - bar * se) / self._control_sd)
        nodes = np.diff(below, axis=1) * beyond[..., None] + _TINY
        nodes *= own[:, None] / nodes.sum(axis=1, keepdims=True)
        return best.by_truly_best(nodes, (below[:, 1:] + below[:, :-1]) / 2)

    @cached_property
    def _control_sd(self) -> Floats:
        return (self.trials.se * np.sqrt(self.trials.control_share))[:, None]

    @cached_property
    def _own_variance(self) -> Floats:
        return (np.square(self.trials.se) * (1 - self.trials.control_share))[:, None]

    @cached_property
    def _spread(self) -> Floats:
        return np.sqrt(self._own_variance + np.square(self.sds))[:, None]

    @cached_property
    def _without_noise(self) -> Floats:
        """What each variant would have shown against the control's true value, at each node."""
        return self.trials.lift[:, None] + self._control_sd * _NOISE

    @cached_property
    def _likelihood(self) -> Floats:
        """As (variants, nodes, components), up to a factor for each variant."""
        gap = np.square((self._without_noise[..., None] - self.means[:, None]) / self._spread)
        likelihood: Floats = np.exp((gap.min(axis=(1, 2), keepdims=True) - gap) / 2)
        likelihood *= self._spread.min(axis=2, keepdims=True) / self._spread
        return likelihood + _TINY

    def _below(self, lifts: Floats) -> Floats:
        below: Floats = special.ndtr((lifts[..., None] - self.means[:, None]) / self._spread)
        return below

    def _log_likelihoods(self, tests: Ints, by_quality: Floats) -> tuple[Floats, Floats]:
        """Of each variant and of each test, as (…, nodes of noise, nodes of quality)."""
        own = np.log(self._likelihood @ by_quality.T)
        return own, np.add.reduceat(own, np.unique(tests, return_index=True)[1])

    def _change(self, factor: Floats) -> Update:
        """What a `factor` on each node and component does to the update."""
        moments = _NOISE_WEIGHTS * _NOISE ** np.arange(3)[:, None]
        before, after = (
            (moments @ part).swapaxes(0, 1)
            for part in (self._likelihood, self._likelihood * (factor + _TINY))
        )
        old, new = before[1] / before[0], after[1] / after[0]
        pull = self._control_sd * np.square(self.sds / self._spread[:, 0])
        widening = after[2] / after[0] - new * new - before[2] / before[0] + old * old
        return Update(np.log(after[0] / before[0]), pull * (new - old), pull * pull * widening)


def _by_quality(weights: Floats, order: Ints, correlation: float) -> Floats:
    """The components' weights in tests of each quality, by a normal copula."""
    edges = special.ndtri(np.clip(np.cumsum(weights[order])[:-1], 0, 1))
    below = special.ndtr(
        (edges - np.sqrt(correlation) * _QUALITY[:, None]) / np.sqrt(1 - correlation)
    )
    shares: Floats = np.diff(below, prepend=0, append=1)[:, np.argsort(order)]
    return shares + 1e-6 * weights


def changed(update: Update, change: Update) -> Update:
    variance = np.maximum(update.variance + change.variance, update.variance / 20)
    return Update(update.log_evidence + change.log_evidence, update.mean + change.mean, variance)
