"""What a forecast says, and that no two of its numbers contradict each other."""

import re
from dataclasses import replace

import pytest
from hypothesis import given, strategies as st

import replicast
from replicast.replication.calibrations import SHIPPED

ABSTRACT = (
    "We randomly assigned 912 patients. Death was less common with the drug (hazard ratio, 0.72; "
    "95% CI, 0.58 to 0.89; P=0.003). Bleeding was similar (hazard ratio, 1.10; 95% CI, 0.80 to "
    "1.51; P=0.56). Stroke was rarer (hazard ratio, 0.60; 95% CI, 0.37 to 0.97; P=0.04)."
)
findings = st.fixed_dictionaries(
    {
        "z": st.floats(0, 12) | st.floats(12, 300),
        "n": st.floats(0.8, 6.6).map(lambda log: round(10**log)),
        "field": st.sampled_from([None, "social", "economics", "medicine", "biology", "other"]),
        "original_authors": st.booleans(),
        "secondary_data": st.booleans(),
    }
)


def words(result):
    return " ".join(repr(result).split())


def out_of_100(sentence):
    count = re.search(
        r"(about|fewer than|more than|just under) (\d+) (?:would|ref|of 100)", sentence
    )
    return int(count[2]) + {"about": 0, "more than": 0.5}.get(count[1], -0.5)


@given(findings, st.floats(-1, 3), st.sampled_from(["significant", "same-sign"]))
def test_a_forecasts_numbers_agree(finding, log_growth, outcome):
    size = 4 + round(finding["n"] * 10**log_growth)
    result = replicast.forecast(**finding, replication_n=size, outcome=outcome)
    real, again = result.real[0], result.replicates[0]
    for estimate in (real, again, result.right_sign[0], result.effect[0]):
        assert estimate.low - 1e-9 <= estimate.value <= estimate.high + 1e-9
    assert result.right_sign[0].value <= real.value + 1e-9
    if outcome == "significant":
        assert again.value <= real.value + 0.025 * (1 - real.value) + 1e-6
    summary = result._summary()
    printed = list(map(out_of_100, summary.answer[:2]))
    assert (printed[1] > printed[0]) == ("by chance alone" in summary.answer[1])
    in_table = [int(row[1].strip("<>%")) for row in summary.tables[0].rows[:2]]
    assert printed == pytest.approx(in_table, abs=0.5)


@given(findings, st.sampled_from([0.5, 0.8, 0.9]), st.sampled_from(SHIPPED))
def test_a_plans_numbers_agree(finding, power, calibration):
    finding = finding | {"calibration": calibration}
    plan = replicast.plan(**finding, power=power)
    if plan.replication_n is None:
        assert out_of_100(plan._summary().answer[0]) < 100 * power
    else:
        at_size = replicast.forecast(**finding, replication_n=plan.replication_n)
        assert power - 1e-6 <= at_size.replicates[0].value <= plan.ceiling.value + 1e-6
    chances = [int(row[2].strip("<>%")) for row in plan._summary().tables[0].rows]
    assert chances == sorted(chances)


@given(findings, st.floats(-5, 10), st.floats(-1, 2))
def test_a_stronger_repeat_never_leaves_lower_odds(finding, z_r, log_growth):
    original = {"z": max(finding.pop("z"), 0.1), "n": finding.pop("n")}
    repeats = {"z": [z_r, z_r + 0.3], "n": 4 + round(original["n"] * 10**log_growth)}
    result = replicast.compare(original, repeats, **finding)
    assert result.real_after.value[1] >= result.real_after.value[0] - 1e-6
    assert result.share_weaker[1] >= result.share_weaker[0] - 1e-9
    if result.verdict[0] == "reversed":
        assert result.real_after.value[0] < result.real_before.value[0]


def test_a_huge_study_is_no_more_likely_to_replicate_than_to_be_real():
    result = replicast.forecast(r=0.1, n=3_765_014, field="social")
    assert round(result.replicates[0].value, 2) <= round(result.real[0].value, 2)


def test_it_says_why_real_stops():
    assert "no p-value rules out" in words(replicast.forecast(z=200, n=80, field="social"))
    assert "no p-value rules out" not in words(replicast.forecast(p=0.01, n=80, field="social"))


