import json

import numpy as np
import pandas as pd
import pytest

import replicast
from replicast import InputError
from replicast.core.datasets import locate


def counts(rng, lift, rate, controls, treated):
    table = {}
    for prefix in ("", "holdout_"):
        for arm, n, p in (("control", controls, rate), ("treatment", treated, rate * np.exp(lift))):
            table[f"{prefix}{arm}_n"] = np.full(len(lift), n)
            table[f"{prefix}{arm}_successes"] = rng.binomial(n, p, len(lift))
    return pd.DataFrame(table)


def means(rng, control, treatment, sd=30.0, n=5000):
    table = {}
    for prefix in ("", "holdout_"):
        for arm, mean in (("control", control + 0 * treatment), ("treatment", treatment)):
            table[f"{prefix}{arm}_mean"] = rng.normal(mean, sd / np.sqrt(n))
            table |= {f"{prefix}{arm}_n": n, f"{prefix}{arm}_sd": sd}
    return pd.DataFrame(table)


def estimates(rng, lift):
    se = rng.lognormal(0, 0.4, len(lift))
    draws = {"estimate": rng.normal(lift, se), "holdout_estimate": rng.normal(lift, se / 2)}
    return pd.DataFrame({**draws, "se": se, "holdout_se": se / 2})


# The scale of the true lifts, and the table that they give.
WORLDS = {
    "large counts": (0.01, lambda rng, lift: counts(rng, lift, 0.1, 10**6 // 3, 10**6 // 3)),
    "high rates": (0.01, lambda rng, lift: counts(rng, lift, 0.85, 3000, 3000)),
    "unequal arms": (0.15, lambda rng, lift: counts(rng, lift, 0.02, 20_000, 1500)),
    "ratios of means": (0.03, lambda rng, lift: means(rng, 20, 20 * np.exp(lift))),
    "signed means": (0.6, lambda rng, lift: means(rng, -1, lift - 1)),
    "estimates": (1.0, estimates),
}


@pytest.mark.parametrize("winners_only", [False, True])
@pytest.mark.parametrize("world", WORLDS)
def test_known_lifts_are_recovered(world, winners_only):
    """One archive's errors all lean with its prior's, so the rates are averaged over three."""
    rng, (scale, make) = np.random.default_rng(1), WORLDS[world]
    missed, covered, positive, confirmed = 0, [], [], []
    for _ in range(3):
        lift = scale * rng.laplace(-0.2, 0.8, 4000)
        result = replicast.ab(make(rng, lift), winners_only=winners_only, level=0.99)
        won, truth, score = result.winner, lift[result.winner].mean(), result.holdout_score
        assert result.to_dict()["prior"]["basis"] == ("winners" if winners_only else "archive")
        assert result.forecast.high < result.winners.claimed
        missed += not result.forecast.low < truth < result.forecast.high
        assert score.forecast_rmse < score.claimed_rmse
        covered.append(np.mean(((result.lift.low < lift) & (lift < result.lift.high))[won]))
        positive.append(np.mean(result.prob_positive[won] - (lift[won] > 0)))
        confirmed.append(score.expected_confirmed / score.confirmed)
    assert missed <= 1
    assert np.mean(covered) > 0.97
    # Winners alone cannot rule out many lifts of exactly zero.
    assert (-0.5 if winners_only else -0.25) < np.mean(positive) < 0
    assert np.mean(confirmed) == pytest.approx(1, abs=0.15)


@pytest.mark.parametrize("winners_only", [False, True])
def test_winners_among_nulls_are_called_luck(winners_only):
    table = counts(np.random.default_rng(2), np.zeros(3000), 0.05, 4000, 4000)
    result = replicast.ab(table, winners_only=winners_only)
    assert result.forecast.low <= 0 < result.forecast.value < 0.15 * result.winners.claimed
    assert "no more than luck" in " ".join(repr(result).split())


def test_the_interval_of_small_archives_allows_for_the_unknown_prior():
    covered = []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        lift = rng.laplace(0, 1, 80)
        result = replicast.ab(estimates(rng, lift))
        if result.winners.count:
            covered.append(result.forecast.low < lift[result.winner].mean() < result.forecast.high)
    assert np.mean(covered) >= 0.85


@pytest.mark.parametrize("bar", [1.645, 1.96, 2.576])
def test_an_archive_of_winners_is_never_fitted_as_complete(bar):
    rng = np.random.default_rng(3)
    lift = rng.laplace(0, 0.7, 10_000)
    table = estimates(rng, lift)
    shipped = (table.estimate / table.se > bar).to_numpy()
    result = replicast.ab(table[shipped])
    losers = result.to_dict()["losers"]
    if bar < 1.9:
        assert (losers["bar"]["z"], losers["kept"]["high"]) == pytest.approx((bar, 0), abs=0.02)
    else:
        assert result.to_dict()["prior"]["basis"] == "detected-winners"
    truth = lift[shipped][result.winner].mean()
    assert result.forecast.value == pytest.approx(truth, abs=0.15 if bar < 2 else 0.18)
    assert result.forecast.low < truth < result.forecast.high
    assert result.forecast.high - result.forecast.low < 0.45
    assert ("missing" if bar < 1.9 else "winners alone") in " ".join(repr(result).split())


@pytest.fixture(scope="module")
def example():
    return pd.read_csv(locate("simulated-ab"))


@pytest.fixture(scope="module")
def fitted(example):
    return replicast.ab(example)


def test_holdouts_and_level_change_no_forecast(example, fitted):
    bare = replicast.ab(example.filter(regex="^(?!holdout)"), level=0.5)
    assert bare.to_dict()["winners"]["holdout"] is None
    assert bare.forecast.value == fitted.forecast.value
    assert np.array_equal(bare.lift.value, fitted.lift.value)
    assert np.array_equal(bare.prob_confirmed, fitted.prob_confirmed)


def test_the_order_and_units_of_estimates_do_not_matter():
    rng = np.random.default_rng(4)
    table = estimates(rng, rng.laplace(0, 1, 300))
    forward, backward = replicast.ab(table), replicast.ab(table[::-1] * 1e-4)
    assert backward.lift.value[::-1] * 1e4 == pytest.approx(forward.lift.value, abs=1e-4)


def test_a_larger_holdout_confirms_more_up_to_the_chance_of_a_gain(example, fitted):
    small, large = (replicast.ab(example, prior=fitted.prior, holdout_n=n) for n in (500, 10**8))
    won = fitted.winner
    assert (small.prob_confirmed < fitted.prob_confirmed)[won].all()
    assert (fitted.prob_confirmed < large.prob_confirmed)[won].all()
    assert (large.prob_confirmed <= large.prob_positive + 0.025).all()


def test_a_saved_prior_gives_a_new_test_the_archives_answer(cli, example, tmp_path):
    saved = tmp_path / "prior.json"
    whole = cli("ab", "simulated-ab", "--save", saved, "--json").json
    assert len(whole["tests"]) == len(example)
    row = example.iloc[127]
    arms = [f"{row[f'{arm}_successes']}/{row[f'{arm}_n']:,}" for arm in ("control", "treatment")]
    command = ["ab", "--prior", saved, "--control", arms[0], "--treatment", arms[1]]
    new = cli(*command, "--json").json
    assert new["tests"][0]["lift"] == pytest.approx(whole["tests"][127]["lift"])
    assert new["winners"]["forecast"] == new["tests"][0]["lift"]
    assert "This test won" in cli(*command).words


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 3}, "Upgrade replicast"),
        ({"sds": [1.0]}, "differ in size"),
        ({"scale": "percent"}, "scale is unknown"),
        ({"trends": [[0, 2]] * 128}, "impossible"),
        ({"cautious": [1]}, "damaged"),
        ({"replicates": None}, "damaged"),
        (None, "damaged"),
    ],
)
def test_a_damaged_or_newer_prior_gets_one_message(cli, example, fitted, tmp_path, change, message):
    saved = tmp_path / "prior.json"
    replicast.ab(example[:1], prior=fitted.prior, save=saved)
    text = saved.read_text()
    saved.write_text(json.dumps(json.loads(text) | change) if change else text[:999])
    ran = cli("ab", "simulated-ab", "--prior", saved)
    assert (ran.status, ran.err.count("\n")) == (2, 1)
    assert message in ran.err


