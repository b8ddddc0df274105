import numpy as np
import pandas as pd
import pytest
from hypothesis import given, strategies as st
from scipy import optimize, stats

import replicast
from replicast import InputError
from replicast.replication.models.criteria import Criteria
from replicast.replication.models.predict import repeat_effects

ORIGINAL = "t(38) = 2.50, p = .017"
NUMBERS = ["sceptical_p", "prediction_p", "small_telescopes_p", "bayes_factor", "real_after"]


def numbers(*pair, **options):
    return replicast.compare(*pair, **options).to_frame()[NUMBERS].to_numpy(float)


def words(result):
    return " ".join(repr(result).split())


def test_agreement_with_replication_success(shared, cli):
    path = shared / "reference" / "replication_success.csv"
    peer, found = pd.read_csv(path), pd.DataFrame(cli("compare", path, "--json").json["pairs"])
    assert found.label.tolist() == peer.study.tolist()
    for ours, theirs in {
        "sceptical_p": "sceptical_p_golden",
        "prediction_p": "q_test_p",
        "prediction_low": "prediction_low",
        "prediction_high": "prediction_high",
    }.items():
        assert found[ours].to_numpy() == pytest.approx(peer[theirs].to_numpy(), rel=1e-9)


@given(st.floats(0.5, 8), st.floats(-6, 8).filter(lambda z: abs(z) > 0.01), st.floats(0.1, 30))
def test_each_criterion_meets_its_definition(z_o, z_r, c):
    se_r = c**-0.5
    found = Criteria.of(*(np.array([x]) for x in (z_o, 1.0, z_r * se_r, se_r)))
    sceptical = optimize.brentq(
        lambda z: (z_o**2 / z**2 - 1) * (z_r**2 / z**2 - 1) - c, 1e-9, min(z_o, abs(z_r))
    )
    small = optimize.brentq(lambda effect: stats.norm.sf(1.959964 - effect) - 0.33, 0, 2)
    repeat = z_r * se_r
    expected = [
        stats.norm.sf(np.sign(z_r) * sceptical * np.sqrt((1 + 5**0.5) / 2)),
        stats.chi2.sf((repeat - z_o) ** 2 / (1 + se_r**2), 1),
        stats.norm.cdf(repeat, small, se_r),
        stats.norm.pdf(repeat, z_o, np.hypot(1, se_r)) / stats.norm.pdf(repeat, 0, se_r),
    ]
    assert np.ravel(found) == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize(
    ("repeat", "verdict", "opening"),
    [
        ("t(98) = 3.40, p < .001", "replicated", "It replicated."),
        ("t(1998) = 2.40, p = .016", "smaller", "It replicated, but the effect is smaller"),
        ("t(28) = 1.10, p = .28", "inconclusive", "This repeat was too small to tell."),
        ("t(398) = 0.40, p = .69", "failed", "It did not replicate."),
        ("t(98) = -2.40, p = .018", "reversed", "It did not replicate: the repeat found the opp"),
    ],
)
def test_it_opens_with_one_verdict(cli, repeat, verdict, opening):
    assert cli("compare", ORIGINAL, repeat).words.startswith(opening)
    assert cli("compare", ORIGINAL, repeat, "--json").json["pairs"][0]["verdict"] == verdict


def test_an_original_that_was_not_significant_made_no_claim():
    assert replicast.compare("t(38) = 1.10, p = .28", "t(98) = 0.2").verdict[0] == "no claim"
    assert replicast.compare("t(38) = 2.00, p = .05", "t(98) = 3.2").verdict[0] == "replicated"


def test_every_way_of_giving_a_pair_agrees(tmp_path):
    expected = numbers(t_o=2.5, df_o=38, t_r=0.8, df_r=198)
    table = {"t_o": [2.5], "df_o": [38], "t_r": [0.8], "df_r": [198]}
    pd.DataFrame(table).to_csv(tmp_path / "pairs.csv", index=False)
    r_o, r_r = 2.5 / np.hypot(2.5, 38**0.5), 0.8 / np.hypot(0.8, 198**0.5)
    for found in (
        numbers(ORIGINAL, "t(198) = 0.80, p = .42"),
        numbers(original_sentence="t(38) = -2.50", repeat_sentence="t(198) = -0.80"),
        numbers(ORIGINAL, t_r=0.8, df_r=198),
        numbers({"t": 2.5, "df": 38}, {"r": r_r, "n": 200}),
        numbers(r_o=r_o, n_o=40, r_r=r_r, n_r=200),
        numbers("F(1, 38) = 6.25", "F(1, 198) = 0.64", direction="same"),
        numbers(table),
        numbers({"Original": [ORIGINAL], "Replication": ["t(198) = 0.80"]}),
        numbers(tmp_path / "pairs.csv"),
    ):
        assert found == pytest.approx(expected, rel=1e-6)


