"""Pooled reports under a set of components: the likelihood that a z-curve maximises."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from replicast.core.findings import Findings
from replicast.literature.models.papers import Papers
from replicast.literature.models.zcurve import bounds
from replicast.literature.models.zcurve.cells import Cells, pool
from replicast.literature.models.zcurve.components import Components, certain_from
from replicast.numerics.arrays import Bools, Floats
from replicast.numerics.simplex import MixtureWeights, fit_weights
from replicast.numerics.tails import critical_z

_PRIOR_RESULTS = 0.5
"""The weight of the prior, in results."""
_READING_ROUNDS = 3


@dataclass(frozen=True, eq=False)
class Counts:
    """The results in each range of |z|, under one treatment of the bounds."""

    likelihood: Floats
    """(ranges, components)"""
    counts: Floats
    ranges: tuple[Floats, Floats]

    @cached_property
    def maximum(self) -> MixtureWeights:
        return self.best_of(slice(None))

    def best_of(self, components: Bools | slice) -> MixtureWeights:
        """Solved to a thousandth in log-likelihood."""
        tolerance = max(1e-3 / self.counts.sum(), 1e-8)
        return fit_weights(self.likelihood[:, components], self.counts, tolerance=tolerance)

    def estimate(self, prior: Floats, variance_ratio: float = 1.0) -> Floats:
        """Weights steadier than the maximum, which leaps between components that look alike.

        Components without a prior get no weight.
        """
        used, weights = prior > 0, np.zeros(len(prior))
        counts = np.append(self.counts, variance_ratio * _PRIOR_RESULTS * prior[used] / prior.sum())
        likelihood = np.vstack([self.likelihood[:, used], np.eye(used.sum())])
        weights[used] = fit_weights(likelihood, counts).weights
        return weights


@dataclass(frozen=True, eq=False)
class Problem:
    cells: Cells
    components: Components
    papers: Papers

    @classmethod
    def of(
        cls,
        findings: Findings,
        rows: Bools,
        papers: Papers,
        alpha: float,
        strictest: float,
        whole: bool = False,
    ) -> Self:
        papers = papers.take(rows)
        cells = pool(findings, rows, papers.weights, alpha, strictest, whole)
        by_df = cells.counts.sum(axis=1)
        by_df[-1] += cells.bounds.counts.sum()
        top = certain_from(strictest, np.inf)
        return cls(cells, Components.fine(alpha, cells.edges[0], cells.dfs, by_df, top), papers)

    def behind(self, *levels: float) -> Self:
        """With a filter at each of these levels of p. A level of 1 passes everything."""
        filters = tuple(sorted(abs(critical_z(level)) for level in levels))
        return replace(self, components=replace(self.components, filters=filters))

    def above(self, z: float) -> Self:
        cells = self.cells.above(z)
        return replace(
            self, cells=cells, components=replace(self.components, window=cells.edges[0])
        )

    @cached_property
    def _by_cell(self) -> Floats:
        cells = self.cells
        by_df = zip(cells.dfs, cells.highs, strict=True)
        return np.vstack([self.components.likelihood(cells.edges, high, df) for df, high in by_df])

    @cached_property
    def readings(self) -> dict[bounds.Treatment, Counts]:
        """The counts under each treatment that the bounds leave open."""
        weights = prior = self.components.prior
        if len(self.cells.bounds.counts):
            # What a bound stands for depends a little on the curve, so both are settled in turn.
            weights = self._read("nearest", weights).estimate(prior)
            for _ in range(_READING_ROUNDS - 1):
                weights = self._read("habits", weights).estimate(prior)
        return {name: self._read(name, weights) for name in bounds.treatments(self.cells)}

    def _read(self, treatment: bounds.Treatment, earlier: Floats) -> Counts:
        cells = self.cells
        counts, ranges = bounds.interpret(
            cells, treatment, bounds.curve_of(self.components, earlier)
        )
        counts = np.append(counts, ranges.counts)
        seen = counts > 1e-9
        likelihood = np.vstack([self._by_cell, self.components.likelihood(ranges.low, ranges.high)])
        low = np.append(np.tile(cells.edges, len(cells.dfs)), ranges.low)
        high = np.append(cells.highs, ranges.high)
        return Counts(likelihood[seen] + 1e-100, counts[seen], (low[seen], high[seen]))

    def variance_ratio(self, one: Floats, other: Floats) -> float:
        """What the likeness of a paper's results does to the evidence between two mixtures."""
        if self.papers.units is None:
            return 1.0
        ranges = self.cells.bounds
        inside = np.maximum(ranges.low, self.components.window)
        by_place = np.vstack([self._by_cell, self.components.likelihood(inside, ranges.high)])
        scores = np.log((by_place @ one + 1e-300) / (by_place @ other + 1e-300))
        return self.papers.variance_ratio(scores[self.cells.places])
