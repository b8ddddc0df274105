import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.support.ui import Select

import replicast

MARKUP = "<script>document.title='run'</script><img src=x> $a_b$"


@pytest.fixture
def page(browser, served):
    browser.get(served.address)
    yield browser
    assert browser.complaints() == []
    loaded = "return performance.getEntriesByType('resource').map(entry => entry.name)"
    assert all(name.startswith(served.address) for name in browser.execute_script(loaded))


def words_for(**keywords):
    return " ".join(replicast.forecast(**keywords)._summary().answer)


def press(page, *keys):
    ActionChains(page).send_keys(*keys).perform()


def go_to(page, verb):
    page.find(f"nav [href='#{verb}']").click()
    page.wait_for(f"[data-verb={verb}] h1")


def wait_for_downloads(page, verb):
    page.wait_until(page.find(f"[data-verb={verb}] [data-download]").is_enabled)


def test_a_forecast_by_keyboard_alone(page):
    press(page, Keys.TAB * 5, Keys.ARROW_RIGHT, Keys.TAB, ".03", Keys.TAB, "100", Keys.TAB, "soc")
    page.wait_for(".rc-answer", words_for(p=0.03, n=100, field="social"))
    press(page, Keys.TAB * 2, Keys.ARROW_RIGHT * 20)
    page.wait_for(".rc-answer", words_for(p=0.03, n=100, field="social", replication_n=1000))
    assert page.find("#forecast-replication_n").get_attribute("value") == "1000"
    assert page.find("#forecast-slider").get_attribute("aria-valuetext") == "1000 participants"


def test_the_icons_and_track_record_follow_the_calibration(page):
    page.find("#forecast-sentence").send_keys("t(98) = 2.10, p = .038")
    Select(page.find("#forecast-calibration")).select_by_value("rpp2015")
    result = replicast.forecast(sentence="t(98) = 2.10, p = .038", calibration="rpp2015")
    page.wait_for(".rc-answer", " ".join(result._summary().answer))
    solid = "return document.querySelectorAll('.rc-repeat .rc-solid').length"
    assert page.execute_script(solid) == round(100 * result.replicates.low[0])
    fields = [option.text for option in Select(page.find("#forecast-field")).options]
    assert fields[1:] == list(result.calibration.model.fields)
    image = page.wait_until(lambda: page.find(".rc-figure img"))
    assert str(result.record.pairs) in image.get_attribute("alt")
    page.wait_until(lambda: image.get_property("naturalWidth"))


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
    page.wait_for("[data-verb=meta] .rc-answer", "3 sites")
    assert MARKUP in page.text_of("[data-verb=meta] [data-part=grounds]")
    wait_for_downloads(page, "meta")
    for kind, name in (("report", "meta.html"), ("table", "meta.csv")):
        page.find(f"[data-verb=meta] [data-download={kind}]").click()
        # Chromium reserves the name with an empty file before the download arrives.
        page.wait_until(lambda file=tmp_path / name: file.exists() and file.stat().st_size)
    assert MARKUP in (tmp_path / "meta.csv").read_text("utf-8-sig")
    page.wait_until(lambda: not any(served.scratch.glob("*/*")))
    assert page.complaints() == []
    page.get((tmp_path / "meta.html").as_uri())
    assert MARKUP in page.text_of("main")
    assert "run" not in page.title


def test_a_stopped_server_is_reported(browser, serving):
    with serving() as server:
        browser.get(server.address)
    browser.find(".example").click()
    browser.wait_for("#forecast-sentence-error", "still running?")


def test_dropping_a_file(page):
    go_to(page, "meta")
    page.execute_script("""
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File(["yi,vi\\n.1,.01\\n.3,.02\\n"], "dropped.csv"));
        const drop = new DragEvent("drop", { dataTransfer, bubbles: true });
        document.querySelector("[data-verb=meta] .drop").dispatchEvent(drop);
    """)
    page.wait_for("[data-verb=meta] .rc-answer", "2 sites")
    assert Select(page.find("[name=column-variance]")).first_selected_option.text == "vi"


def test_a_file_that_is_too_large_is_not_sent(page, tmp_path):
    with (tmp_path / "huge.csv").open("wb") as file:
        file.truncate(200_000_001)
    go_to(page, "ab")
    page.find("#ab-files").send_keys(str(tmp_path / "huge.csv"))
    page.wait_for("#ab-files-error", "200 MB")


@pytest.mark.parametrize("verb", ["forecast", "audit", "meta", "ab"])
def test_every_answer_fits_a_phone_and_every_control_has_a_name(page, verb):
    page.set_width(320)
    go_to(page, verb)
    page.find(f"[data-verb={verb}] .example").click()
    page.wait_for(f"[data-verb={verb}] .rc-answer")
    wait_for_downloads(page, verb)
    assert not page.scrolls_sideways()
    unnamed = """return [...document.querySelectorAll("input, select, textarea")]
        .filter((control) => !control.labels.length && !control.ariaLabel).length"""
    assert page.execute_script(unnamed) == 0