def test_a_prior_in_other_units_is_refused(example):
    rng = np.random.default_rng(5)
    prior = replicast.ab(means(rng, 20, rng.normal(20, 1, 50)), absolute=True).prior
    with pytest.raises(InputError, match="learned on differences of means"):
        replicast.ab(example, prior=prior)


@pytest.mark.parametrize(
    ("column", "value", "message"),
    [
        ("treatment_successes", 10**6, "more than the trials in 'treatment_n'"),
        ("holdout_control_successes", 10**6, "more than the trials in 'holdout_control_n'"),
        ("control_successes", -1, "is negative"),
        ("control_successes", 0.04, "not a rate"),
        ("control_n", 0, "not a sample size"),
    ],
)
def test_impossible_counts_name_their_cell(cli, example, tmp_path, column, value, message):
    table = example.astype({column: float})
    table.loc[3, column] = value
    table.to_csv(tmp_path / "tests.csv", index=False)
    ran = cli("ab", tmp_path / "tests.csv")
    assert ran.status == 2
    assert f"row 5, column '{column}'" in ran.err
    assert message in ran.err


@pytest.mark.parametrize(
    ("table", "options", "message"),
    [
        ({"estimate": [1, 2], "se": [1, 0]}, {}, "must be above zero"),
        ({"estimate": [1, 2], "variance": [1, -1]}, {}, "must be above zero"),
        ({"estimate": [1, 2], "se": [1, 1]}, {}, "Too few tests .*: 2.*prior="),
        ({"estimate": range(-9, 4), "se": [1] * 13}, {"winners_only": True}, "Too few winners"),
        ({"estimate": [1], "se": [1]}, {"holdout_n": 100}, "holdout_ratio="),
        ({"estimate": [1], "se": [1], "holdout_se": [1]}, {}, "holdout_estimate"),
        ({"estimate": [1], "se": [1]}, {"absolute": True}, "without means"),
        ({"control_n": [1]}, {}, "needs control_n, control_successes"),
        (None, {}, "Give either a table"),
        (None, {"control": "1/9", "treatment": "2/9"}, "needs a prior"),
    ],
)
def test_bad_input(table, options, message):
    with pytest.raises(InputError, match=message):
        replicast.ab(table, **options)


