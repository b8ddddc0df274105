"""The results in a paper's tables, in every layout and every format."""

import html
import re

import pytest
from hypothesis import HealthCheck, given, settings, strategies as st

import replicast
from replicast.core.options import Options
from replicast.documents.inputs import read_findings
from replicast.documents.paper_tables.headings import _TOKEN, KINDS


def grid(table):
    """Rows are lines and cells are parted by bars. `<2` ends a cell that spans two columns."""
    rows = [line.strip().split("|") for line in table.strip().splitlines()]
    return [[re.fullmatch(r"(.*?)(?:<(\d))?", c).groups("1") for c in row] for row in rows]


def as_rows(table):
    cell = '<td colspan="{}">{}</td>'.format
    cells = ("".join(cell(n, html.escape(text)) for text, n in row) for row in grid(table))
    return "<table>" + "".join(f"<tr>{row}</tr>" for row in cells) + "</table>"


def jats(table, caption="Results", notes="", text=""):
    return (
        f"<article><front/><body><p>{html.escape(text)}</p><table-wrap><label>Table 1</label>"
        f"<caption>{caption}</caption>{as_rows(table)}<table-wrap-foot><p>{html.escape(notes)}</p>"
        "</table-wrap-foot></table-wrap></body></article>"
    )


def in_format(form, make, table, caption, notes):
    rows = grid(table)
    if form == "nxml":
        return jats(table, caption, notes)
    if form == "html":
        return f"<html><body><p>Table 1. {caption}</p>{as_rows(table)}<p>{html.escape(notes)}</p>"
    if form == "docx":
        words = lambda text: f"<w:p><w:r><w:t>{html.escape(text)}</w:t></w:r></w:p>"  # noqa: E731
        cell = '<w:tc><w:tcPr><w:gridSpan w:val="{}"/></w:tcPr>{}</w:tc>'.format
        body = "".join(f"<w:tr>{''.join(cell(n, words(t)) for t, n in r)}</w:tr>" for r in rows)
        return make.docx(f"{words('Table 1. ' + caption)}<w:tbl>{body}</w:tbl>{words(notes)}")
    if form == "tex":
        lines = (" & ".join(rf"\multicolumn{{{n}}}{{c}}{{{t}}}" for t, n in row) for row in rows)
        body = "\\\\ \\midrule\n".join(lines).replace("%", r"\%")
        body = re.sub(r"\*+", r"$^{\g<0>}$", body) + "\\\\\n% Old & 9.9 & 0.001 \\\\\n"
        return (
            rf"\begin{{table}}\caption{{{caption}}}\begin{{tabular}}{{l*{{4}}{{c}}}}{body}"
            rf"\end{{tabular}} {notes}\end{{table}}"
        )
    words = [(20, 750, f"Table 1. {caption}")]
    for line, row in enumerate(rows):
        left = 20
        for at, (text, span) in enumerate(row):
            width = 110 * int(span)
            words.append((left + (width - 5.4 * len(text)) / 2 * bool(at), 730 - 14 * line, text))
            left += width
    return make.placed_pdf(*words, (20, 720 - 14 * len(rows), f"Notes: {notes}"))


def brief(finding):
    numbers = (finding[key] for key in ("estimate", "se", "ci", "statistic", "df", "p"))
    return (finding["row_label"], *(number for number in numbers if number is not None))


TWO_HEADERS = """
    |Crude<2|Adjusted<2
    Factor|OR (95% CI)|P|OR (95% CI)|P
    Smoking|2.10 (1.20-3.68)|0.009|1.90 (1.05-3.44)|0.034
    Male|1.00 (ref)||1.00 (ref)|
    Age|1.40 (1.20-1.63)|<0.001|1.10 (0.90-1.34)|0.35
"""
REGRESSION = """
    |(1)|(2)
    Voucher|0.142**|0.118*
    |(0.061)|(0.064)
    Age||-0.006
    ||(0.005)
    Constant|1.250***|1.310***
    |(0.100)|(0.120)
    Control mean|0.52|0.52
    |(0.21)|(0.21)
    Observations|1,424|1,150
"""


