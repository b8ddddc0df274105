"""Summaries of draws, with or without weights."""

import numpy as np
from numpy.typing import ArrayLike

from replicast.numerics.arrays import Floats, Ints


def normalise(log_weights: Floats) -> Floats:
    """Weights that sum to one along the last axis."""
    weights: Floats = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def effective_size(weights: Floats) -> Floats:
    """Kish's effective sample size of normalised weights, along the last axis."""
    size: Floats = 1 / np.square(weights).sum(axis=-1)
    return size


def quantiles(draws: Floats, probabilities: ArrayLike, weights: Floats) -> Floats:
    """Quantiles of one-dimensional draws with normalised weights."""
    order = np.argsort(draws)
    ordered = weights[order]
    found = np.interp(np.asarray(probabilities), np.cumsum(ordered) - ordered / 2, draws[order])
    return np.asarray(found, dtype=np.float64)


def mean_and_interval(draws: Floats, level: float, weights: Floats | None = None) -> Floats:
    """The mean and central interval over the last axis, stacked on a new first axis."""
    tails = np.array([1 - level, 1 + level]) / 2
    if weights is not None:
        limits = np.apply_along_axis(quantiles, -1, draws, tails, weights)
        return np.stack([draws @ weights, limits[..., 0], limits[..., 1]])
    # A full SIMD sort is quicker than np.quantile's selection.
    ordered, count = np.sort(draws), draws.shape[-1]
    place = np.clip(tails * count - 0.5, 0, count - 1)
    below, part = place.astype(int), place % 1
    limits = (
        ordered[..., below] * (1 - part) + ordered[..., np.minimum(below + 1, count - 1)] * part
    )
    return np.stack([draws.mean(axis=-1), limits[..., 0], limits[..., 1]])


def resample(weights: Floats, count: int, offset: float = 0.5) -> Ints:
    """Systematic resampling: `count` indices, each draw taken about in proportion to its weight."""
    rungs = (np.arange(count) + offset) / count
    return np.minimum(np.searchsorted(np.cumsum(weights), rungs), len(weights) - 1)


def representative(values: Floats, weights: Floats, count: int, seed: int) -> Ints:
    """Of several resamplings of (quantities, draws), the one that keeps their moments best."""
    rng = np.random.default_rng(seed)
    standard = values - (values @ weights)[:, None]
    standard /= np.sqrt(np.square(standard) @ weights)[:, None] + 1e-300
    moments = np.vstack([standard, (np.square(standard) - 1) / 2]).T
    orders = (rng.permutation(len(weights)) for _ in range(100))
    tries = (order[resample(weights[order], count)] for order in orders)
    return min(tries, key=lambda kept: np.square(moments[kept].mean(axis=0)).sum())