def test_ratios_are_compared_as_logs():
    result = replicast.compare(
        "HR 0.60 (95% CI 0.40 to 0.90)", "HR 0.95 (95% CI 0.83 to 1.09)", n_o=400, field="medicine"
    )
    se_o, se_r = np.log([0.9 / 0.4, 1.09 / 0.83]) / 3.92
    gap = np.log(0.95 / 0.6) / np.hypot(se_o, se_r)
    assert result.prediction_p[0] == pytest.approx(2 * stats.norm.sf(gap), rel=0.02)
    assert "ratio was 0.60" in words(result)
    assert "the new trial's 0.95" in words(result)


def test_units_do_not_matter_and_unlike_units_are_not_mixed():
    pair = {"estimate_o": 5.0, "se_o": 2.0, "estimate_r": 1.0, "se_r": 1.0}
    in_grams = {name: 1000 * value for name, value in pair.items()}
    assert numbers(**pair, n_o=50) == pytest.approx(numbers(**in_grams, n_o=50))
    assert numbers("5,2.0", (1, 1), n_o=50) == pytest.approx(numbers(**pair, n_o=50))
    table = {name: [value / 4] for name, value in pair.items()} | {"n_o": [50], "n_r": [200]}
    assert numbers(table) == pytest.approx(numbers(**pair, n_o=50, n_r=200))
    mixed = pair | {"estimate_r": 1000.0, "se_r": 1000.0}
    assert numbers(**mixed, n_o=50, n_r=200) == pytest.approx(
        numbers(z_o=2.5, n_o=50, z_r=1, n_r=200)
    )


@pytest.mark.parametrize(
    "pair",
    [
        ["F(1, 38) = 6.25, p = .017", "F(1, 198) = 5.10, p = .025"],
        ["F(1, 38) = 6.25, p = .017", "t(198) = 2.30, p = .022"],
        [ORIGINAL, "χ2(1, N = 200) = 5.10, p = .024"],
        ["--p-o", 0.02, "--n-o", 40, "--p-r", 0.03, "--n-r", 200],
    ],
)
def test_the_direction_is_never_guessed(cli, pair):
    status, _, error = cli("compare", *pair)
    assert (status, "--direction same" in error) == (2, True)
    same, opposite = (
        cli("compare", *pair, "--direction", way, "--json").json["pairs"][0]
        for way in ("same", "opposite")
    )
    assert (same["significant"], opposite["significant"]) == (True, False)
    assert opposite["verdict"] == "reversed"


def test_a_table_keeps_its_rows_and_says_which_it_could_not_use():
    table = pd.DataFrame(
        {
            "study": list("abcde"),
            "z_o": [2.5, -2.5, 2.5, 2.5, 2.5],
            "n_o": [40, 40, 40, None, 40],
            "z_r": [2.2, -2.2, 2.2, 2.2, None],
            "n_r": 90,
            "sign_known": [1, 1, 0, 1, 1],
        },
        index=list("vwxyz"),
    )
    found = replicast.compare(table).to_frame()
    assert found.index.tolist() == list("vwxyz")
    assert found.sceptical_p.v == found.sceptical_p.w
    assert "direction" in found.excluded.x
    assert "size" in found.excluded.y
    assert "repeat has no" in found.excluded.z


def test_signed_repeats_of_unsigned_originals():
    table = {"p_o": [0.01, 0.01], "n_o": [50, 50], "z_r": [2.5, -2.5], "n_r": [90, 90]}
    with pytest.raises(InputError, match="direction='signed'"):
        replicast.compare(table)
    assert replicast.compare(table, direction="signed").significant.tolist() == [True, False]


