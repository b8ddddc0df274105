"""Archives as companies keep them. benchmarks/worlds_ab.py measures the rates at length."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings, strategies as st

import replicast
from benchmarks.worlds_ab import World


@pytest.fixture(scope="module")
def cases(shared):
    return shared / "cases" / "files"


def words(result):
    return " ".join(repr(result).split())


def run(world, tests, seed=0, **options):
    lift, table = world.draw(np.random.default_rng([7, seed]), tests)
    return lift, replicast.ab(table, **world.options, **options)


@pytest.mark.parametrize(
    "world",
    [
        World(kept=0.25),
        World("heavy", sized=1, spread=0.7, kept=0.5),
        World("one size"),
        World("normal", successes=6, rate=0.01, spread=0.1),
        World("zeros", variants=3, kept=0.4),
        World("zeros", variants=3, best_only=True, spread=0.2),
        World("one size", variants=4, best_only=True, spread=0),
    ],
    ids=["losers", "sized", "one size", "tiny counts", "variants", "best", "best of one size"],
)
def test_the_winners_mean_is_covered(world):
    lift, result = run(world, 3000, level=0.99)
    assert result.forecast.low < lift[result.winner].mean() < result.forecast.high
    assert result.forecast.high - result.forecast.low < 0.5 * result.winners.claimed


@pytest.mark.parametrize(("kept", "bar"), [(1, 1.96), (0.5, 1.96), (0.2, 0)])
def test_the_step_tells_how_many_losers_are_missing(kept, bar):
    losers = run(World(kept=kept, bar=bar), 5000)[1].to_dict()["losers"]
    assert losers["kept"]["value"] == pytest.approx(kept, rel=0.2)
    assert (losers["prob_missing"] > 0.8) == (kept < 1)
    assert losers["bar"]["z"] == pytest.approx(bar, abs=0.01)


def test_exact_zeros_are_no_gains():
    runs = [run(World("zeros"), 4000, seed) for seed in range(3)]
    errors = [np.mean((r.prob_positive - (lift > 0))[r.winner]) for lift, r in runs]
    assert -0.15 < np.mean(errors) < 0.03


@pytest.mark.parametrize("alike", [0, 0.6])
def test_the_best_of_five_is_shrunk_as_such(alike):
    lift, result = run(World(variants=5, alike=alike), 1000)
    assert result.prior.correlation == pytest.approx(alike, abs=0.16)
    assert result.best.count == 1000
    assert result.best.forecast.value == pytest.approx(lift[result.is_best].mean(), abs=0.1)
    assert result.best.claimed > result.best.forecast.value + 0.4


def test_only_agreeing_holdouts_earn_a_high_grade():
    _, table = World().draw(np.random.default_rng(0), 4000)
    bare = replicast.ab({name: table[name] for name in ("estimate", "se")})
    assert bare.confidence.grade == "medium"
    for shown, grade in ((bare.lift.value, "high"), (0 * bare.lift.value, "low")):
        assert replicast.ab(table | {"holdout_estimate": shown}).confidence.grade == grade


def test_nulls_whose_losers_were_partly_kept(cases):
    result = replicast.ab(cases / "ab_nulls_partly_kept.csv")
    assert result.forecast.low <= 0 <= result.forecast.value < 0.01
    assert "of the losers seem to be missing" in words(result)
    assert replicast.ab(cases / "ab_nulls_partly_kept.csv", complete=True).forecast.low > 0.01


def test_nulls_that_were_the_best_of_four(cases):
    told = replicast.ab(cases / "ab_nulls_best_of_four.csv", variants=4)
    assert told.forecast.low <= 0 <= told.forecast.value < 0.005
    assert told.winners.expected_positive < 0.05 * told.winners.count
    untold = replicast.ab(cases / "ab_nulls_best_of_four.csv")
    assert "assumes that no variant was left out" in words(untold)
    assert untold.confidence.grade == "low"


def test_tests_sized_for_the_hoped_for_lift(cases):
    result = replicast.ab(cases / "ab_sized_for_hoped_lift.csv")
    assert result.forecast.value == pytest.approx(0.035, abs=0.003)
    assert result.prior.trend.power == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("tiny", [(300, 0, 300, 9), (60, 1, 60, 25), (12, 4, 12, 12)])
def test_a_tiny_test_cannot_move_the_headline(cases, tiny):
    table = pd.read_csv(cases / "ab_zero_cells.csv")
    table.iloc[60, 1:] = tiny
    whole, without = replicast.ab(table), replicast.ab(table[:60])
    assert np.expm1(whole.forecast.value) == pytest.approx(0.09, abs=0.01)
    assert (whole.winners.claimed, *whole.forecast) == pytest.approx(
        (without.winners.claimed, *without.forecast)
    )
    assert "Too small to judge" in words(whole)


def test_nor_can_one_that_is_given_as_an_estimate(cases):
    counted = replicast.ab(cases / "ab_zero_cells.csv")
    result = replicast.ab({"estimate": counted.claimed, "se": counted.se})
    assert result.winners.claimed == pytest.approx(counted.winners.claimed)
    assert result.forecast.value == pytest.approx(counted.forecast.value, abs=0.005)


def test_gains_of_about_one_are_not_taken_for_ratios():
    z = np.random.default_rng(0).normal(0, 1.5, 1000)
    result = replicast.ab({"estimate": z[z > 0], "se": np.ones(np.sum(z > 0))})
    assert result.winners.count == np.sum(z > 1.96)
    assert "Nearly all of the tests with z below 0.00" in words(result)


def test_lower_is_better(cases, tmp_path):
    saved = tmp_path / "prior.json"
    result = replicast.ab(cases / "ab_latency.csv", lower_is_better=True, save=saved)
    assert result.winners.count == 82
    assert result.winners.claimed < result.forecast.low < result.forecast.high < 0
    assert (result.lift.low < result.lift.high).all()
    again = replicast.ab(cases / "ab_latency.csv", prior=saved)
    assert again.lift.value == pytest.approx(result.lift.value)


def test_fewer_failures_are_as_good_as_more_successes():
    """Lower is better for the failures, and the control is still the shared arm."""
    lift, table = World(successes=300, variants=3).draw(np.random.default_rng(0), 600)
    table["control_n"], table["control_successes"] = (
        table[name] + table["holdout_" + name] for name in ("control_n", "control_successes")
    )
    result = replicast.ab(table, lower_is_better=True)
    assert result.forecast.low < lift[result.winner].mean() < result.forecast.high < 0
    assert result.best.forecast.value == pytest.approx(lift[result.is_best].mean(), abs=0.01)


@st.composite
def odd_archives(draw):
    rng, tests = np.random.default_rng(draw(st.integers(0, 999))), draw(st.integers(12, 60))
    n = np.ceil(10 ** rng.uniform(1, draw(st.floats(1.5, 8)), (2, tests)))
    odds = np.exp(rng.normal(draw(st.floats(-4, 4)), draw(st.floats(0, 3)), (2, tests)))
    successes = rng.binomial(n.astype(int), odds / (1 + odds))
    names = ("control_n", "treatment_n", "control_successes", "treatment_successes")
    return dict(zip(names, (*n, *successes), strict=True))


@settings(max_examples=20)
@given(odd_archives(), st.sampled_from([1, 1, 3]), st.booleans())
def test_any_counts_give_finite_answers(table, variants, lower_is_better):
    try:
        result = replicast.ab(table, variants=variants, lower_is_better=lower_is_better)
    except replicast.InputError as error:
        assert "Too few" in str(error)  # noqa: PT017
        return
    assert np.isfinite(result.lift.value).all()
    assert (result.lift.low <= result.lift.high).all()
    for chance in (result.prob_positive, result.prob_confirmed):
        assert ((chance >= 0) & (chance <= 1)).all()
