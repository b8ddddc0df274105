"""Kinds of notation, each in an invented sentence. Only the listed columns are compared."""

import pytest

from replicast.documents.statistics import scan


def p(relation, value=None, **more):
    return {"p_relation": relation, "p": value, **more}


def stat(test, df, value, **more):
    return {"test": test, "df": df, "statistic": value, **more}


def ci(scale, estimate, low, high, **more):
    return {"estimate_scale": scale, "estimate": estimate, "ci": [low, high], **more}


def check(read, text, *expected):
    rows = read(text)
    assert len(rows) == len(expected), [row["text"] for row in rows]
    for row, wanted in zip(rows, expected, strict=True):
        assert {key: row[key] for key in wanted} == wanted
        assert text[int(row["start"]) : int(row["end"])] == row["text"]


P_VALUES = [
    ("P-value = 0.02", p("=", 0.02)),
    ("p-val: 0.02", p("=", 0.02)),
    ("P value, .02", p("=", 0.02)),
    ("p value 0.02", p("=", 0.02)),
    ("the P value was 0.021", p("=", 0.021)),
    ("with a p-value of less than 0.001", p("<", 0.001)),
    ("the p-value adjusted was less than .03", p("<", 0.03)),
    ("P value trend, < .03", p("<", 0.03)),
    ("P value interaction was below .03", p("<", 0.03)),
    ("P greater than .2", p(">", 0.2)),
    ("P equals 0.04", p("=", 0.04)),
    ("P less than or equal to 0.01", p("<=", 0.01)),
    ("P < or = 0.01", p("<=", 0.01)),
    ("P</=.01", p("<=", 0.01)),
    ("p ⩾ .3", p(">=", 0.3)),
    ("p = <.001", p("<", 0.001)),
    ("p=<.001", p("<=", 0.001)),
    ("p &lt; 0.01", p("<", 0.01)),
    ("P ≪ 0.001", p("<", 0.001)),
    ("p ≈ .06", p("=", 0.06)),
    ("P＜0.05", p("<", 0.05)),
    ("2p=0.003", p("=", 0.003)),
    ("all p's > .21", p(">", 0.21)),
    ("all Ps < .01", p("<", 0.01)),
    ("p = 1.000", p("=", 1)),
    ("p > .999", p(">", 0.999)),
    ("p = 0.0000", p("<", 0.00005)),
    ("p = 0", p("<", 0.005)),
    ("p = 0,000", p("<", 0.0005)),
    ("p < ,05", p("<", 0.05)),
    ("p = . 03", p("=", 0.03)),
    ("p = 0. 03", p("=", 0.03)),
    ("p = 0 .03", p("=", 0.03)),
    ("p = 0.000 2", p("=", 0.0002)),
    ("p =\n.03", p("=", 0.03)),
    ("p=0 003", p("=", 0.003)),
    ("p=O.03", p("=", 0.03)),
    ("p = .03¹", p("=", 0.03)),
    ("p = .03*", p("=", 0.03)),
    ("P = 2.1 × 10⁻¹²", p("=", 2.1e-12)),
    ("P = 2.1×10^-12", p("=", 2.1e-12)),
    ("P = 2.1 x 10^(−12)", p("=", 2.1e-12)),
    ("P = 2.1 × 10 −12", p("=", 2.1e-12)),
    ("P = 2·1×10–12", p("=", 2.1e-12)),
    ("P = 2,1·10-12", p("=", 2.1e-12)),
    ("P = 3·10^-8", p("=", 3e-8)),
    ("p < 2e-16", p("<", 2e-16)),
    ("p < 1e−5", p("<", 1e-5)),
    ("P < 10^-6", p("<", 1e-6)),
    ("$p < 0.01$", p("<", 0.01)),
    ("$p \\leq 0.01$", p("<=", 0.01)),
    ("$P = 2 \\times 10^{-8}$", p("=", 2e-8)),
    ("*p* = .03", p("=", 0.03)),
    ("_p_ < .001", p("<", 0.001)),
    ("p ¼ .03", p("=", 0.03)),
    ("p b .001", p("<", 0.001)),
    ("p = n.s.", p("ns")),
    ("P = not significant", p("ns")),
    ("0.01 < P < 0.05", p("between", 0.05)),
    (".10 > p > .05", p("between", 0.1)),
    ("P = 0.02-0.04", p("between", 0.04)),
    ("Pgenotype = 0.01", p("=", 0.01)),
    ("P time x group = 0.01", p("=", 0.01)),
    ("p_value=0.01", p("=", 0.01)),
    ("p.value = 0.01", p("=", 0.01)),
    ("Pr(>|t|) = 0.01", p("=", 0.01)),
    ("Prob > F = 0.01", p("=", 0.01)),
    ("pMCMC < 0.001", p("<", 0.001)),
    ("Sig. = .021", p("=", 0.021)),
    ("p: 0.004", p("=", 0.004)),
    ("P: 0.004", p("=", 0.004)),
    ("pcluster = .004", p("=", 0.004)),
    ("PIVW = 0.004", p("=", 0.004)),
    ("pTFCE = .004", p("=", 0.004)),
    ("p.adjust = 0.004", p("=", 0.004)),
    ("p-val. = 0.004", p("=", 0.004)),
    ("p﹤0.01", p("<", 0.01)),
    ("P values ranged from 0.002 to 0.04", p("between", 0.04)),
]

