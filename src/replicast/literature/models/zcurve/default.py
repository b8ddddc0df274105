"""The default z-curve: a fine grid, the filter learned, and profile-likelihood intervals."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from replicast.core.estimates import Estimate
from replicast.core.findings import Findings
from replicast.core.rounding import as_reported, is_significant
from replicast.literature.models.papers import Papers
from replicast.literature.models.zcurve import bounds
from replicast.literature.models.zcurve.components import Components
from replicast.literature.models.zcurve.curve import (
    FEWEST_RESULTS,
    ROOTS,
    SetAside,
    ZCurve,
    check_enough,
    observed_rate,
)
from replicast.literature.models.zcurve.filters import (
    NO_FILTERS,
    Filters,
    excess_near_threshold,
    find_filters,
    sign_of_missing,
)
from replicast.literature.models.zcurve.problem import Problem
from replicast.literature.models.zcurve.profile import Region
from replicast.numerics.arrays import Floats
from replicast.numerics.tails import critical_z, p_from_z

_RATES = ("err", "edr")
_JUST_SIGNIFICANT = 0.11
"""Results are just significant down to this share of their filter's level."""
_CERTAIN_HEAP = 0.001
_FEWEST_NON_SIGNIFICANT = 30
_SIGN_OF_MISSING, _PROOF_OF_MISSING = 7.0, 12.0
_LEAST_OF_ODR = 0.4
"""Unless EDR is sure to reach this share of ODR, missing results would not have been noticed."""


@dataclass(frozen=True, eq=False)
class _Curve:
    """The estimate comes from the first region, and the intervals span all of them."""

    regions: list[Region]
    level: float

    @cached_property
    def components(self) -> Components:
        """Those of every region together."""
        each = [region.problem.components for region in self.regions]
        return replace(each[0], filters=tuple(sorted({z for c in each for z in c.filters})))

    def _placed(self, region: Region, weights: Floats) -> Floats:
        """A region's weights, as weights of `components`."""
        own = region.problem.components
        columns = np.isin(self.components.floors, own.filters)
        placed = np.zeros((*weights.shape[:-1], len(columns)))
        placed[..., columns] = weights
        if own.window > self.components.window:
            placed[..., columns] *= own.results_beyond(self.components.window)[0]
        return np.asarray(placed / placed.sum(axis=-1, keepdims=True))

    @cached_property
    def estimates(self) -> dict[bounds.Treatment, Floats]:
        main = self.regions[0]
        prior, ratio = main.problem.components.prior, max(main.variance_ratios)
        return {
            name: self._placed(main, reading.estimate(prior, ratio))
            for name, reading in main.problem.readings.items()
        }

    @cached_property
    def limits(self) -> dict[str, Floats]:
        """For each rate, the weights at its limits."""
        found: dict[str, list[Floats]] = {}
        for region in self.regions:
            for name, weights in region.at_level(self.level).items():
                found.setdefault(name, []).append(self._placed(region, weights))
        return {name: np.vstack(parts) for name, parts in found.items()}

    def rate(self, name: str) -> Estimate:
        sets = np.vstack([self.estimates["habits"], self.limits[name]])
        # Rounding lets a limit reach α or 1 exactly.
        values = np.round(
            self.components.rate(name, sets), 10 - int(np.log10(self.components.alpha))
        )
        return Estimate(float(values[0]), float(values.min()), float(values.max()))

    @property
    def edr_ceilings(self) -> Floats:
        limits = np.vstack([self._placed(r, r.limits(3, ROOTS)) for r in self.regions])
        ceilings: Floats = self.components.rate("edr", limits).max(axis=0)
        return ceilings