@pytest.mark.parametrize("form", ["nxml", "html", "docx", "tex", "pdf"])
def test_every_format_gives_the_same_findings(found, make, form):
    findings = found(f"a.{form}", in_format(form, make, TWO_HEADERS, "Risk factors", "* p < .05."))
    assert list(map(brief, findings)) == [
        ("Smoking", 2.1, [1.2, 3.68], 0.009),
        ("Smoking", 1.9, [1.05, 3.44], 0.034),
        ("Age", 1.4, [1.2, 1.63], 0.001),
        ("Age", 1.1, [0.9, 1.34], 0.35),
    ]
    assert [f["column"] for f in findings[:2]] == ["Crude OR (95% CI)", "Adjusted OR (95% CI)"]
    assert {(f["table"], f["consistent"], f["page"]) for f in findings} == {
        ("Table 1", True, 1 if form == "pdf" else None)
    }
    notes = "Standard errors in parentheses. * p < 0.10, ** p < 0.05."
    findings = found(f"b.{form}", in_format(form, make, REGRESSION, "Earnings", notes))
    assert [(*brief(f), f["column"], f["n"], f["not_a_claim"]) for f in findings] == [
        ("Voucher", 0.142, 0.061, "(1)", 1424, None),
        ("Voucher", 0.118, 0.064, "(2)", 1150, None),
        ("Age", -0.006, 0.005, "(2)", 1150, None),
        ("Constant", 1.25, 0.1, "(1)", 1424, "an intercept"),
        ("Constant", 1.31, 0.12, "(2)", 1150, "an intercept"),
    ]


@pytest.mark.parametrize(
    ("header", "cells", "numbers"),
    [
        ("Difference|Lower 95% CI|Upper 95% CI", "2.4|0.6|4.2", (2.4, [0.6, 4.2])),
        ("HR|95% CI<2|p-value", "0.70|0.55|0.89|.004", (0.7, [0.55, 0.89], 0.004)),
        ("RR (95% CI)<2", "0.70|(0.55 to 0.89)", (0.7, [0.55, 0.89])),
        ("MD [95% CI]", "-1.5 [-2.6--0.4]", (-1.5, [-2.6, -0.4])),
        ("Mean difference (95% CI); P", "−1.5 (−2.6, −0.4); 0.008", (-1.5, [-2.6, -0.4], 0.008)),
        ("OR (IC 95%)|p", "2,10 (1,20–3,68)|0,009", (2.1, [1.2, 3.68], 0.009)),
        ("HR (95% CI)|p value", "0·70 (0·55–0·89)|0·0036", (0.7, [0.55, 0.89], 0.0036)),
        ("B|SE B|β|t|p", "0.50|0.20|.21|2.50|.014", (0.5, 0.2, 2.5, 0.014)),
        ("b (SE)|95% CI|p", "0.50 (0.20)|[0.11, 0.89]|.01", (0.5, 0.2, [0.11, 0.89], 0.01)),
        (
            "B|S.E.|Wald|df|Sig.|Exp(B)|95% CI for Exp(B)<2",
            ".742|.286|6.73|1|.009|2.10|1.20|3.68",
            (2.1, [1.2, 3.68], 6.73, [1], 0.009),
        ),
        (
            "Estimate|Std. Error|z value|Pr(>¦z¦)",
            "-0.9|0.2|-4.5|6.8e-06",
            (-0.9, 0.2, -4.5, 6.8e-6),
        ),
        ("df|F|p|ηp2", "2, 57|4.10|.022|.13", (4.1, [2, 57], 0.022)),
        ("df1|df2|F|p", "2|57|4.10|.022", (4.1, [2, 57], 0.022)),
        ("NumDF|DenDF|F value|pval", "2|57|4.10|.022", (4.1, [2, 57], 0.022)),
        ("F(1, 40)|p", "5.20|.028", (5.2, [1, 40], 0.028)),
        ("t (df)|p|d", "2.20 (28)|.036|0.8", (2.2, [28], 0.036)),
        ("χ2 (p)", "4.84 (0.028)", (4.84, 0.028)),
        ("Drug|Placebo|P value", "12 (40)|5 (17)|0.045a", (0.045,)),
        ("Mean (95% CI)|Mean (95% CI)|P*", "5.0 (4.0-6.0)|7.0 (6.1-7.9)|≤ 0.01", (0.01,)),
        ("Drug|P", "12|0.21 (Fisher)", (0.21,)),
        ("Change (SD)|95% CI|P", "0.7 (1.1)|0.3, 1.1|.001", (0.7, [0.3, 1.1], 0.001)),
        ("Group A (n=20)|Group B (n=20)|p", "6(30%)|4(20%)|0.71", (0.71,)),
        ("Before|After|Stat sign", "34,6|31,7|p = 0,08", (0.08,)),
        ("Test|P1", "t(28) = 2.20|.036", (2.2, [28], 0.036)),
        ("P value", "0.05 > p > 0.01", (0.05,)),
        ("Beta|P", "0.12|3.2 × 10^−8", (0.12, 3.2e-8)),
        ("Δχ2|Δdf|p", "4.84|1|.028", (4.84, [1], 0.028)),
        ("χ2|χ2/df|p", "210.5|1.75|<.001", (210.5, 0.001)),
        ("A (n = 30)|B (n = 30)|F/χ2|P", "4 (13)|7 (23)|2.44|0.295", (0.295,)),
        ("GMT ratio (95% CI)", "1.50 (1.21-1.86)", (1.5, [1.21, 1.86])),
        ("Effect|Boot LLCI|Boot ULCI", "0.03|-0.07|0.13", (0.03, [-0.07, 0.13])),
        ("df|F|p|η p 2", "2, 57|4.10|.022|.13", (4.1, [2, 57], 0.022)),
        ("ANOVA p (η2)", "0.002 (0.37)", (0.002,)),
        ("‘t’ value|P value", "-3.06|<0.01", (-3.06, 0.01)),
        ("CHR (95% CI)", "2.41 (1.32–4.42)", (2.41, [1.32, 4.42])),
        ("IRR (95% CI)", "0.69 (0.51–0.93); p=0.01", (0.69, [0.51, 0.93], 0.01)),
        ("ATT|S.E.|t-value", "637.3|281.6|2.26**", (637.3, 281.6, 2.26)),
        ("Effect|Boot SE|LLCI|ULCI", "0.21|0.04|0.13|0.30", (0.21, 0.04, [0.13, 0.3])),
        ("Yeast, 2 g/kg|SEM|P-value", "38.4|0.61|0.014", (0.014,)),
        ("Statistics", "t(28) = 2.20, p = .036", (2.2, [28], 0.036)),
    ],
)
def test_layouts(found, header, cells, numbers):
    (finding,) = found("a.nxml", jats(f"Term|{header}\nDose|{cells}").replace("¦", "|"))
    assert brief(finding) == ("Dose", *numbers)
    assert finding["consistent"] is not False


