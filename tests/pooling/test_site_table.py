import numpy as np
import pytest

from replicast.core.options import Layout
from replicast.errors import InputError
from replicast.pooling.site_table import read_site_table

Y, SE = np.array([0.1, 0.5, -0.2, 0.9]), np.array([0.1, 0.2, 0.5, 0.25])
LOW, HIGH = Y - 1.959964 * SE, Y + 1.959964 * SE


def read(table, site=None, by=None, **column):
    return read_site_table(table, Layout(column), site, by)


@pytest.mark.parametrize(
    "table",
    [
        {"yi": Y, "vi": SE**2},
        {"Effect Size": Y, "Std. Error": SE},
        {"TE": Y, "seTE": SE},
        {"d": Y, "sed": SE, "es": ["d"] * 4},
        {"Hedges' g": Y, "SE": SE},
        {"yi_r": Y, "vi_r": SE**2, "es_id": [1, 2, 3, 4]},
        {"gain": Y, "gain_se": SE},
        {"estimate": Y, "lower": LOW, "upper": HIGH},
        {"estimate": np.exp(Y), "lower": np.exp(LOW), "upper": np.exp(HIGH)},
        {"OR": np.exp(Y), "ci_low": np.exp(LOW), "ci_high": np.exp(HIGH)},
        {
            "estimate": np.exp(Y),
            "std.error": SE,
            "conf.low": np.exp(LOW),
            "conf.high": np.exp(HIGH),
        },
        {"r": np.tanh(Y), "n": 3 + SE**-2},
    ],
    ids=" ".join,
)
def test_usual_headers_give_the_same_sites(table):
    sites = read(table)
    assert sites.estimate == pytest.approx(Y)
    assert sites.se == pytest.approx(SE)


def test_two_effects_need_a_choice_and_the_error_follows_it():
    table = {"d": Y, "sed": SE, "g": Y / 2, "vg": SE**2 / 4}
    with pytest.raises(InputError, match=r"{'estimate': 'd'} or column={'estimate': 'g'}"):
        read(table)
    assert read(table, estimate="g").se == pytest.approx(SE / 2)
    assert read(table, estimate="g", se="sed").se == pytest.approx(SE)


def test_repeated_sites_name_the_column_that_parts_them():
    table = {"lab": list("abab"), "outcome": list("xxyy"), "yi": Y, "sei": SE}
    with pytest.raises(InputError, match="by='outcome'"):
        read(table)
    assert read(table, by="outcome").group.tolist() == list("xxyy")
    assert read(table, site="none").site.tolist() == ["row 1", "row 2", "row 3", "row 4"]


def test_a_pooled_row_is_not_pooled_again():
    names = ["Overall 1992", "RE Model", "Poole", "Overall (I² = 4%)"]
    sites = read({"study": names, "yi": Y, "sei": SE})
    assert sites.site.tolist() == ["Overall 1992", "Poole"]
    assert sites.account.places == {"a summary of the other rows": (2, 4)}


def test_incomplete_rows_are_counted():
    sites = read({"yi": ["1", "NA", "2", "3"], "sei": ["1", "1", "", "2"]})
    assert sites.account.places == {"no estimate": (2,), "no standard error": (3,)}
    assert sites.estimate.tolist() == [1, 3]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"yi": Y, "vi": [1, 0, 1, 1]}, "row 2, column 'vi': '0' must be above zero"),
        ({"yi": Y, "sei": [1, 1, -1, 1]}, "row 3, column 'sei': '-1' must be above zero"),
        ({"yi": Y, "sei": [1, 1, 1e-30, 1]}, "too extreme"),
        ({"OR": np.exp(Y), "se": SE}, "is a ratio"),
        ({"yi": Y, "lower": HIGH, "upper": HIGH + 1}, "outside its own interval"),
        ({"yi": Y, "sd": SE}, "needs a row for each study with estimate and se"),
    ],
)
def test_unusable_tables_are_explained(table, message):
    with pytest.raises(InputError, match=message):
        read(table)
