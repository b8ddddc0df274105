import base64

import pandas as pd
import pypdfium2
import pytest

import replicast
from replicast.core.datasets import locate


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    path = tmp_path_factory.mktemp("report") / "audit.html"
    return path, replicast.audit("simulated-literature", by="journal", report=path)


def test_a_report_opens_from_disk_and_fits_a_phone(browser, report):
    browser.get(report[0].as_uri())
    widths = browser.execute_script("return [...document.images].map(i => i.naturalWidth)")
    assert min(widths) > 0
    assert browser.execute_script("return performance.getEntriesByType('resource')") == []
    assert browser.complaints() == []
    browser.set_width(320)
    assert not browser.scrolls_sideways()


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_a_printed_report_loses_no_row(browser, report):
    path, result = report
    browser.get(path.as_uri())
    pages = pypdfium2.PdfDocument(base64.b64decode(browser.print_page()))
    texts = [page.get_textpage().get_text_range() for page in pages]
    assert "Confidence in the model" in texts[0]
    papers = pd.read_csv(locate(result.account.source))["paper"]
    printed = "".join("".join(texts).split())
    assert all(paper in printed for paper in papers)


def test_a_notebook_keeps_its_own_styles(browser, tmp_path):
    around = "<div id=own><h2>a</h2><p>b <code>c</code></p><table><tr><th>d<td>e</table></div>"
    styles = """return [...document.querySelectorAll("html, body, #own *")].map((element) => {
        const style = getComputedStyle(element);
        return [style.font, style.color, style.background, style.margin, style.boxSizing].join();
    })"""
    seen = []
    for cell in ("", replicast.forecast(p=0.03, n=80)._repr_html_()):
        (tmp_path / "notebook.html").write_text(f"<meta charset=utf-8>{around}{cell}", "utf-8")
        browser.get((tmp_path / "notebook.html").as_uri())
        seen.append(browser.execute_script(styles))
    assert "Of 100 findings" in browser.text_of(".replicast")
    assert seen[0] == seen[1]