@pytest.mark.parametrize(
    ("table", "caption"),
    [
        ("|Drug|Placebo\nAge|61.2 (8.1)|64.9 (8.4)\nScore|3.2 (1.4-5.0)|3.6 (1.7-5.5)", ""),
        ("|Prevalence (95% CI)|Median (95% CI)\nAll|0.30 (0.25-0.35)|3.2 (1.4-5.0)", ""),
        ("|P (mg/dL)|K\nSoil|0.31|0.25\nLeaf|0.12|0.44", ""),
        ("|Group P|Group Q\nDose|0.5|0.6\nAge|41.0|42.5\nWeight|70.1|69.0", ""),
        ("|HR (95% CI)\nAt rest|72 (70-74)", ""),
        ("|Change|Difference\nScore|4.57 (3.48)|61 (32.0)", ""),
        ("|Drug|Placebo\nP (pg/ml)|0.72|0.59", ""),
        ("|IRR (95% CrI)\nAge|1.25 (1.05, 1.49)", ""),
        ("|CAR|Sign test z\nDay 1|1.84|0.72", ""),
        ("|P(correct)\nEasy|0.92", ""),
        ("|RR, breaths/min\nLater|14.1 (12.0-16.2)", ""),
        ("|N|P|K|Ca\nUpland|0.21|0.04|0.35|1.2", ""),
        ("|Drug|Placebo\nChange, LS mean (SE)|-0.62 (0.07)|-0.10 (0.07)", ""),
        ("|Mean difference (limits of agreement)\nPain|0.3 (-3.1 to 3.7)", ""),
        ("|Pb|Cd\nUpstream|0.11 ± 0.04|0.021 ± 0.009", ""),
        ("|Control|AD\nAβ42, pg/ml|912 [740–1088]|487 [411–590]", ""),
        ("|Control|AD\nTGF-β|9.1 (7.4–10.8)|4.8 (4.1–5.9)", ""),
        ("|M|F\nCount|12.5|14.5", ""),
        ("|(1)|(2)\nIncome|10.5|11.2\n|(3.1)|(2.9)", "Summary statistics"),
        ("|A|B\nx|0.5|0.6\n|(0.2)|(0.3)", "Regression sample. Standard deviations in parentheses"),
        ("|1|2\n1. Age||\n2. Mood|.35**|", "Correlations"),
    ],
)
def test_descriptions_are_no_results(found, table, caption):
    assert found("a.nxml", jats(table, caption)) == []


