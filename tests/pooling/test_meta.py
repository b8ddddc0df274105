import re
import shlex

import numpy as np
import pandas as pd
import pytest

import replicast
from replicast import InputError
from replicast.render.figures import draw, figure_names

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
    assert result.to_frame()["group"].tolist()[1:] == list("xyxyx")


def test_the_level_changes_no_estimate():
    narrow, wide = (answer(LABS, level=level, original="first") for level in (0.5, 0.99))
    for fit in ("bayes", "reml"):
        assert narrow[fit]["mean"]["value"] == wide[fit]["mean"]["value"]
        assert narrow[fit]["mean"]["high"] < wide[fit]["mean"]["high"]
    assert narrow["design"] == wide["design"]
    assert narrow["original"]["p"] == wide["original"]["p"]


def test_the_required_sample_reaches_the_target():
    design = answer(REPEATS | {"n": [400] * 5}, power=0.9, complete=True)["design"]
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
    table = {"yi": rng.normal(0.2, np.hypot(se, 0.1)), "sei": se}
    adjusted = replicast.meta(table).adjusted.mean
    assert adjusted.low < 0.2 < adjusted.high
    result = replicast.meta(table, level=0.99, complete=True)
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


RATIOS = {"study": list("abcd"), "RR": [0.5, 0.7, 0.6, 0.9]}
RATIOS |= {"lower": [0.25, 0.49, 0.36, 0.6], "upper": [1.0, 1.0, 1.0, 1.35]}
CORRELATIONS = {"r": [0.55, 0.6, 0.7, 0.62], "n": [50, 80, 60, 200]}


@pytest.mark.parametrize(
    ("table", "back", "measure", "column"),
    [(RATIOS, np.exp, "risk ratio", "log"), (CORRELATIONS, np.tanh, "correlation", "fisher_z")],
)
def test_ratios_and_correlations_are_shown_as_such(table, back, measure, column):
    result = replicast.meta(table, complete=True)
    assert result.shown.mean == pytest.approx(back(result.bayes.mean))
    assert result.shown.prediction == pytest.approx(back(result.bayes.prediction))
    assert f"average {measure} at {result.shown.mean:.2f}" in " ".join(repr(result).split())
    frame, given = result.to_frame(), table.get("RR", table.get("r"))
    assert frame[measure.replace(" ", "_")].tolist() == pytest.approx(given)
    assert back(frame[f"estimate_{column}"]).tolist() == pytest.approx(given)
    adjusted = replicast.meta(table)
    assert adjusted.shown.mean == pytest.approx(back(adjusted.adjusted.mean))


@pytest.mark.parametrize(
    ("table", "given", "estimate", "se"),
    [
        (RATIOS, "0.5,0.25,1", np.log(0.5), np.log(2) / 1.959964),
        (RATIOS, (0.5, 0.3), np.log(0.5), 0.3),
        ({"logOR": [-0.5, -0.2, 0.1], "se": [0.2] * 3}, "-0.7,0.3", -0.7, 0.3),
        (CORRELATIONS, "0.4,28", np.arctanh(0.4), 0.2),
        (REPEATS, "0,62; 0,21", 0.62, 0.21),
    ],
)
def test_the_original_is_typed_in_the_tables_units(table, given, estimate, se):
    found = replicast.meta(table, original=given, complete=True).original
    assert (found.estimate, found.se) == pytest.approx((estimate, se))


@pytest.mark.parametrize("given", ["0,62", "-0,62", "1,25", "0.62"])
def test_one_number_is_no_original(given):
    with pytest.raises(InputError, match="lacks its standard error"):
        replicast.meta(REPEATS, original=given)


def test_a_row_called_original_stays_out_when_its_numbers_are_typed():
    found = answer(LABS | {"lab": ["original", *REPEATS["lab"]]}, original="0.68,0.30")
    assert found["bayes"] == answer(REPEATS)["bayes"]
    assert found["original"]["estimate"] == 0.68
    assert found["counts"]["excluded"] == {"the original, whose numbers were given": 1}


@pytest.mark.parametrize("wrong", [[10], [3, 10]])
@pytest.mark.parametrize("complete", [False, True])
def test_slipped_decimals_are_named(wrong, complete):
    estimate = np.array([0.2, 0.3, 0.25, 0.22, 0.18, 0.27, 0.31, 0.2, 0.24, 0.26, 0.25])
    estimate[wrong] *= 100
    table = {"study": list("ABCDEFGHIJK"), "estimate": estimate, "se": [0.1] * 11}
    result = replicast.meta(table, complete=complete)
    assert result.suspects.rows == [row + 1 for row in wrong]
    assert result.suspects.mean_without.value == pytest.approx(np.delete(estimate, wrong).mean())
    assert "K (row 11)" in repr(result)
    assert result.confidence.grade == "low"


def test_each_group_has_its_forest_and_its_range():
    result = replicast.meta(LABS | {"task": list("xyxyxy")}, by="task", complete=True)
    assert figure_names(result) == ["groups", "forest-x", "forest-y"]
    assert draw(result, "forest-y").title.startswith("y: 3 sites")
    assert f"{result.groups['x'].bayes.prediction.high:.1f}" in repr(result)


def test_published_studies_are_not_called_sites():
    result = replicast.meta(RATIOS, details=True)
    assert "site" not in repr(result).replace("study as site", "").lower()
    assert figure_names(result) == ["forest", "funnel", "posterior", "leave-one-out"]
    assert all("site" not in draw(result, name).title for name in figure_names(result))


@pytest.mark.parametrize(
    ("column", "message"),
    [([1] * 6, "never varies"), (list("abcdef"), "at most 4 can be fitted")],
)
def test_a_moderator_that_cannot_be_fitted_is_refused(column, message):
    with pytest.raises(InputError, match=message):
        replicast.meta(LABS | {"dose": column}, moderator="dose")


def test_a_group_without_room_for_a_moderator_is_still_pooled():
    table = LABS | {"task": list("xxxxyy"), "dose": [1, 2, 3, 4, 1, 2]}
    result = replicast.meta(table, by="task", moderator="dose", complete=True)
    assert [list(pool.moderators) for pool in result.pools] == [["dose"], []]
    assert "to be fitted in y" in result.account.notes[-1]


def test_one_paper_is_not_many_studies():
    table = {"paper": ["A"] * 5, "estimate": REPEATS["estimate"], "se": REPEATS["se"]}
    with pytest.raises(InputError, match="share one 'paper'\\. Give cluster='none'"):
        replicast.meta(table)
    assert answer(table, cluster="none")["reml"] == answer(REPEATS)["reml"]
