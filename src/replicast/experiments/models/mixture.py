"""The components of a prior, and the weights that fit an archive's cells through a filter."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from replicast.experiments.models.cells import Cells, Filters
from replicast.experiments.models.prior import SeRange, Trend
from replicast.experiments.models.trials import Trials
from replicast.experiments.models.variants import BestOf, Variants
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.simplex import fit_weights
from replicast.numerics.weighted import normalise

_IMAGINED_TESTS = 2.0
# In units of the most precise tests' se: even steps near zero, then ever larger ratios.
_LADDER = np.sinh([0.27 * rung + max(rung - 12, 0) ** 2 / 50 for rung in range(1, 90)])


@dataclass(frozen=True, eq=False)
class Mixture:
    """Also holds the best guess so far at everything but the weights."""

    cells: Cells
    counts: Floats
    se_range: SeRange
    means: Floats
    sds: Floats
    filter: Filters
    best: BestOf | None
    trend: Trend

    @classmethod
    def start(cls, trials: Trials, cells: Cells, filter: Filters, variants: int) -> Self:
        """No lift at all, one wide normal, and a ladder of narrow ones on either side."""
        se, (lift, noise) = trials.normal.se, trials.observed
        outlying = 1 + len(se) // 1000
        least, most = np.sort(se)[[outlying, -1 - outlying]]
        typical, precise = float(np.exp(np.log(se).mean())), np.quantile(se, 0.1)
        # If lifts follow the se, a precise test's lift stands for a larger one in a typical test.
        reach = (np.abs(lift) - noise) * typical / np.clip(se, least, typical)
        largest, unit = max(reach.max(), 3 * typical), min(1.3 * precise, 0.8 * typical)
        rungs = unit * _LADDER[: np.searchsorted(_LADDER, largest / unit) + 1]
        gaps = np.diff(rungs, prepend=0)
        widths = gaps * np.clip(gaps / precise / 4, 0.25, 0.5)
        means = np.concatenate([[0, 0], rungs, -rungs])
        sds = np.concatenate([[unit * 1e-9, largest], widths, widths])
        small = normalise(-np.abs(means) / unit)
        best = BestOf(variants, small, np.argsort(means)) if variants > 1 else None
        se_range = SeRange(least, typical, most)
        return cls(cells, cells.counts, se_range, means, sds, filter, best, Trend())

    def settled(self, rounds: int = 1) -> Self:
        """The variants that were left out come from the prior that is being fitted."""
        if not (self.best and rounds):
            return self
        best = replace(self.best, weights=self.of_variants(self.solve()[0][0]))
        return replace(self, best=best).settled(rounds - 1)

    def sharpened(self) -> Self:
        """With narrower components, where many lifts prove to be of nearly one size."""
        rungs = self.means[(self.means > 0) & (self.means < 8 * self.se_range.typical)]
        places = np.interp(np.arange(1, 4 * len(rungs)) / 4, np.arange(len(rungs) + 1), [0, *rungs])
        means, sds = np.append(places, -places), np.tile(np.diff(places, prepend=0) / 4, 2)
        finer = self._with(means, sds)
        (weights,), (height,) = finer.solve()
        if height < self.height + 2:
            return self
        used = (finer._ties @ weights)[len(self.means) :] > 0.05
        sides = (np.convolve(used, np.ones(3), "same") > 0).reshape(2, -1)
        near = np.tile(sides[0], 2) if self._is_symmetric else sides.ravel()
        return self._with(means[near], sds[near])

    @cached_property
    def imagined(self) -> Floats:
        """Tests from every component alike, which keep a replicate from ruling one out."""
        shares = np.full(len(self.means), 1 / len(self.means))
        if self.best:
            shares = self.best.sorts(shares)
        return _IMAGINED_TESTS * normalise(np.log(shares @ self._ties))

    def of_variants(self, free: Floats) -> Floats:
        """The components' weights for one variant, from the free weights."""
        weights = free @ self._ties.T
        stray = 0.3 / np.sqrt(self.counts.sum())
        return self.best.variants(weights, stray) if self.best else weights

    @property
    def height(self) -> float:
        return float(self.solve()[1][0])

    def height_of_null(self, filters: Filters) -> Floats:
        """The log-likelihood of no lift at all, for each filter."""
        best = self.best and replace(self.best, weights=np.eye(len(self.means))[0])
        fit, null = replace(self, best=best) if best else self, np.eye(len(self.imagined))[0]
        return fit._height(null, filters, self.counts, fit._chance(filters))

    def solve(
        self,
        filters: Filters | None = None,
        counts: Floats | None = None,
        imagined: Floats | float = 0.01,
    ) -> tuple[Floats, Floats]:
        """Free weights and their log-likelihood, for each filter.

        `counts` are the cells'. `imagined` tests each come from one free weight alone, and pass
        no filter. Both are shared, or have a row for each filter.
        """
        filters, (likelihood, _) = filters or self.filter, self._likelihood
        fits, (cells, free) = len(filters.kept), likelihood.shape
        counts = np.broadcast_to(self.counts if counts is None else counts, (fits, cells))
        # No weight may be so small beside the others that the solver cannot balance it.
        imagined = imagined + np.full((fits, free), max(1e-3, 5e-7 * self.counts.sum()))
        chance = self._chance(filters)
        cost = _Cost(chance, counts @ self.cells.strata, imagined.sum(axis=1, keepdims=True))
        varies = (filters.kept < 1).any() or self.trend.tilt > 0
        weights = fit_weights(
            np.vstack([likelihood, np.eye(free)]),
            np.hstack([counts, imagined]),
            cost=cost(np.full((fits, free), 1 / free), np.arange(fits)),
            recost=cost if varies else None,
            tolerance=0.1 / cost.totals.max(),
        ).weights
        return weights, self._height(weights, filters, counts, chance)

    @property
    def _is_symmetric(self) -> bool:
        return not self.filter.kept[0]

    @cached_property
    def _ties(self) -> Floats:
        """Winners say nothing about losses, so for them each loss is as likely as the same gain."""
        ties = np.eye(len(self.means))
        if not self._is_symmetric:
            return ties
        ties[self.means < 0] = ties[self.means > 0] / (2**self.best.count - 1 if self.best else 1)
        tied: Floats = ties[:, self.means >= 0] / ties[:, self.means >= 0].sum(axis=0)
        return tied

    def _with(self, means: Floats, sds: Floats) -> Self:
        added, best = len(means), self.best
        means, sds = np.append(self.means, means), np.append(self.sds, sds)
        best = best and BestOf(best.count, np.pad(best.weights, (0, added)), np.argsort(means))
        return replace(self, means=means, sds=sds, best=best)

    def _components(self, trials: Trials) -> tuple[Floats, Floats]:
        factor = self.se_range.relative(trials) ** self.trend.power
        return self.means * factor, self.sds * factor

    @cached_property
    def _tilt(self) -> Floats:
        means = self.cells.trials.sign * self._components(self.cells.typical)[0]
        return np.exp(self.trend.log_tilt(self.cells.typical, means, self.se_range))

    @cached_property
    def _likelihood(self) -> tuple[Floats, Floats]:
        """As (cells, free weights), and the log of the factor that each row lacks."""
        trials = self.cells.trials
        components = self._components(trials)
        evidence = trials.update_narrow(*components).log_evidence
        top = evidence.max(axis=1)
        likelihood = np.exp(evidence - top[:, None])
        if self.best:
            variants = Variants(trials.normal, *components)
            likelihood = variants.likelihood_of_best(likelihood, self.best)
        return (likelihood * (self.cells.strata @ self._tilt)) @ self._ties, top

    def _chance(self, filters: Filters) -> Floats:
        """Of a place in the archive, as (filters, strata, free weights)."""
        passing = np.zeros((len(self.cells.bars), len(self.cells.typical), len(self.means)))
        for at in np.unique(filters.bars[filters.kept < 1]):
            z, two_sided = self.cells.bars[at]
            passing[at] = self._beyond(z, 1) + (self._beyond(z, -1) if two_sided else 0)
        kept = filters.kept[:, None, None]
        chance: Floats = (kept + 1e-12 + (1 - kept) * passing[filters.bars]) * self._tilt
        return chance @ self._ties

    def _beyond(self, z: float, side: int) -> Floats:
        own = self.cells.chance(z, side, *self._components(self.cells.sample), self.filter.kept[0])
        if not self.best:
            return own
        variants = Variants(self.cells.typical, *self._components(self.cells.typical))
        return variants.chance_of_best(own, z, side, self.best)

    def _height(self, weights: Floats, filters: Filters, counts: Floats, chance: Floats) -> Floats:
        likelihood, tops = self._likelihood
        failing = np.array([bar.fails(self.cells.trials.z) for bar in self.cells.bars])
        each = np.log(weights @ likelihood.T + 1e-300) + tops
        each = each + failing[filters.bars] * np.log(filters.kept[:, None] + 1e-300)
        seen = np.log(np.matvec(chance, weights))
        height: Floats = np.vecdot(counts, each) - np.vecdot(counts @ self.cells.strata, seen)
        return height


