"""Tests that need no fitted curve: p-curve, TIVA, excess significance and the caliper test.

Each takes a rounded or bounded report in the way that is least likely to raise an alarm.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.core.findings import Findings
from replicast.core.rounding import SLACK, as_reported, fitting_window, is_significant
from replicast.literature.models.papers import Papers, paper_codes
from replicast.literature.models.zcurve.bounds import RUNGS, SAME_RUNG
from replicast.literature.models.zcurve.cells import degrees_of_freedom
from replicast.literature.models.zcurve.components import Components, t_of
from replicast.numerics.arrays import Floats
from replicast.numerics.excess import ExcessSignificance, excess_significance
from replicast.numerics.tails import SQRT_2PI, critical_z, p_from_z, z_from_p

MOST_TESTED = 100_000
_SMALLEST_SHARE = 2.2e-16
"""As in the authors' p-curve, so that no one result decides."""
_MOST_BOUNDS = 0.1
_FEWEST_IN_CALIPER = 10
_CALIPER = np.array([-0.29, -0.041, 0.0447, 0.2814, 0.847, 1.215])
"""From the threshold in z. At α = .05 these are p = .095, .055, .045, .025, .005 and .0015."""


class PCurve(NamedTuple):
    """Stouffer's tests of right skew, in the full and the half curve, and of flatness."""

    results: int = 0
    z: float = np.nan
    p: float = np.nan
    half_z: float = np.nan
    half_p: float = np.nan
    flat_z: float = np.nan
    flat_p: float = np.nan
    p_below: float = np.nan
    shares: tuple[float, ...] = ()
    """Of the results, in five equal steps of p up to `p_below`."""
    shares_at_33: tuple[float, ...] = ()
    """The same for tests with 33% power."""


class Tiva(NamedTuple):
    results: int = 0
    variance: float = np.nan
    p: float = np.nan


class Caliper(NamedTuple):
    above: int = 0
    below: int = 0
    p: float = np.nan


class ShapeTests(NamedTuple):
    """A `p` is NaN where the reports do not allow its test."""

    p_curve: PCurve
    tiva: Tiva
    excess_significance: ExcessSignificance
    caliper: Caliper

    def show_effects(self) -> bool | None:
        """None if the curve cannot tell. The stronger half guards against chased significance."""
        curve = self.p_curve
        if curve.p < 0.05 and curve.half_p < 0.1:
            return True
        return False if curve.flat_p < 0.05 else None

    def show_selection(self) -> bool:
        """Whether any of the other three is significant, allowing for their number."""
        made = [test.p for test in self[1:] if not np.isnan(test.p)]
        return bool(made) and min(made) * len(made) < 0.05


def shape_tests(findings: Findings, alpha: float, strictest: float, seed: int) -> ShapeTests:
    """`strictest` is the level beyond which no filter bends the curve."""
    needed = ("paper", "test", "df1", "df2", "statistic", "p", "one_tailed")
    findings = replace(findings, columns={k: v for k, v in findings.columns.items() if k in needed})
    if len(findings) > MOST_TESTED:
        rng = np.random.default_rng(seed)
        findings = findings.take(rng.choice(len(findings), MOST_TESTED, replace=False))
    if (codes := paper_codes(findings)) is not None:
        findings = findings.with_columns(paper=codes)
    own = as_reported(findings)
    papers = Papers.of(own, np.ones(len(own), dtype=bool))
    spread = _spread(findings)
    # A bound says that a result is strong, but not how strong.
    z = np.where(own.is_bound, np.where(own.z_low > 0, own.z_low + 1, own.z_high), own.z)
    margins = np.abs(z - critical_z(alpha)) / spread + SLACK
    margins[~is_significant(own, alpha)] *= -1
    return ShapeTests(
        _p_curve(findings, strictest),
        _tiva(findings, papers.weights, spread),
        excess_significance(margins, papers.weights),
        _caliper(own, papers, alpha),
    )


def _spread(findings: Findings) -> Floats:
    """The sd of each z. It is below one where z comes from a t with few degrees of freedom."""
    df, spread = degrees_of_freedom(findings), np.ones(len(findings))
    rows = np.isfinite(df)
    df, z = df[rows], np.clip(findings.z[rows], 0.01, 6)
    t = t_of(z, df)
    slope = 0.01 / (t_of(z + 0.01, df) - t)
    spread[rows] = np.minimum(slope * np.sqrt(1 + np.square(t) / (2 * df)), 1)
    return spread


