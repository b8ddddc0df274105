import pytest

from replicast.documents.statistics import is_line_format, scan_lines

LINES = """\
# Studies of warmth, t(1)=9.9

Lee (2010), S1: t(83)=2.24; one-tailed
Lee (2010): Study 2: z=2; crit=.06 # "p = .05"
chi2(1)=4.84
r(40)=.31; p=.046
f(1,20)=5.5
Park: the third study
"""


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_each_line_is_a_finding_or_is_listed(ending):
    text = LINES.replace("\n", ending)
    assert is_line_format(text)
    found, unread = scan_lines(text)
    assert [(one.paper, one.statistic.test, one.labels) for one in found] == [
        ("Lee (2010)", "t", ("one_tailed",)),
        ("Lee (2010)", "z", ()),
        ("", "chi2", ()),
        ("", "r", ()),
        ("", "F", ()),
    ]
    assert [one.study.name for one in found[:3]] == ["S1", "Study 2", ""]
    assert [one.p and one.p.p for one in found] == [None, None, None, 0.046, None]
    assert [one.text for one in unread] == ["Park: the third study"]
    assert all(text[one.start : one.end] == one.text for one in found + unread)


def test_a_label_is_not_read_for_results():
    (found,) = scan_lines("One-tailed Bonferroni study: T(20)=2.5").found
    assert found.labels == ()


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# Results\nRecall rose, t(20) = 2.5, p = .02, as predicted.",
        "t,df\n2.5,20",
        "The results were as follows: t(20) = 2.5, p = .02.",
    ],
)
def test_prose_and_tables_are_not_the_format(text):
    assert not is_line_format(text)
