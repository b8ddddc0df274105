"""Scores of probability forecasts against outcomes of 1 and 0."""

import numpy as np
from scipy.special import expit, logit

from replicast.numerics.arrays import Floats, Ints

_SUREST = 1e-12


def brier_scores(probability: Floats, success: Floats) -> Floats:
    return np.square(probability - success)


def log_scores(probability: Floats, success: Floats) -> Floats:
    return np.log(np.maximum(np.where(success == 1, probability, 1 - probability), _SUREST))


def auc(probability: Floats, success: Floats) -> float:
    """The chance that a success got a higher forecast than a failure; ties count half."""
    failures, successes = np.sort(probability[success == 0]), probability[success == 1]
    if not (len(failures) and len(successes)):
        return np.nan
    ranks = np.searchsorted(failures, successes) + np.searchsorted(failures, successes, "right")
    return float(ranks.mean() / (2 * len(failures)))


def calibration_line(probability: Floats, success: Floats) -> tuple[float, float, float]:
    """Intercept, slope and the slope's se in a logistic regression on the forecast's log-odds.

    All are NaN where the regression has no maximum.
    """
    log_odds = logit(np.clip(probability, _SUREST, 1 - _SUREST))
    design, line = np.array([np.ones_like(log_odds), log_odds]), np.zeros(2)
    for _ in range(30):
        fitted = expit(line @ design)
        information = (design * (fitted * (1 - fitted))) @ design.T
        if np.linalg.det(information) < 1e-10:
            break
        covariance = np.linalg.inv(information)
        step = covariance @ design @ (success - fitted)
        line += step
        if np.abs(step).max() < 1e-6:
            return float(line[0]), float(line[1]), float(np.sqrt(covariance[1, 1]))
    return np.nan, np.nan, np.nan


def mean_and_se(values: Floats, clusters: Ints) -> tuple[float, float]:
    """The standard error allows for dependence within clusters."""
    sums = np.bincount(clusters, values - values.mean())
    count = len(np.unique(clusters))
    variance = np.square(sums).sum() * count / (count - 1) if count > 1 else np.nan
    return float(values.mean()), float(np.sqrt(variance) / len(values))
