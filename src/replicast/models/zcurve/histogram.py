"""The results of a literature as bars, on the scale of its z-curve."""

from dataclasses import dataclass, replace

import numpy as np

from replicast.findings import Findings
from replicast.models.zcurve.cells import distinct_ranges, is_significant, weight_beyond
from replicast.models.zcurve.components import certain_from
from replicast.models.zcurve.curve import ZCurve
from replicast.models.zcurve.papers import Papers
from replicast.models.zcurve.rounding import SLACK
from replicast.numerics.arrays import Floats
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
    threshold, top = fit.components.threshold, certain_from(fit.alpha, np.inf)
    below = np.linspace(0, threshold, max(round(threshold / _WIDTH), 1), endpoint=False)
    edges = np.append(below, np.arange(threshold, top + SLACK, _WIDTH))
    significant = is_significant(findings, fit.alpha)
    weights = Papers.of(findings, significant).weights
    weights = weights / weights[significant].sum()
    # A result that is reported as significant stays right of the threshold.
    low = np.where(significant, np.maximum(findings.z_low, threshold), findings.z_low)
    high = findings.z_high
    # Many print .007 but round .012 to .01. Spreading all of that cell alike avoids a false dip.
    start, end = z_from_p([0.015, 0.005])
    if ((np.abs(low - start) < SLACK) & (np.abs(high - end) < SLACK)).any() and threshold < start:
        in_cell = (findings.z > start) & (findings.z < end)
        low, high = np.where(in_cell, start, low), np.where(in_cell, end, high)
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
