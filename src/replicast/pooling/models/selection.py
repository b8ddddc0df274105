"""The step-function selection model (Vevea and Hedges 1995), by maximum likelihood.

A study is published with a weight that depends on the step in which its one-sided p falls. The
first step, the most significant, has weight 1.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate
from replicast.numerics.arrays import Floats, Ints
from replicast.numerics.tails import SQRT_2PI, with_limits
from replicast.pooling.models.sites import Sites

_MOST_LOG_WEIGHT = 12.0
_SPARE_STUDIES = 2
_FLATTEST = 1e-5
_MOST_STEPS = 100
_SETTLED = 1e-11


class SelectionFit(NamedTuple):
    mean: Estimate
    se: float
    tau2: float
    weights: tuple[Estimate, ...]
    """Of each step after the first."""
    likelihood_ratio: float
    p: float
    """Against no selection."""


class Selection(NamedTuple):
    steps: tuple[float, ...]
    """The one-sided p at which each step but the last ends."""
    favoured: str
    """The sign that journals were taken to prefer: "positive" or "negative"."""
    counts: tuple[int, ...]
    """Studies in each step."""
    fit: SelectionFit | None
    problem: str | None
    """Why the data cannot identify the model, where `fit` is None."""


@dataclass(frozen=True)
class _Likelihood:
    """Parameters are the mean, τ², and the log weight of each step after the first."""

    y: Floats
    v: Floats
    thresholds: Floats
    """(steps − 1, studies): the estimate at which a study would change step."""
    counts: Ints

    def __call__(self, point: Floats) -> tuple[float, Floats]:
        """Minus the log-likelihood, and its gradient."""
        mean, variance = point[0], self.v + point[1]
        weights = np.exp(np.append(0, point[2:]))
        sd, residuals = np.sqrt(variance), self.y - mean
        z = (mean - self.thresholds) / sd
        shares = np.diff(special.ndtr(z), axis=0, prepend=0, append=1)
        published = weights @ shares
        shifts = -np.diff(weights)[:, None] * np.exp(-0.5 * z * z) / (SQRT_2PI * published)
        misfit = np.square(residuals) / variance
        value = (0.5 * (misfit + np.log(variance)) + np.log(published)).sum()
        by_mean = (shifts.sum(axis=0) / sd - residuals / variance).sum()
        by_tau2 = 0.5 * ((1 - misfit - (shifts * z).sum(axis=0)) / variance).sum()
        by_weights = (weights * (shares @ (1 / published)) - self.counts)[1:]
        return value - self.counts[1:] @ point[2:], np.array([by_mean, by_tau2, *by_weights])

    def curvature(self, point: Floats, slope: Floats) -> Floats:
        """By forward differences from `slope`, the gradient at `point`."""
        nudges = np.full(len(point), 1e-6)
        nudges[1] *= point[1] + self.v.min()
        slopes = [self(point + nudge)[1] - slope for nudge in np.diag(nudges)]
        second: Floats = np.array(slopes) / nudges[:, None]
        return (second + second.T) / 2


def fit_selection(
    sites: Sites, steps: Sequence[float], favoured: str, tau2: float, level: float
) -> Selection:
    """`tau2` is an estimate that ignores selection, and sets the scale of the search."""
    unit = np.sqrt(sites.typical_se**2 + tau2) * (1 if favoured == "positive" else -1)
    y, se = sites.estimate / unit, sites.se / abs(unit)
    thresholds = -special.ndtri(np.array(steps))[:, None] * se
    counts = np.bincount((y < thresholds).sum(axis=0), minlength=len(steps) + 1)
    problem, fit = _visible_problem(steps, counts), None
    if problem is None:
        fit = _maximise(_Likelihood(y, se * se, thresholds, counts), tau2 / unit**2, unit, level)
    if problem is None and fit is None:
        problem = "very different effects and filters fit these studies equally well"
    return Selection(tuple(steps), favoured, tuple(counts.tolist()), fit, problem)


def _visible_problem(steps: Sequence[float], counts: Ints) -> str | None:
    if counts.sum() < (fewest := len(steps) + 2 + _SPARE_STUDIES):
        return f"it needs at least {fewest} studies, and there are {counts.sum()}"
    if not counts.all():
        empty, edges = int(counts.argmin()), [0, *steps, 1]
        return f"no study has a one-sided p between {edges[empty]:g} and {edges[empty + 1]:g}"
    return None


def _maximise(
    likelihood: _Likelihood, tau2: float, unit: float, level: float
) -> SelectionFit | None:
    steps = len(likelihood.counts) - 1
    mean = float(np.average(likelihood.y, weights=1 / (likelihood.v + tau2)))
    plain_value, plain = _descend(likelihood, np.array([mean, tau2] + [0] * steps), 0)
    # Other peaks lie at τ = 0, and at a strong filter on a small effect.
    precise = np.average(likelihood.y, weights=1 / likelihood.v)
    starts = (plain, np.array([precise, 0] + [0] * steps), np.array([0, tau2 + 0.5] + [-2] * steps))
    peaks = (_descend(likelihood, start, _MOST_LOG_WEIGHT) for start in starts)
    value, best = min(peaks, key=lambda peak: peak[0])
    free = np.append([True, best[1] > 0], np.ones(steps, dtype=bool))
    slope = likelihood(best)[1]
    curvature, slope = likelihood.curvature(best, slope)[free][:, free], slope[free]
    if np.abs(best[2:]).max() >= _MOST_LOG_WEIGHT or (curvature.diagonal() <= 0).any():
        return None
    scale = np.sqrt(curvature.diagonal())
    if np.linalg.eigvalsh(curvature / np.outer(scale, scale))[0] < _FLATTEST:
        return None
    covariance = np.linalg.inv(curvature)
    if slope @ covariance @ slope > 1e-6:
        return None
    errors = np.sqrt(covariance.diagonal())
    mean, se = float(best[0] * unit), float(errors[0] * abs(unit))
    log_weights = np.transpose(with_limits(best[2:], errors[-steps:], level))
    ratio = max(2 * (plain_value - value), 0.0)
    return SelectionFit(
        mean=Estimate(*with_limits(mean, se, level)),
        se=se,
        tau2=float(best[1] * unit**2),
        weights=tuple(Estimate(*row) for row in np.exp(np.minimum(log_weights, 700)).tolist()),
        likelihood_ratio=ratio,
        p=float(special.chdtrc(steps, ratio)),
    )


def _descend(likelihood: _Likelihood, start: Floats, log_weight: float) -> tuple[float, Floats]:
    """The minimum with each log weight held within ± `log_weight`, and where it is.

    Projected Newton steps: importing SciPy's optimisers would take far longer than the fit.
    """
    high = np.array([np.inf, np.inf] + [log_weight] * (len(start) - 2))
    low, point = np.array([-np.inf, 0, *-high[2:]]), start
    value, slope = likelihood(point)
    for _ in range(_MOST_STEPS):
        free = np.where(slope > 0, point > low, point < high)
        curvature = likelihood.curvature(point, slope)[free][:, free]
        scale = np.sqrt(np.abs(curvature.diagonal()) + 1e-12)
        bends, axes = np.linalg.eigh(curvature / np.outer(scale, scale))
        step = np.zeros_like(point)
        step[free] = axes @ (slope[free] / scale @ axes / np.maximum(abs(bends), 1e-8)) / scale
        if slope @ step < _SETTLED:
            break
        step /= max(1, np.abs(step[2:]).max() / 2)
        for length in 0.5 ** np.arange(30):
            trial = np.clip(point - length * step, low, high)
            if (found := likelihood(trial))[0] < value:
                point, (value, slope) = trial, found
                break
        else:
            break
    return float(value), point
