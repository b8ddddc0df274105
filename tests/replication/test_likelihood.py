from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import integrate, stats

import replicast
from replicast.core.datasets import locate
from replicast.numerics.posterior import draw_prior, sample_posterior
from replicast.replication.checks.worlds import simulate_pairs, simulate_world
from replicast.replication.models.belief import Repeat
from replicast.replication.models.choice import MODELS, set_up
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.pair_table import read_pairs

MIXTURE = {
    "real_share": 0.4,
    "effect_mean": 0.1,
    "effect_sd": 0.35,
    "repeat_fraction": 0.8,
    "site_sd": 0.12,
    "marginal_weight": 0.2,
}


def arrays(values):
    return {name: np.array([value]) for name, value in values.items()}


def one_pair(name, *values, **settings):
    table = dict(zip(["estimate_o", "se_o", "estimate_r", "se_r"], values, strict=True))
    return Likelihood(*set_up(name, read_pairs(table), **settings))


def over_effects(function, mean, sd):
    def integrand(theta):
        return stats.norm.pdf(theta, mean, sd) * function(theta)

    return integrate.quad(integrand, -5, 5, points=np.linspace(-1, 1, 21), epsabs=1e-14, limit=200)[
        0
    ]


@pytest.mark.parametrize(
    "pair", [(0.5, 0.2, 0.3, 0.1), (0.18, 0.1, -0.1, 0.05), (0.06, 0.02, np.nan, np.nan)]
)
def test_closed_form_matches_integration_over_the_true_effect(pair):
    y_o, s_o, y_r, s_r = pair
    share, mean, sd, kept, site, marginal = MIXTURE.values()
    high, low = stats.norm.isf([0.025, 0.05])

    def both(theta, spread):
        repeat = 1 if np.isnan(y_r) else stats.norm.pdf(y_r, kept * theta, np.hypot(s_r, spread))
        return stats.norm.pdf(y_o, theta, s_o) * repeat

    def published(theta):
        above = stats.norm.sf(np.array([high, low]) - theta / s_o)
        return above[0] + marginal * (above[1] - above[0])

    density = (1 - share) * both(0, 0) + share * over_effects(lambda t: both(t, site), mean, sd)
    passes = (1 - share) * published(0) + share * over_effects(published, mean, sd)
    expected = np.log((1 if y_o / s_o > high else marginal) * density / passes)
    assert one_pair("mixture", *pair)(arrays(MIXTURE)) == pytest.approx([expected], abs=1e-8)


@pytest.mark.parametrize("name", ["filter", "mixture", "default"])
def test_density_of_published_pairs_integrates_to_one(name):
    steps = (0.01, 0.05, 0.2)
    model = one_pair(name, 0.3, 0.1, 0.2, 0.1, steps=steps).model
    draws = model.prepare(draw_prior(model.priors, 1, np.random.default_rng(4)))
    edges, total = [*model.thresholds[::-1], 6, 15, 40, 299], 0
    places, weights = np.polynomial.legendre.leggauss(40)
    for low, high in pairwise(edges):
        z = low + (high - low) * (places + 1) / 2
        for estimate, weight in zip(z * 0.1, weights * (high - low) / 2 * 0.1, strict=True):
            original = one_pair(name, estimate, 0.1, np.nan, np.nan, steps=steps)
            total += weight * np.exp(original({key: draws[key] for key in model.priors})[0])
    assert total == pytest.approx(1, abs=1e-8)
    belief = model.belief(draws, one_pair(name, 0.3, 0.1, 0.2, 0.1).studies)
    repeats = np.linspace(-6, 6, 6001)[:, None]
    both = np.exp(belief.log_density_with(Repeat(repeats, np.array([[0.1]]))))
    assert both.sum() * 0.002 == pytest.approx(np.exp(belief.log_density()).item(), rel=1e-8)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize(
    ("z_o", "n", "z_r"), [(40, 10, -40), (40, 1e7, 0), (2, 1e7, 40), (40, 4, 40)]
)
def test_extremes_stay_finite(name, z_o, n, z_r):
    se = (n - 3) ** -0.5
    likelihood = one_pair(name, min(z_o * se, 30), se, np.clip(z_r * se, -30, 30), se)
    draws = draw_prior(likelihood.model.priors, 200, np.random.default_rng(0))
    assert np.isfinite(likelihood(draws)).all()


@pytest.mark.parametrize("name", MODELS)
def test_many_pairs_sum_to_each_alone(name):
    """Many pairs interpolate the chance of publication; one pair computes it."""
    model, pairs = set_up(name, read_pairs(locate("simulated-pairs")))
    draws = draw_prior(model.priors, 30, np.random.default_rng(0))
    alone = sum(Likelihood(model, pairs.take([row]))(draws) for row in range(len(pairs)))
    assert Likelihood(model, pairs)(draws) == pytest.approx(alone, abs=1e-8 * len(pairs))


