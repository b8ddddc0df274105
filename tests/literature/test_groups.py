import numpy as np
import pytest

import replicast
from replicast.core.estimates import Estimate
from replicast.literature.models.groups import compare_groups, differences
from replicast.render.figures import draw


def test_with_even_intervals_the_test_is_cochrans():
    value, se = np.array([0.4, 0.5, 0.62]), np.array([0.05, 0.03, 0.06])
    estimates = {
        str(v): Estimate(v, v - 1.96 * s, v + 1.96 * s) for v, s in zip(value, se, strict=True)
    }
    q = np.sum(((value - np.average(value, weights=se**-2)) / se) ** 2)
    found = compare_groups("zcurve", "err", estimates, np.ones(3), 0.95)
    assert found.p == pytest.approx(np.exp(-q / 2), rel=0.01)
    gap = differences(estimates, np.ones(3))["0.4", "the rest"]
    assert (gap.value, gap.high - gap.value) == pytest.approx((-0.16, 0.1180), abs=1e-4)


def test_seven_journals_differ_although_the_first_is_vague(shared):
    result = replicast.audit(shared / "cases" / "files" / "seven_journals.csv", by="Journal")
    assert result.group_test.p < 0.001
    assert result.group_test[3:] == (["Cognition"], ["Brain"])
    assert {d.first for d in result.differences} == {group.group for group in result.groups}
    assert "It is higher for Cognition, and lower for Brain." in " ".join(repr(result).split())


def test_many_like_groups_do_not_differ_and_are_all_drawn():
    z = np.abs(np.random.default_rng(0).normal(2.5, 1.5, 45 * 40))
    result = replicast.audit({"z": z, "lab": [f"lab {i % 45}" for i in range(len(z))]}, by="lab")
    assert result.group_test.p > 0.05
    labels = {text.get_text() for text in draw(result, "groups").figure.texts}
    assert labels >= {f"lab {i}" for i in range(45)}
