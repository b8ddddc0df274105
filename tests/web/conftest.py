import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import NamedTuple

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait

from replicast.web.app import create_app
from replicast.web.worker import UploadWorker

_QUIET = (
    "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
    "--disable-component-update --disable-sync"
)


@pytest.fixture(scope="session")
def scratch(tmp_path_factory):
    """The temporary folder of the `client`'s server."""
    return tmp_path_factory.mktemp("scratch")


@pytest.fixture(scope="session")
def client(scratch):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(scratch))
        worker = UploadWorker().__enter__()
    yield create_app(worker).test_client()
    worker.__exit__()


@pytest.fixture
def upload(client):
    """Send (name, bytes) files, and merge the events that come back."""

    def send(verb, *files, **typed):
        data = {"files": [(BytesIO(contents), name) for name, contents in files], **typed}
        lines = client.post(f"/analyse/{verb}", data=data).text.splitlines()
        return {key: value for line in lines if line for key, value in json.loads(line).items()}

    return send


class Served(NamedTuple):
    address: str
    process: subprocess.Popen
    scratch: Path


@pytest.fixture(scope="session")
def serving(tmp_path_factory):
    """`replicast serve` as a process, with a temporary folder of its own."""

    @contextmanager
    def start():
        scratch = tmp_path_factory.mktemp("served")
        with subprocess.Popen(
            [sys.executable, "-m", "replicast", "serve", "--port", "0"],
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | {"TMPDIR": str(scratch)},
        ) as process:
            try:
                yield Served(re.search(r"http\S+", process.stdout.readline())[0], process, scratch)
            finally:
                process.terminate()

    return start


@pytest.fixture(scope="session")
def served(serving):
    with serving() as server:
        yield server


class Browser(webdriver.Chrome):
    def find(self, selector):
        return self.find_element(By.CSS_SELECTOR, selector)

    def wait_until(self, condition):
        return WebDriverWait(self, 60, poll_frequency=0.05).until(lambda _: condition())

    def text_of(self, selector):
        """What can be seen of it. One script, since the page may be replacing it."""
        script = "const e = document.querySelector(arguments[0]);"
        script += "return e?.checkVisibility() ? e.innerText : ''"
        return self.execute_script(script, selector)

    def wait_for(self, selector, words=""):
        self.wait_until(lambda: (text := self.text_of(selector)) and words in text)
        return self.text_of(selector)

    def set_width(self, width):
        screen = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)

    def scrolls_sideways(self):
        root = "document.documentElement"
        return self.execute_script(f"return {root}.scrollWidth > {root}.clientWidth")

    def complaints(self):
        """Script errors and breaches of the security policy, but not the page's own 422s."""
        return [line["message"] for line in self.get_log("browser") if "422" not in line["message"]]


@pytest.fixture(scope="session")
def chromium(unavailable):
    program, driver = shutil.which("chromium"), shutil.which("chromedriver")
    if not (program and driver):
        unavailable("needs chromium and chromedriver on PATH")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    options = webdriver.ChromeOptions()
    options.binary_location = program
    options.arguments.extend(_QUIET.split() + ["--no-sandbox"] * is_root)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    with Browser(options, webdriver.ChromeService(driver)) as opened:
        yield opened


@pytest.fixture
def browser(chromium, tmp_path):
    """At desktop width, and downloading into `tmp_path`."""
    chromium.get("about:blank")
    chromium.complaints()
    chromium.set_width(1280)
    downloads = {"behavior": "allow", "downloadPath": str(tmp_path)}
    chromium.execute_cdp_cmd("Browser.setDownloadBehavior", downloads)
    return chromium
