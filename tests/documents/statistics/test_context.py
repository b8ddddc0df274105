"""What the rest of a document says of a finding: its study, its n and its declared methods."""

import math
import textwrap

import pytest
from hypothesis import given, strategies as st
from scipy import stats

from replicast.documents.sections import sections_of_text
from replicast.documents.statistics import Context, in_context, scan, tabulate

FILLER = "The task was as before, and nobody objected to it. " * 40


def columns_of(text):
    reading, columns = tabulate(
        in_context([Context(scan(text).found, text, sections_of_text(text))])
    )
    return {name: column.tolist() for name, column in (columns | {"z": reading.z}).items()}


@pytest.mark.parametrize(
    ("opening", "n"),
    [
        ("We randomly assigned 912 adults to a plan or to usual care.", 912),
        ("Of 5,120 people screened, 912 were randomised.", 912),
        ("We screened 5120 patients and enrolled 912 women aged 40 to 65 years.", 912),
        ("Two hundred and twelve students took part (120 women, 92 men).", 212),
        ("We tested twelve healthy volunteers.", 12),
        ("Participants were 53 male and 55 female undergraduates.", 108),
        ("We compared 300 cases with asthma and 500 matched controls.", 800),
        ("Patients were randomised to surgery (n = 101) or to rest (n = 99).", 200),
        ("We allocated 94 patients to surgery and 96 to rest.", 190),
        ("We recruited 240 workers and excluded 25, leaving a final sample of 215 workers.", 215),
        ("A power analysis called for 300 participants. We tested 280 participants.", 280),
        ("We ran three conditions with 30 people per condition.", 90),
        ("We followed 11 572 patients for 120 days, and 1576 patients died.", 11572),
        ("It began in 2005.1380 women were recruited.", 1380),
        ("In a trial (N = 41), ratings rose, F(1, 39) = 4.1.", 41),
        ("Men (n = 300) were randomly assigned to a scan (n = 160) or none (n = 140).", 300),
        ("A total of 812 patients from 376 households were randomly assigned.", 812),
        ("We randomised 912 to a plan or usual care.", 912),
        ("We tested 170 people, for a final sample of 150.", 150),
        ("Cases (n = 343) came from registries. Controls (n = 1,910) were dialled.", 2253),
        ("We followed 8960 current or former smokers.", 8960),
        ("We saw 1068 Danish (1997-2001) and 1494 Finnish boys.", 2562),
        ("Analysis was by intention to treat.157 patients were assigned it, and 150 control.", 307),
        ("We compared nine patients with pain with samples from 12 controls.", 21),
        ("We measured it in 519 patients. A total of 43 participants were examined again.", 519),
        ("Of 429 nurses, 307 (72 percent) returned the survey.", 307),
        ("Twenty surgeons participated, and saw 208 women.", 208),
        ("We planned to enrol 5000 patients; a total of 3873 were randomly assigned.", 3873),
        ("We reviewed 267 089 operations at 439 hospitals.", 267089),
        ("The rate was 287 cases per 100,000 in 2000.", None),
        ("Doses of 200 mg were given to patients for 12 weeks in 2004.", None),
        ("We surveyed 1,000 adults.", 1000),
        ("With 40 per group, recall was better.", 80),
        ("Priming raised scores by 12.", None),
        ("Lee et al. studied 45 children.", None),
    ],
)
def test_the_stated_sample_is_found(opening, n):
    found = columns_of(f"{opening} Sleep improved (p = .03).")["n"][-1]
    assert found == n or (n is None and math.isnan(found))


def test_each_study_has_its_own_n():
    def study(number, people):
        return (
            f"Study {number}: Warmth\n\nMethod\n\n{people} took part. {FILLER}\n\n"
            "Results\n\nRatings rose (p = .02).\n\n"
        )

    text = (
        "Abstract\n\nIn two studies (N = 280) ratings rose. In Study 2 they did (p = .02).\n\n"
        f"Introduction\n\n{FILLER}\n\n{study(1, 'Eighty students')}{study(2, '200 adults')}"
        f"Study 3\n\n{FILLER} Ratings fell (p = .04).\n\n"
        "General Discussion\n\nPooled, they rose (p = .001)."
    )
    columns = columns_of(text)
    assert columns["study"] == ["Study 2", "Study 1", "Study 2", "Study 3", ""]
    assert columns["n"][:3] == [200, 80, 200]
    assert all(map(math.isnan, columns["n"][3:]))
    assert columns["n_source"][1] == "Eighty students"


def test_an_abstract_tells_of_its_studies_in_turn():
    text = (
        "In Study 1, 80 students rated faces as warmer (p = .03). It held later (p = .04). "
        "A second study of 310 adults agreed (p = .001)."
    )
    assert columns_of(text)["n"] == [80, 80, 310]


