"""One finding gives one z, however it is written; and what is left open is asked, usefully."""

import ast
import re

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

import replicast
from replicast import InputError
from replicast.core.options import Options
from replicast.documents.inputs import read_findings
from replicast.pooling.site_table import read_site_table
from replicast.tables.findings import findings_of_options
from replicast.tables.rows import read_rows
from replicast.tables.table import read_table
from replicast.tables.vocabulary import meaning, statistic_roles

Y, SE = np.array([0.41, -0.52, 0.88, 0.10]), np.array([0.2, 0.25, 0.3, 0.12])
Z, P = np.abs(Y / SE), 2 * stats.norm.sf(np.abs(Y / SE))


def read(source, **options):
    return read_findings([source], Options(**options))


def sites(source, **options):
    return read_site_table(source, Options(**options).layout, None, None)


def limits(y, se, reach=1.959963984540054, back=lambda x: x):
    return {"lower": back(y - reach * se), "upper": back(y + reach * se)}


@settings(max_examples=25)
@given(st.floats(0.3, 6), st.integers(4, 200), st.floats(0.02, 0.5), st.sampled_from([1, -1]))
def test_a_t_test_in_any_columns(size, half, se, sign):
    t, n, df = sign * size, 2 * half, 2 * half - 2
    p, r, d = 2 * stats.t.sf(size, df), t / np.hypot(t, df**0.5), t * (4 / n) ** 0.5
    low, high = limits(t * se, se, stats.t.ppf(0.95, df)).values()
    sd = se * (half / 2) ** 0.5
    for row in (
        {"t": t, "df": df},
        {f"t({df})": t},
        {"estimate": t * se, "se": se, "df": df},
        {"b": t * se, "variance": se**2, "df error": df},
        {"MD": t * se, "Lower 90% CI": low, "Upper 90% CI": high, "df": df},
        {"Mean difference (90% CI)": f"{t * se:.12f} ({low:.12f} to {high:.12f})", "df": df},
        {"estimate": t * se, "statistic": t, "parameter": df, "p.value": p},
        {"F": t * t, "df1": 1, "df2": df},
        {"F": t * t, "df": f"1, {df}"},
        {"r": r, "n": n},
        {"Cohen's d": d, "N": n},
        {"d": d, "n1": half, "n2": half},
        {"m1": t * se, "sd1": sd, "n1": half, "m2": 0, "sd2": sd, "n2": half},
        {"p": p},
    ):
        found = read({name: [cell] for name, cell in row.items()})
        assert found.z == pytest.approx([stats.norm.isf(p / 2)], rel=1e-6), row
        assert found.numbers("sign")[0] != -sign


@settings(max_examples=25)
@given(st.floats(0.3, 5), st.floats(0.02, 0.5), st.sampled_from([1, -1]))
def test_a_ratio_in_any_columns(z, se, sign):
    y, p = sign * z * se, 2 * stats.norm.sf(z)
    ratio, ends = np.exp(y), limits(y, se, back=np.exp)
    for row in (
        {"log OR": y, "SE": se},
        {"aOR": ratio, **ends},
        {"Adjusted HR": ratio, "95% CI": "{lower:.12f}–{upper:.12f}".format(**ends)},
        {"RR (95% CI)": "{:.12f} [{lower:.12f}, {upper:.12f}]".format(ratio, **ends)},
        {"OR": ratio, "SE of log OR": se},
        {"estimate": ratio, "std.error": se, "statistic": sign * z, "p.value": p},
        {"Odds ratio": ratio, "Std. err.": se * ratio, "z": sign * z, **ends},
        {"B": y, "S.E.": se, "Wald": z * z, "df": 1, "Exp(B)": ratio, **ends},
        {"IRR": ratio, "p": p},
        {"Effect size (OR)": ratio, "L95": ends["lower"], "U95": ends["upper"]},
        {"Model 2 HR": ratio, **ends},
        {"OR": ratio, "95% CI for OR": "({lower:.12f}; {upper:.12f})".format(**ends)},
        {"HR": ratio, "chi2": z * z, "df": 1},
    ):
        table = {name: [cell] for name, cell in row.items()}
        found, pooled = read(table), sites(table)
        assert found.z * found.numbers("sign") == pytest.approx([sign * z], rel=1e-6), row
        assert (*pooled.estimate, *pooled.se) == pytest.approx((y, se), rel=1e-5), row
        assert pooled.scale == "log", row


