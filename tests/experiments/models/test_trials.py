import numpy as np
import pytest
from hypothesis import given, strategies as st
from scipy import interpolate, optimize, special, stats

from replicast.experiments.models.archive import shipping_threshold
from replicast.experiments.models.cells import Bar, Cells
from replicast.experiments.models.trials import CountTrials
from replicast.numerics.normal_mixture import NormalMixture

MEANS, SDS = np.array([0, 0, 0, 0.8, -0.4]), np.array([0.02, 0.3, 1.0, 0.2, 0.1])
LIFTS = np.linspace(-6, 6, 6001)
PRIORS = stats.norm.pdf(LIFTS[:, None], MEANS, SDS)
CRITICAL = 1.959964


def one(*counts):
    return CountTrials(*np.array(counts, dtype=float)[:, None])


def assert_matches_quadrature(trials, likelihood):
    joint = likelihood[:, None] * PRIORS
    evidence = joint.sum(axis=0)
    mean = LIFTS @ joint / evidence
    found = trials.update(MEANS, SDS)
    assert special.softmax(found.log_evidence[0]) == pytest.approx(
        evidence / evidence.sum(), abs=2e-3
    )
    assert found.mean[0] == pytest.approx(mean, abs=0.005)
    assert found.variance[0] == pytest.approx(LIFTS**2 @ joint / evidence - mean**2, rel=0.04)


@pytest.mark.parametrize(("b", "a", "ratio"), [(3, 14, 1), (0, 9, 1), (0, 0, 1), (40, 11, 0.1)])
def test_rare_successes_have_the_conditional_binomial_likelihood(b, a, ratio):
    likelihood = stats.binom.pmf(a, a + b, special.expit(LIFTS + np.log(ratio)))
    assert_matches_quadrature(one(1e7, b, 1e7 * ratio, a), likelihood)


@pytest.mark.parametrize("counts", [(900, 3, 900, 14), (900, 0, 900, 9), (200, 150, 300, 255)])
def test_the_quick_update_agrees_for_narrow_components(counts):
    means = np.array([-0.4, -0.1, 0, 0.1, 0.2, 0.4, 0.8, 1.5])
    sds = 0.02 + np.abs(means) / 8
    quick, exact = (
        update(means, sds) for update in (one(*counts).update_narrow, one(*counts).update)
    )
    shares = special.softmax(exact.log_evidence)
    assert special.softmax(quick.log_evidence) == pytest.approx(shares, abs=0.003)
    assert np.sum(shares * (quick.mean - exact.mean)) == pytest.approx(0, abs=0.005)


@pytest.mark.parametrize("counts", [(200, 150, 300, 255), (50, 20, 40, 25)])
def test_high_rates_have_the_profile_of_two_binomials(counts):
    controls, b, treated, a = counts

    def height(lift):
        def cost(rate):
            return -stats.binom.logpmf(
                [b, a], [controls, treated], [rate, rate * np.exp(lift)]
            ).sum()

        limits = (0, min(1, np.exp(-lift)))
        return -optimize.minimize_scalar(cost, bounds=limits, options={"xatol": 1e-9}).fun

    knots = np.linspace(-1.5, 2, 71)
    profile = interpolate.CubicSpline(knots, [height(lift) for lift in knots])
    assert_matches_quadrature(one(*counts), np.exp(profile(np.clip(LIFTS, -1.5, 2))))


@pytest.mark.parametrize(("b", "a", "ratio"), [(3, 14, 1), (60, 100, 1), (40, 11, 0.1), (9, 8, 1)])
def test_chance_of_winning_matches_the_binomial_tail(b, a, ratio):
    splits = np.arange(a + b + 1.0)
    every = CountTrials(0 * splits + 1e7, a + b - splits, 0 * splits + 1e7 * ratio, splits)
    share = special.expit(LIFTS[:, None] + np.log(ratio))
    wins = stats.binom.pmf(splits, a + b, share) @ (every.z > CRITICAL)
    found = one(1e7, b, 1e7 * ratio, a).chance_above(CRITICAL)(MEANS, SDS)
    assert found[0] == pytest.approx(wins @ PRIORS / PRIORS.sum(axis=0), rel=0.1)


