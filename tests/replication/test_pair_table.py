import numpy as np
import pytest
from scipy import stats

from replicast import InputError
from replicast.replication.pair_table import read_pairs

R_O, R_R = 0.4, -0.1
T_O, T_R = R_O * np.sqrt(38 / (1 - R_O**2)), R_R * np.sqrt(98 / (1 - R_R**2))
P_O = 2 * stats.t.sf(T_O, 38)
EXPECTED = [np.arctanh(R_O), np.arctanh(R_O) / stats.norm.isf(P_O / 2), np.arctanh(R_R), 97**-0.5]


def numbers(pairs):
    return [pairs.estimate_o[0], pairs.se_o[0], pairs.estimate_r[0], pairs.se_r[0]]


@pytest.mark.parametrize(
    "table",
    [
        {"r_o": R_O, "n_o": 40, "r_r": R_R, "n_r": 100},
        {"Original r": -R_O, "N (original)": 40, "Replication r": -R_R, "n_rep": 100},
        {"t_o": T_O, "df_o": 38, "t_r": T_R, "df_r": 98},
        {"estimate_o": EXPECTED[0], "p_o": P_O, "n_o": 40, "estimate_r": EXPECTED[2], "n_r": 100},
        dict(zip(["yi_o", "se_o", "yi_r", "se_r"], EXPECTED, strict=True)),
    ],
)
def test_every_form_gives_fisher_z_with_an_se_that_agrees_with_p(table):
    assert numbers(read_pairs(table)) == pytest.approx(EXPECTED)


def test_a_repeats_p_needs_a_direction():
    table = {"p_o": 0.01, "n_o": 103, "p_r": 0.05, "n_r": 403}
    with pytest.raises(InputError, match="same_sign"):
        read_pairs(table)
    found = numbers(read_pairs(table | {"same_sign": "no"}))
    assert found == pytest.approx([0.2575829, 0.1, -0.0979982, 0.05])


def test_a_result_presented_as_significant_stays_so():
    table = {
        "z_o": [1.95, 1.95],
        "p_o": ["<.05", ".06"],
        "n_o": [50, 50],
        "z_r": [1, 1],
        "n_r": [9, 9],
    }
    pairs = read_pairs(table)
    assert pairs.z_o == pytest.approx([stats.norm.isf(0.0499 / 2), 1.95])
    assert "0.0499 (1)" in pairs.account.notes[0]


def test_incomplete_rows_are_counted():
    pairs = read_pairs(
        {
            "p_o": ["0.01", "<.001", "", "0.01", "0.01", "0.01"],
            "n_o": [50, 50, 50, None, 50, 50],
            "z_r": [1, 1, 1, 1, 1, None],
            "n_r": [60, 60, 60, 60, None, None],
        }
    )
    assert pairs.account.places == {
        "a p is only a bound": (2,),
        "the original lacks a statistic or its n": (3, 4),
        "the repeat lacks its se or n": (5,),
    }
    assert pairs.has_repeat.tolist() == [True, False]


@pytest.mark.parametrize(
    ("change", "phrase"),
    [
        ({"n_o": 3}, "row 1, column 'n_o': '3' is too small"),
        ({"estimate_r": 0.1, "se_r": 0}, "column 'se_r': '0' must be above zero"),
        ({"estimate_o": 350, "se_o": 80}, "too large for a Fisher z"),
        ({"z_o": None, "p_o": 1.3}, "column 'p_o': '1.3' is not a p-value"),
    ],
)
def test_impossible_values_are_named(change, phrase):
    with pytest.raises(InputError, match=phrase):
        read_pairs({"z_o": 2.5, "n_o": 40, "z_r": 1, "n_r": 80} | change)


def test_a_missing_column_lists_what_would_do():
    with pytest.raises(InputError, match=r"z and n.*its columns are z_o, z_r"):
        read_pairs({"z_o": [2.5], "z_r": [1]})


@pytest.mark.parametrize(
    "arm",
    [
        {"d_r": 2 * T_R / np.sqrt(100), "n_r": 100},
        {"F_r": T_R**2, "df1_r": 1, "df2_r": 98, "same_sign": "no"},
    ],
)
def test_other_effects_are_not_taken_for_fisher_z(arm):
    assert numbers(read_pairs({"r_o": R_O, "n_o": 40, **arm})) == pytest.approx(EXPECTED)


def test_an_odds_ratio_enters_through_its_z_and_n():
    table = {"OR_o": 0.5, "ci_low_o": 0.3, "ci_high_o": 0.8333, "n_o": 403, "z_r": -1, "n_r": 103}
    z = np.log(2) / (np.log(0.5 / 0.3) / 1.959964)
    assert numbers(read_pairs(table)) == pytest.approx([z / 20, 0.05, 0.1, 0.1], rel=1e-3)


def test_a_test_with_several_df_is_left_out():
    table = {"F_o": [9, 9], "df1_o": [1, 3], "df2_o": [50, 50], "z_r": [1, 1], "n_r": [90, 90]}
    assert read_pairs(table).account.places == {"several df, so no direction": (2,)}


def test_a_p_without_direction_will_do_where_the_sign_is_declared_unknown():
    pairs = read_pairs({"p_o": 0.01, "n_o": 103, "p_r": 0.3, "n_r": 403, "sign_known": 0})
    assert pairs.sign_known.tolist() == [False]
    assert "unknown sign" in pairs.account.notes[0]
