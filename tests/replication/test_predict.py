"""One model gives every number of a forecast, so they must agree with each other."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

from replicast.numerics.tails import fisher_se, z_from_p
from replicast.replication.calibrations import SHIPPED, load_calibration
from replicast.replication.models.model import UNKNOWN, Studies
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.predict import Predictors, after_repeat, predict, repeat_effects

DEFAULT = load_calibration("default")
FIELDS = st.sampled_from([*DEFAULT.model.fields, "other"])
SIZES = st.floats(0.8, 7).map(lambda power: 10**power)
RATIOS = st.floats(-1, 4).map(lambda power: 10**power)


def findings(z, n=80, n_r=80, field="social", flags=(False, False), high=None, of=DEFAULT):
    columns = z, z if high is None else high, fisher_se(n), fisher_se(n_r)
    return Predictors(
        *np.broadcast_arrays(*map(np.atleast_1d, columns), of.model.field_code(field), *flags)
    )


def forecast(*args, of=DEFAULT, **options):
    return predict(of, findings(*args, of=of, **options), Outcome(), 0.95)


@given(FIELDS, st.floats(0, 300), SIZES, RATIOS, st.tuples(st.booleans(), st.booleans()))
def test_no_two_numbers_contradict_each_other(field, z, n, ratio, flags):
    found = forecast(z, n, 4 + n * ratio, field, flags)
    real, replicates, exact, right_sign, _ = (each.value[0] for each in found)
    assert right_sign <= real < 0.995
    by_chance = 0.025 * (1 - real)
    assert max(replicates, exact) <= real + by_chance + 1e-9
    assert exact <= right_sign + 0.025
    if z > 1.96:
        assert replicates <= right_sign
        assert 0 < found.effect.value[0] < z * fisher_se(n)
    for each in found:
        assert each.low <= each.value <= each.high
    is_significant = found.effect.high[0] > 1.96 * fisher_se(4 + n * ratio)
    assert is_significant or replicates < 0.03


@given(FIELDS, SIZES, RATIOS, st.booleans())
def test_a_stronger_result_never_forecasts_worse(field, n, ratio, by_authors):
    z = np.concatenate([np.linspace(0, 8, 33), np.geomspace(9, 1000, 12)])
    found = forecast(z, n, 4 + n * ratio, field, (False, by_authors))
    for each in found:
        assert np.diff(each.value).min() > -1e-9


@given(FIELDS, st.floats(1.96, 40), SIZES)
def test_a_larger_repeat_leaves_real_alone_and_succeeds_more(field, z, n):
    found = forecast(z, n, 4 + n * np.geomspace(0.1, 1e5, 12), field)
    assert np.ptp(found.real.value) < 1e-12
    assert np.diff(found.replicates.value).min() > -1e-9


@given(FIELDS, st.floats(0.01, 0.8), SIZES)
def test_the_same_effect_in_a_larger_study_is_no_less_real_once_significant(field, effect, n):
    sizes = np.array([n, 2 * n])
    z = effect / fisher_se(sizes)
    assert z[0] < 1.96 or np.diff(forecast(z, sizes, field=field).real.value) > -1e-9


@pytest.mark.parametrize("name", SHIPPED)
@pytest.mark.parametrize("field", ["social", "cognitive", "medicine", "other"])
@pytest.mark.parametrize("n", [20, 80, 5000])
def test_a_bound_is_read_as_authors_use_it(name, field, n):
    options = {"n": n, "n_r": n, "field": field, "of": load_calibration(name)}
    exact = forecast(z_from_p([0.05, 0.01, 0.001]), **options).replicates.value
    bounds = z_from_p([0.1, 0.05, 0.03, 0.01, 0.005, 0.001, 0.0001])
    below = forecast(bounds, high=np.inf, **options).replicates.value
    assert exact[0] < below[1] < exact[2]
    # rpp2015 rises so steeply that the few strong results under p < .05 can outweigh the rest.
    assert name != "default" or below[1] < exact[1] < below[3]
    assert exact[2] < below[5]
    assert (np.diff(below) > 0).all()


@settings(max_examples=12)
@given(FIELDS, SIZES, RATIOS, st.booleans())
def test_a_stronger_bound_never_forecasts_worse(field, n, ratio, by_authors):
    # The reading of a bound changes at .01 and at .001, so both sides of each are here.
    bounds = z_from_p([0.1, 0.05, 0.02, 0.0101, 0.01, 0.005, 0.00101, 0.001, 1e-4, 1e-9])
    found = forecast(bounds, n, 4 + n * ratio, field, (False, by_authors), high=np.inf)
    for each in found:
        assert np.diff(each.value).min() > -1e-9


def test_equal_bounds_in_a_table_each_get_their_own_answer():
    bounds, sizes = z_from_p([0.05, 0.001, 0.05, 0.05, 0.001]), np.array([90, 40, 30, 90, 40])
    alone = [
        forecast(*row, high=np.inf).replicates.value[0] for row in zip(bounds, sizes, strict=True)
    ]
    assert forecast(bounds, sizes, high=np.inf).replicates.value == pytest.approx(alone)


def test_without_ratios_a_bound_is_literal():
    options = {"z": z_from_p(0.05), "high": np.inf}
    literal = forecast(**options, of=replace(DEFAULT, bound_ratios={})).replicates.value
    assert (
        literal > forecast(z_from_p(0.01)).replicates.value > forecast(**options).replicates.value
    )


def test_fields_and_authors():
    assert DEFAULT.model.field_code("Other") == UNKNOWN
    unknown, lone, social = (
        forecast(2.6, field=field).replicates[0] for field in ("other", "personality", "social")
    )
    assert abs(lone.value - unknown.value) < 0.03 < unknown.value - social.value
    assert forecast(2.6, flags=(False, True)).replicates.value > social.value + 0.1
    # Trials come from no one project, so a new trial adds no project's uncertainty.
    trial = forecast(2.6, field="medicine").replicates[0]
    assert trial.high - trial.low < (unknown.high - unknown.low) / 2


@pytest.mark.parametrize("name", SHIPPED)
def test_forecasts_match_simulated_studies(name):
    """Run studies under the calibration's draws, and count what happens to those with p < .001."""
    calibration, rng, se = load_calibration(name), np.random.default_rng(0), np.array([[97**-0.5]])
    model, draws, shape = calibration.model, calibration.prepared, (3000, 1024)
    field, no = np.array([model.field_code("social")]), np.array([False])
    studies = Studies(se, se, field, np.array([UNKNOWN]), no, no)
    parts = model.effects(draws, se)
    weights = np.cumsum([np.broadcast_to(part.weight, shape) for part in parts], axis=0)
    chosen = (rng.random(shape) > weights).sum(axis=0)
    sd = np.choose(chosen, [np.sqrt(part.variance) for part in parts], mode="clip")
    has_effect = rng.random(shape) < model.shares(draws, studies)[0]
    theta = rng.normal(parts[0].mean, sd) * has_effect
    original = rng.normal(theta, se)
    kept = original / se > stats.norm.isf(0.0005)
    unbiased = model.shares(draws, studies._replace(estimate=original))[1]
    is_real = has_effect & (rng.random(shape) < unbiased)
    exact = rng.normal(theta * is_real, se) / se > 1.96
    found = forecast(z_from_p(0.001), 100, 100, high=np.inf, of=calibration)
    for estimates, events in ((found.real, is_real), (found.replicates_exact, exact)):
        counted = ((events & kept).sum(axis=0) / kept.sum(axis=0).clip(1))[kept.any(axis=0)]
        assert estimates.value[0] == pytest.approx(counted.mean(), abs=0.01)