@pytest.mark.parametrize(
    ("notes", "below", "z"),
    [
        ("t-statistics are in parentheses.", "(2.50)", 2.5),
        ("In parentheses are p-values.", "(0.012)", 2.51),
        ("95% confidence intervals in brackets.", "[0.11, 0.89]", 2.51),
        ("Standard errors in parentheses, p-values in brackets.", "(0.200)\n|[0.012]", 2.5),
        ("Standard errors in parentheses.", "(0.200)\n|[0.11, 0.89]", 2.5),
        ("", "(0.200)", 2.5),
        ("", "(2.50)", 2.5),
    ],
)
def test_what_stands_below_a_coefficient(found, notes, below, z):
    (finding,) = found("a.nxml", jats(f"|(1)\nDose|0.500**\n|{below}", "Regression", notes))
    assert (finding["estimate"], finding["z"]) == (0.5, pytest.approx(z, abs=0.02))


def test_errors_may_stand_beside_their_coefficients(found):
    table = "|Model 1<2|Model 2<2\nAge|0.12*|(0.05)|0.10|(0.06)\nConstant|1.2***|(0.3)|1.1**|(0.4)"
    assert [f["se"] for f in found("a.nxml", jats(table))] == [0.05, 0.06, 0.3, 0.4]


def test_models_may_be_named_for_any_outcome(found):
    table = """
        |Control mean|Change in pay|Average hours|No. of jobs
        |(1)|(2)|(3)|(4)
        Grant|9.10|0.50**|1,204.5|-.20
        |(2.20)|(0.20)|(800.1)|(.30)
    """
    findings = found(
        "a.nxml", jats(table, "Effects", "Standard errors, clustered, in parentheses.")
    )
    assert [finding["estimate"] for finding in findings] == [0.5, 1204.5, -0.2]


def test_sentences_in_cells_are_still_read(found):
    table = """
        H1|Supported, t(28) = 2.20, p = .036|yes
        H2|More falls (odds ratio 1.5, 95% confidence interval 1.1 to 2.0)|yes
        H3|Weaker than was thought in each of the three samples studied, with a p value of 0.04|no
    """
    assert [f["row_label"][:2] for f in found("a.nxml", jats(table))] == ["H1", "H2", "H3"]


def test_a_ratio_is_never_tested_against_zero(found):
    table = "|(1)\nDose|1.020\n|(0.050)"
    findings = found("a.nxml", jats(table, "Logit, odds ratios", "Standard errors in parentheses."))
    assert not any(finding["z"] for finding in findings)


def test_rows_name_the_numbers(found):
    table = """
        |Q1|Q2|Q3|P for trend
        Cases|10|14|22|
        HR (95% CI)|1.00|1.40 (0.90-2.18)|2.00 (1.30-3.08)|0.001
        P value||0.14|0.002|
    """
    assert [(*brief(f)[1:], f["column"], f["trend"]) for f in found("a.nxml", jats(table))] == [
        (1.4, [0.9, 2.18], 0.14, "Q2", False),
        (2.0, [1.3, 3.08], 0.002, "Q3", False),
        (0.001, "P for trend", True),
    ]


def test_each_p_goes_with_the_estimate_before_it(found):
    table = "|Week 8|P|Change over time|P\nChange|4.3 [-3.1 to 11.8]|0.25|0.3 [-0.2 to 0.8]|0.24"
    assert [brief(f)[1:] for f in found("a.nxml", jats(table))] == [
        (4.3, [-3.1, 11.8], 0.25),
        (0.3, [-0.2, 0.8], 0.24),
    ]


def test_a_later_header_replaces_only_what_it_names(found):
    table = "|MD (95% CI)|P\nPain|2.4 (0.6, 4.2)|0.009\n|OR (95% CI)|\nFalls|2.10 (1.20-3.68)|0.009"
    findings = found("a.nxml", jats(table))
    assert [(f["estimate_scale"], f["p"]) for f in findings] == [
        ("difference", 0.009),
        ("ratio", 0.009),
    ]


def test_the_caption_names_the_numbers(found):
    table = "|Model 1|Model 2\nSmoking|2.10 (1.20-3.68)|1.90 (1.05-3.44)"
    findings = found("a.nxml", jats(table, "Odds ratios (90% CI) for relapse"))
    assert [(f["estimate_scale"], f["ci_level"]) for f in findings] == [("ratio", 0.9)] * 2


