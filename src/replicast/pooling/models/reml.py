"""The classical fit: REML with Knapp-Hartung intervals, Q, I² and the Q-profile interval of τ²."""

from typing import NamedTuple

import numpy as np
from scipy import special

from replicast.core.estimates import Estimate
from replicast.numerics.arrays import Floats
from replicast.numerics.roots import find_root
from replicast.pooling.models.regression import NO_MISFIT, Regression
from replicast.pooling.models.sites import Sites

_SCAN_POINTS = 64


class Reml(NamedTuple):
    mean: Estimate
    se: float
    """The model's own, before the Knapp-Hartung factor."""
    se_knapp_hartung: float
    """The one behind `mean`, `p` and `prediction`. With clusters it is the CR2 error."""
    p: float
    tau2: float
    tau2_low: float
    tau2_high: float
    prediction: Estimate
    i2: float
    """A share between 0 and 1."""
    q: float
    q_df: int
    q_p: float


def fit_reml(sites: Sites, level: float, nested: Regression | None = None) -> Reml:
    """`nested`, a fit of the three-level model, supplies the mean and τ² of clustered sites."""
    # In units of the typical error, where the cube of a weight cannot overflow.
    unit, df = sites.typical_se, len(sites) - 1
    y, v = sites.estimate / unit, np.square(sites.se / unit)
    tau2 = _best_tau2(sites, y, v)
    weights, residuals = _weighted(y, v, np.array([tau2, 0]))
    misfit, q = (weights * np.square(residuals)).sum(axis=1).tolist()
    mean = unit * float(weights[0] @ y / weights[0].sum())
    se = unit / float(np.sqrt(weights[0].sum()))
    # Identical estimates would give the interval no width.
    adjusted = se * float(np.sqrt(misfit / df)) if misfit > NO_MISFIT else se
    limits, reach_df = _q_profile(y, v, q, level) * unit**2, float(df)
    if nested:
        mean, se, adjusted, reach_df = (float(part[0]) for part in nested[:4])
        tau2, limits = (nested.between + nested.within) / unit**2, np.full(2, np.nan)
    t = float(special.stdtrit(reach_df, (1 + level) / 2))
    reach = t * float(np.hypot(adjusted, unit * np.sqrt(tau2)))
    ordered = np.sort(weights[1])
    # Σw² taken from (Σw)² would cancel where one site dominates.
    typical_variance = df * ordered.sum() / (2 * ordered[1:] @ np.cumsum(ordered)[:-1])
    return Reml(
        mean=Estimate(mean, mean - t * adjusted, mean + t * adjusted),
        se=se,
        se_knapp_hartung=adjusted,
        p=2 * float(special.stdtr(reach_df, -abs(mean) / adjusted)),
        tau2=tau2 * unit**2,
        tau2_low=float(limits[0]),
        tau2_high=float(limits[1]),
        prediction=Estimate(mean, mean - reach, mean + reach),
        i2=float(tau2 / (tau2 + typical_variance)),
        q=q,
        q_df=df,
        q_p=float(special.chdtrc(df, q)),
    )


def _weighted(y: Floats, v: Floats, tau2: Floats) -> tuple[Floats, Floats]:
    """Weights, and residuals from the weighted mean: a row for each τ²."""
    weights = 1 / (v + tau2[..., None])
    return weights, y - (weights @ y / weights.sum(axis=-1))[..., None]


def scan_of_taus(y: Floats, v: Floats) -> Floats:
    """From zero to beyond any peak of the likelihood."""
    least = np.sqrt(v.min())
    farthest = np.arcsinh(2 * (np.ptp(y) + np.sqrt(v.max())) / least)
    taus: Floats = least * np.sinh(np.linspace(0, farthest, _SCAN_POINTS))
    return taus


def _best_tau2(sites: Sites, y: Floats, v: Floats) -> float:
    """Scan first, since the restricted likelihood can have several peaks."""
    taus = scan_of_taus(y, v)
    best = int(sites.given(taus * sites.typical_se).log_likelihood.argmax())

    def falling(tau2: Floats) -> tuple[Floats, Floats]:
        w, residuals = _weighted(y, v, tau2)
        share, pulls = w / w.sum(), w * residuals
        trace = w @ (1 - share)
        trace_of_square = (w * w) @ (1 - 2 * share) + (w @ share) ** 2
        bend = w @ np.square(pulls) - (w @ pulls) ** 2 / w.sum()
        return trace - pulls @ pulls, 2 * bend - trace_of_square

    if best == 0 and falling(np.zeros(()))[0] >= 0:
        return 0.0
    low, start, high = np.square(taus[np.clip([best - 1, best, best + 1], 0, _SCAN_POINTS - 1)])
    return float(find_root(falling, low, high, start, 1e-10 * high))


def _q_profile(y: Floats, v: Floats, q: float, level: float) -> Floats:
    """The τ² at which the weighted misfit meets each chi-square limit (Viechtbauer 2007)."""
    limits = special.chdtri(len(y) - 1, np.array([1 - level, 1 + level]) / 2)
    open_limits = limits[limits < q]

    def excess(tau2: Floats) -> tuple[Floats, Floats]:
        weights, residuals = _weighted(y, v, tau2)
        misfit = (weights * np.square(residuals)).sum(axis=-1)
        slope = np.square(weights * residuals).sum(axis=-1) / np.square(misfit)
        return 1 / misfit - 1 / open_limits, slope

    found, high = np.zeros(2), len(y) * y.var() / open_limits
    found[limits < q] = find_root(excess, 0, high, high / 2, 1e-9 * v.min())
    return found