@pytest.mark.parametrize(("z", "high"), [(2.4, 2.4), (1.96, np.inf), (3.3, np.inf), (0, 1.96)])
def test_after_the_repeat_follows_bayes_rule(z, high):
    z_r, se_r = np.linspace(-8, 5, 14), fisher_se(200)
    after = after_repeat(DEFAULT, findings(z, n_r=200 + 0 * z_r, high=high), z_r * se_r, 0.95)
    before = forecast(z, n_r=200, high=high)
    assert after.real_before[0] == pytest.approx(before.real[0])
    assert (np.diff(after.real_after.value) > 0).all()
    effects, is_real = repeat_effects(DEFAULT, findings(z, high=high))
    real, repeats = before.real.value[0], effects.plus_noise(se_r)
    assert effects.weights[0, is_real].sum() == pytest.approx(real)
    assert repeats.sf(np.array([1.96 * se_r])) == pytest.approx(before.replicates.value, abs=0.005)
    assert repeats.cdf(z_r * se_r) == pytest.approx(after.below, abs=0.005)
    theta = np.linspace(0.001, 4, 2000)[:, None]
    prior = stats.norm.pdf(theta, effects.means[0, is_real], effects.sds[0, is_real])
    prior = prior @ effects.weights[0, is_real]
    if_real = prior @ stats.norm.pdf(z_r - theta / se_r) / prior.sum()
    odds = real / (1 - real) * if_real / stats.norm.pdf(z_r)
    assert after.real_after.value == pytest.approx(odds / (1 + odds), abs=0.02)
    tiny = after_repeat(DEFAULT, findings(z, n_r=3.000001, high=high), np.zeros(1), 0.95)
    assert tiny.real_after.value == pytest.approx(real, abs=1e-4)