class _Cost:
    """Each stratum has its own chance of being seen, so a fit is convex only step by step."""

    def __init__(self, chance: Floats, exposed: Floats, imagined: Floats) -> None:
        self._chance, self._exposed, self._imagined = chance, exposed, imagined
        self.totals = exposed.sum(axis=1, keepdims=True) + imagined
        self._cost, self._seen = np.empty(chance[:, 0].shape), np.ones(exposed.shape)
        self._steps = np.zeros(len(chance))

    def __call__(self, weights: Floats, rows: Ints) -> Floats:
        moving = self._steps[rows] < np.inf
        at, weights = rows[moving], weights[moving]
        chance, exposed = self._chance[at], self._exposed[at]
        seen = np.matvec(chance, weights)
        unfiltered = self._imagined[at] / weights.sum(axis=1, keepdims=True)
        self._cost[at] = (np.vecmat(exposed / seen, chance) + unfiltered) / self.totals[at]
        # Weights that no test bears on drift for ever. Stop once a step adds nothing to the fit.
        moved = np.log(seen / self._seen[at])
        gain = np.vecdot(exposed, moved**2) - np.vecdot(exposed, moved) ** 2 / exposed.sum(axis=1)
        self._steps[at] += np.where((self._steps[at] > 20) & (gain < 0.005), np.inf, 1)
        self._seen[at] = seen
        return self._cost[rows]