STATISTICS = [
    ("t (28) = −2.10", stat("t", [28], -2.1)),
    ("t(28) = - 2.10", stat("t", [28], -2.1)),
    ("t[28] = 2.10", stat("t", [28], 2.1)),
    ("t28 = 2.10", stat("t", [28], 2.1)),
    ("t₂₈ = 2.10", stat("t", [28], 2.1)),
    ("F-statistic 1.45, 123.45 = 4.21", stat("F", [1.45, 123.45], 4.21)),
    ("t_{28} = 2.10", stat("t", [28], 2.1)),
    ("*t*(28) = 2.10", stat("t", [28], 2.1)),
    ("T(28) = 2.10", stat("t", [28], 2.1)),
    ("t(df = 28) = 2.10", stat("t", [28], 2.1)),
    ("t = 2.10, d.f. = 28", stat("t", [28], 2.1)),
    ("t = 2.10 with 28 degrees of freedom", stat("t", [28], 2.1)),
    ("df = 28, t = 2.10", stat("t", [28], 2.1)),
    ("t(1, 28) = 2.10", stat("t", [28], 2.1)),
    ("t(12 345) = 2.10", stat("t", [12345], 2.1)),
    ("t(28) = 2,10", stat("t", [28], 2.1)),
    ("t(27,6) = 2,10", stat("t", [27.6], 2.1)),
    ("t-statistic = 2.10", stat("t", [], 2.1)),
    ("ts(28) > 2.10", stat("t", [28], 2.1, statistic_relation=">")),
    ("F(1,204) = 4.40", stat("F", [1, 204], 4.4)),
    ("F(2, 1,204) = 4.40", stat("F", [2, 1204], 4.4)),
    ("F(2,1,204) = 4.40", stat("F", [2, 1204], 4.4)),
    ("F(1.6,44.8) = 4.40", stat("F", [1.6, 44.8], 4.4)),
    ("F(1; 28) = 4,40", stat("F", [1, 28], 4.4)),
    ("F(1/28) = 4.40", stat("F", [1, 28], 4.4)),
    ("F(l, 28) = 4.40", stat("F", [1, 28], 4.4)),
    ("F1,28 = 4.40", stat("F", [1, 28], 4.4)),
    ("F 2, 28 = 4.40", stat("F", [2, 28], 4.4)),
    ("F2(1, 28) = 4.40", stat("F", [1, 28], 4.4)),
    ("ΔF(1, 28) = 4.40", stat("F", [1, 28], 4.4)),
    ("Fchange(1, 28) = 4.40", stat("F", [1, 28], 4.4)),
    ("F = 4.40, df = 1, 28", stat("F", [1, 28], 4.4)),
    ("F(1, 28) = 1,204.5", stat("F", [1, 28], 1204.5)),
    ("F(1, 28) = 4.40, MSE = 0.31", stat("F", [1, 28], 4.4)),
    ("F(1, 28) ¼ 4.40", stat("F", [1, 28], 4.4)),
    ("χ²(1, N = 1,200) = 4.40", stat("chi2", [1], 4.4, n=1200)),
    ("χ^2(1) = 4.40", stat("chi2", [1], 4.4)),
    ("\\chi^2(1) = 4.40", stat("chi2", [1], 4.4)),
    ("χ21 = 4.40", stat("chi2", [1], 4.4)),
    ("χ2 = 4.40, df = 1", stat("chi2", [1], 4.4)),
    ("chi(2) = 4.40, 1 df", stat("chi2", [1], 4.4)),
    ("chi(2)(1) = 4.40", stat("chi2", [1], 4.4)),
    ("Chi-square (1) = 4.40", stat("chi2", [1], 4.4)),
    ("X-squared = 4.40, df = 1", stat("chi2", [1], 4.4)),
    ("Δχ2(1) = 4.40", stat("chi2", [1], 4.4)),
    ("LRT = 4.40, df = 1", stat("chi2", [1], 4.4)),
    ("F-statistic: 4.40 on 1 and 28 DF", stat("F", [1, 28], 4.4)),
    ("G2(1) = 4.40", stat("chi2", [1], 4.4)),
    ("Qbetween(1) = 4.40", stat("Q", [1], 4.4)),
    ("H(2) = 6.50", stat("H", [2], 6.5)),
    ("U = 112.5", stat("U", [], 112.5)),
    ("U = 112.5, z = -2.07", stat("z", [], -2.07)),
    ("Z = 2.07", stat("z", [], 2.07)),
    ("r = .30, n = 48", stat("r", [], 0.3, n=48)),
    ("r(N = 48) = .30", stat("r", [], 0.3, n=48)),
    ("rs(46) = −.30", stat("rho", [46], -0.3)),
    ("Spearman's rho = .30", stat("rho", [], 0.3)),
    ("τ = .21", stat("tau", [], 0.21)),
    ("r = .37, t(28) = 2.10", stat("t", [28], 2.1)),
    ("b = 0.21, SE = 0.10, β = .30, t(28) = 2.10", stat("t", [28], 2.1, estimate=0.21, se=0.1)),
    ("τb = .21", stat("tau", [], 0.21)),
    ("χ2F(3) = 8.3", stat("chi2", [3], 8.3)),
    ("Z-value = 2.05", stat("z", [], 2.05)),
    ("z-score = 2.05", stat("z", [], 2.05)),
    ("with a t-statistic of 2.05", stat("t", [], 2.05)),
    ("t-stat −2.05", stat("t", [], -2.05)),
]

