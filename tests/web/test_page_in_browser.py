import json
import subprocess
import sys

import pytest
from lxml import html
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

import replicast
from replicast.web.forms import FORMS

MARKUP = "<script>document.title='run'</script><img src=x> $a_b$"
ABSTRACT = FORMS["review"].example["text"]
LABS = "lab,estimate,se\nOslo,.2,.1\nLima,.3,.15\nPune,.1,.12\n"


@pytest.fixture
def page(browser, served):
    browser.get(served.address)
    yield browser
    assert browser.complaints() == []
    loaded = "return performance.getEntriesByType('resource').map(entry => entry.name)"
    assert all(name.startswith(served.address) for name in browser.execute_script(loaded))


def words_of(result):
    return " ".join(result._summary().answer)


def press(page, *keys):
    ActionChains(page).send_keys(*keys).perform()


def paste(page, selector, text):
    script = "const [input, text] = arguments; input.value = text;"
    script += "const pasted = {bubbles: true, inputType: 'insertFromPaste'};"
    script += "input.dispatchEvent(new InputEvent('input', pasted))"
    page.execute_script(script, page.find(selector), text)


def drop(page, files):
    page.execute_script(
        """const dataTransfer = new DataTransfer();
        for (const [name, text] of arguments[0]) dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));""",
        list(files.items()),
    )


def go_to(page, verb):
    page.find(f"nav [href='#{verb}']").click()
    page.wait_for(f"[data-verb={verb}] h1")


def answer(page, verb, words=""):
    return page.wait_for(f"[data-verb={verb}] .result:not(.stale) .rc-answer", words)


def download(page, verb, kind):
    name = {"report": f"{verb}.html", "table": f"{verb}.csv", "prior": "prior.json"}[kind]
    return page.download(f"[data-verb={verb}] [data-download={kind}]", name)


def paper(first, count=4):
    tests = (
        f"In this task the trained group again did better, t(48) = {2.1 + 0.03 * at:.2f}."
        for at in range(first, first + count)
    )
    return f"<html><body><p>{' '.join(tests)}</p></body></html>"


def test_a_forecast_by_keyboard_alone(page):
    page.find("#forecast-form [name=way]").send_keys(Keys.ARROW_RIGHT)
    press(page, Keys.TAB, ".03", Keys.TAB, "100", Keys.TAB, "soc")
    answer(page, "forecast", words_of(replicast.forecast(p=0.03, n=100, field="social")))
    press(page, Keys.TAB, Keys.ARROW_RIGHT * 20)
    larger = replicast.forecast(p=0.03, n=100, field="social", replication_n=1000)
    answer(page, "forecast", words_of(larger))
    assert page.find("#forecast-replication_n").get_attribute("value") == "1000"
    assert page.find("#forecast-slider").get_attribute("aria-valuetext") == "1000 participants"


def test_the_slider_gives_the_size_that_is_needed_or_says_that_none_is(page):
    paste(page, "#forecast-sentence", "t(98) = 2.10, p = .038")
    page.wait_for(".needed", "No size")
    strong = "t(98) = 7.10, p < .001"
    paste(page, "#forecast-sentence", strong)
    Select(page.find("#forecast-field")).select_by_value("cognitive")
    needed = replicast.plan(strong, field="cognitive").replication_n
    page.wait_for(".needed", f"n = {needed:,}")


def test_an_abstract_lists_its_results_with_the_main_one_first(page):
    paste(
        page,
        "#forecast-sentence",
        ABSTRACT.replace("The primary", "Rash was more common (P = 0.03). The primary"),
    )
    first = answer(page, "forecast", "912")
    rows = page.find_elements("css selector", ".results label")
    assert "hazard ratio, 0.78; 95% CI, 0.65 to 0.94; P = 0.008" in rows[0].text
    assert (len(rows), rows[0].find_element("tag name", "input").is_selected()) == (4, True)
    next(row for row in rows if "Rash" in row.text).click()
    page.wait_until(lambda: answer(page, "forecast") != first)
    assert "Rash" in page.find(".results label:has(:checked)").text


@pytest.mark.parametrize("verb", ["forecast", "audit", "review"])
def test_one_paper_gets_its_review_wherever_it_is_dropped(page, verb):
    go_to(page, verb)
    drop(page, {"one.html": paper(0)})
    answer(page, "review", "claim")
    assert page.text_of("[data-verb=review] [data-chosen]").startswith("one.html")


def test_a_reviewer_chooses_another_claim(page):
    go_to(page, "review")
    page.find("[data-verb=review] .example").click()
    answer(page, "review", words_of(replicast.review(text=ABSTRACT, field="medicine")))
    Select(page.find("#review-field")).select_by_value("biology")
    report = download(page, "review", "report")
    assert "--claim" not in html.parse(report).find(".//code").text
    page.find("[name=claim][value='3']").click()
    both = replicast.review(text=ABSTRACT, field="biology", claim=[1, 3])
    answer(page, "review", words_of(both))


