import re
import shlex

import numpy as np
import pandas as pd
import pytest

import replicast
from replicast import InputError

LABS = {
    "lab": ["first", "a", "b", "c", "d", "e"],
    "estimate": [0.9, 0.1, 0.2, -0.1, 0.05, 0.15],
    "se": [0.2, 0.1, 0.12, 0.11, 0.09, 0.1],
}
REPEATS = {name: column[1:] for name, column in LABS.items()}


def answer(*inputs, **options):
    return replicast.meta(*inputs, **options).to_dict()


def test_the_original_is_compared_with_a_pool_that_leaves_it_out():
    by_name = answer(LABS, original="First")
    assert by_name["bayes"] == answer(REPEATS)["bayes"]
    assert by_name["original"]["agrees"] is False
    for given in ((0.9, 0.2), "0.9, 0.2"):
        assert answer(REPEATS, original=given)["original"]["p"] == by_name["original"]["p"]
    assert answer(REPEATS, original=(0.2, 0.2))["original"]["agrees"] is True


def test_a_site_called_original_is_held_apart_unless_told_otherwise():
    table = LABS | {"lab": ["Original", *REPEATS["lab"]]}
    assert len(answer(table)["sites"]) == 5
    assert "original='none'" in answer(table)["input"]["notes"][0]
    assert len(answer(table, original="none")["sites"]) == 6


def test_each_group_is_pooled_as_if_alone_and_lone_sites_are_counted():
    table = LABS | {"task": ["solo", "x", "y", "x", "y", "x"]}
    result = replicast.meta(table, by="task")
    found = result.to_dict()
    alone = answer({name: column[1::2] for name, column in LABS.items()})
    assert list(found["groups"]) == ["x", "y"]
    assert found["groups"]["x"]["bayes"] == alone["bayes"]
    assert found["counts"]["excluded"] == {"its group has fewer than two sites to pool": 1}
    assert result.to_frame()["group"].tolist() == list("xxxyy")


def test_the_level_changes_no_estimate():
    narrow, wide = (answer(LABS, level=level, original="first") for level in (0.5, 0.99))
    for fit in ("bayes", "reml"):
        assert narrow[fit]["mean"]["value"] == wide[fit]["mean"]["value"]
        assert narrow[fit]["mean"]["high"] < wide[fit]["mean"]["high"]
    assert narrow["design"] == wide["design"]
    assert narrow["original"]["p"] == wide["original"]["p"]


def test_the_required_sample_reaches_the_target():
    design = answer(REPEATS | {"n": [400] * 5}, power=0.9)["design"]
    direct = replicast.design(design["effect"], se=design["se"], n=400, power=0.9)
    assert design["required_n"] == direct.required_n
    assert design["type_m"] == pytest.approx(direct.type_m)


def test_estimates_are_attributes_and_the_table_keeps_its_rows():
    result = replicast.meta(LABS)
    assert float(result.bayes.mean) == result.to_dict()["bayes"]["mean"]["value"]
    assert result.to_frame()["row"].tolist() == [1, 2, 3, 4, 5, 6]
    grouped = replicast.meta(LABS | {"task": list("xyxyxy")}, by="task")
    assert len(grouped.groups["y"].sites) == 3
    with pytest.raises(AttributeError, match="groups"):
        _ = grouped.bayes


@pytest.mark.parametrize("count", [2, 5000])
def test_two_sites_and_thousands(count):
    rng = np.random.default_rng(1)
    se = rng.uniform(0.1, 0.3, count)
    result = replicast.meta({"yi": rng.normal(0.2, np.hypot(se, 0.1)), "sei": se}, level=0.99)
    bayes = result.pools[0].bayes
    assert bayes.mean.low < 0.2 < bayes.mean.high
    assert bayes.tau.low < 0.1 < bayes.tau.high
    assert f"Confidence in the model: {'low' if count == 2 else 'high'}" in repr(result)


def test_a_site_that_fails_is_named_and_its_trials_counted():
    rng = np.random.default_rng(2)
    trials = pd.DataFrame({"site": np.repeat(list("abcd"), 60), "who": np.arange(240) // 6})
    trials["dose mg"] = rng.normal(size=240) * (trials.site != "b")
    trials.loc[trials.site == "d", "who"] = 0
    trials["y"] = trials["dose mg"] + rng.normal(size=240)
    result = replicast.meta(trials, formula="y ~ `dose mg` + (1|who)")
    assert [site["site"] for site in result.to_dict()["sites"]] == ["a", "c"]
    assert result.account.excluded == {"its site could not be fitted": 120}
    words = " ".join(repr(result).split())
    assert "b (the term does not vary apart from the other terms)" in words
    assert "d (it has only one who)" in words


@pytest.mark.parametrize(
    ("rows", "options", "message"),
    [
        (1, {}, "at least two sites, and it has 1"),
        (2, {"original": "first"}, "it has 1 besides the original"),
        (3, {"prior": "flat"}, "needs at least 4 sites"),
        (6, {"prior": "wide"}, "Give flat, or name the parameter"),
        (6, {"prior": "sd=half-normal(1)"}, "Use mean or tau"),
        (6, {"prior": "mean=uniform(0, 1)"}, "must be normal"),
        (6, {"original": "frist"}, "one of the sites: first, a"),
        (6, {"original": (1, 0)}, "above zero"),
        (6, {"by": "task"}, "needs the column 'task'"),
        (6, {"by": "lab"}, "no group has that many"),
        (6, {"term": "x"}, "term= cannot apply without formula="),
        (6, {"steps": [5]}, "steps= is 5"),
        (6, {"power": 0.01}, "power= is 0.01"),
    ],
)
def test_bad_requests_are_explained(rows, options, message):
    with pytest.raises(InputError, match=message):
        replicast.meta({name: column[:rows] for name, column in LABS.items()}, **options)


def test_a_precise_pool_far_from_zero_keeps_its_digits():
    result = replicast.meta({"estimate": [100.1, 100.2, 100.3, 100.2], "se": [0.05] * 4})
    printed = re.search(r"at (\S+) \(95% interval (\S+) to (\S+)\)", " ".join(repr(result).split()))
    assert list(map(float, printed.groups())) == pytest.approx(
        result.pools[0].bayes.mean, abs=0.005
    )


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