ESTIMATES = [
    ("OR = 1.50, 95% CI [1.10, 2.05]", ci("ratio", 1.5, 1.1, 2.05, ci_level=0.95)),
    ("aHR 1.50; 95%CI: 1.10–2.05", ci("ratio", 1.5, 1.1, 2.05)),
    ("OR 1.50, CI95% 1.10-2.05", ci("ratio", 1.5, 1.1, 2.05, ci_level=0.95)),
    ("OR 1.50, CI90 [1.10, 2.05]", ci("ratio", 1.5, 1.1, 2.05, ci_level=0.9)),
    ("OR 1,50; IC 95%: 1,10-2,05", ci("ratio", 1.5, 1.1, 2.05, ci_level=0.95)),
    ("OR 1,504; 95% CI 1,103-2,051", ci("ratio", 1.504, 1.103, 2.051)),
    ("RR 1.50, 99% C.I. 1.10 to 2.05", ci("ratio", 1.5, 1.1, 2.05, ci_level=0.99)),
    ("RR 1.50, 90 per cent confidence limits 1.10 and 2.05", ci("ratio", 1.5, 1.1, 2.05)),
    ("HR 1.50 [1.10–2.05]", ci("ratio", 1.5, 1.1, 2.05, ci_level=0.95)),
    ("HR 1.50, 1.10–2.05", ci("ratio", 1.5, 1.1, 2.05)),
    ("OR [90% CI], 1.50 [1.10-2.05]", ci("ratio", 1.5, 1.1, 2.05, ci_level=0.9)),
    ("OR (95% CI) = 1.50 (1.10, 2.05)", ci("ratio", 1.5, 1.1, 2.05)),
    ("odds ratio 12, 95% CI 3-48", ci("ratio", 12, 3, 48)),
    ("OR 1.50, 95% CI 1.10--2.05", ci("ratio", 1.5, 1.1, 2.05)),
    ("hazard ratio for death at 5 years, 0.99; 95% CI, 0.90 to 1.09", ci("ratio", 0.99, 0.9, 1.09)),
    ("log OR = 0.40, 95% CI 0.10 to 0.70", ci("difference", 0.4, 0.1, 0.7)),
    ("MD −3.2, 95% CI −5.1–−1.3", ci("difference", -3.2, -5.1, -1.3)),
    ("MD -3.2 mm Hg, 95% CI -1.3 to -5.1 mm Hg", ci("difference", -3.2, -5.1, -1.3)),
    ("difference, $1,200; 95% CI, $200 to $2,200", ci("difference", 1200, 200, 2200)),
    ("difference 4%, 95% CI -1% to +9%", ci("difference", 4, -1, 9)),
    ("difference 95%, 95% CI 92%-98%", ci("difference", 95, 92, 98)),
    ("d = 0.45 [0.10, 0.80]", ci("difference", 0.45, 0.1, 0.8)),
    ("β = .45, 95% bootstrap CI [.10; .80]", ci("difference", 0.45, 0.1, 0.8, ci_level=0.95)),
    ("b = .45, 95% CI: LL = .10, UL = .80", ci("difference", 0.45, 0.1, 0.8)),
    ("b = 0.45, SE = 0.18, 95% CI [0.10, 0.80]", ci("difference", 0.45, 0.1, 0.8, se=0.18)),
    ("r = .45, 95% CI [.20, .64]", ci("correlation", 0.45, 0.2, 0.64)),
    ("efficacy 70%, 95% CI 50 to 82", ci("reduction", 70, 50, 82)),
    ("26 cases; efficacy, 57 percent; 95% CI, 10 to 81 percent", ci("reduction", 57, 10, 81)),
    ("the OR for a difference of one was 1.20, 95% CI 1.10-1.31", ci("ratio", 1.2, 1.1, 1.31)),
    ("SMR 103, 95% CI 88-119", ci(None, 103, 88, 119)),
    ("prevalence 23%, 95% CI 20-26", ci(None, 23, 20, 26, z_low=None)),
    ("coefficient = 0.12, s.e. = 0.04", {"estimate": 0.12, "se": 0.04, "ci": None}),
    ("an elasticity of -0.12 (standard error 0.04)", {"estimate": -0.12, "se": 0.04, "sign": -1}),
    ("estimate ± SE = −0.42 ± 0.15", {"estimate": -0.42, "se": 0.15}),
    ("up by 8.2 percentage points, s.e. = 2.1", {"estimate": 8.2, "se": 2.1}),
    ("MD -1.2 [95% CI, -2.0 to -0.4] points; P = .003", ci("difference", -1.2, -2, -0.4, p=0.003)),
    ("β = 0.12, t = 2.90", {"estimate": 0.12, "test": "t", "statistic": 2.9}),
    ("ab = 0.14, SE = 0.05", {"estimate": 0.14, "se": 0.05}),
    ("B = 0.14, SE B = 0.05", {"estimate": 0.14, "se": 0.05}),
    ("coef. = 0.14, std. err. = 0.05", {"estimate": 0.14, "se": 0.05}),
    ("slope = 0.14 ± 0.05 SE", {"estimate": 0.14, "se": 0.05}),
    (
        "the coefficient on tenure is 0.14 with a standard error of 0.05",
        {"estimate": 0.14, "se": 0.05},
    ),
    ("slope = 0.14 ± 0.05 SD, P = .01", {"se": None, "p": 0.01}),
    ("HR 0.82, 95 per cent c.i. 0.70 to 0.96", ci("ratio", 0.82, 0.7, 0.96)),
    ("HR 0.82, 95% ci 0.70-0.96", ci("ratio", 0.82, 0.7, 0.96)),
    ("HR 0.82, 95% CI 0.70 through 0.96", ci("ratio", 0.82, 0.7, 0.96)),
    ("Mdiff = 23 ms, 95% CI [8, 38]", ci("difference", 23, 8, 38)),
    ("Δ = 23, 95% CI 8 to 38", ci("difference", 23, 8, 38)),
    ("a 23% (95% CI 8-38) increase", ci("difference", 23, 8, 38)),
    ("a 51% (95% CI, 39%-60%) lower risk", ci("reduction", 51, 39, 60)),
]

