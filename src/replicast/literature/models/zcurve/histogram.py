"""The results of a literature as bars, on the scale of its z-curve."""

from dataclasses import dataclass, replace

import numpy as np

from replicast.core.findings import Findings
from replicast.core.rounding import SLACK, as_reported, is_significant
from replicast.literature.models.papers import Papers
from replicast.literature.models.zcurve.cells import distinct_ranges, weight_beyond
from replicast.literature.models.zcurve.components import certain_from
from replicast.literature.models.zcurve.curve import ZCurve
from replicast.numerics.arrays import Bools, Floats
from replicast.numerics.tails import z_from_p

_WIDTH = 0.2


@dataclass(frozen=True, eq=False)
class Histogram:
    """Heights are significant results per unit of |z|, as in `ZCurve.density`."""

    edges: Floats
    """From 0, with one edge at the threshold."""
    reported: Floats
    """Results with a value. A rounded one is spread evenly over its range."""
    bounded: Floats
    """To stack on top: significant bounds such as `p < .001`, spread as the fit expects."""
    beyond: float
    """The share of significant results past the last edge."""


def histogram(findings: Findings, fit: ZCurve) -> Histogram:
    findings, threshold = as_reported(findings), fit.components.threshold
    top = certain_from(min([fit.alpha, *fit.filters.far]), np.inf)
    below = np.linspace(0, threshold, max(round(threshold / _WIDTH), 1), endpoint=False)
    edges = np.append(below, np.arange(threshold, top + SLACK, _WIDTH))
    significant = is_significant(findings, fit.alpha)
    weights = Papers.of(findings, significant).weights
    weights = weights / weights[significant].sum()
    low, high = _ranges_to_draw(findings, significant, threshold)
    valued = np.where(findings.is_bound, 0, weights)
    reported = weight_beyond(edges, replace(findings, z_low=low, z_high=high), valued)[0]

    bound = findings.is_bound & significant
    low, high, which = distinct_ranges(findings.z_low[bound], findings.z_high[bound], top)
    curve = fit.components.results_beyond(np.concatenate([edges, low, high])) @ fit.weights
    at_edges, at_low, at_high = np.split(curve, [len(edges), len(edges) + len(low)])
    parts = (np.clip(at_edges[:, None], at_high, at_low) - at_high) / (at_low - at_high + 1e-300)
    bounded = parts @ np.bincount(which, weights[bound])
    heights = (-np.diff(beyond) / np.diff(edges) for beyond in (reported, bounded))
    return Histogram(edges, next(heights), next(heights), float(reported[-1] + bounded[-1]))


def _ranges_to_draw(
    findings: Findings, significant: Bools, threshold: float
) -> tuple[Floats, Floats]:
    """Ranges of rounded values that make no false dips or spikes."""
    z = findings.z
    low = np.where(significant, np.maximum(findings.z_low, threshold), findings.z_low)
    # Beside p < .001, a p = .001 is no smaller than that.
    high = np.where(np.isin(z, findings.z_low[findings.is_bound]), z, findings.z_high)
    # Many print .007 but round .012 to .01, so all that lies near .01 is spread alike.
    start, hundredth, end = z_from_p([0.015, 0.01, 0.0045])
    if threshold < start and ((np.abs(z - hundredth) < SLACK) & (low < start + SLACK)).any():
        near = (z > start) & (z < end)
        return np.where(near, start, low), np.where(near, end, high)
    return low, high
