import numpy as np
import pandas as pd
import pytest

import replicast
from replicast import InputError
from replicast.core.datasets import locate
from replicast.replication.checks.held_out import Folds
from replicast.replication.models.choice import set_up
from replicast.replication.models.likelihood import Likelihood
from replicast.replication.models.outcomes import Outcome
from replicast.replication.models.record import Rules
from replicast.replication.pair_table import read_pairs


@pytest.fixture
def table():
    return pd.read_csv(locate("simulated-pairs"))


@pytest.mark.parametrize("model", ["naive", "filter", "mixture", "default"])
@pytest.mark.parametrize("count", [1, 5])
def test_any_model_fits_a_handful_of_pairs(table, model, count):
    fit = replicast.fit(table[:count], model=model)
    assert fit.diagnostics.is_reliable
    assert "low" in repr(fit).split("Confidence in the model:")[1][:5]


def test_priors_and_steps_can_be_set(cli):
    flags = ["--prior", "real_share=beta(200, 200)", "--prior", "real_share[social]=beta(1, 999)"]
    fit = cli(
        "fit", "simulated-pairs", "--model", "mixture", *flags, "--steps", 0.01, 0.05, "--json"
    ).json
    assert fit["parameters"]["real_share[economics]"]["value"] == pytest.approx(0.5, abs=0.03)
    assert fit["parameters"]["real_share[social]"]["value"] < 0.02
    assert "weight[0.05]" in fit["parameters"]
    assert fit["counts"]["excluded"] == {
        "the original claims no effect (p > 0.05)": 120 - fit["pairs"]
    }


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ({"model": "best"}, "Choose 'default'"),
        ({"prior": {"tau": "half-normal(1)"}}, "no parameter 'tau'"),
        ({"prior": {"effect_sd": "normal(0, 1)"}}, "reaches outside"),
        ({"prior": {"effect_sd": "0"}}, "nothing to fit"),
        ({"steps": [5]}, "steps="),
        ({"save": "fit.pickle"}, ".json"),
    ],
)
def test_bad_settings(table, options, phrase):
    with pytest.raises(InputError, match=phrase):
        replicast.fit(table, **options)


def test_originals_without_a_repeat_count_but_are_not_scored(table):
    table.loc[:39, ["z_r", "n_r"]] = np.nan
    fit, fewer = (replicast.fit(rows, model="mixture") for rows in (table, table[40:]))
    assert fit.to_dict()["without_repeat"] == 40
    assert np.ptp(fit.parameters["effect_sd"]) < np.ptp(fewer.parameters["effect_sd"])
    record = replicast.track_record(table, model="mixture")
    assert record.record.pairs == 80
    assert "not scored (40)" in record.account.notes[0]


def test_twelve_fields(table):
    table["field"] = [f"field {row % 12}" for row in range(len(table))]
    fit = replicast.fit(table, model="mixture")
    assert len(fit.real_among_published) == 13


def test_draws_convert_to_arviz(table):
    import arviz_stats

    fit = replicast.fit(table, model="filter")
    summary = arviz_stats.summary(fit.to_arviz(), kind="stats", round_to="none")
    assert summary.loc["effect_sd", "mean"] == pytest.approx(
        fit.parameters["effect_sd"].value, abs=0.003
    )


def test_reweighted_folds_match_refits(table):
    record = replicast.track_record(table, model="mixture", by="project")
    model, pairs = set_up("mixture", read_pairs(table))
    rows = pairs.project == "simulated-a"
    posterior = Likelihood(model, pairs.without_repeats(rows)).posterior(1)
    studies = model.originals(pairs.take(rows))
    belief = model.belief(model.prepare(posterior.draws), studies)
    refitted = Outcome().chance(belief, studies, pairs.se_r[rows, None]) @ posterior.weights
    assert record.probability[rows] == pytest.approx(refitted, abs=0.006)


def test_a_forecast_never_sees_its_own_repeat(table):
    before = replicast.track_record(table, model="mixture", by="project").probability
    held = (table.project == "simulated-b").to_numpy()
    table.loc[held, "z_r"] = -3
    after = replicast.track_record(table, model="mixture", by="project")
    assert after.to_dict()["refits"] > 0
    assert after.probability[held] == pytest.approx(before[held], abs=0.01)


