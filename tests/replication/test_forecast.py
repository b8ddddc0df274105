import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import stats

import replicast
from replicast import InputError
from replicast.documents.accounting import read_sentence
from replicast.replication.calibrations import SHIPPED

CHANCES = ["real", "replicates", "replicates_exact", "right_sign"]


def chances(*source, **options):
    return replicast.forecast(*source, **options).to_frame()[CHANCES].to_numpy()


def test_the_answer_opens_in_plain_words(cli):
    flags = ["--p", 0.049, "--n", 100, "--field", "Cognitive", "--calibration", "rpp2015"]
    words = cli("forecast", *flags, "--details").words
    assert words.startswith("Of 100 findings like this one")
    for phrase in ("about 76 reflect", "about 32 would", "76 pairs", ".204", "best case"):
        assert phrase in words
    (finding,) = cli("forecast", *flags, "--json").json["findings"]
    for name in (*CHANCES, "effect"):
        assert finding[name]["low"] < finding[name]["value"] < finding[name]["high"]


@pytest.mark.parametrize(
    ("sentence", "outside"),
    [
        ("F(3, 96) = 4.10, p = .009", {"no_direction": 1}),
        ("χ2(4, N = 200) = 14.10, p = .007", {"no_direction": 1}),
        ("F(1, 96) = 7.10, p = .009", {}),
        ("t(96) = 2.66, p = .009", {}),
    ],
)
def test_a_test_without_direction_is_outside_the_data(sentence, outside):
    assert replicast.forecast(sentence).to_dict()["outside_the_data"] == outside


@pytest.mark.parametrize(
    ("p", "printed"),
    [(1e-5, ".00001"), (0.0499, ".0499"), (0.05, ".05"), (0.1, ".1"), (1, "1"), (3e-12, "3e-12")],
)
def test_p_is_printed_as_people_write_it(p, printed):
    assert f"(p = {printed}, n = 80)" in repr(replicast.forecast(p=p, n=80))


def test_an_unused_scale_is_refused(cli):
    assert "--scale cannot apply" in cli("forecast", "--p", 0.01, "--scale", "d").err


def test_every_way_of_giving_a_finding_agrees():
    p, r = 2 * stats.t.sf(2.5, 98), 2.5 / np.sqrt(2.5**2 + 98)
    z = stats.norm.isf(p / 2)
    expected = chances(p=p, n=100)
    for options in (
        {"t": -2.5, "df": 98},
        {"r": r, "n": 100},
        {"z": z, "n": 100},
        {"estimate": 700 * z, "se": 700, "n": 100},
        {"estimate": z / np.sqrt(97), "se": 1 / np.sqrt(97), "scale": "fisher-z"},
        {"sentence": "t(98) = 2.50, p = .014"},
    ):
        assert chances(**options) == pytest.approx(expected, abs=1e-6)
    assert chances("Recall rose, t(98) = 2.50, p = .014.") == pytest.approx(expected, abs=1e-6)
    assert chances({"t": [2.5], "df": [98]}) == pytest.approx(expected, abs=1e-6)


def test_a_bound_is_not_read_as_equality(cli):
    assert chances(p="<.001", n=100)[0, 1] > chances(p=0.001, n=100)[0, 1] + 0.05
    assert chances(p="ns", n=100)[0, 1] < chances(p=0.05, n=100)[0, 1]
    assert "only a bound" in cli("forecast", "--p", "<.001", "--n", 100).words


@given(
    st.sampled_from(SHIPPED),
    st.sampled_from(["social", "cognitive", "geology"]),
    st.floats(1.7, 35),
    st.floats(1, 7),
    st.floats(-1, 2),
)
def test_forecasts_rise_smoothly_with_z_and_the_repeats_n(calibration, field, z, log_n, log_ratio):
    n, size = 10**log_n, 4 + 10 ** (log_n + log_ratio)
    table = {"z": [z, z + 0.01, z], "n": [n] * 3, "replication_n": [size, size, size * 1.01]}
    found = chances(table, field=field, calibration=calibration)
    steps = found[1:, 1] - found[0, 1]
    assert ((steps > -1e-9) & (steps < 0.01)).all()
    assert (found[:, 3] <= found[:, 0]).all()


def test_a_huge_z_is_no_certainty_and_an_unknown_field_is_vaguer():
    assert chances(z=35, n=1e6)[0, 0] < 0.99
    known, unknown = (
        replicast.forecast(p=0.01, n=100, field=field).replicates[0]
        for field in ("cognitive", "geology")
    )
    assert unknown.high - unknown.low > known.high - known.low