def test_gaps_are_counted_and_tests_without_successes_are_kept(example):
    table = example.rename(columns={"control_n": "Visitors A", "treatment_n": "variant users"})
    table.loc[0, "control_successes"] = np.nan
    table.loc[1, ["control_successes", "treatment_successes"]] = 0
    table.loc[127, "holdout_control_n"] = np.nan
    result = replicast.ab(table)
    assert result.account.excluded == {"a number is missing": 1}
    assert result.lift.value[0] == pytest.approx(
        result.prior.weights @ result.prior.means, abs=1e-4
    )
    assert result.holdout_score.winners == result.winners.count - 1
    assert list(result.to_frame().test) == list(example.test)


def test_an_archive_without_winners_says_so():
    result = replicast.ab({"estimate": np.linspace(-1.5, 1.5, 20), "se": np.ones(20)})
    assert result.to_dict()["winners"]["forecast"]["value"] is None
    assert "None of these 20 tests won" in repr(result)


def test_an_impossible_arm_is_refused_and_a_huge_one_is_not():
    def archive(n):
        arms = {"control_n": [n, *[9000] * 29], "treatment_n": [9000] * 30}
        rates = {"control_rate": [0.07] * 30, "treatment_rate": np.linspace(0.06, 0.09, 30)}
        return arms | rates

    assert replicast.ab(archive(1e12)).winners.count > 0
    with pytest.raises(replicast.InputError, match="not a sample size"):
        replicast.ab(archive(1.7e19))
