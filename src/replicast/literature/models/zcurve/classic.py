"""The z-curve of Bartoš and Schimmack (2022): seven components and a padded bootstrap."""

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate
from replicast.core.findings import Findings
from replicast.core.rounding import SLACK, is_significant
from replicast.errors import InputError
from replicast.literature.models.papers import Papers
from replicast.literature.models.zcurve.cells import distinct_ranges
from replicast.literature.models.zcurve.components import Components, folded_tail
from replicast.literature.models.zcurve.curve import (
    ROOTS,
    ZCurve,
    check_enough,
    observed_rate,
)
from replicast.literature.models.zcurve.filters import excess_near_threshold
from replicast.literature.models.zcurve.problem import Counts
from replicast.numerics import tails
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.simplex import fit_weights

REPLICATES = 1000
_MEANS = np.arange(7.0)
_TOP = 6.0
_PADDING = {"err": 0.03, "edr": 0.05}
_CELLS, _CELLS_TO_RESAMPLE = 256, 64
_POINT_WIDTH = 1e-4
_MOST_UNITS = 2000


def fit_classic(
    findings: Findings,
    *,
    alpha: float = 0.05,
    level: float = 0.95,
    seed: int = 0,
    replicates: int = REPLICATES,
) -> ZCurve:
    components = Components(_MEANS, alpha, tails.critical_z(alpha))
    if components.window > _TOP - 1:
        raise InputError(f"zcurve-classic ends at z = 6, too low for α = {alpha:g}. Use zcurve.")
    significant = is_significant(findings, alpha)
    low, high = _ranges(findings)
    kept = significant & (low > components.window + SLACK)
    check_enough(int(kept.sum()), significant, alpha)
    everything = Papers.of(findings, significant)
    papers = everything.take(kept)
    (fine, _), (reading, places) = (
        _pool(low[kept], high[kept], papers.weights, components.window, cells)
        for cells in (_CELLS, _CELLS_TO_RESAMPLE)
    )
    best, likelihood, counts = (
        fit_weights(fine.likelihood, fine.counts),
        reading.likelihood,
        reading.counts,
    )
    resampled = _resample(counts, places, papers, replicates, np.random.default_rng(seed))
    draws = fit_weights(likelihood, resampled, tolerance=1e-6).weights

    rates = {name: components.rate(name, draws) for name in _PADDING}
    limits = {name: np.quantile(rates[name], [(1 - level) / 2, (1 + level) / 2]) for name in rates}
    central = np.all([(rates[n] >= limits[n][0]) & (rates[n] <= limits[n][1]) for n in rates], 0)
    err, edr = (
        Estimate(
            float(components.rate(name, best.weights)),
            max(float(limits[name][0]) - _PADDING[name], least),
            min(float(limits[name][1]) + _PADDING[name], 1.0),
        )
        for name, least in (("err", alpha / 2), ("edr", alpha))
    )
    odr, odr_floors = observed_rate(significant, everything, level)
    variance_ratio = papers.variance_ratio(likelihood[places, 0])
    return ZCurve(
        method="zcurve-classic",
        components=components,
        weights=best.weights,
        plausible=draws[central],
        at_risk_limits=draws[central],
        err=err,
        edr=edr,
        odr=odr,
        edr_ceilings=np.quantile(rates["edr"], special.ndtr(ROOTS)) + _PADDING["edr"],
        odr_floors=odr_floors,
        excess=excess_near_threshold(components, reading, variance_ratio),
        significant=int(significant.sum()),
        fitted=int(kept.sum()),
        papers=papers.count,
        shortfall=float(best.shortfall),
    )


def _ranges(findings: Findings) -> tuple[Floats, Floats]:
    """The classic reading: three decimals of p are exact, and `p < .01` is p < .015."""
    low, high = findings.z_low.copy(), findings.z_high.copy()
    rounded = np.flatnonzero((low < high) & ~findings.is_bound)
    in_p = tails.p_from_z(low[rounded]) - tails.p_from_z(high[rounded])
    exact = rounded[(in_p < 0.0021) | (high[rounded] - low[rounded] < 0.02)]
    low[exact] = high[exact] = findings.z[exact]
    p = findings.numbers("p")
    short = findings.is_bound & np.isinf(high) & (findings.numbers("p_decimals") < 3) & (p > 0)
    low[short] = tails.z_from_p(np.minimum(tails.p_from_z(low[short]) + 0.005, 1))
    return low, high


def _pool(
    low: Floats, high: Floats, weights: Floats, window: float, cells: int
) -> tuple[Counts, Ints]:
    """Distinct ranges, and each result's. Exact values in a narrow cell move to their mean."""
    point = (low == high) & (low < _TOP)
    cell = ((low[point] - window) * (cells / (_TOP - window))).astype(np.intp)
    sizes = np.bincount(cell)
    centres = np.bincount(cell, low[point])[sizes > 0] / sizes[sizes > 0]
    lows, highs, which = distinct_ranges(low[~point], high[~point] + SLACK, _TOP, 64)
    places = np.empty(len(low), np.intp)
    places[point] = (np.cumsum(sizes > 0) - 1)[cell]
    places[~point] = len(centres) + which
    half = _POINT_WIDTH / 2
    ranges = np.append(centres - half, lows), np.append(centres + half, highs)
    counts = np.bincount(places, weights).astype(np.float64)
    return Counts(_likelihood(*ranges, window), counts, ranges), places


def _likelihood(low: Floats, high: Floats, window: float) -> Floats:
    """The seven components end at z = 6. An eighth holds all above, and shares in any bound."""
    lower, upper = (folded_tail(np.minimum(edge, _TOP), _MEANS) for edge in (low, high))
    inside = folded_tail(window, _MEANS) - folded_tail(_TOP, _MEANS)
    return np.column_stack([(lower - upper) / inside, np.isinf(high)])


def _resample(
    counts: Floats, places: Ints, papers: Papers, replicates: int, rng: np.random.Generator
) -> Floats:
    """(replicates, ranges): the counts of bootstrap samples of results, or of whole papers."""
    if papers.units is None:
        return rng.multinomial(len(places), counts / counts.sum(), replicates).astype(np.float64)
    units = np.cumsum(np.bincount(papers.units) > 0)[papers.units] - 1
    # Random bundles of papers vary as the papers do, and bound the work.
    bundles = min(units.max() + 1, _MOST_UNITS)
    units = (rng.permutation(units.max() + 1) % bundles)[units]
    table = np.bincount(units * len(counts) + places, papers.weights, bundles * len(counts))
    drawn = rng.multinomial(bundles, np.full(bundles, 1 / bundles), replicates)
    return drawn.astype(np.float64) @ table.reshape(bundles, -1)