def test_an_old_value_is_cleared_or_plainly_shown(page):
    page.find("#forecast-n").send_keys("5000")
    paste(page, "#forecast-sentence", "t(98) = 2.10, p = .038")
    answer(page, "forecast", words_of(replicast.forecast("t(98) = 2.10, p = .038")))
    assert page.find("#forecast-n").get_attribute("value") == ""
    go_to(page, "meta")
    page.find("#meta-complete").click()
    drop(page, {"labs.csv": LABS})
    complete = answer(page, "meta")
    assert "Nothing that was run is missing" in page.text_of("[data-verb=meta] .in-force")
    page.find("[data-verb=meta] .in-force button").click()
    page.wait_until(lambda: answer(page, "meta") != complete)
    assert not page.find("#meta-complete").is_selected()


def test_a_new_test_is_judged_by_the_archive_or_by_a_saved_prior(page):
    go_to(page, "ab")
    page.find("[data-verb=ab] .example").click()
    prior = download(page, "ab", "prior")
    expected = words_of(replicast.ab(control="120/4000", treatment="165/4000", prior=prior))
    page.find("#ab-form [value=control]").click()
    page.find("#ab-control").send_keys("120/4000", Keys.TAB, "165/4000")
    answer(page, "ab", expected)
    page.refresh()
    page.wait_for("#ab-form .error:not(:empty)", "“Prior”")
    page.find("#ab-prior").send_keys(str(prior))
    answer(page, "ab", expected)


def test_each_field_and_method_has_a_word_on_it(page):
    texts = "return [...document.querySelector(arguments[0]).options].map((o) => o.text)"
    for selector in ("#forecast-field", "#audit-method"):
        assert all(len(text.split()) > 1 for text in page.execute_script(texts, selector))


def test_one_wrong_file_of_many_is_removed(page):
    go_to(page, "audit")
    drop(page, {f"{at}.html": paper(4 * at) for at in range(13)} | {"wrong.html": paper(300)})
    page.wait_for("[data-verb=audit] [data-part=columns]", "56 findings")
    page.find("[aria-label='Remove wrong.html']").click()
    page.wait_for("[data-verb=audit] [data-part=columns]", "52 findings")


@pytest.mark.parametrize("width", [1280, 360])
def test_every_finding_can_be_read_with_its_file(page, width):
    page.set_width(width)
    go_to(page, "audit")
    drop(page, {f"paper{at}.html": paper(20 * at, 20) for at in range(12)})
    page.wait_until(page.find("[data-verb=audit] [data-download]").is_enabled)
    page.execute_script("document.querySelectorAll('.result details').forEach(d => d.open = true)")
    entries = page.execute_script("""return [...document.querySelectorAll(
        '[data-verb=audit] .rc-entries li')].map((li) => [li.textContent, li.clientWidth])""")
    findings = [(text, wide) for text, wide in entries if "t(48)" in text]
    assert len(findings) == 240
    assert all(".html" in text and wide > min(600, width - 60) for text, wide in findings)
    assert not page.scrolls_sideways()


def test_on_a_phone_the_answer_comes_into_view_and_a_reload_keeps_the_input(page):
    page.set_width(360)
    paste(page, "#forecast-sentence", "t(98) = 2.10, p = .038")
    first = answer(page, "forecast")
    top = "return document.querySelector('.rc-answer').getBoundingClientRect().top"
    assert 0 <= page.execute_script(top) < 400
    page.refresh()
    assert answer(page, "forecast") == first


def test_a_reload_keeps_files_and_the_choice_of_columns(page):
    go_to(page, "meta")
    drop(page, {"odd.csv": LABS.replace("estimate", "gain")})
    page.wait_for("#meta-files-error")
    Select(page.find("[data-verb=meta] [name=column-estimate]")).select_by_value("gain")
    first = answer(page, "meta")
    page.refresh()
    assert answer(page, "meta") == first


def test_the_old_answer_is_dimmed_while_the_new_one_is_awaited(page):
    page.find(".example").click()
    answer(page, "forecast")
    page.execute_script("window.fetch = () => new Promise(() => {})")
    page.find("#forecast-n").send_keys("8")
    page.wait_until(lambda: float(page.find(".result").value_of_css_property("opacity")) < 0.5)


@pytest.mark.parametrize("given", ["text", "upload", "example"])
def test_a_reports_command_gives_the_same_answer(page, tmp_path, given):
    verb = "forecast" if given == "text" else "meta"
    go_to(page, verb)
    if given == "text":
        paste(page, "#forecast-sentence", "- It's up,\nt(98) =\n2.10, p = .038.\n\nz = 3.10")
    elif given == "upload":
        (table := tmp_path / "-labs: it's <b>.csv").write_text(LABS)
        page.find("#meta-files").send_keys(str(table))
    else:
        page.find("[data-verb=meta] .example").click()
    shown = answer(page, verb)
    report = html.parse(download(page, verb, "report"))
    line = f"{sys.executable} -m {report.find('.//code').text}"
    ran = subprocess.run(["sh", "-c", line], cwd=tmp_path, capture_output=True, text=True)
    assert " ".join(shown.split()) in " ".join(ran.stdout.split()), ran.stderr


