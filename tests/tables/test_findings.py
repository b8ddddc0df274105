"""Columns that have the name of a statistic, and may be something else."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from replicast import InputError
from replicast.core.options import Options
from replicast.documents.inputs import read_findings

P = [0.031, 0.012, 0.204, 0.044]
ODDS, LOG_SE = np.array([1.5, 0.6, 2.4]), np.array([0.2, 0.25, 0.3])
LIMITS = {"lower": ODDS * np.exp(-1.96 * LOG_SE), "upper": ODDS * np.exp(1.96 * LOG_SE)}


def read(source, **options):
    return read_findings([source], Options(**options))


@pytest.mark.parametrize(
    ("role", "columns"),
    [
        ("t", {"t": [6, 12, 18, 24], "df": [40] * 4}),
        ("z", {"z": [34, -8, 12, 52]}),
        ("r", {"R": [0.9, 0.8, 0.85, 0.7], "n": [40] * 4}),
        ("estimate", {"estimate": [1.2, -1.3, 0.9, 0.8], "se": [0.1] * 4}),
    ],
)
def test_a_statistic_that_contradicts_its_p(role, columns):
    table = {**columns, "p": P}
    with pytest.raises(InputError, match=f"contradict.*column={{'{role}': 'none'}}"):
        read(table)
    by_p = read(table, column={role: "none"})
    assert by_p.z == pytest.approx(stats.norm.isf(np.divide(P, 2)))
    assert "p" not in read(table, column={"p": "none"}).account.columns


def test_one_slip_is_noted_and_the_statistic_read():
    findings = read({"z": [2.16, 2.51, 7, 2.01], "p": P})
    assert findings.z[2] == 7
    assert "first in row 3" in findings.account.notes[0]


def test_one_tail_rounding_and_a_floor_are_no_contradiction():
    z = np.linspace(0, 9, 50)
    for p in (
        stats.norm.sf(z),
        np.maximum(2 * stats.norm.sf(z), 0.001).round(3),
        ["see text"] * 50,
    ):
        findings = read({"z": z, "p": p})
        assert (findings.account.notes, findings.z.tolist()) == ((), z.tolist())
        assert "consistent" not in findings.columns


def test_real_tests_agree_with_their_p(shared):
    table = pd.read_csv(shared / "data/literature/wetzels2011.csv")
    assert not read(table.round(2)).account.notes


def test_spss_gives_the_se_of_b_and_not_of_beta():
    assert read({"B": [4.2], "Std. Error": [2.1], "Beta": [0.2]}).z.tolist() == [2]


@pytest.mark.parametrize(
    "columns", [{"OR": ODDS}, {"estimate": ODDS}, {"estimate": ODDS, "std.error": LOG_SE}]
)
def test_ratios_are_tested_against_one(columns):
    z = read(columns | LIMITS).z
    assert z == pytest.approx(np.abs(np.log(ODDS)) / LOG_SE, rel=1e-4)


def test_a_skewed_bootstrap_interval_is_no_ratio():
    table = {"estimate": [0.12], "se": [0.05], "lower": [0.05], "upper": [0.26]}
    assert read(table).z == pytest.approx([2.4])


def test_what_may_be_a_ratio_is_not_guessed():
    limits = {"95% CI lower": [0.82], "95% CI upper": [0.98]}
    with pytest.raises(InputError, match="could be a ratio"):
        read({"estimate": [0.9], **limits})
    assert read({"HR": [0.9], **limits}).z == pytest.approx([2.32], abs=0.01)
    with pytest.raises(InputError, match="is a ratio"):
        read({"HR": [0.9], "se": [0.04]})


def test_a_column_that_names_effects_is_ignored():
    findings = read({"effect": ["Stroop", "Priming"], "p": [0.03, 0.01]})
    assert (len(findings), findings.account.ignored) == (2, ("effect",))


def test_a_p_value_is_preferred_to_a_bare_p():
    findings = read({"p": [0.5], "p-value": [0.03]})
    assert (findings.account.columns, findings.account.ignored) == ({"p": "p-value"}, ("p",))


def test_an_se_in_points_beside_an_estimate_in_percent():
    assert read({"estimate": ["4%"], "se": ["2%"]}).z.tolist() == [2]
    with pytest.raises(InputError, match="percent signs"):
        read({"estimate": ["4%"], "se": ["2"]})


def test_a_yes_or_no_is_no_p():
    with pytest.raises(InputError, match="yes or no"):
        read({"sig": [1, 0, 1]})


def test_a_header_that_says_less_than():
    assert read({"p <": [0.05, 0.001]}).z_high.tolist() == [np.inf, np.inf]


def test_the_two_df_of_an_f_test_are_no_decimal():
    with pytest.raises(InputError, match="'1,40' is not the df of a t test"):
        read({"t": [2.2], "df": ["1,40"]})