@given(st.integers(2, 6))
def test_the_default_model_counts_a_paper_once(copies):
    model, pairs = set_up("default", read_pairs(locate("simulated-pairs")).take(np.arange(9)))
    pairs = replace(pairs, paper=pairs.study)
    draws = draw_prior(model.priors, 5, np.random.default_rng(copies))
    repeated = pairs.take(np.repeat(np.arange(9), copies))
    assert Likelihood(model, repeated)(draws) == pytest.approx(Likelihood(model, pairs)(draws))


@pytest.mark.parametrize("name", ["mixture", "default"])
@pytest.mark.parametrize("z_r", [0.0, 0.8, 3.0, 30.0])
def test_a_repeat_of_unknown_sign_counts_for_both(name, z_r):
    def density(z, sign_known):
        table = {"z_o": 2.8, "n_o": 60, "z_r": z, "n_r": 200, "sign_known": sign_known}
        model, pairs = set_up(name, read_pairs(table))
        return Likelihood(model, pairs)(draw_prior(model.priors, 20, np.random.default_rng(0)))

    both = np.logaddexp(density(z_r, 1), density(-z_r, 1))
    assert density(z_r, 0) == pytest.approx(both)
    assert density(-z_r, 0) == pytest.approx(both)


@pytest.mark.parametrize("name", MODELS)
def test_single_precision_is_close_enough_to_weigh_draws(name):
    likelihood = Likelihood(*set_up(name, read_pairs(locate("simulated-pairs"))))
    draws = likelihood.posterior(0, 1024).equal_draws(200)
    assert likelihood(draws, roughly=True) == pytest.approx(likelihood(draws), abs=0.002)


def test_simulated_worlds_match_running_studies_until_published():
    rng, count = np.random.default_rng(0), 300_000
    share, mean, sd, kept, site, marginal = MIXTURE.values()
    is_real = rng.random(count) < share
    theta = rng.normal(mean, sd, count) * is_real
    original = rng.normal(theta, 0.15)
    repeat = rng.normal(rng.normal(kept * theta, site) * is_real, 0.1)
    weight = np.select([original > 1.96 * 0.15, original > 1.645 * 0.15], [1, marginal])
    published = rng.random(count) < weight
    slot = one_pair("mixture", 0.4, 0.15, 0.1, 0.1)
    draws = {name: np.full(20_000, value) for name, value in MIXTURE.items()}
    simulated = simulate_pairs(slot.model, draws, slot.pairs, rng)
    for ours, theirs in zip(simulated, (original, repeat), strict=True):
        assert stats.ks_2samp(ours[0], theirs[published]).pvalue > 0.01
    found = slot.real_among_published(arrays(MIXTURE), np.ones((1, 1))).item()
    assert found == pytest.approx(is_real[published].mean(), abs=0.004)


def world(name, count, truth):
    rng = np.random.default_rng(count)
    table = {"z_o": np.full(count, 3), "z_r": np.ones(count)}
    table |= {"n_o": rng.integers(20, 400, count), "n_r": rng.integers(20, 800, count)}
    model, slots = set_up(name, read_pairs(table))
    return Likelihood(model, simulate_world(model, arrays(truth), slots, rng))


def means_and_sds(posterior):
    values = np.array(list(posterior.draws.values()))
    means = values @ posterior.weights
    return means, np.sqrt((values - means[:, None]) ** 2 @ posterior.weights)


@pytest.mark.parametrize("count", [5, 10_000])
def test_smc_agrees_with_importance_sampling_and_both_find_the_truth(count):
    likelihood = world("mixture", count, MIXTURE)
    means, sds = means_and_sds(likelihood.posterior(0, 4096))
    smc = sample_posterior(likelihood.model.priors, likelihood, draws=2048, method="smc")
    assert smc.diagnostics.method == "smc"
    assert np.abs((means_and_sds(smc)[0] - means) / sds).max() < 0.15
    assert np.abs((means - list(MIXTURE.values())) / sds).max() < 3.5


def test_default_model_finds_a_known_truth():
    truth = {
        "effect_share": 0.3,
        "biased_share": 0.25,
        "bias_decline": 1.5,
        "effect_sd": 0.3,
        "tail_weight": 0.2,
        "size_coupling": 0.6,
        "repeat_fraction": 0.7,
        "site_spread": 0.25,
        "erratic_share": 0.2,
        "marginal_weight": 0.3,
    }
    pairs = world("default", 1500, truth).pairs
    columns = {name: getattr(pairs, name) for name in ("estimate_o", "se_o", "estimate_r", "se_r")}
    fit = replicast.fit(columns, level=0.999)
    for name, estimate in fit.parameters.items():
        assert estimate.low < truth[name] < estimate.high, name
    assert fit.parameters["repeat_fraction"].high - fit.parameters["repeat_fraction"].low < 0.15