def _p_curve(findings: Findings, alpha: float) -> PCurve:
    """As its authors do, it takes a statistic as exact, and every test as two-tailed."""
    is_exact = np.isfinite(findings.numbers("statistic")) & ~findings.is_bound
    low, high = (np.where(is_exact, findings.z, end) for end in (findings.z_low, findings.z_high))
    findings = replace(findings, z_low=low, z_high=high).with_columns(
        one_tailed=np.zeros_like(is_exact)
    )
    window = fitting_window(findings, alpha)
    findings = findings.take(is_significant(findings, alpha) & (findings.z_high > window + SLACK))
    if not (np.fmax(findings.z, findings.z_low) > window + SLACK).any():
        return PCurve()
    low, high, top = np.maximum(findings.z_low, window), findings.z_high, float(p_from_z(window))
    rungs = [findings.is_bound & (np.abs(findings.z_low - rung) < SAME_RUNG) for rung in RUNGS[:2]]
    papers = Papers.of(findings, np.ones(len(findings), dtype=bool))
    # Against skew, p < .05 and p < .01 are the nearest ceilings.
    ends = p_from_z([np.select(rungs, RUNGS[1:], high), low])
    full, half = (_stouffer(papers, ends / limit) for limit in (top, alpha / 2))

    # Against flatness, p < .01 is a rounded zero, and a heap at z = 2 is left out.
    low = np.where(rungs[1], critical_z(0.005), low)
    weak = Components(np.array([critical_z(alpha) + special.ndtri(1 / 3)]), alpha, window)
    steps = np.linspace(0, 1, 6)
    dfs, passed, expected = degrees_of_freedom(findings), np.empty_like(ends), np.zeros(6)
    for df in np.unique(dfs):
        rows = dfs == df
        tails = weak.beyond(np.concatenate([z_from_p(steps * top), low[rows], high[rows]]), df)[
            :, 0
        ]
        passed[:, rows], expected = 1 - tails[6:].reshape(2, -1), expected + rows.mean() * tails[:6]
    apart = ~(np.abs(findings.z - 2) < SLACK)
    flat = _stouffer(papers.take(apart), passed[:, apart])

    start, end = ends / top
    seen = np.clip((steps[1:, None] - start) / np.maximum(end - start, 1e-12), 0, 1).mean(axis=1)
    tests = (float(x) for z in (full, half, flat) for x in (z, special.ndtr(z)))
    shares = (tuple(np.diff(each).tolist()) for each in (np.append(0, seen), expected))
    return PCurve._make([len(findings), *tests, float(f"{top:.3g}"), *shares])


def _stouffer(papers: Papers, ranges: Floats) -> float:
    """The sum of normal scores, in its own sd. A range gets its mean score between 0 and 1.

    Papers do not count equally here, since one with few significant results has weaker ones.
    """
    start, end = np.clip(ranges, _SMALLEST_SHARE, 1 - _SMALLEST_SHARE)
    low, high = special.ndtri(start), special.ndtri(end)
    with np.errstate(invalid="ignore", divide="ignore"):
        inside = np.where(ranges[1] > 1 + SLACK, (end - start) / (ranges[1] - ranges[0]), 1)
        mean = (np.exp(-np.square(low) / 2) - np.exp(-np.square(high) / 2)) / (end - start)
    scores = np.where(high - low < 0.01, (low + high) / 2, np.clip(mean / SQRT_2PI, low, high))
    if not (rows := inside > SLACK).any():
        return np.nan
    papers, scores = replace(papers, weights=inside).take(rows), scores[rows]
    variance = papers.weights.sum() * papers.variance_ratio(scores)
    return float(papers.weights @ scores / np.sqrt(variance))


def _tiva(findings: Findings, weights: Floats, spread: Floats) -> Tiva:
    """Schimmack's test of insufficient variance: honest z have a variance of at least one."""
    count, bound = float(weights.sum()), findings.is_bound
    if count < 2 - SLACK or bound.mean() > _MOST_BOUNDS:
        return Tiva()
    z = np.where(bound, np.where(findings.z_low > 0, findings.z_low + 1, 0), findings.z).clip(0, 40)
    mean = float(weights @ z) / count
    if z.min() < 1:
        # Signs are unknown, and folding shrinks the variance. This is the mean before folding.
        for _ in range(30):
            mean = float(weights @ (z * np.tanh(mean * z))) / count
    squares, least = (
        float(weights @ np.square(z)) - count * mean**2,
        float(weights @ spread**2) / count,
    )
    # An allowance for few degrees of freedom is left out where it is lost in the noise.
    least = least if (1 - least) * np.sqrt(count / 2) > 0.15 else 1
    p = special.chdtr(count - 1, max(squares, 0) / least)
    return Tiva(len(z), max(squares, 0) / (count - 1), float(p))


def _caliper(findings: Findings, papers: Papers, alpha: float) -> Caliper:
    """Gerber and Malhotra's count of results just above and just below the threshold.

    Those nearest to it are left out, since rounding heaps them at p = .05 and at z = 2. Strong
    tests make the curve rise there, by no more than the log-convexity of a normal mixture allows.
    """
    edges = critical_z(alpha) + _CALIPER
    place = np.where(findings.is_bound, 0, np.searchsorted(edges, findings.z))
    below, _, above, next_, last = np.bincount(place, minlength=7)[1:6].tolist()
    unstated = np.count_nonzero(findings.is_bound & (findings.z_low == 0))
    has_values = unstated <= _MOST_BOUNDS * np.count_nonzero(~is_significant(findings, alpha))
    if above + below < _FEWEST_IN_CALIPER or not has_values:
        return Caliper(above, below)
    last += np.count_nonzero(findings.is_bound & (np.searchsorted(edges, findings.z_low) == 4))
    inside = (place == 1) | (place == 3)
    papers = replace(papers, weights=np.ones(len(place))).take(inside)
    design_effect = max(papers.variance_ratio(place[inside] / 2), 1)
    under, over, near, far = np.array([below, above, next_, last]) / design_effect + [
        1,
        SLACK,
        1,
        1,
    ]
    widths, middles = np.diff(edges), (edges[:-1] + edges[1:]) / 2
    rise = np.log(far / near * widths[3] / widths[4]) + np.sqrt(1 / far + 1 / near)
    slope = rise / (middles[4] - middles[3]) + (middles[3:].sum() - middles[0] - middles[2]) / 2
    odds = widths[2] / widths[0] * np.exp(max(slope, 0) * (middles[2] - middles[0]))
    return Caliper(above, below, float(special.betainc(over, under, odds / (1 + odds))))
