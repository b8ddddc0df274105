import json
import math
import socket

import pytest
from scipy import stats

import replicast
from replicast import review

TRIAL = (
    "We randomly assigned 912 adults to a walking plan or to usual care. The primary outcome was "
    "a fall within a year. The groups were similar at baseline (P = 0.41). Sleep improved with "
    "the plan (P = 0.04). Falls were rarer with the plan than with usual care (hazard ratio, 0.74; "
    "95% CI, 0.60 to 0.91). Adverse events were as common (P = 0.62)."
)
FILLER = "The task was as before, and nobody objected to it. " * 30
BEM = "10.1037/a0021524"


def study(number, people, t, df):
    p = f"{2 * stats.t.sf(t, df):.3f}"
    return (
        f"Study {number}\n\nMethod\n\n{people} students took part. {FILLER}\n\nResults\n\n"
        f"Manipulation check. The warm cup felt warmer, t({df}) = 9.10, p < .001. It felt heavier "
        f"too, t({df}) = 5.00, p < .001.\n\nAge was unrelated to mood, r({df}) = .01, p > .05. As "
        f"predicted, a warm cup made strangers seem kinder, t({df}) = {t:.2f}, p = {p}.\n\n"
    )


def paper(*ts):
    return (
        "Abstract\n\nHolding a warm cup makes strangers seem kinder.\n\nIntroduction\n\nLee et al. "
        f"(2008) found that warm cups make strangers kinder, t(39) = 4.08, p < .001. {FILLER}\n\n"
        + "".join(study(at, 40 + 10 * at, t, 38 + 10 * at) for at, t in enumerate(ts, 1))
        + "General Discussion\n\nWarmth matters."
    )


@pytest.fixture(autouse=True)
def without_library(tmp_path, monkeypatch):
    monkeypatch.delenv("REPLICAST_DATA", raising=False)
    monkeypatch.setenv("REPLICAST_CACHE", str(tmp_path / "cache"))


def words(result):
    return " ".join(repr(result).split())


def test_a_trial_opens_with_its_primary_outcome_and_its_forecast():
    (reviewed,) = review(text=TRIAL).papers
    assert [(claim.number, claim.main) for claim in reviewed.claims] == [
        (3, True),
        (1, False),
        (2, False),
        (4, False),
    ]
    main = reviewed.claims[0]
    assert (main.why, main.n, reviewed.n) == ("the stated primary outcome", 912, 912)
    assert TRIAL[main.start : main.end] == main.text
    alone = replicast.forecast(sentence=main.sentence, n=912)
    assert main.replicates == pytest.approx(alone.replicates[0])
    assert main.real == pytest.approx(alone.real[0])
    assert reviewed.claims[1].why == "baseline comparison"
    assert math.isnan(reviewed.claims[1].replicates.value)


def test_a_null_primary_outcome_is_not_replaced_by_a_success():
    result = review(text=TRIAL.replace("0.74; 95% CI, 0.60 to 0.91", "0.94; 95% CI, 0.76 to 1.16"))
    (main,) = result.papers[0].main_claims
    assert (main.number, main.significant) == (3, False)
    assert "is not significant, so there is no effect to forecast" in words(result)


@pytest.mark.parametrize("ending", ["; P<0.001 for noninferiority", ""])
def test_a_noninferiority_trial_claims_no_effect(ending):
    text = TRIAL.replace("We", "In a noninferiority trial we").replace("0.91)", f"0.91{ending})")
    result = review(text=text)
    assert result.papers[0].main_claims == []
    assert "non-inferiority" in words(result)


def test_each_study_gives_its_test_of_the_hypothesis():
    (reviewed,) = review(text=paper(2.1, 3.5)).papers
    assert [(c.study, c.n, c.text[:12]) for c in reviewed.main_claims] == [
        ("Study 1", 50, "t(48) = 2.10"),
        ("Study 2", 60, "t(58) = 3.50"),
    ]
    assert reviewed.n == 110
    whys = [claim.why for claim in sorted(reviewed.claims)[:4]]
    assert whys == ["a result of another study", *["a manipulation check"] * 2, ""]