def test_random_folds_keep_a_paper_together(table):
    pairs = read_pairs(table.assign(paper=np.arange(120) // 4))
    assert (np.ptp(Folds.of(pairs, 5, None, 0).codes.reshape(30, 4), axis=1) == 0).all()


@pytest.mark.parametrize("outcome", ["significant", "same-sign", "inside-interval"])
def test_each_outcome_is_calibrated_where_the_model_is_true(table, outcome):
    scores = replicast.track_record(table, model="mixture", outcome=outcome).record.scores["model"]
    assert abs(scores.expected - scores.observed) < 2 * scores.expected_sd


def test_a_users_own_outcome(table, tmp_path):
    table["Convinced"] = np.where((table.z_r > 1.96) & (np.arange(120) % 2 == 0), "Yes", "no")
    record = replicast.track_record(table, model="mixture", outcome="convinced").record
    assert record.scores["model"].verdict == "about right"
    assert record.scores["model"].observed == (table.Convinced == "Yes").sum()
    saved = tmp_path / "own.json"
    replicast.fit(table, model="mixture", outcome="convinced", save=saved)
    convinced, significant = (
        replicast.forecast(p=0.001, n=90, calibration=saved, outcome=name).replicates
        for name in ("convinced", "significant")
    )
    assert convinced.value / significant.value == pytest.approx([0.5], abs=0.12)
    only_outcomes = table.drop(columns=["z_r", "n_r"])
    assert (
        replicast.track_record(only_outcomes, calibration=saved, outcome="convinced").record.pairs
        == 120
    )


def test_scoring_a_calibration_on_its_own_data_is_called_out(cli, tmp_path):
    saved = tmp_path / "own.json"
    cli("fit", "simulated-pairs", "--model", "filter", "--save", saved)
    assert "flatter" in cli("track-record", "simulated-pairs", "--calibration", saved).words


def test_holding_out_needs_two_groups(table):
    with pytest.raises(InputError, match="two or more groups of project"):
        replicast.track_record(table.drop(columns="project"), by="project")


def test_check_notices_a_model_that_ignores_the_filter(cli):
    check = cli("check", "simulated-pairs", "--model", "naive", "--worlds", 3, "--json").json
    assert check["verdicts"]["prior_predictive"] == "conflict"
    assert (
        "marginal originals"
        in cli("check", "simulated-pairs", "--model", "naive", "--worlds", 3).words
    )


def test_check_of_the_default_model(table):
    check = replicast.check(table[:40], worlds=3)
    assert not check.implausible
    assert len(check.sensitivity) == 5
    assert set(check.to_frame().check) == {"prior_predictive", "recovery", "sensitivity"}


def test_an_outcome_cannot_be_learned_without_repeats(table, tmp_path):
    originals = table.assign(z_r=np.nan, n_r=np.nan, judged="yes")
    with pytest.raises(InputError, match="cannot be learned"):
        replicast.fit(originals, outcome="judged", save=tmp_path / "own.json")
    assert not (tmp_path / "own.json").exists()


def test_a_calibration_keeps_its_own_steps(table):
    with pytest.raises(InputError, match="steps="):
        replicast.track_record(table, calibration="default", steps=[0.01])


def test_many_repeats_from_one_paper_give_little_confidence(table):
    words = " ".join(repr(replicast.fit(table.assign(paper="one"))).split())
    assert "model: low. Its repeats come from only 1 paper." in words


def test_an_unseen_project_is_forecast_without_its_originals(table):
    held = (table.project == "simulated-b").to_numpy()
    before = replicast.track_record(table, by="project").probability
    more = pd.concat([table, *[table[held].assign(z_o=30.0, z_r=-9.0)] * 3], ignore_index=True)
    after = replicast.track_record(more, by="project").probability[:120]
    assert after[held] == pytest.approx(before[held], abs=0.015)


def test_a_field_seen_in_one_project_counts_for_less_than_one_seen_in_many(table, tmp_path):
    def gap(projects):
        failures = table[:60].assign(field="geology", z_r=0.0, project=np.resize(projects, 60))
        replicast.fit(pd.concat([table, failures]), save=tmp_path / "own.json")
        found = replicast.forecast(
            {"p": [0.001] * 2, "field": ["other", "geology"]},
            n=80,
            calibration=tmp_path / "own.json",
        )
        return -np.diff(found.real.value)[0]

    assert 0 < 2 * gap(["one"]) < gap(list("abcd"))


def test_other_is_no_field_and_a_number_holds_a_parameter(table):
    table.loc[:9, "field"] = "Other"
    fit = replicast.fit(table, prior={"erratic_share": "0", "bias_spread": "half-normal(0.5)"})
    assert set(fit.real_among_published) == {"all", "cognitive", "economics", "social"}
    assert {"bias_spread", "erratic_share"} & set(fit.parameters) == {"bias_spread"}


def test_trials_do_not_set_the_simple_rules_for_other_fields(table):
    trials = table.assign(field="Medicine", z_r=0.0)
    pairs = read_pairs(pd.concat([table, trials]))
    rates = Rules.learn(pairs, Outcome().happened(pairs)).forecasts(pairs)["base_rate"]
    assert (rates[0], rates[-1]) == pytest.approx(((table.z_r > 1.96).mean(), 0.5 / 120))