def test_the_icons_and_track_record_follow_the_calibration(page):
    page.find("#forecast-sentence").send_keys("t(98) = 2.10, p = .038")
    page.find("#forecast-form summary").click()
    Select(page.find("#forecast-calibration")).select_by_value("rpp2015")
    result = replicast.forecast(sentence="t(98) = 2.10, p = .038", calibration="rpp2015")
    answer(page, "forecast", words_of(result))
    solid = "return document.querySelectorAll('.rc-repeat .rc-solid').length"
    assert page.execute_script(solid) == round(100 * result.replicates.low[0])
    drawn = (
        "const i = document.querySelector('.rc-figure img'); return i?.naturalWidth ? i.alt : ''"
    )
    page.wait_until(lambda: str(result.record.pairs) in page.execute_script(drawn))


def test_an_error_stands_beside_its_input_and_keeps_what_was_typed(page):
    page.find(".example").click()
    page.wait_for(".rc-answer")
    page.find("#forecast-n").send_keys("lots", Keys.ENTER)
    page.wait_for("#forecast-n-error", "Give a whole number")
    assert page.find("#forecast-n").get_attribute("value") == "lots"
    assert page.find("#forecast-n").get_attribute("aria-invalid") == "true"
    assert not page.text_of(".rc-answer")
    page.find("#forecast-n").send_keys(Keys.BACKSPACE * 4)
    page.wait_for(".rc-answer")
    assert not page.text_of("#forecast-n-error")


def test_typed_markup_stays_text(page):
    page.find("#forecast-sentence").send_keys(MARKUP)
    page.wait_for("#forecast-sentence-error", "<img src=x> $a_b$")
    paste(page, "#forecast-sentence", f"{MARKUP} rose, z = 2.50. It fell, z = 3.10.")
    page.wait_for(".results", "<img src=x> $a_b$")
    assert "run" not in page.title


def test_correcting_columns_and_downloading(page, served, tmp_path):
    table = tmp_path / "sites.csv"
    table.write_text(f"lab,<b>gain</b>,doubt\n{MARKUP},.2,.1\nLima,.3,.15\nPune,.1,.12\n")
    go_to(page, "meta")
    page.find("#meta-files").send_keys(str(table))
    page.wait_for("#meta-files-error", "sites.csv needs")
    Select(page.find("[name=column-estimate]")).select_by_visible_text("<b>gain</b>")
    page.wait_for("#meta-files-error")
    Select(page.find("[name=column-se]")).select_by_visible_text("doubt")
    answer(page, "meta", "3 ")
    assert MARKUP in page.find("[data-verb=meta] .result").get_attribute("textContent")
    assert MARKUP in download(page, "meta", "table").read_text("utf-8-sig")
    report = download(page, "meta", "report")
    page.wait_until(lambda: not any(served.scratch.glob("replicast-*/*")))
    assert page.complaints() == []
    page.get(report.as_uri())
    assert MARKUP in page.find("main").get_attribute("textContent")
    assert "run" not in page.title


def test_a_pool_takes_a_cluster_and_moderators(page):
    rows = [f"{at // 2},{at % 3},{at % 5},{0.1 + at % 7 / 20},.1" for at in range(20)]
    go_to(page, "meta")
    drop(page, {"effects.csv": "\n".join(["team,dose,age,estimate,se", *rows])})
    for name, column in (("cluster", "team"), ("moderator", "dose"), ("moderator", "age")):
        page.wait_until(lambda: page.find("[data-verb=meta] .progress").get_property("hidden"))
        Select(page.find_elements("name", name)[-1]).select_by_value(column)
    command = html.parse(download(page, "meta", "report")).find(".//code").text
    assert command.endswith("--cluster team --moderator dose --moderator age")


def test_a_stopped_server_is_reported(browser, serving):
    with serving() as server:
        browser.get(server.address)
    browser.find(".example").click()
    browser.wait_for("#forecast-sentence-error", "still running?")


def test_a_file_that_is_too_large_is_not_sent(page, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    go_to(page, "ab")
    page.find("#ab-files").send_keys(str(tmp_path / "huge.csv"))
    page.wait_for("#ab-files-error", "200 MB")


def test_every_answer_fits_a_phone_and_every_control_has_a_name(page):
    page.set_width(320)
    for verb in ("forecast", *FORMS):
        go_to(page, verb)
        page.find(f"[data-verb={verb}] .example").click()
        answer(page, verb)
        page.wait_until(page.find(f"[data-verb={verb}] [data-download]").is_enabled)
        assert not page.scrolls_sideways(), verb
    unnamed = """return [...document.querySelectorAll("input, select, textarea")]
        .filter((control) => !control.labels.length && !control.ariaLabel).length"""
    assert page.execute_script(unnamed) == 0


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_the_page_follows_a_dark_theme(page):
    def lightness(name):
        colour = page.find("body").value_of_css_property(name)
        return sum(json.loads("[" + colour.partition("(")[2].replace(")", "]"))[:3]) / 3

    assert lightness("background-color") > 200 > lightness("color")
    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    page.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    assert lightness("background-color") < 50 < 200 < lightness("color")