def test_many_narrow_successes_are_questioned_and_strong_ones_are_not():
    ts = [2.1, 2.05, 2.2, 2.1, 2.15]
    narrow = review(text=paper(*ts))
    z = stats.norm.isf(stats.t.sf(ts, [48, 58, 68, 78, 88]))
    successes = narrow.papers[0].successes
    assert successes[:2] == (5, 5)
    assert successes.p == pytest.approx(stats.norm.cdf(z - 1.959964).prod(), rel=0.01)
    assert "worth asking" in words(narrow)
    assert "plausible" in words(review(text=paper(4.1, 4.5, 3.9, 5.0, 4.4)))
    assert review(text=paper(2.1)).papers[0].successes is None


def test_the_user_chooses_other_claims():
    (reviewed,) = review(text=TRIAL, claim=[2, 3]).papers
    assert [(c.number, c.why) for c in reviewed.main_claims] == [
        (2, "chosen by you"),
        (3, "chosen by you"),
    ]


@pytest.mark.parametrize(
    "options", [{"claim": [5]}, {"claim": [0]}, {"doi": "none"}, {"n": 2}, {"n": 80}]
)
def test_an_option_that_cannot_apply_is_refused(options):
    with pytest.raises(replicast.InputError) as error:
        review(text=TRIAL, **options)
    assert error.value.option in options


def test_n_fills_in_what_the_paper_leaves_out():
    assert review(text="Sleep improved (p = .03).", n=80).papers[0].claims[0].n == 80


def test_mismatches_that_change_significance_come_first():
    result = review(
        text="All tests were one-sided. Mood rose, t(98) = 2.10, p = .38. Sleep did, t(18) = 1.90, "
        "p = .037. Pain fell, t(30) = 4.00, p = .02. Fear fell, t(40) = 0.50, p = .01."
    )
    (reviewed,) = result.papers
    assert [(one.number, one.changes_significance) for one in reviewed.mismatches] == [
        (1, True),
        (4, True),
        (3, False),
    ]
    assert [(one.number, one.explained_by) for one in reviewed.explained] == [(2, "one-sided")]
    assert words(result).startswith("In “t(98) = 2.10, p = .38”, the other numbers give p = .038")


def test_text_is_never_a_file_s_name(tmp_path):
    file = tmp_path / "paper.txt"
    file.write_text(TRIAL)
    result = review(text=str(file))
    assert result.papers[0].claims == []
    assert "No statistical result" in words(result)
    assert result.to_frame().empty


def test_without_the_library_nothing_is_fetched(monkeypatch):
    monkeypatch.setattr(socket, "socket", None)
    result = review(text=TRIAL, doi=BEM)
    assert result.papers[0].replications is None
    assert "replicast datasets flora" in words(result)


def test_past_replications_outrank_the_forecast(shared, monkeypatch):
    monkeypatch.setenv("REPLICAST_DATA", str(shared / "data"))
    result = review(text=TRIAL, doi=f"https://doi.org/{BEM.upper()}")
    attempts = result.papers[0].replications
    assert len(attempts) == 7
    assert all(one.authors and one.url.startswith("http") for one in attempts)
    assert words(result).startswith("This paper has 7 replications on record")
    assert review(text=TRIAL, doi="10.1000/unknown").papers[0].replications == []


