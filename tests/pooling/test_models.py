import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import optimize, stats

from replicast.errors import ConvergenceError
from replicast.numerics.priors import HalfCauchy, HalfNormal, Normal
from replicast.pooling.models.bayes import Priors, fit_bayes
from replicast.pooling.models.mixed import fit_site
from replicast.pooling.models.next_study import compare_original, next_study
from replicast.pooling.models.reml import fit_reml
from replicast.pooling.models.selection import fit_selection
from replicast.pooling.models.sites import Sites
from replicast.pooling.pool import PoolOptions, pool_sites

Y, SE = np.array([0.1, 0.5, -0.2, 0.9, 0.3]), np.array([0.1, 0.2, 0.3, 0.25, 0.15])
TABLES = st.lists(st.tuples(st.floats(-5, 5), st.floats(0.02, 5)), min_size=2, max_size=12)


def test_the_posterior_matches_a_plain_grid_over_both_parameters():
    means, taus = np.meshgrid(np.arange(-3, 3, 0.005) + 0.0025, np.arange(0, 3, 0.005) + 0.0025)
    density = stats.norm.pdf(means, 0.2, 0.5) * stats.halfcauchy.pdf(taus, scale=0.3)
    for y, se in zip(Y, SE, strict=True):
        density *= stats.norm.pdf(y, means, np.hypot(se, taus))
    density /= density.sum()
    sites = Sites.of(Y, SE)
    bayes = fit_bayes(sites, Priors(Normal(0.2, 0.5), HalfCauchy(0.3)), 0.9)
    assert bayes.mean.value == pytest.approx((density * means).sum(), abs=1e-5)
    assert bayes.tau.value == pytest.approx((density * taus).sum(), abs=2e-4)
    assert bayes.prob_positive == pytest.approx(density[means > 0].sum(), abs=1e-4)
    original = compare_original("first", 1.2, 0.4, bayes, 0.05, 0.9)
    tail = (density * stats.norm.sf(1.2, means, np.hypot(taus, 0.4))).sum()
    passing = (density * stats.norm.sf(1.96 * 0.4, means, np.hypot(taus, 0.4))).sum()
    assert original.p == pytest.approx(2 * tail, abs=1e-4)
    assert original.p_given_significant == pytest.approx(tail / passing, abs=5e-4)
    again = (density * stats.norm.sf(1.96 * 0.2, means, np.hypot(taus, 0.2))).sum()
    assert next_study(
        sites, 0.3, 0, bayes.prediction_posterior, 0.05, 0.8
    ).replicates == pytest.approx(again, abs=1e-4)


def test_intervals_cover_a_truth_drawn_from_the_prior():
    rng, hits = np.random.default_rng(0), []
    for _ in range(400):
        mean, tau = rng.normal(0, 1), abs(rng.normal(0, 0.3))
        effects = rng.normal(mean, tau, 6)
        sites = Sites.of(rng.normal(effects[:5], SE), SE)
        bayes = fit_bayes(sites, Priors(Normal(0, 1), HalfNormal(0.3)), 0.8)
        found = bayes.mean, bayes.tau, bayes.shrunken[2], bayes.prediction
        truths = mean, tau, effects[2], effects[5]
        hits.append([e.low < truth < e.high for e, truth in zip(found, truths, strict=True)])
    assert np.mean(hits, axis=0) == pytest.approx(0.8, abs=0.06)


@settings(max_examples=30)
@given(TABLES, st.sampled_from([1e-40, 1e-7, -1.0, 3e9, 1e40]))
def test_units_and_signs_change_nothing_else(rows, unit):
    y, se = np.array(rows).T
    plain, scaled = (
        pool_sites("", Sites.of(y * u, se * abs(u)), PoolOptions(complete=True)) for u in (1, unit)
    )
    assert sorted(np.divide(scaled.bayes.mean, unit)) == pytest.approx(
        sorted(plain.bayes.mean), abs=1e-5
    )
    assert np.divide(scaled.bayes.tau, abs(unit)) == pytest.approx(plain.bayes.tau, rel=1e-5)
    assert scaled.reml.tau2 / unit**2 == pytest.approx(plain.reml.tau2, rel=1e-6, abs=1e-9)
    assert scaled.design.power == pytest.approx(plain.design.power, abs=1e-6)


