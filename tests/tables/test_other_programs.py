"""Tables as other programs and languages write them, each with a known answer."""

import numpy as np
import pytest
import xlsxwriter
from scipy import stats

from replicast import InputError
from replicast.core.options import Options
from replicast.documents.inputs import read_findings
from replicast.pooling.site_table import read_site_table

B = np.array([-0.29, 0.2, -0.54, -0.55, -0.13, -0.4, 0.05, -0.31])
SE = np.array([0.26, 0.25, 0.19, 0.14, 0.09, 0.16, 0.21, 0.12])
Z, LOW, HIGH = B / SE, B - 1.96 * SE, B + 1.96 * SE
RATIO = np.exp([B, LOW, HIGH])
P, P_OF_T = 2 * stats.norm.sf(abs(Z)), 2 * stats.t.sf(abs(Z), 14)
NAMES = [f"{name} {2001 + at}" for at, name in enumerate("ABCDEFGH")]
POOL, POOL_SE = np.average(B, weights=SE**-2), np.sum(SE**-2) ** -0.5


def table(headers, *columns):
    return dict(zip(headers.split("|"), columns, strict=True))


def cells(form, *columns):
    return [form.format(*row) for row in zip(*columns, strict=True)]


def z_of(source, **options):
    return read_findings([source], Options(**options)).z


def sites(source):
    return read_site_table(source, Options().layout, None, None)


@pytest.mark.parametrize(
    "source",
    [
        table("OddsRatioEst|LowerCL|UpperCL", *RATIO),
        table("params|bse", B, SE),
        table("Schätzer|Standardfehler|p-Wert", B, SE, P),
        table("OR|IC95% inferior|IC95% superior", *RATIO),
        table("PR|Lower CI|Upper CI", *RATIO),
        table("Hedges g|Var(g)", B, SE**2),
        table("Uplift|Margin of error", cells("{:.2%}", B), cells("±{:.2%}", 1.96 * SE)),
        table("Estimate|90% margin of error", B, 1.645 * SE),
        table("Coefficient|Robust SE", cells("{}**", B), cells("({})", SE)),
        table("b|se", cells('="{}"', B), cells('="{}"', SE)),
        table(
            "coef|exp(coef)|se(coef)|coef lower 95%|coef upper 95%|"
            "exp(coef) lower 95%|exp(coef) upper 95%",
            *(B, RATIO[0], SE, LOW, HIGH, *RATIO[1:]),
        ),
    ],
    ids=lambda source: "|".join(source)[:30],
)
def test_one_effect_under_other_headers(source):
    assert z_of(source) == pytest.approx(abs(Z), rel=1e-3)
    assert sites(source).estimate == pytest.approx(B)


@pytest.mark.parametrize("header", ["Probt", "Prob."])
def test_the_p_of_sas_and_eviews_tells_the_df(header):
    found = z_of(table(f"Estimate|StdErr|tValue|{header}", B, SE, Z, P_OF_T))
    assert found == pytest.approx(stats.norm.isf(P_OF_T / 2), abs=0.01)


@pytest.mark.parametrize(
    ("top", "form"),
    [("SNP OR SE L95 U95", "rs1 {} {} {} {}"), ("|OR|SE|\n|--:|:-:|", "|{}|{}|")],
)
def test_spaces_and_short_markdown_rules(tmp_path, top, form):
    path = tmp_path / "table.txt"
    path.write_text("\n".join([top, *cells(form, RATIO[0], SE, *RATIO[1:])]))
    assert z_of(path, scale="ratio-log-se") == pytest.approx(abs(Z))


@pytest.mark.parametrize(
    ("logs", "se"),
    [(B, SE), (B + 0.6, SE), (B / 5 + 0.4, SE / 10), (B - 0.5, 4 * SE), (B[:2] / 9, SE[:2] / 9)],
)
def test_bare_ratios_are_asked_about(logs, se):
    source = table("estimate|se", np.exp(logs), se)
    with pytest.raises(InputError, match="could be a ratio"):
        z_of(source)
    assert z_of(source, scale="ratio-log-se") == pytest.approx(abs(logs / se))


@pytest.mark.parametrize(
    "source",
    [
        table("estimate|se", B + 0.7, SE),
        table("estimate|se", 10 * B + 8, 5 * SE),
        table("estimate|se", np.linspace(0.6, 0.9, 8), np.full(8, 0.3)),
        table("estimate|se|n", B + 1.2, SE, np.round(4.4 / SE**2)),
        table("Lift (%)|se", B + 1.2, SE),
    ],
)
def test_positive_differences_are_not(source):
    estimate, se, *_ = source.values()
    assert z_of(source) == pytest.approx(estimate / se)


@pytest.mark.parametrize(
    "label", ["All 8 trials", "95% prediction interval", "Bayesian posterior mean", "Sum"]
)
def test_summaries_by_label(label):
    assert len(sites(table("trial|b|se", [*NAMES, label], [*B, 0], [*SE, 0.3])).se) == 8


def test_a_pool_that_only_lacks_a_year_or_adds_up():
    pooled = [*B, POOL + 0.01], [*SE, 1.1 * POOL_SE]
    assert len(sites(table("trial|b|se", [*NAMES, "8 ensayos"], *pooled)).se) == 8
    n = np.round(4 / SE**2)
    assert len(sites(table("b|se|n", *pooled, [*n, n.sum()])).se) == 8
    assert len(sites(table("trial|b|se", [*NAMES, "ISIS-4"], [*B, 0.05], pooled[1])).se) == 9


def test_the_models_of_cma():
    labels = [*[""] * 8, "Fixed", "Random"], [*NAMES, "", ""]
    source = table("Model|Study name|g|se", *labels, [*B, POOL, -0.3], [*SE, POOL_SE, 0.1])
    assert len(sites(source).se) == 8


def test_arms_under_merged_headers_keep_their_names(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "arms.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.merge_range(0, 1, 0, 3, "Control")
        sheet.merge_range(0, 4, 0, 6, "Exercise")
        sheet.write_row(1, 0, ["Study", *["N", "Mean", "SD"] * 2])
        sheet.write_row(2, 0, ["Abe", 400, 20, 4, 400, 22, 4])
    assert sites(tmp_path / "arms.xlsx").estimate == pytest.approx([0.5], abs=1e-3)


def test_arms_with_two_numbers_in_a_cell():
    means = "Drug mean (SD)|Drug n|Control mean ± SD|Control n"
    found = sites(table(means, ["22 (4)"], [400], ["20 ± 4"], [400]))
    assert found.estimate == pytest.approx([0.5], abs=1e-3)
    counts = "Drug events (%)|Drug N|Placebo events (%)|Placebo N"
    found = sites(table(counts, ["10 (5.0)"], [200], ["20 (10%)"], [200]))
    assert found.estimate == pytest.approx([np.log(0.5)])
