"""Pareto-smoothed importance sampling (Vehtari et al. 2024), for many weightings at once.

arviz-stats has this too, but takes longer to import than a whole track record takes to run.
"""

import numpy as np

from replicast.numerics.arrays import Floats
from replicast.numerics.weighted import normalise

RELIABLE_K = 0.7
_GRID = 30


def smooth(log_weights: Floats) -> tuple[Floats, Floats]:
    """Normalised smoothed weights and Pareto k, for each row of (weightings, draws)."""
    draws = log_weights.shape[1]
    length = int(min(draws / 5, 3 * np.sqrt(draws)))
    weights: Floats = np.exp(log_weights - log_weights.max(axis=1, keepdims=True))
    rows = np.arange(len(weights))[:, None]
    top = np.argpartition(weights, -length - 1)[:, -length - 1 :]
    top = top[rows, np.argsort(weights[rows, top])]
    cutoff, tail = weights[rows, top[:, :1]], top[:, 1:]
    with np.errstate(all="ignore"):
        k, scale = _fit_pareto(weights[rows, tail] - cutoff)
        ranks = np.log1p(-(np.arange(length) + 0.5) / length)
        expected = cutoff + scale[:, None] * np.expm1(-k[:, None] * ranks) / k[:, None]
    fitted = np.isfinite(expected).all(axis=1)
    weights[rows[fitted], tail[fitted]] = np.minimum(expected[fitted], 1)
    # No fit means ties: either equal weights, or a few draws that hold everything.
    k = np.where(fitted, k, np.where(cutoff[:, 0] > 1e-3, 0.0, np.inf))
    weights /= weights.sum(axis=1, keepdims=True)
    return weights, k


def _fit_pareto(excess: Floats) -> tuple[Floats, Floats]:
    """Shape and scale of a generalised Pareto for each sorted row (Zhang and Stephens 2009)."""
    count = excess.shape[1]
    quartile = excess[:, int(count / 4 + 0.5) - 1, None]
    spread = 1 - np.sqrt(_GRID / (np.arange(_GRID) + 0.5))
    rates = 1 / excess[:, -1:] + spread / (3 * quartile)
    shapes = np.log(1 - rates[:, :, None] * excess[:, None, :]).mean(axis=2)
    rate = (normalise(count * (np.log(-rates / shapes) - shapes - 1)) * rates).sum(axis=1)
    shape = np.log1p(-rate[:, None] * excess).mean(axis=1)
    return (count * shape + 5) / (count + 10), -shape / rate
