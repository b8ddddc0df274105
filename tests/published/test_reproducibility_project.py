"""The published figures for the 76 usable pairs of the Open Science Collaboration (2015)."""

import numpy as np
import pandas as pd
import pytest

import replicast
from replicast.numerics.tails import z_from_p
from replicast.replication.models.choice import set_up
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.pair_table import read_pairs


@pytest.fixture(scope="module")
def path(shared):
    return shared / "data/pairs/rpp_pairs.csv"


@pytest.fixture(scope="module")
def record(path):
    return replicast.track_record(path, model="mixture", level=0.89).to_dict()


def test_master_file_gives_the_prepared_pairs(shared, path, cli, monkeypatch):
    monkeypatch.setenv("REPLICAST_DATA", str(shared / "data"))
    fit = cli("fit", "rpp", "--model", "mixture", "--json").json
    found, expected = pd.DataFrame(fit["studies"]), pd.read_csv(path, dtype={"study": str})
    pd.testing.assert_frame_equal(found.iloc[:, 1:-1], expected[found.columns[1:-1]])
    # 168 rows hold 97 pairs, 79 of them with one df, and 76 that claim an effect.
    assert (168 - np.cumsum(list(fit["counts"]["excluded"].values()))).tolist() == [97, 79, 76]
    assert "37, 104, 129" in fit["input"]["notes"][0]
    assert found.study[found.estimate_o / found.se_o < 1.96].tolist() == ["28"]


def test_n_from_degrees_of_freedom_agrees_with_the_reported_p(shared, path):
    raw = pd.read_csv(shared / "data/pairs/rpp_data.csv", encoding="latin-1")
    pairs = pd.read_csv(path).merge(raw, left_on="study", right_on="Study Num")

    def ratios(n):
        implied = pairs.estimate_o * np.sqrt(n - 3) / z_from_p(pairs["T_pval_USE..O."])
        return np.quantile(implied, [0.05, 0.95])

    assert ratios(pairs.n_o) == pytest.approx([1.00, 1.05], abs=0.01)
    assert np.ptp(ratios(pairs["T_N..O."])) > 4 * np.ptp(ratios(pairs.n_o))


@pytest.mark.parametrize(
    ("study", "expected"), [("6", 0.693537), ("28", 0.440575), ("37", 1.291333)]
)
def test_log_densities(path, study, expected):
    pairs = read_pairs(path)
    model, one = set_up("mixture", pairs.take(pairs.study == study))
    values = dict(zip(model.priors, np.array([[0.4, 0.1, 0.35, 0.8, 0.12, 0.2]]).T, strict=True))
    assert Likelihood(model, one)(values) == pytest.approx([expected], abs=1e-6)


# Mean and sd from PyMC 6.3.2 with nutpie 0.16.11, 4 chains of 50,000 draws.
PYMC = {
    "real_share[cognitive]": (0.68274, 0.20402),
    "real_share[social]": (0.06429, 0.03731),
    "effect_mean": (0.04865, 0.14866),
    "effect_sd": (0.38559, 0.06471),
    "repeat_fraction": (0.77998, 0.07505),
    "site_sd": (0.18579, 0.03469),
    "marginal_weight": (0.08871, 0.05392),
}


@pytest.mark.parametrize("seed", range(5))
def test_mixture_posterior_matches_pymc(path, seed):
    parameters = replicast.fit(path, model="mixture", seed=seed).parameters
    assert parameters.keys() == PYMC.keys()
    for name, (mean, sd) in PYMC.items():
        assert parameters[name].value == pytest.approx(mean, abs=0.02 * sd)


@pytest.mark.parametrize(
    ("model", "means"), [("naive", [0.92, 0.34, 0.255]), ("filter", [0.12, 0.02, 0.41, 0.075])]
)
def test_simpler_posteriors(path, model, means):
    parameters = replicast.fit(path, model=model).parameters
    assert [estimate.value for estimate in parameters.values()] == pytest.approx(means, abs=0.01)


def test_share_real(path):
    fit = replicast.fit(path, model="mixture", level=0.89)
    shares = fit.real_among_published
    assert shares["all"] == pytest.approx((0.65, 0.55, 0.74), abs=0.005)
    assert (shares["cognitive"].value, shares["social"].value) == pytest.approx(
        (0.93, 0.41), abs=0.005
    )
    # The published chances come from 4,000 draws, and carry their Monte Carlo error.
    assert fit.most_are_real["all"] == pytest.approx(0.993, abs=0.004)
    assert fit.most_are_real["social"] == pytest.approx(0.16, abs=0.02)
    assert fit.most_are_real["cognitive"] > 0.999
    assert fit.higher_share["cognitive"]["social"] > 0.999
    assert ((fit.real > 0.9).sum(), (fit.real < 0.1).sum()) == (36, 17)