def test_a_structured_abstract_is_no_first_study():
    text = (
        "Background\nFalls are common.\nMethods\nWe randomly assigned 912 adults.\nResults\n"
        f"Falls were rarer (p = .004).\nConclusions\nWalking helps.\nIntroduction\n{FILLER}"
        f"Others saw none (p = .4).\nMethods\n{FILLER * 2}\nResults\nFalls were rarer (p = .004)."
    )
    columns = columns_of(text)
    assert columns["study"] == ["", "", ""]
    assert columns["n"][::2] == [912, 912]
    assert math.isnan(columns["n"][1])


def test_a_study_s_n_never_checks_a_correlation():
    (consistent,) = columns_of("We tested 400 people. In the rest, r = .30, p = .04.")["consistent"]
    assert math.isnan(consistent)


ONE_SIDED = "All comparisons used one-sided t-tests."
BONFERRONI = "A Bonferroni correction for two outcomes was applied to all p-values."
GEISSER = "Where needed, the Greenhouse-Geisser correction was applied."


@pytest.mark.parametrize(
    ("methods", "result", "explained_by"),
    [
        (ONE_SIDED, "t(18) = 1.90, p = .037", "one-sided"),
        ("Tests were 1-\ntailed.", "F(1, 18) = 3.61, p = .037", "one-sided"),
        (BONFERRONI, "t(14) = 3.10, p = .016", "adjusted"),
        ("Pairs were compared by Tukey's method.", "t(60) = 2.37, p = .09", "adjusted"),
        (GEISSER, "F(3, 57) = 4.20, p = .021", "sphericity correction"),
        ("Gaps were filled by multiple imputation.", "t(200) = 2.40, p = .03", "imputed"),
        ("All p-values come from permutation tests.", "t(20) = 2.40, p = .018", "resampled"),
        ("We used two one-sided tests.", "t(140) = -2.10, p = .019", "equivalence"),
        (
            "Curves were compared by the log-rank test.",
            "HR 0.78 (0.62–0.98), p < .001",
            "another test",
        ),
        ("ANOVA was followed by Šídák's tests.", "t(44) = 3.72, p = .0011", "adjusted"),
        ("Nothing special.", "pseudo-F(3, 28) = 2.50, p = .008", "resampled"),
        (GEISSER.replace("ss", "s"), "F(2, 201) = 0.69, p = .54", "sphericity correction"),
        # No declared method gives these.
        ("Nothing special.", "t(18) = 1.90, p = .037", ""),
        ("Nothing special.", "HR 0.78 (0.62–0.98), p < .001", ""),
        ("We did not use one-sided tests.", "t(18) = 1.90, p = .037", ""),
        (ONE_SIDED, "t(18) = 1.90, p = .003", ""),
        (ONE_SIDED, "t(18) = 1.90, p = .037, two-tailed", ""),
        (ONE_SIDED, "F(3, 57) = 2.40, p = .039", ""),
        (BONFERRONI, "t(14) = 1.10, p = .016", ""),
        (BONFERRONI, "t(14) = 3.10, p = .16", ""),
        ("No Bonferroni correction was made.", "t(14) = 3.10, p = .016", ""),
        ("The Bonferroni-corrected alpha was .025.", "t(14) = 3.10, p = .016", ""),
        ("Pairs were compared by Tukey's method.", "F(2, 60) = 6.20, p = .09", ""),
        (GEISSER, "F(3, 57) = 4.20, p = .21", ""),
        ("Gaps were filled by multiple imputation.", "t(200) = 0.40, p = .03", ""),
        ("Curves were compared by the log-rank test.", "HR 0.95 (0.72–1.25), p = .01", ""),
    ],
)
def test_a_mismatch_stands_unless_a_declared_method_gives_it(methods, result, explained_by):
    columns = columns_of(f"Methods\n\n{methods} {FILLER}\n\nResults\n\nMood improved, {result}.")
    assert columns["explained_by"] == [explained_by]
    assert (columns["consistent"] == [0]) == (not explained_by)
    assert not (explained_by and columns["decision_error"] == [1])


@pytest.mark.parametrize(
    "text",
    [
        "The nudge worked, β = 0.0195, 95% CI = [0.0037, 0.035], F(3, 32910) = 6.74, p = .016.",
        "In 25 infants it fell, r(25) = -.632, p = .001.",
        "It varied, F(1.8, 86.7) = 4.55, p = .017.",
        "The rate fell more in the east than in the west (0.04; 95% CI, -0.16 to 0.08; P = .01).",
        "Risk varied by site in women (OR = 1.28, 95% CI 1.15-1.42, p = 0.012).",
    ],
)
def test_rounded_df_and_another_contrast_s_p_are_not_flagged(text):
    assert columns_of(text)["consistent"] != [0]


