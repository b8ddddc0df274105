import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import replicast
from replicast.replication.models.predict import repeat_effects


@pytest.mark.parametrize("p", [0.0001, "<.001"])
def test_the_size_is_the_smallest_that_is_enough(p):
    finding = {"p": p, "n": 100, "field": "cognitive"}
    size = replicast.plan(**finding, power=0.65).replication_n
    short, enough = (
        replicast.forecast(**finding, replication_n=n).replicates.value[0] for n in (size - 1, size)
    )
    assert short < 0.65 <= enough


def test_out_of_reach(cli):
    flags = ["--p", 0.04, "--n", 60, "--field", "social"]
    plan = cli("plan", *flags, "--json").json
    curve = [point["replicates"] for point in plan["curve"]]
    assert plan["replication_n"] is None
    assert (np.diff([*curve, plan["ceiling"], 0.8]) > 0).all()
    assert cli("plan", *flags).words.startswith("No sample size")


def test_the_naive_size_is_the_textbook_one():
    # Hulley et al., Designing Clinical Research: r = .3 needs 85 for 80% power.
    plan = replicast.plan(estimate=0.3, se=0.12, scale="r")
    assert plan.naive_replication_n == 85
    assert plan.replicates_at_naive_n.value < 0.6


def test_a_named_scale_keeps_the_design_and_its_head_count():
    # Repeated measures: 60 people give the precision of two groups of 400.
    finding = {"estimate": 0.5, "se": 0.1, "n": 60, "field": "social"}
    assert (
        replicast.plan(**finding, scale="d").naive_replication_n
        == replicast.plan(**finding).naive_replication_n
    )
    same, double = (
        replicast.forecast(**finding, scale="d", replication_n=n).to_frame().iloc[0]
        for n in (60, 117)
    )
    unsized = finding | {"n": None}
    alone = replicast.forecast(**unsized, scale="d").to_frame().iloc[0]
    doubled = replicast.forecast(**unsized, scale="d", replication_n=2 * alone.n - 3).to_frame()
    assert same.n == 60
    assert same.replicates == pytest.approx(alone.replicates)
    assert double.replicates == pytest.approx(doubled.replicates[0])


def test_a_size_that_rests_on_an_assumed_one_is_not_trusted(cli):
    finding = ["--p", 0.0001, "--field", "cognitive"]
    assert "model: low" in cli("plan", *finding).words
    assert "model: low" in cli("forecast", *finding, "--replication-n", 500).words
    assert "model: medium" in cli("forecast", *finding).words


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [(["--power", 80], "--power is 80"), (["--budget", 0], "--budget is 0")],
)
def test_bad_options(cli, flags, phrase):
    assert phrase in cli("plan", "--p", 0.01, *flags).err


CANDIDATES = pd.DataFrame(
    {
        "study": ["large", "weak", "strong", "bound", "blank"],
        "p": [0.01, 0.04, 0.0001, "<.001", None],
        "n": [3000, 60, 60, 120, 50],
    },
    index=[11, 12, 13, 14, 15],
)


def test_a_table_is_ranked_and_keeps_its_labels():
    ranking = replicast.plan(CANDIDATES, field="social")
    table = ranking.to_frame()
    assert table.study.to_dict() == CANDIDATES.study.to_dict()
    assert table.excluded.notna().tolist() == [False] * 4 + [True]
    table = table[:4].sort_values("rank")
    assert table["rank"].tolist() == [1, 2, 3, 4]
    assert (table.information_bits / table.suggested_n).is_monotonic_decreasing
    assert table.study.iloc[-1] == "large"
    assert f"“{table.study.iloc[0]}” first" in repr(ranking)


def test_a_row_has_the_plan_that_it_has_alone():
    plans = replicast.plan(CANDIDATES[:4], field="cognitive", power=0.7).to_dict()["plans"]
    for entry, (p, n) in zip(plans, CANDIDATES[["p", "n"]].to_numpy(), strict=False):
        alone = replicast.plan(p=p, n=n, field="cognitive", power=0.7)
        assert entry["suggested_n"] == alone.suggested_n
        assert entry["replication_n"] == alone.replication_n


@given(st.integers(4, 30_000))
def test_a_budget_is_kept_and_used(budget):
    ranking = replicast.plan(p=[0.04, 0.01, 1e-4, 0.001], n=[60, 2000, 50, 300], budget=budget)
    left = budget - ranking.suggested_n[ranking.chosen].sum()
    assert 0 <= left < ranking.suggested_n[~ranking.chosen].min(initial=np.inf)
    best = ranking.rank.argmin()
    assert ranking.chosen[best] == (ranking.suggested_n[best] <= budget)
    assert ("too few" in repr(ranking)) == (not ranking.chosen.any())


def test_the_size_and_the_information_match_simulated_repeats():
    finding = {"z": 2.8, "n": 70, "field": "social"}
    ranking, rng = replicast.plan(**finding, budget=10**6), np.random.default_rng(0)
    effects, is_real = repeat_effects(ranking._calibration, ranking._inputs.predictors)
    weights = effects.weights[0] / effects.weights.sum()
    kind = rng.choice(len(weights), 400_000, p=weights)
    truth, real = rng.normal(effects.means[0, kind], effects.sds[0, kind]), is_real[kind]
    z = rng.normal(truth * np.sqrt(ranking.suggested_n[0] - 3))
    assert (z[real & (truth > 0)] > 1.96).mean() == pytest.approx(0.8, abs=0.005)
    counts = pd.crosstab(real, np.round(z.clip(-7, 7) * 4)).to_numpy()
    bits = sum(stats.entropy(counts.sum(axis), base=2) for axis in (0, 1))
    bits -= stats.entropy(counts.ravel(), base=2)
    assert ranking.information[0] == pytest.approx(bits, abs=0.005)


def test_a_plan_over_ten_times_the_original_says_so():
    modest = replicast.plan(z=5, n=80, field="cognitive", power=0.5)
    far = replicast.plan(p=0.049, n=80, field="cognitive", power=0.9)
    assert far.suggested_n > 800
    assert "over ten times" in repr(far)
    assert far.confidence.grade != "high"
    assert "over ten times" not in repr(modest)