@pytest.mark.parametrize("verb", [replicast.forecast, replicast.plan])
@pytest.mark.parametrize(
    ("given_as", "opening"),
    [
        ({"sentence": "t(78) = 5.21, p = .03"}, "p = .03 does not match its own statistic, which"),
        ({"sentence": "t(98) = 2.10, p = .38"}, "p = .38 does not match its own statistic, which "
         "gives p = .038"),
        ({"t": 2.1, "df": 98, "p": 0.38}, "p = .38 does not match its own statistic"),
        ({"sentence": "OR 1.20 (95% CI 0.80 to 1.80), p = .002"}, "p = .002 does not match its "
         "own interval"),
    ],
)  # fmt: skip
def test_a_mismatch_comes_before_anything_else(verb, given_as, opening):
    result = verb(**given_as, field="social")
    assert words(result).startswith(f"The reported {opening}")
    assert result.confidence.grade == "low"


def test_non_inferiority_is_no_claim_of_an_effect(cli):
    sentence = "HR 0.96; 95% CI 0.85 to 1.09; P<0.001 for noninferiority"
    assert "no claim of an effect" in cli("forecast", sentence).err
    result = replicast.forecast(f"Death was no more common ({sentence}). {ABSTRACT}")
    assert len(result.real) == 3
    assert "non-inferiority" in words(result)


def test_numbers_are_read_as_a_row_of_a_table_is():
    assert "(p = .0039, n = 10)" in words(replicast.forecast(estimate=4, se=1, df=8))
    ratio = replicast.forecast(
        estimate=0.6, ci_low=0.4, ci_high=0.9, scale="ratio", n=300, field="medicine"
    )
    assert "(p = .014, n = 300" in words(ratio)
    assert re.search(r": 0\.[789]\d* rather than 0\.600", words(ratio))


def test_an_abstracts_results_are_named_and_not_added_up(cli):
    result = replicast.forecast(ABSTRACT, field="medicine")
    summary = result._summary()
    assert not re.search(r"expect about|would come", " ".join(summary.answer))
    assert [row[0][:12] for row in summary.tables[0].rows] == [
        "1. Death was",
        "2. Bleeding ",
        "3. Stroke wa",
    ]
    assert "average" not in result._figures()["chances"]().alt
    third = replicast.forecast(ABSTRACT, field="medicine", which=3)
    assert third.replicates[0] == pytest.approx(result.replicates[2])
    assert "Stroke was rarer" in words(third)
    assert "Choose from 1 to 3" in cli("forecast", ABSTRACT, "--which", 4).err


@pytest.mark.parametrize(
    ("field", "phrases"),
    [
        ("medicine", ["100 trial results", "tested in a new trial", "new trials in medicine"]),
        ("biology", ["repeated in the lab", "repeats in biology"]),
        ("other", ["does not know the field"]),
    ],
)
def test_the_words_fit_the_field(field, phrases):
    said = words(replicast.forecast(p=0.01, n=80, field=field))
    assert [phrase for phrase in phrases if phrase not in said] == []


def test_the_track_record_is_one_plain_sentence(cli):
    said = cli("forecast", "--p", 0.01, "--n", 80, "--field", "social")
    assert said.words.count("Tested on") == 1
    assert "Brier" not in said.words
    assert len(said.out.splitlines()) <= 24


def test_the_original_authors_fare_better():
    independent, own = (
        replicast.forecast(p=0.01, n=80, field="social", original_authors=by)
        for by in (False, True)
    )
    assert own.replicates[0].value > independent.replicates[0].value
    assert "original author" in words(own)


@pytest.mark.parametrize(
    "change",
    [
        {"field": None},
        {"field": "other"},
        {"field": "geology"},
        {"field": "biology"},
        {"n": None},
        {"p": 0.3},
        {"replication_n": 5000},
        {"calibration": "rpp2015", "field": "social"},
    ],
)
def test_the_grade_is_not_high_where_there_is_cause_for_doubt(change):
    finding = {"p": 0.01, "n": 80, "field": "medicine"}
    assert replicast.forecast(**finding | change).confidence.grade != "high"


def test_the_grade_follows_the_fields_own_record():
    result = replicast.forecast(p=0.01, n=80, field="social")
    record, own = result.record, result.record.by_field["social"]
    scores = record.scores["model"]
    good = record._replace(
        scores={**record.scores, "model": scores._replace(slope=1, expected=scores.observed)},
        differences={name: gain._replace(brier=-1) for name, gain in record.differences.items()},
    )

    def grade(**changes):
        field = own._replace(expected=own.observed, brier=0.1, rule_brier=0.2)._replace(**changes)
        records = {"significant": good._replace(by_field={"social": field})}
        return replace(
            result, _calibration=replace(result._calibration, records=records)
        ).confidence

    assert grade().grade == "high"
    assert "too hopeful" in grade(expected=own.observed + 0.2 * own.pairs).reason
    assert "simple rule has done as well" in grade(brier=0.21).reason
    assert "Few repeats" in grade(pairs=12).reason
