import numpy as np
import pytest

import replicast


@pytest.mark.parametrize("p", [0.0001, "<.001"])
def test_the_size_is_the_smallest_that_is_enough(p):
    finding = {"p": p, "n": 100, "field": "cognitive"}
    size = replicast.plan(**finding, power=0.85).replication_n
    short, enough = (
        replicast.forecast(**finding, replication_n=n).replicates.value[0] for n in (size - 1, size)
    )
    assert short < 0.85 <= enough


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


def test_a_plan_is_for_one_finding(cli):
    assert "holds 2 findings" in cli("plan", "t(40) = 2.2, p = .03; t(40) = 3.1, p = .004").err
    assert "--power is 80" in cli("plan", "--p", 0.01, "--power", 80).err