NO_RESULTS = [
    "Significance was set at p < .05.",
    "The level of significance was P ≤ 0.05 (two-sided).",
    "P < 0.05 was considered statistically significant.",
    "A two-sided P value of less than .05 indicated significance.",
    "Differences were considered significant when p < 0.05.",
    "Results were deemed significant if P values were below 0.01.",
    "A p-value of 0.05 was regarded as significant.",
    "We used a threshold of P < 5 × 10−8.",
    "We used p < .05 as the criterion.",
    "Variables with p < 0.20 were entered into the model.",
    "We needed 80% power at p < .05.",
    "Our alpha was p = .05.",
    "† p < .10, * p < .05, ** p < .01, *** p < .001",
    "Different letters indicate significant differences (P < 0.05).",
    "Significant effects (p < .05) are marked in bold.",
    "We knew that P(A) = 0.3 and P(H | data) = .2.",
    "Asterisks indicate p < 0.05.",
    "*: P<0.05; **: P<0.01; ns: P>0.05",
    "***Significant at p < 0.01.",
    "See Smith (2001, p. 12) and Jones (pp. 3-9), p 45.",
    "Loss of 17p = 0.4 and of p16 < 0.2 was seen; miR-21-5p = 0.3.",
    "The pH = 0.9 and PPV = 0.85; Power = .80; prep = .92.",
    "The effect was small, ηp2 = .03, η2p = .03, η² p = .04, ηp = .2.",
    "Total P = 0.03 mg/L at P = 101 kPa.",
    "Each cue appeared with probability p = .25.",
    "The peak lay at x = -12, y = 40, z = 22.50.",
    "At t = 2.5 s, T = 300 K and r = 0.5 cm; t1/2 = 3 h; r(2) = 0.9; FEV(1) < 50%.",
    "Median stay was 4.0 (IQR 2.0-6.0) days, and age 60.5 (range, 40.0-81.0).",
    "The ratio had a median of 1.5 (1.1-2.0).",
    "As others found [1.2, 3.4], scores (M = 5.1, SE = 0.2) rose.",
    "Error bars show 95% CIs. CI = confidence interval. PCI 12-15 was common.",
    "Patients with a CI of 2.2-2.6 were excluded.",
    "Significance levels: + p < 0.10, * p < 0.05.",
    "(*) p < 0.05, (**) p < 0.01.",
    "NS, P > 0.05; *, P < 0.05.",
    "Marks are as follows: p < 0.05 (*).",
    "a p < 0.05 compared with baseline. b p < 0.01 compared with placebo.",
    "Bars sharing a letter do not differ (Tukey's HSD, P > 0.05).",
    "Significant values (p < 0.05) are given in bold.",
    "Correlations above .21 are significant at p < .05.",
    "All tests were two-tailed, with significance at p < .05.",
    "The level of significance adopted was 5% (p < 0.05).",
    "P < 0.05 means the difference is statistically significant.",
    "The boundary for significance at this analysis was P = 0.0116.",
    "Stepwise selection used p < 0.05 for entry and p > 0.10 for removal.",
    "Images are displayed at p < 0.005 for illustration.",
    "Variants reaching genome-wide significance (P < 5 × 10−8) were clumped.",
    "Independent signals were defined using P < 1 × 10−5.",
    "SNPs were excluded for departure from Hardy–Weinberg equilibrium (P < 1 × 10−6).",
    "We kept genes with adjusted P < 0.05 and |log2FC| > 1.",
    "Let p = 0.5 be the chance that the state is good.",
    "The allele frequency was p = 0.62.",
    "The feed held N: 0.31, P: 0.02 and K: 0.11.",
    "The drug probably helps (P(benefit) = 0.98).",
    "The mean height z-score = −1.25 at entry.",
]

