"""The default z-curve: a fine grid, reports as ranges, and profile-likelihood intervals."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate
from replicast.core.findings import Findings
from replicast.core.rounding import is_significant
from replicast.literature.models.papers import Papers
from replicast.literature.models.zcurve import bounds, cells, profile
from replicast.literature.models.zcurve.components import Components
from replicast.literature.models.zcurve.curve import (
    ROOTS,
    ZCurve,
    check_enough,
    excess_near_threshold,
    observed_rate,
)
from replicast.numerics.arrays import Floats
from replicast.numerics.simplex import MixtureWeights, fit_weights
from replicast.numerics.tails import p_from_z

_RATES = ("err", "edr")
_PRIOR_RESULTS = 0.5
"""The weight, in results, of a prior that is spread evenly over the components."""
_READING_ROUNDS = 3
_TYPICAL_ROOT = np.array(2.0)


@dataclass(frozen=True, eq=False)
class _Fit:
    """The mixture under one treatment of the bounds."""

    likelihood: Floats
    counts: Floats
    ranges: tuple[Floats, Floats]

    @cached_property
    def maximum(self) -> MixtureWeights:
        return fit_weights(self.likelihood, self.counts)

    def estimate(self, variance_ratio: float = 1.0) -> Floats:
        """Weights steadier than the maximum, which leaps between components that look alike."""
        size = self.likelihood.shape[1]
        counts = np.append(self.counts, np.full(size, variance_ratio * _PRIOR_RESULTS / size))
        return fit_weights(np.vstack([self.likelihood, np.eye(size)]), counts).weights


@dataclass(frozen=True, eq=False)
class _Region:
    """The weights that a likelihood-ratio test does not reject, under any treatment of bounds.

    A true mixture lies on the edge of the possible ones, where one degree of freedom is too few.
    The test has two, as for ERR and EDR jointly. A literature with a single power is a corner of
    that edge, and has three: the rate, and the place and weight of a component that it lacks.
    """

    components: Components
    fits: list[_Fit]
    paths: list[list[profile.Path]]
    """For each fit: down and up for ERR, then down and up for EDR."""
    variance_ratios: list[float]

    def limits(self, way: int, doubts: Floats) -> Floats:
        """(candidates, doubts, components): the furthest weights one way, for each 1 - level."""
        scale = self.variance_ratios[way]
        roots = np.sqrt(scale * special.chdtri(2, doubts))
        found = [ways[way].at(roots) for ways in self.paths]
        if way % 2:
            singles, deviances = self._singles
            accepted = deviances <= scale * special.chdtri(3, doubts)[:, None]
            strongest = singles[-1 - accepted[:, ::-1].argmax(axis=1)]
            found.append(np.where(accepted.any(axis=1, keepdims=True), strongest, found[0]))
        return np.array(found)

    @cached_property
    def _singles(self) -> tuple[Floats, Floats]:
        alone = np.eye(len(self.components.repeats))
        each = [
            self.components.single_powers(
                profile.deviance(fit.likelihood, fit.counts, fit.maximum.weights, alone)
            )
            for fit in self.fits
        ]
        return each[0][0], np.min([deviances for _, deviances in each], axis=0)


def fit_zcurve(findings: Findings, *, alpha: float = 0.05, level: float = 0.95) -> ZCurve:
    significant = is_significant(findings, alpha)
    check_enough(int(significant.sum()), significant, alpha)
    papers = Papers.of(findings, significant)
    odr, odr_floors = observed_rate(significant, papers, level)
    papers = papers.take(significant)
    pooled = cells.pool(findings, significant, papers.weights, alpha)
    check_enough(pooled.fitted, significant, alpha)
    by_df = pooled.counts.sum(axis=1)
    by_df[-1] += pooled.bounds.counts.sum()
    components = Components.fine(alpha, pooled.edges[0], pooled.dfs, by_df)
    by_cell = np.vstack(
        [
            components.likelihood(pooled.edges, highs, df)
            for df, highs in zip(pooled.dfs, pooled.highs, strict=True)
        ]
    )
    fits = _fit_each_treatment(pooled, components, by_cell)
    main = fits["habits"]
    ratios = [components.rates[name] for name in _RATES]
    paths = [
        profile.trace(f.likelihood, f.counts, f.maximum.weights, ratios) for f in fits.values()
    ]
    variance_ratios = _variance_ratios(paths[0], components, by_cell, pooled, papers)
    region = _Region(components, list(fits.values()), paths, variance_ratios)

    estimates = {name: fit.estimate(max(variance_ratios)) for name, fit in fits.items()}
    doubt = np.array([1 - level])
    plausible = np.vstack(
        [estimates["habits"], *(region.limits(way, doubt)[:, 0] for way in range(4))]
    )
    # Rounding lets a limit reach α or 1 exactly.
    digits = 10 - int(np.log10(alpha))
    spans = (np.round(components.rate(name, plausible), digits) for name in _RATES)
    err, edr = (Estimate(float(s[0]), float(s.min()), float(s.max())) for s in spans)
    return ZCurve(
        method="zcurve",
        components=components,
        weights=estimates["habits"],
        plausible=plausible,
        err=err,
        edr=edr,
        odr=odr,
        edr_ceilings=components.rate("edr", region.limits(3, p_from_z(ROOTS))).max(axis=0),
        odr_floors=odr_floors,
        check_excess=partial(
            excess_near_threshold,
            components,
            main.likelihood,
            main.counts,
            main.ranges,
            max(variance_ratios),
        ),
        significant=int(significant.sum()),
        fitted=pooled.fitted,
        papers=papers.count,
        shortfall=float(main.maximum.shortfall),
        ladder_shares=tuple(bounds.ladder_shares(pooled, _beyond(components, estimates["habits"]))),
        bounds={
            treatment: {name: float(components.rate(name, weights)) for name in _RATES}
            for treatment, weights in estimates.items()
            if len(fits) > 1
        },
    )


def _beyond(components: Components, weights: Floats) -> bounds.Beyond:
    tests = weights / components.tail(components.window)[0]
    return lambda z: components.tail(z) @ tests


def _fit_each_treatment(
    pooled: cells.Cells, components: Components, by_cell: Floats
) -> dict[bounds.Treatment, _Fit]:
    def fit(treatment: bounds.Treatment, earlier: Floats) -> _Fit:
        counts, ranges = bounds.interpret(pooled, treatment, _beyond(components, earlier))
        counts = np.append(counts, ranges.counts)
        seen = counts > 1e-9
        likelihood = np.vstack([by_cell, components.likelihood(ranges.low, ranges.high)])[seen]
        low = np.append(np.tile(pooled.edges, len(pooled.dfs)), ranges.low)[seen]
        high = np.append(pooled.highs, ranges.high)[seen]
        return _Fit(likelihood, counts[seen], (low, high))

    weights = np.full(by_cell.shape[1], 1 / by_cell.shape[1])
    if len(pooled.bounds.counts):
        # What a bound stands for depends a little on the curve, so the two are settled in turn.
        weights = fit("nearest", weights).estimate()
        for _ in range(_READING_ROUNDS - 1):
            weights = fit("habits", weights).estimate()
    return {treatment: fit(treatment, weights) for treatment in bounds.treatments(pooled)}


def _variance_ratios(
    paths: list[profile.Path],
    components: Components,
    by_cell: Floats,
    pooled: cells.Cells,
    papers: Papers,
) -> list[float]:
    """What the likeness of one paper's results does to the precision along each path."""
    if papers.units is None:
        return [1.0] * len(paths)
    inside = np.maximum(pooled.bounds.low, components.window)
    by_place = np.vstack([by_cell, components.likelihood(inside, pooled.bounds.high)]) + 1e-300
    scores = [by_place @ path.at(_TYPICAL_ROOT) / (by_place @ path.weights[0]) for path in paths]
    return [papers.variance_ratio(np.log(score)[pooled.places]) for score in scores]
