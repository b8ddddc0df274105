"""Against direct simulation: draw whole tests, and keep those that resemble the one observed."""

import numpy as np
import pytest
from scipy import special, stats

from replicast.experiments.models.trials import NormalTrials
from replicast.experiments.models.variants import BestOf, Variants, changed

MEANS, SDS = np.array([0, 1.5, -1.0]), np.array([0.01, 0.4, 0.3])
WEIGHTS, ORDER = np.array([0.5, 0.2, 0.3]), np.argsort(MEANS)
SHARE, DRAWS = 0.4, 400_000


def variants(*lifts):
    ones = np.ones(len(lifts))
    trials = NormalTrials(np.array(lifts), ones, SHARE * ones)
    return Variants(trials, np.outer(ones, MEANS), np.outer(ones, SDS))


def posterior_means(some, change):
    evidence, mean, _ = changed(some.trials.update(MEANS, SDS), change)
    return (special.softmax(evidence + np.log(WEIGHTS), axis=1) * mean).sum(axis=1)


def draw(rng, count, correlation=0.0):
    scores = np.sqrt(correlation) * rng.normal(size=(DRAWS, 1))
    scores = scores + np.sqrt(1 - correlation) * rng.normal(size=(DRAWS, count))
    component = ORDER[np.searchsorted(WEIGHTS[ORDER].cumsum(), special.ndtr(scores))]
    return component, rng.normal(MEANS[component], SDS[component])


@pytest.mark.parametrize("correlation", [0, 0.6])
def test_siblings_match_importance_sampling(correlation):
    seen = [2.4, 1.9, -0.3]
    _, lifts = draw(np.random.default_rng(0), 3, correlation)
    noise = stats.multivariate_normal(cov=SHARE + (1 - SHARE) * np.eye(3))
    expected = np.average(lifts, axis=0, weights=noise.pdf(seen - lifts))
    some = variants(*seen)
    found = posterior_means(some, some.siblings(np.zeros(3, int), WEIGHTS, ORDER, correlation))
    assert found == pytest.approx(expected, abs=0.015)


def test_the_best_of_four_matches_a_simulation():
    rng = np.random.default_rng(1)
    component, lifts = draw(rng, 4)
    shown = lifts + np.sqrt(1 - SHARE) * rng.normal(size=lifts.shape)
    best = np.take_along_axis(lifts, shown.argmax(axis=1)[:, None], 1)[:, 0]
    alike = stats.norm.pdf(shown.max(axis=1), 1.2, np.sqrt(SHARE))
    some, expected = variants(1.2), np.average(best, weights=alike)
    assert posterior_means(some, some.beating(WEIGHTS, 4)) == pytest.approx([expected], abs=0.01)
    mean, variance = some.lifts_of_best(WEIGHTS[None], 4)
    assert (mean[0, 0], variance[0, 0]) == pytest.approx(
        (expected, float(np.cov(best, aweights=alike))), abs=0.01
    )

    wins = stats.norm.sf(1.96, shown.max(axis=1), np.sqrt(SHARE))
    truly_best = MEANS[component].max(axis=1)
    own = some.trials.chance_above(1.96)(MEANS, SDS)
    found = some.chance_of_best(own, 1.96, 1, BestOf(4, WEIGHTS, ORDER))[0]
    assert found == pytest.approx([wins[truly_best == mean].mean() for mean in MEANS], rel=0.05)