def test_a_folder_gives_a_row_a_paper_and_names_what_failed(tmp_path):
    folder = tmp_path / "papers"
    folder.mkdir()
    for name, text in {"a.txt": TRIAL, "b.txt": paper(2.1, 3.5), "c.txt": "No numbers."}.items():
        (folder / name).write_text(text)
    (folder / "d.pdf").write_bytes(b"%PDF-1.4 cut short")
    result = review(folder, figure=tmp_path / "claims.png", output=tmp_path / "papers.csv")
    frame = result.to_frame()
    assert frame.results.tolist() == [4, 9, 0]
    assert frame.n.tolist()[:2] == [912, 110]
    assert (result.account.read, result.account.used) == (4, 3)
    assert "d.pdf" in words(result)
    with pytest.raises(replicast.InputError, match="several papers"):
        review(folder, claim=[1])


def test_the_report_is_strict_json_and_keeps_a_paper_s_text_as_text(tmp_path):
    report = tmp_path / "review.html"
    result = review(text=TRIAL.replace("Falls were", "<script>Falls</script> were"), report=report)
    (reviewed,) = json.loads(json.dumps(result.to_dict(), allow_nan=False))["papers"]
    assert reviewed.keys() >= {"document", "n", "claims", "mismatches", "replications"}
    assert reviewed["claims"][0].keys() >= {"text", "sentence", "page", "main"}
    assert 0 < reviewed["claims"][0]["replicates"]["low"] < reviewed["claims"][0]["real"]["high"]
    assert "<script>Falls" not in report.read_text()
    assert "&lt;script&gt;Falls" in report.read_text()


def test_a_paper_s_own_n_and_no_planned_effect(shared):
    (reviewed,) = review(shared / "data/text/pdf/stated_n.pdf").papers
    assert reviewed.n == 17_247
    assert {claim.n for claim in reviewed.claims} <= {5363, 11884, None}
    assert [claim.n for claim in reviewed.main_claims] == [5363, 11884]
    assert all(claim.page for claim in reviewed.claims)
    assert not any(
        ".099" in claim.text or "marked in" in claim.sentence for claim in reviewed.claims
    )


def test_a_p_of_05_that_agrees_with_its_statistic_is_a_claim():
    (claim,) = review(text="Ratings rose, F(1, 39) = 4.08, p = .05.").papers[0].claims
    assert claim.significant
    assert 0 < claim.replicates.value < 0.5


def test_tests_from_several_papers_are_sent_to_audit():
    with pytest.raises(replicast.InputError, match="audit"):
        review(text="Lee (2010) S1: t(83)=2.24\nPark (2012) S2: t(40)=2.5")


def test_a_pronoun_carries_the_primary_outcome_into_the_next_sentence():
    text = "Sleep improved (p = .04). The primary outcome was readmission. It was rarer (p = .01)."
    assert [claim.text for claim in review(text=text).papers[0].main_claims] == ["p = .01"]


def test_a_list_of_one_paper_s_studies_is_reviewed():
    (reviewed,) = review(text="Study 1: t(83)=2.24\nStudy 2: t(40)=2.5").papers
    assert reviewed.successes[:2] == (2, 2)


def test_a_primary_outcome_without_a_statistic_is_said_to_be_missing():
    text = "The primary outcome was survival, which did not differ. Sleep improved (p = .04)."
    assert "whose result was not found" in review(text=text).papers[0].claims[0].why


@pytest.mark.parametrize(
    "result",
    [
        "This occurred in 20 patients and in 40 with placebo. The hazard ratio was 0.50",
        "Fewer came back to hospital with the drug, for a hazard ratio of 0.50",
    ],
)
def test_the_result_after_the_primary_outcome_comes_before_an_earlier_one(result):
    opening = "Pressure fell with the drug (P < 0.001). The primary outcome was readmission."
    (claim,) = review(text=f"{opening} {result} (95% CI 0.30 to 0.83).").papers[0].main_claims
    assert claim.number == 2


def test_a_result_that_is_printed_twice_is_one_mismatch():
    text = "Use rose (χ2(1) = 0.54, P = 0.004). As said, it rose (Chi-square(1) = 0.54, P = 0.004)."
    (paper,) = review(text=text).papers
    assert (paper.checked, [one.number for one in paper.mismatches]) == (2, [1])
