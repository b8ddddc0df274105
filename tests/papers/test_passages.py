"""Passages that were once misread, through the whole reader."""

import pytest

import replicast

FLAWLESS = {"consistent": True}
NOT_FLAGGED = {"consistent": None, "explained_by": "equivalence", "noninferiority": True}
PASSAGES = {
    "Stars mark the level: p ≤ 0.10 : ∗, p ≤ 0.05 : ∗∗ and p ≤ .01 : ∗ ∗ ∗.": [],
    "\\multicolumn{4}{l}{\\footnotesize \\sym{*} \\(p<0.05\\), \\sym{**} \\(p<0.01\\)}\\\\": [],
    "Predictors were kept if they showed a trend, defined as a P < 0.20.": [],
    "The sample was sized to detect a 10% difference in relapse with a 90% "
    "probability at p < 0.05.": [],
    "We used a rank test, and P < 0.01 bilaterally was considered statistically significant.": [],
    "Mood did not differ by group (F1, 64 ¼ 0:31, p ¼ 0:58).": [
        {"df": [1, 64], "statistic": 0.31, "p": 0.58, **FLAWLESS}
    ],
    "Speed rose with practice (t61Z2.51, pZ0.015) but accuracy did not (F2,120Z0.84, pZ0.434).": [
        {"statistic": 2.51, "p": 0.015},
        {"df": [2, 120], "p": 0.434},
    ],
    "Recall improved, t(44) = 4.10, p , .001, and errors fell (p , .01).": [
        {"p_relation": "<", "p": 0.001},
        {"p_relation": "<", "p": 0.01},
    ],
    "Scores fell, t(52) =\n\x012.35, p = .023.": [{"statistic": -2.35}],
    "Falls were commoner (odds ratio 1.8, 95% con-\nfidence interval 1.2 to 2.7), "
    "and so were fractures (P = 0.04).": [{"ci": [1.2, 2.7]}, {"p": 0.04}],
    "Risk rose with smoking (odds ratio 1.48, 95% confidence interval 1.32 to 1.66)"
    " and with age (1.39, 1.22 to\n1.59).": [{"estimate": 1.48}, {"estimate": 1.39}],
    "Methods\n\nAll comparisons with the control arm used one-sided t-tests.\n\nResults"
    "\n\nGains were larger in the coached arm, t(18) = 1.90, p = 0.037.": [
        {"explained_by": "one-sided", **FLAWLESS}
    ],
    "Methods\n\nA Bonferroni correction for two outcomes was applied to all p-values."
    "\n\nResults\n\nMood improved, t(14) = 3.10, p = 0.016.": [
        {"explained_by": "adjusted", "consistent": None}
    ],
    "Equivalence tests (TOST) showed that the groups were alike in effort, t(140) ="
    " -3.60, p < 0.001, in the cost of the materials that they used, t(140) = "
    "-2.10, p = 0.019, and in time spent, t(140) = -2.70, p = 0.004.": [
        {"noninferiority": True},
        NOT_FLAGGED,
        NOT_FLAGGED,
    ],
    "Relapse was rarer after surgery: HR 0.78 (0.62–0.98), p < 0.001 (log rank test).": [
        {"explained_by": "another test", "consistent": None}
    ],
    "With 40 patients, the 95% CI for the difference in withdrawal rates was 6.2% to 47.0%.": [
        {"estimate": None, "z": pytest.approx(2.6, abs=0.1)}
    ],
    "Fluid intake changed by 61.5 vs -92.4; 95% CI [-260.3, -47.5], p = 0.005.": [
        {"p": 0.005, "z": pytest.approx(2.8, abs=0.1)}
    ],
    "Ratings were lower after priming (M = −2.40, 95% CI = [−2.70, −2.10], SD = "
    "1.40) than without it (M = −1.95, 95% CI = [−2.26, −1.64], SD = 1.50), t(178) "
    "= 2.08, p = .039.": [{"statistic": 2.08, "estimate": None}],
    "Pain was lower at one and two years (p = 0.03 and 0.02, respectively). "
    "Survival did not differ, with a P value of 0.61 and 0.88.": [
        {"p": 0.03},
        {"p": 0.02},
        {"p": 0.61},
        {"p": 0.88},
    ],
    "Walkers slept longer (N = 1,204, p = .03).": [{"n": 1204}],
    "Volunteers who held a warm drink judged strangers as kinder (p = .03, 80 people).": [
        {"n": 80}
    ],
    "The coached group did better (d = 0.5, p = .03, n = 40 per group).": [{"n": 80}],
    "We randomly assigned 912 adults to a walking plan or to usual care. Falls were"
    " rarer with the plan (hazard ratio, 0.74; 95% CI, 0.60 to 0.91).": [{"n": 912}],
}


@pytest.mark.parametrize(("text", "expected"), PASSAGES.items())
def test_a_passage_is_read_as_meant(text, expected):
    found = replicast.extract(text=text).to_dict()["findings"]
    assert len(found) == len(expected)
    for finding, fields in zip(found, expected, strict=True):
        assert {name: finding[name] for name in fields} == fields