def test_the_odds_start_from_the_forecast_and_follow_bayes_rule():
    z_r, se_r = np.array([-3, 0, 1, 1.959964, 3]), 147**-0.5
    result = replicast.compare(z_o=2.4, n_o=60, z_r=z_r, n_r=150, field="social")
    before = replicast.forecast(z=2.4, n=60, replication_n=150, field="social")
    assert result.real_before[0] == pytest.approx(before.real[0])
    assert 1 - result.share_weaker[3] == pytest.approx(before.replicates[0].value, abs=1e-6)
    # By quadrature over the real effects that have the reported direction.
    effects, is_real = repeat_effects(before._calibration, before._inputs.predictors)
    truths = np.arange(0.0005, 3, 0.001)
    parts = stats.norm.pdf(truths[:, None], effects.means[0, is_real], effects.sds[0, is_real])
    prior = parts @ effects.weights[0, is_real]
    factor = (
        stats.norm.pdf(z_r[:, None] - truths / se_r) @ prior / prior.sum() / stats.norm.pdf(z_r)
    )
    odds = factor * before.real[0].value / (1 - before.real[0].value)
    assert result.real_after.value == pytest.approx(odds / (1 + odds), abs=0.01)


def test_a_row_of_text_that_cannot_be_used_keeps_its_place():
    table = {"text_o": [ORIGINAL] * 3, "text_r": ["t(98) = 3.4", "F(1, 98) = 2.2", "pending"]}
    found = replicast.compare(table).to_frame()
    assert found.verdict[0] == "replicated"
    assert "direction" in found.excluded[1]
    assert "no single result" in found.excluded[2]


@given(st.floats(1.97, 7), st.floats(-4, 9), st.floats(-0.7, 2))
def test_criteria_that_disagree_are_explained(z_o, z_r, log_growth):
    result = replicast.compare(z_o=z_o, n_o=50, z_r=z_r, n_r=round(50 * 10**log_growth))
    summary = result._summary()
    answers = {row[2] for row in summary.tables[0].rows}
    says_yes, says_no = answers & {"yes", "not ruled out"}, answers & {"no", "leans no"}
    is_explained = any("disagree because" in note for note in summary.notes)
    assert is_explained or not (says_yes and says_no)
    assert result.significant[0] == (result.verdict[0] in ("replicated", "smaller"))


def test_a_mismatch_comes_first(cli):
    said = cli("compare", ORIGINAL, "t(198) = 0.80, p = .04").words
    assert said.startswith("The repeat's reported p = .04 does not match")
    assert "model: low" in said


def test_a_sentence_keyword_is_never_a_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.txt").write_text(ORIGINAL)
    assert replicast.compare("a.txt", repeat_sentence="t(98) = 3.4").significant[0]
    with pytest.raises(InputError):
        replicast.compare(original_sentence="a.txt", repeat_sentence="t(98) = 3.4")


@pytest.mark.parametrize(
    ("flags", "phrase"),
    [
        ([], "Give the original"),
        ([ORIGINAL], "Give the repeat too"),
        ([ORIGINAL, "z = 2.2, p = .028"], "--n-r is needed"),
        ([ORIGINAL, "p < .001", "--n-r", 90, "--direction", "same"], "only a bound"),
        ([ORIGINAL, "t(40) = 2.2, p = .03; t(40) = 3.1, p = .004"], "holds 2 results"),
        ([ORIGINAL, "--t-r", 2], "--df-r"),
        ([ORIGINAL, "--r-r", 1.2, "--n-r", 50], "--r-r"),
        ([ORIGINAL, "--z-r", 2, "--n-r", 2], "--n-r is 2"),
        ([ORIGINAL, ORIGINAL, "--z-r", 2], "--z-r cannot apply"),
        (["simulated-labs"], "ending in _o"),
    ],
)
def test_bad_input_gets_one_message(cli, flags, phrase):
    status, out, err = cli("compare", *flags)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert phrase in err


@pytest.mark.parametrize("pair", [[ORIGINAL, "t(98) = 0.4"], ["simulated-pairs"]])
def test_it_draws_and_reports(cli, tmp_path, pair):
    figure, report = tmp_path / "a.svg", tmp_path / "a.html"
    assert cli("compare", *pair, "--figure", figure, "--report", report).status == 0
    assert "Chance that the effect is real" in figure.read_text("utf-8")
    assert "Held 2020" in report.read_text("utf-8")
