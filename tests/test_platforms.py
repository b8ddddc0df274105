"""What differs on Windows and macOS, by imitation."""

import errno
import mimetypes
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import replicast
from replicast.spelling import quoted


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_pattern_that_the_shell_left_is_expanded(cli):
    for name in ("a.txt", "b.txt", "c.md", "odd[1].txt", "odd1.txt"):
        Path(name).write_text("It rose, t(40) = 2.50, p = .02.")
    assert cli("extract", "?.txt", "--json").json["counts"]["read"] == 2
    assert cli("extract", "odd[1].txt", "--json").json["input"]["source"] == "odd[1].txt"
    assert "no such file" in cli("extract", "*.pdf").err


def test_a_pattern_for_several_files_is_refused_where_one_is_read(cli):
    for name in ("a.csv", "b.csv"):
        Path(name).write_text("estimate,se\n.1,.1\n.2,.1\n")
    assert "stands for 2 files" in cli("meta", "*.csv").err


def test_scripts_keep_their_type_whatever_the_registry_says():
    from replicast.web.app import create_app

    mimetypes.add_type("text/plain", ".js")
    with create_app(None).test_client().get("/static/page.js") as response:
        assert response.mimetype == "text/javascript"


def test_many_workers_stay_under_256_open_files():
    script = (
        "import resource; resource.setrlimit(resource.RLIMIT_NOFILE, (96, 96));"
        "from replicast.core.parallel import run_tasks;"
        "print(sum(run_tasks(abs, range(50), workers=200)))"
    )
    ran = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (ran.stdout, ran.stderr) == ("1225\n", "")


@pytest.mark.parametrize("redirection", [">&-", "<&-", "2>&-", "| true"])
@pytest.mark.parametrize("form", ["", "--json"])
def test_a_closed_stream_or_pipe_is_no_failure(redirection, form):
    line = f"set -o pipefail; {sys.executable} -m replicast forecast --p .03 {form} {redirection}"
    ran = subprocess.run(["bash", "-c", line], capture_output=True)
    assert (ran.returncode, ran.stderr) == (0, b"")


def test_nor_is_a_closed_pipe_on_windows(cli, monkeypatch):
    def closed(_):
        monkeypatch.setattr(sys, "platform", "win32")
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr("replicast.render.export.print_json", closed)
    assert cli("datasets", "--json") == (0, "", "")


def test_sigterm_removes_temporary_folders(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(
        [sys.executable, "-m", "replicast", "extract", "-"], stdin=subprocess.PIPE, env=environment
    ) as run:
        while run.poll() is None and not any(tmp_path.glob("replicast-*")):
            time.sleep(0.02)
        run.terminate()
        assert run.wait() == 128 + signal.SIGTERM
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("word", "typed"),
    [
        ("data\\labs.csv", "data\\labs.csv"),
        ("<.001", '"<.001"'),
        ("my data.csv", '"my data.csv"'),
        ("0.6,0.2", '"0.6,0.2"'),
        ("my folder\\", '"my folder\\\\"'),
        ('the "best"\nt(9) = 3', '"the ""best"" t(9) = 3"'),
    ],
)
def test_windows_gets_commands_in_its_own_quotes(monkeypatch, word, typed):
    monkeypatch.setattr(sys, "platform", "win32")
    assert quoted(word) == typed


def test_a_results_command_runs_in_this_shell():
    result = replicast.forecast(sentence="- It's up,\nt(98) = 2.10, p = .038 ($5)", field="social")
    line = f"{sys.executable} -m {result.command} --json"
    ran = subprocess.run(["sh", "-c", line], capture_output=True, text=True, check=True)
    assert f'"value": {result.replicates[0].value}' in ran.stdout
