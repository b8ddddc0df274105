"""Print a result in a random style and read it back; and feed the grammar debris."""

import math
import pickle
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from scipy import stats

from replicast.documents.statistics import is_line_format, scan, scan_lines, tabulate

FRAMES = ["Recall rose, {}.", "It changed ({}), we think.", "{}", "In 2 of 30 sites [{}]; see 4."]


@st.composite
def styles(draw):
    """Functions that print a number and a relation, as one journal would throughout."""
    point = draw(st.sampled_from([".", ".", "·"]))
    minus = draw(st.sampled_from("-−–"))
    space = draw(st.sampled_from(["", " ", "\u2009", "\xa0", "\n"]))
    keeps_zero = draw(st.booleans())

    def number(value, decimals):
        printed = f"{abs(value):.{decimals}f}"
        printed = printed if keeps_zero or not decimals else printed.removeprefix("0")
        return (minus if value < 0 else "") + printed.replace(".", point)

    return number, lambda sign: space + sign + space


@st.composite
def results(draw):
    """A true result, correctly rounded: (text, test, df, statistic, exact p)."""
    number, relation = draw(styles())
    test = draw(st.sampled_from(["t", "F", "chi2", "z", "r"]))
    df1, df2 = draw(st.integers(1, 12)), draw(st.integers(3, 5000))
    exact = 10 ** draw(st.floats(-6, -0.01))
    sign = draw(st.sampled_from([1, -1]))
    comma, gap = draw(st.sampled_from([",", ", "])), draw(st.sampled_from(["", " "]))
    chi = draw(st.sampled_from(["χ2", "χ²", "χ^2", "X2", "chi-square", "χ 2"]))
    t = stats.t.isf(exact / 2, df2)
    head, df, value = {
        "t": (f"t{gap}({df2:,})", [df2], sign * t),
        "F": (f"F{gap}({df1}{comma}{df2})", [df1, df2], stats.f.isf(exact, df1, df2)),
        "chi2": (f"{chi}{gap}({df1}, N = {df2})", [df1], stats.chi2.isf(exact, df1)),
        "z": ("z", [], sign * stats.norm.isf(exact / 2)),
        "r": (f"r{gap}({df2})", [df2], sign * t / math.sqrt(t * t + df2)),
    }[test]
    decimals, p_decimals = draw(st.integers(1, 3)), draw(st.integers(2, 4))
    p = relation("=") + number(exact, p_decimals)
    if exact < 0.001 and draw(st.booleans()):
        p = relation("<") + number(0.001, 3)
    joint = draw(st.sampled_from([", p", "; P", ", P", ",\np"]))
    text = head + relation("=") + number(value, decimals) + joint + p
    return text, test, df, float(f"{value:.{decimals}f}"), exact


@settings(max_examples=300)
@given(results(), st.sampled_from(FRAMES))
def test_a_true_result_reads_back_and_is_consistent(read, result, frame):
    text, test, df, value, exact = result
    (row,) = read(frame.format(text))
    assert (row["text"], row["test"], row["df"], row["statistic"]) == (text, test, df, value)
    assert (row["consistent"], row["decision_error"]) == (1, 0)
    assert row["z_low"] - 1e-6 <= stats.norm.isf(exact / 2) <= row["z_high"] + 1e-6


@given(
    st.lists(results(), min_size=2, max_size=5), st.sampled_from(["; ", ", and ", ". Then ", ", "])
)
def test_results_in_a_row_stay_apart(listed, joint):
    texts = [result[0] for result in listed]
    assert [found.text for found in scan(joint.join(texts)).found] == texts


@settings(max_examples=300)
@given(
    styles(),
    st.sampled_from(["OR", "hazard ratio", "RR", "mean difference", "β"]),
    st.floats(-1.5, 1.5),
    st.floats(0.05, 0.6),
    st.sampled_from([90, 95, 97.5, 99]),
    st.sampled_from(
        [
            "{name} {value}, {level}% CI {low}–{high}",
            "{name}, {value}; {level}% confidence interval [CI], {low} to {high}",
            "{name} = {value}, {level}% CI [{low}, {high}]",
            "{name} {value} ({level} percent confidence interval: {low}, {high})",
            "{name} ({level}% CI) {value} ({low} to {high})",
        ]
    ),
    st.sampled_from(FRAMES),
)
def test_an_interval_reads_back(read, style, name, effect, se, level, layout, frame):
    number, relation = style
    arm = se * stats.norm.isf((1 - level / 100) / 2)
    values = np.array([effect, effect - arm, effect + arm])
    values = values if name in ("mean difference", "β") else np.exp(values)
    value, low, high = (number(one, 2) for one in values)
    text = layout.format(name=name, value=value, low=low, high=high, level=level)
    text += f"; P{relation('=')}{number(2 * stats.norm.sf(abs(effect) / se), 3)}"
    (row,) = read(frame.format(text))
    assert [row["estimate"], *row["ci"]] == [float(f"{one:.2f}") for one in values]
    assert (row["ci_level"], row["consistent"]) == (level / 100, 1)
    assert row["z_low"] - 1e-9 <= abs(effect) / se <= row["z_high"] + 1e-9


@given(
    st.floats(1, 9.9),
    st.integers(3, 900),
    st.sampled_from(
        ["{}e-{}", "{}E−0{}", "{} × 10^-{}", "{}x10(-{})", "{} × 10 –{}", "{}*10^(-{})"]
    ),
)
def test_a_tiny_p_keeps_its_logarithm(digits, exponent, layout):
    (found,) = scan(f"(P = {layout.format(f'{digits:.1f}', exponent)})").found
    assert found.p.log_p == pytest.approx(
        math.log(float(f"{digits:.1f}")) - exponent * math.log(10)
    )
    assert np.isfinite(tabulate([found])[0]).all()


PHRASES = (
    "95% CI|CI |p = |p < |t(|F(1, |χ2(|) = |, p = | to |.05|0.|1,204|9999999999|x 10|"
    "OR |HR |SE = |df = |N = |ns|difference |r = |efficacy |1.5 |(1.1-2.0)|e-400| vs "
)
DEBRIS = [*"pPtFrzZχbβdNl()[]=<>≤.,;:-−+%$#*^/e0125 \n\x01\x00²⁻⁸٣İ¼?", *PHRASES.split("|")]


@settings(max_examples=500)
@given(st.lists(st.sampled_from(DEBRIS), max_size=40).map("".join) | st.text(max_size=50))
def test_debris_gives_well_formed_records(text):
    is_line_format(text)
    for found, unread in (scan(text), scan_lines(text)):
        assert all(text[one.start : one.end] == one.text != "" for one in found + unread)
        assert all(one.end <= other.start for one, other in pairwise(found))
        assert len(pickle.loads(pickle.dumps(found))) == len(found)
        (z, low, high), columns = tabulate(found)
        assert not ((low > z + 1e-9) | (z > high + 1e-9) | np.isinf(z) | np.isinf(low)).any()
        assert not ((columns["p"] < 0) | (columns["p"] > 1)).any()
