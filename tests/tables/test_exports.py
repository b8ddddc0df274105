"""Tables as programs write them.

The files named r_* were written by R 4.2 (lm, glm, lmerTest, broom, metafor, statcheck) from
made-up data, and libreoffice.* by LibreOffice. The others imitate their programs.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import replicast
from replicast.core.options import Layout, Options
from replicast.documents.inputs import read_findings
from replicast.pooling.site_table import read_site_table

FILES = Path(__file__).parent / "files"
LOG_RR, SE = np.log([0.5, 0.75, 0.6, 0.77, 0.7]), np.array([0.3606, 0.2198, 0.3055, 0.1743, 0.2047])
A_SUMMARY = "a summary of the other rows"


def findings(name):
    return read_findings([FILES / name], Options())


def sites(name):
    return read_site_table(FILES / name, Layout(), None, None)


def p_of(name):
    return 2 * stats.norm.sf(findings(name).z)


def printed_p(name):
    return pd.read_csv(FILES / name).filter(regex=r"^(Pr\(|p\.value)").iloc[:, 0].dropna().tolist()


@pytest.mark.parametrize(
    "name",
    [
        *("lm", "lm_tidy_ci", "glm_exp", "glm_exp_ci", "lmertest", "lmertest_anova"),
        *("anova_tidy", "drop1", "chisq", "ttest", "cortest", "glance"),
    ],
)
def test_r_gets_its_own_p_back(name):
    assert p_of(f"r_{name}.csv") == pytest.approx(printed_p(f"r_{name}.csv"), rel=1e-6)
    assert "consistent" not in findings(f"r_{name}.csv").columns


def test_r_without_its_p():
    assert p_of("r_lm_se_confint.csv") == pytest.approx(printed_p("r_lm.csv"), rel=1e-4)
    assert p_of("r_glm_or.csv") == pytest.approx(printed_p("r_glm_exp.csv"), abs=0.005)
    assert sites("r_lm_table.txt").se == pytest.approx(sites("r_lm.csv").se)


def test_an_exact_test_keeps_its_verdict():
    assert p_of("r_fisher.csv")[0] == pytest.approx(printed_p("r_fisher.csv")[0], abs=0.001)


@pytest.mark.parametrize("name", ["r_escalc.csv", "r_rma_tidy_exp.csv"])
def test_metafor(name):
    found = sites(name)
    assert found.estimate == pytest.approx([-0.8660, -0.2995, -0.8582, -0.4055], abs=1e-4)
    assert found.se**2 == pytest.approx([0.3978, 0.1806, 0.2140, 0.0694], abs=1e-4)
    assert found.scale == "log"


@pytest.mark.parametrize(
    ("name", "count"),
    {
        "stata_metan.csv": 5,
        "revman5.csv": 5,
        "revman_web.csv": 4,
        "revman_forest.csv": 3,
        "revman_outcomes.csv": 3,
        "summary_rows_cma.csv": 4,
        "libreoffice.xlsx": 3,
        "libreoffice.csv": 3,
    }.items(),
)
def test_the_same_trials_from_every_program_and_for_every_command(name, count):
    found, read = sites(name), findings(name)
    assert (found.scale, found.as_printed) == ("log", False)
    assert found.estimate == pytest.approx(LOG_RR[:count])
    assert found.se == pytest.approx(SE[:count], rel=0.015)
    assert read.z * read.numbers("sign") == pytest.approx((LOG_RR / SE)[:count], rel=0.015)


def test_an_error_in_a_cell_is_missing_in_a_workbook_and_in_text():
    for name in ("libreoffice.xlsx", "libreoffice.csv"):
        np.testing.assert_array_equal(findings(name).numbers("n"), [np.nan, 400, 300])


@pytest.mark.parametrize("name", ["interval_in_one_column", "ratio_and_interval_in_one_cell"])
def test_an_interval_in_one_cell(name):
    found, expected = sites(f"{name}.csv"), sites("trial_column.csv")
    assert (len(found.se), found.measure, found.effect_name) == (13, "risk ratio", "log RR")
    assert (found.estimate.tolist(), found.se.tolist()) == (
        expected.estimate.tolist(),
        expected.se.tolist(),
    )


@pytest.mark.parametrize(
    ("name", "rows"),
    {
        "summary_rows.csv": tuple(range(5, 14)),
        "summary_rows_cma.csv": (6, 7),
        "trial_column.csv": (16,),
        "revman5.csv": (2,),
        "cma_g.csv": (7, 8),
    }.items(),
)
def test_summaries_are_excluded_and_named(name, rows):
    assert sites(name).account.places == findings(name).account.places == {A_SUMMARY: rows}


@pytest.mark.parametrize(
    ("name", "p"),
    {
        "mixed_model.csv": [0.059, 0.00395],
        "exponentiated_glm.csv": [0.0244, 0.0000187, 0.00008, 0.624],
        "f_tests.csv": [0.0145],
        "statcheck_output.csv": 2 * stats.t.sf([2.1, 2.2, 2.3, 2.4], 28),
        "statcheck_old.csv": [0.0362, 0.0557, 0.0239, 0.0343, 0.0164, np.nan],
        "spss_coef.csv": 2 * stats.t.sf([3.125, 2.1, 1.25, 4.5], 22),
        "spss28.csv": [0.02, 0.278],
        "jasp.csv": [0.101, 0.0204, 0.00202],
        "limits_90.csv": [0.0449, 0.0136, 0.511],
        "adjusted_or.csv": [0.0107, 0.214, 0.0045],
    }.items(),
)
def test_each_row_has_its_authors_p(name, p):
    assert p_of(name) == pytest.approx(p, rel=0.02, nan_ok=True)


def test_statcheck_gets_its_computed_p_back():
    table, found = pd.read_csv(FILES / "r_statcheck.csv"), findings("r_statcheck.csv")
    exact = table.test_comp == "="
    assert p_of("r_statcheck.csv")[exact] == pytest.approx(table.computed_p[exact])
    assert found.is_bound.tolist() == (~exact).tolist()
    assert (found.numbers("consistent") == 0).tolist() == table.error.tolist()


def test_statcheck_names_the_paper_as_its_source():
    assert findings("statcheck_old.csv").labels("paper").tolist() == list("aabbbb")


def test_not_estimable_and_a_lower_limit_without_digits():
    found = sites("not_estimable.csv")
    assert found.account.places == {"not estimable": (5,)}
    assert found.se[1:] == pytest.approx(np.log([8 / 0.33, 1.6 / 0.09]) / 1.959964)


def test_adjusted_ratios_near_one_are_no_huge_effect():
    assert np.abs(sites("adjusted_hr.csv").estimate).max() < 0.06


def test_a_regression_table_of_nulls_is_not_replicable():
    t = np.random.default_rng(0).standard_t(20, 40_000)
    p = 2 * stats.t.sf(np.abs(t), 20)
    table = pd.DataFrame({"estimate": t / 2, "se": 0.5, "t": t, "df": 20, "p": p})[p < 0.05]
    for columns in (table, table.drop(columns="df"), table[["estimate", "se", "df"]]):
        assert read_findings([columns], Options()).z == pytest.approx(stats.norm.isf(table.p / 2))
    assert replicast.audit(table).to_dict()["methods"]["zcurve"]["err"]["value"] < 0.06


def test_a_column_of_words_is_no_n(shared):
    found = read_site_table(shared / "data/meta/lehmann2018.csv", Layout(), None, None)
    assert (len(found.se), found.account.columns["n"]) == (81, "Total.SampleSize")
