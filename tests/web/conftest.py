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


class Browser:
    downloads: Path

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
        screen = {"width": width, "height": 800}
        self.browsing_context.set_viewport(context=self.current_window_handle, viewport=screen)

    def download(self, selector, name):
        self.wait_until(self.find(selector).is_enabled)
        (file := self.downloads / name).unlink(missing_ok=True)
        self.find(selector).click()
        # A browser reserves the name with an empty file before the download arrives.
        self.wait_until(lambda: file.exists() and file.stat().st_size)
        return file

    def scrolls_sideways(self):
        root = "document.documentElement"
        return self.execute_script(f"return {root}.scrollWidth > {root}.clientWidth")


class Chromium(Browser, webdriver.Chrome):
    def complaints(self):
        """Script errors and breaches of the security policy, but not the page's own 422s."""
        return [line["message"] for line in self.get_log("browser") if "422" not in line["message"]]


class Firefox(Browser, webdriver.Firefox):
    errors: list

    def complaints(self):
        found, self.errors[:] = [error.text for error in self.errors], []
        return found


def programs(unavailable, *names):
    if not all(paths := [shutil.which(name) for name in names]):
        unavailable(f"needs {' and '.join(names)} on PATH")
    return paths


@pytest.fixture(scope="session")
def chromium(unavailable, tmp_path_factory):
    options, downloads = webdriver.ChromeOptions(), tmp_path_factory.mktemp("downloads")
    options.binary_location, driver = programs(unavailable, "chromium", "chromedriver")
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    options.arguments.extend(_QUIET.split() + ["--no-sandbox"] * is_root)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
    options.enable_bidi = True
    with Chromium(options, webdriver.ChromeService(driver)) as opened:
        opened.downloads = downloads
        allowed = {"behavior": "allow", "downloadPath": str(downloads)}
        opened.execute_cdp_cmd("Browser.setDownloadBehavior", allowed)
        yield opened


@pytest.fixture(scope="session")
def firefox(unavailable, tmp_path_factory):
    options, downloads = webdriver.FirefoxOptions(), tmp_path_factory.mktemp("downloads")
    name = "firefox-esr" if shutil.which("firefox-esr") else "firefox"
    options.binary_location, driver = programs(unavailable, name, "geckodriver")
    options.add_argument("--headless")
    options.enable_bidi = True
    options.preferences.update(
        {
            "browser.download.dir": str(downloads),
            "browser.download.folderList": 2,
            "browser.download.alwaysOpenPanel": False,
            # It then reaches nothing but the page, whose address is a number.
            "network.dns.disabled": True,
            "network.connectivity-service.enabled": False,
        }
    )
    with Firefox(options, webdriver.FirefoxService(driver)) as opened:
        opened.downloads, opened.errors = downloads, []
        opened.script.add_javascript_error_handler(opened.errors.append)
        yield opened


@pytest.fixture(params=["chromium", "firefox"])
def browser(request):
    """A new tab, which remembers nothing, at desktop width."""
    opened = request.getfixturevalue(request.param)
    first = opened.current_window_handle
    opened.switch_to.new_window("tab")
    opened.complaints()
    opened.set_width(1280)
    yield opened
    opened.close()
    opened.switch_to.window(first)