def test_the_p_of_another_test_accuses_nobody(found):
    levels = "|OR (95% CI)|P\nLow|1.10 (0.80-1.51)|0.001\nHigh|2.00 (1.40-2.86)|"
    two = "|Crude OR (95% CI)|Adjusted OR (95% CI)|P\nA|2.00 (1.40-2.86)|1.10 (0.80-1.51)|0.001"
    for table in levels, two:
        assert [f["consistent"] for f in found("a.nxml", jats(table))] == [None] * 3
    wrong = "|t (df)|p\nA|1.20 (28)|.036\nB|2.20 (28)|.036"
    assert [f["consistent"] for f in found("a.nxml", jats(wrong))] == [False, True]


@pytest.mark.parametrize(
    ("header", "rows", "notes"),
    [
        (
            "A vs C, MD (95% CI)|B vs C, MD (95% CI)|P",
            "-1.2 (-1.9, -0.5)|-0.7 (-1.4, 0.0)|0.004\nB|-0.8 (-1.6, 0.0)|-0.6 (-1.4, 0.2)|0.13",
            "",
        ),
        ("Crude RR (95% CI)|Adjusted RR (95% CI)|P", "1.38 (0.89-2.12)|1.23 (0.80-1.90)|0.148", ""),
        ("MD (95% CI)|P (group × time)", "-2.6 (-4.4 to -0.8)|0.006", ""),
        ("P (log-rank)|HR (95% CI)", "0.001|1.40 (0.90-2.18)\nB|0.200|1.05 (0.60-1.84)", ""),
        ("aOR (95% CI)|P", "1.55 (1.20-2.00)|0.009\nB|1.05 (0.60-1.84)|0.200", ""),
        ("OR (95% CI)|Overall P", "1.45 (1.02-2.06)|0.04", ""),
        ("OR (95% CI)|P value †", "1.45 (1.02-2.06)|0.04", "* Adjusted. † Test for interaction."),
        ("OR (95% CI)|P", "1 (ref)|\nB|1.45 (1.02-2.06)|0.04\nC|1.60 (1.10-2.33)|", ""),
        ("OR (95% CI)|P", "2.10 (1.40-3.15)|<0.001\nB|1.60 (1.05-2.44)|\nC|Reference|", ""),
    ],
)
def test_a_p_in_doubt_stands_alone(found, header, rows, notes):
    findings = found("a.nxml", jats(f"Term|{header}\nA|{rows}", notes=notes))
    assert {(bool(f["p"]), bool(f["ci"])) for f in findings} == {(True, False), (False, True)}


def test_a_p_stays_with_the_estimate_that_it_fits(found):
    two = "|Crude RR (95% CI)|Adjusted RR (95% CI)|P\nA|1.38 (0.89-2.12)|1.23 (0.80-1.90)|0.35"
    primary = "|HR (95% CI)|P\nDeath|0.63 (0.42-0.93)|0.02\nStroke|0.77 (0.29-2.07)|"
    assert [f["p"] for f in found("a.nxml", jats(two))] == [None, 0.35]
    assert [f["p"] for f in found("a.nxml", jats(primary))] == [0.02, None]


@pytest.mark.parametrize("form", ["nxml", "pdf"])
def test_an_f_takes_its_second_df_from_the_error_below(found, make, form):
    table = """
        Source|df|MS|F|p
        Group|1|90.0|4.50|.040
        Error|38|20.0||
        Time|2|35.0|7.00|.002
        Error (Time)|76|5.0||
    """
    findings = found(f"a.{form}", in_format(form, make, table, "Analysis of variance", ""))
    assert [(f["df"], f["consistent"]) for f in findings] == [([1, 38], True), ([2, 76], True)]


@pytest.mark.parametrize(
    ("caption", "text", "is_claim"),
    [
        ("Characteristics of patients with and without delirium", "", True),
        ("Characteristics of patients by group", "We randomly assigned 80 adults.", False),
        ("Baseline characteristics by group", "", False),
        ("Sample characteristics", "", False),
    ],
)
def test_groups_that_nobody_assigned_may_differ(found, caption, text, is_claim):
    (finding,) = found("a.nxml", jats("|A|B|P\nAge|41|43|0.04", caption, text=text))
    assert (finding["not_a_claim"] is None) == is_claim


def test_a_fit_test_is_no_coefficient(found):
    table = "|OLS|GMM\nTrade|0.008 (0.240)|0.011* (0.071)\nHansen test||25.3 (0.28)\nN|88|88"
    findings = found("a.nxml", jats(table, "Growth", "p-values in parentheses."))
    assert [brief(f)[1:] for f in findings] == [(0.008, 0.24), (0.011, 0.071)]