NARROW = np.array([1.02, 0.99, 1.01, 0.98])
ADVISED = {
    "narrow ratios": (
        {"estimate": NARROW, "lower": NARROW - 0.03, "upper": NARROW + 0.03},
        [np.abs(np.log(NARROW)) * NARROW * 1.96 / 0.03, NARROW * 1.96 / 0.03],
    ),
    "a ratio's se": ({"OR": np.exp(Y), "se": SE}, [Z, Z * np.exp(Y)]),
    "ratios about one": (
        {"estimate": np.exp(Y / 10), "se": SE / 4},
        [0.4 * Z, 0.4 * Z * np.exp(Y / 10), 4 * np.exp(Y / 10) / SE],
    ),
    "logs under a ratio's name": ({"OR": Y, **limits(Y, SE)}, [Z]),
    "two effects": ({"d": Y, "sed": SE, "g": Y / 2, "seg": SE}, [Z, Z / 2]),
    "two p": ({"p value": P, "pval": P / 3}, [Z, stats.norm.isf(P / 6)]),
    "a time": ({"t": [6, 12, 18, 24], "df": [40] * 4, "p": P}, [Z, [5.035, 7.779, 9.347, 10.402]]),
    "an sd": ({"MD": Y, "se": 6 * SE, **limits(Y, SE)}, [Z, Z / 6]),
    "an se and a p": ({"b": Y, "se": SE / 20, "p": P}, [Z, 20 * Z]),
    "an se and a z": ({"b": Y, "se": SE / 20, "z": Y / SE}, [Z, 20 * Z]),
    "a bare statistic": ({"statistic": Y / SE}, [Z]),
    "a comma": ({"z": ["2,050", "2,080"]}, [[2.05, 2.08], [2050, 2080]]),
}


def advice(error):
    """Each option that a message offers, as keywords."""
    offers = re.findall(r"\b(scale|column|decimal)=('[^']*'|\{[^}]*\})", str(error.value))
    return [{name: ast.literal_eval(value)} for name, value in offers]


@pytest.mark.parametrize(("table", "answers"), ADVISED.values(), ids=ADVISED)
def test_each_piece_of_advice_gives_its_answer(table, answers):
    with pytest.raises(InputError) as error:
        read(table)
    for options, z in zip(advice(error), answers, strict=True):
        assert read(table, **options).z == pytest.approx(z, rel=0.03)


@pytest.mark.parametrize(
    ("table", "errors"),
    [
        ({"b": Y, "se": SE / 20, "p": P}, [SE, SE / 20]),
        ({"b": Y, "se": SE / 20, "z": Y / SE}, [SE, SE / 20]),
        ({"z": Y, "n": 3 + SE**-2}, [SE, SE]),
        ({"z": Y, "se": SE}, [SE]),
        ({"estimate": np.exp(Y), "p": P}, [SE, np.exp(Y) / Z]),
    ],
)
def test_advice_for_pooling(table, errors):
    with pytest.raises(InputError) as error:
        sites(table)
    for options, se in zip(advice(error), errors, strict=True):
        assert sites(table, **options).se == pytest.approx(se)


def test_rival_columns_are_settled_by_the_data():
    found = read({"z": [*Z[:3], np.nan], "p value": P[::-1], "pval": P})
    assert (found.account.columns["p"], found.z[3]) == ("pval", pytest.approx(Z[3]))
    assert read({"b": Y, "d": 3 * Y, "se": SE, "z": Z}).account.columns["estimate"] == "b"
    sizes = {"t": [2.2], "df": [38], "patients": [400], "participants": [40]}
    assert read(sizes).numbers("n").tolist() == [40]