def fit_zcurve(
    findings: Findings,
    *,
    alpha: float = 0.05,
    level: float = 0.95,
    complete: bool = False,
    known: Filters = NO_FILTERS,
) -> ZCurve:
    findings = as_reported(findings)
    significant = is_significant(findings, alpha)
    check_enough(int(significant.sum()), significant, alpha)
    papers = Papers.of(findings, significant)
    odr, odr_floors = observed_rate(significant, papers, level)
    problem, filters = find_filters(findings, significant, papers, alpha, known)
    check_enough(problem.cells.fitted, significant, alpha)
    loosest = filters.for_all or 1
    clear = [loosest, *(each for each in filters.clear if each < loosest)]
    problem = problem.behind(*clear)
    regions = [Region(problem)]
    if possible := [each for each in filters.possible if each < loosest]:
        regions.append(Region(problem.behind(*clear, *possible)))
    ratios = regions[0].variance_ratios
    excess = excess_near_threshold(problem.components, problem.readings["habits"], max(ratios))
    stronger = _without_just_significant(problem)
    if stronger and excess.p_value < _CERTAIN_HEAP:
        regions.append(Region(stronger, ratios))

    curve, edr_from_significant = _Curve(regions, level), None
    has_others = papers.weights[~significant].sum() >= _FEWEST_NON_SIGNIFICANT
    is_smooth = not filters.clear and excess.p_value >= _CERTAIN_HEAP
    if is_smooth and (complete or (has_others and odr.low <= curve.rate("edr").high)):
        whole = Problem.of(findings, np.ones_like(significant), papers, alpha, alpha, whole=True)
        if sign_of_missing(whole) < (_PROOF_OF_MISSING if complete else _SIGN_OF_MISSING):
            # Without the user's word, the intervals allow for any filter that could go unseen.
            unseen = [] if complete else [Region(whole.behind(1, alpha))]
            narrower = _Curve([Region(whole), *unseen], level)
            if complete or narrower.rate("edr").low >= _LEAST_OF_ODR * odr.value:
                curve, edr_from_significant = narrower, curve.rate("edr")

    err, edr = curve.rate("err"), curve.rate("edr")
    if filters.far:
        # One weak result then stands for countless tests, and only ERR bounds EDR from above.
        edr = edr._replace(high=max(edr.high, err.high))
    main, weights = curve.regions[0].problem, curve.estimates["habits"]
    return ZCurve(
        method="zcurve",
        components=curve.components,
        weights=weights,
        plausible=np.vstack(list(curve.limits.values())),
        at_risk_limits=np.vstack([sets for name, sets in curve.limits.items() if name != "err"]),
        err=err,
        edr=edr,
        odr=odr,
        edr_ceilings=curve.edr_ceilings,
        odr_floors=odr_floors,
        excess=excess,
        filters=NO_FILTERS if edr_from_significant else filters,
        is_complete=complete and edr_from_significant is not None,
        without_just_significant=_set_aside(stronger, max(ratios)) if stronger else None,
        edr_from_significant=edr_from_significant,
        significant=int(significant.sum()),
        fitted=problem.cells.fitted,
        papers=papers.count,
        shortfall=float(main.readings["habits"].maximum.shortfall),
        ladder_shares=tuple(
            bounds.ladder_shares(main.cells, bounds.curve_of(curve.components, weights))
        ),
        bounds={
            treatment: {name: float(curve.components.rate(name, each)) for name in _RATES}
            for treatment, each in curve.estimates.items()
            if len(curve.estimates) > 1
        },
    )


def _without_just_significant(problem: Problem) -> Problem | None:
    components = problem.components
    loosest = float(p_from_z(max(components.threshold, components.filters[0])))
    stronger = problem.above(critical_z(loosest * _JUST_SIGNIFICANT))
    cells = stronger.cells
    bounded = cells.bounds.counts[cells.bounds.low >= cells.edges[0]].sum()
    is_enough = cells.counts.sum() > 0 and cells.counts.sum() + bounded >= FEWEST_RESULTS
    return stronger if is_enough and len(cells.edges) > 1 else None


def _set_aside(stronger: Problem, variance_ratio: float) -> SetAside:
    components = stronger.components
    weights = stronger.readings["habits"].estimate(components.prior, variance_ratio)
    err, edr = (float(components.rate(name, weights)) for name in _RATES)
    return SetAside(float(f"{p_from_z(components.window):.3g}"), err, edr)