def test_the_foot_of_a_programs_output_holds_no_coefficient(found):
    table = """
        Variable|Coefficient|Std. Error|t-Statistic|Prob.
        C|2.1040|0.5100|4.1255|0.0002
        F-statistic|35.200|Durbin-Watson stat<2|0.9100
    """
    assert [f["not_a_claim"] for f in found("a.nxml", jats(table))] == ["an intercept"]


def test_a_column_may_mix_ratios_and_differences(found):
    table = """
        |Difference or odds ratio (95% CI)
        Pain|-0.80 (-1.35 to -0.25)
        Function|5.00 (0.90 to 9.10)
        Content|1.98 (1.12 to 3.49)
        Alive|0.95 (0.90 to 1.00)
    """
    scales = [f["estimate_scale"] for f in found("a.nxml", jats(table))]
    assert scales == ["difference", "difference", "ratio", "ratio"]


def test_an_estimate_of_unknown_scale_keeps_its_p(found):
    table = "|Estimate|95% CI|P\nA|0.72|0.55, 0.94|0.016\nB|0.75|0.58, 0.97|0.028"
    assert [f["estimate"] for f in found("a.nxml", jats(table))] == [0.72, 0.75]


def test_a_p_spans_rows_in_latex(found):
    rows = r"& OR & P \\ A & 1.2 & \multirow{2}{*}{0.12} \\ B & 1.4 & \\"
    (finding,) = found("a.tex", rf"\begin{{tabular}}{{lcc}}{rows}\end{{tabular}}")
    assert brief(finding) == ("A", 0.12)


def test_a_damaged_column_of_p_is_listed(write):
    result = replicast.extract(write("a.nxml", jats("|P\nA|0.\ufffd4\nB|0\ufffd03\nC|\ufffd0.01")))
    assert (len(result.findings), len(result.unread)) == (0, 3)


def test_a_cell_is_never_cut_short(write):
    table = "|OR (95% CI)|P value\nA|2.10 (1.20-3.6 8)|0.0 9\nB|2.10 (2.20-3.68)|0.\ufffd4\nC||0.04"
    result = replicast.extract(write("a.nxml", jats(table)))
    assert (result.findings.numbers("p").tolist(), len(result.unread)) == ([0.04], 4)


def test_a_result_in_text_and_table_counts_once(found):
    text = "Smokers did worse (OR 2.10, 95% CI 1.20-3.68), as with age (p < .001). So, p = .35."
    findings = found("a.nxml", jats(TWO_HEADERS, text=text + " Sleep fell (p < .001)."))
    assert [(f["row_label"], f["section"]) for f in findings] == [
        *(("Smoking", None), ("Age", None), ("Age", None), (None, None)),
        ("Smoking", "Table"),
    ]


def test_analyses_leave_out_baselines_and_may_leave_out_tables(write):
    baseline = write("a.nxml", jats("|A|B|P\nAge|41|43|0.04", "Baseline characteristics"))
    outcomes = write("b.nxml", jats(TWO_HEADERS, text="Sleep fell, t(28) = 2.20."))
    used = read_findings([baseline, outcomes], Options())
    assert (len(used), used.account.excluded) == (5, {"a baseline comparison": 1})
    assert "4 come from tables" in used.account.notes[-1]
    text = read_findings([outcomes], Options(), tables=False)
    assert (len(text), text.account.excluded) == (1, {"in a paper's table": 4})


def test_a_cell_that_spans_rows_is_one_result(found):
    xml = jats("|n|P\nLow|4|0.03\nHigh|5\nOther|6|0.5").replace(
        'colspan="1">0.03', 'rowspan="2">0.03'
    )
    assert list(map(brief, found("a.nxml", xml))) == [("Low", 0.03), ("Other", 0.5)]


def test_a_page_laid_out_as_a_table_is_prose(found):
    page = f"<html><table><tr><td><p>It rose, z = 2.50, p = .012.</p>{as_rows(TWO_HEADERS)}"
    assert [f["section"] for f in found("a.html", page)] == [None, *["Table"] * 4]


@pytest.mark.parametrize(
    ("table", "notes", "scales"),
    [
        (
            "|RR (95% CI)\nBleeding|1.44 (1.02-2.03)\nLoss, ml|32 (5 to 59)†",
            "† Mean difference.",
            ["ratio", "difference"],
        ),
        (
            "|Method|Effect estimate\nTime|MD (Random)|-8.4 [-12.2, -4.6]"
            "\nReoperation|RR (Fixed)|0.58 [0.37, 0.93]",
            "",
            ["difference", "ratio"],
        ),
        ("|Fold change|P\nPMVK|-1.10|0.03", "", [None]),
    ],
)
def test_a_cell_may_have_another_scale_than_its_column(found, table, notes, scales):
    assert [f["estimate_scale"] for f in found("a.nxml", jats(table, notes=notes))] == scales