@given(
    st.sampled_from([ONE_SIDED, BONFERRONI, GEISSER, "We used multiple imputation."]),
    st.integers(10, 400),
    st.floats(0.1, 1.2),
    st.floats(0.001, 0.04),
)
def test_a_false_claim_of_significance_is_caught_under_any_method(methods, df, t, p):
    assert stats.t.sf(t, df) > 0.1
    columns = columns_of(f"{methods} Mood improved, t({df}) = {t:.2f}, p = {p:.3f}.")
    assert columns["decision_error"] == [1]


PARAGRAPH = (
    "We randomly assigned 912 adults, and used one-sided tests. Falls were commoner (odds ratio "
    "1.48, 95% confidence interval 1.32 to 1.66) and so were fractures (1.39, 1.22 to 1.59; "
    "P for trend = 0.04). A p < .05 was considered statistically significant. Mood rose, "
    "t(18) = 1.90, p = .037, as did sleep (HR 0.75 [0.60-0.94], b = 0.31, SE = 0.12)."
)


@given(st.integers(8, 120), st.sampled_from(["\n", "\r\n", " \n", "\n    "]), st.booleans())
def test_any_wrapping_reads_as_the_text_does(width, ending, at_hyphens):
    lines = textwrap.wrap(PARAGRAPH, width, break_long_words=False, break_on_hyphens=at_hyphens)
    wrapped = ending.join(lines).replace("confidence", f"con-{ending}fidence")
    expected, got = columns_of(PARAGRAPH), columns_of(wrapped)
    for name in expected.keys() - {"start", "end", "text"}:
        assert str(got[name]) == str(expected[name]), name
    assert [wrapped[int(end) - 1] for end in got["end"]] == [text[-1] for text in expected["text"]]


@pytest.mark.parametrize(
    "text",
    [
        "A sample of 200 gives 80% power to detect an odds ratio of 1.5 (95% CI 1.1 to 2.0).",
        "We preregistered a SESOI (r) of .10 (95% CI = [.099, .101]).",
        "Paths marked in black were significant (p < .05).",
        "Variables with p < .20 in these models were entered into the final model.",
        "bSignificant difference between groups (t test, P < 0.05).",
        "Standard errors in parentheses. $^{*}p<0.10$, $^{**}p<0.05$.",
        "*, ** and *** denote p < 0.10, p < 0.05 and p < 0.01, respectively.",
        "Heterogeneity was judged present at P < 0.10.",
        "Entry and removal criteria were p < 0.05 and p > 0.10.",
        "We expected an effect of d = 0.40 (95% CI 0.20 to 0.60).",
        "Change was negative (mean = -2.4, 95% CI -2.7 to -2.1) in the control group.",
        "Levels: p < .05 *, p < .01 **.",
    ],
)
def test_plans_legends_and_thresholds_are_no_results(text):
    assert scan(text) == ([], [])


@pytest.mark.parametrize(
    "text",
    [
        "People in high power spoke more (p < .05).",
        "All effects were significant at p < .001.",
        "More patients met the criteria for remission (p < .05).",
        "We failed to detect a difference (p = .20).",
        "The effect was smaller than our SESOI (b = 0.02, 95% CI [0.01, 0.03]).",
        "With 80% power, the trial showed a benefit (p = .031).",
        "Recall rose, t(20) = 2.45\n2. Errors fell.",
        r"Recall rose, \textit{t}(28)~=~2.20, \textit{p}~=~.04.",
        "The mean [95% CI] change was small (–210.4 mm³ [–330.2 to –90.6 mm³]; P = 0.001).",
    ],
)
def test_results_in_similar_words_are_kept(text):
    (found,), unread = scan(text)
    assert not unread
    assert not found.text.startswith(("P =", "}"))


@pytest.mark.parametrize("p", ["p = .3 58", "p = .35 8", "p = .0\ufffd3", "p ¼ 0:58"])
def test_a_number_is_never_cut_short(p):
    found, unread = scan(f"It did not differ ({p}).")
    assert (found, [one.text for one in unread]) == ([], [p])


@pytest.mark.parametrize(
    ("text", "scale"),
    [
        ("ARR = 0.52, 95% CI 0.18 - 1.51", "ratio"),
        ("ARR 1.30, 95% CI 1.06 - 1.58", "ratio"),
        ("ARR 0.05, 95% CI 0.04 - 0.06", "difference"),
        ("ARR 5.2%, 95% CI 4.1% - 6.4%", "difference"),
    ],
)
def test_an_arr_is_a_ratio_or_a_reduction_by_its_shape(text, scale):
    assert columns_of(text)["estimate_scale"] == [scale]