@given(TABLES)
def test_reml_finds_the_highest_peak(rows):
    y, se = np.array(rows).T
    tau2 = np.append(np.geomspace(1e-6, 200, 2000), fit_reml(Sites.of(y, se), 0.95).tau2)
    weights = 1 / (se**2 + tau2[:, None])
    mean = (weights @ y / weights.sum(axis=1))[:, None]
    height = stats.norm.logpdf(y, mean, weights**-0.5).sum(axis=1) - np.log(weights.sum(axis=1)) / 2
    assert height[-1] >= height.max() - 1e-8


def test_identical_estimates_keep_an_interval():
    reml = fit_reml(Sites.of(np.full(5, 0.3), SE), 0.95)
    assert reml.se_knapp_hartung == reml.se == pytest.approx((SE**-2).sum() ** -0.5)


@pytest.mark.parametrize(("sign", "favoured"), [(1, "positive"), (-1, "negative")])
def test_the_selection_model_undoes_a_known_filter(sign, favoured):
    rng = np.random.default_rng(3)
    se = rng.uniform(0.05, 0.4, 20_000)
    y = rng.normal(0.1, np.hypot(se, 0.15))
    kept = (y > 1.96 * se) | (rng.random(len(se)) < 0.15)
    sites = Sites.of(sign * y[kept], se[kept])
    reml = fit_reml(sites, 0.95)
    fit = fit_selection(sites, [0.025], favoured, reml.tau2, 0.999).fit
    assert abs(reml.mean.value) > 0.2
    assert fit.mean.low < sign * 0.1 < fit.mean.high
    assert fit.weights[0].low < 0.15 < fit.weights[0].high
    assert fit.tau2 == pytest.approx(0.15**2, rel=0.15)


def crossed_trials():
    rng = np.random.default_rng(5)
    subject, item = np.divmod(np.arange(12 * 9), 9)
    x = rng.normal(size=len(item))
    slopes = 0.5 + rng.normal(0, 0.7, 9)[item]
    y = slopes * x + rng.normal(size=12)[subject] + rng.normal(size=len(x))
    fixed = np.column_stack([np.ones_like(x), x])
    return y, fixed, [("subject", subject, fixed[:, :1]), ("item", item, fixed[:, 1:])]


def test_a_mixed_model_matches_reml_written_out_in_full():
    y, fixed, random = crossed_trials()
    shapes = [(codes[:, None] == codes) * (z @ z.T) for _, codes, z in random]

    def solve(log_variances):
        covariance = np.tensordot(np.exp(log_variances), [*shapes, np.eye(len(y))], 1)
        inverse = np.linalg.inv(covariance)
        errors = np.linalg.inv(fixed.T @ inverse @ fixed)
        beta = errors @ fixed.T @ inverse @ y
        logs = np.linalg.slogdet(covariance)[1] - np.linalg.slogdet(errors)[1]
        return logs + (y - fixed @ beta) @ inverse @ y, beta[1], errors[1, 1] ** 0.5

    best = optimize.minimize(lambda point: solve(point)[0], np.zeros(3))
    assert fit_site(y, fixed, 1, random)[:2] == pytest.approx(solve(best.x)[1:], rel=1e-4)


def test_a_mixed_model_ignores_units_offsets_and_redundant_columns():
    y, fixed, random = crossed_trials()
    awkward = np.column_stack([fixed * [1, 1e-6] + [0, 1e-2], 3 * fixed[:, 0], 0 * y])
    found = fit_site(1e9 * y + 1e12, awkward, 1, random)
    assert np.divide(found[:2], 1e15) == pytest.approx(fit_site(y, fixed, 1, random)[:2], rel=1e-5)
    with pytest.raises(ConvergenceError, match="does not vary"):
        fit_site(y, awkward, 2, random)


@pytest.mark.parametrize("sd", [1, 100])
def test_a_balanced_design_gives_the_error_of_its_subject_means(sd):
    rng, subject = np.random.default_rng(4), np.arange(80) // 10
    y, ones = rng.normal(0, sd, 8)[subject] + rng.normal(size=80), np.ones((80, 1))
    means = y.reshape(8, 10).mean(axis=1)
    found = fit_site(y, ones, 0, [("subject", subject, ones)])
    assert found[:2] == pytest.approx((means.mean(), stats.sem(means)), rel=1e-3)


def test_without_random_effects_it_is_a_regression():
    y, fixed, _ = crossed_trials()
    line = stats.linregress(fixed[:, 1], y)
    assert fit_site(y, fixed, 1, [])[:2] == pytest.approx((line.slope, line.stderr))