@pytest.mark.parametrize(
    ("caption", "label", "reason"),
    [
        ("Demographic data and operative characteristics", "Age", "a baseline comparison"),
        ("Intakes at the beginning of the study", "Energy", "a baseline comparison"),
        ("Comparison of general information", "Course", "a baseline comparison"),
        ("Self-care scores", "Before intervention", "a baseline comparison"),
        ("Homogeneity of participants at pretest", "Age", "a baseline comparison"),
        ("Scores of students", "Knowledge pre-test", "a baseline comparison"),
        ("Characteristics of the spinal block", "Onset", None),
        ("Attitude in relation to demographic characteristics", "Gender", None),
        ("Tests of between-subjects effects", "Pretest", None),
        ("Covariate means across experimental conditions", "Age", "a baseline comparison"),
        ("A multilevel model", "Intercept, γ00", "an intercept"),
        ("Differences in burnout by general characteristics", "Age", None),
        ("Coefficients", "1 (Constant)", "an intercept"),
        ("Ordered probit", "Cut 1", "an intercept"),
        ("Mixed models", "Richness, (Intercept)", "an intercept"),
    ],
)
def test_what_is_no_claim(found, caption, label, reason):
    (finding,) = found("a.nxml", jats(f"|A|B|P\n{label}|4.6|4.9|0.37", caption))
    assert finding["not_a_claim"] == reason


@pytest.mark.parametrize(
    ("table", "caption"),
    [
        ("|Worry|Shame\nAnxiety|.52 (< .001)|-.17 (.015)", "Correlations (p values) of scales"),
        ("||Worry|Shame\nAnxiety|r|.52**|-.17*\n|p|<.001|.015", "Relations of scales"),
    ],
)
def test_a_correlation_keeps_its_p(found, table, caption):
    findings = found("a.nxml", jats(table, caption))
    assert [(f["statistic"], f["p"]) for f in findings] == [(0.52, 0.001), (-0.17, 0.015)]


def test_a_test_of_fit_is_not_that_of_the_slope_beside_it(found):
    findings = found("a.nxml", jats("|Slope ± SE|χ2 (df)\nLab|2.14 ± 0.21|2.73 (4)"))
    assert list(map(brief, findings)) == [("Lab", 2.14, 0.21), ("Lab", 2.73, [4])]


@pytest.mark.parametrize(
    ("table", "caption", "rows"),
    [
        (
            "|RD, % (95% CI)|OR (95% CI)|P\nQuit|5.6 (1.3 to 9.8)|1.78 (1.14-2.77)|.01",
            "Outcomes",
            [(5.6, [1.3, 9.8]), (1.78, [1.14, 2.77], 0.01)],
        ),
        ("|A vs B\nAcuity|0.978", "Pairwise comparisons (P values, Tukey test)", [(0.978,)]),
        ("|P|A vs B\nIL-6|0.003|0.021", "Cytokines", [(0.003,), (0.021,)]),
        (
            "|Post\nSleep|1.04 [0.63, 1.44]",
            "Effect sizes with 95% confidence intervals",
            [(1.04, [0.63, 1.44])],
        ),
        (
            "|Test of difference (p-value)<2\n|t-test|Rank\nCAR|0.005|0.002",
            "",
            [(0.005,), (0.002,)],
        ),
        ("|r (p)\nBurnout|-.17 (.013)\nTeamwork|1", "Correlations", [(-0.17, -0.17, 0.013)]),
        ("|NO2\n0|1.14 (0.43, 1.85)", "Percent change (95% CI) by lag", [(1.14, [0.43, 1.85])]),
        (
            "|Diff. GMM\nIncome|-5.08***\n|(1.40)\nObservations|381\nInstruments|38",
            "Growth regressions",
            [(-5.08, 1.4)],
        ),
        ("|Parties\nWinner|0.50*\n|[0.42; 0.59]", "Outcomes", [(0.5, [0.42, 0.59])]),
        ("|Gold\nQ|14.27 [0.161]", "Serial correlation. p-values are in brackets", []),
        ("|Adopters\nDepth (P1)|0.124", "Poverty indices", []),
        ("|χ2 (2 df)\nDemocrats|5.21", "Frames", [(5.21, [2])]),
        (
            "|Treated|ITT\nSales|612.4 (30.1)|94.7* (52.4)",
            "Impacts. Standard errors in parentheses",
            [(94.7, 52.4)],
        ),
        ("|First diff.\nGDP|-4.917*** (0)\nM2|-3.352** (1)", "Unit root tests", []),
        (
            "|Cash t+1\nFamily|0.021**\n|(0.022)",
            "GMM, with tests of serial correlation. p-values are in parentheses",
            [(0.021, 0.022)],
        ),
        ("|r|p|t|p\nTotal|0.84|0.001|0.78|0.44", "", [(0.84, 0.84, 0.001), (0.78, 0.44)]),
        ("|z value|Pr(>∣z∣)\nLand|-3.04|0.002", "", [(-3.04, 0.002)]),
        ("||Drug|Placebo\nFPG|After|90.2|93.8\n|P a|0.007|0.666", "", [(0.007,), (0.666,)]),
        ("|Hours\nAll|1.12** (0.47)", "Separate regressions", [(1.12, 0.47)]),
        ("|2SLS\nFirst-stage F|19.5\nHansen J (p-value)|0.41", "Wages", [(0.41,)]),
        ("|df|F|p\nAge|1|9.84|.003\nError|65|(1.27)|", "ANCOVA", [(9.84, [1, 65], 0.003)]),
    ],
)
def test_each_test_of_a_row_is_a_finding(found, table, caption, rows):
    assert [brief(f)[1:] for f in found("a.nxml", jats(table, caption))] == rows