TOGETHER = [
    (
        "A held, t(20) = 2.5, p = .02, d = 0.5, 95% CI [0.1, 0.9], t(30) = 3.0, p = .005.",
        [stat("t", [20], 2.5, p=0.02, ci=[0.1, 0.9]), stat("t", [30], 3, p=0.005, ci=None)],
    ),
    (
        "b = 0.5, 95% CI [0.1, 0.9], p = .02; b = 0.7, 95% CI [0.2, 1.2], p = .006",
        [p("=", 0.02, estimate=0.5), p("=", 0.006, estimate=0.7)],
    ),
    ("It fell (P = .02; HR, 0.70; 95% CI, 0.52-0.94).", [p("=", 0.02, estimate=0.7)]),
    (
        "Risk rose (OR 2.0, 95% CI 1.2-3.3) and in men it fell (P = .3).",
        [{"estimate": 2, "p": None}, p("=", 0.3, estimate=None)],
    ),
    (
        "Loss was -2.0 kg (95% CI -3.0 to -1.0) vs -4.0 kg (95% CI -5.0 to -3.0; P = .01).",
        [{"estimate": -2, "p": None}, {"estimate": -4, "p": None}, p("=", 0.01, ci=None)],
    ),
    (
        "Deaths fell (HR 0.70, 90% CI 0.55-0.89), as did strokes (0.99 [0.89-1.10]).",
        [ci("ratio", 0.7, 0.55, 0.89), ci("ratio", 0.99, 0.89, 1.1, ci_level=0.9)],
    ),
    ("They differed (P = .01, .03, and .2, respectively).", [p("=", x) for x in (0.01, 0.03, 0.2)]),
    ("We found t(28) = 2.10 and p = .045.", [stat("t", [28], 2.1, p=0.045)]),
    ("We found t(28) = 2.10, which is significant (p = .045).", [stat("t", [28], 2.1, p=0.045)]),
    ("It held (r = .30, p = .038, n = 48).", [stat("r", [], 0.3, n=48, consistent=1)]),
    ("It held (N = 48; r = .30; p = .038).", [stat("r", [], 0.3, n=48, consistent=1)]),
    ("p = .03, n = 1,200", [p("=", 0.03, n=1200)]),
    ("Sensitivity was 88% (CI 80-95).", [ci(None, 88, 80, 95, ci_level=0.95)]),
    ("Levels differed (1.7 [1.4-2.0] vs 1.2 [1.0-1.4]; p = .008).", [p("=", 0.008, ci=None)]),
    ("RR 2.9 (95% CI 2.2-3.7; I2 = 25%, P = .25).", [{"p": None}, p("=", 0.25, ci=None)]),
    ("It rose (p = .01, 0.5 mg).", [p("=", 0.01)]),
    ("It was null, F < 1, ns.", [stat("F", [], 1, p_relation="ns")]),
    ("It held, t(28) = 2.10. P = .04 came later.", [{"p": None}, {"test": None}]),
    ("The effect was significant at p < .01.", [p("<", 0.01)]),
    ("The gain (p < .05) was considered large.", [p("<", 0.05)]),
    ("It reached significance (p < .05).", [p("<", 0.05)]),
    (
        "The pain threshold (p < .01) rose, as did TNF-alpha (P < .05).",
        [p("<", 0.01), p("<", 0.05)],
    ),
    ("Pain was worse when walking, p < .01.", [p("<", 0.01)]),
    ("χ2(7) = 31.9, Prob > chi2 = 0.0000", [stat("chi2", [7], 31.9, p=0.00005)]),
    ("One SNP departed from Hardy–Weinberg equilibrium (P < .001).", [p("<", 0.001)]),
    ("A genome-wide study found two SNPs (P < 5 × 10−8).", [p("<", 5e-8)]),
    ("Expression rose (fold change = 2.4, p < 0.05).", [p("<", 0.05)]),
    (
        "P=0.30; 95% CI for the difference, -2.6 to 8.4). The mean (+/-SE) rose.",
        [{"p": 0.3, "ci": [-2.6, 8.4]}],
    ),
]

