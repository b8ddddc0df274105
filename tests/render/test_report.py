import base64
import re
from functools import cache

import numpy as np
import pytest
from hypothesis import given, strategies as st
from lxml import etree, html

import replicast
from replicast.core.estimates import Estimate
from replicast.render import report
from replicast.render.figures import figure_names
from replicast.render.report.layout import STYLES
from replicast.render.report.view import Chance
from replicast.render.summary import account_in_words

MARKUP = '<script>alert("x")</script> $a_b$ & <b>'
RESULTS = {
    "forecast": lambda: replicast.forecast(p=0.03, n=80, field="social"),
    "forecasts": lambda: replicast.forecast({"p": [0.01, 0.04, 0.001], "n": [40, 80, 200]}),
    "plan": lambda: replicast.plan(p=0.001, n=80),
    "fit": lambda: replicast.fit("simulated-pairs", model="filter", seed=7),
    "track record": lambda: replicast.track_record("simulated-pairs", calibration="default"),
    "compare": lambda: replicast.compare("t(38) = 2.50, p = .017", "t(198) = 0.80, p = .42"),
    "review": lambda: replicast.review(text="As we predicted, it held, t(98) = 2.10, p = .038."),
    "audit": lambda: replicast.audit("simulated-literature"),
    "mixture": lambda: replicast.audit("simulated-literature", method="jager-leek"),
    "meta": lambda: replicast.meta("simulated-labs"),
    "design": lambda: replicast.design(0.2, se=0.1),
    "ab": lambda: replicast.ab("simulated-ab"),
    "extract": lambda: replicast.extract("It held, t(98) = 2.10, p = .038."),
    "simulate": lambda: replicast.simulate("filter"),
    "datasets": lambda: replicast.datasets(),
}


@cache
def result_of(name):
    return RESULTS[name]()


def written(result, folder):
    report.write_report(result, folder / "report.html")
    return html.parse(folder / "report.html").getroot()


@pytest.mark.parametrize("name", RESULTS)
def test_a_report_holds_everything_and_needs_nothing_else(name, tmp_path):
    result = result_of(name)
    page, summary = written(result, tmp_path), result._summary()
    text = page.body.text_content()
    in_order = [
        " ".join(summary.answer),
        *(summary.confidence or ()),
        *summary.notes,
        *account_in_words(result.account),
        *summary.diagnostics,
        summary.methods,
        result.command,
        f"replicast {replicast.__version__}",
        result.account.sha256,
    ]
    place = 0
    for part in in_order:
        place = text.index(part, place)
    shown = {tuple(cell.text or "" for cell in row) for row in page.iter("tr")}
    # A row with a sentence is laid out as an entry.
    entries = {frozenset(cell.text for cell in entry.iter("p", "dd")) for entry in page.iter("li")}
    for row in (row for table in summary.tables for row in table.rows):
        assert tuple(row) in shown or frozenset(filter(None, row)) in entries
    # One finding's icons are in the opening, and so not drawn again.
    assert len(page.xpath("//img[@alt != '']")) == len(figure_names(result)) - (name == "forecast")
    assert all(link.startswith("data:") for _, _, link, _ in page.iterlinks())
    assert page.find(".//script") is None


def test_the_probability_and_the_confidence_stand_apart(tmp_path):
    result = result_of("forecast")
    page, real = written(result, tmp_path), result.real[0]
    chance = page.find_class("rc-chance")[0]
    assert chance.find_class("rc-number")[0].text == f"{real.value:.0%}"
    assert len(chance.find_class("rc-icons")[0]) == 100
    assert len(chance.find_class("rc-solid")) == round(100 * real.low)
    assert len(chance.xpath(".//span[@class]")) == round(100 * real.high)
    assert result._summary().confidence.reason in page.find_class("rc-confidence")[0].text_content()


@given(st.lists(st.floats(0, 1), min_size=3, max_size=3).map(sorted))
def test_the_icons_bracket_the_number(limits):
    low, value, high = limits
    chance = Chance.of("", Estimate(value, low, high))
    assert 0 <= chance.solid <= chance.hatched <= chance.faint <= 100
    assert abs(chance.hatched - 100 * value) <= 0.5


def test_an_audit_lists_each_finding_with_its_sentence(tmp_path):
    sentences = [f"Task {at} improved, t(48) = {2.1 + 0.05 * at:.2f}." for at in range(50)]
    cells = {
        cell.text for cell in written(replicast.audit(" ".join(sentences)), tmp_path).iter("td")
    }
    assert set(sentences) <= cells


def test_a_cut_table_says_so(tmp_path, monkeypatch):
    monkeypatch.setattr(report, "REPORT_ROWS", 50)
    page = written(replicast.audit({"z": np.linspace(2, 5, 1200)}), tmp_path)
    assert "Showing the first 50 of 1,200 rows." in page.text_content()
    assert len(page.find_class("rc-long")[0].findall(".//tbody/tr")) == 50


def test_users_text_stays_text(tmp_path):
    result = replicast.meta({"lab": [MARKUP, "B", "C"], "yi": [0.1, 0.3, 0.2], "se": [0.1] * 3})
    for page in (written(result, tmp_path), html.fromstring(result._repr_html_())):
        assert MARKUP in [cell.text for cell in page.iter("td")]
        pictures = [
            base64.b64decode(image.get("src").partition(",")[2]) for image in page.iter("img")
        ]
        for tree in (page, *map(etree.fromstring, pictures)):
            assert not tree.xpath("//*[local-name() = 'script' or local-name() = 'b']")


def test_the_same_result_gives_the_same_file(tmp_path, cli):
    for name in ("one.html", "two.html"):
        assert cli("meta", "simulated-labs", "--report", tmp_path / name).status == 0
    assert (tmp_path / "one.html").read_bytes() == (tmp_path / "two.html").read_bytes()


def test_a_failure_leaves_the_earlier_report(tmp_path, monkeypatch):
    def full_disk(_):
        raise OSError(28, "No space left on device")

    (tmp_path / "report.html").write_text("earlier")
    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(replicast.InputError, match="No space"):
        written(result_of("design"), tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_notebook_gets_a_short_fragment():
    cell = html.fromstring(result_of("audit")._repr_html_())
    assert (cell.tag, len(cell.findall(".//img"))) == ("div", 1)
    assert f"Showing the first {report.NOTEBOOK_ROWS} of" in cell.text_content()


def test_every_style_is_scoped():
    rules = re.sub(r"/\*.*?\*/|\([^)]*\)|@media[^{]*\{", "", STYLES.read_text("utf-8"))
    selectors = [part for group in re.findall(r"([^{}]+)\{", rules) for part in group.split(",")]
    assert selectors
    assert all(selector.strip().startswith(".replicast") for selector in selectors)


def test_a_report_lists_every_excluded_row_with_its_reason(tmp_path):
    page = written(replicast.audit({"p": [0.01, 0.02, None] * 40}), tmp_path)
    [left_out] = page.xpath("//details[starts-with(summary, 'Left out')]")
    rows = [[cell.text for cell in row] for row in left_out.iterfind(".//tbody/tr")]
    assert (len(rows), len({row[1] for row in rows})) == (40, 40)
    assert {row[2] for row in rows} == {"no usable statistic"}
