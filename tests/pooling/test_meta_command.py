import shlex

import pandas as pd
import pytest


def test_the_example_has_the_promised_keys_and_its_table(cli, tmp_path):
    found = cli("meta", "simulated-labs", "--json", "--output", tmp_path / "sites.csv").json
    assert len(found["sites"]) == 12
    assert {"site", "estimate", "se"} <= found["sites"][0].keys()
    assert {"mean", "tau", "prob_positive"} <= found["bayes"].keys()
    assert {"mean", "se", "tau2"} <= found["reml"].keys()
    shrunken = [site["shrunken"]["value"] for site in found["sites"]]
    assert pd.read_csv(tmp_path / "sites.csv")["shrunken"].tolist() == pytest.approx(shrunken)


def test_the_recorded_command_repeats_the_analysis(cli):
    options = "--original -0.6,0.2 --steps 0.025 0.5 --prior 'tau=half-normal(0.5)' --json"
    first = cli("meta", "simulated-labs", *shlex.split(options)).json
    assert first["bayes"]["priors"]["tau"] == "half-normal(0.5)"
    assert cli(*shlex.split(first["run"]["command"])[1:], "--json").json == first


def test_an_unidentified_selection_model_is_said_plainly(cli):
    words = cli("meta", "simulated-labs", "--selection").words
    assert "cannot identify the selection model: no study has a one-sided p between 0 and" in words
    assert "Confidence in the model: medium" in words


def test_hagger_asks_which_effect_and_then_which_outcome(cli, shared):
    command = ["meta", shared / "data/labs/rrr_hagger.csv"]
    assert "--column estimate=d or --column estimate=g" in cli(*command).err
    command += ["--column", "estimate=g"]
    ran = cli(*command)
    assert ran.status == 2
    assert "--by experiment" in ran.err
    found = cli(*command, "--by", "experiment", "--json").json
    assert found["input"]["columns"]["se"] == "seg"
    assert len(found["groups"]["RTV"]["sites"]) == 23
    assert found["groups"]["RTV"]["original"]["agrees"] is False


def test_many_labs_2_is_pooled_by_analysis(cli, shared):
    path = shared / "data/labs/many_labs_2.csv"
    assert cli("meta", path).err.endswith(
        "with --column estimate=yi_r or --column estimate=yi_d.\n"
    )
    words = cli("meta", path, "--column", "estimate=yi_d", "--by", "analysis", "--selection").words
    assert "Pooled 25 groups by analysis" in words
    assert "vi_d as variance" in words
    assert "used 1,414" in words