@pytest.mark.parametrize(
    ("counts", "error"),
    [((1700, 12, 1700, 28), 0.005), ((5000, 30, 1000, 14), 0.005), ((90, 60, 70, 60), 0.03)],
)
def test_chance_of_winning_keeps_its_accuracy_as_the_lift_grows(counts, error):
    """At high rates the total only roughly fixes the control's rate, so the error is larger."""
    controls, b, treated, a = counts
    splits = np.arange(max(a + b - controls, 0), min(a + b, treated) + 1.0)
    every = CountTrials(0 * splits + controls, a + b - splits, 0 * splits + treated, splits)
    control = np.linspace(1, 0.75, 4) * (a + b) / (controls + treated)
    treatment = (a + b - control * controls) / treated
    tables = stats.binom.pmf(splits[:, None], treated, treatment)
    tables *= stats.binom.pmf(a + b - splits[:, None], controls, control)
    exact = (every.z > CRITICAL) @ tables / tables.sum(axis=0)
    found = one(*counts).chance_above(CRITICAL)(np.log(treatment / control), np.full(4, 1e-4))
    assert found[0, 1:] == pytest.approx(exact[1:], rel=error)


def test_pooling_winners_keeps_their_mean_log_chance_of_winning():
    rng = np.random.default_rng(0)
    n, rate = rng.integers(1000, 3000, 8000), rng.lognormal(-4.5, 0.6, 8000)
    b, a = rng.binomial(n, rate * np.exp(rng.normal(0, 0.3, (2, 8000))))
    trials = CountTrials(*np.array([n, b, n, a], dtype=float))
    winners = trials.take(trials.z > CRITICAL)
    cells, components = Cells(winners, [Bar(CRITICAL)]), (np.array([0, 0.5]), np.full(2, 0.01))
    pooled = cells.counts @ cells.strata @ np.log(cells.chance(CRITICAL, 1, *components, kept=0))
    each = np.log(winners.chance_above(CRITICAL)(*components)).sum(axis=0)
    assert np.diff(pooled - each) / len(winners) == pytest.approx(0, abs=0.008)


@pytest.mark.parametrize(
    "counts", [(2000, 20, 2000, 36), (300, 240, 300, 258), (9000, 90, 900, 16), (2000, 4, 2000, 10)]
)
@pytest.mark.parametrize("size", [0.01, 1, 3])
def test_chance_that_a_repeat_wins_matches_a_simulation(counts, size):
    controls, b, treated, a = counts
    lift, sizes = np.log([a / treated * controls / b]), np.full((2, 1), size)
    bar, se = one(*counts).repeat_bar(lift, sizes, CRITICAL)
    rng, ones = np.random.default_rng(0), np.ones(20_000, dtype=int)
    n_b, n_a = round(controls * size) * ones, round(treated * size) * ones
    z = CountTrials(n_b, rng.binomial(n_b, b / controls), n_a, rng.binomial(n_a, a / treated)).z
    assert special.ndtr((lift - bar) / se) == pytest.approx(np.mean(z > CRITICAL), abs=0.04)


@st.composite
def arms(draw):
    n = draw(st.integers(1, 10**9))
    return n, draw(st.sampled_from([0, n]) | st.integers(0, n))


@given(arms(), arms())
def test_swapping_the_arms_mirrors_any_test(control, treatment):
    forward = one(*control, *treatment).update(MEANS, SDS)
    backward = one(*treatment, *control).update(-MEANS, SDS)
    assert np.isfinite(forward).all()
    assert forward.mean == pytest.approx(-backward.mean, abs=1e-3)


@given(st.integers(0, 1000), st.floats(0.5, 0.9999))
def test_interval_of_a_mixture_cuts_off_the_right_tails(seed, level):
    rng = np.random.default_rng(seed)
    shares, means = rng.dirichlet(np.full(6, 0.3), 20), rng.normal(size=(20, 6))
    sds = 10 ** rng.uniform(-4, 0, (20, 6))
    low, high = NormalMixture(shares, means, sds).interval(level)
    for outside in (
        special.ndtr((low[:, None] - means) / sds),
        special.ndtr((means - high[:, None]) / sds),
    ):
        assert (shares * outside).sum(axis=1) == pytest.approx((1 - level) / 2, rel=0.01)


def test_a_higher_bar_is_noticed():
    z = np.random.default_rng(0).normal(0, 1.5, 3000)
    assert shipping_threshold(z + 20, CRITICAL) == pytest.approx(3.29, abs=0.01)
    assert shipping_threshold(z[z > CRITICAL], CRITICAL) == CRITICAL
    assert shipping_threshold(z[z > 2.576], CRITICAL) == pytest.approx(2.576, abs=0.03)
