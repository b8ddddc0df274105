"""The z of a finding and the verdict on its p, against SciPy's distributions."""

import math

import pytest
from scipy import stats

from replicast.documents.statistics import scan, tabulate

OF_ANOTHER = "p may be that of another test"


def z_of(p):
    return stats.norm.isf(p / 2)


@pytest.mark.parametrize(
    ("text", "z"),
    [
        ("t(98) = 2.10, p = .038", z_of(2 * stats.t.sf(2.1, 98))),
        ("F(2, 90) = 31.50, p < .001", z_of(stats.f.sf(31.5, 2, 90))),
        ("t(12) = 3, p = .02", z_of(0.02)),
        ("t(30) = 1.00, p = .01", z_of(2 * stats.t.sf(1, 30))),
        ("t(30) = 3.00, Bonferroni-corrected p = .0216", z_of(2 * stats.t.sf(3, 30))),
        ("r = .30, n = 50, p < .05", z_of(2 * stats.t.sf(0.3 * math.sqrt(48 / 0.91), 48))),
        ("p = .04, one-tailed", z_of(0.08)),
        ("p = .94, one-tailed", z_of(0.12)),
        ("HR 0.80; 97.5% CI, 0.66 to 0.97", 2.241403 * 2 * -math.log(0.8) / math.log(0.97 / 0.66)),
        ("difference -3.2; 95% CI -5.1 to -1.3", 1.959964 * 3.2 / 1.9),
        ("HR 0.50; 95% CI 0.40-0.62; P<.001", 1.959964 * 2 * math.log(2) / math.log(0.62 / 0.4)),
        ("HR 0.78, 95% CI 0.65-0.94; p=0.0084", z_of(0.0084)),
        ("efficacy 50%; 95% CI 38 to 60", 1.959964 * 2 * math.log(2) / math.log(0.62 / 0.4)),
        ("b = 0.30, SE = 0.10", 3),
        ("b = 0.30 (t = 2.90)", 2.9),
    ],
)
def test_the_sharpest_part_gives_z(read, text, z):
    (row,) = read(text)
    assert row["z"] == pytest.approx(z, abs=1e-5)
    assert row["z_low"] < row["z"] < row["z_high"]


@pytest.mark.parametrize(
    ("text", "low", "high"),
    [
        ("p < .001", z_of(0.001), math.inf),
        ("p > .2", 0, z_of(0.2)),
        ("p < .05, one-tailed", z_of(0.1), math.inf),
        (".05 < p < .10", z_of(0.1), z_of(0.05)),
        ("p = ns", 0, z_of(0.05)),
        ("F(1, 30) < 1", 0, z_of(stats.f.sf(1, 1, 30))),
        ("t(30) < -3.0", z_of(2 * stats.t.sf(3, 30)), math.inf),
    ],
)
def test_a_bound_has_a_range_and_no_point(read, text, low, high):
    (row,) = read(text)
    assert row["z"] is None
    assert (row["z_low"], row["z_high"]) == pytest.approx((low, high))


def test_coarse_limits_leave_significance_open(read):
    (row,) = read("OR 1.02, 95% CI 1.00-1.04")
    assert row["z_low"] < z_of(0.05) < row["z_high"]


def test_a_lopsided_interval_that_excludes_the_null_is_significant(read):
    (row,) = read("OR 2.50, 95% CI 1.05-9.00")
    assert row["z_low"] >= z_of(0.05) - 1e-9


@pytest.mark.parametrize(
    ("text", "consistent", "decision_error", "discrepancy"),
    [
        ("t(28) = 2.20, p = .036", 1, 0, None),
        ("t(28) = 2.20, p < .05", 1, 0, None),
        ("t(28) = 2.20, p < .01", 0, 0, None),
        ("t(28) = 1.20, p = .03", 0, 1, None),
        ("t(28) = 2.50, ns", 0, 1, None),
        ("t(28) = 2.50, p > .05", 0, 1, None),
        ("t(28) = 1.80, p = .04", 0, 1, "agrees if p is one-tailed"),
        ("t(28) = 1.80, p = .04, one-tailed", 1, 0, None),
        ("t(28) = 1.50, p < .05, one-tailed", 0, 1, None),
        ("t(24) = 2.06, p = .049", 0, 0, "agrees if p was cut off, not rounded"),
        ("F(1, 30) < 1, p = .01", 0, 1, None),
        ("F(2, 90) = 31.50, p = .000", 1, 0, None),
        ("OR 2.00, 95% CI 1.20-3.33, p = .30", 0, 1, None),
        ("OR 1.20, 95% CI 0.70-2.06, p = .01", 0, 1, None),
        ("OR 2.00, 95% CI 1.20-3.33, p = .011", 1, 0, None),
        ("OR 2.00, 95% CI 1.20-3.33, p for trend = .30", None, None, None),
        ("HR 0.98; 95% CI 0.85 to 1.13; P<0.001 for noninferiority", None, None, None),
        ("t(28) = 2.50, adjusted p = .11", None, None, None),
        ("z = 3.06, p < .002", 0, 0, "agrees if < stands for ="),
        ("one-sided t(32) = 0.26, p = .79", 1, 0, None),
        ("one-sided t(32) = 0.26, p = .60", 1, 0, None),
        ("χ2(1) = 608.99, p = 2.2e-16", 1, 0, None),
        ("OR 15.3, 95% CI 0.9-270, p = .0087", None, None, OF_ANOTHER),
        ("OR 1.18, 95% CI 1.07-1.29, p = 6.45e-9", None, None, OF_ANOTHER),
        ("Heads were below normative sizes (z = -0.66, p < .001)", None, None, OF_ANOTHER),
        ("A typographical error gave F(2, 56) = 1.20, p < .001", None, None, OF_ANOTHER),
        ("A bootstrap gave β = -0.02, 95% CI [-0.06, 0.02], p = .01", None, None, None),
        ("F = 4.20, p = .30", None, None, None),
        ("p = .03", None, None, None),
    ],
)
def test_verdicts(read, text, consistent, decision_error, discrepancy):
    (row,) = read(text)
    assert (row["consistent"], row["decision_error"]) == (consistent, decision_error)
    assert row["discrepancy"] == discrepancy


@pytest.mark.parametrize(
    ("text", "sign"),
    [
        ("t(9) = -3.0", -1),
        ("F(1, 9) = 9.0", None),
        ("OR 0.50 (95% CI 0.30-0.83)", -1),
        ("z = 2.50", 1),
    ],
)
def test_sign(read, text, sign):
    assert read(text)[0]["sign"] == sign


def test_an_empty_batch_has_the_same_columns():
    empty, full = (tabulate(scan(text).found)[1] for text in ("", "t(9) = 3.0, p = .5"))
    assert {name: empty[name].dtype for name in empty} == {name: full[name].dtype for name in full}
