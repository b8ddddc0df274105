"""The likelihood of published pairs, and the posterior that it leads to."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from replicast.numerics.arrays import CACHE_CELLS, Floats, Ints, blocks, clusters, group
from replicast.numerics.chebyshev import interpolation
from replicast.numerics.posterior import Draws, Posterior, sample_posterior
from replicast.numerics.proposal import FEW_PARAMETERS, StudentT
from replicast.replication.models.belief import Belief, Repeat
from replicast.replication.models.model import PairModel, Studies
from replicast.replication.models.pairs import Pairs

_DRAWS_A_BLOCK = 512
_MANY_PAIRS, _DRAWS_FOR_MANY_PAIRS = 3000, 4096
_MOST_PAIRS_A_PAPER, _MOST_OF_A_PROJECT = 10, 0.05


class _Part(NamedTuple):
    """A few pairs whose repeats are all missing, all without a sign, or all with one."""

    rows: Ints
    studies: Studies
    repeat: Repeat | None
    from_grid: Floats


class _Arranged(NamedTuple):
    se_grid: Floats
    parts: list[_Part]
    dtype: Any
    draws_a_block: int


@dataclass(frozen=True)
class _Filter:
    """Chances of publication under some draws, worked out only if they are asked for."""

    model: PairModel
    draws: Draws
    se_grid: Floats
    dtype: Any

    @cached_property
    def null(self) -> Floats:
        return self.model.null_passes(self.draws).astype(self.dtype)

    @cached_property
    def _excess(self) -> Floats:
        passes: Floats = self.model.effect_passes(self.draws, self.se_grid).astype(self.dtype)
        return passes - self.null

    def passes(self, part: _Part, belief: Belief) -> Floats:
        passes = part.from_grid @ self._excess
        passes *= belief.effect_share
        # Rounding must not cancel this to nothing, where nearly no study passes.
        passes += self.null * (1 + 4 * np.finfo(self.dtype).eps)
        return passes


def _count(draws: Draws) -> int:
    return len(next(iter(draws.values())))


def _cells(dtype: Any) -> int:
    return CACHE_CELLS * 8 // int(np.dtype(dtype).itemsize)


def paper_codes(pairs: Pairs) -> Ints:
    return clusters(pairs.paper)


def papers_with_repeats(pairs: Pairs) -> int:
    return len(np.unique(paper_codes(pairs)[pairs.has_repeat]))


@dataclass(frozen=True)
class Likelihood:
    model: PairModel
    pairs: Pairs

    @cached_property
    def studies(self) -> Studies:
        return self.model.originals(self.pairs)

    @cached_property
    def newcomers(self) -> Studies:
        return self.model.newcomers(self.pairs)

    @cached_property
    def weights(self) -> Floats:
        if not self.model.pools_groups:
            return np.ones(len(self.pairs))
        # A project counts for as many pairs as it has papers. Within it pairs count alike, since
        # papers with many findings replicate more often, and a forecast is for a finding.
        papers, projects = paper_codes(self.pairs), group(self.pairs.project)[0]
        size = np.bincount(papers)[papers]
        most = np.maximum(_MOST_PAIRS_A_PAPER, _MOST_OF_A_PROJECT * np.bincount(projects))
        capped = np.minimum(1, most[projects] / size)
        scale = np.bincount(projects, 1 / size) / np.bincount(projects, capped)
        weights: Floats = capped * scale[projects]
        return weights

    @cached_property
    def _band_counts(self) -> Floats:
        bands = self.model.bands(self.pairs.z_o) * self.model.is_filtered
        return np.bincount(bands, self.weights, len(self.model.weight_names) + 1).astype(float)

    @cached_property
    def _exact(self) -> _Arranged:
        # The search for a mode asks about few draws at a time.
        return self._arranged(np.float64, thinning=1, width=_DRAWS_A_BLOCK // 8)

    @cached_property
    def _rough(self) -> _Arranged:
        return self._arranged(np.float32, thinning=2, width=_DRAWS_A_BLOCK)

    def _arranged(self, dtype: Any, thinning: int, width: int) -> _Arranged:
        # The chance of publication is smooth in log se, so normal tails are taken at few nodes.
        pairs, studies, log_se = self.pairs, self.studies, np.log(self.pairs.se_o)
        nodes, matrix = interpolation(log_se, (12 + int(6 * np.ptp(log_se))) // thinning)
        studies = Studies(studies.estimate.astype(dtype), studies.se.astype(dtype), *studies[2:])
        kinds, parts = pairs.has_repeat * (1 + pairs.sign_known), []
        for kind in np.unique(kinds):
            alike = np.flatnonzero(kinds == kind)
            for block in blocks(len(alike), width, _cells(dtype)):
                estimate, se, unsigned = pairs.repeats(rows := alike[block])
                repeat = Repeat(estimate.astype(dtype), se.astype(dtype), unsigned)
                from_grid = matrix[rows].astype(dtype)
                parts.append(_Part(rows, studies.take(rows), repeat if kind else None, from_grid))
        return _Arranged(
            np.exp(nodes)[:, None], parts, dtype, max(width, _cells(dtype) // len(pairs))
        )

    def _beliefs(
        self, draws: Draws, arranged: _Arranged
    ) -> Iterator[tuple[slice, _Part, Belief, _Filter]]:
        """A few draws and a few pairs at a time."""
        model, (nodes, parts, dtype, width) = self.model, arranged
        count, draws = _count(draws), model.prepare(draws)
        for columns in blocks(count, 1, width):
            some = {name: values[..., columns] for name, values in draws.items()}
            passing = _Filter(model, some, nodes, dtype)
            some = {name: values.astype(dtype, copy=False) for name, values in some.items()}
            for part in parts:
                yield columns, part, model.belief(some, part.studies), passing

    def __call__(self, draws: Draws, roughly: bool = False) -> Floats:
        """`roughly` is in single precision: twice as fast, and good enough to weigh draws."""
        arranged = self._rough if roughly else self._exact
        total: Floats = self._band_counts @ np.log(self.model.band_weights(draws))
        weights = self.weights.astype(arranged.dtype)
        for columns, part, belief, passing in self._beliefs(draws, arranged):
            passes = passing.passes(part, belief)
            if part.repeat is None:
                total[columns] += weights[part.rows] @ belief.log_density(passes)
            else:
                total[columns] += weights[part.rows] @ belief.log_density_with(part.repeat, passes)
        return total

    def of_repeats(self, draws: Draws, groups: Floats) -> Floats:
        """What the repeats add to the log-likelihood, for each row of (groups, pairs) weights."""
        totals, weights = np.zeros((len(groups), _count(draws))), groups * self.weights
        for columns, part, belief, _ in self._beliefs(draws, self._rough):
            if part.repeat is not None:
                density = belief.log_density_of_repeat(part.repeat)
                totals[:, columns] += weights[:, part.rows] @ density
        return totals

    def real_among_published(self, draws: Draws, groups: Floats | None = None) -> Floats:
        """The share real, for each draw, averaged over each row of (groups, pairs) weights."""
        groups = np.ones((1, len(self.pairs))) if groups is None else groups
        shares = np.zeros((len(groups), _count(draws)))
        for columns, part, belief, passing in self._beliefs(draws, self._rough):
            if self.model.has_bias:
                # Bias depends on z, so this averages over the z that were published.
                real = belief.real
            else:
                real = 1 - (1 - belief.effect_share) * passing.null / passing.passes(part, belief)
            shares[:, columns] += groups[:, part.rows] @ real
        averages: Floats = shares / groups.sum(axis=1, keepdims=True)
        return averages

    def posterior(self, seed: int, draws: int = 8192, start: StudentT | None = None) -> Posterior:
        if len(self.pairs) > _MANY_PAIRS:
            draws = min(draws, _DRAWS_FOR_MANY_PAIRS)
            if start is None and len(self.model.priors) > FEW_PARAMETERS:
                # A sample of the pairs shows where to look.
                rows = np.random.default_rng(seed).choice(len(self.pairs), _MANY_PAIRS // 3, False)
                sample = Likelihood(self.model, self.pairs.take(rows))
                start = sample.posterior(seed, draws).proposal()
        roughly = partial(self, roughly=True)
        return sample_posterior(
            self.model.priors, self, seed=seed, draws=draws, start=start, roughly=roughly
        )