@pytest.mark.parametrize("again", ["", ".1"])
def test_a_crude_and_an_adjusted_ratio(tmp_path, again):
    (tmp_path / "t.csv").write_text(
        f"study,Crude OR,95% CI,P,Adjusted OR,95% CI{again},P{again}\n"
        "A,1.60,1.20-2.13,.001,1.50,0.90-2.50,.12\nB,0.80,0.70-0.91,.001,0.85,0.60-1.20,.36\n"
    )
    with pytest.raises(InputError, match="more than one effect") as error:
        sites(tmp_path / "t.csv")
    crude, adjusted = (sites(tmp_path / "t.csv", **options) for options in advice(error))
    assert [*crude.se, *adjusted.se] == pytest.approx([0.146, 0.067, 0.261, 0.177], abs=0.001)


def test_levenes_test_is_not_the_finding():
    found = read({"F": [1.2], "Sig.": [0.89], "t": [""], "df": [""], "Sig. (2-tailed)": [0.042]})
    assert found.numbers("p").tolist() == [0.042]
    assert found.account.notes == ("'Sig. (2-tailed)' was read as p, not 'Sig.'.",)


def test_columns_that_were_not_meant():
    found = read({"p": [0.03], "N": [400], "n": [40], "d": [30]})
    assert found.account.columns == {"p": "p", "n": "n"}
    with pytest.raises(InputError, match="2 cells"):
        read({"z": [2, 3, 4], "n": ["forty", "fifty", "60"]})


def test_df_that_are_not_those_of_the_t():
    for extra in ({"DF": [1] * 4, "t Value": Y / SE}, {"df": [3] * 4, "Q": [1] * 4}):
        assert read({"Estimate": Y, "SE": SE, **extra}).z == pytest.approx(Z)


def test_one_column_cannot_fill_two_roles():
    with pytest.raises(InputError, match="names 'x' for both estimate and se"):
        read({"x": SE, "y": Y}, column={"estimate": "x", "se": "x"})


def test_ratios_among_differences():
    is_ratio = np.array([True, False, True, False])
    table = {"estimate": Y, **limits(Y, SE)}
    table = {name: np.where(is_ratio, np.exp(column), column) for name, column in table.items()}
    for mixed in (table, table | {"type": ["OR", "MD", "HR", "d"]}):
        found = read(mixed)
        assert found.z * found.numbers("sign") == pytest.approx(Y / SE)
        with pytest.raises(InputError, match="ratios, as in row 1, and differences, as in row 2"):
            sites(mixed)
    table = {name: [*table[name], x] for name, x in zip(table, (1.02, 0.99, 1.05), strict=True)}
    with pytest.raises(InputError, match=r"row 5.*Add a column measure"):
        read(table)
    assert read(table | {"measure": ["OR", "MD", "HR", "MD", "RR"]}).z[4] < 1.4


def test_every_bad_cell_is_named():
    table = {"yi": [".2", "0.3.1", ".1"], "se": [0.1, 0.1, -0.1], "n": ["forty", 50, 60]}
    for reader in (read, sites):
        with pytest.raises(InputError, match="3 cells") as error:
            reader(table)
        places = re.findall(r"row (\d), column '(\w+)'", str(error.value))
        assert places == [("1", "n"), ("2", "yi"), ("3", "se")]
    with pytest.raises(InputError, match=r"(?s)row 99, column 'n'.*and 26 more") as error:
        read({"z": ["x"] * 40 + ["2"] * 59, "n": [40] * 98 + [-1]})
    assert len(str(error.value).splitlines()) < 20


