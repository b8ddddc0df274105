"""The likelihood of published pairs, and the posterior that it leads to."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from replicast.numerics.arrays import CACHE_CELLS, Floats, Ints, blocks, clusters
from replicast.numerics.chebyshev import interpolation
from replicast.numerics.posterior import Draws, Posterior, sample_posterior
from replicast.numerics.proposal import StudentT
from replicast.replication.models.model import PairModel, Studies
from replicast.replication.models.pairs import Pairs

_DRAWS_A_BLOCK = 512


def draw_blocks(draws: Draws, width: int = _DRAWS_A_BLOCK) -> Iterator[tuple[slice, Draws]]:
    for start in range(0, draws["band_weights"].shape[1], width):
        part = slice(start, start + width)
        yield part, {name: values[..., part] for name, values in draws.items()}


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
    def weights(self) -> Floats:
        if not self.model.counts_papers_once:
            return np.ones(len(self.pairs))
        papers = paper_codes(self.pairs)
        return 1 / np.bincount(papers)[papers]

    @cached_property
    def _band_counts(self) -> Floats:
        bands = self.model.bands(self.pairs.z_o) * self.model.is_filtered
        return np.bincount(bands, self.weights, len(self.model.weight_names) + 1).astype(float)

    @cached_property
    def _se_grid(self) -> tuple[Floats, Floats]:
        """The chance of publication is smooth in log se, so normal tails are taken at few nodes."""
        log_se = np.log(self.pairs.se_o)
        nodes, matrix = interpolation(log_se, 12 + int(6 * np.ptp(log_se)))
        return np.exp(nodes)[:, None], matrix

    def __call__(self, draws: Draws) -> Floats:
        model, pairs = self.model, self.pairs
        draws = model.prepare(draws)
        total = self._band_counts @ np.log(draws["band_weights"])
        width = min(len(total), max(_DRAWS_A_BLOCK, CACHE_CELLS // len(pairs)))
        parts = [
            (rows, self.studies.take(rows), pairs.estimate_r[rows, None], pairs.se_r[rows, None])
            for alike in (np.flatnonzero(pairs.has_repeat), np.flatnonzero(~pairs.has_repeat))
            for rows in (alike[block] for block in blocks(len(alike), width))
        ]
        for columns, some in draw_blocks(draws, width):
            null, on_grid = model.null_passes(some), model.effect_passes(some, self._se_grid[0])
            on_grid -= null
            for rows, studies, estimate_r, se_r in parts:
                passes = self._se_grid[1][rows] @ on_grid
                passes *= model.effect_share(some, studies)
                passes += null
                belief = model.belief(some, studies)
                if np.isnan(estimate_r[0, 0]):
                    density = belief.log_density(passes)
                else:
                    density = belief.log_density_with(estimate_r, se_r, passes)
                total[columns] += self.weights[rows] @ density
        return total

    def real_among_published(self, draws: Draws, groups: Floats | None = None) -> Floats:
        """The share real, for each draw, averaged over each row of (groups, pairs) weights."""
        model, draws = self.model, self.model.prepare(draws)
        groups = np.ones((1, len(self.pairs))) if groups is None else groups
        shares = np.zeros((len(groups), draws["band_weights"].shape[1]))
        for columns, some in draw_blocks(draws):
            null, on_grid = model.null_passes(some), model.effect_passes(some, self._se_grid[0])
            for rows in blocks(len(self.pairs), len(null)):
                studies = self.studies.take(rows)
                share = model.effect_share(some, studies)
                effect = share * (self._se_grid[1][rows] @ on_grid)
                real = model.repeats(some, studies, np.zeros(1), np.zeros(1))[0].share
                shares[:, columns] += groups[:, rows] @ (
                    real * effect / (effect + (1 - share) * null)
                )
        averages: Floats = shares / groups.sum(axis=1, keepdims=True)
        return averages

    def posterior(self, seed: int, draws: int = 8192, start: StudentT | None = None) -> Posterior:
        return sample_posterior(self.model.priors, self, seed=seed, draws=draws, start=start)
