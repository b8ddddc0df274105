import numpy as np
import pytest

import replicast


@pytest.mark.parametrize("p", [0.0001, "<.001"])
def test_the_size_is_the_smallest_that_is_enough(p):
    finding = {"p": p, "n": 100, "field": "cognitive"}
    size = replicast.plan(**finding, power=0.85).replication_n
    short, enough = (
        replicast.forecast(**finding, replication_n=n).predictions.replicates.value[0]
        for n in (size - 1, size)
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
    assert plan.naive_n == 85
    assert plan.at_naive_n.value < 0.6


def test_a_plan_is_for_one_finding(cli):
    assert "holds 2 findings" in cli("plan", "t(40) = 2.2, p = .03; t(40) = 3.1, p = .004").err
    assert "--power is 80" in cli("plan", "--p", 0.01, "--power", 80).err