@pytest.mark.parametrize("label", ["Ensemble", ""])
@pytest.mark.parametrize("tau2", [0, 0.2024])
def test_the_pool_of_the_rows_above_under_any_name(label, tau2):
    weights = 1 / (SE**2 + tau2)
    if tau2:
        fixed = 1 / SE**2
        q = fixed @ (Y - fixed @ Y / fixed.sum()) ** 2
        weights = 1 / (SE**2 + (q - 3) / (fixed.sum() - fixed @ fixed / fixed.sum()))
    mean, se = round(weights @ Y / weights.sum(), 3), round(weights.sum() ** -0.5, 3)
    table = {"study": ["Ames", "Berg", "Cole", "Dorn", label], "yi": [*Y, mean], "se": [*SE, se]}
    assert sites(table).account.places == {"a summary of the other rows": (5,)}
    for real in ({"study": [*table["study"][:4], "Eng 2020"]}, {"se": [*SE, 0.14]}):
        assert not sites(table | real | {"study": real.get("study", list("ABCDE"))}).account.places


def test_real_studies_are_hardly_ever_taken_for_a_pool():
    rng, lost = np.random.default_rng(0), 0
    for count in rng.integers(4, 12, 300):
        se = (0.15 * rng.lognormal(0, 0.5, count)).round(2) + 0.01
        table = {"yi": rng.normal(0.2, se).round(2), "sei": se}
        lost += bool(read_rows(read_table(table, statistic_roles())).unusable)
    assert lost <= 1


def test_an_outcome_named_total_is_a_finding():
    assert len(read({"outcome": ["Verbal", "Spatial", "Mood", "Total"], "b": Y, "se": SE})) == 4


def test_labels():
    papers = ["Lee 2015", "Lee\u00a02015", "Lee  2015 ", "Lee 2015 S2"]
    assert set(read({"z": Z, "paper": papers}).labels("paper")) == {"Lee 2015"}
    assert "paper" not in read({"z": Z, "paper": ["", " ", "NA", None]}).columns


@pytest.mark.parametrize(
    ("cell", "value"),
    [
        ("$22.69", 22.69),
        ("-€3,5", -3.5),
        ("($1,204.50)", -1204.5),
        ("12 USD", 12),
        ("5.88%", 0.0588),
    ],
)
def test_money_and_rates(cell, value):
    assert read_table({"x": [cell]}, {"x": ()}).numbers("x") == pytest.approx([value])


def test_headers_that_only_look_like_statistics():
    for header in ("sex", "dose", "Adjusted p", "R squared", "Response rate", "social", "Year"):
        assert meaning(header).role == "", header


def test_options_are_read_as_a_row_is():
    def typed(scale=None, **given):
        return findings_of_options({name: np.array([x]) for name, x in given.items()}, scale)

    assert 2 * stats.norm.sf(typed(estimate=4, se=1, df=8).z) == pytest.approx(0.00395, rel=0.01)
    assert typed(p=0.03).z_low == typed(p=0.03).z_high
    assert typed(t=5.21, df=78, p=0.03).numbers("consistent").tolist() == [0]
    assert "consistent" not in typed(t=2.1, df=98, p=0.04).columns
    with pytest.raises(InputError, match="se= is 0, which must be above zero") as error:
        typed(estimate=1, se=0)
    assert error.value.option == "se"


def test_every_exclusion_is_listed(tmp_path):
    z = np.where(np.arange(100) % 2, 3, np.nan)
    result = replicast.forecast({"z": z, "n": [50] * 100})
    rows = list(range(1, 101, 2))
    entry = {"reason": "no usable statistic", "source": "the data frame", "rows": rows, "names": []}
    assert result.to_dict()["input"]["excluded"] == [entry]
    (tmp_path / "a.csv").write_text("z,n\n2,40\n,50\n")
    (tmp_path / "b.csv").write_text("x\n1\n")
    listed = [(s[-5:], str(at)[-5:]) for s, at, _ in read(tmp_path).account.listed()]
    assert listed == [("a.csv", "3"), ("b.csv", "b.csv")]


def test_a_long_cell_is_refused_without_backtracking():
    cell = f"1 ({'1' * 190} {'1' * 190}x"
    with pytest.raises(InputError, match="cells to correct"):
        read({"RR (95% CI)": ["0.5 (0.2 to 1.2)"] * 300 + [f"{cell}{n}" for n in range(300)]})
