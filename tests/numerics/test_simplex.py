import numpy as np
import pytest
from hypothesis import given, strategies as st

from replicast.errors import ConvergenceError
from replicast.numerics.simplex import fit_weights


def normal_mixture(seed, cells, components):
    rng = np.random.default_rng(seed)
    points = rng.normal(rng.choice([0, 2, 5], cells), 1)
    return np.exp(-0.5 * (points[:, None] - np.linspace(0, 6, components)) ** 2), rng


def test_disjoint_components_get_their_shares_of_the_counts():
    fit = fit_weights(np.eye(3), [6, 0, 2])
    assert fit.weights == pytest.approx([0.75, 0, 0.25], abs=1e-8)
    assert fit.log_likelihood == pytest.approx(6 * np.log(0.75) + 2 * np.log(0.25))


def test_agrees_with_a_long_run_of_em():
    likelihood, _ = normal_mixture(1, 200, 4)
    weights = np.full(4, 0.25)
    for _ in range(5000):
        weights *= (likelihood / (likelihood @ weights)[:, None]).mean(axis=0)
    assert fit_weights(likelihood).weights == pytest.approx(weights, abs=1e-6)


def test_cost_divides_out_the_chance_of_being_observed():
    likelihood, _ = normal_mixture(2, 100, 5)
    cost = np.linspace(0.05, 1, 5)
    conditional, direct = fit_weights(likelihood / cost), fit_weights(likelihood, cost=cost)
    before = conditional.weights / cost
    assert direct.weights == pytest.approx(before / before.sum(), abs=1e-5)
    assert direct.log_likelihood == pytest.approx(conditional.log_likelihood)


@given(st.integers(0, 10**6), st.integers(1, 300), st.integers(1, 60))
def test_no_other_weights_do_better_and_a_batch_equals_its_parts(seed, cells, components):
    likelihood, rng = normal_mixture(seed, cells, components)
    counts = rng.multinomial(50, np.full(cells, 1 / cells), 10)
    fit = fit_weights(likelihood, counts)
    rival = 0.99 * fit.weights + 0.01 * rng.dirichlet(np.ones(components), 10)
    assert ((counts * np.log(rival @ likelihood.T)).sum(1) <= fit.log_likelihood + 1e-7).all()
    alone = fit_weights(likelihood, counts[3])
    assert alone.log_likelihood == pytest.approx(fit.log_likelihood[3], abs=1e-6)


def test_data_that_no_component_can_produce_is_an_error():
    with pytest.raises(ConvergenceError):
        fit_weights(np.array([[1.0, 0.5], [0.0, 0.0]]))


def test_counts_and_costs_of_very_different_sizes_settle_quickly():
    for seed in range(150):
        rng = np.random.default_rng(seed)
        distances = rng.normal(0, 4, (60, 1)) - np.linspace(-15, 15, 30)
        counts, cost = 10 ** rng.uniform(-3, 8, 60), 10 ** rng.uniform(-3, 0, 30)
        assert fit_weights(np.exp(-(distances**2)), counts, cost=cost).iterations < 40