LABELS = [
    ("t(28) = 1.80, p = .04 (one-tailed)", {"one_tailed"}),
    ("one-sided P = .04", {"one_tailed"}),
    ("p(1-tailed) = .04", {"one_tailed"}),
    ("One-tailed tests showed a gain, t(28) = 1.80, p = .04", {"one_tailed"}),
    ("p = .04, two-tailed", set()),
    ("padj = .04", {"adjusted"}),
    ("FDR-corrected p = .04", {"adjusted"}),
    ("pFWE < .05", {"adjusted"}),
    ("p = .04, corrected", {"adjusted"}),
    ("Tukey's HSD, p = .04", {"adjusted"}),
    ("p = .04 after Bonferroni correction", {"adjusted"}),
    ("p = .04, uncorrected for multiple comparisons", set()),
    ("adjusted OR 1.50, 95% CI 1.10-2.05, p = .01", set()),
    ("p = .04 adjusted for age", set()),
    ("Greenhouse-Geisser corrected p = .04", set()),
    ("Ptrend = .04", {"trend"}),
    ("P<.001 for linear trend", {"trend"}),
    ("P for interaction = .04", {"trend"}),
    ("test for heterogeneity, p = .04", {"trend"}),
    ("a trend (p = .07)", set()),
    ("an interaction, F(1, 28) = 4.40, p = .045", set()),
    ("P for non-inferiority < .001", {"noninferiority"}),
    ("The pill was noninferior (difference 1.0; 95% CI -1.0 to 3.0; P<.001)", {"noninferiority"}),
    ("HR 0.71, 95% CI 0.39-1.30; p=0.007, which shows non-inferiority", {"noninferiority"}),
    ("It was noninferior but no better (P = .3 for superiority)", set()),
    ("pFDR < .001", {"adjusted"}),
    ("P SVC = .011", {"adjusted"}),
]