@pytest.mark.parametrize(
    ("notes", "below", "numbers"),
    [
        ("t-statistics based on clustered standard errors are in parentheses.", "(2.50)", (2.5,)),
        ("p-values using robust standard errors are in parentheses.", "(0.012)", (0.012,)),
        ("Standard errors in parentheses, q-values in brackets.", "(0.20)\n|[0.60]", (0.2,)),
        ("Standard errors in parentheses.", "(0.20)\nTest of equality|[0.11]", (0.2,)),
    ],
)
def test_a_note_may_name_more_than_the_brackets_hold(found, notes, below, numbers):
    table = f"|(1)\nCash|0.50**\n|{below}\nObservations|900"
    (finding,) = found("a.nxml", jats(table, "Regressions", notes))
    assert brief(finding) == ("Cash", 0.5, *numbers)
    assert finding["z"] == pytest.approx(2.5, abs=0.02)


def test_odds_ratios_with_errors_are_no_coefficients(found):
    notes = "Exponentiated coefficients; standard errors in parentheses."
    (finding,) = found("a.nxml", jats("|(1)\nVoucher|.55***\n|(.04)", "Logistic regression", notes))
    assert (finding["estimate_scale"], finding["z"]) == ("ratio", None)


def test_skipping_plain_words_loses_no_name():
    whole = re.compile("|".join(f"(?P<{kind}>{words})" for kind, words in KINDS.items()))
    words = set(re.findall(r"(?<!\\)[a-z]{3,}", " ".join(KINDS.values()).replace(r"\b", " ")))
    endings = ["", "s", "ence", "icients", " ratio", " risk", " effect", " int", " error", " dev"]
    for text in (word + ending for word in sorted(words) for ending in endings):
        expected, got = whole.match(text), _TOKEN.match(text)
        assert (expected and expected.lastgroup) == (got and got.lastgroup), text


def test_like_columns_and_rows_are_told_apart(found):
    table = "||Week 4|P|Week 10|P\nMood|At discharge|3.1|.38|2.2|.004\n|3-month visit|3|.2|2|.1"
    findings = found("a.nxml", jats(table))
    assert [f["column"] for f in findings[:2]] == ["Week 4: P", "Week 10: P"]
    assert findings[2]["row_label"].endswith("3-month visit")


CELLS = ["", "P", "OR (95% CI)", "SE", "t (df)", "0.04", "(0.2)", "1.5 (1.1-2.0)", "-", "NS", "b<3"]
CELLS += [
    "(1)",
    "N",
    "0",
    "1e999",
    "r",
    "Lower",
    "p = .2",
    "[1, 2]",
    "Constant",
    "0.5**",
    "F",
    "df",
]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    rows=st.lists(st.lists(st.sampled_from(CELLS), min_size=1, max_size=5), min_size=1, max_size=6),
    form=st.sampled_from(["nxml", "tex", "pdf"]),
)
def test_no_table_breaks_the_reader(write, make, rows, form):
    table = "\n".join("|".join(["x" * (n % 2), *row]) for n, row in enumerate(rows))
    path = write(f"a.{form}", in_format(form, make, table, "Regression", ""))
    assert replicast.extract(path).files[0].problem is None
