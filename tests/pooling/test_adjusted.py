import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import special, stats

import replicast
from replicast.pooling.models.adjusted import ROBMA_PRIORS, fit_adjusted
from replicast.pooling.models.sites import Sites


def published(mean, tau, count, others, seed=0):
    rng = np.random.default_rng(seed)
    se = rng.uniform(0.1, 0.35, 60 * count)
    y = rng.normal(mean, np.hypot(se, tau))
    kept = np.flatnonzero((y > 1.96 * se) | (rng.random(len(se)) < others))[:count]
    return {"estimate": y[kept], "se": se[kept]}


def test_the_average_matches_a_plain_grid_over_every_model():
    y, se = published(0.15, 0.15, 14, 0.3).values()
    means = np.append(0, np.arange(-1.48, 1.2, 0.04))
    taus = np.append(0, np.exp(np.arange(-4, 1, 0.1)))
    of_mean = np.append(1, stats.norm.pdf(means[1:]) * 0.04)
    of_tau = np.append(1, stats.invgamma.pdf(taus[1:], 1, scale=0.15) * taus[1:] * 0.1)
    cuts = stats.norm.isf([0.025, 0.05, 0.5, 0.95, 0.975])
    # Which weight each of the six bands of z gets, in each step function.
    shapes = ["011110", "012210", "001111", "012222", "001222", "012333"]
    weights = []
    for shape in (list(map(int, shape)) for shape in shapes):
        uniforms = stats.qmc.Sobol(max(shape), rng=0).random(128)
        weights.append(np.column_stack([np.ones(128), -np.sort(-uniforms)])[:, shape])
    weights, band = np.vstack(weights), (y / se < cuts[:, None]).sum(axis=0)
    slopes = stats.halfcauchy.ppf(np.arange(0.005, 1, 0.01))[:, None, None]
    found = np.empty((4, len(means), len(taus)))
    for at, sd in enumerate(np.hypot(se, taus[:, None])):
        plain = stats.norm.pdf(y, means[:, None], sd).prod(axis=1)
        above = special.ndtr((means[:, None, None] - cuts * se[:, None]) / sd[:, None])
        passing = np.diff(above, prepend=0, append=1) @ weights.T
        found[:2, :, at] = plain / 2, plain * (weights[:, band].T / passing).prod(1).mean(1) / 4
        for kind, term in ((2, se), (3, 5 * se**2)):
            found[kind, :, at] = (
                stats.norm.pdf(y, means[:, None] + slopes * term, sd).prod(2).mean(0) / 8
            )
    found *= np.outer(of_mean, of_tau)
    found /= found.sum()
    fit = fit_adjusted(Sites.of(y, se), ROBMA_PRIORS, "positive", 0.95, 0)
    assert fit.mean.value == pytest.approx(found.sum((0, 2)) @ means, abs=0.005)
    assert fit.tau.value == pytest.approx(found.sum((0, 1)) @ taus, abs=0.005)
    assert fit.prob_effect == pytest.approx(1 - found[:, 0].sum(), abs=0.015)
    assert [kind.prob for kind in fit.kinds.values()] == pytest.approx(found.sum((1, 2)), abs=0.015)


@pytest.mark.parametrize(("mean", "tau", "others"), [(0, 0, 0), (0.3, 0.15, 0.1), (0.3, 0.1, 1)])
def test_a_known_truth_is_recovered_from_many_studies(mean, tau, others):
    result = replicast.meta(published(mean, tau, 600, others))
    assert result.adjusted.mean.value == pytest.approx(mean, abs=0.04)
    assert result.adjusted.tau.value == pytest.approx(tau, abs=0.04)
    assert (result.adjusted.prob_bias > 0.5) == (others < 1)
    assert (result.adjusted.prob_effect > 0.5) == (mean > 0)


def test_twenty_significant_studies_of_nothing_are_not_believed():
    result = replicast.meta(published(0, 0, 20, 0))
    assert result.bayes.mean.low > 0.25
    assert result.adjusted.mean.low <= 0 <= result.adjusted.mean.value < 0.15
    assert result.design.replicates < 0.15
    assert result.confidence.grade == "low"


@settings(max_examples=12)
@given(st.integers(0, 99), st.sampled_from([1e-30, -1.0, 1e3, -1e12]))
def test_units_and_the_favoured_sign_change_nothing_else(seed, unit):
    table = published(0.3, 0.15, 15, 0.3, seed)
    plain = replicast.meta(table).adjusted
    other = replicast.meta({"estimate": table["estimate"] * unit, "se": table["se"] * abs(unit)})
    assert other.adjusted.mean.value / unit == pytest.approx(plain.mean.value, abs=0.01)
    assert other.adjusted.prob_bias == pytest.approx(plain.prob_bias, abs=0.02)


def test_copies_within_a_paper_add_no_evidence():
    table = published(0.3, 0.15, 15, 0.3)
    copies = {name: np.tile(column, 4) for name, column in table.items()}
    once = replicast.meta(table).adjusted
    again = replicast.meta(copies | {"paper": np.tile(np.arange(15), 4)}).adjusted
    assert again.mean == pytest.approx(once.mean, abs=0.02)
    assert again.prob_bias == pytest.approx(once.prob_bias, abs=0.02)


def test_equal_errors_and_many_studies_converge():
    y = np.random.default_rng(0).normal(2, 0.1, 400)
    mean = replicast.meta({"estimate": y, "se": np.full(400, 0.1)}).adjusted.mean
    assert mean.low < y.mean() < mean.high


def test_the_next_study_is_sized_for_the_adjusted_effect_and_its_spread():
    result = replicast.meta(published(0.45, 0.25, 200, 0.3))
    design, adjusted = result.design, result.adjusted
    assert (design.effect, design.tau) == (adjusted.mean.value, adjusted.tau.value)
    rng = np.random.default_rng(1)
    reported = rng.normal(rng.normal(design.effect, design.tau, 200_000), design.required_se)
    assert (reported > 1.96 * design.required_se).mean() == pytest.approx(0.8, abs=0.005)
    assert design.required_multiple > 1.5 * design.multiple_at_effect


def test_a_complete_table_is_left_as_it_is():
    table = published(0.3, 0.1, 30, 1)
    default, complete = (replicast.meta(table, complete=c).to_dict() for c in (False, True))
    assert complete["adjusted"] is None
    assert (complete["bayes"], complete["reml"]) == (default["bayes"], default["reml"])
    assert complete["design"]["effect"] == complete["bayes"]["mean"]["value"]
    assert (default["confidence"]["grade"], complete["confidence"]["grade"]) == ("medium", "high")
