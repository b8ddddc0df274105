"""The Upworthy Research Archive (Matias et al. 2021), each arm split into a test and a holdout."""

import numpy as np
import pandas as pd
import pytest

import replicast


@pytest.fixture(scope="module")
def archive(shared):
    return pd.read_csv(shared / "data" / "ab" / "upworthy_split.csv")


@pytest.fixture(scope="module")
def complete(archive):
    return replicast.ab(archive)


def test_the_complete_archive_forecasts_its_holdouts(complete):
    winners = complete.to_dict()["winners"]
    assert complete.to_dict()["prior"]["basis"] == "archive"
    assert winners["count"] == 617
    assert (winners["claimed"], winners["holdout"]) == pytest.approx((0.921, 0.478), abs=5e-4)
    assert winners["forecast"]["value"] == pytest.approx(0.478, abs=0.04)
    assert complete.holdout_score.claimed_rmse == pytest.approx(0.703, abs=5e-4)
    assert complete.holdout_score.forecast_rmse <= 0.48


@pytest.mark.parametrize("flag", [True, False])
def test_the_winners_alone_do_too_with_or_without_the_flag(archive, complete, flag):
    result = replicast.ab(archive[complete.winner], winners_only=flag)
    assert result.to_dict()["prior"]["basis"] == ("winners" if flag else "detected-winners")
    assert result.forecast.value == pytest.approx(0.478, abs=0.05)
    assert result.forecast.low < 0.478 < result.forecast.high


def with_a_quarter_of_the_losers(archive, whole, seeds):
    draws = (np.random.default_rng(seed).random(len(archive)) for seed in seeds)
    found = [replicast.ab(archive[whole.winner | (draw < 0.25)]).forecast for draw in draws]
    return np.mean([each.value for each in found])


def test_so_does_a_quarter_of_the_losers(archive, complete):
    """One random quarter moves the forecast by about .02, so five are averaged."""
    found = with_a_quarter_of_the_losers(archive, complete, range(5))
    assert found == pytest.approx(0.478, abs=0.04)


def test_with_the_halves_exchanged_it_does(archive):
    def other(name):
        return name.removeprefix("holdout_") if "holdout" in name else f"holdout_{name}"

    exchanged = archive.drop(columns="test").rename(columns=other)
    whole = replicast.ab(exchanged)
    assert whole.forecast.value == pytest.approx(whole.winners.holdout, abs=0.04)
    found = with_a_quarter_of_the_losers(exchanged, whole, range(3))
    assert found == pytest.approx(whole.winners.holdout, abs=0.04)


def test_the_best_arms_forecast_theirs(shared):
    result = replicast.ab(shared / "data" / "ab" / "upworthy_arms.csv")
    assert result.account.used == 11_446
    for some in (result.best, result.winners):
        assert some.claimed > some.holdout + 0.14
        assert some.forecast.value == pytest.approx(some.holdout, abs=0.05)