def test_a_large_table_matches_its_rows_one_by_one():
    rng = np.random.default_rng(5)
    table = pd.DataFrame(
        {"p": 10 ** -rng.uniform(1, 12, 30_000), "n": rng.integers(10, 9000, 30_000)}
    )
    table["replication_n"] = table.n * rng.uniform(0.5, 8, len(table))
    table["truncated"] = rng.random(len(table)) < 0.3
    table.loc[table.truncated, ["p", "replication_n"]] = 0.001, np.nan
    whole = replicast.forecast(table).to_frame().loc[:, "real":"effect_fisher_z_high"]
    few = replicast.forecast(table[-25:]).to_frame()[whole.columns]
    assert np.abs(whole[-25:].to_numpy() - few.to_numpy()).max() < 0.005


def test_other_outcomes():
    significant, same_sign, inside = (
        chances(p=0.02, n=60, replication_n=300, outcome=outcome)[0, 1]
        for outcome in ("significant", "same-sign", "inside-interval")
    )
    assert significant < same_sign
    assert 0.2 < inside < 0.8


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        (["--p", 0.03], "No n was given"),
        (["--p", 0.3, "--n", 50], "is not significant"),
        (["--p", 0.03, "--n", 9e4, "--calibration", "rpp2015"], "size is beyond those on record"),
        (["--p", 0.03, "--n", 50, "--field", "[red]geology"], "does not know"),
    ],
)
def test_it_says_what_it_assumed_and_where_it_is_out_of_its_depth(cli, flags, phrase):
    assert phrase in cli("forecast", *flags).words


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        (["--p", 1.2, "--n", 50], "--p is 1.2"),
        (["--p", 0], "'<.001'"),
        (["--p", 0.01, "--n", 3], "--n is 3"),
        (["--estimate", 1, "--se", 0], "--se is 0"),
        (["--z", "inf"], "--z is inf"),
        (["--estimate", 4, "--n", 80], "--estimate needs --se"),
        (["--p", 0.01, "--df", 30], "--df needs --t"),
        (["--t", 2], "--t needs --df"),
        (["--r", 1, "--n", 30], "--r is 1"),
        (["--p", 0.01, "--replication-n", 1], "--replication-n is 1"),
        (["--p", 0.01, "--level", 95], "--level is 95"),
        (["--p", 0.01, "--outcome", "famous"], "has not learned"),
        (["--p", 0.01, "--calibration", "nope"], "no file nope"),
        (["--n", "many"], "--n"),
        (["my results.csv"], "no such file"),
        (["t(20) = 2.2", "--p", 0.01], "--p cannot apply"),
        ([], "Give a finding"),
    ],
)
def test_bad_input_gets_one_message(cli, flags, phrase):
    status, out, err = cli("forecast", *flags)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert phrase in err


def test_a_bad_row_is_named():
    with pytest.raises(InputError, match="row 2: n must be 4 or more"):
        replicast.forecast({"p": [0.01, 0.02], "n": [40, 2]})


def test_level_moves_only_the_intervals():
    wide, narrow = (replicast.forecast(p=0.01, n=80, level=x) for x in (0.99, 0.5))
    for name in (*CHANCES, "effect"):
        outer, inner = getattr(wide, name), getattr(narrow, name)
        assert outer.value == inner.value
        assert outer.low < inner.low


def test_a_forecast_imports_nothing_heavy():
    heavy = "pandas", "pyarrow", "scipy.stats", "scipy.optimize", "matplotlib", "lxml", "chardet"
    script = (
        "import sys; from replicast.cli import main; main(['forecast', 't(98) = 2.10']);"
        f"assert not set({heavy}) & set(sys.modules), set({heavy}) & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_correlation_with_its_interval_implies_n():
    (n,) = replicast.forecast("r = .30, 95% CI [.17, .42]").to_frame().n
    assert n == pytest.approx(200, rel=0.1)


def test_arrays_work_where_a_number_does():
    many = replicast.forecast(p=[0.03, "<.001"], n=np.array([80, 200]), replication_n=300)
    one = replicast.forecast(p="<.001", n=200, replication_n=300)
    assert many.replicates[1] == pytest.approx(one.replicates[0])
    assert len(replicast.forecast(p=0.01, n=80, replication_n=[80, 160, 320]).real) == 3
    with pytest.raises(InputError, match="n= has 2 values"):
        replicast.forecast(p=[0.01, 0.02, 0.03], n=[80, 90])


def test_findings_that_are_already_read():
    findings = read_sentence("t(98) = 2.50, p = .014")
    assert chances(findings) == pytest.approx(chances(t=2.5, df=98))
