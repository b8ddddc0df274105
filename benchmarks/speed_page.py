"""Reports, and every action of the page, on small and large input.

The page's actions are timed in headless Chromium, from the event to the frame that shows their
outcome. No peer offers either, so the yardsticks are 3 s a report and 100 ms a move of the slider.
"""

import os
import re
import shutil
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from selenium import webdriver

import replicast
from benchmarks.inputs import write_input
from benchmarks.speed_sizes import SIZES
from benchmarks.timing import DATA, REPLICAST, best_time, report, run_process
from replicast.render.report import write_report
from replicast.web.forms import FORMS

SENTENCE = "The trained group recalled more words, t(98) = 2.10, p = .038. "

# Acts, and then gives the seconds until each condition has first held in a frame.
WATCH = """
const [verb, action, conditions, finish] = arguments;
const find = (selector) => document.querySelector(`[data-verb=${verb}] ${selector}`);
const set = (selector, value, type) => {
  find(selector).value = value;
  find(selector).dispatchEvent(new Event(type, { bubbles: true }));
};
const saved = [];
HTMLAnchorElement.prototype.click = function () { saved.push(this.href); };
const states = {
  answer: () => find(".result:not(.stale, [hidden])"),
  figure: () => find(".rc-figure img")?.complete,
  all: () => find(".progress").hidden,
  saved: () => saved.length,
};
(async () => {
  const start = performance.now(), times = [];
  eval(action);
  for (const name of conditions) {
    do await new Promise(requestAnimationFrame); while (!states[name]());
    times.push((performance.now() - start) / 1000);
  }
  finish(times);
})();
"""
# The page cannot be handed a path, so the file waits in a spare input until it is dropped.
DROP = """
find("[data-chosen] button")?.click();
const dataTransfer = new DataTransfer();
for (const file of document.querySelector("#spare").files) dataTransfer.items.add(file);
find(".drop").dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
"""


def time_reports(inputs: list[tuple[str, str, Path]], folder: Path) -> None:
    target = folder / "report.html"
    pairs = ("the RPP pairs", DATA / "pairs" / "rpp_pairs.csv")
    others = [("forecast", "a sentence", SENTENCE)]
    for verb, size, source in [*others, ("fit", *pairs), ("track-record", *pairs), *inputs]:
        result = getattr(replicast, verb.replace("-", "_"))(source)
        seconds = best_time(lambda result=result: write_report(result, target), repeats=1)
        report(f"report of {verb}, {size}: write_report", seconds)
        seconds, _ = run_process(REPLICAST, verb, source, "--report", target)
        report(f"report of {verb}, {size}: the whole command", seconds)


@contextmanager
def open_page() -> Iterator[webdriver.Chrome]:
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium")
    for flag in ("gpu", "quic", "background-networking", "component-update", "sync"):
        options.add_argument(f"--disable-{flag}")
    options.arguments.extend(["--headless", "--no-first-run", "--window-size=1280,900"])
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    with webdriver.Chrome(options, webdriver.ChromeService(shutil.which("chromedriver"))) as page:
        start = time.perf_counter()
        command = [REPLICAST, "serve", "--port", "0"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                address = re.search(r"http\S+", server.stdout.readline())[0]
                report("serve: until it listens", time.perf_counter() - start)
                report("page: load", best_time(lambda: page.get(address)))
                page.set_script_timeout(300)
                yield page
            finally:
                server.terminate()


def time_forecasts(page: webdriver.Chrome) -> None:
    def watch(action: str, state: str = "answer") -> float:
        return page.execute_async_script(WATCH, "forecast", action, [state])[0]

    for count in (100, 1):
        typed = watch(f"set('textarea', {SENTENCE * count!r}, 'input')")
        report(f"page: paste {count} results", typed)
        moves = [watch(f"set('[type=range]', {at}, 'input')") for at in np.linspace(1, 5, 41)]
        report(f"page: slider with {count} results, median of 41 moves", float(np.median(moves)))
        report(f"page: slider with {count} results, slowest move", max(moves))
    report("page: choose a field", watch("set('[name=field]', 'social', 'change')"))
    for kind in ("report", "table"):
        click = f"find('[data-download={kind}]').click()"
        report(f"page: download a forecast's {kind}", watch(click, "saved"))
    change = "set('[name=calibration]', 'rpp2015', 'change')"
    report("page: another calibration, with its track record", watch(change, "figure"))


def time_uploads(page: webdriver.Chrome, inputs: list[tuple[str, str, Path]]) -> None:
    page.execute_script(
        "document.body.insertAdjacentHTML('beforeend', '<input id=spare type=file multiple>')"
    )
    spare = page.find_element("id", "spare")
    for verb, size, path in inputs:
        page.execute_script("location.hash = arguments[0]; arguments[1].value = ''", verb, spare)
        spare.send_keys("\n".join(map(str, sorted(path.iterdir()) if path.is_dir() else [path])))
        page.execute_async_script("setTimeout(arguments[0], 100)")
        answer, whole = page.execute_async_script(WATCH, verb, DROP, ["answer", "all"])
        report(f"page: {verb}, {size}: answer", answer)
        report(f"page: {verb}, {size}: figures and downloads", whole)


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        inputs = [
            (verb, f"{rows:,} rows", write_input(verb, rows, Path(name)))
            for verb in FORMS
            for rows in SIZES[verb]
        ]
        inputs.append(("audit", "10 papers", DATA / "text" / "jats"))
        time_reports(inputs, Path(name))
        if not (shutil.which("chromium") and shutil.which("chromedriver")):
            print("The page is not timed: chromium and chromedriver are not on PATH.")
            return
        with open_page() as page:
            time_forecasts(page)
            time_uploads(page, inputs)


if __name__ == "__main__":
    main()
