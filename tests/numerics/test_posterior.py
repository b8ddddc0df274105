import numpy as np
import pytest

from replicast import ConvergenceError
from replicast.numerics import psis
from replicast.numerics.posterior import sample_posterior
from replicast.numerics.priors import Normal

PRIORS = {"a": Normal(0, 2), "b": Normal(0, 2)}


def round_hill(draws):
    return -0.5 * ((draws["a"] - 1) ** 2 + ((draws["b"] - draws["a"]) / 0.3) ** 2)


def ridge(draws):
    return -0.5 * ((draws["b"] - draws["a"] ** 2) / 0.06) ** 2


def two_modes(draws):
    left = -50 * ((draws["a"] + 2) ** 2 + (draws["b"] - 1) ** 2)
    return np.logaddexp(np.log(0.4) + left, -50 * ((draws["a"] - 2) ** 2 + draws["b"] ** 2))


def by_quadrature(log_likelihood):
    a, b = (axis.ravel() for axis in np.meshgrid(*[np.linspace(-9, 9, 1201)] * 2))
    weights = np.exp(log_likelihood({"a": a, "b": b}) - (a**2 + b**2) / 8)
    return moments({"a": a, "b": b}, weights / weights.sum())


def moments(draws, weights):
    values = np.array([draws["a"], draws["b"]])
    mean = values @ weights
    return mean, np.sqrt((values - mean[:, None]) ** 2 @ weights)


@pytest.mark.parametrize(
    ("log_likelihood", "method"), [(round_hill, "importance"), (ridge, "smc"), (two_modes, "smc")]
)
@pytest.mark.parametrize("seed", range(3))
def test_engine_picks_its_method_and_matches_quadrature(log_likelihood, method, seed):
    posterior = sample_posterior(PRIORS, log_likelihood, seed=seed)
    mean, sd = moments(posterior.draws, posterior.weights)
    true_mean, true_sd = by_quadrature(log_likelihood)
    assert posterior.diagnostics.method == method
    assert np.abs((mean - true_mean) / true_sd).max() < 4 / np.sqrt(posterior.diagnostics.ess)
    assert sd == pytest.approx(true_sd, rel=0.08)


def test_reweighting_is_refused_when_it_asks_too_much():
    posterior = sample_posterior(PRIORS, round_hill)
    nudged = posterior.reweighted(0.3 * posterior.draws["a"])
    true_mean, _ = by_quadrature(lambda draws: round_hill(draws) + 0.3 * draws["a"])
    assert moments(nudged.draws, nudged.weights)[0] == pytest.approx(true_mean, abs=0.02)
    assert posterior.reweighted(8 * posterior.draws["a"]) is None


def test_impossible_data_give_no_answer():
    with pytest.raises(ConvergenceError):
        sample_posterior(PRIORS, lambda draws: np.full(len(draws["a"]), -np.inf))


@pytest.mark.parametrize("spread", [0.5, 2, 4])
def test_smoothing_agrees_with_arviz(spread):
    from arviz_stats.base import array_stats

    log_weights = spread * np.random.default_rng(1).standard_normal((3, 4000))
    weights, k = psis.smooth(log_weights)
    their_log_weights, their_k = array_stats.psislw(-log_weights)
    assert k == pytest.approx(their_k, abs=0.01)
    assert weights == pytest.approx(np.exp(their_log_weights), rel=0.02)