@pytest.mark.parametrize(
    ("n", "field", "real", "replicates"),
    [
        (40, "cognitive", [0.80, 0.92, 0.99, 1.00], [0.29, 0.41, 0.55, 0.65]),
        (100, "cognitive", [0.76, 0.91, 0.99, 1.00], [0.32, 0.45, 0.58, 0.66]),
        (400, "cognitive", [0.65, 0.85, 0.98, 1.00], [0.30, 0.43, 0.55, 0.61]),
        (40, "social", [0.12, 0.30, 0.71, 0.94], [0.06, 0.15, 0.41, 0.61]),
        (100, "social", [0.09, 0.27, 0.71, 0.95], [0.06, 0.15, 0.42, 0.63]),
        (400, "social", [0.05, 0.18, 0.61, 0.92], [0.05, 0.11, 0.35, 0.56]),
    ],
)
def test_forecast_table(n, field, real, replicates):
    table = {"p": [0.049, 0.01, 0.001, 0.0001]}
    found = replicast.forecast(table, n=n, field=field, calibration="rpp2015").to_frame()
    assert found.real.tolist() == pytest.approx(real, abs=0.01)
    assert found.replicates.tolist() == pytest.approx(replicates, abs=0.01)


@pytest.mark.parametrize(
    ("model", "brier", "log_score", "expected", "auc"),
    [
        ("naive", 0.383, -1.201, 56.1, 0.618),
        ("filter", 0.235, -0.796, 31.8, 0.620),
        ("mixture", 0.204, -0.606, 27.7, 0.703),
    ],
)
def test_track_records(path, model, brier, log_score, expected, auc):
    scores = replicast.track_record(path, model=model).record.scores["model"]
    assert scores.brier == pytest.approx(brier, abs=0.001)
    assert scores.log_score == pytest.approx(log_score, abs=0.003)
    assert scores.expected == pytest.approx(expected, abs=0.1)
    assert scores.auc == pytest.approx(auc, abs=0.005)
    assert scores.observed == 26


def test_baselines_and_comparisons(record):
    for rule, published in (
        ("base_rate", (0.234, -0.662, 26.0)),
        ("field_rate", (0.227, -0.648, 25.7)),
    ):
        scores = record["scores"][rule]
        found = (
            round(scores["brier"], 3),
            round(scores["log_score"], 3),
            round(scores["expected"], 1),
        )
        assert found == published
    gain = record["differences"]["field_rate"]
    assert (gain["brier"], gain["brier_se"]) == pytest.approx((-0.023, 0.024), abs=0.0005)
    assert not record["beats"]["field_rate"]
    assert record["verdict"] == "about right"
    counts = {
        name: (field["observed"], field["pairs"]) for name, field in record["by_field"].items()
    }
    assert counts == {"cognitive": (16, 35), "social": (10, 41)}


def test_slope_and_cross_check(record):
    assert list(record["slope"].values()) == pytest.approx([0.60, 0.24, 0.95], abs=0.01)
    assert record["scores"]["model"]["intercept"] == pytest.approx(-0.31, abs=0.01)
    assert record["psis_loo"]["brier"] == pytest.approx(0.205, abs=0.001)
    assert record["psis_loo"]["largest_k"] < 0.7


def test_checks(path):
    check = replicast.check(path, model="mixture", worlds=250)
    assert len(check.sensitivity) == 6
    for variant in check.sensitivity.values():
        assert 0.63 <= round(variant.real_among_published.value, 2) <= 0.65
        assert 0.204 <= round(variant.brier, 3) <= 0.205
    assert check.prior_predictive["successes"].observed == 26
    assert not check.implausible
    assert check.recovery.poorly_covered == check.recovery.pulled_by_prior == ["marginal_weight"]
    # Published: .54. Single worlds scatter by .08, and how many were averaged is not stated.
    sceptical = check.recovery.sceptical
    assert sceptical.truth == pytest.approx(0.45, abs=0.001)
    assert 0.45 + 2 * sceptical.se < sceptical.mean_estimate < 0.58


def test_it_is_the_prior_that_undercovers_the_marginal_weight(path):
    """beta(2, 2) gives 2% to weights below the fitted .09, and about two originals inform it."""
    flat = {"marginal_weight": "beta(1, 1)"}
    recovery = replicast.check(path, model="mixture", prior=flat, worlds=100).recovery
    assert "marginal_weight" not in recovery.poorly_covered
    assert recovery.parameters["marginal_weight"].coverage >= 0.9


def test_rpp2015_on_the_other_projects(shared):
    corpus = pd.read_csv(shared / "data/pairs/corpus.csv").query("project != 'rpp'")
    corpus.loc[corpus.project == "marketing", "field"] = "social"
    scores = replicast.track_record(corpus, calibration="rpp2015").record.scores["model"]
    assert scores.brier == pytest.approx(0.209, abs=0.001)
    assert (scores.auc, scores.slope) == pytest.approx((0.75, 0.76), abs=0.01)