UNREAD = [
    ("2(3) = 1.20", "the name of the test is lost"),
    ("t(60) = 2 1.40", "the value of the statistic is garbled"),
    ("F(12) = 2.70", "the degrees of freedom do not fit the test"),
    ("r(20) = 1.40", "the statistic cannot have this value"),
    ("p = -.24", "p is not between 0 and 1"),
    ("p = 1.24", "p is not between 0 and 1"),
    ("p=0 x 04", "the value of p is garbled"),
    ("p = 3 × 10", "the value of p is garbled"),
    ("p \x01 .03", "the sign between p and its value is lost"),
    ("95% CI 0.66 to infinity", "the interval lacks two readable limits"),
    ("OR 0.50; 95% CI 1.20-3.30", "the estimate lies outside its interval"),
    ("95% CrI 0.1 to 0.5", "the interval is not a confidence interval"),
]


@pytest.mark.parametrize(("printed", "expected"), P_VALUES + ESTIMATES)
def test_one_part(read, printed, expected):
    check(read, f"Scores differed ({printed}).", expected)


@pytest.mark.parametrize(("printed", "expected"), STATISTICS)
def test_statistic_with_its_p(read, printed, expected):
    check(read, f"Scores differed, {printed}, p = .04.", expected | {"p": 0.04})


@pytest.mark.parametrize("text", NO_RESULTS)
def test_no_result(text):
    assert scan(text) == ([], [])


@pytest.mark.parametrize(("text", "expected"), TOGETHER)
def test_what_belongs_together(read, text, expected):
    check(read, text, *expected)


@pytest.mark.parametrize(("text", "expected"), LABELS)
def test_labels(text, expected):
    (found,) = scan(text + ".").found
    assert set(found.labels) == expected


@pytest.mark.parametrize(("printed", "reason"), UNREAD)
def test_unreadable_results_are_listed(printed, reason):
    found, unread = scan(f"Scores differed ({printed}).")
    assert (found, [doubt.reason for doubt in unread]) == ([], [reason])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("p = .04 (two-tailed), while p = .03 (one-tailed)", [(), ("one_tailed",)]),
        ("p = .04 (one-tailed), and p = .03", [("one_tailed",), ()]),
        ("p = .04, one-tailed, p = .03", [("one_tailed",), ()]),
        ("p = .04, adjusted p = .08", [(), ("adjusted",)]),
        ("(p = .04; test for trend, p = .03)", [(), ("trend",)]),
        ("(P<.001 for noninferiority; P = .03 for superiority)", [("noninferiority",), ()]),
    ],
)
def test_a_label_stays_with_its_finding(text, expected):
    assert [found.labels for found in scan(text).found] == expected


def test_sentence_runs_from_stop_to_stop():
    text = "We tried.It rose vs. Placebo (Fig. A), p = .03, in\nadults. Then it fell.\n\nNext"
    assert scan(text).found[0].sentence == "It rose vs. Placebo (Fig. A), p = .03, in adults."


def test_p_rep_is_no_p_value():
    found = scan("p = .02, p(rep) = .92, p_rep = .93, prep = .95").found
    assert [finding.text for finding in found] == ["p = .02"]


def test_a_rule_of_interpretation_is_no_result():
    assert not scan("We interpreted p values below .05 as showing equivalence.").found
