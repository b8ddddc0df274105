import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import optimize, special, stats

from replicast.numerics import scoring, weighted
from replicast.numerics.chebyshev import evaluate_smooth


@given(st.integers(0, 1000), st.floats(0.5, 0.99))
def test_intervals_match_numpy_with_and_without_weights(seed, level):
    draws = np.random.default_rng(seed).gamma(2, size=(2, 300))
    limits = np.quantile(draws, [0.5 - level / 2, 0.5 + level / 2], axis=1, method="hazen")
    for weights in (None, np.full(300, 1 / 300)):
        found = weighted.mean_and_interval(draws, level, weights)
        assert found == pytest.approx(np.vstack([draws.mean(axis=1), limits]))


def test_interpolation_is_cheap_and_refines_where_it_must():
    calls = []

    def surface(points):
        calls.append(points.shape[1])
        return np.tanh([8 * (points[0] - points[1] / 4)])

    points = np.random.default_rng(0).uniform(-2, 2, (2, 50_000))
    found = evaluate_smooth(surface, points, (3, 3), 1e-3)
    assert len(calls) > 2
    assert sum(calls) < 25_000
    assert np.abs(found - surface(points)).max() < 5e-3


def test_scores_match_scipy():
    rng = np.random.default_rng(2)
    probability = rng.uniform(0.05, 0.95, 400).round(1).clip(0.05, 0.95)
    success = (rng.random(400) < probability**2).astype(float)
    wins = stats.mannwhitneyu(probability[success == 1], probability[success == 0]).statistic
    assert scoring.auc(probability, success) == pytest.approx(
        wins / success.sum() / (1 - success).sum()
    )

    def loss(line):
        fitted = special.expit(line[0] + line[1] * special.logit(probability))
        return -stats.bernoulli.logpmf(success, fitted).sum()

    best = optimize.minimize(loss, [0, 1]).x
    assert scoring.calibration_line(probability, success)[:2] == pytest.approx(best, abs=1e-4)


def test_a_slope_that_does_not_exist_is_nan():
    assert np.isnan(
        scoring.calibration_line(np.array([0.2, 0.3, 0.8]), np.array([0, 0, 1.0]))
    ).all()


def test_copies_within_a_cluster_add_no_precision():
    values = np.random.default_rng(3).normal(size=50)
    copied = scoring.mean_and_se(np.repeat(values, 5), np.repeat(np.arange(50), 5))
    assert copied == pytest.approx((values.mean(), stats.sem(values)))
